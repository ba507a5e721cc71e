// Package markup finds the code in files that are no scripts: the bindings of Angular's templates,
// and the imports of HTML and MDX. It never learns whether a file is really a template.
package markup

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// Template is what an Angular template, or a part of one, has.
type Template struct {
	// Uses need a User and a Line.
	Uses []term.Use
	// Code has the expressions without their strings, and the names of bound attributes.
	Code []parsers.Span

	source string
	host   *term.Term
	// locals holds the names that the template binds anywhere.
	locals map[string]bool
}

var (
	// binding matches a comment, an interpolation, a bound attribute, the beginning of a block, or a declaration.
	binding = text.Pattern(`(?s)<!--.*?-->|\{\{(.*?)\}\}|\s([\[(*][^\s=<>"']+)\s*=\s*(?:"([^"]*)"|'([^']*)')` +
		`|@(?:if|else if|for|switch|case|defer)\s*\(([^{]*(?:\{[^{}<]*\}[^{<]*)*?)\)\s*\{|@let\s+\w+\s*=([^;]*);|\{\s*([\w.]+),\s*(?:plural|select)`)
	local = text.Pattern(`(?:\s#|\slet-|\blet\s+|\bas\s+|@for\s*\(\s*)([\w$]+)|,\s*([\w$]+)\s*=\s*\$`)
	token = text.Pattern(`[\pL_$][\pL\pN_$]*|"[^"]*"|'[^']*'|\d[\w.]*|[?!]?\.|\|\||\S`)
)

// NewTemplate begins a template in a file. host is the type of its component.
func NewTemplate(source string, host *term.Term) *Template {
	return &Template{source: source, host: host, locals: map[string]bool{}}
}

// Read finds the bindings in a span of markup.
func (t *Template) Read(span parsers.Span) {
	markup := t.source[span.Start:span.End]
	bindings := binding().FindAllStringSubmatchIndex(markup, -1)
	if bindings == nil {
		return
	}
	for _, m := range local().FindAllStringSubmatch(markup, -1) {
		t.locals[m[1]+m[2]] = true
	}
	for _, m := range bindings {
		const attributeName = 2
		for group := 1; 2*group < len(m); group++ {
			part := parsers.Span{Start: span.Start + m[2*group], End: span.Start + m[2*group+1]}
			if m[2*group] >= 0 && group == attributeName {
				t.Code = append(t.Code, part)
			} else if m[2*group] >= 0 {
				t.Expression(part)
			}
		}
	}
}

// Expression finds the chains of names in an expression, such as user()?.address.city.
func (t *Template) Expression(span parsers.Span) {
	source := t.source[span.Start:span.End]
	unknown := term.New(ir.Unknown)
	value, previous := unknown, ""
	var callees []*term.Term // of the brackets that are open
	for _, at := range token().FindAllStringIndex(source, -1) {
		word, rest := source[at[0]:at[1]], strings.TrimSpace(source[at[1]:])
		isName := word[0] == '_' || word[0] == '$' || word[0] >= 'A' && !strings.ContainsRune("[\\]^`{|}~", rune(word[0]))
		if isName {
			t.Code = append(t.Code, parsers.Span{Start: span.Start + at[0], End: span.Start + at[1]})
		}
		isKey := strings.HasPrefix(rest, ":") && (previous == "{" || previous == "," || previous == ";")
		switch {
		case isName && strings.HasSuffix(previous, "."):
			value = t.use(value, word, span.Start+at[0], rest, 0)
		case word == "this":
			value = t.host
		case isName && !isKey && previous != "|" && !t.locals[word]:
			flags := term.UseFlags(0)
			if frameworks.IsAngularKeyword(word) {
				flags = ir.Named | term.Tentative
			}
			value = t.use(t.host, word, span.Start+at[0], rest, flags)
		case word == "(":
			callees = append(callees, value)
			value = unknown
		case word == ")" && len(callees) > 0:
			value = term.New(ir.Call, callees[len(callees)-1], term.New(ir.List))
			callees = callees[:len(callees)-1]
		case !strings.HasSuffix(word, "."):
			value = unknown
		}
		previous = word
	}
}

func (t *Template) use(receiver *term.Term, name string, at int, rest string, flags term.UseFlags) *term.Term {
	use := term.Use{Term: term.New(ir.Member, receiver), Name: name, At: at, Via: kb.ViaUse, Flags: flags}
	use.Term.Name = name
	if strings.HasPrefix(rest, "(") {
		use.Via = kb.ViaCall
	}
	t.Uses = append(t.Uses, use)
	return use.Term
}
