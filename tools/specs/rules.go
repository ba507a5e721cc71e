package specs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/page"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// How far a rule is known to be met, the best first.
const (
	statusTested   = "tested"
	statusReached  = "implemented_and_reached"
	statusUntested = "implemented_untested"
	statusTestOnly = "test_only"
	statusUnlinked = "no_link"
	statusRetired  = "retired"
)

// Statuses lists them, the best first. The last two ask for nothing.
var Statuses = []string{
	statusTested,
	statusReached,
	statusUntested,
	statusTestOnly,
	statusUnlinked,
	kb.Informative,
	statusRetired,
}

// auditor holds specs against the code during one call, and remembers what it has worked out about each rule.
type auditor struct {
	*call.View
	coverages map[int64]*coverage
	suggester
	// behindSteps holds, by the definition of a step, the product's code that it runs.
	behindSteps map[int64][]int64
	// citable holds the IDs that a tag can name.
	citable []string
}

func newAuditor(view *call.View) *auditor {
	return &auditor{
		View:        view,
		coverages:   map[int64]*coverage{},
		suggester:   newSuggester(view),
		behindSteps: map[int64][]int64{},
	}
}

// auditing completes a tool that needs an auditor.
func auditing[Args any](t call.Tool, answer func(*auditor, Args) (call.Answer, error)) *call.Tool {
	return call.Reading(t, func(view *call.View, args Args) (call.Answer, error) { return answer(newAuditor(view), args) })
}

// coverage is what leads to one rule, or to a spec as a whole.
type coverage struct {
	status          string
	code, tests     []db.Relation
	hints           []db.Relation // resemblances and mentions
	coveredBy       []*db.Entity  // the items that refine it
	proposals       []*db.Entity  // the open changes that are about it
	reachedBy       *db.Visit     // the nearest test that gets to its code
	implemented     bool
	missingArtifact []string
	// needsCode and needsTest are false for an OpenFastTrace item that does not ask for them.
	needsCode, needsTest bool
}

var retiredStatuses = []string{
	"retired",
	"deprecated",
	"superseded",
	"obsolete",
	"rejected",
	"withdrawn",
	"removed",
	"폐기",
	"废弃",
	"廃止",
}

// retirement says why a spec, a rule or a decision no longer holds, or nothing.
func (a *auditor) retirement(e *db.Entity) string {
	for _, r := range a.Incoming(e.ID) {
		// A proposal supersedes nothing yet.
		if successor := a.EntityByID(r.Src); r.Via == kb.ViaSupersedes &&
			!slices.Contains([]string{"proposed", "rejected"}, successor.Details().Status) {
			return "is superseded by " + successor.Key
		}
	}
	if status := e.Details().Status; slices.Contains(retiredStatuses, status) {
		return "is " + status
	}
	if spec := a.EntityByID(e.ParentID); e.Type == kb.Rule && (spec.Type == kb.Spec || spec.Type == kb.Rule) {
		if why := a.retirement(spec); why != "" {
			return "belongs to " + spec.Key + ", which " + why
		}
	}
	return ""
}

// linksTo returns the relations that lead to a spec or a rule. A constant that holds
// a diagnostic code does nothing by itself, so its users stand in its place.
func (a *auditor) linksTo(id int64) (links []db.Relation) {
	for _, r := range a.Incoming(id) {
		if r.Via != kb.ViaConstant {
			links = append(links, r)
			continue
		}
		uses := a.Incoming(r.Src)
		if owner := a.EntityByID(a.EntityByID(r.Src).ParentID); owner.Kind == kb.KindClass { // the code of an error's class
			uses = append(
				uses,
				slices.DeleteFunc(a.Incoming(owner.ID), func(use db.Relation) bool { return use.Via != kb.ViaNew })...)
		}
		for _, use := range uses {
			if use.Via == kb.ViaNew ||
				use.Via == kb.ViaUse && !use.Is(db.TypeOnly) && (use.Type == kb.Tests || !a.onlyCompares(use)) {
				link := r
				link.Src, link.Line = use.Src, use.Line
				if use.Type == kb.Tests {
					link.Type = kb.Tests
				}
				links = append(links, link)
			}
		}
	}
	links = slices.DeleteFunc(links, func(r db.Relation) bool { return a.IsGone(a.EntityByID(r.Src)) })
	slices.SortFunc(links, func(left, right db.Relation) int {
		x := a.EntityByID(left.Src)
		y := a.EntityByID(right.Src)
		return cmp.Or(
			slices.Index(kb.Strengths, left.Strength)-slices.Index(kb.Strengths, right.Strength),
			strings.Compare(x.File, y.File),
			left.Line-right.Line,
			strings.Compare(x.Key, y.Key),
			cmp.Compare(left.Via, right.Via),
		)
	})
	return links
}

var comparison = text.Pattern(`[=!]=|\bcase\b|\.includes\(|\.has\(`)

// onlyCompares reports whether every line of a use only compares the constant.
// The graph does not hold that, so it reads the file if that is current.
func (a *auditor) onlyCompares(use db.Relation) bool {
	file, name := a.EntityByID(use.Src).File, a.EntityByID(use.Dst).Name
	source, err := a.ReadSource(file)
	if err != nil || a.IsStale(file) {
		return false
	}
	for _, f := range a.Evidence(use.ID) {
		for _, n := range f.Lines {
			line := source.Lines[min(n, len(source.Lines))-1]
			// In "if (a == b) throw new E(CODE)" the comparison is of something else.
			at := strings.LastIndex(line, name)
			around := line[strings.LastIndexAny(line[:max(0, at)], "){;")+1:]
			around, _, _ = strings.Cut(around, ")")
			if !comparison().MatchString(around) {
				return false
			}
		}
	}
	return true
}

func (a *auditor) coverageOf(rule *db.Entity) (*coverage, error) {
	if c := a.coverages[rule.ID]; c != nil {
		return c, nil
	}
	c := &coverage{status: statusUnlinked} // which is also what an item that covers itself in a circle sees
	a.coverages[rule.ID] = c
	for _, r := range a.linksTo(rule.ID) {
		switch src := a.EntityByID(r.Src); {
		case r.Via == kb.ViaCovers && a.retirement(src) == "" && src.Details().Status != kb.Informative:
			c.coveredBy = append(c.coveredBy, src)
		case graph.Covers(r) && r.Type == kb.Implements:
			c.code = append(c.code, r)
		case graph.Covers(r) && (src.Type != kb.Test || graph.RunsTests(a.View, src)):
			c.tests = append(c.tests, r)
		case src.Type == kb.Module || src.Type == kb.Symbol || src.Type == kb.Test:
			c.hints = append(c.hints, r)
		}
	}
	a.addOwnLinks(rule, c)
	err := a.judge(rule, c)
	return c, err
}

func (a *auditor) judge(rule *db.Entity, c *coverage) (err error) {
	details := rule.Details()
	switch {
	case a.retirement(rule) != "":
		c.status = statusRetired
		return nil
	case details.Status == kb.Informative && rule.Type == kb.Rule:
		c.status = kb.Informative
		return nil
	}
	isTraced := details.Revision != ""
	c.needsCode = !isTraced || slices.ContainsFunc(details.Needs, func(need string) bool { return !isTest(need) })
	c.needsTest = !isTraced || slices.ContainsFunc(details.Needs, isTest)
	c.implemented = len(c.code) > 0
	artifacts := map[string]bool{"impl": c.implemented}
	// What is refined by other items is met as far as the least of them is.
	least, allImplemented := 0, true
	for _, item := range c.coveredBy {
		inner, err := a.coverageOf(item)
		if err != nil {
			return err
		}
		artifact, _, _ := strings.Cut(item.Name, "~")
		least = max(least, slices.Index(Statuses, inner.status))
		allImplemented = allImplemented && inner.implemented
		artifacts[artifact] = true
	}
	c.implemented = c.implemented || (len(c.coveredBy) > 0 && allImplemented)
	c.status, err = a.statusByOwnLinks(c)
	if len(c.coveredBy) > 0 {
		c.status = Statuses[min(least, slices.Index(Statuses, c.status))]
	}
	isInDocument := slices.ContainsFunc(
		c.code,
		func(r db.Relation) bool { return page.IsMarkdown(a.EntityByID(r.Src).File) },
	)
	for _, need := range details.Needs {
		isMet := artifacts[need] || (isTest(need) && len(c.tests) > 0) || (!isTest(need) && isInDocument)
		if !isMet {
			c.missingArtifact = append(c.missingArtifact, need)
		}
	}
	return err
}

func isTest(artifact string) bool { return strings.HasSuffix(artifact, "test") }

func (a *auditor) statusByOwnLinks(c *coverage) (status string, err error) {
	switch {
	case len(c.tests) > 0 && (c.implemented || !c.needsCode):
		return statusTested, nil
	case len(c.tests) > 0:
		return statusTestOnly, nil
	case len(c.code) == 0:
		return statusUnlinked, nil
	}
	if c.reachedBy, err = a.nearestTest(c.code); c.reachedBy != nil {
		return statusReached, err
	}
	return statusUntested, err
}

// nearestTest returns the end of the shortest way by which a test surely runs some of the code, or nil.
func (a *auditor) nearestTest(code []db.Relation) (*db.Visit, error) {
	var starts []int64
	for _, r := range code {
		starts = append(starts, a.Contents(*a.EntityByID(r.Src))...)
	}
	nearest := a.Nearest(db.SurelyCalled, db.Origins(starts), nil, func(visit *db.Visit) bool {
		// The top-level code of a test file counts where it uses the code, and not where it merely loads it.
		kind := a.EntityByID(visit.ID).Type
		isTest := kind == kb.Test || (kind == kb.Module && visit.Relation().Type == kb.Tests)
		return isTest && graph.RunsTests(a.View, a.EntityByID(visit.ID)) && !a.IsGone(a.EntityByID(visit.ID))
	})
	return nearest, a.Err()
}
