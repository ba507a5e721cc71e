package page

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// fenceFor returns more backticks than any run of them in a text, and at least so many.
func fenceFor(s string, least int) string {
	fence := strings.Repeat("`", least)
	for strings.Contains(s, fence) {
		fence += "`"
	}
	return fence
}

// CodeBlock returns a fenced block that nothing in the text can end.
func CodeBlock(s string) string {
	fence := fenceFor(s, 3)
	return fence + "\n" + s + "\n" + fence + "\n"
}

// CodeSpan returns a span on one line that nothing in the text can end.
func CodeSpan(s string) string {
	if s = text.Printable(text.Flatten(s)); strings.Contains(s, "`") {
		s = " " + s + " "
	}
	fence := fenceFor(s, 1)
	return fence + s + fence
}
