package frameworks

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// roleOfName holds what the name of a folder, or a part of a file's name between dots, says of the code there.
var roleOfName = func() map[string]kb.Hints {
	all := map[string]kb.Hints{}
	for hint, names := range map[kb.Hints]string{
		kb.InTest: "test tests testdata testutil testutils test-utils e2e mock mocks",
		kb.InExample: "example examples sample samples demo demos playground sandbox fixture fixtures " +
			"bench benches benchmark benchmarks stories snippets locale locales translations docs_src",
		kb.InGenerated: "generated gen pb vendor vendored third_party third-party",
		kb.InLegacy:    "legacy compat deprecated old",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = hint
		}
	}
	return all
}()

// Role tells from a file's path and first lines whether it is a test, an example, generated or legacy code.
func (Conventions) Role(file, text string) (role kb.Hints) {
	names := strings.Split(strings.ToLower(withoutPackage(file)), "/")
	folders := names[:len(names)-1]
	parts := strings.Split(names[len(names)-1], ".")
	between := parts[min(1, len(parts)-1) : len(parts)-1]
	for _, name := range slices.Concat(folders, between) {
		role |= roleOfName[strings.Trim(name, "_")]
	}
	if roleOfName[parts[0]] == kb.InLegacy {
		role |= kb.InLegacy
	}
	if strings.HasPrefix(parts[0], "test_") || strings.HasSuffix(parts[0], "_test") {
		role |= kb.InTest
	}
	if saysGenerated(text) {
		role |= kb.InGenerated
	}
	return role
}

// withoutPackage leaves out the folders that spell a package of the JVM, since com.example is no example.
func withoutPackage(file string) string {
	for _, root := range []string{"src/main/java/", "src/main/kotlin/", "src/test/java/", "src/test/kotlin/"} {
		if at := strings.Index(file, root); at == 0 || at > 0 && file[at-1] == '/' {
			return file[:at+len(root)] + path.Base(file)
		}
	}
	return file
}

func saysGenerated(text string) bool {
	head := strings.ToLower(text[:min(len(text), 600)])
	forbidsEdits := strings.Contains(head, "do not edit") || strings.Contains(head, "do not modify")
	return strings.Contains(head, "@generated") || (strings.Contains(head, "generated") && forbidsEdits)
}

var testPath = text.Pattern(
	`(^|/)(tests?|__tests__|spec|androidTest)/|(^|/)test_[^/]*$|([._-](test|spec)|[a-z0-9](Tests?|Spec|IT))\.\w+$|\.(bats|feature)$`,
)

// IsTestPath reports whether a source file is named or placed as tests are in most languages.
func IsTestPath(file string) bool { return testPath().MatchString(withoutPackage(file)) }

// ScopeOfRoutes returns the test file itself, the folder of tests, or the folder of one example.
func (Conventions) ScopeOfRoutes(file string) string {
	names := strings.Split(withoutPackage(file), "/")
	if IsTestPath(path.Base(file)) {
		return file
	}
	for i, name := range names[:len(names)-1] {
		switch roleOfName[strings.Trim(strings.ToLower(name), "_")] {
		case kb.InTest:
			return path.Join(names[:i+1]...)
		case kb.InExample:
			return path.Join(strings.Split(file, "/")[:i+2]...)
		}
	}
	return ""
}
