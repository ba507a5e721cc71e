package graph

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Entry returns its row, which names the end that was not asked about.
func (r relationItem) Entry() render.Entry {
	other := r.Src
	if r.Direction == "outgoing" {
		other = r.Dst
	}
	return render.Entry{
		File: r.File, Line: r.Line, Key: other, Cells: []string{string(r.Via)},
		Stale: r.Stale, RevalidationRequired: r.RevalidationRequired,
	}
}

func (r relationItem) writeUses(p *render.Printer) {
	writeEachLine(p, r.Entry(), r.Lines)
	if r.TotalLines > 0 {
		p.Note("%s has %d more such lines; references lists them.", render.Name(r.Src), r.TotalLines-len(r.Lines))
	}
}

func noteBeyond(p *render.Printer, more bool) {
	if more {
		p.Note("There is more beyond this depth.")
	}
}

// Text writes the users, and then what the entity uses.
func (r RelationsReply) Text(p *render.Printer) {
	var uses []relationItem
	for _, relation := range r.Relations {
		if relation.Direction == "outgoing" {
			uses = append(uses, relation)
		} else {
			relation.writeUses(p)
		}
	}
	render.Section(p, "It uses", uses)
	render.Section(p, render.OfTotal("Unresolved", len(r.Unresolved), r.TotalUnresolved), r.Unresolved)
	if r.TotalRelations == 0 && r.PossibleSites == nil {
		switch {
		case !r.usersOnly:
			p.Note("%s has no such relation.", r.Entity.Key)
		case r.EntryPoint != "":
			p.Note("No relation leads to %s, but it is an entry point: %s.", r.Entity.Key, r.EntryPoint)
		case !r.isNamed:
			p.Note("Nothing uses %s.", r.Entity.Key)
		case r.SeeAlso == "":
			p.Note("No relation leads to %s, but references has more.", r.Entity.Key)
		default:
			p.Note("No relation leads to %s.", r.Entity.Key)
		}
	}
	noteBeyond(p, r.MoreBeyondDepth)
	r.write(p)
	p.Remark(r.Note)
	p.More(r.NextOffset)
}

// Text writes the relation and each line that shows it.
func (r evidenceReply) Text(p *render.Printer) {
	p.Line("%s  %s  %s", r.Relation.Src, r.Relation.Via, r.Relation.Dst)
	for _, f := range r.Evidence {
		p.Row(p.Place(f.File, f.Line), text.Flatten(f.PayloadText))
	}
}

// Entry returns its row, with the last step that leads to it.
func (a affectedItem) Entry() render.Entry {
	how := fmt.Sprintf("%d  %s %s", a.Distance, a.Via, render.Name(a.Path[len(a.Path)-2]))
	return render.Entry{File: a.File, Line: a.Line, Key: a.EntityKey, Cells: []string{how}, Stale: a.Stale}
}

// Entry returns its row.
func (r RuleLink) Entry() render.Entry {
	return render.Entry{
		File: r.File, Line: r.Line, Key: r.Key, Cells: []string{r.Summary},
		RevalidationRequired: r.RevalidationRequired,
	}
}

// Text writes what is affected, and the rules that govern it.
func (r impactReply) Text(p *render.Printer) {
	render.List(p, r.Affected)
	render.Section(p, "Rules", r.Rules)
	more := ""
	if r.MoreBeyondDepth {
		more = ", and more beyond this depth"
	}
	p.Note("%d affected in %s%s.", r.TotalAffected, render.Count(r.TotalFiles, "file"), more)
	r.write(p)
	p.Remark(r.Note)
	p.More(r.NextOffset)
}

// Entry returns its row.
func (f testFile) Entry() render.Entry {
	return render.Entry{File: f.File, Possible: f.Possible, Stale: f.Stale}
}

// Entry returns its row.
func (t testCase) Entry() render.Entry {
	return render.Entry{File: t.File, Line: t.Line, Key: t.EntityKey, Possible: t.Possible, Stale: t.Stale}
}

// Text writes one path on each line, for a test runner.
func (r AffectedReply) Text(p *render.Printer) {
	for _, f := range r.Files {
		path := p.Path(f.File)
		if strings.HasPrefix(path, "-") { // a runner must not take it for a flag
			path = "./" + path
		}
		p.Line("%s", path)
	}
	for _, argument := range r.Arguments {
		if file, isPath := strings.CutPrefix(argument, "./"); isPath {
			argument = "./" + p.Path(cmp.Or(file, "."))
		}
		p.Line("%s", argument)
	}
	render.Section(p, render.OfTotal("Tests", len(r.Tests), r.TotalTests), r.Tests)
	for _, doubt := range r.Unsure {
		p.Note("Unsure about %s: %s", p.Place(doubt.File, doubt.Line), doubt.Reason)
	}
	p.Note("%d of %s.", r.TotalFiles, render.Count(r.SuiteFiles, "test file"))
	if r.Arguments != nil && len(r.Arguments) == 0 && r.TotalFiles > 0 {
		p.Note("None of them is for this runner.")
	}
	p.More(r.NextOffset)
}

// Text writes a row for each edge, and a line for each cycle.
func (r DependenciesReply) Text(p *render.Printer) {
	for _, edge := range r.Edges {
		p.Row(edge.Src, string(edge.Via), edge.Dst)
	}
	if len(r.Cycles) > 0 {
		p.Heading(render.OfTotal("Cycles", len(r.Cycles), r.TotalCycles))
	}
	for _, c := range r.Cycles {
		p.Line("%s", strings.Join(c.Path, " -> "))
	}
	p.Note("%s between %s.", render.Count(r.TotalEdges, "edge"), render.Count(r.TotalNodes, "node"))
	noteBeyond(p, r.MoreBeyondDepth)
	p.More(r.NextOffset)
}

// Text writes a row for each hop.
func (r traceReply) Text(p *render.Printer) {
	for _, hop := range r.Hops {
		p.Row(p.Place(hop.File, hop.Line), render.Name(hop.Src), string(hop.Via), render.Name(hop.Dst))
	}
	if !r.Found {
		p.Note("No chain leads from %s to %s.", r.From.Key, r.To.Key)
	}
	p.Remark(r.Note)
	p.More(r.NextOffset)
}
