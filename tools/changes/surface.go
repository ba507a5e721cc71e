package changes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
)

// published returns the keys of the entry points that are the API of a package, and of what those export again.
// earlier has what some files exported again, in place of what they do now.
func (e *edit) published(points []db.EntryPoint, earlier map[string][]int64) map[string]bool {
	keys := map[string]bool{}
	for _, p := range points {
		if !e.Workspace.Conventions().IsPublished(p.Reason) || keys[p.Key] {
			continue
		}
		keys[p.Key] = true
		module, _ := e.Entity(p.Key)
		passedOn, hasChanged := earlier[module.File]
		if !hasChanged {
			passedOn = e.reexportsOf(&module)
		}
		for _, id := range passedOn {
			if symbol := e.EntityByID(id); symbol.Type == kb.Symbol { // its module is named too, whatever else that has
				keys[symbol.Key] = true
			}
		}
	}
	return keys
}

func (e *edit) reexportsOf(module *db.Entity) (ids []int64) {
	for _, r := range e.Outgoing(module.ID) {
		if r.Via == kb.ViaReexport {
			ids = append(ids, r.Dst)
		}
	}
	return ids
}

// isAPI reports whether a symbol is published, or is an exported part of what is.
func (e *edit) isAPI(entity *db.Entity, published map[string]bool, isExported func(*db.Entity) bool) bool {
	for at := entity; at.Type == kb.Symbol || at.Type == kb.Module; at = e.EntityByID(at.ParentID) {
		if published[at.Key] {
			return entity.Type == kb.Symbol
		}
		if !isExported(at) {
			break
		}
	}
	return false
}

// api returns what users of a published package gain, lose or find changed. A new body is none of that.
func (e *edit) api() []Change {
	pointsThen, pointsNow := e.past.EntryPoints()
	then, now := e.published(pointsThen, e.past.Reexports), e.published(pointsNow, nil)
	candidates := slices.Clone(e.entities)
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(then)), slices.Sorted(maps.Keys(now))) {
		if then[key] == now[key] {
			continue
		}
		if entity, ok := e.Entity(key); ok {
			for _, part := range append(e.Children(entity.ID), entity) {
				candidates = append(candidates, &part)
			}
		}
	}
	wasExported := func(x *db.Entity) bool {
		was, _ := e.shapes(x)
		return was.Exported
	}
	isExported := func(x *db.Entity) bool { return x.Traits.Has(kb.Exported) }
	actions := map[int64]string{}
	for _, entity := range candidates {
		was := e.actions[entity.ID] != added && e.isAPI(entity, then, wasExported)
		is := !entity.Deleted && e.isAPI(entity, now, isExported)
		switch _, isResigned := e.resignedOf(entity); {
		case was && !is:
			actions[entity.ID] = removed
		case is && !was:
			actions[entity.ID] = added
		case is && isResigned:
			actions[entity.ID] = modified
		}
	}
	all := []Change{}
	for id, action := range actions {
		if entity := e.EntityByID(id); action == modified || actions[entity.ParentID] != action {
			all = append(all, e.changeOf(entity, action))
		}
	}
	slices.SortFunc(all, func(a, b Change) int {
		return cmp.Or(strings.Compare(b.Action, a.Action), strings.Compare(a.EntityKey, b.EntityKey)) // removals first
	})
	return all
}

// RouteChange is an address that has come or gone, or whose handler has changed.
type RouteChange struct {
	Route   string `json:"route"`
	Action  string `json:"action"`
	Handler string `json:"handler"`
	// File and Line are where it is registered, or was.
	File string `json:"file"`
	Line int    `json:"line"`
}

func byAddress(table *route.Table) map[string]route.Served {
	all := map[string]route.Served{}
	for _, served := range table.All {
		if served.Scope == "" {
			all[served.Method+" "+served.Address] = served
		}
	}
	return all
}

func (e *edit) routes() []RouteChange {
	table := e.Routes()
	then, now := byAddress(cmp.Or(e.past.Routes(), table)), byAddress(table)
	all := []RouteChange{}
	note := func(address, action string, served route.Served) {
		all = append(
			all,
			RouteChange{Route: address, Action: action, Handler: served.Handler(), File: served.File, Line: served.Line},
		)
	}
	for _, address := range slices.Sorted(maps.Keys(then)) {
		if _, stays := now[address]; !stays {
			note(address, removed, then[address])
		}
	}
	for _, address := range slices.Sorted(maps.Keys(now)) {
		served := now[address]
		handler, _ := e.Entity(served.Handler())
		switch was, had := then[address]; {
		case !had:
			note(address, added, served)
		case was.Handler() != served.Handler() || (len(served.Targets) > 0 && e.actions[handler.ID] == modified):
			note(address, modified, served)
		}
	}
	return all
}

// unserved returns the requests for an address that a route served before the edit. One may be meant to fail.
func (e *edit) unserved() (all []Broken) {
	then := e.past.Routes()
	if then == nil {
		return nil
	}
	for _, u := range e.Unserved() {
		var request route.Request
		request.Method, request.Address, _ = strings.Cut(u.Name, " ")
		if request.Address == "" {
			request = route.Request{Address: u.Name}
		}
		if !route.LooksLikeAddress(request.Address) {
			request = route.Request{Name: request.Address}
		}
		if then.Serving(request, u.File) == nil {
			continue
		}
		for _, line := range u.Lines {
			all = append(
				all,
				Broken{Site: Site{File: u.File, Line: line}, Name: u.Name, Reason: "no route serves it any longer", Possible: true},
			)
		}
	}
	return all
}
