// Package design reads the markers of a design document and the names and signatures that it quotes, and generates its
// marked regions. It never does I/O, never changes a byte outside a region, and leaves the grammar of signatures to a
// kb.SignatureParser.
package design

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var marker = text.Pattern(`^\s*<!--\s*design:(begin|end|covers|ignore|form)\b\s*((?s).*?)\s*-->\s*$`)

var misspelt = text.Pattern(`^\s*<!--\s*(design:\w+)`)

// IsDocument reports whether a page has a marker.
func IsDocument(p *page.Page) bool {
	return slices.ContainsFunc(
		p.Comments,
		func(c page.Word) bool { return strings.Contains(c.Text, "design:") && marker().MatchString(c.Text) },
	)
}

// Document is a design document.
type Document struct {
	Regions []Region
	// Covers lists the files and folders whose source files must each have a region.
	Covers []Note
	// IsAnswered says that its sections have the form of file, question and answer.
	IsAnswered bool
	// Mistakes are errors in the markers. A document that has any cannot be refreshed.
	Mistakes []Note

	data    []byte
	decoded text.Decoded
	page    *page.Page
	ignored []string
}

// Note is some text with its line.
type Note struct {
	Text string
	Line int
}

// Region is the part between two markers.
type Region struct {
	// Target is the path or key that it describes.
	Target string
	Line   int

	start, end int
	content    string
}

// Read parses the bytes of a Markdown file.
func Read(data []byte) (d *Document, err error) {
	d = &Document{data: data}
	if d.decoded, err = text.Decode(data); err != nil {
		return nil, err
	}
	if d.page, err = page.Read("", d.decoded.Text); err != nil {
		return nil, err
	}
	source := d.decoded.Text
	lines := lineCounter{text: d.decoded.Text}
	var open *Region
	unclosed := func() {
		if open != nil {
			d.Mistakes = append(d.Mistakes, Note{Text: "the region of " + open.Target + " has no design:end", Line: open.Line})
		}
	}
	for _, c := range d.page.Comments {
		m := marker().FindStringSubmatch(c.Text)
		if odd := misspelt().FindStringSubmatch(c.Text); m == nil && odd != nil {
			d.Mistakes = append(
				d.Mistakes,
				Note{Text: odd[1] + " is none of design:begin, end, covers, ignore and form", Line: lines.at(c.At)},
			)
		}
		if m == nil {
			continue
		}
		note := Note{Text: html.UnescapeString(m[2]), Line: lines.at(c.At)}
		after := c.At + len(c.Text)
		switch verb := m[1]; {
		case verb == "ignore":
			d.ignored = append(d.ignored, strings.Fields(note.Text)...)
		case verb != "end" && note.Text == "":
			d.Mistakes = append(d.Mistakes, Note{Text: "design:" + verb + " names nothing", Line: note.Line})
		case verb == "form" && note.Text != answers:
			d.Mistakes = append(d.Mistakes, Note{Text: "the only design:form is " + answers, Line: note.Line})
		case verb == "form":
			d.IsAnswered = true
		case verb == "covers":
			d.Covers = append(d.Covers, note)
		case c.At > 0 && source[c.At-1] != '\n' || after < len(source) && source[after-1] != '\n':
			d.Mistakes = append(
				d.Mistakes,
				Note{Text: "design:" + verb + " must have a line of its own, outside lists and quotations", Line: note.Line},
			)
		case verb == "begin":
			unclosed()
			open = &Region{Target: note.Text, Line: note.Line, start: after}
		case open == nil:
			d.Mistakes = append(d.Mistakes, Note{Text: "design:end has no design:begin", Line: note.Line})
		default:
			open.end = c.At
			open.content = source[open.start:c.At]
			d.Regions = append(d.Regions, *open)
			open = nil
		}
	}
	unclosed()
	return d, nil
}

// lineCounter turns offsets into line numbers. It continues from the previous offset, so it is fast when they ascend.
type lineCounter struct {
	text         string
	offset, ends int
}

func (c *lineCounter) at(offset int) int {
	if offset < c.offset {
		c.offset, c.ends = 0, 0
	}
	c.offset, c.ends = offset, c.ends+strings.Count(c.text[c.offset:offset], "\n")
	return c.ends + 1
}

// Difference describes how a region differs from the content that it should have, or returns "" if it does not. Blank
// lines are ignored.
func (r Region) Difference(content string) string {
	linesOf := func(s string) []string {
		return slices.DeleteFunc(strings.Split(s, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	}
	has := linesOf(r.content)
	want := linesOf(content)
	only := func(in, notIn []string) string {
		if i := slices.IndexFunc(in, func(line string) bool { return !slices.Contains(notIn, line) }); i >= 0 {
			return text.Clip(strings.TrimLeft(in[i], " -"), 150)
		}
		return ""
	}
	if slices.Equal(has, want) {
		return ""
	}
	old, now := only(has, want), only(want, has)
	switch {
	case old != "" && now != "":
		return fmt.Sprintf("it has [%s], and the code [%s]", old, now)
	case old != "":
		return fmt.Sprintf("the code no longer has [%s]", old)
	case now != "":
		return fmt.Sprintf("it lacks [%s]", now)
	}
	return "its order is not that of the code"
}

// Refreshed returns the file's bytes with the given regions replaced, and with more appended. The file must be UTF-8.
func (d *Document) Refreshed(contents map[Region]string, more string) []byte {
	out, at := []byte{}, 0
	for _, r := range d.Regions {
		if content, ok := contents[r]; ok {
			start := d.decoded.FileOffset(r.start)
			out = append(append(out, d.data[at:start]...), strings.ReplaceAll("\n"+content+"\n", "\n", d.lineEnd(r.start))...)
			at = d.decoded.FileOffset(r.end)
		}
	}
	if source := d.decoded.Text; more != "" && source != "" && !strings.HasSuffix(source, "\n") {
		more = "\n" + more
	}
	return append(append(out, d.data[at:]...), strings.ReplaceAll(more, "\n", d.lineEnd(len(d.decoded.Text)))...)
}

// lineEnd returns the original bytes of the last line end before an offset, such as "\r\n".
func (d *Document) lineEnd(before int) string {
	i := strings.LastIndexByte(d.decoded.Text[:before], '\n')
	if i < 0 {
		return "\n"
	}
	return string(d.data[d.decoded.FileOffset(i):d.decoded.FileOffset(i+1)])
}
