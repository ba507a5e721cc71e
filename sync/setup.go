package sync

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// setup is everything that follows from one reading of the configuration. It is never modified.
type setup struct {
	config  *config.Config
	scanner *scan.Scanner
	workers int
	// fingerprint has two parts around a slash: what derives a file's rows, and what chooses the files.
	fingerprint string
}

func (e *Engine) newSetup(c *config.Config) *setup {
	settings := parsers.Settings{
		SpecInclude: c.Specs.Include,
		SpecExclude: c.Specs.Exclude,
		IDPattern:   c.Specs.IDPattern,
		Databases:   c.SQL.Files(),
	}
	registry := e.options.Parsers.Only(c.ParserEnabled, settings)
	if e.options.Plugins != nil {
		registry = registry.With(e.options.Plugins(e.Root(), c.Plugins))
	}
	database, _ := e.relative(e.options.DB.Path)
	return &setup{
		config:      c,
		scanner:     &scan.Scanner{Root: e.Root(), Rules: scan.NewRules(c, database), Parsers: registry, Outside: &e.outside},
		workers:     cmp.Or(c.Sync.WorkerConcurrency, runtime.GOMAXPROCS(0)),
		fingerprint: shortHash(programID(), registry.Names(), settings) + "/" + shortHash(c.Watch.Include, c.Scan),
	}
}

func shortHash(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", values))
	return hex.EncodeToString(sum[:8])
}

// derivesAlike reports whether two fingerprints give the same rows for the same file.
func derivesAlike(a, b string) bool {
	a, _, _ = strings.Cut(a, "/")
	b, _, _ = strings.Cut(b, "/")
	return a == b
}

// programID identifies the running build by the id that the Go linker gave it. Unlike a
// revision number kept by hand, it cannot be forgotten when an extractor or the linker changes.
var programID = sync.OnceValue(func() string {
	path, _ := os.Executable()
	file, err := os.Open(path)
	if err != nil {
		return runtime.Version()
	}
	defer func() { _ = file.Close() }()
	if binary, err := elf.NewFile(file); err == nil && binary.Section(".note.go.buildid") != nil {
		if note, err := binary.Section(".note.go.buildid").Data(); err == nil {
			return string(note)
		}
	}
	// Other formats have it at the start of the code.
	head, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	if _, rest, ok := bytes.Cut(head, []byte("\xff Go build ID: \"")); ok {
		id, _, _ := bytes.Cut(rest, []byte{'"'})
		return string(id)
	}
	whole := sha256.New()
	whole.Write(head)
	_, _ = io.Copy(whole, file) // what could be read still tells builds apart
	return string(whole.Sum(nil))
})

// relative returns the stored form of an absolute path under the root. The root itself is the empty path.
func (e *Engine) relative(abs string) (string, bool) {
	rel, err := filepath.Rel(e.Root(), abs)
	if err != nil || !filepath.IsLocal(rel) {
		return "", false
	}
	if rel == "." {
		return "", true
	}
	return disk.NormalName(filepath.ToSlash(rel)), true
}

// Relative turns a path as a person gives it, absolute or relative to the root, into its stored form.
// ok is false for one that leads outside the root.
func (e *Engine) Relative(given string) (path string, ok bool) {
	given = filepath.FromSlash(kb.NormalPath(given))
	if !filepath.IsAbs(given) {
		return e.relative(filepath.Join(e.Root(), given))
	}
	if path, ok = e.relative(given); !ok {
		path, ok = e.relative(resolveLinks(given))
	}
	return path, ok
}

// resolveLinks resolves the symbolic links in the part of an absolute path's folder that exists.
func resolveLinks(path string) string {
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = resolveLinks(dir)
	}
	return filepath.Join(resolved, filepath.Base(path))
}
