//go:build linux

package bench

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/front/web"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// BenchmarkPages prints how long each kind of page takes to serve. It asks for the largest and the most used
// of what a page can show, and for others drawn at random.
func BenchmarkPages(b *testing.B) {
	tree := copyTree(b)
	w := tree.Open(tree.Options())
	w.Sync()
	sample := func(query string) []string {
		const largest, drawn = 5, 20
		all := slices.DeleteFunc(column(b, tree, query), func(value string) bool { return value == "" })
		rest := all[min(largest, len(all)):]
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		return all[:min(largest+drawn, len(all))]
	}
	keys := sample(
		`SELECT entity_key FROM entity e ORDER BY (SELECT count(*) FROM relation WHERE dst_entity_id = e.id) DESC, 1`,
	)
	asked := map[string][]string{
		"/source?path=":  sample(`SELECT path FROM file WHERE status = 'indexed' ORDER BY size DESC, 1`),
		"/search?q=":     sample(`SELECT name FROM entity GROUP BY 1 ORDER BY count(*) DESC, 1`),
		"/coverage?key=": sample(`SELECT entity_key FROM v_entity WHERE entity_type IN ('spec', 'rule') ORDER BY 1 DESC`),
	}
	for page := range strings.FieldsSeq("entity references users uses tests history graph") {
		asked["/"+page+"?key="] = keys
	}
	for page := range strings.FieldsSeq("/ /changes /packages /routes /tables /coverage /review /health") {
		asked[page+"?"] = []string{"", "", ""}
	}
	handler := web.Handler(w.Tools, "token")
	fmt.Print("\n| Page | Median ms | Slowest ms | Over 200 ms |\n|---|---|---|---|\n")
	for _, page := range slices.Sorted(maps.Keys(asked)) {
		var took latencies
		slow := 0
		for _, value := range asked[page] {
			address := "http://localhost" + page + url.QueryEscape(value) + "&token=token"
			reply := httptest.NewRecorder()
			took.time(func() {
				handler.ServeHTTP(reply, httptest.NewRequestWithContext(b.Context(), http.MethodGet, address, nil))
			})
			kbtest.Equal(b, address, reply.Code, http.StatusOK)
			if took[len(took)-1] > 200*time.Millisecond {
				slow++
			}
		}
		if took != nil {
			fmt.Printf(
				"| %s | %.0f | %.0f | %d of %d |\n",
				page,
				took.share(0.5),
				slices.Max(took).Seconds()*1000,
				slow,
				len(took),
			)
		}
	}
	b.ReportMetric(0, "ns/op")
}
