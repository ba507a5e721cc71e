package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// invocation is a call whose callee has been found. Its closures are typed one after the other, as they are asked for.
type invocation struct {
	// meaning is what the name of a method means. Its type is that of the result, where there is no signature.
	meaning operand
	signature
	arguments []*term.Term
	// typed counts the arguments whose results have been taken in.
	typed int
	// isForeign says that the method is not sketched, and that all it can hand to a closure is from outside.
	isForeign bool
}

// signature is that of a function, or of the constructor of a struct or a variant.
type signature struct {
	callee     *item
	parameters []*term.Term
	env        *env
}

// signatureOf returns that of what a path means. It has no callee if that is not known to be a function.
func (e *evaluator) signatureOf(path *term.Term) (s signature) {
	o := e.eval(headOf(path))
	if o.items == nil && (path.Is(ir.Applied) || path.Is(ir.TypeName)) || o.items != nil && o.items[0].Is(ir.Alias) {
		if t := e.typeIn(path, nil); t != nil && t.item != nil { // Self
			o = &operand{items: []*item{t.item}}
		}
	}
	if o.items == nil {
		return s
	}
	switch it := o.items[0]; it.Op {
	case ir.Function:
		s = signature{callee: it, parameters: it.Kids[ir.FirstMember:], env: (&env{}).with(it)}
		if o.found != nil {
			s.env = o.found[0].env.with(it)
		}
	case ir.Struct, ir.Variant:
		s = signature{callee: it, env: newEnv(e.madeBy(it).item, nil)}
		for _, field := range it.Kids[ir.FirstMember:] {
			s.parameters = append(s.parameters, field.Kid(0))
		}
		if o.owner != nil {
			copy(s.env.values, o.owner.arguments)
		}
	default:
		return s
	}
	if path.Is(ir.Applied) {
		e.give(s, path.Kids[1:])
	}
	return s
}

// give sets the generic arguments that a call writes out.
func (e *evaluator) give(s signature, arguments []*term.Term) {
	first := 0
	if s.callee.Is(ir.Function) {
		first = len(s.env.values) - len(s.callee.variables())
	}
	copy(s.env.values[first:], e.typesIn(arguments, nil))
}

func (e *evaluator) resultOf(s signature) *typ {
	if s.callee.Is(ir.Function) {
		return e.typeIn(s.callee.Kid(0), s.env)
	}
	made := e.madeBy(s.callee)
	made.arguments = slices.Clone(s.env.values)
	return made
}

func (e *evaluator) invocationOf(call *term.Term) *invocation {
	if in := e.invocations[call]; in != nil {
		return in
	}
	e.invocations[call] = &invocation{}
	in := &invocation{}
	switch {
	case call.Is(ir.MethodCall):
		in.arguments = call.Kids[ir.FirstArgument:]
		e.findMethod(in, call)
	case call.Is(ir.Call):
		in.arguments = call.Kids[ir.FirstArgument:]
		e.findFunction(in, call.Kid(0))
	}
	if in.callee != nil && (len(in.env.variables) > 0 || in.env.self == nil) {
		e.infer(in)
	}
	e.invocations[call] = in
	return in
}

func (e *evaluator) findFunction(in *invocation, callee *term.Term) {
	in.signature = e.signatureOf(callee)
	if in.callee != nil {
		return
	}
	switch o := e.eval(headOf(callee)); {
	case callee.Is(ir.Of) && o.closure != nil:
		in.meaning.typ = e.eval(o.closure.Kid(0)).typ
	case o.owner != nil && isMaker(callee.Name): // it is derived, or not sketched
		in.meaning.typ = o.owner
	case o.crate != "" && o.owner != nil && !callee.Is(ir.Applied) && e.areForeign(in.arguments):
		in.meaning.typ = e.partOf(o.owner)
	case o.crate == "":
		e.through(o.typ, func(t *typ) bool {
			in.meaning.typ = e.associatedType(t, "Output")
			return in.meaning.typ != nil
		})
	}
}

// isMaker reports whether a function of a type returns that type, by a convention that has hardly an exception.
func isMaker(name string) bool {
	return name == "default" || name == "from" || name == "with_capacity" || name == "from_iter"
}

func (e *evaluator) areForeign(arguments []*term.Term) bool {
	return !slices.ContainsFunc(
		arguments,
		func(a *term.Term) bool { return a.Is(ir.Closure) || !e.isForeign(e.eval(a).typ, 0) },
	)
}

func (e *evaluator) findMethod(in *invocation, call *term.Term) {
	receiver, w := e.eval(call.Kid(0)).typ, wanted{name: call.Name, space: values, needsSelf: true}
	var found []member
	r := e.through(receiver, func(t *typ) bool {
		found = e.memberOf(t, w)
		return found != nil
	})
	if found == nil && receiver != nil {
		e.through(receiver, func(t *typ) bool {
			found = e.inBlankets(t, w)
			return found != nil
		})
	}
	if found == nil {
		e.findNoMethod(in, call, receiver, r)
		return
	}
	in.meaning = operand{items: itemsOf(found), proven: true}
	if first := found[0]; first.owner.Name == ir.AnyType && !first.isOurs() && r.isBlind {
		in.meaning.proven = false // what it derefs to may have its own
	}
	if !isOneEntity(found) {
		in.meaning = operand{doubt: emit.UnknownOverload}
	}
	method := found[0]
	in.signature = signature{
		callee:     method.item,
		parameters: method.Kids[min(len(method.Kids), ir.FirstMember+1):],
		env:        method.env.with(method.item),
	}
	if generic := call.Kid(2); generic != nil {
		e.give(in.signature, generic.Kids)
	}
}

// isOneEntity reports whether some members have one key, or are the variants of one method for each cfg.
func isOneEntity(found []member) bool {
	return traitOfImpl(found[0].owner) == nil ||
		!slices.ContainsFunc(found, func(m member) bool { return m.key() != found[0].key() })
}

func (e *evaluator) findNoMethod(in *invocation, call *term.Term, receiver *typ, r reach) {
	in.meaning = e.unfound(r, receiver)
	if in.meaning.proven && e.hasTraitWith(call) { // a macro may implement it
		in.meaning = operand{doubt: emit.UnknownReceiver}
	}
	in.isForeign = in.meaning.typ != nil && receiver != opaque
	// Such a method can return whatever the caller asks for.
	if call.Kid(2) != nil || !e.areForeign(in.arguments) {
		in.meaning.typ = nil
	}
}

// hasTraitWith reports whether a trait of the workspace that may be in scope has the method of a call.
func (e *evaluator) hasTraitWith(call *term.Term) bool {
	for _, file := range e.providers(ir.Requires(call.Name)) {
		m := e.fileModule(file)
		if m == nil {
			continue
		}
		for _, trait := range m.traits[call.Name] {
			named := &term.Term{Op: ir.TypeName, Name: trait.Name, Kids: []*term.Term{call.Kid(1)}, Home: call.Home}
			module := e.moduleOf(e.scopeOf(call.Kid(1)))
			if slices.Contains(e.first(named, types, false).items, trait) || module != nil && module.members["_"] != nil {
				return true
			}
		}
	}
	return false
}

// infer fills the generic parameters from the arguments that are no closures.
func (e *evaluator) infer(in *invocation) {
	open := in.env.withGaps()
	for i, argument := range in.arguments[:min(len(in.arguments), len(in.parameters))] {
		if !argument.Is(ir.Closure) {
			e.unify(in.env, e.typeIn(in.parameters[i], open), e.eval(argument).typ, 0)
		}
	}
	for i, v := range in.env.variables {
		if v != nil && in.env.values[i] != nil && len(v.Kids) > 0 {
			e.unify(in.env, &typ{form: bounded, arguments: e.typesIn(v.Kids, open)}, in.env.values[i], 0)
		}
	}
}

// functionType returns the traits that a parameter demands of a closure.
func (e *evaluator) functionType(parameter *term.Term, in *env) *typ {
	if parameter.Is(ir.Variable) {
		return &typ{form: bounded, arguments: e.typesIn(parameter.Kids, in)}
	}
	return e.typeIn(parameter, in)
}

// typeFunctions takes in what the closures and the named functions before an argument return.
func (e *evaluator) typeFunctions(in *invocation, before int) {
	for in.typed < min(before, len(in.arguments), len(in.parameters)) && len(in.env.variables) > 0 {
		argument, parameter := in.arguments[in.typed], in.parameters[in.typed]
		in.typed++
		var returned *typ
		if argument.Is(ir.Closure) {
			returned = e.eval(argument.Kid(0)).typ
		} else if argument != nil && argument.Op <= ir.Applied {
			returned = e.resultOfNamed(argument, e.functionType(parameter, in.env))
		}
		if function := e.functionType(
			parameter,
			in.env.withGaps(),
		); returned != nil && function != nil &&
			function.form == bounded {
			output, _ := e.bindingIn(function.arguments, nil, "Output", 0)
			e.unify(in.env, output, returned, 0)
		}
	}
}

// resultOfNamed returns that of a function which is handed to a call, as in map(Some).
func (e *evaluator) resultOfNamed(path *term.Term, function *typ) *typ {
	s := e.signatureOf(path)
	if s.callee == nil {
		return nil
	}
	for i, parameter := range s.parameters {
		e.unify(s.env, e.typeIn(parameter, s.env.withGaps()), e.parameterOf(function, i), 0)
	}
	return e.resultOf(s)
}

// parameterOf returns the type of one that a function type has.
func (e *evaluator) parameterOf(function *typ, n int) (found *typ) {
	if function == opaque {
		return opaque
	}
	e.through(function, func(t *typ) bool {
		if t.form != bounded && t.form != variable {
			return false
		}
		for _, trait := range e.boundsOf(t) {
			if parameters := trait.argument(0); parameters != nil && parameters.form == tuple {
				found = parameters.argument(n)
			}
		}
		return true
	})
	return found
}

// expected returns the type that a call wants of a closure.
func (e *evaluator) expected(call *term.Term, n int) *typ {
	in := e.invocationOf(call)
	switch {
	case in.isForeign:
		return opaque
	case in.callee == nil || n >= len(in.parameters):
		return nil
	}
	e.typeFunctions(in, n)
	return e.functionType(in.parameters[n], in.env)
}

// result returns what a call means, with the type of its value.
func (e *evaluator) result(call *term.Term) operand {
	in := e.invocationOf(call)
	o := in.meaning
	if in.callee == nil {
		return o
	}
	e.typeFunctions(in, len(in.arguments))
	o.typ = e.resultOf(in.signature)
	if in.callee.Name == "collect" && !in.callee.isOurs() {
		o.typ = filled(o.typ, &typ{form: collected, arguments: []*typ{e.associatedType(in.env.self, "Item")}}, 0)
	}
	return o
}
