// Package graph answers from walks of the graph: users, impact, tests to run, dependencies and traces.
package graph

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var RelationsTool = call.Reading(call.Tool{
	Name:        "relations",
	Description: "Who uses this (incoming) and what it uses (outgoing), its members included, with the lines of each use.",
	Minimal:     true,
	Params: []call.Param{
		call.EntityKeyParam,
		{Name: "direction", Type: "string", Enum: []string{"outgoing", "incoming", "both"}},
		{Name: "relationType", Type: "string", Enum: call.Names(kb.RelationTypes)},
		call.DepthParam(1), call.LimitParam, call.OffsetParam, listPossibleParam,
	},
}, relations)

type relationsArgs struct {
	call.Paging
	EntityKey, Direction string
	RelationType         kb.RelationType
	Depth                int
	ListPossible         bool
}

type RelationsReply struct {
	Entity          call.EntityRef `json:"entity"`
	Relations       []relationItem `json:"relations"`
	TotalRelations  int            `json:"totalRelations"`
	NextOffset      int            `json:"nextOffset,omitempty"`
	MoreBeyondDepth bool           `json:"moreBeyondDepth,omitempty"`
	possibleUses
	Note            string      `json:"note,omitempty"`
	Unresolved      []call.Site `json:"unresolved,omitempty"`
	TotalUnresolved int         `json:"totalUnresolved,omitempty"`

	// EntryPoint says what uses it from outside the graph, where no relation leads to it.
	EntryPoint string `json:"entryPoint,omitempty"`
	// usersOnly says that all users were asked for and nothing else, and isNamed that some line may be one.
	usersOnly, isNamed bool
	// ofOneType says that the caller is after certain relations, and so may want their evidence.
	ofOneType bool
}

type relationItem struct {
	RelationID   int64           `json:"relationId"`
	Direction    string          `json:"direction,omitempty"`
	Src          string          `json:"src"`
	Dst          string          `json:"dst"`
	RelationType kb.RelationType `json:"relationType"`
	Strength     kb.Strength     `json:"strength"`
	Via          kb.Via          `json:"via"`
	// File and Line are those of the first use, in Src. Lines has all of several, or as many of TotalLines as fit.
	File                 string `json:"file,omitempty"`
	Line                 int    `json:"line,omitempty"`
	Lines                []int  `json:"lines,omitempty"`
	TotalLines           int    `json:"totalLines,omitempty"`
	DstFile              string `json:"dstFile,omitempty"`
	DstLine              int    `json:"dstLine,omitempty"`
	Distance             int    `json:"distance,omitempty"`
	TypeOnly             bool   `json:"typeOnly,omitempty"`
	Dynamic              bool   `json:"dynamic,omitempty"`
	Stale                bool   `json:"stale,omitempty"`
	RevalidationRequired bool   `json:"revalidationRequired,omitempty"`
}

// itemOf reports false when the file of either end is gone.
func itemOf(q *call.View, r db.Relation) (relationItem, bool) {
	src := q.EntityByID(r.Src)
	dst := q.EntityByID(r.Dst)
	item := relationItem{
		RelationID:   r.ID,
		Src:          src.Key,
		Dst:          dst.Key,
		RelationType: r.Type,
		Strength:     r.Strength,
		Via:          r.Via,
		File:         src.File,
		Line:         r.Line,
		DstFile:      dst.File,
		DstLine:      dst.Line,
		TypeOnly:     r.Is(db.TypeOnly),
		Dynamic:      r.Is(db.Dynamic),
		Stale:        q.IsStale(src.File) || q.IsStale(dst.File),
	}
	item.RevalidationRequired = dst.Type == kb.Rule && NeedsRevalidation(q, r)
	return item, !q.IsGone(src) && !q.IsGone(dst)
}

func relations(q *call.View, args relationsArgs) (call.Answer, error) {
	t, err := q.FindLive(args.EntityKey)
	if err != nil {
		return nil, err
	}
	inside := q.Contents(*t.Entity)
	reply := RelationsReply{Entity: q.TargetRef(t), Relations: []relationItem{}, Note: blindSpot(q, t.Entity)}
	reply.usersOnly = args.Direction == "incoming" && args.RelationType == ""
	reply.ofOneType = args.RelationType != ""
	chosen := filtered{Reader: q.Reader, filter: db.AnyRelation}
	if args.RelationType != "" {
		chosen.filter = db.OfType(args.RelationType)
	}
	found, err := surroundingsOf(
		q,
		inside,
		args.Direction != "outgoing",
		args.Direction != "incoming",
		cmp.Or(args.Depth, 1),
		chosen,
	)
	if err != nil {
		return nil, err
	}
	hops := found.hops
	if args.RelationType == kb.RenamedTo {
		for _, r := range q.Renames(t.ID) {
			hops = append(hops, hop{Relation: r, incoming: true, distance: 1})
		}
	}
	reply.MoreBeyondDepth = found.beyond
	reply.TotalRelations = len(hops)
	if args.Direction != "outgoing" {
		reply.possibleUses = possibleUsesOf(q, t.Entity, inside)
		reply.isNamed = len(hops) == 0 && reply.IsNamed()
		if len(hops) == 0 {
			reply.EntryPoint = q.EntryReason(t.Entity)
		}
	}
	if args.ListPossible {
		reply.NextOffset = reply.list(q, args.Paging, args.Budget(reply))
		return reply, nil
	}
	if args.Direction != "incoming" && args.Offset == 0 {
		unresolved := q.UnresolvedOf(inside)
		reply.Unresolved, reply.TotalUnresolved, _ = q.Sites(call.Paging{}, call.ReplyBudget/4, unresolved)
	}
	isGone := func(i int) bool { return q.IsGone(q.EntityByID(hops[i].Src)) || q.IsGone(q.EntityByID(hops[i].Dst)) }
	reply.TotalRelations -= call.CountGone(len(hops), isGone)
	render := func(i int) (relationItem, bool) { return hopItemOf(q, hops[i], args.Depth > 1) }
	reply.Relations, _, reply.NextOffset = call.PageUnchecked(args.Paging, args.Budget(reply), len(hops), render)
	return reply, nil
}

func hopItemOf(q *call.View, h hop, withDistance bool) (relationItem, bool) {
	item, present := itemOf(q, h.Relation)
	item.Direction = "outgoing"
	if h.incoming {
		item.Direction = "incoming"
		item.DstFile = ""
		item.DstLine = 0
	}
	if withDistance {
		item.Distance = h.distance
	}
	if lines := q.Lines(h.ID); len(lines) > 1 {
		item.Lines = call.First(call.ReplyBudget/4, lines)
		if len(item.Lines) < len(lines) {
			item.TotalLines = len(lines)
		}
	}
	return item, present
}
