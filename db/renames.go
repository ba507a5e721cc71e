package db

import (
	"path"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// moveWindow is how long after a file's deletion its content may reappear elsewhere and count as a move.
const moveWindow = 10 * time.Minute

// move says that an entity may have changed its key.
// It counts only if the old key is then deleted and the new one live.
type move struct{ from, to, why string }

// noteRekeyed pairs the shared entities that a file stopped declaring with those that it began to:
// first where one of a type took the place of another, then their children by name.
func (t *Tx) noteRekeyed(withdrawn map[string]Draft, added []*Draft) {
	const why = "its file now declares it under another key"
	if len(withdrawn) == 0 {
		return
	}
	renamed := map[string]string{}
	for _, kind := range []kb.EntityType{kb.Package, kb.Spec, kb.Decision, kb.Invariant} {
		var from, to []string
		for _, d := range withdrawn {
			if d.Type == kind {
				from = append(from, d.Key)
			}
		}
		for _, d := range added {
			if d.Type == kind {
				to = append(to, d.Key)
			}
		}
		if len(from) == 1 && len(to) == 1 {
			renamed[from[0]] = to[0]
			t.moves = append(t.moves, move{from: from[0], to: to[0], why: why})
		}
	}
	for _, d := range added {
		for _, was := range withdrawn {
			if d.Parent != "" && renamed[was.Parent] == d.Parent && was.Name == d.Name {
				t.moves = append(t.moves, move{from: was.Key, to: d.Key, why: why})
			}
		}
	}
}

// RecordRenames links the old keys of this run's renamed entities to the new. created holds the files
// that appeared; one is a move when a file with the same content was just deleted, and no other fits as well.
func (t *Tx) RecordRenames(created []File) {
	if t.c.int(`SELECT EXISTS (SELECT 1 FROM file WHERE status = 'deleted')`) == 1 {
		byHash := map[string][]File{}
		for _, f := range created {
			byHash[f.Hash] = append(byHash[f.Hash], f)
		}
		for _, f := range created {
			deleted := collect(t.c, selectFile+`WHERE status = 'deleted' AND content_hash = ? AND checked_ns > ?
				AND NOT EXISTS (SELECT 1 FROM entity e JOIN relation r ON r.src_entity_id = e.id WHERE e.file_id = file.id AND r.relation_type_id = ?)`,
				scanFile, f.Hash, time.Now().Add(-moveWindow).UnixNano(), renamedTo)
			if from, ok := mostAlike(f, deleted); ok && f.Size > 0 {
				if to, ok := mostAlike(from, byHash[f.Hash]); ok && to.ID == f.ID {
					t.noteMoved(from, f)
				}
			}
		}
	}
	for _, m := range t.moves {
		t.recordRename(m)
	}
	t.moves = nil
}

// mostAlike returns the one candidate whose path ends in the most of f's folder and file names.
func mostAlike(f File, candidates []File) (best File, ok bool) {
	most := -1
	for _, candidate := range candidates {
		shared := 0
		for a, b := f.Path, candidate.Path; a != "." && b != "." && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
			shared++
		}
		if shared >= most {
			best = candidate
			ok = shared > most
			most = shared
		}
	}
	return best, ok
}

func (t *Tx) noteMoved(from, to File) {
	t.c.each(`SELECT entity_key FROM entity WHERE file_id = ? AND NOT is_deleted ORDER BY entity_key`, func(s row) {
		key := s.ColumnText(0)
		prefix, _, _ := strings.Cut(key, ":")
		if rest, ok := strings.CutPrefix(key, kb.PathKey(prefix, to.Path)); ok {
			t.moves = append(
				t.moves,
				move{
					from: kb.PathKey(prefix, from.Path) + rest,
					to:   key,
					why:  "its file moved to " + to.Path + " with the same content",
				},
			)
		}
	}, to.ID)
}

func (t *Tx) recordRename(m move) {
	from, to := t.ref(m.from), t.ref(m.to)
	if from.id == 0 || from.live || !to.live ||
		t.c.int(`SELECT count(*) FROM relation WHERE src_entity_id = ?`, from.id) > 0 {
		return
	}
	line := int(t.c.int(`SELECT line FROM entity WHERE id = ?`, to.id))
	t.insertRelation(
		relationKey{src: from.id, dst: to.id, kind: renamedTo, strength: idOf(kb.Strengths, kb.Implementation), via: "move"},
		evidence{line: line, name: m.why},
		to.name,
	)
	t.c.exec(`UPDATE entity SET meta = json_set(coalesce(meta, '{}'), '$.aliases', json((
			SELECT json_group_array(value) FROM (
				SELECT value FROM json_each(entity.meta, '$.aliases')
				UNION SELECT a.value FROM entity old, json_each(old.meta, '$.aliases') a WHERE old.id = ?2
				UNION SELECT ?3
			) WHERE value <> entity.entity_key)))
		WHERE id = ?1`, to.id, from.id, m.from)
}

// forgetRename undoes the rename of an entity that is back under its old key.
func (t *Tx) forgetRename(e storedEntity) {
	for _, id := range t.successors(e.id) {
		t.c.exec(`UPDATE entity SET meta = json_patch(meta, json_object('aliases', json((
			SELECT nullif(json_group_array(value), '[]') FROM json_each(entity.meta, '$.aliases') WHERE value <> ?)))) WHERE id = ?`, e.key, id)
	}
	for _, r := range t.storedRelations(`r.src_entity_id = ?`, e.id) {
		t.deleteRelation(r)
	}
}

// successors follows renamed_to from a tombstone, the nearest first.
func (r *Reader) successors(id int64) []int64 {
	// Nearly no entity has one, and this is much cheaper than beginning a walk.
	if r.c.int(
		`SELECT EXISTS (SELECT 1 FROM relation WHERE src_entity_id = ? AND relation_type_id = ?)`,
		id,
		renamedTo,
	) == 0 {
		return nil
	}
	return collect(r.c, `WITH RECURSIVE chain (id) AS (
			SELECT ?1 UNION SELECT dst_entity_id FROM relation JOIN chain ON src_entity_id = chain.id WHERE relation_type_id = ?2
		) SELECT id FROM chain WHERE id <> ?1`, firstInt, id, renamedTo)
}

// RenamedTo returns the live entity that a tombstone became, through any number of renames.
func (r *Reader) RenamedTo(id int64) (Entity, bool) {
	for _, next := range r.successors(id) {
		if e := r.EntityByID(next); e.ID != 0 && !e.Deleted {
			return *e, true
		}
	}
	return Entity{}, false
}

// EntityByAlias returns the live entity that once had a key. It serves when the tombstone has been purged.
func (r *Reader) EntityByAlias(key string) (Entity, bool) {
	return r.oneEntity(`WHERE instr(e.meta, '"aliases"') AND +e.workspace_id = ? AND NOT e.is_deleted
		AND EXISTS (SELECT 1 FROM json_each(e.meta, '$.aliases') WHERE value = ?) ORDER BY +e.entity_key LIMIT 1`, r.workspace, key)
}
