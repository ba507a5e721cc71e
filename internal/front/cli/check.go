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
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/admin"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

type checkFlags struct {
	kinds               []string
	format, baseline    string
	asJSON, update, pin bool
}

func (a *app) checkCommand() *cobra.Command {
	var flags checkFlags
	var kinds strings.Builder
	for _, kind := range specs.FindingKinds() {
		fmt.Fprintf(&kinds, "\n  %-22s %s", kind.Name, kind.Description)
	}
	command := &cobra.Command{
		Use:   "check [SCOPE]",
		Short: "Fail on inconsistencies between specs, documents, code and tests",
		Long: "Sync, print the findings within SCOPE (a folder, file, package or spec), and exit 1 if there is any that the\n" +
			"baseline does not have. The first seven kinds are checked unless --kinds or the configuration says otherwise:" + kinds.String(),
		Example: `  bunner-kb check
  bunner-kb check --kinds all --baseline .kb-baseline.json --update-baseline
  bunner-kb check --kinds all --baseline .kb-baseline.json --format sarif > findings.sarif`,
		Args: cobra.MaximumNArgs(1),
		RunE: a.runs(
			slog.LevelWarn,
			func(ctx context.Context, args []string) error { return a.check(ctx, strings.Join(args, ""), flags) },
		),
	}
	command.Flags().StringSliceVar(&flags.kinds, "kinds", nil, "the `KINDS` of finding to check, or all")
	command.Flags().StringVar(&flags.format, "format", "text", "`FORMAT` of the output: text, json or sarif")
	command.Flags().BoolVar(&flags.asJSON, "json", false, "the same as --format json")
	command.Flags().StringVar(&flags.baseline, "baseline", "", "`FILE` of findings that are accepted")
	command.Flags().
		BoolVar(&flags.update, "update-baseline", false, "accept the present findings: write them to the baseline, and exit 0")
	command.Flags().
		BoolVar(&flags.pin, "pin", false, "first write the present hash of its rule into each tag, which accepts the rule's text")
	return command
}

func (f *checkFlags) settle(scope string) error {
	if f.asJSON {
		f.format = "json"
	}
	if slices.Contains(f.kinds, "all") {
		f.kinds = specs.FindingNames()
	}
	for _, kind := range f.kinds {
		if !slices.Contains(specs.FindingNames(), kind) {
			return fmt.Errorf("--kinds: there is no kind %q.%s", kind, text.DidYouMean(kind, specs.FindingNames()))
		}
	}
	switch {
	case f.kinds != nil && len(f.kinds) == 0:
		return errors.New("--kinds names none, so the check could not fail")
	case !slices.Contains(report.Formats, f.format):
		return fmt.Errorf("--format %q is not one of %s", f.format, strings.Join(report.Formats, ", "))
	case f.update && f.baseline == "":
		return errors.New("--update-baseline needs --baseline FILE")
	case f.update && scope != "":
		return errors.New("--update-baseline takes no SCOPE, since it would drop what is accepted elsewhere")
	}
	return nil
}

func (a *app) check(ctx context.Context, scope string, flags checkFlags) error {
	if err := flags.settle(scope); err != nil {
		return usageError{err}
	}
	baseline, err := report.ReadBaseline(flags.baseline, flags.update)
	if err != nil {
		return err
	}
	return a.withWorkspace(nil, func(workspace *tools.Workspace) error {
		if flags.kinds == nil {
			flags.kinds = workspace.Config().Check.Kinds
		}
		kinds := slices.DeleteFunc(
			specs.FindingNames(),
			func(kind string) bool { return !slices.Contains(flags.kinds, kind) },
		)
		if err := syncWholly(ctx, workspace); err != nil {
			return err
		}
		if flags.pin {
			if err := pinTags(ctx, workspace, scope); err != nil {
				return err
			}
		}
		findings, err := specs.Findings(ctx, workspace, kinds, scope)
		if err != nil {
			return err
		}
		if flags.update {
			if err := baseline.Replace(kinds, findings).Write(flags.baseline); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Accepted %s in %s.\n", render.Count(len(findings), "finding"), flags.baseline)
			return nil
		}
		fresh := baseline.New(findings)
		outcome := report.Check{
			Root:     workspace.Root(),
			Version:  version(),
			Kinds:    kinds,
			Findings: fresh,
			Accepted: len(findings) - len(fresh),
		}
		if err := outcome.Write(os.Stdout, flags.format); err != nil {
			return err
		}
		summary := render.Count(len(fresh), "finding")
		if flags.baseline != "" {
			summary = fmt.Sprintf(
				"%s, beside %d in the baseline",
				render.Count(len(fresh), "new finding"),
				len(findings)-len(fresh),
			)
		}
		if len(fresh) > 0 {
			return errors.New("check failed: " + summary)
		}
		health, ok := tools.Call(ctx, workspace, "kb_health", nil).Answer.(admin.HealthReply)
		if ok && health.Files.Indexed+health.Files.Partial == 0 {
			return errors.New("no file is indexed, so nothing was checked; look at --root and watch.include")
		}
		fmt.Fprintf(os.Stderr, "Passed: %s.\n", summary)
		return nil
	})
}
