package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// How far a rule is known to be met, the best first.
const (
	statusTested   = "tested"
	statusReached  = "implemented_and_reached"
	statusUntested = "implemented_untested"
	statusUnlinked = "no_link"
	statusRetired  = "retired"
)

var statusOrder = []string{statusTested, statusReached, statusUntested, statusUnlinked}

// covers reports whether a relation to a spec or a rule counts as coverage: a person declared it, or code does it.
//
// @implements PROMISE-2
func covers(r db.Relation) bool {
	return (r.Type == kb.Implements || r.Type == kb.Tests) && (r.Strength == kb.Contract || r.Strength == kb.Implementation)
}

// coverage is what leads to one rule, or to a spec as a whole.
type coverage struct {
	status          string
	code, tests     []db.Relation
	hints           []db.Relation // resemblances and mentions
	coveredBy       []*db.Entity  // the items that refine it
	reachedBy       *reached      // the nearest test that gets to its code
	implemented     bool
	missingArtifact []string
	// needsCode and needsTest are false for an OpenFastTrace item that does not ask for them.
	needsCode, needsTest bool
}

var retiredStatuses = []string{"retired", "deprecated", "superseded", "obsolete", "rejected", "withdrawn", "removed", "폐기", "废弃", "廃止"}

// retirement says why a spec, a rule or a decision no longer holds, or nothing.
func (q *query) retirement(e *db.Entity) string {
	for _, r := range q.Incoming(e.ID) {
		// A proposal supersedes nothing yet.
		if successor := q.entity(r.Src); r.Via == kb.ViaSupersedes && !slices.Contains([]string{"proposed", "rejected"}, q.traits(successor).Status) {
			return "is superseded by " + successor.Key
		}
	}
	if status := q.traits(e).Status; slices.Contains(retiredStatuses, status) {
		return "is " + status
	}
	if spec := q.entity(e.ParentID); e.Type == kb.Rule && spec.Type == kb.Spec {
		if why := q.retirement(spec); why != "" {
			return "belongs to " + spec.Key + ", which " + why
		}
	}
	return ""
}

// needsRevalidation reports whether a link was made for another text of its rule.
func (q *query) needsRevalidation(r db.Relation) bool {
	return r.Outdated || !r.Pinned && covers(r) && q.RuleChangedSince(r.Src, r.Dst)
}

// runs reports whether an entity is, or holds, a test that is not skipped.
func (q *query) runs(e *db.Entity) bool {
	if t := q.traits(e); t.Skipped || t.Todo {
		return false
	} else if e.Type == kb.Test && t.Kind != "suite" {
		return true
	}
	tests := slices.DeleteFunc(q.Children(e.ID), func(child db.Entity) bool { return child.Type != kb.Test })
	// A suite with no case of its own may have a helper declare them.
	usesCode := func(r db.Relation) bool { return q.entity(r.Dst).Type == kb.Symbol }
	return len(tests) == 0 && e.Type == kb.Test && slices.ContainsFunc(q.Outgoing(e.ID), usesCode) || slices.ContainsFunc(tests, func(test db.Entity) bool { return q.runs(&test) })
}

// linksTo returns the relations that lead to a spec or a rule. A constant that holds
// a diagnostic code does nothing by itself, so its users stand in its place.
func (q *query) linksTo(id int64) (links []db.Relation) {
	for _, r := range q.Incoming(id) {
		if r.Via != kb.ViaConstant {
			links = append(links, r)
			continue
		}
		uses := q.Incoming(r.Src)
		if owner := q.entity(q.entity(r.Src).ParentID); q.traits(owner).Kind == "class" { // the code of an error's class
			uses = append(uses, slices.DeleteFunc(q.Incoming(owner.ID), func(use db.Relation) bool { return use.Via != kb.ViaNew })...)
		}
		for _, use := range uses {
			if use.Via == kb.ViaNew || use.Via == kb.ViaUse && !use.TypeOnly && (use.Type == kb.Tests || !q.onlyCompares(use)) {
				link := r
				if link.Src, link.Line = use.Src, use.Line; use.Type == kb.Tests {
					link.Type = kb.Tests
				}
				links = append(links, link)
			}
		}
	}
	links = slices.DeleteFunc(links, func(r db.Relation) bool { return q.gone(q.entity(r.Src)) })
	slices.SortFunc(links, func(a, b db.Relation) int {
		x, y := q.entity(a.Src), q.entity(b.Src)
		return cmp.Or(slices.Index(kb.Strengths, a.Strength)-slices.Index(kb.Strengths, b.Strength), strings.Compare(x.File, y.File), a.Line-b.Line,
			strings.Compare(x.Key, y.Key), cmp.Compare(a.Via, b.Via))
	})
	return links
}

var comparison = text.Pattern(`[=!]=|\bcase\b|\.includes\(|\.has\(`)

// onlyCompares reports whether every line of a use only compares the constant.
// The graph does not hold that, so it reads the file if that is current.
func (q *query) onlyCompares(use db.Relation) bool {
	file, name := q.entity(use.Src).File, q.entity(use.Dst).Name
	source, err := q.ReadSource(file)
	if err != nil || q.stale(file) {
		return false
	}
	for _, f := range q.Evidence(use.ID) {
		for _, n := range f.Lines {
			line := source.Lines[min(n, len(source.Lines))-1]
			// In "if (a == b) throw new E(CODE)" the comparison is of something else.
			at := strings.LastIndex(line, name)
			around := line[strings.LastIndexAny(line[:max(0, at)], "){;")+1:]
			if around, _, _ = strings.Cut(around, ")"); !comparison().MatchString(around) {
				return false
			}
		}
	}
	return true
}

func (q *query) coverageOf(rule *db.Entity) (*coverage, error) {
	if c := q.coverages[rule.ID]; c != nil {
		return c, nil
	}
	c := &coverage{status: statusUnlinked} // which is also what an item that covers itself in a circle sees
	q.coverages[rule.ID] = c
	for _, r := range q.linksTo(rule.ID) {
		switch src := q.entity(r.Src); {
		case r.Via == kb.ViaCovers && q.retirement(src) == "":
			c.coveredBy = append(c.coveredBy, src)
		case covers(r) && r.Type == kb.Implements:
			c.code = append(c.code, r)
		case covers(r) && (src.Type != kb.Test || q.runs(src)):
			c.tests = append(c.tests, r)
		case src.Type == kb.Module || src.Type == kb.Symbol || src.Type == kb.Test:
			c.hints = append(c.hints, r)
		}
	}
	err := q.judge(rule, c)
	return c, err
}

func (q *query) judge(rule *db.Entity, c *coverage) (err error) {
	status := statusUnlinked
	switch c.implemented = len(c.code) > 0; {
	case q.retirement(rule) != "":
		c.status = statusRetired
		return nil
	case len(c.tests) > 0:
		status = statusTested
	case c.implemented:
		if c.reachedBy, err = q.nearestTest(c.code); c.reachedBy != nil {
			status = statusReached
		} else {
			status = statusUntested
		}
	}
	// What is refined by other items is met as far as the least of them is.
	least, allImplemented, artifacts := 0, true, map[string]bool{"impl": c.implemented}
	for _, item := range c.coveredBy {
		inner, err := q.coverageOf(item)
		if err != nil {
			return err
		}
		artifact, _, _ := strings.Cut(item.Name, "~")
		least, allImplemented, artifacts[artifact] = max(least, slices.Index(statusOrder, inner.status)), allImplemented && inner.implemented, true
	}
	if len(c.coveredBy) > 0 {
		status, c.implemented = statusOrder[min(least, slices.Index(statusOrder, status))], c.implemented || allImplemented
	}
	needs, traced := q.traits(rule).Needs, q.traits(rule).Revision != ""
	c.status, c.needsCode = status, !traced || len(needs) > 0
	c.needsTest = !traced || slices.ContainsFunc(needs, func(need string) bool { return strings.HasSuffix(need, "test") })
	for _, need := range needs {
		if !artifacts[need] && (!strings.HasSuffix(need, "test") || len(c.tests) == 0) {
			c.missingArtifact = append(c.missingArtifact, need)
		}
	}
	return err
}

// nearestTest returns the end of the shortest way by which a test surely runs some of the code, or nil.
func (q *query) nearestTest(code []db.Relation) (*reached, error) {
	var starts []int64
	for _, r := range code {
		starts = append(starts, q.Contents(*q.entity(r.Src))...)
	}
	w := q.newWalk(starts)
	w.until = func(r *reached) bool {
		e := q.entity(r.id)
		// Merely loading a module does not run what it declares.
		return (e.Type == kb.Test || r.relation.Type == kb.Tests) && q.runs(e) && !q.gone(e)
	}
	err := w.run(0, func(at *reached, step stepper) {
		if at.from == nil || !q.IsModule(at.id) {
			reach{q, false}.expand(at, step)
		}
	})
	return w.goal, err
}

// ruleLink is a spec, a rule or a decision that some code answers to.
type ruleLink struct {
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

// rulesOf returns what the entities at the given distances, and those that contain the nearest, answer to.
func (q *query) rulesOf(root *db.Entity, distanceOf func(id int64) (int, bool)) (all []ruleLink) {
	around := map[int64]bool{}
	for e := q.entity(root.ParentID); e.Type == kb.Symbol || e.Type == kb.Module || e.Type == kb.Test; e = q.entity(e.ParentID) {
		around[e.ID] = true
	}
	best := map[int64]ruleLink{}
	for _, r := range q.Governing() {
		distance, ok := distanceOf(r.Src)
		if around[r.Src] {
			distance, ok = 0, true
		}
		// A test that is affected answers to its rules, but the change does not.
		if was, seen := best[r.Dst]; !ok || r.Type == kb.Tests && distance > 0 || seen && was.Distance <= distance {
			continue
		}
		rule := q.entity(r.Dst)
		best[r.Dst] = ruleLink{rule.Key, rule.Summary, rule.File, rule.Line, q.entity(r.Src).Key, distance, r.Strength, q.needsRevalidation(r)}
	}
	for id, link := range best {
		if !q.gone(q.entity(id)) {
			all = append(all, link)
		}
	}
	slices.SortFunc(all, func(a, b ruleLink) int { return cmp.Or(a.Distance-b.Distance, strings.Compare(a.Key, b.Key)) })
	return all
}
