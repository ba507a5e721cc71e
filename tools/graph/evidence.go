package graph

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var EvidenceTool = call.Reading(call.Tool{
	Name:        "evidence",
	Description: "Why a relation exists: the reference and its lines.",
	Params: []call.Param{
		{Name: "relationId", Type: "integer", Required: true, Description: "From relations; as text, with relationType"},
	},
}, evidence)

type evidenceReply struct {
	Relation relationItem `json:"relation"`
	Evidence []call.Fact  `json:"evidence"`
	Stale    bool         `json:"stale"`
}

func evidence(q *call.View, args struct{ RelationID int64 }) (call.Answer, error) {
	r, ok := q.Relation(args.RelationID)
	if !ok {
		return nil, call.Problemf(
			call.ReasonUnknown,
			"there is no relation %d: it went with an edit, or never existed; get current ids from relations",
			args.RelationID,
		)
	}
	item, present := itemOf(q, r)
	if !present && r.Type != kb.RenamedTo {
		return nil, call.Problemf(
			call.ReasonDeleted,
			"an end of relation %d (%s to %s) has just been deleted",
			r.ID,
			item.Src,
			item.Dst,
		)
	}
	reply := evidenceReply{Relation: item, Evidence: []call.Fact{}, Stale: item.Stale}
	for _, f := range q.Evidence(r.ID) {
		shown := call.FactOf(f)
		shown.Lines = call.First(call.ReplyBudget/2, f.Lines)
		shown.TotalLines = 0
		if len(shown.Lines) < len(f.Lines) {
			shown.TotalLines = len(f.Lines)
		}
		reply.Evidence = append(reply.Evidence, shown)
	}
	return reply, nil
}
