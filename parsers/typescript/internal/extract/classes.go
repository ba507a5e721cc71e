package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// owner is a class, an interface or an object type whose members are being walked.
type owner struct {
	entity  *entity    // nil when its members are not entities
	members *term.Term // an Object
	bases   *term.Term // for the instances of a JavaScript function, the List that takes their bases
	merges  bool       // it may merge with an interface elsewhere, so a member may repeat one of that
	derived bool       // it extends or implements something
	// named holds, in JavaScript, the names of the instance members so far. An assignment to another declares it.
	named map[string]bool

	// What "this" and "super" are, in instance and in static members.
	this, static, super, staticSuper *term.Term
}

func (w *walker) classExpression(n *node, e *entity) *term.Term {
	mark := w.open()
	w.explain(n.Name)
	b := w.declare(w.tree.Value(n.Name), valueMeaning|typeMeaning)
	w.define(b, w.class(n, w.termOf(b), &owner{entity: e}))
	w.close(mark)
	return b.term
}

// class lowers a class or an interface. name is the term by which code refers to it.
func (w *walker) class(n *node, name *term.Term, o *owner) *term.Term {
	w.decorators(n.Head)
	defer w.wireClass(n, o.entity)()
	mark := w.open()
	t := w.term(ir.Class, w.typeParameters(n.Head), w.term(ir.List), w.term(ir.List), w.sized(ir.Object, n.List))
	self := w.term(ir.TypeRef, name)
	self.Kids = append(self.Kids, t.Kids[ir.TypeParams].Kids...)
	o.members = t.Kids[ir.Members]
	o.derived = n.Type != nil
	o.this, o.static = w.term(ir.This, self), name
	o.super, o.staticSuper = w.unknown, w.unknown
	w.declarePrivates(n.List, o)
	erased := w.erased
	if n.Kind == syntax.Interface {
		t.Op = ir.Interface
		w.erased++
	}
	for base := n.Type; base != nil; base = base.Next {
		w.heritage(t, base, o)
	}
	w.angularComponent(n.Head, self)
	w.expectFields(o, n.List)
	w.members(n.List, o)
	w.erased = erased
	w.close(mark)
	return t
}

// declarePrivates declares the #names of a class in the current scope.
// Such a name means that class's member, whatever stands before the dot.
func (w *walker) declarePrivates(members *node, o *owner) {
	for m := members; m != nil; m = m.Next {
		if !m.Name.Is(syntax.Ident) || w.tree.Source[m.Name.Start] != '#' {
			continue
		}
		b := w.declare(w.tree.Value(m.Name), valueMeaning)
		b.term = o.this
		if m.Has(syntax.Static) {
			b.term = o.static
		}
		b.field = w.named(ir.Member, b.name, b.term)
	}
}

func (w *walker) heritage(class *term.Term, base *node, o *owner) {
	list := class.Kids[ir.Bases]
	via := kb.ViaExtends
	if base.Kind == syntax.Implements {
		list = class.Kids[ir.Implemented]
		via = kb.ViaImplements
	} else if class.Op == ir.Class {
		o.staticSuper = w.operand(base.Expr, via, 0)
		o.super = w.withArguments(ir.Extends, o.staticSuper, base.Head)
		list.Kids = append(list.Kids, o.super)
		return
	}
	w.erased++
	list.Kids = append(list.Kids, w.withArguments(ir.TypeRef, w.qualified(base.Expr, typeMeaning, via, 0), base.Head))
	w.erased--
}

func (w *walker) decorators(list *node) {
	for n := list; n != nil; n = n.Next {
		if n.Kind == syntax.Decorator {
			w.operand(n.Expr, kb.ViaCall, 0)
		}
	}
}

func (w *walker) members(list *node, o *owner) {
	this := w.this
	super := w.super
	user := w.user
	defer w.enterOwner(o)()
	for m := list; m != nil; m = m.Next {
		w.this, w.super = o.this, o.super
		if m.Has(syntax.Static) {
			w.this, w.super = o.static, o.staticSuper
		}
		switch {
		case m.Kind == syntax.CallSignature:
			o.add(w.signature(m, nil, w.this))
		case m.Kind == syntax.IndexSignature:
			for key := m.List; key != nil; key = key.Next {
				w.explain(key.Name)
				w.typ(key.Type)
			}
			o.add(w.term(ir.Indexer, w.typ(m.Type)))
		case m.Name == nil:
			w.statement(m.Expr, nil)
		default:
			w.member(m, o)
		}
		w.user = user
	}
	w.this, w.super = this, super
}

func (o *owner) add(member *term.Term) { o.members.Kids = append(o.members.Kids, member) }

// memberName returns the name of a member. A computed name that is a string literal counts as that string.
// A name such as [Symbol.iterator] keeps its brackets, and any other computed name is "".
func (w *walker) memberName(name *node) string {
	if !name.Is(syntax.Computed) {
		return w.tree.Value(name)
	}
	if name.Expr.Is(syntax.String) {
		return w.tree.Value(name.Expr)
	}
	if text := w.tree.Text(name.Expr); len(text) <= 80 && dotted(text) && !strings.ContainsAny(text, "+-?") {
		return "[" + text + "]"
	}
	return ""
}

// newProp begins a member. If the member is an entity, it becomes the user of the uses that follow.
func (w *walker) newProp(m, name *node, kind string, parent *entity) (*term.Term, *entity) {
	prop := w.named(ir.Prop, w.memberName(name), w.unknown)
	if m.Has(syntax.Static) {
		prop.Flags |= ir.Static
	}
	if m.Has(syntax.Optional) {
		prop.Flags |= ir.Optional
	}
	var e *entity
	if parent != nil && prop.Name != "" {
		e = w.memberEntity(parent, prop.Name, m, name, kind)
		prop.Text = e.fragment
		w.newUser(e.Key, false)
	}
	if name.Is(syntax.Computed) {
		w.expr(name.Expr, nil)
	}
	return prop, e
}

func memberKind(m *node) string {
	switch {
	case m.Has(syntax.Getter | syntax.Setter):
		return "accessor"
	case m.Kind == syntax.Method:
		return "method"
	}
	return "property"
}

func (w *walker) member(m *node, o *owner) {
	kind := memberKind(m)
	if kind == "method" && !m.Has(syntax.Static) && w.tree.Value(m.Name) == "constructor" {
		kind = "constructor"
	}
	if !o.merges {
		w.explain(m.Name)
	}
	prop, e := w.newProp(m, m.Name, kind, o.entity)
	if kind != "constructor" {
		w.overrides(prop, m, o)
	}
	w.decorators(m.Head)
	w.wireMember(m, prop, e, o)
	switch {
	case kind == "constructor":
		prop.Flags |= ir.Construct
		w.constructor(prop, m, o)
	case m.Kind == syntax.Method:
		w.method(prop, m, nil, w.this)
	case m.Type != nil:
		prop.Kids[0] = w.typ(m.Type)
		w.expr(m.Expr, prop.Kids[0])
	case m.Has(syntax.Readonly) && isLiteral(m.Expr):
		prop.Kids[0] = w.key(m.Expr)
	default:
		prop.Kids[0] = w.expr(m.Expr, nil)
	}
	if e != nil && m.Kind == syntax.Method {
		w.sign(e, m)
	} else if e != nil {
		w.signVariable(e, m, m, m.Expr)
	}
	// The signature of an implementation is hidden by the overloads before it.
	if all := o.members.Kids; len(all) > 0 && m.Expr != nil && prop.Has(ir.Method) {
		if last := all[len(all)-1]; last.Name == prop.Name && last.Flags&^ir.Optional == prop.Flags&^ir.Optional {
			return
		}
	}
	o.add(prop)
}

// overrides records a use that linking resolves to the members of the same name in the owner's base types.
func (w *walker) overrides(prop *term.Term, m *node, o *owner) {
	if !o.derived || prop.Name == "" || prop.Name[0] == '#' {
		return
	}
	t := w.named(ir.Member, prop.Name, o.static)
	t.Flags = prop.Flags & ir.Static
	if prop.Text == "" { // the member of a local class is no entity, and what holds the class overrides nothing
		w.use(t, m.Name, kb.ViaOverrides, term.SiteOnly)
	} else {
		w.use(t, m.Name, kb.ViaOverrides, 0)
	}
}

// method gives a method or an accessor its type.
func (w *walker) method(prop *term.Term, m *node, context, this *term.Term) {
	signature := w.signature(m, context, this)
	switch params := signature.Kids[ir.Params].Kids; {
	case m.Has(syntax.Getter):
		prop.Kids[0] = signature.Kids[ir.Result]
	case !m.Has(syntax.Setter):
		prop.Kids[0] = signature
		prop.Flags |= ir.Method
	case len(params) > 0:
		prop.Kids[0] = params[0].Kids[0]
	}
}

func (w *walker) constructor(prop *term.Term, m *node, o *owner) {
	f := &function{}
	signature := w.lowerFunction(m, nil, w.this, f)
	signature.Kids[ir.Result] = w.void
	prop.Kids[0] = signature
	prop.Flags |= ir.Method

	for _, p := range f.parameters {
		field, e := w.newProp(p.node, p.node.Name, "property", o.entity)
		field.Kids[0] = p.typ
		o.add(field)
		if e == nil {
			continue
		}
		w.signVariable(e, p.node, p.node, p.node.Expr)
		w.result.Wiring.Enter(e.Key, "whoever constructs its class passes it")
		w.overrides(field, p.node, o)
		for _, use := range w.refs.Uses[p.firstUse:p.endUse] {
			use.User = w.user
			w.refs.Uses = append(w.refs.Uses, use)
		}
	}
}
