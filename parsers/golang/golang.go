// Package golang indexes Go: modules, files, their declarations and tests, and the
// relations between them. It never runs the go tool, and never reads a module cache
// or the standard library's sources.
package golang

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/link"
)

type sourceParser struct{}

// New returns the parser of .go files. It is also the parsers.Resolver of the language.
func New() parsers.Parser { return sourceParser{} }

func (sourceParser) Name() string               { return "go-source" }
func (sourceParser) Priority() int              { return 90 }
func (sourceParser) Language() string           { return ir.Language }
func (sourceParser) CanHandle(path string) bool { return strings.HasSuffix(path, ".go") }

func (sourceParser) Extract(file *parsers.File, out *parsers.Output) error {
	extract.File(file, out)
	return nil
}

func (sourceParser) Link(path string, references []byte, host parsers.Host, out *parsers.Links) error {
	out.Container = container(host, path)
	return link.File(path, references, host, out)
}
