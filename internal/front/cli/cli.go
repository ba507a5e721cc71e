// Package cli is the command line. It parses flags and prints results, and holds no logic of the index.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/embed"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
	"github.com/bunner-kb/bunner-kb/parsers/plugin"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/search"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

// app holds what every command shares.
type app struct {
	schema                 string
	root, database, config string
	logLevel               string
	embeddings             embed.Endpoint
	keyFile                string
	allowPlugins           bool
	textReplies            bool
	autonomy               int
	plugins                plugin.Pool
	log                    *slog.Logger
}

// failure is an error of a command that was used rightly. Any other error is one of usage.
type failure struct{ error }

// usageError is wrong usage that only the running command can see.
type usageError struct{ error }

// Main runs a command line and returns the exit code: 0 for success, 1 for a failure, 2 for wrong usage.
func Main(schema string, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	root := (&app{schema: schema}).command()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	var failed failure
	switch {
	case err == nil:
		return 0
	case !errors.As(err, &failed):
		fmt.Fprintf(os.Stderr, "bunner-kb: %v\nRun '%s --help' for usage.\n", err, command.CommandPath())
		return 2
	case errors.Is(failed.error, context.Canceled):
		fmt.Fprintln(os.Stderr, "bunner-kb: interrupted; what was stored is intact")
	default:
		fmt.Fprintf(os.Stderr, "bunner-kb: %v\n", failed.error)
	}
	return 1
}

func (a *app) command() *cobra.Command {
	root := &cobra.Command{
		Use:   "bunner-kb",
		Short: "A knowledge graph of a workspace, for coding agents",
		Long: "bunner-kb keeps a knowledge graph of a workspace in one SQLite file and serves it to coding agents over MCP.\n" +
			"'bunner-kb init' sets it up for an agent. It needs no configuration, no node_modules and no build.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(
		&a.root,
		"root",
		"",
		"workspace `DIR` (default: the nearest folder upward with "+config.FileName+", else with .git, else this one)",
	)
	flags.StringVar(&a.database, "db", "", "database `FILE` (default ROOT/"+workfile.OwnFolder+"/kb.sqlite)")
	flags.StringVar(&a.config, "config", "", "configuration `FILE` (default ROOT/"+config.FileName+", if there is one)")
	flags.StringVar(
		&a.logLevel,
		"log-level",
		"",
		"least `LEVEL` of the JSON logs on stderr: debug, info, warn or error (default info for serve, else warn)",
	)
	flags.StringVar(
		&a.embeddings.URL,
		"embeddings-url",
		"",
		"OpenAI-compatible endpoint for vector search; unlike the configuration's, this `URL` may be another machine's",
	)
	flags.StringVar(
		&a.embeddings.Model,
		"embeddings-model",
		"",
		"`NAME` of the embedding model (default: the configuration's)",
	)
	flags.StringVar(&a.keyFile, "embeddings-key-file", "", "`FILE` with the API key for --embeddings-url")
	flags.BoolVar(
		&a.allowPlugins,
		"allow-plugins",
		false,
		"run the parser plug-ins that the configuration names; only for a workspace that you trust",
	)
	flags.IntVar(
		&a.autonomy,
		"autonomy",
		0,
		"`LEVEL` from 0 to 3 of the edits of documents that need no approval: 1 creating and updating, 2 splitting too",
	)
	cobra.EnableCommandSorting = false
	root.AddGroup(&cobra.Group{ID: "ask", Title: "Questions:"})
	for _, q := range questions() {
		command := a.questionCommand(q)
		command.GroupID = "ask"
		root.AddCommand(command)
	}
	root.AddCommand(
		a.uiCommand(),
		a.initCommand(),
		a.serveCommand(),
		a.indexCommand(),
		a.callCommand(),
		a.checkCommand(),
		a.diffCommand(),
		a.hookCommand(),
		a.dumpCommand(),
		a.mergeCommand(),
		a.pluginCommand(),
	)
	root.AddCommand(
		a.docCommand(),
		a.approveCommand(),
		a.noteCommand(),
		a.reviewCommand(),
		a.sqlCommand(),
		a.designCommand(),
	)
	return root
}

// runs wraps a command's work, so that its errors count as failures.
func (a *app) runs(
	defaultLevel slog.Level,
	work func(ctx context.Context, args []string) error,
) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		level := defaultLevel
		if a.logLevel != "" && level.UnmarshalText([]byte(a.logLevel)) != nil {
			return fmt.Errorf("--log-level %q is not one of debug, info, warn and error", a.logLevel)
		}
		if a.autonomy < 0 || a.autonomy > 3 {
			return fmt.Errorf("--autonomy is %d, and must be from 0 to 3", a.autonomy)
		}
		a.log = slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
		a.embeddings.Remote = true
		if a.keyFile != "" {
			key, err := os.ReadFile(a.keyFile)
			if err != nil || a.embeddings.URL == "" {
				return fmt.Errorf("--embeddings-key-file: %w", cmp.Or(err, errors.New("it needs --embeddings-url")))
			}
			a.embeddings.Key = strings.TrimSpace(string(key))
		}
		defer a.plugins.Close()
		defer context.AfterFunc(command.Context(), a.plugins.Close)()
		err := work(command.Context(), args)
		if err == nil || errors.As(err, &usageError{}) {
			return err
		}
		return failure{err}
	}
}

func (a *app) options(root string) sync.Options {
	options := sync.Options{
		Config: config.Source{
			Root:     root,
			File:     a.config,
			Parsers:  builtin.ConfigNames(),
			Toolsets: tools.Toolsets(),
			Findings: specs.FindingNames(),
		},
		DB:      db.Options{Path: a.database, Schema: a.schema},
		Parsers: builtin.Registry(),
		Log:     a.log,
		Yields:  true,
	}
	if a.allowPlugins {
		options.Plugins = a.plugins.Parsers
	}
	return options
}

func (a *app) findRoot() (string, error) {
	root, err := config.FindRoot(a.root)
	if errors.Is(err, config.ErrNoRoot) {
		return "", usageError{err}
	}
	return root, err
}

func (a *app) open(options sync.Options) (*tools.Workspace, error) {
	engine, err := sync.Open(options)
	if err != nil {
		return nil, err
	}
	return tools.NewWorkspace(
		engine,
		tools.Settings{Autonomy: a.autonomy, Embeddings: a.embeddings, TextReplies: a.textReplies},
	), nil
}

// withWorkspace opens the workspace that the flags name, after adjust has changed the options.
func (a *app) withWorkspace(adjust func(*sync.Options), use func(*tools.Workspace) error) error {
	root, err := a.findRoot()
	if err != nil {
		return err
	}
	options := a.options(root)
	if adjust != nil {
		adjust(&options)
	}
	workspace, err := a.open(options)
	if err != nil {
		return err
	}
	return errors.Join(use(workspace), workspace.Close())
}

// syncFirst brings the database up to date before a command reads it. A merged file is read as it is.
func syncFirst(ctx context.Context, workspace *tools.Workspace) error {
	if workspace.ReadOnly() {
		return nil
	}
	return workspace.CatchUp(ctx, sync.Startup)
}

// syncWholly is syncFirst for a command whose output has no place to admit that the index is behind.
func syncWholly(ctx context.Context, workspace *tools.Workspace) error {
	if err := syncFirst(ctx, workspace); err != nil {
		return err
	}
	lag, err := workspace.Lag(ctx)
	if lag.Warning != "" && lag.Behind() {
		return errors.New("the index is behind the files: " + lag.Warning)
	}
	if lag.Warning != "" {
		fmt.Fprintln(os.Stderr, text.Printable(lag.Warning))
	}
	return err
}

// fillVectors embeds what is new. Its failure is no failure of the command, since the index is whole without vectors.
func (a *app) fillVectors(ctx context.Context, workspace *tools.Workspace, progress func(sync.Progress)) {
	if err := search.FillVectors(ctx, workspace, progress); err != nil && ctx.Err() == nil {
		a.log.Warn("embedding failed; search goes on by words", "error", err.Error())
	}
}

// fillVectorsFor is fillVectors before a search in a mode that needs them.
func (a *app) fillVectorsFor(
	ctx context.Context,
	workspace *tools.Workspace,
	mode string,
	progress func(sync.Progress),
) {
	if search.NeedsVectors(cmp.Or(mode, workspace.Config().Search.DefaultMode)) {
		a.fillVectors(ctx, workspace, progress)
	}
}

// released is the version of a release's build, which the linker sets.
var released string

func version() string {
	if released != "" {
		return released
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "0.1.0-dev"
}
