//go:build unix

package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

type documentReply struct {
	Hash, Content, Status, Reason string
	NextOffset                    int
}

func TestAPartOfADocumentNeverReplacesTheWhole(t *testing.T) {
	t.Parallel()
	long := "# Manual\n"
	for i := range 200 {
		long += fmt.Sprintf("\n## Part %d\n\nThis is the text of part %d, long enough to fill pages.\n", i, i)
	}
	tree := kbtest.NewTree(t, "a.md", long)
	server := tree.Spawn("--tools", "docs", "--autonomy", "1")
	call := func(tool string, args map[string]any) (reply documentReply) {
		args["path"] = "a.md"
		data, err := json.Marshal(args)
		kbtest.Must(t, err)
		kbtest.Must(t, json.Unmarshal([]byte(server.Call(t, tool, string(data)).Text), &reply))
		return reply
	}
	refused := func(what, hash, content string) {
		t.Helper()
		before := fileText(t, tree.Path("a.md"))
		reply := call("doc_write", map[string]any{"hash": hash, "content": content})
		if reply.Reason == "" || fileText(t, tree.Path("a.md")) != before {
			t.Fatalf("%s was written: %+v", what, reply)
		}
	}
	var pages []string
	var hash string
	for offset := 0; offset > 0 || pages == nil; {
		page := call("doc_read", map[string]any{"offset": offset, "maxBytes": 5000})
		refused("one page", page.Hash, page.Content+"\nA new line.\n")
		pages = append(pages, page.Content)
		hash = page.Hash
		offset = page.NextOffset
	}
	for i := range pages {
		refused(fmt.Sprint("all but page ", i), hash, strings.Join(pages[:i], "")+strings.Join(pages[i+1:], ""))
	}
	edited := strings.Replace(strings.Join(pages, ""), "of part 7,", "of part seven,", 1)
	kbtest.Equal(t, "all pages", call("doc_write", map[string]any{"hash": hash, "content": edited}).Status, "done")

	section := call("doc_read", map[string]any{"section": "part-150"})
	kbtest.Equal(
		t,
		"the section",
		section.Content,
		"## Part 150\n\nThis is the text of part 150, long enough to fill pages.\n\n",
	)
	refused("a section as the whole", section.Hash, section.Content)
	written := call("doc_write", map[string]any{"hash": section.Hash, "section": "part-150", "content": "Short."})
	refused("a page, after a section", written.Hash, pages[0])
	hash = call("doc_read", map[string]any{"section": "part-3"}).Hash
	call("doc_write", map[string]any{"hash": hash, "section": "part-3", "removeSection": true})
	want := strings.NewReplacer("This is the text of part 150, long enough to fill pages.", "Short.",
		"## Part 3\n\nThis is the text of part 3, long enough to fill pages.\n\n", "").Replace(edited)
	_, body, _ := strings.Cut(fileText(t, tree.Path("a.md")), "---\n\n")
	kbtest.Equal(t, "the document", body, want)

	var whole documentReply
	kbtest.Must(t, json.Unmarshal([]byte(tree.Run("doc", "read", "a.md", "--json")), &whole))
	kbtest.Equal(
		t,
		"shortening it on purpose",
		call("doc_write", map[string]any{"hash": whole.Hash, "content": "# Manual"}).Status,
		"done",
	)
}

func TestEveryRowFollowsAMovedWorkspace(t *testing.T) {
	t.Parallel()
	parent := kbtest.NewTree(
		t,
		"old/a.spec.md",
		"# A\n\n- **REQ-1**: It works.\n",
		"old/a.ts",
		"/** @implements REQ-1 */\nexport const a = 1",
	)
	old := kbtest.Tree{T: t, Root: parent.Path("old")}
	moved := kbtest.Tree{T: t, Root: parent.Path("new")}
	old.Run("doc", "read", "a.spec.md")
	kbtest.Must(t, os.Rename(old.Root, moved.Root))
	contains(t, moved.Run("doc", "read", "a.spec.md", "--json"), `"reads":2`)
	tables := kbtest.SQL(t, moved.DatabasePath(),
		`SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = 'workspace_id'`)
	contains(t, tables, "document_read")
	id := kbtest.SQL(t, moved.DatabasePath(), `SELECT id FROM workspace`)
	for table := range strings.FieldsSeq(tables) {
		kbtest.Equal(t, table, kbtest.SQL(t, moved.DatabasePath(), `SELECT DISTINCT workspace_id FROM `+table), id)
	}
}

func TestCommandsPrintListsThatNoReplyCouldHold(t *testing.T) {
	const count = 1100
	tree := kbtest.NewTree(t, "src/a.ts", "export function a() {}\n")
	spec := "# Many\n"
	for i := range count {
		tree.Write(fmt.Sprintf("test/t%d.test.ts", i), "import { a } from '../src/a'\ntest('runs', () => a())\n")
		spec += fmt.Sprintf("\n- **FR-%04d**: The system MUST hold.\n", i+1)
	}
	tree.Write("specs/001-many/spec.md", spec)

	kbtest.Equal(t, "test files", strings.Count(tree.Run("tests", "src/a.ts"), ".test.ts\n"), count)
	var coverage struct {
		Rules      []any
		NextOffset int
	}
	kbtest.Must(t, json.Unmarshal([]byte(tree.Run("coverage", "--json", "specs/001-many/spec.md")), &coverage))
	kbtest.Equal(t, "rules", len(coverage.Rules), count)
	kbtest.Equal(t, "offset", coverage.NextOffset, 0)
}
