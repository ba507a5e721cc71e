package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

func questions() []question {
	some := cobra.MinimumNArgs(1)
	return []question{
		{
			use:     "search WORDS...",
			short:   "Find code, tests, specs and docs by a name, a question or a text; - reads a report from stdin",
			example: "bunner-kb search Container\nbunner-kb search how are requests retried --type symbol\nbunner-kb search --mode regex 'TODO|FIXME'\nbunner-kb search - < trace.txt",
			args:    some,
			options: paged(
				0,
				option{
					flag:      "type",
					parameter: "entityType",
					usage:     "only entities of this `TYPE`, such as symbol, test or rule",
					value:     "",
				},
				option{
					flag:      "package",
					parameter: "packageName",
					usage:     "only in this `PACKAGE`",
					value:     "",
				},
				option{flag: "mode", parameter: "mode", usage: "lexical, exact, regex, hybrid or vector", value: ""},
				option{flag: "scope", parameter: "scope", usage: "only in this file or `FOLDER`", value: ""},
			),
			ask: func(q *asking) tools.Reply {
				q.given["filters"] = tools.Args{"entityType": q.given["entityType"], "packageName": q.given["packageName"]}
				q.given["entityType"], q.given["packageName"] = "", ""
				q.settleScope()
				query, err := orStdin(strings.Join(q.words, " "))
				if err != nil {
					return tools.Failure(err)
				}
				return q.call("search", "query", query)
			},
		},
		{
			use:     "describe [NAME]",
			short:   "Say what something is, or outline a file, a folder or the workspace",
			example: "bunner-kb describe\nbunner-kb describe Cart.total\nbunner-kb describe src/cart.ts:42",
			args:    cobra.ArbitraryArgs,
			options: append(paged(0)[1:], option{
				flag: "list", parameter: "list", value: "",
				usage: "one whole `LIST` of an outline: folders, parts, packages, entryPoints, routes or specs",
			}),
			ask: func(q *asking) tools.Reply {
				if len(q.words) == 0 {
					return q.call("describe", "entityKey", ".")
				}
				return q.call("describe", "entityKey", q.subject())
			},
		},
		{
			use:     "references NAME",
			short:   "List every line that names something, as before a rename",
			example: "bunner-kb references Cart.total\nbunner-kb references total --scope src --certainty possible",
			args:    some,
			options: paged(
				0,
				option{
					flag:      "certainty",
					parameter: "certainty",
					usage:     "only one `CLASS`: certain, possible, text or elsewhere",
					value:     "",
				},
				option{flag: "scope", parameter: "scope", usage: "only in this file or `FOLDER`", value: ""},
			),
			ask: func(q *asking) tools.Reply {
				q.given["entityKey"] = q.subject()
				q.settleScope()
				return references.Unpaged.Call(q.ctx, q.workspace, q.given.JSON())
			},
		},
		{
			use:     "users NAME",
			short:   "List who uses something",
			example: "bunner-kb users Cart.total\nbunner-kb users Cart.total --possible",
			args:    some,
			options: paged(
				100,
				option{
					flag:      "possible",
					parameter: "listPossible",
					usage:     "list the possible uses instead",
					value:     false,
				},
				option{flag: "depth", parameter: "depth", usage: "how many steps to follow", value: 1},
			),
			ask: func(q *asking) tools.Reply {
				q.given["direction"] = "incoming"
				return q.call("relations", "entityKey", q.subject())
			},
		},
		{
			use:     "impact NAME",
			short:   "List what a change would reach",
			example: "bunner-kb impact Cart.total --depth 5",
			args:    some,
			options: paged(100, option{flag: "depth", parameter: "depth", usage: "how many steps to follow", value: 3}),
			ask:     func(q *asking) tools.Reply { return q.call("impact_analysis", "entityKey", q.subject()) },
		},
		{
			use:     "tests NAME...",
			short:   "Print the test files that must run after a change; - reads paths from stdin",
			example: "bunner-kb tests Cart.total\ngit diff --name-only --no-renames HEAD | bunner-kb tests - --runner go",
			args:    some,
			options: []option{{
				flag: "runner", parameter: "runner", value: "",
				usage: "print the arguments of this `RUNNER`: go, pytest, django, jest or vitest",
			}},
			ask: askTests,
		},
		coverageQuestion(),
		linkQuestion(),
		{
			use:     "context [NAME...]",
			short:   "Print the source of something, with what it uses, its users, tests and rules",
			example: "bunner-kb context Cart.total tax\nbunner-kb context --query 'where is tax rounded' --max-bytes 20000",
			args:    cobra.ArbitraryArgs,
			options: []option{
				{
					flag:      "query",
					parameter: "query",
					usage:     "take the best matches of these `WORDS`; - reads them from stdin",
					value:     "",
				},
				{flag: "max-files", parameter: "maxFiles", usage: "the most files to read", value: 0},
				{
					flag:      "max-bytes",
					parameter: "maxBytes",
					usage:     "the most bytes, counted as JSON",
					value:     0,
				},
				{flag: "max-hops", parameter: "maxHops", usage: "how far the lists reach", value: -1},
			},
			ask: func(q *asking) tools.Reply {
				if hops := q.given["maxHops"]; hops == -1 {
					delete(q.given, "maxHops")
				} else {
					q.given["maxHops"] = fmt.Sprint(hops) // a zero that is meant
				}
				query, err := orStdin(q.word("query"))
				if err != nil {
					return tools.Failure(err)
				}
				q.given["query"] = query
				if len(q.words) == 0 {
					return q.call("context", "", nil)
				}
				return q.call("context", "entityKeys", q.targets(q.words))
			},
		},
		{
			use:     "changes [NAME]",
			short:   "List what changed lately, or the history of one thing",
			example: "bunner-kb changes --since 2h\nbunner-kb changes Cart.total",
			args:    cobra.ArbitraryArgs,
			options: paged(
				50,
				option{flag: "since", parameter: "since", usage: "a time, or a `DURATION` such as 2h or 7d", value: ""},
			),
			ask: func(q *asking) tools.Reply {
				if len(q.words) == 0 {
					return q.call("recent_changes", "", nil)
				}
				return q.call("changelog", "entityKey", q.subject())
			},
		},
		{
			use:     "status [PATH]",
			short:   "Show the state of the index, or why a path is or is not in it",
			example: "bunner-kb status\nbunner-kb status dist/index.js",
			args:    cobra.MaximumNArgs(1),
			options: append(
				paged(0)[1:],
				option{flag: "all", parameter: "all", usage: "also list the files that are skipped by extension", value: false},
			),
			ask: func(q *asking) tools.Reply { return q.call("kb_health", "path", q.subject()) },
		},
		graphQuestion(),
	}
}
