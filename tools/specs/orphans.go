package specs

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

var OrphansTool = call.Reading(call.Tool{
	Name: "find_orphans",
	Description: "Entities with no relation to anything outside themselves. With unused, those that nothing uses, whatever they use. " +
		"Tests and sections are listed only when entityType asks.",
	Params: []call.Param{call.EntityTypeParam, {Name: "unused", Type: "boolean"}, call.LimitParam, call.OffsetParam},
}, findOrphans)

type orphansArgs struct {
	call.Paging
	EntityType kb.EntityType
	Unused     bool
}

type orphansReply struct {
	Orphans      []orphan `json:"orphans"`
	TotalOrphans int      `json:"totalOrphans"`
	NextOffset   int      `json:"nextOffset,omitempty"`
	references.Gaps
	SeeAlso string `json:"seeAlso,omitempty"`
}

type orphan struct {
	call.EntityRef
	// Possible and TextLines count the lines of those classes, any of which may be a use.
	Possible  int `json:"possible,omitempty"`
	TextLines int `json:"text,omitempty"`
}

func findOrphans(q *call.View, args orphansArgs) (call.Answer, error) {
	all := orphansOf(q, args.EntityType, args.Unused)
	isGone := func(i int) bool { return q.IsGone(q.EntityByID(all[i].ID)) }
	reply := orphansReply{TotalOrphans: len(all) - call.CountGone(len(all), isGone)}
	finder := references.NewFinder(q)
	render := func(i int) (orphan, bool) {
		e := q.EntityByID(all[i].ID)
		o := orphan{EntityRef: q.Ref(e)}
		if references.IsSought(e) {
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

func orphansOf(q *call.View, kind kb.EntityType, unused bool) []db.Outline {
	all := q.Outlines()
	byID := make(map[int64]db.Outline, len(all))
	for _, o := range all {
		byID[o.ID] = o
	}
	// A relation connects each end, and every container of that end which does not hold the other too.
	connected := make(map[int64]bool, len(all))
	connect := func(end, other int64) {
		for ; end != 0; end = byID[end].ParentID {
			for id := other; id != 0; id = byID[id].ParentID {
				if id == end {
					return
				}
			}
			connected[end] = true
		}
	}
	// Being mentioned, or resembling a spec, is no use of code; and a spec's list of its own rules connects none.
	isCode := func(id int64) bool { return byID[id].Type == kb.Symbol || byID[id].Type == kb.Module }
	q.EachRelation(func(r db.Relation) {
		weak := r.Strength == kb.Reference || r.Strength == kb.Convention
		if r.Type == kb.RelatesTo && r.Via == kb.ViaDeclares {
			return
		}
		if !weak || !isCode(r.Dst) {
			connect(r.Dst, r.Src)
		}
		if !unused && (!weak || !isCode(r.Src)) {
			connect(r.Src, r.Dst)
		}
	})
	all = slices.DeleteFunc(all, func(o db.Outline) bool {
		wanted := o.Type == kind || (kind == "" && o.Type != kb.Test && o.Type != kb.Section)
		return !wanted || connected[o.ID] || (unused && runsUnasked(q, o, byID))
	})
	slices.SortStableFunc(all, func(a, b db.Outline) int {
		return call.Before(byID[a.ParentID].Type != kb.Symbol, byID[b.ParentID].Type != kb.Symbol)
	})
	return all
}

// runsUnasked reports whether an entity is used without being named: a test file, a constructor, or an override.
func runsUnasked(q *call.View, o db.Outline, byID map[int64]db.Outline) bool {
	if o.Type == kb.Module {
		return slices.ContainsFunc(q.Children(o.ID), func(child db.Entity) bool { return child.Type == kb.Test })
	}
	return byID[o.ParentID].Type == kb.Symbol && (q.EntityByID(o.ID).Traits.Has(kb.Constructs) || q.Overrides(o.ID))
}
