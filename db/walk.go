package db

import (
	"slices"
	"sort"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// SQLite works through the rows of a recursive CTE in the order in which it found them, so a walk is breadth-first.
// The rows hold no way back, since UNION would then keep a row for every way. From their order, a visit's
// previous one can be looked up when it is wanted: of all that have a step to it, it is the first.

// shallowDepth is the greatest depth that the CTE counts itself. That makes it visit an entity again at each depth,
// so a deeper walk takes the whole closure and is cut afterwards.
const shallowDepth = 5

// Origin is where a walk begins.
type Origin struct {
	ID   int64
	Mode Mode
}

// Origins returns entities as the Start of a walk.
func Origins(entities []int64) []Origin {
	origins := make([]Origin, len(entities))
	for i, id := range entities {
		origins[i] = Origin{ID: id}
	}
	return origins
}

func (o Origin) packed() int64 { return o.ID<<modeBits | int64(o.Mode) }

func unpack(state int64) (int64, Mode) { return state >> modeBits, Mode(state & (1<<modeBits - 1)) }

// Visit is an entity that a walk came to in some mode, by one of the shortest ways.
type Visit struct {
	ID   int64
	Mode Mode
	// Type and File, the id of the entity's file or 0, are not set by Nearest.
	Type     kb.EntityType
	File     int64
	Distance int

	trail *Trail
	index int
	// The last step, once it has been looked up.
	previous   *Visit
	step       int
	relationID int64
	relation   *Relation
	line       int
}

// Trail is what a walk found. It can be used for as long as its Reader.
type Trail struct {
	// Visits holds the first visit of each entity, the nearest first.
	Visits []*Visit
	// Beyond says that the walk stopped at its depth with somewhere left to go.
	Beyond bool

	reader  *Reader
	steps   *Steps
	origins int
	// all holds every visit in order, and byEntity the same by entity and mode.
	all      []*Visit
	byEntity map[int64]*[modeCount]*Visit
	// modes has a bit for each mode that occurs.
	modes   uint8
	avoided []int64
	// measured says that every visit has its distance.
	measured bool
}

func (r *Reader) newTrail(steps *Steps, origins []Origin) (t *Trail, states string) {
	t = &Trail{reader: r, steps: steps, byEntity: map[int64]*[modeCount]*Visit{}}
	packed := make([]int64, len(origins))
	for i, o := range origins {
		packed[i] = o.packed()
	}
	states = toJSON(packed)
	slices.Sort(packed)
	t.origins = len(slices.Compact(packed))
	return t, states
}

// add takes a row of the CTE, and returns nil if it says nothing new.
func (t *Trail) add(s row) *Visit {
	id, mode := unpack(s.ColumnInt64(0))
	modes, known := t.byEntity[id]
	if !known {
		modes = new([modeCount]*Visit)
		t.byEntity[id] = modes
	}
	// Every step from Plain is one from Start too.
	if modes[mode] != nil || (mode == Plain && modes[Start] != nil && len(t.all) >= t.origins) {
		return nil
	}
	v := &Visit{ID: id, Mode: mode, trail: t, index: len(t.all)}
	modes[mode] = v
	t.modes |= 1 << mode
	t.all = append(t.all, v)
	if !known {
		t.Visits = append(t.Visits, v)
	}
	return v
}

// Walk takes some steps from some origins as far as a depth, or to the end when that is 0.
func (r *Reader) Walk(steps *Steps, origins []Origin, depth int) *Trail {
	t, states := r.newTrail(steps, origins)
	if depth > 0 && depth <= shallowDepth {
		r.c.each(steps.sql.shallow(), func(s row) {
			v := t.add(s)
			if v != nil {
				v.Distance = s.ColumnInt(1)
			}
		}, states, depth)
		t.Beyond = t.leadsOn(depth)
	} else {
		t.takeClosure(states, depth)
	}
	t.measured = true
	t.describe()
	return t
}

// WalkBeyond is a walk of any depth that does not go on from the symbols and tests which an earlier one
// with the same steps has gone on from.
func (r *Reader) WalkBeyond(earlier *Trail, origins []Origin) *Trail {
	t, states := r.newTrail(earlier.steps, origins)
	t.avoided = slices.Clone(earlier.avoided)
	for _, v := range earlier.all {
		if v.Mode == Plain && (v.Type == kb.Symbol || v.Type == kb.Test) {
			t.avoided = append(t.avoided, v.ID)
		}
	}
	slices.Sort(t.avoided)
	t.takeClosure(states, 0)
	t.measured = true
	t.describe()
	return t
}

// takeClosure adds all that some states lead to, and cuts that at a depth other than 0.
func (t *Trail) takeClosure(states string, depth int) {
	t.reader.c.each(t.steps.sql.closure(), func(s row) { t.add(s) }, states, toJSON(append([]int64{}, t.avoided...)))
	t.measure(depth)
}

// fewVisits is the number up to which a reply is likely to need every entity of a walk.
const fewVisits = 200

// describe gives the visits their types and files. Reading them in the order of their ids touches each page once.
func (t *Trail) describe() {
	ids := make([]int64, len(t.Visits))
	for i, v := range t.Visits {
		ids[i] = v.ID
	}
	set := func(id int64, kind kb.EntityType, file int64) {
		for _, v := range t.byEntity[id] {
			if v != nil {
				v.Type = kind
				v.File = file
			}
		}
	}
	if len(ids) <= fewVisits {
		t.reader.Preload(ids)
		for _, id := range ids {
			e := t.reader.EntityByID(id)
			set(id, e.Type, e.fileID)
		}
		return
	}
	slices.Sort(ids)
	const query = `SELECT e.id, e.entity_type_id, e.file_id FROM json_each(?) j CROSS JOIN entity e ON e.id = j.value`
	t.reader.c.each(query, func(s row) {
		set(s.ColumnInt64(0), nameOf(kb.EntityTypes, s.ColumnInt(1)), s.ColumnInt64(2))
	}, toJSON(ids))
}

// visit returns the one with a state, or nil.
func (t *Trail) visit(state int64) *Visit {
	id, mode := unpack(state)
	if t.byEntity[id] == nil {
		return nil
	}
	return t.byEntity[id][mode]
}

// level returns the visits at a distance.
func (t *Trail) level(distance int) []*Visit {
	start := sort.Search(len(t.all), func(i int) bool { return t.all[i].Distance >= distance })
	end := sort.Search(len(t.all), func(i int) bool { return t.all[i].Distance > distance })
	return t.all[start:end]
}

func statesOf(visits []*Visit) string {
	states := make([]int64, len(visits))
	for i, v := range visits {
		states[i] = Origin{ID: v.ID, Mode: v.Mode}.packed()
	}
	return toJSON(states)
}

// Nearest walks until it comes to an entity, other than its origins, that accept takes.
// It returns nil if there is none.
// It does not go on from the avoided entities.
func (r *Reader) Nearest(steps *Steps, origins []Origin, avoided []int64, accept func(*Visit) bool) (goal *Visit) {
	t, states := r.newTrail(steps, origins)
	t.avoided = slices.Sorted(slices.Values(avoided))
	r.c.until(steps.sql.closure(), func(s row) bool {
		v := t.add(s)
		if v != nil && !v.IsOrigin() && accept(v) {
			goal = v
		}
		return goal != nil
	}, states, toJSON(append([]int64{}, avoided...)))
	if goal != nil {
		goal.Distance = len(goal.Path()) - 1
	}
	return goal
}

// leadsOn reports whether a step from the visits at a depth leads to an entity that was not visited.
func (t *Trail) leadsOn(depth int) (found bool) {
	last := t.level(depth)
	if len(last) == 0 {
		return false
	}
	t.reader.c.until(t.steps.sql.next(), func(s row) bool {
		id, _ := unpack(s.ColumnInt64(0))
		found = t.byEntity[id] == nil
		return found
	}, statesOf(last))
	return found
}

// measure gives the visits of a closure their distances, and drops those beyond a depth.
// Those at the next distance are the ones whose previous visit is at this one, and they stand together.
func (t *Trail) measure(depth int) {
	end := min(t.origins, len(t.all))
	for distance := 1; end < len(t.all) && t.reader.c.err == nil; distance++ {
		start := end
		end = t.endOfLevel(start)
		for _, v := range t.all[start:end] {
			v.Distance = distance
		}
		if depth > 0 && distance > depth {
			t.cut(start, end)
			return
		}
	}
}

// endOfLevel returns the index of the first visit whose previous one is at start or later.
func (t *Trail) endOfLevel(start int) int {
	isLater := func(i int) bool { return i >= len(t.all) || t.all[i].Previous().index >= start }
	size := 1
	for !isLater(start + size) {
		size *= 2
	}
	return start + size/2 + 1 + sort.Search(size-size/2-1, func(i int) bool { return isLater(start + size/2 + 1 + i) })
}

// cut drops the visits from start on. Those up to end are the nearest of them.
func (t *Trail) cut(start, end int) {
	kept := sort.Search(len(t.Visits), func(i int) bool { return t.Visits[i].index >= start })
	t.Beyond = kept < len(t.Visits) && t.Visits[kept].index < end
	t.Visits = t.Visits[:kept]
	for _, v := range t.all[start:] {
		t.byEntity[v.ID][v.Mode] = nil
	}
	t.all = t.all[:start]
}

// Found returns the first visit of each entity other than the origins.
func (t *Trail) Found() []*Visit {
	return slices.DeleteFunc(slices.Clone(t.Visits), (*Visit).IsOrigin)
}

// First returns the first visit of an entity, or nil.
func (t *Trail) First(id int64) (first *Visit) {
	modes := t.byEntity[id]
	if modes == nil {
		return nil
	}
	for _, v := range modes {
		if v != nil && (first == nil || v.index < first.index) {
			first = v
		}
	}
	return first
}

// Reached reports whether the walk came to an entity in one of some modes.
func (t *Trail) Reached(id int64, modes ...Mode) bool {
	visits := t.byEntity[id]
	return visits != nil && slices.ContainsFunc(modes, func(mode Mode) bool { return visits[mode] != nil })
}
