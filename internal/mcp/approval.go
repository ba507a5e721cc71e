package mcp

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

const approvalRequest = "approval"

// askPerson returns a result that has the client ask its person about an edit and call again, or nil if the client cannot.
// An edit too long to be read in a dialogue is left to the approve command.
func askPerson(ctx context.Context, p *tools.Proposal) *mcp.CallToolResult {
	const longestQuestion = 64 << 10
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	if p == nil || !ok {
		return nil
	}
	can, question := session.GetClientCapabilities().Elicitation, p.Summary+"\n\n"+p.Diff()+"\nApprove this edit?"
	if can == nil || can.Form == nil && can.URL != nil || len(question) > longestQuestion {
		return nil
	}
	return server.NewInputRequestBuilder(approvalRequest+" "+p.ID).Elicit(approvalRequest, mcp.ElicitationParams{
		Message: question, RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}},
	}).ToolResult()
}

// decision carries out the person's answer, if the call brings one. asked says that the person has had the question,
// even if they put it aside; the edit then goes on waiting.
func decision(ctx context.Context, engine *sync.Engine, request mcp.CallToolRequest) (reply *tools.Reply, asked bool) {
	id, asked := strings.CutPrefix(request.Params.RequestState, approvalRequest+" ")
	answer := server.ElicitationResponse(request.Params.InputResponses, approvalRequest)
	if !asked || answer == nil || answer.Action == mcp.ElicitationResponseActionCancel {
		return nil, asked
	}
	return new(tools.Decide(ctx, engine, id, answer.Action == mcp.ElicitationResponseActionAccept)), true
}
