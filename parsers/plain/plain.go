// Package plain makes a module of a source file in any language that has no parser of its own, so that search finds
// it and its spec tags count. It finds comments and strings, and nothing else. It never reads data or settings files,
// which may hold secrets.
package plain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/packagejson"
)

const parserName = "plain-source"

type parser struct{}

// New returns the parser, which is also its own resolver.
func New() parsers.Parser { return parser{} }

func (parser) Name() string     { return parserName }
func (parser) Language() string { return parserName }
func (parser) Priority() int    { return 20 }

// secretive matches the names of scripts that are, as a rule, lists of secrets.
var secretive = text.Pattern(`(?i)(^|[._-])(secrets?|credentials?|passwords?|env|envrc)([._-]|$)`)

func (parser) CanHandle(file string) bool {
	l, ok := languageOf(file)
	if name := strings.ToLower(path.Base(file)); strings.HasSuffix(name, ".sql") &&
		strings.ContainsAny(name, "_-") { // reset_password.sql is a query
		return ok && !strings.Contains(name, "secrets") && !strings.Contains(name, "credentials") &&
			!strings.Contains(name, "passwords")
	}
	return ok && (!l.script || !secretive().MatchString(path.Base(file)))
}

// withBareValues lists the languages, beside the scripts, in which a value needs no quotes.
var withBareValues = []string{"make", "cmake", "docker", "tcl", "gherkin", "html", "plantuml", "css", "scss", "less"}

func (parser) Extract(file *parsers.File, out *parsers.Output) error {
	const longestLines = 1000
	if len(file.Text) > 5*longestLines && len(file.Text) > longestLines*(strings.Count(file.Text, "\n")+1) {
		return &parsers.SkipError{Reason: "minified, or data"}
	}
	l, _ := languageOf(file.Path)
	out.Program = !l.script && !slices.Contains(withBareValues, l.name)
	out.Comments, out.Strings = l.scan(file.Text)
	out.Provides = append(out.Provides, frameworks.UnreadTypes(file.Path, file.Text)...)
	Module(file, out, l.name)
	return nil
}

// Module adds the module of a file that has no other entity yet. Its summary is its first comment that is no licence.
func Module(file *parsers.File, out *parsers.Output, language string) {
	if frameworks.IsTestPath(file.Path) {
		out.Kind = kb.SourceTest
	}
	e := declare.Module(file, declare.ModuleMeta{Language: language, UsesUnknown: language != "gherkin"})
	lead, at := leadingComment(file, out.Comments)
	if lead != "" {
		e.Facts = []parsers.Fact{declare.DocFact("module", lead, at)}
	}
	e.Summary = cmp.Or(lead, file.Path)
	out.Entities = append(out.Entities, e)
	out.SetReferences(parserName, []byte{})
}

var (
	commentFrame = text.Pattern(`(?m)^\s*(?:/\*+|\*+/?|//+!?|#+|--+|;+|%+|<!--|\(\*)|(?:\*/|-->|\*\))\s*$`)
	notASummary  = text.Pattern(`(?i)^[!@[]|copyright|licen[sc]e|shellcheck|-\*-|frozen_string_literal`)
)

func leadingComment(file *parsers.File, comments []parsers.Span) (string, parsers.Span) {
	const firstLines = 60
	for i := 0; i < len(comments) && file.Line(comments[i].Start) <= firstLines; i++ {
		block := comments[i]
		for !strings.HasPrefix(file.Text[block.Start:], "#!") && i+1 < len(comments) && comments[i+1].Start == block.End+1 {
			i++
			block.End = comments[i].End
		}
		words := text.Flatten(commentFrame().ReplaceAllString(file.Text[block.Start:block.End], ""))
		if words != "" && !notASummary().MatchString(words) {
			return text.Clip(words, 300), block
		}
	}
	return "", parsers.Span{}
}

func (parser) Link(file string, _ []byte, host parsers.Host, out *parsers.Links) error {
	out.Container = packagejson.Container(host, file)
	return nil
}
