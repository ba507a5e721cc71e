package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// call returns the type of a call or a conversion: an ir.List unless there is just one result.
func (e *evaluator) call(t *term.Term, scope *env) *typ {
	callee := e.eval(t.Kid(0), scope)
	signature := callee.typ
	switch {
	case callee.maybeValue:
		return e.outsideResult(callee, t, scope)
	case callee.isType:
		return callee.typ
	case callee.builtin != "":
		return e.builtin(callee.builtin, t, scope)
	case callee.generic != nil:
		signature = e.instantiate(callee, t, scope)
	case signature.is(ir.Name) && e.core(signature) == nil:
		return e.outsideResult(callee, t, scope)
	}
	return e.inEachBuild(signature, e.results)
}

func (e *evaluator) results(signature *typ) *typ {
	signature = e.core(signature)
	if !signature.is(ir.Func) {
		return nil
	}
	if results := signature.kid(1); results != nil && len(results.kids) == 1 {
		return results.kids[0]
	}
	return signature.kid(1)
}

func (e *evaluator) builtin(name string, call *term.Term, scope *env) *typ {
	switch name {
	case "new":
		return &typ{op: ir.Pointer, kids: []*typ{e.eval(call.Kid(1), scope).typ}}
	case "make":
		return e.typeOf(call.Kid(1), scope)
	case "append":
		return e.valueOf(call.Kid(1), scope)
	case "min", "max":
		return e.value(term.New(ir.Arithmetic, call.Kid(1), call.Kid(2)), scope)
	case "len", "cap", "copy":
		return integer
	}
	return nil
}

// inference holds what is known of the type arguments of one call.
type inference struct {
	*evaluator
	// open is the environment in which the callee's type parameters are unbound.
	// It tells them apart from other type parameters.
	open *env
	args []*typ
}

// instantiate returns the signature of a generic function with the type arguments that a call gives or implies.
func (e *evaluator) instantiate(callee *operand, call *term.Term, scope *env) *typ {
	g := callee.generic
	constraints := g.term.Kid(1).Kids
	in := inference{evaluator: e, open: &env{home: g.home}, args: make([]*typ, len(constraints))}
	copy(in.args, callee.given)
	signature := e.typeOf(g.term.Kid(0), in.open)
	if !signature.is(ir.Func) || signature.kid(0) == nil {
		return nil
	}
	var values []*typ
	for _, arg := range call.Kids[1:] {
		var value *typ
		if o := e.eval(arg, scope); !o.isType && (o.generic == nil || o.given != nil) {
			value = o.typ
		}
		if value.is(ir.List) {
			values = append(values, value.kids...)
		} else {
			values = append(values, value)
		}
	}
	params := signature.kid(0)
	last := len(params.kids) - 1
	for i, value := range values {
		if signature.n == 1 && call.N == 0 && i >= last && last >= 0 {
			in.unify(params.kid(last).kid(0), value)
		} else {
			in.unify(params.kid(i), value)
		}
	}
	// A constraint such as S ~[]E carries what is known of one parameter to another, in either direction.
	for range 2 {
		for i, constraint := range constraints {
			switch core := e.sole(e.typeOf(constraint, in.open)); {
			case in.args[i] != nil:
				in.unify(core, in.args[i])
			case core.is(ir.Pointer):
				in.args[i] = e.sole(e.typeOf(constraint, &env{home: g.home, args: slices.Clone(in.args)}))
			}
		}
	}
	return e.typeOf(g.term.Kid(0), &env{home: g.home, args: in.args})
}

func (in inference) unify(param, value *typ) {
	if !in.budget.Step() || param == nil || value == nil {
		return
	}
	if param.op == ir.Param {
		if param.env == in.open && param.n < len(in.args) && (in.args[param.n] == nil || in.args[param.n].untyped) {
			in.args[param.n] = value
		}
		return
	}
	if param.op == ir.Name && len(param.kids) == 0 {
		return
	}
	if param.op != value.op || param.op == ir.Name && (param.name != value.name || param.home.scope != value.home.scope) {
		param = in.underlying(param)
		if param.is(ir.Interface) {
			in.unifyMethods(param, value)
			return
		}
		value = in.core(value)
		if param == nil || !value.is(param.op) {
			return
		}
	}
	for i, kid := range param.kids {
		in.unify(kid, value.kid(i))
	}
}

func (in inference) unifyMethods(param, value *typ) {
	for _, method := range param.term.Kids {
		if method.N == 0 && in.budget.Descend(maxDepth) {
			in.unify(in.typeOf(method.Kid(0), param.env), in.member(value, method.Name, param.env.home).typ)
			in.budget.Leave()
		}
	}
}

// constraint returns the constraint of an unbound type parameter.
func (e *evaluator) constraint(param *typ) *typ {
	h, constraints := param.env.home, param.term.Kid(0)
	if constraints.Is(ir.Name) {
		receiver := e.typeOf(constraints, param.env)
		if receiver == nil || len(receiver.declarations) == 0 {
			return nil
		}
		h, constraints = receiver.declarations[0].home, receiver.declarations[0].term.Kid(1)
	} else if constraints == nil {
		constraints = param.env.constraints
	}
	return e.typeOf(constraints.Kid(param.n), &env{home: h, constraints: constraints})
}

// sole returns the one type that a constraint allows, or nil.
func (e *evaluator) sole(constraint *typ) *typ {
	for range maxDepth {
		switch u := e.underlying(constraint); {
		case u.is(ir.Union) && len(u.kids) == 1:
			return u.kids[0]
		case u.is(ir.Union):
			return nil
		case !u.is(ir.Interface):
			return constraint
		default:
			i := slices.IndexFunc(u.term.Kids, func(field *term.Term) bool { return field.N == 1 })
			if i < 0 {
				return nil
			}
			constraint = e.typeOf(u.term.Kids[i].Kid(0), u.env)
		}
	}
	return nil
}

// core is underlying, and for a type parameter the structure that its constraint demands.
func (e *evaluator) core(t *typ) *typ {
	t = e.underlying(t)
	if t.is(ir.Param) {
		return e.underlying(e.sole(e.constraint(t)))
	}
	return t
}
