package tools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
)

func decode[T any](t *testing.T, reply tools.Reply) (value T) {
	t.Helper()
	if reply.Message() != "" {
		t.Fatal(reply.JSON())
	}
	kbtest.Must(t, json.Unmarshal([]byte(reply.JSON()), &value))
	return value
}

// crowded has 5,000 users of one function, and much of everything else.
func crowded(t *testing.T) *kbtest.Workspace {
	w := kbtest.New(t, "hub.ts", "export function hub() {}\n")
	for file := range 50 {
		var source strings.Builder
		fmt.Fprintf(&source, "import { hub } from './hub'\nimport './f%d.test'\n", (file+1)%50)
		for i := range 100 {
			fmt.Fprintf(
				&source,
				"/** %s */\nexport function user%d() { hub() }\nit('case %d', () => user%d())\n",
				strings.Repeat("Uses the hub ", 30),
				i,
				i,
				i,
			)
		}
		w.Write(
			fmt.Sprintf("f%d.test.ts", file),
			source.String(),
			fmt.Sprintf("%s%d.png", strings.Repeat("long", 50), file),
			"",
		)
	}
	var spec, code strings.Builder
	for i := range 300 {
		fmt.Fprintf(&spec, "- **REQ-%d**: %s [gone](gone%d.md)\n", i, strings.Repeat("The hub is used. ", 20), i)
		fmt.Fprintf(&code, "// @implements REQ-0, REQ-%d, REQ-9%d\nexport const f%d = 1\n", i/2, i, i)
	}
	w.Write("big.spec.md", spec.String(), "tagged.ts", code.String())
	w.Sync()
	return w
}

func TestRepliesOfACrowdedWorkspace(t *testing.T) {
	t.Parallel()
	w := crowded(t)
	t.Run("every default reply is under 8 KB", func(t *testing.T) {
		keys := `{"entityKeys": ["hub", "user1", "f1.test.ts", "f2.test.ts", "f3.test.ts", "f4.test.ts", "f5.test.ts", "f6.test.ts", "nope"]}`
		hub := `{"entityKey": "hub"}`
		relation := w.SQL(`SELECT min(id) FROM relation`)
		arguments := map[string]string{
			"search":           `{"query": "hub"}`,
			"describe":         `{"entityKey": "f1.test.ts"}`,
			"relations":        hub,
			"references":       hub,
			"facts":            hub,
			"impact_analysis":  hub,
			"dependency_graph": hub,
			"changelog":        hub,
			"evidence":         `{"relationId": ` + relation + `}`,
			"affected_tests":   `{"targets": ["hub"]}`,
			"trace_chain":      `{"fromKey": "f1.test.ts", "toKey": "f0.test.ts"}`,
			"find_orphans":     `{"entityType": "test", "unused": true}`,
			"bulk_describe":    keys,
			"bulk_facts":       keys,
			"verify_integrity": `{"level": "full"}`,
			"snapshot":         `{"from": 1}`,
			"coverage_map":     `{"specKey": "big"}`,
			"context":          keys,
		}
		core, err := tools.Select([]string{"core"})
		kbtest.Must(t, err)
		for _, tool := range core {
			if reply := call(w, tool.Name, arguments[tool.Name]); reply.Message() != "" || len(reply.JSON()) >= 8000 {
				t.Errorf("%s: %d bytes %s", tool.Name, len(reply.JSON()), reply.Message())
			}
		}
		if reply := call(w, "describe", `{"entityKey": "user1"}`); len(reply.JSON()) >= 8000 ||
			!strings.Contains(reply.JSON(), `"totalCandidates":50`) {
			t.Errorf("candidates: %s", reply.JSON())
		}
	})
	t.Run("context keeps to any budget", func(t *testing.T) {
		for budget := 1000; budget < 65000; budget = budget*3/2 + 7 {
			reply := call(
				w,
				"context",
				fmt.Sprintf(`{"entityKeys": ["hub", "f1.test.ts", "tagged.ts", "nope", "big.spec.md"], "maxBytes": %d}`, budget),
			)
			if reply.Message() != "" || len(reply.JSON()) > budget || len(reply.JSON()) < budget/2 {
				t.Errorf("%d bytes for a budget of %d: %.300s", len(reply.JSON()), budget, reply.JSON())
			}
		}
	})
	t.Run("paging reaches every user", func(t *testing.T) {
		seen := map[string]bool{}
		for offset := 0; ; {
			page := decode[struct {
				Relations                  []struct{ Src string }
				TotalRelations, NextOffset int
			}](t, call(w, "relations", fmt.Sprintf(`{"entityKey": "hub", "direction": "incoming", "limit": 1000, "offset": %d}`, offset)))
			kbtest.Equal(t, "total", page.TotalRelations, 5000)
			for _, r := range page.Relations {
				seen[r.Src] = true
			}
			offset = page.NextOffset
			if offset == 0 {
				break
			}
		}
		kbtest.Equal(t, "users", len(seen), 5000)
	})
	t.Run("a cancelled walk stops and leaves the connection usable", func(t *testing.T) {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		for name, args := range map[string]string{"impact_analysis": `{"entityKey": "hub"}`, "affected_tests": `{"targets": ["hub"]}`} {
			tool, _ := tools.Find(name)
			kbtest.Equal(t, name, tool.Call(ctx, w.Tools, []byte(args)).Message(), "context canceled")
		}
		expect(w, "describe", `{"entityKey": "hub"}`, "relationSummary incoming=5000")
	})
}

func TestEvidenceGivesEveryLineOfARelation(t *testing.T) {
	w := kbtest.New(t, "a.ts", "export function f() {}\n", "b.ts", "import { f as g } from './a'\ng()\n\ng()\n")
	w.Sync()
	args := `{"relationId": ` + w.SQL(`SELECT relation_id FROM v_relation WHERE via = 'call'`) + `}`
	expect(
		w,
		"evidence",
		args,
		"relation * src=module:b.ts dst=symbol:a.ts#f\nevidence[0] * payloadText=calls g * file=b.ts line=2 lines=[2 4]\nstale false",
	)
	w.Write("b.ts", "")
	expect(w, "evidence", args, "stale true\npending 1")
	w.Sync()
	expect(w, "evidence", args, "reason unknown")
}

func TestEqualFilesGiveEqualSnapshotsAndOnlyDecisionsMoveTheirHash(t *testing.T) {
	files := []string{"a.ts", "export const a = 1\n", "b/c.ts", "export const c = 1\n"}
	hashes := func(w *kbtest.Workspace) db.Snapshot {
		w.Sync()
		s := decode[db.Snapshot](t, call(w, "snapshot", ""))
		return db.Snapshot{StructureHash: s.StructureHash, DecisionHash: s.DecisionHash, CompositeHash: s.CompositeHash}
	}
	w := withSpecs(t, append(files, "d.spec", "decision:D keep it simple\n")...)
	first := hashes(w)
	w.Write("a.ts", "export const a = 2\n")
	edited := hashes(w)
	if edited.StructureHash == first.StructureHash || edited.CompositeHash == first.CompositeHash ||
		edited.DecisionHash != first.DecisionHash {
		t.Fatalf("after a code edit: %+v, was %+v", edited, first)
	}
	w.Write(files...)
	kbtest.Equal(t, "after undoing it", hashes(w), first)
	kbtest.Equal(t, "elsewhere", hashes(withSpecs(t, append(files, "d.spec", "decision:D keep it simple\n")...)), first)
	w.Write("d.spec", "decision:D keep it fast\n")
	if hashes(w).DecisionHash == first.DecisionHash {
		t.Fatal("a changed decision left its hash alone")
	}
}

func TestWorkspacesOfAMergedFileKeepApart(t *testing.T) {
	left := kbtest.New(
		t,
		"a.ts",
		"export function shared() {}\nexport function onlyLeft(x) { shared(); x.go() }\nimport 'zod'\n",
		"gone.ts",
		"",
	)
	right := kbtest.New(t, "a.ts", "export function shared() {}\nexport class OnlyRight { go() {} }\n")
	left.Sync()
	left.Remove("gone.ts")
	left.Sync()
	right.Sync()
	out := filepath.Join(kbtest.TempDir(t), "all.sqlite")
	merge := func(inputs ...*kbtest.Workspace) *kbtest.Workspace {
		var paths []string
		for _, w := range inputs {
			paths = append(paths, w.Engine.DatabasePath())
		}
		_, err := db.Merge(context.Background(), kbtest.Schema(t), out, paths)
		kbtest.Must(t, err)
		tree := kbtest.NewTree(t)
		options := tree.Options()
		options.DB.Path = out
		return tree.Open(options)
	}
	all := merge(left, right)
	in := func(w *kbtest.Workspace) string { return `"workspaceId": "` + w.SQL(`SELECT id FROM workspace`) + `"` }
	expect(
		all,
		"kb_health",
		"",
		"counts * tombstoned=1 * workspaces=2\nworkspaces* root="+left.Root+" entities=4\nworkspaces* root="+right.Root+" entities=4",
	)
	expect(all, "search", `{"query": "shared"}`, "error * pass workspaceId,")
	expect(all, "search", `{"query": "only", "filters": {`+in(left)+`}}`, "matches[0] *#onlyLeft\n! *OnlyRight")
	expect(all, "search", `{"query": "x", "workspaceId": "nope"}`, "reason unknown")
	expect(all, "relations", `{"entityKey": "shared", `+in(left)+`}`, "totalRelations 1")
	expect(all, "relations", `{"entityKey": "shared", `+in(right)+`}`, "totalRelations 0")
	expect(all, "relations", `{"entityKey": "OnlyRight.go", `+in(right)+`}`, "totalRelations 0\n! possible")
	expect(all, "describe", `{"entityKey": "onlyLeft", `+in(right)+`}`, "reason unknown\n! nearMisses*")
	expect(all, "evidence", `{"relationId": `+all.SQL(`SELECT min(id) FROM relation`)+`, `+in(right)+`}`, "reason unknown")
	expect(all, "recent_changes", `{`+in(right)+`}`, "totalChanges 4")
	expect(all, "verify_integrity", `{`+in(left)+`}`, "ok true")
	expect(all, "sync", "", "error the database is served read-only")

	right.Write("a.ts", "export const replaced = 1\n")
	right.Sync()
	all = merge(right)
	for _, w := range []*kbtest.Workspace{left, right} {
		var got, want strings.Builder
		w.Read(func(r *db.Reader) { kbtest.Must(t, r.Dump(&want)) })
		all.Read(func(r *db.Reader) { kbtest.Must(t, r.In(w.SQL(`SELECT id FROM workspace`)).Dump(&got)) })
		kbtest.Equal(t, "merged again", got.String(), want.String())
	}
	_, err := db.Merge(context.Background(), kbtest.Schema(t), left.Engine.DatabasePath(), []string{out})
	kbtest.Fails(t, err, "a workspace's own database")
}

func TestContextOfALongFileShowsThePlaceAskedFor(t *testing.T) {
	filler := strings.Repeat("int filler = 1; // some words to take up room\n", 500)
	w := kbtest.New(
		t,
		"Long.groovy",
		filler+"void setLogLevel() { fail(\"level is not known\"); }\n"+filler,
		"level.ts",
		"/** Not a known level. */\nexport function setLevel(log) {}",
	)
	w.Sync()
	for _, args := range []string{`{"entityKeys": ["Long.groovy:501"]}`, `{"query": "setLogLevel"}`, `{"query": "level is not known"}`} {
		expect(w, "context", args, "targets* key=module:Long.groovy * 501 void setLogLevel() * omittedLines=1-4*, 5*-1001")
	}
	expect(w, "search", `{"query": "level is not known"}`, "matches[0] entity={key=module:Long.groovy * why=exact text")
}
