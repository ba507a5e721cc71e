package call

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var routeName = text.Pattern(`^[a-zA-Z]+ +[/*]\S*$`)

// byRoute returns the handlers of "GET /users/:id". Where a handler has no name, it is what registers the route.
func (q *View) byRoute(given string) (handlers []db.Entity) {
	method, path, _ := strings.Cut(given, " ")
	request := route.Request{Method: strings.ToUpper(method), Address: route.Join("", strings.TrimSpace(path))}
	table := q.Routes()
	found := table.Serving(request, "")
	if found == nil { // it may be given without the prefixes of its mounts
		request.Address = "{}" + request.Address
		found = table.Serving(request, "")
	}
	for _, served := range found {
		handler, ok := q.Entity(served.Handler())
		if ok && !slices.ContainsFunc(handlers, func(e db.Entity) bool { return e.ID == handler.ID }) {
			handlers = append(handlers, handler)
		}
	}
	return handlers
}

// EntryReason says why an entity is an entry point, itself or as an exported part of one. It is empty for any other.
func (q *View) EntryReason(e *db.Entity) string {
	for at := e; at.Type == kb.Symbol || at.Type == kb.Module; at = q.EntityByID(at.ParentID) {
		for _, p := range q.EntryPointsOf(at.ID) {
			if p.Extent == kb.Whole || (p.Extent == kb.Itself) == (at == e) {
				return p.Reason
			}
		}
		if !at.Traits.Has(kb.Exported) {
			break
		}
	}
	return ""
}
