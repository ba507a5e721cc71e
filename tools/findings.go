package tools

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

func faults(kind kb.Fault) func(*query) ([]Finding, error) {
	return func(q *query) (all []Finding, _ error) {
		for _, u := range q.Faults() {
			if u.Fault != kind {
				continue
			}
			for _, line := range u.Lines {
				all = append(all, Finding{EntityKey: q.entity(u.User).Key, File: u.File, Line: line, Message: u.Name + ": " + u.Reason, Subject: u.Name})
			}
		}
		return all, nil
	}
}

func unreadableSpecs(q *query) ([]Finding, error) {
	all, err := faults(kb.UnreadableSpec)(q)
	specFiles := map[string]bool{}
	for _, spec := range q.EntitiesWithPrefix("spec") {
		specFiles[spec.File] = true
	}
	for _, file := range q.ProblemFiles() {
		if file.Reason == kb.NothingRecognised || specFiles[file.Path] || strings.Contains(file.Path, ".spec.md") && !strings.HasPrefix(file.Reason, "excluded") && file.Reason != kb.NoParser && !strings.Contains(file.Reason, "symbolic link") {
			all = append(all, Finding{File: file.Path, Line: 1, Message: strings.TrimPrefix(file.Reason, "line 1: ")})
		}
	}
	return all, err
}

// duplicateIDs reports each declaration of an ID but the first. The rules of a repeated spec are not reported again.
func duplicateIDs(q *query) (all []Finding, _ error) {
	firstOf, specFiles := map[string]db.Source{}, map[int64]int{}
	for _, e := range q.governors() {
		for _, s := range q.Sources(e.ID) {
			name := string(e.Type) + " " + e.Name
			scoped := name
			// Where each feature has a folder with a spec.md, or each package its decisions, they count from one again.
			if base := strings.ToLower(path.Base(s.Path)); e.Type == kb.Decision || base == "spec.md" || base == "requirements.md" {
				scoped = e.Key
			}
			earlier, seen := firstOf[scoped]
			if specFiles[e.ID]++; !seen {
				firstOf[scoped] = s
			} else if e.Type != kb.Rule || specFiles[e.ParentID] == 1 || earlier.Path == s.Path {
				all = append(all, Finding{
					EntityKey: e.Key, File: s.Path, Line: s.FirstLine, Message: fmt.Sprintf("the %s is also declared at %s:%d", name, earlier.Path, earlier.FirstLine),
				})
			}
		}
	}
	return all, nil
}

func (q *query) findingAlong(r db.Relation, format string, args ...any) Finding {
	f := findingOf(q.entity(r.Src), format, args...)
	f.Line, f.Subject, f.about = r.Line, q.entity(r.Dst).Key, r.Dst
	return f
}

func retiredUses(q *query) (all []Finding, _ error) {
	for _, e := range q.governors() {
		why := q.retirement(&e)
		if why == "" {
			continue
		}
		for _, r := range q.linksTo(e.ID) {
			rests := covers(r) || r.Via == kb.ViaTag || r.Via == kb.ViaCovers || r.Type == kb.DependsOn
			if rests && q.retirement(q.entity(r.Src)) == "" {
				all = append(all, q.findingAlong(r, "%s %s", e.Key, why))
			}
		}
	}
	return all, nil
}

func revalidations(q *query) (all []Finding, _ error) {
	for _, rule := range q.EntitiesWithPrefix("rule") {
		for _, r := range q.Incoming(rule.ID) {
			if !q.needsRevalidation(r) || q.retirement(&rule) != "" {
				continue
			}
			remedy := "change it, or pin the rule with " + q.pinningTag(&rule)
			if r.Outdated && q.traits(&rule).Revision != "" {
				remedy = "name " + q.citation(&rule)
			}
			all = append(all, q.findingAlong(r, "%s has changed since this was linked to it; check it, then %s", rule.Key, remedy))
		}
	}
	return all, nil
}

// ruleGaps finds the rules, and the specs that have none, without code or else without a test.
func ruleGaps(ofCode bool) func(*query) ([]Finding, error) {
	return func(q *query) (all []Finding, _ error) {
		ruleless := slices.DeleteFunc(q.EntitiesWithPrefix("spec"), func(spec db.Entity) bool { return len(q.rulesIn(&spec)) > 0 })
		for _, rule := range append(q.EntitiesWithPrefix("rule"), ruleless...) {
			c, err := q.coverageOf(&rule)
			switch {
			case err != nil:
				return nil, err
			case ofCode && c.lacksCode():
				all = append(all, findingOf(&rule, "no code implements %s (%s); tag it with %s", rule.Name, rule.Summary, q.tagFor(&rule, false)))
			case !ofCode && c.lacksTest():
				all = append(all, findingOf(&rule, "no test names %s or gets to %s", rule.Name, q.entity(c.code[0].Src).Key))
			}
		}
		return all, nil
	}
}

func untestedCode(q *query) (all []Finding, _ error) {
	for _, f := range q.Find(db.UntestedCode) {
		all = append(all, findingOf(q.entity(f.Entity), "no test gets to %s", q.entity(f.Entity).Name))
	}
	return all, nil
}

func dependencyCycles(q *query) (all []Finding, _ error) {
	for _, f := range findCycles(q) {
		if !f.TypeOnly { // verify_integrity lists those too
			all = append(all, findingOf(q.entity(f.first), "a cycle of %d: %s", f.Size, strings.Join(f.Path, " -> ")))
		}
	}
	return all, nil
}

func orphanFindings(q *query) (all []Finding, _ error) {
	orphans := q.orphans("", false)
	isOrphan := map[int64]bool{}
	for _, o := range orphans {
		isOrphan[o.ID] = true
	}
	for _, o := range orphans {
		// A file's finding stands for what is in it.
		topLevel := o.Type == kb.Symbol && q.IsModule(o.ParentID) && !isOrphan[o.ParentID]
		if e := q.entity(o.ID); o.Type == kb.Module && !q.runs(e) || o.Type == kb.Document || topLevel {
			all = append(all, findingOf(e, "the %s %s has no relation to anything else", e.Type, e.Name))
		}
	}
	return all, nil
}
