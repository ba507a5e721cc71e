package sync

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// gitExclude is the ignore file that a repository keeps to itself.
const gitExclude = ".git/info/exclude"

// ignores holds the ignore files that apply in a folder. It is never modified, and nil ignores nothing.
type ignores struct {
	outer    *ignores
	dir      string
	source   string
	patterns []byte
	// matcher holds the outer patterns too, since an inner "!" may take back what they ignore.
	matcher *gitignore.Matcher
}

// with returns g and, if it exists, the ignore file at a path relative to the folder f.
func (g *ignores) with(f folder, file string) *ignores {
	settings := readSettings(f.disk, file)
	if !settings.ok {
		return g
	}
	inner := &ignores{outer: g, dir: f.path, source: join(f.path, file), patterns: []byte(kb.NormalPath(settings.text)), matcher: gitignore.New("")}
	inner.addTo(inner.matcher)
	return inner
}

func (g *ignores) addTo(m *gitignore.Matcher) {
	if g != nil {
		g.outer.addTo(m)
		m.AddPatternsWithSource(g.patterns, g.dir, g.source)
	}
}

func (g *ignores) match(path string, isDir bool) bool {
	return g != nil && g.matcher.MatchPath(path, isDir)
}

// why names the line that ignores a path.
func (g *ignores) why(path string, isDir bool) string {
	if isDir {
		path += "/"
	}
	detail := g.matcher.MatchDetail(path)
	return fmt.Sprintf("ignored by %q at %s:%d", detail.Pattern, detail.Source, detail.Line)
}

// isWorktree reports whether a folder is a linked worktree: another checkout of the same files.
// A submodule has a .git file too, but it points into "modules", and its code is the workspace's own.
func isWorktree(f folder) bool {
	target, ok := strings.CutPrefix(strings.TrimSpace(readSettings(f.disk, ".git").text), "gitdir:")
	return ok && filepath.Base(filepath.Dir(filepath.FromSlash(target))) == "worktrees"
}

// scopeOf returns the path to scan again when the given one changes: an ignore file governs its whole folder.
func scopeOf(path string) string {
	for _, file := range []string{".gitignore", ".git", ".git/info", gitExclude} {
		if path == file {
			return ""
		}
		if dir, ok := strings.CutSuffix(path, "/"+file); ok {
			return dir
		}
	}
	return path
}
