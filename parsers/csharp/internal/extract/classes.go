package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

var (
	modifiers = token.Set(`public private protected internal static abstract sealed virtual override readonly const
		extern unsafe volatile new ref fixed event`)
	softModifiers = token.Set("partial async required file scoped")
)

func (p *parser) isModifier(i int) bool {
	t, next := p.At(i), p.At(i+1)
	if t.Kind == token.Keyword {
		return modifiers[t.Text]
	}
	if t.Kind != token.Word || !softModifiers[t.Text] {
		return false
	}
	end := p.typeEnd(i + 1)
	isBeforeType := end > 0 && (p.At(end).Kind == token.Word || p.At(end).Kind == token.Keyword)
	return isBeforeType || next.Kind == token.Keyword && next.Text != "is" && next.Text != "as" && next.Text != "switch"
}

// modifiersEnd returns the index after the attributes and modifiers at a token, without reading them.
func (p *parser) modifiersEnd(i int) int {
	for p.At(i).Text == "[" || p.isModifier(i) {
		i = p.After(i)
	}
	return i
}

// head reads the attributes and modifiers of a declaration.
func (p *parser) head() *read.Head {
	h := p.Begin()
	around := p.Scope
	if p.Is("[") && p.isClass(p.modifiersEnd(p.I)) {
		p.attributed = term.New(ir.Scope, around)
		p.Scope = p.attributed
	}
	h.Annotations = p.attributes()
	p.Scope = around
	h.Signed = p.I
	h.Meta.Deprecated = h.Annotations.Has("Obsolete")
	if p.Body.Is(ir.Interface) {
		h.Meta.Exported = true
	} else if p.Body != nil && p.File.Path != "" { // in a sketch all is public
		h.Flags = ir.Private
	}
	for p.isModifier(p.I) {
		word := p.Next()
		p.Explain(word)
		switch word.Text {
		case "internal":
			h.Flags &^= ir.Private
			if !h.Meta.Exported {
				h.Meta.Visibility = word.Text
			}
		case "const":
			h.Modifier("static")
		case "override":
			h.Overrides = true
			h.Flags |= ir.Overrider
		case "partial":
			h.Flags |= ir.Partial
		case "event":
			h.Meta.Form = word.Text
		default:
			h.Modifier(word.Text)
		}
	}
	return h
}

func attributeName(written string) string { return strings.TrimSuffix(written, "Attribute") }

func (p *parser) attributes() (all token.Annotations) {
	for p.Is("[") {
		all = append(all, p.attributeList()...)
	}
	return all
}

func (p *parser) attributeList() (all token.Annotations) {
	p.List("[", func() {
		if p.Peek(1) == ":" {
			p.Explain(p.Next())
			p.Next()
		}
		uses := len(p.Refs.Uses)
		class := p.bareType()
		use := p.RetagNamed(uses, class, kb.ViaNew)
		if named := use.Term; named != nil && class == named {
			class = p.Make(named.Op, named.Name, "Attribute", named.Kids...)
			use.Term = class
		}
		all = append(all, p.Annotation(attributeName(use.Name)))
		if p.Is("(") {
			p.List("(", func() { p.attributeArgument(class) })
		}
	})
	return all
}

func (p *parser) attributeArgument(class *term.Term) {
	if p.Tok.Kind == token.Word && p.Peek(1) == "=" {
		p.Select(class, p.Next())
		p.Next()
	}
	p.Argument(nil)
}

func (p *parser) isClass(i int) bool {
	switch next := p.At(i + 1); p.At(i).Text {
	case "class", "struct", "interface", "enum":
		return true
	case "delegate":
		return next.Text != "*" && next.Text != "{" && p.At(max(0, p.typeEnd(p.modifiersEnd(i+1)))).Kind == token.Word
	case "record":
		return next.Text == "class" || next.Text == "struct" || next.Kind == token.Word && p.At(i+2).Text != "="
	}
	return false
}

// class reads a type of any form.
func (p *parser) class(h *read.Head) {
	form := p.Tok.Text
	p.Explain(p.Next())
	if form == "delegate" {
		p.delegate(h)
		return
	}
	isRecord := form == "record"
	if form == "struct" || form == "enum" || isRecord && !p.Eat("class") && p.Eat("struct") {
		h.Flags |= ir.ByValue
	}
	h.Meta.Kind = form
	if isRecord || form == "struct" {
		h.Meta.Kind, h.Meta.Form = "class", form
	}
	h.Flags |= map[string]term.Flags{"interface": ir.Interface, "enum": ir.Enum}[form]
	b := p.open(h, p.Name(), p.I)
	p.typeParameters()
	if p.Is("(") {
		p.primaryConstructor(b, isRecord)
	}
	p.bases(b)
	p.constraints()
	if prefix := frameworks.AspNetPrefix(h.Annotations); prefix != "" {
		b.Add(&term.Term{Op: ir.Field, Name: ir.RoutePrefix, Text: prefix, Flags: ir.Hidden | ir.Unlisted})
	}
	p.EnterBody(b)
	switch {
	case p.Eat(";"):
	case form == "enum":
		p.List("{", func() { p.enumMember(b) })
		if b.Declared.Entity != nil {
			p.Out.EnterMembers(b.Declared.Key, frameworks.ReadByReflection)
		}
	default:
		p.Inside("{", func() { p.Each(p.member) })
	}
	p.CloseClass(b)
}

// open begins a type whose type parameters, if any, begin at a token.
func (p *parser) open(h *read.Head, name *token.Token, variables int) *read.Body {
	arity := 0
	p.Scoped(func() { arity = len(p.BindVariables(variables, "").Kids) })
	b := p.OpenClass(h, name, arity, false)
	if p.attributed != nil {
		p.attributed.Name = b.Class.Name
		p.attributed = nil
	}
	b.Class.Kids[ir.Variables] = p.BindVariables(variables, b.Class.Name)
	return b
}

func (p *parser) bases(b *read.Body) {
	if b.Is(ir.Enum) {
		b.AddBase(p.Standard("Enum"))
		if p.Eat(":") {
			p.typ()
		}
	}
	for more := p.Eat(":"); more; more = p.Eat(",") {
		uses, at := len(p.Refs.Uses), p.Tok.At
		base := p.typ()
		p.Inherit(b, uses, base)
		if p.Is("(") {
			p.Construct(base, at)
		}
	}
}

// primaryConstructor reads the parameters after the name of a type. Those of a record are also its properties.
func (p *parser) primaryConstructor(b *read.Body, isRecord bool) {
	around := p.Scope
	p.Scope = b.Scope()
	constructor := read.NewMethod(ir.Constructor, ir.Unlisted, nil)
	uses := len(p.Refs.Uses)
	p.List("(", func() {
		h := p.Begin()
		name := p.parameter(constructor)
		if isRecord {
			h.Meta.Exported = true
			property := read.NewField(name.Text, ir.Component, constructor.Kids[len(constructor.Kids)-1])
			d := p.Member(h, property, name, "property")
			p.Sign(d)
			p.Entry(d, frameworks.ReadByReflection)
			p.End(d)
		}
	})
	if frameworks.IsAspNetController(b.Name, b.Head.Annotations) {
		p.Retag(uses, kb.ViaInject)
	}
	b.Add(constructor)
	p.Scope = around
}

func (p *parser) delegate(h *read.Head) {
	p.passModifiers()
	h.Meta.Kind, h.Meta.Form = "type", "delegate"
	named := max(p.I, p.typeEnd(p.I))
	if p.At(named).Kind != token.Word {
		p.Fail("a name")
		return
	}
	b := p.open(h, p.At(named), named+1)
	b.AddBase(p.Standard("Delegate"))
	invoke := read.NewMethod("Invoke", ir.Abstract|ir.Unlisted, p.typ())
	p.Next()
	p.typeParameters()
	p.List("(", func() { p.parameter(invoke) })
	p.constraints()
	b.Add(invoke)
	p.EnterBody(b)
	p.EndStatement()
	p.CloseClass(b)
}

func (p *parser) enumMember(b *read.Body) {
	h := p.head()
	h.Meta.Exported = true
	name := p.Name()
	d := p.Member(h, read.NewField(name.Text, ir.Static, b.Scope()), name, "enum-member")
	if p.Eat("=") {
		p.Expression(nil)
	}
	p.SignAs(d, p.Code(h.Signed, declare.MaxInitializer+len(name.Text)))
	p.End(d)
}
