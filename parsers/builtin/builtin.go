// Package builtin registers the parsers that ship in the binary. A new parser needs one line here.
package builtin

import (
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/csharp"
	"github.com/bunner-kb/bunner-kb/parsers/doorstop"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/gherkin"
	"github.com/bunner-kb/bunner-kb/parsers/golang"
	"github.com/bunner-kb/bunner-kb/parsers/java"
	"github.com/bunner-kb/bunner-kb/parsers/markdown"
	"github.com/bunner-kb/bunner-kb/parsers/openapi"
	"github.com/bunner-kb/bunner-kb/parsers/packagejson"
	"github.com/bunner-kb/bunner-kb/parsers/plain"
	"github.com/bunner-kb/bunner-kb/parsers/python"
	"github.com/bunner-kb/bunner-kb/parsers/rust"
	"github.com/bunner-kb/bunner-kb/parsers/sql"
	"github.com/bunner-kb/bunner-kb/parsers/template"
	"github.com/bunner-kb/bunner-kb/parsers/typescript"
)

// Registry returns every built-in parser.
func Registry() *parsers.Registry {
	return parsers.NewRegistry(frameworks.Conventions{},
		packagejson.New(),
		typescript.NewConfigs(),
		typescript.New(),
		typescript.NewTests(),
		typescript.NewMarkup(),
		typescript.NewPrisma(),
		golang.NewModules(),
		golang.New(),
		python.NewProjects(),
		python.New(),
		java.NewProjects(),
		java.New(),
		csharp.NewProjects(),
		csharp.New(),
		rust.NewProjects(),
		rust.New(),
		markdown.NewDocuments(),
		markdown.NewSpecs(),
		openapi.New(),
		doorstop.New(),
		plain.New(),
		gherkin.New(),
		template.New(),
		sql.New(),
	)
}

// ConfigNames returns the names that a configuration may use under "parsers".
func ConfigNames() []string { return Registry().Names() }
