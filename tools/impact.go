package tools

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var impactTool = reading(Tool{
	Name: "impact_analysis",
	Description: "What breaks if this changes? Its users and theirs, nearest first, each with its path and the line of the use. " +
		"Also the rules it answers to. For a deleted entity, who still refers to it.",
	minimal: true,
	Params:  []Param{entityKeyParam, depthParam(3), limitParam, offsetParam, listPossibleParam},
}, impact)

type impactArgs struct {
	paging
	EntityKey    string
	Depth        int
	ListPossible bool
}

type impactReply struct {
	Root            entityRef      `json:"root"`
	Affected        []affectedItem `json:"affected"`
	TotalAffected   int            `json:"totalAffected"`
	TotalFiles      int            `json:"totalFiles"`
	NextOffset      int            `json:"nextOffset,omitempty"`
	MoreBeyondDepth bool           `json:"moreBeyondDepth,omitempty"`
	// Rules are what the entity, and the code that it affects, answer to.
	Rules      []ruleLink `json:"rules,omitempty"`
	TotalRules int        `json:"totalRules,omitempty"`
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

// How a change came to an entity, which decides whom it reaches next.
const (
	// changed reaches every user.
	changed uint8 = iota
	// throughBase is a base member that one of its overrides changed: its callers may run that override, its other overrides do not.
	throughBase
	// atLoad is a module whose top-level code uses something changed. Its exports have edges of their own.
	atLoad
	// passedOn is a barrel. Those who use the changed thing through it have edges of their own.
	passedOn
	// loading is a module that may behave differently when it loads, and so may every module that loads it.
	loading
	// asNamespace is a module with a changed export, for those who hold the module as a whole.
	asNamespace
)

// viaUnresolved marks the step from a tombstone to a reference that used to lead to it.
const viaUnresolved kb.Via = "unresolved"

func impact(q *query, args impactArgs) (any, error) {
	t, err := q.find(args.EntityKey)
	if err != nil {
		return nil, err
	}
	inside := q.Contents(*t.Entity)
	if t.was != nil { // whoever still refers to the old place is broken already
		inside = append(inside, q.Contents(*t.was)...)
	}
	w := q.newWalk(inside)
	if err := w.run(cmp.Or(args.Depth, 3), q.spread); err != nil {
		return nil, err
	}
	hits, files := w.found(), map[string]bool{}
	for _, hit := range hits {
		files[q.entity(hit.id).File] = true
	}
	reply := impactReply{
		Root: q.targetRef(t), Affected: []affectedItem{}, TotalAffected: len(hits), TotalFiles: len(files),
		MoreBeyondDepth: w.beyond, possibleUses: q.possibleUses(inside), Note: q.blindSpot(t.Entity),
	}
	rules := q.rulesOf(t.Entity, w.distanceOf)
	reply.Rules, reply.TotalRules = first(replyBudget/4, rules), len(rules)
	if args.ListPossible {
		reply.NextOffset = reply.list(q, args.paging, args.budget(reply))
		return reply, nil
	}
	// They are in the order of distance already, and a page needs only its own distances in full order.
	sorted := 0
	reply.Affected, reply.TotalAffected, reply.NextOffset = page(args.paging, args.budget(reply), len(hits), func(i int) (affectedItem, bool) {
		for sorted <= i {
			end := sorted + sort.Search(len(hits)-sorted, func(n int) bool { return hits[sorted+n].distance > hits[sorted].distance })
			if end > i {
				slices.SortFunc(hits[sorted:end], q.compareReached)
			}
			sorted = end
		}
		hit, e := hits[i], q.entity(hits[i].id)
		return affectedItem{e.Key, e.Type, hit.distance, q.path(hit), hit.relation.Via, e.File, q.lineOfUse(hit), q.stale(e.File)}, !q.gone(e)
	})
	return reply, nil
}

// lineOfUse returns the line at which an entity has to do with the one before it on the walk.
func (q *query) lineOfUse(r *reached) int {
	if r.relation.Src == r.id {
		return r.relation.Line
	}
	return q.entity(r.id).Line
}

func (q *query) compareReached(a, b *reached) int {
	x, y := q.entity(a.id), q.entity(b.id)
	if c := cmp.Or(before(x.Type != kb.Test, y.Type != kb.Test), before(isProduct(x.Hints), isProduct(y.Hints)), strings.Compare(x.File, y.File)); c != 0 {
		return c
	}
	return cmp.Or(x.Line-y.Line, strings.Compare(x.Key, y.Key))
}

// carriesChange reports whether the source of a relation is affected when its target changes.
// A route's registration has the use of its handler for that, and a class is not changed by changing one of its routes.
func carriesChange(r db.Relation) bool {
	return (r.Type != kb.RelatesTo || r.Via == kb.ViaTag) && r.Strength != kb.Reference && r.Strength != kb.Convention && r.Via != kb.ViaRoute
}

// spread takes a change one step, from an entity to those that it affects.
func (q *query) spread(at *reached, step stepper) {
	e := q.entity(at.id)
	if at.mode == passedOn {
		return
	}
	if e.Deleted {
		for _, ghost := range q.Ghosts(at.id) {
			r := db.Relation{Src: ghost.User, Dst: at.id, Via: viaUnresolved, Line: ghost.Lines[0]}
			step(ghost.User, r, q.modeAcross(r))
		}
		return
	}
	for _, r := range q.Incoming(at.id) {
		if carriesChange(r) && (at.mode != throughBase || r.Via != kb.ViaOverrides) && (at.mode != atLoad || r.SideEffect) {
			step(r.Src, r, q.modeAcross(r))
		}
	}
	if !isMember(e) {
		return
	}
	for _, r := range q.Overridden(at.id) {
		step(r.Dst, r, throughBase)
	}
	if q.traits(e).Kind == "constructor" {
		for _, r := range q.Incoming(e.ParentID) {
			if r.Via == kb.ViaNew || r.Via == kb.ViaExtends {
				step(r.Src, r, q.modeAcross(r))
			}
		}
	}
}

func (q *query) modeAcross(r db.Relation) uint8 {
	switch {
	case r.Via == kb.ViaReexport:
		return passedOn
	case r.Via == kb.ViaManifest && q.IsModule(r.Dst):
		return passedOn // a package is to its entry point what a barrel is to a file
	case r.Via != kb.ViaImport && r.Via != kb.ViaTag && q.IsModule(r.Src):
		return atLoad
	}
	return changed
}
