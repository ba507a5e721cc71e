// Package reader is the state of a parser that declares entities and records uses as it goes, with no syntax tree.
// That suits a language in which a local is declared before its use. The package knows no grammar.
package reader

import (
	"cmp"
	"sync"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Reader reads one file.
type Reader struct {
	token.Cursor
	File *parsers.File
	Out  *parsers.Output
	Refs term.References
	// User is the entity whose code is being read. It has the same index in Refs.Users and in Out.Entities.
	User int
	// Values and Types hold the local names.
	Values, Types Locals
	// Constants holds the strings that have been declared, by name.
	Constants map[string]string
	// Plain takes the markup out of a doc comment. It may be nil.
	Plain func(doc string) string

	scanner    *token.Scanner
	terms      term.Interner
	users      map[string]int
	assertions *declare.Assertions
}

// rooms keeps the memory of tokens from one file to the next.
var rooms = sync.Pool{New: func() any { return new([]token.Token) }}

// New scans a file and declares its module. Start must follow.
func New(file *parsers.File, out *parsers.Output, dialect *token.Dialect) *Reader {
	s := token.Scan(file.Text, dialect, *rooms.Get().(*[]token.Token))
	r := &Reader{File: file, Out: out, scanner: s, users: map[string]int{}, Constants: map[string]string{}}
	out.Program = true
	out.Comments, out.Strings = s.Comments, s.Strings
	out.Prose = s.Prose
	out.Explained = make([]int, 0, len(s.Tokens)/3)
	r.Refs.Uses = make([]term.Use, 0, len(s.Tokens)/4)
	for i := range s.Tokens {
		if s.Tokens[i].Kind == token.Keyword {
			r.Explain(&s.Tokens[i])
		}
	}
	r.add(declare.Module(file, declare.ModuleMeta{}), false)
	return r
}

// Scanned returns the tokens of the file, not yet paired.
func (r *Reader) Scanned() []token.Token { return r.scanner.Tokens }

// Start puts the cursor before some tokens of the file.
func (r *Reader) Start(tokens []token.Token) {
	paired, fault := token.Pair(tokens, r.File.Text)
	first := cmp.Or(r.Fault, fault)
	r.Cursor = token.NewCursor(paired)
	r.Fault = first
}

// Module returns the entity of the file.
func (r *Reader) Module() *parsers.Entity { return r.Out.Entities[term.Module] }

// Finish describes the module, and stores the references under the language. The tokens are of no use after it.
func (r *Reader) Finish(meta declare.ModuleMeta, language string) {
	if fault := cmp.Or(r.scanner.Fault, r.Fault); fault.Message != "" {
		r.Out.Partial = declare.Partial(r.File, fault.At, fault.Message)
	}
	module := r.Module()
	meta.Apply(module)
	var exported []string
	for _, e := range r.Out.Entities {
		if e.Parent == module.Key && e.Traits.Has(kb.Exported) {
			exported = append(exported, e.Name)
		}
	}
	module.Summary = cmp.Or(module.Summary, declare.ExportSummary(exported), r.File.Path)
	r.Out.SetReferences(language, new(term.Encoder).References(&r.Refs))
	r.Release()
}

// Release gives up the tokens.
func (r *Reader) Release() {
	room := r.scanner.Tokens
	clear(room)
	rooms.Put(&room)
}

// Explain says that a word is no use of an entity.
func (r *Reader) Explain(word *token.Token) {
	if word.Text != "" && word.At != term.NoWord {
		r.Out.Explained = append(r.Out.Explained, word.At)
	}
}

// Word moves on if the current token is a word that is a keyword in this place.
func (r *Reader) Word(text string) bool {
	if !r.Is(text) {
		return false
	}
	r.Explain(r.Next())
	return true
}

// Use records what a word refers to. The result may be adjusted until the next one is added.
func (r *Reader) Use(t *term.Term, word *token.Token, via kb.Via) *term.Use {
	if word.Text == "" {
		return &term.Use{}
	}
	use := term.Use{Term: t, Name: word.Text, User: r.User, Line: r.File.Line(word.At), At: word.At, Via: via}
	r.Refs.Uses = append(r.Refs.Uses, use)
	return &r.Refs.Uses[len(r.Refs.Uses)-1]
}

// Imply records a use at an offset where no word names it.
func (r *Reader) Imply(t *term.Term, name string, at int, via kb.Via) *term.Use {
	use := r.Use(t, &token.Token{Text: name, At: at}, via)
	use.At = term.NoWord
	return use
}

// Import records that the file imports something.
func (r *Reader) Import(t *term.Term, written string, at int) {
	use := term.Use{Term: t, Name: written, Line: r.File.Line(at), At: term.NoWord, Via: kb.ViaImport}
	r.Refs.Imports = append(r.Refs.Imports, use)
}

// Make returns a term. Equal ones are mostly the same, and so are stored and evaluated once.
func (r *Reader) Make(op term.Op, name, text string, kids ...*term.Term) *term.Term {
	if t := r.terms.Make(op, name, text, kids...); t != nil {
		return t
	}
	return &term.Term{Op: op, Name: name, Text: text, Kids: append([]*term.Term{}, kids...)}
}

// Bind declares a local value, or does nothing if the name is missing.
func (r *Reader) Bind(name *token.Token, value *term.Term) {
	if name.Text != "" {
		r.Explain(name)
		r.Values.Bind(name.Text, value)
	}
}

// Scoped reads something whose locals end with it.
func (r *Reader) Scoped(read func()) {
	values, types := r.Values.Mark(), r.Types.Mark()
	read()
	r.Values.Unwind(values)
	r.Types.Unwind(types)
}

// Code returns the source from a token up to the current one, on one line.
func (r *Reader) Code(from, limit int) string {
	return declare.Code(r.File.Text, r.Out.Comments, r.SpanFrom(from), limit)
}

// SpanFrom returns the span from a token up to the current one.
func (r *Reader) SpanFrom(from int) parsers.Span {
	start := r.At(from).At
	return parsers.Span{Start: start, End: min(max(start, r.LastEnd()), len(r.File.Text))}
}

// Between returns the tokens inside the brackets that a token opens. There are none if it opens nothing.
func (r *Reader) Between(i int) []token.Token {
	if r.At(i).Kind != token.Open {
		return nil
	}
	return r.Tokens[i+1 : i+int(r.Tokens[i].Pair)]
}
