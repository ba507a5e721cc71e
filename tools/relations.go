package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var relationsTool = reading(Tool{
	Name: "relations",
	Description: "Who uses this (incoming) and what it uses (outgoing), its members included, with the line of each use. " +
		"possible counts calls of that name on receivers of unknown type.",
	minimal: true,
	Params: []Param{
		entityKeyParam,
		{Name: "direction", Type: "string", Enum: []string{"outgoing", "incoming", "both"}},
		{Name: "relationType", Type: "string", Enum: names(kb.RelationTypes)},
		depthParam(1), limitParam, offsetParam, listPossibleParam,
	},
}, relations)

type relationsArgs struct {
	paging
	EntityKey, Direction string
	RelationType         kb.RelationType
	Depth                int
	ListPossible         bool
}

type relationsReply struct {
	Entity          entityRef      `json:"entity"`
	Relations       []relationItem `json:"relations"`
	TotalRelations  int            `json:"totalRelations"`
	NextOffset      int            `json:"nextOffset,omitempty"`
	MoreBeyondDepth bool           `json:"moreBeyondDepth,omitempty"`
	possibleUses
	Note            string `json:"note,omitempty"`
	Unresolved      []site `json:"unresolved,omitempty"`
	TotalUnresolved int    `json:"totalUnresolved,omitempty"`
}

type relationItem struct {
	RelationID   int64           `json:"relationId"`
	Direction    string          `json:"direction,omitempty"`
	Src          string          `json:"src"`
	Dst          string          `json:"dst"`
	RelationType kb.RelationType `json:"relationType"`
	Strength     kb.Strength     `json:"strength"`
	Via          kb.Via          `json:"via"`
	// File and Line are those of the use, in Src.
	File                 string `json:"file,omitempty"`
	Line                 int    `json:"line,omitempty"`
	DstFile              string `json:"dstFile,omitempty"`
	DstLine              int    `json:"dstLine,omitempty"`
	Distance             int    `json:"distance,omitempty"`
	TypeOnly             bool   `json:"typeOnly,omitempty"`
	Dynamic              bool   `json:"dynamic,omitempty"`
	Stale                bool   `json:"stale,omitempty"`
	RevalidationRequired bool   `json:"revalidationRequired,omitempty"`
}

// relationItem reports false when the file of either end is gone.
func (q *query) relationItem(r db.Relation) (relationItem, bool) {
	src, dst := q.entity(r.Src), q.entity(r.Dst)
	item := relationItem{
		RelationID: r.ID, Src: src.Key, Dst: dst.Key, RelationType: r.Type, Strength: r.Strength, Via: r.Via, File: src.File, Line: r.Line,
		DstFile: dst.File, DstLine: dst.Line, TypeOnly: r.TypeOnly, Dynamic: r.Dynamic, Stale: q.stale(src.File) || q.stale(dst.File),
	}
	item.RevalidationRequired = dst.Type == kb.Rule && q.needsRevalidation(r)
	return item, !q.gone(src) && !q.gone(dst)
}

// hop is a relation as a walk met it.
type hop struct {
	db.Relation
	incoming bool
	distance int
}

func relations(q *query, args relationsArgs) (any, error) {
	t, err := q.findLive(args.EntityKey)
	if err != nil {
		return nil, err
	}
	inside := q.Contents(*t.Entity)
	reply := relationsReply{Entity: q.targetRef(t), Relations: []relationItem{}, Note: q.blindSpot(t.Entity)}
	hops, beyond, err := q.hops(inside, args.Direction != "outgoing", args.Direction != "incoming", cmp.Or(args.Depth, 1),
		q.only(func(r db.Relation) bool { return args.RelationType == "" || r.Type == args.RelationType }))
	if err != nil {
		return nil, err
	}
	if args.RelationType == kb.RenamedTo {
		for _, r := range q.Renames(t.ID) {
			hops = append(hops, hop{r, true, 1})
		}
	}
	reply.MoreBeyondDepth, reply.TotalRelations = beyond, len(hops)
	if args.Direction != "outgoing" {
		reply.possibleUses = q.possibleUses(inside)
	}
	if args.ListPossible {
		reply.NextOffset = reply.list(q, args.paging, args.budget(reply))
		return reply, nil
	}
	if args.Direction != "incoming" && args.Offset == 0 {
		unresolved := q.UnresolvedOf(inside)
		reply.Unresolved, reply.TotalUnresolved, _ = q.sites(paging{}, replyBudget/4, unresolved)
	}
	reply.Relations, reply.TotalRelations, reply.NextOffset = page(args.paging, args.budget(reply), len(hops), func(i int) (relationItem, bool) {
		item, present := q.relationItem(hops[i].Relation)
		item.Direction = "outgoing"
		if hops[i].incoming {
			item.Direction, item.DstFile, item.DstLine = "incoming", "", 0
		}
		if args.Depth > 1 {
			item.Distance = hops[i].distance
		}
		return item, present
	})
	return reply, nil
}

// hops returns the relations within a depth of a set of entities, the nearest first, leaving out those
// inside the set. Each direction is followed on its own: a user's other dependencies are no neighbours.
func (q *query) hops(inside []int64, incoming, outgoing bool, depth int, neighbours neighbourhood) (hops []hop, beyond bool, err error) {
	seen, isStart := map[int64]bool{}, map[int64]bool{}
	for _, id := range inside {
		isStart[id] = true
	}
	for _, in := range []bool{true, false} {
		if (in && !incoming) || (!in && !outgoing) {
			continue
		}
		w := q.newWalk(inside)
		err := w.run(depth, func(at *reached, step stepper) {
			for _, r := range neighbours(at.id, in) {
				other := far(r, in)
				switch {
				case at.from == nil && isStart[other]:
				case at.distance == depth:
					w.beyond = w.beyond || !seen[r.ID]
				case !seen[r.ID]:
					seen[r.ID], hops = true, append(hops, hop{r, in, at.distance + 1})
					fallthrough
				default:
					step(other, r, 0)
				}
			}
		})
		if beyond = beyond || w.beyond; err != nil {
			return nil, false, err
		}
	}
	slices.SortFunc(hops, q.compareHops)
	return hops, beyond, nil
}

// neighbourhood gives the relations that lead to an entity, or from it.
type neighbourhood func(id int64, incoming bool) []db.Relation

func (q *query) only(wanted func(db.Relation) bool) neighbourhood {
	return func(id int64, incoming bool) []db.Relation {
		return slices.DeleteFunc(q.neighbours(id, incoming), func(r db.Relation) bool { return !wanted(r) })
	}
}

func (q *query) neighbours(id int64, incoming bool) []db.Relation {
	if incoming {
		return q.Incoming(id)
	}
	return q.Outgoing(id)
}

func far(r db.Relation, incoming bool) int64 {
	if incoming {
		return r.Src
	}
	return r.Dst
}

func isProduct(hints kb.Hints) bool { return hints&(kb.InTest|kb.InExample|kb.InGenerated) == 0 }

func (q *query) compareHops(a, b hop) int {
	if c := cmp.Or(a.distance-b.distance, before(a.incoming, b.incoming), before(carriesChange(a.Relation), carriesChange(b.Relation)), before(a.Type != kb.Tests, b.Type != kb.Tests)); c != 0 {
		return c
	}
	x, y := q.entity(a.Src), q.entity(b.Src)
	if c := cmp.Or(before(isProduct(x.Hints), isProduct(y.Hints)), strings.Compare(x.File, y.File), a.Line-b.Line); c != 0 {
		return c
	}
	return cmp.Or(strings.Compare(x.Key, y.Key), strings.Compare(q.entity(a.Dst).Key, q.entity(b.Dst).Key), cmp.Compare(a.Via, b.Via), cmp.Compare(a.ID, b.ID))
}
