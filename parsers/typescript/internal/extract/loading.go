package extract

import (
	"cmp"
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/settings"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// This file reads the files that code names other than in an import: by a pattern, or by a path.

// loadingCall reads a call with an argument that may name files.
func (w *walker) loadingCall(n *node) {
	first := n.List
	object, name := "", w.tree.Value(n.Expr)
	if n.Expr.Is(syntax.Member) {
		object, name = w.tree.Text(n.Expr.Expr), w.tree.Value(n.Expr.Name)
	}
	switch {
	case object == "import.meta" && strings.HasPrefix(name, "glob"):
		w.loadGlob(first, w.option(first.Next, "eager") != nil)
	case object == "require" && name == "context" && first.Is(syntax.String):
		files := "/**"
		if first.Next.Is(syntax.Boolean) && first.Next.Op != syntax.KwTrue {
			files = "/*"
		}
		w.loadPattern(first, locate.Escape(w.tree.Value(first))+files, 0, w.term(ir.List))
	case frameworks.MocksJSModule(object, name) && first.Is(syntax.String) && !isFunction(first.Next):
		w.name(first, w.tree.Value(first), ir.Mocked)
	case (object == "require" || object == "import.meta") && name == "resolve" && first.Is(syntax.String):
		w.name(first, w.tree.Value(first), ir.Handed|term.Dynamic)
	case name == "register" && w.option(first.Next, "dir") != nil: // Fastify's autoload
		if folder, ok := w.pathOf(w.option(first.Next, "dir")); ok {
			w.loadPattern(first, locate.Escape(folder)+"/**", 0, w.term(ir.List))
		}
	case name == "component" && first.Is(syntax.String) && first.Next != nil:
		w.registerComponent(w.tree.Value(first), w.declared(first.Next))
	case name == "URL" && first.Next != nil && w.tree.Text(first.Next) == "import.meta.url",
		(name == "join" || name == "resolve") && strings.HasSuffix(w.tree.Text(first), "dirname"):
		w.namePath(n)
	case (name == "Worker" || name == "SharedWorker" || name == "fork") && first.Is(syntax.String):
		w.namePath(first)
	}
}

// pathOf returns the path that an expression gives, as a relative specifier.
func (w *walker) pathOf(n *node) (specifier string, ok bool) {
	if w.wiring.paths == nil {
		w.wiring.paths = settings.NewEvaluator(path.Base(w.file.Path), w.tree)
	}
	found, ok := w.wiring.paths.Path(n)
	return "./" + found, ok
}

func (w *walker) namePath(n *node) {
	if specifier, ok := w.pathOf(n); ok && len(path.Ext(specifier)) > 1 {
		w.name(n, specifier, ir.Handed|term.Dynamic)
	}
}

// name records an import that is no fault if it leads nowhere.
func (w *walker) name(at *node, specifier string, flags term.UseFlags) *term.Use {
	w.refs.Imports = append(w.refs.Imports, term.Use{
		Name: cmp.Or(
			specifier,
			".",
		),
		User:  w.user,
		Line:  w.line(at),
		At:    term.NoWord,
		Via:   kb.ViaImport,
		Flags: flags | term.Tentative,
	})
	return &w.refs.Imports[len(w.refs.Imports)-1]
}

func (w *walker) loadPattern(at *node, pattern string, flags term.UseFlags, leftOut *term.Term) {
	w.name(at, pattern, ir.Pattern|flags).Term = leftOut
}

func (w *walker) loadGlob(patterns *node, eager bool) {
	flags := term.Dynamic
	if eager {
		flags = 0
	}
	leftOut := w.term(ir.List)
	for _, n := range w.alternatives(patterns) {
		if pattern, isNegated := strings.CutPrefix(w.tree.Value(n), "!"); isNegated {
			leftOut.Kids = append(leftOut.Kids, w.named(ir.Primitive, pattern))
		} else if n.Is(syntax.String) {
			w.loadPattern(n, pattern, flags, leftOut)
		}
	}
}

var computedPart = text.Pattern(`\$?\{[^{}]*\}`)

// loadTemplated reads a specifier such as `./locales/${name}.json` as bundlers do, and reports whether n is one.
// Its folder must be known, and be another than the file's own or one above.
func (w *walker) loadTemplated(n *node) bool {
	if n.Is(syntax.String) || n.Is(syntax.Ident) {
		return false
	}
	parts := computedPart().Split(w.address(n), -1)
	folder, _ := path.Split(parts[0])
	if len(parts) == 1 || !relpath.Relative(folder) || strings.Trim(folder, "./") == "" {
		return false
	}
	w.loadPattern(n, locate.Escape(folder)+"**", term.Dynamic, w.term(ir.List))
	return true
}

// provideToTools lets the linker find a file of settings or a manual mock.
func (w *walker) provideToTools() {
	if _, ok := frameworks.JSSettings(w.file.Path); ok {
		w.provide(settings.Provided(path.Dir(w.file.Path)))
	}
	if _, mocked, ok := strings.Cut("/"+w.file.Path, "/"+frameworks.JSMockFolder+"/"); ok {
		w.provide(ir.MockName(strings.TrimSuffix(strings.TrimSuffix(mocked, path.Ext(mocked)), "/index")))
	}
}

// noteScript records a file that has a shebang, or that does something and exports nothing.
// If that is named as a test, it is one: it checks by itself, or has a helper declare its cases.
func (w *walker) noteScript() {
	isScript := strings.HasPrefix(w.file.Text, "#!")
	for n := w.tree.Statements; n != nil && len(w.units[""].exports) == 0; n = n.Next {
		switch n.Kind {
		case syntax.Call,
			syntax.Await,
			syntax.If,
			syntax.Try,
			syntax.ForEach,
			syntax.For,
			syntax.Assign,
			syntax.Unary,
			syntax.Paren:
			isScript = true
		}
	}
	switch name := path.Base(w.file.Path); {
	case !isScript || w.result.Tests != nil:
	case w.tests.enabled && frameworks.IsJSTestFile(name):
		whole := &node{End: int32(len(w.file.Text)), List: &node{}}
		w.newUser(w.newTest(whole, name, runner{Role: frameworks.JSCase}).Key, true)
	default:
		w.result.Wiring.Enter(w.refs.Users[term.Module].Key, frameworks.IsAProgram)
	}
}
