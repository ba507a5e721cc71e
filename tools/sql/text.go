package sql

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Text writes a row for each query.
func (r searchQueriesReply) Text(p *render.Printer) {
	for _, match := range r.Queries {
		about := cmp.Or(match.Question, text.Flatten(match.SQL))
		p.Entries(
			render.Entry{File: match.File, Line: match.Line, Key: match.QueryID, Cells: []string{about}, Stale: match.Stale},
		)
	}
	render.Part(p, "Not read", r.NotRead, r.TotalNotRead, "kb_health lists them")
	p.Remark(r.Note)
	p.More(r.NextOffset, r.TotalQueries)
}

func writeList(p *render.Printer, title string, list []string) {
	if len(list) > 0 {
		p.Row(title, strings.Join(list, ", "))
	}
}

// Text writes the query, what it touches, and the conditions that may be changed.
func (r queryDetailsReply) Text(p *render.Printer) {
	p.Entries(render.Entry{File: r.File, Line: r.Line, Key: r.QueryID, Cells: []string{r.Question}, Stale: r.Stale})
	p.Lines(r.SQL)
	if r.SQLIsCut {
		p.Line("(the statement goes on: a limit makes room)")
	}
	writeList(p, "Parameters", r.Parameters)
	writeList(p, "Reads", r.Reads)
	writeList(p, "Writes", r.Writes)
	writeList(p, "Also in", r.AlsoIn)
	writeList(p, "Derived", r.Derived)
	p.Rest(len(r.Derived), r.TotalDerived, "relations lists what is derived from it")
	for _, block := range r.Blocks {
		p.Heading(fmt.Sprintf("Block %d, %s", block.Block, block.Role))
		for _, condition := range block.Fixed.Conditions {
			p.Row("fixed", condition)
		}
		for _, condition := range block.Changeable {
			p.Row(strconv.Itoa(condition.Number), condition.Text)
		}
		writeList(p, "May filter by", block.Flexible)
		if block.IsCut {
			p.Line("(the block goes on: a limit makes room)")
		}
	}
	for _, v := range r.Versions {
		p.Heading(fmt.Sprintf("Version %d, archived at %s", v.Version, v.ArchivedAt))
		p.Lines(v.SQL)
	}
	p.Rest(len(r.Versions), r.TotalVersions, "list versions pages them")
	p.Remark(r.NotUnderstood)
	p.Onward(r.NextOffset)
}

// Text writes the new statement as it is, and all else as notes.
func (r modifyWhereReply) Text(p *render.Printer) {
	p.Verbatim(r.SQL + "\n")
	if r.Saved {
		p.Note("Saved as %s in %s.", r.QueryID, p.Path(r.File))
	}
	for _, note := range r.Notes {
		p.Remark(note)
	}
}
