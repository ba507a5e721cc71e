package link

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// fit says how well arguments suit parameters. The lower its cost, the better.
type fit struct {
	cost int
	// isUnsure says that a type was not known well enough to tell, and isRefused that they do not suit.
	isUnsure, isRefused bool
}

// The costs, beside the distance to a base.
var (
	exactly    = fit{}
	perhaps    = fit{cost: 150, isUnsure: true}
	asVariable = fit{cost: 200}
	asObject   = fit{cost: 300}
	unboxed    = fit{cost: 400}
	spread     = fit{cost: 1000}
	refused    = fit{isRefused: true}
)

func (f fit) plus(other fit) fit {
	return fit{
		cost:      f.cost + other.cost,
		isUnsure:  f.isUnsure || other.isUnsure,
		isRefused: f.isRefused || other.isRefused,
	}
}

// candidate is an overload that takes the number of arguments that a call has.
type candidate struct {
	member
	fit
	// expected has the type of the parameter for each argument.
	expected []*typ
}

// candidateOf reports false if the number of arguments is wrong.
func (e *evaluator) candidateOf(m member, arguments []*term.Term, typeArguments int) (c candidate, ok bool) {
	parameters, variables := m.parameters(), kidsOf(m.Kid(ir.Variables))
	isVariadic := m.Has(ir.Variadic) && len(parameters) > 0
	if len(arguments) < m.N || len(arguments) > len(parameters) && !isVariadic {
		return c, false
	}
	mustMatch := typeArguments > 0 || len(arguments) == 0 // with no argument, C# can infer nothing
	if e.MethodsAreValues && mustMatch && typeArguments != len(variables) {
		return c, false
	}
	c = candidate{member: m, expected: make([]*typ, len(arguments))}
	if len(arguments) < len(parameters) {
		c.cost++
	}
	last := len(parameters) - 1
	for i, argument := range arguments {
		expected := e.typeIn(m, parameters[min(i, last)])
		f := e.fitOf(expected, argument, variables)
		if isVariadic && i >= last && (len(arguments) > len(parameters) || f.isRefused || argument.Is(ir.Lambda)) {
			expected = expected.argument(0)
			f = e.fitOf(expected, argument, variables).plus(spread)
		}
		c.expected[i], c.fit = expected, c.plus(f)
	}
	return c, true
}

func (e *evaluator) fitOf(parameter *typ, argument *term.Term, variables []*term.Term) fit {
	if argument.Is(ir.Lambda) {
		return e.fitOfFunction(parameter, func(arity int) bool { return argument.Has(ir.Variadic) || arity == argument.N })
	}
	o := e.eval(argument)
	if o.methods != nil {
		return e.fitOfFunction(parameter, func(int) bool { return true })
	}
	return e.fitOfType(parameter, o.typ, variables, 0)
}

func (e *evaluator) fitOfFunction(parameter *typ, takes func(arity int) bool) fit {
	function, ok := e.functionOf(parameter)
	switch {
	case ok && takes(len(function.parameters())):
		return exactly
	case !ok && (parameter == nil || parameter.class == nil || e.lineageOf(parameter.class).isLoose):
		return perhaps
	}
	return refused
}

func isPrimitive(c *class) bool { return strings.HasPrefix(c.name, "$") && c.name != "$Array" }

func (e *evaluator) fitOfType(parameter, given *typ, variables []*term.Term, depth int) fit {
	switch {
	case depth > deepestType || !e.budget.Step():
		return perhaps
	case parameter.is("Object") && given.is("Object"):
		return exactly
	case parameter.is("Object"):
		return asObject
	case parameter != nil && parameter.variable != nil:
		return e.fitOfVariable(parameter.variable, given, variables, depth)
	case parameter == nil || given == nil || given == opaque && (parameter.class == nil || parameter.class.isOutside()):
		return perhaps
	case parameter.class == nil: // a tuple
		return fit{isRefused: given.class != nil && len(given.class.parts) > 0, isUnsure: given.class != nil}
	case given == null:
		return fit{
			isRefused: isPrimitive(parameter.class) || parameter.class.flags&ir.ByValue != 0 && !parameter.is("Nullable`1"),
		}
	case parameter.is("Nullable`1") && !given.is("Nullable`1"):
		return e.fitOfType(parameter.argument(0), given, variables, depth+1).plus(fit{cost: 1})
	}
	if up, distance := e.ancestor(given, parameter.class); up != nil {
		return e.fitOfArguments(parameter, up, variables, depth).plus(fit{cost: 2 * distance})
	}
	return e.fitOfUnrelated(parameter.class, given)
}

// fitOfArguments looks at type arguments where they choose between overloads: those of arrays, and any in C#.
func (e *evaluator) fitOfArguments(parameter, given *typ, variables []*term.Term, depth int) (f fit) {
	if !e.MethodsAreValues && !parameter.is("$Array") {
		return exactly
	}
	for i, argument := range parameter.arguments {
		inner := e.fitOfType(argument, given.argument(i), variables, depth+1)
		f = f.plus(fit{cost: min(inner.cost, 1), isRefused: inner.isRefused})
	}
	return f
}

func (e *evaluator) fitOfVariable(variable *term.Term, given *typ, variables []*term.Term, depth int) fit {
	if given != nil && sameVariable(variable, given.variable) {
		return exactly
	}
	if bound := variable.Kid(0); bound != nil && indexOf(variables, variable) >= 0 {
		return e.fitOfType(e.typeOf(bound), given, variables, depth+1).plus(fit{cost: 1})
	}
	return asVariable
}

func (e *evaluator) fitOfUnrelated(expected *class, given *typ) fit {
	if up, _ := e.ancestor(expected.self, given.class); up != nil && isPrimitive(expected) && !given.is("Number") {
		return fit{cost: unboxed.cost, isRefused: isPrimitive(given.class)}
	}
	if expected.declares(ir.Conversion) {
		return perhaps
	}
	for _, own := range e.classesOf(given, 0) {
		l := e.lineageOf(own.class)
		// An outside class inherits from none of the workspace, and nothing inherits from a sketch that is sealed.
		mayInherit := expected.isOutside() && expected.flags&ir.ByValue == 0 && !expected.self.is("String") &&
			!expected.self.is("$Array") && !expected.self.is("Array`1") && !isPrimitive(expected)
		isUnlisted := len(expected.parts) == 0 && own.class.isOutside() && !isPrimitive(own.class)
		if l.isBlind || own.class.declares(ir.Conversion) || mayInherit && (l.isLoose || isUnlisted) {
			return perhaps
		}
	}
	return refused
}

// contenders returns the overloads that a call may mean, the best first. Those that types rule out are returned apart.
func (e *evaluator) contenders(
	methods []member,
	arguments []*term.Term,
	typeArguments int,
) (fitting, ruledOut []candidate) {
	for _, m := range methods {
		c, ok := e.candidateOf(m, arguments, typeArguments)
		switch {
		case !ok:
		case c.isRefused:
			ruledOut = append(ruledOut, c)
		case !slices.ContainsFunc(fitting, func(k candidate) bool { return e.hides(k, c) }):
			fitting = append(fitting, c)
		}
	}
	slices.SortStableFunc(fitting, func(a, b candidate) int { return a.cost - b.cost })
	if len(fitting) > 1 && !fitting[0].isUnsure {
		best := fitting[0].cost
		fitting = slices.DeleteFunc(fitting, func(c candidate) bool { return c.cost > best })
	}
	return fitting, ruledOut
}

// hides reports whether an earlier overload leaves no room for a later one.
func (e *evaluator) hides(earlier, later candidate) bool {
	if earlier.Has(ir.Extension) && earlier.owner == opaque {
		return earlier.part.file != "" && later.part.file == "" && !earlier.isUnsure
	}
	// In C#, any method that fits comes before those of the bases. An override counts as that of its base.
	isNearer := e.MethodsAreValues && !earlier.isUnsure && !earlier.Has(ir.Overrider) &&
		earlier.owner.class.flags&ir.Interface == 0
	return earlier.owner.class != later.owner.class && (isNearer || e.matches(earlier.member, later.member))
}
