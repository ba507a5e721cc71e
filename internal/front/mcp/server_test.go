package mcp_test

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	_ "github.com/bunner-kb/bunner-kb/internal/front/cli" // so that a change to it outdates cached results
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestMain(m *testing.M) { kbtest.Main(m) }

func connect(t *testing.T, command *exec.Cmd, protocol string, options ...client.ClientOption) *client.Client {
	stdio := transport.NewStdioWithOptions(
		command.Path,
		nil,
		nil,
		transport.WithCommandFunc(
			func(context.Context, string, []string, []string) (*exec.Cmd, error) { return command, nil },
		),
	)
	c := client.NewClient(stdio, options...)
	kbtest.Must(t, c.Start(context.Background()))
	t.Cleanup(func() { kbtest.Must(t, c.Close()) })
	hello, err := c.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: protocol, ClientInfo: mcp.Implementation{Name: "test", Version: "1"},
	}})
	kbtest.Must(t, err)
	kbtest.Equal(t, "protocol", hello.ProtocolVersion, protocol)
	if n := len(hello.Instructions); n >= 2000 || !strings.Contains(hello.Instructions, "impact_analysis") {
		t.Errorf("the instructions have %d characters: %s", n, hello.Instructions)
	}
	return c
}

func call(t *testing.T, c *client.Client, tool, args string) (text string, failed bool) {
	t.Helper()
	result, err := c.CallTool(
		t.Context(),
		mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)}},
	)
	kbtest.Must(t, err)
	kbtest.Equal(t, "blocks", len(result.Content), 1)
	return mcp.GetTextFromContent(result.Content[0]), result.IsError
}

func await(t *testing.T, c *client.Client, tool, args, want string) {
	t.Helper()
	kbtest.Eventually(t, tool+" replies with "+want, func() bool {
		text, _ := call(t, c, tool, args)
		return strings.Contains(text, want) && !strings.Contains(text, `"scanning"`)
	})
}

var protocols = []string{"2024-11-05", "2025-06-18", mcp.LATEST_PROTOCOL_VERSION}

func TestAClientIsAnsweredDuringTheScanAndAfterIt(t *testing.T) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			tree := kbtest.NewTree(t, append(kbtest.Chain(3), ".bunner-kb/.gitignore", "*")...)
			// While the test holds the writer's lock, the scan cannot end.
			lock := flock.New(tree.DatabasePath() + "-sync.lock")
			kbtest.Must(t, lock.Lock())
			c := connect(t, tree.Command("serve"), protocol)
			text, failed := call(t, c, "search", `{"query":"f1"}`)
			if failed || !strings.Contains(text, `"scanning":true`) {
				t.Fatalf("the first reply: %s", text)
			}
			kbtest.Must(t, lock.Unlock())
			await(t, c, "impact_analysis", `{"entityKey":"f1"}`, `"entityKey":"symbol:src/d2/f2.ts#f2"`)

			text, failed = call(t, c, "relations", `{"entityKey":"f1","direction":"up"}`)
			if !failed || !strings.Contains(text, "incoming") {
				t.Errorf("a wrong argument must be a tool error that says what is right: %s", text)
			}
			text, _ = call(t, c, "describe", `{"entityKey":"f1"}`)
			kbtest.Equal(t, "what call prints", tree.Run("call", "describe", `{"entityKey":"f1"}`), text+"\n")
		})
	}
}

func TestTheToolListIsSmallPlainAndAnnotated(t *testing.T) {
	tree := kbtest.NewTree(t)
	list := func(flags ...string) *mcp.ListToolsResult {
		listed, err := connect(
			t,
			tree.Command(append(flags, "serve")...),
			protocols[1],
		).ListTools(t.Context(), mcp.ListToolsRequest{})
		kbtest.Must(t, err)
		return listed
	}
	core := list()
	encoded, err := json.Marshal(core)
	kbtest.Must(t, err)
	if len(encoded) >= 13_000 || strings.Contains(string(encoded), `"type":[`) ||
		strings.Contains(string(encoded), `Of":`) {
		t.Errorf("tools/list has %d bytes, or a type that is not plain:\n%s", len(encoded), encoded)
	}
	for _, tool := range core.Tools {
		kbtest.Equal(
			t,
			tool.Name+" is read-only",
			*tool.Annotations.ReadOnlyHint,
			tool.Name != "sync" && tool.Name != "purge_tombstones",
		)
		kbtest.Equal(t, tool.Name+" is destructive", *tool.Annotations.DestructiveHint, tool.Name == "purge_tombstones")
	}
	tree.Write("bunner.kb.jsonc", `{"toolsets":["minimal"]}`)
	var names []string
	for _, tool := range list().Tools {
		names = append(names, tool.Name)
	}
	kbtest.Equal(
		t,
		"minimal",
		strings.Join(names, " "),
		"affected_tests check_changes context describe impact_analysis references relations search",
	)
	kbtest.Equal(t, "the flag outranks the file", len(list("--tools=core").Tools), len(core.Tools))
}

func TestTheProtocolIsShortAndNamesOnlyToolsOnOffer(t *testing.T) {
	for toolset, hasCoverage := range map[string]bool{"core": true, "minimal": false} {
		c := connect(t, kbtest.NewTree(t).Command("serve", "--tools", toolset), protocols[1])
		prompts, err := c.ListPrompts(t.Context(), mcp.ListPromptsRequest{})
		kbtest.Must(t, err)
		kbtest.Equal(t, "prompts", len(prompts.Prompts), 2)
		prompt, err := c.GetPrompt(
			t.Context(),
			mcp.GetPromptRequest{
				Params: mcp.GetPromptParams{Name: "before_change", Arguments: map[string]string{"target": "Cart"}},
			},
		)
		kbtest.Must(t, err)
		text := mcp.GetTextFromContent(prompt.Messages[0].Content)
		if !strings.Contains(text, "change Cart.") || !strings.Contains(text, "impact_analysis") ||
			strings.Contains(text, "coverage_map") != hasCoverage {
			t.Errorf("the prompt of %s: %s", toolset, text)
		}
	}
}

type roots []mcp.Root

func (r roots) ListRoots(context.Context, mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	return &mcp.ListRootsResult{Roots: r}, nil
}

func TestAServerStartedInTheHomeFolderUsesTheClientsRoot(t *testing.T) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			home := kbtest.NewTree(t, "private.ts", "", "my project/a.ts", "export const found = 1")
			inHome := func() *exec.Cmd {
				command := exec.Command(kbtest.Binary(t), "serve")
				command.Dir, command.Env = home.Root, append(os.Environ(), "HOME="+home.Root, "USERPROFILE="+home.Root)
				return command
			}
			if text, failed := call(t, connect(t, inHome(), protocol), "search", `{"query":"found"}`); !failed ||
				!strings.Contains(text, "--root") {
				t.Errorf("with no root on offer: %s", text)
			}
			uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(home.Path("my project")), "/")}
			c := connect(t, inHome(), protocol, client.WithRootsHandler(roots{{URI: uri.String()}}))
			await(t, c, "search", `{"query":"found"}`, `"symbol:a.ts#found"`)
			if _, err := os.Stat(home.Path(".bunner-kb")); err == nil {
				t.Error("the home folder was indexed")
			}
		})
	}
}
