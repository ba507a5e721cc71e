package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

var declarationKinds = [...]string{
	syntax.Function: "function", syntax.Class: "class", syntax.Interface: "interface",
	syntax.Alias: "type", syntax.Enum: "enum", syntax.Namespace: "namespace",
}

// declaration walks any declaration but a variable's.
func (w *walker) declaration(n *node, c *container) {
	if n.Kind == syntax.Namespace && n.Name.Is(syntax.String) {
		w.moduleBlock(n)
		return
	}
	if n.Has(syntax.Global) {
		w.globalBlock(n)
		return
	}
	name := w.declaredName(n)
	w.explain(n.Name)
	b := w.lookup(name, meanings[n.Kind])
	if b == nil || b.depth != w.depth {
		b = w.declare(name, meanings[n.Kind])
	}
	var e *entity
	user := w.user
	if c != nil && b.home == c {
		e = w.declareEntity(b, n, n.Name, declarationKinds[n.Kind])
		e.meta.Abstract = e.meta.Abstract || n.Has(syntax.Abstract)
		w.sign(e, n)
		w.exportDeclared(b, n, e)
		w.newUser(e.Key, false)
		if n.Kind == syntax.Interface && c.unit != nil && c.unit.augments != "" && n.Name != nil {
			w.augment(b, n.Name)
		}
	}
	switch n.Kind {
	case syntax.Function:
		signature := w.namedFunction(n, b, e)
		if n.Expr == nil || !overloaded(b.symbol) {
			w.define(b, signature)
		}
	case syntax.Class, syntax.Interface:
		merges := e != nil && n.Kind == syntax.Interface && (c.global || c.merges)
		class := w.class(n, w.termOf(b), &owner{entity: e, merges: merges})
		w.define(b, class)
		if merges {
			w.noteAddedMembers(class)
			w.result.Wiring.EnterWhole(e.Key, "it may add to a type from outside the workspace")
		}
		if name == "GlobalComponents" {
			w.registerComponents(n.List)
		}
		if name == "IntrinsicElements" {
			w.provide(ir.DeclaresElements)
		}
	case syntax.Alias:
		mark := w.open()
		w.define(b, w.term(ir.Alias, w.typeParameters(n.Head), w.aliased(n.Type, e)))
		w.close(mark)
	case syntax.Enum:
		w.enum(n, b, e)
	case syntax.Namespace:
		w.namespace(n, b, e)
	}
	w.user = user
}

// overloaded reports whether a function already has a signature, which hides that of its implementation.
func overloaded(symbol *term.Term) bool {
	return symbol != nil && len(symbol.Kids) > 0 && symbol.Kids[len(symbol.Kids)-1].Op == ir.Signature
}

// exportDeclared exports a declaration that has the "export" modifier, or that stands in an ambient context.
func (w *walker) exportDeclared(b *binding, n *node, e *entity) {
	if b.home.global {
		w.provideGlobal(b)
	}
	switch c := b.home; {
	case !n.Has(syntax.Exported) && !c.ambient:
	case c.unit == nil:
		e.public = true
	case n.Has(syntax.Default):
		w.exportBinding("default", b)
	default:
		w.exportBinding(b.name, b)
	}
}

// inside returns the container of the members of a namespace or enum, or nil when it is a local.
func (w *walker) inside(b *binding, e *entity, body *term.Term) *container {
	if e == nil {
		return nil
	}
	return &container{
		key: e.Key, fragment: e.fragment + ".", name: b.term, body: body,
		ambient: b.home.ambient, merges: b.home.merges || b.home.global,
	}
}

func (w *walker) enum(n *node, b *binding, e *entity) {
	body := w.term(ir.Namespace)
	body.Flags = ir.Enum
	w.define(b, body)
	c := w.inside(b, e, body)
	mark := w.open()
	for m := n.List; m != nil; m = m.Next {
		name := w.tree.Value(m.Name)
		if name == "" {
			continue
		}
		w.explain(m.Name)
		member := w.declareIn(c, name, valueMeaning)
		user := w.user
		w.defineVariable(member, w.literal("enum", name))
		if c != nil {
			child := w.declareEntity(member, m, m.Name, "enum-member")
			child.public = true
			w.sign(child, m)
			w.newUser(child.Key, false)
		}
		w.expr(m.Expr, nil)
		w.user = user
	}
	w.close(mark)
}

// maxBlocks bounds how many blocks of one merged namespace see each other's exports.
// The work is quadratic in their number.
const maxBlocks = 64

func (w *walker) namespace(n *node, b *binding, e *entity) {
	body := w.term(ir.Namespace)
	w.define(b, body)
	c := w.inside(b, e, body)
	if c == nil {
		w.block(n.List)
		return
	}
	c.ambient = (c.ambient || n.Has(syntax.Declare)) && exportsAll(n.List)
	mark := w.open()
	for _, other := range b.blocks[:min(len(b.blocks), maxBlocks)] {
		for s := other.List; s != nil && other != n; s = s.Next {
			if s.Has(syntax.Exported) || c.ambient {
				sibling, alone := *c, *s
				sibling.body = w.term(ir.Namespace)
				alone.Next = nil
				w.hoist(&alone, &sibling)
			}
		}
	}
	w.body(n.List, c)
	w.close(mark)
}
