package reader

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
)

func (r *Reader) docOf(h *Head) (string, parsers.Span) {
	within := parsers.Span{End: r.At(h.Signed).At}
	if h.First > 0 {
		within.Start = r.At(h.First - 1).End()
	}
	return r.Doc(within, "///", "/**")
}

// Doc returns the text of the doc comments in a span: the lines with one opening, or the last block with the other.
func (r *Reader) Doc(within parsers.Span, line, block string) (doc string, at parsers.Span) {
	comments := r.Out.Comments
	first := sort.Search(len(comments), func(i int) bool { return comments[i].Start >= within.Start })
	var lines strings.Builder
	for _, c := range comments[first:] {
		if c.End > within.End {
			break
		}
		switch written := r.File.Text[c.Start:c.End]; {
		case strings.HasPrefix(written, line) && !strings.HasPrefix(written, "////"):
			if lines.Len() == 0 {
				at = c
			}
			if lines.Len() <= declare.MaxDoc {
				lines.WriteString(strings.TrimPrefix(written[len(line):], " "))
				lines.WriteByte('\n')
			}
			at.End = c.End
		case strings.HasPrefix(written, block) && len(written) > len("/**/") && lines.Len() == 0:
			doc, at = strings.TrimPrefix(declare.BlockComment(written), "!"), c
		}
	}
	doc = cmp.Or(lines.String(), doc)
	if r.Plain != nil && doc != "" {
		doc = r.Plain(doc)
	}
	return declare.Cut(strings.TrimSpace(doc), declare.MaxDoc), at
}

// Document gives an entity its doc comment, unless it has one.
func (r *Reader) Document(e *parsers.Entity, name, doc string, at parsers.Span) {
	hasDoc := slices.ContainsFunc(e.Facts, func(f parsers.Fact) bool { return f.Type == kb.Summary })
	if doc == "" || hasDoc || at.Start < r.Tokens[0].At && declare.IsLicence(doc) {
		return
	}
	e.Facts = append(e.Facts, declare.DocFact(name, doc, at))
	e.Summary = cmp.Or(declare.Line(declare.FirstSentence(doc), declare.MaxSummary), e.Summary)
}

// WithoutTags takes the tags of HTML and XML out of a doc comment, and the braces of Javadoc's inline tags.
// An empty element such as <see cref="Cart"/> leaves what it names.
func WithoutTags(doc string) string {
	var plain strings.Builder
	plain.Grow(len(doc))
	for {
		i := strings.IndexAny(doc, "<{")
		if i < 0 {
			return plain.String() + doc
		}
		plain.WriteString(doc[:i])
		kept, length := untagged(doc[i:])
		plain.WriteString(kept)
		doc = doc[i+length:]
	}
}

// untagged returns what stays of the tag with which a text begins, and how long that tag is.
func untagged(s string) (kept string, length int) {
	const longest = 300
	s = s[:min(len(s), longest)]
	if inner, _, isClosed := strings.Cut(s, "}"); isClosed && strings.HasPrefix(s, "{@") {
		_, kept, _ = strings.Cut(strings.ReplaceAll(inner, "\n", " "), " ")
		return strings.TrimPrefix(strings.TrimSpace(kept), "#"), len(inner) + 1
	}
	inner, _, isClosed := strings.Cut(s, ">")
	if !isClosed || s[0] != '<' || len(inner) < 2 || inner[1] != '/' && (inner[1] < 'a' || inner[1] > 'z') {
		return s[:1], 1
	}
	_, value, _ := strings.Cut(inner, `"`)
	value, _, _ = strings.Cut(value, `"`)
	switch {
	case strings.HasPrefix(inner, "<param "):
		kept = "@param " + value + " "
	case inner == "<returns":
		kept = "@returns "
	case inner == "</summary":
		kept = "\n"
	case strings.HasSuffix(inner, "/"):
		kept = value
	}
	return kept, len(inner) + 1
}
