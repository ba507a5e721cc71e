//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// largeFile is a head, many pieces and a tail. In a piece THIS is its number, and LAST that of the one before.
type largeFile struct {
	name, path        string
	head, piece, tail string
	// use, if set, is the piece of a second file, whose references break when the first is deleted.
	use string
}

func (f largeFile) text(size int) string {
	var text strings.Builder
	text.WriteString(f.head)
	for i := 0; text.Len() < size; i++ {
		text.WriteString(strings.NewReplacer("THIS", fmt.Sprint(i), "LAST", fmt.Sprint(max(0, i-1))).Replace(f.piece))
	}
	return text.String() + f.tail
}

const bracedStep = "        if (node.parent.kind == THIS && loose) {\n            total += checkLAST(node.parent, loose);\n        }\n"

// The functions have some twenty lines, as a compiler's do. A "flat" file has all its uses in one entity.
var largeFiles = []largeFile{
	{
		name: "typescript", path: "a.ts",
		head: "export interface Node { kind: number; parent: Node; flags: number }\n",
		piece: "/** Checks a node of the sort THIS. */\nexport function checkTHIS(node: Node, loose: any): number {\n" +
			"    let total = 0\n" + strings.Repeat(
			"    if (node.parent.kind === THIS && loose.flags) {\n        total += checkLAST(node.parent, loose)\n    }\n", 6) +
			"    return total\n}\n\n",
	},
	{
		name: "typescript-flat", path: "a.ts",
		head:  "import * as gone from './gone'\nexport function all(loose: any) {\n",
		piece: "    loose.memberTHIS(gone.exportTHIS, 'a step of the one long function')\n",
		tail:  "}\n",
	},
	{
		name: "typescript-used", path: "a.ts",
		piece: "export const textTHIS = '" + strings.Repeat("a message of the compiler ", 8) + "'\n",
		use:   "import { textTHIS } from './a'\nconsole.log(textTHIS) // " + strings.Repeat("a remark on it ", 12) + "\n",
	},
	{
		name: "python", path: "a.py",
		head: "class Node:\n    kind: int\n    parent: 'Node'\n\n",
		piece: "def checkTHIS(node: Node, loose) -> int:\n    '''Checks a node of the sort THIS.'''\n    total = 0\n" +
			strings.Repeat(
				"    if node.parent.kind == THIS and loose.flags():\n        total += checkLAST(node.parent, loose)\n", 8) +
			"    return total\n\n",
	},
	{
		name: "go", path: "a.go",
		head: "package a\n\ntype Node struct {\n\tkind int\n\tparent *Node\n}\n\n",
		piece: "// checkTHIS checks a node of the sort THIS.\nfunc checkTHIS(node *Node, loose bool) (total int) {\n" +
			strings.Repeat("\tif node.parent.kind == THIS && loose {\n\t\ttotal += checkLAST(node.parent, loose)\n\t}\n", 7) +
			"\treturn total\n}\n\n",
	},
	{
		name: "java",
		path: "A.java",
		head: "class A {\n    int kind;\n    A parent;\n\n",
		piece: "    /** Checks a node of the sort THIS. */\n    int checkTHIS(A node, boolean loose) {\n        int total = 0;\n" +
			strings.Repeat(
				bracedStep,
				6,
			) + "        return total;\n    }\n\n",
		tail: "}\n",
	},
	{
		name: "csharp", path: "A.cs",
		head: "class A {\n    int kind;\n    A parent;\n\n",
		piece: "    /// Checks a node of the sort THIS.\n    int checkTHIS(A node, bool loose) {\n        var total = 0;\n" +
			strings.Repeat(bracedStep, 6) + "        return total;\n    }\n\n",
		tail: "}\n",
	},
	{
		name: "rust",
		path: "a.rs",
		head: "struct Node { kind: u32, parent: Box<Node> }\n\n",
		piece: "/// Checks a node of the sort THIS.\nfn checkTHIS(node: &Node, loose: bool) -> u32 {\n    let mut total = 0;\n" +
			strings.Repeat(
				bracedStep,
				6,
			) + "    total\n}\n\n",
	},
	{
		name: "markdown", path: "a.md",
		head: "# Manual\n\n",
		piece: "## Part THIS\n\nIt follows [the last part](#part-LAST).\n\n" +
			strings.Repeat("A paragraph says what `checkTHIS` does, in *some* words that fill its line.\n\n", 10),
	},
	{
		name: "markdown-flat", path: "a.md",
		head:  "# Changes\n\n",
		piece: "- The change THIS corrects `checkTHIS`, as [its note](notes/THIS.md) explains at some length.\n",
	},
	{
		name: "sql", path: "a.sql",
		piece: "CREATE TABLE tTHIS (id int PRIMARY KEY, name text NOT NULL, last_id int REFERENCES tLAST (id));\n" +
			"-- name: ListTHIS :many\nSELECT a.id, b.name FROM tTHIS a JOIN tLAST b ON b.id = a.last_id WHERE a.name = $1;\n" +
			"INSERT INTO tTHIS (id, name) VALUES\n" + strings.Repeat("  (THIS, 'a row of the data that a dump holds'),\n", 15) +
			"  (0, '');\n",
	},
}

// BenchmarkLargeFiles gives the CPU time of indexing one file of 6 MB, of moving all its lines, and of deleting it.
// Each growth is that time over the time for a quarter of the file, so 4 is linear and 16 quadratic.
func BenchmarkLargeFiles(b *testing.B) {
	const size = 6_000_000
	for _, f := range largeFiles {
		b.Run(f.name, func(b *testing.B) {
			for b.Loop() {
				quarter := lifeOf(b, f, size/4)
				for stage, seconds := range lifeOf(b, f, size) {
					b.ReportMetric(seconds, stage+"-s")
					b.ReportMetric(seconds/quarter[stage], stage+"-growth")
				}
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func lifeOf(b *testing.B, f largeFile, size int) (seconds map[string]float64) {
	text := f.text(size)
	tree := kbtest.NewTree(b, f.path, text)
	if f.use != "" {
		tree.Write("user.ts", largeFile{piece: f.use}.text(size))
	}
	index := func() float64 {
		command := tree.Command("index")
		kbtest.Must(b, command.Run())
		return (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
	}
	seconds = map[string]float64{"index": index()}
	kbtest.Equal(
		b,
		"status",
		column(b, tree, `SELECT DISTINCT format('%s%s', status, reason) FROM v_file`),
		[]string{"indexed"},
	)
	tree.Write(f.path, "\n"+text)
	seconds["edit"] = index()
	tree.Remove(f.path)
	seconds["delete"] = index()
	return seconds
}
