// Package extract reads one Go file with go/parser. It finds the entities, binds
// the names that functions declare, and lowers types and expressions to terms. It
// never looks at another file, so it leaves open what a package-level name means.
package extract

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

type walker struct {
	file  *parsers.File
	tree  *ast.File
	out   *parsers.Output
	base  int
	scope ir.Scope
	refs  term.References

	// user is the index in refs.Users of the entity being walked. userOf holds that index for the key of each symbol.
	user   int
	userOf map[string]int
	// implementers has a use for each type and each method that may satisfy an interface. Its name is that of the type.
	implementers []term.Use
	// declared and lists are the entries of the file's interface: those that are terms, and those that are lists of names.
	declared map[string]*term.Term
	lists    map[string][]string
	// load is the file's ir.LoadEntry.
	load string
	// depth counts the function bodies around what is being walked.
	depth int

	names
	routing  routing
	test     *test
	testKeys declare.Numbering
}

// File adds what a file says to out.
func File(file *parsers.File, out *parsers.Output) {
	files := token.NewFileSet()
	w := &walker{
		file: file, out: out, base: files.Base(), userOf: map[string]int{}, declared: map[string]*term.Term{},
		lists: map[string][]string{}, names: newNames(),
	}
	// Without AllErrors, go/parser gives up at the tenth error and returns no tree.
	var err error
	w.tree, err = parser.ParseFile(
		files,
		file.Path,
		file.Text,
		parser.ParseComments|parser.SkipObjectResolution|parser.AllErrors,
	)
	if list := (scanner.ErrorList{}); errors.As(err, &list) && len(list) > 0 {
		first := slices.MinFunc(list, func(a, b *scanner.Error) int { return a.Pos.Offset - b.Pos.Offset })
		out.Partial = declare.Partial(file, first.Pos.Offset, declare.Line(first.Msg, declare.MaxSummary))
	}
	if ir.IsTest(file.Path) {
		out.Kind = kb.SourceTest
	}
	w.tokens()
	w.explain(w.tree.Name)
	w.scope = ir.Scope{Dir: path.Dir(file.Path), Package: w.tree.Name.Name}
	build := w.constraint()
	if isIgnored(file.Path, build) {
		w.scope.Package += ir.Ignored
	}
	w.refs.Package = w.scope.Package
	module := w.module(build)
	w.imports()
	w.routing = newRouting(w.refs.Imports)
	w.declarations()
	w.finishRoutes()
	w.findEntryPoints()
	if module.Summary == "" {
		module.Summary = w.overview()
	}
	if needsTags(build) {
		for _, declaration := range w.declared {
			declaration.N = ir.Tagged
		}
	}
	w.finish()
}

// finish stores the interface and the references.
func (w *walker) finish() {
	out := w.out
	out.Program = true
	var encoder term.Encoder
	for name, declaration := range w.declared {
		out.SetEntry(name, encoder.Entry(declaration))
	}
	for name, list := range w.lists {
		slices.Sort(list)
		out.SetEntry(name, ir.JoinList(slices.Compact(list)))
	}
	out.SetEntry(ir.PackageEntry, []byte(w.scope.Package))
	if w.load != "" {
		out.SetEntry(ir.LoadEntry, []byte(w.load))
	}
	if !ir.IsTest(w.file.Path) && w.scope.Package != "" && !strings.HasSuffix(w.scope.Package, ir.Ignored) {
		out.Provides = append(out.Provides, ir.Folder(w.scope.Dir))
	}
	slices.Sort(out.Provides)
	out.Provides = slices.Compact(out.Provides)
	for _, i := range w.unnamed {
		w.refs.Imports[i].Flags |= ir.Unclaimed
	}
	w.refs.Uses = append(w.refs.Uses, w.implementers...)
	out.SetReferences(ir.Language, encoder.References(&w.refs))
}

// enlist makes the file a provider of a name, and adds an item to the file's entry of that name.
func (w *walker) enlist(name, item string) {
	w.out.Provides = append(w.out.Provides, name)
	w.lists[name] = append(w.lists[name], item)
}

// offset converts a position.
// It clamps those outside the text, which the parser makes up when it recovers from an error.
func (w *walker) offset(pos token.Pos) int { return min(max(int(pos)-w.base, 0), len(w.file.Text)) }

func (w *walker) between(from, to token.Pos) parsers.Span {
	start := w.offset(from)
	return parsers.Span{Start: start, End: max(start, w.offset(to))}
}

func (w *walker) span(n ast.Node) parsers.Span { return w.between(n.Pos(), n.End()) }

func (w *walker) line(n ast.Node) int { return w.file.Line(w.offset(n.Pos())) }

func (w *walker) use(t *term.Term, via kb.Via, written string, id *ast.Ident) {
	use := term.Use{User: w.user, Line: w.line(id), At: w.word(id), Term: t, Via: via, Name: written}
	w.refs.Uses = append(w.refs.Uses, use)
}

// shared calls walk once and gives its uses to each of the users, as the type in "a, b T" is used by both a and b.
func (w *walker) shared(users []int, walk func()) {
	outer, start := w.user, len(w.refs.Uses)
	if len(users) > 0 {
		w.user, users = users[0], users[1:]
	}
	walk()
	uses := w.refs.Uses[start:]
	for _, user := range users {
		w.refs.CopyUses(uses, user)
	}
	w.user = outer
}
