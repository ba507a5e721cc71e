package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// member is a field or a method, with the instance of its class that it was found in.
type member struct {
	*term.Term
	part  *declaration
	owner *typ
}

func (m member) key() string { return m.part.keyOf(m.Term) }

func (m member) parameters() []*term.Term {
	if m.Is(ir.Field) {
		return nil
	}
	return m.Kids[ir.FirstParameter:]
}

// typeIn returns a type that a member has written, with the arguments of its owner.
func (e *evaluator) typeIn(m member, written *term.Term) *typ {
	return e.within(e.typeOf(written), m.owner)
}

// role is what a name may mean in its place.
type role uint8

const (
	asType role = iota
	asValue
	asMethod
)

// search is the result of looking for a name in a type.
type search struct {
	// members are the nearest fields, or else the methods of all its classes.
	members []member
	nested  *class
	// isOpen and isBlind are those of its lineage.
	isOpen, isBlind bool
}

func (s search) isFound() bool { return s.members != nil || s.nested != nil }

// find looks for a name in a type and in all that it inherits. Of the bases it sees no private member by a name alone.
func (e *evaluator) find(t *typ, name string, as role, isAlone bool) (s search) {
	if as == asType && t.class != nil { // a base may name this, so it must not take the lineage to find it
		s.nested = e.nested(t.class, name)
		if s.nested != nil {
			return s
		}
	}
	owners := e.classesOf(t, 0)
	s.isBlind = t.variable != nil && (len(owners) == 0 || !e.budget.Step())
	for _, own := range owners {
		l := e.lineageOf(own.class)
		s.isOpen, s.isBlind = s.isOpen || l.isOpen, s.isBlind || l.isBlind
		for i, base := range l.types {
			if e.MethodsAreValues && base.class.flags&ir.Interface != 0 && l.isAllOurs() {
				break // in C#, a class has only the members of an interface that it declares itself
			}
			if e.findIn(&s, base, own, name, as, i > 0 && isAlone && !e.MethodsAreValues) {
				return s
			}
		}
	}
	if object := e.standard("Object"); object != nil && as != asType && (!t.is("Object") || t.class != object) {
		e.findIn(&s, object.self, object.self, name, as, true)
	}
	return s
}

// findIn adds what one base of a type declares, and reports whether that hides all that is further up.
func (e *evaluator) findIn(s *search, base, heir *typ, name string, as role, hidesPrivate bool) bool {
	c := base.class
	isOwn := func(part *declaration) bool { return part.file == e.file }
	for _, part := range c.partsWith(name) {
		for _, m := range part.members[name] {
			isOfRole := as != asType && (e.MethodsAreValues || m.Is(ir.Method) == (as == asMethod))
			isPrivate := m.Has(ir.Private) && (hidesPrivate || !slices.ContainsFunc(c.parts, isOwn))
			if !isOfRole || isPrivate || m.Has(ir.Hidden) || s.members != nil && s.members[0].Op != m.Op {
				continue
			}
			found := member{Term: m, part: part, owner: heir}
			if c != heir.class {
				found.owner = e.within(base, heir)
			}
			if found.owner != nil && (as != asMethod || m.Is(ir.Method) || e.mayBeCalled(found)) {
				s.members = append(s.members, found)
			}
		}
	}
	if s.members == nil && as != asMethod {
		s.nested = e.nested(c, name)
	}
	return s.nested != nil || s.members != nil && s.members[0].Is(ir.Field)
}

// mayBeCalled is false for a field that is known to hold no function, such as a Count beside the extension Count().
func (e *evaluator) mayBeCalled(field member) bool {
	t := e.typeIn(field, field.Kid(0))
	return t == nil || t.class == nil || len(t.class.parts) == 0 || t.class.declares("Invoke")
}

// found returns what a search has led to.
func (e *evaluator) found(s search, receiver *typ) operand {
	switch {
	case s.nested != nil:
		return typeOperand(s.nested)
	case s.members[0].Is(ir.Field):
		field := s.members[0]
		return operand{typ: e.typeIn(field, field.Kid(0)), keys: keysOf(s.members), proven: true}
	}
	o := operand{methods: s.members, receiver: receiver, isOpen: s.isOpen || s.isBlind}
	o.conclude(keysOf(e.withoutOverridden(s.members)))
	return o
}

// keysOf returns the distinct keys of some members. That of a member which is no entity is empty.
func keysOf(members []member) (keys []string) {
	for _, m := range members {
		if key := m.key(); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// memberOf returns what a name means after a value or a type.
func (e *evaluator) memberOf(t *typ, name string, as role) operand {
	if t == nil || t == null {
		return operand{doubt: emit.UnknownReceiver}
	}
	if i := partNamed(t, name); i >= 0 {
		return operand{typ: t.argument(i), proven: true}
	}
	s := e.find(t, name, as, false)
	switch {
	case s.isFound():
		return e.found(s, t)
	case t.class == nil && t.variable == nil:
		return operand{receiver: t, proven: true, isOpen: true}
	case s.isBlind || t.class != nil && e.isGenerated(t.class):
		return operand{doubt: emit.UnknownReceiver, receiver: t}
	case s.isOpen || t.class != nil && t.class.isOutside():
		// On a class of the workspace it stays unexplained, since it may be a member that was deleted.
		o := operand{typ: e.partOf(t), receiver: t, isOpen: true, proven: t.class != nil && t.class.isOutside()}
		if as == asType {
			o.typ, o.isType = e.outside(name), true
		}
		return o
	}
	return operand{doubt: emit.UnknownMember, receiver: t}
}

// allNamed returns the field, the class and the methods of a type that have one name.
func (e *evaluator) allNamed(t *typ, name string) operand {
	value, method := e.memberOf(t, name, asValue), e.memberOf(t, name, asMethod)
	if method.methods == nil {
		return value
	}
	return operand{keys: append(keysOf(e.withoutOverridden(method.methods)), value.keys...), proven: true}
}

func partNamed(tuple *typ, name string) int {
	if tuple.class != nil || tuple.variable != nil {
		return -1
	}
	if i := slices.Index(tuple.names, name); i >= 0 || len(name) != len("Item1") || name[:4] != "Item" || name[4] < '1' {
		return i
	}
	return int(name[4] - '1')
}

// withoutOverridden drops the methods that have the parameters of an earlier one.
func (e *evaluator) withoutOverridden(methods []member) (kept []member) {
	for _, m := range methods {
		if !slices.ContainsFunc(kept, func(k member) bool { return k.owner.class != m.owner.class && e.matches(k, m) }) {
			kept = append(kept, m)
		}
	}
	return kept
}

// matches reports whether two members take the same, as far as the classes of their parameters tell.
func (e *evaluator) matches(a, b member) bool {
	if a.Op != b.Op || len(a.parameters()) != len(b.parameters()) || !e.budget.Step() {
		return false
	}
	for i, written := range a.parameters() {
		x, y := e.typeIn(a, written), e.typeIn(b, b.parameters()[i])
		isErased := x.is("Object") && y != nil && y.variable != nil
		if !isErased && differ(x, y, 0) {
			return false
		}
	}
	return true
}

// differ reports whether two types are known to be different. All variables count as one.
func differ(x, y *typ, depth int) bool {
	if x == nil || y == nil || depth > 2 {
		return false
	}
	for i, argument := range x.arguments {
		if differ(argument, y.argument(i), depth+1) {
			return true
		}
	}
	return x.class != y.class
}

// overridden returns the nearest members that one overrides: along each line of bases, the first.
func (e *evaluator) overridden(t *term.Term) (o operand) {
	c, own := e.enclosing(t.Kid(0)), t.Kid(1)
	if c == nil || !own.Is(ir.Method) && !own.Is(ir.Field) {
		return o
	}
	only := e.typeOf(t.Kid(2))
	l := e.lineageOf(c)
	bases := l.types[1:]
	if object := e.standard("Object"); object != nil {
		bases = append(slices.Clip(bases), object.self)
	}
	for _, base := range bases {
		up, _ := e.ancestor(only, base.class)
		if only != nil && up == nil || t.Has(ir.Interface) && base.class.flags&ir.Interface == 0 {
			continue
		}
		for _, part := range base.class.partsWith(own.Name) {
			for _, m := range part.members[own.Name] {
				inherited := member{Term: m, part: part, owner: base}
				if !m.Has(ir.Private|ir.Static|ir.Hidden) && e.matches(member{Term: own, owner: c.self}, inherited) {
					o.methods = append(o.methods, inherited)
				}
			}
		}
	}
	o.isOpen = l.isOpen || l.isBlind
	return o
}

// functionOf returns the method that a lambda of some type stands for.
func (e *evaluator) functionOf(t *typ) (m member, ok bool) {
	if t.is("Expression`1") {
		t = t.argument(0)
	}
	if t == nil || t.class == nil {
		return m, false
	}
	object := e.standard("Object")
	for i, base := range e.lineageOf(t.class).types {
		for _, part := range base.class.parts {
			for _, kid := range part.Kids[ir.FirstMember:] {
				isCalled := kid.Is(ir.Method) && kid.Has(ir.Abstract) && (!e.MethodsAreValues || kid.Name == "Invoke")
				if !isCalled || object != nil && object.declares(kid.Name) {
					continue
				}
				m = member{Term: kid, part: part, owner: t}
				if i > 0 {
					m.owner = e.within(base, t)
				}
				return m, m.owner != nil
			}
		}
	}
	return m, false
}

func (e *evaluator) isGenerated(c *class) bool {
	return slices.ContainsFunc(e.lineageOf(c).types, func(base *typ) bool { return base.class.flags&ir.Generated != 0 })
}
