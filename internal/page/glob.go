package page

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Matches reports whether a pattern names a file, one of its folders, or its base name.
func Matches(glob, file string) bool {
	glob = kb.NormalPath(path.Clean(strings.ReplaceAll(glob, `\`, "/")))
	return glob == "." || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file) ||
		doublestar.MatchUnvalidated(glob, path.Base(file))
}
