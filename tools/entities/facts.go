package entities

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var FactsTool = call.Reading(call.Tool{
	Name:        "facts",
	Description: "An entity's signature, doc, dependencies and assertions, with lines.",
	Params:      []call.Param{call.EntityKeyParam, call.FactTypeParam, call.LimitParam, call.OffsetParam},
}, func(q *call.View, args factsArgs) (call.Answer, error) {
	return factsOf(q, args.EntityKey, args.FactType, args.Paging, call.ReplyBudget)
})

type factsArgs struct {
	call.Paging
	EntityKey string
	FactType  kb.FactType
}

type factsReply struct {
	Entity     call.EntityRef `json:"entity"`
	Facts      []call.Fact    `json:"facts"`
	TotalFacts int            `json:"totalFacts"`
	NextOffset int            `json:"nextOffset,omitempty"`
	Stale      bool           `json:"stale"`
}

func factsOf(q *call.View, key string, kind kb.FactType, p call.Paging, budget int) (*factsReply, error) {
	t, err := q.Lookup(key)
	if err != nil {
		return nil, err
	}
	reply := &factsReply{Entity: q.TargetRef(t)}
	reply.Stale = reply.Entity.Stale
	all := q.Facts(t.ID, kind)
	reply.Facts, reply.TotalFacts, reply.NextOffset = call.Page(
		p,
		p.Budget(reply)-call.ReplyBudget+budget,
		len(all),
		func(i int) (call.Fact, bool) { return call.FactOf(all[i]), true },
	)
	return reply, nil
}
