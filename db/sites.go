package db

import "github.com/bunner-kb/bunner-kb/internal/kb"

// Site is a line that is known to name an entity.
type Site struct {
	// Entity is the one that is named, and User the one whose text has the line.
	Entity, User int64
	FileID       int64
	File         string
	Line         int
	Via          kb.Via
	// Relation is the id of the relation that the line is evidence of. It is 0 for a line that gives none.
	Relation int64
}

// sitesOf gives the certain rows of the view v_site for the entities ?1. A resemblance and an implicit load have none.
var sitesOf = sqlNames.Replace(`WITH wanted AS (SELECT value FROM json_each(?1))
	SELECT x.dst, x.src, f.id, f.path, l.value, x.via, x.relation FROM (
		SELECT r.dst_entity_id AS dst, r.src_entity_id AS src, s.file_id, r.lines, r.via, r.id AS relation
		FROM relation r CROSS JOIN entity s ON s.id = r.src_entity_id
		WHERE r.dst_entity_id IN wanted AND r.relation_type_id <> {renamed_to} AND r.via NOT IN ('name', 'load')
		UNION ALL
		SELECT dst_entity_id, src_entity_id, file_id, lines, via, 0 FROM site WHERE dst_entity_id IN wanted
	) x CROSS JOIN file f ON f.id = x.file_id CROSS JOIN json_each(x.lines) l
	ORDER BY f.path, l.value, x.via, x.dst, x.src, x.relation`)

// Sites returns the sites of some live entities, in the order of their files and lines.
// A line comes once for each way in which it names one of them.
func (r *Reader) Sites(entities []int64) []Site {
	return collect(r.c, sitesOf, func(s row) Site {
		return Site{
			Entity:   s.ColumnInt64(0),
			User:     s.ColumnInt64(1),
			FileID:   s.ColumnInt64(2),
			File:     s.ColumnText(3),
			Line:     s.ColumnInt(4),
			Via:      kb.Via(s.ColumnText(5)),
			Relation: s.ColumnInt64(6),
		}
	}, toJSON(entities))
}

// Naming is a use in a file, with the lines that have it.
type Naming struct {
	Entity int64
	// Written is how the first of the lines spells it, if that is not the entity's name.
	Written string
	Lines   []int
}

// NamingsIn returns what the lines of a file are known to name.
func (r *Reader) NamingsIn(file int64) []Naming {
	const query = `SELECT r.dst_entity_id, r.written, r.lines FROM entity s CROSS JOIN relation r ON r.src_entity_id = s.id
		WHERE s.file_id = ?1 AND NOT s.is_deleted AND r.via NOT IN ('name', 'load', 'overrides', 'declares')
		UNION ALL SELECT dst_entity_id, NULL, lines FROM site WHERE file_id = ?1`
	return collect(r.c, query, func(s row) Naming {
		return Naming{Entity: s.ColumnInt64(0), Written: s.ColumnText(1), Lines: parseLines(s.ColumnText(2))}
	}, file)
}

// Lines returns every line of a relation, in order. They are in the file of its source.
func (r *Reader) Lines(relation int64) []int {
	return parseLines(r.c.text(`SELECT lines FROM relation WHERE id = ?`, relation))
}

// SiteDraft holds the lines where Src names Dst in one way, without a relation.
type SiteDraft struct {
	Src, Dst string
	Via      kb.Via
	Lines    []int
}

// putSites replaces the sites of a file. It leaves out those whose target no file declares, and returns those keys.
// An external package is among them, because whether it is live depends on the order in which files are linked.
func (t *Tx) putSites(file int64, sites []SiteDraft) (missing []string) {
	if !t.blank[file] {
		t.c.exec(`DELETE FROM site WHERE file_id = ?`, file)
	}
	for i, s := range sites {
		if !t.Declared(s.Dst) {
			missing = append(missing, s.Dst)
		} else if t.Declared(s.Src) {
			t.c.add(siteRows, file, i, t.ref(s.Src).id, t.ref(s.Dst).id, string(s.Via), linesJSON(s.Lines))
		}
	}
	return missing
}
