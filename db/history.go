package db

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Run is a row of sync_run.
type Run struct {
	ID                    int64
	Trigger, Status       string
	StartedAt, FinishedAt string
	// Error is the first of its errors.
	Error string
}

// LastRun returns the latest run with a status.
func (r *Reader) LastRun(status string) (run Run, ok bool) {
	r.c.each(
		`SELECT id, "trigger", status, started_at, finished_at, errors ->> '$[0].error' FROM sync_run WHERE workspace_id = ? AND status = ? ORDER BY id DESC LIMIT 1`,
		func(s row) {
			run = Run{
				ID:         s.ColumnInt64(0),
				Trigger:    s.ColumnText(1),
				Status:     s.ColumnText(2),
				StartedAt:  s.ColumnText(3),
				FinishedAt: s.ColumnText(4),
				Error:      s.ColumnText(5),
			}
			ok = true
		},
		r.workspace,
		status,
	)
	return run, ok
}

// FirstRunEnd returns when the oldest run that is remembered was completed.
func (r *Reader) FirstRunEnd() string {
	return r.c.text(
		`SELECT finished_at FROM sync_run WHERE workspace_id = ? AND status = 'completed' ORDER BY id LIMIT 1`,
		r.workspace,
	)
}

// Event is a row of the audit trail.
type Event struct {
	Run, Entity       int64
	Key, Action       string
	PrevHash, NewHash string
	At, Trigger       string
}

const selectEvent = `SELECT v.run_id, v.entity_id, v.entity_key, v.action, v.prev_content_hash, v.new_content_hash, v.created_at, u."trigger"
	FROM sync_event v JOIN sync_run u ON u.id = v.run_id `

func scanEvent(s row) Event {
	return Event{
		Run:      s.ColumnInt64(0),
		Entity:   s.ColumnInt64(1),
		Key:      s.ColumnText(2),
		Action:   s.ColumnText(3),
		PrevHash: s.ColumnText(4),
		NewHash:  s.ColumnText(5),
		At:       s.ColumnText(6),
		Trigger:  s.ColumnText(7),
	}
}

// EventsSince returns a page of the events at or after a time, the newest first, and how many there are.
func (r *Reader) EventsSince(since time.Time, offset, limit int) (events []Event, total int) {
	const where = `WHERE u.workspace_id = ?1 AND v.created_at >= ?2 AND v.run_id >=
		(SELECT min(id) FROM sync_run WHERE workspace_id = ?1 AND coalesce(finished_at, ?2) >= ?2) `
	at := Timestamp(since)
	total = int(r.c.int(`SELECT count(*) FROM event v JOIN sync_run u ON u.id = v.run_id `+where, r.workspace, at))
	return collect(
		r.c,
		selectEvent+where+`ORDER BY v.id DESC LIMIT ?3 OFFSET ?4`,
		scanEvent,
		r.workspace,
		at,
		limit,
		offset,
	), total
}

// eventsOfKeys selects the ids of the events of the keys ?1, without looking up the entity of each event.
const eventsOfKeys = `SELECT id FROM event WHERE purged_key IN (SELECT value FROM json_each(?1))
	OR entity_id IN (SELECT id FROM entity WHERE entity_key IN (SELECT value FROM json_each(?1)))`

// EventsOf returns the events of the given keys, the newest first. The keys need not have entities any more.
func (r *Reader) EventsOf(keys []string) []Event {
	return collect(
		r.c,
		selectEvent+`WHERE v.id IN (`+eventsOfKeys+`) AND u.workspace_id = ?2 ORDER BY v.id DESC`,
		scanEvent,
		toJSON(keys),
		r.workspace,
	)
}

// EachEventBetween visits the events of the runs after one up to another, the oldest first.
func (r *Reader) EachEventBetween(after, last int64, visit func(Event)) {
	r.c.each(selectEvent+`WHERE v.run_id > ? AND v.run_id <= ? AND u.workspace_id = ? ORDER BY v.id`,
		func(s row) { visit(scanEvent(s)) }, after, last, r.workspace)
}

// Hotspot is a live entity with how often it was updated and how many entities use it.
type Hotspot struct {
	Entity         int64
	Changes, Users int
}

// Hotspots returns the entities with at least so many updates and users, by the product of the two.
func (r *Reader) Hotspots(changes, users int) []Hotspot {
	return collect(r.c, `SELECT id, changes, users FROM (
			SELECT e.id, e.entity_key, u.changes,
				(SELECT count(DISTINCT src_entity_id) FROM relation WHERE dst_entity_id = e.id AND relation_type_id <> ?4) AS users
			FROM (SELECT entity_id, count(*) AS changes FROM event WHERE action = 'updated' GROUP BY 1 HAVING changes >= ?2) u
			JOIN entity e ON e.id = u.entity_id WHERE e.workspace_id = ?1 AND NOT e.is_deleted
		) WHERE users >= ?3 ORDER BY changes * users DESC, entity_key`,
		func(s row) Hotspot {
			return Hotspot{Entity: s.ColumnInt64(0), Changes: s.ColumnInt(1), Users: s.ColumnInt(2)}
		}, r.workspace, changes, users, renamedTo)
}

// ForgetHistory drops the runs that started before a time, with their events, snapshots and tombstones. The latest
// snapshot and its run stay whatever their age, and so do the events that lead from any kept snapshot to the next.
func (t *Tx) ForgetHistory(before time.Time) {
	defer t.expire(before)
	if t.c.text(`SELECT started_at FROM sync_run ORDER BY id LIMIT 1`) >= Timestamp(before) {
		return
	}
	first := t.c.int(
		`SELECT coalesce((SELECT id FROM sync_run WHERE started_at >= ? ORDER BY id LIMIT 1), ?)`,
		Timestamp(before),
		t.run,
	)
	latest, _ := t.LatestSnapshot()
	t.forgetValidations(before)
	t.c.exec(`DELETE FROM event WHERE run_id < ?`, first)
	t.c.exec(`DELETE FROM prior WHERE run_id < ?`, first)
	t.c.exec(`DELETE FROM snapshot WHERE run_id < ? AND run_id <> ?`, first, latest.ID)
	t.c.exec(`DELETE FROM sync_run WHERE id < ? AND id <> ?`, first, latest.ID)
}

// Reads returns how often a document has been read.
func (r *Reader) Reads(key string) int {
	return int(r.c.int(`SELECT reads FROM document_read WHERE workspace_id = ? AND entity_key = ?`, r.workspace, key))
}

// AddReads counts readings of a document.
func (t *Tx) AddReads(key string, reads int) {
	t.c.exec(
		`INSERT INTO document_read VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET reads = reads + ?3, last_read_at = ?4`,
		t.workspace,
		key,
		reads,
		t.now,
	)
}

// coveringLinks joins each live rule e with the code and tests s that a person or a diagnostic code links to it.
// The numbers are ids of the type tables: implements and tests, contract and implementation.
const coveringLinks = `FROM entity e CROSS JOIN relation r ON r.dst_entity_id = e.id CROSS JOIN entity s ON s.id = r.src_entity_id
	WHERE e.workspace_id = ?1 AND e.entity_key > 'rule:' AND e.entity_key < 'rule;' AND NOT e.is_deleted AND e.details ->> 'hash' IS NOT NULL
		AND r.relation_type_id IN (2, 3) AND r.strength_type_id <= 2`

// codeVersion names the version of the entity s. Format 1 knew only its content hash, whose rows are taken over.
const codeVersion = `coalesce(CAST(s.code_hash AS TEXT), s.content_hash)`

// recordValidations notes the present text of each rule for the versions of code that are new to it. Rows
// are keyed by content, so a flag survives a move of the code, and goes when either side is changed back.
func (t *Tx) recordValidations() {
	t.c.exec(
		`INSERT OR IGNORE INTO validation SELECT ?1, e.name, `+codeVersion+`, coalesce(
			(SELECT rule_hash FROM validation WHERE (workspace_id, rule_name, code_hash) = (?1, e.name, s.content_hash)),
			e.details ->> 'hash'), ?2 `+coveringLinks,
		t.workspace,
		t.now,
	)
}

// forgetValidations drops the old rows of versions that no code is at.
func (t *Tx) forgetValidations(before time.Time) {
	t.c.exec(
		`DELETE FROM validation WHERE created_at < ?2 AND (rule_name, code_hash) NOT IN (SELECT e.name, `+codeVersion+` `+coveringLinks+`)`,
		t.workspace,
		Timestamp(before),
	)
}

// RuleChangedSince reports whether a rule's text has changed since some code linked to it last did.
func (r *Reader) RuleChangedSince(code, rule int64) bool {
	return r.c.int(`SELECT v.rule_hash <> e.details ->> 'hash' FROM entity s, entity e, validation v
		WHERE s.id = ? AND e.id = ? AND (v.workspace_id, v.rule_name, v.code_hash) = (e.workspace_id, e.name, `+codeVersion+`)`, code, rule) == 1
}

// merkleBuckets is the fan-out of the tree over the files. A file's branch follows from its
// path alone, so an edit hashes one branch and the root, and equal files give equal hashes anywhere.
const merkleBuckets = 256

// Snapshot names the state that a run left.
type Snapshot struct {
	ID            int64  `json:"id"`
	StructureHash string `json:"structureHash"`
	DecisionHash  string `json:"decisionHash"`
	CompositeHash string `json:"compositeHash"`
	CreatedAt     string `json:"createdAt"`
}

// digest hashes the two text columns of a query's rows, and counts the rows.
func (c *conn) digest(sql string, args ...any) (hash string, rows int) {
	h := sha256.New()
	c.each(sql, func(s row) {
		for i := range 2 {
			h.Write(s.ColumnRawText(i))
			h.Write([]byte{0})
		}
		rows++
	}, args...)
	return hex.EncodeToString(h.Sum(nil)), rows
}

func (t *Tx) recordSnapshot() {
	// Only a run that was never cut short knows all the branches that changed.
	if t.State().ScanOwed {
		for bucket := range merkleBuckets {
			t.buckets[bucket] = true
		}
	}
	for bucket := range t.buckets {
		hash, files := t.c.digest(
			`SELECT path, content_hash FROM file WHERE bucket = ? AND status IN ('indexed', 'partial', 'failed') ORDER BY path`,
			bucket,
		)
		if files == 0 {
			t.c.exec(`DELETE FROM merkle WHERE bucket = ?`, bucket)
		} else {
			t.c.exec(`INSERT OR REPLACE INTO merkle VALUES (?, ?)`, bucket, hash)
		}
	}
	structure, _ := t.c.digest(`SELECT bucket, hash FROM merkle ORDER BY bucket`)
	decisions, _ := t.c.digest(`SELECT entity_key, content_hash FROM entity INDEXED BY entity_decision
		WHERE entity_type_id IN (8, 9) AND NOT is_deleted ORDER BY entity_key`)
	composite, _ := t.c.digest(`SELECT ?, ?`, structure, decisions)
	last, _ := t.LatestSnapshot()
	if last.CompositeHash != composite || t.c.int(`SELECT max(run_id) FROM event`) > last.ID {
		t.c.exec(`INSERT INTO snapshot VALUES (?, ?, ?, ?, ?, ?)`, t.run, t.workspace, structure, decisions, composite, t.now)
	}
}

const selectSnapshot = `SELECT run_id, structure_hash, decision_hash, composite_hash, created_at FROM snapshot WHERE workspace_id = ? ORDER BY run_id DESC`

func scanSnapshot(s row) Snapshot {
	return Snapshot{
		ID:            s.ColumnInt64(0),
		StructureHash: s.ColumnText(1),
		DecisionHash:  s.ColumnText(2),
		CompositeHash: s.ColumnText(3),
		CreatedAt:     s.ColumnText(4),
	}
}

// LatestSnapshot returns the state that the last completed run left.
func (r *Reader) LatestSnapshot() (snapshot Snapshot, ok bool) {
	r.c.each(selectSnapshot+` LIMIT 1`, func(s row) { snapshot, ok = scanSnapshot(s), true }, r.workspace)
	return snapshot, ok
}

// Snapshots lists the retained snapshots, the newest first.
func (r *Reader) Snapshots() []Snapshot {
	return collect(r.c, selectSnapshot, scanSnapshot, r.workspace)
}
