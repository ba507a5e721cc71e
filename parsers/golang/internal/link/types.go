package link

import (
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// env is where a term is evaluated: its file, and what its type parameters stand for.
type env struct {
	home *home
	// args is nil while the parameters are unbound.
	args []*typ
	// constraints is the list of the type parameters' constraints, while one of them is being evaluated.
	constraints *term.Term
}

type closure struct {
	term *term.Term
	env  *env
}

// typ is a type; nil is an unknown one. Its op is that of its term, with ir.Name for a defined type,
// ir.Literal for a basic one and ir.List for the results of a call.
type typ struct {
	op   term.Op
	n    int
	name string
	// kids are the parts of a type, or the arguments of a defined one.
	kids []*typ
	// A defined type has its home, and its declarations unless it is from outside.
	home         *home
	declarations []target
	// A struct, an interface and a parameter are kept as terms, so that recursive types stay finite.
	closure
	untyped bool
	// others are the types that the same thing has in other builds.
	others []*typ
}

func (t *typ) is(op term.Op) bool { return t != nil && t.op == op }

func (t *typ) kid(i int) *typ {
	if t == nil || i >= len(t.kids) {
		return nil
	}
	return t.kids[i]
}

// operand is the result of evaluating a term: a value, a type, a package or a built-in function.
type operand struct {
	typ    *typ
	isType bool
	// maybeValue marks a name from an outside package, which may be a type or a value.
	// It counts as a type where one is required.
	maybeValue bool
	builtin    string
	pkg        *pkg
	// generic is the declaration of a function or an alias that still takes type arguments. given holds those that it has.
	generic *target
	given   []*typ

	// The rest says what a name or a member refers to.
	targets         []target
	from            *pkg
	problem         string
	unknownReceiver bool
	// proven says that it refers to no entity but the targets.
	proven bool
	// embedded has the types that the name also names, if it is that of an embedded field.
	embedded []target
	// doubts are those that came up while it was evaluated.
	doubts doubts
}

// doubts are reasons why a type may not be the only one that an expression has.
type doubts uint8

const (
	// severalBuilds says that a name has several declarations, of which some steps follow only the first.
	severalBuilds doubts = 1 << iota
	// cutShort says that a limit was reached.
	cutShort
)

var nothing = &operand{}

// envOf returns where the terms of a defined type, or of one of its methods, are evaluated.
func envOf(t *typ, h *home) *env {
	if len(t.kids) == 0 {
		return &h.env
	}
	return &env{home: h, args: t.kids}
}

// underlying follows defined types to their structure, which is unknown for one from outside.
func (e *evaluator) underlying(t *typ) *typ {
	for range maxDepth {
		if !t.is(ir.Name) {
			return t
		}
		if len(t.declarations) == 0 {
			break
		}
		d := t.declarations[0]
		t = e.typeOf(d.term.Kid(0), envOf(t, d.home))
	}
	return nil
}

// pointee is core, and looks through a pointer as indexing and literals do.
func (e *evaluator) pointee(t *typ) *typ {
	t = e.core(t)
	if t.is(ir.Pointer) {
		return e.core(t.kid(0))
	}
	return t
}
