package markdown

import (
	"cmp"
	"path"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"

	"github.com/bunner-kb/bunner-kb/internal/design"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

// The most bytes kept of each kind of text.
const (
	maxLead       = 300
	maxDefinition = ruleindex.LongestDefinition
	maxFrontItems = 30
)

type documentParser struct {
	resolver
	ids idForm
}

// NewDocuments returns the parser of documents, sections, decisions and invariants.
func NewDocuments() parsers.Parser { return documentParser{} }

func (documentParser) Name() string               { return documentParserName }
func (documentParser) Language() string           { return documentParserName }
func (documentParser) CanHandle(path string) bool { return page.IsMarkdown(path) }

// Priority is above that of specs, whose parent is their document.
func (documentParser) Priority() int { return 75 }

func (documentParser) With(s parsers.Settings) parsers.Parser {
	return documentParser{ids: newIDForm(s)}
}

type documentMeta struct {
	Kind        string         `json:"kind"`
	Level       int            `json:"level,omitempty"`
	FrontMatter map[string]any `json:"frontMatter,omitempty"`
	Design      bool           `json:"design,omitempty"`
}

func (p documentParser) Extract(file *parsers.File, out *parsers.Output) error {
	r, err := newReader(file, out, p.ids)
	if err != nil {
		return err
	}
	out.Kind = kb.SourceDoc
	if r.page.Problem != "" {
		out.Partial = declare.Partial(file, r.page.FrontError, r.page.Problem)
	}
	r.document()
	r.sections()
	r.records()
	r.policies()
	r.change()
	r.tasks()
	r.tagsInComments()
	if out.Partial != "" || mayIncludeMore(file.Text) {
		wordlist.Add(out, openEntry, "yes")
	}
	for _, link := range r.page.Links {
		r.refer(refLink, r.sectionAt(link.At), link)
	}
	for _, code := range r.page.Codes {
		if len(code.Text) > 1 && len(code.Text) <= 200 && !strings.ContainsAny(code.Text, " \t\n") {
			r.refer(refCode, r.sectionAt(code.At), code)
		}
	}
	for _, line := range r.page.Lines {
		r.ids.each(line.Word, func(id page.Word) { r.refer(refMention, r.sectionAt(id.At), id) })
		r.scopesIn(r.sectionAt(line.At), line.Word)
	}
	// Even with no references, linking finds the document's package.
	out.SetReferences(documentParserName, encodeReferences(r.refs))
	return nil
}

// Annotate lets a code span find any file by its base name, and any exported symbol by its name.
func (documentParser) Annotate(file *parsers.File, out *parsers.Output) {
	out.Provides = append(out.Provides, fileIndex+path.Base(file.Path))
	if out.Kind == kb.SourceTest {
		return
	}
	for _, e := range exportedSymbols(file, out) {
		out.Provides = append(out.Provides, symbolIndex+e.Name)
	}
}

func exportedSymbols(file *parsers.File, out *parsers.Output) (symbols []*parsers.Entity) {
	module := kb.ModuleKey(file.Path)
	for _, e := range out.Entities {
		if e.Type == kb.Symbol && e.Traits.Has(kb.Exported) && e.Parent == module && e.Name != "default" {
			symbols = append(symbols, e)
		}
	}
	return symbols
}

func (r *reader) document() {
	meta := documentMeta{Kind: "document", FrontMatter: map[string]any{}, Design: design.IsDocument(r.page)}
	for _, f := range r.page.Front[:min(len(r.page.Front), maxFrontItems)] {
		var values []string
		for _, value := range f.Values[:min(len(f.Values), maxFrontItems)] {
			values = append(values, text.Clip(value.Text, maxLead))
		}
		if len(values) == 1 {
			meta.FrontMatter[f.Name] = values[0]
		} else if len(values) > 1 {
			meta.FrontMatter[f.Name] = values
		}
	}
	e := &parsers.Entity{
		Key: kb.DocumentKey(r.file.Path, ""), Type: kb.Document, Name: path.Base(r.file.Path),
		Kind: "document", Traits: parsers.TraitIf(meta.Design, kb.DesignDocument),
		Summary: cmp.Or(r.page.Title(), r.file.Path), Meta: meta, Spans: []parsers.Span{{End: len(r.file.Text)}},
	}
	e.Facts = r.lead(0, len(r.file.Text))
	r.out.Entities = append(r.out.Entities, e)
}

// lead returns the first paragraph of a range as a fact, if it has one.
func (r *reader) lead(start, end int) []parsers.Fact {
	for _, line := range r.page.Within(start, end) {
		if line.Kind != page.Paragraph || strings.HasPrefix(line.Text, "[![") || strings.HasPrefix(line.Text, "![") {
			continue
		}
		if strings.Contains(line.Text, "](") &&
			(strings.Contains(line.Text, " | ") || strings.Contains(line.Text, " · ")) { // a row of links, as to translations
			continue
		}
		return []parsers.Fact{
			{
				Type: kb.Summary,
				Key:  "summary:lead",
				Text: text.Clip(r.prose(line.At, line.End), maxLead),
				Span: r.span(line.At, line.End),
			},
		}
	}
	return nil
}

// prose returns the lines of a range as plain text on one line.
func (r *reader) prose(start, end int) string {
	var lines []string
	for _, line := range r.page.Within(start, end) {
		lines = append(lines, line.Text)
	}
	return page.Plain(strings.Join(lines, " "))
}

func (r *reader) sections() {
	var open []page.Heading
	for i, h := range r.page.Headings {
		for len(open) > 0 && open[len(open)-1].Level >= h.Level {
			open = open[:len(open)-1]
		}
		parent, ownEnd := "", h.End
		if len(open) > 0 {
			parent = open[len(open)-1].Anchor
		}
		if i+1 < len(r.page.Headings) {
			ownEnd = r.page.Headings[i+1].Start
		}
		open = append(open, h)
		key := kb.DocumentKey(r.file.Path, h.Anchor)
		r.out.Entities = append(r.out.Entities, &parsers.Entity{
			Key:     key,
			Type:    kb.Section,
			Name:    text.Clip(h.Title, maxLead),
			Parent:  kb.DocumentKey(r.file.Path, parent),
			Summary: h.Title,
			Kind:    "section",
			Meta:    documentMeta{Kind: "section", Level: h.Level},
			Spans:   []parsers.Span{r.span(h.Start, h.End)},
			Facts:   r.lead(h.Start, ownEnd),
		})
		wordlist.Add(r.out, anchorEntry+strings.ToLower(h.Anchor), key)
		wordlist.Add(r.out, looseAnchorEntry+loosely(h.Anchor), key)
	}
	for _, anchor := range r.page.Anchors {
		wordlist.Add(r.out, anchorEntry+strings.ToLower(anchor.Text), r.sectionAt(anchor.At))
	}
}

// headingAt returns the index of the last heading at or before an offset, or -1.
func (r *reader) headingAt(at int) int {
	return sort.Search(len(r.page.Headings), func(i int) bool { return r.page.Headings[i].Start > at }) - 1
}

// sectionAt returns the key of the innermost section around an offset, or else of the document.
func (r *reader) sectionAt(at int) string {
	if i := r.headingAt(at); i >= 0 {
		return kb.DocumentKey(r.file.Path, r.page.Headings[i].Anchor)
	}
	return kb.DocumentKey(r.file.Path, "")
}

// tagsInComments reads the tags of OpenFastTrace, by which a manual says that it covers a rule.
func (r *reader) tagsInComments() {
	for _, comment := range r.page.Comments {
		eachTracedTag(comment, func(_ string, id page.Word) { r.refer(refTag, r.sectionAt(id.At), id) })
	}
}
