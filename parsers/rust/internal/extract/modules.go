package extract

import (
	"slices"
	"sort"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// module reads one. It is no entity, unless it is a suite of tests.
func (p *parser) module(h *reader.Head) {
	name := p.Name()
	p.Explain(name)
	item := p.newItem(h, ir.Module, name.Text)
	p.namesakes[namesake{holder: p.holder, name: name.Text}]++
	if h.Annotations.Has("macro_use") {
		item.Flags |= ir.Everywhere
	}
	if p.Eat(";") {
		item.Flags |= ir.InFile
		item.Text = h.Annotations.Find("path").Value("")
		if !p.isLocal {
			p.moduleInFile(h, item, name)
		}
		return
	}
	outer := p.place
	var suite reader.Declared
	if !p.isLocal && name.Text != "" && p.holdsTests(h) {
		suite = p.DeclareTest(h, p.testKey(name), p.parent, name, declare.TestMeta{Kind: declare.Suite})
		p.parent, p.suite = suite.Key, suite.Key
	}
	p.scope = &term.Term{
		Op:   ir.Scope,
		Name: name.Text,
		N:    p.namesakes[namesake{holder: p.holder, name: name.Text}] - 1,
		Kids: []*term.Term{p.scope},
	}
	p.holder, p.inline = item, append(slices.Clip(p.inline), name.Text)
	p.Inside("{", func() { p.Each(p.item) })
	p.End(suite)
	p.place = outer
}

// moduleInFile also takes the paths that a cfg_attr gives, each as a module of the same name.
func (p *parser) moduleInFile(h *reader.Head, item *term.Term, name *token.Token) {
	all := []*term.Term{item}
	for i := range h.Annotations {
		if path := h.Annotations[i].Value("path"); path != "" && h.Annotations[i].Name == "cfg_attr" {
			other := p.newItem(h, ir.Module, item.Name)
			other.Flags, other.Text = item.Flags, path
			all = append(all, other)
		}
	}
	for _, module := range all {
		for _, file := range ir.Places(p.File.Path, p.inline, module) {
			p.provide(ir.Declares(file))
		}
	}
	p.Import(p.Make(ir.TypeName, name.Text, "", p.scope), name.Text, name.At)
}

func (p *parser) holdsTests(h *reader.Head) bool {
	next := sort.SearchInts(p.testMarks, p.I)
	return next < len(p.testMarks) && p.testMarks[next] < p.After(p.I) || h.Annotations.Find("cfg").Value("") == "{test}"
}

func (p *parser) testKey(name *token.Token) string {
	if p.suite == "" {
		return kb.TestKey(p.File.Path, name.Text)
	}
	return p.suite + "/" + name.Text
}

func (p *parser) testCase(h *reader.Head, name *token.Token) reader.Declared {
	p.Explain(name)
	meta := declare.TestMeta{Kind: declare.Case, Skipped: frameworks.SkipsTest(h.Annotations)}
	meta.Each = h.Annotations.Has("case", "test_case")
	return p.DeclareTest(h, p.testKey(name), p.parent, name, meta)
}

func (p *parser) extern(h *reader.Head) {
	if !p.Eat("crate") {
		if p.Tok.Kind == token.String {
			p.Next()
		}
		p.Inside("{", func() { p.Each(p.item) })
		return
	}
	name := p.Next()
	p.Explain(name)
	crate := p.Make(ir.TypeSegment, name.Text, "", p.Make(ir.Root, "", ""))
	if name.Text == "self" {
		crate = p.Make(ir.TypeName, "crate", "", p.scope)
	}
	p.Import(crate, name.Text, name.At)
	if p.Eat("as") {
		name = p.Name()
		p.Explain(name)
	}
	item := p.newItem(h, ir.Use, name.Text)
	item.Flags |= ir.Extern
	item.Kids = []*term.Term{crate}
	p.Expect(";")
}

func (p *parser) use(h *reader.Head) {
	p.useTree(h, nil, "")
	p.Expect(";")
}

// useTree reads one below a path, whose last name is given.
func (p *parser) useTree(h *reader.Head, owner *term.Term, last string) {
	if p.Eat("::") && owner == nil {
		owner = p.Make(ir.Root, "", "")
	}
	for p.isSegment(p.I) && p.Peek(1) == "::" {
		word := p.Next()
		owner, last = p.useSegment(h, owner, word, ir.TypeSegment), word.Text
		p.Next()
	}
	at := p.Tok.At
	switch {
	case p.Is("{"):
		p.List("{", func() { p.useTree(h, owner, last) })
		return
	case p.Eat("*"):
		last = ""
	case p.Is("self") && owner != nil:
		p.Next()
	case p.isSegment(p.I):
		word := p.Next()
		owner, last = p.useSegment(h, owner, word, ir.Imported), word.Text
	default:
		p.Fail("a name")
		return
	}
	if p.Eat("as") {
		alias := p.Name()
		p.Explain(alias)
		last = alias.Text
	}
	item := p.newItem(h, ir.Use, last)
	item.Kids = []*term.Term{owner}
	p.provideAlias(item)
	p.Import(owner, last, at)
	if h.Meta.Visibility != "" {
		p.Refs.Imports[len(p.Refs.Imports)-1].Flags = term.Reexport
	}
}

func (p *parser) useSegment(h *reader.Head, owner *term.Term, word *token.Token, op term.Op) *term.Term {
	t := p.Make(op, word.Text, "", owner)
	switch {
	case owner == nil && op == ir.Imported:
		t = p.Make(op, word.Text, "", p.scope)
	case owner == nil:
		t = p.Make(ir.TypeName, word.Text, "use", p.scope)
	}
	if word.Kind == token.Word {
		use := p.Use(t, word, kb.ViaImport)
		use.Flags = term.SiteOnly
		if h.Meta.Exported && op == ir.Imported && p.User == term.Module {
			use.Via, use.Flags = kb.ViaReexport, 0
		}
		if p.Lenient {
			use.Flags |= term.Tentative
		}
	}
	return t
}

func (p *parser) provideAlias(item *term.Term) {
	if name := ir.Renamed(item); name != "" && p.holder.Is(ir.Module) && !p.isLocal {
		p.provide(ir.Renames(name))
	}
}
