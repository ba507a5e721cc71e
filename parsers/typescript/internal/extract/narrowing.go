package extract

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// A type is narrowed by instanceof, "in", type guards, and tests of a discriminant. Assignments
// and loops do not narrow, so there a member of a union is a member of every alternative.

// narrowing is the narrowed type of a variable, or of a path such as this.a.b, within some part of the code.
type narrowing struct {
	binding *binding // the variable, or the one that the path begins with; nil for "this"
	path    string   // empty for a variable
	this    *term.Term
	typ     *term.Term // nil once an assignment has undone it
}

// maxNarrowings bounds the narrowings in force, since every reference searches their list.
const maxNarrowings = 48

func (w *walker) narrow(more []narrowing) {
	w.narrowed = append(w.narrowed, more[:min(len(more), maxNarrowings-len(w.narrowed))]...)
}

func (w *walker) narrows(entry *narrowing, b *binding, n *node) bool {
	if b != nil || entry.path == "" {
		return entry.binding == b && entry.path == ""
	}
	return entry.path == w.tree.Text(n) && entry.this == w.this && entry.binding == w.rootOf(n)
}

// rootOf returns the variable that a path begins with, if any.
func (w *walker) rootOf(n *node) *binding {
	for n.Is(syntax.Member) {
		n = n.Expr
	}
	if !n.Is(syntax.Ident) {
		return nil
	}
	return w.lookup(w.tree.Value(n), valueMeaning)
}

func (w *walker) narrowedType(b *binding, n *node, declared *term.Term) *term.Term {
	for i := len(w.narrowed) - 1; i >= 0; i-- {
		if entry := &w.narrowed[i]; entry.typ != nil && w.narrows(entry, b, n) {
			return entry.typ
		}
	}
	return declared
}

func (w *walker) forget(b *binding, n *node) {
	for i := range w.narrowed {
		if entry := &w.narrowed[i]; w.narrows(entry, b, n) {
			entry.typ = nil
		}
	}
}

// guarded returns the narrowings of a reference of type t for when a type guard holds, and for when it does not.
func (w *walker) guarded(reference *node, t, guard *term.Term, flags term.Flags, position int) (yes, no []narrowing) {
	narrow := w.term(ir.Narrow, t, guard)
	narrow.Flags, narrow.N = flags, position
	return w.tested(reference, narrow)
}

// tested returns the narrowings of a reference for when a Narrow or a Filter holds, and for when it does not.
func (w *walker) tested(reference *node, test *term.Term) (yes, no []narrowing) {
	if subject := test.Kids[0]; subject.Op == ir.Primitive ||
		test.Op == ir.Filter && (subject.Op == ir.Unknown || subject.Op == ir.Opaque) {
		return nil, nil
	}
	var entry narrowing
	reference = unwrap(reference)
	switch {
	case reference.Is(syntax.Ident):
		entry.binding = w.lookup(w.tree.Value(reference), valueMeaning)
		if entry.binding == nil {
			return nil, nil
		}
	case reference.Is(syntax.This) || reference.Is(syntax.Member) && reference.End-reference.Start < 200:
		entry.binding = w.rootOf(reference)
		entry.path = w.tree.Text(reference)
		entry.this = w.this
	default:
		return nil, nil
	}
	both := []narrowing{entry, entry}
	both[0].typ, both[1].typ = test, w.term(test.Op)
	*both[1].typ = *test
	both[1].typ.Flags |= ir.Negated
	return both[:1:1], both[1:]
}

// guardCall treats a call as a possible type guard for its first argument, or for its receiver if it has no argument.
func (w *walker) guardCall(n *node, call *term.Term, flags term.Flags) (yes, no []narrowing) {
	switch {
	case n.Kind != syntax.Call || call.Op != ir.Call:
	case n.List != nil && len(call.Kids) > 2 && !inert(call.Kids[2]):
		return w.guarded(n.List, call.Kids[2], call, flags, 1)
	case n.List == nil && n.Expr.Is(syntax.Member) && call.Kids[0].Op == ir.Member && flags == 0:
		return w.guarded(n.Expr.Expr, call.Kids[0].Kids[0], call, flags, 0)
	}
	return nil, nil
}

// assume narrows after a call of an assertion function, such as assertIsUser(value). Only functions that are named
// like assertions count. Otherwise every call would become part of the types of the code after it.
func (w *walker) assume(n *node, call *term.Term) {
	if n.Kind != syntax.Call {
		return
	}
	name := n.Expr
	if name.Kind == syntax.Member {
		name = name.Name
	}
	if text := w.tree.Text(name); len(text) > len("assert") && text[:len("assert")] == "assert" {
		yes, _ := w.guardCall(n, call, ir.Asserts)
		w.narrow(yes)
	}
}

// condition lowers an expression, and returns what is known when it is true and when it is false.
func (w *walker) condition(n *node, context *term.Term) (t *term.Term, yes, no []narrowing) {
	n = unwrap(n)
	switch {
	case n.Is(syntax.Unary) && n.Op == syntax.Not:
		_, no, yes = w.condition(n.Expr, nil)
		return w.boolean, yes, no
	case n.Is(syntax.InstanceOf):
		subject := w.expr(n.Expr, nil)
		yes, no = w.guarded(n.Expr, subject, w.expr(n.List, nil), ir.Construct, 0)
		return w.boolean, yes, no
	case n.Is(syntax.Binary) && (n.Op == syntax.And || n.Op == syntax.Or):
		return w.logical(n, context)
	case n.Is(syntax.Binary) && n.List.Next.Next == nil && (n.Op == syntax.Same || n.Op == syntax.Different):
		yes, no = w.discriminated(n.List, w.expr(n.List, nil), w.discriminant(n.List.Next))
		if n.Op == syntax.Different {
			yes, no = no, yes
		}
		return w.boolean, yes, no
	case n.Is(syntax.Binary) && n.List.Next.Next == nil && n.Op == syntax.KwIn && n.List.Kind == syntax.String:
		yes, no = w.tested(n.List.Next, w.named(ir.Filter, w.tree.Value(n.List), w.expr(n.List.Next, nil)))
		return w.boolean, yes, no
	}
	t = w.expr(n, context)
	if n.Is(syntax.Member) {
		yes, no = w.discriminated(n, t, w.literal("boolean", "true"))
	} else if n != nil {
		yes, no = w.guardCall(n, t, 0)
	}
	return t, yes, no
}

// discriminant lowers the value that a member is compared with.
// It returns nil if the value cannot discriminate a union.
func (w *walker) discriminant(n *node) *term.Term {
	switch n.Kind {
	case syntax.String, syntax.Number:
		return w.key(n)
	case syntax.Boolean:
		return w.literal("boolean", w.tree.Text(n))
	}
	if t := w.expr(n, nil); t.Op == ir.Member {
		return t
	}
	return nil
}

// discriminated narrows the receiver of the member n, whose term is t, by the values that the member has.
func (w *walker) discriminated(n *node, t *term.Term, values ...*term.Term) (yes, no []narrowing) {
	n = unwrap(n)
	if !n.Is(syntax.Member) || t.Op != ir.Member || len(values) == 0 || slices.Contains(values, nil) {
		return nil, nil
	}
	filter := w.named(ir.Filter, t.Name, t.Kids[0])
	filter.Kids = append(filter.Kids, values...)
	return w.tested(n.Expr, filter)
}

func (w *walker) switchStatement(n *node) {
	subject := w.expr(n.Expr, nil)
	scope, mark := w.open(), len(w.narrowed)
	w.hoist(n.List, nil)
	var reaching, all []*term.Term // the values of the labels that lead here, and of every label so far
	for item := n.List; item != nil; item = item.Next {
		if item.Kind != syntax.Case {
			w.statement(item, nil)
			if jumps(item) {
				reaching = nil
			}
			continue
		}
		w.narrowed = w.narrowed[:mark]
		var known []narrowing
		if item.Expr != nil {
			value := w.discriminant(item.Expr)
			reaching = append(reaching, value)
			all = append(all, value)
			if len(reaching) <= maxNarrowings && !item.Next.Is(syntax.Case) {
				known, _ = w.discriminated(n.Expr, subject, reaching...)
			}
		} else {
			if len(reaching) == 0 {
				_, known = w.discriminated(n.Expr, subject, all...)
			}
			reaching = append(reaching, nil)
		}
		w.narrow(known)
	}
	w.narrowed = w.narrowed[:mark]
	w.close(scope)
}

// logical lowers a run of &&, || or ??. Each operand is narrowed by the outcome of those before it.
func (w *walker) logical(n *node, context *term.Term) (t *term.Term, yes, no []narrowing) {
	var buffer [maxAlternatives]*term.Term
	types, mark := buffer[:0], len(w.narrowed)
	var some []narrowing // what holds when any one operand ends the run
	for operand := n.List; operand != nil; operand = operand.Next {
		t, goesOn, stops := w.condition(operand, context)
		if n.Op == syntax.And {
			types = types[:0]
		} else {
			goesOn, stops = stops, goesOn
		}
		types = w.alternative(types, t)
		if n.Op == syntax.Coalesce {
			continue
		}
		if operand == n.List {
			some = stops
		} else {
			some = w.either(some, stops)
		}
		w.narrow(goesOn)
	}
	yes = slices.Clone(w.narrowed[mark:])
	no = some
	w.narrowed = w.narrowed[:mark]
	if n.Op != syntax.And {
		yes, no = no, yes
	}
	return w.oneOf(types), yes, no
}

// either returns the narrowings that hold when a or b does: the union of their types, for each
// reference that is in both.
func (w *walker) either(a, b []narrowing) (common []narrowing) {
	for _, x := range a {
		for _, y := range b {
			if x.binding == y.binding && x.path == y.path && x.typ != nil && y.typ != nil {
				x.typ = w.term(ir.Union, x.typ, y.typ)
				common = append(common, x)
				break
			}
		}
	}
	return common
}

// ifStatement walks an if statement with its else branches. If a branch always returns or throws, as do all before it,
// the negation of its condition stays in force after the statement.
func (w *walker) ifStatement(n *node) {
	lasting, allJump := len(w.narrowed), true
	for part := n.List; part != nil; part = part.Next.Next {
		if part.Next == nil {
			w.statement(part, nil)
			break
		}
		mark := len(w.narrowed)
		_, yes, no := w.condition(part, nil)
		w.narrow(yes)
		w.statement(part.Next, nil)
		w.narrowed = w.narrowed[:mark]
		w.narrow(no)
		allJump = allJump && jumps(part.Next)
		if allJump {
			lasting = len(w.narrowed)
		}
	}
	w.narrowed = w.narrowed[:lasting]
}

func jumps(n *node) bool {
	if n.Kind == syntax.Block && n.List != nil {
		for n = n.List; n.Next != nil; {
			n = n.Next
		}
	}
	return n.Kind == syntax.Return || n.Kind == syntax.Jump
}
