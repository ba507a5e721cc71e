package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// variableSite is the declaration that a pattern belongs to, when its names are entities.
type variableSite struct {
	statement, variable *node
	home                *container
}

func (w *walker) variables(n *node, c *container) {
	for v := n.List; v != nil; v = v.Next {
		if !v.Name.Is(syntax.Ident) {
			w.destructure(n, v, c)
			continue
		}
		b := w.lookup(w.tree.Value(v.Name), valueMeaning)
		w.nameVariable(b, v.Name)
		if b == nil { // a declaration where none may stand, as in "if (a) let b"
			w.expr(v.Expr, nil)
			continue
		}
		var e *entity
		user := w.user
		if c != nil && b.home == c {
			e = w.variableEntity(b, v, &variableSite{statement: n, variable: v, home: c})
			w.newUser(e.Key, false)
		}
		w.variable(b, v, e, n.Has(syntax.Const))
		w.user = user
	}
}

// nameVariable accounts for the name in a declaration. In "const Store = require(…)" it names what the module exports.
func (w *walker) nameVariable(b *binding, name *node) {
	if b != nil && b.alias.Is(ir.Import) && b.alias.Name == ir.Whole {
		w.use(b.alias, name, kb.ViaImport, term.SiteOnly|term.Tentative)
	} else {
		w.explain(name)
	}
}

func (w *walker) variable(b *binding, v *node, e *entity, constant bool) {
	if w.tests.enabled && v.Expr != nil {
		b.runner = w.runnerOf(v.Expr)
	}
	if b.alias != nil {
		w.renamed = uncast(v.Expr)
	}
	b.router = w.isRouter(v.Expr)
	if uncast(v.Expr).Is(syntax.String) {
		b.text = uncast(v.Expr)
	} else if uncast(v.Expr).Is(syntax.Template) {
		b.template = uncast(v.Expr)
	} else if b.router {
		b.basePath, _, _ = w.routeChain(v.Expr)
	}
	switch value := unwrap(v.Expr); {
	case v.Type != nil:
		b.annotated = true
		t := w.typ(v.Type)
		if literal := w.initializer(v.Expr, t, e); e != nil && literal.Has(ir.Fresh) {
			// The literal's members are entities. A use of one reaches both it and the member of the declared type.
			t = w.term(ir.Intersection, t, literal)
		}
		w.defineVariable(b, t)
	case value == nil || value.Kind == syntax.Null || w.isName(value, "undefined"):
		b.evolving = b.symbol != nil || b.term == nil
		w.termOf(b)
	case constant && isLiteral(value):
		w.defineVariable(b, w.key(value))
	case value.Is(syntax.FunctionExpr) && value.Name == nil:
		w.defineVariable(b, w.namedFunction(value, b, e))
	default:
		w.defineVariable(b, w.initializer(v.Expr, nil, e))
	}
}

// destructure walks a declaration with a pattern. Each name in the pattern gets all the uses in the initialiser.
func (w *walker) destructure(statement, v *node, c *container) {
	first := len(w.refs.Uses)
	var t *term.Term
	if v.Type != nil {
		t = w.typ(v.Type)
		w.expr(v.Expr, t)
	} else {
		t = w.operand(v.Expr, kb.ViaUse, term.Receiver)
	}
	if v.Expr != nil && w.tree.Text(v.Expr) == frameworks.JSInSourceTests {
		w.takeRunners(v.Name)
	}
	if c == nil {
		w.bind(v.Name, t, nil)
		return
	}
	last := len(w.refs.Uses)
	users := len(w.refs.Users)
	w.bind(v.Name, t, &variableSite{statement: statement, variable: v, home: c})
	const maxCopies = 4096
	for user := users; user < len(w.refs.Users) && (user-users)*(last-first) <= maxCopies; user++ {
		for i := first; i < last; i++ {
			if user > users {
				w.refs.Uses = append(w.refs.Uses, w.refs.Uses[i])
				w.refs.Uses[len(w.refs.Uses)-1].User = user
			} else {
				w.refs.Uses[i].User = user
			}
		}
	}
}

// bind gives each name in a pattern the type of the part of the value that it takes.
func (w *walker) bind(pattern *node, t *term.Term, site *variableSite) {
	if pattern.Is(syntax.Ident) {
		if b := w.lookup(w.tree.Value(pattern), valueMeaning); b != nil {
			w.defineVariable(b, t)
		}
		return
	}
	if pattern == nil {
		return
	}
	position := 0
	for element := pattern.List; element != nil; element, position = element.Next, position+1 {
		if element.Kind != syntax.Binding {
			continue
		}
		user := w.user
		var b *binding
		if element.Name.Is(syntax.Ident) {
			b = w.lookup(w.tree.Value(element.Name), valueMeaning)
		}
		if b != nil && site != nil && b.home == site.home {
			w.newUser(w.variableEntity(b, element, site).Key, false)
		}
		if element.Has(syntax.Rest) || element.List != nil || pattern.Kind == syntax.ArrayBind {
			w.explain(element.Name)
		}
		part := t
		switch {
		case element.Has(syntax.Rest):
		case b != nil && b.alias != nil:
			part = b.alias
			w.nameImported(b, keyOf(element))
		case pattern.Kind == syntax.ArrayBind:
			part = w.nth(ir.Element, position+1, t)
		default:
			part = w.property(t, keyOf(element))
		}
		if element.Expr != nil {
			part = w.withDefault(part, element.Expr)
		}
		w.bind(element.Name, part, site)
		w.user = user
	}
}

// withDefault lowers the default value of a part of a pattern, and returns the type that the part has with it.
func (w *walker) withDefault(part *term.Term, value *node) *term.Term {
	fallback := w.expr(value, part)
	switch {
	case inert(fallback):
		return part
	case part.Op == ir.Unknown:
		return fallback
	case takesContext(value):
		return part
	}
	return w.term(ir.Union, part, fallback)
}

// property lowers the reading of a property by destructuring.
func (w *walker) property(t *term.Term, key *node) *term.Term {
	if key.Kind == syntax.Computed {
		return w.term(ir.Index, t, w.key(key.Expr))
	}
	return w.access(t, w.tree.Value(key), key, kb.ViaUse, 0)
}

// variableEntity declares the entity of a variable, or of one element of its pattern.
func (w *walker) variableEntity(b *binding, declared *node, site *variableSite) *entity {
	statement, v := site.statement, site.variable
	span, name := declared, declared.Name
	if declared == v && statement.List.Next == nil {
		span = statement
	}
	kind := "variable"
	if statement.Has(syntax.Const) {
		kind = "const"
	}
	if name == v.Name {
		kind = valueKind(v.Expr, kind)
	}
	e := w.declareEntity(b, span, name, kind)
	if statement.List == v {
		w.document(e, statement)
	}
	w.signVariable(e, statement, v, v.Expr)
	w.exportDeclared(b, statement, e)
	return e
}

// valueKind returns the kind of a variable: function or class if its value is one, and otherwise the given kind.
func valueKind(value *node, otherwise string) string {
	value = uncast(value)
	switch {
	case isFunction(value) || value.Is(syntax.Method):
		return "function"
	case value.Is(syntax.ClassExpr):
		return "class"
	}
	return otherwise
}

// initializer lowers the value of a variable. When that is the entity e, the
// members of an object literal or of a class expression are entities as well.
func (w *walker) initializer(n *node, context *term.Term, e *entity) *term.Term {
	switch {
	case n == nil || e == nil:
	case n.Kind == syntax.Object:
		return w.object(n, context, e)
	case n.Kind == syntax.ClassExpr:
		return w.classExpression(n, e)
	case n.Kind == syntax.Paren:
		return w.initializer(n.Expr, context, e)
	case n.Kind == syntax.As && n.Type == nil:
		defer w.freeze()()
		return w.initializer(n.Expr, context, e)
	case n.Kind == syntax.Satisfies:
		return w.initializer(n.Expr, w.typ(n.Type), e)
	case n.Kind == syntax.As:
		t := w.typ(n.Type)
		if literal := w.initializer(n.Expr, t, e); literal.Has(ir.Fresh) {
			return w.term(ir.Intersection, t, literal)
		}
		return t
	case n.Kind == syntax.Call && n.Expr.Is(syntax.Member) && w.isName(n.Expr.Name, "freeze") &&
		w.isGlobal(n.Expr.Expr, "Object") && n.Head == nil && n.List != nil && n.List.Next == nil:
		w.explain(n.Expr.Expr)
		w.explain(n.Expr.Name)
		return w.initializer(n.List, context, e)
	case n.Kind == syntax.Call && n.List != nil && n.List.Next.Is(syntax.Object) && frameworks.IsDrizzleTable(w.calleeName(n.Expr)):
		w.operand(n.Expr, kb.ViaCall, 0)
		w.expr(n.List, nil)
		columns := w.object(n.List.Next, nil, e)
		w.each(n.List.Next.Next)
		return w.term(ir.Intersection, columns, w.unknown)
	}
	return w.expr(n, context)
}
