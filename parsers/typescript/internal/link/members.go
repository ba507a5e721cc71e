package link

import (
	"slices"
	"strconv"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// member is what a type has under a name.
type member struct {
	typ          *typ // nil when the type has no such member; may be lazy
	declarations []*term.Term
	export       *place // set when the receiver is a module
	proof        proof
	// fresh says that an object literal has it, and optional that a value of the type may lack it.
	fresh, optional bool
}

// proof says how sure it is that no member of the workspace is meant but the declarations.
type proof uint8

const (
	// doubted: the receiver is, or may be, of a type that could not be worked out.
	doubted proof = iota
	// unproven: no type leads to another member, but the value may still be one that has it.
	unproven
	proven
)

type memberName struct {
	receiver *typ
	name     string
}

// constructorName is the member name under which a class's constructor is looked up. No identifier can collide with it.
const constructorName = "new "

var (
	opaqueMember  = member{typ: opaque, proof: unproven}
	outsideMember = member{typ: opaque, proof: proven}
	plainMember   = member{typ: plain, proof: proven}
	unknownMember = member{typ: unknown}
)

func (m member) orUnknown() *typ {
	if m.typ == nil {
		return unknown
	}
	return m.typ
}

func (m member) forced(l *linker) *typ { return l.force(m.orUnknown()) }

// member looks a name up in a type, and then among what every object or function has.
func (l *linker) member(receiver *typ, name string) member {
	switch receiver.kind {
	case unknownKind:
		if universal(name) {
			return opaqueMember
		} else if receiver == anything {
			return member{typ: anything}
		}
		return unknownMember
	case opaqueKind:
		return memberOfOpaque(receiver)
	}
	key := memberName{receiver: receiver, name: name}
	m, ok := l.members[key]
	if ok {
		return m
	}
	outer := l.watch()
	m = l.lookup(receiver, name, receiver)
	if m.typ == nil {
		m = l.fallback(receiver, name)
	}
	if l.since(outer) == 0 && !l.budget.Exhausted() && m.proof != doubted {
		l.members[key] = m
	}
	return m
}

func memberOfOpaque(receiver *typ) member {
	switch receiver {
	case outside:
		return outsideMember
	case plain:
		return plainMember
	}
	return opaqueMember
}

func universal(name string) bool {
	switch name {
	case "toString", "toLocaleString", "valueOf", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable":
		return true
	}
	return false
}

func (l *linker) fallback(receiver *typ, name string) member {
	if universal(name) || name == "should" { // which assertion libraries add to every object
		return outsideMember
	}
	if receiver.isBuiltin("Window") {
		if p := l.workspaceGlobal(globalName{file: l.path, name: name}); p != platform {
			return member{typ: l.valueAt(p), export: p, proof: proven}
		}
	}
	if receiver.kind == moduleKind {
		return member{typ: unknown, export: l.export(receiver.module, name), proof: proven}
	}
	if name == "bind" || name == "call" || name == "apply" || name == "name" || name == "length" {
		if len(l.signatures(receiver, false))+len(l.signatures(receiver, true)) > 0 {
			switch name {
			case "bind":
				result := &term.Term{Op: ir.This, Kids: []*term.Term{unknownTerm}}
				bound := &term.Term{Op: ir.Signature, Kids: []*term.Term{unknownTerm, unknownTerm, result}}
				return member{typ: &typ{kind: functionKind, term: bound, env: &env{this: receiver}}, proof: proven}
			case "call", "apply":
				return member{typ: unknown, proof: proven}
			}
			return plainMember
		}
	}
	if values := l.indexer(receiver); values != nil {
		return member{typ: values, proof: unproven}
	}
	switch {
	case receiver.isNever():
		return unknownMember
	case receiver.kind == primitiveKind && !receiver.isVoid():
		return plainMember
	case receiver.kind == unionKind || receiver.isVoid() || !l.foreign(receiver):
		return member{}
	case l.search(receiver, receiver, func(t *typ) bool { return t == opaque || t.kind == unknownKind }):
		return opaqueMember
	}
	return outsideMember
}

var unknownTerm = &term.Term{}

// foreign reports whether a type, or one that it extends, comes from outside
// the workspace, and so may have members that the workspace does not declare.
func (l *linker) foreign(t *typ) bool {
	if t.kind == valueKind && classOf(t.term) != nil {
		t = l.instanceOf(t, nil)
	}
	return l.search(t, t, func(t *typ) bool {
		return t.kind == opaqueKind || t.kind == packageKind || t.kind == primitiveKind || t.term != nil && t.term.Home == ""
	})
}

// lookup finds a declared member. this is the receiver that the search began with.
func (l *linker) lookup(t *typ, name string, this *typ) member {
	if !l.budget.Enter() {
		return unknownMember
	}
	defer l.budget.Leave()
	t = l.force(t)
	switch t.kind {
	case primitiveKind:
		if t.term.Name == "string" {
			return l.lookup(builtin("String"), name, this)
		}
	case instanceKind:
		return l.instanceMember(t, name, this)
	case valueKind:
		return l.staticMember(t, name)
	case objectKind:
		return l.objectMember(t, name)
	case mappedKind:
		return l.mappedMember(t, name)
	case moduleKind:
		p := l.export(t.module, name)
		if p.reason != "" {
			return member{}
		}
		if p.symbol != nil {
			return member{typ: lazy(p.symbol, nil), export: p, proof: proven}
		}
		return member{typ: l.valueAt(p), export: p, proof: proven}
	case packageKind:
		p := inPackage(t.module, name)
		return member{typ: l.valueAt(p), export: p, proof: proven}
	case tupleKind:
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(t.items) {
			return member{typ: t.items[i], proof: proven}
		}
		return l.lookup(builtin("Array", l.union(t.items)), name, this)
	case unionKind, intersectionKind:
		return l.combinedMember(t, name, this)
	case overlayKind:
		for _, item := range t.items {
			if m := l.lookup(item, name, l.force(item)); m.typ != nil {
				m.optional = m.optional || len(t.items) == 1
				return m
			}
		}
	case omitKind, pickKind:
		listed := l.fits(stringLiteral(name), l.force(t.items[1]), 1)
		if listed == maybe || (listed == yes) == (t.kind == pickKind) {
			return l.lookup(t.items[0], name, l.force(t.items[0]))
		}
	}
	return member{}
}

// combinedMember looks a name up in each part of a union or an intersection.
func (l *linker) combinedMember(t *typ, name string, this *typ) member {
	all := member{proof: proven, optional: t.kind == intersectionKind}
	var types, written []*typ
	for _, item := range t.items {
		var m member
		if t.kind == unionKind {
			m = l.member(item, name)
		} else {
			m = l.lookup(item, name, this)
		}
		if m.typ == nil {
			if item == opaque || item.kind == unknownKind {
				all.proof = min(all.proof, unproven)
			}
			continue
		}
		if m.fresh && t.kind == intersectionKind {
			written = append(written, m.typ)
		} else {
			types = append(types, m.typ)
		}
		all.proof = min(all.proof, m.proof)
		all.fresh = all.fresh || m.fresh
		if t.kind == unionKind {
			all.optional = all.optional || m.optional
		} else {
			all.optional = all.optional && m.optional
		}
		all.addDeclarations(m)
	}
	// A literal that has a declared type adds its members' declarations to it, and their types only where it has none.
	if len(types) == 0 && len(written) > 0 {
		types = written
		if values := l.indexer(t); values != nil {
			types = []*typ{values}
		}
	}
	switch len(types) {
	case 0:
		return member{}
	case 1:
		all.typ = types[0]
	default:
		all.typ = deferred(t.kind, types)
	}
	all.optional = all.optional || t.kind == unionKind && len(types) < len(t.items)
	return all
}

func (m *member) addDeclarations(other member) {
	if other.export != nil {
		other.declarations = other.export.declarations
	}
	m.declarations = slices.Clip(m.declarations)
	for _, d := range other.declarations {
		if !slices.Contains(m.declarations, d) {
			m.declarations = append(m.declarations, d)
		}
	}
}

// deferred returns a lazy union or intersection, whose parts are evaluated only when the whole is.
func deferred(k kind, types []*typ) *typ {
	t := &term.Term{Op: ir.Union, Kids: make([]*term.Term, len(types))}
	if k == intersectionKind {
		t.Op = ir.Intersection
	}
	for i := range types {
		t.Kids[i] = &term.Term{Op: ir.TypeParam, Kids: unconstrained}
	}
	return lazy(t, &env{params: t.Kids, args: types})
}

var unconstrained = []*term.Term{unknownTerm, unknownTerm}
