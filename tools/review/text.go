package review

import (
	"cmp"
	"fmt"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// shortID returns the random end of a UUIDv7, whose beginning is a time that many share.
func shortID(id string) string { return id[max(0, len(id)-8):] }

func (n noteView) write(p *render.Printer) {
	place := p.Place(n.File, n.Line)
	if n.State != "ok" {
		place = fmt.Sprintf("%s (%s)", p.Path(n.WasIn), render.Words(n.State))
	}
	status := n.Status
	if n.IsDeleted {
		status = "deleted"
	}
	p.Row(shortID(n.ID), status, place, text.Flatten(n.Body))
	for _, candidate := range n.Candidates {
		p.Row("", "", p.Place(candidate.File, candidate.Line), "may be meant")
	}
}

// WriteNotes writes the notes that come with the reply of another toolset.
func (o OpenNotes) WriteNotes(p *render.Printer) {
	if o.TotalNotes > 0 {
		p.Heading(fmt.Sprintf("Open notes (%d of %d)", len(o.Notes), o.TotalNotes))
	}
	for _, note := range o.Notes {
		note.write(p)
	}
	p.Rest(len(o.Notes), o.TotalNotes, p.Either("note list", "note_list")+" has all notes")
	if o.UnreadableNotes > 0 {
		p.Note("%s cannot be read; %s says why.", render.Count(o.UnreadableNotes, "note"), p.Either("note list", "note_list"))
	}
}

func (u unreadable) writeProblems(p *render.Printer) {
	for _, problem := range u.Problems {
		p.Note("%s", problem)
	}
	p.Rest(len(u.Problems), u.TotalProblems, "mend these files to see the others")
}

// Text writes the note's row.
func (r noteReply) Text(p *render.Printer) { r.Note.write(p) }

// Text writes a row for each note.
func (r NoteListReply) Text(p *render.Printer) {
	for _, note := range r.Notes {
		note.write(p)
	}
	if r.TotalNotes == 0 {
		p.Note("No note.")
	}
	r.writeProblems(p)
	p.More(r.NextOffset, r.TotalNotes)
}

func (c cycleView) write(p *render.Printer) {
	p.Row(shortID(c.ID), c.Status, p.Path(c.Scope), c.Title)
	for _, id := range c.RevisionIDs {
		p.Row("", "", "", "revision "+shortID(id))
	}
}

// Text writes the cycle, and then its notes.
func (r CycleReply) Text(p *render.Printer) {
	r.Cycle.write(p)
	if r.TotalNotes > 0 {
		p.Heading("Notes")
	}
	r.NoteListReply.Text(p)
}

// Text writes a row for each cycle.
func (r CyclesReply) Text(p *render.Printer) {
	for _, c := range r.Cycles {
		c.write(p)
	}
	if len(r.Cycles) == 0 {
		p.Note("No review cycle.")
	}
	r.writeProblems(p)
	p.Onward(r.NextOffset)
}

// Text writes the prompt as it is.
func (r BundleReply) Text(p *render.Printer) {
	p.Verbatim(r.Prompt)
	p.Note("%s, stored in %s", render.Count(r.TotalNotes, "note"), p.Path(r.Files[0]))
	p.Onward(r.NextOffset)
}

// Text writes the patch, and the notes that it may answer.
func (r RevisionReply) Text(p *render.Printer) {
	p.Lines(r.Patch)
	for _, row := range r.Rows {
		p.Row(p.Place(row.File, cmp.Or(row.NewLine, row.OldLine)), row.Old, row.New)
	}
	p.Heading(fmt.Sprintf("Revision %s changes %s, and may answer %s",
		shortID(r.RevisionID), render.Count(r.TotalFiles, "file"), render.Count(r.TotalSuggestions, "note")))
	for _, s := range r.Suggestions {
		p.Row(shortID(s.AnnotationID), s.Confidence, s.Reason, cmp.Or(s.Body, "-"))
	}
	for _, file := range r.NotInBase {
		p.Note("The edits of %s are missing: the cycle's base has no earlier version of it.", file)
	}
	p.Onward(r.NextOffset)
}
