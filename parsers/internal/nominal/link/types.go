package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// typ is a class with its arguments, a type variable or a tuple. nil is a type that is not known.
type typ struct {
	class     *class
	variable  *term.Term
	arguments []*typ
	// names are those of the parts of a tuple.
	names []string
}

var (
	// opaque is some type from outside, in which none of the workspace has a part.
	opaque = &typ{class: &class{}}
	null   = &typ{class: &class{}}
)

func (t *typ) argument(i int) *typ {
	if t == nil || i >= len(t.arguments) {
		return nil
	}
	return t.arguments[i]
}

func (t *typ) is(name string) bool { return t != nil && t.class != nil && t.class.name == name }

// deepestType bounds the levels of type arguments that are looked at.
const deepestType = 8

// isForeign reports whether nothing that comes out of a value can be of a type of the workspace.
func (e *evaluator) isForeign(t *typ, depth int) bool {
	if t == nil || t.variable != nil || depth > deepestType || !e.budget.Step() {
		return false
	}
	if t.class != nil && (!t.class.isOutside() || len(t.arguments) < len(t.class.variables())) {
		return false
	}
	return !slices.ContainsFunc(t.arguments, func(a *typ) bool { return !e.isForeign(a, depth+1) })
}

// partOf returns the type of what an outside value gives in a way that no sketch tells.
func (e *evaluator) partOf(t *typ) *typ {
	if e.isForeign(t, 0) {
		return opaque
	}
	return nil
}

func sameVariable(a, b *term.Term) bool {
	return a != nil && b != nil && a.Name == b.Name && a.Text == b.Text
}

func indexOf(variables []*term.Term, variable *term.Term) int {
	return slices.IndexFunc(variables, func(v *term.Term) bool { return sameVariable(v, variable) })
}

// substitute replaces some variables. One without a value becomes unknown.
func (e *evaluator) substitute(t *typ, variables []*term.Term, values []*typ) *typ {
	if t == nil || len(variables) == 0 || t.variable == nil && len(t.arguments) == 0 {
		return t
	}
	if t.variable != nil {
		if i := indexOf(variables, t.variable); i >= 0 {
			return (&typ{arguments: values}).argument(i)
		}
		return t
	}
	if !e.budget.Enter() {
		return nil
	}
	defer e.budget.Leave()
	made := &typ{class: t.class, names: t.names, arguments: make([]*typ, len(t.arguments))}
	for i, argument := range t.arguments {
		made.arguments[i] = e.substitute(argument, variables, values)
	}
	return made
}

// within returns a type that a class has written, as it is for one instance of that class.
func (e *evaluator) within(t, instance *typ) *typ {
	return e.substitute(t, instance.class.variables(), instance.arguments)
}

// lineage is a class with all that it inherits from, in terms of its own variables.
type lineage struct {
	// types has each class before its bases, and classes before interfaces.
	types []*typ
	// isOpen says that an outside class among them may have more members, and isBlind that some base is not known.
	isOpen, isBlind bool
	// isLoose says that some of them may have bases which are not listed.
	isLoose bool
}

// longestLineage bounds the classes that are searched for a member.
const longestLineage = 100

func (e *evaluator) lineageOf(c *class) *lineage {
	if c.lineage != nil {
		return c.lineage
	}
	if len(c.parts) == 0 {
		return &lineage{types: []*typ{{class: c}}, isOpen: true, isLoose: true}
	}
	l := &lineage{types: []*typ{c.self}, isOpen: c.isOutside() && !c.declares(ir.Whole), isBlind: c.flags&ir.Open != 0}
	c.lineage = &lineage{types: l.types, isBlind: true} // for a base that leads back here
	if !e.budget.Descend(maxDepth) {
		return c.lineage
	}
	defer e.budget.Leave()
	for _, part := range c.partsWith("") {
		for _, base := range kidsOf(part.Kid(ir.Bases)) {
			e.inherit(l, e.typeOf(base))
		}
	}
	rank := func(t *typ) int { return int(t.class.flags & ir.Interface) }
	slices.SortStableFunc(l.types[1:], func(a, b *typ) int { return rank(a) - rank(b) })
	c.lineage = l
	return l
}

func (e *evaluator) inherit(l *lineage, base *typ) {
	if base == nil || base.class == nil || len(l.types) > longestLineage {
		l.isBlind = true
		return
	}
	inherited := e.lineageOf(base.class)
	l.isOpen = l.isOpen || inherited.isOpen
	l.isLoose = l.isLoose || inherited.isLoose
	l.isBlind = l.isBlind || inherited.isBlind
	for i, t := range inherited.types {
		t = e.within(t, base)
		if i == 0 {
			t = base
		}
		// What is inherited twice comes after both of its heirs, with the arguments that it had first.
		if j := slices.IndexFunc(l.types, func(known *typ) bool { return known.class == t.class }); j > 0 {
			t = l.types[j]
			l.types = slices.Delete(l.types, j, j+1)
		}
		if t.class != l.types[0].class {
			l.types = append(l.types, t)
		}
	}
}

// classesOf returns the types whose members a value has: its own, or the bounds of a variable.
func (e *evaluator) classesOf(t *typ, depth int) (all []*typ) {
	if t == nil || t.variable == nil && t.class == nil || depth > deepestType {
		return nil
	}
	if t.variable == nil {
		return []*typ{t}
	}
	for _, bound := range t.variable.Kids {
		if e.budget.Step() {
			all = append(all, e.classesOf(e.typeOf(bound), depth+1)...)
		}
	}
	return all
}

// ancestor returns a type as an instance of one of its bases, and how far up that is. It is nil if there is none.
func (e *evaluator) ancestor(t *typ, base *class) (found *typ, distance int) {
	if t != nil && t.class == base && base != nil {
		return t, 0
	}
	for _, own := range e.classesOf(t, 0) {
		for i, inherited := range e.lineageOf(own.class).types {
			if inherited.class == base && i == 0 {
				return own, 1
			}
			if inherited.class == base {
				return e.within(inherited, own), i
			}
		}
	}
	return nil, 0
}

// common returns the one of two types that the other inherits from, or nil.
func (e *evaluator) common(a, b *typ) *typ {
	switch {
	case a == nil || b == nil:
		return nil
	case b == null || a.class == b.class && (a.variable == nil || sameVariable(a.variable, b.variable)):
		return a
	case a == null:
		return b
	}
	if up, _ := e.ancestor(b, a.class); up != nil {
		return a
	}
	if up, _ := e.ancestor(a, b.class); up != nil {
		return b
	}
	if e.isForeign(a, 0) {
		return e.partOf(b)
	}
	return nil
}

// isAllOurs reports whether it is that of a class, and has no class from outside. A sketch leaves members to its interfaces.
func (l *lineage) isAllOurs() bool {
	isOutsideClass := func(t *typ) bool { return t.class.isOutside() && t.class.flags&ir.Interface == 0 }
	return l.types[0].class.flags&ir.Interface == 0 && !slices.ContainsFunc(l.types, isOutsideClass)
}
