package cli

import (
	"cmp"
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
	"github.com/bunner-kb/bunner-kb/internal/front/mcp"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/admin"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

func (a *app) serveCommand() *cobra.Command {
	var toolsets []string
	var readOnly bool
	var replies string
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the tools over MCP on stdio",
		Long: "Serve the tools over MCP on stdio. The server answers at once, scans in the background and watches for changes.\n" +
			"It ends when stdin closes, on a signal, or when the process that started it dies.",
		Args: cobra.NoArgs,
		RunE: a.runs(slog.LevelInfo, func(ctx context.Context, _ []string) error {
			if replies != "json" && replies != "text" {
				return usageError{fmt.Errorf("--replies %q is not one of json and text", replies)}
			}
			a.textReplies = replies == "text"
			return a.serve(ctx, toolsets, readOnly)
		}),
	}
	command.Flags().
		StringSliceVar(&toolsets, "tools", nil, "`TOOLSETS` to offer, of "+strings.Join(tools.Toolsets(), ", ")+" (default: the configuration's, else core)")
	command.Flags().
		BoolVar(&readOnly, "read-only", false, "serve the database as it is, without its tree: never scan, watch or write")
	command.Flags().StringVar(&replies, "replies", "json", "`FORMAT` of the replies: json, or text, which is far shorter")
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

	s := &served{app: a, ctx: ctx, readOnly: readOnly, toolsets: toolsets}
	// A client shows nothing of a server that ends before the handshake, so an error waits for the first call.
	if _, err := s.open(""); err != nil && !errors.Is(err, mcp.ErrNeedRoot) {
		a.log.Error("the workspace does not open; each call tries again", "error", err.Error())
	}
	err := mcp.Serve(
		ctx,
		mcp.Options{Version: version(), Tools: s.offered, Log: a.log, Engine: s.open, TextReplies: a.textReplies},
		os.Stdin,
		os.Stdout,
	)
	stop()
	return errors.Join(err, s.close())
}

// served opens the workspace of a server once: at its start, unless that fails or only the client knows the root.
type served struct {
	app      *app
	ctx      context.Context
	readOnly bool
	// toolsets are those of the command line, if it names any.
	toolsets []string

	mu         gosync.Mutex
	clientRoot string
	workspace  *tools.Workspace
	openErr    error
	running    gosync.WaitGroup
}

func (s *served) offered() []*tools.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	toolsets := s.toolsets
	if toolsets == nil && s.workspace != nil {
		toolsets = s.workspace.Config().Toolsets
	} else if toolsets == nil {
		toolsets = config.Default().Toolsets
	}
	offered, _ := tools.Select(toolsets) // the flag and the file have both been checked
	return offered
}

func (s *served) open(clientRoot string) (*tools.Workspace, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspace == nil {
		s.openErr = s.start(cmp.Or(clientRoot, s.clientRoot))
	}
	return s.workspace, s.openErr
}

func (s *served) start(clientRoot string) error {
	root, err := s.findRoot(clientRoot)
	if err != nil {
		return err
	}
	s.clientRoot = clientRoot
	options := s.app.options(root)
	options.DB.ReadOnly = s.readOnly
	options.Yields = false
	workspace, err := s.app.open(options)
	if err != nil {
		return err
	}
	s.workspace = workspace
	s.app.log.Info(
		"serving",
		"root",
		root,
		"database",
		workspace.DatabasePath(),
		"readOnly",
		workspace.ReadOnly(),
		"version",
		version(),
	)
	s.running.Go(workspace.Start(s.ctx))
	s.running.Go(func() { admin.CheckOnSchedule(s.ctx, workspace, s.app.log) })
	s.running.Go(func() { search.KeepVectors(s.ctx, workspace, s.app.log) })
	return nil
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
	switch {
	case s.workspace != nil:
		return s.workspace.Close()
	case errors.Is(s.openErr, mcp.ErrNeedRoot):
		return nil
	}
	return s.openErr
}
