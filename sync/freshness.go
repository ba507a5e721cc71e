package sync

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// Freshness says how a file on disk stands to its rows.
type Freshness int

// The states of a file.
const (
	Current Freshness = iota
	Stale             // it changed, cannot be read, or failed to parse
	Gone
)

// checkCounts tells how often a stat spared read-through from hashing a file.
type checkCounts struct{ spared, hashed atomic.Int64 }

// Lag says how far the index is behind the disk. Its zero value means not at all, as far as anybody knows.
type Lag struct {
	Pending  int    `json:"pending,omitempty"`
	Scanning bool   `json:"scanning,omitempty"`
	Warning  string `json:"warning,omitempty"`
}

// Behind reports whether any work is known to be owed.
func (l Lag) Behind() bool { return l.Pending > 0 || l.Scanning }

// View is one consistent state of the database, compared with the disk on request. It never waits for a run.
type View struct {
	*db.Reader
	ctx      context.Context
	engine   *Engine
	setup    *setup
	pending  map[string]bool
	scanning bool
	// stuck says that waiting will not bring the index up to date.
	stuck   bool
	checked map[string]Freshness
	// touched holds changed paths that the graph does not depend on, such as that of a template.
	touched []string
	texts   *Texts
}

// View runs fn for one question of a client, and returns how far behind the state that it saw was.
//
// @implements PROMISE-3
func (e *Engine) View(ctx context.Context, workspace string, fn func(*View) error) (lag Lag, err error) {
	if err := e.revive(); err != nil {
		if errors.Is(err, errRootGone) {
			lag.Warning = "start the server again in the folder's new place; it also goes on if the folder comes back"
		}
		return lag, err
	}
	// The queue is read before the database: a run that ends in between must not make an old state look current.
	self := e.snapshot()
	owed := e.owedWork(ctx, self)
	err = e.Read(ctx, workspace, func(r *db.Reader) error {
		v := &View{
			Reader:   r,
			ctx:      ctx,
			engine:   e,
			setup:    e.setup.Load(),
			pending:  owed.paths,
			touched:  owed.touched,
			scanning: owed.unsure,
			stuck:    self.runErr != nil,
			checked:  map[string]Freshness{},
		}
		lag.Warning = v.takeInState(self)
		if owed.mustLook && !v.Scanning() {
			lag.Warning = cmp.Or(lag.Warning, v.look())
		}
		err := fn(v)
		lag.Scanning = v.Scanning()
		lag.Pending = v.Pending()
		return err
	})
	return lag, err
}

// Lag returns how far behind the disk the index is now.
func (e *Engine) Lag(ctx context.Context) (Lag, error) {
	return e.View(ctx, "", func(*View) error { return nil })
}

// owedWork is what a process knows of changes that the database may lack.
type owedWork struct {
	paths   map[string]bool
	touched []string
	// unsure says that events are still coming in.
	unsure bool
	// mustLook says that only a look at the whole tree can tell.
	mustLook bool
}

func (e *Engine) owedWork(ctx context.Context, self state) owedWork {
	w := self.watcher
	if w == nil || self.yields() {
		return owedWork{paths: map[string]bool{}, mustLook: self.runErr != nil && !e.ReadOnly()}
	}
	if e.statConfig() != self.configStat {
		e.queue.add(Watch, "")
	}
	owed := owedWork{paths: e.queue.pending()}
	if !owed.paths[""] && e.Config().Watch.Mode != "off" {
		owed.unsure = !w.awaitEvents(ctx)
		owed.mustLook = w.currentMode() != modeEvents
		owed.paths = e.queue.pending()
	}
	owed.touched = e.queue.quiet()
	e.queue.flush()
	return owed
}

// takeInState adds what other processes know to be owed, offers to do it, and returns any warning.
func (v *View) takeInState(self state) (warning string) {
	e, shared := v.engine, v.State()
	if e.ReadOnly() {
		if shared.ScanOwed && !e.db.Merged() {
			return "this database was copied or left in the middle of a scan, so it is incomplete"
		}
		return ""
	}
	if self.yields() {
		v.scanning = shared.ScanOwed
		if self.watcher == nil {
			return ErrKept.Error() + ", so this answer is from its graph; for one of this program's own, end that server or pass another --db"
		}
		return ErrKept.Error() + ", so this one has stopped writing and answers from that one's graph; " +
			"end one of them, or restart both with the same build and flags, or give each its own --db"
	}
	if shared.Fingerprint == "" && !v.setup.config.Sync.FullScanOnStartup && !v.pending[""] {
		v.stuck = true
		return "nothing is indexed, because sync.fullScanOnStartup is off: call sync"
	}
	owed := shared.Dirty
	if shared.ScanOwed || shared.Fingerprint != v.setup.fingerprint {
		owed = append(owed, "")
	}
	for _, path := range owed {
		if !v.pending[path] {
			v.pending[path] = true
			e.queue.add(Watch, path)
		}
	}
	rootIgnored := e.outside.WhyRootIsIgnored()
	switch {
	case self.runErr != nil:
		return "the last sync failed, so answers come from the last good state: " + self.runErr.Error()
	case self.configErr != nil:
		return "the configuration does not load, so the last good one is in force: " + self.configErr.Error()
	case rootIgnored != "":
		return "nothing is indexed, because the root is " + rootIgnored + "; to index it anyway, set scan.gitignore to false"
	}
	return ""
}

// Advice says what to do about an answer that the index does not have yet.
func (v *View) Advice() string {
	if v.stuck {
		return "the warning says what keeps it from catching up"
	}
	return "ask again in a moment"
}

// Scanning reports whether a scan of the whole workspace is owed or under way.
func (v *View) Scanning() bool { return v.scanning || v.pending[""] }

// Pending counts the paths known to be waiting, in any process.
func (v *View) Pending() int {
	if v.pending[""] {
		return len(v.pending) - 1
	}
	return len(v.pending)
}

// Behind reports whether any work is known to be owed.
func (v *View) Behind() bool { return v.scanning || len(v.pending) > 0 }

// Check compares a stored file with the disk, and queues it if they differ.
func (v *View) Check(path string) Freshness {
	freshness, ok := v.checked[path]
	if ok || path == "" {
		return freshness
	}
	file, _ := v.File(path)
	if !v.engine.ReadOnly() && v.setup.config.Sync.ReadThroughValidation && file.IsPresent() {
		freshness = v.engine.compare(v.setup.scanner, file)
		if freshness != Current && (file.Hash != "" || freshness == Gone) {
			v.notice(path)
		}
	}
	if freshness == Current && file.Status == kb.Failed {
		freshness = Stale
	}
	v.checked[path] = freshness
	return freshness
}

func (v *View) notice(paths ...string) {
	for _, path := range paths {
		v.pending[path] = true
	}
	if len(paths) > 0 {
		v.engine.queue.add(ReadThrough, paths...)
	}
}

func (e *Engine) compare(s *scan.Scanner, file db.File) Freshness {
	if info, err := os.Lstat(filepath.Join(s.Root, filepath.FromSlash(file.Path))); err == nil &&
		scan.Unchanged(file, scan.StatOf(info)) {
		e.checks.spared.Add(1)
		return Current
	}
	e.checks.hashed.Add(1)
	c, err := s.Read(file.Path)
	if disk.IsAbsent(err) {
		return Gone
	}
	if err == nil && c.Hash == file.Hash {
		return Current
	}
	return Stale
}

// StaleFiles compares every parsed file with the disk by its hash, whatever its stat says, and
// queues those that differ.
func (v *View) StaleFiles(ctx context.Context) []string {
	stale := map[string]bool{}
	for _, file := range v.FilesUnder("") {
		if !v.engine.ReadOnly() && file.IsPresent() && file.Hash != "" && ctx.Err() == nil {
			file.CheckedNs = 0
			if v.engine.compare(v.setup.scanner, file) != Current {
				stale[file.Path] = true
				v.notice(file.Path)
			}
		}
	}
	return slices.Sorted(maps.Keys(stale))
}
