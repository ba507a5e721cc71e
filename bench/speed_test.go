//go:build linux

package bench

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/tools"
)

var peerFlag = flag.String("peer", "codegraph", "the peer's program; it is measured if it is installed")

// figures is a table of measurements, with a column for bunner-kb and one for the program that it is compared with.
type figures struct {
	names  []string
	values map[string][2]float64
}

const ours, theirs = 0, 1

// switchedFiles is how many files a branch switch changes.
const switchedFiles = 2000

func (f *figures) set(column int, name string, value float64) {
	row, known := f.values[name]
	if !known {
		f.names = append(f.names, name)
	}
	row[column] = value
	f.values[name] = row
}

func (f *figures) print() {
	fmt.Print("\n| | bunner-kb | Peer | Ratio |\n|---|---|---|---|\n")
	for _, name := range f.names {
		if row := f.values[name]; row[theirs] == 0 {
			fmt.Printf("| %s | %.1f | | |\n", name, row[ours])
		} else {
			fmt.Printf("| %s | %.2f | %.2f | %.1f |\n", name, row[ours], row[theirs], row[theirs]/row[ours])
		}
	}
}

// median runs an operation several times, each after an untimed preparation if there is one, and returns milliseconds.
func median(times int, prepare, operation func(i int)) float64 {
	var took latencies
	for i := range times {
		if prepare != nil {
			prepare(i)
		}
		took.time(func() { operation(i) })
	}
	return took.share(0.5)
}

// contender is one of the two programs that are compared.
type contender struct {
	column              int
	database            string
	first, again, serve func() *exec.Cmd
	// questions returns the tool and the arguments of a search, of asking for users, and of impact at depth 3.
	questions func(name string) [3][2]string
}

// BenchmarkSpeed prints the table of docs/performance.md.
func BenchmarkSpeed(b *testing.B) {
	tree, f := copyTree(b), &figures{values: map[string][2]float64{}}
	debounce(tree, 0)
	index := func() *exec.Cmd { return tree.Command("index") }
	us := &contender{
		ours,
		tree.DatabasePath(),
		index,
		index,
		func() *exec.Cmd { return tree.Command("serve") },
		func(name string) [3][2]string {
			return [3][2]string{
				{
					"search",
					fmt.Sprintf(`{"query":%q}`, name),
				},
				{"relations", fmt.Sprintf(`{"entityKey":%q,"direction":"incoming"}`, name)},
				{"impact_analysis", fmt.Sprintf(`{"entityKey":%q,"depth":3}`, name)},
			}
		},
	}
	all := []*contender{us}
	if program, err := exec.LookPath(*peerFlag); err == nil {
		all = append(all, peerOf(b, program, copyTree(b)))
	}
	f.indexing(b, all)
	names := usedNames(b, tree)
	f.serving(b, all, names)
	f.checkouts(b, tree)
	f.changes(b, tree)
	f.whileScanning(b, tree, us, names)
	f.print()
	b.ReportMetric(0, "ns/op")
}

func peerOf(b *testing.B, program string, tree kbtest.Tree) *contender {
	home := b.TempDir()
	command := func(args ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			c := exec.Command(program, append(args, tree.Root)...)
			c.Env = append(os.Environ(), "HOME="+home, "DO_NOT_TRACK=1", "CODEGRAPH_TELEMETRY=0", "CODEGRAPH_NO_UPDATE_CHECK=1",
				"CODEGRAPH_NO_DOWNLOAD=1", "CODEGRAPH_NO_DAEMON=1", "CODEGRAPH_MCP_TOOLS=search,callers,impact")
			return c
		}
	}
	return &contender{
		theirs,
		tree.Path(".codegraph/codegraph.db"),
		command("init", "-y"),
		command("sync"),
		command("serve", "--mcp", "--path"),
		func(name string) [3][2]string {
			return [3][2]string{
				{"codegraph_search", fmt.Sprintf(`{"query":%q}`, name)}, {"codegraph_callers", fmt.Sprintf(`{"symbol":%q}`, name)},
				{"codegraph_impact", fmt.Sprintf(`{"symbol":%q,"depth":3}`, name)},
			}
		},
	}
}

// usedNames picks 200 top-level symbols of non-test code that have users. With -copies it returns their keys, since no
// name is unique then.
func usedNames(b *testing.B, tree kbtest.Tree) []string {
	query := `SELECT name FROM entity GROUP BY name HAVING count(*) = 1 AND `
	if *copiesFlag > 1 {
		query = `SELECT entity_key FROM entity WHERE `
	}
	names := column(
		b,
		tree,
		query+fmt.Sprintf(
			`entity_key LIKE 'symbol:%%' AND hints & %d = 0 AND id IN (SELECT dst_entity_id FROM relation) ORDER BY 1`,
			kb.InTest|kb.IsMember,
		),
	)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:min(len(names), 200)]
}

// inTurns times an operation of each contender several times, taking turns so that a busy
// moment of the machine costs them alike.
func (f *figures) inTurns(name string, all []*contender, times int, prepare, operation func(c *contender, i int)) {
	var took [2]latencies
	for i := range times {
		for _, c := range all {
			if prepare != nil {
				prepare(c, i)
			}
			took[c.column].time(func() { operation(c, i) })
		}
	}
	for _, c := range all {
		f.set(c.column, name, took[c.column].share(0.5))
	}
}

func (f *figures) indexing(b *testing.B, all []*contender) {
	var peak [2]int64
	remove := func(c *contender, _ int) { kbtest.Must(b, os.RemoveAll(filepath.Dir(c.database))) }
	f.inTurns("First index, ms", all, max(1, 5 / *copiesFlag), remove, func(c *contender, _ int) {
		command := c.first()
		kbtest.Must(b, command.Run())
		usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
		peak[c.column] = max(peak[c.column], usage.Maxrss)
	})
	for _, c := range all {
		f.set(c.column, "Its peak memory, MB", float64(peak[c.column])*1024/1e6)
		f.set(c.column, "Database, MB", megabytes(c.database))
	}
	f.inTurns("Index with nothing changed, ms", all, 9, nil, func(c *contender, _ int) { kbtest.Must(b, c.again().Run()) })
}

func (f *figures) serving(b *testing.B, all []*contender, names []string) {
	var servers [2]*kbtest.Server
	stop := func(*contender, int) {
		for i, server := range servers {
			servers[i] = nil
			if server != nil {
				kbtest.Must(b, server.Stdin.Close())
				server.Drain()
			}
		}
	}
	defer stop(nil, 0)
	spawn := func(c *contender, _ int) { servers[c.column] = kbtest.Spawn(b, c.serve()) }
	f.inTurns("Spawn to first MCP reply, ms", all, 11, stop, spawn)
	stop(nil, 0)
	for _, c := range all {
		spawn(c, 0)
	}
	time.Sleep(time.Duration(4+*copiesFlag/3) * time.Second) // both scan when they start
	for kind, label := range []string{"Search", "Users", "Impact at depth 3"} {
		mayMiss := len(names) / 50 // the peer does not know every kind of declaration
		f.inTurns(label+", median ms", all, len(names), nil, func(c *contender, i int) {
			err := ask(servers[c.column], c, kind, names[i])
			if err != nil && c.column != ours && mayMiss > 0 {
				mayMiss--
				return
			}
			kbtest.Must(b, err)
		})
	}
}

func ask(server *kbtest.Server, c *contender, kind int, name string) error {
	if kind == 0 {
		name = name[strings.LastIndexByte(name, '#')+1:]
	}
	question := c.questions(name)[kind]
	text, err := server.Text(question[0], question[1])
	if err == nil && !strings.Contains(text, name) && !strings.Contains(text, `"scanning":true`) {
		return fmt.Errorf("the answer to %s lacks the name: %s", question, text)
	}
	return err
}

// checkouts times index in a new worktree of the tree, and there after a switch of branches, which moves every line of
// some files and adds an export to each.
func (f *figures) checkouts(b *testing.B, main kbtest.Tree) {
	tree, files := copyTree(b), sourceFiles(b, main)
	main.Write(".git/worktrees/w/commondir", "../..", ".git/worktrees/w/gitdir", tree.Path(".git"))
	debounce(tree, 0)
	tree.Remove(".git")
	tree.Write(".git", "gitdir: "+main.Path(".git/worktrees/w"))
	defer main.Remove(".git/worktrees")
	index := func(int) { tree.Run("index") }
	f.set(ours, "A second worktree, ms", median(5, func(int) { tree.Remove(".bunner-kb") }, index))

	rand.New(rand.NewPCG(1, 1)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	change := func(i int) {
		for _, path := range files[:min(len(files), switchedFiles)] {
			tree.Write(path, fmt.Sprintf("//\n%s\nexport function added%d() {}\n", readFile(b, tree.Path(path)), i))
		}
	}
	f.set(ours, "Branch switch of 2,000 files, ms", median(5, change, index))
}

// changes measures the time from saving some files until a server, with no debounce, can describe a new export of the
// last one.
func (f *figures) changes(b *testing.B, tree kbtest.Tree) {
	files, random := sourceFiles(b, tree), rand.New(rand.NewPCG(1, 1))
	server := tree.Spawn()
	defer server.Kill()
	edits := 0
	save := func(path string) (question string) {
		edits++
		name := fmt.Sprint("added", edits)
		tree.Write(path, "// "+name+"\n"+readFile(b, tree.Path(path))+"\nexport function "+name+"() {}\n")
		return fmt.Sprintf(`{"entityKey":%q}`, kb.SymbolKey(path, name))
	}
	await := func(question string) {
		for deadline := time.Now().Add(time.Minute); server.Call(b, "facts", question).Error != ""; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				b.Fatalf("no answer to %s", question)
			}
		}
	}
	settle := func(int) {
		server.Settled(b, "facts", fmt.Sprintf(`{"entityKey":%q}`, files[0]))
		time.Sleep(20 * time.Millisecond)
	}
	f.set(
		ours,
		"Edit to answerable, median ms",
		median(100, settle, func(int) { await(save(files[random.IntN(len(files))])) }),
	)
	hub := column(b, tree, `SELECT substr(dst, 8) FROM v_relation WHERE dst LIKE 'module:%.ts' GROUP BY dst ORDER BY count(*) DESC, dst LIMIT 1`)[0]
	f.set(ours, "Edit of the most imported file, ms", median(5, settle, func(int) { await(save(hub)) }))
	original := readFile(b, tree.Path(hub))
	f.set(ours, "Emptying it, ms", median(1, settle, func(int) { tree.Write(hub, ""); await(save(hub)) }))
	tree.Write(hub, original)
	await(save(hub))
}

// whileScanning asks a server questions during its first index, and then leaves it alone.
func (f *figures) whileScanning(b *testing.B, tree kbtest.Tree, us *contender, names []string) {
	tree.Remove(".bunner-kb")
	server := tree.Spawn()
	defer server.Kill()
	var took [3]latencies
	for i := 0; server.Call(b, "facts", `{"entityKey":"bunner.kb.jsonc"}`).Behind(); i++ {
		took[i%3].time(func() { kbtest.Must(b, ask(server, us, i%3, names[i%len(names)])) })
		time.Sleep(50 * time.Millisecond)
	}
	for kind, label := range []string{"search", "users", "impact"} {
		f.set(ours, "Slowest "+label+" during a first index, ms", slices.Max(append(took[kind], 0)).Seconds()*1000)
	}
	time.Sleep(5 * time.Second)
	before := cpuTime(b, server)
	time.Sleep(10 * time.Second)
	f.set(ours, "Idle server after that, MB", memory(b, server, "VmRSS"))
	f.set(ours, "Its CPU time in 10 s, ms", float64((cpuTime(b, server) - before).Milliseconds()))
}

// BenchmarkProfile does the same work inside this process, for -cpuprofile and -memprofile.
func BenchmarkProfile(b *testing.B) {
	tree := copyTree(b)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			options := tree.Options()
			options.DB.Path = filepath.Join(b.TempDir(), "kb.sqlite")
			kbtest.Tree{T: b, Root: tree.Root}.Open(options).Sync()
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		tree.Run("index")
		w := tree.Open(tree.Options())
		for w.Sync(); b.Loop(); {
			w.Sync()
		}
	})
	b.Run("search", func(b *testing.B) {
		tree.Run("index")
		w := tree.Open(tree.Options())
		names := usedNames(b, tree)
		took := latencies{}
		search, err := tools.Find("search")
		kbtest.Must(b, err)
		for i := 0; b.Loop(); i++ {
			took.time(func() { search.Call(b.Context(), w.Tools, fmt.Appendf(nil, `{"query":%q}`, names[i%len(names)])) })
		}
		took.report(b)
	})
	b.Run("switch", func(b *testing.B) {
		files, w := sourceFiles(b, tree), tree.Open(tree.Options())
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		for i := 0; b.Loop(); i++ {
			b.StopTimer()
			for _, path := range files[:min(len(files), switchedFiles)] {
				tree.Write(path, fmt.Sprintf("//\n%s\nexport function added%d() {}\n", readFile(b, tree.Path(path)), i))
			}
			b.StartTimer()
			w.Sync()
		}
	})
	b.Run("edit", func(b *testing.B) {
		files, random := sourceFiles(b, tree), rand.New(rand.NewPCG(1, 1))
		w := tree.Open(tree.Options())
		w.Sync()
		for i := 0; b.Loop(); i++ {
			path := files[random.IntN(len(files))]
			tree.Write(path, fmt.Sprintf("//\n%s\nexport function added%d() {}\n", readFile(b, tree.Path(path)), i))
			w.Sync(path)
		}
	})
}
