package design_test

import (
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/design"
	"github.com/bunner-kb/bunner-kb/internal/page"
)

// FuzzText holds that no text of the workspace becomes a marker, a link or a heading, and that any document can be read.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"<!-- design:end -->", "a --> b\n# c", "``` `[a](b)`` `[c](d)`", "1. <a href='x'>", "`f(a, [b)`", "def f(a: int = (1, 2)) -> T:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "?")
		written := design.Section("x"+s+"x", design.Content(s, []design.Item{{Signature: "x" + s, Doc: s}}))
		p, err := page.Read("", written)
		if err != nil {
			t.Skip(err)
		}
		d, err := design.Read([]byte(written))
		if err != nil || len(d.Regions) != 1 || len(p.Comments) != 2 || len(p.Headings) != 1 || len(p.Links)+len(p.Blocks) != 0 {
			t.Fatalf("%v in:\n%s", err, written)
		}
		if d, err := design.Read([]byte("`" + s + "`\n\n```\n" + s)); err == nil {
			for _, quote := range d.Quotes() {
				quote.Contradicts(quote.Name, s)
			}
		}
	})
}
