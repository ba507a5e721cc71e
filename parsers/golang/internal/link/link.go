// Package link turns the stored references of one Go file into relations. It works
// out as much of an expression's type as it takes to tell whose member a name is,
// and which interfaces a type satisfies. It never binds by name alone, never checks
// a program for errors, and sees other files only through the host.
package link

import (
	"fmt"
	"path"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/modules"
)

// cgo is the import that stands for C code, which is no package.
const cgo = "C"

// linker links one file.
type linker struct {
	*evaluator
	home *home
	refs *ir.References
	out  *parsers.Links
	// used holds the files whose declarations this one uses, by their package.
	used map[ir.Scope]map[string]bool
}

// File links the references of the file at path.
func File(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.DecodeReferences(references)
	if err != nil {
		return fmt.Errorf("read the references of %s: %w", file, err)
	}
	l := &linker{evaluator: newEvaluator(host, file), refs: refs, out: out, used: map[ir.Scope]map[string]bool{}}
	l.home = l.homeOf(file, ir.Scope{Dir: path.Dir(file), Package: refs.Package})
	l.home.unnamed = l.unnamedImport()
	out.Edges = append(make([]parsers.Edge, 0, len(out.Edges)+len(refs.Uses)), out.Edges...)
	for i := range refs.Uses {
		l.steps = stepsPerUse
		l.use(&refs.Uses[i])
	}
	l.imports()
	l.satisfaction()
	return nil
}

// unnamedImport returns the only outside import that the file does not use by a name which its path suggests.
// Go allows no unused import, so a qualifier that nothing else explains is that one.
func (l *linker) unnamedImport() (only *pkg) {
	for _, imported := range l.refs.Imports {
		if !imported.Unclaimed {
			continue
		}
		if p := l.imported(l.home, imported.Path); p.External != "" {
			if only != nil {
				return nil
			}
			only = p
		}
	}
	return only
}

func (l *linker) use(use *ir.Use) {
	t, scope := use.Term, &l.home.env
	if t.Is(ir.FuncDecl) {
		l.edge(use, kb.SymbolKey(l.home.path, t.Name), use.Via)
		return
	}
	o := l.eval(t, scope)
	switch {
	case o.pkg != nil:
	case o.from != nil && o.from.path != cgo:
		l.edge(use, kb.PackageKey(o.from.External), use.Via).External = true
	case len(o.targets) > 0:
		l.edges(use, o)
	case o.problem != "":
		l.unresolved(use, use.Written, o.problem)
	case o.unknownReceiver && use.Via == kb.ViaCall:
		l.unresolved(use, t.Name, "the type of the receiver is not known").Possible = true
	}
}

func (l *linker) edges(use *ir.Use, o *operand) {
	via := use.Via
	if o.isType && (via == kb.ViaCall || via == kb.ViaNew) {
		if via = kb.ViaNew; l.underlying(o.typ).is(ir.Interface) {
			via = kb.ViaType
		}
	} else if o.isType && via == kb.ViaUse {
		via = kb.ViaType
	} else if !o.isType && via == kb.ViaNew {
		via = kb.ViaUse
	}
	for _, target := range o.targets {
		h := target.home
		if h.library {
			continue
		}
		l.edge(use, target.key(), via)
		if l.used[h.scope] == nil {
			l.used[h.scope] = map[string]bool{}
		}
		l.used[h.scope][h.path] = true
	}
}

func (l *linker) edge(use *ir.Use, dst string, via kb.Via) *parsers.Edge {
	user := l.refs.Users[use.User]
	edge := parsers.Edge{Src: user.Key, Dst: dst, Type: kb.DependsOn, Strength: kb.Implementation, Via: via, Name: use.Written, Line: use.Line}
	if user.Tests {
		edge.Type = kb.Tests
	} else if via == kb.ViaExtends {
		edge.Strength = kb.Contract
	}
	l.out.Edges = append(l.out.Edges, edge)
	return &l.out.Edges[len(l.out.Edges)-1]
}

func (l *linker) unresolved(use *ir.Use, name, reason string) *parsers.Unresolved {
	l.out.Unresolved = append(l.out.Unresolved, parsers.Unresolved{Src: l.refs.Users[use.User].Key, Name: name, Line: use.Line, Reason: reason})
	return &l.out.Unresolved[len(l.out.Unresolved)-1]
}

// imports links the module to what it loads. It runs after the uses, which tell the files that matter.
func (l *linker) imports() {
	for _, imported := range l.refs.Imports {
		use := &ir.Use{Line: imported.Line, Written: imported.Path}
		switch p := l.imported(l.home, imported.Path); {
		case imported.Path == cgo:
		case p.Problem != "":
			l.unresolved(use, imported.Path, p.Problem)
		case p.External != "":
			edge := l.edge(use, kb.PackageKey(p.External), kb.ViaImport)
			edge.External, edge.SideEffect = true, imported.Blank
		default:
			l.load(use, p.Scope, l.used[p.Scope], imported.Blank)
		}
	}
	if !ir.IsTest(l.home.path) {
		return
	}
	// A test binary loads the package of its folder, and runs the init functions and TestMain of all its test files.
	dir := l.home.scope.Dir
	if own := modules.PackageOf(l.host, dir); own.Package != "" {
		l.load(&ir.Use{Line: 1, Written: "."}, own, nil, false)
	}
	for _, file := range l.host.Providers(ir.Setup(dir)) {
		for _, name := range ir.SplitList(l.host.Entry(file, ir.Setup(dir))) {
			if file != l.home.path {
				l.edge(&ir.Use{Line: 1, Written: name}, kb.SymbolKey(file, name), kb.ViaCall)
			}
		}
	}
}
