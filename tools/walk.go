package tools

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
)

// reached is an entity that a walk came to, by one of the shortest ways.
type reached struct {
	id       int64
	distance int
	// from and relation are the last step; from is nil at a start.
	from     *reached
	relation db.Relation
	// mode is the walk's own note on how the entity was reached, which decides where it may go on.
	mode uint8
}

// walk is a breadth-first search. It visits an entity once in each mode, so its cost is linear however dense the cycles.
type walk struct {
	q *query
	// order holds the first visit of each entity, the nearest first.
	order    []*reached
	modes    marks
	frontier []*reached
	// beyond says that the walk stopped at its depth with somewhere left to go.
	beyond bool
	// until, if set, ends the walk at the first entity beyond its starts that it accepts, which becomes goal.
	until func(*reached) bool
	goal  *reached
}

// marks holds a byte for each entity. Ids are close together, so pages of them stay in the processor's cache where a map would not.
type marks map[int64]*[1024]uint8

func (m marks) of(id int64) *uint8 {
	page := m[id>>10]
	if page == nil {
		page = new([1024]uint8)
		m[id>>10] = page
	}
	return &page[id&1023]
}

// newWalk starts a walk in mode 0.
func (q *query) newWalk(starts []int64) *walk {
	w := &walk{q: q, modes: marks{}}
	for _, id := range starts {
		w.visit(&reached{id: id})
	}
	return w
}

func (w *walk) visit(r *reached) {
	modes := w.modes.of(r.id)
	if *modes&(1<<r.mode) != 0 {
		return
	}
	if *modes == 0 {
		w.order = append(w.order, r)
	}
	*modes |= 1 << r.mode
	w.frontier = append(w.frontier, r)
	if w.goal == nil && w.until != nil && w.until(r) {
		w.goal = r
	}
}

// stepper takes the walk from where it is to an entity, along a relation.
type stepper func(to int64, along db.Relation, mode uint8)

// run goes on to a depth, or without end when that is 0. It stops early when the call is cancelled.
func (w *walk) run(depth int, expand func(at *reached, step stepper)) error {
	for len(w.frontier) > 0 && !w.beyond && w.goal == nil {
		at := w.frontier[0]
		w.frontier = w.frontier[1:]
		expand(at, func(to int64, along db.Relation, mode uint8) {
			if depth > 0 && at.distance >= depth {
				w.beyond = w.beyond || *w.modes.of(to) == 0
			} else if *w.modes.of(to)&(1<<mode) == 0 {
				w.visit(&reached{to, at.distance + 1, at, along, mode})
			}
		})
		if err := w.q.ctx.Err(); err != nil {
			return err
		}
	}
	return w.q.Err()
}

// distanceOf returns how far an entity is from the starts, if the walk came to it.
func (w *walk) distanceOf(id int64) (int, bool) {
	if *w.modes.of(id) == 0 {
		return 0, false
	}
	return w.order[slices.IndexFunc(w.order, func(r *reached) bool { return r.id == id })].distance, true
}

// found returns what the walk reached beyond its starts.
func (w *walk) found() []*reached {
	return slices.DeleteFunc(slices.Clone(w.order), func(r *reached) bool { return r.from == nil })
}

// longestPath bounds the keys of one path in a reply. A longer one loses its middle.
const longestPath = 16

func shorten(path []string) []string {
	if len(path) <= longestPath {
		return path
	}
	return slices.Concat(path[:longestPath/2], []string{"…"}, path[len(path)-longestPath/2+1:])
}

// path returns the keys from the walk's start to r.
func (q *query) path(r *reached) []string {
	var keys []string
	for ; r != nil; r = r.from {
		keys = append(keys, q.entity(r.id).Key)
	}
	slices.Reverse(keys)
	return shorten(keys)
}
