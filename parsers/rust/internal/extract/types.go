package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

var primitives = token.Set("bool char str u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64")

func (p *parser) isSegment(i int) bool {
	t := p.At(i)
	return t.Kind == token.Word || t.Text == "self" || t.Text == "Self" || t.Text == "super" || t.Text == "crate"
}

func (p *parser) isPath() bool { return p.isSegment(p.I) || p.Is("::") || p.Is("<") }

// pathEnd returns the index after a path that has no generic arguments.
func (p *parser) pathEnd(i int) int {
	if p.At(i).Text == "::" {
		i++
	}
	for p.isSegment(i) && p.At(i+1).Text == "::" {
		i += 2
	}
	return i + 1
}

// path reads one. Its last segment names a type or a value, as last says, unless a macro is called.
func (p *parser) path(last term.Op) (t *term.Term) {
	switch {
	case p.Eat("::"):
		t = p.Make(ir.Root, "", "")
	case p.Eat("<"):
		t = p.Make(ir.As, "", "", p.typ(), nil)
		if p.Eat("as") {
			t = p.Make(ir.As, "", "", t.Kids[0], p.typ())
		}
		p.Expect(">")
		p.Expect("::")
	}
	for isFirst := t == nil; ; isFirst = false {
		if !p.isSegment(p.I) {
			p.Fail("a name")
			return nil
		}
		word := p.Next()
		arguments := p.pathArguments(last)
		op, via := last, kb.ViaType
		switch more := p.Is("::") && p.isSegment(p.I+1); {
		case more:
			op = ir.TypeName
		case p.isMacroCall():
			op, via = ir.MacroName, kb.ViaCall
		case last == ir.ValueName && p.Is("{") && p.Level != p.conditionLevel:
			op, via = ir.TypeName, kb.ViaNew
		case last == ir.ValueName && p.Is("("):
			via = kb.ViaCall
		case last == ir.ValueName:
			via = kb.ViaUse
		}
		t = p.apply(p.segment(t, isFirst, word, op, via), arguments)
		if !p.Is("::") || !p.isSegment(p.I+1) {
			return t
		}
		p.Next()
	}
}

func (p *parser) isMacroCall() bool { return p.Is("!") && p.At(p.I+1).Kind == token.Open }

func (p *parser) pathArguments(last term.Op) []*term.Term {
	if p.Is("::") && (p.Peek(1) == "<" || p.Peek(1) == "(" && last == ir.TypeName) {
		p.Next()
	} else if last != ir.TypeName {
		return nil
	}
	if p.Is("(") {
		return p.functionArguments()
	}
	return p.genericArguments()
}

// segment returns what a word of a path means, and records its use.
func (p *parser) segment(owner *term.Term, isFirst bool, word *token.Token, op term.Op, via kb.Via) *term.Term {
	var t *term.Term
	if isFirst {
		if local, ok := p.local(word.Text, op); ok {
			p.Explain(word)
			return local
		}
		t = p.Make(op, word.Text, "", p.scope)
	} else {
		t = p.Make(op-ir.TypeName+ir.TypeSegment, word.Text, "", owner)
	}
	if word.Kind == token.Word {
		use := p.Use(t, word, via)
		if p.Is("::") {
			use.Flags |= term.Receiver
		}
		if p.Lenient {
			use.Flags |= term.Tentative
		}
	}
	return t
}

func (p *parser) local(name string, op term.Op) (*term.Term, bool) {
	if op == ir.MacroName {
		return nil, false
	}
	if op == ir.ValueName {
		if value, ok := p.Values.Find(name); ok {
			return value, true
		}
	}
	if primitives[name] && op == ir.TypeName && !p.Is("::") {
		return p.standard(name), true
	}
	return p.Types.Find(name)
}

// functionArguments reads what follows Fn, as the generic arguments that it stands for.
func (p *parser) functionArguments() []*term.Term {
	parameters := term.New(ir.Tuple)
	p.List("(", func() {
		p.attributes()
		if p.Peek(1) == ":" {
			p.Explain(p.Next())
			p.Next()
		}
		if !p.Eat("...") {
			parameters.Kids = append(parameters.Kids, p.typ())
		}
	})
	arguments := []*term.Term{parameters}
	if p.Eat("->") {
		arguments = append(arguments, p.Make(ir.Binding, "Output", "", p.oneType()))
	}
	return arguments
}

// genericArguments leaves out lifetimes.
func (p *parser) genericArguments() (all []*term.Term) {
	if !p.Eat("<") {
		return nil
	}
	for more := true; more && !p.Is(">"); more = p.Eat(",") {
		switch {
		case p.Tok.Kind == token.Mark && p.Peek(1) != "+":
			p.Next()
		case p.isBinding():
			name := p.Next() // it stays unexplained: it names the associated type of some trait
			p.genericArguments()
			if p.Eat("=") {
				all = append(all, p.Make(ir.Binding, name.Text, "", p.typ()))
			} else {
				p.Next()
				all = append(all, p.Make(ir.Binding, name.Text, "", term.New(ir.Bounded, p.bounds()...)))
			}
		default:
			all = append(all, p.typeOrConstant())
		}
	}
	p.Expect(">")
	return all
}

func (p *parser) isBinding() bool {
	next := p.I + 1
	if p.Peek(1) == "<" && p.At(next+1).Kind == token.Mark && p.Peek(3) == ">" {
		next += 3
	}
	return p.Tok.Kind == token.Word && (p.At(next).Text == "=" || p.At(next).Text == ":")
}

func (p *parser) typeOrConstant() *term.Term {
	kind := p.Tok.Kind
	switch {
	case p.Is("{"):
		p.block()
	case p.Eat("-"), kind == token.Number, kind == token.Char, kind == token.String, p.Is("true"), p.Is("false"):
		p.Next()
	default:
		return p.typ()
	}
	return nil
}

// typ reads a type, which may be a trait with further bounds.
func (p *parser) typ() *term.Term {
	t := p.oneType()
	if !p.Eat("+") {
		return t
	}
	if t.Is(ir.Bounded) {
		return term.New(ir.Bounded, append(t.Kids, p.bounds()...)...)
	}
	return term.New(ir.Bounded, append([]*term.Term{t}, p.bounds()...)...)
}

func (p *parser) oneType() (t *term.Term) {
	if !p.Enter() {
		return nil
	}
	defer p.Leave()
	p.binder()
	for p.Is("&") || p.Is("&&") || p.Is("mut") || p.Is("const") || p.Tok.Kind == token.Mark && p.Peek(1) != "+" {
		p.Next()
	}
	p.binder()
	switch {
	case p.Is("("):
		return p.tuple(p.typ)
	case p.Is("["):
		p.Inside("[", func() {
			t = p.standard("slice", p.typ())
			if p.Eat(";") {
				p.expression()
			}
		})
		return t
	case p.Eat("*"):
		return p.standard("pointer", p.oneType())
	case p.Eat("!"), p.Word("_"):
		return nil
	case p.Is("impl"), p.Is("dyn") && (p.Peek(1) != "::" || !p.Touches(p.I+1)):
		p.Explain(p.Next())
		return term.New(ir.Bounded, p.bounds()...)
	case p.Tok.Kind == token.Mark:
		return term.New(ir.Bounded, p.bounds()...)
	case p.Is("fn") || p.Is("unsafe") || p.Is("extern"):
		for p.More() && !p.Is("(") {
			p.Next()
		}
		return term.New(ir.Bounded, p.standard("Fn", p.functionArguments()...))
	}
	t = p.path(ir.TypeName)
	if p.isMacroCall() {
		p.macroArguments(t)
		return nil
	}
	return t
}

// tuple reads parentheses. With one part and no comma they are only that part.
func (p *parser) tuple(part func() *term.Term) *term.Term {
	t := term.New(ir.Tuple)
	p.List("(", func() { t.Kids = append(t.Kids, part()) })
	if len(t.Kids) == 1 && p.At(p.I-2).Text != "," {
		return t.Kids[0]
	}
	return t
}

// binder passes over for<'a>.
func (p *parser) binder() {
	if p.Is("for") && p.Peek(1) == "<" {
		p.Next()
		p.generics("for")
	}
}

func (p *parser) bounds() (all []*term.Term) {
	for more := true; more; more = p.Eat("+") {
		p.binder()
		for p.Is("?") || p.Is("~") || p.Is("const") || p.Is("async") || p.Is("!") || p.Is("[") {
			p.Next()
		}
		switch {
		case p.Tok.Kind == token.Mark:
			p.Next()
		case p.Eat("use"):
			p.genericArguments()
		case p.Is("("):
			p.Inside("(", func() { all = append(all, p.bounds()...) })
		case p.isPath():
			all = append(all, p.oneType())
		}
	}
	return all
}

// generics reads the parameters of an item, binds them, and returns a List of them.
func (p *parser) generics(owner string) *term.Term {
	if !p.Is("<") {
		return nil
	}
	list := term.New(ir.List)
	for i, depth := p.I, 0; p.At(i).Kind != token.End && p.At(i).Kind != token.Close; i = p.After(i) {
		t, before := p.At(i), p.At(max(0, i-1)).Text
		switch t.Text {
		case "<":
			depth++
		case ">":
			depth--
		}
		if depth == 0 || t.Text == ";" {
			break
		}
		if depth == 1 && t.Kind == token.Word && (before == "<" || before == "," || before == "const" || before == "]") {
			variable := &term.Term{Op: ir.Variable, Name: t.Text, Text: owner}
			list.Kids = append(list.Kids, variable)
			p.Types.Bind(t.Text, variable)
		}
	}
	p.Next()
	for more := true; more && !p.Is(">"); more = p.Eat(",") {
		p.attributes()
		p.Eat("const")
		name := p.Next()
		p.Explain(name)
		variable, _ := p.Types.Find(name.Text)
		p.bound(variable)
		if p.Eat("=") {
			p.typeOrConstant()
		}
	}
	p.Expect(">")
	return list
}

// bound reads the bounds after a colon, if there is one, and gives them to a type that is a generic parameter.
func (p *parser) bound(t *term.Term) {
	if !p.Eat(":") {
		return
	}
	const most = 40 // each method of an impl may add the same again
	if bounds := p.bounds(); t.Is(ir.Variable) && len(t.Kids) < most {
		t.Kids = append(t.Kids, bounds...)
	}
}

func (p *parser) whereClause() {
	for more := p.Eat("where"); more && p.More() && !p.Is("{") && !p.Is(";") && !p.Is("="); more = p.Eat(",") {
		var bounded *term.Term
		if p.Tok.Kind == token.Mark {
			p.Next()
		} else {
			bounded = p.typ()
		}
		p.bound(bounded)
	}
}
