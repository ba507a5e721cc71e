package db

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
)

// The aspects of the table prior.
const (
	priorShape     = "shape"
	priorUse       = "use"
	priorRule      = "rule"
	priorRoutes    = "routes"
	priorEntries   = "entries"
	priorReexports = "reexports"
)

// baselineRun is the setting with the last run that derived everything.
const baselineRun = "baseline_run"

// Shape is what others can tell of an entity without reading what it contains.
type Shape struct {
	Signature string `json:"signature,omitempty"`
	Exported  bool   `json:"exported,omitempty"`
	OwnHash   uint32 `json:"ownHash,omitempty"`
}

// BeginBaseline says that the run is a first index, or derives everything again. No change is sought before its end.
func (t *Tx) BeginBaseline() { t.isBaseline = true }

func (t *Tx) keep(file int64, aspect string, entity int64, value any) {
	if !t.isBaseline {
		t.c.exec(`INSERT INTO prior VALUES (?, ?, ?, ?, ?)`, t.run, file, aspect, idOrNull(entity), toJSON(value))
	}
}

// ShapeOf returns that of an entity as it is, or as it was when it was deleted.
func (r *Reader) ShapeOf(entity int64) (shape Shape) {
	const query = `SELECT traits, own_hash,
		(SELECT payload_text FROM own_fact WHERE entity_id = ?1 AND fact_type_id = ?2 ORDER BY fact_key) FROM entity WHERE id = ?1`
	r.c.each(query, func(s row) {
		shape.Exported = kb.Traits(s.ColumnInt(0)).Has(kb.Exported)
		shape.OwnHash = uint32(s.ColumnInt64(1))
		shape.Signature = s.ColumnText(2)
	}, entity, idOf(kb.FactTypes, kb.Signature))
	return shape
}

// keepShape is called before a draft is written over an entity.
func (t *Tx) keepShape(entity, file int64, d *Draft) {
	if t.isBaseline {
		return
	}
	now := Shape{Exported: d.Traits.Has(kb.Exported), OwnHash: d.OwnHash}
	if i := slices.IndexFunc(d.Facts, func(f FactDraft) bool { return f.Type == kb.Signature }); i >= 0 {
		now.Signature = d.Facts[i].Text
	}
	if was := t.ShapeOf(entity); was != now {
		t.keep(file, priorShape, entity, was)
	}
}

// keepLinks is called when an entity is deleted, while it still has its relations.
func (t *Tx) keepLinks(entity int64) {
	if t.isBaseline {
		return
	}
	t.c.exec(`INSERT INTO prior SELECT ?1, s.file_id, ?2, s.id, ?3 FROM entity s WHERE NOT s.is_deleted AND s.id IN (
		SELECT src_entity_id FROM relation WHERE dst_entity_id = ?3 UNION SELECT src_entity_id FROM site WHERE dst_entity_id = ?3)`,
		t.run, priorUse, entity)
	t.c.exec(`INSERT INTO prior SELECT ?1, s.file_id, ?2, s.id, d.id FROM relation r
		CROSS JOIN entity s ON s.id = r.src_entity_id CROSS JOIN entity d ON d.id = r.dst_entity_id
		WHERE r.src_entity_id = ?3 AND r.strength_type_id <= 2 AND d.entity_type_id IN (?4, ?5)`,
		t.run, priorRule, entity, idOf(kb.EntityTypes, kb.Spec), idOf(kb.EntityTypes, kb.Rule))
}

// keepLinksOfDying is keepLinks for the entities in the temporary table dying.
func (t *Tx) keepLinksOfDying() {
	if t.isBaseline {
		return
	}
	t.c.exec(`INSERT INTO prior SELECT ?1, s.file_id, ?2, s.id, u.dst_entity_id FROM (
			SELECT src_entity_id, dst_entity_id FROM relation WHERE dst_entity_id IN dying AND +src_entity_id NOT IN dying
			UNION SELECT src_entity_id, dst_entity_id FROM site WHERE dst_entity_id IN dying AND src_entity_id NOT IN dying
		) u CROSS JOIN entity s ON s.id = u.src_entity_id WHERE NOT s.is_deleted`, t.run, priorUse)
	t.c.exec(`INSERT INTO prior SELECT ?1, s.file_id, ?2, s.id, d.id FROM entity d
		CROSS JOIN relation r ON r.dst_entity_id = d.id CROSS JOIN entity s ON s.id = r.src_entity_id
		WHERE d.entity_type_id IN (?3, ?4) AND r.strength_type_id <= 2 AND +r.src_entity_id IN dying`,
		t.run, priorRule, idOf(kb.EntityTypes, kb.Spec), idOf(kb.EntityTypes, kb.Rule))
}

// keepLost is called with the relations that a file had, and the keys of those among them that it has lost.
func (t *Tx) keepLost(file int64, stored []storedRelation, lost map[relationKey]*storedRelation, now []RelationDraft) {
	if t.isBaseline {
		return
	}
	reexported := map[int64]bool{}
	isSame := true
	for _, r := range stored {
		if r.via == string(kb.ViaReexport) {
			reexported[r.dst] = true
			isSame = isSame && lost[r.relationKey] == nil
		} else if lost[r.relationKey] != nil && !r.dstGone && !r.dstExternal {
			t.keep(file, priorUse, r.src, r.dst)
		}
	}
	isNew := func(d RelationDraft) bool { return d.Via == kb.ViaReexport && !reexported[t.ref(d.Dst).id] }
	if !isSame || slices.ContainsFunc(now, isNew) {
		t.keep(file, priorReexports, 0, slices.Sorted(maps.Keys(reexported)))
	}
}

// keepEntries is called before a file's entry points are replaced.
func (t *Tx) keepEntries(file int64, points []EntryPoint) {
	if t.isBaseline {
		return
	}
	var stored []EntryPoint
	if !t.blank[file] {
		stored = t.entriesOf(`file_id = ?`, file)
	}
	isNew := func(p EntryPoint) bool {
		_, had := slices.BinarySearchFunc(stored, p, compareEntries)
		return !had
	}
	if len(stored) != len(points) || slices.ContainsFunc(points, isNew) {
		t.keep(file, priorEntries, 0, stored)
	}
}

func compareEntries(a, b EntryPoint) int {
	return cmp.Or(strings.Compare(a.Key, b.Key), cmp.Compare(a.Extent, b.Extent), strings.Compare(a.Reason, b.Reason))
}

func (r *Reader) entriesOf(where string, arg any) []EntryPoint {
	return collect(
		r.c,
		`SELECT entity_key, reason, extent FROM entry_point WHERE `+where+` ORDER BY 1, 3`,
		func(s row) EntryPoint {
			return EntryPoint{Key: s.ColumnText(0), Reason: s.ColumnText(1), Extent: kb.Extent(s.ColumnText(2))}
		},
		arg,
	)
}

// Baseline returns the earliest run after which changes are known.
func (r *Reader) Baseline() int64 {
	return r.c.int(`SELECT coalesce((SELECT value FROM meta WHERE key = ?), (SELECT max(id) FROM sync_run))`, baselineRun)
}

// RunBefore returns the last run that began before a time, or 0.
func (r *Reader) RunBefore(at time.Time) int64 {
	return r.c.int(`SELECT max(id) FROM sync_run WHERE workspace_id = ? AND started_at < ?`, r.workspace, Timestamp(at))
}

// EndOfRun returns when a run was over.
func (r *Reader) EndOfRun(run int64) string {
	return r.c.text(`SELECT coalesce(finished_at, started_at) FROM sync_run WHERE id = ?`, run)
}

// LastRunOn returns the last run that took in a file, or 0.
func (r *Reader) LastRunOn(path string) int64 {
	file, _ := r.File(path)
	if file.IsPresent() {
		return r.c.int(`SELECT max(last_seen_run) FROM entity WHERE file_id = ?`, file.ID)
	}
	return r.c.int(`SELECT max(run_id) FROM event WHERE id IN (`+eventsOfKeys+`) AND run_id > ?2`,
		toJSON([]string{kb.ModuleKey(path)}), r.Baseline())
}

// Past is the graph at the end of a run, as far as it differs from now.
type Past struct {
	r   *Reader
	Run int64
	// Hashes has the content hash of each entity with a later event. It is empty for one that was not there.
	Hashes map[int64]string
	Shapes map[int64]Shape
	// Users has, by entity, those that have stopped using it, as all do when it is deleted.
	Users map[int64][]int64
	// Answered has, by deleted entity, the specs and rules that it implemented or tested.
	Answered map[int64][]int64
	// Reexports has, by the path of a file where that has changed, what it exported again.
	Reexports map[string][]int64
	routes    map[string][]route.Route
	entries   map[int64][]EntryPoint
}

// PastAt reads what the runs after one have replaced.
func (r *Reader) PastAt(run int64) *Past {
	p := &Past{
		r: r, Run: run, Hashes: map[int64]string{}, Shapes: map[int64]Shape{}, Users: map[int64][]int64{},
		Answered: map[int64][]int64{}, Reexports: map[string][]int64{},
		routes: map[string][]route.Route{}, entries: map[int64][]EntryPoint{},
	}
	// The newest come first, so that the oldest value stays.
	r.c.each(
		`SELECT entity_id, iif(action = 'restored', '', prev_content_hash) FROM event WHERE run_id > ? ORDER BY id DESC`,
		func(s row) { p.Hashes[s.ColumnInt64(0)] = s.ColumnText(1) },
		run,
	)
	r.c.each(`SELECT aspect, entity_id, value, file_id, (SELECT path FROM file WHERE id = file_id)
		FROM prior WHERE run_id > ? ORDER BY rowid DESC`, func(s row) {
		switch entity, value := s.ColumnInt64(1), s.ColumnRawText(2); s.ColumnText(0) {
		case priorShape:
			p.Shapes[entity] = decoded[Shape](value)
		case priorUse:
			p.Users[decoded[int64](value)] = append(p.Users[decoded[int64](value)], entity)
		case priorRule:
			p.Answered[entity] = append(p.Answered[entity], decoded[int64](value))
		case priorReexports:
			p.Reexports[s.ColumnText(4)] = decoded[[]int64](value)
		case priorRoutes:
			p.routes[s.ColumnText(4)] = decoded[[]route.Route](value)
		case priorEntries:
			p.entries[s.ColumnInt64(3)] = decoded[[]EntryPoint](value)
		}
	}, run)
	return p
}

func decoded[T any](data []byte) (value T) {
	_ = json.Unmarshal(data, &value) // a damaged value is an empty one
	return value
}

// Routes returns those of the time, or nil if they were as they are.
func (p *Past) Routes() *route.Table {
	if len(p.routes) == 0 {
		return nil
	}
	all := slices.DeleteFunc(p.r.routes(), func(r route.Route) bool {
		_, changed := p.routes[r.File]
		return changed
	})
	for _, file := range slices.Sorted(maps.Keys(p.routes)) {
		all = append(all, p.routes[file]...)
	}
	return route.NewTable(all)
}

// EntryPoints returns those of the time and those of now, by their keys.
func (p *Past) EntryPoints() (then, now []EntryPoint) {
	then = p.r.entriesOf(
		`file_id NOT IN (SELECT value FROM json_each(?))`,
		toJSON(append([]int64{}, slices.Collect(maps.Keys(p.entries))...)),
	)
	for _, points := range p.entries {
		then = append(then, points...)
	}
	return then, p.r.entriesOf(`?`, true)
}

// Hash returns the content hash of a live entity, and nothing for any other.
func (r *Reader) Hash(entity int64) string {
	return r.c.text(`SELECT content_hash FROM entity WHERE id = ? AND NOT is_deleted`, entity)
}

// Broken returns the references of code that name what the workspace lacks, or what has been deleted.
func (r *Reader) Broken() []Unresolved {
	return collect(r.c, selectUnresolved+`WHERE (u.file_id, u.ordinal) IN (
			SELECT file_id, ordinal FROM unresolved WHERE missing_run IS NOT NULL
			UNION SELECT file_id, ordinal FROM unresolved WHERE ghost_id IS NOT NULL
		) AND u.fault IS NULL AND +f.workspace_id = ? ORDER BY f.path, u.ordinal`, scanUnresolved, r.workspace)
}

// Unserved returns the requests that lead to no route.
func (r *Reader) Unserved() []Unresolved {
	return collect(r.c, selectUnresolved+`WHERE u.other_reason = ? ORDER BY f.path, u.ordinal`, scanUnresolved, kb.NoRoute)
}

// CopyTo writes the state that the reader sees to a new file.
func (r *Reader) CopyTo(path string) error {
	if err := createFile(path, ""); err != nil {
		return err
	}
	return r.c.sqlite.Backup("main", fileURI(path, "mode=rw&_pragma=synchronous(off)"))
}
