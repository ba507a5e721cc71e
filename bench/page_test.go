//go:build linux

package bench

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// BenchmarkPages prints how long each kind of page takes to serve. It asks for the largest and the most used
// of what a page can show, and for others drawn at random.
func BenchmarkPages(b *testing.B) {
	tree := copyTree(b)
	tree.Run("index")
	home := servePage(b, tree)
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
	fmt.Print("\n| Page | Median ms | Slowest ms | Over 200 ms |\n|---|---|---|---|\n")
	for _, page := range slices.Sorted(maps.Keys(asked)) {
		var took latencies
		slow := 0
		for _, value := range asked[page] {
			address := "http://" + home.Host + page + url.QueryEscape(value) + "&" + home.RawQuery
			took.time(func() { download(b, address) })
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

// servePage starts the program's page, and returns its address once its first scan is over.
func servePage(b *testing.B, tree kbtest.Tree) *url.URL {
	command := tree.Command("ui")
	stdout, err := command.StdoutPipe()
	kbtest.Must(b, errors.Join(err, command.Start()))
	b.Cleanup(func() {
		kbtest.Must(b, command.Process.Kill())
		_ = command.Wait() // it reports the signal
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	kbtest.Must(b, err)
	home, err := url.Parse(regexp.MustCompile(`http\S+`).FindString(line))
	kbtest.Must(b, err)
	kbtest.Eventually(
		b,
		"the first scan",
		func() bool { return !strings.Contains(download(b, home.String()), "catching up") },
	)
	return home
}

func download(b *testing.B, address string) string {
	request, err := http.NewRequestWithContext(b.Context(), http.MethodGet, address, nil)
	kbtest.Must(b, err)
	response, err := http.DefaultClient.Do(request)
	kbtest.Must(b, err)
	page, err := io.ReadAll(response.Body)
	kbtest.Must(b, errors.Join(err, response.Body.Close()))
	kbtest.Equal(b, address, response.StatusCode, http.StatusOK)
	return string(page)
}
