package tools_test

import (
	"os"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestFilesThatNoParserTakesAreSearched(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("é = 1; ", 2000)
	w := kbtest.New(t,
		"bunner.kb.jsonc", `{"scan": {"maxFileSizeBytes": 100000}}`,
		"a.ts", "export function total() {}\n",
		"large.ts", strings.Repeat("let a\n", 20_000)+"total()\n",
		"Bundle.groovy", filler+"total(); "+filler,
		"windows.hbs", "\xff\xfe\r\x00\n\x00t\x00o\x00t\x00a\x00l\x00",
		"picture.bin", strings.Repeat("\x00", 100_000)+" total ",
		"huge.log", strings.Repeat("line\n", 4000),
	)
	kbtest.Must(t, os.Truncate(w.Path("huge.log"), 33<<20))
	outside := kbtest.NewTree(t, "other.txt", "total\n")
	_ = os.Symlink(outside.Path("other.txt"), w.Path("link.txt")) // not every system lets a test make one
	w.Sync()
	expect(w, "references", `{"entityKey": "total"}`, `
		sites[1] file=Bundle.groovy line=1 text=…* total(); *… certainty=text
		sites[2] file=large.ts line=20001 text=total() certainty=text
		sites[3] file=windows.hbs line=2 text=total certainty=text
		4x sites*
		1x unsearched*
		unsearched[0] file=huge.log reason=larger than 32 MB`)
}

func TestAServerFindsAWordThatWasJustWritten(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"auto", "poll"} {
		w := kbtest.New(t,
			"bunner.kb.jsonc", `{"watch": {"mode": "`+mode+`", "debounceMs": 60000, "pollIntervalMs": 60000}}`,
			"a.ts", "export function total() {}\n", "b.ts", "export {}\n", "page.hbs", "nothing\n",
		)
		w.Serve()
		isSettled := func() bool { return !call(w, "kb_health", "").Lag.Behind() }
		for file, want := range map[string]string{"page.hbs": "text", "b.ts": "possible", "new/c.yaml": "text"} {
			kbtest.Eventually(t, "the index is current", isSettled)
			w.Write(file, "\nunknown.total\n")
			// Only a machine too busy to deliver the events makes a reply say that it is scanning.
			reply := call(w, "references", `{"entityKey": "total"}`)
			for reply.Lag.Scanning || reply.Lag.Warning != "" {
				reply = call(w, "references", `{"entityKey": "total"}`)
			}
			kbtest.Expect(t, flatten(reply.JSON()), "sites* file="+file+" line=2 *certainty="+want)
		}
	}
}

func TestADatabaseWithoutItsTreeListsWhatItHasAndSaysSo(t *testing.T) {
	t.Parallel()
	w := kbtest.New(t, "a.py", "class A:\n    def total(self): ...\ndef f(a: A, b):\n    a.total()\n    b.total()\n")
	w.Sync()
	w.Write("a.py", "total = 'another version'\n")
	options := w.Options()
	options.DB.Path, options.DB.ReadOnly = w.Engine.DatabasePath(), true
	expect(w.Open(options), "references", `{"entityKey": "A.total"}`, `
		sites[0] file=a.py line=2 in=symbol:a.py#A.total via=declaration certainty=certain
		sites[1] file=a.py line=4 in=symbol:a.py#f via=call certainty=certain
		sites[2] file=a.py line=5 in=symbol:a.py#f certainty=possible
		unsearched[0] file=a.py reason=the file on disk is not the one that was indexed`)
}
