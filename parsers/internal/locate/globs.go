package locate

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

var escaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Escape returns the glob that matches only a path.
func Escape(path string) string { return escaper.Replace(path) }

// Glob returns the files that a clean pattern from the root matches. The caller counts as having asked for each.
func Glob(host parsers.Host, pattern string) (files []string) {
	folder, _ := doublestar.SplitPattern(pattern)
	if relpath.Outside(pattern) || strings.HasPrefix(pattern, "/") || !doublestar.ValidatePattern(pattern) {
		return nil
	}
	for _, file := range host.FilesUnder(folder) {
		if doublestar.MatchUnvalidated(pattern, file) && host.Exists(file) {
			files = append(files, file)
		}
	}
	return files
}
