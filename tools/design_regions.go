package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/design"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// designTarget returns what a marker names. Unlike find it takes no former name, so that a fresh index would say the same.
func (q *query) designTarget(given string) (*db.Entity, error) {
	given = kb.NormalPath(given)
	file, name, _ := strings.Cut(strings.TrimPrefix(given, "./"), "#")
	for _, key := range []string{given, kb.ModuleKey(strings.TrimPrefix(given, "./")), kb.PathKey("symbol", file) + "#" + name} {
		e, ok := q.Entity(key)
		if !ok || e.Deleted {
			continue
		}
		if stored, _ := q.File(e.File); stored.Status == kb.Failed {
			return nil, fmt.Errorf("%s cannot be read: %s", e.File, stored.Reason)
		}
		if slices.Contains([]kb.EntityType{kb.Module, kb.Symbol, kb.Table, kb.Query}, e.Type) {
			return &e, nil
		}
	}
	if file, inside := q.engine.Relative(file); inside {
		if why, exists := q.Absence(q.ctx, file); why == "a folder" {
			return nil, fmt.Errorf("%s is a folder; design:covers takes those", given)
		} else if exists && why != "" && why != "deleted" {
			return nil, fmt.Errorf("%s is not in the index (%s)", file, why)
		}
	}
	return nil, fmt.Errorf("the code has no %s; correct the marker, or remove the region", given)
}

// regionContent returns what the region of an entity should hold.
func (q *query) regionContent(e *db.Entity) string {
	if e.Type != kb.Module {
		return design.Content("", []design.Item{q.designItem(e)})
	}
	_, doc := q.signatureAndDoc(e)
	items := q.designItems(e)
	if len(items) > 0 && items[0].Doc == doc { // a file's first comment may be that of its first declaration
		doc = ""
	}
	if stored, _ := q.File(e.File); stored.Status == kb.Partial {
		doc += " (Part of this file could not be read.)"
	}
	return design.Content(cmp.Or(doc, map[bool]string{true: "It declares nothing."}[items == nil]), items)
}

func (q *query) designItems(parent *db.Entity) (items []design.Item) {
	for _, e := range q.Children(parent.ID) {
		if e.Type != kb.Symbol && e.Type != kb.Table && e.Type != kb.Query {
			continue
		}
		// A statement with neither a name nor a comment is a step of a script, such as one row of data.
		if item := q.designItem(&e); e.Type != kb.Query || item.Doc != "" || q.traits(&e).Named || q.traits(&e).Kind == "select" {
			items = append(items, item)
		}
	}
	// The names of one declaration, as in "x, y int", have one signature.
	return slices.CompactFunc(items, func(a, b design.Item) bool { return a.Signature == b.Signature && a.Doc == b.Doc && b.Members == nil })
}

func (q *query) designItem(e *db.Entity) (item design.Item) {
	switch item.Signature, item.Doc = q.signatureAndDoc(e); e.Type {
	case kb.Query:
		item.Signature, item.Members = "QUERY "+e.Name, []design.Item{{Signature: item.Signature}}
	case kb.Table:
		item.Signature = strings.ToUpper(q.traits(e).Kind) + " " + strings.TrimPrefix(e.Key, kb.TableKey(""))
		columns, constraints := q.shapeOf(e)
		for _, c := range columns {
			item.Members = append(item.Members, design.Item{Signature: c.String()})
		}
		for _, c := range constraints {
			item.Members = append(item.Members, design.Item{Signature: c})
		}
	default:
		item.Signature, item.Members = cmp.Or(item.Signature, e.Name), q.designItems(e)
	}
	return item
}

// uncovered returns the modules at a path that declare something and are not among those described. It adds them to those.
func (q *query) uncovered(given string, described map[int64]bool) (modules []*db.Entity, err error) {
	path, inside := q.engine.Relative(given)
	files := slices.DeleteFunc(q.FilesUnder(path), func(f db.File) bool { return !f.Status.InGraph() })
	if !inside || len(files) == 0 {
		return nil, fmt.Errorf("no indexed file is at %s", given)
	}
	for _, f := range files {
		e, ok := q.Entity(kb.ModuleKey(f.Path))
		if ok && !e.Deleted && !described[e.ID] && (f.Path == path || e.Hints&(kb.InTest|kb.InGenerated) == 0) && q.designItems(&e) != nil {
			modules, described[e.ID] = append(modules, &e), true
		}
	}
	return modules, nil
}
