package db

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// withdraw removes a file's contributions to shared entities and returns them by key.
func (t *Tx) withdraw(file int64) map[string]Draft {
	var withdrawn map[string]Draft
	t.c.each(`SELECT entity_id, data FROM contribution WHERE file_id = ?`, func(s row) {
		var d Draft
		t.c.fail(json.Unmarshal(s.ColumnRawText(1), &d))
		if withdrawn == nil {
			withdrawn = map[string]Draft{}
		}
		withdrawn[d.Key] = d
		t.unsettled[s.ColumnInt64(0)] = true
	}, file)
	if withdrawn != nil {
		t.c.exec(`DELETE FROM contribution WHERE file_id = ?`, file)
	}
	return withdrawn
}

type contribution struct {
	Draft
	// FileHash is that of the bytes that the spans refer to, which a file that later fails to parse no longer has.
	FileHash string
}

func (t *Tx) contribute(file File, d *Draft) {
	delete(t.blank, file.ID) // it may take over the entity with its relations
	id := t.ref(d.Key).id
	if id == 0 {
		id = t.insert(file, d)
		t.insertSources(id, file, d, 0) // with one contribution there is nothing to settle
	} else {
		t.unsettled[id] = true
	}
	t.c.exec(
		`INSERT INTO contribution VALUES (?, ?, ?)`,
		id,
		file.ID,
		toJSON(contribution{Draft: *d, FileHash: file.Hash}),
	)
}

// Settle recomputes each shared entity whose contributions changed: the lowest path gives its
// content and relations, every file gives sources, and it is tombstoned when none is left.
// It returns the keys of the entities that came or went since it was last called.
func (t *Tx) Settle() (flipped []string) {
	for _, id := range slices.Sorted(maps.Keys(t.unsettled)) {
		t.settle(t.stored(id))
	}
	clear(t.unsettled)
	flipped, t.flipped = t.flipped, nil
	return flipped
}

func (t *Tx) settle(e storedEntity) {
	var files []File
	var drafts []Draft
	t.c.each(
		`SELECT f.id, f.path, c.data FROM contribution c JOIN file f ON f.id = c.file_id WHERE c.entity_id = ? ORDER BY f.path`,
		func(s row) {
			var c contribution
			t.c.fail(json.Unmarshal(s.ColumnRawText(2), &c))
			files = append(files, File{ID: s.ColumnInt64(0), Path: s.ColumnText(1), Hash: c.FileHash})
			drafts = append(drafts, c.Draft)
		},
		e.id,
	)
	if len(files) == 0 {
		if e.live {
			t.tombstone(e)
		}
		return
	}
	if e.file != files[0].ID {
		t.MarkUnlinked(files[0].ID)
		if e.file != 0 {
			t.MarkUnlinked(e.file)
		}
	}
	t.update(e, files[0], &drafts[0], true)
	t.c.exec(
		`DELETE FROM span WHERE entity_id = ?1 AND file_id NOT IN (SELECT file_id FROM contribution WHERE entity_id = ?1)`,
		e.id,
	)
	for i := range files {
		stored := t.c.int(`SELECT count(*) FROM span WHERE entity_id = ? AND file_id = ?`, e.id, files[i].ID)
		t.putSources(e.id, files[i], &drafts[i], int(stored))
	}
}

// putExternal creates or restores a package from outside the workspace.
// Such a package has no file: it lives for as long as a relation leads to it.
func (t *Tx) putExternal(key, name, words string) {
	d := &Draft{
		Key: key, Type: kb.Package, Name: name, Summary: "external package " + name,
		Meta: `{"external":true}`, Hash: "external", Words: Words{Name: words},
	}
	id := t.ref(key).id
	if id == 0 {
		t.insert(File{}, d)
		return
	}
	t.update(t.stored(id), File{}, d, true)
	t.c.exec(`DELETE FROM span WHERE entity_id = ?`, id)
}

// dropUnusedExternals tombstones the external packages that lost their last user.
func (t *Tx) dropUnusedExternals() {
	for _, id := range slices.Sorted(maps.Keys(t.unused)) {
		used := t.c.int(
			`SELECT EXISTS (SELECT 1 FROM relation WHERE dst_entity_id = ? AND relation_type_id <> ?)`,
			id,
			renamedTo,
		) == 1
		if e := t.stored(id); e.live && e.file == 0 && !used {
			t.tombstone(e)
		}
	}
	clear(t.unused)
}

// DerivedDraft is a table or a column, which is made from many files together.
type DerivedDraft struct {
	Draft
	// File is the path of the one that it lies in, and Spans has its sources by path.
	File  string
	Spans map[string][]Span
}

// isDerived holds for the entities that PutDerived keeps, and that the extraction of their file leaves alone.
var isDerived = sqlNames.Replace(`entity_type_id IN ({table}, {column})`)

// derivingOwed is a setting, so that a first index which is cut short still owes it.
const derivingOwed = "deriving_owed"

// OweDeriving notes that a file has changed from which entities are derived.
func (t *Tx) OweDeriving() { t.c.setSetting(derivingOwed, 1) }

// TakeDerivingOwed reports whether that has been noted since it was last called.
func (t *Tx) TakeDerivingOwed() bool { return t.takeFlag(derivingOwed) }

func (t *Tx) takeFlag(setting string) bool {
	isSet := t.c.setting(setting) == "1"
	if isSet {
		t.c.exec(`DELETE FROM meta WHERE key = ?`, setting)
	}
	return isSet
}

// PutDerived makes drafts all the derived entities that there are.
func (t *Tx) PutDerived(drafts []DerivedDraft, rewrite bool) {
	old := map[string]storedEntity{}
	for _, prefix := range []string{"table", "column"} {
		t.c.each(selectStored+`WHERE workspace_id = ? AND entity_key > ? AND entity_key < ?`, func(s row) {
			e := scanStored(s)
			old[e.key] = e
			delete(t.unsettled, e.id)
		}, t.workspace, prefix+":", prefix+";")
	}
	files := map[string]File{}
	fileAt := func(path string) File {
		if files[path].ID == 0 {
			files[path], _ = t.File(path)
		}
		return files[path]
	}
	for i := range drafts {
		d := &drafts[i]
		t.putOneDerived(old[d.Key], d, fileAt, rewrite)
		delete(old, d.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(old)) {
		if old[key].live {
			t.tombstone(old[key])
		}
	}
}

func (t *Tx) putOneDerived(stored storedEntity, d *DerivedDraft, fileAt func(string) File, rewrite bool) {
	home, id := fileAt(d.File), stored.id
	if !stored.live || stored.file != home.ID {
		t.MarkUnlinked(home.ID)
	}
	if id == 0 {
		id = t.insert(home, &d.Draft)
	} else {
		delete(t.blank, home.ID) // it may take over the entity with its relations
		t.update(stored, home, &d.Draft, rewrite)
		t.c.exec(`DELETE FROM span WHERE entity_id = ?`, id)
	}
	for _, path := range slices.Sorted(maps.Keys(d.Spans)) {
		d.Sources = d.Spans[path]
		t.insertSources(id, fileAt(path), &d.Draft, 0)
	}
}
