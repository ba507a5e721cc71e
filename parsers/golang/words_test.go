package golang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
)

// checkExplained checks the file a.go of a module that requires far, and a module of which the workspace has a copy.
func checkExplained(t *testing.T, files hosttest.Files) parsers.Links {
	t.Helper()
	files["go.mod"] = "module m\nrequire (\n\tx.org/far v1.0.0\n\tx.org/copied v1.0.0\n)\n"
	files["copied/go.mod"] = "module x.org/copied\n"
	files["cart.go"] = "package a\ntype Cart struct{ Total int }\nconst Limit = 1\n"
	resolver, _ := golang.New().(parsers.Resolver)
	return hosttest.New(t, files, golang.New(), golang.NewModules()).CheckExplained("a.go", resolver)
}

func TestWhatAFileBindsIsExplained(t *testing.T) {
	checkExplained(t, hosttest.Files{"a.go": `package a
import text "strings"
type Pair[K comparable, V any] struct { Key K "json:\"key\""; Cart }
type Runner interface{ Run(times int) (err error) }
const first, second = iota, 'x'
func (p *Pair[K, V]) Each(visit func(key K)) (count int) {
	type row struct{ name string }
outer:
	for i, r := range []row{{name: "a"}} {
		var v any = map[int]bool{i: true, Limit: false}
		switch v := v.(type) {
		case nil:
			continue outer
		case Cart:
			count += v.Total + len(text.ToUpper(r.name)) + p.Cart.Total
		}
	}
	return gone // open: gone
}
`})
}

func TestOutsideValuesAreExplainedUnlessTheyMayBeOurs(t *testing.T) {
	checkExplained(t, hosttest.Files{"a.go": `package a
import ("database/sql"; "io"; "net/http"; "sync/atomic"; "x.org/copied"; "x.org/far"; "y.org/unlisted")
type Server struct{ http.Server }
func f(r *http.Request, s Server, w io.Writer, c far.Client, box far.Box[Cart], p atomic.Pointer[Cart], n sql.Null[Cart]) {
	_ = r.URL.JoinPath("a").RawQuery + c.Name
	_ = s.Addr // open: Addr
	made, _ := http.NewRequest("GET", "/", nil)
	_ = made.CookiesNamed("a")[0].Path
	_ = http.Server{Addr: "", Limit: 1} // open: Limit
	_ = p.Load().Total
	_ = n.V.Total // open: Total
	_ = box.Item.Total // open: Total
	_ = far.First([]Cart{}).Total // open: Total
	_ = far.List{{Total: 1}} // open: Total
	w.Write(nil) // open: Write
	r.Body.Close() // open: Close
	copied.Run() // open: Run
	unlisted.New().Run() // open: New Run
}
`})
}

func TestAMemberThatDependsOnTheBuildIsNotExplained(t *testing.T) {
	checkExplained(t, hosttest.Files{
		"a.go":         "package a\nvar _ = all[0].Total // open: Total\n",
		"b_linux.go":   "package a\nvar all []Cart\n",
		"b_windows.go": "package a\nvar all []struct{ Total int }\n",
	})
}

func TestNoNameIsExplainedAfterASyntaxError(t *testing.T) {
	checkExplained(t, hosttest.Files{"a.go": "package a // open: a\nfunc f(x Cart) { x. } // open: f x Cart x\n"})
}

func TestALimitLeavesAPossibleUse(t *testing.T) {
	var chain strings.Builder
	chain.WriteString("package a\nvar v0 Cart\n")
	for i := range 300 {
		fmt.Fprintf(&chain, "var v%d = v%d\n", i+1, i)
	}
	links := checkExplained(
		t,
		hosttest.Files{"b.go": chain.String(), "a.go": "package a\nvar _ = v300.Total // open: Total\n"},
	)
	if len(links.Unresolved) != 1 || !links.Unresolved[0].Possible {
		t.Errorf("got %+v, want one possible use", links.Unresolved)
	}
}
