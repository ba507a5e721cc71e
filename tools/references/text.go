package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
)

// Entry returns its row.
func (s Site) Entry() render.Entry {
	entry := render.Entry{File: s.File, Line: s.Line, Key: s.In, Quote: s.Text, Stale: s.Stale}
	if s.Certainty == Possible.String() && s.Via != "" {
		entry.Cells = []string{"(" + string(s.Via) + ")"}
	}
	return entry
}

// Text writes a row for each line, much as grep -n does. The entity around it is named where that changes.
// For an agent those names go, the tests' first, where they would make the reply dearer than grep's.
func (r Reply) Text(p *render.Printer) {
	const allowance = 1.12
	grep := 0
	for _, s := range r.Sites {
		grep += len(fmt.Sprintf("%s:%d:", s.File, s.Line)) + s.wholeBytes
	}
	names := func(string) bool { return true }
	for _, fewer := range []func(key string) bool{
		func(key string) bool { return !strings.HasPrefix(key, "test:") },
		func(string) bool { return false },
	} {
		if p.IsCompact() && float64(p.Measure(func(p *render.Printer) { r.write(p, names) })) > allowance*float64(grep) {
			names = fewer
		}
	}
	r.write(p, names)
}

func (r Reply) write(p *render.Printer, names func(key string) bool) {
	previous := Site{Certainty: Certain.String()}
	for _, s := range r.Sites {
		if s.Certainty != previous.Certainty {
			p.Heading(s.Certainty + ":")
		}
		if !names(s.In) {
			s.In = ""
		}
		if p.IsCompact() {
			p.Entries(s.Entry())
		} else {
			p.Line("%s", s.row(p, s.In != previous.In))
		}
		previous = s
	}
	subject := r.Name
	if r.Entity != nil {
		subject = r.Entity.Key
		r.Entity.NoteState(p)
	}
	counts := []string{fmt.Sprintf("%d certain", r.Certain)}
	for i, n := range []int{r.Possible, r.Counts.Text, r.Elsewhere} {
		if n > 0 || !p.IsCompact() {
			counts = append(counts, fmt.Sprintf("%d %s", n, Possible+Class(i)))
		}
	}
	p.Note("%s%s.", p.Either(subject+": ", ""), strings.Join(counts, ", "))
	p.Remark(r.Note)
	for _, other := range slices.Concat(r.Declarations, r.NearMisses) {
		p.Note("  %s", p.Either(other.Key, p.Name(other.Key)))
	}
	p.Rest(len(r.Declarations), r.TotalDeclarations, "search lists the declarations")
	r.NoteGaps(p)
	p.Onward(r.NextOffset)
}

func (s Site) row(p *render.Printer, namesEntity bool) string {
	row := p.Place(s.File, s.Line)
	if _, fragment, scoped := kb.SplitKey(s.In); namesEntity && s.In != "" && (fragment != "" || !scoped) {
		row += " [" + shortName(s.In) + "]"
	}
	if s.Certainty == Possible.String() && s.Via != "" {
		row += fmt.Sprintf(" (%s)", s.Via)
	}
	if s.Stale {
		row += " (stale)"
	}
	if s.Text != "" {
		row += " " + s.Text
	}
	return row
}
