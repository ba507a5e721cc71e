package text

import (
	"strings"
	"unicode"
)

// Printable returns a text on one line, without the control characters that a terminal would act on.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// Flatten returns a text with one space for each run of white space, and none at its ends.
func Flatten(s string) string { return strings.Join(strings.Fields(s), " ") }
