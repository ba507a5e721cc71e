package extract

import (
	"go/ast"
	"go/scanner"
	"go/token"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// tokens records the file's comments, strings and keywords. It scans the text again, because the tree
// lacks most keywords, and all that the parser passed over after an error.
func (w *walker) tokens() {
	source := token.NewFileSet().AddFile("", -1, len(w.file.Text))
	var s scanner.Scanner
	s.Init(source, []byte(w.file.Text), nil, scanner.ScanComments)
	for {
		position, kind, text := s.Scan()
		start := source.Offset(position)
		at := parsers.Span{Start: start, End: start + len(text)}
		switch {
		case kind == token.EOF:
			return
		case kind == token.COMMENT:
			w.out.Comments = append(w.out.Comments, at)
		case kind == token.STRING, kind == token.CHAR:
			w.out.Strings = append(w.out.Strings, at)
		case kind.IsKeyword():
			w.out.Explained = append(w.out.Explained, start)
		}
	}
}

// word returns the offset of an identifier, by which it can be explained.
// After a syntax error the scopes may be wrong, so no identifier of such a file is explained.
func (w *walker) word(id *ast.Ident) int {
	if w.out.Partial != "" {
		return term.NoWord
	}
	return w.offset(id.Pos())
}

// explain records that identifiers are no uses of any entity. It passes over nil.
func (w *walker) explain(ids ...*ast.Ident) {
	for _, id := range ids {
		if id != nil && w.word(id) != term.NoWord {
			w.out.Explained = append(w.out.Explained, w.word(id))
		}
	}
}
