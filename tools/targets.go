package tools

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// changeSet is what the targets of affected_tests come to.
type changeSet struct {
	// changed holds entities that changed, and loaded modules that may load differently.
	changed, loaded []int64
	unsure          []unsure
	stale           []string
}

// settingsNames match the files that steer a build or a test runner without being imported.
var settingsNames = []string{
	"*.config.*", "*.conf.*", "*.workspace.*", "*.setup.*", "[tj]sconfig*.json", ".*rc", ".*rc.*", ".env*", "package.json", "deno.json*",
	"*.lock", "*.lockb", "*-lock.*", "*-workspace.yaml", "*.toml", "*.ini", "go.mod", "go.sum", "go.work", "conftest.py",
}

func (q *query) changeOf(targets []string) (c changeSet, err error) {
	for _, given := range targets {
		t, err := q.find(given)
		file, inside := q.engine.Relative(given)
		var p *problem
		// A word that is a folder and a name too stands for both, since a test left out costs more than one too many.
		if _, isFile := q.File(file); inside && !isFile && file != "" && len(q.indexedUnder(file)) > 0 && (err != nil || t.Type != kb.Package) {
			if q.addPath(&c, file); err != nil {
				continue
			}
		}
		switch {
		case err == nil || t.Entity != nil: // a file that was just deleted is a change like any other
			file = t.File
			c.changed = append(c.changed, q.Contents(*t.Entity)...)
			if t.was != nil {
				c.changed = append(c.changed, q.Contents(*t.was)...)
			}
			if q.stale(file) || q.gone(t.Entity) {
				c.stale = append(c.stale, given)
			}
			if t.Type == kb.Document {
				importers := q.FilesSeeking(file)
				if q.addLoaded(&c, importers); !slices.ContainsFunc(q.Children(t.ID), func(e db.Entity) bool { return e.Type == kb.Spec }) {
					c.unsure = append(c.unsure, unsure{File: file, Reason: "it is a document, so a test that reads it at run time is not known"})
				}
			}
			if why := q.blindSpot(t.Entity); why != "" {
				c.unsure = append(c.unsure, unsure{File: file, Reason: why})
			} else if t.Type == kb.Module || t.Type == kb.Package {
				q.addSettings(&c, file)
				q.noteUnloaded(&c, t.Entity)
			}
		case !inside || !errors.As(err, &p) || p.Reason == reasonAmbiguous || !q.addPath(&c, file):
			return c, err
		}
	}
	return c, nil
}

// addPath adds a folder, or a file that declares nothing. It reports false if the index cannot speak for that path.
func (q *query) addPath(c *changeSet, file string) bool {
	stored, known := q.File(file)
	if under := q.FilesUnder(file); !known && len(under) > 0 {
		for _, f := range under {
			c.changed = append(c.changed, ids(q.EntitiesOfFile(f.ID), f.Status == kb.Deleted)...)
		}
		return true
	}
	why, exists := q.Absence(q.ctx, file)
	// A file that was deleted before this index was made still matters to those who import it.
	if importers := q.FilesSeeking(file); !exists && q.anyUnresolved(importers, file) {
		q.addLoaded(c, importers)
		return true
	}
	if !exists || strings.HasPrefix(why, "not indexed yet") {
		return false
	}
	if q.addSettings(c, file) {
		return true
	}
	importers := q.FilesSeeking(file)
	q.addLoaded(c, importers)
	if len(importers) == 0 || stored.Status == kb.Failed {
		c.unsure = append(c.unsure, unsure{File: file, Reason: "the graph holds nothing of it (" + why + "), so a test that reads it at run time is not known"})
	}
	return true
}

// anyUnresolved reports whether one of some files has an import that leads nowhere and has the name of a file.
func (q *query) anyUnresolved(importers []int64, file string) bool {
	name := strings.TrimSuffix(path.Base(strings.TrimSuffix(file, path.Ext(file))), ".d")
	if name == "index" || name == "__init__" {
		name = path.Base(path.Dir(file))
	}
	return slices.ContainsFunc(q.UnresolvedOf(q.ModulesOf(importers)), func(u db.Unresolved) bool { return strings.Contains(u.Name, name) })
}

// addSettings adds the modules that a settings file governs: those in its folder, and any whose imports it helps to resolve.
func (q *query) addSettings(c *changeSet, file string) bool {
	byName := slices.ContainsFunc(settingsNames, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(file))
		return matched
	})
	if module, ok := q.Entity(kb.ModuleKey(file)); ok && slices.ContainsFunc(q.Incoming(module.ID), carriesChange) {
		return false // code that is imported, such as app.config.ts, is followed like any other
	}
	if file == "" || (!byName && q.ProbesUnder(file)[file] == "") {
		return false
	}
	governed := q.FilesReading(file)
	for _, f := range q.FilesUnder(strings.TrimSuffix(path.Dir(file), ".")) {
		governed = append(governed, f.ID)
	}
	q.addLoaded(c, governed)
	return true
}

func (q *query) addLoaded(c *changeSet, files []int64) {
	c.loaded = append(c.loaded, q.ModulesOf(files)...)
}

// noteUnloaded warns of a file that nothing imports and that holds no test: only a runner or another program can load it.
func (q *query) noteUnloaded(c *changeSet, module *db.Entity) {
	isTest := func(e db.Entity) bool { return e.Type == kb.Test }
	if module.Type == kb.Module && !module.Deleted && !slices.Contains(c.loaded, module.ID) &&
		len(q.Incoming(module.ID)) == 0 && !slices.ContainsFunc(q.Children(module.ID), isTest) {
		c.unsure = append(c.unsure, unsure{File: module.File, Reason: "nothing imports it, so a test that loads it through the runner's settings or as a program is not known"})
	}
}

// ids returns the ids of the live entities, or of the tombstones.
func ids(entities []db.Entity, deleted bool) (all []int64) {
	for _, e := range entities {
		if e.Deleted == deleted {
			all = append(all, e.ID)
		}
	}
	return all
}
