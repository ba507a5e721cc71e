// Package gitrepo reads from git's own files where a checkout's repository is, and which ignore files git applies
// to the whole of it. It never runs git and never writes.
package gitrepo

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Checkout is a folder with a .git entry.
type Checkout struct {
	Top string
	// gitDir is the checkout's own part of the repository, and commonDir the part that its worktrees share.
	gitDir, commonDir string
	// Real says that git would take it for a checkout. A .git folder without HEAD is none.
	Real bool
}

// At returns the checkout whose top is a folder.
func At(folder string) (c Checkout, ok bool) {
	entry := filepath.Join(folder, ".git")
	info, err := os.Stat(entry)
	if err != nil {
		return c, false
	}
	c = Checkout{Top: folder, gitDir: entry}
	if info.IsDir() {
		_, err := os.Lstat(filepath.Join(entry, "HEAD"))
		c.Real = err == nil
	} else {
		target, isPointer := strings.CutPrefix(ReadFile(entry), "gitdir:")
		if !isPointer {
			return c, false
		}
		c.gitDir = from(folder, strings.TrimSpace(target))
		c.Real = true
	}
	c.commonDir = from(c.gitDir, strings.TrimSpace(ReadFile(filepath.Join(c.gitDir, "commondir"))))
	return c, true
}

// Around returns the nearest checkout that holds an absolute folder, or is it.
func Around(folder string) (Checkout, bool) {
	for {
		c, ok := At(folder)
		if ok || folder == filepath.Dir(folder) {
			return c, ok
		}
		folder = filepath.Dir(folder)
	}
}

// IsLinkedWorktree reports whether it is a further checkout of a repository. A submodule has a .git file too,
// but that points into "modules".
func (c Checkout) IsLinkedWorktree() bool {
	return filepath.Base(filepath.Dir(c.gitDir)) == "worktrees"
}

// Siblings returns the tops of the other checkouts of a linked worktree's repository, the main one first.
// The repository must name the worktree in turn, since anyone can write a .git file.
func (c Checkout) Siblings() (tops []string) {
	if !c.IsLinkedWorktree() || !isSameFolder(topOf(c.gitDir), c.Top) ||
		!isSameFolder(filepath.Dir(filepath.Dir(c.gitDir)), c.commonDir) {
		return nil
	}
	if filepath.Base(c.commonDir) == ".git" {
		tops = append(tops, filepath.Dir(c.commonDir))
	}
	worktrees := filepath.Dir(c.gitDir)
	entries, _ := os.ReadDir(worktrees)
	for _, entry := range entries {
		if top := topOf(filepath.Join(worktrees, entry.Name())); top != "" && !isSameFolder(top, c.Top) {
			tops = append(tops, top)
		}
	}
	return tops
}

// topOf returns the checkout that a worktree's part of the repository points back to, or nothing.
func topOf(gitDir string) string {
	pointer := strings.TrimSpace(ReadFile(filepath.Join(gitDir, "gitdir")))
	if pointer == "" {
		return ""
	}
	return filepath.Dir(from(gitDir, pointer))
}

func isSameFolder(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Ignoring is what git's settings say about ignoring in a checkout.
type Ignoring struct {
	// Files holds the user's global ignore file, then the repository's info/exclude, which outranks it.
	// Either may be missing.
	Files      []string
	IgnoreCase bool
}

// Ignoring reads git's settings. It tells consulted of each file that it is about to read, whether that exists or not.
func (c Checkout) Ignoring(consulted func(file string)) Ignoring {
	settings := c.readSettings(consulted)
	global, named := settings["core.excludesfile"]
	if !named {
		global = userFile("ignore")
	}
	ignoring := Ignoring{IgnoreCase: isTrue(settings["core.ignorecase"])}
	if global != "" {
		ignoring.Files = append(ignoring.Files, from(c.Top, expandHome(global)))
	}
	ignoring.Files = append(ignoring.Files, filepath.Join(c.commonDir, "info", "exclude"))
	return ignoring
}

// from resolves a path that may be relative to a folder.
func from(folder, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(folder, path)
}

// ReadFile returns the text of one of git's small files, or nothing if it cannot be read.
func ReadFile(path string) string {
	const largest = 4 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|disk.NoWait, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	data, _ := io.ReadAll(io.LimitReader(file, largest))
	decoded, _ := text.Decode(data)
	return decoded.Text
}
