package graph

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/word"
)

// A gap is a place where the graph cannot tell what is loaded or asked for.

// crossGaps walks on from each gap that may lead to what has been reached, and takes those from the list.
// It reports whether there was any.
func (s *selection) crossGaps(gaps *[]db.Unresolved, routes *route.Table) bool {
	ends := s.newEnds(routes)
	crossed := map[int64]Unsure{} // by the user
	*gaps = slices.DeleteFunc(*gaps, func(gap db.Unresolved) bool {
		reason := ends.reason(gap)
		if _, known := crossed[gap.User]; reason != "" && !known {
			crossed[gap.User] = Unsure{File: gap.File, Line: gap.Lines[0], Reason: reason}
		}
		return reason != ""
	})
	s.crossUnparsed(ends, crossed)
	s.crossToImporters(crossed)
	if len(crossed) == 0 {
		return false
	}
	var origins []db.Origin
	for _, user := range slices.Sorted(maps.Keys(crossed)) {
		origins = append(origins, originAt(s.q, user))
	}
	s.noteGaps(crossed, origins)
	return true
}

// noteGaps walks from some gaps, and reports those that add a test file.
func (s *selection) noteGaps(crossed map[int64]Unsure, origins []db.Origin) {
	const filesShown = 3
	named := map[string]bool{}
	for _, t := range s.tests {
		named[t.Test.File] = true
	}
	first := len(s.tests)
	var notes []Unsure
	index := map[int64]int{}
	for i, t := range s.take(s.q.WalkBeyond(s.trails[len(s.trails)-1], origins), true) {
		s.tests[first+i].overGap = true
		if named[t.Test.File] {
			continue
		}
		named[t.Test.File] = true
		user := t.By.Path()[0].ID
		if _, ok := index[user]; !ok {
			index[user] = len(notes)
			notes = append(notes, crossed[user])
		}
		note := &notes[index[user]]
		note.TotalTestFiles++
		if len(note.TestFiles) < filesShown {
			note.TestFiles = append(note.TestFiles, t.Test.File)
		}
	}
	slices.SortFunc(notes, func(a, b Unsure) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	s.unsure = append(s.unsure, notes...)
}

// crossUnparsed treats a source file that was skipped or failed as one that may import whatever it has the name of.
func (s *selection) crossUnparsed(ends *ends, crossed map[int64]Unsure) {
	conventions := s.q.Workspace.Conventions()
	for _, file := range s.q.ProblemFiles() {
		if file.Cause != "" || file.Status == kb.Partial || s.guessed[file.Path] {
			continue
		}
		text, err := s.q.Texts().Read(file)
		if err != nil || !ends.anyNamedIn(file.Path, text.Content) {
			continue
		}
		s.guessed[file.Path] = true
		note := Unsure{File: file.Path, Reason: "it was not parsed (" + file.Reason + "), and may import the changed code"}
		for _, module := range s.q.ModulesOf(append(s.q.FilesSeeking(file.Path), file.ID)) {
			crossed[module] = note
		}
		if len(s.q.ModulesOf([]int64{file.ID})) == 0 && conventions.Role(file.Path, "")&kb.InTest != 0 {
			s.unparsed = append(s.unparsed, file.Path)
			s.unsure = append(s.unsure, note)
		}
	}
}

// crossToImporters goes from tests in a file that no runner would pick by its name to the files that load it.
func (s *selection) crossToImporters(crossed map[int64]Unsure) {
	for _, t := range s.tests {
		if s.guessed[t.Test.File] {
			continue
		}
		s.guessed[t.Test.File] = true
		module, ok := s.q.Entity(kb.ModuleKey(t.Test.File))
		if !ok || s.q.Workspace.Conventions().Role(path.Base(module.File), "")&kb.InTest != 0 {
			continue
		}
		for _, r := range s.q.Incoming(module.ID) {
			if importer := s.q.EntityByID(r.Src); r.Via == kb.ViaImport && importer.Hints&kb.InTest != 0 {
				crossed[r.Src] = Unsure{
					File:   importer.File,
					Line:   r.Line,
					Reason: "it may run the tests that " + module.File + " declares",
				}
			}
		}
	}
}

// ends tells which gaps may lead to what a selection has reached.
type ends struct {
	*selection
	routes *route.Table
	// files holds the paths of the files that were reached, by the name under which they are imported.
	files map[string][]string
	// loose lists those that nothing is known to load, and servesRoute says that a handler was reached. Both are found when needed.
	loose       func() []string
	servesRoute func() bool
}

func (s *selection) newEnds(routes *route.Table) *ends {
	e := &ends{selection: s, routes: routes, files: map[string][]string{}}
	reached := s.q.FilesByID(slices.Sorted(maps.Keys(s.reached)))
	for _, file := range reached {
		name := s.q.Workspace.Conventions().ImportedAs(file.Path)
		e.files[name] = append(e.files[name], file.Path)
	}
	e.loose = sync.OnceValue(func() (paths []string) {
		for _, file := range reached {
			if s.isLoose(file) {
				paths = append(paths, file.Path)
			}
		}
		return paths
	})
	e.servesRoute = sync.OnceValue(func() bool {
		return slices.ContainsFunc(routes.All, func(served route.Served) bool {
			handler, _ := s.q.Entity(served.Handler())
			return served.Scope == "" && s.hasReached(handler.ID)
		})
	})
	return e
}

// isLoose reports whether a file of the product is no entry point, and only tests import it if anything does.
func (s *selection) isLoose(file db.File) bool {
	module, ok := s.q.Entity(kb.ModuleKey(file.Path))
	if !ok || !module.Hints.IsProduct() {
		return false
	}
	isLoaded := false
	s.q.EachNeighbour([]int64{module.ID}, true, db.AnyRelation, func(r db.Relation) bool {
		isLoaded = r.CarriesChange() && s.q.EntityByID(r.Src).Hints.IsProduct()
		return isLoaded
	})
	return !isLoaded && s.q.EntryPointsOf(module.ID) == nil
}

// reason says why a gap bears on the change, or returns "".
func (e *ends) reason(gap db.Unresolved) string {
	conventions := e.q.Workspace.Conventions()
	switch {
	case gap.Name == kb.ComputedRequest && e.servesRoute():
		return "a request with a computed address: the tests that get here may ask for the changed code"
	case gap.Name == kb.ComputedImport:
		if slices.ContainsFunc(e.loose(), func(file string) bool { return conventions.MayImport(gap.File, "", file) }) {
			return "a dynamic import with a computed specifier: the tests that get here may load the changed code"
		}
	default:
		for _, name := range []string{conventions.ImportedAs(gap.Name), kb.LastName(gap.Name)} {
			for _, file := range e.files[name] {
				if file != gap.File && conventions.MayImport(gap.File, gap.Name, file) && e.q.IsModule(gap.User) {
					return "the import of " + gap.Name + " is not resolved, and may lead to " + file
				}
			}
		}
	}
	return ""
}

// anyNamedIn reports whether a text has the name of a reached file of its own language.
func (e *ends) anyNamedIn(importer, content string) bool {
	for name, files := range e.files {
		mayImport := func(file string) bool {
			return file != importer && e.q.Workspace.Conventions().MayImport(importer, "", file)
		}
		if slices.ContainsFunc(files, mayImport) && (word.Name{Text: name}).In(content) != nil {
			return true
		}
	}
	return false
}
