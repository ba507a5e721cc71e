//go:build linux

package bench

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// BenchmarkReferences asks in process, for declarations drawn at random and for the name that most lines have.
func BenchmarkReferences(b *testing.B) {
	tree := copyTree(b)
	w := tree.Open(tree.Options())
	w.Sync()
	keys := column(b, tree, `SELECT entity_key FROM v_entity WHERE entity_type = 'symbol' ORDER BY 1`)
	commonest := commonestName(b, w)
	drawn := func(random *rand.Rand) string { return keys[random.IntN(len(keys))] }
	for _, c := range []struct {
		name, tool string
		subject    func(*rand.Rand) string
	}{
		{"declarations", "references", drawn},
		{"commonest", "references", func(*rand.Rand) string { return commonest.key }},
		{"commonest-bare", "references", func(*rand.Rand) string { return commonest.name }},
		{"relations", "relations", drawn},
	} {
		b.Run(c.name, func(b *testing.B) {
			var took, used latencies
			random := rand.New(rand.NewPCG(1, 1))
			for b.Loop() {
				args := tools.Args{"entityKey": c.subject(random)}
				before := ownCPUTime(b)
				took.time(func() { kbtest.Equal(b, "error", tools.Call(b.Context(), w.Tools, c.tool, args).Message(), "") })
				used = append(used, ownCPUTime(b)-before)
			}
			took.report(b)
			b.ReportMetric(used.share(0.5), "median-cpu-ms")
		})
	}
}

// ownCPUTime returns what this process has used so far. Unlike the time on the clock, it holds on a busy machine.
func ownCPUTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	kbtest.Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

type declaration struct{ name, key string }

// commonestName returns a declaration of the name that is on the most lines.
func commonestName(b *testing.B, w *kbtest.Workspace) (commonest declaration) {
	const ofEachName = ` FROM entity WHERE entity_key GLOB 'symbol:*' GROUP BY name ORDER BY name`
	keys := column(b, w.Tree, `SELECT min(entity_key)`+ofEachName)
	most := 0
	kbtest.Must(b, w.Tools.Look(b.Context(), func(q *tools.View) error {
		finder := references.NewFinder(q)
		for i, name := range column(b, w.Tree, `SELECT name`+ofEachName) {
			counts := finder.Find(references.SubjectOfWord(name)).Counts()
			if lines := counts.Possible + counts.Text; lines > most {
				most, commonest = lines, declaration{name: name, key: keys[i]}
			}
		}
		return nil
	}))
	b.Logf("the commonest name is %s, on %d lines", commonest.name, most)
	return commonest
}
