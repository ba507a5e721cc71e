package tools

import (
	"errors"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var bulkDescribeTool = reading(Tool{
	Name:        "bulk_describe",
	Description: "describe for several entities at once. One that is not found costs no other.",
	Params:      []Param{entityKeysParam, limitParam, offsetParam},
}, func(q *query, args bulkArgs) (any, error) {
	return bulk(args, func(key string, budget int) (any, error) { return q.describe(key, 0, budget) })
})

var bulkFactsTool = reading(Tool{
	Name:        "bulk_facts",
	Description: "facts for several entities at once. One that is not found costs no other.",
	Params:      []Param{entityKeysParam, factTypeParam, limitParam, offsetParam},
}, func(q *query, args bulkArgs) (any, error) {
	return bulk(args, func(key string, budget int) (any, error) { return q.facts(key, args.FactType, paging{}, budget) })
})

// leastShare is the smallest part of the reply that one entity gets. Keys that do not fit wait for the next page.
const leastShare = 1200

type bulkArgs struct {
	paging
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
	reply any
}

func (b bulkItem) MarshalJSON() ([]byte, error) {
	return []byte(joinObjects(encode(map[string]string{"entityKey": b.key}), encode(b.reply))), nil
}

func bulk(args bulkArgs, one func(key string, budget int) (any, error)) (any, error) {
	budget := args.budget(bulkReply{})
	keys := args.EntityKeys[min(args.Offset, len(args.EntityKeys)):]
	reply := bulkReply{Results: []bulkItem{}, Total: len(args.EntityKeys)}
	share := min(max(budget/max(1, len(keys))-200, leastShare), replyBudget-400)
	for i, key := range keys {
		answer, err := one(key, share)
		var p *problem
		if errors.As(err, &p) {
			p.Candidates, answer = first(share, p.Candidates), p
		} else if err != nil {
			return nil, err
		}
		item := bulkItem{key, answer}
		if budget -= len(encode(item)) + 1; i > 0 && (budget < 0 || i == args.Limit) {
			reply.NextOffset = args.Offset + i
			break
		}
		reply.Results = append(reply.Results, item)
	}
	return reply, nil
}
