package gherkin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

// definitionsIndex lists two words for each step that a file defines: a regular expression, and the key of its code.
const definitionsIndex = "step definitions"

// definition matches how Cucumber, behave, pytest-bdd, godog and their like bind a step: a keyword, and then its pattern.
var definition = text.Pattern(
	`(?m)(?:^\s*(?:Given|When|Then|And|But|defineStep)|[@\[.](?:Given|When|Then|And|But|Step|StepDefinition)|` +
		`(?:@|#\[)(?:\w+\.)?(?:given|when|then|step))\s*\(?\s*((?:[\w.]+\(|\w+ *= *)?\s*[ru@]?#?)` +
		`("(?:[^"\\\n]|\\.|"")*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`\n]*`" + `|/(?:[^/\\\n]|\\.)+/)(?:\)?,\s*(?:\w+\.)?(\w+)\s*\))?`,
)

// Annotate finds the definitions of steps in a source file.
func (parser) Annotate(file *parsers.File, out *parsers.Output) {
	if len(out.Entities) == 0 || out.Entities[0].Type != kb.Module || !mayDefine(file) {
		return
	}
	for _, m := range definition().FindAllStringSubmatchIndex(file.Text, -1) {
		isComment := slices.ContainsFunc(out.Comments, func(c parsers.Span) bool { return c.Start <= m[4] && m[4] < c.End })
		expression := expressionOf(file.Text[m[2]:m[3]], file.Text[m[4]:m[5]])
		if _, err := regexp.Compile(expression); err != nil || isComment {
			continue
		}
		function := ""
		if m[6] >= 0 {
			function = file.Text[m[6]:m[7]]
		}
		code := codeOf(out.Entities, m[4], function)
		wordlist.Provide(out, definitionsIndex, expression, code.Key)
		out.Enter(code.Key, "a scenario may run it as a step")
	}
}

// mayDefine spares nearly all files the search, by the words that their paths or their imports have.
func mayDefine(file *parsers.File) bool {
	const head = 2000
	if strings.HasSuffix(file.Path, ".feature") {
		return false
	}
	start := strings.ToLower(file.Text[:min(len(file.Text), head)])
	for line := range strings.Lines(strings.ToLower(file.Path) + "\n" + start) {
		hasSign := func(sign string) bool { return strings.Contains(line, sign) }
		isComment := strings.HasPrefix(strings.TrimSpace(line), "//") || strings.HasPrefix(strings.TrimSpace(line), "*")
		if !isComment && slices.ContainsFunc(signs, hasSign) {
			return true
		}
	}
	return false
}

var signs = []string{"step", "cucumber", "behave", "bdd", "godog", "specflow", "reqnroll"}

// codeOf returns the function that a definition names, or else the innermost entity around it.
func codeOf(entities []*parsers.Entity, at int, function string) *parsers.Entity {
	innermost := entities[0]
	for _, e := range entities {
		span := e.Spans[0]
		switch {
		case e.Type == kb.Symbol && function != "" && e.Name == function:
			return e
		case span.Start <= at && at < span.End && span.Start >= innermost.Spans[0].Start:
			innermost = e
		}
	}
	return innermost
}

var (
	looksLikeRegex = text.Pattern(`^\^|\$$|\((?:\?|\.[*+]|\[\^|\\[dwsS])`)
	// part is a piece of a Cucumber expression: a parameter, optional text, alternatives, an escape, or anything else.
	part = text.Pattern(`\{[^{}]*\}|\([^()]*\)|\pL+(?:/\pL+)+|\\.|\pL+|.`)
)

// expressionOf turns the literal of a definition into a regular expression. before is what leads the literal, such as r.
func expressionOf(before, literal string) string {
	pattern := literal[1 : len(literal)-1]
	isRaw := literal[0] == '/' || literal[0] == '`' || strings.HasSuffix(strings.TrimSuffix(before, "#"), "r") ||
		strings.HasSuffix(before, "@")
	if !isRaw {
		pattern = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(pattern)
	}
	if literal[0] == '/' || looksLikeRegex().MatchString(pattern) {
		return strings.NewReplacer(`""`, `"`, "(?<", "(?P<").Replace(pattern)
	}
	return "^" + part().ReplaceAllStringFunc(pattern, partAsRegex) + "$"
}

func partAsRegex(part string) string {
	switch {
	case part == "{int}" || strings.HasSuffix(part, ":d}"):
		return `-?\d+`
	case part == "{float}" || part == "{double}":
		return `-?[\d.,]+`
	case part == "{word}":
		return `\S+`
	case part == "{string}":
		return `(?:".*"|'.*')`
	case len(part) > 1 && part[0] == '{':
		return `.*`
	case len(part) > 1 && part[0] == '(': // optional to Cucumber, and plain text to the others
		return "(?:" + regexp.QuoteMeta(part[1:len(part)-1]) + "|" + regexp.QuoteMeta(part) + ")?"
	case len(part) > 1 && part[0] == '\\':
		return regexp.QuoteMeta(part[1:])
	case len(part) > 1 && strings.Contains(part, "/"):
		return "(?:" + strings.ReplaceAll(part, "/", "|") + "|" + part + ")"
	}
	return regexp.QuoteMeta(part)
}
