package entities

import (
	"errors"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review"
)

var BulkDescribeTool = call.Reading(call.Tool{
	Name:        "bulk_describe",
	Description: "describe for several entities.",
	Params:      []call.Param{call.EntityKeysParam, call.LimitParam, call.OffsetParam},
}, func(q *call.View, args bulkArgs) (call.Answer, error) {
	notes := review.OpenBoard(q)
	return bulk(args, func(key string, budget int) (call.Answer, error) { return describe(q, notes, key, 0, budget) })
})

var BulkFactsTool = call.Reading(call.Tool{
	Name:        "bulk_facts",
	Description: "facts for several entities.",
	Params:      []call.Param{call.EntityKeysParam, call.FactTypeParam, call.LimitParam, call.OffsetParam},
}, func(q *call.View, args bulkArgs) (call.Answer, error) {
	return bulk(args, func(key string, budget int) (call.Answer, error) {
		return factsOf(q, key, args.FactType, call.Paging{}, budget)
	})
})

// leastShare is the smallest part of the reply that one entity gets. Keys that do not fit wait for the next page.
const leastShare = 1200

type bulkArgs struct {
	call.Paging
	EntityKeys []string
	FactType   kb.FactType
}

type bulkReply struct {
	Results    []bulkItem `json:"results"`
	Total      int        `json:"total"`
	NextOffset int        `json:"nextOffset,omitempty"`
}

// bulkItem is the reply of the single tool, or its error, with the key as it was asked.
type bulkItem struct {
	key   string
	reply call.Answer
}

func (b bulkItem) MarshalJSON() ([]byte, error) {
	return []byte(call.JoinObjects(call.Encode(map[string]string{"entityKey": b.key}), call.Encode(b.reply))), nil
}

func bulk(args bulkArgs, one func(key string, budget int) (call.Answer, error)) (call.Answer, error) {
	budget := args.Budget(bulkReply{})
	keys := args.EntityKeys[min(args.Offset, len(args.EntityKeys)):]
	reply := bulkReply{Results: []bulkItem{}, Total: len(args.EntityKeys)}
	share := min(max(budget/max(1, len(keys))-200, leastShare), call.ReplyBudget-400)
	for i, key := range keys {
		answer, err := one(key, share)
		var p *call.Problem
		if errors.As(err, &p) {
			p.Candidates, answer = call.First(share, p.Candidates), p
		} else if err != nil {
			return nil, err
		}
		item := bulkItem{key: key, reply: answer}
		budget -= len(call.Encode(item)) + 1
		if i > 0 && (budget < 0 || i == args.Limit) {
			reply.NextOffset = args.Offset + i
			break
		}
		reply.Results = append(reply.Results, item)
	}
	return reply, nil
}
