package cli

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/answers"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
)

func graphQuestion() question {
	var format string
	return question{
		"graph NAME", "Print what something depends on and what depends on it, as Mermaid or DOT",
		"bunner-kb graph Cart.total\nbunner-kb graph src/cart.ts --level package --format dot | dot -Tsvg > packages.svg", cobra.MinimumNArgs(1),
		paged(150, option{"format", "format", "mermaid or dot", "mermaid"}, option{"direction", "direction", "upstream, downstream or both", "both"},
			option{"level", "level", "symbol, module or package (default: its own)", ""}, option{"depth", "depth", "how many steps to follow", 1}),
		func(q *asking) answers.Answer {
			if format, q.given["format"] = q.given.Text("format"), ""; format != "mermaid" && format != "dot" {
				refusal := tools.Failure(fmt.Errorf("--format %q is neither mermaid nor dot", format))
				refusal.BadArguments = true
				return answers.Answer{Reply: refusal}
			}
			return q.call("dependency_graph", "entityKey", q.subject())
		},
		func(p *printer, reply answers.Object) { showGraph(p, reply, format) },
	}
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

func showGraph(p *printer, reply answers.Object, format string) {
	head, node, edge, erased, escape := "flowchart LR", `  n%d["%s"]`, "  n%d -->|%[3]s| n%[2]d", "  n%d -.->|%[3]s| n%[2]d", mermaidText
	if format == "dot" {
		head, node, escape = "digraph {\n  rankdir=LR\n  node [shape=box]", `  n%d [label="%s"]`, dotText
		edge, erased = `  n%d -> n%d [label="%s"]`, `  n%d -> n%d [label="%s" style=dashed]`
	}
	for line := range strings.SplitSeq(head, "\n") {
		p.line("%s", line)
	}
	numbers := map[string]int{}
	for i, n := range reply.List("nodes") {
		label := answers.Name(n.Text("entityKey"))
		if numbers[n.Text("entityKey")] = i; n.Text("entityType") == "module" {
			label = n.Text("file")
		}
		p.line(node, i, escape(text.Printable(label)))
	}
	for _, e := range reply.List("edges") {
		style := edge
		if e.Is("typeOnly") || e.Text("via") == "type" {
			style = erased
		}
		p.line(style, numbers[e.Text("src")], numbers[e.Text("dst")], escape(e.Text("via")))
	}
	if format == "dot" {
		p.line("}")
	}
}
