package mcp_test

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// person gives the answers that wait in it, and tells what was asked.
type person struct {
	answers chan mcp.ElicitationResponseAction
	asked   chan string
}

func (p person) Elicit(_ context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	p.asked <- request.Params.Message
	return &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: <-p.answers}}, nil
}

func TestThePersonIsAskedThroughTheClient(t *testing.T) {
	for _, protocol := range protocols[1:] {
		t.Run(protocol, func(t *testing.T) {
			tree, p := kbtest.NewTree(t), person{make(chan mcp.ElicitationResponseAction, 1), make(chan string, 1)}
			c := connect(t, tree.Command("serve", "--tools=core,docs,review"), protocol, client.WithElicitationHandler(p))
			for _, step := range []struct {
				answer mcp.ElicitationResponseAction
				status string
			}{{"cancel", "needs_approval"}, {"decline", "declined"}, {"accept", "done"}} {
				p.answers <- step.answer
				text, failed := call(t, c, "doc_write", `{"path":"a.md","content":"# Hello"}`)
				if failed || !strings.Contains(text, `"status":"`+step.status+`"`) || len(p.asked) != 1 || !strings.Contains(<-p.asked, "+# Hello") {
					t.Fatalf("after %s: %s", step.answer, text)
				}
				_, err := os.Stat(tree.Path("a.md"))
				kbtest.Equal(t, "written", err == nil, step.status == "done")
			}
		})
	}
}

func TestAClientThatCannotAskLeavesItToTheCommand(t *testing.T) {
	for _, protocol := range protocols {
		tree := kbtest.NewTree(t)
		c := connect(t, tree.Command("serve", "--tools=core,docs,review"), protocol)
		text, _ := call(t, c, "doc_write", `{"path":"a.md","content":"# Hello"}`)
		_, id, found := strings.Cut(text, "bunner-kb approve ")
		if !found {
			t.Fatalf("%s: %s", protocol, text)
		}
		kbtest.Equal(t, "the diff is shown", strings.Contains(tree.Run("approve", id[:12]), "+# Hello"), true)
		await(t, c, "doc_read", `{"path":"a.md"}`, "# Hello")
	}
}
