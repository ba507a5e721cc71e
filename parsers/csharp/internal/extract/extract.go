// Package extract reads one C# file: it declares the entities, binds local names, and lowers types and expressions
// to terms. It reads every branch of #if, and never looks at another file.
package extract

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Language is the name under which the files of C# store what they give.
const Language ir.Dialect = "c#"

type parser struct {
	*read.Reader
	// armArrow is the index of the arrow that ends the pattern being read, which begins no lambda.
	armArrow int
	// globals are the usings for the whole project.
	globals []*term.Term
	// groups has the prefix of each call that makes a group of routes.
	groups map[*term.Term]string
	// attributed is the scope of the attributes of a class, which is its inside. It gets its name when that is read.
	attributed *term.Term
	// receiver is the type that the extension block being read is for.
	receiver *term.Term
}

// File adds what a file declares and uses to out. No other parser may have added to that.
func File(file *parsers.File, out *parsers.Output) {
	p := newParser(file, out)
	p.read(allBranches(p.Scanned()))
	if p.Fault.Message != "" && slices.ContainsFunc(p.Scanned(), isDirective) {
		p.Release()
		*out = parsers.Output{}
		p = newParser(file, out)
		p.readEachBuild()
	}
	if p.globals != nil {
		out.Provides = append(out.Provides, Language.Globals())
		out.SetEntry(Language.Globals(), new(term.Encoder).Entry(term.New(ir.List, p.globals...)))
	}
	p.Finish("c#")
}

// Sketch returns the classes of a text that describes the library.
func Sketch(text string) ([]*term.Term, token.Fault) {
	p := newParser(parsers.NewFile("", text), &parsers.Output{})
	p.read(p.Scanned())
	return p.Sketch()
}

func newParser(file *parsers.File, out *parsers.Output) *parser {
	p := &parser{Reader: read.New(file, out, Tokens, Language), groups: map[*term.Term]string{}}
	p.Grammar = p
	return p
}

// readEachBuild keeps, of each word, the uses of the first build that has it. A build that does not parse
// may be one that nobody makes, so the file is partial only for the errors of the first, or if some code is in none.
func (p *parser) readEachBuild() {
	type place struct{ at, line int }
	seen := map[place]bool{}
	builds := newBuilds(p.Scanned())
	var first token.Fault
	for count, tokens := 0, builds.next(); tokens != nil; count, tokens = count+1, builds.next() {
		if count == mostBuilds {
			first.Note(p.Scanned()[slices.Index(builds.isRead, false)].At, "too many kinds of #if; some branches are not read")
			break
		}
		before := len(p.Refs.Uses)
		p.read(tokens)
		if count == 0 {
			first = p.Fault
		}
		added := slices.DeleteFunc(p.Refs.Uses[before:], func(u term.Use) bool { return seen[place{at: u.At, line: u.Line}] })
		p.Refs.Uses = p.Refs.Uses[:before+len(added)]
		for _, u := range added {
			seen[place{at: u.At, line: u.Line}] = true
		}
	}
	p.Fault = first
}

func (p *parser) read(tokens []token.Token) {
	p.Start(tokens)
	p.findTests()
	p.Scope = term.New(ir.Namespace, nil)
	p.Import(p.Scope, "", 0)
	p.Each(p.namespaceMember)
	p.Values.Unwind(0)
}

func (p *parser) findTests() {
	p.TestMarks = nil
	for i := 1; i < len(p.Tokens); i++ {
		if p.Tokens[i].Text != "[" || !strings.Contains("{};]", p.Tokens[i-1].Text) {
			continue
		}
		for j := i + 1; j < p.After(i); j = p.After(j) {
			if frameworks.MarksTest(attributeName(p.Tokens[j].Text)) {
				p.TestMarks = append(p.TestMarks, j)
			}
		}
	}
	slices.Sort(p.TestMarks)
}

func (p *parser) namespaceMember() {
	switch {
	case p.Eat(";"):
	case p.Is("extern") && p.Peek(1) == "alias":
		for range 3 {
			p.Explain(p.Next())
		}
	case p.Is("global") && p.Peek(1) == "using", p.isUsingDirective():
		p.using()
	case p.Is("namespace"):
		p.Values.Unwind(0)
		p.namespace()
	case p.Is("[") && (p.Peek(1) == "assembly" || p.Peek(1) == "module"):
		p.attributeList()
	case p.isClass(p.modifiersEnd(p.I)):
		p.Values.Unwind(0)
		p.class(p.head())
	default:
		if p.Scope.Name != "" {
			p.Fail("a type")
		} else if p.Out.EntryPoints == nil {
			p.Out.Enter(p.Module().Key, frameworks.IsAProgram)
		}
		p.Statement()
	}
}

func (p *parser) isUsingDirective() bool {
	if !p.Is("using") || p.Peek(1) == "(" {
		return false
	}
	end := p.typeEnd(p.I + 1)
	return end < 0 || p.At(end).Kind != token.Word
}

func (p *parser) using() {
	isGlobal := p.Word("global")
	at := p.Next().At
	using := &term.Term{Op: ir.Using}
	if p.Eat("static") {
		using.Flags = ir.Static
	}
	p.Eat("unsafe")
	if p.Peek(1) == "=" {
		using.Name = p.Tok.Text
		p.Explain(p.Name())
		p.Next()
	}
	// What a using names is looked up without the usings beside it.
	around := p.Scope
	p.Scope = &term.Term{Op: ir.Namespace, Name: around.Name, Flags: ir.Hidden, Kids: []*term.Term{around.Kids[0]}}
	first, uses := p.I, len(p.Refs.Uses)
	using.Kids = []*term.Term{p.typ()}
	p.Scope = around
	for i := uses; i < len(p.Refs.Uses); i++ {
		p.Refs.Uses[i].Via = kb.ViaImport
		p.Refs.Uses[i].Flags |= term.SiteOnly
	}
	if using.Name == "" && !using.Has(ir.Static) { // it is a namespace
		for _, use := range p.Refs.Uses[uses:] {
			p.Out.Explained = append(p.Out.Explained, use.At)
		}
		p.Refs.Uses = p.Refs.Uses[:uses]
	}
	p.Import(using, strings.TrimPrefix(p.Code(first, 300), "global::"), at)
	p.EndStatement()
	if isGlobal {
		p.globals = append(p.globals, using)
	}
	around.Kids = append(around.Kids, using)
}

func (p *parser) namespace() {
	const deepest = 60
	p.Next()
	around := p.Scope
	for more := true; more; more = p.Eat(".") {
		name := p.Name()
		p.Explain(name)
		if strings.Count(p.Scope.Name, ".") > deepest {
			p.Fail("a shorter namespace")
			continue
		}
		p.Scope = &term.Term{Op: ir.Namespace, Name: ir.Join(p.Scope.Name, name.Text), Kids: []*term.Term{p.Scope}}
		p.Import(p.Scope, "", name.At)
	}
	if p.Refs.Package == "" {
		p.Refs.Package = p.Scope.Name
	}
	if !p.Eat(";") {
		p.Inside("{", func() { p.Each(p.namespaceMember) })
		p.Scope = around
	}
}
