package specs

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// citation returns how a tag names a spec or a rule: by its ID, led by its spec's where another has the same.
func (a *auditor) citation(rule *db.Entity) string {
	id := rule.Name
	if rule.Type == kb.Rule && !strings.ContainsAny(id, "0123456789~") { // a tag would take it for a word of prose
		return a.specOf(rule).Name + "/" + id
	}
	if revision := rule.Details().Revision; revision != "" {
		id += "~" + revision
	}
	for _, other := range a.EntitiesNamed(rule.Name) {
		if other.Type == kb.Rule && rule.Type == kb.Rule && other.ID != rule.ID && other.Name == rule.Name && !other.Deleted {
			return a.specOf(rule).Name + "/" + id
		}
	}
	return id
}

// pinningTag returns the tag that accepts a rule's present text.
func (a *auditor) pinningTag(rule *db.Entity) string {
	return "@implements " + a.citation(rule) + "@" + rule.Details().Hash
}

func (a *auditor) tagFor(rule *db.Entity, test bool) string {
	switch traced := rule.Details().Revision != ""; {
	case traced && test:
		return "[utest->" + a.citation(rule) + "]"
	case traced:
		return "[impl->" + a.citation(rule) + "]"
	case test:
		return "@tests " + a.citation(rule)
	case rule.Type == kb.Spec:
		return "@spec " + a.citation(rule)
	}
	return "@implements " + a.citation(rule)
}

// Pin writes the present hash of its rule into each tag within a scope. It returns the tags that can take none.
func Pin(
	ctx context.Context,
	workspace *call.Workspace,
	scope string,
) (changes []workfile.Change, left []call.Finding, err error) {
	editor, err := call.NewEditor(ctx, workspace)
	if err != nil {
		return nil, nil, err
	}
	err = editor.Look(func(view *call.View) error {
		a := newAuditor(view)
		byFile, err := a.unpinned(scope)
		if err != nil {
			return err
		}
		changes, left = nil, nil
		for _, file := range slices.Sorted(maps.Keys(byFile)) {
			change, unfit, err := a.pinIn(file, byFile[file])
			if err != nil {
				return err
			}
			left = append(left, unfit...)
			if string(change.Before) != string(change.After) {
				changes = append(changes, change)
			}
		}
		return nil
	})
	if err != nil || changes == nil {
		return nil, left, err
	}
	return changes, left, editor.Apply(changes...)
}

// unpinned returns the tags to pin by their files. An item of OpenFastTrace has its revision instead.
func (a *auditor) unpinned(scope string) (map[string][]db.Relation, error) {
	inScope, err := a.scopeOf(scope)
	if err != nil {
		return nil, err
	}
	byFile := map[string][]db.Relation{}
	for _, r := range a.Governing() {
		details, file := a.EntityByID(r.Dst).Details(), a.EntityByID(r.Src).File
		isOpen := !r.Is(db.Pinned) || r.Is(db.Outdated)
		if r.Via == kb.ViaTag && isOpen && details.Hash != "" && details.Revision == "" && inScope(a.findingAlong(r, "")) {
			byFile[file] = append(byFile[file], r)
		}
	}
	return byFile, nil
}

func (a *auditor) pinIn(file string, tags []db.Relation) (change workfile.Change, left []call.Finding, err error) {
	change, lines, err := a.linesToEdit(file)
	if call.IsRefusal(err) {
		return workfile.Change{}, []call.Finding{{File: file, Line: tags[0].Line, Message: err.Error()}}, nil
	} else if err != nil {
		return change, nil, err
	}
	for _, r := range tags {
		rule := a.EntityByID(r.Dst)
		for _, n := range a.Lines(r.ID) {
			pinned, ok := withPin(lines[n-1], a.specOf(rule).Name, rule)
			lines[n-1] = pinned
			if !ok {
				left = append(left, a.findingAlong(r, "%s is not named by itself here, so it is not pinned", rule.Name))
			}
		}
	}
	change.After = workfile.Restyle(strings.Join(lines, ""), change.Before)
	return change, left, nil
}

// withPin puts a rule's hash after its ID, or after its number where a line has only that.
func withPin(line, spec string, rule *db.Entity) (string, bool) {
	for _, name := range []string{rule.Name, strings.TrimPrefix(rule.Name, "REQ-")} {
		cited := regexp.MustCompile(`(?:([\pL\pN_.-]+)/)?` + regexp.QuoteMeta(name) + `(@[0-9a-f]*)?`)
		for _, m := range cited.FindAllStringSubmatchIndex(line, -1) {
			isOfAnother := m[2] >= 0 && line[m[2]:m[3]] != spec
			if !isOfAnother && !partBefore().MatchString(line[:m[0]]) && !partAfter().MatchString(line[m[1]:]) {
				end := m[1]
				if m[4] >= 0 {
					end = m[4]
				}
				return fmt.Sprintf("%s@%s%s", line[:end], rule.Details().Hash, line[m[1]:]), true
			}
		}
	}
	return line, false
}

// These match what makes an ID a part of a longer one, or an end of a range.
var (
	partBefore = text.Pattern(`(?:[\pL\pN_@]|[\pL\pN][.~–-])$`)
	partAfter  = text.Pattern(`^(?:[\pL\pN_]|[.~–-][\pL\pN])`)
)

// linesToEdit reads a file that is as it was indexed. Each line keeps its end.
func (a *auditor) linesToEdit(file string) (change workfile.Change, lines []string, err error) {
	change.Path = file
	if change.Before, err = a.Files().Read(file); err != nil {
		return change, nil, err
	}
	if a.IsStale(file) || change.Before == nil {
		return change, nil, call.Problemf(call.ReasonConflict, "%s has just changed, so nothing was written; try again", file)
	}
	source, err := workfile.Text(file, change.Before)
	return change, strings.SplitAfter(source, "\n"), err
}
