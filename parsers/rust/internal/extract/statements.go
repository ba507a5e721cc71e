package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// block reads one, and returns its value. Its items are no entities, and are in scope all through it.
func (p *parser) block() (value *term.Term) {
	outer := p.place
	p.isLocal, p.isPublic = true, false
	p.trait = nil
	p.holder = &term.Term{Op: ir.Block}
	if p.hasItems() {
		p.holder.Kids = []*term.Term{p.scope}
		p.scope = p.holder
	}
	p.Scoped(func() {
		p.Inside("{", func() { p.Each(func() { value = p.statement() }) })
	})
	p.place = outer
	return value
}

func (p *parser) hasItems() bool {
	for i, end := p.I+1, p.After(p.I)-1; i < end; i = p.After(i) {
		if t := p.At(
			i,
		); t.Kind == token.Keyword && (itemKeywords[t.Text] || t.Text == "const" || t.Text == "extern") ||
			t.Text == "macro_rules" {
			return true
		}
	}
	return false
}

// statement returns the value that the block has if this is its last.
func (p *parser) statement() *term.Term {
	if p.Is("#") || p.Is("pub") || p.itemKeyword(p.I) >= 0 {
		if h := p.head(); p.itemKeyword(p.I) >= 0 {
			p.itemAfter(h)
			return nil
		}
	}
	if !p.More() || p.Eat(";") {
		return nil
	}
	isLet := p.Is("let")
	value, endsInBrace := p.leadingExpression()
	switch {
	case p.Eat(";"):
		if value == never && !isLet {
			return never
		}
		return nil
	case p.More() && !endsInBrace:
		p.Fail(";")
	}
	return value
}

var beginsBlock = token.Set("{ if match loop while for unsafe")

// leadingExpression reads one at the start of a statement or an arm, where a block ends it.
func (p *parser) leadingExpression() (value *term.Term, endsInBrace bool) {
	end := p.pathEnd(p.I)
	isBracedMacro := p.At(end).Text == "!" && p.At(end+1).Text == "{"
	isBlock := beginsBlock[p.Tok.Text] || p.Tok.Kind == token.Mark || p.Is("const") && p.Peek(1) == "{"
	if !isBlock && !isBracedMacro || !p.Enter() {
		return p.expression(), false
	}
	defer p.Leave()
	value = p.primary(nil)
	if p.Is(".") || p.Is("?") {
		return p.operators(p.postfix(value)), false
	}
	return value, true
}

// let reads a declaration, or the test of a pattern in a condition. Its names come into scope after its value.
func (p *parser) let() {
	p.Next()
	subject := term.New(ir.Of, nil)
	bindings := p.pattern(subject, nil)
	var declared, value *term.Term
	first := p.I
	if p.Eat(":") {
		declared = p.typ()
	}
	hasGaps := declared == nil
	for i := first; i < p.I; i++ {
		hasGaps = hasGaps || p.At(i).Text == "_"
	}
	if p.Eat("=") {
		value = p.scrutinee(declared)
	}
	switch {
	case declared == nil:
		subject.Kids[0] = value
	case hasGaps:
		subject.Kids[0] = term.New(ir.Filled, declared, value)
	default:
		subject.Kids[0] = declared
	}
	if p.Level != p.conditionLevel && p.Eat("else") {
		p.block()
	}
	p.bindAll(bindings)
}

// scrutinee reads the value of a let. In a condition it ends before the next test.
func (p *parser) scrutinee(want *term.Term) *term.Term {
	if p.Level != p.conditionLevel {
		return p.wanting(want)
	}
	value := p.unary(nil)
	if p.Is("&&") || p.Is("||") {
		return value
	}
	return p.operators(value)
}

// condition reads an expression that a block follows.
func (p *parser) condition() *term.Term {
	outer := p.conditionLevel
	p.conditionLevel = p.Level
	value := p.expression()
	p.conditionLevel = outer
	return value
}

func (p *parser) ifExpression() *term.Term {
	value := never
	for p.Eat("if") {
		p.Scoped(func() {
			p.condition()
			value = either(value, p.block())
		})
		if !p.Eat("else") {
			return nil
		}
	}
	return either(value, p.block())
}

func (p *parser) loop() {
	p.Scoped(func() {
		switch p.Next().Text {
		case "while":
			p.condition()
		case "for":
			element := term.New(ir.Element, nil)
			bindings := p.pattern(element, nil)
			p.Expect("in")
			element.Kids[0] = p.condition()
			p.bindAll(bindings)
		}
		p.block()
	})
}

func (p *parser) match() *term.Term {
	p.Next()
	subject := p.condition()
	value, arms := never, 0
	arm := func() {
		p.attributes()
		if !p.More() {
			return
		}
		p.guardedPattern(subject)
		p.Expect("=>")
		result, endsInBrace := p.leadingExpression()
		const compared = 8
		if arms < compared && result != never {
			value = either(value, result)
			arms++
		}
		if !p.Eat(",") && p.More() && !endsInBrace {
			p.Fail(",")
		}
	}
	p.Inside("{", func() { p.Each(func() { p.Scoped(arm) }) })
	return value
}
