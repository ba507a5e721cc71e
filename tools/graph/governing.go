package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Covers reports whether a relation to a spec or a rule counts as coverage: a person declared it, or code does it.
//
// @implements PROMISE-2
func Covers(r db.Relation) bool {
	return (r.Type == kb.Implements || r.Type == kb.Tests) &&
		(r.Strength == kb.Contract || r.Strength == kb.Implementation)
}

// NeedsRevalidation reports whether a link was made for another text of its rule.
func NeedsRevalidation(q *call.View, r db.Relation) bool {
	return r.Is(db.Outdated) || !r.Is(db.Pinned) && Covers(r) && q.RuleChangedSince(r.Src, r.Dst)
}

// RuleLink is a spec, a rule or a decision that some code answers to.
type RuleLink struct {
	Key     string `json:"key"`
	Summary string `json:"summary"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	// Code is the entity that is linked to it, at a distance from the one asked about.
	Code                 string      `json:"code"`
	Distance             int         `json:"distance"`
	Strength             kb.Strength `json:"strength"`
	RevalidationRequired bool        `json:"revalidationRequired,omitempty"`
}

// RulesOf returns what the entities of a walk, and those that contain its roots, answer to.
func RulesOf(q *call.View, trail *db.Trail, roots ...*db.Entity) (all []RuleLink) {
	around := map[int64]bool{}
	for _, root := range roots {
		for e := q.EntityByID(root.ParentID); e.Type == kb.Symbol || e.Type == kb.Module || e.Type == kb.Test; e = q.EntityByID(e.ParentID) {
			around[e.ID] = true
		}
	}
	best := map[int64]RuleLink{}
	for _, r := range q.Governing() {
		visit := trail.First(r.Src)
		ok := visit != nil || around[r.Src]
		distance := 0
		if ok && !around[r.Src] {
			distance = visit.Distance
		}
		// A test that is affected answers to its rules, but the change does not.
		if was, seen := best[r.Dst]; !ok || r.Type == kb.Tests && distance > 0 || seen && was.Distance <= distance {
			continue
		}
		rule := q.EntityByID(r.Dst)
		best[r.Dst] = RuleLink{
			Key:                  rule.Key,
			Summary:              rule.Summary,
			File:                 rule.File,
			Line:                 rule.Line,
			Code:                 q.EntityByID(r.Src).Key,
			Distance:             distance,
			Strength:             r.Strength,
			RevalidationRequired: NeedsRevalidation(q, r),
		}
	}
	for id, link := range best {
		if !q.IsGone(q.EntityByID(id)) {
			all = append(all, link)
		}
	}
	slices.SortFunc(all, func(a, b RuleLink) int { return cmp.Or(a.Distance-b.Distance, strings.Compare(a.Key, b.Key)) })
	return all
}
