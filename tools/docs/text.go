package docs

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
)

// Text writes the document as it is, and all else as notes.
func (r docReadReply) Text(p *render.Printer) {
	p.Verbatim(r.Content)
	if p.IsCompact() && !strings.HasSuffix(r.Content, "\n") {
		p.Line("")
	}
	p.Note("hash %s", r.Hash)
	for _, linked := range r.Linked {
		p.Note("%s away: %s  %s", render.Count(linked.Hops, "hop"), p.Path(linked.Path), linked.Title)
		if linked.Content != "" && p.IsCompact() {
			p.Lines(linked.Content)
			p.Note("hash of %s: %s", linked.Path, linked.Hash)
		}
	}
	if r.TotalLinked > len(r.Linked) {
		p.Note("%d more are linked with it.", r.TotalLinked-len(r.Linked))
	}
	if r.Hops == 1 {
		p.Remark("Only one hop is listed; a higher maxBytes may give two.")
	}
	if r.NextOffset > 0 || p.IsCompact() {
		p.Remark(r.Note)
	}
	if p.IsCompact() {
		p.Onward(r.NextOffset)
	}
}

// Text writes the edit, and what has become of it.
func (o outcome) Text(p *render.Printer) {
	o.writeEdit(p)
	o.writeBrokenLinks(p)
	o.writeNextStep(p)
}

func (o outcome) writeEdit(p *render.Printer) {
	p.Lines(o.Diff)
	if o.DiffIsCut {
		p.Line("(the diff goes on)")
	}
	p.Row(render.Words(o.Status), o.Operation, p.Path(o.Path), o.Hash)
	for _, file := range o.Written {
		if file != o.Path {
			p.Row("", "also", p.Path(file))
		}
	}
	p.Rest(len(o.Written), o.TotalWritten, "recent_changes lists what was written")
}

func (o outcome) writeBrokenLinks(p *render.Printer) {
	render.Part(
		p,
		"Broken links",
		o.BrokenLinks,
		o.TotalBrokenLinks,
		p.Either("check", "inconsistency_report")+" lists them",
	)
}

func (o outcome) writeNextStep(p *render.Printer) {
	if p.IsCompact() {
		p.Remark(o.Next)
		return
	}
	switch o.Status {
	case statusNeedsPerson:
		p.Note("Nothing has changed yet. To approve it, run: bunner-kb approve %s", o.ProposalID)
	case statusNeedsConfirm:
		p.Note("Nothing has changed yet. If this is right, run it again with %s %s", p.Parameter("confirm"), o.ProposalID)
	}
}

// Entry returns its row.
func (l suggestedLink) Entry() render.Entry {
	return render.Entry{File: l.Path, Cells: []string{l.Link}}
}

// Text adds the documents that it could link to.
func (r docWriteReply) Text(p *render.Printer) {
	r.writeEdit(p)
	r.writeBrokenLinks(p)
	render.Section(p, "It could link to", r.SuggestedLinks)
	r.writeNextStep(p)
	p.Remark(r.Note)
}

// Entry returns its row.
func (s splitPart) Entry() render.Entry {
	return render.Entry{File: s.Path, Cells: []string{render.Count(s.Lines, "line"), s.Title}}
}

// Text adds the parts.
func (r docSplitReply) Text(p *render.Printer) {
	r.writeEdit(p)
	render.Part(p, "Parts", r.Parts, r.TotalParts, "the document links to each")
	r.writeBrokenLinks(p)
	r.writeNextStep(p)
	p.Remark(r.Note)
}

// Entry returns its row.
func (l incomingLink) Entry() render.Entry {
	return render.Entry{File: l.File, Line: l.Line, Cells: []string{string(l.Via)}}
}

// Text adds what links to the document.
func (r docDeleteReply) Text(p *render.Printer) {
	r.writeEdit(p)
	render.Section(p, "Referred to by", r.Incoming)
	r.writeBrokenLinks(p)
	if r.CleanUp != "" {
		p.Lines("\nWith " + p.Either("--clean-up", "cleanUp") + ":\n" + r.CleanUp)
	}
	r.writeNextStep(p)
	p.Remark(r.Note)
	p.More(r.NextOffset, r.TotalIncoming)
}
