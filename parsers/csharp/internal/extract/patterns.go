package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

func (p *parser) guardedPattern(subject *term.Term) {
	p.pattern(subject, false)
	if p.Word("when") {
		p.Expression(nil)
	}
}

// pattern reads one that a value is held against. After is, a name alone is first of all a type.
func (p *parser) pattern(subject *term.Term, isAfterIs bool) {
	if !p.Enter() {
		return
	}
	defer p.Leave()
	for {
		for p.Is("not") && (p.beginsExpression(p.I+1) || p.Peek(1) == "{") {
			p.Explain(p.Next())
		}
		narrowed := p.primaryPattern(subject, isAfterIs)
		if p.Word("and") {
			subject = narrowed
		} else if !p.Word("or") {
			return
		}
	}
}

// softKeywords may follow a pattern or a type in parentheses, and are then no names.
var softKeywords = token.Set(
	"and or when with select where orderby group by into join let on equals from ascending descending",
)

func (p *parser) isDesignation(i int) bool {
	return p.At(i).Kind == token.Word &&
		(!softKeywords[p.At(i).Text] || !p.beginsExpression(i+1) && p.At(i+1).Text != "{" &&
			p.At(i+1).Text != "<" && p.At(i+1).Text != "<=" && p.At(i+1).Text != ">")
}

// primaryPattern returns the type that the value has if it matches.
func (p *parser) primaryPattern(subject *term.Term, isAfterIs bool) *term.Term {
	switch {
	case p.Is("<") || p.Is("<=") || p.Is(">"):
		p.BinaryOperator()
		p.constant()
		return subject
	case p.Eat(".."):
		if p.More() && !p.Is(",") {
			p.pattern(nil, false)
		}
		return subject
	case p.Is("_") && p.Peek(1) != ".":
		p.Next()
		return subject
	case p.Is("var") && (p.At(p.I+1).Kind == token.Word || p.Peek(1) == "("):
		p.Explain(p.Next())
		p.designation(subject)
		return subject
	case p.Is("["):
		p.List("[", func() { p.pattern(p.Derive(ir.Element, subject), false) })
	case p.Is("{") || p.Is("(") && !p.isCastPattern():
		subject = p.Derive(ir.Present, subject)
	case p.isTypePattern(isAfterIs):
		uses := len(p.Refs.Uses)
		subject = p.suffixes(p.bareType(), true)
		if subject.Is(ir.TypeName) && len(p.Refs.Uses) > uses {
			p.Refs.Uses[uses].Term = p.Make(
				ir.TypeOrValue,
				subject.Name,
				"",
				subject,
				p.Make(ir.ValueName, subject.Name, "", p.Scope),
			)
		}
	default:
		p.constant()
		return subject
	}
	p.subpatterns(subject)
	if p.isDesignation(p.I) {
		p.Bind(p.Next(), p.Of(subject))
	}
	return subject
}

func (p *parser) isCastPattern() bool {
	return p.isCast() && !softKeywords[p.At(p.After(p.I)).Text]
}

func (p *parser) isTypePattern(isAfterIs bool) bool {
	if p.isBuiltIn(p.I) {
		return p.Peek(1) != "."
	}
	if p.Tok.Kind != token.Word || p.Is("nameof") {
		return false
	}
	end := p.nameEnd(p.I)
	if end < 0 {
		return false
	}
	_, isLocal := p.Values.Find(p.Tok.Text)
	next := p.At(end).Text
	isAlone := isAfterIs && end == p.I+1 && !isLocal && p.Peek(1) != "|" && p.Peek(1) != "+"
	return isAlone || p.isDesignation(end) || next == "{" || next == "(" || p.isRank(end) || p.At(end-1).Text == ">"
}

// constant reads an expression that stops before the operators which compare, join tests or choose.
func (p *parser) constant() {
	for p.unary(nil); p.isArithmetic(); p.unary(nil) {
		p.BinaryOperator()
	}
}

var arithmetic = token.Set("+ - * / % | & ^")

func (p *parser) isArithmetic() bool { return arithmetic[p.Tok.Text] || p.Is("<") && p.Peek(1) == "<" }

func (p *parser) subpatterns(subject *term.Term) {
	if p.Is("(") {
		isOne := len(token.Split(p.Between(p.I))) == 1
		p.Parts(subject, func(part *term.Term) {
			if p.Peek(1) == ":" {
				p.Next()
				p.Next()
			}
			if isOne { // parentheses, as a rule
				part = subject
			}
			p.pattern(part, false)
		})
	}
	if p.Is("{") {
		p.List("{", func() {
			member := subject
			for more := true; more; more = p.Eat(".") {
				member = p.Select(member, p.Name())
			}
			p.Expect(":")
			p.pattern(member, false)
		})
	}
}

// arms reads the braces of a switch expression, and returns its value.
func (p *parser) arms(subject *term.Term, want *read.Want) *term.Term {
	value := read.Null
	p.List("{", func() {
		p.armArrow = p.Find("=>")
		p.Scoped(func() {
			p.guardedPattern(subject)
			p.Expect("=>")
			value = read.Either(value, p.Expression(want))
		})
	})
	return value
}
