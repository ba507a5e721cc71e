package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// invocation is a call whose overload has been chosen. Its lambdas are typed one after the other, as they are asked for.
type invocation struct {
	// meaning is what the name of the callee means. Its type is that of the result, where there is no candidate.
	meaning operand
	// candidates has the overloads that may be meant. The first gives the types of lambdas.
	candidates []candidate
	// arguments begin with the receiver of an extension method, and shift is 1 if so.
	arguments []*term.Term
	shift     int
	variables []*term.Term
	bound     []*typ
	// isTorn marks a variable that was given two unrelated types.
	isTorn []bool
	// typed counts the arguments whose results have been taken in.
	typed int
	// isForeign says that the method is not sketched, and that all it can hand to a lambda is from outside.
	isForeign bool
}

func (e *evaluator) invocationOf(call *term.Term) *invocation {
	if in := e.invocations[call]; in != nil {
		return in
	}
	in := &invocation{}
	e.invocations[call] = &invocation{}
	if call.Is(ir.New) {
		e.construct(in, call)
	} else if call.Is(ir.Call) {
		e.invoke(in, call)
	}
	e.invocations[call] = in
	return in
}

func (e *evaluator) construct(in *invocation, call *term.Term) {
	made := e.typeOf(call.Kid(0))
	in.arguments = call.Kids[ir.FirstArgument:]
	if made == nil || made.class == nil {
		in.meaning.typ = made
		return
	}
	if made.is("Nullable`1") && made.argument(0) != nil && made.argument(0).class != nil {
		made = made.argument(0)
	}
	if call.Has(ir.Inferred) && made.class.self != nil {
		made = made.class.self
		in.variables = made.class.variables()
	} else if call.Has(ir.Inferred) {
		made = &typ{class: made.class, arguments: []*typ{nil}}
	}
	var constructors []member
	for _, part := range made.class.partsWith(ir.Constructor) {
		for _, m := range part.members[ir.Constructor] {
			if m.Is(ir.Method) {
				constructors = append(constructors, member{Term: m, part: part, owner: made})
			}
		}
	}
	fitting, ruledOut := e.contenders(constructors, in.arguments, 0)
	in.candidates = append(fitting, ruledOut...)
	in.meaning = operand{typ: made, keys: keysOf(constructors)}
	if in.candidates != nil {
		in.meaning.keys = []string{in.candidates[0].key()}
		e.infer(in, nil)
	}
}

func (e *evaluator) invoke(in *invocation, call *term.Term) {
	callee := e.eval(call.Kid(0))
	in.arguments = call.Kids[ir.FirstArgument:]
	typeArguments := kidsOf(call.Kid(1))
	isNamed := call.Kid(0).Is(ir.MethodName) || call.Kid(0).Is(ir.MethodSelect)
	if callee.methods == nil && (!isNamed || callee.keys != nil || callee.receiver == nil && callee.typ != nil) {
		e.invokeValue(in, callee)
		return
	}
	fitting, ruledOut := e.contenders(callee.methods, in.arguments, len(typeArguments))
	mayBeExtension := e.HasExtensions && call.Kid(0).Is(ir.MethodSelect) && !callee.isStatic
	if fitting == nil && mayBeExtension && e.extend(in, call, callee) {
		e.infer(in, typeArguments)
		return
	}
	switch {
	case mayBeExtension && fitting != nil && !isOurs(fitting[0]) && fitting[0].cost >= spread.cost && e.hasOwnExtension(in, call):
		in.meaning = operand{doubt: emit.UnknownOverload} // a sketch takes any arguments where the library does not
	case fitting != nil:
		in.candidates = fitting
	case ruledOut != nil && !callee.isOpen:
		in.candidates = ruledOut
	case slices.ContainsFunc(ruledOut, isOurs):
		in.meaning = operand{doubt: emit.UnknownReceiver}
	case callee.methods != nil && !callee.isOpen && !mayBeExtension: // the call no longer fits, but still means them
		in.meaning = *callee
	case callee.methods != nil && !callee.isOpen:
		in.meaning = *callee
		in.meaning.proven = false
	default:
		e.invokeOutside(in, callee, typeArguments)
	}
	in.meaning.methods = nil
	if in.candidates != nil {
		in.conclude()
		e.infer(in, typeArguments)
	}
}

func (in *invocation) conclude() {
	members := make([]member, len(in.candidates))
	for i, c := range in.candidates {
		members[i] = c.member
	}
	in.meaning.conclude(keysOf(members))
}

// invokeValue calls a delegate or a local function.
func (e *evaluator) invokeValue(in *invocation, callee *operand) {
	in.meaning = operand{keys: callee.keys, proven: callee.proven, doubt: callee.doubt, typ: e.partOf(callee.typ)}
	if function, ok := e.functionOf(callee.typ); ok {
		if c, ok := e.candidateOf(function, in.arguments, 0); ok {
			in.candidates = []candidate{c}
		}
	}
}

// invokeOutside calls what no file and no sketch declares.
func (e *evaluator) invokeOutside(in *invocation, callee *operand, typeArguments []*term.Term) {
	in.meaning = operand{proven: callee.proven || callee.methods != nil, doubt: callee.doubt, receiver: callee.receiver}
	if callee.methods != nil {
		in.meaning.doubt = ""
	}
	isForeign := callee.isOpen && e.isForeign(callee.receiver, 0)
	hasLambda := false
	for _, given := range slices.Concat(typeArguments, in.arguments) {
		hasLambda = hasLambda || given.Is(ir.Lambda)
		isForeign = isForeign && (given.Is(ir.Lambda) || e.isForeign(e.typeOf(given), 0))
	}
	// A static method may take the type of its lambda from where its result goes.
	in.isForeign = isForeign && !callee.isStatic && callee.receiver != opaque
	if isForeign && !hasLambda {
		in.meaning.typ = opaque
	}
}

func isOurs(c candidate) bool { return c.part.file != "" }

func (e *evaluator) hasOwnExtension(in *invocation, call *term.Term) bool {
	arguments := append([]*term.Term{call.Kid(0).Kid(0)}, in.arguments...)
	methods, ok := e.extensions(call.Kid(0).Name, e.typeOf(arguments[0]))
	fitting, _ := e.contenders(methods, arguments, len(kidsOf(call.Kid(1))))
	return !ok || slices.ContainsFunc(fitting, isOurs)
}

// extend tries the extension methods, and reports whether one of them has settled what is called.
func (e *evaluator) extend(in *invocation, call *term.Term, callee *operand) bool {
	methods, ok := e.extensions(call.Kid(0).Name, callee.receiver)
	if !ok {
		in.meaning = operand{doubt: emit.UnknownReceiver}
		return true
	}
	if methods == nil {
		return false
	}
	receiver := call.Kid(0).Kid(0)
	arguments := append([]*term.Term{receiver}, in.arguments...)
	fitting, _ := e.contenders(methods, arguments, len(kidsOf(call.Kid(1))))
	if fitting == nil {
		return false
	}
	best := fitting[0]
	isSure := callee.receiver != nil && callee.receiver != opaque &&
		!e.fitOf(best.expected[0], receiver, kidsOf(best.Kid(ir.Variables))).isUnsure
	if !isSure && slices.ContainsFunc(fitting, isOurs) {
		in.meaning = operand{doubt: emit.UnknownReceiver}
		return true
	}
	if callee.receiver == nil {
		return false
	}
	in.candidates, in.arguments = fitting, arguments
	in.shift = 1
	in.conclude()
	return true
}

// infer binds the variables of the best candidate by the type arguments of a call, or by its arguments but the lambdas.
func (e *evaluator) infer(in *invocation, typeArguments []*term.Term) {
	if in.candidates == nil {
		return
	}
	best := in.candidates[0]
	in.variables = slices.Concat(kidsOf(best.Kid(ir.Variables)), in.variables)
	in.bound, in.isTorn = make([]*typ, len(in.variables)), make([]bool, len(in.variables))
	if len(typeArguments) > 0 || len(in.variables) == 0 {
		for i, given := range typeArguments[:min(len(typeArguments), len(in.bound))] {
			in.bound[i] = e.typeOf(given)
		}
		in.typed = len(in.arguments)
		return
	}
	for i, argument := range in.arguments {
		if !argument.Is(ir.Lambda) {
			e.unify(in, best.expected[i], e.typeOf(argument), 0)
		}
	}
}

func (e *evaluator) unify(in *invocation, expected, given *typ, depth int) {
	if expected == nil || given == nil || given == null || depth > deepestType || !e.budget.Step() {
		return
	}
	if expected.variable != nil {
		switch i := indexOf(in.variables, expected.variable); {
		case i < 0 || in.isTorn[i]:
		case in.bound[i] == nil:
			in.bound[i] = given
		case depth == 0:
			in.bound[i] = e.common(in.bound[i], given)
			in.isTorn[i] = in.bound[i] == nil
		}
		return
	}
	up, _ := e.ancestor(given, expected.class)
	if expected.class == nil {
		up = given
	}
	for i, argument := range expected.arguments {
		if up != nil {
			e.unify(in, argument, up.argument(i), depth+1)
		} else {
			e.unify(in, argument, e.partOf(given), depth+1)
		}
	}
}

// typeFunctions takes in what the lambdas and the named methods before an argument return.
func (e *evaluator) typeFunctions(in *invocation, before int) {
	for in.typed < min(before, len(in.arguments)) && len(in.variables) > 0 {
		argument, expected := in.arguments[in.typed], in.candidates[0].expected[in.typed]
		in.typed++
		var returned *typ
		if argument.Is(ir.Lambda) {
			returned = e.typeOf(argument.Kid(0))
		} else if methods := e.eval(argument).methods; methods != nil {
			returned = e.sharedResult(methods)
		}
		if function, ok := e.functionOf(expected); ok {
			e.unify(in, e.typeIn(function, function.Kid(0)), returned, 1)
		}
	}
}

// sharedResult returns the type that some overloads all return, or nil.
func (e *evaluator) sharedResult(methods []member) (shared *typ) {
	for i, m := range e.withoutOverridden(methods) {
		result := e.substitute(e.typeIn(m, m.Kid(0)), kidsOf(m.Kid(ir.Variables)), nil)
		if i > 0 && (result == nil || shared == nil || result.class != shared.class) {
			return nil
		}
		shared = result
	}
	return shared
}

// expected returns the type that a call wants of an argument.
func (e *evaluator) expected(call *term.Term, n int) *typ {
	in := e.invocationOf(call)
	n += in.shift
	switch {
	case in.isForeign:
		return opaque
	case in.candidates == nil || n >= len(in.arguments):
		return nil
	}
	e.typeFunctions(in, n)
	return e.substitute(in.candidates[0].expected[n], in.variables, in.bound)
}

// result returns what a call means, with the type of its value.
func (e *evaluator) result(call *term.Term) operand {
	in := e.invocationOf(call)
	o := in.meaning
	if in.candidates != nil {
		e.typeFunctions(in, len(in.arguments))
	}
	if call.Is(ir.New) {
		o.typ = e.substitute(o.typ, in.variables, in.bound)
		return o
	}
	if in.candidates == nil {
		return o
	}
	best := in.candidates[0]
	written := e.typeIn(best.member, best.Kid(0))
	o.typ = e.substitute(written, in.variables, in.bound)
	for _, other := range in.candidates[1:] {
		result := e.typeIn(other.member, other.Kid(0))
		switch {
		case written == nil || result == nil || (result.variable == nil) != (written.variable == nil):
			o.typ = nil
		case result.class != written.class:
			o.typ = e.common(o.typ, result)
		}
	}
	return o
}
