// Package extract reads one Java file in one pass: it declares the entities, binds local names,
// and lowers types and expressions to terms. It never looks at another file.
package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Language is the name under which Java's files store what they give.
const Language ir.Dialect = "java"

const primitives = "boolean byte char short int long float double void"

var isPrimitive = token.Set(primitives)

// Tokens is how Java is scanned.
var Tokens = &token.Dialect{
	Keywords: token.Set(primitives + ` abstract assert break case catch class continue default do else enum extends false
		final finally for if implements import instanceof interface native new null package private protected public
		return static strictfp super switch synchronized this throw throws transient true try volatile while`),
	Operators:     strings.Fields("... -> :: == != <= && || ++ -- += -= *= /= %= &= |= ^="),
	SpecialStarts: `"`,
	Special: func(s *token.Scanner) bool {
		isBlock := strings.HasPrefix(s.Rest(), `"""`)
		if isBlock {
			s.Quoted(token.String, token.Quote{Opening: 3, Closing: `"""`, Escapes: true})
		}
		return isBlock
	},
}

type parser struct {
	*read.Reader
	// caseArrow is the index of the arrow that ends the label being read, which begins no lambda.
	caseArrow int
	// hasLombok and hasJUnit3 say that the file names their packages.
	hasLombok, hasJUnit3 bool
	// fields are those of the innermost class, for Lombok.
	fields []read.Field
}

// File adds what a file declares and uses to out.
func File(file *parsers.File, out *parsers.Output) {
	parse(file, out).Finish("java")
	if strings.HasSuffix(file.Path, "-info.java") { // it describes a package or a module
		out.Enter(kb.ModuleKey(file.Path), frameworks.CalledImplicitly)
	}
}

// Sketch returns the classes of a text that describes the library.
func Sketch(text string) ([]*term.Term, token.Fault) {
	return parse(parsers.NewFile("", text), &parsers.Output{}).Sketch()
}

func parse(file *parsers.File, out *parsers.Output) *parser {
	p := &parser{Reader: read.New(file, out, Tokens, Language)}
	p.Grammar = p
	p.hasLombok = strings.Contains(file.Text, "lombok.")
	p.Start(p.Scanned())
	p.Each(p.topLevel)
	return p
}

func (p *parser) topLevel() {
	switch {
	case p.Eat(";"):
	case p.Is("import"):
		p.importClause()
	default:
		h := p.head()
		switch {
		case p.Is("package"):
			p.packageClause()
		case (p.Is("module") || p.Is("open")) && p.At(p.I+1).Kind == token.Word && p.Peek(2) != "(":
			p.moduleDeclaration()
		default:
			p.findTests()
			if !p.class(h, false) {
				p.Seek(h.First)
				p.unnamedClass()
			}
		}
	}
}

// findTests notes the marks of tests, once the imports have been read.
func (p *parser) findTests() {
	if p.Classes != nil {
		return
	}
	for i := p.I + 1; i < len(p.Tokens); i++ {
		t, before := &p.Tokens[i], p.Tokens[i-1].Text
		isMark := before == "@" && frameworks.MarksTest(p.lastName(i))
		if isMark || p.hasJUnit3 && before == "void" && strings.HasPrefix(t.Text, "test") {
			p.TestMarks = append(p.TestMarks, i)
		}
	}
	for i := 1; i < p.I; i++ { // TestNG marks a whole class
		if p.Tokens[i-1].Text == "@" && p.Tokens[i].Text == "Test" {
			p.TestMarks = append([]int{i}, p.TestMarks...)
		}
	}
}

// lastName returns the last word of the dotted name at a token.
func (p *parser) lastName(i int) string {
	for p.At(i+1).Text == "." && p.At(i+2).Kind == token.Word {
		i += 2
	}
	return p.At(i).Text
}

func (p *parser) packageClause() {
	doc, at := p.Doc(parsers.Span{End: p.Tok.At}, "///", "/**")
	p.Document(p.Module(), "module", doc, at)
	p.Next()
	var names []string
	for more := true; more; more = p.Eat(".") {
		name := p.Name()
		p.Explain(name)
		names = append(names, name.Text)
	}
	p.EndStatement()
	p.Refs.Package = strings.Join(names, ".")
	if p.Classes != nil { // as in a sketch
		p.Scope = term.New(ir.Namespace, nil)
	}
	p.Scope.Name = p.Refs.Package
}

func (p *parser) importClause() {
	at := p.Next().At
	using := &term.Term{Op: ir.Using}
	if p.Eat("static") {
		using.Flags = ir.Static
	}
	if p.Is("module") && p.At(p.I+1).Kind == token.Word {
		p.Explain(p.Next())
	}
	first, uses := p.I, len(p.Refs.Uses)
	var owner *term.Term
	target := p.Make(ir.Root, "", "")
	for more := true; more; more = p.Eat(".") {
		if p.Eat("*") {
			using.Name = ""
			break
		}
		word := p.Name()
		owner, using.Name = target, word.Text
		target = p.importedName(owner, word, using.Has(ir.Static) && p.Is(";"))
	}
	if using.Has(ir.Static) && using.Name != "" {
		target = owner
	}
	for i := uses; i < len(p.Refs.Uses); i++ {
		p.Refs.Uses[i].Via = kb.ViaImport
		p.Refs.Uses[i].Flags |= term.SiteOnly
	}
	written := strings.ReplaceAll(p.Code(first, 300), " ", "")
	p.hasJUnit3 = p.hasJUnit3 || written == "junit.framework.TestCase" || written == "junit.framework.*"
	p.EndStatement()
	using.Kids = []*term.Term{target}
	p.Scope.Kids = append(p.Scope.Kids, using)
	p.Import(using, written, at)
}

// importedName returns one part of an import. A word in lower case is that of a package, unless it is a member's.
func (p *parser) importedName(owner *term.Term, word *token.Token, isMember bool) *term.Term {
	switch {
	case isMember:
		p.Use(p.Make(ir.Imported, word.Text, "", owner), word, kb.ViaImport)
		return nil
	case p.Is(".") && word.Text != "" && word.Text[0] >= 'a' && word.Text[0] <= 'z':
		p.Explain(word)
		return p.Make(ir.TypeSelect, word.Text, "", owner)
	}
	return p.TypeNamed(owner, word, word.Text)
}

// moduleDeclaration reads module-info.java, for the services that it names.
func (p *parser) moduleDeclaration() {
	for p.More() && !p.Is("{") {
		p.Explain(p.Next())
	}
	namesTypes := false
	p.Inside("{", func() {
		p.Each(func() {
			switch {
			case p.Word("uses") || p.Word("provides") || p.Word("with"):
				namesTypes = true
			case p.Eat(";"):
				namesTypes = false
			case namesTypes && p.Tok.Kind == token.Word:
				p.typ()
			default:
				p.Explain(p.Next())
			}
		})
	})
}

// unnamedClass reads members that stand outside any class. The file gives its name to the class that holds them.
func (p *parser) unnamedClass() {
	if p.Classes != nil && p.typeEnd(p.I) < 0 {
		return
	}
	h := p.Begin()
	h.Meta.Kind = "class"
	name := strings.TrimSuffix(p.File.Path[strings.LastIndexByte(p.File.Path, '/')+1:], ".java")
	b := p.OpenClass(h, &token.Token{Text: name, At: p.Tok.At}, 0, false)
	p.Out.Explained = p.Out.Explained[:len(p.Out.Explained)-min(1, len(name))] // the word there is not its name
	p.SignAs(b.Declared, "class "+name)
	p.Scope = b.Scope()
	p.Each(p.member)
	p.CloseClass(b)
}
