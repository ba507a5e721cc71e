package link

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// load links an import to the module or the outside package that it loads.
func (l *linker) load(load term.Use) {
	if load.Name == "" {
		load.Name = kb.ComputedImport
		l.emit.Unresolved(&load, "the specifier is computed, so any module may be loaded")
		return
	}
	if load.Has(ir.Pattern) {
		l.loadMatches(load)
		return
	}
	m := l.module(l.path, load.Name, load.Has(ir.Required))
	if load.Has(ir.Mocked) || m.pkg != "" && !load.Has(term.TypeOnly) {
		l.useMock(load, m)
	}
	switch {
	case load.Has(ir.Mocked):
	case load.Has(ir.Handed):
		l.hand(load, cmp.Or(m.path, m.name), m.path != "" || m.asset)
	case m.path != "":
		l.emit.Import(&load, m.path)
		for _, variant := range m.variants {
			l.emit.Import(&load, variant.path)
		}
		if m.code != nil && !load.Has(term.TypeOnly) {
			l.emit.Import(&load, m.code.path)
		}
	case m.asset && l.host.HasEntity(kb.ModuleKey(m.name)): // a style sheet, for example
		l.emit.Import(&load, m.name).SideEffect = true
	case load.Has(term.Tentative) || m.asset:
	case m.pkg != "":
		l.emit.ExternalImport(&load, m.pkg)
	case len(m.units) > 0: // only a "declare module" block has it
		l.emit.Import(&load, m.units[0].path).TypeOnly = true
	default:
		load.User = term.Module
		l.emit.Unresolved(&load, m.reason).Missing = m.missing
	}
}

func (l *linker) use(use *term.Use) {
	l.doubts = 0
	switch t := use.Term; {
	case use.Has(ir.InTemplate) && l.hosts() == nil:
	case use.Via == kb.ViaOverrides:
		l.overrides(use)
	case use.Via == kb.ViaInject:
		l.inject(use)
	case t.Op == ir.Call:
		l.edges(use, l.constructors(l.eval(t.Kids[0], nil)))
	case use.Has(ir.Sets):
		l.keyUse(use)
	case t.Op == ir.Member && !use.Has(ir.Named):
		l.memberUse(use)
	default:
		l.nameUse(use, l.resolve(t))
	}
}

func (l *linker) memberUse(use *term.Use) {
	// After "module.exports = f", a module adds its other exports to f.
	if receiver := use.Term.Kids[0]; receiver.Op == ir.Import && receiver.Name == ir.Whole && receiver.Has(ir.Require) {
		if m := l.module(receiver.Home, receiver.Text, true); m.code == nil && l.ownExport(m, use.Term.Name) != nil {
			l.nameUse(use, l.export(m, use.Term.Name))
			return
		}
	}
	m := l.member(l.eval(use.Term.Kids[0], nil), use.Term.Name)
	if m.export != nil {
		l.nameUse(use, m.export)
		return
	}
	l.edges(use, m.declarations)
	switch {
	case m.typ == nil:
		l.emit.Possible(use, emit.UnknownMember)
	case m.proof == doubted || len(m.declarations) == 0 && l.mayBeAdded(use.Term.Name):
		l.emit.Possible(use, emit.UnknownReceiver)
	default:
		l.explainMember(use, m)
	}
}

// keyUse links a key to the member that it sets. A key that the expected type lacks stays unexplained:
// the object may be handed on to where it has a type.
func (l *linker) keyUse(use *term.Use) {
	m := l.member(l.eval(use.Term.Kids[0], nil), use.Term.Name)
	if len(m.declarations) > 0 && l.doubts&constrained != 0 {
		l.emit.Possible(use, emit.OnlyConstrained)
		return
	}
	l.edges(use, m.declarations)
	switch {
	case m.typ == nil || m.typ == anything:
	case m.proof == doubted:
		l.emit.Possible(use, emit.UnknownReceiver)
	case !m.fresh && (len(m.declarations) > 0 || !l.mayBeAdded(use.Term.Name)):
		l.explainMember(use, m)
	}
}

// explainMember explains a use if nothing was guessed on the way to its member.
// A member of a declaration file describes code elsewhere, which any namesake may be.
func (l *linker) explainMember(use *term.Use, m member) {
	describes := func(d *term.Term) bool { return isDeclarationFile(d.Home) }
	if m.proof == proven && l.doubts == 0 && !slices.ContainsFunc(m.declarations, describes) {
		l.emit.Explain(use)
	}
}

func (l *linker) nameUse(use *term.Use, p *place) {
	tentative := use.Has(term.Tentative)
	siteOnly := use.Has(term.SiteOnly)
	switch {
	case p == someGlobal:
		l.emit.Possible(use, emit.UnknownScope)
	case p.reason != "":
		if !tentative && (!p.secondary || !siteOnly) {
			l.emit.Unresolved(use, p.reason).Missing = p.missing
		}
	case p.pkg != "":
		if !tentative && !siteOnly && !l.isInPackage(use.Term) {
			l.emit.External(use, p.pkg)
		}
	case p.module != nil:
		// Code that uses a module as a value may use any of its exports. At the top level, the import's edge already says so.
		isWhole := !use.Has(term.Receiver|term.SiteOnly) && p.module.path != ""
		if isWhole {
			l.wiring.EnterWhole(kb.ModuleKey(cmp.Or(p.module.code, p.module).path), frameworks.IsHandedOn)
		}
		if isWhole && l.emit.Source(use) != l.refs.Users[term.Module].Key {
			l.emit.Edge(use, kb.ModuleKey(p.module.path))
			if p.module.code != nil {
				l.emit.Edge(use, kb.ModuleKey(p.module.code.path))
			}
		}
	default:
		l.edges(use, p.declarations)
		l.noteHandedOn(use, p.symbol)
	}
	if p.reason == "" && !p.unproven && l.doubts == 0 {
		l.emit.Explain(use)
	}
}

// isInPackage reports whether a term is a member of a package, whose own name has the edge.
func (l *linker) isInPackage(t *term.Term) bool {
	if t.Op != ir.Member {
		return false
	}
	receiver := l.resolve(t.Kids[0])
	return receiver.pkg != "" || l.valueAt(receiver).kind == packageKind
}

func (l *linker) edges(use *term.Use, declarations []*term.Term) {
	for _, d := range declarations {
		keys, ok := l.keys[d]
		if !ok {
			keys = l.keysOf(d)
			l.keys[d] = keys
		}
		for _, key := range keys {
			l.emit.Edge(use, key)
		}
	}
}

// keysOf returns the key of a declaration's entity, if it has one. A declaration file and
// the code beside it are one thing to their users, so the same name in that code follows.
func (l *linker) keysOf(d *term.Term) []string {
	key := ir.Key(d)
	if key == "" {
		return nil
	}
	if code := codeBeside(d.Home); code != "" && l.host.HasEntity(kb.SymbolKey(code, "")+d.Text) {
		return []string{key, kb.SymbolKey(code, "") + d.Text}
	}
	return []string{key}
}
