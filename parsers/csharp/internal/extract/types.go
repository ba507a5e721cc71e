package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// array is the class of the library that stands for arrays.
const array = "Array`1"

func (p *parser) isBuiltIn(i int) bool {
	return p.At(i).Kind == token.Keyword && builtIn[p.At(i).Text] != ""
}

// typeEnd returns the index after the type at a token, or -1 if there is none.
func (p *parser) typeEnd(i int) int { return p.typeEndWithin(i, 0) }

func (p *parser) typeEndWithin(i, depth int) int {
	switch t := p.At(i); {
	case t.Kind == token.Word:
		i = p.nameEnd(i)
	case p.isBuiltIn(i):
		i++
	case t.Text == "(" && p.isTupleType(i, depth):
		i = p.After(i)
	case t.Text == "delegate" && p.At(i+1).Text == "*":
		for i += 2; p.At(i).Kind == token.Word || p.At(i).Text == "["; {
			i = p.After(i)
		}
		i = p.argumentsEnd(i)
	default:
		return -1
	}
	for i > 0 {
		switch {
		case p.At(i).Text == "?" || p.At(i).Text == "*":
			i++
		case p.isRank(i):
			i = p.After(i)
		default:
			return i
		}
	}
	return i
}

// nameEnd returns the index after a dotted name with its type arguments.
func (p *parser) nameEnd(i int) int {
	for i++; ; i += 2 {
		if p.At(i).Text == "<" {
			i = p.argumentsEnd(i)
			if i < 0 {
				return -1
			}
		}
		if p.At(i).Text != "." && p.At(i).Text != "::" || p.At(i+1).Kind != token.Word {
			return i
		}
	}
}

func (p *parser) isTupleType(open, depth int) bool {
	const deepest = 6
	count := 0
	for i := open + 1; depth < deepest; i++ {
		i = p.typeEndWithin(i, depth+1)
		if i < 0 {
			return false
		}
		if p.At(i).Kind == token.Word {
			i++
		}
		count++
		if p.At(i).Text != "," {
			return count > 1 && i == p.After(open)-1
		}
	}
	return false
}

// isRank reports whether a token opens the brackets of an array type, which hold nothing but commas.
func (p *parser) isRank(i int) bool {
	return p.At(i).Text == "[" && (p.At(i).Pair == 1 || p.At(i+1).Text == ",")
}

var inTypeArguments = token.Set(", . :: ? * ref in out readonly")

func (p *parser) argumentsEnd(open int) int {
	return p.AnglesEnd(open, func(i int) int {
		t := p.At(i)
		isGroup := t.Kind == token.Open && (p.At(i-1).Text == "<" || p.At(i-1).Text == ",") && t.Text != "{"
		if t.Kind == token.Word || p.isBuiltIn(i) || inTypeArguments[t.Text] || p.isRank(i) || isGroup {
			return p.After(i)
		}
		return i
	})
}

func (p *parser) typ() *term.Term { return p.suffixes(p.bareType(), false) }

// suffixes reads what may follow a type. After is and as, a question mark may be that of a condition.
func (p *parser) suffixes(t *term.Term, isInExpression bool) *term.Term {
	for {
		switch {
		case p.Is("?") && (!isInExpression || p.isRank(p.I+1) || !p.beginsExpression(p.I+1)):
			t = p.Derive(ir.Nullable, t)
		case p.Is("*") && !isInExpression: // a pointer has the members of what it points to
		case p.isRank(p.I):
			t = p.Standard(array, t)
		default:
			return t
		}
		p.Next()
	}
}

func (p *parser) bareType() (t *term.Term) {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	switch {
	case p.isBuiltIn(p.I):
		return p.Standard(builtIn[p.Next().Text])
	case p.Is("("):
		return p.tupleType()
	case p.Is("dynamic") && p.Peek(1) != ".":
		p.Explain(p.Next())
		return nil
	case p.Eat("delegate"):
		for p.More() && !p.Is("<") {
			p.Next()
		}
		p.typeArguments()
		return nil
	case p.Is("global") && p.Peek(1) == "::":
		p.Explain(p.Next())
		p.Next()
		t = p.Make(ir.Root, "", "")
	}
	for {
		word := p.Name()
		if word.Text == "" {
			return nil
		}
		t = p.generic(t, word)
		if !p.Is(".") && !p.Is("::") || p.At(p.I+1).Kind != token.Word {
			return t
		}
		p.Next()
	}
}

// generic returns the type that a word names, with the type arguments that follow it.
func (p *parser) generic(owner *term.Term, word *token.Token) *term.Term {
	var arguments []*term.Term
	if p.Is("<") && p.argumentsEnd(p.I) > 0 {
		arguments = p.typeArguments()
	}
	return p.Apply(p.TypeNamed(owner, word, read.WithArity(word.Text, len(arguments))), arguments)
}

func (p *parser) typeArguments() (all []*term.Term) {
	if !p.Eat("<") {
		return nil
	}
	for more := true; more; more = p.Eat(",") {
		p.passModifiers()
		if p.Is(",") || p.Is(">") { // as in typeof(Dictionary<,>)
			all = append(all, nil)
		} else {
			all = append(all, p.typ())
		}
	}
	p.Expect(">")
	return all
}

func (p *parser) tupleType() *term.Term {
	tuple := &term.Term{Op: ir.Tuple}
	var names []string
	p.List("(", func() {
		tuple.Kids = append(tuple.Kids, p.typ())
		names = append(names, "")
		if p.Tok.Kind == token.Word {
			names[len(names)-1] = p.Tok.Text
			p.Explain(p.Next())
		}
	})
	tuple.Text = strings.Join(names, ",")
	return tuple
}

// typeParameters passes over those that have been bound.
func (p *parser) typeParameters() {
	if !p.Eat("<") {
		return
	}
	for more := true; more; more = p.Eat(",") {
		p.attributes()
		p.passModifiers()
		p.Explain(p.Name())
	}
	p.Expect(">")
}

func (p *parser) constraints() {
	for p.Is("where") && p.Peek(2) == ":" {
		p.Explain(p.Next())
		name := p.Name()
		p.Explain(name)
		p.Next()
		for more := true; more; more = p.Eat(",") {
			switch {
			case p.Word("allows"):
				p.Eat("ref")
				p.Next()
			case p.Eat("new"):
				p.Next()
			case p.Eat("class") || p.Eat("struct") || p.Eat("default") || p.Word("notnull") || p.Word("unmanaged"):
				p.Eat("?")
			default:
				p.Bound(name.Text, p.typ())
			}
		}
	}
}
