package extract

import (
	"iter"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
)

func spansBeside(e *parsers.Entity, all []*parsers.Entity) (spans []parsers.Span) {
	for _, other := range all {
		if other != e {
			spans = append(spans, other.Spans...)
		}
	}
	return spans
}

// partsOf yields the text that some spans have outside of inner ones and comments.
func partsOf(source string, spans, inner, comments []parsers.Span) iter.Seq[string] {
	byStart := func(s parsers.Span, at int) int { return s.Start - at }
	first, _ := slices.BinarySearchFunc(comments, spans[0].Start, byStart)
	last, _ := slices.BinarySearchFunc(comments, spans[len(spans)-1].End, byStart)
	holes := slices.Concat(inner, comments[first:max(first, last)])
	slices.SortFunc(holes, func(a, b parsers.Span) int { return a.Start - b.Start })
	return func(yield func(string) bool) {
		for _, span := range spans {
			at := span.Start
			for ; len(holes) > 0 && holes[0].Start < span.End; holes = holes[1:] {
				if !yield(source[min(at, holes[0].Start):holes[0].Start]) {
					return
				}
				at = max(at, holes[0].End)
			}
			if !yield(source[min(at, span.End):span.End]) {
				return
			}
		}
	}
}

// checksum is FNV-1, which is never 0 here.
type checksum uint32

func (c checksum) with(b byte) checksum { return max(c*16777619^checksum(b), 1) }

// ownHash covers the code of an entity outside those that it contains. Space between those does not count.
func ownHash(source string, spans, inner, comments []parsers.Span) uint32 {
	sum := checksum(1)
	for part := range partsOf(source, spans, inner, comments) {
		for _, b := range []byte(strings.Trim(part, " \t\n,;")) {
			sum = sum.with(b)
		}
	}
	return uint32(sum)
}

// codeHash covers all its code but what a formatter changes: space, separators, parentheses and quotes.
func codeHash(source string, spans, comments []parsers.Span) uint32 {
	sum := checksum(1)
	for part := range partsOf(source, spans, nil, comments) {
		for _, b := range []byte(part) {
			if strings.IndexByte(" \t\n,;\"'()", b) < 0 {
				sum = sum.with(b)
			}
		}
	}
	return uint32(sum)
}
