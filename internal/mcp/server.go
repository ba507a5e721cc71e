// Package mcp serves the tools over the Model Context Protocol on stdio. It is the only package that knows the protocol.
package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

// Options say what to serve.
type Options struct {
	Version string
	Tools   []*tools.Tool
	Log     *slog.Logger
	// Engine returns the workspace for a call. clientRoot is empty at first; if it then fails
	// with ErrNeedRoot, it is called again with the client's first root.
	Engine func(clientRoot string) (*sync.Engine, error)
}

// ErrNeedRoot says that the workspace is not known until the client names it.
var ErrNeedRoot = errors.New("no workspace")

// Serve answers on out what arrives on in, until in ends or ctx does.
func Serve(ctx context.Context, o Options, in io.Reader, out io.Writer) error {
	s := server.NewMCPServer("bunner-kb", o.Version, server.WithToolCapabilities(false), server.WithPromptCapabilities(false),
		server.WithInstructions(protocol(o.Tools, instructions)))
	o.addPrompts(s)
	for _, t := range o.Tools {
		tool := mcp.NewToolWithRawSchema(t.Name, t.Description, t.InputSchema())
		tool.Annotations = mcp.ToolAnnotation{ReadOnlyHint: new(!t.Writes), DestructiveHint: new(t.Destroys), OpenWorldHint: new(false)}
		s.AddTool(tool, o.handler(ctx, t))
	}
	stdio := server.NewStdioServer(s)
	stdio.SetErrorLogger(slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn))
	out = &lockedWriter{to: out}
	if err := stdio.Listen(ctx, &limitedLines{in: bufio.NewReader(in), refusals: out}, out); err != nil && ctx.Err() == nil {
		return fmt.Errorf("serve MCP: %w", err)
	}
	return nil
}

func (o Options) handler(serving context.Context, t *tools.Tool) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		defer func() {
			if r := recover(); r != nil {
				o.Log.Error("a tool panicked", "tool", t.Name, "panic", fmt.Sprint(r), "stack", string(debug.Stack()))
				result = resultOf(tools.Failure(fmt.Errorf("internal error in %s: %v", t.Name, r)))
			}
		}()
		engine, ask, err := o.engine(ctx, request)
		if ask != nil {
			return ask, nil
		}
		if err != nil {
			return resultOf(tools.Failure(err)), nil
		}
		args, err := json.Marshal(request.GetRawArguments())
		if err != nil {
			return resultOf(tools.Failure(err)), nil
		}
		working, cancel := withGrace(serving, ctx)
		defer cancel()
		started := time.Now()
		reply, asked := decision(working, engine, request)
		if reply == nil {
			reply = new(t.Call(working, engine, args))
		}
		o.Log.Info("tool called", "tool", t.Name, "durationMs", float64(time.Since(started).Microseconds())/1000, "bytes", len(reply.JSON), "failed", reply.Error != "")
		if ask := askPerson(ctx, reply.Waiting); ask != nil && !asked {
			return ask, nil
		}
		return resultOf(*reply), nil
	}
}

// grace is how long a call goes on after its cancellation. The end of stdin cancels calls too, and a
// script that writes its requests and closes the pipe still wants the answers.
const grace = 500 * time.Millisecond

func withGrace(serving, call context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(serving)
	stop := context.AfterFunc(call, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() { stop(); cancel() }
}

// resultOf gives text alone, which every client shows to its model.
func resultOf(reply tools.Reply) *mcp.CallToolResult {
	result := mcp.NewToolResultText(reply.JSON)
	result.IsError = reply.Error != ""
	return result
}
