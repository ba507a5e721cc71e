package render

import (
	"strings"

	"golang.org/x/text/width"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Row adds a row to the table that the next line or heading ends.
func (p *Printer) Row(cells ...string) {
	for i := range cells {
		cells[i] = text.Printable(cells[i])
	}
	if p.options.Compact {
		p.Line("%s", joinCells(cells...))
		return
	}
	p.rows = append(p.rows, cells)
}

// Entry is a row about an entity: its place, its name, and what else there is to say.
type Entry struct {
	File string
	Line int
	// Lines, if there are several, stand in place of Line.
	Lines []int
	Key   string
	Cells []string
	// Quote is the text of the line. Key is then the entity around it.
	Quote string

	Possible, Stale, RevalidationRequired bool
}

func (e Entry) marks() (marks string) {
	if e.Possible {
		marks += " (possible)"
	}
	if e.Stale {
		marks += " (stale)"
	}
	if e.RevalidationRequired {
		marks += " (revalidationRequired)"
	}
	return marks
}

// Entries adds a row for each.
func (p *Printer) Entries(entries ...Entry) {
	if p.options.Compact {
		p.entries = append(p.entries, entries...)
		return
	}
	for _, e := range entries {
		if len(e.Lines) == 0 {
			e.Lines = []int{e.Line}
		}
		for _, line := range e.Lines {
			cells := append([]string{p.Place(e.File, line), Name(e.Key)}, e.Cells...)
			if e.Quote != "" {
				cells = append(cells, e.Quote)
			}
			cells[len(cells)-1] += e.marks()
			p.Row(cells...)
		}
	}
}

// Listed is an element of a reply that has a row.
type Listed interface{ Entry() Entry }

// List adds a row for each element.
func List[T Listed](p *Printer, list []T) {
	for _, element := range list {
		p.Entries(element.Entry())
	}
}

// Section is List under a heading, unless the list is empty.
func Section[T Listed](p *Printer, title string, list []T) {
	if len(list) > 0 {
		p.Heading(title)
		List(p, list)
	}
}

// Part is Section for the start of a list of some length. how says how to get the rest.
func Part[T Listed](p *Printer, title string, list []T, total int, how string) {
	if total > 0 {
		p.Heading(title)
		List(p, list)
		p.Rest(len(list), total, how)
	}
}

// Entry lets plain entries be listed.
func (e Entry) Entry() Entry { return e }

func widthOf(s string) (cells int) {
	for _, r := range s {
		cells++
		kind := width.LookupRune(r).Kind()
		if kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			cells++
		}
	}
	return cells
}

func (p *Printer) columnWidths() (widths []int) {
	const widest = 60 // one long cell does not push all the others aside
	for _, row := range p.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if widthOf(cell) <= widest {
				widths[i] = max(widths[i], widthOf(cell))
			}
		}
	}
	return widths
}

func (p *Printer) endTable() {
	const narrowestRemark = 20
	p.endEntries()
	widths := p.columnWidths()
	for _, row := range p.rows {
		line, used := "", 0
		for i, cell := range row {
			room := max(p.options.Columns-used-1, narrowestRemark)
			isRemark := i == len(row)-1 && i > 1
			if p.options.Columns > 0 && isRemark && widthOf(cell) > room {
				cell = text.Clip(cell, room)
			}
			gap := strings.Repeat(" ", max(0, widths[i]-widthOf(cell))+2)
			used += widthOf(cell) + len(gap)
			if i == 0 {
				cell = p.paint("36", cell)
			}
			line += cell + gap
		}
		p.write(strings.TrimRight(line, " ") + "\n")
	}
	p.rows = nil
}
