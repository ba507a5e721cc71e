// Package template reads the templates of Django, Jinja and Go, whose code stands between {{ }} and {% %}.
// It finds the templates that one includes and the names that it may use. It never learns what a name stands for,
// since that depends on the caller.
package template

import (
	"encoding/json"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/plain"
)

const parserName = "template"

type parser struct{}

// New returns the parser, which is also its own resolver. It adds to the module that plain-source makes.
func New() parsers.Parser { return parser{} }

func (parser) Name() string               { return parserName }
func (parser) Language() string           { return parserName }
func (parser) Priority() int              { return 10 }
func (parser) CanHandle(file string) bool { return plain.IsMarkup(file) }

// references are those of one template.
type references struct {
	// Members are the names after a dot, Templates the strings that may name one, and Libraries what it loads.
	Members, Templates, Libraries []name
}

type name struct {
	Text string
	Line int
}

var token = text.Pattern(`"[^"\n]*"|'[^'\n]*'|\.[\pL_][\pL\pN_]*`)

func (parser) Extract(file *parsers.File, out *parsers.Output) error {
	if out.Entities == nil {
		return nil
	}
	if name := frameworks.TemplateName(file.Path); name != "" {
		out.Provides = append(out.Provides, locate.ProvidedTemplate(name))
	}
	var refs references
	prose := parsers.Span{}
	for _, tag := range tags(file.Text) {
		prose.End = tag.Start
		out.Prose = append(out.Prose, prose)
		prose.Start = tag.End
		refs.read(file, tag, out)
	}
	if out.Prose == nil {
		return nil
	}
	out.Prose = append(out.Prose, parsers.Span{Start: prose.Start, End: len(file.Text)})
	out.Program = true
	data, err := json.Marshal(refs)
	out.SetReferences(parserName, data)
	return err
}

// tags returns the spans of the code in a template.
func tags(source string) (all []parsers.Span) {
	closers := map[byte]string{'{': "}}", '%': "%}"}
	for at := 0; at+1 < len(source); at++ {
		if source[at] != '{' || closers[source[at+1]] == "" {
			continue
		}
		length := strings.Index(source[at:], closers[source[at+1]])
		if length < 0 {
			delete(closers, source[at+1])
			continue
		}
		all = append(all, parsers.Span{Start: at, End: at + length + 2})
		at += length + 1
	}
	return all
}

func (r *references) read(file *parsers.File, tag parsers.Span, out *parsers.Output) {
	code := file.Text[tag.Start:tag.End]
	for _, library := range frameworks.DjangoLoadedTags(code) {
		r.Libraries = append(r.Libraries, name{Text: library, Line: file.Line(tag.Start)})
	}
	for _, at := range token().FindAllStringIndex(code, -1) {
		found := name{Text: code[at[0]+1 : at[1]], Line: file.Line(tag.Start + at[0])}
		if code[at[0]] == '.' {
			r.Members = append(r.Members, found)
			continue
		}
		out.Prose = append(out.Prose, parsers.Span{Start: tag.Start + at[0], End: tag.Start + at[1]})
		found.Text = found.Text[:len(found.Text)-1]
		if frameworks.MayNameTemplate(found.Text) {
			r.Templates = append(r.Templates, found)
		}
	}
}

func (parser) Link(file string, data []byte, host parsers.Host, out *parsers.Links) error {
	var refs references
	if err := json.Unmarshal(data, &refs); err != nil || host.Providers(locate.ProvidedComponent(file)) != nil {
		return err // the names in a component's template are resolved with that component
	}
	module := kb.ModuleKey(file)
	use := func(n name, files []string) {
		for _, used := range files {
			if host.HasEntity(kb.ModuleKey(used)) {
				out.Edges = append(out.Edges, parsers.Edge{
					Src: module, Dst: kb.ModuleKey(used), Type: kb.DependsOn, Strength: kb.Implementation, Via: kb.ViaUse,
					Name: n.Text, Line: n.Line,
				})
			}
		}
	}
	for _, n := range refs.Templates {
		use(n, locate.Templates(host, file, n.Text))
	}
	for _, n := range refs.Libraries {
		use(n, host.Providers(locate.ProvidedTags(n.Text)))
	}
	for _, n := range refs.Members {
		out.Unresolved = append(
			out.Unresolved,
			parsers.Unresolved{Src: module, Name: n.Text, Line: n.Line, Reason: kb.UnknownReceiver, Possible: true},
		)
	}
	return nil
}
