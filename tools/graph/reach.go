package graph

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// blindSpot warns when not all the uses of an entity are worked out.
func blindSpot(q *call.View, e *db.Entity) string {
	if partial := e.Details().Partial; e.Type == kb.Table || e.Type == kb.Column {
		return Sentence(partial)
	}
	if q.Ancestor(e, kb.Module).Traits.Has(kb.UsesUnknown) {
		return "Uses are not worked out in this language, so there may be users and tests that are not listed."
	}
	return ""
}

// Sentence makes one of a clause, which may be empty.
func Sentence(clause string) string {
	if clause == "" {
		return ""
	}
	return strings.ToUpper(clause[:1]) + clause[1:] + "."
}

// servedRoute is a route whose handler gets to some data.
type servedRoute struct {
	Route   string `json:"route"`
	Handler string `json:"handler"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

// Entry returns its row.
func (r servedRoute) Entry() render.Entry {
	return render.Entry{File: r.File, Line: r.Line, Key: r.Handler, Cells: []string{r.Route}}
}

// routesOver returns those of the product that get to a table, a column or a query, however far the way is.
func routesOver(q *call.View, data *db.Entity, inside []int64) (all []servedRoute) {
	if !slices.Contains([]kb.EntityType{kb.Table, kb.Column, kb.Query}, data.Type) || len(q.Routes().All) == 0 {
		return nil
	}
	trail := q.Walk(db.WithinServer, db.Origins(inside), 0)
	for _, s := range q.Routes().All {
		handler, ok := q.Entity(s.Handler())
		if ok && s.Scope == "" && s.Method != route.Mount && trail.First(handler.ID) != nil {
			all = append(all, servedRoute{Route: s.Method + " " + s.Address, Handler: handler.Key, File: s.File, Line: s.Line})
		}
	}
	return all
}
