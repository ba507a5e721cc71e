package tools

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var coverageTool = reading(Tool{
	Name:        "coverage_map",
	Description: "Which code implements a spec or rule, what tests it, and what is missing? Rule by rule; suggestions are guesses, never links.",
	Params:      []Param{{Name: "specKey", Type: "string", Required: true, Description: "A spec or rule: key, ID or path"}, limitParam, offsetParam},
}, coverageMap)

type coverageArgs struct {
	paging
	SpecKey string
}

type coverageReply struct {
	Spec entityRef `json:"spec"`
	// Counts has all the rules by status. The lists are of this page's rules; the first page also has the links to the spec as a whole.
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
}

func coverageMap(q *query, args coverageArgs) (any, error) {
	t, err := q.findSpec(args.SpecKey)
	if err != nil {
		return nil, err
	}
	rules := []*db.Entity{t.Entity}
	if t.Type == kb.Spec {
		rules = q.rulesIn(t.Entity)
	}
	reply := coverageReply{Spec: q.targetRef(t), Counts: map[string]int{}, TotalRules: len(rules)}
	reply.coveragePart = coveragePart{[]ruleCoverage{}, []coveringLink{}, []coveringLink{}, []gap{}}
	var withoutCode []*db.Entity
	for _, rule := range rules {
		c, err := q.coverageOf(rule)
		if err != nil {
			return nil, err
		}
		if reply.Counts[c.status]++; c.lacksCode() {
			withoutCode = append(withoutCode, rule)
		}
	}
	if args.Offset == 0 {
		if err := q.coverWhole(&reply, t.Entity, rules, withoutCode); err != nil {
			return nil, err
		}
	}
	var parts []coveragePart
	parts, _, reply.NextOffset = pageUnchecked(args.paging, args.budget(reply), len(rules), func(i int) (coveragePart, bool) {
		return q.coveragePart(rules[i], args.budget(nil), len(rules) == 1), true
	})
	for _, part := range parts {
		reply.add(part)
	}
	return reply, nil
}

func (p *coveragePart) add(other coveragePart) {
	p.Rules, p.Implementations = append(p.Rules, other.Rules...), append(p.Implementations, other.Implementations...)
	p.Tests, p.Gaps = append(p.Tests, other.Tests...), append(p.Gaps, other.Gaps...)
}

// lacksCode reports whether a rule in force has no code, and no refining item to answer for that.
func (c *coverage) lacksCode() bool {
	return c.needsCode && !c.implemented && len(c.coveredBy) == 0
}

func (c *coverage) lacksTest() bool {
	return c.needsTest && c.status == statusUntested && len(c.code) > 0
}

// findSpec is findLive for what coverage can be told of. A spec's file stands for the spec.
func (q *query) findSpec(given string) (target, error) {
	t, err := q.findLive(given)
	for _, prefix := range []string{"spec:", "rule:"} {
		if t.Entity == nil || t.Type != kb.Spec && t.Type != kb.Rule {
			if other, otherErr := q.findLive(prefix + given); otherErr == nil {
				t, err = other, nil
			}
		}
	}
	if err != nil || t.Type == kb.Spec || t.Type == kb.Rule {
		return t, err
	}
	for _, child := range q.Children(t.ID) {
		if child.Type == kb.Spec {
			return target{Entity: &child}, nil
		}
	}
	if file, _ := q.File(t.File); file.Reason == kb.NothingRecognised {
		return t, problemf(reasonUnknown, "%s: %s", t.File, file.Reason)
	}
	return t, problemf(reasonArguments, "%s is a %s, not a spec or a rule; impact_analysis names the rules that code answers to", t.Key, t.Type)
}

func (q *query) rulesIn(spec *db.Entity) (rules []*db.Entity) {
	for _, child := range q.Children(spec.ID) {
		if child.Type == kb.Rule && !q.gone(&child) {
			rules = append(rules, &child)
		}
	}
	return rules
}

// coverWhole adds what is about a spec or a rule as a whole.
func (q *query) coverWhole(reply *coverageReply, whole *db.Entity, rules, withoutCode []*db.Entity) error {
	c, err := q.coverageOf(whole)
	hints := c.hints
	if whole.Type == kb.Spec {
		part := q.coveragePart(whole, replyBudget, false)
		if part.Rules = nil; len(rules) > 0 {
			part.Gaps = nil
		}
		reply.add(part)
		for _, rule := range rules {
			hints = slices.Concat(hints, q.coverages[rule.ID].hints)
		}
		reply.Suggestions = q.suggestFiles(withoutCode)
	}
	reply.Related, reply.TotalRelated = first(replyBudget/10, q.coveringLinks(hints)), len(hints)
	return err
}

func (q *query) coveringLinks(relations []db.Relation) (links []coveringLink) {
	for _, r := range relations {
		src := q.entity(r.Src)
		links = append(links, coveringLink{src.Key, r.Type, r.Strength, r.Via, q.entity(r.Dst).Key, src.File, r.Line, nil, "", q.needsRevalidation(r), q.stale(src.File)})
	}
	return links
}

func (q *query) coveragePart(rule *db.Entity, room int, alone bool) (part coveragePart) {
	c, budget := q.coverages[rule.ID], room/6
	if alone {
		budget = room / 3
	}
	shown := ruleCoverage{Key: rule.Key, Status: c.status, Summary: rule.Summary, File: rule.File, Line: rule.Line, MissingNeeds: c.missingArtifact, Stale: q.stale(rule.File)}
	for _, item := range c.coveredBy {
		shown.CoveredBy = append(shown.CoveredBy, item.Key)
	}
	shown.CoveredBy = first(budget, shown.CoveredBy)
	list := func(relations []db.Relation, total *int) []coveringLink {
		links := q.coveringLinks(relations)
		slices.SortStableFunc(links, func(a, b coveringLink) int { return before(a.RevalidationRequired, b.RevalidationRequired) })
		if len(links) > 0 && links[0].RevalidationRequired {
			shown.Pin = q.pinningTag(rule)
		}
		if links = first(budget, links); len(links) < len(relations) {
			*total = len(relations)
		}
		return links
	}
	part.Implementations, part.Tests = list(c.code, &shown.TotalImplementations), list(c.tests, &shown.TotalTests)
	if end := c.reachedBy; end != nil {
		test, r := q.entity(end.id), end.relation
		part.Tests = append(part.Tests, coveringLink{
			test.Key, kb.Tests, kb.Implementation, r.Via, q.entity(end.from.id).Key, test.File, q.lineOfUse(end), q.path(end), rule.Key, false, q.stale(test.File),
		})
	}
	switch summary := text.Clip(rule.Summary, 200); {
	case c.lacksCode():
		part.Gaps = []gap{{"no_implementation", rule.Key, summary, q.tagFor(rule, false), q.suggestCode(rule, alone)}}
	case c.lacksTest():
		part.Gaps = []gap{{"no_test", rule.Key, summary, q.tagFor(rule, true), nil}}
	}
	if part.Gaps != nil {
		shown.Summary = ""
	}
	part.Rules = []ruleCoverage{shown}
	return part
}

// citation returns how a tag names a spec or a rule: by its ID, led by its spec's where another has the same.
func (q *query) citation(rule *db.Entity) string {
	id := rule.Name
	if revision := q.traits(rule).Revision; revision != "" {
		id += "~" + revision
	}
	for _, other := range q.EntitiesNamed(rule.Name) {
		if other.Type == kb.Rule && rule.Type == kb.Rule && other.ID != rule.ID && other.Name == rule.Name && !other.Deleted {
			return q.entity(rule.ParentID).Name + "/" + id
		}
	}
	return id
}

// pinningTag returns the tag that accepts a rule's present text.
func (q *query) pinningTag(rule *db.Entity) string {
	return "@implements " + q.citation(rule) + "@" + q.traits(rule).Hash
}

func (q *query) tagFor(rule *db.Entity, test bool) string {
	switch traced := q.traits(rule).Revision != ""; {
	case traced && test:
		return "[utest->" + q.citation(rule) + "]"
	case traced:
		return "[impl->" + q.citation(rule) + "]"
	case test:
		return "@tests " + q.citation(rule)
	case rule.Type == kb.Spec:
		return "@spec " + q.citation(rule)
	}
	return "@implements " + q.citation(rule)
}
