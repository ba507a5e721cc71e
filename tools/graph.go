package tools

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var graphTool = reading(Tool{
	Name:        "dependency_graph",
	Description: "Nodes, edges and cycles around an entity. upstream is what it depends on, downstream what depends on it.",
	Params: []Param{
		entityKeyParam,
		{Name: "direction", Type: "string", Enum: []string{"upstream", "downstream", "both"}},
		{Name: "level", Type: "string", Enum: []string{"symbol", "module", "package"}, Description: "Default the entity's own"},
		depthParam(2), limitParam, offsetParam,
	},
}, dependencyGraph)

type graphArgs struct {
	paging
	EntityKey, Direction, Level string
	Depth                       int
}

type graphReply struct {
	Root  entityRef `json:"root"`
	Level string    `json:"level"`
	// Nodes are the root and the ends of this page's edges.
	Nodes           []graphNode `json:"nodes"`
	Edges           []graphEdge `json:"edges"`
	TotalNodes      int         `json:"totalNodes"`
	TotalEdges      int         `json:"totalEdges"`
	NextOffset      int         `json:"nextOffset,omitempty"`
	MoreBeyondDepth bool        `json:"moreBeyondDepth,omitempty"`
	Cycles          []cycle     `json:"cycles,omitempty"`
	TotalCycles     int         `json:"totalCycles,omitempty"`
}

type graphNode struct {
	EntityKey  string        `json:"entityKey"`
	EntityType kb.EntityType `json:"entityType"`
	Summary    string        `json:"summary"`
	File       string        `json:"file,omitempty"`
	Line       int           `json:"line,omitempty"`
	Stale      bool          `json:"stale,omitempty"`
}

type graphEdge struct {
	Src          string          `json:"src"`
	Dst          string          `json:"dst"`
	RelationType kb.RelationType `json:"relationType"`
	Strength     kb.Strength     `json:"strength"`
	Via          kb.Via          `json:"via"`
	RelationID   int64           `json:"relationId"`
	TypeOnly     bool            `json:"typeOnly,omitempty"`
	Dynamic      bool            `json:"dynamic,omitempty"`
}

func dependencyGraph(q *query, args graphArgs) (any, error) {
	t, err := q.findLive(args.EntityKey)
	if err != nil {
		return nil, err
	}
	reply := graphReply{Root: q.targetRef(t), Level: args.Level, Edges: []graphEdge{}}
	if reply.Level == "" {
		reply.Level = cmp.Or(map[kb.EntityType]string{kb.Package: "package", kb.Module: "module"}[t.Type], "symbol")
	}
	starts, neighbours, err := q.graphAt(reply.Level, t.Entity)
	if err != nil {
		return nil, err
	}
	hops, beyond, err := q.hops(starts, args.Direction != "upstream", args.Direction != "downstream", cmp.Or(args.Depth, 2), neighbours)
	if err != nil {
		return nil, err
	}
	nodes := map[int64]bool{starts[0]: true}
	links := make([]link, len(hops))
	for i, h := range hops {
		links[i], nodes[h.Src], nodes[h.Dst] = linkOf(h.Relation), true, true
	}
	cycles := q.cycles(links)
	reply.TotalNodes, reply.TotalEdges, reply.MoreBeyondDepth, reply.TotalCycles = len(nodes), len(hops), beyond, len(cycles)
	reply.Cycles = first(replyBudget/4, cycles)
	q.fillGraph(&reply, starts[0], hops, args.paging)
	return reply, nil
}

// fillGraph adds a page of edges, each with those of its ends that the page does not have yet.
func (q *query) fillGraph(reply *graphReply, root int64, hops []hop, p paging) {
	node := func(e *db.Entity) graphNode {
		return graphNode{e.Key, e.Type, e.Summary, e.File, e.Line, q.stale(e.File)}
	}
	reply.Nodes = []graphNode{node(q.entity(root))}
	shown, budget := map[int64]bool{root: true}, p.budget(reply)
	for i := p.Offset; i < len(hops); i++ {
		h := hops[i]
		src, dst := q.entity(h.Src), q.entity(h.Dst)
		if q.gone(src) || q.gone(dst) {
			reply.TotalEdges--
			continue
		}
		edge := graphEdge{src.Key, dst.Key, h.Type, h.Strength, h.Via, h.ID, h.TypeOnly, h.Dynamic}
		var added []graphNode
		for _, e := range []*db.Entity{src, dst} {
			if !shown[e.ID] {
				shown[e.ID], added = true, append(added, node(e))
			}
		}
		if budget -= len(encode(edge)) + len(encode(added)); len(reply.Edges) > 0 && (budget < 0 || len(reply.Edges) == p.Limit) {
			reply.NextOffset = i
			return
		}
		reply.Edges, reply.Nodes = append(reply.Edges, edge), append(reply.Nodes, added...)
	}
}

// graphAt returns the entities that stand for e at a level, the root first, and that level's relations.
func (q *query) graphAt(level string, e *db.Entity) ([]int64, neighbourhood, error) {
	isImport := func(r db.Relation) bool {
		kind := q.entity(r.Dst).Type
		return (r.Via == kb.ViaImport || r.Via == kb.ViaReexport) && (kind == kb.Module || kind == kb.Package)
	}
	if level == "symbol" {
		return q.Contents(*e), q.only(func(r db.Relation) bool { return carriesChange(r) && !isImport(r) }), nil
	}
	kind := map[string]kb.EntityType{"module": kb.Module, "package": kb.Package}[level]
	holder := q.ancestor(e, kind)
	switch {
	case kind == kb.Module && e.Type == kb.Package:
		starts := []int64{e.ID}
		for _, module := range q.Children(e.ID) {
			starts = append(starts, module.ID)
		}
		return starts, q.only(isImport), nil
	case holder.ID == 0:
		return nil, nil, problemf(reasonArguments, "%s is in no %s; ask for another level", e.Key, level)
	case kind == kb.Module:
		return []int64{holder.ID}, q.only(isImport), nil
	}
	return []int64{holder.ID}, q.betweenPackages(q.only(isImport)), nil
}

// ancestor returns the entity of a type that is or contains e, or an empty one.
func (q *query) ancestor(e *db.Entity, kind kb.EntityType) *db.Entity {
	for e.ID != 0 && e.Type != kind {
		e = q.entity(e.ParentID)
	}
	return e
}

// betweenPackages gives one relation for each pair of packages: what the manifest declares,
// or else an import that crosses from one to the other, a real one before a type-only one.
func (q *query) betweenPackages(imports neighbourhood) neighbourhood {
	return func(id int64, incoming bool) (edges []db.Relation) {
		all := q.neighbours(id, incoming)
		for _, module := range q.Children(id) {
			all = append(all, imports(module.ID, incoming)...)
		}
		slices.SortFunc(all, func(a, b db.Relation) int {
			return cmp.Or(before(a.Via == kb.ViaManifest, b.Via == kb.ViaManifest), before(!linkOf(a).erased, !linkOf(b).erased),
				before(a.Via == kb.ViaImport, b.Via == kb.ViaImport), cmp.Compare(a.ID, b.ID))
		})
		seen := map[int64]bool{id: true, 0: true}
		for _, r := range all {
			r.Src, r.Dst = q.ancestor(q.entity(r.Src), kb.Package).ID, q.ancestor(q.entity(r.Dst), kb.Package).ID
			if other := far(r, incoming); !seen[other] && carriesChange(r) {
				seen[other], edges = true, append(edges, r)
			}
		}
		return edges
	}
}
