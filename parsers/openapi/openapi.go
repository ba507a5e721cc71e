// Package openapi reads the description of an HTTP API, in OpenAPI 2 or 3. Each operation is a rule,
// which the routes of the workspace serve. It follows no $ref.
package openapi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/ruleindex"
)

type parser struct{}

// New returns the parser.
func New() parsers.Parser { return parser{} }

func (parser) Name() string  { return "openapi" }
func (parser) Priority() int { return 60 }

var likelyPath = text.Pattern(
	`(?i)(?:(?:^|/)[^/]*(?:open-?api|swagger)[^/]*|(?:^|[/_.-])api(?:[-_.](?:spec|docs?|v\d+))?|` +
		`(?:^|/)(?:open-?api|swagger|specs/[^/]+/contracts)/[^/]+)\.(?:ya?ml|json)$`,
)

func (parser) CanHandle(file string) bool {
	isData := strings.HasSuffix(file, ".json") || strings.HasSuffix(file, "ml")
	return isData && likelyPath().MatchString(file) && !ruleindex.IsFixture(file) &&
		!strings.HasSuffix(file, "/package.json")
}

var (
	version   = text.Pattern(`(?m)(?:^|")(?:openapi|swagger)"?\s*:[\s\pZ]*["']?[23]\.`)
	parameter = text.Pattern(`\{([^{}/]*)\}`)
	methods   = strings.Fields("get put post delete options head patch trace query")
)

func (parser) Extract(file *parsers.File, out *parsers.Output) error {
	if !version().MatchString(file.Text) {
		return &parsers.SkipError{Reason: "it is not the description of an API"}
	}
	starts := ruleindex.Module(file, out, "openapi")
	top, ok := ruleindex.Top(file, out)
	if !ok {
		return nil
	}
	d := description{out: out, starts: starts, base: baseOf(top), taken: map[string]bool{}}
	title := ruleindex.Member(ruleindex.Member(top, "info"), "title").Value
	d.spec = ruleindex.Spec(file, out, kb.KindAPI, ruleindex.PathID(file.Path), title)
	for item := range slices.Chunk(pairsOf(ruleindex.Member(top, "paths")), 2) {
		for pair := range slices.Chunk(pairsOf(item[1]), 2) {
			if slices.Contains(methods, pair[0].Value) && strings.HasPrefix(item[0].Value, "/") {
				d.add(item[0].Value, pair[0], pair[1])
			}
		}
	}
	return nil
}

func pairsOf(mapping *yaml.Node) []*yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		return nil
	}
	return mapping.Content
}

// baseOf returns the path of the first server.
func baseOf(top *yaml.Node) string {
	base := ruleindex.Member(top, "basePath").Value
	if servers := ruleindex.Member(top, "servers").Content; len(servers) > 0 {
		address, err := url.Parse(parameter().ReplaceAllString(ruleindex.Member(servers[0], "url").Value, "0"))
		if err == nil {
			base = address.Path
		}
	}
	return strings.TrimSuffix(route.Join("", base), "/")
}

type description struct {
	out    *parsers.Output
	spec   *parsers.Entity
	starts []int
	base   string
	taken  map[string]bool
}

func (d description) add(path string, method, operation *yaml.Node) {
	request := route.Request{
		Method: strings.ToUpper(method.Value), Address: route.Join("", parameter().ReplaceAllString(path, ":$1")),
		Line: method.Line, Loose: true, Describes: true, Base: d.base,
	}
	id := ruleindex.AsID(ruleindex.Member(operation, "operationId").Value)
	if id == "" || d.taken[id] {
		id = kb.Slug(method.Value + " " + path)
	}
	for d.taken[id] {
		id += "_"
	}
	d.taken[id] = true
	words, last := contentOf(operation)
	lineStart := func(line int) int { return d.starts[min(line, len(d.starts)-1)] }
	rule := ruleindex.Rule{
		Kind: kb.KindOperation, ID: id, Text: words,
		Title:   strings.TrimSpace(request.Method + " " + path + " " + ruleindex.Member(operation, "summary").Value),
		Span:    parsers.Span{Start: lineStart(method.Line), End: lineStart(max(method.Line, last) + 1)},
		Details: kb.Details{Route: request.Method + " " + request.Address, Base: d.base},
	}
	if len(d.starts) < 4 { // JSON on one line would be the span of every operation
		rule.Span.End = min(rule.Span.End, cmp.Or(method.Column, 1))
	}
	request.User = rule.Declare(d.out, d.spec).Key
	d.out.Requests = append(d.out.Requests, request)
}

// contentOf returns the words of a node but for its examples, which may hold anything, and its last line.
func contentOf(node *yaml.Node) (words string, last int) {
	var out strings.Builder
	var visit func(n *yaml.Node, isExample bool)
	visit = func(n *yaml.Node, isExample bool) {
		last = max(last, n.Line)
		if !isExample {
			out.WriteString(n.Value + " ")
		}
		for i, child := range n.Content {
			visit(child, isExample || (i%2 == 1 && strings.HasPrefix(n.Content[i-1].Value, "example")))
		}
	}
	visit(node, false)
	return out.String(), last
}
