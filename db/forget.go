package db

import (
	"errors"

	"github.com/ncruces/go-sqlite3"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// A tombstone that has forgotten its text has no summary. Every other entity has one, if only an empty one.

// FilesWithTombstones returns the files at or below a path that are out of the graph, but whose
// text is still in tombstones.
func (r *Reader) FilesWithTombstones(path string) []File {
	first, last := path, path+"0" // '0' is the character after '/'
	if path == "" {
		last = "\xff"
	}
	return collect(r.c, selectFile+`WHERE workspace_id = ? AND path >= ? AND path < ? AND status IN ('deleted', 'skipped')
		AND EXISTS (SELECT 1 FROM entity WHERE file_id = file.id AND is_deleted AND summary IS NOT NULL) ORDER BY path`,
		scanFile, r.workspace, first, last)
}

// ForgetText removes all that tombstones and events tell of the content of some files, under their earlier paths too.
// Names and headings are content, so only the tombstone of each file itself stays, empty, with its events.
func (t *Tx) ForgetText(files []File) {
	var ids []int64
	for _, f := range files {
		ids = append(ids, f.ID)
	}
	t.purged = true
	t.c.script(`CREATE TEMP TABLE forgotten (id INTEGER PRIMARY KEY); CREATE TEMP TABLE purged (id INTEGER PRIMARY KEY)`)
	t.c.exec(`WITH RECURSIVE earlier (file) AS (
			SELECT value FROM json_each(?1)
			UNION SELECT s.file_id FROM earlier CROSS JOIN entity d ON d.file_id = earlier.file
				CROSS JOIN relation r ON r.dst_entity_id = d.id CROSS JOIN entity s ON s.id = r.src_entity_id
				WHERE r.relation_type_id = ?2 AND d.is_deleted
		) INSERT INTO forgotten SELECT e.id FROM earlier CROSS JOIN entity e ON e.file_id = earlier.file WHERE e.is_deleted`,
		toJSON(ids), renamedTo)
	t.c.exec(`INSERT INTO purged SELECT id FROM entity WHERE id IN forgotten AND entity_type_id NOT IN (?, ?)`,
		idOf(kb.EntityTypes, kb.Module), idOf(kb.EntityTypes, kb.Document))
	// An entity that was purged earlier has left only events, whose keys begin with its path.
	t.c.exec(`DELETE FROM sync_event WHERE entity_id IN purged
		OR substr(entity_key, instr(entity_key, ':'), instr(entity_key, '#') - instr(entity_key, ':')) IN (
			SELECT substr(entity_key, instr(entity_key, ':')) FROM entity WHERE id IN forgotten AND id NOT IN purged
		) AND instr(entity_key, '#')`)
	t.c.exec(`DELETE FROM prior WHERE file_id IN (SELECT file_id FROM entity WHERE id IN forgotten)`)
	t.removePurged()
	t.c.script(`
		UPDATE entity SET name = (SELECT path FROM file WHERE id = file_id), summary = NULL, meta = NULL, details = NULL WHERE id IN forgotten;
		DELETE FROM own_fact WHERE entity_id IN forgotten;
		UPDATE entity_fts SET name = '', path = '', facts = '', body = '' WHERE rowid IN forgotten;
		DELETE FROM embedded WHERE entity_id IN forgotten;
		DROP TABLE forgotten`)
	t.DropUnusedVectors()
	clear(t.known)
	t.forgetErrorsOf(files)
}

// forgetErrorsOf drops the messages about some files from earlier runs, since a syntax error quotes its place.
func (t *Tx) forgetErrorsOf(files []File) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	t.c.exec(`WITH gone AS (SELECT value FROM json_each(?)) UPDATE sync_run
		SET errors = (SELECT json_group_array(json(value)) FROM json_each(errors) WHERE value ->> 'path' NOT IN gone)
		WHERE EXISTS (SELECT 1 FROM json_each(errors) WHERE value ->> 'path' IN gone)`, toJSON(paths))
}

var errLogInUse = errors.New(
	"the rows are removed, but another program is reading the database, so their bytes may still be " +
		"in its log; end that program, and purge again",
)

// scrub writes the file anew from its rows. Deleted rows would otherwise stay in free pages, in the
// unmerged parts of the search index, and in the log.
func scrub(c *conn) {
	// The copy that VACUUM makes may be larger than a connection's memory.
	c.script(
		`INSERT INTO entity_fts (entity_fts) VALUES ('rebuild'); PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY`,
	)
	if c.int(`PRAGMA wal_checkpoint(TRUNCATE)`) != 0 || errors.Is(c.err, sqlite3.BUSY) {
		c.err = errLogInUse
	}
}
