package frameworks

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// RunnerArguments returns what a runner takes, or nothing if none of the tests is its own. A path begins with "./".
func (Conventions) RunnerArguments(runner kb.Runner, tests []kb.TestPath) []string {
	var flags, paths, names []string
	for _, test := range tests {
		switch language := languageOf(test.File); {
		case runner == kb.GoTest && language == goLanguage:
			paths = append(paths, "./"+strings.TrimSuffix(path.Dir(test.File), "."))
			names = append(names, test.Names[0])
		case runner == kb.Pytest && language == pythonLanguage:
			paths = append(paths, "./"+strings.Join(append([]string{test.File}, test.Names...), "::"))
		case runner == kb.Django && language == pythonLanguage:
			module := strings.Split(strings.TrimSuffix(test.File, ".py"), "/")
			paths = append(paths, strings.Join(append(module, test.Names...), "."))
		case (runner == kb.Jest || runner == kb.Vitest) && language == jsLanguage:
			paths = append(paths, "./"+test.File)
		}
	}
	switch {
	case paths == nil:
	case runner == kb.GoTest: // a name in Go has no character that is special in a pattern
		flags = []string{"-run", "^(" + strings.Join(distinct(names), "|") + ")$"}
	case runner == kb.Jest: // it would take each path for a pattern
		flags = []string{"--runTestsByPath"}
	}
	return slices.Concat(flags, distinct(paths))
}

// distinct drops repeats, and keeps the order.
func distinct(all []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(s string) bool {
		isRepeat := seen[s]
		seen[s] = true
		return isRepeat
	})
}
