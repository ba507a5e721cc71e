package extract

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

func (p *parser) function(h *reader.Head, isAsync bool) {
	name := p.Name()
	item, d := p.declareFunction(h, name)
	p.overriding(name, d)
	item.Kids[ir.Variables] = p.generics(name.Text + "()")
	p.List("(", func() { p.parameter(item) })
	item.Kids[0] = term.New(ir.Tuple)
	if p.Eat("->") {
		item.Kids[0] = p.typ()
	}
	if isAsync {
		item.Kids[0] = p.future(item.Kids[0])
	}
	p.whereClause()
	p.Sign(d)
	if item.Has(ir.Method) && p.holder.Is(ir.Trait) && !p.isLocal {
		p.provide(ir.Requires(item.Name))
	}
	if !p.Eat(";") {
		p.block()
	}
	p.End(d)
}

func (p *parser) future(output *term.Term) *term.Term {
	return term.New(ir.Bounded, p.standard("Future", p.Make(ir.Binding, "Output", "", output)))
}

func (p *parser) declareFunction(h *reader.Head, name *token.Token) (*term.Term, reader.Declared) {
	isTest := slices.ContainsFunc(h.Annotations, func(a token.Annotation) bool { return frameworks.MarksRustTest(a.Name) })
	if isTest && p.holder.Is(ir.Module) && !p.isLocal && name.Text != "" { // no other file names it, so it is no item
		return term.New(ir.Function, nil, nil), p.testCase(h, name)
	}
	kind := "function"
	if p.owner != "" {
		kind = "method"
	}
	item, d := p.declare(h, ir.Function, name, kind)
	if item.Text == "main" {
		p.Out.Enter(d.Key, frameworks.IsAProgram)
	}
	return item, d
}

func (p *parser) parameter(function *term.Term) {
	p.attributes()
	i := p.I
	for p.At(i).Text == "&" || p.At(i).Text == "mut" || p.At(i).Kind == token.Mark {
		i++
	}
	var t *term.Term
	switch {
	case p.Eat("..."):
		return
	case p.At(i).Text == "self" && p.At(i+1).Text != "::":
		p.Seek(i + 1)
		function.Flags |= ir.Method
		t, _ = p.Types.Find("Self")
		value := t
		if p.Eat(":") {
			value = p.typ()
		}
		p.Values.Bind("self", p.of(value))
	case p.At(p.Find(":", ",")).Text != ":": // the first edition lets a trait leave out the name
		t = p.typ()
	default:
		t = p.typedPattern(nil)
	}
	function.Kids = append(function.Kids, t)
}
