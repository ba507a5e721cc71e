package db

import (
	"errors"
	"time"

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
	t.purged = true
	t.c.script(`CREATE TEMP TABLE forgotten (id INTEGER PRIMARY KEY); CREATE TEMP TABLE purged (id INTEGER PRIMARY KEY)`)
	t.c.exec(`WITH RECURSIVE earlier (file) AS (
			SELECT value FROM json_each(?1)
			UNION SELECT s.file_id FROM earlier CROSS JOIN entity d ON d.file_id = earlier.file
				CROSS JOIN relation r ON r.dst_entity_id = d.id CROSS JOIN entity s ON s.id = r.src_entity_id
				WHERE r.relation_type_id = ?2 AND d.is_deleted
		) INSERT INTO forgotten SELECT e.id FROM earlier CROSS JOIN entity e ON e.file_id = earlier.file WHERE e.is_deleted`,
		idsOf(files), renamedTo)
	t.c.exec(`INSERT INTO purged SELECT id FROM entity WHERE id IN forgotten AND entity_type_id NOT IN (?, ?)`,
		idOf(kb.EntityTypes, kb.Module), idOf(kb.EntityTypes, kb.Document))
	// An entity that was purged earlier has left only events, whose keys begin with its path.
	t.c.exec(`DELETE FROM event WHERE entity_id IN purged
		OR substr(purged_key, instr(purged_key, ':'), instr(purged_key, '#') - instr(purged_key, ':')) IN (
			SELECT substr(entity_key, instr(entity_key, ':')) FROM entity WHERE id IN forgotten AND id NOT IN purged
		) AND instr(purged_key, '#')`)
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

// Purge removes for good the entities deleted before a time, with their sources, facts and
// renames, and returns how many there were. Their events stay.
// When the transaction ends, the bytes of every row that was ever deleted leave the file and its log.
func (t *Tx) Purge(before time.Time) int {
	t.scrubOwed = true
	count := t.purge(`is_deleted AND updated_at <= ?`, before)
	t.c.exec(`DELETE FROM prior WHERE run_id IN (SELECT id FROM sync_run WHERE started_at <= ?)`, Timestamp(before))
	t.c.exec(
		`DELETE FROM validation WHERE created_at <= ? AND rule_name NOT IN (SELECT name FROM entity WHERE entity_type_id = ?)`,
		Timestamp(before),
		idOf(kb.EntityTypes, kb.Rule),
	)
	return count
}

// expired selects the tombstones from before a time. Those of a file stay for as long as code still names one of them.
const expired = `is_deleted AND updated_at <= ? AND coalesce(file_id, 0) NOT IN (
	SELECT g.file_id FROM unresolved u JOIN entity g ON g.id = u.ghost_id WHERE u.ghost_id IS NOT NULL AND g.file_id IS NOT NULL)`

// expire looks for tombstones once a day, since each purge reads whole tables.
func (t *Tx) expire(before time.Time) {
	day := before.Truncate(24 * time.Hour)
	if t.c.int(`SELECT EXISTS (SELECT 1 FROM entity WHERE `+expired+`)`, Timestamp(day)) == 1 {
		t.purge(expired, day)
	}
}

func (t *Tx) purge(where string, before time.Time) int {
	t.purged = true
	t.flushWords()
	t.c.script(`CREATE TEMP TABLE purged (id INTEGER PRIMARY KEY)`)
	count := t.c.exec(`INSERT INTO purged SELECT id FROM entity WHERE `+where, Timestamp(before))
	t.removePurged()
	t.DropUnusedVectors()
	t.c.exec(`DELETE FROM file WHERE status = 'deleted' AND checked_ns <= ? AND id NOT IN unlinked
		AND id NOT IN (SELECT file_id FROM span) AND id NOT IN (SELECT file_id FROM entity WHERE file_id IS NOT NULL)
		AND id NOT IN (SELECT file_id FROM own_fact WHERE file_id IS NOT NULL)`, before.UnixNano())
	clear(t.known)
	return count
}

// hasRemains is a setting that says that the bytes of purged rows may still be in the file.
const hasRemains = "has_remains"

// removePurged deletes the entities in the temporary table purged, and drops that.
func (t *Tx) removePurged() {
	t.c.setSetting(hasRemains, 1)
	t.c.script(`
		UPDATE event SET purged_key = (SELECT entity_key FROM entity WHERE id = entity_id) WHERE entity_id IN purged;
		DELETE FROM own_fact WHERE entity_id IN purged;
		DELETE FROM prior WHERE entity_id IN purged;
		DELETE FROM relation WHERE src_entity_id IN purged OR dst_entity_id IN purged;
		DELETE FROM site WHERE src_entity_id IN purged OR dst_entity_id IN purged;
		DELETE FROM span WHERE entity_id IN purged;
		DELETE FROM entity_fts WHERE rowid IN purged;
		UPDATE unresolved SET ghost_id = NULL WHERE ghost_id IN purged;
		UPDATE entity SET parent_id = NULL WHERE parent_id IN purged;
		DELETE FROM entity WHERE id IN purged;
		DROP TABLE purged`)
}

var errLogInUse = errors.New(
	"the rows are removed, but another program is reading the database, so their bytes may still be " +
		"in its log; end that program, and purge again",
)

// scrub writes the file anew from its rows. Deleted rows would otherwise stay in free pages, in the
// unmerged parts of the search index, and in the log.
func scrub(c *conn) {
	c.script(`INSERT INTO entity_fts (entity_fts) VALUES ('rebuild')`)
	vacuum(c)
	if c.int(`PRAGMA wal_checkpoint(TRUNCATE)`) != 0 || errors.Is(c.err, sqlite3.BUSY) {
		c.err = errLogInUse
	}
}

// vacuum makes its copy on disk, as that may be larger than a connection's memory.
func vacuum(c *conn) {
	c.exec(`DELETE FROM meta WHERE key = ?`, hasRemains)
	c.script(`PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY`)
}

// compact writes the file anew without the words of deleted rows. What was committed is safe if that fails,
// as on a full disk, and a later run tries again.
func compact(c *conn) {
	if c.err == nil {
		c.script(`INSERT INTO entity_fts (entity_fts) VALUES ('optimize')`)
		vacuum(c)
		if !IsCorrupt(c.err) {
			c.err = nil
		}
	}
}

// isMostlyFree reports whether a quarter of the file is unused. Compacting then costs about as much as freeing that did.
func isMostlyFree(c *conn) bool {
	const fewPages = 256
	free := c.int(`PRAGMA freelist_count`)
	return free > fewPages && 4*free > c.int(`PRAGMA page_count`)
}
