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
