package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Statement reads one, or a local declaration.
func (p *parser) Statement() {
	if p.Is("await") && (p.Peek(1) == "using" || p.Peek(1) == "foreach") {
		p.Explain(p.Next())
	}
	switch {
	case p.Tok.Kind != token.Word:
		if !p.CommonStatement() {
			p.keywordStatement()
		}
	case p.Peek(1) == ":":
		p.Explain(p.Next())
		p.Next()
	case p.Is("yield") && (p.Peek(1) == "return" || p.Peek(1) == "break"):
		p.Explain(p.Next())
		outer := p.Function
		p.Function = read.Function{Wants: read.Wanting(p.Derive(ir.Element, outer.Wants.Term()))}
		p.CommonStatement()
		p.Function = outer
	default:
		p.declarationOrExpression()
	}
}

func (p *parser) keywordStatement() {
	switch word := p.Tok.Text; {
	case word == "if":
		p.ifStatement()
	case word == "for":
		p.For(func() bool {
			p.variablesOrExpressions()
			return true
		})
	case word == "foreach":
		p.For(p.foreachClause)
	case word == "using" && p.Peek(1) != "(":
		p.Next()
		p.declarationOrExpression()
	case word == "while" || word == "using" || word == "lock" || word == "fixed":
		p.For(func() bool {
			p.variablesOrExpressions()
			return false
		})
	case (word == "checked" || word == "unchecked" || word == "unsafe") && p.Peek(1) == "{":
		p.Next()
		p.Block()
	case word == "try":
		p.tryStatement()
	case word == "switch":
		p.Next()
		subject := p.primary(nil)
		p.Scoped(func() {
			p.Inside("{", func() { p.Each(func() { p.switchPart(subject) }) })
		})
	case word == "goto":
		p.Next()
		if p.Eat("case") {
			p.Expression(nil)
		} else {
			p.Explain(p.Next())
		}
		p.EndStatement()
	default:
		p.declarationOrExpression()
	}
}

// ifStatement leaves the names that its condition binds in the scope around it.
func (p *parser) ifStatement() {
	for p.Eat("if") {
		p.Condition()
		p.Substatement()
		if !p.Eat("else") {
			return
		}
	}
	p.Substatement()
}

// declared returns the token after the type and the name at an index, or nothing if there are none.
func (p *parser) declared(i int) string {
	end := p.typeEnd(i)
	if end < 0 || p.At(end).Kind != token.Word || p.At(i).Text == "await" {
		return ""
	}
	return p.At(end + 1).Text
}

func (p *parser) declarationOrExpression() {
	start := p.I
	if !p.Is("new") {
		start = p.modifiersEnd(p.I)
	}
	switch p.declared(start) {
	case "(", "<":
		p.localFunction()
	case "=", ";", ",":
		p.head()
		p.variables()
		p.EndStatement()
	default:
		p.ExpressionStatement()
	}
}

func (p *parser) variablesOrExpressions() {
	p.passModifiers()
	if next := p.declared(p.I); next == "=" || next == "," {
		p.variables()
	} else {
		p.Expressions()
	}
}

// variableType reads the type of a local. isInferred says that it is var.
func (p *parser) variableType() (t *term.Term, isInferred bool) {
	if p.Is("var") && p.Peek(1) != "." {
		p.Explain(p.Next())
		return nil, true
	}
	return p.typ(), false
}

func (p *parser) variables() {
	declared, isInferred := p.variableType()
	for more := true; more; more = p.Eat(",") {
		name := p.Name()
		t := declared
		p.Bind(name, p.Of(t)) // a lambda in its value may call it
		if p.Eat("=") {
			p.Constant(name.Text)
			if value := p.initialValue(t); isInferred {
				p.Bind(name, p.Of(value))
			}
		}
	}
}

func (p *parser) localFunction() {
	p.head()
	var name *token.Token
	function := read.NewMethod("", ir.Unlisted, nil)
	p.Scoped(func() {
		function.Kids[ir.Variables] = p.bindVariables()
		function.Kids[0] = p.typ()
		name = p.Name()
		p.Bind(name, function)
		p.typeParameters()
		p.List("(", func() { p.parameter(function) })
		p.constraints()
		p.functionBody(function.Kids[0])
	})
	p.Bind(name, function)
}

func (p *parser) foreachClause() bool {
	p.passModifiers()
	element := term.New(ir.Element, nil)
	switch {
	case p.Is("(") && p.At(p.After(p.I)).Text == "in":
		p.deconstruction(element)
	default:
		t, isInferred := p.variableType()
		if isInferred {
			t = element
		}
		// The name is not yet in scope in the sequence, which may be a field of that name.
		if p.Tok.Kind == token.Word {
			defer p.Bind(p.Next(), p.Of(t))
		} else {
			p.designation(t)
		}
	}
	p.Expect("in")
	element.Kids[0] = p.Expression(nil)
	return false
}

// designation binds a name, or the names in parentheses to the parts of a value.
func (p *parser) designation(value *term.Term) {
	if !p.Is("(") {
		p.Bind(p.Name(), p.Of(value))
		return
	}
	p.Parts(value, p.designation)
}

// deconstruction reads the parentheses in which the parts of a value are declared or assigned.
func (p *parser) deconstruction(whole *term.Term) {
	p.Parts(whole, func(part *term.Term) {
		switch next := p.declared(p.I); {
		case next == "," || next == ")" || p.Is("var") && p.Peek(1) == "(":
			if t, isInferred := p.variableType(); !isInferred {
				part = t
			}
			p.designation(part)
		case p.Is("(") && (p.At(p.After(p.I)).Text == "," || p.At(p.After(p.I)).Text == ")"):
			p.deconstruction(part)
		default:
			p.Expression(nil)
		}
	})
}

func (p *parser) tryStatement() {
	p.Next()
	p.Block()
	for p.Eat("catch") {
		p.Scoped(func() {
			if p.Is("(") {
				p.Inside("(", func() { p.parameter(read.NewMethod("", 0, nil)) })
			}
			if p.Word("when") {
				p.Condition()
			}
			p.Block()
		})
	}
	if p.Eat("finally") {
		p.Block()
	}
}

func (p *parser) switchPart(subject *term.Term) {
	switch {
	case p.Is("default") && p.Peek(1) == ":":
		p.Next()
	case p.Eat("case"):
		p.guardedPattern(subject)
	default:
		p.Statement()
		return
	}
	p.Expect(":")
}
