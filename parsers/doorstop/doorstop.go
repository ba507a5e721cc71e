// Package doorstop reads the items of Doorstop, which keeps each requirement in a file of YAML.
// The prefix of an item's name is its spec.
package doorstop

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

const parserName = "doorstop"

type parser struct{}

// New returns the parser, which is also its own resolver.
func New() parsers.Parser { return parser{} }

func (parser) Name() string     { return parserName }
func (parser) Language() string { return parserName }
func (parser) Priority() int    { return 60 }

var itemName = text.Pattern(`^([A-Z][A-Za-z0-9_.-]*?)[-_.]?([0-9]{2,})\.ya?ml$`)

func (parser) CanHandle(file string) bool {
	return strings.HasSuffix(file, "ml") && itemName().MatchString(path.Base(file)) && !ruleindex.IsFixture(file)
}

// link leads from an item to one that it refines.
type link struct {
	Rule, Parent string
	Line         int
}

func (parser) Extract(file *parsers.File, out *parsers.Output) error {
	if !strings.Contains(file.Text, "text:") || !strings.Contains(file.Text, "level:") {
		return &parsers.SkipError{Reason: "it is not an item of Doorstop"}
	}
	ruleindex.Module(file, out, parserName)
	top, ok := ruleindex.Top(file, out)
	if !ok {
		return nil
	}
	name := path.Base(file.Path)
	spec := ruleindex.Spec(file, out, kb.KindItems, itemName().FindStringSubmatch(name)[1], "")
	spec.Content = spec.Name // it is the same, whichever item declares it
	item := ruleindex.Rule{
		Kind: "rule", ID: strings.TrimSuffix(name, path.Ext(name)), Span: parsers.Span{End: len(file.Text)},
		Title: ruleindex.Member(top, "header").Value, Text: ruleindex.Member(top, "text").Value,
	}
	switch {
	case strings.EqualFold(ruleindex.Member(top, "active").Value, "false"):
		item.Details.Status = "retired"
	case strings.EqualFold(ruleindex.Member(top, "normative").Value, "false"):
		item.Details.Status = kb.Informative
	}
	rule := item.Declare(out, spec)
	for _, reference := range ruleindex.Member(top, "references").Content {
		if named := ruleindex.Member(reference, "path").Value; named != "" {
			ruleindex.NameFile(out, path.Clean(named), rule.Key, kb.Contract)
		}
	}
	var links []link
	for _, parent := range ruleindex.Member(top, "links").Content {
		if parent.Kind == yaml.MappingNode && len(parent.Content) > 0 { // its value is the stamp of a review
			parent = parent.Content[0]
		}
		links = append(links, link{Rule: rule.Key, Parent: parent.Value, Line: parent.Line})
	}
	data, err := json.Marshal(links)
	out.SetReferences(parserName, data)
	return err
}

func (parser) Link(file string, data []byte, host parsers.Host, out *parsers.Links) error {
	var links []link
	if err := json.Unmarshal(data, &links); err != nil {
		return fmt.Errorf("read the references of %s: %w", file, err)
	}
	for _, l := range links {
		keys := wordlist.LookUp(host, ruleindex.ID+l.Parent)
		for _, key := range keys {
			out.Edges = append(out.Edges, parsers.Edge{
				Src: l.Rule, Dst: key, Type: kb.DerivesFrom, Strength: kb.Contract, Via: kb.ViaCovers, Name: l.Parent, Line: l.Line,
			})
		}
		if keys == nil {
			out.Unresolved = append(out.Unresolved, parsers.Unresolved{
				Src: l.Rule, Name: l.Parent, Line: l.Line, Reason: "no item has this ID", Fault: kb.BrokenLink,
			})
		}
	}
	return nil
}
