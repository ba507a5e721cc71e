package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// element lowers a JSX element, as a call of its component with an object of its attributes.
func (w *walker) element(n *node) *term.Term {
	component := w.tag(n.Name)
	w.tag(n.Type)
	arguments := w.types(ir.List, n.Head)
	attributes := w.sized(ir.Object, n.List)
	attributes.Flags = ir.Fresh
	var props *term.Term
	if isIntrinsic(w.tree, n.Name) {
		props = component
	} else if informative(component) {
		call := w.term(ir.Call, component, arguments, attributes)
		call.Flags = ir.Tag
		props = w.term(ir.Expected, w.nth(ir.ArgOf, 0, call), attributes)
	}
	for attribute := n.List; attribute != nil; attribute = attribute.Next {
		if t := w.attribute(attribute, props); t != nil {
			attributes.Kids = append(attributes.Kids, t)
		}
	}
	for child := n.Expr; child != nil; child = child.Next {
		if props != nil && isFunction(child) {
			w.expr(child, w.named(ir.Member, "children", props))
		} else {
			w.expr(child, nil)
		}
	}
	return w.opaque
}

// tag lowers the name in an opening or closing tag: a component, or the attributes of an element of the platform.
func (w *walker) tag(n *node) *term.Term {
	switch {
	case isIntrinsic(w.tree, n):
		return w.access(w.term(ir.Elements), w.tree.Value(n), n, kb.ViaType, term.TypeOnly)
	case n.Is(syntax.Member) || n.Is(syntax.Ident):
		return w.operand(n, kb.ViaCall, 0)
	}
	return w.opaque
}

// isIntrinsic reports whether a JSX tag names an element of the platform rather than a variable.
func isIntrinsic(tree *syntax.Tree, tag *node) bool {
	return tag.Is(syntax.Ident) && tree.Source[tag.Start] >= 'a' && tree.Source[tag.Start] <= 'z'
}

// attribute returns the Prop or the Spread that an attribute gives, or nil if the component's props are not known.
func (w *walker) attribute(n *node, props *term.Term) *term.Term {
	switch {
	case n.Kind == syntax.Spread && props != nil:
		return w.term(ir.Spread, w.expr(n.Expr, props))
	case props == nil || !n.Name.Is(syntax.Ident):
		w.expr(n.Expr, nil)
		return nil
	}
	name := w.tree.Value(n.Name)
	expected := w.sets(n.Name, name, props)
	if n.Expr == nil {
		return w.named(ir.Prop, name, w.literal("boolean", "true"))
	}
	return w.named(ir.Prop, name, w.part(n.Expr, expected))
}
