package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

func typeOnly(nodes ...*node) term.UseFlags {
	for _, n := range nodes {
		if n.Has(syntax.TypeOnly) {
			return term.TypeOnly
		}
	}
	return 0
}

// clauseFlags returns the flags of the import that an import or export statement performs.
func clauseFlags(n *node) term.UseFlags {
	if n.Has(syntax.Bare) || n.List == nil && !n.Has(syntax.TypeOnly) {
		return term.SideEffect
	}
	for s := n.List; s != nil; s = s.Next {
		if typeOnly(n, s) == 0 {
			return 0
		}
	}
	return term.TypeOnly
}

// origin returns the name that an import or export specifier has in the other module, and the node to report it at.
func (w *walker) origin(s *node) (string, *node) {
	switch {
	case s.Has(syntax.Star):
		return ir.Whole, s.Name
	case s.Has(syntax.Default):
		return "default", s.Name
	}
	return w.tree.Value(s.Expr), s.Expr
}

func (w *walker) importDeclaration(n *node) {
	specifier := w.tree.Value(n.Expr)
	if specifier == "" {
		return
	}
	w.load(n.Expr, clauseFlags(n))
	for s := n.List; s != nil; s = s.Next {
		if !s.Name.Is(syntax.Ident) {
			continue
		}
		name, at := w.origin(s)
		b := w.declare(w.tree.Value(s.Name), anyMeaning)
		b.alias, b.flags = w.imported(specifier, name, 0), typeOnly(n, s)
		w.nameImported(b, at)
		if name == ir.Whole || at.Start != s.Name.Start {
			w.explain(s.Name)
		}
	}
}

// nameImported records the use of an export by an import clause, or by its CommonJS equivalent.
func (w *walker) nameImported(b *binding, at *node) {
	if b.alias.Name != ir.Whole {
		w.imports = append(w.imports, importedName{binding: b, use: len(w.refs.Uses)})
		w.use(b.alias, at, kb.ViaImport, b.flags)
	}
}

func (w *walker) hoistImportEquals(n *node) {
	b := w.declare(w.tree.Value(n.Name), anyMeaning)
	b.flags = typeOnly(n)
	if n.Expr.Is(syntax.String) {
		b.alias = w.imported(w.tree.Value(n.Expr), ir.Whole, ir.Require)
		w.load(n.Expr, ir.Required|b.flags)
		w.nameVariable(b, n.Name)
	} else {
		w.explain(n.Name)
		b.alias = w.term(ir.Unknown)
		b.flags = b.flags | ir.Named | term.Tentative
	}
}

func (w *walker) importEquals(n *node, c *container) {
	b := w.lookup(w.tree.Value(n.Name), anyMeaning)
	if b == nil || b.alias == nil || c == nil {
		return
	}
	if !n.Expr.Is(syntax.String) {
		*b.alias = *w.qualified(n.Expr, anyMeaning, kb.ViaImport, 0)
	}
	switch {
	case !n.Has(syntax.Exported):
	case c.unit != nil:
		w.export(b.name, b.alias)
	default:
		c.body.Kids = append(c.body.Kids, w.named(ir.Prop, b.name, b.alias))
	}
}

func (w *walker) export(name string, t *term.Term) {
	entry := w.entry(w.unit, name)
	if entry.Kids[ir.Exported] == w.unknown {
		w.unit.exports = append(w.unit.exports, name)
	}
	entry.Kids[ir.Exported] = t
}

// exportBinding exports a binding under a name, which need not be its own.
func (w *walker) exportBinding(name string, b *binding) {
	b.used = true
	if b.home != nil {
		w.export(name, b.term)
		e := w.entityAt(b.symbol.Text)
		e.meta.Exported = true
		e.meta.Default = e.meta.Default || name == "default"
	} else {
		w.export(name, w.termOf(b))
	}
}

// nameExported records the name of a binding in an export. A module does not depend on its own declarations.
func (w *walker) nameExported(b *binding, at *node, flags term.UseFlags) {
	switch {
	case b.alias != nil:
		w.use(b.alias, at, kb.ViaReexport, flags|b.flags)
	case b.home != nil:
		w.use(b.term, at, kb.ViaReexport, flags|ir.Named|term.SiteOnly)
	}
}

func (w *walker) exportDeclaration(n *node, c *container) {
	specifier := w.tree.Value(n.Expr)
	if c == nil || n.Expr != nil && specifier == "" {
		return
	}
	if n.Expr != nil {
		w.load(n.Expr, clauseFlags(n)|term.Reexport)
	}
	for s := n.List; s != nil; s = s.Next {
		name, at := w.origin(s)
		var t *term.Term
		var local *binding
		if n.Expr != nil {
			t = w.imported(specifier, name, 0)
			if name != ir.Whole {
				w.use(t, at, kb.ViaReexport, typeOnly(n, s))
			}
		} else {
			local = w.lookup(name, anyMeaning)
			if local == nil {
				continue
			}
			t = w.termOf(local)
			w.nameExported(local, at, typeOnly(n, s))
		}
		if s.Name != nil && (name == ir.Whole || at.Start != s.Name.Start) {
			w.explain(s.Name)
		}
		switch as := w.tree.Value(s.Name); {
		case c.unit == nil:
			c.body.Kids = append(c.body.Kids, w.named(ir.Prop, as, t))
		case s.Name == nil:
			w.unit.stars.Kids = append(w.unit.stars.Kids, t)
		case local != nil:
			w.exportBinding(as, local)
		default:
			w.export(as, t)
		}
	}
}

// exportValue handles "export default value" and "export = value".
func (w *walker) exportValue(n *node, c *container) {
	if c == nil || c.unit == nil {
		w.expr(n.Expr, nil)
	} else if n.Has(syntax.Default) {
		w.exportExpression("default", "default", n, n.Expr, c)
	} else {
		w.exportExpression(ir.Assigned, "default", n, n.Expr, c)
	}
}

// exportExpression exports a value. A bare name exports what it names; anything
// else is a declaration, and becomes an entity called entityName.
func (w *walker) exportExpression(name, entityName string, statement, value *node, c *container) {
	value = w.uncastName(value)
	if inner := unwrap(value); inner.Is(syntax.Ident) {
		if b := w.lookup(w.tree.Value(inner), anyMeaning); b != nil {
			w.nameExported(b, inner, 0)
			w.exportBinding(name, b)
			return
		}
	}
	if source := w.moduleValue(value); source != nil {
		w.renamed = uncast(value)
		w.expr(value, nil)
		w.export(name, source)
		return
	}
	// The entity's name is not in scope, but a declaration that is in scope may have the same name.
	b := w.lookup(entityName, anyMeaning)
	if b == nil || b.home != c {
		mark := w.open()
		b = w.declareIn(c, entityName, 0)
		w.close(mark)
	}
	e := w.declareEntity(b, statement, statement, valueKind(value, "const"))
	w.signVariable(e, statement, statement, value)
	previous := w.newUser(e.Key, false)
	w.define(b, w.term(ir.Variable, w.initializer(value, nil, e)))
	w.user = previous
	w.exportBinding(name, b)
}
