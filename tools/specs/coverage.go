// Package specs compares specs and documents with the code: coverage, inconsistencies and orphans.
package specs

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var CoverageTool = auditing(call.Tool{
	Name:        "coverage_map",
	Description: "Which code and tests has a spec or rule, and what is missing?",
	Params: []call.Param{
		{Name: "specKey", Type: "string", Description: "None for totals"},
		call.LimitParam,
		call.OffsetParam,
	},
}, coverageMap)

type coverageArgs struct {
	call.Paging
	SpecKey string
}

type CoverageReply struct {
	Spec call.EntityRef `json:"spec"`
	// Counts has all the rules by status.
	// The lists are of this page's rules; the first page also has the links to the spec as a whole.
	Counts map[string]int `json:"counts"`
	coveragePart
	TotalRules int `json:"totalRules"`
	NextOffset int `json:"nextOffset,omitempty"`
	// Related holds resemblances and mentions, which never count as coverage.
	Related      []coveringLink `json:"related,omitempty"`
	TotalRelated int            `json:"totalRelated,omitempty"`
	// Suggestions are the files that most resemble the rules without code.
	Suggestions []suggestion `json:"suggestions,omitempty"`
}

type coveragePart struct {
	Rules           []ruleCoverage `json:"rules"`
	Implementations []coveringLink `json:"implementations"`
	Tests           []coveringLink `json:"tests"`
	Gaps            []gap          `json:"gaps"`
}

type ruleCoverage struct {
	Key     string `json:"key"`
	Status  string `json:"status"`
	Summary string `json:"summary,omitempty"` // left out where a gap has it
	File    string `json:"file"`
	Line    int    `json:"line"`
	// Pin is the tag that accepts the rule's present text, when a link needs revalidation.
	Pin          string   `json:"pin,omitempty"`
	CoveredBy    []string `json:"coveredBy,omitempty"`
	MissingNeeds []string `json:"missingNeeds,omitempty"`
	// ProposedBy has the open changes that would modify, rename or remove it.
	ProposedBy []string `json:"proposedBy,omitempty"`
	// The totals are set when a list is cut; relations lists the rest.
	TotalImplementations int  `json:"totalImplementations,omitempty"`
	TotalTests           int  `json:"totalTests,omitempty"`
	Stale                bool `json:"stale,omitempty"`
}

type coveringLink struct {
	EntityKey    string          `json:"entityKey"`
	RelationType kb.RelationType `json:"relationType"`
	Strength     kb.Strength     `json:"strength"`
	Via          kb.Via          `json:"via"`
	TargetKey    string          `json:"targetKey"`
	File         string          `json:"file"`
	Line         int             `json:"line"`
	// Reaches is the way from the rule's code to a test that does not name the rule.
	Reaches []string `json:"reaches,omitempty"`
	// RuleKey is the rule, where TargetKey is the code that such a test uses.
	RuleKey              string `json:"ruleKey,omitempty"`
	RevalidationRequired bool   `json:"revalidationRequired,omitempty"`
	Stale                bool   `json:"stale,omitempty"`
}

type gap struct {
	Type      string `json:"type"`
	EntityKey string `json:"entityKey"`
	Summary   string `json:"summary"`
	// Tag is the comment that would link code or a test to it.
	Tag         string       `json:"tag"`
	Suggestions []suggestion `json:"suggestions,omitempty"`
	// NothingResembles says that the search for suggestions found none.
	NothingResembles bool `json:"nothingResembles,omitempty"`
}

func coverageMap(a *auditor, args coverageArgs) (call.Answer, error) {
	if args.SpecKey == "" {
		return a.totals(args.Paging)
	}
	t, err := a.findSpec(args.SpecKey)
	if err != nil {
		return nil, err
	}
	rules := a.rulesOf(t.Entity)
	reply := CoverageReply{Spec: a.TargetRef(t), Counts: map[string]int{}, TotalRules: len(rules)}
	reply.coveragePart = coveragePart{
		Rules:           []ruleCoverage{},
		Implementations: []coveringLink{},
		Tests:           []coveringLink{},
		Gaps:            []gap{},
	}
	var withoutCode []*db.Entity
	for _, rule := range rules {
		c, err := a.coverageOf(rule)
		if err != nil {
			return nil, err
		}
		reply.Counts[c.status]++
		if c.lacksCode() {
			withoutCode = append(withoutCode, rule)
		}
	}
	if args.Offset == 0 {
		if err := a.coverWhole(&reply, t.Entity, rules, withoutCode); err != nil {
			return nil, err
		}
	}
	var parts []coveragePart
	parts, _, reply.NextOffset = call.PageUnchecked(
		args.Paging,
		args.Budget(reply),
		len(rules),
		func(i int) (coveragePart, bool) {
			return a.coveragePart(rules[i], args.Budget(nil), len(rules) == 1), true
		},
	)
	for _, part := range parts {
		reply.add(part)
	}
	return reply, nil
}

func (p *coveragePart) add(other coveragePart) {
	p.Rules = append(p.Rules, other.Rules...)
	p.Implementations = append(p.Implementations, other.Implementations...)
	p.Tests = append(p.Tests, other.Tests...)
	p.Gaps = append(p.Gaps, other.Gaps...)
}

// lacksCode reports whether a rule in force has no code, and no refining item to answer for that.
func (c *coverage) lacksCode() bool {
	return c.needsCode && !c.implemented && len(c.coveredBy) == 0
}

func (c *coverage) lacksTest() bool {
	return c.needsTest && c.status == statusUntested && len(c.code) > 0
}

// findSpec is findLive for what coverage can be told of. A spec's file stands for the spec.
func (a *auditor) findSpec(given string) (call.Target, error) {
	t, err := a.FindLive(given)
	for _, prefix := range []string{"spec:", "rule:"} {
		if t.Entity == nil || t.Type != kb.Spec && t.Type != kb.Rule {
			if other, otherErr := a.FindLive(prefix + given); otherErr == nil {
				t, err = other, nil
			}
		}
	}
	if err != nil || t.Type == kb.Spec || t.Type == kb.Rule {
		return t, err
	}
	for _, child := range a.Children(t.ID) {
		if child.Type == kb.Spec {
			return call.Target{Entity: &child}, nil
		}
	}
	if file, _ := a.File(t.File); call.IsWholeFile(t.Entity) { // it may be one item of a spec
		for _, e := range a.EntitiesOfFile(file.ID) {
			if e.Type == kb.Rule && !e.Deleted {
				return call.Target{Entity: &e}, nil
			}
		}
	}
	if file, _ := a.File(t.File); file.Reason == kb.NothingRecognised {
		return t, call.Problemf(call.ReasonUnknown, "%s: %s", t.File, file.Reason)
	}
	return t, call.Problemf(
		call.ReasonArguments,
		"%s is a %s, not a spec or a rule; impact_analysis names the rules that code answers to",
		t.Key,
		t.Type,
	)
}

// rulesIn returns those of a spec, each followed by its criteria.
func (a *auditor) rulesIn(whole *db.Entity) (rules []*db.Entity) {
	children := a.Children(whole.ID)
	if whole.Kind == kb.KindItems {
		slices.SortFunc(children, func(x, y db.Entity) int { return strings.Compare(x.Key, y.Key) })
	}
	for _, child := range children {
		if child.Type == kb.Rule && !a.IsGone(&child) {
			rules = append(append(rules, &child), a.rulesIn(&child)...)
		}
	}
	return rules
}

// specOf returns the spec that a rule is in, or else the entity itself.
func (a *auditor) specOf(e *db.Entity) *db.Entity {
	for e.Type == kb.Rule {
		e = a.EntityByID(e.ParentID)
	}
	return e
}

// coverWhole adds what is about a spec or a rule as a whole.
func (a *auditor) coverWhole(reply *CoverageReply, whole *db.Entity, rules, withoutCode []*db.Entity) error {
	c, err := a.coverageOf(whole)
	hints := c.hints
	for _, rule := range rules {
		if rule.ID != whole.ID {
			hints = slices.Concat(hints, a.coverages[rule.ID].hints)
		}
	}
	if whole.Type == kb.Spec {
		part := a.coveragePart(whole, call.ReplyBudget, false)
		part.Rules = nil
		if len(rules) > 0 {
			part.Gaps = nil
		}
		reply.add(part)
		reply.Suggestions = a.suggestFiles(withoutCode)
	}
	reply.Related = call.First(call.ReplyBudget/10, a.coveringLinks(hints))
	reply.TotalRelated = len(hints)
	return err
}

func (a *auditor) coveringLinks(relations []db.Relation) (links []coveringLink) {
	for _, r := range relations {
		src := a.EntityByID(r.Src)
		links = append(
			links,
			coveringLink{
				EntityKey:            src.Key,
				RelationType:         r.Type,
				Strength:             r.Strength,
				Via:                  r.Via,
				TargetKey:            a.EntityByID(r.Dst).Key,
				File:                 src.File,
				Line:                 r.Line,
				RevalidationRequired: graph.NeedsRevalidation(a.View, r),
				Stale:                a.IsStale(src.File),
			},
		)
	}
	return links
}

func (a *auditor) coveragePart(rule *db.Entity, room int, alone bool) (part coveragePart) {
	c, budget := a.coverages[rule.ID], room/6
	if alone {
		budget = room / 3
	}
	shown := ruleCoverage{
		Key:          rule.Key,
		Status:       c.status,
		Summary:      rule.Summary,
		File:         rule.File,
		Line:         rule.Line,
		MissingNeeds: c.missingArtifact,
		Stale:        a.IsStale(rule.File),
	}
	for _, item := range c.coveredBy {
		shown.CoveredBy = append(shown.CoveredBy, item.Key)
	}
	shown.CoveredBy = call.First(budget, shown.CoveredBy)
	for _, change := range c.proposals {
		shown.ProposedBy = append(shown.ProposedBy, change.Key)
	}
	list := func(relations []db.Relation, total *int) []coveringLink {
		links := a.coveringLinks(relations)
		slices.SortStableFunc(links, func(left, right coveringLink) int {
			return call.Before(left.RevalidationRequired, right.RevalidationRequired)
		})
		if len(links) > 0 && links[0].RevalidationRequired {
			shown.Pin = a.pinningTag(rule)
		}
		links = call.First(budget, links)
		if len(links) < len(relations) {
			*total = len(relations)
		}
		return links
	}
	part.Implementations, part.Tests = list(c.code, &shown.TotalImplementations), list(c.tests, &shown.TotalTests)
	part.Tests = append(part.Tests, a.reachingTest(rule)...)
	if c.lacksCode() || c.lacksTest() {
		part.Gaps = []gap{a.gapOf(rule, c.lacksTest(), alone)}
	}
	if part.Gaps != nil {
		shown.Summary = ""
	}
	part.Rules = []ruleCoverage{shown}
	return part
}

// reachingTest returns the one test, if any, that gets to a rule's code without naming the rule.
func (a *auditor) reachingTest(rule *db.Entity) []coveringLink {
	end := a.coverages[rule.ID].reachedBy
	if end == nil {
		return nil
	}
	test := a.EntityByID(end.ID)
	return []coveringLink{{
		EntityKey:    test.Key,
		RelationType: kb.Tests,
		Strength:     kb.Implementation,
		Via:          end.Relation().Via,
		TargetKey:    a.EntityByID(end.Previous().ID).Key,
		File:         test.File,
		Line:         graph.LineOfUse(a.View, end),
		Reaches:      graph.PathTo(a.View, end),
		RuleKey:      rule.Key,
		Stale:        a.IsStale(test.File),
	}}
}

func (a *auditor) gapOf(rule *db.Entity, ofTest, alone bool) gap {
	g := gap{
		Type:      "no_implementation",
		EntityKey: rule.Key,
		Summary:   text.Clip(rule.Summary, 200),
		Tag:       a.tagFor(rule, ofTest),
	}
	most := 2
	if alone {
		most = 8
	}
	if ofTest {
		g.Type, g.Suggestions = "no_test", a.suggestTests(rule)
	} else {
		g.Suggestions = a.suggestCode(rule)
	}
	g.Suggestions = g.Suggestions[:min(len(g.Suggestions), most)]
	g.NothingResembles = len(g.Suggestions) == 0
	return g
}
