// Package java indexes Java: the projects of Maven and Gradle, classes, members and tests, and the relations
// between them. It needs no JDK, runs no build, and reads no jar.
package java

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/link"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/java/internal/extract"
)

var language = &link.Language{
	Dialect: extract.Language, Projects: projects, SourceSet: sourceSet, Sequences: []string{"$Array", "Iterable"},
	Library: sync.OnceValue(func() *link.Library {
		classes, _ := extract.Sketch(frameworks.JavaSketch) // a test holds that it has no fault
		return link.NewLibrary(classes)
	}),
}

// sourceSet returns the folder such as src/main or src/test that holds a file, or nothing.
func sourceSet(file string) string {
	names := strings.Split(path.Dir(file), "/")
	if i := slices.Index(names, "src"); i >= 0 && i+1 < len(names) {
		return path.Join(names[:i+2]...)
	}
	return ""
}

// New returns the parser of .java files. It is also the parsers.Resolver of the language.
func New() parsers.Parser {
	return reader.Parser{
		Signatures: reader.Signatures{Dialect: extract.Tokens, Parameter: parameter, Result: reader.TypeBefore},
		ParserName: "java-source", Of: string(extract.Language), Extension: ".java",
		Read: extract.File, Resolve: language.File,
	}
}

func parameter(source string, tokens []token.Token) (kb.Parameter, bool) {
	for len(tokens) > 2 && (tokens[0].Text == "@" || tokens[0].Text == "final" || tokens[0].Text == "(") {
		if tokens[0].Text == "@" {
			tokens = tokens[1:]
		}
		tokens = tokens[tokens[0].Pair+1:]
	}
	if len(tokens) < 2 {
		return kb.Parameter{}, false
	}
	name := tokens[len(tokens)-1]
	written := reader.Text(source, tokens[:len(tokens)-1])
	isRest := strings.HasSuffix(written, "...")
	return kb.Parameter{Name: name.Text, Type: written, Optional: isRest, Rest: isRest}, name.Kind == token.Word
}
