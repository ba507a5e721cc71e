package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// array is the class of the library that stands for arrays.
const array = "$Array"

// annotationsEnd returns the index after the annotations at a token, without reading them.
func (p *parser) annotationsEnd(i int) int {
	for p.At(i).Text == "@" && p.At(i+1).Kind == token.Word {
		i += 2
		for p.At(i).Text == "." && p.At(i+1).Kind == token.Word {
			i += 2
		}
		if p.At(i).Text == "(" {
			i = p.After(i)
		}
	}
	return i
}

// typeEnd returns the index after the type at a token, or -1 if there is none.
func (p *parser) typeEnd(i int) int {
	i = p.annotationsEnd(i)
	if p.At(i).Kind != token.Word && (p.At(i).Kind != token.Keyword || !isPrimitive[p.At(i).Text]) {
		return -1
	}
	for i++; ; i++ {
		if p.At(i).Text == "<" {
			i = p.argumentsEnd(i)
			if i < 0 {
				return -1
			}
		}
		if p.At(i).Text != "." || p.At(p.annotationsEnd(i+1)).Kind != token.Word {
			break
		}
		i = p.annotationsEnd(i + 1)
	}
	for p.isDimension(p.annotationsEnd(i)) {
		i = p.annotationsEnd(i) + 2
	}
	return i
}

func (p *parser) isDimension(i int) bool { return p.At(i).Pair == 1 && p.At(i).Text == "[" }

var inTypeArguments = token.Set(primitives + " , . ? & extends super")

func (p *parser) argumentsEnd(open int) int {
	return p.AnglesEnd(open, func(i int) int {
		if t := p.At(i); t.Kind == token.Word || inTypeArguments[t.Text] || p.isDimension(i) {
			return p.After(i)
		}
		return p.annotationsEnd(i)
	})
}

func (p *parser) typ() *term.Term { return p.dimensions(p.namedType()) }

func (p *parser) dimensions(t *term.Term) *term.Term {
	for p.isDimension(p.annotationsEnd(p.I)) {
		p.annotations()
		p.Next()
		t = p.Standard(array, t)
	}
	return t
}

// namedType reads a type without the brackets of an array.
func (p *parser) namedType() (t *term.Term) {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	p.annotations()
	if p.Tok.Kind == token.Keyword && isPrimitive[p.Tok.Text] {
		return p.Standard("$" + p.Next().Text)
	}
	for {
		word := p.Name()
		if word.Text == "" {
			return nil
		}
		t = p.TypeNamed(t, word, word.Text)
		t = p.Apply(t, p.typeArguments())
		if !p.Is(".") || p.At(p.annotationsEnd(p.I+1)).Kind != token.Word {
			return t
		}
		p.Next()
		p.annotations()
	}
}

// typeArguments takes a wildcard for its bound.
func (p *parser) typeArguments() (all []*term.Term) {
	if !p.Eat("<") || p.Eat(">") {
		return nil
	}
	for more := true; more; more = p.Eat(",") {
		p.annotations()
		if p.Eat("?") && !p.Eat("extends") && !p.Eat("super") {
			all = append(all, nil)
		} else {
			all = append(all, p.typ())
		}
	}
	p.Expect(">")
	return all
}

// typeParameters reads those at the current token, and returns a List of them.
func (p *parser) typeParameters(owner string) *term.Term {
	list := p.BindVariables(p.I, owner)
	if !p.Eat("<") {
		return list
	}
	for more := true; more; more = p.Eat(",") {
		p.annotations()
		name := p.Name()
		p.Explain(name)
		for isBound := p.Eat("extends"); isBound; isBound = p.Eat("&") {
			p.Bound(name.Text, p.typ())
		}
	}
	p.Expect(">")
	return list
}

func (p *parser) types() {
	for more := true; more; more = p.Eat(",") {
		p.typ()
	}
}

func (p *parser) annotations() {
	for p.Is("@") && p.Peek(1) != "interface" {
		p.annotation()
	}
}

func (p *parser) annotation() token.Annotation {
	p.Next()
	var class *term.Term
	var word *token.Token
	for more := true; more; more = p.Eat(".") {
		word = p.Name()
		class = p.TypeNamed(class, word, word.Text)
	}
	if !p.Is("(") {
		return token.Annotation{Name: word.Text}
	}
	a := p.Annotation(word.Text)
	p.List("(", func() {
		if p.Tok.Kind == token.Word && p.Peek(1) == "=" {
			key := p.Next()
			p.Use(p.Make(ir.MethodSelect, key.Text, "", class), key, kb.ViaUse)
			p.Next()
		}
		p.initialiser(nil)
	})
	return a
}
