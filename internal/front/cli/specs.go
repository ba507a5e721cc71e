package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/front/report"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

func coverageQuestion() question {
	return question{
		use:     "coverage [SPEC]",
		short:   "Show the code and the tests of a spec, rule by rule, or the totals of all specs",
		example: "bunner-kb coverage\nbunner-kb coverage DI-R-001\nbunner-kb coverage --format csv > matrix.csv",
		args:    cobra.ArbitraryArgs,
		options: []option{
			{
				flag:      "format",
				parameter: "format",
				usage:     "write every rule with all its links in this `FORMAT`: markdown, csv or json",
				value:     "",
			},
		},
		export: exportMatrix,
		ask: func(q *asking) tools.Reply {
			return tools.CallWhole(q.ctx, q.workspace, "coverage_map", tools.Args{"specKey": q.subject()})
		},
	}
}

func exportMatrix(q *asking, format string) error {
	if !slices.Contains(report.MatrixFormats, format) {
		return usageError{fmt.Errorf("--format %q is not one of text, %s", format, strings.Join(report.MatrixFormats, ", "))}
	}
	m, err := specs.MatrixOf(q.ctx, q.workspace, q.subject())
	if err != nil {
		return printText(q.printer, tools.Failure(err))
	}
	return report.WriteMatrix(os.Stdout, m, format)
}

func linkQuestion() question {
	return question{
		use:     "link RULE NAME",
		short:   "Write the tag that links code or a test to a rule, and show the diff",
		example: "bunner-kb link DI-R-001 Container.resolve\nbunner-kb link 001-cart/FR-002 src/cart.py --dry-run",
		args:    cobra.ExactArgs(2),
		options: []option{{flag: "dry-run", parameter: "dryRun", usage: "only show the diff", value: false}},
		ask: func(q *asking) tools.Reply {
			q.given["specKey"], q.given["entityKey"] = q.target(q.words[0]), q.target(q.words[1])
			return specs.Link(q.ctx, q.workspace, q.given.JSON())
		},
	}
}

// pinTags is the first step of check --pin.
func pinTags(ctx context.Context, workspace *tools.Workspace, scope string) error {
	changes, left, err := specs.Pin(ctx, workspace, scope)
	if err != nil {
		return err
	}
	for _, c := range changes {
		fmt.Fprintf(os.Stderr, "Wrote %s.\n", text.Printable(c.Path))
	}
	for _, f := range left {
		fmt.Fprintln(os.Stderr, text.Printable(fmt.Sprintf("%s:%d: %s", f.File, f.Line, f.Message)))
	}
	fmt.Fprintf(os.Stderr, "Pinned the tags of %s.\n", render.Count(len(changes), "file"))
	return nil
}
