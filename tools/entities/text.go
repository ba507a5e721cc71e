package entities

import (
	"cmp"
	"fmt"
	"strings"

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
		p.Row(p.Place(e.File, e.Line), p.Either(e.Key, p.Name(e.Key)), kind)
	}
	ref := e.EntityRef
	ref.IsDeleted = e.IsDeleted
	ref.NoteState(p)
	r.writeSources(p)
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
	if r.Unresolved > 0 {
		p.Note("%s did not resolve; relations lists them.", render.Count(r.Unresolved, "reference"))
	}
	if r.TotalFacts > 0 && p.IsCompact() {
		p.Note("facts lists all %d.", r.TotalFacts)
	}
	r.writeOutline(p)
	render.Section(p, render.OfTotal("Contains", len(r.Children), r.TotalChildren), r.Children)
	r.WriteNotes(p)
	p.Remark(r.Note)
	p.Onward(r.NextOffset)
}

func (r DescribeReply) writeSources(p *render.Printer) {
	for i, s := range r.Sources {
		if i > 0 {
			p.Line("Also at %s", p.Place(s.FilePath, s.Line))
		}
		if s.Problem != "" {
			p.Note("%s is not wholly indexed: %s", p.Path(s.FilePath), s.Problem)
		}
		if s.Stale && s.FilePath != r.Entity.File {
			p.Note("%s is stale.", p.Path(s.FilePath))
		}
	}
	p.Rest(len(r.Sources), r.TotalSources, "references lists the declarations")
}

func (o outline) writeOutline(p *render.Printer) {
	if o.Files == 0 {
		return
	}
	var languages []string
	for _, l := range o.Languages {
		languages = append(languages, fmt.Sprintf("%s %d", l.Name, l.Files))
	}
	p.Line("%s: %s", render.Count(o.Files, "file"), strings.Join(languages, ", "))
	if o.TestFiles > 0 {
		p.Line("%s", render.Count(o.TestFiles, "test file"))
	}
	for _, c := range o.TestCommands {
		p.Line("In %s, tests run with: %s", p.Path(c.Folder), c.Command)
	}
	var entryPoints []render.Entry
	for _, file := range o.EntryPoints {
		entryPoints = append(entryPoints, render.Entry{File: file})
	}
	how := func(list string) string { return "pass " + p.Parameter("list") + " " + list }
	render.Part(p, "Folders", o.Folders, o.TotalFolders, how("folders"))
	render.Part(p, "Within the largest", o.Parts, o.TotalParts, how("parts"))
	render.Part(p, "Packages", o.Packages, o.TotalPackages, how("packages"))
	render.Part(p, "Entry points", entryPoints, o.TotalEntries, how("entryPoints"))
	render.Part(p, "Routes", o.Routes, o.TotalRoutes, how("routes"))
	render.Section(p, "Most used", o.MostUsed)
	render.Part(p, "Specs", o.Specs, o.TotalSpecs, how("specs"))
}

// Entry returns its row.
func (r routeItem) Entry() render.Entry {
	return render.Entry{File: r.File, Line: r.Line, Key: r.Handler, Cells: []string{r.Route}}
}

// Entry returns its row.
func (c childItem) Entry() render.Entry {
	return render.Entry{File: c.File, Line: c.Line, Key: c.Key, Cells: []string{c.Summary}}
}

// Entry returns its row.
func (f folderItem) Entry() render.Entry {
	return render.Entry{File: f.Path, Cells: []string{render.Count(f.Files, "file")}}
}

// Entry returns its row.
func (u usedItem) Entry() render.Entry {
	return render.Entry{File: u.File, Line: u.Line, Key: u.Key, Cells: []string{render.Count(u.Users, "use")}}
}

// Text writes a row for each fact.
func (r factsReply) Text(p *render.Printer) {
	entry := r.Entity.Entry()
	entry.Stale = entry.Stale || r.Stale
	p.Entries(entry)
	p.Heading(render.OfTotal("Facts", len(r.Facts), r.TotalFacts))
	for _, f := range r.Facts {
		p.Row(p.Place(f.File, f.Line), string(f.FactType), text.Flatten(f.PayloadText))
	}
	p.More(r.NextOffset, r.TotalFacts)
}

// Text writes each answer under the key that was asked for.
func (r bulkReply) Text(p *render.Printer) {
	for _, item := range r.Results {
		p.Heading(text.Printable(item.key))
		item.reply.Text(p)
	}
	p.More(r.NextOffset, r.Total)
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
			p.Line(
				"(lines %s did not fit: ask about path:line, or raise %s)",
				target.OmittedLines,
				p.Either("--max-bytes", "maxBytes"),
			)
		}
	}
	render.Part(p, "Uses", r.Uses, len(r.Uses)+r.Omitted.Uses, p.Either("raise --max-bytes", "relations lists them"))
	render.Part(p, "Users", r.Users, len(r.Users)+r.Omitted.Users, p.Either("impact", "impact_analysis")+" lists them")
	render.Part(p, "Tests", r.Tests, len(r.Tests)+r.Omitted.Tests, p.Either("tests", "affected_tests")+" lists them")
	render.Part(p, "Rules", r.Rules, len(r.Rules)+r.Omitted.Rules, p.Either("impact", "impact_analysis")+" lists them")
	render.Part(
		p,
		"Policies",
		r.Policies,
		len(r.Policies)+r.Omitted.Policies,
		"raise "+p.Either("--max-bytes", "maxBytes"),
	)
	r.WriteNotes(p)
	for _, target := range r.Omitted.Targets {
		p.Note("Left out %s: %s", target.Key, target.Reason)
	}
	p.Rest(len(r.Omitted.Targets), r.Omitted.TotalTargets, "ask about fewer targets, since these are left out too")
	if r.MoreBeyondDepth && p.IsCompact() {
		p.Note("There is more beyond maxHops.")
	}
	r.NoteDoubts(p)
	p.Remark(r.Note)
}

// Entry returns its row.
func (n neighbour) Entry() render.Entry {
	return render.Entry{File: n.File, Line: n.Line, Key: n.Key, Cells: []string{n.Signature}, Stale: n.Stale}
}
