package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// JavaScript declares members by assigning to them: this.x = …, F.prototype.x = … and F.x = ….

// additions holds what assignments may add members to.
type additions struct {
	// current is the class or constructor function whose code is being walked, if any.
	current *owner
	// instances and statics hold the members that have been added to top-level declarations.
	instances, statics map[*binding]*owner
}

// expectFields lets assignments to "this" declare the members that a JavaScript class does not list.
func (w *walker) expectFields(o *owner, members *node) {
	if w.typed {
		return
	}
	o.named = map[string]bool{}
	for m := members; m != nil; m = m.Next {
		if m.Name != nil && !m.Has(syntax.Static) {
			o.named[w.memberName(m.Name)] = true
		}
	}
}

// enterOwner begins the members of an owner, and returns the function that ends them.
func (w *walker) enterOwner(o *owner) (leave func()) {
	outer := w.added.current
	w.added.current = o
	return func() { w.added.current = outer }
}

// assignedField lowers the first "this.x = …" of a member that is not declared otherwise, and returns the value's type.
// It returns nil for any other assignment.
func (w *walker) assignedField(n *node) *term.Term {
	o := w.added.current
	target := n.Name
	if o == nil || o.named == nil || w.this != o.this || n.Op != syntax.Equals {
		return nil
	}
	if !target.Is(syntax.Member) || !target.Expr.Is(syntax.This) || !target.Name.Is(syntax.Ident) {
		return nil
	}
	if o.named[w.tree.Value(target.Name)] {
		return nil
	}
	// The value is computed by the function that holds the assignment, which therefore stays its user.
	user := w.user
	prop := w.addMember(o, n, target.Name, n.Expr)
	w.user = user
	w.use(w.named(ir.Member, prop.Name, o.this), target, kb.ViaUse, 0)
	prop.Flags |= ir.Added
	prop.Kids[0] = w.expr(n.Expr, nil)
	return prop.Kids[0]
}

// addMember declares a member by an assignment or a property, and makes it the user of the uses that follow.
func (w *walker) addMember(o *owner, declaration, name, value *node) *term.Term {
	kind := "property"
	if valueKind(value, "") == "function" {
		kind = "method"
	}
	prop, e := w.newProp(declaration, name, kind, o.entity)
	if o.named != nil {
		o.named[prop.Name] = true
	}
	if e != nil {
		w.signVariable(e, declaration, declaration, value)
	}
	o.add(prop)
	return prop
}

// namedFunction lowers a function that is declared under a name. In JavaScript, one that is named like a class is
// taken for a constructor, so its "this" is an instance.
func (w *walker) namedFunction(n *node, b *binding, e *entity) *term.Term {
	if n.Kind == syntax.Function {
		w.termOf(b)
	}
	if w.typed || b.name == "" || b.name[0] < 'A' || b.name[0] > 'Z' || !assignsToThis(n.Expr) {
		return w.signature(n, nil, w.unknown)
	}
	o := w.instancesOf(b, e)
	defer w.enterOwner(o)()
	signature := w.signature(n, nil, o.this)
	constructor := w.term(ir.Prop, signature)
	constructor.Flags = ir.Construct | ir.Method
	o.add(constructor)
	return signature
}

// assignsToThis reports whether a body has a statement such as this.x = 1, outside any nested block.
func assignsToThis(body *node) bool {
	if !body.Is(syntax.Block) {
		return false
	}
	for n := body.List; n != nil; n = n.Next {
		if n.Kind == syntax.Assign && n.Name.Is(syntax.Member) && n.Name.Expr.Is(syntax.This) {
			return true
		}
	}
	return false
}

// instancesOf returns the owner of what is added to the instances of a function or a class.
func (w *walker) instancesOf(b *binding, e *entity) *owner {
	if o := w.added.instances[b]; o != nil {
		return o
	}
	name := w.termOf(b)
	class := w.term(ir.Class, w.empty, w.term(ir.List), w.empty, w.term(ir.Object))
	w.define(b, class)
	o := &owner{
		entity: e, members: class.Kids[ir.Members], bases: class.Kids[ir.Bases], named: map[string]bool{},
		this: w.term(ir.This, w.term(ir.TypeRef, name)), static: name,
	}
	if w.added.instances == nil {
		w.added.instances = map[*binding]*owner{}
	}
	w.added.instances[b] = o
	return o
}

// staticsOf returns the owner of what is added to a function, a class or an object itself.
func (w *walker) staticsOf(b *binding, e *entity) *owner {
	if o := w.added.statics[b]; o != nil {
		return o
	}
	o := &owner{entity: e, members: w.term(ir.Object), this: b.term}
	w.define(b, o.members)
	if w.added.statics == nil {
		w.added.statics = map[*binding]*owner{}
	}
	w.added.statics[b] = o
	return o
}

// extensible returns the declaration of the container that n names, if it stands above. Otherwise it returns nil.
func (w *walker) extensible(n *node, c *container) (*binding, *entity) {
	b := w.variableAt(n)
	if b == nil || b.home != c || b.alias != nil || w.entityAt(b.symbol.Text).Spans == nil {
		return nil, nil
	}
	w.reference(n, valueMeaning, kb.ViaUse, term.SiteOnly)
	return b, w.entityAt(b.symbol.Text)
}

// extended returns the owner that members of n belong to, where n is X or X.prototype. It returns nil for anything else.
func (w *walker) extended(n *node, c *container) *owner {
	if n.Is(syntax.Member) && w.isName(n.Name, "prototype") {
		if b, e := w.extensible(n.Expr, c); b != nil {
			w.explain(n.Name)
			return w.instancesOf(b, e)
		}
	} else if b, e := w.extensible(n, c); b != nil {
		return w.staticsOf(b, e)
	}
	return nil
}

// addedMember walks a top-level statement that adds members or a base to a declaration, and reports whether n is one.
func (w *walker) addedMember(n *node, c *container) bool {
	if n.Kind == syntax.Call && !w.typed {
		return w.addingCall(n, c)
	}
	if n.Kind != syntax.Assign || n.Op != syntax.Equals || !n.Name.Is(syntax.Member) {
		return false
	}
	target := n.Name
	if w.isExpando(n, c) {
		w.expando(n)
		return true
	}
	if w.typed {
		return false
	}
	if w.isName(target.Name, "prototype") {
		o := w.extended(target, c)
		if o != nil {
			w.mixIn(o, n.Expr)
		}
		return o != nil
	}
	if w.isName(target.Name, "constructor") || target.Expr.Is(syntax.Ident) && valueKind(n.Expr, "") == "" {
		return false
	}
	o := w.extended(target.Expr, c)
	if o != nil {
		w.addValue(o, n, target.Name, n.Expr)
	}
	return o != nil
}

// isExpando reports whether an assignment gives a function of the container a member that is no entity,
// as Menu.Item = Item does. In JavaScript, a function or a class that is written in place is an entity.
func (w *walker) isExpando(n *node, c *container) bool {
	b := w.variableAt(n.Name.Expr)
	if b == nil || b.home != c || b.annotated || w.isName(n.Name.Name, "prototype") {
		return false
	}
	kind := w.entityAt(b.symbol.Text).meta.Kind
	return w.typed && kind == "function" || !w.typed && kind != "" && valueKind(n.Expr, "") == ""
}

func (w *walker) expando(n *node) {
	b := w.variableAt(n.Name.Expr)
	prop := w.named(ir.Prop, w.tree.Value(n.Name.Name), w.expr(n, nil))
	prop.Flags = ir.Added
	w.staticsOf(b, w.entityAt(b.symbol.Text)).add(prop)
}

// addValue declares a member and walks its value.
func (w *walker) addValue(o *owner, declaration, name, value *node) {
	user := w.user
	defer w.enterOwner(o)()
	if o.bases != nil { // an object, unlike a prototype, may have a type that declares the member
		w.explain(name)
	}
	prop := w.addMember(o, declaration, name, value)
	w.overrides(prop, &node{Name: name}, o)
	switch {
	case value.Is(syntax.Method):
		w.method(prop, value, nil, o.this)
	case value.Is(syntax.FunctionExpr):
		prop.Kids[0] = w.functionWithThis(value, nil, o.this)
	default:
		prop.Kids[0] = w.expr(value, nil)
	}
	w.user = user
}

// mixIn adds to a prototype the members of an object literal. Any other value becomes its base.
func (w *walker) mixIn(o *owner, value *node) {
	if w.isCallOf(value, "Object", "create") {
		w.explainPath(value.Expr)
		w.each(value.List.Next)
		value = value.List
	}
	if !value.Is(syntax.Object) {
		w.addBase(o, w.expr(value, nil))
		return
	}
	for p := value.List; p != nil; p = p.Next {
		switch {
		case !p.Name.Is(syntax.Ident) || w.isName(p.Name, "constructor"):
			o.add(w.objectMember(p, nil, &owner{this: o.this}))
		case p.Kind == syntax.Method:
			w.addValue(o, p, p.Name, p)
		case p.Kind == syntax.Shorthand:
			w.addValue(o, p, p.Name, p.Name)
		default:
			w.addValue(o, p, p.Name, p.Expr)
		}
	}
}

func (w *walker) addBase(o *owner, base *term.Term) {
	o.bases.Kids = append(o.bases.Kids, base)
	o.derived = true
}

// addingCall walks Object.assign(F.prototype, …), Object.setPrototypeOf(F.prototype, …) or inherits(F, Base).
func (w *walker) addingCall(n *node, c *container) bool {
	first := n.List
	if first == nil || first.Next == nil {
		return false
	}
	if w.calleeName(n) == "inherits" {
		b, e := w.extensible(first, c)
		if b == nil {
			return false
		}
		w.operand(n.Expr, kb.ViaCall, 0)
		user := w.newUser(e.Key, false)
		w.addBase(w.instancesOf(b, e), w.term(ir.Extends, w.operand(first.Next, kb.ViaExtends, 0)))
		w.user = user
		return true
	}
	if !first.Is(syntax.Member) || !w.isCallOf(n, "Object", "assign") && !w.isCallOf(n, "Object", "setPrototypeOf") {
		return false
	}
	o := w.extended(first, c)
	if o == nil {
		return false
	}
	w.explainPath(n.Expr)
	for value := first.Next; value != nil; value = value.Next {
		w.mixIn(o, value)
	}
	return true
}
