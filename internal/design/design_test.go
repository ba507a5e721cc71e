package design_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/design"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
)

func TestQuotedSignaturesAreComparedInTheLanguageOfTheDeclaration(t *testing.T) {
	declarations := []struct {
		path, signature string
		right, wrong    []string
	}{
		{
			path:      "a.ts",
			signature: "total(rate: number, each: (n: number) => void, unit = 'eur'): Map<string, number>",
			right: []string{
				"total(rate, each) → Map<string,number>", "total(rate, …)",
				`total(..., unit = "eur")`, "total<T>(rate, each) { … }",
				"total(rate, each): Map<…>", "total({ rate })", "total(cart.rate)", "total(null)", "total(rate, each).size",
			},
			wrong: []string{
				"total(rate, each) -> number", "total(rate, each): number {",
				"total(rate, each): number // why", "total(price, …)",
				"total(rate, each: (n: string) => void)", "total(…, unit = 'usd')", "total(price): Map<…>",
			},
		},
		{
			path:      "a.py",
			signature: "def total(self, rate: tuple[int, ...], sep=',') -> float",
			right: []string{
				"total(rate: tuple[int, ...])", "def total(self, rate): ...",
				`total(rate, sep=",") → float`, "total(True)",
			},
			wrong: []string{
				"def total(rate) -> int: ...", "def total(rate) -> int:  # why",
				"total(rate: tuple[int])", "total(sep)",
			},
		},
		{
			path:      "a.go",
			signature: "func Total(a, b int, out chan<- string)",
			right: []string{
				"Total(a, b, out)", "Total(int, int, chan<- string)", "Total(a, b, out chan<- string) {",
				"Total(g(x))", "Total(nil)",
			},
			wrong: []string{"Total(a, b)", "Total(a, b, out) → error", "Total(a string, …)", "Total(int, string, …)"},
		},
		{
			path:      "a.go",
			signature: "Bind(*http.Request, ...Option) error",
			right:     []string{"Bind(request)", "Bind(r *http.Request, options ...Option)", "Bind(r, options ...Option)"},
			wrong:     []string{"Bind(r []byte)", "Bind(r, options ...string)", "Bind(r, a, b)"},
		},
		{path: "a.zig", signature: "fn total(rate: f32)", right: []string{"total(price)"}},
	}
	registry := builtin.Registry()
	for _, declared := range declarations {
		for _, written := range slices.Concat(declared.right, declared.wrong) {
			d, err := design.Read([]byte("`" + written + "`"))
			if err != nil || len(d.Quotes()) != 1 {
				t.Fatalf("%s is not read as one quote: %v", written, err)
			}
			got := d.Quotes()[0].Contradicts(declared.signature, registry.SignatureParser(declared.path))
			if got != slices.Contains(declared.wrong, written) {
				t.Errorf("%s contradicts %s: got %v", written, declared.signature, got)
			}
		}
	}
}

// FuzzText checks that no text of the workspace becomes a marker, a link or a heading, and that
// any document can be read.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"<!-- design:end -->", "a --> b\n# c", "``` `[a](b)`` `[c](d)`", "1. <a href='x'>", "`f(a, [b)`", "def f(a: int = (1, 2)) -> T:"} {
		f.Add(seed)
	}
	registry := builtin.Registry()
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "?")
		written := design.Section("x"+s+"x", design.Content(s, []design.Item{{Signature: "x" + s, Doc: s}}))
		p, err := page.Read("", written)
		if err != nil {
			t.Skip(err)
		}
		d, err := design.Read([]byte(written))
		if err != nil || len(d.Regions) != 1 || len(p.Comments) != 2 || len(p.Headings) != 1 ||
			len(p.Links)+len(p.Blocks) != 0 {
			t.Fatalf("%v in:\n%s", err, written)
		}
		if d, err := design.Read([]byte("`" + s + "`\n\n```\n" + s)); err == nil {
			for _, quote := range d.Quotes() {
				quote.Columns()
				for _, path := range []string{"a.ts", "a.go", "a.py"} {
					quote.Contradicts(s, registry.SignatureParser(path))
				}
			}
		}
	})
}
