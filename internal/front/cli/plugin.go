package cli

import (
	"context"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/parsers/plugin/ctags"
)

func (a *app) pluginCommand() *cobra.Command {
	var program string
	shipped := &cobra.Command{
		Use:   "ctags",
		Short: "Find declarations with Universal Ctags",
		Example: `  In bunner.kb.jsonc, for a server that is started with --allow-plugins:
  "plugins": [{"name": "ctags", "command": ["bunner-kb", "plugin", "ctags"], "files": ["*.kt", "*.rb", "*.c"]}]`,
		Args: cobra.NoArgs,
		RunE: a.runs(
			slog.LevelWarn,
			func(ctx context.Context, _ []string) error { return ctags.Serve(ctx, program, os.Stdin, os.Stdout) },
		),
	}
	shipped.Flags().StringVar(&program, "program", "ctags", "the `PROGRAM` to run")
	command := &cobra.Command{
		Use:   "plugin",
		Short: "The parser plug-ins that ship with bunner-kb, which a configuration can name",
	}
	command.AddCommand(shipped)
	return command
}
