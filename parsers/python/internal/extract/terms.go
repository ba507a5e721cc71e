package extract

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

// Limits on terms, beyond which a value is unknown. They keep an interface linear in the size of its file.
const (
	maxAlternatives = 12
	maxTermSize     = 150
	maxTuple        = 8
)

// terms makes the terms of one file, so that equal ones are the same.
type terms struct {
	unknown, nothing, text, scalar *term
	made                           map[shape]*term
}

type shape struct {
	op         ir.Op
	name, text string
	kids       [3]*term
}

func newTerms() terms {
	return terms{
		unknown: &term{}, nothing: &term{Op: ir.Nothing}, made: map[shape]*term{},
		text: &term{Op: ir.Builtin, Name: ir.Text}, scalar: &term{Op: ir.Builtin, Name: ir.Scalar},
	}
}

func (ts *terms) make(op ir.Op, name, text string, kids ...*term) *term {
	key := shape{op: op, name: name, text: text}
	shared := copy(key.kids[:], kids) == len(kids)
	if t := ts.made[key]; t != nil && shared {
		return t
	}
	t := &term{Op: op, Name: name, Text: text, Kids: slices.Clone(kids)}
	for _, kid := range kids {
		t.Size += kid.Size + 1
	}
	if t.Size > maxTermSize {
		if op == ir.Member { // its use must still be reported
			return ts.make(op, name, text, ts.unknown)
		}
		return ts.unknown
	}
	if shared {
		ts.made[key] = t
	}
	return t
}

// derive makes a term of which nothing is known unless its first kid is.
func (ts *terms) derive(op ir.Op, name string, kids ...*term) *term {
	if kids[0] == ts.unknown || kids[0] == ts.nothing {
		return ts.unknown
	}
	return ts.make(op, name, "", kids...)
}

func (ts *terms) builtin(name string, arguments ...*term) *term {
	return ts.make(ir.Builtin, name, "", arguments...)
}

func (ts *terms) union(alternatives ...*term) *term {
	kept := make([]*term, 0, maxAlternatives+1)
	for _, t := range alternatives {
		parts := []*term{t}
		if t.Op == ir.Union {
			parts = t.Kids
		}
		for _, part := range parts {
			if len(kept) >= maxAlternatives {
				part = ts.unknown
			}
			if part != ts.nothing && !slices.Contains(kept, part) {
				kept = append(kept, part)
			}
		}
	}
	switch len(kept) {
	case 0:
		return ts.nothing
	case 1:
		return kept[0]
	}
	return ts.make(ir.Union, "", "", kept...)
}

func word(name string) *term { return &term{Op: ir.Word, Name: name} }

func words(names []string) *term {
	list := &term{Op: ir.List}
	for _, name := range names {
		list.Kids = append(list.Kids, word(name))
	}
	return list
}
