package sync

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// eventsServe says whether the system's events are used at all. On macOS and the BSDs a watch costs a descriptor for
// each file, and on Windows the watch on a folder keeps the folders above it from being renamed. There a server polls.
const eventsServe = runtime.GOOS == "linux"

// watchedTree turns the system's events into queued paths.
// The system watches single folders, so it keeps a watch on each.
type watchedTree struct {
	engine  *Engine
	scanner *scan.Scanner
	notify  *fsnotify.Watcher
	// folders holds the scanned folders by path, each with its ignore rules.
	folders map[string]scan.Folder
	// watched holds the place on disk of every watched folder, scanned or not.
	watched map[string]string
	// probes holds the settings files that linking read, and the folders on the way to them.
	probes map[string]bool
	// marker is a deleted file that is watched too.
	// Events come in order, so that of a write to it follows all earlier ones.
	marker *os.File
	// rootLost says that the root has been moved or removed, and its watches with it.
	rootLost bool
	// unwatched holds those of the probes, as of probesVersion, whose folders have no watch.
	unwatched     []string
	probesVersion string
}

func watchTree(ctx context.Context, e *Engine, s *scan.Scanner) (*watchedTree, error) {
	kind := disk.NetworkKind(s.Root)
	if kind != "" {
		return nil, fmt.Errorf("the root is on %s, which sends no events for changes made elsewhere", kind)
	}
	notify, err := fsnotify.NewBufferedWatcher(1024)
	if err != nil {
		return nil, fmt.Errorf("start watching: %w", err)
	}
	t := &watchedTree{
		engine:  e,
		scanner: s,
		notify:  notify,
		folders: map[string]scan.Folder{},
		watched: map[string]string{},
		probes:  map[string]bool{},
	}
	database := e.options.DB.Path
	t.marker, err = os.CreateTemp(filepath.Dir(database), filepath.Base(database)+"-marker")
	if disk.IsAbsent(err) { // the database's folder has been deleted
		t.marker, err = os.CreateTemp("", "bunner-kb-marker")
	}
	if err == nil {
		err = errors.Join(notify.Add(t.marker.Name()), os.Remove(t.marker.Name()))
	}
	if err != nil {
		return t, fmt.Errorf("start watching: %w", err)
	}
	return t, t.rewatch(ctx, "")
}

// close releases the descriptors, whatever that reports.
func (t *watchedTree) close() {
	_ = t.notify.Close()
	if t.marker != nil {
		_ = t.marker.Close()
	}
}

// drain handles the events of all that has happened so far.
func (t *watchedTree) drain(ctx context.Context) error {
	if err := t.marker.Truncate(0); err != nil {
		return err
	}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-t.notify.Errors:
			return err
		case event := <-t.notify.Events:
			if event.Name == t.marker.Name() && event.Has(fsnotify.Write) {
				return nil
			}
			if err := t.handle(ctx, event); err != nil {
				return err
			}
		}
	}
}

func (t *watchedTree) add(path, onDisk string) error {
	if _, ok := t.watched[path]; ok {
		return nil
	}
	err := t.notify.Add(onDisk)
	if err == nil {
		t.watched[path] = onDisk
	} else if !disk.IsAbsent(err) && !errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("watch %s: %w", onDisk, err)
	}
	return nil
}

// rewatch replaces the watches at and below a path. A renamed folder's old watches would go on reporting the old path.
func (t *watchedTree) rewatch(ctx context.Context, path string) error {
	if _, ok := t.watched[path]; ok && path != "" {
		t.probesVersion = "outdated"
		for p, onDisk := range t.watched {
			if scan.Within(p, path) {
				_ = t.notify.Remove(onDisk) // it went with its folder, as a rule
				delete(t.watched, p)
				delete(t.folders, p)
			}
		}
	}
	return t.watch(ctx, path)
}

// watch adds the missing watches at and below a path, and reads the ignore rules there anew.
func (t *watchedTree) watch(ctx context.Context, path string) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	if _, ok := t.folders[path]; ok {
		for p := range t.folders {
			if scan.Within(p, path) {
				delete(t.folders, p)
			}
		}
	}
	_, err := t.scanner.Walk(ctx, path, scan.Visitor{
		Entering: func(f scan.Folder) {
			if err := t.add(f.Path, f.OnDisk); err != nil {
				fail(err)
			}
		},
		Entered: func(f scan.Folder) { t.folders[f.Path] = f },
	})
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (t *watchedTree) handle(ctx context.Context, event fsnotify.Event) (err error) {
	e := t.engine
	path, ok := e.relative(event.Name)
	if !ok {
		return nil
	}
	if path == "" && event.Has(fsnotify.Remove|fsnotify.Rename) {
		t.rootLost = true
		return nil
	}
	debounce := time.Duration(e.Config().Watch.DebounceMs) * time.Millisecond
	if event.Name == e.options.Config.Path() {
		e.queue.addEvent("", false, debounce)
		return nil
	}
	if scope := scan.ScopeOf(path); scope != path {
		if _, scanned := t.watched[scope]; scanned &&
			(filepath.Base(path) != ".git" || !event.Has(fsnotify.Write|fsnotify.Chmod)) {
			err = t.watch(ctx, scope)
			e.queue.addEvent(scope, false, debounce)
		}
		return err
	}
	info, statErr := os.Lstat(event.Name)
	_, wasDir := t.watched[path]
	isDir := statErr == nil && info.IsDir()
	if (wasDir || isDir) && event.Op != fsnotify.Write {
		err = t.rewatch(ctx, path)
	}
	dir, scanned := t.folders[scan.Parent(path)]
	inIndex := scanned &&
		(wasDir || t.scanner.LeftOut(scan.Folder{Path: path, OnDisk: event.Name, Ignores: dir.Ignores}, isDir, false) == "")
	steersScan := scanned && t.scanner.Rules.OutputFoldersBeside(path) != nil // even if it is ignored itself
	if inIndex || steersScan || t.probes[path] {
		// Writing to a file that no parser reads, such as a log, does not put the graph behind.
		quiet := !t.probes[path] && !isDir && !event.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename) &&
			!t.scanner.Parsers.Handles(path)
		e.queue.addEvent(path, quiet, debounce)
	}
	return err
}

// followProbes watches the settings files that linking read outside the scanned folders, such
// as an ignored base tsconfig.
func (t *watchedTree) followProbes(ctx context.Context) error {
	probes, version := t.unwatched, ""
	if t.engine.Read(ctx, "", func(r *db.Reader) error {
		version = r.ProbesVersion()
		if version != t.probesVersion {
			probes = slices.Collect(maps.Keys(r.Probes()))
		}
		return nil
	}) != nil {
		return nil //nolint:nilerr // the run that meets the same error reports it, and this is tried again after it
	}
	unseen := false
	t.unwatched, t.probesVersion = nil, version
	for _, path := range probes {
		path = strings.TrimSuffix(path, scan.PresenceProbe)
		_, scanned := t.folders[scan.Parent(path)]
		if _, watched := t.watched[scan.Parent(path)]; t.probes[path] && watched {
			continue
		}
		unseen = unseen || !t.probes[path]
		t.unwatched = append(t.unwatched, path)
		for p := path; p != ""; p = scan.Parent(p) {
			t.probes[p] = true
			if _, watched := t.watched[scan.Parent(p)]; watched || scanned {
				continue
			}
			err := scan.WithEntry(t.scanner.Root, scan.Parent(p), func(_ disk.Root, spelled string, info fs.FileInfo) error {
				if !info.IsDir() {
					return nil
				}
				unseen = true
				return t.add(scan.Parent(p), filepath.Join(t.scanner.Root, spelled))
			})
			if err != nil && !disk.IsAbsent(err) && !errors.Is(err, fs.ErrPermission) {
				return err
			}
		}
	}
	if unseen {
		t.engine.queue.addProbes() // one may have changed between its reading and its watch
	}
	return nil
}
