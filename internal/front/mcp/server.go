// Package mcp serves the tools over the Model Context Protocol on stdio.
// It is the only package that knows the protocol.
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
	"slices"
	gosync "sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/docs"
)

// Options say what to serve.
type Options struct {
	Version string
	Log     *slog.Logger
	// TextReplies sends compact text in place of JSON.
	TextReplies bool
	// Tools returns those on offer, which may change with the workspace's configuration.
	Tools func() []*tools.Tool
	// Engine returns the workspace for a call. clientRoot is empty at first; if it then fails
	// with ErrNeedRoot, it is called again with the client's first root.
	Engine func(clientRoot string) (*tools.Workspace, error)
}

// ErrNeedRoot says that the workspace is not known until the client names it.
var ErrNeedRoot = errors.New("no workspace")

// session is the talk with the one client.
type session struct {
	Options
	server  *server.MCPServer
	serving context.Context
	in      *limitedLines

	mu gosync.Mutex
	// listed holds the tools that the client was last told of.
	listed []*tools.Tool
}

// Serve answers on out what arrives on in, until in ends or ctx does.
func Serve(ctx context.Context, o Options, in io.Reader, out io.Writer) error {
	replies := &replies{to: out, cancelled: map[string]bool{}}
	s := &session{Options: o, serving: ctx, in: &limitedLines{in: bufio.NewReader(in), replies: replies}}
	s.server = server.NewMCPServer("bunner-kb", o.Version,
		server.WithToolCapabilities(true), server.WithPromptCapabilities(false),
		server.WithToolFilter(s.onOffer), server.WithInstructions(protocol(o.Tools(), instructions)))
	s.addPrompts()
	var all []server.ServerTool
	for _, t := range tools.All() {
		tool := mcp.NewToolWithRawSchema(t.Name, t.Description, t.InputSchema())
		tool.Annotations = mcp.ToolAnnotation{
			ReadOnlyHint:    new(!t.Writes),
			DestructiveHint: new(t.Destroys),
			OpenWorldHint:   new(false),
		}
		if t.Minimal {
			// Claude Code would hide it behind a search for tools, where no agent looks before it runs grep.
			tool.Meta = mcp.NewMetaFromMap(map[string]any{"anthropic/alwaysLoad": true})
		}
		all = append(all, server.ServerTool{Tool: tool, Handler: s.handler(t)})
	}
	s.server.AddTools(all...)
	stdio := server.NewStdioServer(s.server)
	stdio.SetErrorLogger(slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn))
	if err := stdio.Listen(ctx, s.in, replies); err != nil && ctx.Err() == nil {
		return fmt.Errorf("serve MCP: %w", err)
	}
	return nil
}

// onOffer filters the list of tools. The library also asks it about the single tool of each call.
func (s *session) onOffer(ctx context.Context, all []mcp.Tool) []mcp.Tool {
	isCall := len(all) == 1
	_, err := s.engine(ctx) // its configuration says which tools there are
	if isCall && err != nil {
		return all // the handler reports the error, or learns the root
	}
	offered := s.Tools()
	if !isCall {
		s.mu.Lock()
		s.listed = offered
		s.mu.Unlock()
	}
	return slices.DeleteFunc(slices.Clone(all), func(tool mcp.Tool) bool { return !has(offered, tool.Name) })
}

func has(offered []*tools.Tool, name string) bool {
	return slices.ContainsFunc(offered, func(t *tools.Tool) bool { return t.Name == name })
}

// announceTools tells the client if the tools are no longer those that it has listed.
func (s *session) announceTools() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.listed != nil && !slices.Equal(s.listed, s.Tools()) {
		s.listed = nil
		s.server.SendNotificationToAllClients(mcp.MethodNotificationToolsListChanged, nil)
	}
}

func (s *session) handler(t *tools.Tool) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (result *mcp.CallToolResult, _ error) {
		defer func() {
			if r := recover(); r != nil {
				s.Log.Error("a tool panicked", "tool", t.Name, "panic", fmt.Sprint(r), "stack", string(debug.Stack()))
				result = s.resultOf(tools.Failure(fmt.Errorf("internal error in %s: %v", t.Name, r)))
			}
		}()
		defer s.announceTools()
		engine, ask, err := s.engineFor(ctx, request)
		switch {
		case ask != nil:
			return ask, nil
		case err != nil:
			return s.resultOf(tools.Failure(err)), nil
		case !slices.Contains(s.Tools(), t):
			return s.resultOf(tools.Failure(fmt.Errorf("%s is in none of this workspace's toolsets", t.Name))), nil
		}
		return s.call(ctx, engine, t, request), nil
	}
}

func (s *session) call(
	ctx context.Context,
	engine *tools.Workspace,
	t *tools.Tool,
	request mcp.CallToolRequest,
) *mcp.CallToolResult {
	working, cancel := s.workingContext(ctx)
	defer cancel()
	proposal, answer, asked := formAnswered(request)
	if asked && isYes(answer) {
		return s.resultOf(docs.Decide(working, engine, proposal, true))
	}
	args, err := json.Marshal(request.GetRawArguments())
	if err != nil {
		return s.resultOf(tools.Failure(err))
	}
	started := time.Now()
	reply := t.Call(working, engine, args)
	text := s.written(reply)
	s.Log.Info("tool called", "tool", t.Name, "durationMs", float64(time.Since(started).Microseconds())/1000,
		"bytes", len(text), "failed", reply.Problem != nil)
	waiting := docs.Waiting(reply)
	form := approvalForm(ctx, waiting)
	switch {
	case form == nil || asked:
	case isModern(ctx):
		return askToRepeatWithAnswer(waiting, *form)
	case isYes(s.askNow(ctx, *form)):
		return s.resultOf(docs.Decide(working, engine, waiting.ID, true))
	}
	return textResult(text, reply.Problem != nil)
}

// grace is how long a call goes on after the end of stdin. That cancels every call, but a
// script that writes its requests and closes the pipe still wants the answers.
const grace = 500 * time.Millisecond

func (s *session) workingContext(call context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(s.serving)
	end := func() {
		if s.in.ended.Load() {
			time.AfterFunc(grace, cancel)
		} else {
			cancel()
		}
	}
	if call.Err() != nil { // it was cancelled while it waited for its turn, and must not begin to write
		end()
	}
	stop := context.AfterFunc(call, end)
	return ctx, func() {
		stop()
		cancel()
	}
}

func (s *session) written(reply tools.Reply) string {
	if s.TextReplies {
		return reply.Compact()
	}
	return reply.JSON()
}

func (s *session) resultOf(reply tools.Reply) *mcp.CallToolResult {
	return textResult(s.written(reply), reply.Problem != nil)
}

func textResult(text string, failed bool) *mcp.CallToolResult {
	result := mcp.NewToolResultText(text)
	result.IsError = failed
	return result
}
