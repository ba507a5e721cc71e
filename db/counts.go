package db

import "github.com/bunner-kb/bunner-kb/internal/kb"

// Counts are the sizes of a workspace's graph.
type Counts struct {
	Entities   int `json:"entities"`
	Facts      int `json:"facts"`
	Relations  int `json:"relations"`
	Tombstoned int `json:"tombstoned"`
	Unresolved int `json:"unresolved"`
	Possible   int `json:"possible"`
}

// Counts counts the live rows, and the tombstones.
func (r *Reader) Counts() (n Counts) {
	r.c.each(`SELECT total(NOT is_deleted), total(is_deleted),
			total(iif(is_deleted, 0, (SELECT count(*) FROM own_fact WHERE entity_id = e.id))),
			total(iif(is_deleted, 0, (SELECT count(*) FROM relation WHERE src_entity_id = e.id)))
		FROM entity e WHERE +workspace_id = ?`, func(s row) {
		n.Entities = s.ColumnInt(0)
		n.Tombstoned = s.ColumnInt(1)
		n.Relations = s.ColumnInt(3)
		n.Facts = s.ColumnInt(2) + n.Relations // each has one fact of evidence
	}, r.workspace)
	r.c.each(
		`SELECT total(NOT possible), total(possible) FROM unresolved WHERE file_id IN (SELECT id FROM file WHERE workspace_id = ?)`,
		func(s row) { n.Unresolved, n.Possible = s.ColumnInt(0), s.ColumnInt(1) },
		r.workspace,
	)
	return n
}

// FileCounts are the numbers of files by status. NoParser counts those of the skipped that no parser reads.
type FileCounts struct {
	Indexed  int `json:"indexed"`
	Partial  int `json:"partial"`
	Failed   int `json:"failed"`
	Skipped  int `json:"skipped"`
	NoParser int `json:"noParser"`
}

// FileSort tells what sort a source file or a document is. A document has no language.
type FileSort struct {
	Path, Language string
	Hints          kb.Hints
	HasTests       bool
}

// Sorts returns them in the order of the paths.
func (r *Reader) Sorts() []FileSort {
	const query = `SELECT f.path, coalesce(e.meta ->> 'language', ''), e.hints,
		EXISTS (SELECT 1 FROM entity t WHERE t.file_id = f.id AND t.entity_type_id = ?4 AND NOT t.is_deleted)
		FROM entity e JOIN file f ON f.id = e.file_id
		WHERE e.workspace_id = ?1 AND e.entity_type_id IN (?2, ?3) AND NOT e.is_deleted ORDER BY f.path`
	scan := func(s row) FileSort {
		return FileSort{
			Path:     s.ColumnText(0),
			Language: s.ColumnText(1),
			Hints:    kb.Hints(s.ColumnInt64(2)),
			HasTests: s.ColumnBool(3),
		}
	}
	typeID := func(t kb.EntityType) any { return idOf(kb.EntityTypes, t) }
	return collect(r.c, query, scan, r.workspace, typeID(kb.Module), typeID(kb.Document), typeID(kb.Test))
}

// FileCounts counts the files that are present.
func (r *Reader) FileCounts() (n FileCounts) {
	r.c.each(
		`SELECT total(status = 'indexed'), total(status = 'partial'), total(status = 'failed'), total(status = 'skipped'), total(cause = ?)
		FROM file WHERE +workspace_id = ?`,
		func(s row) {
			n = FileCounts{
				Indexed:  s.ColumnInt(0),
				Partial:  s.ColumnInt(1),
				Failed:   s.ColumnInt(2),
				Skipped:  s.ColumnInt(3),
				NoParser: s.ColumnInt(4),
			}
		},
		string(kb.NoParser),
		r.workspace,
	)
	return n
}

// Add adds the counts of another workspace.
func (n *Counts) Add(m Counts) {
	*n = Counts{
		Entities:   n.Entities + m.Entities,
		Facts:      n.Facts + m.Facts,
		Relations:  n.Relations + m.Relations,
		Tombstoned: n.Tombstoned + m.Tombstoned,
		Unresolved: n.Unresolved + m.Unresolved,
		Possible:   n.Possible + m.Possible,
	}
}

// Add adds the counts of another workspace.
func (n *FileCounts) Add(m FileCounts) {
	*n = FileCounts{
		Indexed:  n.Indexed + m.Indexed,
		Partial:  n.Partial + m.Partial,
		Failed:   n.Failed + m.Failed,
		Skipped:  n.Skipped + m.Skipped,
		NoParser: n.NoParser + m.NoParser,
	}
}
