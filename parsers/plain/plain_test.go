package plain

import (
	"slices"
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
)

func FuzzScan(f *testing.F) {
	f.Add("a /* b */ \"c \\\" d\" // e\n'f' # g\n-- h --[[ i ]] \"\\")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"a.c", "a.php", "a.sh", "a.lua", "a.vb", "a.html"} {
			l, _ := languageOf(name)
			comments, literals := l.scan(text)
			all, end := slices.Concat(comments, literals), 0
			slices.SortFunc(all, func(a, b parsers.Span) int { return a.Start - b.Start })
			for _, span := range all {
				if span.Start < end || span.End <= span.Start || span.End > len(text) {
					t.Fatalf("%s: the span %v overlaps, is empty or is outside the text", name, span)
				}
				end = span.End
			}
		}
	})
}

func TestOnlyAProgramHasNamesOutsideItsStrings(t *testing.T) {
	for file, want := range map[string]bool{"a.groovy": true, "a.kt": true, "a.css": false, "a.html": false, "a.sh": false} {
		var out parsers.Output
		if err := New().Extract(parsers.NewFile(file, "total\n"), &out); err != nil || out.Program != want {
			t.Errorf("%s: Program is %t, with the error %v", file, out.Program, err)
		}
	}
}
