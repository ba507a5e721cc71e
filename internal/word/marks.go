package word

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// Offsets is a set of offsets in a text, stored as the distance from each to the next.
type Offsets []byte

// NewOffsets takes offsets in any order, with repeats. It sorts them in place.
func NewOffsets(offsets []int) Offsets {
	slices.Sort(offsets)
	w := wire.Writer{Data: make([]byte, 0, len(offsets)+len(offsets)/8)}
	previous := -1
	for _, offset := range offsets {
		if offset > previous {
			w.Int(offset - previous)
			previous = offset
		}
	}
	return w.Data
}

// Span is a range of bytes, End excluded.
type Span struct{ Start, End int }

// Edges returns the offsets at which the union of some spans begins and ends, in turns. It sorts them in place.
func Edges(spans []Span) Offsets {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	edges := make([]int, 0, 2*len(spans))
	for _, span := range spans {
		last := len(edges) - 1
		switch {
		case span.Start < 0 || span.End <= span.Start:
		case last > 0 && span.Start <= edges[last]:
			edges[last] = max(edges[last], span.End)
		default:
			edges = append(edges, span.Start, span.End)
		}
	}
	return NewOffsets(edges)
}

func (o Offsets) list() []int {
	offsets := make([]int, 0, len(o))
	r := wire.Reader{Data: o}
	for at := -1; len(r.Data) > 0; {
		at += r.Int()
		offsets = append(offsets, at)
	}
	if r.Err != nil {
		return nil // damaged marks prove nothing
	}
	return offsets
}

// Marks is what parsers knew of the words of one version of a file. The zero value takes every word for prose.
type Marks struct {
	// Program says that the file is code outside of Prose.
	Program bool
	// Prose has the edges of its comments and strings.
	Prose Offsets
	// Extracted has the words that the file alone explains, and Linked those that linking did.
	Extracted, Linked Offsets
}

// Reading is Marks, decoded for look-ups.
type Reading struct {
	program                  bool
	prose, extracted, linked []int
}

// Read decodes the marks.
func (m Marks) Read() Reading {
	return Reading{program: m.Program, prose: m.Prose.list(), extracted: m.Extracted.list(), linked: m.Linked.list()}
}

// IsCode reports whether an offset is in a program, outside its comments and strings.
func (r Reading) IsCode(at int) bool { return r.program && sort.SearchInts(r.prose, at+1)%2 == 0 }

// Prose returns the offsets at which comments and strings begin and end, in turns. They must not be modified.
func (r Reading) Prose() []int { return r.prose }

// IsProgram reports whether the text is code outside of those.
func (r Reading) IsProgram() bool { return r.program }

// IsLocal reports whether the file alone explains the word at an offset, as it does a local or a declared name.
func (r Reading) IsLocal(at int) bool {
	_, found := slices.BinarySearch(r.extracted, at)
	return found
}

// Explains reports whether the meaning of the name at an offset of the text is known.
// A parser's name may be longer than a word, as #items, $store and a$b are.
func (r Reading) Explains(text string, at int) bool {
	if r.has(at) || (text[at] == '#' && r.has(at+1)) {
		return true
	}
	if !r.IsCode(at) {
		return false
	}
	if at > 0 && text[at-1] == '#' {
		return r.has(at - 1)
	}
	const longestName = 200
	start := at
	for start > 0 && at-start < longestName {
		previous, size := utf8.DecodeLastRuneInString(text[:start])
		if previous != '$' && classOf(previous) == separator {
			return start < at && r.has(start)
		}
		start -= size
	}
	return start == 0 && r.has(start)
}

func (r Reading) has(at int) bool {
	_, extracted := slices.BinarySearch(r.extracted, at)
	_, linked := slices.BinarySearch(r.linked, at)
	return extracted || linked
}
