// Package extract walks the syntax tree of one Python file and finds its entities,
// its interface and its references. Names are bound to scopes here; whatever needs
// another file is left as a term for linking. It never sees a second file.
package extract

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

type node = syntax.Node

type walker struct {
	file *parsers.File
	terms
	flow
	exports

	module, scope *scope
	function      *function
	// deferred holds the function bodies that are walked once the scope around them has ended and all its names are known.
	deferred []func()

	symbolPrefix string
	entities     []*entity
	docstrings   []parsers.Span
	refs         term.References
	user         int
	// typeChecking is the depth of "if TYPE_CHECKING" blocks around the current node, and annotating that of annotations.
	typeChecking, annotating int
	// quoted counts the strings around the annotation being walked.
	quoted int

	// recovered says that the file has a syntax error.
	recovered bool
	explained []int
	unsteady  unsteady

	wiring wiring

	testFile bool
	marks    marks
	testKeys declare.Numbering
	// extra holds the entries of the interface that do not stand for a declared name.
	extra map[string]*term.Term
}

// File adds what a file holds to out.
func File(file *parsers.File, out *parsers.Output) error {
	tree, err := syntax.Parse(file.Text)
	if failure := (*syntax.Error)(nil); errors.As(err, &failure) {
		return fmt.Errorf("line %d: %w", file.Line(failure.Offset), err)
	}
	if e := tree.Recovered; e != nil {
		out.Partial = declare.Partial(file, e.Offset, e.Message)
	}
	w := &walker{
		file:         file,
		terms:        newTerms(),
		symbolPrefix: kb.SymbolKey(file.Path, ""),
		testFile:     frameworks.IsPythonTestFile(file.Path),
		extra:        map[string]*term.Term{},
		recovered:    tree.Recovered != nil,
		unsteady:     unsteady{},
	}
	w.unsteady.gatherOutside(tree.Body)
	w.refs.AddUser(kb.ModuleKey(file.Path), false)
	w.module = w.push(moduleScope)
	w.declare(tree.Body)
	w.marks = w.marksOf(nil, tree.Body, marks{})
	w.block(tree.Body)
	w.drain()
	w.finishImports()
	w.finishRequests()
	w.findEntryPoints(tree.Body)
	out.Wiring = w.wiring.Wiring

	if w.testFile {
		out.Kind = kb.SourceTest
	}
	for _, e := range w.entities {
		w.finish(e)
	}
	out.Entities = append(out.Entities, w.moduleEntity(tree.Body))
	for _, e := range w.entities {
		out.Entities = append(out.Entities, &e.Entity)
	}
	out.Program = true
	out.Comments, out.Strings = w.prose(tree)
	out.Explained = w.explained
	for _, at := range tree.Keywords {
		if c := file.Text[at]; c != '"' && c != '\'' {
			out.Explained = append(out.Explained, int(at))
		}
	}
	out.Provides = w.provides()
	var encoder term.Encoder
	w.entries(func(name string, t *term.Term) { out.SetEntry(name, encoder.Entry(t)) })
	out.SetReferences(ir.Language, encoder.References(&w.refs))
	return nil
}

// provides returns the names by which other files find this one. It adds the entries that belong to them.
func (w *walker) provides() []string {
	names := w.providedToFrameworks()
	for dir := path.Dir(w.file.Path); dir != "."; dir = path.Dir(dir) {
		names = append(names, ir.Folder(dir))
	}
	for _, e := range w.entities {
		if e.members != nil {
			names = append(names, w.lineage(e)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (w *walker) drain() {
	pending := w.deferred
	w.deferred = nil
	for _, body := range pending {
		body()
	}
}

// entries calls set for each entry of the file's interface.
func (w *walker) entries(set func(string, *term.Term)) {
	set(ir.ModuleEntry, w.nothing)
	for name, t := range w.extra {
		set(name, t)
	}
	if w.listed && !w.incomplete {
		set(ir.AllEntry, words(w.all))
	}
	names := func(s *scope) {
		for name, b := range s.names {
			if len(b.all) > 0 {
				set(s.prefix+name, w.union(b.all...))
			}
		}
	}
	names(w.module)
	for _, e := range w.entities {
		if e.members != nil {
			names(e.members)
		}
		if value := w.valueOf(e); value != w.unknown {
			set(ir.ValueOf(e.decl.Name), value)
		}
	}
}

// prose returns the spans of the comments and of the string literals. Docstrings count as comments.
func (w *walker) prose(tree *syntax.Tree) (comments, literals []parsers.Span) {
	byStart := func(a, b parsers.Span) int { return a.Start - b.Start }
	docs := w.docstrings
	slices.SortFunc(docs, byStart)
	for _, c := range tree.Comments {
		comments = append(comments, parsers.Span{Start: int(c.Start), End: int(c.End)})
	}
	for _, s := range tree.Strings {
		at := parsers.Span{Start: int(s.Start), End: int(s.End)}
		for len(docs) > 0 && docs[0].End <= at.Start {
			docs = docs[1:]
		}
		if len(docs) > 0 && docs[0].Start <= at.Start {
			// The span begins after the quotes. That ties a tag in it to the definition around it, and not to the next one.
			for quote := w.file.Text[at.Start]; at.Start < at.End && w.file.Text[at.Start] == quote; {
				at.Start++
			}
			comments = append(comments, at)
		} else {
			literals = append(literals, at)
		}
	}
	slices.SortFunc(comments, byStart)
	return comments, literals
}

func span(n *node) parsers.Span { return parsers.Span{Start: int(n.Start), End: int(n.End)} }

// use records a use of the name at n. t is the term that resolves it.
func (w *walker) use(t *term.Term, n *node, via kb.Via, flags term.UseFlags) *term.Use {
	use := term.Use{Term: t, Name: n.Text, User: w.user, At: w.wordOf(n), Via: via, Flags: flags}
	at := int(n.Start)
	if n.Kind == syntax.Attribute {
		at = int(n.End) - 1
		if n.End-n.Start <= 80 && isDotted(n) {
			use.Name = w.file.Text[n.Start:n.End]
		}
	}
	use.Line = w.file.Line(at)
	if w.annotating > 0 || w.typeChecking > 0 {
		use.Flags |= term.TypeOnly
		if via == kb.ViaUse {
			use.Via = kb.ViaType
		}
	}
	w.refs.Uses = append(w.refs.Uses, use)
	return &w.refs.Uses[len(w.refs.Uses)-1]
}
