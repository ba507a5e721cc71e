package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/graph"
)

func graphQuestion() question {
	return question{
		use:     "graph NAME",
		short:   "Print what something depends on and what depends on it, as Mermaid or DOT",
		example: "bunner-kb graph Cart.total\nbunner-kb graph src/cart.ts --level package --format dot | dot -Tsvg > packages.svg",
		args:    cobra.MinimumNArgs(1),
		options: paged(
			150,
			option{flag: "format", parameter: "format", usage: "mermaid or dot", value: "mermaid"},
			option{flag: "direction", parameter: "direction", usage: "upstream, downstream or both", value: "both"},
			option{
				flag:      "level",
				parameter: "level",
				usage:     "symbol, module or package (default: its own)",
				value:     "",
			},
			option{flag: "depth", parameter: "depth", usage: "how many steps to follow", value: 1},
		),
		ask: askDiagram,
	}
}

func askDiagram(q *asking) tools.Reply {
	format := q.word("format")
	delete(q.given, "format")
	chosen, ok := notations[format]
	if !ok {
		return tools.WrongUsage(fmt.Errorf("--format %q is neither mermaid nor dot", format))
	}
	reply := q.call("dependency_graph", "entityKey", q.subject())
	if dependencies, ok := reply.Answer.(graph.DependenciesReply); ok {
		reply.Answer = diagram{DependenciesReply: dependencies, notation: chosen}
	}
	return reply
}

// notation is how a diagram is written. A node's format takes its number and label; an edge's, two numbers and a label.
type notation struct {
	head, foot             string
	node, edge, erasedEdge string
	escape                 func(string) string
}

var notations = map[string]notation{
	"mermaid": {
		head:       "flowchart LR",
		node:       `  n%d["%s"]`,
		edge:       "  n%d -->|%[3]s| n%[2]d",
		erasedEdge: "  n%d -.->|%[3]s| n%[2]d",
		escape:     mermaidText,
	},
	"dot": {
		head:       "digraph {\n  rankdir=LR\n  node [shape=box]",
		foot:       "}",
		node:       `  n%d [label="%s"]`,
		edge:       `  n%d -> n%d [label="%s"]`,
		erasedEdge: `  n%d -> n%d [label="%s" style=dashed]`,
		escape:     dotText,
	},
}

// mermaidText writes every character that could mean something in a diagram as its number.
func mermaidText(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ./-_@", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}

var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace

// diagram is a reply whose text is a drawing.
type diagram struct {
	graph.DependenciesReply
	notation notation
}

func (d diagram) Text(p *render.Printer) {
	p.Lines(d.notation.head)
	numbers := map[string]int{}
	for i, node := range d.Nodes {
		numbers[node.EntityKey] = i
		label := render.Name(node.EntityKey)
		if node.EntityType == kb.Module {
			label = node.File
		}
		p.Line(d.notation.node, i, d.notation.escape(text.Printable(label)))
	}
	for _, edge := range d.Edges {
		format := d.notation.edge
		if edge.Erased() {
			format = d.notation.erasedEdge
		}
		p.Line(format, numbers[edge.Src], numbers[edge.Dst], d.notation.escape(string(edge.Via)))
	}
	p.Lines(d.notation.foot)
	p.More(d.NextOffset, d.TotalEdges)
}
