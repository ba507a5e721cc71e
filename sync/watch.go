package sync

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/gofrs/flock"
)

// How a server learns of changes.
const (
	modeEvents  = "events"  // it holds the watch lock and gets events from the system
	modePolling = "polling" // it holds the watch lock and scans at intervals
	modeStandby = "standby" // another server holds the lock
	modeOff     = "off"
)

// takeoverInterval is how often a server on standby tries the watch lock. A question has it try at once.
const takeoverInterval = 2 * time.Second

// watcher decides whether and how this server watches. Of all the servers on a database, one does.
type watcher struct {
	engine *Engine
	lock   *flock.Flock
	wake   chan struct{}

	// These belong to the goroutine of run.
	tree     *watchedTree
	applied  *setup
	nextPoll time.Time

	mu       sync.Mutex
	mode     string
	fallback string // why it polls
	lastRun  time.Duration
}

func newWatcher(e *Engine) *watcher {
	return &watcher{engine: e, lock: flock.New(e.options.DB.Path + "-watch.lock"), wake: make(chan struct{}, 1), mode: modeOff}
}

func (w *watcher) status() (mode, fallback string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mode, w.fallback
}

func (w *watcher) setMode(mode, fallback string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.mode, w.fallback = mode, fallback
}

func (w *watcher) signal() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// runEnded has the watcher catch up with what the run changed: the configuration, and the settings files that linking read.
func (w *watcher) runEnded(took time.Duration) {
	w.mu.Lock()
	w.lastRun = took
	w.mu.Unlock()
	w.signal()
}

// orphaned reports whether the server that was watching has gone, so that changes may have been missed.
func (w *watcher) orphaned() bool {
	if mode, _ := w.status(); mode != modeStandby {
		return false
	}
	held, _ := w.lock.TryLock()
	if held {
		w.signal()
	}
	return held
}

func (w *watcher) run(ctx context.Context) {
	defer w.stop(modeOff)
	for ctx.Err() == nil {
		var events <-chan fsnotify.Event
		var failures <-chan error
		var tick <-chan time.Time
		switch mode, _ := w.status(); mode {
		case modeEvents:
			events, failures = w.tree.notify.Events, w.tree.notify.Errors
		case modePolling:
			tick = time.After(time.Until(w.nextPoll))
		case modeStandby:
			tick = time.After(takeoverInterval)
		}
		select {
		case <-ctx.Done():
		case event := <-events:
			w.fallBackOn(w.tree.handle(ctx, event))
		case err := <-failures:
			w.fallBackOn(err)
		case <-tick:
			w.adjust(ctx, false)
		case <-w.wake:
			w.adjust(ctx, false)
		}
	}
}

// adjust puts the watcher in the mode that the configuration and the lock call for, and does what is due in it.
func (w *watcher) adjust(ctx context.Context, starting bool) {
	e := w.engine
	s := e.setup.Load()
	if s.config.Watch.Mode == "off" || errors.Is(e.snapshot().runErr, errSuperseded) {
		w.stop(modeOff)
		return
	}
	// Where the lock cannot be had at all, two watchers are better than none.
	if held, err := w.lock.TryLock(); !held && err == nil {
		w.stop(modeStandby)
		return
	}
	if w.applied == nil || w.applied.fingerprint != s.fingerprint || w.applied.config.Watch.Mode != s.config.Watch.Mode {
		w.begin(ctx, s, starting)
	}
	switch mode, _ := w.status(); {
	case mode == modeEvents:
		w.fallBackOn(w.tree.followProbes(ctx))
	case !time.Now().Before(w.nextPoll):
		if !starting {
			e.queue.addEvent("", true, 0)
		}
		// However large the tree, polling takes no more than a tenth of a core.
		w.mu.Lock()
		w.nextPoll = time.Now().Add(max(time.Duration(s.config.Watch.PollIntervalMs)*time.Millisecond, min(10*w.lastRun, time.Minute)))
		w.mu.Unlock()
	}
}

func (w *watcher) begin(ctx context.Context, s *setup, starting bool) {
	w.closeTree()
	w.applied = s
	var err error
	mode := modePolling
	if s.config.Watch.Mode != "poll" {
		mode = modeEvents
		w.tree, err = watchTree(ctx, w.engine, s.scanner)
	}
	if !starting {
		w.engine.queue.add(Watch, "")
	}
	w.setMode(mode, "")
	w.fallBackOn(err)
}

// fallBackOn turns to polling when watching has failed or has lost events.
func (w *watcher) fallBackOn(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	w.engine.options.Log.Warn("watching failed: polling instead", "error", err.Error())
	w.closeTree()
	w.engine.queue.add(Watch, "")
	w.setMode(modePolling, err.Error())
	if errors.Is(err, fsnotify.ErrEventOverflow) {
		w.applied = nil // a burst passes: after the scan just queued, watches are tried again
	}
}

func (w *watcher) closeTree() {
	if w.tree != nil {
		_ = w.tree.notify.Close() // its descriptors are released whatever it reports
		w.tree = nil
	}
}

func (w *watcher) stop(mode string) {
	w.closeTree()
	w.applied = nil
	w.setMode(mode, "")
	if mode == modeOff {
		_ = w.lock.Unlock() // as above
	}
}
