package search

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Entry returns the row of the line that matched.
func (m match) Entry() render.Entry {
	entry := m.Entity.Entry()
	entry.Line = cmp.Or(m.Line, entry.Line)
	entry.Stale = m.Stale
	if m.Text != "" {
		entry.Quote = m.Text
		entry.Cells = nil
	}
	if m.Entity.Type == "file" {
		entry.Key = ""
	}
	if m.OpenNotes > 0 {
		entry.Cells = append(entry.Cells, "("+render.Count(m.OpenNotes, "open note")+")")
	}
	return entry
}

// briefEntry shortens the quote, so that ten matches take less than 2 KB.
func (m match) briefEntry(p *render.Printer) render.Entry {
	const rowBytes, leastQuote = 180, 30
	entry := m.Entry()
	room := max(leastQuote, rowBytes-len(entry.File)-len(p.Label(entry.Key))-len(":1234  "))
	entry.Quote = text.Clip(entry.Quote, room)
	if entry.Quote == "" {
		entry.Cells[0] = text.Clip(entry.Cells[0], room)
	}
	return entry
}

// shellEntry has the summary where the line that matched is the entity's first.
func (m match) shellEntry() render.Entry {
	kind := string(m.Entity.Type)
	if m.OpenNotes > 0 {
		kind += ", " + render.Count(m.OpenNotes, "open note")
	}
	entry := m.Entry()
	entry.Quote = ""
	entry.Cells = []string{kind, m.Entity.Summary}
	if m.Line != m.Entity.Line && m.Text != "" {
		entry.Cells[1] = m.Text
	}
	return entry
}

// Text writes a row for each match.
func (r Reply) Text(p *render.Printer) {
	for _, m := range r.Matches {
		switch {
		case r.byLine:
			p.Entries(m.Entry())
		case p.IsCompact():
			p.Entries(m.briefEntry(p))
		default:
			p.Entries(m.shellEntry())
		}
	}
	r.WriteNotes(p)
	if unseen := r.NotIndexed; unseen != nil {
		p.Note(
			"No match. %d files are skipped and %d failed; %s lists them.",
			unseen.Skipped,
			unseen.Failed,
			p.Either("status", "kb_health"),
		)
		if p.IsCompact() {
			render.List(p, unseen.Files)
			p.Note("%s %d are parsed only in part; mode exact reads every line.", unseen.Note, unseen.Partial)
		}
	}
	if len(r.DidYouMean) > 0 {
		p.Note("Did you mean %s?", strings.Join(r.DidYouMean, ", "))
	}
	r.NoteGaps(p)
	p.Remark(r.Note)
	p.More(r.NextOffset, r.TotalMatches)
}
