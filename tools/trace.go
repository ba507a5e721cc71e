package tools

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var traceTool = reading(Tool{
	Name:        "trace_chain",
	Description: "How does one entity depend on another? A shortest path with each hop's evidence; if there is none, the reverse is tried.",
	Params:      []Param{{Name: "fromKey", Type: "string", Required: true}, {Name: "toKey", Type: "string", Required: true}, offsetParam},
}, traceChain)

type traceReply struct {
	From  entityRef `json:"from"`
	To    entityRef `json:"to"`
	Found bool      `json:"found"`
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
	Dispatch bool   `json:"dispatch,omitempty"`
	Evidence []fact `json:"evidence"`
}

func traceChain(q *query, args struct {
	FromKey, ToKey string
	Offset         int
},
) (any, error) {
	from, err := q.findLive(args.FromKey)
	if err != nil {
		return nil, err
	}
	to, err := q.findLive(args.ToKey)
	if err != nil {
		return nil, err
	}
	reply := traceReply{From: q.targetRef(from), To: q.targetRef(to), Path: []string{}, Hops: []traceHop{}}
	end, err := q.shortestPath(from.Entity, to.Entity)
	if end == nil && err == nil {
		end, err = q.shortestPath(to.Entity, from.Entity)
		reply.Reversed = end != nil
	}
	if end == nil {
		reply.Note = "Neither depends on the other through any relation. Calls on receivers of unknown type are not relations."
		return reply, err
	}
	var steps []*reached
	for at := end; at.from != nil; at = at.from {
		steps = append(steps, at)
	}
	slices.Reverse(steps)
	reply.Found, reply.Length, reply.Path = true, len(steps), q.path(end)
	p := paging{Offset: args.Offset}
	reply.Hops, _, reply.NextOffset = page(p, p.budget(reply), len(steps), func(i int) (traceHop, bool) {
		r := steps[i].relation
		item, _ := q.relationItem(r)
		h := traceHop{item, r.Via == kb.ViaOverrides && r.Src == steps[i].id, []fact{}}
		for _, f := range q.Evidence(r.ID) {
			h.Evidence = append(h.Evidence, factOf(f))
		}
		return h, true
	})
	return reply, nil
}

// shortestPath returns the end of a shortest walk from what from contains to what to contains, or nil.
func (q *query) shortestPath(from, to *db.Entity) (*reached, error) {
	const called, viaBase = 0, 1
	goals := map[int64]bool{}
	for _, id := range q.Contents(*to) {
		goals[id] = true
	}
	// Where one contains the other, the question is how the rest of it reaches that part.
	starts := slices.DeleteFunc(q.Contents(*from), func(id int64) bool { return goals[id] && !goals[from.ID] })
	if goals[from.ID] && from.ID != to.ID {
		for _, id := range starts {
			delete(goals, id)
		}
	}
	w := q.newWalk(starts)
	w.until = func(r *reached) bool { return goals[r.id] }
	err := w.run(0, func(at *reached, step stepper) {
		if at.from != nil && q.gone(q.entity(at.id)) {
			return
		}
		for _, r := range q.Outgoing(at.id) {
			if r.Via == kb.ViaOverrides {
				step(r.Dst, r, viaBase)
			} else {
				step(r.Dst, r, called)
			}
		}
		if at.mode == called && isMember(q.entity(at.id)) {
			for _, r := range q.Overriders(at.id) {
				step(r.Src, r, called)
			}
		}
	})
	if from.ID == to.ID {
		return w.order[0], err
	}
	return w.goal, err
}
