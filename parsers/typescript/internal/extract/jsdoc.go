package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// Types from JSDoc are in the tree as if the file were TypeScript. This file handles the few places where they differ.

// inComment reports whether a statement is written in a doc comment, rather than made from one.
func inComment(n *node) bool {
	switch n.Kind {
	case syntax.Import, syntax.Alias, syntax.Mention:
		return n.Has(syntax.FromDoc) && !n.Has(syntax.Twin)
	}
	return false
}

// annotated reports whether the code of a declaration gives its type.
func annotated(n *node) bool {
	return n.Type != nil && n.Type.Has(syntax.FromDoc) == n.Has(syntax.FromDoc)
}

// undocumented looks through the casts that a doc comment makes.
func undocumented(n *node) *node {
	for (n.Is(syntax.As) || n.Is(syntax.Satisfies)) && n.Has(syntax.FromDoc) {
		n = n.Expr
	}
	return n
}

// castTypes records the names in the types of the casts that undocumented looks through.
// It returns the innermost type, or nil.
func (w *walker) castTypes(n *node) (innermost *term.Term) {
	for inner := undocumented(n); n != inner; n = n.Expr {
		innermost = w.typ(n.Type)
	}
	return innermost
}

// uncastName drops the casts that a doc comment makes of a name in scope, so that exporting it declares nothing new.
func (w *walker) uncastName(n *node) *node {
	inner := unwrap(undocumented(n))
	if !inner.Is(syntax.Ident) || w.lookup(w.tree.Value(inner), anyMeaning) == nil {
		return n
	}
	w.castTypes(n)
	return inner
}

// wholeType returns the type that @type gives a function, or else the given one.
func (w *walker) wholeType(function *node, otherwise *term.Term) *term.Term {
	for n := function.Head; n != nil; n = n.Next {
		if n.Kind == syntax.WholeType {
			otherwise = w.typ(n.Type)
		}
	}
	return otherwise
}

// mention records the names in the types of a doc comment that describe no code, and those after @link and @see.
func (w *walker) mention(n *node) {
	mark := w.open()
	w.typeParameters(n.Head)
	w.types(ir.List, n.List)
	for name := n.Expr; name != nil; name = name.Next {
		w.qualified(name, anyMeaning, kb.ViaUse, term.Tentative|term.SiteOnly)
	}
	w.close(mark)
}
