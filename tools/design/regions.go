package design

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/design"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/sql"
)

// designTarget returns what a marker names.
// Unlike find it takes no former name, so that a fresh index would say the same.
func designTarget(q *call.View, given string) (*db.Entity, error) {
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
	if file, inside := q.Workspace.Relative(file); inside {
		absence := q.Absence(file)
		switch absence.Standing {
		case sync.Folder:
			return nil, fmt.Errorf("%s is a folder; design:covers takes those", given)
		case sync.Unparsed, sync.Excluded, sync.Queued, sync.Unknown:
			return nil, fmt.Errorf("%s is not in the index (%s)", file, absence.Why)
		}
	}
	return nil, fmt.Errorf("the code has no %s; correct the marker, or remove the region", given)
}

// regionContent returns what the region of an entity should hold.
func regionContent(q *call.View, e *db.Entity) string {
	if e.Type != kb.Module {
		return design.Content("", append([]design.Item{designItem(q, e)}, routeItems(q, e)...))
	}
	_, doc := q.SignatureAndDoc(e)
	items := append(designItems(q, e), routeItems(q, e)...)
	if len(items) > 0 && items[0].Doc == doc { // a file's first comment may be that of its first declaration
		doc = ""
	}
	if stored, _ := q.File(e.File); stored.Status == kb.Partial {
		doc += " (Part of this file could not be read.)"
	}
	return design.Content(cmp.Or(doc, map[bool]string{true: "It declares nothing."}[items == nil]), items)
}

// routeItems returns the routes that a file or a declaration registers, each with its whole address.
func routeItems(q *call.View, e *db.Entity) (items []design.Item) {
	for _, s := range q.Routes().All {
		isOwn := s.File == e.File && (e.Type == kb.Module || s.Owner == e.Key || strings.HasPrefix(s.Owner, e.Key+"."))
		if !isOwn || s.Method == route.Mount {
			continue
		}
		item := design.Item{Signature: s.Method + " " + s.Address}
		if _, handler, ok := strings.Cut(s.Handler(), "#"); ok && len(s.Targets) > 0 {
			item.Doc = "served by `" + handler + "`"
		}
		items = append(items, item)
	}
	return items
}

func designItems(q *call.View, parent *db.Entity) (items []design.Item) {
	for _, e := range q.Children(parent.ID) {
		if e.Type != kb.Symbol && e.Type != kb.Table && e.Type != kb.Query {
			continue
		}
		// A statement with neither a name nor a comment is a step of a script, such as one row of data.
		if item := designItem(q, &e); e.Type != kb.Query || item.Doc != "" || e.Traits.Has(kb.Named) ||
			e.Kind == kb.KindSelect {
			items = append(items, item)
		}
	}
	// The names of one declaration, as in "x, y int", have one signature.
	return slices.CompactFunc(
		items,
		func(a, b design.Item) bool { return a.Signature == b.Signature && a.Doc == b.Doc && b.Members == nil },
	)
}

func designItem(q *call.View, e *db.Entity) (item design.Item) {
	item.Signature, item.Doc = q.SignatureAndDoc(e)
	switch e.Type {
	case kb.Query:
		item.Signature, item.Members = "QUERY "+e.Name, []design.Item{{Signature: item.Signature}}
	case kb.Table:
		item.Signature = strings.ToUpper(string(e.Kind)) + " " + strings.TrimPrefix(e.Key, kb.TableKey(""))
		columns, constraints := sql.ShapeOf(q, e)
		for _, c := range columns {
			item.Members = append(item.Members, design.Item{Signature: c.String()})
		}
		for _, c := range constraints {
			item.Members = append(item.Members, design.Item{Signature: c})
		}
	default:
		item.Signature, item.Members = cmp.Or(item.Signature, e.Name), designItems(q, e)
	}
	return item
}

// uncovered returns the modules at a path that declare something and are not among those described.
// It adds them to those.
func uncovered(q *call.View, given string, described map[int64]bool) (modules []*db.Entity, err error) {
	path, inside := q.Workspace.Relative(given)
	files := slices.DeleteFunc(q.FilesUnder(path), func(f db.File) bool { return !f.Status.InGraph() })
	if !inside || len(files) == 0 {
		return nil, fmt.Errorf("no indexed file is at %s", given)
	}
	for _, f := range files {
		e, ok := q.Entity(kb.ModuleKey(f.Path))
		if ok && !e.Deleted && !described[e.ID] && (f.Path == path || e.Hints&(kb.InTest|kb.InGenerated) == 0) &&
			(designItems(q, &e) != nil || routeItems(q, &e) != nil) {
			modules = append(modules, &e)
			described[e.ID] = true
		}
	}
	return modules, nil
}
