package extract

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Argument reads one, which may have a name or declare a local. One with a name may be in any place, so it has no type.
func (p *parser) Argument(want *read.Want) *term.Term {
	if p.Tok.Kind == token.Word && p.Peek(1) == ":" {
		if name := p.Next(); name.Text[0] >= 'a' { // else it may be the property of a record
			p.Explain(name)
		}
		p.Next()
		p.argumentValue(nil)
		return nil
	}
	return p.argumentValue(want)
}

func (p *parser) argumentValue(want *read.Want) *term.Term {
	isOut := p.Is("out")
	if isOut || p.Is("in") {
		p.Next()
	}
	if !isOut || p.declared(p.I) == "" {
		return p.Expression(want)
	}
	t, isInferred := p.variableType()
	if isInferred {
		t = want.Term()
	}
	p.Bind(p.Name(), p.Of(t))
	return p.Of(t)
}

// Expression reads one, and returns its value.
func (p *parser) Expression(want *read.Want) *term.Term {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	last := p.operand(want)
	row := read.Operands{Value: last}
	for {
		if isTest, ok := p.BinaryOperator(); ok {
			last = p.operandAfter(last)
			row.Add(isTest, last)
			continue
		}
		switch {
		case p.Eat("is"):
			p.pattern(last, true)
			row.IsTest = true
		case p.Eat("=") || p.Eat("??="):
			p.Expression(read.Wanting(row.Value))
		case p.Eat("??"):
			last = p.operand(read.Wanting(row.Value))
			row.Value = p.Derive(ir.Present, row.Value)
		case p.Eat(".."):
			row.Value = p.rangeEnd()
		case p.Eat("?"):
			return p.Branches(want)
		case row.IsTest:
			return p.Value("Boolean")
		default:
			return row.Value
		}
	}
}

// operandAfter reads the right side of an operator. A lambda that is added to an event takes its type from that.
func (p *parser) operandAfter(left *term.Term) *term.Term {
	if p.At(p.I-1).Text == "+=" {
		return p.operand(read.Wanting(left))
	}
	return p.operand(nil)
}

func (p *parser) rangeEnd() *term.Term {
	if p.beginsExpression(p.I) {
		p.unary(nil)
	}
	return p.Value("Range")
}

func (p *parser) operand(want *read.Want) *term.Term {
	value := p.unary(want)
	for {
		switch {
		case p.Eat("as"):
			value = p.Of(p.suffixes(p.bareType(), true))
		case p.Is("switch") && p.Peek(1) == "{":
			p.Next()
			value = p.arms(value, want)
		case p.Is("with") && p.Peek(1) == "{":
			p.Explain(p.Next())
			p.initialiser(value)
		default:
			return value
		}
	}
}

var (
	prefixes         = token.Set("+ - ! ~ ++ -- & * ^ ref")
	operatorKeywords = token.Set("is as switch in")
)

func (p *parser) beginsExpression(i int) bool {
	switch t := p.At(i); t.Kind {
	case token.Operator:
		return prefixes[t.Text] || t.Text == ".."
	case token.Keyword:
		return !operatorKeywords[t.Text]
	default:
		return t.Kind != token.Close && t.Kind != token.End && t.Text != "{"
	}
}

func (p *parser) unary(want *read.Want) *term.Term {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	for p.Tok.Kind != token.Word && prefixes[p.Tok.Text] {
		p.Next()
	}
	switch {
	case p.Is("await") && p.beginsExpression(p.I+1):
		p.Explain(p.Next())
		return p.Derive(ir.Await, p.unary(nil))
	case p.Eat("throw"):
		p.Expression(nil)
		return read.Null
	case p.Eat(".."):
		return p.rangeEnd()
	case p.isLambda():
		return p.lambda(want)
	case p.isQuery():
		return p.query()
	case p.Is("(") && p.isCast():
		var t *term.Term
		p.Inside("(", func() { t = p.typ() })
		p.unary(read.Wanting(t))
		return p.Of(t)
	case p.Is("(") && p.At(p.After(p.I)).Text == "=", p.Is("var") && p.Peek(1) == "(" && p.At(p.After(p.I+1)).Text == "=":
		return p.assignParts()
	}
	return p.postfix(p.primary(want))
}

func (p *parser) assignParts() *term.Term {
	whole := term.New(ir.Of, nil)
	if p.Word("var") {
		p.designation(whole)
	} else {
		p.deconstruction(whole)
	}
	p.Next()
	whole.Kids[0] = p.Expression(nil)
	return whole
}

func (p *parser) isCast() bool {
	after := p.After(p.I)
	if p.typeEnd(p.I+1) != after-1 || !p.beginsExpression(after) {
		return false
	}
	next := p.At(after)
	isNoExpression := p.isBuiltIn(p.I+1) && p.Peek(2) != "." || p.At(after-2).Kind != token.Word
	switch {
	case next.Kind == token.Word:
		return isNoExpression || p.isDesignation(after) && (next.Text != "descending" && next.Text != "ascending")
	case next.Text == "!":
		return p.beginsExpression(after + 1)
	}
	return isNoExpression || next.Kind != token.Operator && next.Text != "[" || next.Text == "~"
}

// lambdaStart returns the index of the parameters of a lambda that begins at the current token.
func (p *parser) lambdaStart() int {
	i := p.I
	for p.At(i).Text == "[" || p.At(i).Text == "static" || p.At(i).Text == "async" && p.At(i+1).Text != "=>" {
		i = p.After(i)
	}
	isTyped := p.At(i).Kind == token.Word || p.isBuiltIn(i)
	if end := i + 1; isTyped && p.At(end).Text != "=>" && p.At(end).Text != "." {
		end = p.typeEnd(i)
		if end > 0 && p.At(end).Text == "(" && p.At(end-1).Text != "?" && p.At(end-1).Text != "*" {
			return end
		}
	}
	return i
}

func (p *parser) isLambda() bool {
	start := p.lambdaStart()
	if p.At(start).Text == "delegate" {
		return true
	}
	after := p.After(start)
	return p.At(after).Text == "=>" && after != p.armArrow && (p.At(start).Kind == token.Word || p.At(start).Text == "(")
}

func (p *parser) lambda(want *read.Want) (lambda *term.Term) {
	function, count := want.Term(), 0
	parameter := func() {
		p.attributes()
		p.passModifiers()
		var t *term.Term
		if next := p.Peek(1); next != "," && next != ")" && next != "=>" {
			t = p.typ()
		}
		p.Bind(p.Name(), p.Of(cmp.Or(t, read.Nth(ir.Parameter, count, function))))
		if p.Eat("=") {
			p.Expression(nil)
		}
		count++
	}
	start := p.lambdaStart()
	p.attributes()
	isAsync := false
	for p.I < start && (p.Is("static") || p.Is("async")) {
		isAsync = isAsync || p.Is("async")
		p.Explain(p.Next())
	}
	if p.I < start {
		p.typ()
	}
	p.Scoped(func() {
		isDelegate := p.Eat("delegate")
		takesAny := isDelegate && p.Is("{")
		if p.Is("(") {
			p.List("(", parameter)
		} else if !isDelegate {
			parameter()
		}
		p.Eat("=>")
		lambda = p.LambdaBody(function, count)
		if takesAny {
			lambda.Flags = ir.Variadic
		}
	})
	if isAsync {
		lambda.Kids[0] = p.Value("Task`1", lambda.Kids[0])
	}
	return lambda
}
