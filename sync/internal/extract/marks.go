package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// Marks returns what the parsers of a file found out about its words.
func Marks(out *parsers.Output) *word.Marks {
	quoted := out.Prose
	if quoted == nil {
		quoted = out.Strings
	}
	prose := make([]word.Span, 0, len(out.Comments)+len(quoted))
	for _, spans := range [][]parsers.Span{out.Comments, quoted} {
		for _, span := range spans {
			prose = append(prose, word.Span(span))
		}
	}
	return &word.Marks{Program: out.Program, Prose: word.Edges(prose), Extracted: word.NewOffsets(out.Explained)}
}
