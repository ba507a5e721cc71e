package hosttest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
)

var (
	name = regexp.MustCompile(`[\pL_][\pL\pN_]*|\pN\w*`)
	// expected matches the end of a line that lists the words which are to stay unexplained.
	expected = regexp.MustCompile(`(?:#|//) open:(.*)`)
)

// CheckExplained links a file, and fails the test unless every word of its code is explained, apart from those
// that a comment on their line lists, in order: "x.total() // open: total". It returns the links.
func (h *Host) CheckExplained(path string, resolver parsers.Resolver) parsers.Links {
	h.t.Helper()
	text, out := h.texts[path], h.Outputs[path]
	var links parsers.Links
	if err := resolver.Link(path, out.References[resolver.Language()], h, &links); err != nil {
		h.t.Fatal(err)
	}
	isCode := out.IsCode(parsers.NewFile(path, text))
	explained := slices.Concat(out.Explained, links.Explained)
	start := 0
	for line := range strings.Lines(text) {
		var got, want []string
		for _, at := range name.FindAllStringIndex(line, -1) {
			span := parsers.Span{Start: start + at[0], End: start + at[1]}
			isNumber := line[at[0]] <= '9'
			if !isNumber && isCode(span) && !slices.Contains(explained, span.Start) {
				got = append(got, line[at[0]:at[1]])
			}
		}
		if match := expected.FindStringSubmatch(line); match != nil {
			want = strings.Fields(match[1])
		}
		if !slices.Equal(got, want) {
			h.t.Errorf("%s: %s\nleaves %q unexplained", path, strings.TrimSpace(line), got)
		}
		start += len(line)
	}
	return links
}
