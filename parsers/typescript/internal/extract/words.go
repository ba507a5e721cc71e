package extract

import (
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

// noteWords records the words that the walk does not come to: keywords, and those of strings and markup.
func (w *walker) noteWords() {
	for _, at := range w.tree.Keywords {
		w.result.Explained = append(w.result.Explained, int(at))
	}
	w.result.Prose = make([]parsers.Span, 0, len(w.tree.Quoted)+len(w.tree.JSXText))
	for _, s := range slices.Concat(w.tree.Quoted, w.tree.JSXText) {
		w.result.Prose = append(w.result.Prose, parsers.Span{Start: int(s.Start), End: int(s.End)})
	}
}
