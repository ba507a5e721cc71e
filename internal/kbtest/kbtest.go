// Package kbtest holds the helpers that the tests of several packages share, chiefly a workspace in a temporary folder
// with a real database. It is never linked into the program.
package kbtest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/parsers/builtin"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

// T is the part of testing.T that the helpers need, so that benchmarks and property tests can use them too.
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
	tree := Tree{T: t, Root: TempDir(t)}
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

// Options returns engine options for this tree, with the built-in parsers and the real schema.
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
	Tools   *tools.Workspace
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
	return tree.OpenWith(options, tools.Settings{})
}

// OpenWith is Open with settings for the tools.
func (tree Tree) OpenWith(options sync.Options, settings tools.Settings) *Workspace {
	tree.T.Helper()
	engine, err := sync.Open(options)
	Must(tree.T, err)
	opened := tools.NewWorkspace(engine, settings)
	tree.T.Cleanup(func() { Must(tree.T, opened.Close()) })
	return &Workspace{Tree: tree, Engine: engine, Tools: opened, options: options}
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
func (w *Workspace) FreshDump() string { return w.ofFreshIndex((*Workspace).Dump) }

func (w *Workspace) ofFreshIndex(dump func(*Workspace) string) string {
	options := w.options
	options.DB.Path = filepath.Join(TempDir(w.T), "fresh.sqlite")
	engine, err := sync.Open(options)
	Must(w.T, err)
	fresh := &Workspace{Tree: w.Tree, Engine: engine, options: options}
	defer func() { Must(w.T, engine.Close()) }()
	fresh.Sync()
	return dump(fresh)
}

// dumpWithWords is Dump, and then the filter and the marks of the words of each file.
func (w *Workspace) dumpWithWords() string {
	return w.Dump() + w.SQL(
		`SELECT 'words', path, w.file_id IS NULL, hex(bits), program, hex(prose), hex(extracted), hex(linked)
		FROM file LEFT JOIN word_filter w ON w.file_id = id LEFT JOIN word_mark m ON m.file_id = id
		WHERE status <> 'deleted' OR w.file_id OR m.file_id ORDER BY path`,
	)
}

// RequireFresh fails the test unless the live graph equals a fresh index.
func (w *Workspace) RequireFresh() {
	w.T.Helper()
	live, fresh := w.dumpWithWords(), w.ofFreshIndex((*Workspace).dumpWithWords)
	if live != fresh {
		w.T.Fatalf(
			"the live graph differs from a fresh index (-fresh +live):\n%s",
			cmp.Diff(strings.Split(fresh, "\n"), strings.Split(live, "\n")),
		)
	}
}

// Serve starts the background work of a server, which stops after the test.
func (w *Workspace) Serve() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	wait := w.Engine.Start(ctx)
	stop = func() { cancel(); wait() }
	w.T.Cleanup(stop)
	return stop
}

// Eventually waits until a condition holds. Its deadline only keeps a broken test from hanging.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(60 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// AwaitFresh waits until the live graph equals a fresh index. It calls no tool, since that would itself trigger a sync.
func (w *Workspace) AwaitFresh() {
	w.T.Helper()
	fresh := w.FreshDump()
	Eventually(w.T, "the live graph equals a fresh index:\n"+fresh, func() bool { return w.Dump() == fresh })
}

// SQL runs a statement on the database through a connection of its own, and returns its rows with "|" between columns.
func SQL(t T, path, statement string) string {
	t.Helper()
	conn, err := sqlite3.Open(path)
	Must(t, err)
	defer func() { Must(t, conn.Close()) }()
	Must(t, errors.Join(fts5.Register(conn), conn.BusyTimeout(time.Minute), conn.Exec("PRAGMA foreign_keys = OFF")))
	var rows []string
	for statement != "" {
		var prepared *sqlite3.Stmt
		prepared, statement, err = conn.Prepare(statement)
		Must(t, err)
		for prepared.Step() {
			columns := make([]string, prepared.ColumnCount())
			for i := range columns {
				columns[i] = prepared.ColumnText(i)
			}
			rows = append(rows, strings.Join(columns, "|"))
		}
		Must(t, errors.Join(prepared.Err(), prepared.Close()))
	}
	return strings.Join(rows, "\n")
}

// SQL runs a statement on the workspace's database.
func (w *Workspace) SQL(statement string) string {
	w.T.Helper()
	return SQL(w.T, w.Engine.DatabasePath(), statement)
}

// Equal fails the test unless two values are equal.
func Equal[V any](t T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// Fails fails the test unless an error has a text in it.
func Fails(t T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}
