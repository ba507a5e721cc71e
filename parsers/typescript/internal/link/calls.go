package link

import (
	"math"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// signature is one way to call or construct.
type signature struct {
	term *term.Term // nil for a class without a constructor
	env  *env
	// For a constructor, class is the class and overload says which of its constructor's signatures this is.
	class    *typ
	overload int
}

func (s signature) typeParams() []*term.Term {
	if s.class != nil {
		return classOf(s.class.term).Kids[ir.TypeParams].Kids
	}
	return s.term.Kids[ir.TypeParams].Kids
}

func (s signature) params() []*term.Term {
	if s.term == nil {
		return nil
	}
	return s.term.Kids[ir.Params].Kids
}

// signatures lists the ways to call a type, or to construct with it, in the order in which they are tried.
func (l *linker) signatures(t *typ, construct bool) (all []signature) {
	add := func(declaration *term.Term, e *env) {
		if declaration.Op == ir.Signature && declaration.Has(ir.Construct) == construct {
			all = append(all, signature{term: declaration, env: e})
		}
	}
	l.search(t, t, func(part *typ) bool {
		switch part.kind {
		case functionKind:
			add(part.term, part.env)
		case valueKind:
			for _, declaration := range part.term.Kids {
				add(declaration, part.env)
			}
			if construct && classOf(part.term) != nil {
				all = append(all, l.classSignatures(part, l.instanceOf(part, nil))...)
			}
		case moduleKind:
			if assigned := l.ownExport(part.module, ir.Assigned); assigned != nil && l.budget.Enter() {
				all = append(all, l.signatures(l.valueAt(assigned), construct)...)
				l.budget.Leave()
			}
		default:
			l.ownMembers(part, t, add)
		}
		return false
	})
	return all
}

func (l *linker) classSignatures(class, instance *typ) []signature {
	all := l.signatures(l.lookup(instance, constructorName, instance).forced(l), false)
	if len(all) == 0 {
		return []signature{{class: class}}
	}
	for i := range all {
		all[i].class, all[i].overload = class, i
	}
	return all
}

// site is a call with the signature chosen for it.
type site struct {
	signature
	call   *term.Term
	caller *env
	bound  *env   // for all the arguments
	doubts doubts // of choosing the callee and the signature
}

func arguments(call *term.Term) []*term.Term { return call.Kids[2:] }

// sitesOf chooses a signature for each alternative of a call's callee.
func (l *linker) sitesOf(call *term.Term, e *env) []*site {
	sites, ok := l.sites[closure{term: call, env: e}]
	if ok || call.Op != ir.Call {
		if len(sites) > 0 {
			l.doubts |= sites[0].doubts
		}
		return sites
	}
	outer := l.watch()
	for _, callee := range l.eval(call.Kids[0], e).alternatives() {
		all := l.signatures(callee, call.Has(ir.Construct|ir.Tag))
		if len(all) == 0 && call.Has(ir.Tag) {
			all = l.signatures(callee, false)
		}
		if len(all) > 0 {
			sites = append(sites, &site{signature: l.choose(all, call, e), call: call, caller: e})
		} else if callee.vague() {
			l.doubts |= guessed
		}
	}
	own := l.since(outer)
	if len(sites) > 0 && !l.budget.Exhausted() {
		sites[0].doubts = own
		l.sites[closure{term: call, env: e}] = sites
	}
	return sites
}

// choose picks the first overload that the arguments may fit, or failing that the first that takes as many.
func (l *linker) choose(all []signature, call *term.Term, e *env) signature {
	args := arguments(call)
	var possible []signature
	for _, s := range all {
		if len(all) > 1 && takes(s, args) && len(call.Kids[1].Kids) <= len(s.typeParams()) {
			possible = append(possible, s)
		}
	}
	if len(possible) == 0 {
		return all[0]
	}
	if len(possible) > 1 {
		l.doubts |= guessed
	}
	for _, s := range possible {
		fit := true
		for i := 0; i < len(args) && fit && len(possible) > 1 && args[i].Op != ir.Spread; i++ {
			fit = l.fits(l.eval(args[i], e), l.paramType(s.params(), i, s.env), overloadFitDepth) != no
		}
		if fit {
			return s
		}
	}
	return possible[0]
}

func takes(s signature, args []*term.Term) bool {
	params := s.params()
	variadic := len(params) > 0 && params[len(params)-1].Has(ir.Rest)
	if n := len(args); n > 0 && args[n-1].Op == ir.Spread {
		return variadic
	}
	if len(args) < len(params) {
		return params[len(args)].Has(ir.Optional | ir.Rest)
	}
	return len(args) == len(params) || variadic
}

// paramType returns the type of the parameter that takes the ith argument.
func (l *linker) paramType(params []*term.Term, i int, e *env) *typ {
	last := len(params) - 1
	switch {
	case last >= 0 && i >= last && params[last].Has(ir.Rest) && params[last].Op == ir.Param:
		return l.element(l.eval(params[last].Kids[0], e), i-last)
	case i <= last && params[i].Op == ir.Param:
		return l.eval(params[i].Kids[0], e)
	}
	return unknown
}

const allArguments = math.MaxInt

// typeArguments binds a call's type parameters. Inference skips callbacks at the position limit and after it,
// because it was started to find the types of their parameters.
func (l *linker) typeArguments(s *site, limit int) *env {
	parent, params := s.env, s.typeParams()
	if s.class != nil {
		parent = s.class.env
	}
	if len(params) == 0 {
		return parent
	}
	e := &env{parent: parent, params: params}
	if written := s.call.Kids[1].Kids; len(written) > 0 {
		e.args = lazyAll(written, s.caller)
		return e
	}
	e.inferred = true
	e.partial = limit != allArguments
	e.infer = func() []*typ {
		in := newInference(l, params)
		in.arguments(s, l.paramEnv(s, in.env(parent)), limit)
		return in.found
	}
	return e
}

// paramEnv returns the environment in which a signature's terms are evaluated. For an inherited constructor,
// that differs from the environment of the class being constructed.
func (l *linker) paramEnv(s *site, typeArguments *env) *env {
	if s.class == nil {
		return typeArguments
	}
	all := l.classSignatures(s.class, l.instanceOf(s.class, lazyAll(s.typeParams(), typeArguments)))
	return all[min(s.overload, len(all)-1)].env
}

func (l *linker) bindSite(s *site, limit int) *env {
	if limit != allArguments {
		return l.typeArguments(s, limit)
	}
	if s.bound == nil {
		s.bound = l.typeArguments(s, limit)
	}
	return s.bound
}

func (l *linker) result(call *term.Term, e *env) *typ {
	sites := l.sitesOf(call, e)
	if len(sites) == 0 {
		return l.outsideResult(l.eval(call.Kids[0], e), call)
	}
	results := make([]*typ, len(sites))
	for i, s := range sites {
		if bound := l.bindSite(s, allArguments); s.class != nil {
			results[i] = l.instanceOf(s.class, lazyAll(s.typeParams(), bound))
		} else {
			results[i] = l.eval(s.term.Kids[ir.Result], bound)
		}
	}
	return l.union(results)
}

// outsideResult returns the result of calling what has no signature.
func (l *linker) outsideResult(callee *typ, call *term.Term) *typ {
	switch {
	case callee == plain || callee == outside && call.Has(ir.Construct):
		return callee
	case callee.kind != primitiveKind && l.foreign(callee):
		return opaque
	}
	return unknown
}

// expected returns the type that the ith argument of a call should have.
func (l *linker) expected(call *term.Term, i int, e *env) *typ {
	var types []*typ
	for _, s := range l.sitesOf(call, e) {
		types = append(types, l.paramType(s.params(), i, l.paramEnv(s, l.bindSite(s, i))))
	}
	if len(types) == 0 {
		return passedOut(l.eval(call.Kids[0], e))
	}
	return l.union(types)
}

// passedOut returns the type of a parameter or a result of what has no signature.
func passedOut(function *typ) *typ {
	switch {
	case function.kind == opaqueKind:
		return opaque
	case function == anything:
		return anything
	}
	return unknown
}

// ofFunction evaluates a ParamOf, a ResultOf or a ThisOf.
func (l *linker) ofFunction(t *term.Term, e *env) *typ {
	if t.Op != ir.ResultOf { // a parameter has the type that it is expected to have, wherever that came from
		outer := l.watch()
		defer func() { l.doubts = l.doubts&^constrained | outer }()
	}
	function := l.eval(t.Kids[0], e)
	var types []*typ
	for _, alternative := range function.alternatives() {
		all := l.signatures(alternative, false)
		switch {
		case len(all) == 0:
		case t.Op == ir.ThisOf:
			if kids := all[0].term.Kids; len(kids) > ir.ThisType {
				types = append(types, l.eval(kids[ir.ThisType], all[0].env))
			}
		case t.Op == ir.ResultOf:
			types = append(types, l.eval(all[0].term.Kids[ir.Result], all[0].env))
		default:
			types = append(types, l.paramType(all[0].params(), t.N, all[0].env))
		}
	}
	switch {
	case len(types) > 0:
	case t.Op != ir.ParamOf:
		return passedOut(function)
	case function == plain: // such as the event of an element's handler
		return outside
	default:
		return unknown
	}
	return l.union(types)
}
