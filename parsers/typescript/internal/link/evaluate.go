package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// eval returns the type of a term, never a lazy one. A term that depends on itself is unknown.
func (l *linker) eval(t *term.Term, e *env) *typ {
	switch t.Op {
	case ir.Unknown:
		return unknownOf(t)
	case ir.Host:
		return deferred(unionKind, l.hosts())
	case ir.Opaque:
		return opaque
	case ir.Primitive, ir.Ref, ir.Import, ir.Global:
		e = nil
	case ir.Symbol:
		e = lexical(t, e)
	case ir.This:
		for at := e; at != nil; at = at.parent {
			if at.this != nil {
				return at.this
			}
		}
	}
	key := closure{term: t, env: e}
	if known := l.types[key]; known.typ != nil {
		return l.recall(known)
	}
	if !l.budget.Enter() {
		l.doubts |= guessed
		return unknown
	}
	outer := l.watch()
	l.types[key] = outcome{typ: unknown, doubts: guessed}
	result := l.force(l.compute(t, e))
	l.types[key] = outcome{typ: result, doubts: l.since(outer)}
	if l.budget.Exhausted() && result == unknown {
		delete(l.types, key) // the next use has steps of its own
	}
	l.budget.Leave()
	return result
}

// lexical returns the environment for a symbol's declarations. Only a local symbol sees the type parameters around it.
func lexical(symbol *term.Term, e *env) *env {
	if symbol.Name != "" {
		return nil
	}
	return e
}

func (l *linker) compute(t *term.Term, e *env) *typ {
	switch t.Op {
	case ir.Primitive:
		return &typ{kind: primitiveKind, term: t}
	case ir.Ref, ir.Import, ir.Global:
		return l.valueAt(l.resolve(t))
	case ir.Symbol:
		return l.valueOf(t, e)
	case ir.Member:
		return l.member(l.eval(t.Kids[0], e), t.Name).orUnknown()
	case ir.TypeParam:
		return l.typeParameter(t, e)
	case ir.TypeRef:
		return l.named(l.resolve(t.Kids[0]), t.Kids[1:], e)
	case ir.Extends:
		return l.instanceOf(l.eval(t.Kids[0], e), lazyAll(t.Kids[1:], e))
	case ir.This:
		return l.eval(t.Kids[0], e)
	case ir.Signature:
		return &typ{kind: functionKind, term: t, env: e}
	case ir.Object:
		return &typ{kind: objectKind, term: t, env: e}
	case ir.Tuple:
		return l.tuple(t, e)
	case ir.Union:
		return l.union(lazyAll(t.Kids, e))
	case ir.Intersection:
		if len(t.Kids) > 0 {
			return l.intersection(lazyAll(t.Kids, e))
		}
	case ir.KeyOf:
		return &typ{kind: keysKind, items: lazyAll(t.Kids, e)}
	case ir.Mapped:
		return l.mapped(t, e)
	case ir.Conditional:
		return l.conditional(t, e)
	case ir.Predicate:
		return boolean
	case ir.Call:
		return l.result(t, e)
	case ir.Index:
		return l.index(l.eval(t.Kids[0], e), l.eval(t.Kids[1], e))
	case ir.Element, ir.Spread:
		return l.element(l.eval(t.Kids[0], e), t.N-1)
	case ir.Delegate:
		return l.each(l.eval(t.Kids[0], e), l.delegated)
	case ir.Await:
		return l.await(l.eval(t.Kids[0], e))
	case ir.Narrow:
		return l.narrow(t, e)
	case ir.ArgOf:
		return l.expected(t.Kids[0], t.N, e)
	case ir.Elements:
		return l.intrinsicElements()
	case ir.Expected:
		return l.chosen(l.eval(t.Kids[0], e), t.Kids[1], e)
	case ir.Filter:
		return l.filter(t, e)
	case ir.ParamOf, ir.ResultOf, ir.ThisOf:
		if len(t.Kids) > 1 {
			return l.thisInLiteral(l.eval(t.Kids[0], e), l.eval(t.Kids[1], e))
		}
		return l.ofFunction(t, e)
	}
	return unknown
}

// valueAt returns the type of the value that a name leads to.
func (l *linker) valueAt(p *place) *typ {
	switch {
	case p.symbol != nil:
		return l.eval(p.symbol, nil)
	case p.module != nil:
		return &typ{kind: moduleKind, module: p.module}
	case p.typ != nil:
		return l.force(p.typ)
	case p.pkg != "" && p.unproven:
		return opaque
	case p.pkg != "":
		return outside
	}
	return unknown
}

func (l *linker) valueOf(symbol *term.Term, e *env) *typ {
	var assigned []*typ
	declared := false
	for _, declaration := range symbol.Kids {
		switch declaration.Op {
		case ir.Variable:
			assigned = append(assigned, lazy(declaration.Kids[0], e))
		case ir.Class, ir.Signature, ir.Namespace, ir.Object:
			declared = true
		}
	}
	if len(assigned) > 1 { // the compiler follows the flow of control
		l.doubts |= guessed
	}
	switch {
	case len(assigned) > 0 && declared:
		return l.intersection([]*typ{{kind: valueKind, term: symbol, env: e}, l.union(assigned)})
	case len(assigned) > 0:
		return l.union(assigned)
	case declared:
		return &typ{kind: valueKind, term: symbol, env: e}
	}
	return unknown
}

// named returns the type that a name with type arguments stands for.
func (l *linker) named(p *place, arguments []*term.Term, e *env) *typ {
	symbol := p.symbol
	if symbol == nil {
		return l.outsideType(p, arguments, e)
	}
	if len(arguments) > 0 || lexical(symbol, e) != nil {
		return l.declaredType(symbol, lazyAll(arguments, e), lexical(symbol, e))
	}
	t := l.instances[symbol]
	if t == nil {
		outer := l.watch()
		t = l.declaredType(symbol, nil, nil)
		if l.since(outer) == 0 && t != unknown {
			l.instances[symbol] = t
		}
	}
	return t
}

// outsideType returns the type of a name without a declaration. Given a type of the workspace,
// a generic type from outside may have that type's members, as Mocked<Service> does.
func (l *linker) outsideType(p *place, arguments []*term.Term, e *env) *typ {
	value := l.valueAt(p)
	if value.kind != opaqueKind {
		return unknown
	}
	for _, argument := range arguments {
		if t := l.eval(argument, e); t != outside && t.kind != primitiveKind {
			return opaque
		}
	}
	return value
}

func (l *linker) declaredType(symbol *term.Term, args []*typ, e *env) *typ {
	if symbol.Home == "" && len(args) > 0 {
		switch {
		case symbol.Name == "Awaited":
			return l.await(l.force(args[0]))
		case symbol.Name == "Omit" && len(args) == 2:
			return &typ{kind: omitKind, items: args}
		case symbol.Name == "Pick" && len(args) == 2:
			return &typ{kind: pickKind, items: args}
		case symbol.Name == "Partial":
			return l.each(l.force(args[0]), partial)
		}
	}
	for _, declaration := range symbol.Kids {
		switch {
		case isShape(declaration):
			return &typ{kind: instanceKind, term: symbol, env: e, items: args}
		case declaration.Op == ir.Alias:
			if params := declaration.Kids[ir.TypeParams].Kids; len(params) > 0 {
				e = &env{parent: e, params: params, args: args}
			}
			return l.eval(declaration.Kids[ir.Aliased], e)
		case declaration.Has(ir.Enum):
			return enumValue
		}
	}
	// A variable that is used as a type is an enum's member or, in JavaScript, a class expression.
	value := l.eval(symbol, e)
	if value.kind == primitiveKind {
		return value
	}
	return l.instanceOf(value, args)
}

// partial returns Partial<T>. An overlay requires no member.
func partial(t *typ) *typ {
	if t.vague() || t.kind == primitiveKind {
		return t
	}
	return &typ{kind: overlayKind, items: []*typ{t}}
}

func (l *linker) tuple(t *term.Term, e *env) *typ {
	items := make([]*typ, 0, len(t.Kids))
	for _, kid := range t.Kids {
		if kid.Op != ir.Spread {
			items = append(items, lazy(kid, e))
		} else if spread := l.eval(kid.Kids[0], e); spread.kind == tupleKind && len(items) < maxUnion {
			items = append(items, spread.items...)
		} else {
			return builtin("Array", l.union(lazyAll(t.Kids, e)))
		}
	}
	return &typ{kind: tupleKind, items: items}
}

// conditional takes both branches when it cannot tell which applies.
func (l *linker) conditional(t *term.Term, e *env) *typ {
	l.doubts |= guessed
	inferred := t.Kids[0].Kids
	subject := t.Kids[1]
	pattern := t.Kids[2]
	ifTrue := t.Kids[3]
	ifFalse := t.Kids[4]
	choose := func(checked *typ, e *env) *typ {
		inner, matched := e, false
		if len(inferred) > 0 {
			in := newInference(l, inferred)
			in.unify(l.eval(pattern, in.env(e)), checked, maxUnifyDepth)
			inner = &env{parent: e, params: inferred, args: in.found}
			matched = in.count == len(inferred)
		}
		switch fit := l.fits(checked, l.eval(pattern, inner), maxFitDepth); {
		case fit == no:
			return l.eval(ifFalse, e)
		case fit == yes || matched && !checked.vague():
			return l.eval(ifTrue, inner)
		case slices.Contains(l.undecided, t) || len(l.undecided) == maxUndecided:
			return unknown // a recursive type would fork at every level
		}
		l.undecided = append(l.undecided, t)
		defer func() { l.undecided = l.undecided[:len(l.undecided)-1] }()
		return l.union([]*typ{l.eval(ifTrue, inner), l.eval(ifFalse, e)})
	}
	checked := l.eval(subject, e)
	if subject.Op != ir.TypeParam || checked.kind != unionKind {
		return choose(checked, e)
	}
	return l.each(checked, func(alternative *typ) *typ {
		return choose(alternative, &env{parent: e, params: t.Kids[1:2], args: []*typ{alternative}})
	})
}

func (l *linker) await(t *typ) *typ {
	if !l.budget.Enter() {
		return unknown
	}
	defer l.budget.Leave()
	return l.each(t, func(t *typ) *typ {
		if t == outside {
			return opaque
		}
		if promise := l.asBuiltin(t, "PromiseLike"); promise != nil {
			return l.await(l.argument(promise, 0))
		}
		return t
	})
}

// element returns the type that iterating gives. position is that of the element, or negative for any.
func (l *linker) element(t *typ, position int) *typ {
	return l.each(t, func(t *typ) *typ {
		switch {
		case t == outside:
			return opaque
		case t.kind == opaqueKind || t.kind == primitiveKind:
			return t
		case t.kind == tupleKind && position >= 0 && position < len(t.items):
			return l.force(t.items[position])
		}
		if iterable := l.asBuiltin(t, "Iterable"); iterable != nil {
			return l.argument(iterable, 0)
		}
		if t.kind == instanceKind && l.budget.Enter() {
			defer l.budget.Leave()
			for _, name := range []string{"[Symbol.iterator]", "[Symbol.asyncIterator]"} {
				if iterator := l.invoke(t, name); iterator != nil {
					return l.element(iterator, -1)
				}
			}
		}
		return unknown
	})
}

// delegated returns the value of "yield*": what the iterator finishes with.
func (l *linker) delegated(t *typ) *typ {
	if iterator := l.invoke(t, "[Symbol.iterator]"); iterator != nil {
		t = iterator
	}
	if step := l.invoke(t, "next"); step != nil && step.isBuiltin("IteratorResult") {
		return l.argument(step, 1)
	}
	return unknown
}

// invoke returns the result of a method that the language calls implicitly, or nil when there is none.
func (l *linker) invoke(t *typ, name string) *typ {
	if all := l.signatures(l.member(t, name).forced(l), false); len(all) > 0 {
		return l.eval(all[0].term.Kids[ir.Result], all[0].env)
	}
	return nil
}
