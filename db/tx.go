package db

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"time"
)

// Tx writes to the one workspace of a database. It is not safe for concurrent use. After an
// error its methods do nothing and return nothing; Commit and Write report that error.
type Tx struct {
	Reader
	run   int64
	now   string
	Stats Stats

	db       *DB
	aside    sync.WaitGroup
	next     counters
	known    map[string]entityRef // entities met in this run, by key
	words    []wordsUpdate
	wordSize int
	// unsettled holds shared entities whose contributions changed; unused, external packages that lost a user.
	unsettled, unused map[int64]bool
	// blank holds the files that this run added, for as long as they have no old rows to compare new ones with.
	blank        map[int64]bool
	buckets      map[int]bool
	flipped      []string
	moves        []move
	lacksIndexes bool
	filesSeen    int
	purged       bool
	// scrubOwed says that the bytes of deleted rows must not stay in the file.
	scrubOwed bool
	// compactOwed says so too, but is no error if that fails.
	compactOwed bool
	probed      bool
	// adopts says that the rows came from another worktree, so what the run does to them is no history.
	adopts bool
	// isBaseline says that the run derives everything, so what it replaces is no edit.
	isBaseline bool
	asked      [askedBuckets]*askedChange
	// former holds, by file, where the entities that this run deleted used to lead.
	former map[int64][]ghost
}

// Stats counts what a run did.
type Stats struct {
	FilesScanned     int `json:"filesScanned"`
	FilesExtracted   int `json:"filesExtracted"`
	FilesDeleted     int `json:"filesDeleted"`
	FilesLinked      int `json:"filesLinked"`
	EntitiesCreated  int `json:"entitiesCreated"`
	EntitiesUpdated  int `json:"entitiesUpdated"`
	EntitiesDeleted  int `json:"entitiesDeleted"`
	EntitiesRestored int `json:"entitiesRestored"`
	RelationsCreated int `json:"relationsCreated"`
	RelationsDeleted int `json:"relationsDeleted"`
}

// FileError is a file that a run could not take in whole. Path is empty when the run itself failed.
type FileError struct {
	Path  string `json:"path"`
	Error string `json:"error"`
}

// counters are the last ids given out. They are stored, so that no id is used twice.
type counters struct{ entity, fact, relation, span int64 }

// ErrMerged is returned by Write for a file that Merge made.
var ErrMerged = errors.New("this is a merged database, which is only read: use serve --read-only, or call")

// Write runs fn in a write transaction, and commits it unless fn or a statement fails.
// The caller makes sure that no other goroutine is writing.
func (d *DB) Write(ctx context.Context, fn func(*Tx) error) (err error) {
	if d.Merged() {
		return ErrMerged
	}
	if d.IsCopy() {
		return ErrCopy
	}
	c, giveBack, err := d.borrow(true)
	if err != nil {
		return fmt.Errorf("write database: %w", explain(err))
	}
	defer func() {
		if dbErr := giveBack(); dbErr != nil {
			err = failure(ctx, "write database "+d.options.Path, dbErr)
		}
	}()
	t := &Tx{
		Reader: Reader{c: c}, db: d, known: map[string]entityRef{},
		unsettled: map[int64]bool{}, unused: map[int64]bool{}, blank: map[int64]bool{}, buckets: map[int]bool{},
		former: map[int64][]ghost{},
	}
	defer t.aside.Wait()
	t.begin()
	t.workspace = c.text(`SELECT min(id) FROM workspace`)
	if err := fn(t); err != nil {
		return err
	}
	t.aside.Wait()
	t.commit()
	if t.scrubOwed {
		scrub(c)
	} else if t.compactOwed || t.run != 0 && isMostlyFree(c) {
		compact(c)
	}
	d.shrinkLog(c, t.compactOwed)
	return nil
}

// logLimit is the size that the write-ahead log returns to. It is checkpointed at half of that.
const logLimit, checkpointPages = 4 << 20, "256"

// shrinkLog empties a log that a large run, or readers who always overlap, have left long. SQLite
// alone would keep it until a later write. It waits briefly for readers, and else leaves it to the next run.
func (d *DB) shrinkLog(c *conn, always bool) {
	if info, err := os.Stat(d.options.Path + "-wal"); c.err == nil && err == nil && (always || info.Size() > logLimit) {
		c.fail(c.sqlite.BusyTimeout(250 * time.Millisecond))
		_ = c.sqlite.Exec("PRAGMA wal_checkpoint(TRUNCATE)") // what was committed is safe in the log either way
		c.fail(c.sqlite.BusyTimeout(busyTimeout))
	}
}

func (t *Tx) begin() {
	t.c.exec("BEGIN IMMEDIATE")
	t.now = Timestamp(time.Now())
	// The table has a say too, in case someone added a row by hand.
	last := func(setting, table string) int64 {
		return max(t.c.int(`SELECT value FROM meta WHERE key = ?`, setting), t.c.int(`SELECT max(id) FROM `+table))
	}
	t.next = counters{
		entity:   last("last_entity", "entity"),
		fact:     last("last_fact", "own_fact"),
		relation: last("last_relation", "relation"),
		span:     t.c.int(`SELECT coalesce((SELECT value FROM meta WHERE key = 'last_span'), (SELECT max(id) FROM span))`),
	}
	if t.next.relation == 0 {
		t.next.relation = firstRelationID()
	}
}

// firstRelationID starts a database's relation ids from the clock, at a rate that no run can outpace, so
// that an id which a client got before the database was rebuilt leads nowhere. It stays exact in JSON.
func firstRelationID() int64 {
	const aboveEveryFact = 1 << 32 // the view fact has both kinds of id
	return max(aboveEveryFact, time.Since(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)).Microseconds())
}

func (t *Tx) commit() {
	t.dropUnusedExternals()
	t.flushWords()
	t.flushAsked()
	if t.run != 0 {
		t.c.setSetting("last_entity", t.next.entity)
		t.c.setSetting("last_span", t.next.span)
		t.c.setSetting("last_fact", t.next.fact)
		t.c.setSetting("last_relation", t.next.relation)
	}
	if t.run != 0 || t.purged {
		t.c.setSetting("generation", rand.Int64()) // names this state, so that nothing cached of another is used
	}
	if t.probed {
		t.c.setSetting("probes", rand.Int64())
	}
	t.c.exec("COMMIT")
}

// Commit makes what was written so far visible and durable, and goes on in a new transaction.
func (t *Tx) Commit() error {
	t.commit()
	t.begin()
	return t.c.err
}

// BeginRun records the start of a run. The caller holds the sync lock, so any run still marked as running has died.
func (t *Tx) BeginRun(trigger string, started time.Time) {
	t.c.exec(
		`UPDATE sync_run SET status = 'failed', errors = '[{"path":"","error":"the process ended before the run did"}]'
		WHERE id = (SELECT max(id) FROM sync_run) AND status = 'running'`,
	)
	t.c.exec(`INSERT INTO sync_run (workspace_id, "trigger", status, started_at) VALUES (?, ?, 'running', ?)`,
		t.workspace, trigger, Timestamp(started))
	t.run = t.c.sqlite.LastInsertRowID()
}

// FinishRun records the end of the run and the snapshot that it leaves, and returns the run's id.
func (t *Tx) FinishRun(problems []FileError) int64 {
	t.dropUnusedExternals()
	t.recordValidations()
	t.recordSnapshot()
	if t.isBaseline {
		t.c.setSetting(baselineRun, t.run)
	}
	t.c.exec(`UPDATE sync_run SET status = 'completed', finished_at = ?, stats = ?, errors = ? WHERE id = ?`,
		Timestamp(time.Now()), toJSON(t.Stats), toJSON(append([]FileError{}, problems...)), t.run)
	return t.run
}

// RecordFailure records a run whose transaction was rolled back.
func (t *Tx) RecordFailure(trigger string, started time.Time, cause error) {
	errorsJSON := toJSON([]FileError{{Error: cause.Error()}})
	if t.c.exec(
		`UPDATE sync_run SET status = 'failed', finished_at = ?, errors = ? WHERE status = 'running' AND started_at = ?`,
		t.now,
		errorsJSON,
		Timestamp(started),
	) == 0 {
		t.c.exec(
			`INSERT INTO sync_run (workspace_id, "trigger", status, started_at, finished_at, errors) VALUES (?, ?, 'failed', ?, ?, ?)`,
			t.workspace,
			trigger,
			Timestamp(started),
			t.now,
			errorsJSON,
		)
	}
}

func (t *Tx) event(id int64, action, before, after string) {
	if !t.adopts {
		t.c.add(eventRows, t.run, id, action, orNull(before), orNull(after), t.now)
	}
}

// toJSON encodes values whose types cannot fail to encode.
func toJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func linesJSON(lines []int) string {
	var buffer [64]byte
	data := append(buffer[:0], '[')
	for i, line := range lines {
		if i > 0 {
			data = append(data, ',')
		}
		data = strconv.AppendInt(data, int64(line), 10)
	}
	return string(append(data, ']'))
}

func parseLines(data string) []int {
	var lines []int
	n := -1
	for _, c := range []byte(data) {
		if c >= '0' && c <= '9' {
			n = max(n, 0)*10 + int(c-'0')
		} else if n >= 0 {
			lines, n = append(lines, n), -1
		}
	}
	return lines
}
