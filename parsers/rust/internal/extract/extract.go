// Package extract reads one Rust file in one pass: it declares the entities, binds local names, and lowers types and
// expressions to terms. It reads the code of every cfg, expands no macro, and never looks at another file.
package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

type parser struct {
	*reader.Reader
	place
	// conditionLevel is the level of brackets at which a brace opens a block, and no struct. It is -1 where none does.
	conditionLevel int
	// testMarks has, in order, the indexes of the attributes of tests.
	testMarks []int
	// impls are those whose type may turn out to be declared in this file.
	impls []implemented
	// namesakes counts the modules of one name, of which each cfg may have its own.
	namesakes map[namesake]int
}

type namesake struct {
	holder *term.Term
	name   string
}

// place is where items are being declared.
type place struct {
	// scope is where names are looked up, and holder the module, block, trait or impl that takes the items.
	scope, holder *term.Term
	// inline has the names of the modules around it in this file.
	inline []string
	// parent is the key of the entity around it, and owner the name of the type whose members these are.
	parent, owner string
	// suite is the key of the innermost suite of tests.
	suite string
	// isLocal says that its items are no entities, and isPublic that they need no pub.
	isLocal, isPublic bool
	// trait is the one that is being implemented.
	trait *term.Term
}

// implemented is an impl: the uses of its header, and the entities of its members.
type implemented struct {
	key               string
	firstUse, lastUse int
	members           []*parsers.Entity
}

// File adds what a file declares and uses to out.
func File(file *parsers.File, out *parsers.Output) {
	stem := strings.TrimSuffix(path.Base(file.Path), ".rs")
	if frameworks.IsTestPath(file.Path) || stem == "tests" || strings.HasSuffix(stem, "_tests") {
		out.Kind = kb.SourceTest
	}
	p := parse(file, out)
	head := parsers.Span{End: p.Tokens[p.innerAttributesEnd()].At}
	doc, at := p.Doc(head, "//!", "/*!")
	p.Document(p.Module(), "module", doc, at)
	p.joinImpls()
	slices.Sort(out.Provides)
	out.Provides = slices.Compact(out.Provides)
	out.SetEntry(ir.Language, new(term.Encoder).Entry(p.holder))
	isGenerated := frameworks.Conventions{}.Role("", file.Text)&kb.InGenerated != 0
	p.Finish(declare.ModuleMeta{Language: ir.Language, Generated: isGenerated}, ir.Language)
}

// Sketch returns the Module of a text that describes the library.
func Sketch(text string) (*term.Term, token.Fault) {
	p := parse(parsers.NewFile("", text), &parsers.Output{})
	p.Release()
	return p.holder, p.Fault
}

func parse(file *parsers.File, out *parsers.Output) *parser {
	p := &parser{Reader: reader.New(file, out, Tokens), conditionLevel: -1, namesakes: map[namesake]int{}}
	p.place = place{scope: term.New(ir.Scope), holder: term.New(ir.Module), parent: p.Module().Key}
	p.Start(p.Scanned())
	for i := 1; i < len(p.Tokens); i++ {
		switch t := &p.Tokens[i]; {
		case t.Kind == token.Mark:
			p.Out.Explained = append(p.Out.Explained, t.At+1)
		case t.Text == "[" && p.Tokens[i-1].Text == "#" && frameworks.MarksRustTest(p.At(p.pathEnd(i+1)-1).Text):
			p.testMarks = append(p.testMarks, i)
		}
	}
	p.Each(p.item)
	return p
}

func (p *parser) innerAttributesEnd() (i int) {
	for p.At(i).Text == "#" && p.At(i+1).Text == "!" {
		i = p.After(i + 2)
	}
	return i
}

// joinImpls makes each impl a part of its type, where this file declares that.
func (p *parser) joinImpls() {
	users := map[string]int{}
	for i, user := range p.Refs.Users {
		users[user.Key] = i
	}
	mustFollow := map[*parsers.Entity]bool{}
	for _, impl := range p.impls {
		owner := users[impl.key]
		if owner == 0 {
			continue
		}
		for i := impl.firstUse; i < impl.lastUse; i++ {
			p.Refs.Uses[i].User = owner
		}
		for _, member := range impl.members {
			if member.Type == kb.Symbol && strings.HasPrefix(member.Key, impl.key+".") {
				member.Parent = impl.key
				mustFollow[member] = mustFollow[member] || users[member.Key] < owner
			}
		}
	}
	var last []*parsers.Entity
	p.Out.Entities = slices.DeleteFunc(p.Out.Entities, func(e *parsers.Entity) bool {
		mustFollow[e] = mustFollow[e] || len(last) > 0 && e.Parent == last[len(last)-1].Key
		if mustFollow[e] {
			last = append(last, e)
		}
		return mustFollow[e]
	})
	p.Out.Entities = append(p.Out.Entities, last...)
}

func (p *parser) provide(name string) { p.Out.Provides = append(p.Out.Provides, name) }

// derive applies an operator with one kid. Nothing is known of what comes from the unknown.
func (p *parser) derive(op term.Op, kid *term.Term) *term.Term {
	if kid == nil {
		return nil
	}
	return p.Make(op, "", "", kid)
}

func (p *parser) of(t *term.Term) *term.Term { return p.derive(ir.Of, t) }

// standard returns a type of the library.
func (p *parser) standard(name string, arguments ...*term.Term) *term.Term {
	return p.apply(p.Make(ir.Standard, name, ""), arguments)
}

func (p *parser) apply(t *term.Term, arguments []*term.Term) *term.Term {
	if len(arguments) == 0 || t == nil {
		return t
	}
	return p.Make(ir.Applied, "", "", append([]*term.Term{t}, arguments...)...)
}

var never = term.New(ir.Never)

func either(a, b *term.Term) *term.Term {
	switch {
	case a == b || b == never || b == nil && a != never:
		return a
	case a == never || a == nil:
		return b
	}
	return term.New(ir.Either, a, b)
}
