package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// form is the sort of a type.
type form uint8

const (
	// nominal has an item, or only a name if it is from outside and has no sketch.
	nominal form = iota
	tuple
	// variable is a generic parameter of the code that is being linked.
	variable
	// bounded is known by its traits alone, which are its arguments.
	bounded
	// gap is a generic parameter of a callee, which is still to be inferred.
	gap
	// diverges is the type of what is never reached, and collected that of collect() where nothing says into what.
	diverges
	collected
)

// typ is a type or a trait. nil is one that is not known.
type typ struct {
	form form
	item *item
	name string
	// crate is that of a type from outside without a sketch.
	crate     string
	variable  *term.Term
	arguments []*typ
	// bindings has the associated types that a trait sets.
	bindings map[string]*typ
}

// opaque is some type from outside, in which none of the workspace has a part.
var opaque = &typ{}

func (t *typ) argument(i int) *typ {
	if t == nil || i < 0 || i >= len(t.arguments) {
		return nil
	}
	return t.arguments[i]
}

func (t *typ) is(name string) bool { return t != nil && t.name == name && !t.item.isOurs() }

func (t *typ) isTrait() bool { return t != nil && t.item != nil && t.item.Is(ir.Trait) }

func (t *typ) isOutside() bool {
	if t != nil && t.form == bounded {
		return !slices.ContainsFunc(t.arguments, func(bound *typ) bool { return !bound.isOutside() })
	}
	return t != nil && (t.form == nominal || t.form == tuple) && !t.item.isOurs()
}

func (t *typ) isSame(other *typ) bool {
	return t.form == other.form && t.item == other.item && t.name == other.name && t.crate == other.crate
}

// deepestType bounds the levels of generic arguments that are looked at.
const deepestType = 8

// isForeign reports whether nothing that comes out of a value can be of a type of the workspace.
func (e *evaluator) isForeign(t *typ, depth int) bool {
	if !t.isOutside() || depth > deepestType || len(t.arguments) < len(t.item.variables()) || !e.budget.Step() {
		return false
	}
	for _, bound := range t.bindings {
		if !e.isForeign(bound, depth+1) {
			return false
		}
	}
	parts := t.arguments
	if t.is("Result") { // its error is left out as a rule
		parts = parts[:min(1, len(parts))]
	}
	return !slices.ContainsFunc(parts, func(a *typ) bool { return !e.isForeign(a, depth+1) })
}

// partOf returns the type of what an outside value gives in a way that no sketch tells.
func (e *evaluator) partOf(t *typ) *typ {
	if e.isForeign(t, 0) {
		return opaque
	}
	return nil
}

// env gives the generic parameters of a declaration their types. Outside one, a parameter stands for itself.
type env struct {
	variables []*term.Term
	values    []*typ
	// self is the type of Self in a trait.
	self *typ
}

func newEnv(it *item, values []*typ) *env {
	in := &env{variables: it.variables(), values: make([]*typ, len(it.variables()))}
	copy(in.values, values)
	return in
}

// with returns an env that also has the parameters of an item, still unknown.
func (in *env) with(it *item) *env {
	more := &env{variables: slices.Concat(in.variables, it.variables()), self: in.self}
	more.values = make([]*typ, len(more.variables))
	copy(more.values, in.values)
	return more
}

func (in *env) indexOf(v *term.Term) int {
	return slices.IndexFunc(
		in.variables,
		func(own *term.Term) bool { return own != nil && own.Name == v.Name && own.Text == v.Text },
	)
}

// withGaps returns an env in which what is unknown is a gap.
func (in *env) withGaps() *env {
	open := &env{variables: in.variables, values: slices.Clone(in.values), self: in.self}
	for i, value := range open.values {
		if value == nil || !isWhole(value, 0) {
			open.values[i] = &typ{form: gap, variable: in.variables[i]}
		}
	}
	if open.self == nil {
		open.self = &typ{form: gap}
	}
	return open
}

func isWhole(t *typ, depth int) bool {
	return t != nil && (depth > 2 || !slices.ContainsFunc(t.arguments, func(a *typ) bool { return !isWhole(a, depth+1) }))
}

// typeIn evaluates a type as it is written.
func (e *evaluator) typeIn(t *term.Term, in *env) *typ {
	if t == nil || !e.budget.Enter() {
		return nil
	}
	defer e.budget.Leave()
	switch t.Op {
	case ir.Variable:
		return variableIn(t, in)
	case ir.Tuple:
		return &typ{form: tuple, name: "()", arguments: e.typesIn(t.Kids, in)}
	case ir.Bounded:
		return &typ{form: bounded, arguments: e.typesIn(t.Kids, in)}
	case ir.As:
		return e.typeIn(t.Kid(0), in)
	case ir.Applied:
		return e.instance(t.Kids[0], t.Kids[1:], in)
	case ir.Standard, ir.TypeName, ir.TypeSegment, ir.Imported:
		return e.instance(t, nil, in)
	}
	return e.eval(t).typ
}

func variableIn(t *term.Term, in *env) *typ {
	switch {
	case in == nil:
		return &typ{form: variable, name: t.Name, variable: t}
	case t.Name == "Self":
		return in.self
	}
	return (&typ{arguments: in.values}).argument(in.indexOf(t))
}

func (e *evaluator) typesIn(terms []*term.Term, in *env) []*typ {
	all := make([]*typ, len(terms))
	for i, t := range terms {
		all[i] = e.typeIn(t, in)
	}
	return all
}

// instance returns the type that a path names, with some generic arguments.
func (e *evaluator) instance(path *term.Term, arguments []*term.Term, in *env) *typ {
	made := &typ{name: path.Name}
	for _, argument := range arguments {
		if !argument.Is(ir.Binding) {
			made.arguments = append(made.arguments, e.typeIn(argument, in))
			continue
		}
		if made.bindings == nil {
			made.bindings = map[string]*typ{}
		}
		made.bindings[argument.Name] = e.typeIn(argument.Kid(0), in)
	}
	if path.Is(ir.Standard) {
		made.item = e.library.root.member(path.Name, ir.Struct, ir.Enum, ir.Trait)
		return made
	}
	if path.Op < ir.TypeName || path.Op > ir.Imported {
		return e.typeIn(path, in)
	}
	o := e.eval(path)
	switch {
	case path.Is(ir.TypeSegment) && (o.owner != nil && o.found != nil || isProjection(path.Kid(0))) && (o.items == nil || !o.items[0].Is(ir.Variant)):
		return e.associatedType(e.typeIn(path.Kid(0), in), path.Name)
	case o.items == nil && o.crate == "":
		return nil
	case o.items == nil:
		made.name, made.crate = o.name, o.crate
		return made
	}
	made.item = o.items[0]
	switch made.item.Op {
	case ir.Alias:
		return e.typeIn(made.item.Kid(0), newEnv(made.item, made.arguments))
	case ir.Variant:
		made.item = made.item.owner
	case ir.Struct, ir.Enum, ir.Trait:
	default:
		return nil
	}
	made.name = made.item.Name
	return made
}

func isProjection(owner *term.Term) bool { return owner.Is(ir.Variable) || owner.Is(ir.As) }

// unify fills the gaps of an expected type from a given one.
func (e *evaluator) unify(in *env, expected, given *typ, depth int) {
	if expected == nil || given == nil || given.form == diverges || given.form == gap || depth > deepestType ||
		!e.budget.Step() {
		return
	}
	switch {
	case expected.form == gap && expected.variable == nil:
		in.self = filled(in.self, given, 0)
	case expected.form == gap:
		if i := in.indexOf(expected.variable); i >= 0 {
			in.values[i] = filled(in.values[i], given, 0)
		}
	case expected.form == bounded:
		for _, bound := range expected.arguments {
			e.unifyBound(in, bound, given, depth)
		}
	case expected.isSame(given):
		for i, argument := range expected.arguments {
			e.unify(in, argument, given.argument(i), depth+1)
		}
	case given == opaque:
		for _, argument := range expected.arguments {
			e.unify(in, argument, opaque, depth+1)
		}
	default: // a Vec is given for a slice
		e.unify(in, expected, e.deref(given), depth+1)
	}
}

// unifyBound takes in the associated types that a trait sets.
func (e *evaluator) unifyBound(in *env, trait, given *typ, depth int) {
	if trait == nil {
		return
	}
	for _, name := range []string{"Item", "Output", "Target"} {
		if expected := trait.bindings[name]; expected != nil {
			e.unify(in, expected, e.associatedType(given, name), depth+1)
		}
	}
}

// filled returns a type whose unknown parts are taken from another.
func filled(t, other *typ, depth int) *typ {
	switch {
	case t == nil || t.form == diverges && other != nil:
		return other
	case other == nil || depth > deepestType:
		return t
	case other.form == collected:
		return collectedInto(t, other.argument(0), depth)
	case !t.isSame(other) || t.form == bounded || len(t.arguments)+len(other.arguments) == 0:
		return t
	}
	merged := *t
	merged.arguments = make([]*typ, max(len(t.arguments), len(other.arguments)))
	for i := range merged.arguments {
		merged.arguments[i] = filled(t.argument(i), other.argument(i), depth+1)
	}
	return &merged
}

// collectedInto fills the unknown parts of a collection from the elements that it is made of.
func collectedInto(into, element *typ, depth int) *typ {
	if into == nil || element == nil {
		return into
	}
	like := *into
	switch {
	case into.is("Result") || into.is("Option"):
		like.arguments = []*typ{{form: collected, arguments: []*typ{element.argument(0)}}}
	case len(into.item.variables()) == 2:
		like.arguments = element.arguments
	default:
		like.arguments = []*typ{element}
	}
	return filled(into, &like, depth+1)
}
