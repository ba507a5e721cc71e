package extract

import (
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

func numbered(n int) string { return strconv.Itoa(n) }

// binding is a name that a pattern declares.
type binding struct {
	name  *token.Token
	value *term.Term
}

func (p *parser) bindAll(bindings []binding) {
	for _, b := range bindings {
		p.Bind(b.name, b.value)
	}
}

// typedPattern reads a parameter and binds its names. It returns its type, which is the given one unless it is written.
func (p *parser) typedPattern(t *term.Term) *term.Term {
	value := term.New(ir.Of, nil)
	bindings := p.onePattern(value, nil)
	if p.Eat(":") {
		t = p.typ()
	}
	value.Kids[0] = t
	p.bindAll(bindings)
	return t
}

func (p *parser) guardedPattern(subject *term.Term) {
	p.bindAll(p.pattern(subject, nil))
	if p.Eat("if") {
		p.expression()
	}
}

// pattern reads one with its alternatives, and adds the names that it declares. They are not yet in scope.
func (p *parser) pattern(subject *term.Term, bindings []binding) []binding {
	p.Eat("|")
	for more := true; more; more = p.Eat("|") {
		bindings = p.onePattern(subject, bindings)
	}
	return bindings
}

// isBindingName goes by the convention that only a constant or a variant begins with a capital.
func (p *parser) isBindingName() bool {
	first, _ := utf8.DecodeRuneInString(p.Tok.Text)
	next := p.Peek(1)
	return p.Tok.Kind == token.Word && !unicode.IsUpper(first) && next != "::" && next != "(" && next != "!" &&
		(next != "{" || p.Level == p.conditionLevel)
}

func (p *parser) isRange() bool { return p.Is("..") || p.Is("..=") || p.Is("...") }

func (p *parser) onePattern(subject *term.Term, bindings []binding) []binding {
	if !p.Enter() {
		return bindings
	}
	defer p.Leave()
	isNamed := false
	for p.Is("&") || p.Is("&&") || p.Is("ref") || p.Is("mut") || p.Is("box") && p.At(p.I+1).Kind == token.Word {
		isNamed = p.Is("ref") || p.Is("mut") && p.At(p.I-1).Text != "&"
		p.Next()
	}
	switch {
	case p.isBindingName() || isNamed && p.Tok.Kind == token.Word:
		bindings = append(bindings, binding{name: p.Next(), value: subject})
		if p.Eat("@") {
			return p.onePattern(subject, bindings)
		}
		return bindings
	case p.Is("("):
		if len(token.Split(p.Between(p.I))) == 1 && p.At(p.After(p.I)-2).Text != "," {
			p.Inside("(", func() { bindings = p.pattern(subject, bindings) })
			return bindings
		}
		return p.parts(bindings, func(n string) *term.Term { return p.Make(ir.Select, n, "", subject) })
	case p.Is("["):
		p.List("[", func() {
			part := p.derive(ir.Index, subject)
			if p.At(p.Find(",")-1).Text == ".." {
				part = subject
			}
			bindings = p.pattern(part, bindings)
		})
		return bindings
	case p.isPath():
		bindings = p.pathPattern(subject, bindings)
	case !p.isRange():
		p.literalPattern()
	}
	if p.isRange() {
		p.Next()
		if p.isPath() {
			p.path(ir.ValueName)
		} else if p.Is("-") || p.Tok.Kind == token.Number || p.Tok.Kind == token.Char {
			p.literalPattern()
		}
	}
	return bindings
}

func (p *parser) literalPattern() {
	p.Eat("-")
	switch kind := p.Tok.Kind; {
	case p.Eat("const"):
		p.block()
	case kind == token.Number || kind == token.Char || kind == token.String || p.Is("true") || p.Is("false"):
		p.primary(nil)
	default:
		p.Fail("a pattern")
	}
}

// parts reads the patterns in parentheses. After ".." their numbers are not known.
func (p *parser) parts(bindings []binding, part func(n string) *term.Term) []binding {
	n := 0
	p.List("(", func() {
		var value *term.Term
		if p.Is("..") {
			n = -1
		} else if n >= 0 {
			value = part(numbered(n))
			n++
		}
		bindings = p.pattern(value, bindings)
	})
	return bindings
}

func (p *parser) pathPattern(subject *term.Term, bindings []binding) []binding {
	uses, level := len(p.Refs.Uses), p.conditionLevel
	p.conditionLevel = -1
	path := p.path(ir.ValueName)
	p.conditionLevel = level
	p.retag(uses, path, kb.ViaUse)
	switch {
	case p.isMacroCall():
		p.macroArguments(path)
	case p.Is("("):
		return p.parts(bindings, func(n string) *term.Term { return p.Make(ir.Payload, n, "", path, subject) })
	case p.Is("{"):
		p.List("{", func() { bindings = p.fieldPattern(path, subject, bindings) })
	}
	return bindings
}

func (p *parser) fieldPattern(path, subject *term.Term, bindings []binding) []binding {
	p.attributes()
	if p.Eat("..") {
		return bindings
	}
	for p.Is("ref") || p.Is("mut") {
		p.Next()
	}
	word := p.Next()
	field := p.Make(ir.Payload, word.Text, "", path, subject)
	if word.Kind == token.Word {
		p.Use(field, word, kb.ViaUse)
	}
	if p.Eat(":") {
		return p.pattern(field, bindings)
	}
	// The word is also the name of the field, so it must not be explained as a local.
	return append(bindings, binding{name: &token.Token{Text: word.Text, At: term.NoWord}, value: field})
}
