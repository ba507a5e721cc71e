package graph

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var ImpactTool = call.Reading(call.Tool{
	Name:        "impact_analysis",
	Description: "What breaks if this changes? Its users and theirs, nearest first, and the rules that it answers to.",
	Minimal:     true,
	Params: []call.Param{
		call.EntityKeyParam,
		call.DepthParam(3),
		call.LimitParam,
		call.OffsetParam,
		listPossibleParam,
	},
}, impact)

type impactArgs struct {
	call.Paging
	EntityKey    string
	Depth        int
	ListPossible bool
}

type impactReply struct {
	Root            call.EntityRef `json:"root"`
	Affected        []affectedItem `json:"affected"`
	TotalAffected   int            `json:"totalAffected"`
	TotalFiles      int            `json:"totalFiles"`
	NextOffset      int            `json:"nextOffset,omitempty"`
	MoreBeyondDepth bool           `json:"moreBeyondDepth,omitempty"`
	// Rules are what the entity, and the code that it affects, answer to.
	Rules      []RuleLink `json:"rules,omitempty"`
	TotalRules int        `json:"totalRules,omitempty"`
	// Routes are those that get to a table, a column or a query, at any depth.
	Routes      []servedRoute `json:"routes,omitempty"`
	TotalRoutes int           `json:"totalRoutes,omitempty"`
	possibleUses
	Note string `json:"note,omitempty"`
}

type affectedItem struct {
	EntityKey  string        `json:"entityKey"`
	EntityType kb.EntityType `json:"entityType"`
	Distance   int           `json:"distance"`
	Path       []string      `json:"path"`
	Via        kb.Via        `json:"via"`
	File       string        `json:"file,omitempty"`
	// Line is that of the use.
	Line  int  `json:"line,omitempty"`
	Stale bool `json:"stale,omitempty"`
}

func impact(q *call.View, args impactArgs) (call.Answer, error) {
	t, err := q.Lookup(args.EntityKey)
	if err != nil {
		return nil, err
	}
	inside := q.Contents(*t.Entity)
	if t.Was != nil { // whoever still refers to the old place is broken already
		inside = append(inside, q.Contents(*t.Was)...)
	}
	trail, err := WalkFrom(q, inside, db.Affected, cmp.Or(args.Depth, 3))
	if err != nil {
		return nil, err
	}
	hits := trail.Found()
	files := map[int64]bool{}
	for _, hit := range hits {
		files[hit.File] = true
	}
	reply := impactReply{
		Root: q.TargetRef(t), Affected: []affectedItem{}, TotalAffected: len(hits), TotalFiles: len(files),
		MoreBeyondDepth: trail.Beyond, possibleUses: possibleUsesOf(q, t.Entity, inside), Note: blindSpot(q, t.Entity),
	}
	rules := RulesOf(q, trail, t.Entity)
	reply.Rules = call.First(call.ReplyBudget/4, rules)
	reply.TotalRules = len(rules)
	routes := routesOver(q, t.Entity, inside)
	reply.Routes, reply.TotalRoutes = call.First(args.Budget(nil)/3, routes), len(routes)
	if args.ListPossible {
		reply.NextOffset = reply.list(q, args.Paging, args.Budget(reply))
		return reply, nil
	}
	order := lazyOrder{view: q, hits: hits}
	isGone := func(i int) bool { return q.IsGone(q.EntityByID(hits[i].ID)) }
	reply.TotalAffected -= call.CountGone(len(hits), isGone)
	render := func(i int) (affectedItem, bool) {
		order.sortAround(i)
		return affectedItemOf(q, hits[i]), !isGone(i)
	}
	reply.Affected, _, reply.NextOffset = call.PageUnchecked(
		args.Paging,
		args.Brief(args.Budget(reply)),
		len(hits),
		render,
	)
	return reply, nil
}

func affectedItemOf(q *call.View, hit *db.Visit) affectedItem {
	e := q.EntityByID(hit.ID)
	return affectedItem{
		EntityKey:  e.Key,
		EntityType: e.Type,
		Distance:   hit.Distance,
		Path:       PathTo(q, hit),
		Via:        hit.Relation().Via,
		File:       e.File,
		Line:       LineOfUse(q, hit),
		Stale:      q.IsStale(e.File),
	}
}

// lazyOrder sorts hits, which are in the order of distance already, only at the distances that a page shows.
type lazyOrder struct {
	view *call.View
	hits []*db.Visit
	// end is the index after the distance that was last passed.
	end int
}

func (o *lazyOrder) sortAround(i int) {
	for o.end <= i {
		rest := o.hits[o.end:]
		level := rest[:sort.Search(len(rest), func(n int) bool { return rest[n].Distance > rest[0].Distance })]
		o.end += len(level)
		if o.end > i {
			preloadVisited(o.view, level)
			slices.SortFunc(level, func(a, b *db.Visit) int {
				return compareAffected(o.view.EntityByID(a.ID), o.view.EntityByID(b.ID))
			})
		}
	}
}

// compareAffected puts product code before tests, and then goes by place.
func compareAffected(x, y *db.Entity) int {
	order := cmp.Or(
		call.Before(x.Type != kb.Test, y.Type != kb.Test),
		call.Before(x.Hints.IsProduct(), y.Hints.IsProduct()),
		strings.Compare(x.File, y.File),
	)
	if order != 0 {
		return order
	}
	return cmp.Or(x.Line-y.Line, strings.Compare(x.Key, y.Key))
}
