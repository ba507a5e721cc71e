// Package word finds whole words in a text of any language, and holds what is stored of a file for that: a filter
// of its words, and marks that say what a parser knew of them. It does no I/O.
package word

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// class sorts characters. A word is a run of characters of one class other than separator.
type class uint8

const (
	// separator includes $ and #, as for grep -w: "$total" is a use of total in a shell script or in Svelte.
	separator class = iota
	letter
	// unspaced is for the scripts that put no space after a foreign name, as Korean puts none in "Cart를".
	unspaced
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for c := range rune(utf8.RuneSelf) {
		if c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) {
			classes[c] = letter
		}
	}
	return classes
}()

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf:
		return asciiClasses[r]
	case r == 'ー' || unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Thai):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return letter
	}
	return separator
}

func firstClass(s string) class {
	r, _ := utf8.DecodeRuneInString(s)
	return classOf(r)
}

func lastClass(s string) class {
	r, _ := utf8.DecodeLastRuneInString(s)
	return classOf(r)
}

// spans yields the start and the end of each word of a text.
func spans(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, current := 0, separator
		for at, r := range text {
			next := classOf(r)
			if next == current {
				continue
			}
			if current != separator && !yield(start, at) {
				return
			}
			start, current = at, next
		}
		if current != separator {
			yield(start, len(text))
		}
	}
}

// Name is what to look for. It may be several words, such as "DI-R-001", or none, such as "$".
type Name struct {
	Text string
	// AnyCase ignores the case of ASCII letters, as SQL does.
	AnyCase bool
}

// In returns the offsets at which a text has the name, other than as a part of a longer word.
func (n Name) In(text string) (offsets []int) {
	name := n.Text
	if name == "" {
		return nil
	}
	if n.AnyCase {
		name, text = lowerASCII(name), lowerASCII(text)
	}
	first, last := firstClass(name), lastClass(name)
	for at := 0; ; at++ {
		skipped := strings.Index(text[at:], name)
		if skipped < 0 {
			return offsets
		}
		at += skipped
		if isEdge(first, lastClass(text[:at])) && isEdge(last, firstClass(text[at+len(name):])) {
			offsets = append(offsets, at)
		}
	}
}

// isEdge reports whether a name may end with a character of one class, next to one of another.
func isEdge(inside, outside class) bool {
	return outside == separator || (inside != separator && inside != outside)
}

func lowerASCII(s string) string { return string(text.AppendLowerASCII(nil, s)) }
