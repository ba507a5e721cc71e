//go:build unix

package sync_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/sync"
)

func lag(w *kbtest.Workspace) sync.Lag {
	lag, err := w.Engine.View(context.Background(), "", func(*sync.View) error { return nil })
	kbtest.Must(w.T, err)
	return lag
}

func awaitIdle(w *kbtest.Workspace) {
	w.T.Helper()
	kbtest.Eventually(w.T, "the server is idle", func() bool { return lag(w) == sync.Lag{} && !w.Engine.Health().Running })
}

func served(t *testing.T, config string, files ...string) *kbtest.Workspace {
	w := kbtest.New(t, append(files, "bunner.kb.jsonc", config)...)
	w.Serve()
	awaitIdle(w)
	return w
}

func TestAServerKeepsUpWithoutBeingAsked(t *testing.T) {
	for mode, running := range map[string]string{"auto": "events", "poll": "polling"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			config := `{"watch": {"debounceMs": 10, "pollIntervalMs": 20, "mode": "` + mode + `"}%s}`
			w := served(t, fmt.Sprintf(config, ""),
				".gitignore", "gen/\n", ".git/info/exclude", "", "tsconfig.json", `{"extends": "./gen/deep/base.json"}`,
				"lib/a.ts", fn, "lib/deep/b.ts", fn, "old/c.ts", fn, "lib/index.ts", "export { f } from './a'\n",
				"main.ts", "import { f, g } from './lib'\nimport { f as h } from 'alias'\nf(); g(); h()\n")
			kbtest.Equal(t, "mode", w.Engine.Health().WatchMode, running)
			base := func(target string) {
				w.Write("gen/deep/base.json", `{"compilerOptions": {"paths": {"alias": ["../../`+target+`"]}}}`)
			}
			outside := kbtest.NewTree(t, "secret.ts", fn)
			for i, change := range []func(){
				func() { w.Write("lib/index.ts", "export { f } from './deep/b'\nexport * from './a'\n") },
				func() { w.Write("lib/a.ts", fn+"export function g() {}\n") },
				func() { base("old/c.ts") },
				func() { base("lib/a.ts") },
				func() { w.Move("lib", "core"); w.Remove("old") },
				func() { w.Write("core/deep/b.ts", "export const afterTheRename = 1\n") },
				func() { w.Write("core/.a.ts.swp", "export const saved = 1\n"); w.Move("core/.a.ts.swp", "core/a.ts") },
				func() { w.Write("x/y/z/new.ts", fn) },
				func() { w.Remove("x"); w.Write("x/y/other.ts", fn) },
				func() { w.Write("x/y/other.ts", "export const again = 1\n") },
				func() { kbtest.Must(t, os.Symlink(outside.Root, w.Path("link"))) },
				func() { w.Write("core/.gitignore", "deep\n") },
				func() { w.Write("core/deep/b.ts", fn); w.Remove("core/.gitignore") },
				func() { w.Write("core/deep/b.ts", "") },
				func() { w.Write(".git/info/exclude", "x/\npackage.json\n") },
				func() { w.Write("app/dist/a.js", fn) },
				func() { w.Write("app/package.json", "{}") },
				func() { w.Remove("app/package.json") },
				func() {
					w.Write("dist/d.js", fn, "bunner.kb.jsonc", fmt.Sprintf(config, `, "scan": {"exclude": {"dirs": ["core"]}}`))
				},
				func() { w.Write("dist/d.js", "") },
			} {
				t.Logf("change %d", i)
				before := w.Dump()
				change()
				w.AwaitFresh()
				if w.Dump() == before {
					t.Fatal("the change made no difference, so it proves nothing")
				}
			}
		})
	}
}

func TestABranchSwitchOfThousandsOfFiles(t *testing.T) {
	t.Parallel()
	w := served(t, `{"watch": {"debounceMs": 50}}`)
	for _, branch := range []int{0, 1} {
		for i := range 2000 {
			w.Write(
				fmt.Sprintf("d%d/f%d.ts", i%40, i),
				fmt.Sprintf("export { v%d } from './f%d'\nexport const v%d = 1\n", branch, i+40, i%2),
			)
		}
		w.Remove(fmt.Sprint("d", branch))
		w.AwaitFresh()
	}
}

func TestAQuestionEndsTheDebounceAndIsToldWhatWaits(t *testing.T) {
	t.Parallel()
	w := served(t, `{"watch": {"debounceMs": 3600000}}`, "a.ts", fn, ".gitignore", "out\n")
	w.Write("out/ignored.ts", fn, "b.ts", fn)
	kbtest.Equal(t, "lag", lag(w), sync.Lag{Pending: 1})
	awaitIdle(w)
	w.RequireFresh()
	kbtest.Equal(t, "trigger", w.SQL(`SELECT "trigger" FROM sync_run ORDER BY id`), "startup\nwatch")
}

func TestOneServerWatchesAndAnotherTakesOver(t *testing.T) {
	t.Parallel()
	first := kbtest.New(t, "bunner.kb.jsonc", `{"watch": {"debounceMs": 10}}`, "a.ts", fn)
	stop := first.Serve()
	awaitIdle(first)
	second := first.Open(first.Options())
	second.Serve()
	awaitIdle(second)
	kbtest.Equal(t, "mode", second.Engine.Health().WatchMode, "standby")
	stop()
	first.Write("between.ts", fn)
	second.AwaitFresh()
	first.Write("after.ts", fn)
	second.AwaitFresh()
	kbtest.Eventually(t, "it is first in line", func() bool { return second.Engine.Health().WatchMode == "events" })
}

// @tests PROMISE-4
func TestADeletedOrDamagedDatabaseIsRebuilt(t *testing.T) {
	t.Parallel()
	w := served(t, `{"watch": {"debounceMs": 10}}`, "a.ts", fn)
	for _, lose := range []string{workfile.OwnFolder + "/kb.sqlite", workfile.OwnFolder} {
		kbtest.Must(t, os.Rename(w.Path(lose), kbtest.TempDir(t)+"/gone"))
		kbtest.Equal(t, "a question is told", lag(w).Scanning, true)
		w.AwaitFresh()
	}
}

func TestABrokenConfigurationLeavesTheLastGoodOneInForce(t *testing.T) {
	t.Parallel()
	w := served(t, `{"watch": {"debounceMs": 10, "include": ["src"]}}`, "src/a.ts", fn, "b.ts", fn)
	w.Write("bunner.kb.jsonc", `{"watch": 3}`, "src/c.ts", fn)
	kbtest.Eventually(
		t,
		"the warning",
		func() bool { return strings.Contains(lag(w).Warning, "jsonc:1:11: watch must be an object") },
	)
	kbtest.Eventually(t, "the new file", func() bool { return strings.Contains(w.Dump(), "src/c.ts#f") })
	kbtest.Expect(t, w.Dump(), "file src/c.ts indexed\n! file b.ts")
	w.Write("bunner.kb.jsonc", `{}`)
	awaitIdle(w)
	w.RequireFresh()
}

func TestAServerStopsWritingWhileAnotherKeepsTheDatabase(t *testing.T) {
	t.Parallel()
	w := served(t, `{"watch": {"debounceMs": 10}}`, "a.test.ts", "it('x', () => {})\n")
	options := w.Options()
	options.Config.File = kbtest.NewTree(t, "other.jsonc", `{"parsers": {"test-file": {"enabled": false}}}`).
		Path("other.jsonc")
	other := w.Open(options)
	stop := other.Serve()
	awaitIdle(other)
	kbtest.Eventually(t, "it says so", func() bool { return strings.Contains(lag(w).Warning, "stopped writing") })
	other.RequireFresh()

	stop()
	w.Write("b.ts", fn)
	awaitIdle(w)
	w.AwaitFresh()
}

func TestWithoutAStartupScanNothingIsIndexedUnasked(t *testing.T) {
	w := kbtest.New(t, "bunner.kb.jsonc", `{"sync": {"fullScanOnStartup": false}}`, "a.ts", fn)
	w.Serve()
	kbtest.Eventually(t, "it watches", func() bool { return w.Engine.Health().WatchMode == "events" })
	if got := lag(w); got.Scanning || !strings.Contains(got.Warning, "call sync") {
		t.Fatalf("got %+v", got)
	}
	w.Sync()
	kbtest.Equal(t, "lag", lag(w), sync.Lag{})
}

func TestAPolledTreeThatIsTooLargeToLookAtIsAdmitted(t *testing.T) {
	w := served(t, `{"watch": {"mode": "poll"}}`, "a.ts", fn)
	defer sync.LimitLooks()()
	if got := lag(w); !strings.Contains(got.Warning, "the latest edits may be missing") {
		t.Fatalf("got %+v", got)
	}
}
