package frameworks

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// goTestParameters holds, by the prefix of a function's name, the type in package testing of its one parameter.
var goTestParameters = map[string]string{"Test": "T", "Benchmark": "B", "Fuzz": "F", "Example": ""}

// GoTestParameter reports whether "go test" runs a function of this name, and returns the name of the type
// that its one parameter must point to. That is "" for an example, which has no parameter.
func GoTestParameter(function string) (typeName string, ok bool) {
	for prefix, typeName := range goTestParameters {
		rest, found := strings.CutPrefix(function, prefix)
		next, _ := utf8.DecodeRuneInString(rest)
		if found && !unicode.IsLower(next) {
			return typeName, true
		}
	}
	return "", false
}

// IsGoSkip reports whether a method of testing.T skips the test.
func IsGoSkip(method string) bool {
	return method == "Skip" || method == "Skipf" || method == "SkipNow"
}

// IsGoFailure reports whether a method of testing.T is one of the Error and Fail families, which mark a failed check.
func IsGoFailure(method string) bool {
	return strings.HasPrefix(method, "Error") || strings.HasPrefix(method, "Fail")
}

var goSuiteMethod = text.Pattern(`^(Test|Setup|TearDown)|^(Before|After)Test$|^HandleStats$`)

// IsGoSuiteMethod reports whether testify calls a method of a suite because of its name.
func IsGoSuiteMethod(name string) bool { return goSuiteMethod().MatchString(name) }
