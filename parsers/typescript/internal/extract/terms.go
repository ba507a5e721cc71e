package extract

import (
	"slices"
	"sync"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// terms makes the terms of one file, from slabs that are reused once the file is encoded.
type terms struct {
	slabs    []*termSlab
	free     []term.Term
	freeKids []*term.Term
	scratch  *scratch

	unknown, any, opaque, empty       *term.Term
	text, number, boolean, void, some *term.Term // some is a primitive of unknown kind
	array, promise                    *term.Term
}

type termSlab struct {
	terms [256]term.Term
	kids  [512]*term.Term
}

// scratch holds the buffers that would otherwise be grown anew for each file.
type scratch struct {
	encoder term.Encoder
	uses    []term.Use
}

var (
	termSlabs = sync.Pool{New: func() any { return new(termSlab) }}
	scratches = sync.Pool{New: func() any { return new(scratch) }}
)

func (t *terms) init() {
	t.scratch = scratches.Get().(*scratch)
	t.unknown = t.term(ir.Unknown)
	t.opaque = t.term(ir.Opaque)
	t.empty = t.term(ir.List)
	t.text, t.number = t.named(ir.Primitive, "string"), t.named(ir.Primitive, "number")
	t.boolean, t.void = t.named(ir.Primitive, "boolean"), t.named(ir.Primitive, "void")
	t.some, t.any = t.term(ir.Primitive), t.term(ir.Unknown)
	t.any.Flags = ir.Any
	t.array, t.promise = t.named(ir.Global, "Array"), t.named(ir.Global, "Promise")
}

func (t *terms) release(uses []term.Use) {
	for _, s := range t.slabs {
		*s = termSlab{}
		termSlabs.Put(s)
	}
	clear(uses)
	t.scratch.uses = uses[:0]
	scratches.Put(t.scratch)
}

func (t *terms) term(op term.Op, kids ...*term.Term) *term.Term {
	if len(t.free) == 0 {
		s := termSlabs.Get().(*termSlab)
		t.slabs = append(t.slabs, s)
		t.free = s.terms[:]
		t.freeKids = s.kids[:]
	}
	made := &t.free[0]
	t.free = t.free[1:]
	made.Op, made.Kids = op, t.room(len(kids))
	made.Kids = append(made.Kids, kids...)
	return made
}

// room returns an empty slice that can take n kids.
func (t *terms) room(n int) []*term.Term {
	if n > len(t.freeKids) {
		return make([]*term.Term, 0, n)
	}
	kids := t.freeKids[:0:n]
	t.freeKids = t.freeKids[n:]
	return kids
}

// sized returns a term with the given kids and room for one more for each node of a list.
func (t *terms) sized(op term.Op, list *node, kids ...*term.Term) *term.Term {
	n := len(kids)
	for ; list != nil; list = list.Next {
		n++
	}
	if op == ir.List && n == 0 {
		return t.empty
	}
	made := t.term(op)
	made.Kids = append(t.room(n), kids...)
	return made
}

func (t *terms) named(op term.Op, name string, kids ...*term.Term) *term.Term {
	made := t.term(op, kids...)
	made.Name = name
	return made
}

func (t *terms) nth(op term.Op, n int, kid *term.Term) *term.Term {
	made := t.term(op, kid)
	made.N = n
	return made
}

// inert reports whether nothing reached from a value of this type can be in the workspace.
func inert(t *term.Term) bool { return t.Op == ir.Opaque || t.Op == ir.Primitive }

// derive applies an operator to a type.
// An unknown or opaque type is returned as it is, since the result would be the same.
func (t *terms) derive(op term.Op, from *term.Term) *term.Term {
	if from.Op == ir.Unknown || from.Op == ir.Opaque {
		return from
	}
	return t.named(op, "", from)
}

func (t *terms) literal(kind, text string) *term.Term {
	made := t.named(ir.Primitive, kind)
	made.Flags, made.Text = ir.Literal, text
	return made
}

func (t *terms) imported(specifier, name string, flags term.Flags) *term.Term {
	made := t.named(ir.Import, name)
	made.Text, made.Flags = specifier, flags
	return made
}

func (t *terms) arrayOf(element *term.Term) *term.Term { return t.term(ir.TypeRef, t.array, element) }

// maxAlternatives bounds an inferred union, such as that of the elements of a long table.
const maxAlternatives = 32

// alternative adds a type to those that an expression may have. One unknown type stands for all past the limit.
func (t *terms) alternative(all []*term.Term, more *term.Term) []*term.Term {
	if len(all) >= maxAlternatives && !inert(more) {
		more = t.unknown
	}
	if slices.Contains(all, more) || len(all) >= maxAlternatives && inert(more) {
		return all
	}
	return append(all, more)
}

func (t *terms) oneOf(all []*term.Term) *term.Term {
	if len(all) == 1 {
		return all[0]
	}
	return t.term(ir.Union, all...)
}
