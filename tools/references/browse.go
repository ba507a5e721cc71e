package references

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Browsed is a part of the lines of an entity, for a person to page through.
type Browsed struct {
	Counts
	Gaps
	Sites []Site
	// Total counts the lines that were asked for.
	Total int
}

// Browsing says which lines are asked for. A filter keeps those whose path or text has it, in any letter case.
type Browsing struct {
	Classes       []Class
	Filter        string
	Offset, Limit int
}

// Browse returns some lines of an entity, which may be deleted.
func Browse(q *call.View, e *db.Entity, asked Browsing) Browsed {
	finder := NewFinder(q)
	found, quotes := finder.Find(SubjectOf(q, e)), finder.Quoter()
	lines := found.Lines(asked.Classes...)
	if filter := strings.ToLower(asked.Filter); filter != "" {
		lines = slices.DeleteFunc(lines, func(l Line) bool {
			return !strings.Contains(strings.ToLower(l.File), filter) &&
				!strings.Contains(strings.ToLower(quotes.QuoteAt(l.Place, l.at)), filter)
		})
	}
	b := Browsed{Counts: found.Counts(), Gaps: finder.Gaps(), Total: len(lines)}
	lines = lines[min(asked.Offset, len(lines)):]
	for _, line := range lines[:min(asked.Limit, len(lines))] {
		if site, ok := quotes.SiteOf(line); ok {
			b.Sites = append(b.Sites, site)
		}
	}
	return b
}
