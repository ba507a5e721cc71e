package db

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
)

// walkSQL holds the statements that follow from the steps of a walk. Each is put together when it is first needed.
// ?1 is a JSON array of states, each an entity's id times 8 plus its mode.
type walkSQL struct {
	// closure gives every state that can be reached, once. ?2 lists the entities not to go on from.
	closure func() string
	// shallow gives those within the depth ?2, once for each length of a way there.
	shallow func() string
	// next gives the states that are one step away, each with the state, step, relation and line that lead there.
	next func() string
	// previous gives the same columns for the steps that lead to the entity ?1 in the mode ?2.
	previous func() string
}

const (
	modeBits    = 3
	givenStates = `SELECT value AS state FROM json_each(?1)`
)

// A row holds its entity and mode in one number, because UNION spends most of a walk on comparing rows.
var unpackState = strings.NewReplacer("at.id", "(at.state >> 3)", "at.mode", "(at.state & 7)")

func (s *Steps) compile() walkSQL {
	return walkSQL{
		closure: sync.OnceValue(func() string {
			steps := s.forward("", `(?2 = '[]' OR at.id NOT IN (SELECT value FROM json_each(?2)))`)
			return `WITH RECURSIVE walk (state) AS (` + givenStates + ` UNION ` + steps + `) SELECT state FROM walk`
		}),
		shallow: sync.OnceValue(func() string {
			steps := s.forward(", at.depth + 1", `at.depth < ?2`)
			return `WITH RECURSIVE walk (state, depth) AS (SELECT state, 0 FROM (` + givenStates + `) UNION ` + steps +
				`) SELECT state, depth FROM walk`
		}),
		next:     sync.OnceValue(s.oneStep),
		previous: sync.OnceValue(s.backward),
	}
}

// query returns the step as a query on the rows of a CTE called walk.
func (s step) query(moreColumns, condition string) string {
	tables := s.tables
	if s.index != "" {
		tables = strings.Replace(tables, ",", " INDEXED BY "+s.index+",", 1)
	}
	tables = strings.ReplaceAll(tables, ",", " CROSS JOIN")
	query := fmt.Sprintf(`SELECT (%s << 3) | (%s)%s FROM walk at CROSS JOIN %s WHERE %s AND %s = at.id AND %s`,
		s.to, s.mode, moreColumns, tables, condition, s.from, s.where)
	return sqlNames.Replace(unpackState.Replace(query))
}

// forward returns the steps as the recursive part of a CTE called walk.
func (s *Steps) forward(moreColumns, condition string) string {
	var selects []string
	for _, step := range s.steps {
		selects = append(selects, step.query(moreColumns, condition))
	}
	return strings.Join(selects, " UNION ")
}

// oneStep takes each step once, and says from where and how.
func (s *Steps) oneStep() string {
	var selects []string
	for i, step := range s.steps {
		how := fmt.Sprintf(", at.state, %d, %s, %s", i, cmp.Or(step.relation, "0"), cmp.Or(step.line, "0"))
		selects = append(selects, step.query(how, "true"))
	}
	return `WITH walk AS NOT MATERIALIZED (` + givenStates + `) ` + strings.Join(selects, " UNION ALL ")
}

// backward takes the same steps from their other end, trying each mode that the walk has.
func (s *Steps) backward() string {
	var selects []string
	for i, step := range s.steps {
		where := strings.ReplaceAll(step.where, "at.id", step.from)
		selects = append(
			selects,
			fmt.Sprintf(`SELECT 0, (%s << 3) | at.mode, %d, %s, %s FROM %s CROSS JOIN modes at WHERE %s = ?1 AND %s = ?2 AND %s`,
				step.from, i, cmp.Or(step.relation, "0"), cmp.Or(step.line, "0"), step.tables, step.to, step.mode, where),
		)
	}
	return sqlNames.Replace(
		`WITH modes (mode) AS (SELECT value FROM json_each(?3)) ` + strings.Join(selects, " UNION ALL "),
	)
}

// packageWalk gives the packages within the depth ?3 of the package ?1:
// those that it depends on, or if ?2 its dependents.
// Two packages are neighbours when they have a relation, or an import crosses from one to the other.
// There are few packages, so their pairs are worked out once, and the walk can afford to count its depth.
var packageWalk = sqlNames.Replace(`WITH RECURSIVE
	holder (file, package) AS MATERIALIZED (
		SELECT file_id, parent_id FROM entity WHERE entity_type_id IN ({module}, {document}) AND NOT is_deleted),
	pair (user, used) AS MATERIALIZED (
		SELECT DISTINCT
			iif(s.entity_type_id = {package}, s.id, (SELECT package FROM holder WHERE file = s.file_id)),
			iif(d.entity_type_id = {package}, d.id, (SELECT package FROM holder WHERE file = d.file_id))
		FROM relation r CROSS JOIN entity s ON s.id = r.src_entity_id CROSS JOIN entity d ON d.id = r.dst_entity_id
		WHERE r.flags & {carries} AND (
			iif(?2, d.entity_type_id, s.entity_type_id) = {package}
			OR (` + isImport + ` AND d.entity_type_id IN ({module}, {package})
				AND iif(?2, d.entity_type_id, s.entity_type_id) IN ({module}, {document})))),
	step (near, far) AS MATERIALIZED (SELECT iif(?2, used, user), iif(?2, user, used) FROM pair WHERE user <> used),
	walk (id, depth) AS (
		SELECT ?1, 0
		UNION
		SELECT step.far, walk.depth + 1 FROM walk JOIN step ON step.near = walk.id WHERE walk.depth < ?3)
	SELECT id, min(depth) FROM walk GROUP BY id ORDER BY 2, 1`)

// EachPackageWithin visits the packages around one, the nearest first.
func (r *Reader) EachPackageWithin(pkg int64, incoming bool, depth int, visit func(id int64, distance int)) {
	r.c.each(packageWalk, func(s row) { visit(s.ColumnInt64(0), s.ColumnInt(1)) }, pkg, incoming, depth)
}

// PackageUse says that one package of the workspace depends on another, by its manifest or by imports outside its tests.
type PackageUse struct {
	User, Used int64
	TypeOnly   bool
}

// PackageUses returns every such pair.
func (r *Reader) PackageUses() []PackageUse {
	query := sqlNames.Replace(`SELECT iif(s.entity_type_id = {package}, s.id, s.parent_id) AS user,
			iif(d.entity_type_id = {package}, d.id, d.parent_id) AS used, min(r.flags & {typeOnly})
		FROM entity s CROSS JOIN relation r ON r.src_entity_id = s.id CROSS JOIN entity d ON d.id = r.dst_entity_id
		WHERE s.entity_type_id IN ({module}, {package}) AND NOT s.is_deleted AND +s.workspace_id = ?
			AND NOT s.hints & {inTest} AND r.via IN ('import', 'reexport', 'manifest') AND d.entity_type_id IN ({module}, {package}) AND d.file_id NOT NULL
			AND user <> used GROUP BY 1, 2`)
	return collect(r.c, query, func(s row) PackageUse {
		return PackageUse{User: s.ColumnInt64(0), Used: s.ColumnInt64(1), TypeOnly: s.ColumnBool(2)}
	}, r.workspace)
}
