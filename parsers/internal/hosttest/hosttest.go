// Package hosttest gives tests a parsers.Host over files held in a map. It never
// relinks, and only tests import it.
package hosttest

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
)

// Files maps paths to texts. A key may list several paths, separated by spaces, that share a text.
// The scan misses a path that starts with "!", as it does an ignored file, but Read finds it.
type Files map[string]string

// Host answers from a fixed set of files. It fails the test when asked about a path outside the root.
type Host struct {
	// Outputs holds what the parsers extracted, by path.
	Outputs map[string]*parsers.Output
	// Reads counts the calls of Read, by path.
	Reads map[string]int
	// Entities holds the keys that HasEntity confirms. A test may add to it.
	Entities map[string]bool

	t         testing.TB
	texts     map[string]string
	scanned   map[string]bool
	providers map[string][]string
	memos     map[string]any
}

// New runs the parsers over the files. A file that they reject has no output.
func New(t testing.TB, files Files, with ...parsers.Parser) *Host {
	h := &Host{
		Outputs:   map[string]*parsers.Output{},
		Reads:     map[string]int{},
		Entities:  map[string]bool{},
		t:         t,
		texts:     map[string]string{},
		scanned:   map[string]bool{},
		providers: map[string][]string{},
		memos:     map[string]any{},
	}
	for paths, text := range files {
		for _, path := range strings.Fields(paths) {
			path, ignored := strings.CutPrefix(path, "!")
			h.texts[path] = text
			h.scanned[path] = !ignored
		}
	}
	registry := parsers.NewRegistry(frameworks.Conventions{}, with...)
	for _, path := range slices.Sorted(maps.Keys(h.texts)) {
		_, out, err := registry.Extract(path, h.texts[path])
		if err != nil || !h.scanned[path] {
			continue
		}
		h.Outputs[path] = out
		for _, name := range out.Provides {
			h.providers[name] = append(h.providers[name], path)
		}
		for _, entity := range out.Entities {
			h.Entities[entity.Key] = true
		}
	}
	return h
}

func (h *Host) check(path string) {
	if !fs.ValidPath(path) {
		h.t.Errorf("the host was asked about %q, which is not a clean path under the root", path)
	}
}

// Exists implements parsers.Host.
func (h *Host) Exists(path string) bool {
	h.check(path)
	return h.scanned[path]
}

// Present implements parsers.Host.
func (h *Host) Present(path string) bool {
	h.check(path)
	return slices.ContainsFunc(
		slices.Collect(maps.Keys(h.texts)),
		func(file string) bool { return strings.HasPrefix(file+"/", path+"/") },
	)
}

// FilesUnder implements parsers.Host.
func (h *Host) FilesUnder(folder string) (paths []string) {
	h.check(folder)
	for _, path := range slices.Sorted(maps.Keys(h.scanned)) {
		if h.scanned[path] && (folder == "." || strings.HasPrefix(path, folder+"/")) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Entry implements parsers.Host.
func (h *Host) Entry(path, name string) []byte {
	h.check(path)
	if out := h.Outputs[path]; out != nil {
		return out.Interface[name]
	}
	return nil
}

// WithEntry implements parsers.Host.
func (h *Host) WithEntry(among *parsers.FileSet, name string) (indexes []int) {
	for i, path := range among.Paths {
		if h.Entry(path, name) != nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Providers implements parsers.Host.
func (h *Host) Providers(name string) []string { return h.providers[name] }

// HasEntity implements parsers.Host.
func (h *Host) HasEntity(key string) bool { return h.Entities[key] }

// Read implements parsers.Host.
func (h *Host) Read(path string) (string, bool) {
	h.check(path)
	h.Reads[path]++
	text, ok := h.texts[path]
	return text, ok
}

// Memo implements parsers.Host, except that it also keeps a result that met a cycle.
func (h *Host) Memo(key string, compute func() any) any {
	value, ok := h.memos[key]
	if !ok {
		h.memos[key] = nil
		value = compute()
		h.memos[key] = value
	}
	return value
}
