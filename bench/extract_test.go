//go:build linux

package bench

import (
	"io/fs"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
)

// BenchmarkExtract gives the rate at which one core parses and extracts the files of each language in the tree.
// That includes the search for spec tags and SQL, and the collection of garbage.
func BenchmarkExtract(b *testing.B) {
	root, registry := copyTree(b).Root, builtin.Registry()
	for _, extension := range []string{".ts", ".go", ".py", ".java", ".cs", ".rs"} {
		sources, size := map[string]string{}, 0
		kbtest.Must(b, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && filepath.Ext(path) == extension {
				decoded, _ := text.Decode([]byte(readFile(b, path))) // a binary file counts as empty
				sources[path[len(root)+1:]] = decoded.Text
				size += len(decoded.Text)
			}
			return err
		}))
		if size == 0 {
			continue
		}
		b.Run(extension[1:], func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			b.SetBytes(int64(size))
			for b.Loop() {
				for path, source := range sources {
					_, _, _ = registry.Extract(path, source) // a file that is skipped counts too
				}
			}
		})
	}
}
