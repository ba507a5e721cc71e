// Package gherkin reads feature files. Each scenario is both a rule and the test of that rule,
// and its steps lead to the code that defines them, in any language. It never runs a step.
package gherkin

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"
)

const parserName = "gherkin"

type parser struct{}

// New returns the parser, which is also its own resolver. It adds to the module that plain-source makes.
func New() parsers.Parser { return parser{} }

func (parser) Name() string               { return parserName }
func (parser) Language() string           { return parserName }
func (parser) Priority() int              { return 10 }
func (parser) CanHandle(file string) bool { return strings.HasSuffix(file, ".feature") }

// scenario is what linking needs of one.
type scenario struct {
	Test, Rule string
	Line       int
	Steps      []step
	Tags       []string
}

// step is one as it is run, with the values of an example filled in.
type step struct {
	Text string
	Line int
}

// feature is one file while it is read.
type feature struct {
	file *parsers.File
	out  *parsers.Output
	spec *parsers.Entity
	// starts has the offset of each line, from 1.
	starts    []int
	stepLines map[string]int
	taken     map[string]int
	// scenarios has them by their ids in the syntax tree, and inOrder as they are written.
	scenarios map[string]*scenario
	inOrder   []*scenario
}

func (parser) Extract(file *parsers.File, out *parsers.Output) error {
	ids := &messages.Incrementing{}
	document, err := gherkin.ParseGherkinDocument(strings.NewReader(file.Text), ids.NewId)
	if err != nil {
		out.Partial, out.Kind = firstError(err), kb.SourceSpec
		return nil //nolint:nilerr // the file is still a module
	}
	if document.Feature == nil {
		return nil
	}
	f := &feature{
		file: file, out: out, starts: []int{0, 0},
		stepLines: map[string]int{}, taken: map[string]int{}, scenarios: map[string]*scenario{},
	}
	for line := range strings.Lines(file.Text) {
		f.starts = append(f.starts, f.starts[len(f.starts)-1]+len(line))
	}
	f.spec = ruleindex.Spec(file, out, kb.KindFeature, ruleindex.PathID(file.Path), document.Feature.Name)
	for _, child := range document.Feature.Children {
		f.add(child.Background, child.Scenario)
		if child.Rule != nil {
			for _, inner := range child.Rule.Children {
				f.add(inner.Background, inner.Scenario)
			}
		}
	}
	for _, run := range gherkin.Pickles(*document, file.Path, ids.NewId) {
		s := f.scenarios[run.AstNodeIds[0]]
		for _, st := range run.Steps {
			s.Steps = append(s.Steps, step{Text: st.Text, Line: f.stepLines[st.AstNodeIds[0]]})
		}
		for _, tag := range run.Tags {
			s.Tags = append(s.Tags, strings.TrimPrefix(tag.Name, "@"))
		}
	}
	data, err := json.Marshal(f.inOrder)
	out.SetReferences(parserName, data)
	return err
}

var errorPlace = text.Pattern(`\((\d+):\d+\)`)

func firstError(err error) string {
	line := "1"
	if m := errorPlace().FindStringSubmatch(err.Error()); m != nil {
		line = m[1]
	}
	return "line " + line + ": this is not Gherkin, so the file's scenarios are not read"
}

func (f *feature) add(background *messages.Background, s *messages.Scenario) {
	if background != nil {
		f.wordsOf(background.Steps)
	}
	if s == nil {
		return
	}
	words, last := f.wordsOf(s.Steps)
	for _, examples := range s.Examples {
		for _, row := range examples.TableBody {
			words += " " + f.line(row.Location)
			last = max(last, int(row.Location.Line))
		}
	}
	first := int(s.Location.Line)
	span := parsers.Span{Start: f.starts[first], End: f.starts[min(max(first, last)+1, len(f.starts)-1)]}
	id := declare.TestSlug(s.Name)
	f.taken[id]++
	if f.taken[id] > 1 {
		id += "." + strconv.Itoa(f.taken[id]) // no slug has a dot
	}
	rule := ruleindex.Rule{Kind: kb.KindScenario, ID: id, Title: s.Name, Text: words, Span: span}.Declare(f.out, f.spec)
	test := &parsers.Entity{
		Key: kb.TestKey(f.file.Path, id), Type: kb.Test, Name: text.Flatten(s.Name), Parent: kb.ModuleKey(f.file.Path),
		Summary: rule.Summary, Spans: []parsers.Span{span},
	}
	declare.TestMeta{Kind: declare.Case}.Apply(test)
	f.out.Entities = append(f.out.Entities, test)
	f.scenarios[s.Id] = &scenario{Test: test.Key, Rule: rule.Key, Line: first}
	f.inOrder = append(f.inOrder, f.scenarios[s.Id])
}

func (f *feature) line(at *messages.Location) string {
	return f.file.Text[f.starts[at.Line]:f.starts[at.Line+1]]
}

// wordsOf also notes the lines of the steps, and returns the last line that they take.
func (f *feature) wordsOf(steps []*messages.Step) (words string, last int) {
	var out strings.Builder
	for _, s := range steps {
		last = int(s.Location.Line)
		f.stepLines[s.Id] = last
		fmt.Fprint(&out, s.Keyword, s.Text, " ")
		if s.DocString != nil {
			out.WriteString(s.DocString.Content + " ")
			last = int(s.DocString.Location.Line) + strings.Count(s.DocString.Content, "\n") + 1
		}
		if s.DataTable != nil {
			for _, row := range s.DataTable.Rows {
				out.WriteString(f.line(row.Location))
				last = int(row.Location.Line)
			}
		}
	}
	return out.String(), last
}
