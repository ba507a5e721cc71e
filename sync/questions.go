package sync

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// A question is the hash of one look-up of a resolver. Two look-ups that share a hash only cause a needless relink.
type question uint64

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
		return question(h | 1<<63) // as a reader it is then negative, which tells it from a file's id
	}
	return question(h &^ (1 << 63))
}

func distinct(questions []question) []question {
	slices.Sort(questions)
	return slices.Compact(questions)
}

func encodeQuestions(questions []question) []byte {
	data := make([]byte, 0, 8*len(questions))
	for _, q := range questions {
		data = binary.LittleEndian.AppendUint64(data, uint64(q))
	}
	return data
}

// invalidate marks as unlinked every file that asked one of the changed questions, itself or through shared steps.
func invalidate(tx *db.Tx, changed map[question]bool) {
	if len(changed) == 0 {
		return
	}
	var hit []int64
	readers := map[question][]int64{} // of each shared step
	tx.EachLookup(func(reader int64, data []byte) {
		for ; len(data) >= 8; data = data[8:] {
			q := question(binary.LittleEndian.Uint64(data))
			if changed[q] {
				hit = append(hit, reader)
				return
			}
			if isStep(q) {
				readers[q] = append(readers[q], reader)
			}
		}
	})
	for seen := map[int64]bool{}; len(hit) > 0; {
		reader := hit[len(hit)-1]
		if hit = hit[:len(hit)-1]; seen[reader] {
			continue
		}
		seen[reader] = true
		if reader > 0 {
			tx.MarkUnlinked(reader)
		} else {
			tx.PutLookup(reader, nil)
			hit = append(hit, readers[question(reader)]...)
		}
	}
}

func isStep(q question) bool { return int64(q) < 0 }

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
