package kbtest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var countPrefix = regexp.MustCompile(`^(\d+)x `)

// Expect checks lines against expectations, one to a line, as testdata/graph/README.md describes them.
func Expect(t T, lines, expectations string) {
	t.Helper()
	lines = strings.ReplaceAll(lines, "\t", " ")
	var problems []string
	checked := 0
	for expectation := range strings.Lines(expectations) {
		if expectation = strings.TrimSpace(expectation); expectation == "" || expectation[0] == '#' {
			continue
		}
		checked++
		pattern, want := expectation, -1
		if rest, ok := strings.CutPrefix(pattern, "! "); ok {
			pattern, want = rest, 0
		} else if m := countPrefix.FindStringSubmatch(pattern); m != nil {
			pattern = pattern[len(m[0]):]
			want, _ = strconv.Atoi(m[1])
		}
		matcher := regexp.MustCompile(`(?m)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `( .*)?$`)
		if got := matcher.FindAllString(lines, -1); len(got) != want && (want >= 0 || got == nil) {
			problems = append(problems, fmt.Sprintf("%s\n    matched %d lines %q", expectation, len(got), got))
		}
	}
	if checked == 0 {
		t.Fatalf("nothing is expected")
	}
	if problems != nil {
		t.Fatalf("unmet:\n  %s\nin:\n%s", strings.Join(problems, "\n  "), lines)
	}
}
