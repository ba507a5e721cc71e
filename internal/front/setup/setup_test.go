package setup

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestAddingAndRemovingKeepsEveryOtherByte(t *testing.T) {
	for client, samples := range map[string][]string{
		"claude": {
			"",
			"{\n\t// mine\n\t\"mcpServers\": { // theirs\n\t\t\"other\": {\"args\": [\"}\", \"//\"]}, /* , */\n\t},\n\t\"n\": 12345678901234567890\n}\n",
			"\uFEFF{\r\n    \"theme\": \"dark\"\r\n}\r\n",
			`{"mcpServers":{"other":{}}}`,
			"{\n  \"mcpServers\": // mine\n  {\n  }\n}",
			"// a comment\n{\n  \"mcpServers\": {\n    // none yet\n  }\n}",
		},
		"codex": {"", "# mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"o\" # theirs\n", "a = 1\r\n"},
	} {
		for _, before := range samples {
			file := map[string]string{"claude": ".mcp.json", "codex": ".codex/config.toml"}[client]
			tree := kbtest.NewTree(t, file, before)
			edit := func(remove bool) Change {
				changes, err := Plan(Request{Root: tree.Root, Clients: []string{client}, Remove: remove})
				kbtest.Must(t, err)
				kbtest.Must(t, changes[0].Apply())
				return changes[0]
			}
			added := edit(false).After
			var parsed struct {
				McpServers map[string]struct{ Command string }
			}
			if client == "claude" {
				kbtest.Must(t, json.Unmarshal([]byte(jsontree.Strict(strings.TrimPrefix(added, "\uFEFF"))), &parsed))
				kbtest.Equal(t, "command", parsed.McpServers["bunner-kb"].Command, "bunner-kb")
			}
			kbtest.Equal(
				t,
				"line ends",
				strings.Count(added, "\r\n") == strings.Count(added, "\n"),
				strings.Contains(before, "\r"),
			)
			kbtest.Equal(t, "a second time", edit(false).After, added)
			kbtest.Equal(t, "removed", edit(true).After, before)
		}
	}
}

func TestAMarkInProseOrCodeIsNoMark(t *testing.T) {
	const own = "Leave `" + "<!-- bunner-kb:start -->` alone.\n\n```\n" + noteStart + noteEnd + "```\n\nImportant.\n"
	added, err := editNote(own, false)
	kbtest.Must(t, err)
	kbtest.Equal(t, "added", added, own+"\n"+note)
	removed, err := editNote(added, true)
	kbtest.Must(t, err)
	kbtest.Equal(t, "removed", removed, own)
}

func TestClientsThatShareAFileByALink(t *testing.T) {
	tree := kbtest.NewTree(t, ".mcp.json", "{}\n", ".vscode/settings.json", "{}", "bunner.kb.schema.json", "mine")
	kbtest.Must(t, os.Symlink("../.mcp.json", tree.Path(".vscode/mcp.json")))
	run := func(r Request) string {
		r.Root, r.Clients = tree.Root, []string{"claude", "vscode"}
		changes, err := Plan(r)
		kbtest.Must(t, err)
		for _, c := range changes {
			kbtest.Must(t, c.Apply())
		}
		data, err := os.ReadFile(tree.Path(".vscode/mcp.json"))
		kbtest.Must(t, err)
		return string(data)
	}
	kbtest.Equal(t, "entries", strings.Count(run(Request{}), `"bunner-kb":`), 2)
	kbtest.Equal(t, "removed", run(Request{Remove: true, Schema: "ours"}), "{}\n")
	_, err := os.Stat(tree.Path("bunner.kb.schema.json"))
	kbtest.Must(t, err)
}

func TestRemovingAnEntryThatWasWrittenByHand(t *testing.T) {
	for before, want := range map[string]string{
		"{\"s\": {\n  \"a\": 1, // one\n  \"bunner-kb\": {}\n}}": "{\"s\": {\n  \"a\": 1 // one\n}}",
		`{"s": {"a": 1, "bunner-kb": {}, "b": 2}}`:               `{"s": {"a": 1, "b": 2}}`,
		"{\"s\": {\"a\": 1, // one\n\"bunner-kb\": {}}}":         "{\"s\": {\"a\": 1 // one\n}}",
	} {
		got, err := slot{path: []string{"s"}}.edit(before, true)
		kbtest.Must(t, err)
		kbtest.Equal(t, "JSON", got, want)
	}
	got, err := editTOML(
		"[mcp_servers.\"bunner-kb\"]\nargs = [\n  \"serve\",\n]\n[mcp_servers.bunner-kb.env]\nA = \"1\"\n\n# next\n[b]\n",
		"",
		true,
	)
	kbtest.Must(t, err)
	kbtest.Equal(t, "TOML", got, "\n# next\n[b]\n")
	_, err = editTOML("mcp_servers = { a = {} }\n", "", false)
	kbtest.Fails(t, err, "edit it by hand")
}
