package db

import (
	"math/rand/v2"

	"github.com/bunner-kb/bunner-kb/internal/word"
)

// PutFilter replaces the filter of a file's words. nil says that they are unknown.
func (t *Tx) PutFilter(file int64, filter word.Filter) {
	var changed int
	if filter == nil {
		changed = t.c.exec(`DELETE FROM word_filter WHERE file_id = ?`, file)
	} else {
		changed = t.c.exec(`INSERT INTO word_filter VALUES (?, coalesce(?, x''))
			ON CONFLICT DO UPDATE SET bits = excluded.bits WHERE bits <> excluded.bits`, file, []byte(filter))
	}
	if changed > 0 && t.run == 0 { // the edit of a file without a parser is no run
		t.c.setSetting("generation", rand.Int64())
	}
}

// PutMarks replaces the marks of a file's words, and leaves none of linking. nil says that no parser knows them.
func (t *Tx) PutMarks(file int64, marks *word.Marks) {
	if marks == nil {
		t.c.exec(`DELETE FROM word_mark WHERE file_id = ?`, file)
		return
	}
	t.c.exec(`INSERT OR REPLACE INTO word_mark VALUES (?, ?, ?, ?, NULL)`,
		file, marks.Program, []byte(marks.Prose), []byte(marks.Extracted))
}

// PutLinkedMarks replaces the offsets of the words that linking a file explained.
func (t *Tx) PutLinkedMarks(file int64, linked word.Offsets) {
	t.c.exec(`UPDATE word_mark SET linked = ?2 WHERE file_id = ?1 AND linked IS NOT ?2`, file, []byte(linked))
}

// FilteredFile is a file on disk, with the filter of its words. That is nil if they are unknown.
type FilteredFile struct {
	ID     int64
	Filter word.Filter
}

type filters struct {
	workspace string
	files     []FilteredFile
}

// Filters returns those of all files, or shares those that were read from the same state. They must not be modified.
func (r *Reader) Filters() []FilteredFile {
	if cached := r.filters.get(r.Generation()); cached != nil && cached.workspace == r.workspace {
		return cached.files
	}
	const query = `SELECT f.id, w.bits, w.file_id IS NOT NULL FROM file f LEFT JOIN word_filter w ON w.file_id = f.id
		WHERE +f.workspace_id = ? AND f.status <> 'deleted' ORDER BY f.id`
	files := collect(r.c, query, func(s row) FilteredFile {
		file := FilteredFile{ID: s.ColumnInt64(0)}
		if s.ColumnBool(2) {
			file.Filter = append(word.Filter{}, s.ColumnRawBlob(1)...)
		}
		return file
	}, r.workspace)
	if r.c.err == nil {
		r.filters.put(r.Generation(), &filters{workspace: r.workspace, files: files})
	}
	return files
}

// FilesByID returns the rows of some files, in the order of their paths.
func (r *Reader) FilesByID(ids []int64) []File {
	return collect(r.c, selectFile+`WHERE id IN (SELECT value FROM json_each(?)) ORDER BY path`, scanFile, toJSON(ids))
}

// Marks returns what parsers knew of the words of a file, in the version that was indexed.
func (r *Reader) Marks(file int64) (marks word.Marks) {
	r.c.each(`SELECT program, prose, extracted, linked FROM word_mark WHERE file_id = ?`, func(s row) {
		marks = word.Marks{
			Program:   s.ColumnBool(0),
			Prose:     s.ColumnBlob(1, nil),
			Extracted: s.ColumnBlob(2, nil),
			Linked:    s.ColumnBlob(3, nil),
		}
	}, file)
	return marks
}

// UnresolvedNamed returns the unresolved references and possible uses, in some files, that have a name as a part.
func (r *Reader) UnresolvedNamed(name string, files []int64) []Unresolved {
	return collect(r.c, selectUnresolved+`WHERE u.file_id IN (SELECT value FROM json_each(?2)) AND u.fault IS NULL
		AND instr(u.name, ?1) AND instr('.' || u.name || '.', '.' || ?1 || '.') ORDER BY u.file_id, u.ordinal`,
		scanUnresolved, name, toJSON(files))
}

// GhostsOf returns the references that used to lead to some entities.
func (r *Reader) GhostsOf(entities []int64) []Unresolved {
	return collect(r.c, selectUnresolved+`WHERE u.ghost_id IN (SELECT value FROM json_each(?)) ORDER BY f.path, u.ordinal`,
		scanUnresolved, toJSON(entities))
}

// Paths returns those of the files that are present.
func (r *Reader) Paths() []string {
	const query = `SELECT path FROM file WHERE workspace_id = ? AND status <> 'deleted' ORDER BY path`
	return collect(r.c, query, func(s row) string { return s.ColumnText(0) }, r.workspace)
}

// HasFileNamed reports whether a file in any folder has a name, or had it.
func (r *Reader) HasFileNamed(name string) bool {
	const query = `SELECT EXISTS (SELECT 1 FROM file WHERE workspace_id = ?1 AND substr('/' || path, -length(?2) - 1) = '/' || ?2)`
	return r.c.int(query, r.workspace, name) == 1
}
