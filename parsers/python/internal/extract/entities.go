package extract

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// entity is a symbol or a test, to which later statements may still add.
type entity struct {
	parsers.Entity
	meta    declare.SymbolMeta
	test    *test
	owner   *entity
	members *scope
	user    int

	decl, declared  *term.Term
	values, returns []*term.Term
	overloaded      bool
	initializer     *node

	signature, doc         string
	signatureSpan, docSpan parsers.Span
	factKeys               declare.Numbering
}

// entity declares a name of a module or a class. If the name is declared several times,
// a class takes precedence over a function, and a function over a variable.
func (w *walker) entity(s *scope, name string, op term.Op, kind string, n *node, anchor int, isTest bool) *entity {
	b := s.bind(name)
	e := b.entity
	if e == nil {
		e = &entity{
			decl: &term.Term{Op: op, Name: s.prefix + name},
			meta: declare.SymbolMeta{Kind: kind},
			user: len(w.refs.Users),
		}
		e.Key = w.symbolPrefix + e.decl.Name
		e.Type = kb.Symbol
		e.Name = strings.Clone(name)
		e.Parent = w.refs.Users[term.Module].Key
		e.Anchor = anchor
		if s.class != nil {
			e.owner, e.Parent = s.class.entity, s.class.entity.Key
		}
		if isTest {
			w.makeTest(e, n)
		}
		b.entity = e
		b.all = append([]*term.Term{e.decl}, b.all...)
		w.entities = append(w.entities, e)
		w.refs.AddUser(e.Key, isTest && !e.test.marks.skipped)
		if c := s.class; c != nil && n.Kind != syntax.Attribute && kind != "constructor" && !isTest && !isPrivate(name) &&
			len(c.decl.Kids[ir.Bases].Kids) > 0 {
			w.refs.Uses = append(w.refs.Uses, term.Use{
				Term: w.make(ir.Member, name, "", c.reference),
				Name: name,
				User: e.user,
				Line: w.file.Line(anchor),
				At:   term.NoWord,
				Via:  kb.ViaOverrides,
			})
		}
	} else if op < e.decl.Op {
		e.decl.Op = op
		e.decl.Flags = 0
		e.meta.Kind = kind
		e.signature = ""
	}
	if at := span(n); len(e.Spans) == 0 || e.Spans[len(e.Spans)-1] != at {
		e.Spans = append(e.Spans, at)
	}
	return e
}

// isPrivate reports whether the compiler mangles a member's name.
func isPrivate(name string) bool {
	return strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__")
}

// valueOf returns what a variable holds or a function returns.
func (w *walker) valueOf(e *entity) *term.Term {
	switch {
	case e.decl.Op == ir.Function && e.returns != nil:
		return w.union(e.returns...)
	case e.decl.Op == ir.Variable && e.declared != nil:
		return e.declared
	case e.decl.Op == ir.Variable:
		if value := w.union(e.values...); value != w.nothing {
			return value
		}
	}
	return w.unknown
}

// describe gives an entity the header and the docstring of a definition, unless it has them.
func (w *walker) describe(e *entity, n *node, introducer string) {
	if e.signature == "" {
		e.signature, e.signatureSpan = introducer+" "+w.code(n.X.Start, n.X.End, declare.MaxSignature), span(n.X)
	}
	if n.Y.List != nil {
		w.document(e, n.Y.List[0])
	}
}

func (w *walker) document(e *entity, docstring *node) {
	if e.doc == "" && isLiteral(docstring) {
		e.doc, e.docSpan = docstring.Text, span(docstring)
	}
}

// behavior adds a fact, numbering those that repeat a key.
func (e *entity) behavior(fact parsers.Fact) {
	fact.Key = e.factKeys.Fact(fact.Key)
	fact.Type = kb.Behavior
	e.Facts = append(e.Facts, fact)
}

// finish completes an entity. Its owner is finished before it.
func (w *walker) finish(e *entity) {
	if e.owner == nil {
		e.meta.Exported = w.isExported(e.Name)
	} else {
		e.meta.Exported = e.owner.meta.Exported && (e.Name[0] != '_' || strings.HasSuffix(e.Name, "__"))
	}
	e.Facts = append(e.Facts, declare.SignatureFact(e.Name, e.signature, e.signatureSpan))
	if doc := declare.ContinuedLine(e.doc, declare.MaxDoc); doc != "" {
		e.Facts = append(e.Facts, declare.DocFact(e.Name, doc, e.docSpan))
	}
	if e.test != nil {
		e.finishTest()
		return
	}
	e.meta.Deprecated = e.meta.Deprecated || strings.Contains(e.doc, ".. deprecated::")
	e.meta.Apply(&e.Entity)
	e.Summary = cmp.Or(declare.DocstringSummary(e.doc), e.signature)
}

func (w *walker) moduleEntity(body *node) *parsers.Entity {
	e := declare.Module(w.file, declare.ModuleMeta{Language: "python"})
	if body.List != nil && isLiteral(body.List[0]) {
		if doc := body.List[0]; strings.TrimSpace(doc.Text) != "" {
			e.Summary = declare.DocstringSummary(doc.Text)
			e.Facts = []parsers.Fact{declare.DocFact("module", declare.ContinuedLine(doc.Text, declare.MaxDoc), span(doc))}
		}
	}
	e.Summary = cmp.Or(e.Summary, w.exportSummary(), w.file.Path)
	return e
}

// exportSummary lists a few of a module's exports.
func (w *walker) exportSummary() string {
	names := w.all
	for _, e := range w.entities {
		if !w.listed && e.owner == nil && e.Traits.Has(kb.Exported) {
			names = append(names, e.Name)
		}
	}
	return declare.ContinuedLine(declare.ExportSummary(names), declare.MaxSummary)
}

var tightener = strings.NewReplacer("( ", "(", ", )", ")", " )", ")", "[ ", "[", ", ]", "]", " ]", "]")

// code returns a part of the file on one line.
func (w *walker) code(start, end int32, limit int) string {
	written := w.file.Text[start:max(start, end)]
	line := declare.ContinuedLine(written, limit)
	if strings.Contains(written[:min(len(written), limit)], "\n") {
		return tightener.Replace(line)
	}
	return line
}
