package declare

import (
	"cmp"
	"slices"
	"sort"

	"github.com/bunner-kb/bunner-kb/parsers"
)

// Outline finds the entity around an offset.
type Outline struct {
	module *parsers.Entity
	spans  []nested
}

// nested is one span of an entity, with the index of the one around it, or -1.
type nested struct {
	parsers.Span
	entity *parsers.Entity
	outer  int
}

// NewOutline takes the entities of a file, of which the first is its module.
func NewOutline(entities []*parsers.Entity) *Outline {
	o := &Outline{module: entities[0]}
	for _, e := range entities[1:] {
		for _, span := range e.Spans {
			o.spans = append(o.spans, nested{Span: span, entity: e})
		}
	}
	slices.SortStableFunc(o.spans, func(a, b nested) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for i := range o.spans {
		o.spans[i].outer = o.around(i-1, o.spans[i].Start)
	}
	return o
}

func (o *Outline) around(i, at int) int {
	for i >= 0 && o.spans[i].End <= at {
		i = o.spans[i].outer
	}
	return i
}

// after returns the index of the first span that begins after an offset.
func (o *Outline) after(at int) int {
	return sort.Search(len(o.spans), func(i int) bool { return o.spans[i].Start > at })
}

// At returns the innermost entity around an offset, which is the module if there is no other.
func (o *Outline) At(at int) *parsers.Entity {
	e, _ := o.Around(at)
	return e
}

// Around also returns which of its spans that is.
func (o *Outline) Around(at int) (*parsers.Entity, parsers.Span) {
	if i := o.around(o.after(at)-1, at); i >= 0 {
		return o.spans[i].entity, o.spans[i].Span
	}
	return o.module, o.module.Spans[0]
}

// Next returns the first entity that begins at or after an offset, and where. It is nil if there is none.
func (o *Outline) Next(at int) (e *parsers.Entity, start int) {
	if i := o.after(at - 1); i < len(o.spans) {
		return o.spans[i].entity, o.spans[i].Start
	}
	return nil, 0
}
