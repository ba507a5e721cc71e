// Package python indexes Python: projects, modules, their symbols, their tests, and the
// relations between them. It never runs an interpreter, and never reads what is installed.
package python

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/link"
)

type moduleParser struct{}

// New returns the parser of modules, symbols and tests. It is also the parsers.Resolver of the language.
func New() parsers.Parser { return moduleParser{} }

func (moduleParser) Name() string     { return "python-module" }
func (moduleParser) Priority() int    { return 90 }
func (moduleParser) Language() string { return ir.Language }

func (moduleParser) CanHandle(path string) bool {
	return strings.HasSuffix(path, ".py") || strings.HasSuffix(path, ".pyi")
}

func (moduleParser) Extract(file *parsers.File, out *parsers.Output) error {
	return extract.File(file, out)
}

func (moduleParser) Link(path string, references []byte, host parsers.Host, out *parsers.Links) error {
	return link.File(path, references, host, out)
}
