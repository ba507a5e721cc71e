package frameworks

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// HasUnreadTypes is provided by each file whose types Java or C# may use, though no parser reads them.
const HasUnreadTypes = "unread types"

// UnreadType returns the name by which such a file provides one of its types.
func UnreadType(name string) string { return "unread type " + name }

var (
	neighbours      = set(".kt .scala .groovy .fs .vb .razor")
	typeDeclaration = text.Pattern(`\b(?i:class|interface|object|trait|enum|type|module|structure)\s+(\p{Lu}\w*)`)
)

// UnreadTypes returns what a file provides if it is in a language that runs beside Java or C#, such as Kotlin.
// Unlike the types of a library, its own may hand out those of the workspace.
func UnreadTypes(file, source string) []string {
	if !neighbours[path.Ext(file)] {
		return nil
	}
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	names := []string{HasUnreadTypes, UnreadType(stem), UnreadType(stem + "Kt")}
	for _, match := range typeDeclaration().FindAllStringSubmatch(source, -1) {
		names = append(names, UnreadType(match[1]))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
