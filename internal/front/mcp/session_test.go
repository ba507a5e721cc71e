package mcp_test

import (
	"bufio"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestACancelledCallGetsNoReply(t *testing.T) {
	tree := kbtest.NewTree(t, "a.ts", "", ".bunner-kb/.gitignore", "*")
	// While the test holds the writer's lock, sync cannot end by itself.
	lock := flock.New(tree.DatabasePath() + "-sync.lock")
	kbtest.Must(t, lock.Lock())
	defer func() { kbtest.Must(t, lock.Unlock()) }()
	command := tree.Command("serve")
	command.Stdin = strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":4}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"sync"}}
{"jsonrpc":"2.0","id":"three","method":"tools/call","params":{"name":"sync"}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"three"}}
{"jsonrpc":"2.0","id":4,"method":"ping"}
`,
	)
	out, err := command.Output()
	kbtest.Must(t, err)
	var answered []string
	for lines := bufio.NewScanner(strings.NewReader(string(out))); lines.Scan(); {
		answered = append(answered, strings.Split(lines.Text(), ",")[1])
	}
	slices.Sort(answered)
	kbtest.Equal(t, "replies", answered, []string{`"id":1`, `"id":4`})
}

func TestTheToolsetsOfTheClientsRootAreOffered(t *testing.T) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) {
			home := kbtest.NewTree(t, "app/bunner.kb.jsonc", `{"toolsets": ["minimal", "docs"]}`, "app/a.md", "# Found")
			command := exec.Command(kbtest.Binary(t), "serve")
			command.Dir = home.Root
			command.Env = append(os.Environ(), "HOME="+home.Root)
			uri := url.URL{Scheme: "file", Path: home.Path("app")}
			c := connect(t, command, protocol, client.WithRootsHandler(roots{{URI: uri.String()}}))
			names := func() string {
				listed, err := c.ListTools(t.Context(), mcp.ListToolsRequest{})
				kbtest.Must(t, err)
				var all []string
				for _, tool := range listed.Tools {
					all = append(all, tool.Name)
				}
				return fmt.Sprint(all)
			}
			const want = "[affected_tests check_changes context describe doc_delete doc_read doc_split doc_write impact_analysis link references relations search]"
			first := names()
			if !mcp.IsModernProtocol(protocol) { // there a server can learn the root only from a call
				kbtest.Equal(t, "the first list", first, want)
			}
			await(t, c, "doc_read", `{"path":"a.md"}`, "# Found")
			kbtest.Equal(t, "the list after a call", names(), want)
		})
	}
}
