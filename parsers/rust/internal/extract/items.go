package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// attributes leaves the words in their arguments unexplained, since only the attribute knows what they mean.
func (p *parser) attributes() (all token.Annotations) {
	for p.Is("#") && (p.Peek(1) == "[" || p.Peek(1) == "!" && p.Peek(2) == "[") {
		p.Next()
		isInner := p.Eat("!")
		first := p.I + 1
		if p.At(first).Text == "unsafe" {
			first += 2
		}
		end := p.pathEnd(first)
		a := token.Annotation{Name: p.At(end - 1).Text, Arguments: p.Between(end)}
		if p.At(end).Text == "=" && p.At(end+1).Kind == token.String {
			a.Arguments = p.Tokens[end+1 : end+2]
		}
		if !isInner {
			all = append(all, a)
		}
		p.Next()
	}
	return all
}

// head reads the attributes and the visibility of an item.
func (p *parser) head() *reader.Head {
	h := p.Begin()
	h.Annotations = p.attributes()
	h.Signed = p.I
	h.Meta.Deprecated = h.Annotations.Has("deprecated")
	h.Meta.Exported = p.isPublic
	if !p.Eat("pub") {
		return &h
	}
	isRestricted := p.Is("(") &&
		(p.Peek(1) == "in" || p.Peek(2) == ")" && p.At(p.I+1).Kind == token.Keyword && p.Peek(1) != "Self")
	if isRestricted {
		p.Next()
	}
	h.Meta.Exported, h.Meta.Visibility = !isRestricted, p.Code(h.Signed, declare.MaxInitializer)
	return &h
}

var (
	qualifiers   = token.Set("const async unsafe safe default auto extern")
	itemKeywords = token.Set("fn struct enum trait impl type static use mod")
)

// itemKeyword returns the index of the word that says what the item at a token is, or -1 if there is no item.
func (p *parser) itemKeyword(i int) int {
	for ; ; i++ {
		switch t, next := p.At(i), p.At(i+1); {
		case t.Kind == token.Keyword && itemKeywords[t.Text] && (t.Text != "static" || next.Kind != token.Operator && next.Text != "move"):
			return i
		case t.Text == "const" && next.Kind == token.Word && p.At(i+2).Text != "fn" && next.Text != "async":
			return i
		case t.Text == "extern" && (next.Text == "crate" || next.Text == "{" || p.At(i+2).Text == "{"):
			return i
		case (t.Text == "union" || t.Text == "macro") && next.Kind == token.Word, t.Text == "macro_rules" && next.Text == "!":
			return i
		case t.Text == "extern" && next.Kind == token.String:
			i++
		case !qualifiers[t.Text]:
			return -1
		}
	}
}

func (p *parser) item() {
	if h := p.head(); p.More() && !p.Eat(";") {
		p.itemAfter(h)
	}
}

func (p *parser) itemAfter(h *reader.Head) {
	keyword := p.itemKeyword(p.I)
	if keyword < 0 {
		p.itemMacro(h)
		return
	}
	isAsync := false
	for p.I < keyword {
		isAsync = isAsync || p.Is("async")
		p.Explain(p.Next())
	}
	if frameworks.DerivesMore(h.Annotations) || frameworks.ReasonOfAnnotations(h.Annotations) != "" && p.Tok.Text != "fn" {
		p.holder.Flags |= ir.Open
	}
	word := p.Next()
	p.Explain(word)
	p.Scoped(func() {
		switch word.Text {
		case "fn":
			p.function(h, isAsync)
		case "struct", "union":
			p.structure(h, word.Text)
		case "enum":
			p.enumeration(h)
		case "trait":
			p.traitItem(h)
		case "impl":
			p.impl()
		case "type":
			p.alias(h)
		case "const", "static":
			p.constant(h, word.Text)
		case "use":
			p.use(h)
		case "mod":
			p.module(h)
		case "extern":
			p.extern(h)
		default:
			p.macroRules(h)
		}
	})
}

// newItem adds an item to the holder.
func (p *parser) newItem(h *reader.Head, op term.Op, name string) *term.Term {
	item := &term.Term{Op: op, Name: name}
	if op >= ir.Struct {
		item.Kids = make([]*term.Term, ir.FirstMember)
	}
	if h.Meta.Exported || h.Meta.Visibility != "" {
		item.Flags = ir.Public
	}
	p.holder.Kids = append(p.holder.Kids, item)
	return item
}

// declare adds an item and its entity, which is of a kind. End must follow.
func (p *parser) declare(h *reader.Head, op term.Op, name *token.Token, kind string) (*term.Term, reader.Declared) {
	p.Explain(name)
	item := p.newItem(h, op, name.Text)
	if p.isLocal || name.Text == "" || name.Text == "_" {
		return item, reader.Declared{}
	}
	plain := *name
	if rest, isRaw := strings.CutPrefix(name.Text, "r#"); isRaw {
		plain.Text, plain.At = rest, name.At+len("r#")
	}
	item.Text = strings.TrimPrefix(p.owner+"."+plain.Text, ".")
	h.Meta.Kind = kind
	d := p.Declare(h, kb.SymbolKey(p.File.Path, "")+item.Text, p.parent, &plain)
	if reason := frameworks.ReasonOfAnnotations(h.Annotations); reason != "" {
		p.Out.Enter(d.Key, reason)
	}
	if p.holder.Is(ir.Impl) {
		last := &p.impls[len(p.impls)-1]
		last.members = append(last.members, d.Entity)
	}
	return item, d
}

// within reads the members of an item.
func (p *parser) within(item *term.Term, d reader.Declared, isPublic bool, read func()) {
	outer := p.place
	p.holder, p.isPublic = item, isPublic
	p.trait = nil
	p.isLocal = d.Entity == nil
	if !p.isLocal {
		p.parent, p.owner = d.Key, item.Text
	}
	read()
	p.place = outer
}

// bindSelf gives a type its generic parameters, and lets Self stand for it.
func (p *parser) bindSelf(item *term.Term) {
	item.Kids[ir.Variables] = p.generics(item.Name)
	self := p.Make(ir.TypeName, item.Name, "", p.scope)
	if variables := item.Kids[ir.Variables]; variables != nil {
		self = p.apply(self, variables.Kids)
	}
	p.Types.Bind("Self", self)
	p.whereClause()
}

func (p *parser) structure(h *reader.Head, form string) {
	h.Meta.Form = form
	item, d := p.declare(h, ir.Struct, p.Name(), "class")
	p.bindSelf(item)
	p.fields(item, d, false)
	if p.At(p.I-1).Text != "}" {
		p.whereClause()
		p.Expect(";")
	}
	p.endType(h, d)
}

func (p *parser) endType(h *reader.Head, d reader.Declared) {
	if d.Entity != nil && frameworks.DerivesMore(h.Annotations) {
		p.Out.EnterMembers(d.Key, frameworks.ReadByReflection)
	}
	p.End(d)
}

// fields reads those of a struct or a variant, and signs it. Those of a tuple have numbers, and are no entities.
func (p *parser) fields(item *term.Term, d reader.Declared, isPublic bool) {
	if p.Is("(") {
		p.List("(", func() {
			p.head()
			number := numbered(len(item.Kids) - ir.FirstMember)
			item.Kids = append(
				item.Kids,
				&term.Term{Op: ir.Field, Name: number, Flags: ir.Public, Kids: []*term.Term{p.typ(), nil}},
			)
		})
	}
	p.Sign(d)
	if !p.Is("{") {
		return
	}
	p.within(item, d, isPublic, func() {
		p.List("{", func() {
			field, declared := p.declare(p.head(), ir.Field, p.Name(), "property")
			p.Expect(":")
			field.Kids[0] = p.typ()
			p.Sign(declared)
			p.End(declared)
		})
	})
}

func (p *parser) enumeration(h *reader.Head) {
	item, d := p.declare(h, ir.Enum, p.Name(), "enum")
	p.bindSelf(item)
	p.Sign(d)
	p.within(item, d, true, func() {
		p.List("{", func() {
			variant, declared := p.declare(p.head(), ir.Variant, p.Name(), "enum-member")
			p.fields(variant, declared, true)
			if p.Eat("=") {
				p.expression()
			}
			p.End(declared)
		})
	})
	p.endType(h, d)
}

func (p *parser) alias(h *reader.Head) {
	name := p.Name()
	item, d := p.declare(h, ir.Alias, name, "type")
	p.overriding(name, d)
	item.Kids[ir.Variables] = p.generics(item.Name)
	if p.Eat(":") {
		item.Kids[0] = term.New(ir.Bounded, p.bounds()...)
	}
	p.whereClause()
	if p.Eat("=") {
		item.Kids[0] = p.typ()
		p.provideAlias(item)
	}
	p.whereClause()
	p.Sign(d)
	p.Expect(";")
	p.End(d)
}

func (p *parser) constant(h *reader.Head, form string) {
	kind := "const"
	if p.Eat("mut") {
		kind = "variable"
	}
	p.Eat("ref") // as in lazy_static!
	h.Meta.Static = form == "static"
	name := p.Name()
	item, d := p.declare(h, ir.Constant, name, kind)
	p.overriding(name, d)
	p.Expect(":")
	item.Kids[0] = p.typ()
	signature := p.Code(h.Signed, declare.MaxSignature)
	if p.Eat("=") {
		first := p.I
		p.expression()
		signature += " = " + p.Code(first, declare.MaxInitializer)
	}
	p.SignAs(d, signature)
	p.Expect(";")
	p.End(d)
}
