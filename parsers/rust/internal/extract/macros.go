package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// macroRules declares a macro.
func (p *parser) macroRules(h *reader.Head) {
	p.Eat("!")
	h.Meta.Form, h.Meta.Exported = "macro", h.Meta.Exported || h.Annotations.Has("macro_export")
	item, d := p.declare(h, ir.Macro, p.Name(), "function")
	item.Flags |= ir.Public
	if h.Meta.Exported {
		item.Flags |= ir.Everywhere
	}
	if d.Entity != nil {
		p.provide(ir.Defines(item.Name))
	}
	p.Sign(d)
	p.template()
	if p.Is("{") && p.At(p.I-1).Text == ")" { // as in macro name(…) {…}
		p.template()
	}
	p.Eat(";")
	p.End(d)
}

// template passes over code that is put together elsewhere, so that its names are possible uses.
// Only a path from $crate, and the name of a macro, mean the same wherever that is.
func (p *parser) template() {
	if p.Tok.Kind != token.Open {
		p.Fail("{")
		return
	}
	after, wasLenient := p.After(p.I), p.Lenient
	p.Lenient = true
	for i := p.I + 1; i < after-1; i++ {
		word, before := p.At(i), p.At(i-1).Text
		switch next := p.At(i + 1).Text; {
		case word.Kind != token.Word || before == "fn" || before == "#":
		case word.Text == "$crate":
			t := p.Make(ir.TypeName, "crate", "", p.scope)
			for p.At(i+1).Text == "::" && p.At(i+2).Kind == token.Word && p.At(i + 2).Text[0] != '$' {
				i += 2
				t = p.Make(ir.Imported, p.At(i).Text, "", t)
				p.Use(t, p.At(i), kb.ViaUse).Flags = term.Tentative
			}
		case word.Text[0] == '$':
		case next == "!" && before != "::":
			p.Use(p.Make(ir.MacroName, word.Text, "", p.scope), word, kb.ViaCall).Flags = term.Tentative
		case next == "(" && (before == "." || before == "::"):
			p.Use(p.Make(ir.Select, word.Text, "", nil), word, kb.ViaCall)
		}
	}
	p.Lenient = wasLenient
	p.Seek(after)
}

// leniently reads what is in the brackets of a macro, as far as it looks like Rust.
func (p *parser) leniently(read func()) {
	wasLenient := p.Lenient
	p.Lenient = true
	p.Scoped(func() {
		p.Inside(p.Tok.Text, func() { p.Each(read) })
	})
	p.Lenient = wasLenient
}

// itemMacro reads the call of a macro among items. Items in its arguments are taken as they stand.
func (p *parser) itemMacro(h *reader.Head) {
	switch {
	case p.Lenient && p.Is("{"): // as in cfg_if!
		p.leniently(p.item)
		return
	case p.Lenient && (p.Is("if") || p.Is("else")):
		p.Next()
		return
	case p.At(p.pathEnd(p.I)).Text != "!" || p.At(p.pathEnd(p.I)+1).Kind != token.Open:
		if p.Lenient && p.beginsExpression() {
			p.expression()
		} else {
			p.Fail("an item")
		}
		return
	}
	p.holder.Flags |= ir.Open
	open := p.pathEnd(p.I) + 1
	var test reader.Declared
	isNamed := p.At(open+1).Kind == token.Word && p.At(open+2).Text == ","
	if isNamed && strings.Contains(p.At(open-2).Text, "test") && p.holder.Is(ir.Module) && !p.isLocal {
		test = p.testCase(h, p.At(open+1))
	}
	macro := p.path(ir.ValueName)
	if test.Entity != nil || !p.isMacroCall() {
		p.macroArguments(macro)
	} else {
		p.Next()
		p.leniently(p.item)
	}
	p.Eat(";")
	p.End(test)
}

var (
	divergingMacros = token.Set("panic unreachable todo unimplemented bail")
	templateMacros  = token.Set("quote quote_spanned parse_quote stringify cfg")
)

// macroArguments reads what follows the path of a macro, and returns the value of the call.
func (p *parser) macroArguments(macro *term.Term) *term.Term {
	name, start := ir.HeadName(macro), p.I-1
	if !p.isMacroCall() {
		return nil
	}
	p.Next()
	if templateMacros[name] {
		p.template()
		return nil
	}
	var values []*term.Term
	p.leniently(func() {
		switch {
		case p.Tok.Kind == token.Word && (p.Peek(1) == "=" || p.Peek(1) == ":"): // the name of an argument
			p.Next()
			p.Next()
		case strings.HasSuffix(name, "matches") && len(values) == 1 && p.Eat(","):
			p.guardedPattern(values[0])
			values = append(values, nil)
		case p.Is("let") || p.itemKeyword(p.I) >= 0:
			p.statement()
		case p.Is("{") || p.beginsExpression() && !p.Is("<"):
			if p.Tok.Kind == token.String {
				p.captures(p.Tok)
			}
			values = append(values, p.expression())
		}
	})
	if frameworks.BeginsAssertion(name) {
		p.Assert(start)
	}
	return p.valueOfMacro(name, append(values, nil)[0])
}

func (p *parser) valueOfMacro(name string, first *term.Term) *term.Term {
	switch {
	case divergingMacros[name]:
		return never
	case name == "vec":
		return p.of(p.standard("Vec", first))
	case name == "format":
		return p.of(p.standard("String"))
	case name == "write" || name == "writeln":
		return p.of(p.standard("Result", term.New(ir.Tuple), nil))
	case name == "dbg" || name == "pin":
		return first
	case name == "try":
		return p.derive(ir.Try, first)
	}
	return nil
}

var capture = text.Pattern(`\{\{|\{([A-Z][A-Z\d_]+)[:}]`)

// captures records the constants that a format string names.
func (p *parser) captures(format *token.Token) {
	if !strings.Contains(format.Text, "{") || format.Text[0] != '"' {
		return
	}
	for _, at := range capture().FindAllStringSubmatchIndex(format.Text, -1) {
		if at[2] >= 0 {
			word := &token.Token{Text: format.Text[at[2]:at[3]], At: format.At + at[2]}
			p.Use(p.Make(ir.ValueName, word.Text, "", p.scope), word, kb.ViaUse).Flags = term.Tentative
		}
	}
}
