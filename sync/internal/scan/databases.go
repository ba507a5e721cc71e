package scan

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// IsDatabase reports whether the configuration names a file as one of SQLite.
func (r rules) IsDatabase(file string) bool { return slices.Contains(r.databases, file) }

// leadsToDatabase reports whether a path is such a file, or a folder above one.
func (r rules) leadsToDatabase(file string) bool {
	return slices.ContainsFunc(
		r.databases,
		func(database string) bool { return strings.HasPrefix(database+"/", file+"/") },
	)
}

// Read returns what parsers get of a file. Of a database that is its schema, whatever its rows are.
func (s *Scanner) Read(file string) (c Content, err error) {
	if !s.Rules.IsDatabase(file) {
		return ReadBelow(s.Root, file, s.Rules.Scan.MaxFileSizeBytes)
	}
	err = WithEntry(s.Root, file, func(_ disk.Root, spelled string, info fs.FileInfo) error {
		if reason := irregular(info.Mode()); reason != "" {
			return &parsers.SkipError{Reason: reason}
		}
		started := time.Now().UnixNano()
		schema, err := db.SchemaOfFile(filepath.Join(s.Root, filepath.FromSlash(spelled)))
		c = ContentOf(schema)
		c.Stat, c.ReadNs = StatOf(info), started
		return err
	})
	return c, err
}

// isInIgnoredFolder reports whether an entry was met only because the way to a database leads through its folder.
func (s *Scanner) isInIgnoredFolder(entry Folder) bool {
	for dir := path.Dir(entry.Path); s.Rules.databases != nil && dir != "."; dir = path.Dir(dir) {
		if s.Rules.leadsToDatabase(dir) && entry.Ignores.match(dir, true) {
			return !s.Rules.leadsToDatabase(entry.Path)
		}
	}
	return false
}
