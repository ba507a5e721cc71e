package graph

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var DependenciesTool = call.Reading(call.Tool{
	Name:        "dependency_graph",
	Description: "Nodes, edges and cycles around an entity. upstream is what it depends on.",
	Params: []call.Param{
		call.EntityKeyParam,
		{Name: "direction", Type: "string", Enum: []string{"upstream", "downstream", "both"}},
		{
			Name:        "level",
			Type:        "string",
			Enum:        []string{"symbol", "module", "package"},
			Description: "Default the entity's own",
		},
		call.DepthParam(2),
		call.LimitParam,
		call.OffsetParam,
	},
}, dependencyGraph)

type graphArgs struct {
	call.Paging
	EntityKey, Direction, Level string
	Depth                       int
}

type DependenciesReply struct {
	Root  call.EntityRef `json:"root"`
	Level string         `json:"level"`
	// Nodes are the root and the ends of this page's edges.
	Nodes           []graphNode `json:"nodes"`
	Edges           []GraphEdge `json:"edges"`
	TotalNodes      int         `json:"totalNodes"`
	TotalEdges      int         `json:"totalEdges"`
	NextOffset      int         `json:"nextOffset,omitempty"`
	MoreBeyondDepth bool        `json:"moreBeyondDepth,omitempty"`
	Cycles          []Cycle     `json:"cycles,omitempty"`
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

type GraphEdge struct {
	Src          string          `json:"src"`
	Dst          string          `json:"dst"`
	RelationType kb.RelationType `json:"relationType"`
	Strength     kb.Strength     `json:"strength"`
	Via          kb.Via          `json:"via"`
	RelationID   int64           `json:"relationId"`
	TypeOnly     bool            `json:"typeOnly,omitempty"`
	Dynamic      bool            `json:"dynamic,omitempty"`
}

func dependencyGraph(q *call.View, args graphArgs) (call.Answer, error) {
	t, err := q.FindLive(args.EntityKey)
	if err != nil {
		return nil, err
	}
	reply := DependenciesReply{Root: q.TargetRef(t), Level: args.Level, Edges: []GraphEdge{}}
	if reply.Level == "" {
		reply.Level = cmp.Or(map[kb.EntityType]string{kb.Package: "package", kb.Module: "module"}[t.Type], "symbol")
	}
	starts, neighbours, err := graphAt(q, reply.Level, t.Entity)
	if err != nil {
		return nil, err
	}
	found, err := surroundingsOf(
		q,
		starts,
		args.Direction != "upstream",
		args.Direction != "downstream",
		cmp.Or(args.Depth, 2),
		neighbours,
	)
	if err != nil {
		return nil, err
	}
	hops := found.hops
	nodes := map[int64]bool{starts[0]: true}
	links := make([]link, len(hops))
	for i, h := range hops {
		links[i] = linkOf(h.Relation)
		nodes[h.Src] = true
		nodes[h.Dst] = true
	}
	cycles := cyclesOf(q, links)
	reply.TotalNodes = len(nodes)
	reply.TotalEdges = len(hops)
	reply.MoreBeyondDepth = found.beyond
	reply.TotalCycles = len(cycles)
	reply.Cycles = call.First(call.ReplyBudget/4, cycles)
	fillGraph(q, &reply, starts[0], hops, args.Paging)
	return reply, nil
}

// fillGraph adds a page of edges, each with those of its ends that the page does not have yet.
func fillGraph(q *call.View, reply *DependenciesReply, root int64, hops []hop, p call.Paging) {
	node := func(e *db.Entity) graphNode {
		return graphNode{
			EntityKey:  e.Key,
			EntityType: e.Type,
			Summary:    e.Summary,
			File:       e.File,
			Line:       e.Line,
			Stale:      q.IsStale(e.File),
		}
	}
	reply.Nodes = []graphNode{node(q.EntityByID(root))}
	shown := map[int64]bool{root: true}
	budget := p.Budget(reply)
	for i := p.Offset; i < len(hops); i++ {
		h := hops[i]
		src := q.EntityByID(h.Src)
		dst := q.EntityByID(h.Dst)
		if q.IsGone(src) || q.IsGone(dst) {
			reply.TotalEdges--
			continue
		}
		edge := GraphEdge{
			Src:          src.Key,
			Dst:          dst.Key,
			RelationType: h.Type,
			Strength:     h.Strength,
			Via:          h.Via,
			RelationID:   h.ID,
			TypeOnly:     h.Is(db.TypeOnly),
			Dynamic:      h.Is(db.Dynamic),
		}
		var added []graphNode
		for _, e := range []*db.Entity{src, dst} {
			if !shown[e.ID] {
				shown[e.ID], added = true, append(added, node(e))
			}
		}
		budget -= len(call.Encode(edge)) + len(call.Encode(added))
		if len(reply.Edges) > 0 && (budget < 0 || len(reply.Edges) == p.Limit) {
			reply.NextOffset = i
			return
		}
		reply.Edges = append(reply.Edges, edge)
		reply.Nodes = append(reply.Nodes, added...)
	}
}

// graphAt returns the entities that stand for e at a level, the root first, and that level's relations.
func graphAt(q *call.View, level string, e *db.Entity) ([]int64, neighbourhood, error) {
	if level == "symbol" {
		return q.Contents(*e), filtered{Reader: q.Reader, filter: db.BetweenSymbols}, nil
	}
	imports := filtered{Reader: q.Reader, filter: db.BetweenModules}
	kind := kb.EntityType(level)
	holder := q.Ancestor(e, kind)
	switch {
	case kind == kb.Module && e.Type == kb.Package:
		return append([]int64{e.ID}, call.Ids(q.Children(e.ID), false)...), imports, nil
	case holder.ID == 0:
		return nil, nil, call.Problemf(call.ReasonArguments, "%s is in no %s; ask for another level", e.Key, level)
	case kind == kb.Module:
		return []int64{holder.ID}, imports, nil
	}
	return []int64{holder.ID}, betweenPackages{view: q}, nil
}

// betweenPackages has one relation for each pair of packages: what the manifest declares,
// or else an import that crosses from one to the other, a real one before a type-only one.
type betweenPackages struct{ view *call.View }

func (b betweenPackages) walk(from []int64, incoming bool, depth int, visit func(id int64, distance int)) {
	b.view.EachPackageWithin(from[0], incoming, depth, visit)
}

func (b betweenPackages) each(packages []int64, incoming bool, visit func(db.Relation) bool) {
	for _, id := range packages {
		seen := map[int64]bool{id: true, 0: true}
		for _, r := range b.candidates(id, incoming) {
			r.Src = b.view.Ancestor(b.view.EntityByID(r.Src), kb.Package).ID
			r.Dst = b.view.Ancestor(b.view.EntityByID(r.Dst), kb.Package).ID
			if seen[r.Far(incoming)] || !r.CarriesChange() {
				continue
			}
			seen[r.Far(incoming)] = true
			if visit(r) {
				return
			}
		}
	}
}

// candidates returns the relations of a package and the imports of its modules, the most telling first.
func (b betweenPackages) candidates(pkg int64, incoming bool) (all []db.Relation) {
	var ends []int64
	add := func(r db.Relation) bool {
		all = append(all, r)
		ends = append(ends, r.Src, r.Dst)
		return false
	}
	b.view.EachNeighbour([]int64{pkg}, incoming, db.AnyRelation, add)
	b.view.EachNeighbour(call.Ids(b.view.Children(pkg), false), incoming, db.BetweenModules, add)
	b.view.Preload(ends)
	slices.SortFunc(all, func(x, y db.Relation) int {
		return cmp.Or(
			call.Before(x.Via == kb.ViaManifest, y.Via == kb.ViaManifest),
			call.Before(!linkOf(x).erased, !linkOf(y).erased),
			call.Before(x.Via == kb.ViaImport, y.Via == kb.ViaImport),
			cmp.Compare(x.ID, y.ID),
		)
	})
	return all
}

// Erased reports whether the edge exists only for the type checker.
func (e GraphEdge) Erased() bool { return e.TypeOnly || e.Via == kb.ViaType }
