package db

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Draft is an entity as one file declares it.
type Draft struct {
	Key     string
	Type    kb.EntityType
	Name    string
	Parent  string // a key
	Summary string
	Meta    string // a JSON object, or empty
	Kind    kb.Kind
	Traits  kb.Traits
	Details kb.Details
	Line    int
	// Hash covers everything but positions, so a draft with the stored hash needs only those updated.
	Hash string
	// OwnHash covers its code outside the entities that it contains. It is 0 if there are none.
	OwnHash uint32
	// CodeHash leaves out layout and comments. It is 0 unless the entity may cite a rule.
	CodeHash   uint32
	SourceKind kb.SourceKind
	Sources    []Span
	Facts      []FactDraft
	Words      Words
	Hints      kb.Hints
	// Shared says that the key names no file, so that other files may declare it too.
	Shared bool
}

func (d *Draft) detailsJSON() orNull {
	if d.Details.IsZero() {
		return ""
	}
	return orNull(toJSON(d.Details))
}

// Span is where a declaration is in its file.
type Span struct{ Start, End, FirstLine, LastLine int }

// FactDraft is a fact as a parser gave it.
type FactDraft struct {
	Type                kb.FactType
	Key, Text, JSON     string
	Hash                string
	FirstLine, LastLine int
}

// Words are the columns of entity_fts.
type Words struct{ Name, Path, Facts, Body string }

type wordsUpdate struct {
	id      int64
	words   Words
	replace bool
}

// entityRef is what the writer needs to know of a stored entity. The zero value is no entity.
type entityRef struct {
	id, file int64
	name     string
	live     bool
}

type storedEntity struct {
	entityRef
	key, hash string
	parent    int64
	hints     kb.Hints
	shared    bool
	// spans is how many it has in its own file.
	spans int
}

const selectStored = `SELECT id, file_id, is_deleted, entity_key, content_hash, parent_id, hints,
	EXISTS (SELECT 1 FROM contribution WHERE entity_id = entity.id), name,
	(SELECT count(*) FROM span WHERE entity_id = entity.id AND file_id = entity.file_id) FROM entity `

func scanStored(s row) storedEntity {
	return storedEntity{
		entityRef: entityRef{id: s.ColumnInt64(0), file: s.ColumnInt64(1), live: !s.ColumnBool(2), name: s.ColumnText(8)},
		key:       s.ColumnText(3),
		hash:      s.ColumnText(4),
		parent:    s.ColumnInt64(5),
		hints:     kb.Hints(s.ColumnInt64(6)),
		shared:    s.ColumnBool(7),
		spans:     s.ColumnInt(9),
	}
}

func (t *Tx) stored(id int64) (e storedEntity) {
	t.c.each(selectStored+`WHERE id = ?`, func(s row) { e = scanStored(s) }, id)
	return e
}

func (t *Tx) ref(key string) entityRef {
	ref, ok := t.known[key]
	if !ok && key != "" {
		t.c.each(`SELECT id, file_id, is_deleted, name FROM entity WHERE workspace_id = ? AND entity_key = ?`, func(s row) {
			ref = entityRef{id: s.ColumnInt64(0), file: s.ColumnInt64(1), live: !s.ColumnBool(2), name: s.ColumnText(3)}
		}, t.workspace, key)
		t.known[key] = ref
	}
	return ref
}

// Declared reports whether some file declares a live entity with this key.
func (t *Tx) Declared(key string) bool {
	ref := t.ref(key)
	return ref.live && ref.file != 0
}

// PutEntities makes drafts the entities of a file: new ones are created or restored, changed ones
// updated, and the rest tombstoned. With rewrite, stored rows are replaced even where the hash is the same.
func (t *Tx) PutEntities(file File, drafts []Draft, rewrite bool) {
	t.countFile()
	old := map[string]storedEntity{}
	var withdrawn map[string]Draft
	if !t.blank[file.ID] {
		t.c.each(selectStored+`WHERE file_id = ? AND NOT `+isDerived, func(s row) {
			if e := scanStored(s); !e.shared {
				old[e.key] = e
			}
		}, file.ID)
		withdrawn = t.withdraw(file.ID)
	}
	var added []*Draft
	for i := range drafts {
		d := &drafts[i]
		stored, exists := old[d.Key]
		delete(old, d.Key)
		switch {
		case d.Shared:
			if _, had := withdrawn[d.Key]; !had {
				added = append(added, d)
			}
			delete(withdrawn, d.Key)
			t.contribute(file, d)
		case exists:
			t.update(stored, file, d, rewrite)
			t.putSources(stored.id, file, d, stored.spans)
		default:
			t.insertSources(t.insert(file, d), file, d, 0)
		}
	}
	t.noteRekeyed(withdrawn, added)
	var gone []storedEntity
	for _, e := range old {
		if e.live {
			gone = append(gone, e)
		}
	}
	slices.SortFunc(gone, func(a, b storedEntity) int { return cmp.Compare(a.key, b.key) })
	for _, e := range gone {
		t.tombstone(e)
	}
}

func (t *Tx) insert(file File, d *Draft) int64 {
	t.next.entity++
	id := t.next.entity
	t.c.add(
		entityRows,
		id,
		t.workspace,
		d.Key,
		idOf(kb.EntityTypes, d.Type),
		d.Name,
		idOrNull(t.ref(d.Parent).id),
		idOrNull(file.ID),
		idOrNull(d.Line),
		d.Summary,
		orNull(d.Meta),
		orNull(d.Kind),
		int(d.Traits),
		d.detailsJSON(),
		d.Hash,
		int(d.Hints),
		t.run,
		t.now,
		t.now,
		idOrNull(int64(d.OwnHash)),
		idOrNull(int64(d.CodeHash)),
	)
	for _, fact := range d.Facts {
		t.insertFact(id, file.ID, fact)
	}
	t.putWords(id, d.Words, false)
	t.event(id, "created", "", d.Hash)
	t.Stats.EntitiesCreated++
	t.known[d.Key] = entityRef{id: id, file: file.ID, name: d.Name, live: true}
	t.flipped = append(t.flipped, d.Key)
	return id
}

// update writes a draft over a stored entity, live or not, except for its sources.
func (t *Tx) update(old storedEntity, file File, d *Draft, rewrite bool) {
	changed := !old.live || old.hash != d.Hash
	if changed {
		t.keepShape(old.id, file.ID, d)
	}
	t.c.exec(`UPDATE OR FAIL entity SET line = ?, last_seen_run = ? WHERE id = ?`, idOrNull(d.Line), t.run, old.id)
	if d.Hints != old.hints { // naming the column would rewrite its index
		t.c.exec(`UPDATE entity SET hints = ? WHERE id = ?`, int(d.Hints), old.id)
	}
	// The parent of a module or document is its package, which linking sets.
	if parent := t.ref(d.Parent).id; parent != old.parent && d.Type != kb.Module && d.Type != kb.Document {
		t.c.exec(`UPDATE entity SET parent_id = ? WHERE id = ?`, idOrNull(parent), old.id)
	}
	if d.Name != old.name {
		t.keepWritten(old.id, old.name)
	}
	if changed || rewrite || old.file != file.ID || d.Name != old.name {
		t.c.exec(
			`UPDATE entity SET entity_type_id = ?1, name = ?2, file_id = ?3, summary = ?4, content_hash = ?5, is_deleted = 0,
			meta = iif(meta -> 'aliases' IS NULL, ?6, json_set(coalesce(?6, '{}'), '$.aliases', meta -> 'aliases')),
			updated_at = iif(?7, ?8, updated_at), kind = ?10, traits = ?11, details = ?12, own_hash = ?13, code_hash = ?14 WHERE id = ?9`,
			idOf(kb.EntityTypes, d.Type),
			d.Name,
			idOrNull(file.ID),
			d.Summary,
			d.Hash,
			orNull(d.Meta),
			changed,
			t.now,
			old.id,
			orNull(d.Kind),
			int(d.Traits),
			d.detailsJSON(),
			idOrNull(int64(d.OwnHash)),
			idOrNull(int64(d.CodeHash)),
		)
		t.putWords(old.id, d.Words, true)
	}
	t.putFacts(old.id, file.ID, d.Facts)
	t.known[d.Key] = entityRef{id: old.id, file: file.ID, name: d.Name, live: true}
	if !old.live || old.file == 0 {
		t.flipped = append(t.flipped, d.Key)
	}
	switch {
	case !old.live:
		t.forgetRename(old)
		t.event(old.id, "restored", old.hash, d.Hash)
		t.Stats.EntitiesRestored++
	case changed:
		t.event(old.id, "updated", old.hash, d.Hash)
		t.Stats.EntitiesUpdated++
	}
}

// tombstone marks an entity as deleted, removes its relations, and has its users linked again.
func (t *Tx) tombstone(e storedEntity) {
	t.keepLinks(e.id)
	t.c.exec(`UPDATE entity SET is_deleted = 1, updated_at = ? WHERE id = ?`, t.now, e.id)
	for _, r := range t.storedRelations(`r.src_entity_id = ?`, e.id) {
		t.deleteRelation(r)
		t.former[e.file] = append(t.former[e.file], r.asGhost())
	}
	t.c.exec(`INSERT OR IGNORE INTO unlinked SELECT s.file_id FROM relation r JOIN entity s ON s.id = r.src_entity_id
		WHERE r.dst_entity_id = ? AND NOT s.is_deleted`, e.id)
	t.c.exec(`INSERT OR IGNORE INTO unlinked SELECT file_id FROM site WHERE dst_entity_id = ?`, e.id)
	t.event(e.id, "deleted", e.hash, "")
	t.Stats.EntitiesDeleted++
	t.known[e.key] = entityRef{id: e.id, file: e.file}
	t.flipped = append(t.flipped, e.key)
}

// TombstoneAll is tombstone for the entities that only some files declare, in a few statements.
// Those that are deleted together do not count as each other's former users.
func (t *Tx) TombstoneAll(files []File) {
	t.c.script(`CREATE TEMP TABLE dying (id INTEGER PRIMARY KEY)`)
	t.Stats.EntitiesDeleted += t.c.exec(
		`INSERT INTO dying SELECT id FROM entity WHERE file_id IN (SELECT value FROM json_each(?))
		AND NOT is_deleted AND NOT `+isDerived+` AND id NOT IN (SELECT entity_id FROM contribution)`,
		idsOf(files),
	)
	t.c.exec(`UPDATE OR FAIL entity SET is_deleted = 1, updated_at = ? WHERE id IN dying`, t.now)
	t.keepLinksOfDying()
	t.c.each(
		`SELECT id FROM entity WHERE file_id IS NULL AND NOT is_deleted`,
		func(s row) { t.unused[s.ColumnInt64(0)] = true },
	)
	t.Stats.RelationsDeleted += t.c.exec(`DELETE FROM relation WHERE src_entity_id IN dying`)
	t.c.script(`INSERT OR IGNORE INTO unlinked SELECT s.file_id FROM relation r JOIN entity s ON s.id = r.src_entity_id
			WHERE r.dst_entity_id IN dying AND NOT s.is_deleted;
		INSERT OR IGNORE INTO unlinked SELECT file_id FROM site WHERE dst_entity_id IN dying`)
	t.c.each(`SELECT id, entity_key, content_hash FROM entity WHERE id IN dying`, func(s row) {
		t.event(s.ColumnInt64(0), "deleted", s.ColumnText(2), "")
		t.flipped = append(t.flipped, s.ColumnText(1))
	})
	t.c.script(`DROP TABLE dying`)
	clear(t.known)
}

// shortHash returns as much of the hash of a file as tells its versions apart.
func shortHash(hash string) string { return hash[:min(len(hash), 16)] }

// insertSources adds an entity's spans from an ordinal on.
func (t *Tx) insertSources(entity int64, file File, d *Draft, from int) {
	for i := from; i < len(d.Sources); i++ {
		s := d.Sources[i]
		t.next.span++
		t.c.add(sourceRows, entity, file.ID, i, t.next.span, string(d.SourceKind),
			s.Start, s.End, s.FirstLine, s.LastLine, shortHash(file.Hash))
	}
}

// putSources moves an entity's spans within one file in place. stored is how many it has there.
func (t *Tx) putSources(entity int64, file File, d *Draft, stored int) {
	for i, s := range d.Sources[:min(stored, len(d.Sources))] {
		t.c.exec(`UPDATE OR FAIL span SET kind = ?, span_start = ?, span_end = ?, line_start = ?, line_end = ?, file_hash = ?
			WHERE entity_id = ? AND file_id = ? AND ordinal = ?`,
			string(d.SourceKind), s.Start, s.End, s.FirstLine, s.LastLine, shortHash(file.Hash), entity, file.ID, i)
	}
	if stored > len(d.Sources) {
		t.c.exec(`DELETE FROM span WHERE entity_id = ? AND file_id = ? AND ordinal >= ?`, entity, file.ID, len(d.Sources))
	}
	t.insertSources(entity, file, d, stored)
}

func (t *Tx) insertFact(entity, file int64, f FactDraft) {
	t.next.fact++
	t.c.add(factRows, t.next.fact, entity, idOf(kb.FactTypes, f.Type),
		f.Key, f.Text, orNull(f.JSON), f.Hash, idOrNull(file), linesJSON([]int{f.FirstLine, f.LastLine}))
}

// putFacts makes facts those of an entity.
func (t *Tx) putFacts(entity, file int64, facts []FactDraft) {
	type identity struct {
		kind int
		key  string
	}
	type stored struct {
		id, file    int64
		hash, lines string
	}
	old := map[identity]stored{}
	t.c.each(
		`SELECT fact_type_id, fact_key, id, file_id, content_hash, lines FROM own_fact WHERE entity_id = ?`,
		func(s row) {
			old[identity{kind: s.ColumnInt(0), key: s.ColumnText(1)}] = stored{
				id:    s.ColumnInt64(2),
				file:  s.ColumnInt64(3),
				hash:  s.ColumnText(4),
				lines: s.ColumnText(5),
			}
		},
		entity,
	)
	for _, f := range facts {
		key := identity{kind: idOf(kb.FactTypes, f.Type), key: f.Key}
		was, exists := old[key]
		delete(old, key)
		if lines := linesJSON([]int{f.FirstLine, f.LastLine}); !exists {
			t.insertFact(entity, file, f)
		} else if was.file == file && was.hash == f.Hash {
			if was.lines != lines {
				t.c.exec(`UPDATE OR FAIL own_fact SET lines = ? WHERE id = ?`, lines, was.id)
			}
		} else {
			t.c.exec(
				`UPDATE own_fact SET payload_text = ?, payload_json = ?, content_hash = ?, file_id = ?, lines = ? WHERE id = ?`,
				f.Text,
				orNull(f.JSON),
				f.Hash,
				idOrNull(file),
				lines,
				was.id,
			)
		}
	}
	for _, was := range old {
		t.c.exec(`DELETE FROM own_fact WHERE id = ?`, was.id)
	}
}

// putWords queues a row of the search index. FTS5 writes a new segment whenever a rowid
// comes out of order or another statement opens a savepoint, so its rows go in sorted bursts.
func (t *Tx) putWords(id int64, words Words, replace bool) {
	const burstBytes = 1 << 20
	t.words = append(t.words, wordsUpdate{id: id, words: words, replace: replace})
	t.wordSize += len(words.Name) + len(words.Path) + len(words.Facts) + len(words.Body)
	if t.wordSize > burstBytes {
		t.flushWords()
	}
}

func (t *Tx) flushWords() {
	slices.SortStableFunc(t.words, func(a, b wordsUpdate) int { return cmp.Compare(a.id, b.id) })
	for i, u := range t.words {
		if i+1 < len(t.words) && t.words[i+1].id == u.id {
			t.words[i+1].replace = u.replace // only an entity's last words are written
			continue
		}
		if u.replace {
			t.c.exec(`DELETE FROM entity_fts WHERE rowid = ?`, u.id)
		}
		t.c.exec(`INSERT INTO entity_fts (rowid, name, path, facts, body) VALUES (?, ?, ?, ?, ?)`,
			u.id, u.words.Name, u.words.Path, u.words.Facts, u.words.Body)
	}
	t.words, t.wordSize = nil, 0
}
