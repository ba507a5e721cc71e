package extract

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

func (p *parser) traitItem(h *reader.Head) {
	h.Meta.Form = "trait"
	item, d := p.declare(h, ir.Trait, p.Name(), "interface")
	item.Kids[ir.Variables] = p.generics(item.Name)
	own := p.Make(ir.TypeName, item.Name, "", p.scope)
	if variables := item.Kids[ir.Variables]; variables != nil {
		own = p.apply(own, variables.Kids)
	}
	p.Types.Bind("Self", &term.Term{Op: ir.Variable, Name: "Self", Text: item.Name, Kids: []*term.Term{own}})
	item.Kids[0] = term.New(ir.Bounded)
	if uses := len(p.Refs.Uses); p.Eat(":") || p.Eat("=") {
		item.Kids[0].Kids = p.bounds()
		for _, base := range item.Kids[0].Kids {
			p.retag(uses, base, kb.ViaExtends)
		}
	}
	p.whereClause()
	p.Sign(d)
	if !p.Eat(";") {
		p.within(item, d, true, func() { p.Inside("{", func() { p.Each(p.item) }) })
	}
	p.End(d)
}

// retag changes the via of the use that names a type, among those since some number.
func (p *parser) retag(since int, t *term.Term, via kb.Via) {
	for t.Is(ir.Applied) {
		t = t.Kids[0]
	}
	if i := slices.IndexFunc(p.Refs.Uses[since:], func(use term.Use) bool { return use.Term == t }); i >= 0 {
		p.Refs.Uses[since+i].Via = via
	}
}

func (p *parser) impl() {
	uses := len(p.Refs.Uses)
	item := p.newItem(&reader.Head{}, ir.Impl, "")
	if p.Peek(2) != "as" {
		item.Kids[ir.Variables] = p.generics("impl")
	}
	p.Eat("const")
	p.Eat("!")
	var trait *term.Term
	self := p.typ()
	if p.Eat("for") {
		trait, self = self, p.typ()
		p.retag(uses, trait, kb.ViaImplements)
	}
	item.Name, item.Kids[0] = ir.HeadName(self), self
	item.Kids = append(item.Kids, trait)
	p.Types.Bind("Self", self)
	p.whereClause()
	outer := p.place
	p.holder, p.trait = item, trait
	p.isPublic = trait != nil
	if !p.isLocal {
		p.owner = ownerOf(self)
		p.provide(ir.Implements(item.Name))
		key := kb.SymbolKey(p.File.Path, p.owner)
		p.impls = append(p.impls, implemented{key: key, firstUse: uses, lastUse: len(p.Refs.Uses)})
	}
	p.Inside("{", func() { p.Each(p.item) })
	p.place = outer
}

// ownerOf returns the name under which the members of an impl for a type are keyed.
func ownerOf(self *term.Term) string {
	switch name := ir.HeadName(self); {
	case self.Is(ir.Variable):
		return self.Name
	case name == "()" || name == ir.AnyType:
		return "tuple"
	default:
		return cmp.Or(strings.TrimPrefix(name, "r#"), "impl")
	}
}

// overriding records that a member of an impl is that of its trait.
func (p *parser) overriding(name *token.Token, d reader.Declared) {
	if p.trait == nil {
		return
	}
	use := p.Imply(p.Make(ir.Override, name.Text, "", p.trait), name.Text, name.At, kb.ViaOverrides)
	if d.Entity == nil {
		use.Flags |= term.Tentative
	}
}
