// Package sync keeps the database equal to the files: it scans, watches, queues, extracts, links
// and commits. It knows no language and no SQL, and never writes to a workspace file.
package sync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/config"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// Options say which workspace to keep in which database.
type Options struct {
	Config config.Source
	// DB.Path may be empty, for the default place in the root.
	DB      db.Options
	Parsers *parsers.Registry
	Log     *slog.Logger
	// Progress, if set, is told of each file that a run finishes.
	Progress func(Progress)
	// Plugins, if the command line allows them, gives the parsers of those that the configuration names.
	Plugins func(root string, plugins []config.Plugin) []parsers.Parser
	// Yields says that the process never derives anew what a live server keeps. It then answers from that server's graph.
	Yields bool
}

// Progress says how far a stage of a run has come.
type Progress struct {
	Stage string `json:"stage"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// Engine is one process's handle on a workspace and its database. It is safe for concurrent use.
type Engine struct {
	options   Options
	db        *db.DB
	workspace db.Workspace
	setup     atomic.Pointer[setup]
	queue     *queue
	// turn is held by the one goroutine that writes. The lock file does the same between processes.
	turn     chan struct{}
	checks   checkCounts
	outside  scan.OutsideFiles
	presence *presence
	// revived ends the worker's pause after a failure.
	revived chan struct{}

	mu    sync.Mutex
	state state
}

// state is what an engine knows about itself, guarded by Engine.mu.
type state struct {
	// accepted is the stored fingerprint as this process last wrote or agreed with it.
	accepted string
	// configStat and configErr are those of the last attempt to read the configuration.
	configStat db.Stat
	configErr  error
	// runErr is why the last run failed, until one succeeds.
	runErr   error
	running  bool
	progress Progress
	scanned  bool // a scan of the whole tree has finished
	watcher  *watcher
	// started is when the process began to serve, if it does.
	started time.Time
	// nextRun is closed when a run ends.
	nextRun     chan struct{}
	noLookUntil time.Time
}

// yields reports whether the last run left the database to another server.
func (s state) yields() bool { return errors.Is(s.runErr, ErrKept) }

func (e *Engine) snapshot() state {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.state
}

func (e *Engine) update(change func(*state)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	change(&e.state)
}

// Open reads the configuration and opens the database. It scans nothing.
func Open(options Options) (*Engine, error) {
	e := &Engine{options: options, queue: newQueue(), turn: make(chan struct{}, 1), revived: make(chan struct{}, 1)}
	e.state.configStat = e.statConfig()
	c, err := options.Config.Load()
	if err != nil {
		return nil, err
	}
	if err := e.placeDatabase(); err != nil {
		return nil, err
	}
	e.presence = newPresence(e.options.DB.Path)
	e.setup.Store(e.newSetup(c))
	if e.PluginsRefused() {
		options.Log.Warn("the configuration names plug-ins, which run only with --allow-plugins")
	}
	hostname, _ := os.Hostname()
	e.workspace = db.NewWorkspace(hostname, e.Root())
	e.options.DB.MovedAside = func(to string) {
		options.Log.Warn("the database was damaged: it was moved aside and is being rebuilt", "movedTo", to)
	}
	if options.Yields {
		e.options.DB.MayUpgrade = func() bool { return !e.presence.othersServe() }
	}
	if e.options.DB.Owned {
		e.options.DB.Seeds = e.siblings
	}
	if e.db, err = db.Open(e.options.DB); err != nil {
		return nil, err
	}
	if e.ReadOnly() {
		return e, nil
	}
	if err := e.Read(context.Background(), "", e.checkOwner); err != nil {
		return nil, errors.Join(err, e.db.Close())
	}
	_ = workfile.Root(e.Root()).MakePrivate() // a root that cannot be opened fails the first scan
	return e, nil
}

func ownDatabase(root string) string { return filepath.Join(root, workfile.OwnFolder, "kb.sqlite") }

func (e *Engine) placeDatabase() (err error) {
	own := ownDatabase(e.Root())
	o := &e.options.DB
	if o.Path == "" {
		o.Path = own
	} else if o.Path, err = filepath.Abs(o.Path); err != nil {
		return fmt.Errorf("find the database: %w", err)
	}
	o.Owned = o.Path == own
	if !o.Owned {
		// Every process must agree on the names of the locks and the log.
		if resolved, err := filepath.EvalSymlinks(o.Path); err == nil {
			o.Path = resolved
		}
		o.Path = resolveLinks(o.Path)
	}
	return nil
}

// checkOwner refuses a database that another folder is still using. One that moved, or whose folder did, is taken over.
func (e *Engine) checkOwner(r *db.Reader) error {
	_, inRoot := e.relative(e.options.DB.Path)
	for _, w := range r.Workspaces() {
		if w.ID == e.workspace.ID || inRoot || w.Hostname != e.workspace.Hostname || r.LastPath() != e.options.DB.Path {
			continue
		}
		if _, err := os.Stat(w.Root); err == nil {
			return fmt.Errorf(
				"the database %s belongs to the workspace %s: pass that as --root, or another --db (merge combines databases)",
				e.options.DB.Path,
				w.Root,
			)
		}
	}
	return nil
}

// Close closes the database. Serve and every call must have returned.
func (e *Engine) Close() error {
	e.presence.leave()
	return e.db.Close()
}

// Bind makes the workspace that of a write transaction. Rows stored under its former place follow.
func (e *Engine) Bind(tx *db.Tx) { tx.Bind(e.workspace, e.options.DB.Path) }

// Conventions tells what tools and frameworks make of a file by its name.
func (e *Engine) Conventions() parsers.Conventions { return e.options.Parsers.Conventions }

// Root returns the absolute path of the workspace.
func (e *Engine) Root() string { return e.options.Config.Root }

// DatabasePath returns the absolute path of the database.
func (e *Engine) DatabasePath() string { return e.options.DB.Path }

// Config returns the configuration in force. It must not be modified.
func (e *Engine) Config() *config.Config { return e.setup.Load().config }

// NextRun returns a channel that is closed when the next run of this process ends.
func (e *Engine) NextRun() (ended <-chan struct{}) {
	e.update(func(s *state) {
		if s.nextRun == nil {
			s.nextRun = make(chan struct{})
		}
		ended = s.nextRun
	})
	return ended
}

// ServesSince returns when the process began to serve, or the zero time.
func (e *Engine) ServesSince() time.Time { return e.snapshot().started }

// PluginsRefused reports whether the configuration names plug-ins that the command line does not allow.
func (e *Engine) PluginsRefused() bool {
	return e.options.Plugins == nil && len(e.Config().Plugins) > 0
}

// ReadOnly reports whether the database is served as it is, with no tree to compare it with.
func (e *Engine) ReadOnly() bool { return e.options.DB.ReadOnly || e.db.Merged() }

// Read runs fn on one consistent state of the database; the empty workspace id means its first.
// If the file proves damaged, it is begun anew and fn runs on that.
func (e *Engine) Read(ctx context.Context, workspace string, fn func(*db.Reader) error) error {
	if err := e.reattach(false); err != nil {
		return err
	}
	err := e.db.Read(ctx, workspace, fn)
	if db.IsCorrupt(err) && !e.ReadOnly() {
		if err = e.reattach(true); err == nil {
			err = e.db.Read(ctx, workspace, fn)
		}
	}
	return err
}

var (
	errRootGone     = errors.New("has been moved or removed")
	errDatabaseGone = errors.New("the database has been deleted; the next question rebuilds it")
)

func (e *Engine) checkRoot() error {
	info, err := os.Stat(e.Root())
	if disk.IsAbsent(err) || (err == nil && !info.IsDir()) {
		return e.rootGone()
	}
	return nil
}

func (e *Engine) rootGone() error { return fmt.Errorf("the workspace %s %w", e.Root(), errRootGone) }

// revive creates a deleted database again. Only a question does that: in the background it would
// put a file into a root that is being removed, and make the removal fail.
func (e *Engine) revive() error {
	if e.ReadOnly() {
		return nil
	}
	if err := e.checkRoot(); err != nil {
		return err
	}
	if e.db.Missing() {
		entries, err := os.ReadDir(e.Root())
		if err == nil && len(entries) == 0 {
			return e.rootGone() // git needs the folder empty to check out into it
		}
	}
	if err := e.reopen(false); err != nil {
		return err
	}
	e.update(func(s *state) {
		if errors.Is(s.runErr, errRootGone) || errors.Is(s.runErr, errDatabaseGone) {
			s.runErr = nil
			signal(e.revived)
		}
	})
	return nil
}

// reattach opens the database afresh if it was replaced, or is damaged.
func (e *Engine) reattach(damaged bool) error {
	if !e.ReadOnly() && e.db.Missing() {
		return errDatabaseGone
	}
	return e.reopen(damaged)
}

func (e *Engine) reopen(damaged bool) error {
	replaced, err := e.db.Reattach(damaged)
	if replaced && err == nil && !e.ReadOnly() && !e.db.IsCopy() {
		e.options.Log.Warn("the database file was deleted or replaced: scanning again", "path", e.options.DB.Path)
		e.presence.leave() // its locks may be on files that are gone
		e.update(func(s *state) { s.accepted = "" })
		e.queue.add(Startup, "")
	}
	return err
}

func (e *Engine) statConfig() db.Stat {
	info, err := os.Stat(e.options.Config.Path())
	if err != nil {
		return db.Stat{}
	}
	return scan.StatOf(info)
}

// reloadConfig reads the configuration again. One that does not load leaves the last good one in force.
func (e *Engine) reloadConfig() *setup {
	stat := e.statConfig()
	c, err := e.options.Config.Load()
	before := e.snapshot()
	if err == nil {
		e.setup.Store(e.newSetup(c))
	} else if before.configErr == nil || before.configStat != stat {
		e.options.Log.Error("the configuration does not load; the last good one stays in force", "error", err.Error())
	}
	e.update(func(s *state) { s.configStat, s.configErr = stat, err })
	return e.setup.Load()
}
