package sync

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// priorities lists the triggers that the queue holds, the most urgent first.
var priorities = []Trigger{ReadThrough, Watch, Startup}

// maxDebounces is how many debounce periods a change may wait while further changes keep arriving.
const maxDebounces = 4

// queue holds the paths that wait for the worker. The empty path is the whole workspace.
type queue struct {
	// wake is signalled whenever the worker should look again.
	wake chan struct{}

	mu      sync.Mutex
	waiting map[string]queued
	taken   map[string]queued // by the run under way
	probes  bool
	// Watch events wait until due, which later events push back as far as latest.
	due, latest time.Time
}

type queued struct {
	trigger Trigger
	// quiet marks a look that is unlikely to find anything, such as a poll. Replies do not count it as pending.
	quiet bool
}

func newQueue() *queue { return &queue{wake: make(chan struct{}, 1), waiting: map[string]queued{}} }

func (q *queue) change(fn func()) {
	q.mu.Lock()
	fn()
	q.mu.Unlock()
	signal(q.wake)
}

// merge queues a path once, with the most urgent of its reasons.
func (q *queue) merge(path string, item queued) {
	if old, ok := q.waiting[path]; ok {
		item.quiet = item.quiet && old.quiet
		if slices.Index(priorities, old.trigger) < slices.Index(priorities, item.trigger) {
			item.trigger = old.trigger
		}
	}
	q.waiting[path] = item
}

// add queues paths to be looked at without delay.
func (q *queue) add(trigger Trigger, paths ...string) {
	q.change(func() {
		for _, path := range paths {
			q.merge(path, queued{trigger: trigger})
		}
		q.due = time.Time{}
	})
}

// addEvent queues a path that changed, to be looked at when changes have paused for the debounce time.
func (q *queue) addEvent(path string, quiet bool, debounce time.Duration) {
	q.change(func() {
		q.merge(path, queued{trigger: Watch, quiet: quiet})
		now := time.Now()
		if q.latest.IsZero() {
			q.latest = now.Add(maxDebounces * debounce)
		}
		q.due = now.Add(debounce)
		if q.due.After(q.latest) {
			q.due = q.latest
		}
	})
}

// addProbes asks for a quiet check of every settings file that linking read.
func (q *queue) addProbes() { q.change(func() { q.probes = true }) }

// flush ends the debounce, because somebody is asking.
func (q *queue) flush() {
	q.mu.Lock()
	idle := len(q.waiting) == 0
	q.mu.Unlock()
	if !idle {
		q.change(func() { q.due, q.latest = time.Time{}, time.Now() })
	}
}

// take returns the most urgent work that is due. Without any, it returns how long to wait: 0 for ever.
// Changes are taken together whatever noticed them, so that a move is seen as one.
func (q *queue) take() (request Request, ok bool, wait time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	has := map[Trigger]bool{}
	for _, item := range q.waiting {
		has[item.trigger] = true
	}
	wait = time.Until(q.due)
	switch {
	case has[ReadThrough]:
		request.Trigger = ReadThrough
	case has[Watch] && wait <= 0:
		request.Trigger = Watch
	case has[Startup]:
		request.Trigger = Startup
	case has[Watch]:
		return request, false, wait
	case q.probes:
		request.Trigger = Watch
	default:
		return request, false, 0
	}
	q.taken = map[string]queued{}
	for path, item := range q.waiting {
		if item.trigger != Startup || request.Trigger == Startup {
			q.taken[path] = item
			delete(q.waiting, path)
		}
	}
	request.Paths = slices.Sorted(maps.Keys(q.taken))
	request.probes = q.probes
	q.probes, q.latest = false, time.Time{}
	return request, true, 0
}

// finish ends the run that take began. The paths of one that failed wait again.
func (q *queue) finish(succeeded bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !succeeded {
		for path, item := range q.taken {
			q.merge(path, item)
		}
	}
	q.taken = nil
}

// pending returns the paths known to be waiting or being worked on.
func (q *queue) pending() map[string]bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	paths := map[string]bool{}
	for _, items := range []map[string]queued{q.waiting, q.taken} {
		for path, item := range items {
			if !item.quiet {
				paths[path] = true
			}
		}
	}
	return paths
}

// quiet returns the paths that pending leaves out.
func (q *queue) quiet() (paths []string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, items := range []map[string]queued{q.waiting, q.taken} {
		for path, item := range items {
			if item.quiet {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
