package db

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Entity is a stored entity. File is empty for an external package.
type Entity struct {
	ID, ParentID int64
	Key          string
	Type         kb.EntityType
	Name         string
	Summary      string
	// Meta is a JSON object, for showing.
	Meta      string
	Kind      kb.Kind
	Traits    kb.Traits
	File      string
	Line      int
	Deleted   bool
	UpdatedAt string
	Hints     kb.Hints

	details string
	fileID  int64
}

// Details returns the typed attributes that only some types of entity have.
func (e *Entity) Details() (details kb.Details) {
	if e.details != "" {
		_ = json.Unmarshal([]byte(e.details), &details) // the writer encoded that type
	}
	return details
}

// Aliases returns the keys that the entity had before it was moved or renamed.
func (e *Entity) Aliases() []string {
	var meta struct{ Aliases []string }
	_ = json.Unmarshal([]byte(e.Meta), &meta) // no meta, no aliases
	return meta.Aliases
}

// IsMember reports whether the entity is a symbol inside another.
func (e *Entity) IsMember() bool { return e.Hints&kb.IsMember != 0 }

const (
	entityColumns = `e.id, e.parent_id, e.entity_key, e.entity_type_id, e.name, e.summary, e.meta, f.path, e.line, e.is_deleted, e.updated_at, e.hints,
		e.kind, e.traits, e.details, e.file_id`
	selectEntity = `SELECT ` + entityColumns + ` FROM entity e LEFT JOIN file f ON f.id = e.file_id `
)

func scanEntity(s row) Entity {
	return Entity{
		ID: s.ColumnInt64(0), ParentID: s.ColumnInt64(1), Key: s.ColumnText(2), Type: nameOf(kb.EntityTypes, s.ColumnInt(3)),
		Name: s.ColumnText(4), Summary: s.ColumnText(5), Meta: s.ColumnText(6), File: s.ColumnText(7), Line: s.ColumnInt(8),
		Deleted: s.ColumnBool(9), UpdatedAt: s.ColumnText(10), Hints: kb.Hints(s.ColumnInt64(11)),
		Kind: kb.Kind(s.ColumnText(12)), Traits: kb.Traits(s.ColumnInt64(13)), details: s.ColumnText(14),
		fileID: s.ColumnInt64(15),
	}
}

func (r *Reader) oneEntity(where string, args ...any) (e Entity, ok bool) {
	r.c.each(selectEntity+where, func(s row) { e, ok = scanEntity(s), true }, args...)
	return e, ok
}

// Entity returns the entity with a key, which may be a tombstone.
func (r *Reader) Entity(key string) (Entity, bool) {
	return r.oneEntity(`WHERE e.workspace_id = ? AND e.entity_key = ?`, r.workspace, key)
}

// EntityByID returns an entity whose id came from this reader.
// It must not be modified. If the database has lost it, it is empty.
func (r *Reader) EntityByID(id int64) *Entity {
	e := r.met[id]
	if e == nil {
		found, _ := r.oneEntity(`WHERE e.id = ?`, id)
		e = &found
		if r.met != nil {
			r.met[id] = e
		}
	}
	return e
}

// Preload reads in one statement the entities that EntityByID is about to be asked for.
func (r *Reader) Preload(ids []int64) {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return r.met[id] != nil })
	if len(ids) < 2 || r.met == nil {
		return
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	const query = `SELECT ` + entityColumns + `
		FROM json_each(?) j CROSS JOIN entity e ON e.id = j.value LEFT JOIN file f ON f.id = e.file_id`
	r.c.each(query, func(s row) {
		e := scanEntity(s)
		r.met[e.ID] = &e
	}, toJSON(ids))
}

// IsModule reports whether the entity with an id is a module.
func (r *Reader) IsModule(id int64) bool { return r.EntityByID(id).Type == kb.Module }

// EntitiesNamed returns the entities with a name in any letter case, tombstones too, in the order of their keys.
func (r *Reader) EntitiesNamed(name string) []Entity {
	return collect(
		r.c,
		selectEntity+`WHERE e.name = ? COLLATE NOCASE AND +e.workspace_id = ? ORDER BY e.entity_key`,
		scanEntity,
		name,
		r.workspace,
	)
}

// EntitiesWithPrefix returns the live entities whose keys begin with a prefix and a colon, in the order of their keys.
func (r *Reader) EntitiesWithPrefix(prefix string) []Entity {
	return collect(
		r.c,
		selectEntity+`WHERE e.workspace_id = ? AND e.entity_key > ? AND e.entity_key < ? AND NOT e.is_deleted ORDER BY e.entity_key`,
		scanEntity,
		r.workspace,
		prefix+":",
		prefix+";",
	)
}

// Names returns the names, of tombstones and other workspaces too, whose length in characters is within a range.
// Of those that differ in letter case alone it returns one.
func (r *Reader) Names(shortest, longest int) []string {
	return collect(
		r.c,
		`SELECT DISTINCT name COLLATE NOCASE FROM entity INDEXED BY entity_name WHERE length(name) BETWEEN ? AND ?`,
		firstText,
		shortest,
		longest,
	)
}

// EntitiesOfFile returns the entities that a file owns, tombstones too, in the order of their lines.
func (r *Reader) EntitiesOfFile(file int64) []Entity {
	return collect(r.c, selectEntity+`WHERE e.file_id = ? ORDER BY e.line, e.id`, scanEntity, file)
}

// EntityAt returns the innermost live entity of a file that spans a line.
func (r *Reader) EntityAt(file int64, line int) (Entity, bool) {
	return r.oneEntity(`JOIN span s ON s.entity_id = e.id AND s.file_id = ?1
		WHERE e.file_id = ?1 AND NOT e.is_deleted AND ?2 BETWEEN s.line_start AND s.line_end
		ORDER BY s.line_end - s.line_start, e.entity_type_id = ?3, s.span_end - s.span_start DESC, e.entity_key LIMIT 1`,
		file, line, idOf(kb.EntityTypes, kb.Module))
}

// EntitiesByLine is EntityAt for every line of a file at once. It returns ids by the number of the line, or 0.
func (r *Reader) EntitiesByLine(file int64) (byLine []int64) {
	r.c.each(
		`SELECT e.id, s.line_start, s.line_end FROM entity e CROSS JOIN span s ON s.entity_id = e.id AND s.file_id = ?1
		WHERE e.file_id = ?1 AND NOT e.is_deleted
		ORDER BY s.line_end - s.line_start DESC, e.entity_type_id = ?2 DESC, s.span_end - s.span_start, e.entity_key DESC`,
		func(s row) {
			id, last := s.ColumnInt64(0), s.ColumnInt(2)
			byLine = append(byLine, make([]int64, max(0, last+1-len(byLine)))...)
			for line := s.ColumnInt(1); line <= last; line++ {
				byLine[line] = id
			}
		},
		file,
		idOf(kb.EntityTypes, kb.Module),
	)
	return byLine
}

// Children returns the live entities that an entity directly contains, in source order.
func (r *Reader) Children(id int64) []Entity {
	return collect(
		r.c,
		selectEntity+`WHERE e.parent_id = ? AND NOT e.is_deleted ORDER BY f.path, e.line, e.entity_key`,
		scanEntity,
		id,
	)
}

// Contents returns the ids of an entity and of all that it contains. What a live entity
// contains is live; what a tombstone contains is whatever was deleted with it or before.
func (r *Reader) Contents(e Entity) []int64 {
	return collect(r.c, `WITH RECURSIVE inside (id) AS (
			SELECT ? UNION SELECT e.id FROM entity e JOIN inside ON e.parent_id = inside.id WHERE e.is_deleted = ?
		) SELECT id FROM inside`, firstInt, e.ID, e.Deleted)
}

// Source is one declaration of an entity.
type Source struct {
	Path string
	Kind kb.SourceKind
	Span
	Hash string
}

// Sources returns where an entity is declared.
func (r *Reader) Sources(entity int64) []Source {
	return collect(r.c, `SELECT file_path, kind, span_start, span_end, line_start, line_end, content_hash FROM source
		WHERE entity_id = ? ORDER BY file_path, ordinal`, func(s row) Source {
		return Source{
			Path: s.ColumnText(0),
			Kind: kb.SourceKind(s.ColumnText(1)),
			Span: Span{Start: s.ColumnInt(2), End: s.ColumnInt(3), FirstLine: s.ColumnInt(4), LastLine: s.ColumnInt(5)},
			Hash: s.ColumnText(6),
		}
	}, entity)
}

// Fact is a stored fact.
type Fact struct {
	Type            kb.FactType
	Key, Text, JSON string
	File            string
	// Lines holds every line of the use for evidence, and else the first and last line.
	Lines    []int
	Evidence bool
}

const (
	selectOwnFact = `SELECT a.fact_type_id, a.fact_key, a.payload_text, a.payload_json, f.path, a.lines, false
		FROM own_fact a LEFT JOIN file f ON f.id = a.file_id `
	selectEvidence = `SELECT a.fact_type_id, a.fact_key, a.payload_text, NULL, f.path, a.lines, true
		FROM evidence_fact a LEFT JOIN file f ON f.id = a.file_id `
)

func scanFact(s row) Fact {
	return Fact{
		Type:     nameOf(kb.FactTypes, s.ColumnInt(0)),
		Key:      s.ColumnText(1),
		Text:     s.ColumnText(2),
		JSON:     s.ColumnText(3),
		File:     s.ColumnText(4),
		Lines:    parseLines(s.ColumnText(5)),
		Evidence: s.ColumnBool(6),
	}
}

// Facts returns an entity's facts of one type, or of all when that is empty: what parsers said first, then evidence.
func (r *Reader) Facts(entity int64, kind kb.FactType) []Fact {
	facts := r.OwnFacts(entity)
	if kind != "" {
		facts = slices.DeleteFunc(facts, func(f Fact) bool { return f.Type != kind })
	}
	if kind == "" || kind == kb.Dependency {
		const query = selectEvidence + `WHERE a.entity_id = ? ORDER BY a.lines ->> 0, a.fact_key`
		facts = append(facts, collect(r.c, query, scanFact, entity)...)
	}
	return facts
}

// OwnFacts is Facts without the evidence.
func (r *Reader) OwnFacts(entity int64) []Fact {
	facts := collect(
		r.c,
		selectOwnFact+`WHERE a.entity_id = ? ORDER BY a.fact_type_id, a.fact_key`,
		scanFact,
		entity,
	)
	// Search reads these for every match, and SQLite takes longer to set up a sort than to read them.
	slices.SortStableFunc(facts, func(a, b Fact) int {
		return cmp.Or(
			idOf(kb.FactTypes, a.Type)-idOf(kb.FactTypes, b.Type),
			slices.Compare(a.Lines[:min(len(a.Lines), 1)], b.Lines[:min(len(b.Lines), 1)]),
		)
	})
	return facts
}

// Evidence returns the facts that a relation rests on.
func (r *Reader) Evidence(relation int64) []Fact {
	return collect(r.c, selectEvidence+`WHERE a.id = ?`, scanFact, relation)
}

// MemberNames returns the distinct names of those of the given entities that are members of a symbol.
func (r *Reader) MemberNames(entities []int64) []string {
	return collect(
		r.c,
		`SELECT DISTINCT e.name FROM json_each(?) j JOIN entity e ON e.id = j.value JOIN entity p ON p.id = e.parent_id
		WHERE p.entity_type_id = ? ORDER BY 1`,
		firstText,
		toJSON(entities),
		idOf(kb.EntityTypes, kb.Symbol),
	)
}

// Outline is the place of a live entity in the containment tree.
type Outline struct {
	ID, ParentID int64
	Type         kb.EntityType
	Traits       kb.Traits
	Hints        kb.Hints
}

// Outlines returns every live entity's place, in the order of their keys.
func (r *Reader) Outlines() []Outline {
	return collect(
		r.c,
		`SELECT id, parent_id, entity_type_id, traits, hints FROM entity WHERE workspace_id = ? AND NOT is_deleted ORDER BY entity_key`,
		func(s row) Outline {
			return Outline{ID: s.ColumnInt64(0), ParentID: s.ColumnInt64(1), Type: nameOf(kb.EntityTypes, s.ColumnInt(2)),
				Traits: kb.Traits(s.ColumnInt(3)), Hints: kb.Hints(s.ColumnInt(4)),
			}
		},
		r.workspace,
	)
}

// CountTestFiles counts the files that declare a test.
func (r *Reader) CountTestFiles() int {
	return int(
		r.c.int(
			`SELECT count(DISTINCT file_id) FROM entity WHERE workspace_id = ? AND entity_key > 'test:' AND entity_key < 'test;' AND NOT is_deleted`,
			r.workspace,
		),
	)
}

// ModulesOf returns the live modules of the given files, in the order of their keys.
func (r *Reader) ModulesOf(files []int64) []int64 {
	return collect(
		r.c,
		`SELECT id FROM entity WHERE file_id IN (SELECT value FROM json_each(?)) AND entity_type_id = ? AND NOT is_deleted ORDER BY entity_key`,
		firstInt,
		toJSON(files),
		idOf(kb.EntityTypes, kb.Module),
	)
}

// PackageIn returns the package whose manifest lies directly in a folder. Of several it is the one with the most files.
func (r *Reader) PackageIn(folder string) (Entity, bool) {
	if folder != "" {
		folder += "/"
	}
	return r.oneEntity(`WHERE e.entity_key > 'pkg:' AND e.entity_key < 'pkg;' AND +e.workspace_id = ?1 AND NOT e.is_deleted
		AND substr(f.path, 1, length(?2)) = ?2 AND NOT instr(substr(f.path, length(?2) + 1), '/')
		ORDER BY (SELECT count(*) FROM entity WHERE parent_id = e.id AND NOT is_deleted) DESC, e.entity_key LIMIT 1`, r.workspace, folder)
}

// TestsIn is Children for the suites and cases alone.
func (r *Reader) TestsIn(id int64) []Entity {
	return collect(
		r.c,
		selectEntity+`WHERE e.parent_id = ? AND NOT e.is_deleted AND e.entity_type_id = ? ORDER BY f.path, e.line, e.entity_key`,
		scanEntity,
		id,
		idOf(kb.EntityTypes, kb.Test),
	)
}

// CountTests counts the tests that could be selected: the cases, and the suites that hold no test.
func (r *Reader) CountTests() int {
	return int(
		r.c.int(
			`SELECT count(*) FROM entity WHERE workspace_id = ? AND entity_key > 'test:' AND entity_key < 'test;' AND NOT is_deleted
		AND NOT (traits & ? AND EXISTS (SELECT 1 FROM entity child WHERE parent_id = entity.id AND NOT is_deleted))`,
			r.workspace,
			int(kb.Suite),
		),
	)
}

// Policies returns every statement of what must or should be done.
func (r *Reader) Policies() []Fact {
	return collect(
		r.c,
		selectOwnFact+`WHERE a.fact_type_id >= 8 AND f.workspace_id = ? ORDER BY a.fact_type_id, f.path, a.lines ->> 0`,
		scanFact,
		r.workspace,
	)
}
