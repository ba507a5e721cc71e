package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/secret"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// linkRequests leads each request of a file to the code that serves it, in whatever language.
func linkRequests(h *host, path string, inTest bool, out *parsers.Links) {
	for _, request := range out.Requests {
		table := h.routes()
		if len(table.All) == 0 || !request.IsOwn() {
			continue
		}
		served := table.Serving(request, path)
		for _, s := range served {
			addRequestEdges(request, s.Route, out)
		}
		unserved := parsers.Unresolved{Src: request.User, Name: written(request), Line: request.Line}
		switch {
		case served != nil || request.Loose:
			continue
		case !request.IsComputed():
			unserved.Reason = kb.NoRoute
		case inTest:
			unserved.Name = kb.ComputedRequest
			unserved.Reason = "the address is computed, so any route may be asked for"
		default:
			continue
		}
		out.Unresolved = append(out.Unresolved, unserved)
	}
}

// written names a request. Its query string is left out, because that is where tests and clients put their keys.
func written(request route.Request) string {
	path, _, _ := strings.Cut(cmp.Or(request.Name, request.Address), "?")
	return secret.MaskText(strings.TrimSpace(request.Method + " " + path))
}

func addRequestEdges(request route.Request, r *route.Route, out *parsers.Links) {
	edge := parsers.Edge{
		Src: request.User, Type: kb.DependsOn, Strength: kb.Implementation, Via: kb.ViaRequest,
		Name: written(request), Line: request.Line,
	}
	if request.Tests {
		edge.Type = kb.Tests
	}
	for _, edge.Dst = range append(slices.Clone(r.Targets), r.Handler()) {
		out.Edges = append(out.Edges, edge)
	}
}

func placeRoutes(routes []route.Route, path, scope string) []route.Route {
	for i := range routes {
		routes[i].File = path
		routes[i].Scope = scope
	}
	return routes
}

// mergeEntryPoints keeps the first for each entity and extent.
func mergeEntryPoints(all []parsers.EntryPoint) (merged []db.EntryPoint) {
	seen := map[db.EntryPoint]bool{}
	for _, p := range all {
		point := db.EntryPoint{Key: p.Key, Extent: p.Extent}
		if !seen[point] {
			seen[point] = true
			point.Reason = p.Reason
			merged = append(merged, point)
		}
	}
	return merged
}
