package typescript

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

const testParserName = "test-file"

type testParser struct{}

// NewTests returns the parser of test suites and cases. Without the parser
// of New there are no symbols, so its tests then have no relations.
func NewTests() parsers.Parser { return testParser{} }

func (testParser) Name() string  { return testParserName }
func (testParser) Priority() int { return 80 }

var (
	testFolders = []string{"__tests__", "__test__", "test", "tests", "e2e"}
	// testMarks stand between dots after the first part of a file's name, as in cart.test.ts.
	testMarks = []string{"test", "tests", "spec", "e2e", "e2e-spec", "test-d", "spec-d", "cy"}
	// testEndings end the first part of a file's name, as in cart_test.ts.
	testEndings = []string{"_test", "-test", "_spec", "-spec"}
)

func (testParser) CanHandle(path string) bool {
	if _, ok := syntax.DialectOf(path); !ok {
		return false
	}
	segments := strings.Split(path, "/")
	folders, name := segments[:len(segments)-1], strings.Split(segments[len(segments)-1], ".")
	return name[0] == "test" && len(name) == 2 ||
		slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(testFolders, folder) }) ||
		slices.ContainsFunc(name[1:], func(mark string) bool { return slices.Contains(testMarks, mark) }) ||
		slices.ContainsFunc(testEndings, func(ending string) bool {
			// With a hyphen the word is often just a noun, as in openapi-spec.ts, unless a spec folder holds the file.
			return strings.HasSuffix(name[0], ending) && (ending[0] == '_' || slices.Contains(folders, "spec"))
		})
}

func (testParser) Extract(file *parsers.File, out *parsers.Output) error {
	result, err := extracted(file)
	if err != nil {
		return err
	}
	out.Kind, out.Partial = kb.SourceTest, result.Partial
	if !file.HandledBy(moduleParserName) {
		for _, test := range result.Tests {
			if test.Parent == result.Symbols[0].Key {
				test.Parent = ""
			}
		}
	}
	out.Entities = append(out.Entities, result.Tests...)
	return nil
}
