package frameworks

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// nameFilter is how a runner that knows no files selects tests. A filter may select more than the test, and never less.
type nameFilter struct {
	extension string
	// filter gets the name of the file without its extension, and the names that lead to a test there.
	filter    func(stem string, names []string) string
	arguments func(filters []string) []string
}

var nameFilters = map[kb.Runner]nameFilter{
	kb.Maven:  {extension: ".java", filter: mavenFilter, arguments: mavenArguments},
	kb.Gradle: {extension: ".java", filter: gradleFilter, arguments: gradleArguments},
	kb.Dotnet: {extension: ".cs", filter: dotnetFilter, arguments: dotnetArguments},
	kb.Cargo:  {extension: ".rs", filter: cargoFilter, arguments: cargoArguments},
}

func (f nameFilter) argumentsFor(tests []kb.TestPath) []string {
	var filters []string
	for _, test := range tests {
		if stem, ok := strings.CutSuffix(path.Base(test.File), f.extension); ok {
			filters = append(filters, f.filter(stem, test.Names))
		}
	}
	if filters == nil {
		return nil
	}
	return f.arguments(distinct(filters))
}

// mavenFilter names a class with the classes inside it, since a pattern for one method would leave those out.
func mavenFilter(stem string, names []string) string {
	if len(names) == 0 {
		return stem + "," + stem + "$*"
	}
	return names[0] + "," + names[0] + "$*"
}

// mavenArguments lets pass a module that has none of the tests.
func mavenArguments(filters []string) []string {
	return []string{"-Dtest=" + strings.Join(filters, ","), "-Dsurefire.failIfNoSpecifiedTests=false"}
}

// gradleFilter ends in a wildcard, for the classes inside a class and the rows of a test with parameters.
func gradleFilter(stem string, names []string) string {
	if len(names) == 0 {
		names = []string{stem}
	}
	return "*" + strings.Join(names, "*") + "*"
}

func gradleArguments(filters []string) (all []string) {
	for _, filter := range filters {
		all = append(all, "--tests="+filter)
	}
	return all
}

// dotnetFilter matches a part of the full name, in which a plus stands before a nested class.
func dotnetFilter(stem string, names []string) string {
	if len(names) == 0 {
		names = []string{strings.Split(stem, ".")[0]}
	}
	return "FullyQualifiedName~" + names[0]
}

func dotnetArguments(filters []string) []string {
	return []string{"--filter", strings.Join(filters, "|")}
}

// cargoFilter matches a part of a test's path. The name of a file is in that only if the file is a module, and no root.
func cargoFilter(_ string, names []string) string { return strings.Join(names, "::") }

// cargoArguments runs every test if a whole file is selected, since no filter names a file.
func cargoArguments(filters []string) []string {
	if slices.Contains(filters, "") {
		filters = nil
	}
	return append([]string{"--workspace", "--"}, filters...)
}
