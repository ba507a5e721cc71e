package extract

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

// function is the one whose body is being walked.
type function struct {
	outer  *function
	entity *entity
	// receiver is self or cls in a method of class.
	receiver        *binding
	class           *class
	returns, yields []*term.Term
	unsteady        unsteady
}

// traits are what a function's decorators say about it. An unknown decorator is assumed not to change the function.
type traits struct {
	static, classMethod, property, setter, abstract, overload, context bool
	fixture                                                            *node
	// wrapped says that it has a decorator which is none of those.
	wrapped bool
}

// harmless has the decorators that are known to keep a function's parameters and, as traits describes it, its result.
var harmless = set(
	`staticmethod classmethod property cached_property setter deleter abstractmethod overload override final
	contextmanager asynccontextmanager cache lru_cache`,
)

func (w *walker) traitsOf(n *node) (t traits) {
	for _, decorator := range n.List {
		name := lastName(decorator)
		if full := w.qualified(callee(decorator)); full != "" {
			name = full[strings.LastIndexByte(full, '.')+1:]
		}
		t.static = t.static || name == "staticmethod"
		t.classMethod = t.classMethod || name == "classmethod"
		t.property = t.property || strings.HasSuffix(strings.ToLower(name), "property")
		t.setter = t.setter || name == "setter" || name == "deleter"
		t.abstract = t.abstract || strings.HasPrefix(name, "abstract")
		t.overload = t.overload || name == "overload"
		t.context = t.context || strings.HasSuffix(name, "contextmanager")
		if frameworks.IsPytestFixture(name) {
			t.fixture = decorator
		}
		t.wrapped = t.wrapped || t.fixture != decorator && !harmless[name]
	}
	t.classMethod = t.classMethod || n.Text == "__new__" || n.Text == "__init_subclass__" || n.Text == "__class_getitem__"
	return t
}

func (w *walker) def(n *node) {
	home := w.scope
	user := w.user
	t := w.traitsOf(n)
	f := &function{outer: w.function, class: home.class}
	defer w.pend(n.Text)()
	if home.static && n.Text != "" {
		f.entity = w.functionEntity(n, t)
		w.user = f.entity.user
	}
	w.bound(home.bind(n.Text), nameAt(n.Text, n.X.Start))
	w.decorators(n, f.entity)
	if n.X.Y != nil {
		w.typeParameters(n.X.Y.List)
	}
	parameters := w.parameters(n.X.List)
	result := w.annotation(n.X.X)
	if t.context {
		result = w.contextOf(result)
	}
	if t.wrapped {
		result = w.guess(result)
	}
	inner := &scope{kind: functionScope, parent: w.scope}
	w.scope = home
	if f.class != nil && !t.static && len(parameters) > 0 && n.X.List[0].Stars == 0 {
		f.receiver, parameters[0] = inner.bind(n.X.List[0].Text), w.make(ir.Self, "", "", f.class.reference)
		if t.classMethod {
			parameters[0] = w.make(ir.ClassOf, "", "", parameters[0])
		}
	}
	var requests []*node
	if e := f.entity; e != nil {
		if n.X.X != nil && !t.setter && (t.overload || !e.overloaded) {
			e.returns = append(e.returns, result)
		}
		e.overloaded = e.overloaded || t.overload
		first := 0
		if f.receiver != nil {
			first = 1
		}
		if first < len(parameters) && parameters[first].Op == ir.ClassOf {
			w.extra[ir.ClassParameter(e.decl.Name)] = parameters[first].Kids[0]
		}
		if t.wrapped || slices.ContainsFunc(n.X.List, func(p *node) bool { return p.Stars == 2 }) {
			e.decl.Flags |= ir.AnyKeywords
		}
		requests = w.wireTest(n, f, t, parameters)
	} else if n.Text != "" {
		w.store(home.bind(n.Text), w.make(ir.Function, "", "", result))
	}
	for _, p := range n.X.List {
		if !slices.Contains(requests, p) {
			w.explain(p)
		}
	}
	bodyUser, typeChecking := w.user, w.typeChecking
	w.user = user
	w.deferred = append(w.deferred, func() {
		w.scope = inner
		w.function = f
		w.user = bodyUser
		w.typeChecking = typeChecking
		w.body(n, parameters)
		if e := f.entity; e != nil && n.X.X == nil && !t.setter && !e.overloaded {
			inferred := w.inferred(f, t)
			if t.wrapped {
				inferred = w.guess(inferred)
			}
			e.returns = append(e.returns, inferred)
		}
		if f.yields != nil && t.fixture != nil && f.entity != nil {
			f.entity.decl.Flags |= ir.Yields
		}
		inner.closed = true
		w.drain()
	})
}

func (w *walker) body(n *node, parameters []*term.Term) {
	w.trail = w.trail[:0]
	w.assigned = w.assigned[:0]
	f := w.function
	if f.outer != nil {
		f.unsteady = f.outer.unsteady
	} else {
		f.unsteady = unsteady{}
		f.unsteady.gather(n.Y)
	}
	w.unsteady = f.unsteady
	for i, p := range n.X.List {
		b := w.scope.bind(p.Text)
		b.binders++
		w.store(b, parameters[i])
	}
	w.declare(n.Y)
	w.block(n.Y)
}

func (w *walker) inferred(f *function, t traits) *term.Term {
	switch {
	case f.yields != nil && t.context:
		return w.builtin(ir.Context, w.union(f.yields...))
	case f.yields != nil:
		return w.builtin(ir.Sequence, w.union(f.yields...))
	}
	// A function that returns nothing may be abstract, and its overrides may return anything.
	if result := w.union(f.returns...); result != w.nothing {
		return result
	}
	return w.unknown
}

func (w *walker) contextOf(iterator *term.Term) *term.Term {
	if iterator.Op == ir.Builtin && iterator.Name == ir.Sequence {
		return w.builtin(ir.Context, iterator.Kids[0])
	}
	return iterator
}

// parameters walks the annotations and defaults of parameters, and returns their types.
func (w *walker) parameters(list []*node) []*term.Term {
	types := make([]*term.Term, len(list))
	for i, p := range list {
		types[i] = w.annotation(p.X)
		switch p.Stars {
		case 1:
			types[i] = w.builtin(ir.Sequence, types[i])
		case 2:
			types[i] = w.builtin(ir.Mapping, w.text, types[i])
		}
		w.expression(p.Y)
	}
	return types
}

func (w *walker) functionEntity(n *node, t traits) *entity {
	kind := "function"
	switch {
	case w.scope.class == nil:
	case n.Text == "__init__" || n.Text == "__new__" || n.Text == "__post_init__":
		kind = "constructor"
	case t.property || t.setter:
		kind = "accessor"
	default:
		kind = "method"
	}
	e := w.entity(w.scope, n.Text, ir.Function, kind, n, int(n.X.Start), t.fixture == nil && w.isCase(n))
	if e.decl.Op == ir.Function && kind == "accessor" {
		e.decl.Flags |= ir.Property
	}
	e.meta.Static = w.scope.class != nil && kind == "method" && (t.static || t.classMethod)
	e.meta.Abstract = t.abstract
	w.describe(e, n, strings.TrimSpace(n.X.Text+" def "))
	return e
}
