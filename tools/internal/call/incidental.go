package call

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/word"
)

const testsAndExamples = kb.InTest | kb.InExample

// IsIncidental reports whether an entity has its name by the way: a heading, the title of a test, or a key of a fixture.
// That is a member of a value, rather than of a type, in a test or an example.
func (q *View) IsIncidental(e *db.Entity) bool {
	if e.Type == kb.Test || e.Type == kb.Section {
		return true
	}
	return e.IsMember() && e.Hints&testsAndExamples != 0 && q.EntityByID(e.ParentID).Traits.Has(kb.HoldsData)
}

// OtherMeaning is for a name that only tests and fixtures declare. It returns a file of the product whose
// code has that name without using them, as it has a field of a library's type. For any other name it returns nothing.
func (q *View) OtherMeaning(name string, matches []db.Entity) (file string) {
	isOfProduct := func(e db.Entity) bool {
		return e.Name != name || (e.Type != kb.Test && (e.Type != kb.Symbol || e.Hints&testsAndExamples == 0))
	}
	if len(matches) == 0 || slices.ContainsFunc(matches, isOfProduct) {
		return ""
	}
	known := map[string]bool{}
	for _, e := range matches {
		known[e.File] = true
	}
	for _, site := range q.Reader.Sites(Ids(matches, false)) {
		known[site.File] = true
	}
	sought := word.Name{Text: name}
	for _, f := range q.Texts().MayHold(sought) {
		if known[f.Path] || !f.Status.InGraph() || q.Workspace.Conventions().Role(f.Path, "")&testsAndExamples != 0 {
			continue
		}
		text, err := q.Texts().Read(f)
		if err == nil && text.Indexed && slices.ContainsFunc(sought.In(text.Content), q.Marks(f.ID).Read().IsCode) {
			return f.Path
		}
	}
	return ""
}

// notOnlyInTests is the problem of a name for which OtherMeaning has found a file.
func (q *View) notOnlyInTests(name, file string, match db.Entity) *Problem {
	p := Problemf(
		ReasonAmbiguous,
		"only a test or a fixture declares %q, and %s means something else by it; "+
			"references lists every line with the name, or ask again with this key",
		name,
		file,
	)
	p.Matches = []db.Entity{match}
	p.Candidates = []EntityRef{q.Ref(&match)}
	p.TotalCandidates = 1
	return p
}
