package specs

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

var OrphansTool = call.Reading(call.Tool{
	Name:        "find_orphans",
	Description: "Entities without relations. With unused, the code that can be deleted.",
	Params: []call.Param{
		call.EntityTypeParam,
		{Name: "unused", Type: "boolean"},
		{Name: "group", Type: "string", Enum: call.Names(keptGroups), Description: "With unused"},
		{Name: "scope", Type: "string", Description: "A file or folder"},
		call.LimitParam, call.OffsetParam,
	},
}, findOrphans)

type orphansArgs struct {
	call.Paging
	EntityType kb.EntityType
	Unused     bool
	Group      group
	Scope      string
}

type orphansReply struct {
	Orphans      []orphan `json:"orphans"`
	TotalOrphans int      `json:"totalOrphans"`
	// These count what the product's own code does not use, and what still cannot simply be deleted.
	EntryPoints int `json:"entryPoints,omitempty"`
	Uncertain   int `json:"uncertain,omitempty"`
	TestsOnly   int `json:"testsOnly,omitempty"`
	NextOffset  int `json:"nextOffset,omitempty"`
	references.Gaps
	SeeAlso string `json:"seeAlso,omitempty"`
}

type orphan struct {
	call.EntityRef
	// Possible and TextLines count the lines of those classes, any of which may be a use.
	Possible  int `json:"possible,omitempty"`
	TextLines int `json:"text,omitempty"`
	// Reason says why it is in a group that is counted apart.
	Reason string `json:"reason,omitempty"`
}

func findOrphans(q *call.View, args orphansArgs) (call.Answer, error) {
	inScope, err := scopeOf(q, args.Scope)
	if err != nil {
		return nil, err
	}
	var reply orphansReply
	var all []verdict
	finder := references.NewFinder(q)
	isCode := args.EntityType == "" || args.EntityType == kb.Symbol || args.EntityType == kb.Module
	switch {
	case args.Group != "" && (!args.Unused || !isCode):
		return nil, call.Problemf(call.ReasonArguments, "group needs unused, and is for symbols and modules")
	case args.Unused && isCode:
		groups := newUsage(q, finder).sort(args.EntityType, inScope)
		all = groups[args.Group]
		reply.EntryPoints = len(groups[entryPoints])
		reply.Uncertain = len(groups[uncertain])
		reply.TestsOnly = len(groups[testsOnly])
	default:
		for _, o := range orphansOf(q, args.EntityType, args.Unused) {
			if inScope(o.ID) {
				all = append(all, verdict{id: o.ID})
			}
		}
	}
	isGone := func(i int) bool { return q.IsGone(q.EntityByID(all[i].id)) }
	reply.TotalOrphans = len(all) - call.CountGone(len(all), isGone)
	render := func(i int) (orphan, bool) {
		e := q.EntityByID(all[i].id)
		o := orphan{EntityRef: q.Ref(e), Reason: all[i].reason}
		if references.IsSought(e) && (!args.Unused || !isCode || args.Group != "") {
			counts := finder.Find(references.SubjectOf(q, e)).Counts()
			o.Possible, o.TextLines = counts.Possible, counts.Text
		}
		return o, !isGone(i)
	}
	budget := args.Budget(reply) - references.GapsBudget - len(references.Pointer)
	reply.Orphans, _, reply.NextOffset = call.PageUnchecked(args.Paging, budget, len(all), render)
	if slices.ContainsFunc(reply.Orphans, func(o orphan) bool { return o.Possible+o.TextLines > 0 }) {
		reply.SeeAlso = references.Pointer
	}
	reply.Gaps = finder.Gaps()
	return reply, q.Ctx.Err()
}

// scopeOf returns the test of whether an entity is in a file or a folder. Every entity is in the empty scope.
func scopeOf(q *call.View, given string) (func(int64) bool, error) {
	scope, inside := q.Workspace.Relative(given)
	if given == "" || inside && scope == "" {
		return func(int64) bool { return true }, nil
	}
	files := q.FilesUnder(scope)
	if !inside || files == nil {
		return nil, call.Problemf(call.ReasonArguments, "scope: the workspace has no file or folder %s", given)
	}
	return func(id int64) bool { return strings.HasPrefix(q.EntityByID(id).File+"/", scope+"/") }, nil
}

func orphansOf(q *call.View, kind kb.EntityType, unused bool) []db.Outline {
	all := q.Outlines()
	byID := newTree(all)
	connected := make(map[int64]bool, len(all))
	connect := func(end, other int64) { byID.eachApart(end, other, func(id int64) { connected[id] = true }) }
	// Being mentioned, or resembling a spec, is no use of code; and a spec's list of its own rules connects none.
	isCode := func(id int64) bool { return byID[id].Type == kb.Symbol || byID[id].Type == kb.Module }
	q.EachRelation(func(r db.Relation) {
		weak := isWeak(r)
		if r.Type == kb.RelatesTo && r.Via == kb.ViaDeclares {
			return
		}
		if !weak || !isCode(r.Dst) {
			connect(r.Dst, r.Src)
		}
		if !unused && r.Via != kb.ViaLoad && (!weak || !isCode(r.Src)) {
			connect(r.Src, r.Dst)
		}
	})
	all = slices.DeleteFunc(all, func(o db.Outline) bool {
		wanted := o.Type == kind || (kind == "" && o.Type != kb.Test && o.Type != kb.Section)
		return !wanted || connected[o.ID]
	})
	slices.SortStableFunc(all, func(a, b db.Outline) int {
		return call.Before(byID[a.ParentID].Type != kb.Symbol, byID[b.ParentID].Type != kb.Symbol)
	})
	return all
}

func isWeak(r db.Relation) bool { return r.Strength == kb.Reference || r.Strength == kb.Convention }

// tree holds the place of every entity.
type tree map[int64]db.Outline

func newTree(all []db.Outline) tree {
	t := make(tree, len(all))
	for _, o := range all {
		t[o.ID] = o
	}
	return t
}

// eachApart visits one end of a relation, and every container of it that does not hold the other end too.
func (t tree) eachApart(end, other int64, visit func(int64)) {
	for ; end != 0; end = t[end].ParentID {
		for id := other; id != 0; id = t[id].ParentID {
			if id == end {
				return
			}
		}
		visit(end)
	}
}
