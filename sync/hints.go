package sync

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// pathHints holds what a folder's name, or a part of a file's name between dots, says of the code there.
var pathHints = func() map[string]kb.Hints {
	all := map[string]kb.Hints{}
	for hint, names := range map[kb.Hints]string{
		kb.InTest: "test tests testdata testutil testutils test-utils e2e mock mocks",
		kb.InExample: "example examples sample samples demo demos playground sandbox fixture fixtures bench benches benchmark benchmarks " +
			"stories snippets locale locales translations docs_src",
		kb.InGenerated: "generated gen pb vendor vendored third_party third-party",
		kb.InLegacy:    "legacy compat deprecated old",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = hint
		}
	}
	return all
}()

func fileHints(file *parsers.File, kind kb.SourceKind) (hints kb.Hints) {
	folders := strings.Split(strings.ToLower(file.Path), "/")
	name := strings.Split(folders[len(folders)-1], ".")
	for _, part := range append(folders[:len(folders)-1], name[min(1, len(name)-1):len(name)-1]...) {
		hints |= pathHints[strings.Trim(part, "_")]
	}
	if pathHints[name[0]] == kb.InLegacy {
		hints |= kb.InLegacy
	}
	if strings.HasPrefix(name[0], "test_") {
		hints |= kb.InTest
	}
	head := strings.ToLower(file.Text[:min(len(file.Text), 600)])
	if strings.Contains(head, "@generated") || strings.Contains(head, "generated") && (strings.Contains(head, "do not edit") || strings.Contains(head, "do not modify")) {
		hints |= kb.InGenerated
	}
	if kind == kb.SourceTest {
		hints |= kb.InTest
	}
	return hints
}

// hintsOf reads an entity's flags off the conventions of its meta.
func hintsOf(d *db.Draft, fragment string, nameWords int) (hints kb.Hints) {
	_, kind, _ := strings.Cut(d.Meta, `"kind":"`)
	switch kind, _, _ = strings.Cut(kind, `"`); kind {
	case "property", "field", "attribute", "variable", "var", "const", "constant", "enum-member":
		hints |= kb.IsData
	case "interface", "type":
		hints |= kb.IsType
	}
	if strings.Contains(d.Meta, `"exported":true`) {
		hints |= kb.IsExported
	}
	if strings.Contains(d.Meta, `"deprecated":true`) {
		hints |= kb.InLegacy
	}
	if d.Type == kb.Symbol && strings.Contains(fragment, ".") {
		hints |= kb.IsMember
	}
	return hints.WithSizes(nameWords, nameWords+strings.Count(d.Words.Facts, " ")+strings.Count(d.Words.Body, " "))
}
