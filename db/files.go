package db

import (
	"hash/crc32"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Stat is what tells, without reading a file, that it has not changed.
type Stat struct{ Size, MtimeNs, CtimeNs, Inode int64 }

// File is a row of the file table.
type File struct {
	ID     int64
	Path   string
	Hash   string
	Status kb.FileStatus
	Reason string
	Cause  kb.SkipCause
	Stat
	// CheckedNs is when the file was last read, or found deleted.
	CheckedNs int64
}

const selectFile = `SELECT id, path, content_hash, status, reason, size, mtime_ns, ctime_ns, inode, checked_ns, cause FROM file `

func scanFile(s row) File {
	return File{
		ID:     s.ColumnInt64(0),
		Path:   s.ColumnText(1),
		Hash:   s.ColumnText(2),
		Status: kb.FileStatus(s.ColumnText(3)),
		Reason: s.ColumnText(4),
		Stat: Stat{
			Size:    s.ColumnInt64(5),
			MtimeNs: s.ColumnInt64(6),
			CtimeNs: s.ColumnInt64(7),
			Inode:   s.ColumnInt64(8),
		},
		CheckedNs: s.ColumnInt64(9),
		Cause:     kb.SkipCause(s.ColumnText(10)),
	}
}

// File returns the row of a path, which may be that of a deleted file.
func (r *Reader) File(path string) (file File, ok bool) {
	r.c.each(
		selectFile+`WHERE workspace_id = ? AND path = ?`,
		func(s row) { file, ok = scanFile(s), true },
		r.workspace,
		path,
	)
	return file, ok
}

// FilesUnder returns the rows at or below a path, deleted ones too, in order. The empty path is the root.
func (r *Reader) FilesUnder(path string) []File {
	if path == "" {
		return collect(r.c, selectFile+`WHERE workspace_id = ? ORDER BY path`, scanFile, r.workspace)
	}
	var files []File
	if file, ok := r.File(path); ok {
		files = append(files, file)
	}
	// '0' is the character after '/'.
	return append(files, collect(r.c, selectFile+`WHERE workspace_id = ? AND path > ? AND path < ? ORDER BY path`,
		scanFile, r.workspace, path+"/", path+"0")...)
}

// ProblemFiles returns the files that are not wholly indexed, the worst first, leaving out those that no parser reads.
func (r *Reader) ProblemFiles() []File {
	return collect(
		r.c,
		selectFile+`WHERE workspace_id = ? AND status IN ('failed', 'partial', 'skipped') AND cause IS NOT ?
		ORDER BY status, path`,
		scanFile,
		r.workspace,
		string(kb.NoParser),
	)
}

// PutFile stores a file's row, and sets its ID if it had none.
func (t *Tx) PutFile(f *File) {
	bucket := int(crc32.ChecksumIEEE([]byte(f.Path)) % merkleBuckets)
	t.buckets[bucket] = true
	if f.ID != 0 {
		t.c.exec(
			`UPDATE file SET content_hash = ?, status = ?, reason = ?, cause = ?, size = ?, mtime_ns = ?, ctime_ns = ?, inode = ?, checked_ns = ?
			WHERE id = ?`,
			orNull(f.Hash),
			string(f.Status),
			orNull(f.Reason),
			orNull(f.Cause),
			f.Size,
			f.MtimeNs,
			f.CtimeNs,
			f.Inode,
			f.CheckedNs,
			f.ID,
		)
		return
	}
	t.c.exec(`INSERT INTO file VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, t.workspace, f.Path, orNull(f.Hash),
		string(f.Status), orNull(f.Reason), orNull(f.Cause), f.Size, f.MtimeNs, f.CtimeNs, f.Inode, f.CheckedNs, bucket)
	f.ID = t.c.sqlite.LastInsertRowID()
	t.blank[f.ID] = true
}

// TouchFile stores the new stat of a file whose content is as it was.
func (t *Tx) TouchFile(f File) {
	t.c.exec(`UPDATE file SET size = ?, mtime_ns = ?, ctime_ns = ?, inode = ?, checked_ns = ? WHERE id = ?`,
		f.Size, f.MtimeNs, f.CtimeNs, f.Inode, f.CheckedNs, f.ID)
}

// IsPresent reports whether the row stands for a file on disk.
func (f File) IsPresent() bool { return f.ID != 0 && f.Status != kb.Deleted }

// idsOf returns a JSON array.
func idsOf(files []File) string {
	ids := make([]int64, len(files))
	for i, f := range files {
		ids[i] = f.ID
	}
	return toJSON(ids)
}
