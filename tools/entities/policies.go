package entities

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// policy is a statement of what must or should be done.
type policy struct {
	FactType kb.FactType `json:"factType"`
	Text     string      `json:"text"`
	File     string      `json:"file"`
	Line     int         `json:"line"`
}

// Entry returns its row.
func (p policy) Entry() render.Entry {
	return render.Entry{File: p.File, Line: p.Line, Cells: []string{p.Text}}
}

// policiesOn returns those that name a target, what it is part of, or its file or folder. What must be done comes first.
func policiesOn(q *call.View, targets []*db.Entity) (all []policy) {
	for _, f := range q.Policies() {
		var about kb.Policy
		if json.Unmarshal([]byte(f.JSON), &about) != nil {
			continue
		}
		namesOne := func(name string) bool {
			return slices.ContainsFunc(targets, func(e *db.Entity) bool { return isNamed(q, e, name, path.Dir(f.File)) })
		}
		if slices.ContainsFunc(about.Names, namesOne) {
			all = append(all, policy{FactType: f.Type, Text: f.Text, File: f.File, Line: f.Lines[0]})
		}
	}
	return all
}

// isNamed takes a path from the root, and from the folder of the document.
func isNamed(q *call.View, target *db.Entity, name, folder string) bool {
	isPath := strings.ContainsAny(name, "/.") && strings.Trim(name, "*./") != ""
	if isPath && (page.Matches(name, target.File) || page.Matches(path.Join(folder, name), target.File)) {
		return true
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "@"), "(")
	for e := target; e.Type == kb.Symbol || e.Type == kb.Table || e.Type == kb.Query; e = q.EntityByID(e.ParentID) {
		_, whole, _ := strings.Cut(e.Key, "#")
		isQualified := name == path.Base(path.Dir(e.File))+"."+whole || strings.HasSuffix(e.Key, ":"+name)
		if name == whole || isQualified || (name == e.Name && (!e.IsMember() || len(text.Words(name)) > 1)) {
			return true
		}
	}
	return false
}
