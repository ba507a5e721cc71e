package report

import (
	"fmt"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/changes"
)

// Markdown returns what a change did, as for a comment on a pull request.
func Markdown(r changes.Reply) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n", r.Verdict())
	for _, s := range r.Sections(render.Name) {
		fmt.Fprintf(&out, "\n### %s\n\n", escaped(s.Title))
		for _, e := range s.Entries {
			out.WriteString("- " + rowOf(e) + "\n")
		}
	}
	if len(r.Unsure) > 0 {
		out.WriteString("\n### Unsure\n\n")
	}
	for _, doubt := range r.Unsure {
		out.WriteString("- " + rowOf(render.Entry{File: doubt.File, Line: doubt.Line, Cells: []string{doubt.Reason}}) + "\n")
	}
	if r.Since != "" {
		fmt.Fprintf(&out, "\nSince %s.\n", render.LocalTime(r.Since))
	}
	if r.Note != "" {
		fmt.Fprintf(&out, "\n%s\n", r.Note)
	}
	return out.String()
}

func rowOf(e render.Entry) string {
	place := e.File
	if e.Line > 0 {
		place += fmt.Sprintf(":%d", e.Line)
	}
	parts := []string{code(place)}
	if e.Quote != "" {
		parts = append(parts, code(e.Quote))
	} else if strings.Contains(e.Key, "#") || !strings.HasSuffix(e.Key, e.File) && e.Key != "" {
		parts = append(parts, code(render.Name(e.Key)))
	}
	cells := e.Cells
	if e.Possible {
		cells = append(cells, "possible")
	}
	return strings.TrimSpace(strings.Join(parts, " ") + " " + escaped(strings.Join(cells, "; ")))
}

// code returns a code span, whose fence is longer than any in its text.
func code(s string) string {
	s = text.Printable(s)
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if fence != "`" {
		s = " " + s + " "
	}
	return fence + s + fence
}

var markup = text.Pattern("[\\\\`*_\\[\\]<>&#|~$]")

// escaped keeps text from being read as Markdown or HTML, or as the mention of a person.
func escaped(s string) string {
	return strings.ReplaceAll(markup().ReplaceAllString(text.Printable(s), `\$0`), "@", "@<!-- -->")
}
