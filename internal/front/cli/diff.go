package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/front/report"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/changes"
)

var diffFormats = []string{"markdown", "sarif", "json", "text"}

func (a *app) diffCommand() *cobra.Command {
	var since, format string
	var asJSON bool
	command := &cobra.Command{
		Use:   "diff [FILE]",
		Short: "Say what a change broke, and which tests must run",
		Long: "Say what a change broke, and exit 1 if a reference is broken. FILE, or - for stdin, is a unified diff that has been\n" +
			"applied. Without one, the change is what the index has seen happen lately.",
		Example: `  git diff HEAD | bunner-kb diff -
  git diff origin/main... | bunner-kb diff - --format sarif > broken.sarif
  bunner-kb diff --since 2h`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.runs(slog.LevelWarn, func(ctx context.Context, files []string) (err error) {
			if asJSON {
				format = "json"
			}
			if !slices.Contains(diffFormats, format) {
				return usageError{fmt.Errorf("--format %q is not one of %s", format, strings.Join(diffFormats, ", "))}
			}
			args := tools.Args{"since": since}
			if len(files) > 0 {
				if args["diff"], err = readDiff(files[0]); err != nil {
					return err
				}
			}
			return a.withWorkspace(nil, func(workspace *tools.Workspace) error {
				if err := syncWholly(ctx, workspace); err != nil {
					return err
				}
				return printChanges(workspace.Root(), format, changes.Unpaged.Call(ctx, workspace, args.JSON()))
			})
		}),
	}
	command.Flags().StringVar(&since, "since", "", "a time, or a `DURATION` such as 2h (default 24h)")
	command.Flags().StringVar(&format, "format", "markdown", "`FORMAT` of the output: "+strings.Join(diffFormats, ", "))
	command.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	return command
}

func readDiff(name string) (string, error) {
	from := os.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", fmt.Errorf("read the diff: %w", err)
		}
		defer func() { _ = file.Close() }()
		from = file
	}
	diff, err := readText(from, "the diff")
	return diff + "\n", err // an empty one is still a diff
}

func printChanges(root, format string, reply tools.Reply) (err error) {
	found, ok := reply.Answer.(changes.Reply)
	if !ok {
		return failureOf(reply, reply.Message())
	}
	var sure []tools.Finding
	for _, b := range found.Broken {
		if !b.Possible {
			sure = append(sure, b.Finding())
		}
	}
	switch format {
	case "json":
		err = printJSON(reply)
	case "text":
		err = printText(render.New(printerOptions(root)), reply)
	case "sarif":
		err = report.Check{
			Root:     root,
			Version:  version(),
			Kinds:    []string{changes.BrokenKind},
			Findings: sure,
		}.Write(
			os.Stdout,
			format,
		)
	default:
		_, err = fmt.Print(report.Markdown(found))
	}
	if err == nil && len(sure) > 0 {
		return errors.New("the change leaves " + render.Count(len(sure), "broken reference"))
	}
	return err
}
