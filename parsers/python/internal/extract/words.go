package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// wordOf returns the offset of the word that a node is named by, or term.NoWord.
// After a syntax error the scopes may be wrong, so no name of such a file can be explained.
func (w *walker) wordOf(n *node) int {
	if n.Text == "" || w.recovered {
		return term.NoWord
	}
	switch n.Kind {
	case syntax.Name, syntax.Keyword:
		return int(n.Start)
	case syntax.Attribute:
		return int(n.End) - len(n.Text)
	case syntax.Param:
		return int(n.Start) + strings.Index(w.file.Text[n.Start:], n.Text)
	}
	return term.NoWord
}

// explain records that the word of a node is no use of any entity.
func (w *walker) explain(n *node) {
	if at := w.wordOf(n); at != term.NoWord {
		w.explained = append(w.explained, at)
	}
}

// nameAt returns a node for a name that the tree holds only as text.
func nameAt(name string, start int32) *node {
	return &node{Kind: syntax.Name, Text: name, Start: start, End: start + int32(len(name))}
}

// bound records a word that binds a name. That is a use of an entity unless it is the entity's first declaration.
func (w *walker) bound(b *binding, name *node) {
	isFirst := b.entity != nil && b.entity.Anchor == int(name.Start)
	switch {
	case b.home.static && (!isFirst || b.qualified != ""):
		flags := term.SiteOnly
		if w.function != nil {
			flags = 0
		}
		w.use(w.make(ir.Global, b.home.prefix+b.name, ""), name, kb.ViaUse, flags|term.Tentative)
	case !b.home.static && b.home.class != nil && b.home.class.decl.Kids[ir.Bases].Kids != nil:
		// A member of a local class is no entity, but it may override one.
		w.use(w.make(ir.Member, b.name, "", b.home.class.reference), name, kb.ViaOverrides, term.SiteOnly)
	case b.qualified == "":
		w.explain(name)
	}
}

// pathWords records the words of the name of a module, which is written from start to end.
func (w *walker) pathWords(specifier string, start, end int32) {
	module := w.make(ir.Module, "", specifier)
	for word := range strings.SplitSeq(strings.TrimLeft(specifier, "."), ".") {
		skipped := strings.Index(w.file.Text[start:max(start, end)], word)
		if skipped < 0 {
			return
		}
		name := nameAt(word, start+int32(skipped))
		w.use(module, name, kb.ViaUse, ir.PathWord)
		start = name.End
	}
}

// listedNames records the strings of a value of __all__ as uses of the names that they spell.
func (w *walker) listedNames(n *node) {
	switch {
	case isLiteral(n) && n.Text != "" && int(n.End-n.Start) == len(n.Text)+len(`""`):
		w.use(w.make(ir.Global, n.Text, ""), nameAt(n.Text, n.Start+1), kb.ViaImport, term.SiteOnly|term.Tentative)
	case n.Is(syntax.List), n.Is(syntax.Tuple), n.Is(syntax.Set), n.Is(syntax.Binary):
		n.Each(w.listedNames)
	}
}
