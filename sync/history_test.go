package sync_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/sync"
)

// lastEvents lists the events of the latest run.
func lastEvents(w *kbtest.Workspace) string {
	return w.SQL(`SELECT action, entity_key FROM sync_event WHERE run_id = (SELECT max(id) FROM sync_run) ORDER BY 1, 2`)
}

func TestEventsFollowAnEntityThroughItsLife(t *testing.T) {
	w := kbtest.New(t, "a.ts", "export function f() { return 1 }\nexport function g() { f() }\n")
	w.Sync()
	kbtest.Equal(t, "first", lastEvents(w), "created|module:a.ts\ncreated|symbol:a.ts#f\ncreated|symbol:a.ts#g")
	const identities = `SELECT id FROM entity UNION ALL SELECT id FROM source UNION ALL SELECT id FROM relation UNION ALL SELECT id FROM fact`
	ids := w.SQL(identities)

	w.Sync()
	kbtest.Equal(t, "nothing changed", lastEvents(w), "")
	kbtest.Equal(
		t,
		"runs",
		w.SQL(`SELECT "trigger", status, stats ->> 'filesExtracted' FROM sync_run`),
		"manual|completed|1\nmanual|completed|0",
	)

	w.Write("a.ts", "\n\nexport function g() { f() }\nexport function f() { return 2 }\n")
	w.Sync()
	kbtest.Equal(t, "g only moved", lastEvents(w), "updated|module:a.ts\nupdated|symbol:a.ts#f")
	kbtest.Equal(t, "ids", w.SQL(identities), ids)
	relation := w.SQL(`SELECT id FROM relation`)

	w.Remove("a.ts")
	w.Sync()
	kbtest.Equal(t, "deleted", lastEvents(w), "deleted|module:a.ts\ndeleted|symbol:a.ts#f\ndeleted|symbol:a.ts#g")
	kbtest.Equal(
		t,
		"views",
		w.SQL(`SELECT 1 FROM v_entity UNION SELECT 1 FROM v_fact UNION SELECT 1 FROM v_relation UNION SELECT 1 FROM v_file`),
		"",
	)

	w.Write("a.ts", "export function f() { h() }\nfunction h() {}\n")
	w.Sync()
	kbtest.Equal(t, "restored", lastEvents(w), "created|symbol:a.ts#h\nrestored|module:a.ts\nrestored|symbol:a.ts#f")
	kbtest.Equal(t, "the old relation's id is not used again", w.SQL(`SELECT id > `+relation+` FROM relation`), "1")
}

func TestRelationIDsAreNotReusedByARebuiltDatabase(t *testing.T) {
	w := kbtest.New(t, "a.ts", "function f() {}\nf()\n")
	w.Sync()
	before := w.SQL(`SELECT max(id) FROM relation`)
	w.Remove(workfile.OwnFolder)
	w.Sync()
	kbtest.Equal(t, "newer", w.SQL(`SELECT min(id) > `+before+` FROM relation`), "1")
}

const renames = `SELECT s.entity_key, d.entity_key, d.meta ->> 'aliases' FROM relation JOIN entity s ON s.id = src_entity_id
	JOIN entity d ON d.id = dst_entity_id WHERE relation_type_id = 7 AND s.entity_type_id IN (4, 6) ORDER BY 1`

func TestMovesAreRecorded(t *testing.T) {
	const source = "export const x = 1\n"
	w := kbtest.New(t, "a/one/index.ts", source, "a/two/index.ts", source, "package.json", `{"name": "old"}`)
	w.Sync()
	w.Move("a", "b")
	w.Write("package.json", `{"name": "new"}`)
	w.Sync()
	kbtest.Equal(t, "twins keep apart", w.SQL(renames), `pkg:old|pkg:new|["pkg:old"]
symbol:a/one/index.ts#x|symbol:b/one/index.ts#x|["symbol:a/one/index.ts#x"]
symbol:a/two/index.ts#x|symbol:b/two/index.ts#x|["symbol:a/two/index.ts#x"]`)
	w.RequireFresh()

	w.Move("b", "a")
	w.Write("package.json", `{"name": "new", "version": "2"}`)
	w.Sync()
	kbtest.Equal(t, "moved back", w.SQL(renames), `pkg:old|pkg:new|["pkg:old"]
symbol:b/one/index.ts#x|symbol:a/one/index.ts#x|["symbol:b/one/index.ts#x"]
symbol:b/two/index.ts#x|symbol:a/two/index.ts#x|["symbol:b/two/index.ts#x"]`)
	w.RequireFresh()
}

func TestAMoveIsSeenAcrossRunsButNeverGuessed(t *testing.T) {
	w := kbtest.New(t, "a.ts", "export const a = 1\n", "b.ts", "export const b = 1\n", "c.ts", "export const c = 1\n")
	w.Sync()
	w.Move("a.ts", "a2.ts")
	w.Sync("a.ts")
	w.Remove("b.ts")
	w.Remove("c.ts")
	w.Write("b2.ts", "export const b = 2\n", "c2.ts", "export const c = 1\n", "c3.ts", "export const c = 1\n")
	w.Sync()
	kbtest.Equal(t, "renames", w.SQL(renames), `symbol:a.ts#a|symbol:a2.ts#a|["symbol:a.ts#a"]`)
}

func TestOldHistoryIsDropped(t *testing.T) {
	w := kbtest.New(t, "a.ts", "export const a = 1\n")
	w.Sync()
	w.Write("b.ts", "")
	w.Sync()
	w.SQL(`UPDATE sync_run SET started_at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', iif(id = 1, '-31 days', '-29 days'))`)
	w.Sync()
	kbtest.Equal(
		t,
		"kept",
		w.SQL(`SELECT id FROM sync_run UNION ALL SELECT entity_key FROM sync_event UNION ALL SELECT run_id FROM snapshot`),
		"2\n3\nmodule:b.ts\n2",
	)
	w.SQL(`UPDATE sync_run SET started_at = '2001-01-01T00:00:00.000Z'`)
	w.Sync()
	kbtest.Equal(
		t,
		"the last snapshot stays",
		w.SQL(`SELECT run_id FROM snapshot UNION ALL SELECT count(*) FROM sync_event`),
		"2\n0",
	)
	w.RequireFresh()
}

func TestTheDatabaseFollowsItsFolder(t *testing.T) {
	tree := kbtest.NewTree(t, "a.ts", "export const a = 1\n")
	engine, err := sync.Open(tree.Options())
	kbtest.Must(t, err)
	_, err = engine.Sync(context.Background(), sync.Request{Trigger: sync.Manual, Paths: []string{""}})
	kbtest.Must(t, err)
	kbtest.Must(t, engine.Close())
	oldID := kbtest.SQL(t, engine.DatabasePath(), `SELECT id FROM workspace`)

	moved := kbtest.Tree{T: t, Root: filepath.Join(kbtest.TempDir(t), "moved")}
	kbtest.Must(t, os.Rename(tree.Root, moved.Root))
	w := moved.Open(moved.Options())
	kbtest.Equal(t, "files extracted again", w.Sync().Stats.FilesExtracted, 0)
	kbtest.Equal(
		t,
		"rows",
		w.SQL(`SELECT count(*), repo_root, w.id = '`+oldID+`' FROM v_entity JOIN workspace w ON w.id = workspace_id`),
		"2|"+moved.Root+"|0",
	)
	kbtest.Equal(
		t,
		"history",
		w.SQL(`SELECT count(*) FROM sync_event JOIN sync_run r ON r.id = run_id JOIN workspace w ON w.id = workspace_id`),
		"2",
	)
}

func TestAnotherWorkspacesDatabaseIsRefused(t *testing.T) {
	first, second := kbtest.NewTree(t, "a.ts", ""), kbtest.NewTree(t)
	options := first.Options()
	options.DB.Path = filepath.Join(kbtest.TempDir(t), "shared.sqlite")
	first.Open(options).Sync()
	options.Config.Root = second.Root
	_, err := sync.Open(options)
	kbtest.Fails(t, err, "belongs to the workspace "+first.Root)
}

func TestAnotherBuildsRowsAreDerivedAgain(t *testing.T) {
	w := kbtest.New(t, "a.ts", "export const a = 1\n", "b.ts", "import { a } from './a'\nexport const b = a\n")
	w.Sync()
	w.SQL(
		`UPDATE meta SET value = 'older/build' WHERE key = 'fingerprint'; UPDATE entity SET summary = 'wrong';
		DELETE FROM own_fact; DELETE FROM relation; UPDATE link_data SET refs = x'ff'`,
	)
	next := w.Open(w.Options())
	next.Sync("nothing.ts")
	next.RequireFresh()
	kbtest.Equal(t, "nothing really changed", lastEvents(next), "")
}
