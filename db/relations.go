package db

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Relation is a stored relation between two live entities.
type Relation struct {
	ID, Src, Dst int64
	Type         kb.RelationType
	Strength     kb.Strength
	Via          kb.Via
	// Line is the first line of the evidence, in the file of Src.
	Line  int
	Flags RelationFlags
}

// RelationFlags say more about a relation. They are stored as bits, which schema.sql lists.
type RelationFlags uint32

// The flags that linking gives.
const (
	TypeOnly RelationFlags = 1 << iota
	Dynamic
	SideEffect
	// Pinned says that a tag names the present text of its rule, and Outdated that it names another text or revision.
	Pinned
	Outdated

	// The writer adds these, for walks.
	carriesChange
	fromModule
	toModule
)

// Is reports whether the relation has any of some flags.
func (r Relation) Is(flags RelationFlags) bool { return r.Flags&flags != 0 }

// CarriesChange reports whether the source is affected when the target changes.
func (r Relation) CarriesChange() bool { return r.Is(carriesChange) }

// Far returns the other end of a relation that leads to an entity, or else from it.
func (r Relation) Far(incoming bool) int64 {
	if incoming {
		return r.Src
	}
	return r.Dst
}

// flags returns those to store. A mention or a resemblance carries no change. Nor does a route: its
// registration uses the handler as well, and a class is not changed by a change to one of its routes.
func (d *RelationDraft) flags() RelationFlags {
	flags := d.Flags
	isFirm := d.Strength == kb.Contract || d.Strength == kb.Implementation
	if isFirm && d.Via != kb.ViaRoute && (d.Type != kb.RelatesTo || d.Via == kb.ViaTag) {
		flags |= carriesChange
	}
	if kb.IsModuleKey(d.Src) {
		flags |= fromModule
	}
	if kb.IsModuleKey(d.Dst) {
		flags |= toModule
	}
	return flags
}

const relationColumns = `r.id, r.src_entity_id, r.dst_entity_id, r.relation_type_id, r.strength_type_id, r.via, r.line, r.flags`

func scanRelation(s row) Relation {
	return Relation{
		ID: s.ColumnInt64(0), Src: s.ColumnInt64(1), Dst: s.ColumnInt64(2), Type: nameOf(kb.RelationTypes, s.ColumnInt(3)),
		Strength: nameOf(kb.Strengths, s.ColumnInt(4)), Via: kb.Via(s.ColumnText(5)), Line: s.ColumnInt(6),
		Flags: RelationFlags(s.ColumnInt(7)),
	}
}

// Incoming returns the relations that lead to a live entity, the oldest first. A tombstone has
// no relations of its own but renamed_to, so every source is live.
func (r *Reader) Incoming(entity int64) []Relation {
	return collect(
		r.c,
		`SELECT `+relationColumns+` FROM relation r WHERE r.dst_entity_id = ? AND r.relation_type_id <> ? ORDER BY r.id`,
		scanRelation,
		entity,
		renamedTo,
	)
}

// Outgoing returns the relations that lead from an entity to a live one, in the order of their targets.
func (r *Reader) Outgoing(entity int64) []Relation {
	return collect(r.c, `SELECT `+relationColumns+` FROM relation r JOIN entity d ON d.id = r.dst_entity_id
		WHERE r.src_entity_id = ? AND r.relation_type_id <> ? AND NOT d.is_deleted ORDER BY r.dst_entity_id, r.id`,
		scanRelation, entity, renamedTo)
}

// EachNeighbour visits the chosen relations that lead to some entities, or else from them, until visit returns true.
func (r *Reader) EachNeighbour(entities []int64, incoming bool, filter Filter, visit func(Relation) (done bool)) {
	near := "r.src_entity_id"
	if incoming {
		near = "r.dst_entity_id"
	}
	r.c.until(
		`SELECT `+relationColumns+` FROM json_each(?) j CROSS JOIN relation r ON `+near+` = j.value WHERE `+filter.where,
		func(s row) bool { return visit(scanRelation(s)) },
		toJSON(entities),
	)
}

// Renames returns the renamed_to relations that lead from or to an entity.
// They are history: their source is a tombstone.
func (r *Reader) Renames(entity int64) []Relation {
	return collect(
		r.c,
		`SELECT `+relationColumns+` FROM relation r WHERE (r.src_entity_id = ?1 OR r.dst_entity_id = ?1) AND r.relation_type_id = ?2`,
		scanRelation,
		entity,
		renamedTo,
	)
}

// Relation returns the relation with an id.
func (r *Reader) Relation(id int64) (relation Relation, ok bool) {
	r.c.each(
		`SELECT `+relationColumns+` FROM relation r JOIN entity s ON s.id = r.src_entity_id WHERE r.id = ? AND s.workspace_id = ?`,
		func(s row) { relation, ok = scanRelation(s), true },
		id,
		r.workspace,
	)
	return relation, ok
}

// Unresolved is a reference that leads nowhere that the index knows.
type Unresolved struct {
	User         int64
	File         string
	Name, Reason string
	Lines        []int
	Possible     bool
	Fault        kb.Fault
	// Ghost is the entity that it used to lead to, or 0.
	Ghost int64
	// MissingSince is the run since which the workspace is known to lack the name, or 0.
	MissingSince int64
}

const selectUnresolved = `SELECT u.entity_id, f.path, u.name, u.reason, u.lines, u.possible, u.fault, u.ghost_id, u.missing_run
	FROM unresolved u JOIN file f ON f.id = u.file_id `

func scanUnresolved(s row) Unresolved {
	return Unresolved{
		User:         s.ColumnInt64(0),
		File:         s.ColumnText(1),
		Name:         s.ColumnText(2),
		Reason:       s.ColumnText(3),
		Lines:        parseLines(s.ColumnText(4)),
		Possible:     s.ColumnBool(5),
		Fault:        kb.Fault(s.ColumnText(6)),
		Ghost:        s.ColumnInt64(7),
		MissingSince: s.ColumnInt64(8),
	}
}

// HasPossibleUse reports whether PossibleUses has any.
func (r *Reader) HasPossibleUse(name string) bool {
	return r.c.int(`SELECT EXISTS (SELECT 1 FROM unresolved u CROSS JOIN file f ON f.id = u.file_id
		WHERE u.possible AND u.name = ? AND +f.workspace_id = ?)`, name, r.workspace) == 1
}

// PossibleUses returns the uses of a member with this name on receivers of unknown type.
func (r *Reader) PossibleUses(name string) []Unresolved {
	return collect(
		r.c,
		selectUnresolved+`WHERE u.possible AND u.name = ? AND +f.workspace_id = ? ORDER BY f.path, u.lines ->> 0, u.ordinal`,
		scanUnresolved,
		name,
		r.workspace,
	)
}

// UnresolvedOf returns the unresolved references of the given entities, leaving out possible uses of members.
func (r *Reader) UnresolvedOf(entities []int64) []Unresolved {
	return collect(r.c, `WITH inside AS (SELECT value FROM json_each(?)) `+selectUnresolved+`
		WHERE u.file_id IN (SELECT file_id FROM entity WHERE id IN inside) AND u.entity_id IN inside AND NOT u.possible
		ORDER BY f.path, u.lines ->> 0, u.ordinal`, scanUnresolved, toJSON(entities))
}

// CountCrossing counts the relations that lead into and out of a set of live entities.
func (r *Reader) CountCrossing(entities []int64) (incoming, outgoing int) {
	r.c.each(`WITH inside AS (SELECT value FROM json_each(?)) SELECT
		(SELECT count(*) FROM relation WHERE dst_entity_id IN inside AND src_entity_id NOT IN inside AND relation_type_id <> ?),
		(SELECT count(*) FROM relation WHERE src_entity_id IN inside AND dst_entity_id NOT IN inside)`,
		func(s row) {
			incoming = s.ColumnInt(0)
			outgoing = s.ColumnInt(1)
		}, toJSON(entities), renamedTo)
	return incoming, outgoing
}

// Overridden returns the members that some members override or implement, directly or not, apart from those.
func (r *Reader) Overridden(members []int64) []int64 {
	return r.alongOverrides(members, "relation_base", "src_entity_id", "dst_entity_id")
}

// Overriding is Overridden the other way round.
func (r *Reader) Overriding(members []int64) []int64 {
	return r.alongOverrides(members, "relation_override", "dst_entity_id", "src_entity_id")
}

func (r *Reader) alongOverrides(members []int64, index, from, to string) []int64 {
	return collect(r.c, `WITH RECURSIVE given AS (SELECT value FROM json_each(?)), family (id) AS (
			SELECT value FROM given
			UNION SELECT r.`+to+` FROM family CROSS JOIN relation r INDEXED BY `+index+` ON r.`+from+` = family.id
				WHERE r.via = 'overrides'
		) SELECT e.id FROM family CROSS JOIN entity e ON e.id = family.id WHERE e.id NOT IN given ORDER BY e.entity_key`,
		firstInt, toJSON(members))
}

// Unfollowed returns the references of code that lead nowhere: imports and requests, computed or not, and names.
func (r *Reader) Unfollowed() []Unresolved {
	const where = `WHERE NOT u.possible AND u.fault IS NULL AND +f.workspace_id = ? ORDER BY f.path, u.ordinal`
	return collect(r.c, selectUnresolved+where, scanUnresolved, r.workspace)
}

// UnlistedImports returns the imports of outside packages that no manifest lists. Any of those may be an alias.
func (r *Reader) UnlistedImports() []Unresolved {
	return collect(r.c, `SELECT s.id, f.path, coalesce(r.written, d.name), '', r.lines, 0, NULL, NULL, NULL
		FROM entity d CROSS JOIN relation r ON r.dst_entity_id = d.id
		CROSS JOIN entity s ON s.id = r.src_entity_id CROSS JOIN file f ON f.id = s.file_id
		WHERE d.file_id IS NULL AND +d.workspace_id = ? AND r.via IN ('import', 'reexport') AND NOT instr(d.name, ':')
			AND NOT EXISTS (SELECT 1 FROM relation WHERE dst_entity_id = d.id AND via = 'manifest')
		ORDER BY f.path, r.line`, scanUnresolved, r.workspace)
}

// Governing returns the relations by which code and tests answer to specs, rules, decisions and invariants.
func (r *Reader) Governing() (all []Relation) {
	for _, prefix := range []string{"spec", "rule", "decision", "invariant"} {
		all = append(
			all,
			collect(r.c, `SELECT `+relationColumns+` FROM entity e CROSS JOIN relation r ON r.dst_entity_id = e.id
			WHERE e.workspace_id = ? AND e.entity_key > ? AND e.entity_key < ? AND NOT e.is_deleted AND r.via IN ('tag', 'title', 'diagnostic', 'constant')
			ORDER BY e.entity_key, r.id`, scanRelation, r.workspace, prefix+":", prefix+";")...)
	}
	return all
}

// Faults returns the unknown tags, the broken links and what could not be read in specs.
func (r *Reader) Faults() []Unresolved {
	return collect(
		r.c,
		selectUnresolved+`WHERE u.fault IS NOT NULL AND +f.workspace_id = ? ORDER BY f.path, u.lines ->> 0, u.ordinal`,
		scanUnresolved,
		r.workspace,
	)
}

// EachRelation visits every relation between live entities.
func (r *Reader) EachRelation(visit func(Relation)) {
	r.c.each(`SELECT `+relationColumns+` FROM entity s CROSS JOIN relation r ON r.src_entity_id = s.id
		WHERE +s.workspace_id = ? AND NOT s.is_deleted`, func(s row) { visit(scanRelation(s)) }, r.workspace)
}
