package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/front/hook"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/changes"
)

// hookPatience is how long an agent may have to wait, as when another process holds the index.
const hookPatience = 2 * time.Second

func (a *app) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook CLIENT",
		Short: "Tell an agent what its last edit broke",
		Long: "Read a client's event on stdin, and print what that edit broke in the form that the client passes to its agent.\n" +
			"It prints nothing if nothing broke, and always exits 0. 'bunner-kb init --hooks' installs it.\n" +
			"The clients are " + strings.Join(
			hook.Clients(),
			", ",
		) + ".",
		Example:   `  echo '{"tool_input":{"file_path":"src/cart.ts"}}' | bunner-kb hook claude`,
		ValidArgs: hook.Clients(),
		RunE: a.runs(slog.LevelError, func(ctx context.Context, args []string) error {
			ctx, cancel := context.WithTimeout(ctx, hookPatience)
			defer cancel()
			done := make(chan error, 1)
			go func() { done <- a.hook(ctx, strings.Join(args, " ")) }()
			var err error
			select {
			case err = <-done:
			case <-ctx.Done():
				err = errors.New("there was no answer in time")
			}
			if err != nil {
				fmt.Fprintf(os.Stderr, "bunner-kb: the edit was not checked: %v\n", err)
			}
			return nil
		}),
	}
}

func (a *app) hook(ctx context.Context, client string) error {
	if !slices.Contains(hook.Clients(), client) {
		return fmt.Errorf("there is no client %q; the clients are: %s", client, strings.Join(hook.Clients(), ", "))
	}
	input, err := readText(os.Stdin, "the event")
	if err != nil {
		return err
	}
	event, err := hook.Read(input)
	if err != nil || !event.IsEdit {
		return err
	}
	if event.Folder != "" {
		_ = os.Chdir(event.Folder) // else the folder that the hook was started in will do
	}
	root, err := a.findRoot()
	if err != nil {
		return err
	}
	if _, err := os.Stat(cmp.Or(a.database, filepath.Join(root, workfile.OwnFolder, "kb.sqlite"))); err != nil {
		return errors.New("there is no index yet; a server or 'bunner-kb index' makes it")
	}
	return a.withWorkspace(nil, func(workspace *tools.Workspace) error {
		var paths []string
		for _, path := range event.Paths {
			onDisk, _ := filepath.Abs(path) // if it is empty, it is not inside
			if path, inside := workspace.Relative(onDisk); inside {
				paths = append(paths, path)
			}
		}
		if len(paths) == 0 && len(event.Paths) > 0 {
			return nil
		}
		broken, err := changes.AfterEdit(ctx, workspace, paths)
		fmt.Print(hook.Answer(client, broken))
		return err
	})
}
