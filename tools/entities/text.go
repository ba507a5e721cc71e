package entities

import (
	"cmp"
	"fmt"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Text writes what the entity is, and then its outline.
func (r DescribeReply) Text(p *render.Printer) {
	e := r.Entity
	kind := cmp.Or(string(e.Kind), string(e.Type))
	if e.File == "" {
		p.Line("%s  %s", e.Key, kind)
	} else {
		p.Row(p.Place(e.File, e.Line), e.Key, kind)
	}
	if e.IsDeleted {
		p.Line("It has been deleted.")
	}
	if len(r.Facts) == 0 {
		p.Line("%s", e.Summary)
	}
	for _, f := range r.Facts {
		p.Lines(f.PayloadText + "\n")
	}
	if r.EntryPoint != "" {
		p.Line("It is an entry point: %s.", r.EntryPoint)
	}
	if r.Files == 0 {
		p.Line("%d relations lead to it, and %d from it.", r.RelationSummary.Incoming, r.RelationSummary.Outgoing)
	}
	r.writeOutline(p)
	render.Section(p, render.OfTotal("Contains", len(r.Children), r.TotalChildren), r.Children)
	r.WriteNotes(p)
	p.Remark(r.Note)
	p.More(r.NextOffset)
}

func (o outline) writeOutline(p *render.Printer) {
	var entryPoints []render.Entry
	for _, file := range o.EntryPoints {
		entryPoints = append(entryPoints, render.Entry{File: file})
	}
	render.Section(p, render.OfTotal("Folders", len(o.Folders), o.TotalFolders), o.Folders)
	render.Section(p, render.OfTotal("Packages", len(o.Packages), o.TotalPackages), o.Packages)
	render.Section(p, render.OfTotal("Entry points", len(entryPoints), o.TotalEntries), entryPoints)
	render.Section(p, "Most used", o.MostUsed)
	render.Section(p, render.OfTotal("Specs", len(o.Specs), o.TotalSpecs), o.Specs)
}

// Entry returns its row.
func (c childItem) Entry() render.Entry {
	return render.Entry{File: c.File, Line: c.Line, Key: c.Key, Cells: []string{c.Summary}}
}

// Entry returns its row.
func (f folderItem) Entry() render.Entry {
	return render.Entry{File: f.Path, Key: render.Count(f.Files, "file")}
}

// Entry returns its row.
func (u usedItem) Entry() render.Entry {
	return render.Entry{File: u.File, Line: u.Line, Key: u.Key, Cells: []string{render.Count(u.Users, "use")}}
}

// Text writes a row for each fact.
func (r factsReply) Text(p *render.Printer) {
	p.Entries(r.Entity.Entry())
	p.Heading(render.OfTotal("Facts", len(r.Facts), r.TotalFacts))
	for _, f := range r.Facts {
		p.Row(p.Place(f.File, f.Line), string(f.FactType), text.Flatten(f.PayloadText))
	}
	p.More(r.NextOffset)
}

// Text writes each answer under the key that was asked for.
func (r bulkReply) Text(p *render.Printer) {
	for _, item := range r.Results {
		p.Heading(text.Printable(item.key))
		item.reply.Text(p)
	}
	p.More(r.NextOffset)
}

// Text writes the sources, and then what is around them.
func (r ContextReply) Text(p *render.Printer) {
	for i, target := range r.Targets {
		if i > 0 {
			p.Line("")
		}
		p.Entries(render.Entry{File: target.File, Line: target.Line, Key: target.Key, Stale: target.Stale})
		p.Lines(target.Source)
		if target.OmittedLines != "" {
			p.Line("(lines %s did not fit)", target.OmittedLines)
		}
	}
	render.Section(p, withOmitted("Uses", r.Omitted.Uses), r.Uses)
	render.Section(p, withOmitted("Users", r.Omitted.Users), r.Users)
	render.Section(p, withOmitted("Tests", r.Omitted.Tests), r.Tests)
	render.Section(p, withOmitted("Rules", r.Omitted.Rules), r.Rules)
	r.WriteNotes(p)
	for _, target := range r.Omitted.Targets {
		p.Note("Left out %s: %s", target.Key, target.Reason)
	}
	r.NoteDoubts(p)
	p.Remark(r.Note)
}

func withOmitted(title string, omitted int) string {
	if omitted > 0 {
		return fmt.Sprintf("%s (%d more)", title, omitted)
	}
	return title
}

// Entry returns its row.
func (n neighbour) Entry() render.Entry {
	return render.Entry{File: n.File, Line: n.Line, Key: n.Key, Cells: []string{n.Signature}, Stale: n.Stale}
}
