package graph

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// selection is the tests that a change reaches or may reach.
type selection struct {
	q      *call.View
	change changeSet
	tests  []selected
	taken  map[int64]bool
	// unparsed holds the test files that may import the change, and whose tests are not known.
	unparsed []string
	unsure   []Unsure
	// reached holds the files that the walks came to, and trails those walks.
	reached map[int64]bool
	trails  []*db.Trail
	// guessed holds the files from which a gap has been crossed.
	guessed map[string]bool
}

func selectTests(q *call.View, c changeSet) (*selection, error) {
	s := &selection{
		q:       q,
		change:  c,
		taken:   map[int64]bool{},
		unsure:  c.unsure,
		reached: map[int64]bool{},
		guessed: map[string]bool{},
	}
	routes := q.Routes()
	origins := append(db.Origins(c.changed), requestersBelow(q, routes, c.changed)...)
	for _, module := range c.loaded {
		origins = append(origins, db.Origin{ID: module, Mode: db.Loading})
	}
	total := q.CountTests()
	s.take(q.Walk(db.SurelyRun, origins, 0), false)
	if len(s.tests) < total {
		s.take(q.Walk(db.PossiblyRun, origins, 0), true)
	}
	gaps := slices.Concat(q.Unfollowed(), q.UnlistedImports())
	// A test may get there through a gap in the graph, and to that gap through another.
	for isOpen := true; isOpen && len(s.tests) < total && q.Err() == nil; {
		isOpen = s.crossGaps(&gaps, routes)
	}
	return s, q.Err()
}

// take adds the tests that a walk has come to, and returns those that are new.
func (s *selection) take(trail *db.Trail, possible bool) []selected {
	s.trails = append(s.trails, trail)
	for _, visit := range trail.Visits {
		s.reached[visit.File] = true
	}
	found := TestsOf(s.q, trail, s.taken, possible)
	s.tests = append(s.tests, found...)
	return found
}

func (s *selection) hasReached(id int64) bool {
	return slices.ContainsFunc(s.trails, func(t *db.Trail) bool { return t.First(id) != nil })
}

// requestersBelow returns the code that asks for the routes which some entities register or mount.
func requestersBelow(q *call.View, routes *route.Table, changed []int64) (origins []db.Origin) {
	if len(routes.All) == 0 {
		return nil
	}
	q.Preload(changed)
	keys := map[string]bool{}
	for _, id := range changed {
		keys[q.EntityByID(id).Key] = true
	}
	for _, r := range routes.Below(func(owner string) bool { return keys[owner] }) {
		handler, _ := q.Entity(r.Handler())
		for _, request := range q.Incoming(handler.ID) {
			if request.Via == kb.ViaRequest && !keys[handler.Key] {
				origins = append(origins, originAt(q, request.Src))
			}
		}
	}
	return origins
}

// originAt begins a walk at code that runs something changed. A module does that while it loads.
func originAt(q *call.View, id int64) db.Origin {
	if q.IsModule(id) {
		return db.Origin{ID: id, Mode: db.Loading}
	}
	return db.Origin{ID: id, Mode: db.Plain}
}
