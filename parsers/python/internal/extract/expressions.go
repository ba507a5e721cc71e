package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

func (w *walker) each(list []*node) []*term.Term {
	values := make([]*term.Term, len(list))
	for i, n := range list {
		values[i] = w.expression(n)
	}
	return values
}

// operand walks an expression and records the use of its last name with the given via and flags.
func (w *walker) operand(n *node, via kb.Via, flags term.UseFlags) *term.Term {
	switch {
	case n.Is(syntax.Name):
		return w.name(n, via, flags)
	case !n.Is(syntax.Attribute):
		return w.expression(n)
	}
	receiver := w.operand(n.X, kb.ViaUse, term.Receiver)
	member := w.derive(ir.Member, n.Text, receiver)
	switch {
	case n.Text == "":
	case receiver.Op == ir.Builtin || receiver == w.unknown && isBuiltinType(w.qualified(n.X)):
		w.explain(n)
	case n.Text == "__class__":
		w.explain(n)
		return w.derive(ir.ClassOf, "", receiver)
	case member != w.unknown:
		w.use(member, n, via, flags)
	default:
		w.use(w.make(ir.Member, n.Text, "", w.unknown), n, via, flags)
	}
	return w.steadied(n, member)
}

// expression records the uses in an expression, and returns its value.
func (w *walker) expression(n *node) *term.Term {
	if n == nil {
		return w.nothing
	}
	switch n.Kind {
	case syntax.Name, syntax.Attribute:
		return w.operand(n, kb.ViaUse, 0)
	case syntax.Number:
		return w.scalar
	case syntax.Constant:
		if n.Text == "None" || n.Text == "..." {
			return w.nothing
		}
		return w.scalar
	case syntax.String:
		w.each(n.List)
		w.noteString(n)
		return w.text
	case syntax.Call:
		return w.call(n)
	case syntax.Subscript:
		return w.subscript(n)
	case syntax.Tuple:
		items := w.each(n.List)
		if len(items) == 0 || len(items) > maxTuple {
			return w.builtin(ir.Sequence, w.element(items))
		}
		for _, item := range n.List {
			if item.Kind == syntax.Starred {
				return w.builtin(ir.Sequence, w.element(items))
			}
		}
		return w.builtin(ir.Tuple, items...)
	case syntax.List, syntax.Set:
		return w.builtin(ir.Sequence, w.element(w.each(n.List)))
	case syntax.Dict:
		var keys, values []*term.Term
		for _, entry := range n.List {
			if entry.Kind == syntax.Pair {
				keys = append(keys, w.expression(entry.X))
				values = append(values, w.expression(entry.Y))
			} else {
				w.expression(entry)
				values = append(values, w.unknown)
			}
		}
		return w.builtin(ir.Mapping, w.element(keys), w.element(values))
	case syntax.Starred:
		return w.derive(ir.Element, "", w.expression(n.X))
	case syntax.Comprehension:
		return w.comprehension(n)
	case syntax.Lambda:
		parameters := w.parameters(n.List)
		outer := w.scope
		w.push(functionScope)
		for i, p := range n.List {
			w.explain(p)
			w.store(w.scope.bind(p.Text), parameters[i])
		}
		result := w.expression(n.X)
		w.scope = outer
		return w.make(ir.Function, "", "", result)
	case syntax.Conditional:
		var values [2]*term.Term
		w.expression(n.List[1])
		w.branches(2, func(i int) bool {
			w.assume(n.List[1], i == 0)
			values[i] = w.expression(n.List[2*i])
			return false
		})
		return w.union(values[:]...)
	case syntax.Binary:
		return w.binary(n)
	case syntax.Await, syntax.Keyword: // a coroutine has the type of its result
		return w.expression(n.X)
	case syntax.Yield:
		if value := w.expression(n.X); w.function != nil {
			if n.Text == "from" {
				value = w.derive(ir.Element, "", value)
			}
			w.function.yields = append(w.function.yields, value)
		}
		return w.unknown
	case syntax.Walrus:
		value, inner := w.expression(n.Y), w.scope
		for w.scope.kind == comprehensionScope {
			w.scope = w.scope.parent
		}
		w.assign(n.X, value)
		w.scope = inner
		return value
	}
	n.Each(func(child *node) { w.expression(child) })
	return w.unknown
}

// element returns the element type of a list, set or dict literal. Items that are added later are not tracked,
// so it is a guess.
func (w *walker) element(items []*term.Term) *term.Term {
	if t := w.union(items...); t != w.nothing {
		return w.guess(t)
	}
	return w.unknown
}

func (w *walker) comprehension(n *node) *term.Term {
	outer := w.scope
	var result *term.Term
	for i, clause := range n.List {
		source := w.expression(clause.Y)
		if i == 0 {
			w.push(comprehensionScope)
		}
		w.assign(clause.X, w.derive(ir.Element, "", source))
		for _, condition := range clause.List {
			w.expression(condition)
			if condition.Is(syntax.Call) && condition.List != nil && w.scope.names[condition.List[0].Text] != nil {
				w.assume(condition, true)
			}
		}
	}
	if n.X.Kind == syntax.Pair {
		result = w.builtin(ir.Mapping, w.guess(w.expression(n.X.X)), w.guess(w.expression(n.X.Y)))
	} else {
		result = w.builtin(ir.Sequence, w.guess(w.expression(n.X)))
	}
	w.scope = outer
	return result
}

var operators = map[string]string{
	"+":  "__add__",
	"-":  "__sub__",
	"*":  "__mul__",
	"/":  "__truediv__",
	"//": "__floordiv__",
	"%":  "__mod__",
	"@":  "__matmul__",
	"&":  "__and__",
	"^":  "__xor__",
	"<<": "__lshift__",
	">>": "__rshift__",
	"**": "__pow__",
}

func (w *walker) binary(n *node) *term.Term {
	if n.Text == "and" || n.Text == "or" {
		values := []*term.Term{w.expression(n.List[0])}
		w.branches(2, func(arm int) bool {
			for i := 1; arm == 0 && i < len(n.List); i++ {
				w.assume(n.List[i-1], n.Text == "and")
				values = append(values, w.expression(n.List[i]))
			}
			return false
		})
		if n.Text == "and" {
			return w.guess(values[len(values)-1])
		}
		return w.union(values...)
	}
	w.noteAddress(n)
	values := w.each(n.List)
	if n.Text == "|" { // of types, sets, dictionaries or flags
		return w.union(values...)
	}
	return w.guess(w.operation(n, values))
}

// operation returns the usual result of an operator. Any operand may give it another meaning.
func (w *walker) operation(n *node, values []*term.Term) *term.Term {
	for i, value := range values {
		if unguessed(value).Op == ir.Builtin {
			values[i] = unguessed(value)
		}
	}
	switch {
	case operators[n.Text] == "":
		return w.scalar
	case values[0] == w.scalar: // the other operand decides
		return values[len(values)-1]
	case values[0].Op == ir.Builtin:
		return values[0]
	default:
		return w.derive(ir.Call, "", w.derive(ir.Member, operators[n.Text], values[0]))
	}
}

func (w *walker) subscript(n *node) *term.Term {
	if name := w.qualified(n.X); strings.HasPrefix(name, "typing.") || isBuiltinType(name) {
		return w.derive(ir.Alias, "", w.annotation(n))
	}
	container, index := w.expression(n.X), ""
	w.each(n.List)
	if len(n.List) == 1 {
		if only := n.List[0]; only.Kind == syntax.Slice {
			return container
		} else if only.Kind == syntax.Number && only.End-only.Start == 1 {
			index = w.file.Text[only.Start:only.End]
		}
	}
	return w.derive(ir.Item, index, container)
}
