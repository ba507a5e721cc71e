package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/front/report"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/design"
)

func (a *app) designCommand() *cobra.Command {
	var options design.Options
	generate := &cobra.Command{
		Use:   "generate [DOCUMENT…]",
		Short: "Create a design document, or refresh the marked regions of one",
		Long: "Write the marked regions of each DOCUMENT from signatures, doc comments and table definitions, and leave every other byte.\n" +
			"Without a DOCUMENT, refresh all that have a marker or, if none has, create " + design.DefaultDocument + ".\n" +
			"Exit 1 if something is left that only a person can correct.",
		Example: "  bunner-kb design generate\n  bunner-kb design generate docs/billing.md --for src/billing --for db/schema.sql",
		RunE: a.runs(slog.LevelWarn, func(ctx context.Context, args []string) error {
			return a.withWorkspace(nil, func(workspace *tools.Workspace) error {
				options.Covers = allFromHere(workspace, options.Covers)
				result, err := design.Generate(ctx, workspace, allFromHere(workspace, args), options)
				if err != nil {
					return err
				}
				for _, c := range result.Changes {
					if options.DryRun {
						fmt.Print(workfile.Diff(c))
					} else {
						fmt.Fprintf(os.Stderr, "Wrote %s.\n", text.Printable(c.Path))
					}
				}
				return printDrift(result, result.Changes == nil)
			})
		}),
	}
	generate.Flags().
		StringArrayVar(&options.Covers, "for", nil, "a folder or file `PATH` whose source files the document is to cover (default for a new one: all)")
	generate.Flags().
		BoolVar(&options.Answers, "answers", false, "give each new section the form of file, question and answer; you write the question")
	generate.Flags().BoolVar(&options.DryRun, "dry-run", false, "print the difference, and write nothing")
	verify := &cobra.Command{
		Use:   "verify [DOCUMENT…]",
		Short: "Fail on regions, names and signatures that no longer match the code",
		Long: "Sync, print the regions, names and quoted signatures of each DOCUMENT that no longer match the code, and exit 1 if there is any.\n" +
			"Without a DOCUMENT, verify all that have a marker, as check does. No document is changed.",
		RunE: a.runs(slog.LevelWarn, func(ctx context.Context, args []string) error {
			return a.withWorkspace(nil, func(workspace *tools.Workspace) error {
				if err := syncWholly(ctx, workspace); err != nil {
					return err
				}
				result, err := design.Verify(ctx, workspace, allFromHere(workspace, args))
				if err != nil {
					return err
				} else if result.Documents == nil {
					return errors.New(
						"no indexed document has a design marker; name one, or create one with 'bunner-kb design generate'",
					)
				}
				return printDrift(result, true)
			})
		}),
	}
	return group("design", "Generate and verify design documents", generate, verify)
}

func allFromHere(workspace *tools.Workspace, given []string) (paths []string) {
	for _, g := range given {
		paths = append(paths, fromHere(workspace, g))
	}
	return paths
}

func printDrift(result design.Result, sayIfNone bool) error {
	if err := (report.Check{Findings: result.Findings}).Write(os.Stdout, "text"); err != nil {
		return err
	}
	for _, note := range result.Unindexed {
		fmt.Fprintf(os.Stderr, "%s, so check does not verify it.\n", text.Printable(note))
	}
	if result.Findings != nil {
		return fmt.Errorf("the design does not match the code: %s", render.Count(len(result.Findings), "finding"))
	}
	if sayIfNone {
		fmt.Fprintf(os.Stderr, "Current: %s.\n", render.Count(len(result.Documents), "document"))
	}
	return nil
}
