package sync_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// TestGraph runs the cases of testdata/graph; its README describes them.
func TestGraph(t *testing.T) {
	cases, err := filepath.Glob(kbtest.RepoPath("testdata/graph/*.txtar"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range cases {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			kbtest.Must(t, err)
			if last := archive.Files[len(archive.Files)-1].Name; !strings.HasPrefix(last, "want") {
				t.Fatalf("the case ends in %q, which nothing checks", last)
			}
			runGraphCase(t, archive)
		})
	}
}

func runGraphCase(t *testing.T, archive *txtar.Archive) {
	w := kbtest.New(t)
	var touched []string
	stage := 0
	for _, section := range archive.Files {
		switch words := strings.Fields(section.Name); words[0] {
		case "want":
			stage++
			t.Logf("checking stage %d", stage)
			stats := w.Sync(touched...).Stats
			kbtest.Expect(t, w.Dump()+fmt.Sprintf("linked %d\n", stats.FilesLinked), string(section.Data))
			if stage > 1 && len(words) == 1 {
				w.RequireFresh()
			}
			touched = nil
		case "delete":
			w.Remove(words[1])
			touched = append(touched, words[1])
		case "move":
			w.Move(words[1], words[2])
			touched = append(touched, words[1:]...)
		default:
			w.Write(section.Name, string(section.Data))
			touched = append(touched, section.Name)
		}
	}
}
