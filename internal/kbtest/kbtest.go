// Package kbtest is what the tests of several packages share: a workspace in a temporary folder with a real database.
package kbtest

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
	"github.com/bunner-kb/bunner-kb/sync"
)

// T is the part of testing.T that property tests have too.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Must fails the test on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// RepoPath returns the absolute path of a file of this repository.
func RepoPath(path string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(self), "..", "..", filepath.FromSlash(path))
}

// Schema returns the text of schema.sql.
func Schema(t T) string {
	schema, err := os.ReadFile(RepoPath("schema.sql"))
	Must(t, err)
	return string(schema)
}

// TempDir returns a folder that is removed after the test, by its real path.
func TempDir(t T) string {
	dir, err := os.MkdirTemp("", "kbtest")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	Must(t, err)
	return dir
}

// Tree is a folder of files that a test edits.
type Tree struct {
	T    T
	Root string
}

// NewTree makes a temporary folder from pairs of path and content.
func NewTree(t T, files ...string) Tree {
	tree := Tree{t, TempDir(t)}
	tree.Write(files...)
	return tree
}

// Path returns the absolute form of a path in the tree.
func (tree Tree) Path(path string) string { return filepath.Join(tree.Root, filepath.FromSlash(path)) }

// Write writes pairs of path and content.
func (tree Tree) Write(files ...string) {
	for i := 0; i < len(files); i += 2 {
		Must(tree.T, os.MkdirAll(filepath.Dir(tree.Path(files[i])), 0o777))
		Must(tree.T, os.WriteFile(tree.Path(files[i]), []byte(files[i+1]), 0o666))
	}
}

// Remove deletes a file or folder.
func (tree Tree) Remove(path string) { Must(tree.T, os.RemoveAll(tree.Path(path))) }

// Move renames a file or folder.
func (tree Tree) Move(from, to string) {
	Must(tree.T, os.MkdirAll(filepath.Dir(tree.Path(to)), 0o777))
	Must(tree.T, os.Rename(tree.Path(from), tree.Path(to)))
}

// Options returns those of the binary for this tree.
func (tree Tree) Options() sync.Options {
	return sync.Options{
		Config:  config.Source{Root: tree.Root, Parsers: builtin.ConfigNames(), Toolsets: []string{"core", "minimal"}},
		DB:      db.Options{Schema: Schema(tree.T)},
		Parsers: builtin.Registry(),
		Log:     slog.New(slog.DiscardHandler),
	}
}

// Workspace is a tree with an open engine.
type Workspace struct {
	Tree
	Engine  *sync.Engine
	options sync.Options
}

// New makes a workspace from pairs of path and content. Nothing is indexed yet.
func New(t T, files ...string) *Workspace {
	tree := NewTree(t, files...)
	return tree.Open(tree.Options())
}

// Open opens an engine that is closed after the test.
func (tree Tree) Open(options sync.Options) *Workspace {
	tree.T.Helper()
	engine, err := sync.Open(options)
	Must(tree.T, err)
	tree.T.Cleanup(func() { Must(tree.T, engine.Close()) })
	return &Workspace{tree, engine, options}
}

// Sync syncs the given paths, or without any the whole workspace.
func (w *Workspace) Sync(paths ...string) sync.Result {
	w.T.Helper()
	if paths == nil {
		paths = []string{""}
	}
	result, err := w.Engine.Sync(context.Background(), sync.Request{Trigger: sync.Manual, Paths: paths})
	Must(w.T, err)
	return result
}

// Read runs fn on the database.
func (w *Workspace) Read(fn func(*db.Reader)) {
	w.T.Helper()
	Must(w.T, w.Engine.Read(context.Background(), "", func(r *db.Reader) error { fn(r); return nil }))
}

// Dump returns the output of dump, then a "file" line with the status of each file, and the snapshot's hash.
func (w *Workspace) Dump() string {
	var out strings.Builder
	w.Read(func(r *db.Reader) {
		Must(w.T, r.Dump(&out))
		for _, f := range r.FilesUnder("") {
			if f.Status != "deleted" {
				out.WriteString(strings.TrimSpace("file\t"+f.Path+"\t"+string(f.Status)+"\t"+f.Reason) + "\n")
			}
		}
		snapshot, _ := r.LatestSnapshot()
		out.WriteString("snapshot\t" + snapshot.CompositeHash + "\n")
	})
	return out.String()
}

// FreshDump is Dump of a new index of the files as they are now.
func (w *Workspace) FreshDump() string {
	options := w.options
	options.DB.Path = filepath.Join(TempDir(w.T), "fresh.sqlite")
	engine, err := sync.Open(options)
	Must(w.T, err)
	fresh := &Workspace{w.Tree, engine, options}
	defer func() { Must(w.T, engine.Close()) }()
	fresh.Sync()
	return fresh.Dump()
}

// RequireFresh fails the test unless the live graph equals a fresh index.
func (w *Workspace) RequireFresh() {
	w.T.Helper()
	if live, fresh := w.Dump(), w.FreshDump(); live != fresh {
		w.T.Fatalf("the live graph differs from a fresh index (-fresh +live):\n%s", cmp.Diff(strings.Split(fresh, "\n"), strings.Split(live, "\n")))
	}
}
