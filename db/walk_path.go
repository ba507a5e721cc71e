package db

import (
	"cmp"
	"errors"
	"slices"
)

// IsOrigin reports whether the walk began there.
func (v *Visit) IsOrigin() bool { return v.index < v.trail.origins }

var errNoWayBack = errors.New("internal error: a walk did not come in breadth-first order")

// smallLevel is the number of visits at one distance up to which it is cheaper to take all their steps again
// than to look back from those that a reply shows.
const smallLevel = 600

// Previous returns the visit from which the walk came. That of an origin is itself.
func (v *Visit) Previous() *Visit {
	t := v.trail
	switch {
	case v.IsOrigin():
		return v
	case v.previous != nil:
	case t.measured && len(t.all) <= fewVisits:
		farthest := t.level(t.all[len(t.all)-1].Distance)
		t.retrace(t.all[:len(t.all)-len(farthest)])
	case t.measured && len(t.level(v.Distance))+len(t.level(v.Distance-1)) <= smallLevel:
		t.retrace(t.level(v.Distance - 1))
	default:
		v.lookBack()
	}
	if v.previous == nil {
		t.reader.c.fail(errNoWayBack)
		v.previous = t.all[0]
	}
	return v.previous
}

// retrace takes the steps from some visits again, and gives each visit that they lead to its last step.
func (t *Trail) retrace(from []*Visit) {
	t.reader.c.each(t.steps.sql.next(), func(s row) {
		v := t.visit(s.ColumnInt64(0))
		if v != nil && v.Distance == t.visit(s.ColumnInt64(1)).Distance+1 {
			v.consider(s)
		}
	}, statesOf(from))
}

// consider takes a row for the last step to v, if it is earlier than the one that v has.
func (v *Visit) consider(s row) {
	from := v.trail.visit(s.ColumnInt64(1))
	if from == nil || from.index >= v.index {
		return
	}
	if _, isAvoided := slices.BinarySearch(v.trail.avoided, from.ID); isAvoided {
		return
	}
	step := s.ColumnInt(2)
	relation := s.ColumnInt64(3)
	if v.previous == nil || cmp.Or(from.index-v.previous.index, step-v.step, cmp.Compare(relation, v.relationID)) < 0 {
		v.previous = from
		v.step = step
		v.relationID = relation
		v.line = s.ColumnInt(4)
	}
}

// lookBack finds the last step of one visit.
func (v *Visit) lookBack() {
	t := v.trail
	var modes []int
	for mode := range modeCount {
		if t.modes&(1<<mode) != 0 {
			modes = append(modes, int(mode))
		}
	}
	t.reader.c.each(t.steps.sql.previous(), v.consider, v.ID, int(v.Mode), toJSON(modes))
}

// Relation returns what the last step followed. For a use that is no relation it has only its ends and line,
// and for an origin or a step to an owner it is empty.
func (v *Visit) Relation() Relation {
	previous := v.Previous()
	step := v.trail.steps.steps[v.step]
	switch {
	case v.IsOrigin():
		return Relation{}
	case v.relationID != 0:
		if v.relation == nil {
			v.relation = &Relation{}
			const query = `SELECT ` + relationColumns + ` FROM relation r WHERE r.id = ?`
			v.trail.reader.c.each(query, func(s row) { *v.relation = scanRelation(s) }, v.relationID)
		}
		return *v.relation
	case step.line != "":
		return Relation{Src: v.ID, Dst: previous.ID, Via: step.via, Line: v.line}
	}
	return Relation{}
}

// Path returns the visits from an origin to v.
func (v *Visit) Path() []*Visit {
	path := []*Visit{v}
	for ; !v.IsOrigin(); v = v.Previous() {
		path = append(path, v.Previous())
	}
	slices.Reverse(path)
	return path
}
