package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Entry returns its row, which names the end that was not asked about.
func (r relationItem) Entry() render.Entry {
	entry := render.Entry{
		File: r.File, Line: r.Line, Lines: r.Lines, Key: r.Src, Cells: []string{string(r.Via)},
		Stale: r.Stale, RevalidationRequired: r.RevalidationRequired,
	}
	if r.Direction == "outgoing" {
		entry.Key = r.Dst
	}
	if r.TotalLines > 0 {
		entry.Cells = append(entry.Cells, fmt.Sprintf("(references has all %d lines)", r.TotalLines))
	}
	return entry
}

// entryOf adds to the row of a relation the end that is not the entity itself, but a member or a further step.
func (r RelationsReply) entryOf(p *render.Printer, relation relationItem) render.Entry {
	entry := relation.Entry()
	switch {
	case !p.IsCompact():
		return entry
	case relation.Direction == "outgoing" && relation.Src != r.Entity.Key:
		entry.Cells[0] += " in " + p.Name(relation.Src)
	case relation.Direction != "outgoing" && relation.Dst != r.Entity.Key:
		entry.Cells[0] += " " + p.Name(relation.Dst)
	}
	if r.ofOneType {
		entry.Cells = append(entry.Cells, fmt.Sprintf("relationId %d", relation.RelationID))
	}
	return entry
}

func noteBeyond(p *render.Printer, more bool) {
	if more {
		p.Note("There is more beyond this depth.")
	}
}

// Text writes the users, and then what the entity uses.
func (r RelationsReply) Text(p *render.Printer) {
	r.Entity.NoteState(p)
	var uses []render.Entry
	for _, relation := range r.Relations {
		if relation.Direction == "outgoing" {
			uses = append(uses, r.entryOf(p, relation))
		} else {
			p.Entries(r.entryOf(p, relation))
		}
	}
	render.Section(p, "It uses", uses)
	render.Part(p, "Unresolved", r.Unresolved, r.TotalUnresolved, "ask about a member, or about path:line")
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
	if r.PossibleSites == nil {
		p.More(r.NextOffset, r.TotalRelations)
	} else {
		p.Onward(r.NextOffset)
	}
}

// Text writes the relation and each line that shows it.
func (r evidenceReply) Text(p *render.Printer) {
	p.Line("%s  %s  %s", r.Relation.Src, r.Relation.Via, r.Relation.Dst)
	if r.Stale || r.Relation.Stale {
		p.Note("It is stale: a file changed after it was indexed.")
	}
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
	r.Root.NoteState(p)
	if p.IsCompact() {
		r.writeByDistance(p)
	} else {
		render.List(p, r.Affected)
	}
	render.Part(p, "Rules", r.Rules, r.TotalRules, "ask with a smaller depth, or about a member")
	render.Part(p, "Routes", r.Routes, r.TotalRoutes, "pass a "+p.Parameter("limit"))
	more := ""
	if r.MoreBeyondDepth {
		more = ", and more beyond this depth"
	}
	p.Note("%d affected in %s%s.", r.TotalAffected, render.Count(r.TotalFiles, "file"), more)
	r.write(p)
	p.Remark(r.Note)
	p.Onward(r.NextOffset)
}

// writeByDistance says each distance once, and names the step before a row unless that is the root.
func (r impactReply) writeByDistance(p *render.Printer) {
	distance := -1
	for _, a := range r.Affected {
		if a.Distance != distance {
			distance = a.Distance
			p.Line("Distance %d:", distance)
		}
		entry := a.Entry()
		entry.Cells = []string{string(a.Via)}
		if before := a.Path[len(a.Path)-2]; before != r.Root.Key {
			entry.Cells[0] += " " + p.Name(before)
		}
		p.Entries(entry)
	}
}

// Entry returns its row.
func (f TestFile) Entry() render.Entry {
	return render.Entry{File: f.File, Cells: []string{render.Count(f.Tests, "test")}, Possible: f.Possible, Stale: f.Stale}
}

// Entry returns its row.
func (t testCase) Entry() render.Entry {
	return render.Entry{File: t.File, Line: t.Line, Key: t.EntityKey, Possible: t.Possible, Stale: t.Stale}
}

// Text writes the tests, and then what is not sure about them.
func (r AffectedReply) Text(p *render.Printer) {
	if p.IsCompact() {
		r.writeExplained(p)
	} else {
		r.writeForRunner(p)
	}
	for _, argument := range r.Arguments {
		if file, isPath := strings.CutPrefix(argument, "./"); isPath {
			argument = "./" + p.Path(cmp.Or(file, "."))
		}
		p.Line("%s", argument)
	}
	r.noteDoubts(p)
	possible := ""
	if r.PossibleFiles > 0 {
		possible = fmt.Sprintf(", %d of them only possible", r.PossibleFiles)
	}
	p.Note("%d of %s%s.", r.TotalFiles, render.Count(r.SuiteFiles, "test file"), possible)
	if r.Arguments != nil && len(r.Arguments) == 0 && r.TotalFiles > 0 {
		p.Note("None of them is for this runner.")
	}
	p.Onward(r.NextOffset)
}

// writeForRunner writes one path on each line.
func (r AffectedReply) writeForRunner(p *render.Printer) {
	for _, f := range r.Files {
		path := p.Path(f.File)
		if strings.HasPrefix(path, "-") { // a runner must not take it for a flag
			path = "./" + path
		}
		p.Line("%s", path)
	}
	render.Section(p, render.OfTotal("Tests", len(r.Tests), r.TotalTests), r.Tests)
}

// writeExplained writes each file with the step by which it gets to the change, and then its tests that are listed.
func (r AffectedReply) writeExplained(p *render.Printer) {
	unwritten := r.Tests
	for _, f := range r.Files {
		entry := f.Entry()
		if len(f.Chain) > 2 {
			entry.Cells[0] += " through " + p.Name(f.Chain[len(f.Chain)-2])
		}
		p.Entries(entry)
		unwritten = slices.DeleteFunc(slices.Clone(unwritten), func(t testCase) bool {
			if t.File == f.File {
				p.Under(t.Entry())
			}
			return t.File == f.File
		})
	}
	render.List(p, unwritten)
	if r.Files != nil && r.TotalTests > len(r.Tests) {
		p.Note("list tests names all %d tests.", r.TotalTests)
	} else if r.Tests != nil && r.NextOffset > 0 {
		p.Note("%s in all.", render.Count(r.TotalTests, "test"))
	}
}

func (r AffectedReply) noteDoubts(p *render.Printer) {
	for _, doubt := range r.Unsure {
		p.Note("Unsure about %s: %s", p.Place(doubt.File, doubt.Line), doubt.Reason)
		if doubt.TotalTestFiles > 0 && p.IsCompact() {
			p.Note(
				" %s may get there, such as %s",
				render.Count(doubt.TotalTestFiles, "test file"),
				strings.Join(doubt.TestFiles, ", "),
			)
		}
	}
	p.Rest(len(r.Unsure), r.TotalUnsure, "ask about fewer targets to see each that is unsure")
	if len(r.StaleTargets) > 0 {
		p.Note("Changed since they were indexed: %s.", strings.Join(r.StaleTargets, ", "))
	}
	if len(r.UnknownTargets) > 0 {
		p.Note("Left out, as neither entities nor paths: %s.", strings.Join(r.UnknownTargets, ", "))
	}
}

// Text writes a row for each edge, and a line for each cycle.
func (r DependenciesReply) Text(p *render.Printer) {
	r.Root.NoteState(p)
	name := func(key string) string { return p.Either(key, p.Name(key)) }
	for _, edge := range r.Edges {
		p.Row(name(edge.Src), string(edge.Via), name(edge.Dst))
	}
	for _, node := range r.Nodes {
		if node.Stale && node.EntityKey != r.Root.Key {
			p.Note("%s is stale.", name(node.EntityKey))
		}
	}
	if len(r.Cycles) > 0 {
		p.Heading(render.OfTotal("Cycles", len(r.Cycles), r.TotalCycles))
	}
	for _, c := range r.Cycles {
		p.Line("%s", c.Words())
	}
	p.Note("%s between %s.", render.Count(r.TotalEdges, "edge"), render.Count(r.TotalNodes, "node"))
	noteBeyond(p, r.MoreBeyondDepth)
	p.Onward(r.NextOffset)
}

// Words returns the round, and what else there is to know of the cycle.
func (c Cycle) Words() string {
	words := strings.Join(c.Path, " -> ")
	if c.Size >= len(c.Path) {
		words += fmt.Sprintf(" (one round among %d)", c.Size)
	}
	if c.TypeOnly {
		words += " (not at load time)"
	}
	return words
}

// Text writes a row for each hop.
func (r traceReply) Text(p *render.Printer) {
	r.From.NoteState(p)
	r.To.NoteState(p)
	if r.Reversed && p.IsCompact() {
		p.Note("Only the reverse holds:")
	}
	for _, hop := range r.Hops {
		row := []string{p.Place(hop.File, hop.Line), p.Name(hop.Src), string(hop.Via), p.Name(hop.Dst)}
		if hop.Dispatch {
			row = append(row, "(a call of that may run this)")
		}
		if hop.Stale {
			row = append(row, "(stale)")
		}
		p.Row(row...)
	}
	if !r.Found {
		p.Note("No chain leads from %s to %s.", r.From.Key, r.To.Key)
	}
	p.Remark(r.Note)
	p.Onward(r.NextOffset)
}
