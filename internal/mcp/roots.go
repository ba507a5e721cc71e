package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/bunner-kb/bunner-kb/sync"
)

const rootsRequest = "roots"

// engine returns the workspace of a call, or else a result that asks the client for its roots and has it call again.
func (o Options) engine(ctx context.Context, request mcp.CallToolRequest) (*sync.Engine, *mcp.CallToolResult, error) {
	engine, err := o.Engine("")
	if !errors.Is(err, ErrNeedRoot) {
		return engine, nil, err
	}
	answer := server.RootsResponse(request.Params.InputResponses, rootsRequest)
	switch {
	case answer == nil && request.Params.RequestState == "" && offersRoots(ctx):
		return nil, server.NewInputRequestBuilder(rootsRequest).Roots(rootsRequest).ToolResult(), nil
	case answer == nil || len(answer.Roots) == 0:
		return nil, nil, err
	}
	uri, err := url.Parse(answer.Roots[0].URI)
	if err != nil || uri.Scheme != "file" || uri.Path == "" {
		return nil, nil, fmt.Errorf("the client's first root %q is not a local folder: start the server with --root DIR", answer.Roots[0].URI)
	}
	if runtime.GOOS == "windows" {
		uri.Path = strings.TrimPrefix(uri.Path, "/")
	}
	engine, err = o.Engine(filepath.FromSlash(uri.Path))
	return engine, nil, err
}

func offersRoots(ctx context.Context) bool {
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	return ok && session.GetClientCapabilities().Roots != nil
}
