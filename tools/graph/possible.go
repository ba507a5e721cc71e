package graph

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

var listPossibleParam = call.Param{Name: "listPossible", Type: "boolean"}

// possibleUses is the part of a reply about the lines that may be uses too.
type possibleUses struct {
	references.Doubts
	PossibleSites []call.Site `json:"possibleSites,omitzero"`
}

func possibleUsesOf(q *call.View, e *db.Entity, inside []int64) possibleUses {
	return possibleUses{Doubts: references.DoubtsOf(q, []*db.Entity{e}, inside)}
}

// list fills in a page of the sites, and returns the offset of the next.
func (u *possibleUses) list(q *call.View, paging call.Paging, budget int) (next int) {
	u.PossibleSites, _, next = q.Sites(paging, budget, u.PossibleUses())
	return next
}

func (u possibleUses) write(p *render.Printer) {
	if u.PossibleSites == nil {
		u.NoteDoubts(p)
	}
	for _, s := range u.PossibleSites {
		p.Entries(render.Entry{File: s.File, Line: s.Line, Lines: s.Lines, Key: s.EntityKey, Stale: s.Stale})
	}
	if u.PossibleSites != nil && p.IsCompact() {
		p.Note("In all %s.", cmp.Or(references.CountLines(u.Possible, u.TextLines), "no possible use"))
		u.NoteGaps(p)
	}
}
