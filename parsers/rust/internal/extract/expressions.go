package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

func (p *parser) expression() *term.Term { return p.wanting(nil) }

// wanting reads an expression. want is the type that is expected of it, which tells a closure its parameters.
func (p *parser) wanting(want *term.Term) *term.Term {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	return p.operators(p.unary(want))
}

var (
	comparisons = token.Set("== != <= < > && ||")
	arithmetic  = token.Set("+ - * / % & | ^")
	assignments = token.Set("= += -= *= /= %= &= |= ^=")
)

// operators reads those after a first operand. No precedence is needed to tell the type of the result.
func (p *parser) operators(value *term.Term) *term.Term {
	for p.Tok.Kind == token.Operator || p.Is("as") {
		switch operator := p.Tok.Text; {
		case p.Eat("as"):
			value = p.of(p.oneType())
		case p.isRange():
			value = p.rangeFrom(value)
		case assignments[operator]:
			p.Next()
			p.wanting(value)
			return nil
		case comparisons[operator]:
			isShift := p.Touches(p.I+1) && (p.Peek(1) == operator || p.Peek(1) == "<=")
			for p.Next(); len(operator) == 1 && p.Touches(p.I) && (p.Is(operator) || p.Is("=") || p.Is("<=")); {
				p.Next()
			}
			p.unary(nil)
			if !isShift {
				value = p.of(p.standard("bool"))
			}
		case arithmetic[operator]:
			p.Next()
			value = term.New(ir.Operation, value, p.unary(nil))
		default:
			return value
		}
	}
	return value
}

func (p *parser) rangeFrom(start *term.Term) *term.Term {
	p.Next()
	if p.beginsExpression() {
		start = either(start, p.unary(nil))
	}
	return &term.Term{Op: ir.Of, Name: "..", Kids: []*term.Term{p.standard("Range", start)}}
}

var (
	prefixes       = token.Set("- ! * & && mut")
	beginsOperand  = token.Set("| || < :: .. ..= #")
	beginsNoValues = token.Set("as else in where mut ref pub fn impl struct enum trait type use mod extern")
)

func (p *parser) beginsExpression() bool {
	switch p.Tok.Kind {
	case token.Operator:
		return prefixes[p.Tok.Text] || beginsOperand[p.Tok.Text]
	case token.Keyword:
		return !beginsNoValues[p.Tok.Text]
	}
	return p.More() && (!p.Is("{") || p.Level != p.conditionLevel)
}

func (p *parser) unary(want *term.Term) *term.Term {
	p.attributes()
	for p.Tok.Kind != token.Word && prefixes[p.Tok.Text] {
		p.Next()
		if p.Is("raw") && (p.Peek(1) == "const" || p.Peek(1) == "mut") {
			p.Explain(p.Next())
			p.Next()
		}
	}
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	return p.postfix(p.primary(want))
}

func (p *parser) primary(want *term.Term) *term.Term {
	switch t := p.Tok; t.Kind {
	case token.Number:
		p.Next()
		if p.Is(".") && p.At(p.I+1).Kind != token.Word { // as in 1.
			p.Next()
		}
		return p.of(p.standard("number"))
	case token.String:
		p.Next()
		if t.Text[0] == 'b' {
			return p.of(p.standard("slice", p.standard("u8")))
		}
		return p.of(p.standard("str"))
	case token.Char:
		p.Next()
		return p.of(p.standard("char"))
	case token.Mark:
		p.Next()
		p.Expect(":")
		return p.unary(want)
	case token.Open:
		return p.bracketed(want)
	}
	switch {
	case p.isClosure():
		return p.closure(want)
	case p.Is("async") && (p.Peek(1) == "{" || p.Peek(1) == "move"):
		p.Explain(p.Next())
		p.Eat("move")
		return p.of(p.future(p.block()))
	case p.Is("try") && p.Peek(1) == "{" && p.Level != p.conditionLevel:
		p.Explain(p.Next())
		p.block()
		return nil
	case p.isPath():
		return p.named()
	case p.isRange():
		return p.rangeFrom(nil)
	}
	return p.keywordExpression()
}

func (p *parser) keywordExpression() *term.Term {
	switch p.Tok.Text {
	case "true", "false":
		p.Next()
	case "let":
		p.let()
	case "if":
		return p.ifExpression()
	case "match":
		return p.match()
	case "loop", "while", "for":
		p.loop()
		return nil
	case "unsafe", "const":
		p.Next()
		return p.block()
	case "return", "break", "continue":
		p.Next()
		if p.Tok.Kind == token.Mark && p.Peek(1) != ":" {
			p.Next()
		}
		if p.beginsExpression() {
			p.expression()
		}
		return never
	default:
		p.Fail("an expression")
		return nil
	}
	return p.of(p.standard("bool"))
}

func (p *parser) bracketed(want *term.Term) *term.Term {
	switch p.Tok.Text {
	case "{":
		return p.block()
	case "(":
		t := p.tuple(func() *term.Term { return p.wanting(want) })
		if t.Is(ir.Tuple) {
			return p.of(t)
		}
		return t
	}
	var element *term.Term
	p.List("[", func() {
		if value := p.expression(); element == nil {
			element = value
		}
		if p.Eat(";") {
			p.expression()
		}
	})
	return p.of(p.standard("slice", element))
}

func (p *parser) isClosure() bool {
	i := p.I
	if p.Is("for") && p.Peek(1) == "<" {
		return true
	}
	for p.At(i).Text == "async" || p.At(i).Text == "move" || p.At(i).Text == "static" {
		i++
	}
	return p.At(i).Text == "|" || p.At(i).Text == "||"
}

func (p *parser) closure(want *term.Term) *term.Term {
	p.binder()
	for p.More() && !p.Is("|") && !p.Is("||") {
		p.Explain(p.Next())
	}
	var result *term.Term
	p.Scoped(func() {
		if p.Next().Text == "|" {
			for n, more := 0, true; more && !p.Is("|") && !p.Is("||"); n, more = n+1, p.Eat(",") {
				p.attributes()
				p.typedPattern(&term.Term{Op: ir.Parameter, N: n, Kids: []*term.Term{want}})
			}
			if p.Is("||") { // its result is a closure too
				p.Tok.Text = "|"
			} else {
				p.Expect("|")
			}
		}
		if p.Eat("->") {
			result = p.of(p.typ())
			p.block()
		} else {
			result = p.expression()
		}
	})
	return term.New(ir.Closure, result)
}

func (p *parser) named() *term.Term {
	path := p.path(ir.ValueName)
	switch {
	case p.isMacroCall():
		return p.macroArguments(path)
	case p.Is("{") && p.Level != p.conditionLevel && p.isStructBody():
		p.List("{", func() { p.fieldValue(path) })
		return p.of(path)
	}
	return path
}

// isStructBody guards against a block after a name, which only the arguments of a macro can have.
func (p *parser) isStructBody() bool {
	next := p.Peek(2)
	return !p.Lenient || p.Peek(1) == "}" || p.Peek(1) == ".." || p.Peek(1) == "#" || next == ":" || next == "," ||
		next == "}"
}

func (p *parser) fieldValue(path *term.Term) {
	p.attributes()
	if p.Eat("..") {
		if p.More() {
			p.expression()
		}
		return
	}
	word := p.Next()
	field := p.Make(ir.Payload, word.Text, "", path, nil)
	if word.Kind == token.Word {
		p.Use(field, word, kb.ViaUse)
	}
	if p.Eat(":") {
		p.wanting(field)
	}
}

func (p *parser) postfix(value *term.Term) *term.Term {
	for {
		switch p.Tok.Text {
		case "?":
			p.Next()
			value = p.derive(ir.Try, value)
		case "(":
			value = p.arguments(term.New(ir.Call, value, nil, nil))
		case "[":
			var index *term.Term
			p.Inside("[", func() { index = p.expression() })
			if index == nil || index.Name != ".." {
				value = p.Make(ir.Index, "", "", value, index)
			}
		case ".":
			p.Next()
			value = p.member(value)
		default:
			return value
		}
	}
}

func (p *parser) member(receiver *term.Term) *term.Term {
	switch {
	case p.Tok.Kind == token.Number:
		for number := range strings.SplitSeq(p.Next().Text, ".") {
			receiver = p.Make(ir.Select, number, "", receiver)
		}
		return receiver
	case p.Is("await") && p.Peek(1) != "(":
		p.Explain(p.Next())
		return p.derive(ir.Await, receiver)
	}
	word := p.Name()
	var generic *term.Term
	if p.Eat("::") {
		generic = term.New(ir.List, p.genericArguments()...)
	}
	if !p.Is("(") {
		field := p.Make(ir.Select, word.Text, "", receiver)
		p.Use(field, word, kb.ViaUse)
		return field
	}
	call := p.arguments(&term.Term{Op: ir.MethodCall, Name: word.Text, Kids: []*term.Term{receiver, p.scope, generic}})
	p.Use(call, word, kb.ViaCall)
	return call
}

func (p *parser) arguments(call *term.Term) *term.Term {
	p.List("(", func() {
		var want *term.Term
		if p.Is("&") && p.Peek(1) != "raw" {
			p.Next()
			p.Eat("mut")
		}
		if p.isClosure() {
			want = &term.Term{Op: ir.Argument, N: len(call.Kids) - ir.FirstArgument, Kids: []*term.Term{call}}
		}
		argument := p.wanting(want)
		call.Kids = append(call.Kids, argument)
	})
	return call
}
