package link

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/library"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/modules"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// A home is the file in which a term is written. For an outside package, the import path stands in for path and folder.
type home struct {
	path    string
	scope   ir.Scope
	library bool
	// doubtful marks an outside package whose sources may yet be in the workspace.
	doubtful bool
	// env is that of a term outside any instantiation.
	env     env
	imports map[string]*pkg
	// unnamed is the import that an otherwise unknown qualifier refers to.
	unnamed *pkg
}

// pkg is an imported package.
type pkg struct {
	modules.Target
	path string
}

// A target is a declaration: a package-level name, or a member of the type owner.
type target struct {
	home        *home
	owner, name string
	term        *term.Term
}

func (t target) key() string {
	switch {
	case t.owner != "":
		return kb.MemberKey(kb.SymbolKey(t.home.path, t.owner), t.name)
	case t.term.Is(ir.FuncDecl) && t.term.Name != "":
		return kb.TestKey(t.home.path, t.term.Name)
	}
	return kb.SymbolKey(t.home.path, t.name)
}

type scopedName struct {
	scope ir.Scope
	name  string
}

// homeOf returns the home of a file of the workspace.
func (e *evaluator) homeOf(file string, scope ir.Scope) *home {
	id := scopedName{scope: scope, name: file}
	h := e.homes[id]
	if h == nil {
		h = &home{path: file, scope: scope}
		h.env.home, e.homes[id] = h, h
	}
	return h
}

// homeAt is homeOf for a file whose package is not known yet.
func (e *evaluator) homeAt(file string) *home {
	return e.homeOf(file, ir.Scope{Dir: path.Dir(file), Package: string(e.host.Entry(file, ir.PackageEntry))})
}

func (e *evaluator) libraryHome(importPath string) *home {
	const outside = "-" // no package has this name
	h := e.homeOf(importPath, ir.Scope{Dir: importPath, Package: outside})
	h.library = true
	return h
}

func (e *evaluator) imported(h *home, importPath string) *pkg {
	p := h.imports[importPath]
	if p == nil {
		p = (&pkg{Target: modules.Target{External: importPath}, path: importPath})
		if !h.library {
			p.Target = modules.Resolve(e.host, h.scope.Dir, importPath)
		}
		if h.imports == nil {
			h.imports = map[string]*pkg{}
		}
		h.imports[importPath] = p
	}
	return p
}

// entry returns a decoded declaration, or nil.
func (e *evaluator) entry(h *home, name string) *term.Term {
	if h.library {
		return library.Declaration(h.path, name)
	}
	data := e.host.Entry(h.path, name)
	if data == nil {
		return nil
	}
	// Equal entries share one decoded term, so a term has no Home: the environment says where it is written.
	return parsers.Memo(e.host, "go entry\x00"+string(data), func() *term.Term { return ir.Grammar.Entry(data, "") })
}

// declaring returns the files of a package that declare a name. Test files count only for the tests of their folder.
func (e *evaluator) declaring(scope ir.Scope, name string) []string {
	files := e.host.Providers(scope.Declares(name))
	if scope.Dir != e.testDir && slices.ContainsFunc(files, ir.IsTest) {
		return slices.DeleteFunc(slices.Clone(files), ir.IsTest)
	}
	return files
}

// declarations returns what a package declares under a name: one for each build that has its own.
func (e *evaluator) declarations(scope ir.Scope, name string) []target {
	id := scopedName{scope: scope, name: name}
	found, ok := e.declared[id]
	if !ok {
		for _, file := range e.declaring(scope, name) {
			h := e.homeOf(file, scope)
			if t := e.entry(h, name); t != nil {
				found = append(found, target{home: h, name: name, term: t})
			}
		}
		e.declared[id] = found
	}
	return found
}

// nearest prefers the declaration in the file itself. Any other of the same name belongs to a different build.
func nearest(found []target, from *home) []target {
	if i := slices.IndexFunc(found, func(t target) bool { return t.home == from }); i >= 0 {
		return found[i : i+1]
	}
	return found
}

// inPackage looks a name up in the package of a file.
func (e *evaluator) inPackage(h *home, name string) []target {
	if h.library {
		if t := e.entry(h, name); t != nil {
			return []target{{home: h, name: name, term: t}}
		}
		return nil
	}
	found := e.declarations(h.scope, name)
	if built, ignored := strings.CutSuffix(h.scope.Package, ir.Ignored); ignored && len(found) == 0 {
		return e.declarations(ir.Scope{Dir: h.scope.Dir, Package: built}, name)
	}
	if !ir.IsTest(h.path) && h.scope.Dir == e.testDir {
		found = slices.DeleteFunc(slices.Clone(found), func(t target) bool { return ir.IsTest(t.home.path) })
	}
	return nearest(found, h)
}

// name resolves an identifier: as an import, in the package, through a dot import, and last in the universe.
func (e *evaluator) name(t *term.Term, h *home) operand {
	var suggested *pkg // an import whose path suggests the name, but whose package clause cannot be read
	for _, i := range t.Kids {
		if i.N > ir.Likely {
			continue
		}
		if p := e.imported(h, i.Name); i.N == ir.Named || p.Package == t.Name {
			return operand{pkg: p}
		} else if p.Package == "" && suggested == nil {
			suggested = p
		}
	}
	if found := e.inPackage(h, t.Name); len(found) > 0 {
		return e.declaration(found)
	}
	if suggested != nil {
		return operand{pkg: suggested}
	}
	var outside []*pkg
	qualifier := false
	for _, i := range t.Kids {
		switch p := e.imported(h, i.Name); {
		case i.N != ir.Dot && p.Package == t.Name:
			return operand{pkg: p}
		case i.N != ir.Dot:
			qualifier = true
		case p.External != "":
			outside = append(outside, p)
		case p.Package != "":
			if found := e.declarations(p.Scope, t.Name); len(found) > 0 {
				return e.declaration(found)
			}
		}
	}
	if o, ok := e.universe(t.Name); ok {
		o.proven = true
		return o
	}
	switch {
	case h.library:
		return e.outside(h.path, t.Name)
	case len(outside) == 1:
		return e.exported(outside[0], t.Name)
	case len(outside) > 1:
		return operand{problem: ofSeveralDots}
	case qualifier && h.unnamed != nil:
		return operand{pkg: h.unnamed}
	}
	return operand{problem: "no indexed file of the package declares it"}
}

// exported resolves pkg.Name.
func (e *evaluator) exported(p *pkg, name string) operand {
	switch {
	case p.Problem != "":
		return operand{problem: p.Problem}
	case p.External != "":
		h := e.libraryHome(p.path)
		h.doubtful = h.doubtful || p.Doubtful
		o := e.outside(p.path, name)
		o.from = p
		o.proven = !p.Doubtful && p.path != cgo
		return o
	}
	if found := e.declarations(p.Scope, name); len(found) > 0 && token.IsExported(name) {
		return e.declaration(found)
	}
	return operand{problem: "the package in " + p.Dir + " exports no " + name}
}

func (e *evaluator) outside(importPath, name string) operand {
	h := e.libraryHome(importPath)
	if found := e.inPackage(h, name); found != nil {
		return e.declaration(found)
	}
	return operand{typ: &typ{op: ir.Name, name: name, home: h}, isType: true, maybeValue: true}
}

func (e *evaluator) universe(name string) (operand, bool) {
	switch name {
	case "error", "any":
		return e.outside(library.Builtin, name), true
	case "byte":
		name = "uint8"
	case "rune":
		name = "int32"
	case "bool",
		"string",
		"int",
		"int8",
		"int16",
		"int32",
		"int64",
		"uint",
		"uint8",
		"uint16",
		"uint32",
		"uint64",
		"uintptr",
		"float32",
		"float64",
		"complex64",
		"complex128",
		"comparable":
	case "append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "make", "max", "min", "new",
		"panic", "print", "println", "real", "recover":
		return operand{builtin: name}, true
	case "true", "false", "iota", "nil":
		return operand{}, true
	default:
		return operand{}, false
	}
	return operand{typ: &typ{op: ir.Literal, name: name}, isType: true}, true
}

// declaration returns the operand of a package-level name. Its type covers every default build that declares the name.
func (e *evaluator) declaration(found []target) operand {
	typed := usual(found)
	first := typed[0]
	o := operand{targets: found, proven: true, isType: first.term.Op == ir.TypeDecl || first.term.Op == ir.AliasDecl}
	if len(found) > 1 {
		e.doubts |= severalBuilds
	}
	defined := false
	for _, d := range typed {
		switch {
		case o.typ.is(ir.Literal), d.term.Op == ir.TypeDecl && defined:
		case d.term.Op == ir.TypeDecl:
			o.typ = e.either(o.typ, &typ{op: ir.Name, name: d.name, home: d.home, declarations: definitions(found)})
			defined = true
		case d.term.Op == ir.ValueDecl:
			o.typ = e.either(o.typ, e.valueOf(d.term.Kid(0), &d.home.env))
		default:
			o.typ = e.either(o.typ, e.typeOf(d.term.Kid(0), &d.home.env))
		}
	}
	if first.term.Op != ir.TypeDecl && first.term.Kid(1) != nil {
		o.generic = &typed[0]
	}
	return o
}

func definitions(found []target) []target {
	if len(found) == 1 {
		return found
	}
	return slices.DeleteFunc(slices.Clone(found), func(d target) bool { return d.term.Op != ir.TypeDecl })
}

const ofSeveralDots = "it is not declared in the package, and several outside packages are imported with a dot"
