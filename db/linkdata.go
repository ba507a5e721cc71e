package db

import (
	"encoding/binary"
	"maps"
	"slices"
)

// LinkData is what linking needs of a file, in the encoding that sync gave it.
type LinkData struct {
	Interface, References []byte
	Provides              []string
}

// Interface returns the stored interface of a file, or nil.
func (t *Tx) Interface(file int64) (data []byte) {
	t.c.each(`SELECT interface FROM link_data WHERE file_id = ?`, func(s row) { data = s.ColumnBlob(0, nil) }, file)
	return data
}

// References returns the stored references of a file, or nil.
func (t *Tx) References(file int64) (data []byte) {
	t.c.each(`SELECT refs FROM link_data WHERE file_id = ?`, func(s row) { data = s.ColumnBlob(0, nil) }, file)
	return data
}

// Provides returns the sorted names that a file provides.
func (t *Tx) Provides(file int64) []string {
	return collect(t.c, `SELECT name FROM provide WHERE file_id = ? ORDER BY name`, firstText, file)
}

// Providers returns the sorted paths of the files that provide a name.
func (t *Tx) Providers(name string) []string {
	return collect(
		t.c,
		`SELECT f.path FROM provide p JOIN file f ON f.id = p.file_id WHERE p.name = ? ORDER BY 1`,
		firstText,
		name,
	)
}

// AllProviders is Providers for every name.
func (t *Tx) AllProviders() map[string][]string {
	all := map[string][]string{}
	t.c.each(
		`SELECT f.path, p.name FROM file f CROSS JOIN provide p ON p.file_id = f.id WHERE f.workspace_id = ? ORDER BY f.path`,
		func(s row) {
			name := s.ColumnText(1)
			all[name] = append(all[name], s.ColumnText(0))
		},
		t.workspace,
	)
	return all
}

// PutLinkData replaces a file's link data and notes that the file must be linked.
func (t *Tx) PutLinkData(file int64, data LinkData) {
	if len(data.Interface)+len(data.References) == 0 {
		t.c.exec(`DELETE FROM link_data WHERE file_id = ?`, file)
	} else {
		t.c.exec(`INSERT OR REPLACE INTO link_data VALUES (?, ?, ?)`, file, data.Interface, data.References)
	}
	if provides := slices.Compact(slices.Sorted(slices.Values(data.Provides))); t.blank[file] ||
		!slices.Equal(provides, t.Provides(file)) {
		if !t.blank[file] {
			t.c.exec(`DELETE FROM provide WHERE file_id = ?`, file)
		}
		for _, name := range provides {
			t.c.add(provideRows, name, file)
		}
	}
	t.MarkUnlinked(file)
}

// MarkUnlinked notes that a file must be linked.
func (t *Tx) MarkUnlinked(file int64) { t.c.exec(`INSERT OR IGNORE INTO unlinked VALUES (?)`, file) }

// Unlinked returns the files that must be linked, in the order of their paths.
func (t *Tx) Unlinked() []File {
	return collect(t.c, selectFile+`WHERE id IN (SELECT file_id FROM unlinked) ORDER BY path`, scanFile)
}

// Probes returns the hash of every settings file that linking read, by path; the hash is empty for one that it missed.
func (r *Reader) Probes() map[string]string {
	probes := map[string]string{}
	r.c.each(`SELECT path, content_hash FROM probe`, func(s row) { probes[s.ColumnText(0)] = s.ColumnText(1) })
	return probes
}

// ProbesUnder is Probes for those at or below a path. The empty path is the root.
func (r *Reader) ProbesUnder(path string) map[string]string {
	if path == "" {
		return r.Probes()
	}
	probes := map[string]string{}
	r.c.each(`SELECT path, content_hash FROM probe WHERE path = ? OR (path > ? AND path < ?)`,
		func(s row) { probes[s.ColumnText(0)] = s.ColumnText(1) }, path, path+"/", path+"0")
	return probes
}

// AddProbe records what linking found at a path. If an earlier link found something else there,
// the record is spoiled instead, so that the next check relinks every reader; it then reports false.
func (t *Tx) AddProbe(path, hash string) bool {
	if t.c.exec(`INSERT OR IGNORE INTO probe VALUES (?, ?)`, path, hash) == 1 {
		t.probed = true
		return true
	}
	return t.c.exec(`UPDATE probe SET content_hash = 'changed' WHERE path = ? AND content_hash <> ?`, path, hash) == 0
}

// ProbesVersion changes whenever a path joins Probes.
func (r *Reader) ProbesVersion() string { return r.c.setting("probes") }

// DropProbe forgets a path whose readers are about to be linked again.
func (t *Tx) DropProbe(path string) { t.c.exec(`DELETE FROM probe WHERE path = ?`, path) }

// askedBuckets is the number of rows over which the index from a question to its readers is spread.
// A row for each pair would cost a first index a tenth of its time.
const askedBuckets = 4096

// asking says that a reader has asked a question. With its bucket, the mark has 44 bits of that.
type asking struct {
	mark   uint32
	reader int64
}

func markOf(question uint64) uint32 { return uint32(question >> 24) }

// askedChange is what is yet to be written to one bucket.
type askedChange struct {
	added   []byte
	dropped map[asking]int
}

func appendAsking(data []byte, a asking) []byte {
	return binary.AppendVarint(binary.LittleEndian.AppendUint32(data, a.mark), a.reader)
}

func eachAsking(data []byte, visit func(asking)) {
	for len(data) > 4 {
		reader, size := binary.Varint(data[4:])
		if size <= 0 {
			return
		}
		visit(asking{mark: binary.LittleEndian.Uint32(data), reader: reader})
		data = data[4+size:]
	}
}

// HasLookups reports whether any file has been linked, so whether a change can make a link out of date.
func (t *Tx) HasLookups() bool { return t.c.int(`SELECT EXISTS (SELECT 1 FROM lookup)`) == 1 }

// PutLookup stores the sorted, distinct questions that a reader asked; none removes the reader.
func (t *Tx) PutLookup(reader int64, questions []uint64) {
	var old []uint64
	t.c.each(`SELECT questions FROM lookup WHERE reader = ?`, func(s row) {
		for data := s.ColumnRawBlob(0); len(data) >= 8; data = data[8:] {
			old = append(old, binary.LittleEndian.Uint64(data))
		}
	}, reader)
	if slices.Equal(old, questions) {
		return
	}
	change := func(question uint64) *askedChange {
		if t.asked[question%askedBuckets] == nil {
			t.asked[question%askedBuckets] = &askedChange{}
		}
		return t.asked[question%askedBuckets]
	}
	data := make([]byte, 0, 8*len(questions))
	for _, question := range questions {
		data = binary.LittleEndian.AppendUint64(data, question)
		if _, had := slices.BinarySearch(old, question); !had {
			c := change(question)
			c.added = appendAsking(c.added, asking{mark: markOf(question), reader: reader})
		}
	}
	for _, question := range old {
		if _, has := slices.BinarySearch(questions, question); !has {
			c := change(question)
			if c.dropped == nil {
				c.dropped = map[asking]int{}
			}
			c.dropped[asking{mark: markOf(question), reader: reader}]++
		}
	}
	if len(questions) == 0 {
		t.c.exec(`DELETE FROM lookup WHERE reader = ?`, reader)
	} else {
		t.c.exec(`INSERT OR REPLACE INTO lookup VALUES (?, ?)`, reader, data)
	}
}

func (t *Tx) flushAsked() {
	for bucket, change := range &t.asked {
		if change == nil {
			continue
		}
		var all []byte
		t.c.each(`SELECT pairs FROM asked WHERE bucket = ?`, func(s row) { all = s.ColumnBlob(0, nil) }, int64(bucket))
		all = append(all, change.added...)
		if change.dropped != nil {
			kept := make([]byte, 0, len(all))
			eachAsking(all, func(a asking) {
				if change.dropped[a] > 0 {
					change.dropped[a]--
				} else {
					kept = appendAsking(kept, a)
				}
			})
			all = kept
		}
		t.c.exec(`INSERT OR REPLACE INTO asked VALUES (?, coalesce(?, x''))`, int64(bucket), all)
	}
	clear(t.asked[:])
}

// ReadersOf returns who asked any of some questions, with repeats. Very rarely it names one who did not.
func (r *Reader) ReadersOf(questions []uint64) (readers []int64) {
	wanted := map[uint64][]uint32{}
	for _, question := range questions {
		wanted[question%askedBuckets] = append(wanted[question%askedBuckets], markOf(question))
	}
	for _, bucket := range slices.Sorted(maps.Keys(wanted)) {
		marks := wanted[bucket]
		slices.Sort(marks)
		r.c.each(`SELECT pairs FROM asked WHERE bucket = ?`, func(s row) {
			eachAsking(s.ColumnRawBlob(0), func(a asking) {
				if _, ok := slices.BinarySearch(marks, a.mark); ok {
					readers = append(readers, a.reader)
				}
			})
		}, int64(bucket))
	}
	return readers
}

// ReadersOf sees what this transaction has stored too.
func (t *Tx) ReadersOf(questions []uint64) []int64 {
	t.flushAsked()
	return t.Reader.ReadersOf(questions)
}

// ForgetLinking drops what linking recorded about itself, before everything is derived again.
func (t *Tx) ForgetLinking() {
	clear(t.asked[:])
	t.c.script(`DELETE FROM lookup; DELETE FROM asked; DELETE FROM probe`)
}
