package specs

import (
	"context"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Matrix is every rule with all its links. It has no suggestions, which cost far more.
type Matrix struct {
	TotalRules int            `json:"totalRules"`
	Counts     map[string]int `json:"counts"`
	Specs      []MatrixSpec   `json:"specs"`
}

// MatrixSpec is one spec of a Matrix. Its own links are those to it as a whole.
type MatrixSpec struct {
	specTotals
	Links
	Rules []MatrixRule `json:"rules"`
}

// MatrixRule is one row of a Matrix.
type MatrixRule struct {
	call.EntityRef
	ID     string `json:"id"`
	Status string `json:"status"`
	Links
	CoveredBy []string `json:"coveredBy,omitempty"`
}

// Links are what leads to a rule. What is related is no coverage.
type Links struct {
	Implementations []coveringLink `json:"implementations,omitempty"`
	Tests           []coveringLink `json:"tests,omitempty"`
	Related         []coveringLink `json:"related,omitempty"`
}

// ByRole returns the three lists in their order.
func (l Links) ByRole() [3][]coveringLink {
	return [3][]coveringLink{l.Implementations, l.Tests, l.Related}
}

type specTotals struct {
	call.EntityRef
	TotalRules int            `json:"totalRules"`
	Counts     map[string]int `json:"counts"`
	// Mentions counts the links that are no coverage.
	Mentions int `json:"mentions,omitempty"`
}

// TotalsReply is the coverage of the whole workspace.
type TotalsReply struct {
	TotalRules int            `json:"totalRules"`
	Counts     map[string]int `json:"counts"`
	// Criteria says how many of the rules are part of another.
	Criteria   int          `json:"criteria,omitempty"`
	Specs      []specTotals `json:"specs"`
	TotalSpecs int          `json:"totalSpecs"`
	NextOffset int          `json:"nextOffset,omitempty"`
	Note       string       `json:"note,omitempty"`
}

func (a *auditor) liveSpecs() (all []*db.Entity) {
	for _, spec := range a.EntitiesWithPrefix("spec") {
		if !a.IsGone(&spec) {
			all = append(all, &spec)
		}
	}
	return all
}

// totalsOf also adds the counts to those of the workspace.
func (a *auditor) totalsOf(spec *db.Entity, rules []*db.Entity, overall map[string]int) (specTotals, error) {
	t := specTotals{EntityRef: a.Ref(spec), TotalRules: len(rules), Counts: map[string]int{}}
	whole, err := a.coverageOf(spec)
	if err != nil {
		return t, err
	}
	t.Mentions = len(whole.hints)
	for _, rule := range rules {
		c, err := a.coverageOf(rule)
		if err != nil {
			return t, err
		}
		t.Counts[c.status]++
		overall[c.status]++
		t.Mentions += len(c.hints)
	}
	return t, nil
}

func (a *auditor) totals(paging call.Paging) (call.Answer, error) {
	reply := TotalsReply{Counts: map[string]int{}}
	var all []specTotals
	for _, spec := range a.liveSpecs() {
		rules := a.rulesIn(spec)
		t, err := a.totalsOf(spec, rules, reply.Counts)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
		reply.TotalRules += len(rules)
		for _, rule := range rules {
			if rule.ParentID != spec.ID {
				reply.Criteria++
			}
		}
	}
	var notes []string
	for _, f := range a.emptyIncludes() {
		notes = append(notes, f.Message+".")
	}
	reply.Note = strings.Join(notes, " ")
	reply.Specs, reply.TotalSpecs, reply.NextOffset = call.PageOf(paging, paging.Budget(reply), all)
	return reply, nil
}

// MatrixOf returns that of one spec or rule, or with no name that of the workspace.
func MatrixOf(ctx context.Context, workspace *call.Workspace, name string) (m Matrix, err error) {
	err = workspace.Look(ctx, func(view *call.View) error {
		if err := call.CheckWorkspace(view.Workspaces(), ""); err != nil {
			return err
		}
		a := newAuditor(view)
		wholes := a.liveSpecs()
		if name != "" {
			t, err := a.findSpec(name)
			if err != nil {
				return err
			}
			wholes = []*db.Entity{t.Entity}
		}
		m = Matrix{Counts: map[string]int{}, Specs: []MatrixSpec{}}
		for _, whole := range wholes {
			if err := a.addTo(&m, whole); err != nil {
				return err
			}
		}
		return nil
	})
	return m, err
}

func (a *auditor) addTo(m *Matrix, whole *db.Entity) error {
	spec, rules := a.specOf(whole), a.rulesOf(whole)
	totals, err := a.totalsOf(spec, rules, m.Counts)
	if err != nil {
		return err
	}
	shown := MatrixSpec{specTotals: totals, Links: a.allLinks(spec), Rules: []MatrixRule{}}
	for _, rule := range rules {
		row := MatrixRule{EntityRef: a.Ref(rule), ID: rule.Name, Status: a.coverages[rule.ID].status, Links: a.allLinks(rule)}
		for _, item := range a.coverages[rule.ID].coveredBy {
			row.CoveredBy = append(row.CoveredBy, item.Key)
		}
		shown.Rules = append(shown.Rules, row)
	}
	m.Specs, m.TotalRules = append(m.Specs, shown), m.TotalRules+len(rules)
	return nil
}

// rulesOf returns those of a spec, or a rule with its criteria.
func (a *auditor) rulesOf(whole *db.Entity) []*db.Entity {
	if whole.Type == kb.Rule {
		return append([]*db.Entity{whole}, a.rulesIn(whole)...)
	}
	return a.rulesIn(whole)
}

func (a *auditor) allLinks(rule *db.Entity) Links {
	c := a.coverages[rule.ID]
	return Links{
		Implementations: a.coveringLinks(c.code),
		Tests:           append(a.coveringLinks(c.tests), a.reachingTest(rule)...),
		Related:         a.coveringLinks(c.hints),
	}
}
