package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	gosync "sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/mcp"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

func (a *app) serveCommand() *cobra.Command {
	var toolsets []string
	var readOnly bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the tools over MCP on stdio",
		Long: "Serve the tools over MCP on stdio. The server answers at once, scans in the background and watches for changes.\n" +
			"It ends when stdin closes, on a signal, or when the process that started it dies.",
		Args: cobra.NoArgs,
		RunE: a.runs(slog.LevelInfo, func(ctx context.Context, _ []string) error { return a.serve(ctx, toolsets, readOnly) }),
	}
	command.Flags().StringSliceVar(&toolsets, "tools", nil, "`TOOLSETS` to offer, of "+strings.Join(tools.Toolsets(), ", ")+" (default: the configuration's, else core)")
	command.Flags().BoolVar(&readOnly, "read-only", false, "serve the database as it is, without its tree: never scan, watch or write")
	return command
}

func (a *app) serve(ctx context.Context, toolsets []string, readOnly bool) error {
	if _, err := tools.Select(toolsets); err != nil {
		return usageError{fmt.Errorf("--tools: %w", err)}
	}
	// A client that goes away breaks the pipes; that must be an error to stop on, not a death in mid-write.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go awaitParent(ctx, stop)
	context.AfterFunc(ctx, a.plugins.Close) // one that hangs must not hold up the end

	s := &served{app: a, ctx: ctx, readOnly: readOnly}
	engine, err := s.open("")
	if err != nil && !errors.Is(err, mcp.ErrNeedRoot) {
		return err
	}
	if toolsets == nil {
		if toolsets = config.Default().Toolsets; engine != nil {
			toolsets = engine.Config().Toolsets
		}
	}
	offered, err := tools.Select(toolsets)
	if err == nil {
		err = mcp.Serve(ctx, mcp.Options{Version: version(), Tools: offered, Log: a.log, Engine: s.open}, os.Stdin, os.Stdout)
	}
	stop()
	return errors.Join(err, s.close())
}

// served opens the workspace of a server once, which is at its start unless only the client knows the root.
type served struct {
	app      *app
	ctx      context.Context
	readOnly bool

	mu      gosync.Mutex
	engine  *sync.Engine
	running gosync.WaitGroup
}

func (s *served) open(clientRoot string) (*sync.Engine, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.engine != nil {
		return s.engine, nil
	}
	root, err := s.findRoot(clientRoot)
	if err != nil {
		return nil, err
	}
	options := s.app.options(root)
	options.DB.ReadOnly = s.readOnly
	if s.engine, err = sync.Open(options); err != nil {
		return nil, err
	}
	s.app.log.Info("serving", "root", root, "database", s.engine.DatabasePath(), "readOnly", s.engine.ReadOnly(), "version", version())
	s.running.Go(s.engine.Start(s.ctx))
	s.running.Go(func() { tools.CheckOnSchedule(s.ctx, s.engine, s.app.log) })
	s.running.Go(func() { tools.KeepVectors(s.ctx, s.engine, s.app.log) })
	return s.engine, nil
}

func (s *served) findRoot(clientRoot string) (string, error) {
	if clientRoot != "" {
		root, err := config.FindRoot(clientRoot)
		if err == nil {
			err = config.CheckImplied(root)
		}
		return root, err
	}
	root, err := config.FindRoot(s.app.root)
	switch {
	case !errors.Is(err, config.ErrNoRoot):
		return root, err
	case s.readOnly && s.app.database != "":
		return root, nil // nothing under it will be read
	}
	return "", fmt.Errorf("%w: the client offers no root, and %w", mcp.ErrNeedRoot, err)
}

func (s *served) close() error {
	s.running.Wait()
	if s.engine == nil {
		return nil
	}
	return s.engine.Close()
}
