package graph

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var TraceTool = call.Reading(call.Tool{
	Name:        "trace_chain",
	Description: "How does one entity depend on another? A shortest path, with evidence.",
	Params: []call.Param{
		{Name: "fromKey", Type: "string", Required: true},
		{Name: "toKey", Type: "string", Required: true},
		call.OffsetParam,
	},
}, traceChain)

type traceReply struct {
	From  call.EntityRef `json:"from"`
	To    call.EntityRef `json:"to"`
	Found bool           `json:"found"`
	// Reversed says that only To depends on From, so the path begins at To.
	Reversed   bool       `json:"reversed,omitempty"`
	Length     int        `json:"length"`
	Path       []string   `json:"path"`
	Hops       []traceHop `json:"hops"`
	NextOffset int        `json:"nextOffset,omitempty"`
	Note       string     `json:"note,omitempty"`
}

type traceHop struct {
	relationItem
	// Dispatch says that the path runs against the relation: a call of Dst may run its override, Src.
	Dispatch bool        `json:"dispatch,omitempty"`
	Evidence []call.Fact `json:"evidence"`
}

func traceChain(q *call.View, args struct {
	FromKey, ToKey string
	Offset         int
},
) (call.Answer, error) {
	from, err := q.FindLive(args.FromKey)
	if err != nil {
		return nil, err
	}
	to, err := q.FindLive(args.ToKey)
	if err != nil {
		return nil, err
	}
	reply := traceReply{From: q.TargetRef(from), To: q.TargetRef(to), Path: []string{}, Hops: []traceHop{}}
	end, err := shortestPath(q, from.Entity, to.Entity)
	if end == nil && err == nil {
		end, err = shortestPath(q, to.Entity, from.Entity)
		reply.Reversed = end != nil
	}
	if end == nil {
		reply.Note = "Neither depends on the other through any relation. Possible uses, which references lists, are not relations."
		return reply, err
	}
	steps := end.Path()[1:]
	reply.Found = true
	reply.Length = len(steps)
	reply.Path = PathTo(q, end)
	p := call.Paging{Offset: args.Offset}
	reply.Hops, _, reply.NextOffset = call.Page(p, p.Budget(reply), len(steps), func(i int) (traceHop, bool) {
		r := steps[i].Relation()
		item, _ := itemOf(q, r)
		h := traceHop{relationItem: item, Dispatch: r.Via == kb.ViaOverrides && r.Src == steps[i].ID, Evidence: []call.Fact{}}
		for _, f := range q.Evidence(r.ID) {
			h.Evidence = append(h.Evidence, call.FactOf(f))
		}
		return h, true
	})
	return reply, nil
}

// shortestPath returns the end of a shortest walk from what from contains to what to contains, or nil.
func shortestPath(q *call.View, from, to *db.Entity) (*db.Visit, error) {
	if from.ID == to.ID {
		return q.Walk(db.DependsOn, db.Origins([]int64{from.ID}), 1).First(from.ID), q.Err()
	}
	goals := map[int64]bool{}
	for _, id := range q.Contents(*to) {
		goals[id] = true
	}
	// Where one contains the other, the question is how the rest of it reaches that part.
	starts := slices.DeleteFunc(q.Contents(*from), func(id int64) bool { return goals[id] && !goals[from.ID] })
	if goals[from.ID] {
		for _, id := range starts {
			delete(goals, id)
		}
	}
	var avoided []int64
	for {
		end := q.Nearest(db.DependsOn, db.Origins(starts), avoided, func(visit *db.Visit) bool { return goals[visit.ID] })
		gone := deletedOnTheWay(q, end)
		if gone == nil || q.Err() != nil {
			return end, q.Err()
		}
		avoided = append(avoided, gone...)
	}
}

// deletedOnTheWay returns the entities of a file between the ends of a path that has been deleted since the last sync.
func deletedOnTheWay(q *call.View, end *db.Visit) []int64 {
	if end == nil {
		return nil
	}
	for visit := end.Previous(); !visit.IsOrigin(); visit = visit.Previous() {
		if q.IsGone(q.EntityByID(visit.ID)) {
			return call.Ids(q.EntitiesOfFile(visit.File), false)
		}
	}
	return nil
}
