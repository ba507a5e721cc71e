package reader

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Head is what comes before the name of a declaration.
type Head struct {
	// First is the index of its first token, and Signed that of the first after its annotations.
	First, Signed int
	// Uses is how many there were before it. The later ones are the declaration's own.
	Uses        int
	Annotations token.Annotations
	Meta        declare.SymbolMeta
}

// Begin returns the head of a declaration that starts at the current token.
func (r *Reader) Begin() Head { return Head{First: r.I, Signed: r.I, Uses: len(r.Refs.Uses)} }

// Annotation returns one whose arguments, if any, are at the current token.
func (r *Reader) Annotation(name string) token.Annotation {
	return token.Annotation{Name: name, Arguments: r.Between(r.I), Constants: r.Constants}
}

// Declared is a declaration that is being read. The zero value stands for one that is no entity.
type Declared struct {
	*parsers.Entity
	// Index is its place among the users.
	Index int

	head  *Head
	outer int
	// span is the index of its own, or -1 if the same declaration was read before.
	span       int
	assertions *declare.Assertions
}

// Declare adds a symbol, or one more declaration of it, and makes it the user. End must follow.
func (r *Reader) Declare(h *Head, key, parent string, name *token.Token) Declared {
	d := r.open(h, &parsers.Entity{Key: key, Type: kb.Symbol, Name: name.Text, Parent: parent, Anchor: name.At}, false)
	if d.Meta == nil || h.Meta.Exported && !d.Traits.Has(kb.Exported) {
		h.Meta.Apply(d.Entity)
	}
	return d
}

// DeclareTest is Declare for a suite or a case.
func (r *Reader) DeclareTest(h *Head, key, parent string, name *token.Token, meta declare.TestMeta) Declared {
	e := &parsers.Entity{Key: key, Type: kb.Test, Name: name.Text, Parent: parent, Anchor: name.At}
	meta.Apply(e)
	d := r.open(h, e, meta.Runs())
	d.Summary = cmp.Or(d.Summary, name.Text)
	r.assertions = &declare.Assertions{}
	return d
}

func (r *Reader) add(e *parsers.Entity, tests bool) int {
	r.Out.Entities = append(r.Out.Entities, e)
	r.users[e.Key] = r.Refs.AddUser(e.Key, tests)
	return r.users[e.Key]
}

// Has reports whether the file has declared an entity so far.
func (r *Reader) Has(key string) bool { return r.users[key] != 0 }

func (r *Reader) open(h *Head, e *parsers.Entity, tests bool) Declared {
	index, isKnown := r.users[e.Key]
	if !isKnown {
		index = r.add(e, tests)
	}
	d := Declared{Entity: r.Out.Entities[index], Index: index, head: h, outer: r.User, span: -1, assertions: r.assertions}
	const searched = 200 // more overloads than that are not read twice
	isRead := func(s parsers.Span) bool { return s.Start <= e.Anchor && e.Anchor < s.End }
	if !slices.ContainsFunc(d.Spans[:min(len(d.Spans), searched)], isRead) {
		d.span = len(d.Spans)
		d.Spans = append(d.Spans, r.SpanFrom(h.First))
	}
	if doc, at := r.docOf(h); doc != "" {
		r.Document(d.Entity, d.Name, doc, at)
	}
	for i := h.Uses; i < len(r.Refs.Uses); i++ {
		r.Refs.Uses[i].User = index
	}
	r.User = index
	return d
}

// Sign takes what has been read of a declaration for its signature. Overloads have a line each.
func (r *Reader) Sign(d Declared) {
	if d.Entity != nil {
		r.SignAs(d, r.Code(d.head.Signed, declare.MaxSignature))
	}
}

// SignAs is Sign with a text.
func (r *Reader) SignAs(d Declared, signature string) {
	const mostOverloads = 40
	if d.Entity == nil || d.span < 0 || d.span > mostOverloads || d.Type != kb.Symbol {
		return
	}
	d.Summary = cmp.Or(d.Summary, signature)
	i := slices.IndexFunc(d.Facts, func(f parsers.Fact) bool { return f.Type == kb.Signature })
	switch {
	case i < 0:
		d.Facts = slices.Insert(
			d.Facts,
			0,
			declare.SignatureFact(d.Name, signature, parsers.Span{Start: d.Anchor, End: d.Anchor}),
		)
	case !slices.Contains(strings.Split(d.Facts[i].Text, "\n"), signature):
		d.Facts[i].Text += "\n" + signature
	}
}

// End closes a declaration at the previous token.
func (r *Reader) End(d Declared) {
	if d.Entity == nil {
		return
	}
	if d.span >= 0 {
		d.Spans[d.span] = r.SpanFrom(d.head.First)
	}
	if d.Type == kb.Test {
		for _, fact := range r.assertions.Facts() {
			AddFact(d.Entity, fact)
		}
	}
	r.User, r.assertions = d.outer, d.assertions
}

// Assert notes, in a test, that the code from a token up to the current one is an assertion.
func (r *Reader) Assert(from int) {
	if r.assertions != nil {
		r.assertions.Add(strings.TrimSuffix(r.Code(from, declare.MaxExcerpt), ";"), r.SpanFrom(from))
	}
}

// AddFact adds a fact, unless the entity has one with its key.
func AddFact(e *parsers.Entity, fact parsers.Fact) {
	const mostFacts = 500
	if len(e.Facts) < mostFacts && !slices.ContainsFunc(e.Facts, func(f parsers.Fact) bool { return f.Key == fact.Key }) {
		e.Facts = append(e.Facts, fact)
	}
}
