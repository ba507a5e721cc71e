// Package typescript indexes TypeScript and JavaScript: modules, their symbols,
// their tests, and the relations between them. It never runs a compiler, and
// never reads node_modules.
package typescript

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/link"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

const moduleParserName = "typescript-module"

type moduleParser struct{}

// New returns the parser of modules and symbols. It is also the parsers.Resolver of the language.
func New() parsers.Parser { return moduleParser{} }

func (moduleParser) Name() string     { return moduleParserName }
func (moduleParser) Priority() int    { return 90 }
func (moduleParser) Language() string { return ir.Language }

func (moduleParser) CanHandle(path string) bool {
	_, ok := syntax.DialectOf(path)
	return ok
}

func (moduleParser) Extract(file *parsers.File, out *parsers.Output) error {
	result, err := extracted(file)
	if err != nil {
		return err
	}
	out.Entities = append(out.Entities, result.Symbols...)
	if !file.HandledBy(testParserName) { // those of a source file that has its own
		out.Entities = append(out.Entities, result.Tests...)
	}
	out.Provides = append(out.Provides, result.Provides...)
	out.Wiring = result.Wiring
	out.Program = true
	out.Partial = result.Partial
	out.Comments = result.Comments
	out.Strings = result.Strings
	out.Prose = result.Prose
	out.Explained = result.Explained
	for name, entry := range result.Interface {
		out.SetEntry(name, entry)
	}
	out.SetReferences(ir.Language, result.References)
	return nil
}

func (moduleParser) Link(path string, references []byte, host parsers.Host, out *parsers.Links) error {
	err := link.File(path, references, host, out)
	redirectToSchemas(host, out)
	return err
}

// extracted parses and walks a file once for both parsers: which test a use
// belongs to, and whether "describe" is a local, are known in the same pass.
func extracted(file *parsers.File) (*extract.Result, error) {
	type outcome struct {
		result *extract.Result
		err    error
	}
	o, _ := file.Shared(ir.Language, func() any {
		result, err := extract.File(file, file.HandledBy(testParserName) || strings.Contains(file.Text, frameworks.JSInSourceTests))
		return outcome{result: result, err: err}
	}).(outcome)
	return o.result, o.err
}
