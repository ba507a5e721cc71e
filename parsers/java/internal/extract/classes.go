package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

var modifiers = token.Set("public protected private static abstract final native strictfp transient volatile")

// head reads the annotations and modifiers of a declaration.
func (p *parser) head() *read.Head {
	h := p.Begin()
	if p.Body.Is(ir.Interface) {
		h.Meta.Exported = true
	}
	for {
		switch next := p.At(p.I + 1); {
		case p.Is("@") && next.Text != "interface":
			isFirst := h.Signed == p.I
			h.Annotations = append(h.Annotations, p.annotation())
			if isFirst {
				h.Signed = p.I
			}
		case p.Tok.Kind == token.Keyword && modifiers[p.Tok.Text]:
			h.IsConstant = h.IsConstant || p.Is("final")
			h.Modifier(p.Next().Text)
		case p.Is("synchronized") && next.Text != "(", p.Is("default") && next.Text != ":" && next.Text != "->":
			p.Next()
		case p.Is("sealed") && (next.Kind == token.Keyword && next.Text != "instanceof" || next.Text == "@"):
			p.Explain(p.Next())
		case p.Is("non") && next.Text == "-" && p.Peek(2) == "sealed":
			for range 3 {
				p.Explain(p.Next())
			}
		default:
			h.Meta.Deprecated = h.Annotations.Has("Deprecated")
			h.Overrides = h.Annotations.Has("Override")
			return h
		}
	}
}

func (p *parser) isRecord() bool {
	return p.Is("record") && p.At(p.I+1).Kind == token.Word && (p.Peek(2) == "(" || p.Peek(2) == "<")
}

// class reads a class of any form, and reports whether there was one.
func (p *parser) class(h *read.Head, isLocal bool) bool {
	form := p.Tok.Text
	switch {
	case form == "class" || form == "enum" || form == "interface":
		h.Meta.Kind = form
	case p.isRecord():
		h.Meta.Kind, h.Meta.Form = "class", form
	case form == "@":
		h.Meta.Kind, h.Meta.Form = "interface", "annotation"
		p.Next()
	default:
		return false
	}
	p.Explain(p.Next())
	h.Flags |= map[string]term.Flags{"interface": ir.Interface, "enum": ir.Enum}[h.Meta.Kind]
	b := p.OpenClass(h, p.Name(), 0, isLocal)
	b.Class.Kids[ir.Variables] = p.typeParameters(b.Name)
	var components []*term.Term
	if form == "record" {
		components = p.components(b)
	}
	p.bases(b, form)
	p.EnterBody(b)
	p.body(b)
	p.implyMembers(b, form, components)
	p.CloseClass(b)
	return true
}

func (p *parser) bases(b *read.Body, form string) {
	switch form {
	case "enum":
		b.AddBase(p.Standard("Enum", b.Scope()))
	case "@":
		b.AddBase(p.Standard("Annotation"))
	}
	for p.Eat("extends") || p.Eat("implements") {
		for more := true; more; more = p.Eat(",") {
			uses := len(p.Refs.Uses)
			p.Inherit(b, uses, p.typ())
		}
	}
	if p.Word("permits") {
		p.types()
	}
}

func (p *parser) body(b *read.Body) {
	outer := p.fields
	p.fields = nil
	p.Inside("{", func() {
		if b.Is(ir.Enum) {
			for more := true; more && p.More() && !p.Is(";"); more = p.Eat(",") {
				if !p.Is(",") {
					p.enumConstant(b)
				}
			}
		}
		p.Each(p.member)
	})
	if p.hasLombok {
		p.applyLombok(b)
	}
	p.fields = outer
}

// anonymous reads the body of a class without a name, and returns its instance.
func (p *parser) anonymous(base *term.Term) *term.Term {
	b := p.OpenClass(p.Begin(), &token.Token{}, 0, true)
	b.AddBase(base)
	p.EnterBody(b)
	p.body(b)
	p.CloseClass(b)
	return p.Of(b.Scope())
}

func (p *parser) enumConstant(b *read.Body) {
	h := p.head()
	h.Meta.Exported = true
	name := p.Name()
	d := p.Member(h, read.NewField(name.Text, ir.Static, b.Scope()), name, "enum-member")
	p.Construct(b.Scope(), name.At)
	p.SignAs(d, p.Code(h.Signed, declare.MaxInitializer+len(name.Text)))
	if p.Is("{") {
		p.anonymous(b.Scope())
	}
	p.End(d)
}

// components reads those of a record, each of which is a field with an accessor.
func (p *parser) components(b *read.Body) (types []*term.Term) {
	p.Scope = b.Scope()
	p.List("(", func() {
		h := p.head()
		h.Meta.Exported = true
		t := p.typ()
		if p.Eat("...") {
			t = p.Standard(array, t)
		}
		name := p.Name()
		component := read.NewField(name.Text, ir.Private|ir.Component, t)
		d := p.Member(h, component, name, "property")
		b.Add(read.NewMethod(name.Text, 0, t))
		p.Sign(d)
		p.Entry(d, frameworks.ReadByReflection)
		p.End(d)
		types = append(types, t)
	})
	p.Scope = b.Scope().Kids[0]
	return types
}

// implyMembers adds what the compiler declares. It comes last, so that what is written wins a tie.
func (p *parser) implyMembers(b *read.Body, form string, components []*term.Term) {
	switch form {
	case "enum":
		b.Add(read.NewMethod("values", ir.Static|ir.Unlisted, p.Standard(array, b.Scope())))
		b.Add(read.NewMethod("valueOf", ir.Static|ir.Unlisted, b.Scope(), p.Standard("String")))
		if b.Declared.Entity != nil {
			p.Out.EnterMembers(b.Declared.Key, frameworks.ReadByReflection)
		}
	case "record":
		b.Add(read.NewMethod(ir.Constructor, ir.Unlisted, nil, components...))
	}
}

// injects marks the types that have been named since some number of uses as what a container hands in.
func (p *parser) injects(since int) { p.Retag(since, kb.ViaInject) }
