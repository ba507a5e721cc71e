// Package extract walks the syntax tree of one file and finds its entities, its interface and its references.
// It binds names to lexical scopes, and lowers types and expressions: it turns them into terms that the linker
// evaluates once it can see other files. It never sees a second file.
package extract

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/component"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// Result is what one file holds.
type Result struct {
	// Symbols begins with the module.
	Symbols []*parsers.Entity
	// Tests are the suites and cases. The outermost have the module as their parent.
	Tests      []*parsers.Entity
	Partial    string
	Interface  map[string][]byte
	Provides   []string
	References []byte
	Wiring     parsers.Wiring
	// Comments and Strings are as in parsers.Output. Strings leaves out specifiers and literal types.
	Comments, Strings []parsers.Span
	// Explained and Prose are as in parsers.Output.
	Explained []int
	Prose     []parsers.Span
}

type node = syntax.Node

// walker holds the state of the single pass over a file.
type walker struct {
	file      *parsers.File
	tree      *syntax.Tree
	typed     bool                 // TypeScript, as opposed to JavaScript
	component *component.Component // nil unless the file is a single-file component
	library   bool                 // the file is the built-in library itself

	terms
	scopes
	tests testState

	symbolPrefix string
	result       Result
	entities     map[string]*entity
	order        []*entity
	refs         term.References
	units        map[string]*unit // by prefix
	unit         *unit            // the module, or the "declare module" block, being walked
	imports      []importedName
	wiring       wiring
	script       bool // the file neither imports nor exports, so its declarations are global
	added        additions

	user     int // the index in refs.Users of the entity whose code is being walked
	erased   int // the depth of type annotations around the current node
	function *function
	this     *term.Term
	super    *term.Term
	narrowed []narrowing
	frozen   bool       // inside "as const", where a literal keeps its value
	shared   *node      // the name of a shorthand property, whose word is explained as a key or not at all
	renamed  *node      // the value that the statement being walked gives another name
	inferred *term.Term // lists the "infer" parameters of a conditional type's pattern
}

// File extracts a file. Suites and cases are looked for only when withTests is set.
func File(file *parsers.File, withTests bool) (*Result, error) {
	dialect, _ := syntax.DialectOf(file.Path)
	source := file.Text
	parts := (*component.Component)(nil)
	if component.Is(file.Path) {
		parts = component.Read(file.Path, file.Text)
		source = parts.Script
		dialect = syntax.Dialect{Types: parts.Types, JSX: parts.JSX || !parts.Types}
	} else if strings.HasSuffix(file.Path, ".prisma") { // the text is then that of its client
		dialect.Types = true
	} else if !dialect.Types && minified(file.Text) {
		return nil, &parsers.SkipError{Reason: "minified JavaScript"}
	}
	tree, err := syntax.Parse(source, dialect)
	if failure := (*syntax.Error)(nil); errors.As(err, &failure) {
		return nil, fmt.Errorf("line %d: %w", file.Line(failure.Offset), err)
	}
	defer tree.Release()

	w := newWalker(file, tree)
	w.typed = dialect.Types
	w.tests.enabled = withTests
	w.component = parts
	if e := tree.Recovered; e != nil {
		w.result.Partial = declare.Partial(file, e.Offset, e.Message)
	}
	w.module()
	w.noteWords()
	if parts != nil {
		w.noteMarkup()
	}
	for _, spans := range [][]parsers.Span{w.result.Comments, w.result.Strings} {
		slices.SortFunc(spans, func(a, b parsers.Span) int { return a.Start - b.Start })
	}
	w.result.Symbols = append(w.result.Symbols, w.moduleEntity())
	for _, e := range w.order {
		w.result.Symbols = append(w.result.Symbols, e.finish())
	}
	w.finishWiring()
	w.noteScript()
	w.provideToTools()
	slices.Sort(w.result.Provides)
	w.result.Provides = slices.Compact(w.result.Provides)
	w.result.Interface = w.entries()
	w.result.References = w.scratch.encoder.References(&w.refs)
	w.release(w.refs.Uses) // not deferred: after a panic the encoder's buffers are dirty, and must not be reused
	result := w.result
	return &result, nil
}

func newWalker(file *parsers.File, tree *syntax.Tree) *walker {
	w := &walker{file: file, tree: tree, entities: map[string]*entity{}, units: map[string]*unit{}}
	w.init()
	w.result.Comments = make([]parsers.Span, len(tree.Comments))
	for i, c := range tree.Comments {
		w.result.Comments[i] = parsers.Span{Start: int(c.Start), End: int(c.End)}
	}
	w.names = map[string]*binding{}
	w.refs.Uses = w.scratch.uses
	w.refs.AddUser(kb.ModuleKey(file.Path), false)
	w.this, w.super = w.unknown, w.unknown
	return w
}

// minified reports whether most of a sizeable text lies on very long lines of dense code.
// A long string or table among ordinary lines does not count.
func minified(text string) bool {
	const longLine, leastSize = 500, 2000
	dense := 0
	for line := range strings.Lines(text) {
		if len(line) > longLine && strings.Count(line, ";")+strings.Count(line, "(") > len(line)/200 {
			dense += len(line)
		}
	}
	return dense > leastSize && dense > len(text)/2
}

func (w *walker) line(n *node) int { return w.file.Line(int(n.Start)) }

// newUser makes an entity the user of the uses that follow, and returns the previous user.
func (w *walker) newUser(key string, tests bool) (previous int) {
	previous = w.user
	w.user = w.refs.AddUser(key, tests)
	return previous
}

// use records a use of the name at n. t is the term that resolves it.
func (w *walker) use(t *term.Term, n *node, via kb.Via, flags term.UseFlags) {
	if w.erased > 0 {
		flags |= term.TypeOnly
		if via == kb.ViaUse {
			via = kb.ViaType
		}
	}
	name := w.tree.Text(n)
	if n.Kind == syntax.Member {
		n = n.Name
		if len(name) > 80 || !dotted(name) {
			name = w.tree.Text(n)
		}
	}
	use := term.Use{Term: t, Name: name, User: w.user, Line: w.line(n), At: w.wordAt(n), Via: via, Flags: flags}
	w.refs.Uses = append(w.refs.Uses, use)
}

// dotted reports whether an expression is only names and dots.
func dotted(text string) bool {
	for i := range len(text) {
		switch text[i] {
		case ' ', '\n', '(', '[', '`', '"', '\'', '/':
			return false
		}
	}
	return true
}

// load records an import of the module that a string names. A computed specifier is stored as an empty name.
func (w *walker) load(specifier *node, flags term.UseFlags) {
	load := term.Use{User: w.user, Line: w.line(specifier), At: term.NoWord, Via: kb.ViaImport, Flags: flags}
	if specifier.Kind == syntax.String {
		w.noteProse(specifier)
		load.Name = w.tree.Value(specifier)
		if load.Name == "" {
			return
		}
	}
	w.refs.Imports = append(w.refs.Imports, load)
}

// noteString records a string, a template or a regular expression that is a value.
func (w *walker) noteString(n *node) {
	w.noteProse(n)
	if w.erased == 0 && n.End-n.Start > 4 {
		w.result.Strings = append(w.result.Strings, span(n))
	}
}

// unwrap looks through parentheses.
func unwrap(n *node) *node {
	for n.Is(syntax.Paren) {
		n = n.Expr
	}
	return n
}

// uncast looks through parentheses and casts.
func uncast(n *node) *node {
	for n.Is(syntax.Paren) || n.Is(syntax.As) || n.Is(syntax.Satisfies) {
		n = n.Expr
	}
	return n
}

func isFunction(n *node) bool { return n.Is(syntax.Arrow) || n.Is(syntax.FunctionExpr) }

// isName reports whether n is the identifier name.
func (w *walker) isName(n *node, name string) bool {
	return n.Is(syntax.Ident) && w.tree.Text(n) == name
}

// isGlobal reports whether n is the identifier name, and nothing in the file declares it.
func (w *walker) isGlobal(n *node, name string) bool {
	return w.isName(n, name) && w.lookup(name, valueMeaning) == nil
}
