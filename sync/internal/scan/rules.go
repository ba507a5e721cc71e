package scan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

// rules decides from the configuration alone which paths are in the index.
type rules struct {
	Scan    config.Scan
	include []string // nil for the whole workspace
	// dirs and outputs are the entries of scan.exclude.dirs without and with the prefix "output:".
	dirs, outputs []string
	// database is the path of the database, when it lies under the root. Its logs and locks begin with it too.
	database string
	// databases are the files whose schemas are read.
	databases []string
}

func NewRules(c *config.Config, database string) rules {
	r := rules{Scan: c.Scan, database: database, databases: c.SQL.Files()}
	for _, entry := range c.Scan.Exclude.Dirs {
		if name, ok := strings.CutPrefix(entry, config.OutputPrefix); ok {
			r.outputs = append(r.outputs, name)
		} else {
			r.dirs = append(r.dirs, entry)
		}
	}
	for _, entry := range c.Watch.Include {
		entry = kb.NormalPath(path.Clean(strings.ReplaceAll(entry, `\`, "/")))
		if entry == "." {
			r.include = nil
			return r
		}
		r.include = append(r.include, entry)
	}
	return r
}

// isOwn reports whether a path is one of the program's own files, or git's.
func (r rules) isOwn(p string) bool {
	if name := path.Base(p); name == workfile.OwnFolder || name == workfile.NotesFolder || name == ".git" {
		return true
	}
	return r.database != "" && (p == r.database || strings.HasPrefix(p, r.database+"-"))
}

// included reports whether p is at or below an entry of watch.include or, for a folder, on the way to one.
func (r rules) included(p string, isDir bool) bool {
	if r.include == nil {
		return true
	}
	return slices.ContainsFunc(r.include, func(entry string) bool {
		if Within(p, entry) || (isDir && Within(entry, p)) || doublestar.MatchUnvalidated(entry+"/**", p) {
			return true
		}
		for prefix := entry; isDir && prefix != "."; prefix = path.Dir(prefix) {
			if doublestar.MatchUnvalidated(prefix, p) {
				return true
			}
		}
		return false
	})
}

// Within reports whether p is dir or lies below it. The empty path is the root.
func Within(p, dir string) bool {
	return dir == "" || (strings.HasPrefix(p, dir) && (len(p) == len(dir) || p[len(dir)] == '/'))
}

// Parent returns the folder that holds p, which is empty for the root.
func Parent(p string) string { return p[:max(0, strings.LastIndexByte(p, '/'))] }

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

// excludedDir returns why a folder is left out, or nothing.
func (r rules) excludedDir(p string) string {
	if reason := matchList("dirs", r.dirs, p); reason != "" {
		return reason
	}
	return matchList("patterns", r.Scan.Exclude.Patterns, p)
}

// excludedFile returns why a file is skipped, or nothing.
func (r rules) excludedFile(p string) string {
	if extension := r.Scan.Exclude.ExtensionOf(p); extension != "" {
		return fmt.Sprintf("excluded by %q in scan.exclude.extensions", extension)
	}
	if reason := matchList("files", r.Scan.Exclude.Files, p); reason != "" {
		return reason
	}
	return matchList("patterns", r.Scan.Exclude.Patterns, p)
}

func matchList(list string, entries []string, p string) string {
	name := path.Base(p)
	for _, entry := range entries {
		pattern := strings.TrimSuffix(entry, "/")
		subject := name
		if strings.Contains(pattern, "/") {
			pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
			subject = p
		}
		if pattern == subject || (strings.ContainsAny(pattern, `*?[{\`) && doublestar.MatchUnvalidated(pattern, subject)) {
			return fmt.Sprintf("excluded by %q in scan.exclude.%s", entry, list)
		}
	}
	return ""
}

func (r rules) TooLarge(size int64) string {
	if size <= int64(r.Scan.MaxFileSizeBytes) {
		return ""
	}
	return fmt.Sprintf("larger than scan.maxFileSizeBytes (%d)", r.Scan.MaxFileSizeBytes)
}
