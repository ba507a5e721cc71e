package link

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// deref returns the type whose members a value has too, or nil.
func (e *evaluator) deref(t *typ) *typ {
	target, _ := e.derefOf(t)
	return target
}

// derefOf also reports whether there may be such a type, though it is not known.
func (e *evaluator) derefOf(t *typ) (target *typ, mayBe bool) {
	if t.form == nominal && t.item == nil {
		return nil, !e.isForeign(t, 0)
	}
	if t.form == variable || t.form == bounded {
		return e.bindingIn(e.boundsOf(t), t, "Target", 0)
	}
	if found := e.memberOf(t, wanted{name: "Target", space: types}); found != nil {
		return e.typeIn(found[0].Kid(0), found[0].env), true
	}
	return nil, false
}

// reach is what a look through a receiver and all that it derefs to has come across.
type reach struct {
	// isBlind says that one of those types is not known, and isOurs that one is of the workspace.
	isBlind, isOurs bool
}

// through calls try with a type and with each that it derefs to, until that reports true.
func (e *evaluator) through(t *typ, try func(*typ) bool) (r reach) {
	for range deepestType {
		if t == nil || t.form > bounded {
			break
		}
		if try(t) {
			return r
		}
		r.isOurs = r.isOurs || !t.isOutside()
		target, mayBe := e.derefOf(t)
		if !mayBe {
			return r
		}
		t = target
	}
	r.isBlind = true
	return r
}

// unfound returns what a member means that is not among those which are known.
func (e *evaluator) unfound(r reach, receiver *typ) operand {
	switch {
	case r.isBlind:
		return operand{doubt: emit.UnknownReceiver}
	case r.isOurs:
		return operand{doubt: emit.UnknownMember}
	}
	return operand{proven: true, typ: e.partOf(receiver)}
}

// field returns what a name or a number means after a dot.
func (e *evaluator) field(receiver *typ, name string) (o operand) {
	r := e.through(receiver, func(t *typ) bool {
		if t.form == tuple && len(name) == 1 {
			o = operand{typ: t.argument(int(name[0]) - '0'), proven: true}
		} else if t.item != nil && t.item.member(name, ir.Field) != nil {
			o = e.fieldOf(t.item, t, name)
		}
		return o.proven
	})
	if o.proven {
		return o
	}
	return e.unfound(r, receiver)
}

// fieldOf returns that of a struct or a variant, in a value of some type.
func (e *evaluator) fieldOf(owner *item, t *typ, name string) operand {
	field := owner.member(name, ir.Field)
	if field == nil {
		return operand{doubt: emit.UnknownMember}
	}
	return operand{items: []*item{field}, typ: e.typeIn(field.Kid(0), newEnv(t.item, t.arguments)), proven: true}
}

// payload returns a field that a pattern or a struct expression names.
func (e *evaluator) payload(t *term.Term) operand {
	named, subject := e.eval(headOf(t.Kid(0))), e.eval(t.Kid(1)).typ
	whole := e.typeIn(t.Kid(0), nil)
	var owner *item
	if whole != nil {
		owner = whole.item
	}
	if named.items != nil && (named.items[0].Is(ir.Variant) || named.items[0].Is(ir.Struct)) {
		owner = named.items[0]
		whole = filled(e.madeBy(owner), whole, 0)
	}
	switch {
	case owner == nil && (whole.isOutside() || named.crate != ""):
		return operand{proven: true, typ: e.partOf(subject)}
	case owner == nil:
		return operand{doubt: emit.UnknownReceiver}
	case subject == opaque && !owner.isOurs():
		return operand{proven: true, typ: opaque}
	case subject.is("Locked") && owner.Name == "Ok":
		return operand{proven: true, typ: subject}
	}
	e.through(subject, func(inner *typ) bool {
		whole = filled(whole, inner, 0)
		return inner.item == whole.item
	})
	o := e.fieldOf(owner, whole, t.Name)
	for _, other := range named.items[min(1, len(named.items)):] {
		if field := other.member(t.Name, ir.Field); field != nil {
			o.items = append(o.items, field)
		}
	}
	return o
}

func headOf(path *term.Term) *term.Term {
	if path.Is(ir.Applied) {
		return path.Kids[0]
	}
	return path
}

// madeBy returns the type of the values of a struct or a variant, without arguments.
func (e *evaluator) madeBy(it *item) *typ {
	if it.Is(ir.Variant) {
		it = it.owner
	}
	return &typ{item: it, name: it.Name}
}
