package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/tools"
)

func (a *app) dumpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "dump",
		Short: "Sync, then print the live graph as sorted text",
		Long: "Sync, then print the live graph as sorted lines of tab-separated fields: entities, sources, facts, relations,\n" +
			"evidence, other sites and unresolved references. Equal files give equal text, however they were indexed.",
		Args: cobra.NoArgs,
		RunE: a.runs(slog.LevelWarn, func(ctx context.Context, _ []string) error {
			return a.withWorkspace(nil, func(workspace *tools.Workspace) error {
				if err := syncWholly(ctx, workspace); err != nil {
					return err
				}
				return workspace.Read(ctx, "", dump)
			})
		}),
	}
}

func dump(r *db.Reader) error {
	workspaces := r.Workspaces()
	for _, w := range workspaces {
		if len(workspaces) > 1 {
			fmt.Printf("workspace\t%s\n", w.ID)
		}
		if err := r.In(w.ID).Dump(os.Stdout); err != nil {
			return err
		}
	}
	return nil
}
