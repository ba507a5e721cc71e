package reader

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
)

// Parser is the parser and the resolver of a language's source files.
type Parser struct {
	Signatures
	// ParserName is its key in the configuration, and Of the language under which it stores references.
	ParserName, Of string
	Extension      string
	Read           func(*parsers.File, *parsers.Output)
	Resolve        func(file string, references []byte, host parsers.Host, out *parsers.Links) error
}

func (p Parser) Name() string                 { return p.ParserName }
func (Parser) Priority() int                  { return 90 }
func (p Parser) Language() string             { return p.Of }
func (p Parser) CanHandle(file string) bool   { return strings.HasSuffix(file, p.Extension) }
func (Parser) Comment(_, words string) string { return "// " + words }

func (p Parser) Extract(file *parsers.File, out *parsers.Output) error {
	p.Read(file, out)
	return nil
}

func (p Parser) Link(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	return p.Resolve(file, references, host, out)
}
