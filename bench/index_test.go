package bench

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

var treeFlag = flag.String("tree", "", "the workspace to measure on; it is copied, never changed")

// copyTree returns a copy of the -tree folder.
func copyTree(b *testing.B) kbtest.Tree {
	if *treeFlag == "" {
		b.Skip("pass -tree DIR")
	}
	tree := kbtest.NewTree(b)
	kbtest.Must(b, os.CopyFS(tree.Root, os.DirFS(*treeFlag)))
	return tree
}

func BenchmarkFirstIndex(b *testing.B) {
	tree := copyTree(b)
	for b.Loop() {
		options := tree.Options()
		options.DB.Path = filepath.Join(b.TempDir(), "kb.sqlite")
		tree.Open(options).Sync()
	}
}
