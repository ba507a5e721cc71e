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
