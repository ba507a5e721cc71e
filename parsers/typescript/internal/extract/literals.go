package extract

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

func isLiteral(n *node) bool {
	return n.Is(syntax.String) || n.Is(syntax.Number) || n.Is(syntax.Boolean)
}

// key lowers an expression, and lets a literal keep its value. It is for the places where the value may decide a type:
// an index, an argument, a constant, a property with an expected type. Editing any other literal relinks no file.
func (w *walker) key(n *node) *term.Term {
	const longestString, longestNumber = 40, 3
	switch {
	case n.Is(syntax.String) && n.End-n.Start <= longestString:
		w.noteString(n)
		return w.literal("string", w.tree.Value(n))
	case n.Is(syntax.Number) && n.End-n.Start <= longestNumber:
		return w.literal("number", w.tree.Value(n))
	case n.Is(syntax.Boolean):
		return w.literal("boolean", w.tree.Text(n))
	}
	return w.expr(n, nil)
}

// freeze enters an "as const", and returns the function that leaves it.
func (w *walker) freeze() (leave func()) {
	frozen := w.frozen
	w.frozen = true
	return func() { w.frozen = frozen }
}

// informative reports whether an expected type, which may be absent, can lead to a declaration.
func informative(context *term.Term) bool {
	return context != nil && context.Op != ir.Unknown && context.Op != ir.Opaque
}

// object lowers an object literal. Its members are entities when e is not nil.
func (w *walker) object(n *node, context *term.Term, e *entity) *term.Term {
	t := w.sized(ir.Object, n.List)
	t.Flags = ir.Fresh
	w.wireProvider(n)
	o := &owner{entity: e, members: t, this: t}
	if informative(context) {
		context = w.term(ir.Expected, context, t)
		o.this = w.term(ir.ThisOf, context, t)
	} else if context != nil {
		o.this = w.term(ir.Intersection, context, t)
	}
	for m := n.List; m != nil; m = m.Next {
		if member := w.objectMember(m, context, o); member.Op != ir.Prop || member.Name != "" {
			o.add(member)
		}
	}
	return t
}

func (w *walker) objectMember(m *node, context *term.Term, o *owner) *term.Term {
	if m.Kind == syntax.Spread {
		return w.term(ir.Spread, w.expr(m.Expr, context))
	}
	user := w.user
	prop, e := w.newProp(m, m.Name, memberKind(m), o.entity)
	if informative(context) {
		context = w.sets(m.Name, prop.Name, context)
	}
	switch m.Kind {
	case syntax.Method:
		w.method(prop, m, context, o.this)
	case syntax.Shorthand:
		w.shared = m.Name
		prop.Kids[0] = w.expr(m.Name, nil)
		w.expr(m.Expr, nil)
	default:
		prop.Kids[0] = w.part(m.Expr, context)
	}
	if e != nil && m.Kind == syntax.Method {
		w.sign(e, m)
	} else if e != nil {
		w.signVariable(e, m, m, m.Expr)
	}
	w.user = user
	return prop
}

// sets records that a key sets a member of the expected type, and returns the type that its value is expected to have.
// The key depends on the declaration only while types are checked.
func (w *walker) sets(key *node, name string, expected *term.Term) *term.Term {
	if key.Is(syntax.Computed) && !key.Expr.Is(syntax.String) {
		return w.term(ir.Index, expected, w.quietly(key.Expr))
	}
	member := w.named(ir.Member, name, expected)
	if name != "" {
		w.use(member, key, kb.ViaUse, ir.Sets|term.TypeOnly)
		w.refs.Uses[len(w.refs.Uses)-1].Name = name
	}
	return member
}

// quietly lowers a name or a path of names whose uses are recorded elsewhere. Any other expression is unknown.
func (w *walker) quietly(n *node) *term.Term {
	if !dotted(w.tree.Text(n)) {
		return w.unknown
	}
	uses := len(w.refs.Uses)
	t := w.expr(n, nil)
	w.refs.Uses = w.refs.Uses[:uses]
	return t
}

// part lowers the value of a property or an element.
func (w *walker) part(n *node, context *term.Term) *term.Term {
	if isLiteral(n) && (w.frozen || informative(context)) {
		return w.key(n)
	}
	return w.expr(n, context)
}

// maxTuple is the length up to which an array literal remembers the type at each position.
const maxTuple = 12

func (w *walker) arrayLiteral(n *node, context *term.Term) *term.Term {
	var buffer [maxAlternatives]*term.Term
	distinct := buffer[:0]
	tuple := w.sized(ir.Tuple, n.List)
	anywhere := context
	if informative(context) {
		anywhere = w.term(ir.Element, context)
	}
	placed := informative(context)
	for element := n.List; element != nil; element = element.Next {
		expected := anywhere
		placed = placed && len(tuple.Kids) < maxTuple && element.Kind != syntax.Spread
		if placed && takesContext(element) {
			expected = w.nth(ir.Element, len(tuple.Kids)+1, context)
		}
		var t *term.Term
		if w.frozen {
			t = w.part(element, expected)
		} else {
			t = w.expr(element, expected)
		}
		tuple.Kids = append(tuple.Kids, t)
		if t.Op == ir.Spread {
			t = w.derive(ir.Element, t.Kids[0])
		}
		distinct = w.alternative(distinct, t)
	}
	switch {
	case len(tuple.Kids) > maxTuple && w.frozen:
		return w.arrayOf(w.types(ir.Union, nil, tuple.Kids...))
	case len(tuple.Kids) > maxTuple:
		return w.arrayOf(w.oneOf(distinct))
	case !w.frozen && !slices.ContainsFunc(distinct, func(t *term.Term) bool { return !inert(t) }):
		return w.arrayOf(w.oneOf(distinct))
	}
	return tuple
}

// unpack walks the target of an assignment that destructures a value of type t.
func (w *walker) unpack(target *node, t *term.Term) {
	switch {
	case target.Is(syntax.Object):
		for p := target.List; p != nil; p = p.Next {
			switch p.Kind {
			case syntax.Shorthand:
				w.property(t, p.Name)
				w.shared = p.Name
				w.unpack(p.Name, w.unknown)
				w.expr(p.Expr, nil)
			case syntax.Property:
				w.unpack(p.Expr, w.property(t, p.Name))
			default:
				w.expr(p, nil)
			}
		}
	case target.Is(syntax.Array):
		for element, position := target.List, 1; element != nil; element, position = element.Next, position+1 {
			w.unpack(element, w.nth(ir.Element, position, t))
		}
	default:
		w.assigned(target, t)
		w.expr(target, nil)
	}
}
