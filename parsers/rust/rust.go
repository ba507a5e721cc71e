// Package rust indexes Rust: the packages of Cargo, modules, items and tests, and the relations between them.
// It needs no toolchain, runs no build script or macro, and reads no crate from outside the workspace.
package rust

import (
	"slices"
	"sync"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/link"
)

var language = &link.Language{
	Projects: projects,
	Library: sync.OnceValue(func() *link.Library {
		module, _ := extract.Sketch(frameworks.RustSketch) // a test holds that it has no fault
		return link.NewLibrary(module)
	}),
}

// New returns the parser of .rs files. It is also the parsers.Resolver of the language.
func New() parsers.Parser {
	return reader.Parser{
		Signatures: reader.Signatures{Dialect: extract.Tokens, Parameter: parameter, Result: result},
		ParserName: "rust-source", Of: ir.Language, Extension: ".rs",
		Read: extract.File, Resolve: language.File,
	}
}

func indexOf(tokens []token.Token, text string) int {
	return slices.IndexFunc(tokens, func(t token.Token) bool { return t.Text == text })
}

func parameter(source string, tokens []token.Token) (p kb.Parameter, ok bool) {
	colon := 0
	for colon < len(tokens) && tokens[colon].Text != ":" {
		colon += int(tokens[colon].Pair) + 1
	}
	if indexOf(tokens[:colon], "self") >= 0 {
		return p, true
	}
	if colon == 0 || colon >= len(tokens)-1 {
		return p, false
	}
	p.Type = reader.Text(source, tokens[colon+1:])
	if last := tokens[colon-1]; last.Kind == token.Word {
		p.Name = last.Text
	}
	p.Pattern = p.Name == ""
	return p, true
}

func result(source string, _, after []token.Token) string {
	if where := indexOf(after, "where"); where >= 0 {
		after = after[:where]
	}
	return reader.Text(source, after[min(1, len(after)):])
}
