package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

type kind uint8

const (
	unknownKind  kind = iota
	nothingKind       // None, or the value of something that depends on itself
	externalKind      // a name from the outside module; name is empty if it is known to be a module itself
	outsideKind       // an instance of the class name from outside the workspace
	rowsKind          // a query of Django for the model class
	unionKind         // any of items
	moduleKind        // module
	classKind         // class
	instanceKind      // of class, with the type arguments items
	superKind         // super() in a method of class
	functionKind      // term, with the receiver in env
	aliasKind         // a type whose instances are term
	builtinKind       // name, with the type arguments items
	methodKind        // name, of items[0], which is a built-in or a query
)

const maxAlternatives = 12

// value is what an expression may be at run time.
type value struct {
	kind   kind
	name   string
	module *module
	class  *class
	term   *term.Term
	env    *env
	items  []*value
	// doubtfulItems says that a built-in collection may have other items too.
	doubtfulItems bool
}

// env says what self and the type parameters stand for.
type env struct {
	self       *value
	parameters map[string]*value
}

type closure struct {
	term *term.Term
	env  *env
}

// evaluated is the cached value of a closure.
type evaluated struct {
	value *value
	doubt bool
}

var (
	unknown = &value{}
	nothing = &value{kind: nothingKind}
	text    = builtin(ir.Text)
	scalar  = builtin(ir.Scalar)
)

func builtin(name string, items ...*value) *value {
	return &value{kind: builtinKind, name: name, items: items}
}

func (v *value) alternatives() []*value {
	if v.kind == unionKind {
		return v.items
	}
	return []*value{v}
}

func (v *value) item(i int) *value {
	if i < len(v.items) {
		return v.items[i]
	}
	return unknown
}

func union(values ...*value) *value {
	if len(values) == 1 {
		return values[0]
	}
	var kept []*value
	for _, v := range values {
		for _, part := range v.alternatives() {
			if len(kept) >= maxAlternatives {
				part = unknown
			}
			if part != nothing && !slices.Contains(kept, part) {
				kept = append(kept, part)
			}
		}
	}
	switch len(kept) {
	case 0:
		return nothing
	case 1:
		return kept[0]
	}
	return &value{kind: unionKind, items: kept}
}

// each applies f to every alternative of a value.
func each(v *value, f func(*value) *value) *value {
	switch v.kind {
	case unknownKind, nothingKind:
		return v
	case unionKind:
		results := make([]*value, len(v.items))
		for i, item := range v.items {
			results[i] = f(item)
		}
		return union(results...)
	}
	return f(v)
}

func (l *linker) eval(t *term.Term, e *env) *value {
	switch {
	case t == nil || t.Op == ir.Unknown || t.Op == ir.Word:
		return unknown
	case t.Op == ir.Global || t.Op == ir.From || t.Op == ir.Module:
		e = nil
	}
	id := closure{term: t, env: e}
	if cached, ok := l.values[id]; ok {
		l.doubtIf(cached.doubt)
		return cached.value
	}
	if !l.enter() {
		return unknown
	}
	l.values[id] = evaluated{value: nothing, doubt: true}
	outer := l.begin()
	v := l.compute(t, e)
	l.values[id] = evaluated{value: v, doubt: l.end(outer)}
	l.budget.Leave()
	return v
}

func (l *linker) evalAll(terms []*term.Term, e *env) []*value {
	values := make([]*value, len(terms))
	for i, t := range terms {
		values[i] = l.eval(t, e)
	}
	return values
}

func (l *linker) compute(t *term.Term, e *env) *value {
	switch t.Op {
	case ir.Nothing:
		return nothing
	case ir.Union:
		return union(l.evalAll(t.Kids, e)...)
	case ir.Guess:
		l.doubt = true
		return l.eval(t.Kids[0], e)
	case ir.Global, ir.From, ir.Module:
		return l.valueOfAll(l.resolve(t), nil)
	case ir.Class:
		return l.class(t).value
	case ir.Function:
		return &value{kind: functionKind, term: t, env: e}
	case ir.Variable:
		return l.eval(l.held(t), e)
	case ir.Builtin:
		switch t.Name {
		case ir.Text:
			return text
		case ir.Scalar:
			return scalar
		}
		return l.container(t, e)
	case ir.Alias:
		return &value{kind: aliasKind, term: t.Kids[0], env: e}
	case ir.TypeVar:
		if e != nil && e.parameters[t.Name] != nil && e.parameters[t.Name] != unknown {
			return e.parameters[t.Name]
		}
		l.doubt = true // any type within the bound may stand for it
		return l.eval(t.Kids[0], nil)
	case ir.Self, ir.Super:
		return l.receiver(t, e)
	case ir.Model:
		return l.model(t.Name)
	case ir.Provided:
		return l.provided(t.Kids[0])
	}
	return each(l.eval(t.Kids[0], e), func(v *value) *value { return l.apply(t, v, e) })
}

// container returns a built-in collection. A doubt about its items is none about the collection,
// so it is raised only when an item is taken out.
func (l *linker) container(t *term.Term, e *env) *value {
	outer := l.begin()
	v := builtin(t.Name, l.evalAll(t.Kids, e)...)
	v.doubtfulItems = l.doubt
	l.doubt = outer
	return v
}

// apply works out a term from the value of its first kid.
func (l *linker) apply(t *term.Term, v *value, e *env) *value {
	l.doubtIf(v.doubtfulItems)
	switch t.Op {
	case ir.Rows:
		return l.rows(v)
	case ir.Member:
		return l.memberValue(v, t.Name)
	case ir.Instance:
		if v.kind == aliasKind && v.term.Op == ir.TypeVar {
			return l.eval(v.term, e)
		}
		// With type arguments an outside name may be an alias for one of them.
		if v.kind == externalKind && len(t.Kids) == 1 {
			return &value{kind: outsideKind, name: t.Kids[0].Name}
		}
		return l.instance(v, l.evalAll(t.Kids[1:], e))
	case ir.ClassOf:
		if v.kind == instanceKind {
			return v.class.value
		}
	case ir.Call:
		var argument *term.Term
		if len(t.Kids) > 1 {
			argument = t.Kids[1]
		}
		return l.call(v, closure{term: argument, env: e})
	case ir.Item:
		return l.item(v, t.Name)
	case ir.Element:
		return l.element(v)
	case ir.Entered:
		if v.kind == builtinKind && v.name == ir.Context {
			return v.item(0)
		}
		return l.protocol(v, "__enter__", "__aenter__")
	}
	return unknown
}

// held returns the term of what a variable holds or a function returns.
func (l *linker) held(declaration *term.Term) *term.Term {
	if declaration.Name == "" {
		return declaration.Kids[0]
	}
	return l.entry(declaration.Home, ir.ValueOf(declaration.Name))
}

func (l *linker) valueOfAll(targets []target, e *env) *value {
	values := make([]*value, len(targets))
	for i, t := range targets {
		switch m := t.module; {
		case t.declaration != nil:
			values[i] = l.eval(t.declaration, e)
		case m == nil || m.Reason != "":
			values[i] = unknown
		case m.IsExternal():
			l.doubtIf(m.MayBeInside())
			values[i] = l.external(m, t.name)
		default:
			values[i] = &value{kind: moduleKind, module: m}
		}
	}
	return union(values...)
}

// external returns an outside module, or a name in it. Equal ones are the same value.
func (l *linker) external(m *module, name string) *value {
	id := named{path: m.External, name: name}
	if l.externals[id] == nil {
		l.externals[id] = &value{kind: externalKind, module: m, name: name}
	}
	return l.externals[id]
}

// instance returns what a value stands for in an annotation.
func (l *linker) instance(v *value, arguments []*value) *value {
	switch {
	case v.kind == aliasKind:
		return l.eval(v.term, v.env)
	case v.kind != classKind:
		return unknown
	case len(arguments) == 0:
		return v.class.instance
	}
	return &value{kind: instanceKind, class: v.class, items: arguments}
}
