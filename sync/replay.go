package sync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

// Versions holds the texts of some files by path, and nil for one that does not exist.
type Versions map[string]*string

// Replay shows the graph as if some files had just been edited from earlier versions to what they are on disk.
// It works on a copy of the database, which use gets with the last run before that edit.
func (e *Engine) Replay(ctx context.Context, earlier Versions, use func(copied *Engine, before int64) error) error {
	dir, err := os.MkdirTemp("", "bunner-kb-")
	if err != nil {
		return fmt.Errorf("copy the database: %w", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	options := e.options
	options.DB = db.Options{Path: filepath.Join(dir, "kb.sqlite"), Schema: options.DB.Schema}
	options.Log = slog.New(slog.DiscardHandler)
	options.Progress = nil
	if err := e.Read(ctx, "", func(r *db.Reader) error { return r.CopyTo(options.DB.Path) }); err != nil {
		return fmt.Errorf("copy the database: %w", err)
	}
	copied, err := Open(options)
	if err != nil {
		return err
	}
	before, err := copied.replay(ctx, earlier)
	if err == nil {
		err = use(copied, before)
	}
	return errors.Join(err, copied.Close())
}

func (e *Engine) replay(ctx context.Context, earlier Versions) (before int64, err error) {
	paths := slices.Sorted(maps.Keys(earlier))
	if _, err := e.Sync(ctx, Request{Trigger: Manual, Paths: paths}); err != nil {
		return 0, err
	}
	err = e.Exclusive(ctx, func(tx *db.Tx) error {
		r := &run{setup: e.setup.Load(), tx: tx, trigger: Manual, started: time.Now(), progress: e.report, supposed: earlier}
		r.begin()
		err := r.execute(ctx, r.planOfSupposed(paths))
		before = tx.FinishRun(nil)
		return err
	})
	if err == nil {
		_, err = e.Sync(ctx, Request{Trigger: Manual, Paths: paths})
	}
	return before, err
}

func (r *run) planOfSupposed(paths []string) (p plan) {
	s := r.setup.scanner
	for _, path := range paths {
		if _, isRead := r.tx.ProbesUnder(path)[path]; isRead {
			p.probes = append(p.probes, path)
		}
		stored, _ := r.tx.File(path)
		c := candidate{Found: scan.Found{Path: path}, stored: stored, supposed: r.supposed[path]}
		switch {
		case c.supposed == nil && stored.IsPresent():
			p.gone = append(p.gone, stored)
		case c.supposed == nil || s.Exclusions().Why(path) != "":
		case s.Parsers.Handles(path):
			p.candidates = append(p.candidates, c)
		case !stored.IsPresent():
			c.Skip = "it was there before" // so that an import of it resolves
			p.candidates = append(p.candidates, c)
		}
	}
	return p
}

func (r *run) settingsAt(path string) scan.Settings {
	text, isSupposed := r.supposed[path]
	switch {
	case !isSupposed:
		return scan.ReadSettings(r.setup.scanner.Root, path)
	case text == nil:
		return scan.Settings{}
	}
	return scan.Settings{Text: *text, Hash: scan.ContentOf(*text).Hash, Ok: true}
}
