package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Statement reads one, or a local declaration.
func (p *parser) Statement() {
	if p.Tok.Kind == token.Word {
		p.wordStatement()
		return
	}
	if p.CommonStatement() {
		return
	}
	switch p.Tok.Text {
	case "if":
		p.ifStatement()
	case "while":
		p.Next()
		p.Scoped(func() {
			p.Condition()
			p.Substatement()
		})
	case "for":
		p.For(p.forStart)
	case "try":
		p.tryStatement()
	case "switch":
		p.switchBlock()
	case "synchronized":
		p.Next()
		p.Condition()
		p.Block()
	case "assert":
		p.Next()
		for more := true; more; more = p.Eat(":") {
			p.Expression(nil)
		}
		p.EndStatement()
	default:
		p.declarationOrExpression()
	}
}

var afterVariable = token.Set("= . [ += -= *= /= %= &= |= ^= ; ++ --")

func (p *parser) wordStatement() {
	switch {
	case p.Peek(1) == ":":
		p.Explain(p.Next())
		p.Next()
		p.Substatement()
	case p.Is("yield") && !afterVariable[p.Peek(1)]:
		p.Explain(p.Next())
		p.yield()
		p.EndStatement()
	default:
		p.declarationOrExpression()
	}
}

func (p *parser) yield() {
	value := p.Expression(nil)
	if p.Function.Yields == nil {
		p.Function.Yields = read.Null
	}
	p.Function.Yields = read.Either(p.Function.Yields, value)
}

var beginsDeclaration = token.Set("@ final abstract static strictfp class interface enum")

func (p *parser) declarationOrExpression() {
	if p.Tok.Kind != token.Word && beginsDeclaration[p.Tok.Text] || p.isRecord() {
		if p.class(p.head(), true) {
			return
		}
	}
	if !p.isVariable() {
		p.ExpressionStatement()
		return
	}
	p.variables()
	p.EndStatement()
}

// isVariable reports whether a type and a name follow.
func (p *parser) isVariable() bool {
	end := p.typeEnd(p.I)
	return p.Is("final") || end > 0 && p.At(end).Kind == token.Word
}

// variableType reads the modifiers and the type of a local. isInferred says that it is var.
func (p *parser) variableType() (t *term.Term, isInferred bool) {
	if p.Tok.Kind != token.Word {
		p.head()
	}
	if (p.Is("var") || p.Is("val") && p.hasLombok) && p.At(p.I+1).Kind == token.Word {
		p.Explain(p.Next())
		return nil, true
	}
	return p.typ(), false
}

// variables reads the declaration of locals, also that of a loop over a sequence. It reports whether it was the latter.
func (p *parser) variables() (isLoop bool) {
	declared, isInferred := p.variableType()
	for more := true; more; more = p.Eat(",") {
		name := p.Name()
		t := p.dimensions(declared)
		var value *term.Term
		isLoop = p.Eat(":")
		if isLoop {
			value = p.Derive(ir.Element, p.Expression(nil))
		} else if p.Eat("=") {
			value = p.initialiser(t)
		}
		if isInferred {
			t = value
		}
		p.Bind(name, p.Of(t))
	}
	return isLoop
}

func (p *parser) forStart() (hasMore bool) {
	if p.isVariable() {
		return !p.variables()
	}
	p.Expressions()
	return true
}

// ifStatement keeps the names that a pattern binds for what follows, if the condition denies that pattern.
func (p *parser) ifStatement() {
	for p.Eat("if") {
		mark, denies := p.Values.Mark(), p.deniesPattern()
		p.Condition()
		p.Substatement()
		if !denies {
			p.Values.Unwind(mark)
		}
		if !p.Eat("else") {
			return
		}
	}
	p.Substatement()
}

func (p *parser) deniesPattern() bool {
	for i := p.I + 1; p.Is("(") && i < p.After(p.I)-1; i = p.After(i) {
		if p.At(i).Text == "!" && p.At(i+1).Text == "(" {
			return true
		}
	}
	return false
}

func (p *parser) tryStatement() {
	p.Next()
	p.Scoped(func() {
		if p.Is("(") {
			p.Inside("(", func() { p.Each(p.resource) })
		}
		p.Block()
	})
	for p.Eat("catch") {
		p.Scoped(func() {
			p.Inside("(", func() {
				caught, _ := p.variableType()
				for p.Eat("|") {
					caught = read.Either(caught, p.typ())
				}
				p.Bind(p.Name(), p.Of(caught))
			})
			p.Block()
		})
	}
	if p.Eat("finally") {
		p.Block()
	}
}

func (p *parser) resource() {
	if p.isVariable() {
		p.variables()
	} else {
		p.Expression(nil)
	}
	p.Eat(";")
}

// switchBlock reads a switch, as a statement or as an expression, and returns its value.
func (p *parser) switchBlock() *term.Term {
	p.Next()
	subject := p.Condition()
	outer := p.Function.Yields
	p.Function.Yields = nil
	p.Scoped(func() {
		p.Inside("{", func() { p.Each(func() { p.switchPart(subject) }) })
	})
	value := p.Function.Yields
	p.Function.Yields = outer
	return value
}

func (p *parser) switchPart(subject *term.Term) {
	if !p.Is("case") && !p.Is("default") {
		p.Statement()
		return
	}
	mark := p.Values.Mark()
	if p.Next().Text == "case" {
		p.labels(subject)
	}
	if !p.Eat("->") {
		p.Expect(":")
		return
	}
	if p.Is("{") || p.Is("throw") {
		p.Statement()
	} else {
		p.yield()
		p.EndStatement()
	}
	p.Values.Unwind(mark)
}

func (p *parser) labels(subject *term.Term) {
	p.caseArrow = p.Find("->", ":", ";")
	for more := true; more; more = p.Eat(",") {
		switch next := p.Peek(1); {
		case p.Eat("default"):
		case p.Tok.Kind == token.Word && (next == "," || next == ":" || next == "->"):
			word := p.Next()
			if _, isLocal := p.Values.Find(word.Text); isLocal {
				continue // it is that, or the constant of an enum
			}
			constant := p.Make(ir.ValueName, word.Text, "", p.Scope)
			p.Use(p.Make(ir.Label, word.Text, "", subject, constant), word, kb.ViaUse)
		case p.isVariable() || p.typeEnd(p.I) > 0 && p.At(p.typeEnd(p.I)).Text == "(":
			p.pattern(subject)
		default:
			p.Expression(nil)
		}
	}
	if p.Word("when") {
		p.Expression(nil)
	}
}

// pattern reads a type, with a name or with the patterns of a record's components.
func (p *parser) pattern(subject *term.Term) {
	if p.Word("_") {
		return
	}
	t, isInferred := p.variableType()
	if isInferred {
		t = subject
	}
	if p.Is("(") {
		p.Parts(t, p.pattern)
	}
	if p.Tok.Kind == token.Word && (!p.Is("when") || p.Peek(1) == "->") {
		p.Bind(p.Next(), p.Of(t))
	}
}
