package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/library"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Most declarations of the standard library are not built in. But it cannot name a type of the workspace,
// so one can come out of it only as a type argument. Whatever else comes out of it has an opaque type:
// one that is not known, except that none of its members is an entity.

func opaque(from *home) *typ { return &typ{op: ir.Name, home: from} }

func isOpaque(t *typ) bool { return t.is(ir.Name) && t.name == "" }

// origin follows pointers and definitions to a type of an outside package. It returns nil if they lead to none.
func (e *evaluator) origin(t *typ) *typ {
	for range maxDepth {
		switch {
		case t.is(ir.Pointer):
			t = t.kid(0)
		case !t.is(ir.Name) || t.home.doubtful:
			return nil
		case t.home.library:
			return t
		case len(t.declarations) == 0:
			return nil
		default:
			d := t.declarations[0]
			t = e.typeOf(d.term.Kid(0), envOf(t, d.home))
		}
	}
	return nil
}

// partOf returns the type of a member, an element or a result of a value whose structure is not known.
// That is opaque for a value of the standard library, and unknown for any other.
func (e *evaluator) partOf(t *typ) *typ {
	outside := e.origin(t)
	if !e.isForeign(outside) || !ir.IsStandard(outside.home.path) {
		return nil
	}
	return opaque(outside.home)
}

// isForeign reports whether a type is known to have no type of the workspace in it.
func (e *evaluator) isForeign(t *typ) bool {
	switch {
	case t == nil || !e.budget.Step():
		return false
	case t.op == ir.Name && (!t.home.library || t.home.doubtful):
		return false
	case t.op == ir.Param, t.op == ir.Struct, t.op == ir.Interface:
		return t.op != ir.Param && len(t.term.Kids) == 0
	}
	return !slices.ContainsFunc(t.kids, func(kid *typ) bool { return !e.isForeign(kid) })
}

// outsideResult returns the type of a call of an outside function or method.
func (e *evaluator) outsideResult(callee *operand, call *term.Term, scope *env) *typ {
	result := e.partOf(callee.typ)
	if result == nil || !callee.maybeValue {
		return result
	}
	// The function may be a generic one that is newer than the built-in declarations.
	for _, argument := range call.Kids[1:] {
		if !e.isForeign(e.eval(argument, scope).typ) {
			return nil
		}
	}
	return result
}

// outsideMember returns a member that a value can only have from the given types, whose members are not known.
func (e *evaluator) outsideMember(sources []*typ, name string) operand {
	o := operand{proven: true, typ: e.partOf(sources[0])}
	for _, source := range sources {
		outside := e.origin(source)
		// An opaque type may be an interface, and hold a value of the workspace.
		if outside == nil || isOpaque(outside) && library.IsInterfaceMethod(name) {
			return operand{unknownReceiver: true}
		}
		if e.partOf(source) == nil {
			o.typ = nil
		}
	}
	return o
}
