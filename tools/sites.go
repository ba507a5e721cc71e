package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
)

var listPossibleParam = Param{Name: "listPossible", Type: "boolean", Description: "List the possible calls instead"}

// site is a reference that no relation stands for.
type site struct {
	EntityKey string `json:"entityKey"`
	Name      string `json:"name"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Lines     []int  `json:"lines,omitempty"`
	Reason    string `json:"reason,omitempty"`
	Stale     bool   `json:"stale,omitempty"`
}

func (q *query) sites(p paging, budget int, all []db.Unresolved) (sites []site, total, next int) {
	return page(p, budget, len(all), func(i int) (site, bool) {
		u, user := all[i], q.entity(all[i].User)
		s := site{EntityKey: user.Key, Name: u.Name, File: u.File, Line: u.Lines[0], Stale: q.stale(u.File)}
		if len(u.Lines) > 1 {
			s.Lines = u.Lines
		}
		if !u.Possible {
			s.Reason = u.Reason
		}
		return s, !q.gone(user)
	})
}

// possibleUses is the part of a reply about calls that may be of the members asked about, and may be of any namesake.
type possibleUses struct {
	// Possible counts the lines with such a call.
	Possible      int    `json:"possible,omitempty"`
	PossibleSites []site `json:"possibleSites,omitzero"`
	uses          []db.Unresolved
}

func (q *query) possibleUses(entities []int64) (p possibleUses) {
	for _, name := range q.MemberNames(entities) {
		p.uses = append(p.uses, q.PossibleUses(name)...)
	}
	for _, u := range p.uses {
		p.Possible += len(u.Lines)
	}
	return p
}

// list fills in a page of the sites, and returns the offset of the next.
func (p *possibleUses) list(q *query, paging paging, budget int) (next int) {
	slices.SortStableFunc(p.uses, func(a, b db.Unresolved) int { return cmp.Or(strings.Compare(a.File, b.File), a.Lines[0]-b.Lines[0]) })
	p.PossibleSites, _, next = q.sites(paging, budget, p.uses)
	return next
}
