package db

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/disk"
)

// Seed is the database of another worktree.
type Seed struct {
	Path string
	// Workspace is the id that it has if it was made there, and did not come with the repository.
	Workspace string
	// Fits reports whether the rows of a fingerprint are those that this program would derive.
	Fits func(fingerprint string) bool
}

var errUnfit = errors.New("the database is busy, damaged, or of another build")

// seed replaces a new and empty file by a copy of the first seed that will do, if there is one.
func (d *DB) seed(fresh string) {
	if d.options.Seeds == nil {
		return
	}
	copied := fresh + "-seed"
	remove := func() { removeAll(copied, copied+"-wal", copied+"-shm", copied+"-journal") }
	defer remove()
	for _, s := range d.options.Seeds() {
		remove()
		if s.copyTo(copied, fresh) == nil && disown(copied, journalFor(filepath.Dir(fresh))) == nil &&
			disk.Rename(copied, fresh) == nil {
			return
		}
	}
}

func (s Seed) copyTo(path, fresh string) error {
	if _, err := os.Lstat(s.Path); err != nil {
		return err
	}
	if s.isBusy() {
		return errUnfit
	}
	sibling, err := Open(Options{Path: s.Path, ReadOnly: true, Owned: true, onlyCurrent: true})
	if err != nil {
		return err
	}
	defer func() { _ = sibling.Close() }() // it was only read
	schema, err := definitionsIn(fresh)
	if err != nil {
		return err
	}
	return sibling.Read(context.Background(), "", func(r *Reader) error {
		state := r.State()
		if state.ScanOwed || !s.Fits(state.Fingerprint) || r.workspace != s.Workspace || r.c.text(definitions) != schema {
			return errUnfit
		}
		checked := make(chan error)
		go func() { checked <- sibling.Read(context.Background(), "", refuseDamage) }()
		return errors.Join(r.CopyTo(path), <-checked)
	})
}

func (s Seed) isBusy() bool {
	lock := disk.NewLock(s.Path + "-sync.lock")
	defer func() { _ = lock.Close() }()
	isFree, _ := lock.TryLock()
	return !isFree
}

// refuseDamage has SQLite read every page of each table and index. Its own check, which also reads each row, takes longer
// than all the rest of a new worktree's index. Damage inside a row is met later, and then the file is rebuilt.
func refuseDamage(r *Reader) error {
	r.c.script(`PRAGMA cell_size_check = ON`)
	const counts = `SELECT iif(type = 'table', format('SELECT count(*) FROM "%w" NOT INDEXED', name),
			format('SELECT count(1) FROM "%w" INDEXED BY "%w"', tbl_name, name))
		FROM sqlite_schema WHERE rootpage > 0 AND (type = 'table' OR NOT instr(coalesce(sql, ''), ' WHERE '))`
	r.c.script(strings.Join(collect(r.c, counts, firstText), ";"))
	return r.Err()
}

// definitions tell a file to which somebody has added a table or a trigger.
const definitions = `SELECT group_concat(sql) FROM (SELECT sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*' ORDER BY name)`

func definitionsIn(path string) (string, error) {
	c, err := connect(path, "mode=ro&immutable=1")
	if err != nil {
		return "", err
	}
	return c.text(definitions), errors.Join(c.rollback(), c.close())
}

// seeded is a setting that says that the rows are still those of another worktree.
const seeded = "seeded"

// disown takes the history and the workspace out of a copy. No question finds its rows until they are adopted.
func disown(path, journal string) error {
	c, err := connect(path, "mode=rw")
	if err != nil {
		return err
	}
	c.script(`PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN`)
	if c.int(`SELECT EXISTS (SELECT 1 FROM event WHERE purged_key NOT NULL)`) == 1 {
		c.setSetting(hasRemains, 1)
	}
	c.script(
		`DELETE FROM workspace; DELETE FROM sync_run; DELETE FROM sqlite_sequence; DELETE FROM event; DELETE FROM prior;
		DELETE FROM snapshot; DELETE FROM validation; DELETE FROM document_read; DELETE FROM dirty`,
	)
	c.setSetting(seeded, 1)
	c.setSetting("scan_owed", true)
	c.script(`COMMIT; PRAGMA journal_mode = ` + journal)
	return errors.Join(c.rollback(), c.close())
}

// IsSeeded reports whether the rows are still those of another worktree.
func (t *Tx) IsSeeded() bool { return t.c.setting(seeded) != "" }

// Adopt makes them this workspace's, as of the present run. That must not commit before FinishAdoption.
func (t *Tx) Adopt() {
	t.adopts = true
	t.sizeCache(int(t.c.int(`SELECT count(*) FROM file`)), true)
	// A file that failed there keeps facts of an earlier version, which a first index here would not have.
	t.c.exec(
		`UPDATE OR FAIL file SET workspace_id = ?, content_hash = iif(status = 'failed', NULL, content_hash)`,
		t.workspace,
	)
	t.c.exec(
		`UPDATE OR FAIL entity SET workspace_id = ?1, last_seen_run = ?2, created_at = ?3, updated_at = ?3`,
		t.workspace,
		t.run,
		t.now,
	)
	t.c.exec(`UPDATE entity SET meta = nullif(json_remove(meta, '$.aliases'), '{}') WHERE instr(meta, '"aliases"')`)
	t.c.exec(`UPDATE unresolved SET missing_run = ? WHERE missing_run IS NOT NULL`, t.run)
}

// FinishAdoption leaves the tombstones and the history of a first index: none, and an event for each entity.
// If the sibling knew files that are not in this graph, the file is then written anew, so that no byte of them stays.
func (t *Tx) FinishAdoption() {
	t.dropUnusedExternals()
	t.compactOwed = t.c.setting(hasRemains) != "" || t.c.int(`SELECT EXISTS (SELECT 1 FROM file WHERE status = 'deleted'
		OR status = 'skipped' AND id IN (SELECT file_id FROM entity WHERE is_deleted))`) == 1
	if t.compactOwed || t.c.int(`SELECT EXISTS (SELECT 1 FROM entity WHERE is_deleted)`) == 1 {
		t.purge(`is_deleted AND updated_at <= ?`, time.Now())
	}
	t.c.exec(
		`INSERT INTO event SELECT NULL, ?, id, NULL, 'created', NULL, content_hash, ? FROM entity ORDER BY id`,
		t.run,
		t.now,
	)
	t.c.exec(`DELETE FROM meta WHERE key = ?`, seeded)
	t.adopts = false
}
