package extract

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// entity is a symbol that later declarations may still add to.
type entity struct {
	parsers.Entity
	fragment string
	meta     declare.SymbolMeta
	parent   *entity
	public   bool // it is exported if its parent is

	signature, doc         string
	signatureSpan, docSpan parsers.Span
	overloaded             bool
}

func span(n *node) parsers.Span { return parsers.Span{Start: int(n.Start), End: int(n.End)} }

// entityAt returns the entity whose key has this fragment after "#", and creates it if need be.
// The entity is added to the output only when it is first declared.
func (w *walker) entityAt(fragment string) *entity {
	e := w.entities[fragment]
	if e == nil {
		e = &entity{fragment: fragment}
		w.entities[fragment] = e
	}
	return e
}

func (w *walker) addDeclaration(e *entity, name, parent string, n, anchor *node, kind string) {
	if e.Spans == nil {
		if w.symbolPrefix == "" {
			w.symbolPrefix = kb.SymbolKey(w.file.Path, "")
		}
		e.Key = w.symbolPrefix + e.fragment
		e.Type = kb.Symbol
		e.Parent = parent
		e.Name = strings.Clone(name)
		if anchor != nil {
			e.Anchor = int(anchor.Start)
		}
		w.order = append(w.order, e)
	}
	// Merged declarations take the kind of the one that exists at run time, such as the class of a class and an interface.
	if old := e.meta.Kind; old == "" || old == "namespace" ||
		(old == "interface" || old == "type") && kind != "namespace" {
		e.meta.Kind = kind
	}
	if last := len(e.Spans) - 1; last < 0 || e.Spans[last] != span(n) { // a syntax.Twin repeats a span
		e.Spans = append(e.Spans, span(n))
	}
	w.document(e, n)
}

func (w *walker) declareEntity(b *binding, n, anchor *node, kind string) *entity {
	e := w.entityAt(b.symbol.Text)
	if c := b.home; c.unit == nil {
		e.parent = w.entities[strings.TrimSuffix(c.fragment, ".")]
	}
	w.addDeclaration(e, b.name, b.home.key, n, anchor, kind)
	return e
}

func (w *walker) memberEntity(parent *entity, name string, n, anchor *node, kind string) *entity {
	e := w.entityAt(parent.fragment + "." + escapeName(name))
	if e.Spans == nil {
		e.parent = parent
		e.meta.Static = n.Has(syntax.Static)
		e.meta.Abstract = n.Has(syntax.Abstract)
		if n.Has(syntax.Private) || anchor.Kind == syntax.Ident && name[0] == '#' {
			e.meta.Visibility = "private"
		} else if n.Has(syntax.Protected) {
			e.meta.Visibility = "protected"
		}
		e.public = e.meta.Visibility != "private"
	}
	w.addDeclaration(e, name, parent.Key, n, anchor, kind)
	return e
}

// finish completes an entity, after its parent. A member is exported with its parent, unless it is private.
func (e *entity) finish() *parsers.Entity {
	if e.parent != nil {
		e.meta.Exported = e.public && e.parent.meta.Exported
	}
	e.meta.Apply(&e.Entity)
	e.Facts = []parsers.Fact{declare.SignatureFact(e.Name, e.signature, e.signatureSpan)}
	if e.doc != "" {
		e.Facts = append(e.Facts, declare.DocFact(e.Name, e.doc, e.docSpan))
	}
	e.Summary = cmp.Or(docSummary(e.doc), e.signature)
	return &e.Entity
}

func (w *walker) moduleEntity() *parsers.Entity {
	meta := declare.ModuleMeta{Language: "javascript"}
	if w.typed {
		meta.Language = "typescript"
	}
	e := declare.Module(w.file, meta)
	if c, ok := w.fileComment(); ok {
		doc := declare.BlockComment(w.tree.Source[c.Start:c.End])
		if doc != "" {
			e.Summary = docSummary(doc)
			e.Facts = []parsers.Fact{declare.DocFact("module", doc, parsers.Span{Start: int(c.Start), End: int(c.End)})}
		}
	}
	e.Summary = cmp.Or(e.Summary, w.units[""].summary(), w.file.Path)
	return e
}

// summary lists a few of a module's exports.
func (u *unit) summary() string {
	names := make([]string, 0, len(u.exports)+len(u.stars.Kids))
	for _, name := range u.exports {
		names = append(names, strings.Replace(name, ir.Assigned, "one value", 1))
	}
	for _, star := range u.stars.Kids {
		names = append(names, "* from "+star.Text)
	}
	return declare.CodeLine(declare.ExportSummary(names), declare.MaxSummary)
}
