package extract

import (
	"slices"
	"sync"

	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// terms makes the terms of one file, from slabs that are reused once the file is encoded.
type terms struct {
	slabs    []*termSlab
	free     []ir.Term
	freeKids []*ir.Term
	scratch  *scratch

	unknown, any, opaque, empty       *ir.Term
	text, number, boolean, void, some *ir.Term // some is a primitive of unknown kind
	array, promise                    *ir.Term
}

type termSlab struct {
	terms [256]ir.Term
	kids  [512]*ir.Term
}

// scratch holds the buffers that would otherwise be grown anew for each file.
type scratch struct {
	encoder ir.Encoder
	uses    []ir.Use
}

var (
	termSlabs = sync.Pool{New: func() any { return new(termSlab) }}
	scratches = sync.Pool{New: func() any { return new(scratch) }}
)

func (t *terms) init() {
	t.scratch = scratches.Get().(*scratch)
	t.unknown, t.opaque, t.empty = t.term(ir.Unknown), t.term(ir.Opaque), t.term(ir.List)
	t.text, t.number = t.named(ir.Primitive, "string"), t.named(ir.Primitive, "number")
	t.boolean, t.void = t.named(ir.Primitive, "boolean"), t.named(ir.Primitive, "void")
	t.some, t.any = t.term(ir.Primitive), t.term(ir.Unknown)
	t.any.Flags = ir.Any
	t.array, t.promise = t.named(ir.Global, "Array"), t.named(ir.Global, "Promise")
}

func (t *terms) release(uses []ir.Use) {
	for _, s := range t.slabs {
		*s = termSlab{}
		termSlabs.Put(s)
	}
	clear(uses)
	t.scratch.uses = uses[:0]
	scratches.Put(t.scratch)
}

func (t *terms) term(op ir.Op, kids ...*ir.Term) *ir.Term {
	if len(t.free) == 0 {
		s := termSlabs.Get().(*termSlab)
		t.slabs, t.free, t.freeKids = append(t.slabs, s), s.terms[:], s.kids[:]
	}
	term := &t.free[0]
	t.free = t.free[1:]
	term.Op, term.Kids = op, t.room(len(kids))
	term.Kids = append(term.Kids, kids...)
	return term
}

// room returns an empty slice that can take n kids.
func (t *terms) room(n int) []*ir.Term {
	if n > len(t.freeKids) {
		return make([]*ir.Term, 0, n)
	}
	kids := t.freeKids[:0:n]
	t.freeKids = t.freeKids[n:]
	return kids
}

// sized returns a term with the given kids and room for one more for each node of a list.
func (t *terms) sized(op ir.Op, list *node, kids ...*ir.Term) *ir.Term {
	n := len(kids)
	for ; list != nil; list = list.Next {
		n++
	}
	if op == ir.List && n == 0 {
		return t.empty
	}
	term := t.term(op)
	term.Kids = append(t.room(n), kids...)
	return term
}

func (t *terms) named(op ir.Op, name string, kids ...*ir.Term) *ir.Term {
	term := t.term(op, kids...)
	term.Name = name
	return term
}

func (t *terms) nth(op ir.Op, n int, kid *ir.Term) *ir.Term {
	term := t.term(op, kid)
	term.N = int32(n)
	return term
}

// inert reports whether nothing reached from a value of this type can be in the workspace.
func inert(t *ir.Term) bool { return t.Op == ir.Opaque || t.Op == ir.Primitive }

// derive applies an operation to a type, unless the type already tells the outcome.
func (t *terms) derive(op ir.Op, name string, from *ir.Term) *ir.Term {
	if from.Op == ir.Unknown || from.Op == ir.Opaque {
		return from
	}
	return t.named(op, name, from)
}

func (t *terms) literal(kind, text string) *ir.Term {
	term := t.named(ir.Primitive, kind)
	term.Flags, term.Text = ir.Literal, text
	return term
}

func (t *terms) imported(specifier, name string, flags ir.Flags) *ir.Term {
	term := t.named(ir.Import, name)
	term.Text, term.Flags = specifier, flags
	return term
}

func (t *terms) arrayOf(element *ir.Term) *ir.Term { return t.term(ir.TypeRef, t.array, element) }

// maxAlternatives bounds an inferred union, such as that of the elements of a long table.
const maxAlternatives = 16

// alternative adds a type to those that an expression may have.
func alternative(all []*ir.Term, t *ir.Term) []*ir.Term {
	if len(all) >= maxAlternatives || slices.Contains(all, t) {
		return all
	}
	return append(all, t)
}

func (t *terms) oneOf(all []*ir.Term) *ir.Term {
	if len(all) == 1 {
		return all[0]
	}
	return t.term(ir.Union, all...)
}
