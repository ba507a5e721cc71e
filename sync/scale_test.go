package sync_test

import (
	"fmt"
	"os"
	"strings"
	gosync "sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
)

// repeated returns a text once for each number up to some count, which stands for THIS.
func repeated(count int, text string) (all string) {
	for n := range count {
		all += strings.ReplaceAll(text, "THIS", fmt.Sprint(n))
	}
	return all
}

func writeMany(w *kbtest.Workspace, count int, path, text string) {
	for n := range count {
		numbered := strings.NewReplacer("THIS", fmt.Sprint(n))
		w.Write(numbered.Replace(path), numbered.Replace(text))
	}
}

// Above a few files, each of these is looked up through an index that its users share.
func TestNamesResolveThroughCrowdsAndFollowTheirEdits(t *testing.T) {
	const count = 20
	for name, c := range map[string]struct {
		path, text string
		fixed      []string
		// edited is a new text for the file 19, and before and after are what the function user then calls.
		edited, before, after string
	}{
		"typescript": {
			path: "mTHIS.ts", text: "export function fTHIS() {}",
			fixed: []string{
				"index.ts", repeated(count, "export * from './mTHIS'\n"),
				"u.ts", "import { f18, late } from '.'\nfunction user() { f18(); late() }",
			},
			edited: "export function late() {}", before: "m18.ts#f18", after: "m18.ts#f18 m19.ts#late",
		},
		"python": {
			path: "mTHIS.py", text: "def fTHIS(): ...",
			fixed:  []string{"lib.py", repeated(count, "from mTHIS import *\n"), "u.py", "from lib import f18\ndef user(): f18()"},
			edited: "def f18(): ...", before: "m18.py#f18", after: "m19.py#f18",
		},
		"rust": {
			path: "src/mTHIS.rs", text: "pub fn fTHIS() {}",
			fixed: []string{
				"Cargo.toml", "[package]\nname = 'a'", "src/lib.rs", repeated(count, "mod mTHIS; pub use mTHIS::*;\n"),
				"tests/u.rs", "use a::*; fn user() { f18(); late(); }",
			},
			edited: "pub fn late() {}", before: "src/m18.rs#f18", after: "src/m18.rs#f18 src/m19.rs#late",
		},
		"partial class": {
			path: "pTHIS.cs", text: "partial class P { public void MTHIS() {} }",
			fixed:  []string{"u.cs", "class B { public void Late() {} } class U { void user(P p) { p.M18(); p.Late(); } }"},
			edited: "partial class P : B {}", before: "p18.cs#P.M18", after: "p18.cs#P.M18 u.cs#B.Late",
		},
		"extensions": {
			path: "eTHIS.cs", text: "class CTHIS {} static class ETHIS { public static void Map(this CTHIS c) {} }",
			fixed:  []string{"u.cs", "class D : C18 {} class U { void user(D d) => d.Map(); }"},
			edited: "static class E { public static void Map(this D d) {} }", before: "e18.cs#E18.Map", after: "e19.cs#E.Map",
		},
	} {
		t.Run(name, func(t *testing.T) {
			const called = `SELECT group_concat(key, ' ') FROM (
				SELECT substr(dst, 8) AS key FROM v_relation WHERE src LIKE '%user' AND via = 'call' ORDER BY 1)`
			w := kbtest.New(t, c.fixed...)
			writeMany(w, count, c.path, c.text)
			w.Sync()
			kbtest.Equal(t, "before", w.SQL(called), c.before)
			w.Write(strings.ReplaceAll(c.path, "THIS", "19"), c.edited)
			w.Sync()
			kbtest.Equal(t, "after", w.SQL(called), c.after)
			w.RequireFresh()
		})
	}
}

func TestManyFilesWithInitReachEveryTestByFewEdges(t *testing.T) {
	w := kbtest.New(t, "go.mod", "module m\n", "q/q.go", "package q\nfunc Load() {}\nfunc Set() {}\n")
	writeMany(w, 30, "p/fTHIS.go", "package p\nfunc init() {}\n")
	writeMany(w, 30, "p/fTHIS_test.go", "package p\nimport \"testing\"\nfunc init() {}\nfunc TestTHIS(t *testing.T) {}\n")
	w.Write("p/f9.go", "package p\nimport \"m/q\"\nfunc init() { q.Load() }\n")
	w.Write("p/z_test.go", "package p\nimport \"m/q\"\nfunc init() { q.Set() }\n")
	w.Sync()
	kbtest.Equal(t, "few edges", w.SQL(`SELECT count(*) < 400 FROM relation`), "1")
	tool, err := tools.Find("affected_tests")
	kbtest.Must(t, err)
	for _, changed := range []string{"symbol:q/q.go#Load", "symbol:q/q.go#Set"} {
		reply := kbtest.AnswerOf(t, tool.Call(t.Context(), w.Tools, fmt.Appendf(nil, `{"targets": [%q]}`, changed)))
		kbtest.Equal(t, "tests of "+changed, reply.Int("totalTests"), 30)
	}
	w.Remove("p/f0.go")
	w.Remove("p/f0_test.go")
	w.Sync()
	w.RequireFresh()
}

func TestSpaceGoesBackAfterAVisitAndTombstonesExpire(t *testing.T) {
	w := kbtest.New(t, "a.ts", "import { f1 } from './vendor/m7'\nexport const a = f1\n", "b.ts", "export const b = 1\n")
	w.Sync()
	size := func() int64 {
		w.SQL(`PRAGMA wal_checkpoint(TRUNCATE)`)
		info, err := os.Stat(w.DatabasePath())
		kbtest.Must(t, err)
		return info.Size()
	}
	fresh := size()
	writeMany(w, 220, "vendor/mTHIS.ts", "import 'pad'\n"+repeated(30, "export function fTHIS() { f0(); f1(); f2() }\n"))
	w.Sync()
	visited := size()
	w.Remove("vendor")
	stats := w.Sync().Stats
	kbtest.Equal(t, "deleted, with the package", stats.EntitiesDeleted, 220*31+1)
	kbtest.Equal(t, "events", w.SQL(`SELECT count(*) FROM sync_event WHERE action = 'deleted'`), "6821")
	kbtest.Equal(
		t,
		"ghosts",
		w.SQL(`SELECT DISTINCT e.name FROM unresolved JOIN entity e ON e.id = ghost_id AND e.name = 'f1'`),
		"f1",
	)
	w.RequireFresh()

	w.SQL(
		`UPDATE entity SET updated_at = '2001-01-01T00:00:00.000Z'; UPDATE file SET checked_ns = 0 WHERE status = 'deleted';
		UPDATE sync_run SET started_at = '2001-01-01T00:00:00.000Z'`,
	)
	w.Sync()
	kbtest.Equal(
		t,
		"only what code still names stays",
		w.SQL(`SELECT path FROM file WHERE status = 'deleted'`),
		"vendor/m7.ts",
	)
	if now := size(); now > fresh+(visited-fresh)/10 {
		t.Errorf("%d bytes are left of %d, and a fresh index has %d", now, visited, fresh)
	}
	w.RequireFresh()
}

func TestManyReadsAtOnceWaitTheirTurn(t *testing.T) {
	w := kbtest.New(t, "a.ts", "")
	w.Sync()
	var now, over, done atomic.Int32
	var all gosync.WaitGroup
	for range 200 {
		all.Go(func() {
			w.Read(func(r *db.Reader) {
				over.Add(now.Add(1) / 9)
				time.Sleep(time.Millisecond)
				done.Add(int32(len(r.Paths())))
				now.Add(-1)
			})
		})
	}
	all.Wait()
	kbtest.Equal(t, "answered, and begun beside eight others", [2]int32{done.Load(), over.Load()}, [2]int32{200, 0})
}
