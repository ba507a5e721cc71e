package link

import (
	"fmt"
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// place is what a name resolves to: declarations, a module, an outside package, or the reason why it does not resolve.
type place struct {
	symbol       *term.Term
	declarations []*term.Term
	module       *module
	pkg          string
	reason       string
	// secondary says that the reason is a missing module, which is already reported at its import.
	secondary bool
	// missing says that the workspace lacks the module or its export.
	missing bool
	// typ is the type of its value, if it has no symbol from which to compute that.
	typ *typ
	// unproven says that the name may also mean something that is not among the declarations.
	unproven bool
}

var (
	platform = &place{typ: outside} // a global of the runtime
	inAsset  = &place{typ: opaque}
	unsure   = &place{typ: unknown, unproven: true}
	circular = &place{reason: "it is exported in a circle"}
)

func symbolPlace(symbol *term.Term) *place {
	if symbol == nil {
		return unsure
	}
	return &place{symbol: symbol, declarations: []*term.Term{symbol}}
}

// resolve follows a name to where it is declared.
func (l *linker) resolve(t *term.Term) *place {
	p := l.places[t]
	if p != nil {
		return p
	}
	// Names are not charged to the step limit: they must resolve however hard the file's types are.
	if !l.budget.Descend(2 * maxDepth) {
		return &place{reason: "it is re-exported through too many modules"}
	}
	l.places[t] = circular
	switch t.Op {
	case ir.Symbol:
		p = symbolPlace(t)
	case ir.Ref:
		p = symbolPlace(part(l.entry(t.Home, t.Name), ir.Declared))
	case ir.Global:
		p = l.global(t)
	case ir.Import:
		p = l.resolveImport(t)
	case ir.Member:
		p = l.within(l.resolve(t.Kids[0]), t.Name)
	default:
		p = &place{typ: lazy(t, nil), unproven: true}
	}
	l.places[t] = p
	l.budget.Leave()
	return p
}

func (l *linker) resolveImport(t *term.Term) *place {
	m := l.module(t.Home, t.Text, t.Has(ir.Require))
	switch {
	case m.asset:
		return inAsset
	case m.units == nil && m.pkg != "":
		return inPackage(m, t.Name)
	case m.units == nil:
		return &place{
			reason:    fmt.Sprintf("it is imported from %q: %s", t.Text, m.reason),
			secondary: t.Home == l.path,
			missing:   m.missing,
		}
	case t.Name != ir.Whole:
		return l.export(m, t.Name)
	case t.Has(ir.Require):
		if assigned := l.assigned(m); assigned != nil {
			return assigned
		}
	}
	return &place{module: m}
}

// inPackage returns the place of an export of an outside package, with its type if the package has a sketch.
// A package that no manifest lists may be an alias that was not understood, so nothing about it is proven.
func inPackage(m *module, name string) *place {
	sketch := extract.Sketch(m.pkg)
	p := &place{pkg: m.pkg, symbol: sketch[name], unproven: !m.listed}
	if sketch != nil && (name == ir.Whole || name == "default") {
		p.typ = &typ{kind: packageKind, module: m}
	}
	return p
}

// assigned returns what require() gives if that is one value, and otherwise nil.
func (l *linker) assigned(m *module) *place {
	declared := l.ownExport(m, ir.Assigned)
	if m.code == nil {
		return declared
	}
	code := l.ownExport(m.code, ir.Assigned)
	if declared == nil && code != nil {
		declared = l.ownExport(m, "default")
	}
	return withCode(declared, code)
}

// withCode joins what a declaration file says of an export with the code that it describes. Either may be nil.
func withCode(declared, code *place) *place {
	switch {
	case code == nil || code.reason != "":
		return declared
	case declared == nil || declared.reason != "":
		return code
	}
	both := *declared
	both.declarations = slices.Concat(declared.declarations, code.declarations)
	return &both
}

// ownExport returns nil when the module does not list the name itself.
func (l *linker) ownExport(m *module, name string) *place {
	for _, u := range m.units {
		if t := part(l.entry(u.path, u.prefix+name), ir.Exported); t != nil {
			return l.resolve(t)
		}
	}
	return nil
}

func (l *linker) export(m *module, name string) *place {
	p := l.listedExport(m, name)
	if m.code != nil {
		p = withCode(p, l.listedExport(m.code, name))
	}
	for _, variant := range m.variants {
		p = withCode(p, l.listedExport(variant, name))
	}
	return p
}

func (l *linker) listedExport(m *module, name string) *place {
	if p := l.ownExport(m, name); p != nil {
		return p
	}
	var elsewhere starred
	commonJS := false
	for _, u := range m.units {
		stars := l.entry(u.path, u.prefix+ir.Whole)
		commonJS = commonJS || stars != nil && stars.Has(ir.CommonJS)
		if stars == nil || len(stars.Kids) == 0 || name == "default" {
			continue
		}
		elsewhere = findStarred(l.host, u, name)
		if elsewhere.unit.path != "" {
			if p := l.ownExport(&module{units: []unit{elsewhere.unit}}, name); p != nil {
				return p
			}
		}
	}
	if assigned := l.ownExport(m, ir.Assigned); assigned != nil {
		if name == "default" {
			return assigned
		}
		if p := l.within(assigned, name); p != unsure {
			return p
		}
	}
	switch {
	case name == "default" && commonJS:
		return &place{module: m}
	case m.pkg != "":
		return inPackage(m, name)
	case elsewhere.pkg != "":
		return inPackage(&module{pkg: elsewhere.pkg}, name)
	case elsewhere.missing != "":
		return &place{reason: fmt.Sprintf("%s does not export %q, unless it comes from %s", m.name, name, elsewhere.missing)}
	}
	return &place{reason: fmt.Sprintf("%s does not export %q", m.name, name), missing: true}
}

// within resolves the second half of a qualified name.
func (l *linker) within(left *place, name string) *place {
	switch {
	case left.module != nil:
		if !l.budget.Descend(2 * maxDepth) {
			return circular
		}
		defer l.budget.Leave()
		return l.export(left.module, name)
	case left.typ != nil && left.typ.kind == packageKind:
		return inPackage(left.typ.module, name)
	case left.pkg != "" && left.symbol == nil || left == platform:
		return left
	case left.reason != "":
		return unsure
	case left.symbol != nil:
		if p := l.inNamespace(left.symbol, name); p != nil {
			return p
		}
	}
	outer := l.watch()
	m := l.member(l.valueAt(left), name)
	own := l.since(outer)
	switch {
	case m.export != nil:
		return m.export
	case m.typ == nil || m.proof == doubted && len(m.declarations) == 0:
		return unsure
	}
	return &place{declarations: m.declarations, typ: m.typ, unproven: m.proof != proven || own != 0}
}

// inNamespace returns nil when no namespace or enum of the symbol declares the name.
func (l *linker) inNamespace(symbol *term.Term, name string) *place {
	var merged *term.Term
	for _, declaration := range symbol.Kids {
		if declaration.Op != ir.Namespace {
			continue
		}
		for _, kid := range l.candidates(declaration, name) {
			switch {
			case kid.Name != name:
			case kid.Op == ir.Prop:
				return l.resolve(kid.Kids[0])
			case merged == nil:
				merged = kid
			default:
				both := *merged
				both.Kids = append(merged.Kids[:len(merged.Kids):len(merged.Kids)], kid.Kids...)
				merged = &both
			}
		}
	}
	if merged == nil {
		return nil
	}
	return l.resolve(merged)
}

// additions returns the interfaces that `declare module` blocks merge into a symbol.
func (l *linker) additions(symbol *term.Term) (all []*term.Term) {
	all = slices.Clip(l.globalAdditions(symbol))
	if symbol.Text == "" {
		return all
	}
	provided := ir.AugmentName(symbol.Name)
	for _, path := range l.host.Providers(provided) {
		pairs := l.entry(path, provided)
		for i := 0; pairs != nil && i+1 < len(pairs.Kids); i += 2 {
			if addition := l.resolve(pairs.Kids[i+1]).symbol; addition != nil && addition != symbol &&
				l.resolve(pairs.Kids[i]).symbol == symbol {
				all = append(all, addition)
			}
		}
	}
	return all
}
