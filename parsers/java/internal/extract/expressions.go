package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Argument is no more than an expression.
func (p *parser) Argument(want *read.Want) *term.Term { return p.Expression(want) }

// Expression reads one, and returns its value.
func (p *parser) Expression(want *read.Want) *term.Term {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	row := read.Operands{Value: p.unary(want)}
	for {
		if isTest, ok := p.BinaryOperator(); ok {
			row.Add(isTest, p.unary(nil))
			continue
		}
		switch {
		case p.Eat("instanceof"):
			p.pattern(nil)
			row.IsTest = true
		case p.Eat("="):
			p.Expression(read.Wanting(row.Value))
		case p.Eat("?"):
			return p.Branches(want)
		case row.IsTest:
			return p.Value("$boolean")
		default:
			return row.Value
		}
	}
}

func (p *parser) unary(want *read.Want) *term.Term {
	var cast *term.Term
	for {
		switch {
		case p.Tok.Kind == token.Operator && isPrefix[p.Tok.Text]:
			p.Next()
		case p.isLambda():
			return p.lambda(want)
		case p.Is("(") && p.isCast():
			var t *term.Term
			p.Inside("(", func() {
				for t = p.typ(); p.Eat("&"); {
					p.typ()
				}
			})
			want = read.Wanting(t)
			if cast == nil {
				cast = term.New(ir.Of, t)
			}
		case cast != nil:
			p.postfix(p.primary(want))
			return cast
		default:
			return p.postfix(p.primary(want))
		}
	}
}

var isPrefix = token.Set("+ - ! ~ ++ --")

func (p *parser) isLambda() bool {
	after := p.After(p.I)
	return p.At(after).Text == "->" && after != p.caseArrow && (p.Tok.Kind == token.Word || p.Is("("))
}

func (p *parser) isCast() bool {
	end := p.typeEnd(p.I + 1)
	for end > 0 && p.At(end).Text == "&" {
		end = p.typeEnd(end + 1)
	}
	if end != p.After(p.I)-1 {
		return false
	}
	switch next := p.At(end + 1); next.Kind {
	case token.Word, token.Number, token.String, token.Char:
		return true
	case token.Keyword:
		return next.Text != "instanceof"
	default:
		return isPrimitive[p.Peek(1)] || next.Text == "(" || next.Text == "!" || next.Text == "~"
	}
}

func (p *parser) lambda(want *read.Want) (lambda *term.Term) {
	function, count := want.Term(), 0
	parameter := func() {
		var t *term.Term
		isInferred := p.Tok.Kind == token.Word && (p.Peek(1) == "," || p.Peek(1) == ")" || p.Peek(1) == "->")
		if !isInferred {
			t, isInferred = p.variableType()
		}
		if p.Eat("...") {
			t = p.Standard(array, t)
		}
		if isInferred {
			t = read.Nth(ir.Parameter, count, function)
		}
		name := p.Name()
		p.Bind(name, p.Of(p.dimensions(t)))
		count++
	}
	p.Scoped(func() {
		if p.Is("(") {
			p.List("(", parameter)
		} else {
			parameter()
		}
		p.Expect("->")
		lambda = p.LambdaBody(function, count)
	})
	return lambda
}

func (p *parser) primary(want *read.Want) *term.Term {
	switch p.Tok.Kind {
	case token.Number:
		return p.Value("$" + read.NumberForm(p.Next().Text))
	case token.String:
		p.Next()
		return p.Value("String")
	case token.Char:
		p.Next()
		return p.Value("$char")
	case token.Word:
		return p.named()
	}
	switch p.Tok.Text {
	case "(":
		var inner *term.Term
		p.Inside("(", func() { inner = p.Expression(want) })
		return inner
	case "true", "false":
		p.Next()
		return p.Value("$boolean")
	case "null":
		p.Next()
		return read.Null
	case "this":
		return p.orConstructor(p.This())
	case "super":
		return p.orConstructor(p.Derive(ir.Super, p.This()))
	case "new":
		return p.creation(nil)
	case "switch":
		return p.switchBlock()
	case "<": // the type arguments of this(…) or super(…)
		p.typeArguments()
		return p.orConstructor(p.Derive(ir.Super, p.This()))
	case ".":
		if p.At(p.I+1).Kind == token.Number {
			p.Next()
			p.Next()
			return p.Value("$double")
		}
	}
	if isPrimitive[p.Tok.Text] {
		return p.typ()
	}
	p.Fail("an expression")
	return nil
}

// orConstructor takes this or super, and the arguments of the constructor if some follow.
func (p *parser) orConstructor(instance *term.Term) *term.Term {
	at := p.Next().At
	if p.Is("(") {
		return p.Construct(instance, at)
	}
	return instance
}

func (p *parser) named() *term.Term {
	switch p.Peek(1) {
	case "(":
		word := p.Next()
		return p.Call(p.Make(ir.MethodName, word.Text, "", p.Scope), word, nil)
	case ".", "<", "[":
		end := p.typeEnd(p.I)
		isClass := end > 0 && p.At(end).Text == "." && p.At(end+1).Text == "class"
		if isClass || end > 0 && p.At(end).Text == "::" && p.At(end-1).Kind != token.Word {
			uses := len(p.Refs.Uses)
			t := p.typ()
			p.UseWhole(uses, t)
			return t
		}
	}
	return p.ValueNamed(p.Next(), "")
}

func (p *parser) postfix(value *term.Term) *term.Term {
	for {
		switch p.Tok.Text {
		case ".":
			p.Next()
			value = p.selected(value)
		case "[":
			p.Inside("[", func() { p.Expression(nil) })
			value = p.Derive(ir.Element, value)
		case "++", "--":
			p.Next()
		case "::":
			value = p.reference(value)
		default:
			return value
		}
	}
}

func (p *parser) selected(receiver *term.Term) *term.Term {
	typeArguments := p.typeArguments()
	switch {
	case p.Eat("class"):
		return p.Value("Class", receiver)
	case p.Is("this"), p.Is("super"):
		return p.orConstructor(p.Of(receiver))
	case p.Is("new"):
		return p.creation(receiver)
	}
	word := p.Name()
	if p.Is("(") {
		return p.Call(p.Make(ir.MethodSelect, word.Text, "", receiver), word, typeArguments)
	}
	return p.Select(receiver, word)
}

func (p *parser) reference(owner *term.Term) *term.Term {
	p.Next()
	p.typeArguments()
	if !p.Is("new") {
		word := p.Name()
		return p.Refer(p.Make(ir.MethodSelect, word.Text, "", owner), word, kb.ViaUse)
	}
	if last := len(p.Refs.Uses) - 1; last >= 0 && p.Refs.Uses[last].Term == owner {
		p.Refs.Uses[last].Via, p.Refs.Uses[last].Flags = kb.ViaNew, 0
	}
	p.Next()
	return &term.Term{Op: ir.Lambda, Flags: ir.Variadic, Kids: []*term.Term{p.Of(owner)}}
}

// creation reads what follows new. outer is the instance before it, for an inner class.
func (p *parser) creation(outer *term.Term) *term.Term {
	p.Next()
	p.typeArguments()
	uses, at := len(p.Refs.Uses), p.Tok.At
	var class *term.Term
	if outer != nil {
		word := p.Name()
		class = p.Apply(p.TypeNamed(outer, word, word.Text), p.typeArguments())
	} else {
		class = p.namedType()
	}
	if p.At(p.annotationsEnd(p.I)).Text == "[" {
		return p.newArray(class)
	}
	p.RetagNamed(uses, class, kb.ViaNew)
	isDiamond := p.I > 1 && p.At(p.I-2).Text == "<" && p.At(p.I-1).Text == ">"
	made := p.Construct(class, at)
	if isDiamond {
		made.Flags |= ir.Inferred
	}
	if p.Is("{") {
		return p.anonymous(class)
	}
	return made
}

func (p *parser) newArray(t *term.Term) *term.Term {
	for p.At(p.annotationsEnd(p.I)).Text == "[" {
		p.annotations()
		p.Inside("[", p.Expressions)
		t = p.Standard(array, t)
	}
	if p.Is("{") {
		p.initialiser(t)
	}
	return p.Of(t)
}
