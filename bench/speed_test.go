//go:build linux

package bench

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func BenchmarkFirstIndex(b *testing.B) {
	tree := copyTree(b)
	var took latencies
	var peak int64
	for b.Loop() {
		tree.Remove(".bunner-kb")
		index := tree.Command("index")
		took.time(func() { kbtest.Must(b, index.Run()) })
		usage, _ := index.ProcessState.SysUsage().(*syscall.Rusage)
		peak = max(peak, usage.Maxrss)
	}
	took.report(b)
	b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
	b.ReportMetric(megabytes(tree.DatabasePath()), "db-MB")
}

// BenchmarkPipeline is a first index inside this process, for -cpuprofile and -memprofile.
func BenchmarkPipeline(b *testing.B) {
	tree := copyTree(b)
	for b.Loop() {
		options := tree.Options()
		options.DB.Path = filepath.Join(b.TempDir(), "kb.sqlite")
		tree.Open(options).Sync()
	}
}

func BenchmarkNothingChanged(b *testing.B) {
	tree := copyTree(b)
	tree.Run("index")
	var took latencies
	for b.Loop() {
		took.time(func() { tree.Run("index") })
	}
	took.report(b)
}

func BenchmarkSpawnToFirstReply(b *testing.B) {
	tree := copyTree(b)
	tree.Run("index")
	var took latencies
	for b.Loop() {
		var server *kbtest.Server
		took.time(func() {
			server = tree.Spawn()
			server.Call(b, "search", `{"query":"index"}`)
		})
		server.Kill()
	}
	took.report(b)
}

// BenchmarkEdit saves a random file with a line more at its top and a new export at its end, and
// times how long it takes a server with no debounce to describe that export.
func BenchmarkEdit(b *testing.B) {
	tree := copyTree(b)
	debounce(tree, 0)
	files, random := sourceFiles(b, tree), rand.New(rand.NewPCG(1, 1))
	server := tree.Spawn()
	server.Settled(b, "kb_health", "{}")
	var took latencies
	for b.Loop() {
		path, name := files[random.IntN(len(files))], fmt.Sprint("added", len(took))
		text := "// " + name + "\n" + readFile(b, tree.Path(path)) + "\nexport function " + name + "() {}\n"
		took.time(func() {
			tree.Write(path, text)
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(500 * time.Microsecond) {
				reply := server.Call(b, "describe", fmt.Sprintf(`{"entityKey":%q}`, kb.SymbolKey(path, name)))
				if reply.Error == "" {
					return
				} else if time.Now().After(deadline) {
					b.Fatal(reply.Text)
				}
			}
		})
		server.Settled(b, "describe", fmt.Sprintf(`{"entityKey":%q}`, name))
		time.Sleep(20 * time.Millisecond)
	}
	took.report(b)
}

// BenchmarkQuery asks a server about the 200 most used symbols of a tree, in turn.
func BenchmarkQuery(b *testing.B) {
	tree := copyTree(b)
	tree.Run("index")
	keys := column(b, tree, `SELECT dst FROM v_relation WHERE dst LIKE 'symbol:%' GROUP BY dst ORDER BY count(*) DESC, dst LIMIT 200`)
	server := tree.Spawn()
	server.Settled(b, "kb_health", "{}")
	for _, tool := range []string{"search", "describe", "relations", "impact_analysis", "affected_tests"} {
		b.Run(tool, func(b *testing.B) {
			var took latencies
			for b.Loop() {
				key := keys[len(took)%len(keys)]
				args := fmt.Sprintf(`{"entityKey":%q}`, key)
				switch tool {
				case "search":
					args = fmt.Sprintf(`{"query":%q}`, key[strings.LastIndexAny(key, "#.")+1:])
				case "relations":
					args = fmt.Sprintf(`{"entityKey":%q,"direction":"incoming"}`, key)
				case "affected_tests":
					args = fmt.Sprintf(`{"targets":[%q]}`, key)
				}
				took.time(func() { kbtest.Equal(b, "error", server.Call(b, tool, args).Error, "") })
			}
			took.report(b)
		})
	}
}

// BenchmarkIdle leaves two servers alone after a first index: one that watches, and one on standby.
func BenchmarkIdle(b *testing.B) {
	tree := copyTree(b)
	for _, role := range []string{"watching", "standby"} {
		server := tree.Spawn()
		server.Settled(b, "search", `{"query":"index"}`)
		time.Sleep(10 * time.Second)
		before := cpuTime(b, server)
		time.Sleep(30 * time.Second)
		b.ReportMetric(float64((cpuTime(b, server) - before).Milliseconds()), role+"-cpu-ms/30s")
		b.ReportMetric(memory(b, server, "VmRSS"), role+"-MB")
	}
	b.ReportMetric(0, "ns/op")
}
