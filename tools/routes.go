package tools

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var routeName = text.Pattern(`^(?i:GET|POST|PUT|PATCH|DELETE|OPTIONS|HEAD|ALL|USE) +[/*]\S*$`)

// routeMatches reports whether a path is a route's own, or one that fits its parameters.
func routeMatches(route, path string) bool {
	return slices.EqualFunc(strings.Split(route, "/"), strings.Split(path, "/"), func(a, b string) bool { return a == b || strings.HasPrefix(a, ":") && b != "" })
}

// byRoute returns the handlers of "GET /users/:id". Where a handler has no name, it is what registers the route.
func (q *query) byRoute(given string) (handlers []db.Entity) {
	method, path, _ := strings.Cut(given, " ")
	if path = strings.TrimSpace(path); len(path) > 1 {
		path = strings.TrimSuffix(path, "/")
	}
	prefix := kb.RouteFact + strings.ToUpper(method) + " "
	pathOf := func(f db.Stated) string { route, _, _ := strings.Cut(f.Key[len(prefix):], " ~"); return route }
	routes := slices.DeleteFunc(q.Behaviors(prefix), func(f db.Stated) bool { return !routeMatches(pathOf(f), path) })
	if exact := slices.DeleteFunc(slices.Clone(routes), func(f db.Stated) bool { return pathOf(f) != path }); len(exact) > 0 {
		routes = exact
	}
	for _, route := range routes {
		if handler := q.handlerOf(route); !slices.ContainsFunc(handlers, func(e db.Entity) bool { return e.ID == handler.ID }) {
			handlers = append(handlers, *handler)
		}
	}
	return handlers
}

// handlerOf returns the entity that a route's last argument names, among those that the route triggers.
func (q *query) handlerOf(route db.Stated) *db.Entity {
	best, bestAt := q.entity(route.Entity), -1
	for _, r := range q.Outgoing(route.Entity) {
		if r.Via != kb.ViaRoute {
			continue
		}
		onItsLines := slices.ContainsFunc(q.Evidence(r.ID), func(f db.Fact) bool {
			return slices.ContainsFunc(f.Lines, func(line int) bool { return line >= route.FirstLine && line <= route.LastLine })
		})
		// A wrapper's name comes before that of what it wraps, and one that was imported under another name is not found at all.
		if at := strings.LastIndex(route.Handler, q.entity(r.Dst).Name) + 1; onItsLines && route.Handler != "" && at > bestAt {
			best, bestAt = q.entity(r.Dst), at
		}
	}
	return best
}
