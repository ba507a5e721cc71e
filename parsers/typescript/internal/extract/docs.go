package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// document gives an entity the doc comment before n, unless it has one.
func (w *walker) document(e *entity, n *node) {
	if e.doc != "" {
		return
	}
	if c, ok := w.tree.Doc(n.Start); ok {
		if text := w.tree.Source[c.Start:c.End]; !describesFile(text) &&
			(c != w.tree.Comments[0] || !declare.IsLicence(text)) {
			e.doc = declare.BlockComment(text)
			e.docSpan = parsers.Span{Start: int(c.Start), End: int(c.End)}
			e.meta.Deprecated = strings.Contains(text, "@deprecated")
		}
	}
}

// fileComment finds a doc comment before the first statement that is not about that statement.
func (w *walker) fileComment() (syntax.Comment, bool) {
	source, first := w.tree.Source, w.tree.Statements
	for first != nil && inComment(first) {
		first = first.Next
	}
	for _, c := range w.tree.Comments {
		if first != nil && c.End > first.Start {
			break
		}
		text := source[c.Start:c.End]
		if !strings.HasPrefix(text, "/**") || declare.IsLicence(text) {
			continue
		}
		if first == nil || describesFile(text) || strings.HasPrefix(source[c.End:], "\n\n") ||
			first.Kind == syntax.Import || first.Kind == syntax.Export || first.Kind == syntax.String {
			return c, true
		}
		if own, ok := w.tree.Doc(first.Start); !ok || own != c {
			return c, true
		}
	}
	return syntax.Comment{}, false
}

var fileTags = []string{"@fileoverview", "@file", "@packageDocumentation", "@overview", "@module"}

// describesFile reports whether a comment has a JSDoc tag which says that it is about the whole file.
func describesFile(comment string) bool {
	for _, tag := range fileTags {
		_, rest, ok := strings.Cut(comment, tag)
		if ok && rest != "" && rest[0] <= ' ' {
			return true
		}
	}
	return false
}

// docSummary returns the first sentence of a JSDoc comment, or "" when it has only tags.
// Some tags merely introduce the prose.
func docSummary(doc string) string {
	for _, tag := range []string{"@module", "@packageDocumentation"} {
		if strings.HasPrefix(doc, tag) {
			_, doc, _ = strings.Cut(doc, "\n")
		}
	}
	for _, tag := range []string{"@fileoverview", "@file", "@overview", "@description", "@desc", "@summary"} {
		doc = strings.TrimPrefix(doc, tag)
	}
	sentence, _, _ := strings.Cut(declare.FirstSentence(doc), "\n```")
	return declare.CodeLine(sentence, declare.MaxSummary)
}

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
