// Package csharp indexes C#: projects, types, members and tests, and the relations between them.
// It needs no SDK, runs no build, and reads no package.
package csharp

import (
	"slices"
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/csharp/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/link"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

var language = &link.Language{
	Dialect: extract.Language, Projects: projects, Globals: globalUsings,
	Sequences:        []string{"IEnumerable`1", "IAsyncEnumerable`1", "Span`1", "ReadOnlySpan`1"},
	MethodsAreValues: true, HasExtensions: true, ImportsImplicitly: true,
	Library: sync.OnceValue(func() *link.Library {
		classes, _ := extract.Sketch(frameworks.CSharpSketch) // a test holds that it has no fault
		return link.NewLibrary(classes)
	}),
}

// New returns the parser of .cs files. It is also the parsers.Resolver of the language.
func New() parsers.Parser {
	return reader.Parser{
		Signatures: reader.Signatures{Dialect: extract.Tokens, Parameter: parameter, Result: reader.TypeBefore},
		ParserName: "csharp-source", Of: string(extract.Language), Extension: ".cs",
		Read: extract.File, Resolve: language.File,
	}
}

func parameter(source string, tokens []token.Token) (p kb.Parameter, ok bool) {
	for len(tokens) > 0 && tokens[0].Text == "[" {
		tokens = tokens[tokens[0].Pair+1:]
	}
	if i := slices.IndexFunc(tokens, func(t token.Token) bool { return t.Text == "=" }); i >= 0 {
		p.Default, p.Optional = reader.Text(source, tokens[i+1:]), true
		tokens = tokens[:i]
	}
	if len(tokens) < 2 || tokens[len(tokens)-1].Kind != token.Word {
		return p, false
	}
	if tokens[0].Text == "this" {
		return kb.Parameter{}, true
	}
	p.Name = tokens[len(tokens)-1].Text
	p.Type, p.Rest = strings.CutPrefix(reader.Text(source, tokens[:len(tokens)-1]), "params ")
	p.Optional = p.Optional || p.Rest
	return p, true
}
