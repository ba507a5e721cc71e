package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// Trigger says why a run happens.
type Trigger string

// The triggers of the sync_run table.
const (
	Startup     Trigger = "startup"
	Watch       Trigger = "watch"
	ReadThrough Trigger = "read_through"
	Manual      Trigger = "manual"
)

// Request asks for a run.
type Request struct {
	Trigger Trigger
	// Paths are the files and folders to look at, in stored form. The empty path is the whole workspace.
	Paths []string
	// probes asks to check every settings file that linking read, wherever it is.
	probes bool
}

// Result is what a run did, or for DryRun would do.
type Result struct {
	// RunID is 0 when nothing was recorded.
	RunID    int64
	Duration time.Duration
	Stats    db.Stats
	// Added, Changed and Deleted list files that parsers read, and settings files that linking does.
	Added, Changed, Deleted []string
	Errors                  []db.FileError
}

func (r *Result) note(o outcome) {
	before := o.was.Status.InGraph()
	after := o.file.Status.InGraph()
	switch {
	case before && after:
		r.Changed = append(r.Changed, o.file.Path)
	case after:
		r.Added = append(r.Added, o.file.Path)
	case before:
		r.Deleted = append(r.Deleted, o.file.Path)
	}
	if o.file.Status == kb.Failed || o.file.Status == kb.Partial {
		r.Errors = append(r.Errors, db.FileError{Path: o.file.Path, Error: o.file.Reason})
	}
}

func (r *Result) noteProbes(paths []string) {
	for _, path := range paths {
		if !strings.HasSuffix(path, scan.PresenceProbe) && !slices.Contains(r.Added, path) &&
			!slices.Contains(r.Changed, path) &&
			!slices.Contains(r.Deleted, path) {
			r.Changed = append(r.Changed, path)
		}
	}
}

// ErrReadOnly is returned for a write to a database that is served read-only.
var ErrReadOnly = errors.New(
	"the database is served read-only (--read-only, or a merged file), so nothing can be written to it",
)

// Exclusive runs fn in a write transaction, while no other goroutine or process writes.
func (e *Engine) Exclusive(ctx context.Context, fn func(*db.Tx) error) error {
	if e.ReadOnly() {
		return ErrReadOnly
	}
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := e.reattach(false); err != nil {
		return err
	}
	unlock, err := disk.Lock(ctx, e.options.DB.Path+"-sync.lock")
	if errors.Is(err, disk.ErrStalled) {
		return fmt.Errorf("lock the database: %w", err)
	}
	if err != nil {
		return fmt.Errorf(
			"lock the database, whose folder must be writable (else pass --db, or use serve --read-only): %w",
			err,
		)
	}
	defer unlock()
	err = e.db.Write(ctx, fn)
	if errors.Is(err, db.ErrCopy) {
		return ErrKept
	}
	if db.IsCorrupt(err) {
		if err = e.reattach(true); err == nil {
			err = e.db.Write(ctx, fn)
		}
	}
	return err
}

// Sync runs a request now, after any run that is under way in this process or another.
func (e *Engine) Sync(ctx context.Context, request Request) (Result, error) {
	if err := e.revive(); err != nil {
		return Result{}, err
	}
	return e.sync(ctx, request)
}

// CatchUp syncs the whole workspace before a question. Where another process keeps it from writing, it gives that
// one a little time to take in the changes. It then succeeds all the same, and each View says what is missing.
func (e *Engine) CatchUp(ctx context.Context, trigger Trigger) error {
	const patience, pause = 3 * time.Second, 100 * time.Millisecond
	for deadline := time.Now().Add(patience); ; sleep(ctx, pause, nil) {
		_, err := e.Sync(ctx, Request{Trigger: trigger, Paths: []string{""}})
		if errors.Is(err, disk.ErrStalled) {
			return nil
		}
		if !errors.Is(err, ErrKept) {
			return err
		}
		lag, err := e.Lag(ctx)
		if err != nil || !lag.Behind() || time.Now().After(deadline) {
			return err
		}
	}
}

func (e *Engine) sync(ctx context.Context, request Request) (Result, error) {
	var r *run
	var whole bool
	started := time.Now()
	err := e.checkRoot()
	if err == nil {
		err = e.Exclusive(ctx, func(tx *db.Tx) (err error) {
			e.update(func(s *state) { s.running, s.progress = true, Progress{} })
			defer e.update(func(s *state) { s.running = false })
			r = &run{setup: e.reloadConfig(), tx: tx, trigger: request.Trigger, started: time.Now(), progress: e.report}
			whole, err = e.perform(ctx, r, request)
			return err
		})
	}
	if ctx.Err() != nil && err != nil {
		return Result{}, ctx.Err()
	}
	e.update(func(s *state) {
		if s.nextRun != nil {
			close(s.nextRun)
			s.nextRun = nil
		}
		s.runErr = err
		if err == nil {
			s.accepted = r.setup.fingerprint
			s.scanned = s.scanned || whole
		}
	})
	if err != nil {
		if r != nil && !errors.Is(err, ErrKept) {
			// When this fails too, as on a full disk, the state above still tells this process's clients.
			_ = e.Exclusive(ctx, func(tx *db.Tx) error {
				e.Bind(tx)
				tx.RecordFailure(string(request.Trigger), r.started, err)
				return nil
			})
		}
		return Result{}, err
	}
	r.result.Duration = time.Since(started)
	r.result.Stats = r.tx.Stats
	if r.begun {
		e.options.Log.Info(
			"synced",
			"trigger",
			request.Trigger,
			"run",
			r.result.RunID,
			"durationMs",
			r.result.Duration.Milliseconds(),
			"stats",
			r.result.Stats,
			"fileErrors",
			len(r.result.Errors),
		)
	}
	return r.result, nil
}

func (e *Engine) report(p Progress) {
	e.update(func(s *state) { s.progress = p })
	if e.options.Progress != nil {
		e.options.Progress(p)
	}
}

// perform carries out a run in its transaction, and reports whether it looked at the whole workspace.
func (e *Engine) perform(ctx context.Context, r *run, request Request) (whole bool, err error) {
	tx, mine := r.tx, r.setup.fingerprint
	stored := tx.State().Fingerprint
	if err := e.claim(stored, mine); err != nil {
		return false, err
	}
	e.Bind(tx)
	if tx.IsSeeded() {
		r.adopts = true
		r.begin()
		tx.Adopt()
	}
	state := tx.State()
	scopes := scopesOf(r.setup.scanner, slices.Concat(request.Paths, state.Dirty))
	if state.ScanOwed || stored != mine || len(scopes) > maxScopes {
		scopes = []string{""}
	}
	whole = slices.Contains(scopes, "")
	r.rederive = stored != "" && !derivesAlike(stored, mine)
	p, err := planOf(r.setup.scanner, ctx, &tx.Reader, scopes, request.probes, r.rederive)
	if err != nil {
		return false, err
	}
	if len(state.Dirty) > 0 {
		tx.ClearDirty()
	}
	if request.Trigger == Startup || request.Trigger == Manual || state.ScanOwed || stored != mine {
		r.begin()
	}
	if _, complete := tx.LatestSnapshot(); !complete && !r.rederive && !r.adopts {
		r.batched = true
		r.serving = e.snapshot().watcher != nil
		tx.SetFingerprint(mine)
	}
	if r.batched || r.rederive || r.adopts {
		tx.BeginBaseline()
	}
	if !r.adopts && (r.rederive || countChanged(p) >= longRun) {
		r.begin()
		tx.SetScanOwed(true)
		if err := tx.Commit(); err != nil {
			return false, err
		}
	}
	if err := r.execute(ctx, p); err != nil {
		return whole, err
	}
	if r.adopts {
		r.finishAdoption(p)
	}
	r.forgetExcluded(scopes)
	if !r.begun {
		return whole, nil
	}
	r.result.noteProbes(p.probes)
	r.result.RunID = tx.FinishRun(r.result.Errors)
	tx.SetFingerprint(mine)
	tx.SetScanOwed(false)
	if days := r.setup.config.Audit.RetentionDays; days > 0 {
		tx.ForgetHistory(time.Now().AddDate(0, 0, -days))
	}
	return whole, nil
}

// claim decides whether this process may write. One that has just been started to write takes the database
// over. One that yields, or that has been taken over from, waits until no other server is left.
func (e *Engine) claim(stored, mine string) error {
	self := e.snapshot()
	takenOver := self.accepted != "" && self.accepted != stored
	if stored != "" && stored != mine && (takenOver || (e.options.Yields && self.accepted == "")) &&
		e.presence.othersServe() {
		return ErrKept
	}
	if self.watcher != nil {
		e.presence.join()
	}
	return nil
}

// countChanged counts the files of a plan that look changed, leaving out those that are merely hashed to be sure.
func countChanged(p plan) int {
	n := len(p.gone)
	for _, c := range p.candidates {
		if (c.Skip == "" && c.Stat != c.stored.Stat) || !c.stored.IsPresent() {
			n++
		}
	}
	return n
}

// DryRun says which files a run over the paths would take in or drop. It writes nothing.
func (e *Engine) DryRun(ctx context.Context, paths []string) (result Result, err error) {
	if e.ReadOnly() {
		return result, ErrReadOnly
	}
	started, s := time.Now(), e.reloadConfig()
	var p plan
	var rederive bool
	err = e.Read(ctx, "", func(r *db.Reader) (err error) {
		rederive = !derivesAlike(r.State().Fingerprint, s.fingerprint)
		p, err = planOf(s.scanner, ctx, r, scopesOf(s.scanner, paths), false, rederive)
		return err
	})
	if err != nil {
		return result, err
	}
	err = inOrder(ctx, len(p.candidates), s.workers,
		func(i int) candidate { return p.candidates[i] },
		func(c candidate) outcome { return examine(s.scanner, c, rederive, false) },
		func(o outcome) error {
			if !o.same {
				result.note(o)
			}
			return nil
		})
	for _, was := range p.gone {
		result.note(outcome{was: was, file: db.File{Path: was.Path}})
	}
	result.noteProbes(p.probes)
	result.Duration = time.Since(started)
	result.Stats.FilesScanned = p.scanned
	return result, err
}
