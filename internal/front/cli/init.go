package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/front/setup"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

func (a *app) initCommand() *cobra.Command {
	var request setup.Request
	var dryRun, withConfig, fullPath bool
	command := &cobra.Command{
		Use:   "init [CLIENT...]",
		Short: "Add the server to this project's settings for coding agents",
		Long: "Add the server to this project's settings for the clients named, or else for those found here, and show the change.\n" +
			"The clients are " + strings.Join(
			setup.Clients(),
			", ",
		) + ". Every other key and comment stays, and nothing outside the project is touched.",
		Example: `  bunner-kb init claude cursor --agents-md --hooks
  bunner-kb init --dry-run
  bunner-kb init --remove`,
		ValidArgs: setup.Clients(),
		RunE: a.runs(slog.LevelWarn, func(_ context.Context, args []string) (err error) {
			if request.Root, err = a.findRoot(); err != nil {
				return err
			}
			if err := chooseClients(&request, args, &withConfig); err != nil {
				return usageError{err}
			}
			if fullPath {
				if request.Program, err = os.Executable(); err != nil {
					return fmt.Errorf("find this program: %w", err)
				}
			}
			if withConfig {
				request.Schema = a.options(request.Root).Config.Schema()
			}
			return carryOut(request, dryRun)
		}),
	}
	command.Flags().
		BoolVar(&request.Note, "agents-md", false, "also add a short note on how to use it to AGENTS.md, and where else a client reads")
	command.Flags().BoolVar(&request.Hooks, "hooks", false, "also add a hook that tells the agent what each edit broke")
	command.Flags().
		BoolVar(&fullPath, "full-path", false, "write this program's full path, for an app that lacks the PATH of your shell")
	command.Flags().
		BoolVar(&withConfig, "write-config", false, "also write a commented bunner.kb.jsonc, with its JSON Schema")
	command.Flags().BoolVar(&dryRun, "dry-run", false, "only show the change")
	command.Flags().
		BoolVar(&request.Remove, "remove", false, "take out what is named, or else all that init adds; a configuration that was edited stays")
	return command
}

func chooseClients(request *setup.Request, named []string, withConfig *bool) error {
	all := strings.Join(setup.Clients(), ", ")
	for _, name := range named {
		if !slices.Contains(setup.Clients(), name) {
			return fmt.Errorf("there is no client %q.%s The clients are: %s", name, text.DidYouMean(name, setup.Clients()), all)
		}
	}
	onlyClients := !request.Note && !*withConfig
	request.Clients = named
	if len(named) == 0 && (onlyClients || request.Hooks || !request.Remove) {
		request.Clients = setup.Found(request.Root)
	}
	if len(named) == 0 && onlyClients && request.Remove && !request.Hooks {
		request.Note, *withConfig = true, true
	} else if len(request.Clients) == 0 && (onlyClients || request.Hooks) && !request.Remove {
		return errors.New("no client was found in " + request.Root + "; name one of: " + all)
	}
	return nil
}

func carryOut(request setup.Request, dryRun bool) error {
	changes, err := setup.Plan(request)
	if err != nil {
		return fmt.Errorf("nothing was changed: %w", err)
	}
	changed := map[string]bool{}
	for _, c := range changes {
		if c.After == c.Before {
			continue
		}
		changed[c.Name] = true
		if strings.HasSuffix(c.Name, ".schema.json") {
			fmt.Printf("%s: %d lines in place of %d\n", c.Name, strings.Count(c.After, "\n"), strings.Count(c.Before, "\n"))
		} else {
			_, patch, _ := strings.Cut(string(diff.Diff("a/"+c.Name, []byte(c.Before), "b/"+c.Name, []byte(c.After))), "\n")
			for line := range strings.Lines(patch) {
				fmt.Println(render.PrintableCode(strings.TrimRight(line, "\r\n")))
			}
		}
		if dryRun {
			continue
		}
		if err := c.Apply(); err != nil {
			return fmt.Errorf("write %s: %w", c.Name, err)
		}
	}
	switch {
	case len(changed) == 0:
		fmt.Println("Nothing to change.")
	case dryRun:
		fmt.Printf("Would change %s in %s.\n", render.Count(len(changed), "file"), request.Root)
	default:
		fmt.Printf("Changed %s in %s.\n", render.Count(len(changed), "file"), request.Root)
	}
	for _, sentence := range setup.Advice(request) {
		fmt.Fprintln(os.Stderr, sentence)
	}
	_, notOnPath := exec.LookPath("bunner-kb")
	if notOnPath != nil && !request.Remove && len(request.Clients) > 0 && request.Program == "" {
		fmt.Fprintln(
			os.Stderr,
			"bunner-kb is not on your PATH, where the clients will look for it; --full-path writes where it is.",
		)
	}
	return nil
}
