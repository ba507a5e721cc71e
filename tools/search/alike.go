package search

import (
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/search/internal/rank"
)

// Likeness says how much a file resembles some prose.
type Likeness = rank.Likeness

// WordsOf weighs the words of some prose.
func WordsOf(prose string) map[string]float64 { return rank.WordsOf(prose) }

// Comparer finds the code and the tests that resemble some prose.
type Comparer = rank.Comparer

// NewComparer returns one for a state of the graph.
func NewComparer(q *call.View) *Comparer { return rank.NewComparer(q.Reader) }
