package hosttest

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
)

// Decoded makes of a fuzzer's bytes a text that a parser may be given.
func Decoded(s string) string { return strings.ReplaceAll(strings.ToValidUTF8(s, "?"), "\r", "") }

// LinkAll extracts and links files, and fails if the output is any that the index would refuse.
func LinkAll(t *testing.T, files Files, with ...parsers.Parser) (all parsers.Links) {
	registry := parsers.NewRegistry(frameworks.Conventions{}, with...)
	host := New(t, files, with...)
	for path, text := range files {
		_, out, err := registry.Extract(path, text)
		if err != nil {
			t.Fatal(err)
		}
		own, spans := map[string]bool{"": true}, slices.Concat(out.Comments, out.Strings)
		for _, e := range out.Entities {
			if own[e.Key] || !own[e.Parent] || e.Meta == nil {
				t.Fatalf("%s is repeated, comes before its parent, or has no meta", e.Key)
			}
			own[e.Key], spans = true, append(spans, e.Spans...)
		}
		for _, span := range spans {
			if span.Start < 0 || span.End < span.Start || span.End > len(text) {
				t.Fatalf("the span %v is outside %s", span, path)
			}
		}
		for language, references := range out.References {
			var links parsers.Links
			if err := registry.Link(language, path, references, host, &links); err != nil {
				t.Fatal(err)
			}
			for _, edge := range links.Edges {
				if !own[edge.Src] || !utf8.ValidString(edge.Dst) || !edge.External && !host.Entities[edge.Dst] {
					t.Fatalf("an end of %+v is no entity", edge)
				}
			}
			all.Edges, all.Unresolved = append(all.Edges, links.Edges...), append(all.Unresolved, links.Unresolved...)
		}
	}
	return all
}
