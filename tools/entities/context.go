package entities

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
	"github.com/bunner-kb/bunner-kb/tools/review"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

var ContextTool = call.Reading(call.Tool{
	Name:        "context",
	Description: "Read before you edit: the source, its uses, users, tests and rules. Give entityKeys, or a query as for search.",
	Minimal:     true,
	Params: []call.Param{
		{Name: "entityKeys", Type: "array"},
		search.QueryParam(false),
		{
			Name: "maxFiles",
			Type: "integer",
			Min:  1,
		},
		{Name: "maxBytes", Type: "integer", Min: 1000},
		{Name: "maxHops", Type: "integer"},
	},
}, contextOf)

type contextArgs struct {
	EntityKeys []string
	Query      string
	call.AskedBounds
}

type ContextReply struct {
	Targets []excerpt        `json:"targets"`
	Uses    []neighbour      `json:"uses"`
	Users   []neighbour      `json:"users"`
	Tests   []neighbour      `json:"tests"`
	Rules   []graph.RuleLink `json:"rules"`
	// Policies are the statements of documents such as AGENTS.md that name a target.
	Policies []policy `json:"policies,omitempty"`
	review.OpenNotes
	references.Doubts
	MoreBeyondDepth bool    `json:"moreBeyondDepth,omitempty"`
	Omitted         omitted `json:"omitted,omitzero"`
	Note            string  `json:"note,omitempty"`
}

// omitted is what the bounds left out. The numbers are of the lists of the same names.
type omitted struct {
	Targets      []leftOut `json:"targets,omitempty"`
	TotalTargets int       `json:"totalTargets,omitempty"`
	Uses         int       `json:"uses,omitempty"`
	Users        int       `json:"users,omitempty"`
	Tests        int       `json:"tests,omitempty"`
	Rules        int       `json:"rules,omitempty"`
	Policies     int       `json:"policies,omitempty"`
}

type leftOut struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

func contextOf(q *call.View, args contextArgs) (call.Answer, error) {
	b, err := q.BoundsOf(args.AskedBounds)
	if err != nil {
		return nil, err
	}
	reply := ContextReply{
		Targets: []excerpt{},
		Uses:    []neighbour{},
		Users:   []neighbour{},
		Tests:   []neighbour{},
		Rules:   []graph.RuleLink{},
	}
	focus := map[int64]int{}
	targets, missed, err := contextTargets(q, args, &reply, focus)
	if err != nil {
		return nil, err
	}
	const forLag = 60 // what every reply may get added
	b.Bytes -= forLag
	notes := review.OpenBoard(q)
	reply.OpenNotes = notes.Brief(b.Bytes/5, notes.On(targets...))
	if err := surround(q, &reply, targets, b); err != nil {
		return nil, err
	}
	// Room is kept for naming some of the targets that will not fit.
	forOmitted := min(b.Bytes/8, 150*(len(targets)+len(missed)))
	var unread []leftOut
	reply.Targets, unread = excerptsOf(q, targets, focus, b.Files, b.Bytes-len(call.Encode(reply))-forOmitted-40)
	missed = append(missed, unread...)
	reply.Omitted.TotalTargets = len(missed)
	if len(missed) > 0 {
		reply.Omitted.Targets = call.Fitting(b.Bytes-len(call.Encode(reply))-15, missed)
	}
	return reply, nil
}

// contextTargets also notes in focus the line of a target to show, should it not fit whole.
func contextTargets(
	q *call.View,
	args contextArgs,
	reply *ContextReply,
	focus map[int64]int,
) (targets []*db.Entity, missed []leftOut, err error) {
	if len(args.EntityKeys) == 0 && args.Query == "" {
		return nil, nil, call.Problemf(call.ReasonArguments, "context: give entityKeys or query")
	}
	add := func(e *db.Entity) {
		if !slices.ContainsFunc(targets, func(other *db.Entity) bool { return other.ID == e.ID }) {
			targets = append(targets, e)
		}
	}
	var firstErr error
	for _, key := range args.EntityKeys {
		if t, err := q.FindLive(key); err == nil {
			add(t.Entity)
			_, focus[t.ID], _ = call.SplitPlace(key)
		} else {
			firstErr, missed = cmp.Or(firstErr, err), append(
				missed,
				leftOut{Key: text.Clip(key, 200), Reason: text.Clip(err.Error(), 200)},
			)
		}
	}
	if args.Query == "" {
		if len(targets) == 0 {
			return nil, nil, firstErr
		}
		return targets, missed, nil
	}
	found, err := search.Rank(q, search.Args{Query: args.Query})
	if err != nil {
		return nil, nil, err
	}
	const most = 3
	for _, hit := range found.Hits[:min(len(found.Hits), most)] {
		if e := q.EntityByID(hit.Entity); hit.Score >= 0.5*found.Hits[0].Score && !q.IsGone(e) && e.File != "" &&
			!slices.ContainsFunc(
				targets,
				func(other *db.Entity) bool { return other.ParentID == e.ID || other.ID == e.ParentID },
			) {
			add(e)
			if !found.IsExact(e.ID) {
				focus[e.ID], _ = found.MatchedLine(e)
			}
		}
	}
	reply.Note = found.Note
	if len(targets) == 0 {
		reply.Note = "Nothing matches the query; search gives near spellings, and what is not indexed."
	}
	return targets, missed, nil
}
