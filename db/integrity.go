package db

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Finding is one thing that a check found.
type Finding struct {
	// Entity is the id of the entity concerned, or 0 if it has none.
	Entity int64
	Detail string
}

// Check is a question about the stored rows that should have no answer.
type Check string

// The checks that need nothing but the database.
const (
	DanglingRelations Check = "dangling_relations"
	DanglingSites     Check = "dangling_sites"
	OrphanFacts       Check = "orphan_facts"
	MissingSources    Check = "missing_sources"
	MissingEvidence   Check = "evidenceless_relations"
	UnimplementedSpec Check = "spec_coverage_gaps"
	UntestedCode      Check = "test_gaps"
	GhostReferences   Check = "ghost_references"
	DuplicateEntities Check = "duplicate_entities"
)

// checks holds the query of each check. The numbers are ids of the type tables, and ?1 is the workspace.
// A row whose entity is missing belongs to no workspace, so every workspace reports it.
var checks = map[Check]string{
	DanglingRelations: `SELECT coalesce(s.id, d.id), 'relation ' || r.id || ' has no live ' || iif(d.id IS NULL OR d.is_deleted, 'target', 'source')
		FROM relation r LEFT JOIN entity s ON s.id = r.src_entity_id LEFT JOIN entity d ON d.id = r.dst_entity_id
		WHERE coalesce(s.workspace_id, d.workspace_id, ?1) = ?1 AND (s.id IS NULL OR d.id IS NULL
			OR (r.relation_type_id <> 7 AND (s.is_deleted OR d.is_deleted) AND s.file_id NOT IN unlinked)) ORDER BY r.id`,

	DanglingSites: `SELECT coalesce(s.id, d.id), 'line ' || (x.lines ->> 0) || ' has no live ' || iif(d.id IS NULL OR d.is_deleted, 'target', 'user')
		FROM site x LEFT JOIN entity s ON s.id = x.src_entity_id LEFT JOIN entity d ON d.id = x.dst_entity_id
		WHERE coalesce(s.workspace_id, d.workspace_id, ?1) = ?1 AND (s.id IS NULL OR d.id IS NULL
			OR ((s.is_deleted OR d.is_deleted) AND x.file_id NOT IN unlinked)) ORDER BY x.file_id, x.ordinal`,

	OrphanFacts: `SELECT 0, 'fact ' || a.id || ' (' || a.fact_key || ') has no entity' FROM own_fact a
		WHERE NOT EXISTS (SELECT 1 FROM entity WHERE id = a.entity_id) AND ?1 NOT NULL ORDER BY a.id`,

	MissingSources: `SELECT e.id, '' FROM entity e WHERE e.workspace_id = ?1 AND NOT e.is_deleted AND e.file_id IS NOT NULL
		AND NOT EXISTS (SELECT 1 FROM span WHERE entity_id = e.id) ORDER BY e.entity_key`,

	MissingEvidence: `SELECT s.id, 'relation ' || r.id || ' has no evidence' FROM relation r JOIN entity s ON s.id = r.src_entity_id
		WHERE +s.workspace_id = ?1 AND (r.line < 1 OR iif(json_valid(r.lines), r.lines ->> 0, 0) IS NOT r.line) ORDER BY r.id`,

	// Only what a person declared or what code does counts as implementing, for the spec itself or for a rule in it.
	UnimplementedSpec: `SELECT e.id, '' FROM entity e WHERE e.workspace_id = ?1 AND e.entity_type_id = 1 AND NOT e.is_deleted
		AND NOT EXISTS (SELECT 1 FROM relation WHERE relation_type_id = 2 AND strength_type_id <= 2
			AND dst_entity_id IN (SELECT e.id UNION ALL SELECT id FROM entity WHERE parent_id = e.id)) ORDER BY e.entity_key`,

	UntestedCode: sqlNames.Replace(`WITH RECURSIVE walk (state) AS (
			SELECT (dst_entity_id << 3) | {Plain} FROM relation WHERE relation_type_id = {tests} UNION ` + exercised.forward("", "true") + `
		) SELECT e.id, '' FROM entity e JOIN entity m ON m.id = e.parent_id
		WHERE e.workspace_id = ?1 AND e.entity_type_id = {symbol} AND m.entity_type_id = {module} AND NOT e.is_deleted
			AND e.traits & ({exported} | {erased}) = {exported} AND e.id NOT IN (SELECT state >> 3 FROM walk)
			AND EXISTS (SELECT 1 FROM span WHERE entity_id = e.id AND kind = 'code') ORDER BY e.entity_key`),

	GhostReferences: `SELECT u.entity_id, 'line ' || (u.lines ->> 0) || ' refers to the deleted ' || g.entity_key
		FROM unresolved u JOIN entity g ON g.id = u.ghost_id JOIN file f ON f.id = u.file_id
		WHERE u.ghost_id IS NOT NULL AND +g.workspace_id = ?1 AND g.is_deleted ORDER BY f.path, u.ordinal`,

	// A module may span exactly its one declaration, so only entities of one type are compared.
	DuplicateEntities: `SELECT min(e.id), 'one span of ' || s.file_path || ' declares ' || group_concat(e.entity_key, ' and ')
		FROM source s JOIN entity e ON e.id = s.entity_id WHERE +e.workspace_id = ?1 AND NOT e.is_deleted
		GROUP BY s.file_id, s.span_start, s.span_end, e.entity_type_id HAVING count(DISTINCT e.id) > 1 ORDER BY 2`,
}

// Find runs a check.
func (r *Reader) Find(check Check) []Finding {
	return collect(
		r.c,
		checks[check],
		func(s row) Finding { return Finding{Entity: s.ColumnInt64(0), Detail: s.ColumnText(1)} },
		r.workspace,
	)
}

// Damage returns what SQLite's own quick check finds wrong with the file.
func (r *Reader) Damage() []string {
	return slices.DeleteFunc(
		collect(r.c, `PRAGMA quick_check(20)`, firstText),
		func(line string) bool { return line == "ok" },
	)
}

// OutdatedSources returns the paths of files whose sources were not extracted from the content
// that their row stands for.
func (r *Reader) OutdatedSources() []string {
	return collect(
		r.c,
		`SELECT DISTINCT f.path FROM source s JOIN file f ON f.id = s.file_id JOIN entity e ON e.id = s.entity_id
		WHERE +e.workspace_id = ? AND NOT e.is_deleted AND s.content_hash IS NOT f.content_hash ORDER BY 1`,
		firstText,
		r.workspace,
	)
}

// Imports returns the relations from a module to another that it imports or re-exports from.
func (r *Reader) Imports() []Relation {
	return collect(
		r.c,
		`SELECT `+relationColumns+` FROM entity s CROSS JOIN relation r ON r.src_entity_id = s.id CROSS JOIN entity d ON d.id = r.dst_entity_id
		WHERE s.workspace_id = ?1 AND s.entity_type_id = ?2 AND d.entity_type_id = ?2 AND r.via IN ('import', 'reexport') AND NOT d.is_deleted
		ORDER BY s.entity_key, d.entity_key, r.via`,
		scanRelation,
		r.workspace,
		idOf(kb.EntityTypes, kb.Module),
	)
}

// DeclaredDependencies returns the depends_on relations between two packages, or two specs.
func (r *Reader) DeclaredDependencies() []Relation {
	return collect(
		r.c,
		`SELECT `+relationColumns+` FROM entity s CROSS JOIN relation r ON r.src_entity_id = s.id CROSS JOIN entity d ON d.id = r.dst_entity_id
		WHERE s.workspace_id = ? AND s.entity_type_id IN (?, ?) AND d.entity_type_id = s.entity_type_id AND r.relation_type_id = ? AND NOT d.is_deleted
		ORDER BY s.entity_key, d.entity_key`,
		scanRelation,
		r.workspace,
		idOf(kb.EntityTypes, kb.Package),
		idOf(kb.EntityTypes, kb.Spec),
		idOf(kb.RelationTypes, kb.DependsOn),
	)
}

// LastIntegrityCheck returns the JSON that the last scheduled check left, or nothing.
func (r *Reader) LastIntegrityCheck() string { return r.c.setting("integrity") }

// SetLastIntegrityCheck stores the outcome of a scheduled check, as JSON, for every process to report.
func (t *Tx) SetLastIntegrityCheck(outcome string) { t.c.setSetting("integrity", outcome) }
