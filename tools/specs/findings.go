package specs

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/page"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

func faults(kind kb.Fault) func(*auditor) ([]call.Finding, error) {
	return func(a *auditor) (all []call.Finding, _ error) {
		for _, u := range a.Faults() {
			if u.Fault != kind {
				continue
			}
			for _, line := range u.Lines {
				all = append(
					all,
					call.Finding{
						EntityKey: a.EntityByID(u.User).Key,
						File:      u.File,
						Line:      line,
						Message:   u.Name + ": " + u.Reason,
						Subject:   u.Name,
					},
				)
			}
		}
		return all, nil
	}
}

func unreadableSpecs(a *auditor) ([]call.Finding, error) {
	all, err := faults(kb.UnreadableSpec)(a)
	specFiles := map[string]bool{}
	for _, spec := range a.EntitiesWithPrefix("spec") {
		specFiles[spec.File] = true
	}
	for _, file := range a.ProblemFiles() {
		namedAsSpec := strings.Contains(file.Path, ".spec.md") && file.Cause == ""
		if file.Reason == kb.NothingRecognised || specFiles[file.Path] || namedAsSpec || a.isSpecModule(file.Path) {
			all = append(all, call.Finding{File: file.Path, Line: 1, Message: strings.TrimPrefix(file.Reason, "line 1: ")})
		}
	}
	return append(all, a.emptyIncludes()...), err
}

// isSpecModule reports whether a file is of a format that holds only rules.
func (a *auditor) isSpecModule(file string) bool {
	module, ok := a.Entity(kb.ModuleKey(file))
	return ok && !module.Deleted &&
		slices.ContainsFunc(a.Sources(module.ID), func(s db.Source) bool { return s.Kind == kb.SourceSpec })
}

// emptyIncludes reports the patterns of specs.include that match no Markdown file, which would let every check pass.
func (a *auditor) emptyIncludes() (all []call.Finding) {
	for _, glob := range a.Workspace.Config().Specs.Include {
		if !slices.ContainsFunc(a.MarkdownFiles(), func(f db.File) bool { return page.Matches(glob, f.Path) }) {
			message := fmt.Sprintf("specs.include: %q matches no Markdown file that is indexed", glob)
			all = append(all, call.Finding{File: config.FileName, Line: 1, Message: message, Subject: glob})
		}
	}
	return all
}

// duplicateIDs reports each declaration of an ID but the first. The rules of a repeated spec are not reported again.
func duplicateIDs(a *auditor) (all []call.Finding, _ error) {
	firstOf := map[string]db.Source{}
	specFiles := map[int64]int{}
	for _, e := range a.governors() {
		if e.Kind == kb.KindItems || e.Kind == kb.KindChange { // each of its files declares it
			continue
		}
		for _, s := range a.Sources(e.ID) {
			name := string(e.Type) + " " + e.Name
			scoped := name
			// Where each feature has a folder with a spec.md, or each package its decisions, they count from one again.
			if base := strings.ToLower(path.Base(s.Path)); e.Type == kb.Decision || base == "spec.md" ||
				base == "requirements.md" || e.Kind == kb.KindScenario || e.Kind == kb.KindOperation {
				scoped = e.Key
			}
			earlier, seen := firstOf[scoped]
			specFiles[e.ID]++
			if !seen {
				firstOf[scoped] = s
			} else if e.Type != kb.Rule || specFiles[a.specOf(&e).ID] <= 1 || earlier.Path == s.Path {
				all = append(all, call.Finding{
					EntityKey: e.Key,
					File:      s.Path,
					Line:      s.FirstLine,
					Message:   fmt.Sprintf("the %s is also declared at %s:%d", name, earlier.Path, earlier.FirstLine),
				})
			}
		}
	}
	return all, nil
}

func (a *auditor) findingAlong(r db.Relation, format string, args ...any) call.Finding {
	f := call.FindingOf(a.EntityByID(r.Src), format, args...)
	f.Line = r.Line
	f.Subject = a.EntityByID(r.Dst).Key
	f.About = r.Dst
	return f
}

func retiredUses(a *auditor) (all []call.Finding, _ error) {
	for _, e := range a.governors() {
		why := a.retirement(&e)
		if why == "" {
			continue
		}
		for _, r := range a.linksTo(e.ID) {
			rests := graph.Covers(r) || r.Via == kb.ViaTag || r.Via == kb.ViaCovers || r.Type == kb.DependsOn
			if rests && a.retirement(a.EntityByID(r.Src)) == "" {
				all = append(all, a.findingAlong(r, "%s %s", e.Key, why))
			}
		}
	}
	return all, nil
}

func revalidations(a *auditor) (all []call.Finding, _ error) {
	for _, rule := range a.EntitiesWithPrefix("rule") {
		for _, r := range a.Incoming(rule.ID) {
			if !graph.NeedsRevalidation(a.View, r) || a.retirement(&rule) != "" {
				continue
			}
			remedy := "change it, or pin the rule with " + a.pinningTag(&rule)
			if r.Is(db.Outdated) && rule.Details().Revision != "" {
				remedy = "name " + a.citation(&rule)
			}
			all = append(
				all,
				a.findingAlong(r, "%s has changed since this was linked to it; check it, then %s", rule.Key, remedy),
			)
		}
	}
	return all, nil
}

// ruleGaps finds the rules, and the specs that have none, without code or else without a test.
func ruleGaps(ofCode bool) func(*auditor) ([]call.Finding, error) {
	return func(a *auditor) (all []call.Finding, _ error) {
		ruleless := slices.DeleteFunc(
			a.EntitiesWithPrefix("spec"),
			func(spec db.Entity) bool { return len(a.rulesIn(&spec)) > 0 },
		)
		for _, rule := range append(a.EntitiesWithPrefix("rule"), ruleless...) {
			c, err := a.coverageOf(&rule)
			switch {
			case err != nil:
				return nil, err
			case ofCode && c.lacksCode():
				all = append(
					all,
					call.FindingOf(
						&rule,
						"no code implements %s (%s); tag it with %s",
						rule.Name,
						rule.Summary,
						a.tagFor(&rule, false),
					),
				)
			case !ofCode && c.lacksTest():
				all = append(
					all,
					call.FindingOf(&rule, "no test names %s or gets to %s", rule.Name, a.EntityByID(c.code[0].Src).Key),
				)
			}
		}
		return all, nil
	}
}

func untestedCode(a *auditor) (all []call.Finding, _ error) {
	for _, f := range a.Find(db.UntestedCode) {
		all = append(all, call.FindingOf(a.EntityByID(f.Entity), "no test gets to %s", a.EntityByID(f.Entity).Name))
	}
	return all, nil
}

func dependencyCycles(a *auditor) (all []call.Finding, _ error) {
	for _, f := range graph.DependencyCyclesOf(a.View) {
		if !f.TypeOnly { // verify_integrity lists those too
			all = append(all, call.FindingOf(a.EntityByID(f.First), "a cycle of %d: %s", f.Size, strings.Join(f.Path, " -> ")))
		}
	}
	return all, nil
}

func orphanFindings(a *auditor) (all []call.Finding, _ error) {
	orphans := orphansOf(a.View, "", false)
	isOrphan := map[int64]bool{}
	for _, o := range orphans {
		isOrphan[o.ID] = true
	}
	for _, o := range orphans {
		// A file's finding stands for what is in it.
		topLevel := o.Type == kb.Symbol && a.IsModule(o.ParentID) && !isOrphan[o.ParentID]
		if e := a.EntityByID(o.ID); o.Type == kb.Module && !graph.RunsTests(a.View, e) || o.Type == kb.Document || topLevel {
			all = append(all, call.FindingOf(e, "the %s %s has no relation to anything else", e.Type, e.Name))
		}
	}
	return all, nil
}
