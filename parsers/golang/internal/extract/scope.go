package extract

import (
	"cmp"
	"fmt"
	"go/ast"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// names holds what identifiers mean at the place being walked.
type names struct {
	locals map[string]local
	// shadowed holds what to restore when blocks end, and block counts those that are open.
	shadowed []shadow
	block    int

	// free caches the term of each identifier that is not a local. qualifiers does so for identifiers before a dot.
	free, qualifiers map[string]*term.Term
	// explaining holds, by name, the imports that have this name or whose path suggests it.
	explaining     map[string][]*term.Term
	dots, unlikely []*term.Term
	// unnamed maps the path of each import without a name to its index in refs.Imports, until a qualifier matches it.
	unnamed map[string]int
	// unknown is the term of every local whose type is not known.
	unknown *term.Term
}

type local struct {
	term  *term.Term
	block int
}

type shadow struct {
	name string
	was  local
}

func newNames() names {
	return names{
		locals: map[string]local{}, free: map[string]*term.Term{}, qualifiers: map[string]*term.Term{},
		explaining: map[string][]*term.Term{}, unnamed: map[string]int{}, unknown: term.New(ir.Unknown),
	}
}

// open begins a block. Its result is the argument of close.
func (n *names) open() int {
	n.block++
	return len(n.shadowed)
}

func (n *names) close(mark int) {
	for _, s := range slices.Backward(n.shadowed[mark:]) {
		n.locals[s.name] = s.was
	}
	n.shadowed = n.shadowed[:mark]
	n.block--
}

func (n *names) bind(name string, t *term.Term) {
	if t == nil {
		t = n.unknown
	}
	n.shadowed = append(n.shadowed, shadow{name: name, was: n.locals[name]})
	n.locals[name] = local{term: t, block: n.block}
}

// define binds the left side of ":=", which only assigns to a variable of the same block.
func (w *walker) define(left ast.Expr, t *term.Term) {
	id, ok := left.(*ast.Ident)
	if !ok {
		return
	}
	w.explain(id)
	if w.locals[id.Name].block != w.block {
		w.bind(id.Name, t)
	}
}

func (n *names) freeName(name string) *term.Term {
	t := n.free[name]
	if t == nil {
		t = &term.Term{Op: ir.Name, Name: name}
		if ast.IsExported(name) {
			t.Kids = n.dots
		}
		n.free[name] = t
	}
	return t
}

// qualifier is freeName for an identifier that may name a package. A package's name is declared in its own files,
// so the term lists the imports that are candidates, and linking decides.
func (n *names) qualifier(name string) *term.Term {
	t := n.qualifiers[name]
	if t == nil {
		imports := n.explaining[name]
		if len(imports) == 0 {
			imports = n.unlikely
		} else {
			delete(n.unnamed, imports[0].Name)
		}
		t = &term.Term{Op: ir.Name, Name: name, Kids: slices.Concat(imports, n.freeName(name).Kids)}
		n.qualifiers[name] = t
	}
	return t
}

// importOf returns the path of the import that a qualifier most likely names, or "".
func importOf(qualifier *term.Term) string {
	if first := qualifier.Kid(0); qualifier.Is(ir.Name) && first.Is(ir.Import) && first.N <= ir.Likely {
		return first.Name
	}
	return ""
}

func (w *walker) imports() {
	var subjects []string
	for _, spec := range w.tree.Imports {
		importPath, err := strconv.Unquote(spec.Path.Value)
		if err != nil || !ir.IsPath(importPath) {
			w.out.Partial = cmp.Or(w.out.Partial, fmt.Sprintf("line %d: invalid import path", w.line(spec)))
			continue
		}
		w.explain(spec.Name)
		imported := term.Use{Name: importPath, Line: w.line(spec), At: term.NoWord, Via: kb.ViaImport}
		last := path.Base(importPath)
		importTerm := func(how int) *term.Term { return &term.Term{Op: ir.Import, Name: importPath, N: how} }
		switch {
		case spec.Name == nil:
			w.explaining[last] = slices.Insert(w.explaining[last], 0, importTerm(ir.Likely))
			if usual := ir.UsualName(importPath); usual != last {
				w.explaining[usual] = append(w.explaining[usual], importTerm(ir.Likely))
			}
			if !ir.IsStandard(importPath) {
				w.unlikely = append(w.unlikely, importTerm(ir.Unlikely))
				w.unnamed[importPath] = len(w.refs.Imports)
			}
		case spec.Name.Name == "_":
			imported.Flags = term.SideEffect
			if importPath != "embed" && importPath != "unsafe" { // those two only enable a directive
				w.load = ir.Registers
			}
		case spec.Name.Name == ".":
			w.dots = append(w.dots, importTerm(ir.Dot))
		default:
			w.explaining[spec.Name.Name] = []*term.Term{importTerm(ir.Named)}
		}
		w.refs.Imports = append(w.refs.Imports, imported)
		entry := ir.ImportsEntry
		if ir.IsStandard(importPath) {
			entry = ir.StandardEntry
		}
		w.lists[entry] = append(w.lists[entry], importPath)
		if last+"_test" == w.scope.Package {
			subjects = append(subjects, importPath)
		}
	}
	if len(subjects) == 1 && ir.IsTest(w.file.Path) {
		w.root(subjects[0])
	}
}

// root records the import path by which an external test package imports its own folder.
// In a tree without a go.mod, that is the only evidence of what import paths mean.
func (w *walker) root(importPath string) {
	dir := w.scope.Dir
	if prefix, ok := strings.CutSuffix(importPath, "/"+dir); ok {
		importPath, dir = prefix, "."
	}
	w.out.Provides = append(w.out.Provides, ir.Root(importPath))
	w.out.SetEntry(ir.Root(importPath), []byte(dir))
}
