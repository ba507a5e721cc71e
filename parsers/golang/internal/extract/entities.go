package extract

import (
	"cmp"
	"go/ast"
	"go/build/constraint"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// symbol describes one declaration.
type symbol struct {
	name *ast.Ident
	// owner is the type of a member.
	owner string
	// kind is type for an alias, interface, or class for any other defined type. form is struct, alias or embedded.
	kind, form string
	span       parsers.Span
	signature  string
	doc        *ast.CommentGroup
	// calls says that its initialiser is a call.
	calls bool
}

// add adds an entity to the output and to the users, and returns its index, which is the same in both.
func (w *walker) add(e *parsers.Entity, tests bool) int {
	w.out.Entities = append(w.out.Entities, e)
	return w.refs.AddUser(e.Key, tests)
}

func (w *walker) module(build constraint.Expr) *parsers.Entity {
	meta := declare.ModuleMeta{Language: "go", Package: w.tree.Name.Name, Generated: ast.IsGenerated(w.tree)}
	if build != nil {
		meta.Build = build.String()
	}
	e := declare.Module(w.file, meta)
	if doc := w.tree.Doc.Text(); !strings.HasPrefix(doc, "Copyright") && !strings.HasPrefix(doc, "Code generated") {
		w.document(e, "module", w.tree.Doc)
	}
	w.add(e, false)
	return e
}

// overview sums up a file that has no package comment.
func (w *walker) overview() string {
	var exported []string
	for _, e := range w.out.Entities {
		if e.Traits.Has(kb.Exported) && e.Parent == w.refs.Users[term.Module].Key {
			exported = append(exported, e.Key[strings.IndexByte(e.Key, '#')+1:])
		}
	}
	return cmp.Or(declare.ExportSummary(exported), w.file.Path)
}

// declare adds a symbol and returns its index as a user.
// A blank name declares no entity, so the current user is returned.
func (w *walker) declare(s symbol) int {
	name := s.name.Name
	if name == "_" || name == "" || s.owner == "_" {
		return w.user
	}
	key := kb.SymbolKey(w.file.Path, name)
	parent := w.refs.Users[term.Module].Key
	if s.owner != "" {
		owner := kb.SymbolKey(w.file.Path, s.owner)
		key = kb.MemberKey(owner, name)
		if w.userOf[owner] != 0 {
			parent = owner
		}
	}
	if user := w.userOf[key]; user != 0 {
		e := w.out.Entities[user]
		e.Spans = append(e.Spans, s.span)
		return user
	}
	e := &parsers.Entity{
		Key: key, Type: kb.Symbol, Name: name, Parent: parent, Summary: s.signature,
		Spans: []parsers.Span{s.span}, Anchor: w.offset(s.name.Pos()),
	}
	at := parsers.Span{Start: e.Anchor, End: w.offset(s.name.End())}
	e.Facts = []parsers.Fact{declare.SignatureFact(name, s.signature, at)}
	doc := w.document(e, name, s.doc)
	meta := declare.SymbolMeta{Kind: s.kind, Form: s.form, Exported: ast.IsExported(name), Calls: s.calls}
	meta.Deprecated = strings.HasPrefix(doc, "Deprecated:") || strings.Contains(doc, "\nDeprecated:")
	meta.Apply(e)
	w.userOf[key] = w.add(e, false)
	return w.userOf[key]
}

// document gives an entity a doc comment, if there is one, and returns its text.
func (w *walker) document(e *parsers.Entity, name string, comment *ast.CommentGroup) string {
	doc := strings.TrimSpace(comment.Text())
	if doc != "" {
		e.Facts = append(e.Facts, declare.DocFact(name, declare.Cut(doc, declare.MaxDoc), w.span(comment)))
		e.Summary = cmp.Or(declare.Line(declare.FirstSentence(doc), declare.MaxSummary), e.Summary)
	}
	return doc
}

// code returns a range of the source on one line, without its comments.
func (w *walker) code(at parsers.Span) string {
	pieces := slices.Collect(declare.Uncommented(w.file.Text, w.out.Comments, at))
	line := declare.Line(strings.Join(pieces, " "), declare.MaxSignature)
	return strings.ReplaceAll(strings.ReplaceAll(line, "( ", "("), ", )", ")")
}
