package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// expr records the uses in an expression, which may be absent, and returns the term
// of its type. context is the type that it is expected to have, or nil.
func (w *walker) expr(n *node, context *term.Term) *term.Term {
	if n == nil {
		return w.unknown
	}
	switch n.Kind {
	case syntax.Ident, syntax.Member, syntax.Index:
		return w.operand(n, kb.ViaUse, 0)
	case syntax.This:
		return w.narrowedType(nil, n, w.this)
	case syntax.Super:
		return w.super
	case syntax.String, syntax.Template:
		w.noteString(n)
		w.each(n.List)
		return w.text
	case syntax.Number:
		return w.number
	case syntax.Boolean:
		return w.boolean
	case syntax.Null, syntax.Hole:
		return w.void
	case syntax.Regex:
		w.noteString(n)
		return w.some
	case syntax.Meta:
		return w.opaque
	case syntax.Array:
		return w.arrayLiteral(n, context)
	case syntax.Object:
		return w.object(n, context, nil)
	case syntax.Paren:
		return w.expr(n.Expr, context)
	case syntax.Spread:
		if informative(context) {
			return w.term(ir.Spread, w.expr(n.Expr, w.arrayOf(context)))
		}
		return w.term(ir.Spread, w.expr(n.Expr, nil))
	case syntax.FunctionExpr, syntax.Arrow, syntax.Method:
		return w.functionExpression(n, context)
	case syntax.ClassExpr:
		return w.classExpression(n, nil)
	case syntax.Call, syntax.New:
		return w.call(n)
	case syntax.ImportCall:
		return w.importCall(n)
	case syntax.Element:
		return w.element(n)
	}
	return w.operation(n, context)
}

func (w *walker) operation(n *node, context *term.Term) *term.Term {
	switch n.Kind {
	case syntax.Instantiation:
		t := w.expr(n.Expr, nil)
		w.types(ir.List, n.Head)
		return t
	case syntax.Unary, syntax.InstanceOf:
		w.expr(n.Expr, nil)
		w.expr(n.List, nil)
		return w.some
	case syntax.Await:
		return w.derive(ir.Await, w.expr(n.Expr, context))
	case syntax.Yield:
		return w.yield(n)
	case syntax.Binary:
		return w.binary(n, context)
	case syntax.Assign:
		return w.assignment(n)
	case syntax.Conditional:
		mark := len(w.narrowed)
		_, yes, no := w.condition(n.Expr, nil)
		w.narrow(yes)
		first := w.expr(n.List, context)
		w.narrowed = w.narrowed[:mark]
		w.narrow(no)
		second := w.expr(n.List.Next, context)
		w.narrowed = w.narrowed[:mark]
		return w.oneOf(w.alternative([]*term.Term{first}, second))
	case syntax.As:
		if n.Type == nil {
			defer w.freeze()()
			return w.part(n.Expr, context)
		}
		t := w.typ(n.Type)
		w.expr(n.Expr, t)
		return t
	case syntax.Satisfies:
		return w.expr(n.Expr, w.typ(n.Type))
	}
	return w.unknown
}

func (w *walker) each(list *node) {
	for n := list; n != nil; n = n.Next {
		w.expr(n, nil)
	}
}

// operand lowers an expression. If it ends in a name, the use of that name is recorded with the given via and flags.
func (w *walker) operand(n *node, via kb.Via, flags term.UseFlags) *term.Term {
	n = unwrap(n)
	switch {
	case n.Is(syntax.Ident):
		return w.reference(n, valueMeaning, via, flags)
	case n.Is(syntax.Member):
		if !w.typed {
			if name := w.exportTarget(n); name != "" && name != ir.Assigned {
				return w.ownExport(n, name, via, flags)
			}
		}
		receiver := w.operand(n.Expr, kb.ViaUse, term.Receiver)
		return w.narrowedType(nil, n, w.access(receiver, w.tree.Value(n.Name), n, via, flags))
	case n.Is(syntax.Call) && w.isRequire(n):
		return w.required(n, via, flags)
	case n.Is(syntax.Index):
		if n.List.Is(syntax.String) {
			return w.access(w.operand(n.Expr, kb.ViaUse, term.Receiver), w.tree.Value(n.List), n.List, via, flags)
		}
		// A computed call such as handlers[name]() gives no edge to a member.
		receiver := w.expr(n.Expr, nil)
		key := w.key(n.List)
		if receiver.Op == ir.Opaque || receiver.Op == ir.Unknown {
			return receiver
		}
		return w.term(ir.Index, receiver, key)
	}
	return w.expr(n, nil)
}

// access lowers the member of a receiver, and records its use. A member of an opaque receiver stays unexplained.
func (w *walker) access(receiver *term.Term, name string, at *node, via kb.Via, flags term.UseFlags) *term.Term {
	if name == "" {
		return w.unknown
	}
	if name[0] == '#' && !informative(receiver) {
		if b := w.lookup(name, valueMeaning); b != nil {
			receiver = b.term
		}
	}
	if receiver.Op == ir.Opaque {
		return receiver
	}
	t := w.named(ir.Member, name, receiver)
	w.use(t, at, via, flags)
	if receiver.Op == ir.Unknown && via != kb.ViaCall {
		return receiver
	}
	return t
}

// takesContext reports whether an expression is contextually typed: whether its expected type
// can affect what is inside it.
func takesContext(n *node) bool {
	if n == nil {
		return false
	}
	switch n.Kind {
	case syntax.Arrow,
		syntax.FunctionExpr,
		syntax.Object,
		syntax.Array,
		syntax.Paren,
		syntax.Conditional,
		syntax.Binary,
		syntax.Await,
		syntax.Spread,
		syntax.As:
		return true
	}
	return false
}

func (w *walker) call(n *node) *term.Term {
	if w.isRequire(n) {
		return w.required(n, kb.ViaUse, 0)
	} else if w.isImportCall(n) {
		return w.importCall(n)
	}
	if w.tests.enabled && n.Kind == syntax.Call && w.testCall(n) {
		return w.opaque
	}
	if n.Kind == syntax.Call && w.stepCall(n) {
		return w.opaque
	}
	w.wireCall(n)
	var callee *term.Term
	switch {
	case n.Kind == syntax.New:
		callee = w.operand(n.Expr, kb.ViaNew, 0)
	case n.Expr.Kind == syntax.Super:
		callee = w.super
		if callee.Op == ir.Extends {
			callee = callee.Kids[0]
		}
	default:
		callee = w.operand(n.Expr, kb.ViaCall, 0)
	}
	t := w.sized(ir.Call, n.List, callee, w.types(ir.List, n.Head))
	known := callee.Op != ir.Opaque && callee.Op != ir.Unknown
	if n.Kind == syntax.New || n.Expr.Kind == syntax.Super {
		t.Flags = ir.Construct
		if known && (callee.Op != ir.Global || Library()[callee.Name] == nil) {
			w.use(t, n.Expr, kb.ViaNew, 0)
			if use := &w.refs.Uses[len(w.refs.Uses)-1]; !dotted(use.Name) {
				use.Name = "new"
			}
		}
	}
	for argument, i := n.List, 0; argument != nil; argument, i = argument.Next, i+1 {
		switch {
		case !takesContext(argument):
			t.Kids = append(t.Kids, w.key(argument))
		case known:
			t.Kids = append(t.Kids, w.expr(argument, w.nth(ir.ArgOf, i, t)))
		default:
			w.expr(argument, nil)
		}
	}
	if !known {
		return callee
	}
	return t
}

func (w *walker) binary(n *node, context *term.Term) *term.Term {
	switch n.Op {
	case syntax.And, syntax.Or, syntax.Coalesce:
		t, _, _ := w.logical(n, context)
		return t
	case syntax.Comma:
		last := n.List
		for ; last.Next != nil; last = last.Next {
			w.expr(last, nil)
		}
		return w.expr(last, context)
	}
	w.each(n.List)
	return w.some
}

func (w *walker) assignment(n *node) *term.Term {
	target := unwrap(n.Name)
	if target.Is(syntax.Object) || target.Is(syntax.Array) {
		t := w.expr(n.Expr, nil)
		w.unpack(target, t)
		return t
	}
	if field := w.assignedField(n); field != nil {
		return field
	}
	b := w.variableAt(target)
	// The value is read while the target still has its narrowed type.
	var t *term.Term
	if !takesContext(n.Expr) {
		t = w.expr(n.Expr, nil)
	}
	w.forget(b, target)
	expected := w.expr(target, nil)
	if t == nil {
		if b != nil && b.evolving {
			expected = nil
		}
		t = w.expr(n.Expr, expected)
	}
	if n.Op != syntax.Equals && n.Op != syntax.LogicalAssign {
		return w.some
	}
	w.assigned(target, t)
	return t
}

// variableAt returns the binding that an expression is the name of, if any.
func (w *walker) variableAt(n *node) *binding {
	if !n.Is(syntax.Ident) {
		return nil
	}
	return w.lookup(w.tree.Value(n), valueMeaning)
}

// assigned adds a type to those of a variable that was declared without one.
func (w *walker) assigned(target *node, t *term.Term) {
	b := w.variableAt(target)
	switch {
	case b == nil || !b.evolving || t == w.void:
	case len(b.symbol.Kids) < maxAlternatives:
		w.define(b, w.term(ir.Variable, t))
	case len(b.symbol.Kids) == maxAlternatives:
		w.define(b, w.term(ir.Variable, w.unknown))
	}
}
