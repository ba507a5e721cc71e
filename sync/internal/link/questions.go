package link

import (
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
)

// A question is the hash of one look-up of a resolver. Two look-ups that share a hash only cause a needless relink.
type Question = uint64

// The kinds of look-up.
const (
	AskExists byte = iota
	AskEntry
	AskProviders
	AskEntity
	AskRead
	AskFilesUnder
	AskRoutes
	// AskAnyEntry is answered differently when any file gains or loses an entry of some name.
	AskAnyEntry
	askMemo
)

// Ask hashes a look-up with FNV-1a, which is stable between processes.
func Ask(kind byte, subject, detail string) Question {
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

func distinct(questions []Question) []Question {
	slices.Sort(questions)
	return slices.Compact(questions)
}

// Invalidate marks as unlinked every file that asked one of the changed questions.
//
// @implements PROMISE-1
func Invalidate(tx *db.Tx, changed map[Question]bool) {
	for _, reader := range readersOf(tx.ReadersOf, slices.Collect(maps.Keys(changed))...) {
		if reader > 0 {
			tx.MarkUnlinked(reader)
		} else {
			tx.PutLookup(reader, nil)
		}
	}
}

// readersOf returns the files and shared steps that asked any of the questions, themselves or through shared steps.
func readersOf(whoAsked func([]Question) []int64, questions ...Question) (all []int64) {
	for seen := map[int64]bool{}; len(questions) > 0; {
		readers := whoAsked(questions)
		questions = nil
		for _, reader := range readers {
			if !seen[reader] && reader < 0 {
				questions = append(questions, Question(reader))
			}
			if !seen[reader] {
				all = append(all, reader)
				seen[reader] = true
			}
		}
	}
	return all
}

// FilesThatAsked returns the ids of the files whose links rest on a question.
func FilesThatAsked(r interface{ ReadersOf([]Question) []int64 }, asked Question) []int64 {
	return slices.DeleteFunc(readersOf(r.ReadersOf, asked), func(reader int64) bool { return reader < 0 })
}
