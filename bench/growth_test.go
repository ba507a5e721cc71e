//go:build linux

package bench

import (
	"flag"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

var growthFlag = flag.Int("growth", 300, "the smaller number of pieces of each shape")

// shape is a workspace of many pieces, in which everything could come to depend on everything.
// Both lists hold paths and texts in turn. A piece is written once for each number THIS, and adds to a file that exists.
type shape struct {
	name         string
	fixed, piece []string
}

var shapes = []shape{
	{name: "typescript-barrel", piece: []string{
		"lib/mTHIS.ts", "export const vTHIS = THIS\n",
		"lib/index.ts", "export * from './mTHIS'\n",
		"app/uTHIS.ts", "import { vTHIS } from '../lib'\nexport const uTHIS = vTHIS\n",
	}},
	{name: "python-barrel", piece: []string{
		"lib/mTHIS.py", "vTHIS = THIS\n",
		"lib/__init__.py", "from .mTHIS import *\n",
		"app/uTHIS.py", "from lib import vTHIS\nprint(vTHIS)\n",
	}},
	{name: "go-init", fixed: []string{"go.mod", "module m\n"}, piece: []string{
		"p/fTHIS.go", "package p\nfunc init() { FTHIS() }\nfunc FTHIS() {}\n",
		"p/fTHIS_test.go", "package p\nimport \"testing\"\nfunc TestFTHIS(t *testing.T) { FTHIS() }\n",
	}},
	{name: "broken-links", piece: []string{"문서/안내THIS.md", "# 안내\n\n[다음](없음THIS.md)\n"}},
	{name: "java-package", piece: []string{
		"p/CTHIS.java", "package p;\npublic class CTHIS implements q.Base { public void run() {} }\n",
		"q/UTHIS.java", "package q;\nimport p.*;\nclass UTHIS { void use(CTHIS c, Base b) { c.run(); b.run(); } }\n",
	}, fixed: []string{"q/Base.java", "package q;\npublic interface Base { void run(); }\n"}},
	{name: "csharp-extensions", piece: []string{
		"CTHIS.cs", "namespace P;\nclass CTHIS {}\nstatic class ETHIS { public static void Map(this CTHIS c) {} }\n",
		"UTHIS.cs", "using P;\nclass UTHIS { void Use(CTHIS c) => c.Map(); }\n",
	}},
	{name: "csharp-partial", piece: []string{
		"PTHIS.cs", "partial class P { public void MTHIS() {} }\n",
		"UTHIS.cs", "class UTHIS { void Use(P p) => p.MTHIS(); }\n",
	}},
	{name: "rust-globs", fixed: []string{"Cargo.toml", "[package]\nname = \"a\"\n"}, piece: []string{
		"src/mTHIS.rs", "pub struct STHIS;\nimpl STHIS { pub fn new() -> Self { STHIS } }\n",
		"src/lib.rs", "mod mTHIS;\npub use mTHIS::*;\n",
		"tests/uTHIS.rs", "use a::*;\n#[test]\nfn makes() { STHIS::new(); }\n",
	}},
	{name: "routes", piece: []string{
		"rTHIS.ts", "import express from 'express'\nexpress().get('/api/rTHIS/:id/items', (req, res) => res.end())\n",
		"cTHIS.ts", "export const load = () => fetch('/api/rTHIS/1/items')\n",
	}},
	{name: "migrations", piece: []string{
		"migrations/THIS_a.sql", "CREATE TABLE tTHIS (id int, name text);\n",
		"qTHIS.ts", "export const q = 'SELECT name FROM tTHIS'\n",
	}},
}

func (s shape) write(b *testing.B, pieces int) kbtest.Tree {
	tree := kbtest.NewTree(b, s.fixed...)
	texts := map[string][]string{}
	for n := range pieces {
		numbered := strings.NewReplacer("THIS", fmt.Sprint(n+1))
		for i := 0; i < len(s.piece); i += 2 {
			path := numbered.Replace(s.piece[i])
			texts[path] = append(texts[path], numbered.Replace(s.piece[i+1]))
		}
	}
	for path, parts := range texts {
		tree.Write(path, strings.Join(parts, ""))
	}
	return tree
}

// BenchmarkGrowth gives the cost of a first index at ten times a size, and how many times that of the size itself it is.
// So 10 is linear, and 100 quadratic.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) {
			var seconds, size, peak [2]float64
			for i, pieces := range []int{*growthFlag, 10 * *growthFlag} {
				tree := s.write(b, pieces)
				command := tree.Command("index")
				kbtest.Must(b, command.Run())
				usage, _ := command.ProcessState.SysUsage().(*syscall.Rusage)
				seconds[i] = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds()
				size[i], peak[i] = megabytes(tree.DatabasePath()), float64(usage.Maxrss)*1024/1e6
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(seconds[1], "cpu-s")
			b.ReportMetric(seconds[1]/seconds[0], "cpu-growth")
			b.ReportMetric(size[1]/size[0], "disk-growth")
			b.ReportMetric(peak[1], "peak-MB")
		})
	}
}
