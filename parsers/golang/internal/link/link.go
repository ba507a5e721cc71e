// Package link turns the stored references of one Go file into relations. It works
// out as much of an expression's type as it takes to tell whose member a name is,
// and which interfaces a type satisfies. It never binds by name alone, never checks
// a program for errors, and sees other files only through the host.
package link

import (
	"path"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/modules"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// cgo is the import that stands for C code, which is no package.
const cgo = "C"

// linker links one file.
type linker struct {
	*evaluator
	home   *home
	refs   *term.References
	emit   emit.Emitter
	wiring *parsers.Wiring
	// used holds the files whose declarations this one uses, by their package.
	used map[ir.Scope]map[string]bool
}

// File links the references of the file at path.
func File(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.Grammar.References(references, file)
	if err != nil {
		return err
	}
	l := &linker{
		evaluator: newEvaluator(host, file),
		refs:      refs,
		emit:      emit.New(refs, out),
		wiring:    &out.Wiring,
		used:      map[ir.Scope]map[string]bool{},
	}
	l.home = l.homeOf(file, ir.Scope{Dir: path.Dir(file), Package: refs.Package})
	l.home.unnamed = l.unnamedImport()
	for i := range refs.Uses {
		use := &refs.Uses[i]
		if use.Via != kb.ViaImplements && use.Via != kb.ViaOverrides { // those are linked by l.satisfaction
			l.budget.Steps = stepsPerUse
			l.use(use)
		}
	}
	l.imports()
	l.satisfaction()
	l.routes()
	return nil
}

// unnamedImport returns the one outside import whose package name could not be guessed from its path, or nil.
// Go allows no unused import, so an unknown qualifier must refer to it.
func (l *linker) unnamedImport() (only *pkg) {
	for _, imported := range l.refs.Imports {
		if !imported.Has(ir.Unclaimed) {
			continue
		}
		if p := l.imported(l.home, imported.Name); p.External != "" {
			if only != nil {
				return nil
			}
			only = p
		}
	}
	return only
}

func (l *linker) use(use *term.Use) {
	t, scope := use.Term, &l.home.env
	switch {
	case t.Is(ir.FuncDecl):
		l.emit.Edge(use, kb.SymbolKey(l.home.path, t.Name))
		return
	case use.Has(ir.Embeds):
		l.embed(use)
		return
	case use.Has(ir.HandsOn):
		l.handOn(t)
		return
	}
	o := l.eval(t, scope)
	if o.proven || o.pkg != nil {
		l.emit.Explain(use)
	}
	switch {
	case o.pkg != nil:
	case o.from != nil && o.from.path != cgo:
		l.emit.External(use, o.from.External)
	case len(o.targets) > 0:
		l.edges(use, o)
	case o.problem != "":
		l.emit.Unresolved(use, o.problem).Missing = o.problem != ofSeveralDots
	}
	if o.unknownReceiver || !o.proven && o.doubts&cutShort != 0 {
		l.emit.Possible(use, emit.UnknownReceiver)
	}
	for _, embedded := range o.embedded {
		if !embedded.home.library {
			l.emit.Edge(use, embedded.key()).SiteOnly = true
		}
	}
}

func (l *linker) edges(use *term.Use, o *operand) {
	via := use.Via
	if o.isType && (via == kb.ViaCall || via == kb.ViaNew) {
		via = kb.ViaNew
		if l.underlying(o.typ).is(ir.Interface) {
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
		l.emit.Edge(use, target.key()).Via = via
		if l.used[h.scope] == nil {
			l.used[h.scope] = map[string]bool{}
		}
		l.used[h.scope][h.path] = true
	}
}

// imports links the module to what it imports. It runs after the uses, which show which files of each package are used.
func (l *linker) imports() {
	for _, imported := range l.refs.Imports {
		p := l.imported(l.home, imported.Name)
		switch {
		case imported.Name == cgo:
		case p.Problem != "":
			l.emit.Unresolved(&imported, p.Problem).Missing = true
		case p.External != "":
			l.emit.ExternalImport(&imported, p.External)
		default:
			l.load(&imported, p.Scope, l.used[p.Scope])
		}
	}
	l.loadCrowd()
	if !ir.IsTest(l.home.path) {
		return
	}
	// A test binary loads the package of its folder.
	dir := l.home.scope.Dir
	if own := modules.PackageOf(l.host, dir); own.Package != "" {
		l.load(&term.Use{Line: 1, Name: ".", Via: kb.ViaImport}, own, nil)
	}
	l.loadTests()
}
