package specs

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// group says what stands in the way of deleting some code.
type group string

// The groups. Where several fit, the first of keptGroups does.
const (
	deletable   group = ""
	inUse       group = "inUse"
	entryPoints group = "entryPoints"
	testsOnly   group = "testsOnly"
	uncertain   group = "uncertain"
)

var keptGroups = []group{entryPoints, testsOnly, uncertain}

type verdict struct {
	id     int64
	group  group
	reason string
}

// usage knows who uses each entity of the workspace.
type usage struct {
	q      *call.View
	finder *references.Finder
	all    []db.Outline
	tree   tree
	inside map[int64][]int64
	// used holds what the product uses, and what a test uses of tests. tested holds the rest of what tests use.
	used, tested map[int64]bool
	// families holds, for a member, those that it overrides or that override it.
	families map[int64][]int64
	entered  *entered
}

func newUsage(q *call.View, finder *references.Finder) *usage {
	u := &usage{
		q: q, finder: finder, all: q.Outlines(), inside: map[int64][]int64{},
		used: map[int64]bool{}, tested: map[int64]bool{}, families: map[int64][]int64{},
	}
	u.tree = newTree(u.all)
	for _, o := range u.all {
		u.inside[o.ParentID] = append(u.inside[o.ParentID], o.ID)
	}
	u.entered = newEntered(u.tree, u.inside)
	q.EachRelation(u.add)
	u.entered.enterAll(q.EntryPoints())
	return u
}

func (u *usage) add(r db.Relation) {
	u.entered.add(r)
	marks := u.used
	if u.tree[r.Src].Hints&^u.tree[r.Dst].Hints&kb.InTest != 0 {
		marks = u.tested
	}
	mark := func(id int64) { marks[id] = true }
	switch {
	case isWeak(r) || r.Via == kb.ViaRequest:
	case r.Via == kb.ViaImplements && r.Strength != kb.Contract: // no line of the type names the interface
	case r.Via == kb.ViaOverrides:
		u.families[r.Src] = append(u.families[r.Src], r.Dst)
		u.families[r.Dst] = append(u.families[r.Dst], r.Src)
	default:
		u.tree.eachApart(r.Dst, r.Src, mark)
	}
}

// sort returns the symbols and modules that the product does not use, by group. Members come last.
func (u *usage) sort(kind kb.EntityType, inScope func(int64) bool) map[group][]verdict {
	var candidates []int64
	for _, o := range u.all {
		isCode := (o.Type == kb.Symbol || o.Type == kb.Module) && o.Type == cmp.Or(kind, o.Type)
		if isCode && !u.used[o.ID] && !o.Traits.Has(kb.Constructs) && !u.holdsTests(o.ID) {
			candidates = append(candidates, o.ID)
		}
	}
	u.q.Preload(candidates)
	isMember := func(id int64) bool { return u.tree[u.tree[id].ParentID].Type == kb.Symbol }
	slices.SortStableFunc(candidates, func(a, b int64) int { return call.Before(!isMember(a), !isMember(b)) })
	groups := map[group][]verdict{}
	judged := map[int64]verdict{}
	for _, id := range candidates {
		if !inScope(id) || u.q.Ctx.Err() != nil {
			continue
		}
		v, ok := judged[id]
		if !ok {
			together := u.goTogether(id)
			v = u.judge(together)
			for _, member := range together[:len(u.familyOf(id))] {
				judged[member] = v
			}
		}
		v.id = id
		groups[v.group] = append(groups[v.group], v)
	}
	return groups
}

func (u *usage) holdsTests(id int64) bool {
	return slices.ContainsFunc(u.inside[id], func(child int64) bool { return u.tree[child].Type == kb.Test })
}

// familyOf returns a member and all that a call of any of them may run.
func (u *usage) familyOf(id int64) []int64 {
	family := []int64{id}
	seen := map[int64]bool{id: true}
	for i := 0; i < len(family); i++ {
		for _, other := range u.families[family[i]] {
			if !seen[other] {
				seen[other] = true
				family = append(family, other)
			}
		}
	}
	return family
}

// goTogether returns what is deleted with an entity and has a name of its own: its family, or the symbols of a module.
func (u *usage) goTogether(id int64) []int64 {
	if u.tree[id].Type == kb.Module {
		return append([]int64{id}, u.inside[id]...)
	}
	return u.familyOf(id)
}

func (u *usage) judge(together []int64) verdict {
	first := u.q.EntityByID(together[0])
	isModule := first.Type == kb.Module
	if !isModule && slices.ContainsFunc(together, func(id int64) bool { return u.used[id] }) {
		return verdict{group: inUse}
	}
	for _, id := range together {
		if reason := u.entered.reasons[id]; reason != "" {
			return verdict{group: entryPoints, reason: reason}
		}
	}
	switch {
	case first.Hints&(kb.InExample|kb.InGenerated) != 0:
		return verdict{group: entryPoints, reason: "it is an example, a fixture or generated code"}
	case slices.ContainsFunc(together, func(id int64) bool { return u.tested[id] }):
		return verdict{group: testsOnly}
	case u.q.Ancestor(first, kb.Module).Traits.Has(kb.UsesUnknown):
		return verdict{group: uncertain, reason: "uses are not worked out in its language"}
	case first.Traits.Has(kb.HoldsData) && u.tree[first.ParentID].Traits.Has(kb.Erased) && u.used[first.ParentID]:
		return verdict{group: uncertain, reason: "its type is in use, and may have to fit one from outside the workspace"}
	case first.IsMember() && u.mayFitAType(first):
		return verdict{
			group:  uncertain,
			reason: "a type that is in use has a member of this name, which its owner may have to fit",
		}
	case slices.ContainsFunc(together, func(id int64) bool { return u.tree[id].Traits.Has(kb.Calls) }):
		return verdict{group: uncertain, reason: "an initialiser calls something, which may have an effect"}
	case !isModule && u.q.HasPossibleUse(first.Name):
		return verdict{group: uncertain}
	}
	return u.judgeLines(together)
}

// mayFitAType reports whether a member has a namesake in a type that a value can fit without naming it.
func (u *usage) mayFitAType(member *db.Entity) (may bool) {
	u.q.EachNamed(member.Name, func(id int64, sameCase bool) {
		owner := u.tree[u.tree[id].ParentID]
		may = may || sameCase && id != member.ID && owner.Traits.Has(kb.Erased) && (u.used[id] || u.tested[id])
	})
	return may
}

// judgeLines looks for the names in every file. Lines that would be deleted with the entities do not count.
func (u *usage) judgeLines(together []int64) verdict {
	isOwn := u.ownLines(together)
	found := verdict{group: deletable}
	for _, id := range together {
		e := u.q.EntityByID(id)
		for _, line := range u.finder.Find(references.SubjectOf(u.q, e)).Lines(references.Certain, references.Possible, references.Text) {
			switch {
			case isOwn(line.Place) || line.Class == references.Certain && line.File == e.File: // such as its export
			case line.Class != references.Certain:
				found.group = cmp.Or(found.group, uncertain)
			case u.q.Workspace.Conventions().Role(line.File, "")&kb.InTest != 0:
				found.group = testsOnly
			default:
				return verdict{group: inUse}
			}
		}
	}
	return found
}

// ownLines returns the test of whether a line is in the declarations of some entities, or in their doc comments.
func (u *usage) ownLines(entities []int64) func(references.Place) bool {
	type span struct{ first, last int }
	spans := map[string][]span{}
	for _, id := range entities {
		for _, source := range u.q.Sources(id) {
			spans[source.Path] = append(spans[source.Path], span{first: source.FirstLine, last: source.LastLine})
		}
		for _, doc := range u.q.Facts(id, kb.Summary) {
			if len(doc.Lines) > 0 {
				spans[doc.File] = append(spans[doc.File], span{first: doc.Lines[0], last: doc.Lines[len(doc.Lines)-1]})
			}
		}
	}
	return func(p references.Place) bool {
		return slices.ContainsFunc(spans[p.File], func(s span) bool { return s.first <= p.Line && p.Line <= s.last })
	}
}
