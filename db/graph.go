package db

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// A walk makes one indexed look-up for each entity, at about 4 µs a row, where a scan of a whole table costs a
// tenth of that. So a reader that has spent on look-ups a good part of what loading would cost has the whole graph
// loaded on another core, and goes on with look-ups until it is there. Later readers of the same state share it. Answers are the same either way.
const (
	leastLookups = 2000
	// loadShare is the inverse of the share of all rows that a reader looks up before it loads them.
	loadShare = 24
)

// graph is every entity and relation of one state of the database. It is never modified.
type graph struct {
	// An entity's index is its id less firstID. entities has nil where there is none.
	firstID  int64
	entities []*Entity
	// isModule spares a walk from touching each entity that it passes.
	isModule []bool
	// edges are in the order of their targets, since most walks go from an entity to its users.
	edges []edge
	// kinds holds the distinct relations without their ends, id and line.
	kinds                        []Relation
	incoming, outgoing, children lists
}

type edge struct {
	id                   int64
	src, dst, line, kind int32
}

// lists holds a list of indexes for each entity.
type lists struct{ starts, items []int32 }

// groupBy puts each of the items, in their order, in the list of its owner. An owner below 0 is none.
func groupBy(owners int, items []int32, ownerOf func(item int32) int32) lists {
	l := lists{make([]int32, owners+3), make([]int32, len(items))}
	for _, item := range items {
		l.starts[ownerOf(item)+3]++
	}
	for i := 1; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	for _, item := range items {
		next := &l.starts[ownerOf(item)+2]
		l.items[*next] = item
		*next++
	}
	return l
}

func (l lists) of(owner int32) []int32 {
	if owner < 0 {
		return nil
	}
	return l.items[l.starts[owner+1]:l.starts[owner+2]]
}

func indexes(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

func (g *graph) index(id int64) int32 {
	if id < g.firstID || id-g.firstID >= int64(len(g.entities)) {
		return -1
	}
	return int32(id - g.firstID)
}

// relations returns those of some edges that keep accepts; nil accepts all.
func (g *graph) relations(edges []int32, keep func(*edge) bool) (all []Relation) {
	if keep == nil {
		all = make([]Relation, 0, len(edges))
	}
	for _, i := range edges {
		if e := &g.edges[i]; keep == nil || keep(e) {
			all = append(all, g.kinds[e.kind])
			r := &all[len(all)-1]
			r.ID, r.Src, r.Dst, r.Line = e.id, g.firstID+int64(e.src), g.firstID+int64(e.dst), int(e.line)
		}
	}
	return all
}

func (g *graph) isOverride(e *edge) bool { return g.kinds[e.kind].Via == kb.ViaOverrides }

func (g *graph) childrenOf(id int64) (all []Entity) {
	for _, i := range g.children.of(g.index(id)) {
		if !g.entities[i].Deleted {
			all = append(all, *g.entities[i])
		}
	}
	slices.SortFunc(all, func(a, b Entity) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Key, b.Key))
	})
	return all
}

// loadGraph returns nil after an error, and for rows so damaged or ids so sparse that look-ups must serve.
func (r *Reader) loadGraph() *graph {
	n := int(r.c.int(`SELECT count(*) FROM entity`))
	g := &graph{firstID: r.c.int(`SELECT min(id) FROM entity`)}
	span := int(r.c.int(`SELECT max(id) FROM entity`) - g.firstID + 1)
	if span > n+1<<20 {
		return nil
	}
	all := make([]Entity, 0, n)
	g.entities, g.isModule = make([]*Entity, span), make([]bool, span)
	paths, shared := map[int64]string{}, map[string]string{}
	r.c.each(`SELECT id, path FROM file`, func(s row) { paths[s.ColumnInt64(0)] = s.ColumnText(1) })
	intern := func(text []byte) string {
		s, ok := shared[string(text)]
		if !ok {
			s = string(text)
			shared[s] = s
		}
		return s
	}
	r.c.each(`SELECT id, parent_id, entity_key, entity_type_id, name, summary, meta, file_id, line, is_deleted, updated_at, hints FROM entity ORDER BY id`, func(s row) {
		all = append(all, Entity{
			ID: s.ColumnInt64(0), ParentID: s.ColumnInt64(1), Key: s.ColumnText(2), Type: nameOf(kb.EntityTypes, s.ColumnInt(3)),
			Name: s.ColumnText(4), Summary: s.ColumnText(5), Meta: intern(s.ColumnRawText(6)), File: paths[s.ColumnInt64(7)],
			Line: s.ColumnInt(8), Deleted: s.ColumnBool(9), UpdatedAt: intern(s.ColumnRawText(10)), Hints: kb.Hints(s.ColumnInt64(11)),
		})
	})
	present := make([]int32, len(all))
	for i := range all {
		present[i] = g.index(all[i].ID)
		g.entities[present[i]], g.isModule[present[i]] = &all[i], all[i].Type == kb.Module
	}
	if !r.loadEdges(g) || r.c.err != nil {
		return nil
	}
	byID := g.edges
	g.incoming, g.edges = groupBy(span, indexes(len(byID)), func(i int32) int32 { return byID[i].dst }), make([]edge, len(byID))
	for i, from := range g.incoming.items {
		g.edges[i], g.incoming.items[i] = byID[from], int32(i)
	}
	g.outgoing = groupBy(span, g.incoming.items, func(i int32) int32 { return g.edges[i].src })
	g.children = groupBy(span, present, func(i int32) int32 { return g.index(g.entities[i].ParentID) })
	return g
}

func (r *Reader) loadEdges(g *graph) (sound bool) {
	sound, g.edges = true, make([]edge, 0, r.relationRows)
	kinds := map[string]int32{}
	var key []byte
	r.c.each(`SELECT `+relationColumns+` FROM relation r WHERE +r.relation_type_id <> ? ORDER BY r.id`, func(s row) {
		key = append(append(append(key[:0], byte(s.ColumnInt(3)), byte(s.ColumnInt(4))), s.ColumnRawText(5)...), s.ColumnRawText(7)...)
		kind, ok := kinds[string(key)]
		if !ok {
			kind = int32(len(g.kinds))
			kinds[string(key)], g.kinds = kind, append(g.kinds, scanRelation(s))
		}
		e := edge{s.ColumnInt64(0), g.index(s.ColumnInt64(1)), g.index(s.ColumnInt64(2)), int32(s.ColumnInt(6)), kind}
		sound, g.edges = sound && e.src >= 0 && e.dst >= 0 && g.entities[e.dst] != nil, append(g.edges, e)
	}, renamedTo)
	return sound
}

// walking is what a reader knows of the cost of its look-ups so far.
type walking struct {
	caches         *caches           // nil in a write transaction, whose state is not final
	met            map[int64]*Entity // likewise
	graph          *graph
	asked, ordered bool
	orderGraph     func()
	generation     int64
	lookedUp       int
	relationRows   int
}

// loaded returns the graph in memory, or nil while look-ups should serve.
func (r *Reader) loaded() *graph {
	if r.graph != nil || r.caches == nil {
		return r.graph
	}
	if !r.asked || r.ordered {
		r.asked, r.graph = true, r.caches.graph.get(r.Generation())
	}
	if r.lookedUp++; r.graph != nil || r.ordered || r.lookedUp < leastLookups {
		return r.graph
	}
	if r.relationRows == 0 {
		r.relationRows = 1 + int(r.c.int(`SELECT count(*) FROM relation`))
	}
	if r.ordered = r.lookedUp > r.relationRows/loadShare; r.ordered && !r.State().ScanOwed { // a scan would outdate it at once
		r.orderGraph()
	}
	return nil
}

// loadAside loads the graph on another connection, unless that is under way.
func (d *DB) loadAside() {
	if d.loading.TryLock() {
		go func() {
			defer d.loading.Unlock()
			_ = d.Read(d.alive, "", func(r *Reader) error { // look-ups serve without it, and report any error
				if g := r.loadGraph(); g != nil {
					d.caches.graph.put(r.Generation(), g)
				}
				return nil
			})
		}()
	}
}

// lookUpRelations runs a query of relations, and counts its rows toward loading the graph.
func (r *Reader) lookUpRelations(sql string, args ...any) []Relation {
	all := collect(r.c, `SELECT `+relationColumns+` FROM relation r `+sql, scanRelation, args...)
	r.lookedUp += len(all)
	return all
}
