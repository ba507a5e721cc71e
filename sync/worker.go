package sync

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/disk"
)

const firstRetry, lastRetry = 250 * time.Millisecond, 15 * time.Second

// Start begins to keep the database current in the background, until ctx ends. It returns at once;
// from then on replies know that a scan is owed. The function returned waits for the work to stop.
func (e *Engine) Start(ctx context.Context) (wait func()) {
	if e.ReadOnly() {
		return func() {}
	}
	w := newWatcher(e)
	e.update(func(s *state) { s.watcher, s.started = w, time.Now() })
	if e.Config().Sync.FullScanOnStartup {
		e.queue.add(Startup, "")
	}
	var running sync.WaitGroup
	running.Go(func() {
		// Watches come first, so that no change falls between the scan and them.
		w.adjust(ctx, true)
		running.Go(func() { w.run(ctx) })
		e.work(ctx, w)
		e.presence.leave()
	})
	return running.Wait
}

// work takes requests from the queue one at a time.
func (e *Engine) work(ctx context.Context, w *watcher) {
	for retry := firstRetry; ctx.Err() == nil; {
		request, ok, wait := e.queue.take()
		if !ok {
			sleep(ctx, wait, e.queue.wake)
			continue
		}
		result, err := e.sync(ctx, request)
		e.queue.finish(err == nil)
		w.runEnded(result.Duration)
		if result.Stats.FilesLinked >= longRun {
			e.db.Shrink()
			runtime.GC() // the first only moves the parsers' pools aside
			debug.FreeOSMemory()
		}
		if err == nil || ctx.Err() != nil {
			retry = firstRetry
			continue
		}
		if retry == firstRetry {
			e.options.Log.Error("sync failed; the last good state keeps answering", "error", err.Error())
		}
		sleep(ctx, retry, e.revived)
		retry = min(2*retry, lastRetry)
		if errors.Is(err, ErrKept) || errors.Is(err, disk.ErrStalled) {
			retry = min(retry, time.Second) // trying costs nothing, and the other process may end at any time
		}
	}
}

// sleep waits for a duration, which is for ever when 0, or until woken.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	var elapsed <-chan time.Time
	if d > 0 {
		elapsed = time.After(d)
	}
	select {
	case <-ctx.Done():
	case <-elapsed:
	case <-wake:
	}
}
