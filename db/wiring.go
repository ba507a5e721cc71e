package db

import (
	"encoding/json"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
)

const selectRoutes = `SELECT r.owner, f.path, r.line, r.router, r.method, r.path, r.name, r.targets, r.scope
	FROM route r CROSS JOIN file f ON f.id = r.file_id `

func scanRoute(s row) route.Route {
	r := route.Route{
		Owner: s.ColumnText(0), File: s.ColumnText(1), Line: s.ColumnInt(2), Router: s.ColumnText(3),
		Method: s.ColumnText(4), Path: s.ColumnText(5), Name: s.ColumnText(6), Scope: s.ColumnText(8),
	}
	_ = json.Unmarshal(s.ColumnRawText(7), &r.Targets) // a damaged list is an empty one
	return r
}

// Routes returns the routes of the workspace, joined under their mounts.
func (r *Reader) Routes() *route.Table { return route.NewTable(r.routes()) }

func (r *Reader) routes() []route.Route {
	return collect(r.c, selectRoutes+`WHERE f.workspace_id = ? ORDER BY f.path, r.ordinal`, scanRoute, r.workspace)
}

// routesChanged is a setting, so that a first index which is cut short still owes the requests their new routes.
const routesChanged = "routes_changed"

func (t *Tx) putRoutes(file int64, routes []route.Route) {
	var stored []route.Route
	if !t.blank[file] {
		stored = collect(t.c, selectRoutes+`WHERE r.file_id = ? ORDER BY r.ordinal`, scanRoute, file)
	}
	if !slices.EqualFunc(stored, routes, servesAlike) {
		t.c.setSetting(routesChanged, 1)
		t.keep(file, priorRoutes, 0, stored)
	}
	if stored != nil {
		t.c.exec(`DELETE FROM route WHERE file_id = ?`, file)
	}
	for i, r := range routes {
		t.c.exec(`INSERT INTO route VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			file, i, r.Owner, r.Line, r.Router, r.Method, r.Path, r.Name, toJSON(append([]string{}, r.Targets...)), r.Scope)
	}
}

func servesAlike(a, b route.Route) bool {
	return a.Owner == b.Owner && a.Router == b.Router && a.Method == b.Method && a.Path == b.Path && a.Name == b.Name &&
		a.Scope == b.Scope && slices.Equal(a.Targets, b.Targets)
}

// TakeRoutesChanged reports whether any route has changed since it was last called.
func (t *Tx) TakeRoutesChanged() bool { return t.takeFlag(routesChanged) }

// routesFromFormat1 makes routes of the facts and relations in which format 1 kept them.
// A handler is the target that is named last, and a router the variable that the fact names, if that is an entity.
var routesFromFormat1 = sqlNames.Replace(`INSERT INTO route
	SELECT a.file_id, a.id, e.entity_key, a.lines ->> 0,
		coalesce((SELECT entity_key FROM entity WHERE file_id = a.file_id AND name = a.payload_json ->> 'router'
			AND NOT is_deleted AND NOT hints & {member}), e.entity_key),
		a.payload_json ->> 'method', a.payload_json ->> 'path', '',
		(SELECT json_group_array(entity_key) FROM (
			SELECT d.entity_key FROM relation r JOIN entity d ON d.id = r.dst_entity_id
			WHERE r.src_entity_id = e.id AND r.via = 'route' AND a.payload_json ->> 'handler' NOT NULL
				AND EXISTS (SELECT 1 FROM json_each(r.lines) WHERE value BETWEEN a.lines ->> 0 AND a.lines ->> 1)
			ORDER BY instr(a.payload_json ->> 'handler', d.name) DESC LIMIT 1)), ''
	FROM own_fact a JOIN entity e ON e.id = a.entity_id
	WHERE a.fact_key GLOB 'route:*' AND NOT e.is_deleted AND a.file_id NOT NULL AND a.payload_json ->> 'path' NOT NULL`)

// EntryPoint is an entity that something outside the graph uses.
type EntryPoint struct {
	// Entity is set when it is read, and Key when it is written.
	Entity int64
	Key    string
	Reason string
	Extent kb.Extent
}

// putEntryPoints takes points that differ in key or extent.
func (t *Tx) putEntryPoints(file int64, points []EntryPoint) {
	t.keepEntries(file, points)
	if !t.blank[file] {
		t.c.exec(`DELETE FROM entry_point WHERE file_id = ?`, file)
	}
	for _, p := range points {
		_, _, namesFile := kb.SplitKey(p.Key)
		t.c.add(entryRows, p.Key, file, p.Reason, string(p.Extent), !namesFile || t.ref(p.Key).file != file)
	}
}

func (r *Reader) entryPoints(table, where string, arg any) []EntryPoint {
	return collect(r.c, `SELECT e.id, p.reason, p.extent FROM `+table+` p CROSS JOIN file f CROSS JOIN entity e
		WHERE f.id = p.file_id AND e.entity_key = p.entity_key AND e.workspace_id = f.workspace_id AND NOT e.is_deleted
		AND `+where+` ORDER BY e.entity_key, f.path`, func(s row) EntryPoint {
		return EntryPoint{Entity: s.ColumnInt64(0), Reason: s.ColumnText(1), Extent: kb.Extent(s.ColumnText(2))}
	}, arg)
}

// EntryPoints returns those of the workspace. An entity comes once for each file that shows it to be one.
func (r *Reader) EntryPoints() []EntryPoint {
	return r.entryPoints(`entry_point`, `f.workspace_id = ?`, r.workspace)
}

// EntryPointsOf returns those of one entity.
func (r *Reader) EntryPointsOf(entity int64) []EntryPoint {
	const ofEntity = `(SELECT p.* FROM entity e CROSS JOIN entry_point p USING (file_id, entity_key) WHERE e.id = ?1 AND NOT is_foreign
		UNION ALL SELECT p.* FROM entity e CROSS JOIN entry_point p USING (entity_key) WHERE e.id = ?1 AND is_foreign)`
	return r.entryPoints(ofEntity, `e.id = ?1`, entity)
}
