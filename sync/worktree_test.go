package sync_test

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

var checkedOut = []string{
	"a.ts", "export const a = 1\n",
	"b.ts", "import { a } from './a'\nimport 'left-pad'\nexport const b = a\n",
	"c.ts", "import { kumquat } from './own/draft'\nexport const c = kumquat\n",
}

// checkouts returns an indexed checkout with further files, and a worktree of it as git lays one out.
func checkouts(t *testing.T, further ...string) (main *kbtest.Workspace, linked kbtest.Tree) {
	main, linked = kbtest.New(t, append(further, checkedOut...)...), kbtest.NewTree(t, checkedOut...)
	main.Write(
		".git/HEAD",
		"",
		".git/worktrees/w/commondir",
		"../..\n",
		".git/worktrees/w/gitdir",
		linked.Path(".git")+"\n",
	)
	linked.Write(".git", "gitdir: "+main.Path(".git/worktrees/w")+"\n")
	main.Sync()
	return main, linked
}

func TestANewWorktreeStartsFromItsSiblingWithAHistoryOfItsOwn(t *testing.T) {
	main, linked := checkouts(t, "old.ts", "export const moved = 2\n")
	main.Move("old.ts", "new.ts")
	main.Sync()
	linked.Write("new.ts", "export const moved = 2\n", "a.ts", "export const renamed = 1\n")
	w := linked.Open(linked.Options())
	kbtest.Equal(t, "what is found before the first run", w.Dump(), "snapshot\t\n")
	kbtest.Equal(t, "extracted", w.Sync().Stats.FilesExtracted, 1)
	w.RequireFresh()
	kbtest.Equal(t, "workspace", w.SQL(`SELECT repo_root FROM workspace
		WHERE (SELECT group_concat(DISTINCT workspace_id) FROM (SELECT workspace_id FROM entity UNION SELECT workspace_id FROM file)) = id`), w.Root)
	kbtest.Equal(t, "history", w.SQL(`SELECT DISTINCT run_id, action FROM sync_event;
		SELECT count(*) = (SELECT count(*) FROM entity) FROM sync_event;
		SELECT count(*) FROM entity WHERE is_deleted OR instr(meta, 'aliases');
		SELECT count(*) FROM snapshot`), "1|created\n1\n0\n1")
	w.Write("a.ts", "export const a = 3\n")
	w.Sync("a.ts")
	w.RequireFresh()
}

func TestANewWorktreeHasNoByteOfWhatItLacksOrIgnores(t *testing.T) {
	const hidden = "import 'zanzibar'\nexport const rutabaga = 1\n"
	for name, prepare := range map[string]func(main *kbtest.Workspace, linked kbtest.Tree){
		"lacks": func(*kbtest.Workspace, kbtest.Tree) {},
		"ignores": func(_ *kbtest.Workspace, linked kbtest.Tree) {
			linked.Write("quince/x.ts", hidden, ".gitignore", "qu*\n")
		},
		"deleted": func(main *kbtest.Workspace, _ kbtest.Tree) { main.Remove("quince"); main.Sync() },
	} {
		t.Run(name, func(t *testing.T) {
			main, linked := checkouts(t, "quince/x.ts", hidden, "own/draft.ts", "export const kumquat = 1\n")
			prepare(main, linked)
			w := linked.Open(linked.Options())
			kbtest.Equal(t, "extracted", w.Sync().Stats.FilesExtracted, 0)
			w.RequireFresh()
			for _, suffix := range []string{"", "-wal"} {
				data, _ := os.ReadFile(linked.DatabasePath() + suffix)
				for _, word := range []string{"zanzibar", "rutabaga", "quince"} {
					kbtest.Equal(t, word+" is in kb.sqlite"+suffix, strings.Contains(string(data), word), false)
				}
			}
		})
	}
}

func TestASiblingThatWillNotDoIsPassedOver(t *testing.T) {
	for name, spoil := range map[string]func(main *kbtest.Workspace){
		"of another build":  func(main *kbtest.Workspace) { main.SQL(`UPDATE meta SET value = 'a/b' WHERE key = 'fingerprint'`) },
		"cut short":         func(main *kbtest.Workspace) { main.SQL(`UPDATE meta SET value = 1 WHERE key = 'scan_owed'`) },
		"from elsewhere":    func(main *kbtest.Workspace) { main.SQL(`UPDATE workspace SET id = 'shipped'`) },
		"with more tables":  func(main *kbtest.Workspace) { main.SQL(`CREATE TABLE mine (a)`) },
		"not pointing back": func(main *kbtest.Workspace) { main.Write(".git/worktrees/w/gitdir", main.Path("other/.git")) },
		"busy": func(main *kbtest.Workspace) {
			unlock, err := disk.Lock(t.Context(), main.DatabasePath()+"-sync.lock")
			kbtest.Must(t, err)
			t.Cleanup(unlock)
		},
		"damaged": func(main *kbtest.Workspace) {
			page := main.SQL(`PRAGMA wal_checkpoint(TRUNCATE); SELECT rootpage FROM sqlite_schema WHERE name = 'relation_dst'`)
			number, err := strconv.Atoi(page[strings.LastIndexByte(page, '\n')+1:])
			kbtest.Must(t, err)
			file, err := os.OpenFile(main.DatabasePath(), os.O_WRONLY, 0)
			kbtest.Must(t, err)
			_, err = file.WriteAt([]byte("garbage!"), int64(number-1)*8192)
			kbtest.Must(t, errors.Join(err, file.Close()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			main, linked := checkouts(t)
			spoil(main)
			w := linked.Open(linked.Options())
			kbtest.Equal(t, "extracted", w.Sync().Stats.FilesExtracted, 3)
			w.RequireFresh()
		})
	}
}

func TestANewWorktreeKeepsNoFactsOfAFileThatFailsThere(t *testing.T) {
	_, linked := checkouts(t, "doc.md", "# Fine\n")
	linked.Write("doc.md", strings.Repeat("> ", 500)+"too deep\n")
	w := linked.Open(linked.Options())
	w.Sync()
	kbtest.Equal(t, "status", w.SQL(`SELECT status FROM file WHERE path = 'doc.md'`), "failed")
	w.RequireFresh()
}
