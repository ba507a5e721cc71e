package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// wordAt returns the offset of the word that a name or a string spells.
func (w *walker) wordAt(n *node) int {
	switch {
	case n == w.shared:
	case n.Is(syntax.Ident):
		return int(n.Start)
	case n.Is(syntax.String):
		return int(n.Start) + len(`"`)
	}
	return term.NoWord
}

// explain records that a name, which may be absent, is no use of an entity: it is a local, or it is being declared.
func (w *walker) explain(name *node) {
	if at := w.wordAt(name); at != term.NoWord {
		w.result.Explained = append(w.result.Explained, at)
	}
}

// explainPath explains each name of a path such as module.exports.
func (w *walker) explainPath(n *node) {
	for ; n.Is(syntax.Member); n = n.Expr {
		w.explain(n.Name)
	}
	w.explain(n)
}

// noteProse records that a string is no code. In a template, that is all but the substitutions.
func (w *walker) noteProse(n *node) {
	rest := span(n)
	for code := n.List; code != nil; code = code.Next {
		w.result.Prose = append(w.result.Prose, parsers.Span{Start: rest.Start, End: int(code.Start)})
		rest.Start = int(code.End)
	}
	w.result.Prose = append(w.result.Prose, rest)
}

// noteWords records the words that the walk does not come to: keywords, and the text between tags.
func (w *walker) noteWords() {
	for _, at := range w.tree.Keywords {
		w.result.Explained = append(w.result.Explained, int(at))
	}
	for _, s := range w.tree.JSXText {
		w.result.Prose = append(w.result.Prose, parsers.Span{Start: int(s.Start), End: int(s.End)})
	}
}
