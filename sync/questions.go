package sync

import (
	"bytes"
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// A question is the hash of one look-up of a resolver. Two look-ups that share a hash only cause a needless relink.
type question = uint64

// The kinds of look-up.
const (
	askExists byte = iota
	askEntry
	askProviders
	askEntity
	askRead
	askMemo
)

// ask hashes a look-up with FNV-1a, which is stable between processes.
func ask(kind byte, subject, detail string) question {
	const offset, prime = 14695981039346656037, 1099511628211
	h := (offset ^ uint64(kind)) * prime
	for i := range len(subject) {
		h = (h ^ uint64(subject[i])) * prime
	}
	h = (h ^ 0xFF) * prime // a byte that UTF-8 never has
	for i := range len(detail) {
		h = (h ^ uint64(detail[i])) * prime
	}
	if kind == askMemo {
		return h | 1<<63 // as a reader it is then negative, which tells it from a file's id
	}
	return h &^ (1 << 63)
}

func distinct(questions []question) []question {
	slices.Sort(questions)
	return slices.Compact(questions)
}

// invalidate marks as unlinked every file that asked one of the changed questions.
//
// @implements PROMISE-1
func invalidate(tx *db.Tx, changed map[question]bool) {
	for _, reader := range readersOf(tx.ReadersOf, slices.Collect(maps.Keys(changed))...) {
		if reader > 0 {
			tx.MarkUnlinked(reader)
		} else {
			tx.PutLookup(reader, nil)
		}
	}
}

// readersOf returns the files and shared steps that asked any of the questions, themselves or through shared steps.
func readersOf(whoAsked func([]question) []int64, questions ...question) (all []int64) {
	for seen := map[int64]bool{}; len(questions) > 0; {
		readers := whoAsked(questions)
		questions = nil
		for _, reader := range readers {
			if !seen[reader] && reader < 0 {
				questions = append(questions, question(reader))
			}
			if !seen[reader] {
				all, seen[reader] = append(all, reader), true
			}
		}
	}
	return all
}

// FilesReading returns the ids of the files whose linking depends on the content of a settings file.
func (v *View) FilesReading(path string) []int64 {
	return filesAmong(readersOf(v.ReadersOf, ask(askRead, path, "")))
}

// FilesSeeking returns the ids of the files whose linking looked for a file at a path, as an import of it does.
func (v *View) FilesSeeking(path string) []int64 {
	return filesAmong(readersOf(v.ReadersOf, ask(askExists, path, "")))
}

func filesAmong(readers []int64) []int64 {
	return slices.DeleteFunc(readers, func(reader int64) bool { return reader < 0 })
}

func encodeEntries(entries map[string][]byte) []byte {
	var w wire.Writer
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		w.String(name)
		w.Bytes(entries[name])
	}
	return w.Data
}

// decodeEntries returns values that share data's memory and are never nil.
func decodeEntries(data []byte) map[string][]byte {
	entries := map[string][]byte{}
	for r := (wire.Reader{Data: data}); len(r.Data) > 0; {
		if name, value := r.Text(), r.Bytes(); r.Err == nil {
			entries[name] = value
		}
	}
	return entries
}

// changedEntries calls visit with the name of each entry that two interfaces do not have alike.
func changedEntries(before, after map[string][]byte, visit func(name string)) {
	for name, was := range before {
		if now, ok := after[name]; !ok || !bytes.Equal(was, now) {
			visit(name)
		}
	}
	for name := range after {
		if _, ok := before[name]; !ok {
			visit(name)
		}
	}
}
