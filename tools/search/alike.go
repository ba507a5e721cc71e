package search

import (
	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/search/internal/rank"
)

// Likeness says how much a file resembles some prose.
type Likeness = rank.Likeness

// WordsOf weighs the words of some prose.
func WordsOf(prose string) map[string]float64 { return rank.WordsOf(prose) }

// ProductCodeLike returns the files of the product whose code best matches some weighted words.
func ProductCodeLike(q *call.View, words map[string]float64) []*Likeness {
	return rank.Alike(q.Reader, words, func(e db.Profile) bool {
		return (e.Type() == kb.Symbol || e.Type() == kb.Module) && e.Hints.IsProduct() && e.Hints&kb.IsType == 0
	})
}

// TestsLike does the same for tests.
func TestsLike(q *call.View, words map[string]float64) []*Likeness {
	return rank.Alike(q.Reader, words, func(e db.Profile) bool { return e.Type() == kb.Test })
}
