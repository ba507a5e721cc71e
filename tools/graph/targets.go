package graph

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// changeSet is what the targets of affected_tests come to.
type changeSet struct {
	// changed holds entities that changed, and loaded modules that may load differently.
	changed, loaded []int64
	unsure          []Unsure
	stale           []string
	// unknown lists the targets that are nothing.
	unknown []string
}

// IsUnknownTarget reports whether affected_tests can make nothing of a target. It takes no walk.
func IsUnknownTarget(ctx context.Context, workspace *call.Workspace, target string) bool {
	err := workspace.Look(ctx, func(q *call.View) error {
		_, err := changeOf(q, []string{target})
		return err
	})
	var problem *call.Problem
	return errors.As(err, &problem) && problem.Reason == call.ReasonUnknown
}

func changeOf(q *call.View, targets []string) (c changeSet, err error) {
	for _, given := range targets {
		t, err := q.Lookup(given)
		file, inside := q.Workspace.Relative(given)
		var p *call.Problem
		// A word that is a folder and a name too stands for both, since a test left out costs more than one too many.
		if _, isFile := q.File(file); inside && !isFile && file != "" && len(q.IndexedUnder(file)) > 0 &&
			(err != nil || t.Type != kb.Package) {
			addPath(q, &c, file)
			if err != nil {
				continue
			}
		}
		switch {
		case err == nil || t.Entity != nil: // a file that was just deleted is a change like any other
			file = t.File
			c.changed = append(c.changed, q.Contents(*t.Entity)...)
			if t.Was != nil {
				c.changed = append(c.changed, q.Contents(*t.Was)...)
			}
			if q.IsStale(file) || q.IsGone(t.Entity) {
				c.stale = append(c.stale, given)
			}
			if t.Type == kb.Document {
				importers := q.FilesSeeking(file)
				addLoaded(q, &c, importers)
				if !slices.ContainsFunc(q.Children(t.ID), func(e db.Entity) bool { return e.Type == kb.Spec }) {
					c.unsure = append(
						c.unsure,
						Unsure{File: file, Reason: "it is a document, so a test that reads it at run time is not known"},
					)
				}
			}
			if why := blindSpot(q, t.Entity); why != "" {
				c.unsure = append(c.unsure, Unsure{File: file, Reason: why})
			} else if t.Type == kb.Module || t.Type == kb.Package {
				addSettings(q, &c, file)
				noteUnloaded(q, &c, t.Entity)
			}
		case !errors.As(err, &p) || p.Reason == call.ReasonAmbiguous:
			return c, err
		case !inside || !addPath(q, &c, file):
			c.unknown = append(c.unknown, given)
			if len(c.unknown) == len(targets) {
				return c, err
			}
			c.unsure = append(c.unsure, Unsure{File: given, Reason: p.Message})
		}
	}
	return c, nil
}

// addPath adds a folder, or a file that declares nothing. It reports false if the index cannot speak for that path.
func addPath(q *call.View, c *changeSet, file string) bool {
	stored, known := q.File(file)
	if under := q.FilesUnder(file); !known && len(under) > 0 {
		for _, f := range under {
			c.changed = append(c.changed, call.Ids(q.EntitiesOfFile(f.ID), f.Status == kb.Deleted)...)
		}
		return true
	}
	absence := q.Absence(file)
	exists := absence.Standing != sync.Missing
	// A file that was deleted before this index was made still matters to those who import it.
	if importers := q.FilesSeeking(file); !exists && anyUnresolved(q, importers, file) {
		addLoaded(q, c, importers)
		return true
	}
	if !exists || absence.Standing == sync.Queued {
		return false
	}
	if addSettings(q, c, file) {
		return true
	}
	importers := q.FilesSeeking(file)
	addLoaded(q, c, importers)
	if len(importers) == 0 || stored.Status == kb.Failed {
		c.unsure = append(
			c.unsure,
			Unsure{
				File:   file,
				Reason: "the graph holds nothing of it (" + absence.Why + "), so a test that reads it at run time is not known",
			},
		)
	}
	return true
}

// anyUnresolved reports whether one of some files has an import that leads nowhere and has the name of a file.
func anyUnresolved(q *call.View, importers []int64, file string) bool {
	name := q.Workspace.Conventions().ImportedAs(file)
	return slices.ContainsFunc(
		q.UnresolvedOf(q.ModulesOf(importers)),
		func(u db.Unresolved) bool { return strings.Contains(u.Name, name) },
	)
}

// addSettings adds the modules that a settings file governs: those in its folder, and any whose
// imports it helps to resolve.
func addSettings(q *call.View, c *changeSet, file string) bool {
	byName := q.Workspace.Conventions().IsSettings(file)
	if module, ok := q.Entity(kb.ModuleKey(file)); ok &&
		slices.ContainsFunc(q.Incoming(module.ID), db.Relation.CarriesChange) {
		return false // code that is imported, such as app.config.ts, is followed like any other
	}
	if file == "" || (!byName && q.ProbesUnder(file)[file] == "") {
		return false
	}
	governed := q.FilesReading(file)
	for _, f := range q.FilesUnder(strings.TrimSuffix(path.Dir(file), ".")) {
		governed = append(governed, f.ID)
	}
	addLoaded(q, c, governed)
	return true
}

func addLoaded(q *call.View, c *changeSet, files []int64) {
	c.loaded = append(c.loaded, q.ModulesOf(files)...)
}

// noteUnloaded warns of a file that nothing imports and that holds no test: only a runner or
// another program can load it.
func noteUnloaded(q *call.View, c *changeSet, module *db.Entity) {
	isTest := func(e db.Entity) bool { return e.Type == kb.Test }
	if module.Type == kb.Module && !module.Deleted && !slices.Contains(c.loaded, module.ID) &&
		len(q.Incoming(module.ID)) == 0 && !slices.ContainsFunc(q.Children(module.ID), isTest) {
		c.unsure = append(
			c.unsure,
			Unsure{
				File:   module.File,
				Reason: "nothing imports it, so a test that loads it through the runner's settings or as a program is not known",
			},
		)
	}
}
