package graph

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// selected is a test that must run, with the end of the walk that explains it: the test itself, its suite or its file.
type selected struct {
	Test     *db.Entity
	By       *db.Visit
	possible bool
	// overGap says that the walk began at a gap in the graph, and not at the change.
	overGap bool
}

// TestsOf returns the cases that a walk reached, themselves or through their suite or file,
// leaving out those already taken.
func TestsOf(q *call.View, trail *db.Trail, taken map[int64]bool, possible bool) (tests []selected) {
	var take func(e *db.Entity, by *db.Visit)
	take = func(e *db.Entity, by *db.Visit) {
		if taken[e.ID] || e.Traits.Has(kb.NeverRuns) || e.Deleted {
			return
		}
		taken[e.ID] = true
		children := q.TestsIn(e.ID)
		if e.Type == kb.Test && (len(children) == 0 || !e.Traits.Has(kb.Suite)) && !q.IsGone(e) {
			tests = append(tests, selected{Test: e, By: by, possible: possible})
		}
		for i := range children {
			take(&children[i], by)
		}
	}
	for _, visit := range trail.Visits {
		if visit.Type == kb.Test || (visit.Type == kb.Module && trail.Reached(visit.ID, db.Start, db.Plain, db.Loading)) {
			take(q.EntityByID(visit.ID), visit)
		}
	}
	slices.SortFunc(tests, func(a, b selected) int {
		return cmp.Or(
			a.By.Distance-b.By.Distance,
			cmp.Compare(a.Test.File, b.Test.File),
			a.Test.Line-b.Test.Line,
			cmp.Compare(a.Test.Key, b.Test.Key),
		)
	})
	return tests
}

// RunsTests reports whether an entity is, or holds, a test that is not skipped.
func RunsTests(q *call.View, e *db.Entity) bool {
	switch {
	case e.Traits.Has(kb.NeverRuns):
		return false
	case e.Type == kb.Test && !e.Traits.Has(kb.Suite):
		return true
	}
	tests := q.TestsIn(e.ID)
	if len(tests) == 0 && e.Type == kb.Test { // a suite with no case of its own may have a helper declare them
		return slices.ContainsFunc(
			q.Outgoing(e.ID),
			func(r db.Relation) bool { return q.EntityByID(r.Dst).Type == kb.Symbol },
		)
	}
	return slices.ContainsFunc(tests, func(test db.Entity) bool { return RunsTests(q, &test) })
}
