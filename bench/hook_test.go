//go:build linux

package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// BenchmarkHook times the whole process, with no server. It edits the files of the classes and functions that have
// a middling number of users: once by a blank line, and once by a rename that breaks those users.
func BenchmarkHook(b *testing.B) {
	tree := copyTree(b)
	tree.Run("index")
	subjects := column(b, tree, `SELECT f.path || '#' || e.name FROM entity e JOIN file f ON f.id = e.file_id
		JOIN relation r ON r.dst_entity_id = e.id JOIN entity s ON s.id = r.src_entity_id AND s.file_id <> e.file_id
		WHERE e.kind IN ('class', 'function') GROUP BY e.id HAVING count(*) BETWEEN 3 AND 30 ORDER BY e.content_hash LIMIT 40`)
	hook := func(file string) string {
		command := tree.Command("hook", "claude")
		command.Stdin = strings.NewReader(fmt.Sprintf(`{"tool_name":"Edit","tool_input":{"file_path":%q}}`, tree.Path(file)))
		out, err := command.Output()
		kbtest.Must(b, err)
		return string(out)
	}
	for _, breaks := range []bool{false, true} {
		b.Run(fmt.Sprintf("breaks=%t", breaks), func(b *testing.B) {
			var took latencies
			for b.Loop() {
				for _, subject := range subjects {
					file, name, _ := strings.Cut(subject, "#")
					source := readFile(b, tree.Path(file))
					if breaks {
						tree.Write(file, strings.ReplaceAll(source, name, name+"Renamed"))
					} else {
						tree.Write(file, "\n"+source)
					}
					took.time(func() { kbtest.Equal(b, "whether it speaks of "+subject, hook(file) != "", breaks) })
					tree.Write(file, source)
					hook(file)
				}
			}
			took.report(b)
		})
	}
}
