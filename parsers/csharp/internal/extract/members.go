package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// signature is what has been read of a member, up to its parameters or its body.
type signature struct {
	*read.Head
	// word is where its name stands, or the keyword that it has in place of one.
	word *token.Token
	name string
	// result is also the type of a field, and of the interface that it implements by name.
	result, of, variables *term.Term
}

func (p *parser) member() {
	if p.Eat(";") {
		return
	}
	h := p.head()
	if p.isClass(p.I) {
		p.class(h)
		return
	}
	p.Scoped(func() {
		switch s := (signature{Head: h}); {
		case p.Is("extension") && (p.Peek(1) == "(" || p.Peek(1) == "<") && p.Body.Is(ir.Static):
			p.extensionBlock()
		case p.Eat("~"):
			s.word, s.name = p.Name(), "finalizer"
			p.method(s)
		case p.Is(p.Body.Name) && p.Peek(1) == "(":
			s.word, s.name = p.Next(), ir.Constructor
			p.method(s)
		case p.Is("implicit") || p.Is("explicit"):
			s.name = "operator " + p.Next().Text
			s.word = p.Next()
			p.Eat("checked")
			s.result = p.typ()
			p.method(s)
		default:
			p.typedMember(s)
		}
	})
}

// bindVariables declares the type parameters of a method, which its result may name before they are written.
func (p *parser) bindVariables() *term.Term {
	name := p.typeEnd(p.I)
	if name < 0 || p.At(name).Kind != token.Word {
		return nil
	}
	end := p.nameEnd(name)
	if end < 0 || p.At(end-1).Text != ">" || p.At(end).Text != "(" {
		return nil
	}
	for p.At(end).Text != "<" {
		end--
	}
	return p.BindVariables(end, "()")
}

func (p *parser) typedMember(s signature) {
	s.variables = p.bindVariables()
	s.result = p.typ()
	for p.Tok.Kind == token.Word && p.isQualifier() {
		s.of = p.generic(s.of, p.Next())
		p.Next()
	}
	if s.of != nil {
		s.Flags, s.Overrides = s.Flags&^ir.Private|ir.Hidden, true
	}
	switch {
	case p.Is("this"):
		s.word, s.name = p.Next(), ir.Indexer
		p.property(s)
		return
	case p.Is("operator"):
		s.word, s.name = p.Next(), "operator "
		for p.More() && !p.Is("(") && len(s.name) < len("operator checked >>>=") {
			s.name += p.Next().Text
		}
		p.method(s)
		return
	}
	s.word = p.Name()
	s.name = s.word.Text
	switch {
	case s.name == "":
	case p.Is("(") || p.Is("<"):
		p.method(s)
	case p.Is("{") || p.Is("=>"):
		p.property(s)
	default:
		p.Fields(s.Head, s.result, s.word, p.fieldValue)
	}
}

func (p *parser) isQualifier() bool {
	next := p.I + 1
	if p.At(next).Text == "<" {
		next = max(0, p.argumentsEnd(next))
	}
	return p.At(next).Text == "." || p.At(next).Text == "::"
}

func (p *parser) fieldValue(f read.Field) {
	if p.Is("[") { // the size of a fixed buffer
		p.Inside("[", p.Expressions)
	}
	if p.Eat("=") {
		p.Constant(f.Term.Name)
		p.initialValue(f.Term.Kids[0])
	}
	if f.Head.Meta.Form == "event" {
		p.overriding(signature{Head: f.Head, word: p.At(p.I - 1)}, f.Term)
	} else if f.Head.Meta.Visibility == "public" && !f.Head.Meta.Static {
		p.Entry(f.Declared, frameworks.ReadByReflection)
	}
}

// initialValue reads an expression, or the elements of an array in braces.
func (p *parser) initialValue(t *term.Term) *term.Term {
	if p.Is("{") {
		p.initialiser(t)
		return nil
	}
	return p.Expression(read.Wanting(t))
}

func (p *parser) overriding(s signature, member *term.Term) {
	switch {
	case s.Overrides:
		p.Overriding(s.Head, member, s.word, s.of, 0)
	case s.Meta.Exported:
		p.Overriding(s.Head, member, s.word, nil, ir.Interface)
	}
}

func (p *parser) property(s signature) {
	member := read.NewField(s.name, s.Flags, s.result)
	if s.name == ir.Indexer {
		member = read.NewMethod(s.name, s.Flags, s.result)
	}
	d := p.Member(s.Head, member, s.word, "property")
	if s.name == ir.Indexer {
		p.List("[", func() { p.parameter(member) })
		p.Entry(d, frameworks.CalledImplicitly)
	} else if s.Meta.Visibility == "public" && !s.Meta.Static {
		p.Entry(d, frameworks.ReadByReflection)
	}
	p.Sign(d)
	p.overriding(s, member)
	if p.Is("=>") {
		p.functionBody(s.result)
	} else {
		p.Inside("{", func() { p.Each(func() { p.accessor(s.result) }) })
	}
	if p.Eat("=") {
		p.initialValue(s.result)
		p.EndStatement()
	}
	p.End(d)
}

func (p *parser) accessor(t *term.Term) {
	p.head()
	word := p.Name()
	p.Explain(word)
	p.Scoped(func() {
		if word.Text != "get" {
			p.Values.Bind("value", p.Of(t))
		}
		p.functionBody(t)
	})
}

// functionBody reads a block, an expression after an arrow, or just a semicolon.
func (p *parser) functionBody(result *term.Term) {
	outer := p.Function
	if result.Is(ir.Applied) && strings.Contains(result.Kids[0].Name, "Task`") {
		result = result.Kids[1]
	}
	p.Function = read.Function{Wants: read.Wanting(result)}
	if p.Is("{") {
		p.Block()
	} else {
		if p.Eat("=>") {
			p.Return()
		}
		p.EndStatement()
	}
	p.Function = outer
}

func (p *parser) method(s signature) {
	b, kind := p.Body, "method"
	method := read.NewMethod(s.name, s.Flags, s.result)
	method.Kids[ir.Variables] = s.variables
	if s.name == ir.Constructor {
		kind = "constructor"
		p.Initialiser(s.Head)
	}
	if p.receiver != nil && !s.Meta.Static {
		method.Flags |= ir.Extension
		method.Kids = append(method.Kids, p.receiver)
		method.N++
	}
	d := p.Member(s.Head, method, s.word, kind)
	p.typeParameters()
	uses := len(p.Refs.Uses)
	p.List("(", func() { p.parameter(method) })
	isOfController := frameworks.IsAspNetController(b.Name, b.Head.Annotations) && s.Meta.Visibility == "public"
	if isOfController && kind == "constructor" {
		p.Retag(uses, kb.ViaInject)
	}
	p.constraints()
	p.Sign(d)
	if p.Eat(":") {
		p.constructorCall()
	}
	if kind == "method" {
		p.overriding(s, method)
	}
	if isOfController && kind == "method" && !s.Meta.Static && !s.Overrides && !b.Is(ir.Abstract|ir.Interface) {
		p.Serves(d, b.Scope(), frameworks.AspNetRoutes(s.Annotations), frameworks.AspNetPrefix(b.Head.Annotations))
	}
	if method.Has(ir.Extension) {
		p.Entry(b.Declared, frameworks.HoldsExtensions)
	}
	if reason := frameworks.ReasonOfCSharpMethod(s.name, s.Meta.Exported); reason != "" {
		p.Entry(d, reason)
	}
	p.functionBody(s.result)
	p.End(d)
}

func (p *parser) constructorCall() {
	class := p.This()
	if p.Is("base") {
		class = p.Derive(ir.Super, class)
	}
	p.Construct(class, p.Next().At)
}

var parameterModifiers = token.Set("ref in out readonly this params")

// passModifiers passes over those of a parameter or of a local, and returns the flags that they give a method.
func (p *parser) passModifiers() (flags term.Flags) {
	for p.Tok.Kind == token.Keyword && parameterModifiers[p.Tok.Text] || p.Is("scoped") && p.isModifier(p.I) {
		switch p.Tok.Text {
		case "this":
			flags |= ir.Extension
		case "params":
			flags |= ir.Variadic
		}
		p.Explain(p.Next())
	}
	return flags
}

// parameter adds one to a method, and returns its name.
func (p *parser) parameter(method *term.Term) *token.Token {
	p.attributes()
	method.Flags |= p.passModifiers()
	t := p.typ()
	method.Kids = append(method.Kids, t)
	name := &token.Token{At: p.Tok.At}
	if p.More() && !p.Is(",") { // an extension block may leave it out
		name = p.Name()
	}
	p.Bind(name, p.Of(t))
	if p.Eat("=") {
		p.Expression(nil)
	} else if !method.Has(ir.Variadic) {
		method.N++
	}
	return name
}

// extensionBlock reads one of C# 14, whose methods are extension methods of the class around it.
func (p *parser) extensionBlock() {
	p.Explain(p.Next())
	p.BindVariables(p.I, "extension")
	p.typeParameters()
	block := read.NewMethod("", 0, nil)
	p.List("(", func() { p.parameter(block) })
	p.constraints()
	p.receiver = block.Kid(ir.FirstParameter)
	p.Inside("{", func() { p.Each(p.member) })
	p.receiver = nil
}
