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

func (p *parser) primary(want *read.Want) *term.Term {
	switch p.Tok.Kind {
	case token.Number:
		return p.Value(builtIn[read.NumberForm(p.Next().Text)])
	case token.String:
		for p.Next(); p.Is(token.Hole); {
			p.Inside(token.Hole, p.Expressions)
		}
		return p.Value("String")
	case token.Char:
		p.Next()
		return p.Value("Char")
	case token.Word:
		return p.named()
	case token.Keyword:
		return p.keywordValue(want)
	}
	switch {
	case p.Is("("):
		return p.parenthesised(want)
	case p.Is("["):
		collection := want.Term()
		p.List("[", func() { p.Expression(read.Wanting(p.Derive(ir.Element, collection))) })
		return p.Of(collection)
	case p.Is(".") && p.At(p.I+1).Kind == token.Number:
		p.Next()
		p.Next()
		return p.Value("Double")
	}
	p.Fail("an expression")
	return nil
}

func (p *parser) keywordValue(want *read.Want) (value *term.Term) {
	if p.isBuiltIn(p.I) {
		return p.Standard(builtIn[p.Next().Text])
	}
	start := p.I
	switch p.Next().Text {
	case "true", "false":
		return p.Value("Boolean")
	case "null":
		return read.Null
	case "this":
		return p.This()
	case "base":
		return p.Derive(ir.Super, p.This())
	case "new", "stackalloc":
		return p.creation(want)
	case "checked", "unchecked":
		return p.Condition()
	case "default":
		if p.Is("(") {
			p.Inside("(", func() { value = p.Of(p.typ()) })
		}
		return value
	case "sizeof":
		p.Inside("(", func() { p.typ() })
		return p.Value("Int32")
	case "typeof":
		uses := len(p.Refs.Uses)
		p.Inside("(", func() { p.UseWhole(uses, p.typ()) })
		return p.Value("Type")
	}
	p.Seek(start)
	p.Fail("an expression")
	return nil
}

func (p *parser) parenthesised(want *read.Want) *term.Term {
	tuple := p.record("(", ":", want)
	if len(tuple.Kids) == 1 {
		return tuple.Kids[0]
	}
	return p.Of(tuple)
}

// record reads a tuple or an anonymous object. A part without a name has that of its value.
func (p *parser) record(opener, separator string, want *read.Want) *term.Term {
	tuple := &term.Term{Op: ir.Tuple}
	var names []string
	p.List(opener, func() {
		name := ""
		if p.Tok.Kind == token.Word && p.Peek(1) == separator {
			name = p.Tok.Text
			p.Explain(p.Next())
			p.Next()
		}
		tuple.Kids = append(tuple.Kids, p.Expression(want))
		if last := p.At(p.I - 1); name == "" && last.Kind == token.Word {
			name = last.Text
		}
		names = append(names, name)
		want = nil
	})
	tuple.Text = strings.Join(names, ",")
	return tuple
}

var afterTypeArguments = token.Set("( ) ] } : ; , . ? ?. == != | ^ && || & [ =>")

// hasTypeArguments reports whether the angle bracket at the current token opens some, and is no comparison.
func (p *parser) hasTypeArguments() bool {
	if !p.Is("<") {
		return false
	}
	end := p.argumentsEnd(p.I)
	return end > 0 && afterTypeArguments[p.At(end).Text]
}

func (p *parser) named() *term.Term {
	word := p.Next()
	isGeneric := p.hasTypeArguments()
	_, isLocal := p.Values.Find(word.Text)
	switch {
	case word.Text == "global" && p.Is("::"):
		p.Explain(word)
		return p.Make(ir.Root, "", "")
	case word.Text == "nameof" && p.Is("("):
		p.Explain(word)
		p.Inside("(", func() { p.Expression(nil) })
		return p.Value("String")
	case isGeneric && p.At(p.argumentsEnd(p.I)).Text == ".":
		return p.generic(nil, word)
	case isGeneric && isLocal:
		p.typeArguments()
	case isGeneric || p.Is("(") && !isLocal:
		return p.call(p.Make(ir.MethodName, word.Text, "", p.Scope), word)
	case p.Is(".") && word.Text[0] < 'a':
		return p.ValueNamed(word, p.Peek(1))
	}
	return p.ValueNamed(word, "")
}

// call reads what follows the name of a method. Without arguments it is a value.
func (p *parser) call(callee *term.Term, word *token.Token) *term.Term {
	uses := len(p.Refs.Uses)
	typeArguments := p.typeArguments()
	if typeArguments != nil && frameworks.RegistersService(word.Text) {
		p.Retag(uses, kb.ViaProvide)
	}
	if !p.Is("(") {
		return p.Refer(callee, word, kb.ViaUse)
	}
	open := p.I
	call := p.Call(callee, word, typeArguments)
	if strings.HasPrefix(word.Text, "Map") && callee.Is(ir.MethodSelect) {
		p.mapping(call, open)
	}
	return call
}

func (p *parser) postfix(value *term.Term) *term.Term {
	for {
		switch p.Tok.Text {
		case "?.":
			if p.At(p.I+1).Kind == token.Number { // a condition, and then a number such as .5
				p.Tok.Text = "?"
				return value
			}
			p.Next()
			value = p.selected(p.Derive(ir.Present, value))
		case ".", "->", "::":
			p.Next()
			value = p.selected(value)
		case "(":
			value = p.Arguments(ir.Call, value, "(")
		case "?":
			if !p.isConditionalIndex() {
				return value
			}
			p.Next()
		case "[":
			value = p.index(value)
		case "++", "--", "!":
			p.Next()
		default:
			return value
		}
	}
}

// isConditionalIndex tells list?[0] from a condition whose first branch is a collection, by the space after the mark.
func (p *parser) isConditionalIndex() bool { return p.Peek(1) == "[" && p.Touches(p.I+1) }

func (p *parser) index(value *term.Term) *term.Term {
	at := p.Tok.At
	call := p.Arguments(ir.Call, p.Make(ir.MethodSelect, ir.Indexer, "", value), "[")
	if call.Kid(ir.FirstArgument) == p.Value("Range") {
		return value
	}
	p.Imply(call, ir.Indexer, at, kb.ViaUse)
	return call
}

func (p *parser) selected(receiver *term.Term) *term.Term {
	word := p.Name()
	isGeneric := p.hasTypeArguments()
	switch {
	case isGeneric && p.At(p.argumentsEnd(p.I)).Text == "." && receiver != nil:
		return p.generic(receiver, word)
	case isGeneric || p.Is("("):
		return p.call(p.Make(ir.MethodSelect, word.Text, "", receiver), word)
	}
	return p.Select(receiver, word)
}

// creation reads what follows new.
func (p *parser) creation(want *read.Want) *term.Term {
	uses, at := len(p.Refs.Uses), p.Tok.At
	var class *term.Term
	switch {
	case p.Is("{"):
		return p.Of(p.record("{", "=", nil))
	case p.Eat("["):
		return p.Value(array, p.initialiser(nil))
	case p.Is("(") && p.At(p.After(p.I)).Text != "[":
		class = want.Term()
	default:
		class = p.suffixes(p.bareType(), false)
	}
	if p.Is("[") {
		p.Inside("[", p.Expressions)
		class = p.suffixes(p.Standard(array, class), true)
	}
	made := p.Of(class)
	if class == nil || class.Kid(0) != p.Standard(array) {
		p.RetagNamed(uses, class, kb.ViaNew)
		made = p.Construct(class, at)
	}
	if p.Is("{") {
		p.initialiser(made)
	}
	return made
}

// initialiser reads the members or the elements of a new value. It returns one that has the type of all the elements.
func (p *parser) initialiser(made *term.Term) *term.Term {
	const compared = 20
	shared, count := read.Null, 0
	p.List("{", func() {
		switch {
		case p.Tok.Kind == token.Word && p.Peek(1) == "=":
			member := p.Select(made, p.Next())
			p.Next()
			p.initialValue(member)
		case p.Is("[") && p.At(p.After(p.I)).Text == "=":
			element := p.index(made)
			p.Next()
			p.initialValue(element)
		case p.Is("{"):
			n := 0
			p.List("{", func() {
				p.initialValue(read.Nth(ir.Part, n, p.Derive(ir.Element, made)))
				n++
			})
		default:
			element := p.Expression(read.Wanting(p.Derive(ir.Element, made)))
			count++
			if count <= compared {
				shared = read.Either(shared, element)
			}
		}
	})
	return shared
}
