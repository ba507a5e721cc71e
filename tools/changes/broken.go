package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// Site is a line of code.
type Site struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Text string `json:"text,omitempty"`
	In   string `json:"in,omitempty"`
}

// Broken is a line that names what is not there, or calls it as it can no longer be called.
type Broken struct {
	Site
	Name   string `json:"name"`
	Reason string `json:"reason"`
	// Possible says that it may have another meaning which the graph cannot see.
	Possible bool `json:"possible,omitempty"`
}

// Finding returns it as check reports it.
func (b Broken) Finding() call.Finding {
	return call.Finding{
		Kind: BrokenKind, EntityKey: b.In, File: b.File, Line: b.Line, Subject: b.Name, Message: b.Name + ": " + b.Reason,
	}
}

// BrokenKind is the kind of those findings.
const BrokenKind = "broken_reference"

// Findings returns the references that are surely broken, however long they have been.
func Findings(q *call.View) (all []call.Finding) {
	e := editSince(q, q.Baseline())
	for _, b := range e.completed(slices.Concat(e.unresolved(true), e.orphaned())) {
		if !b.Possible {
			all = append(all, b.Finding())
		}
	}
	return all
}

// AfterEdit takes in some files, and returns what their last edit broke. With none it takes in whatever has changed.
func AfterEdit(ctx context.Context, engine *call.Workspace, paths []string) (broken []Broken, err error) {
	request := sync.Request{Trigger: sync.Watch, Paths: paths}
	if len(paths) == 0 {
		request.Paths = []string{""}
	}
	result, err := engine.Sync(ctx, request)
	if err != nil {
		return nil, err
	}
	run := result.RunID
	find := func(q *call.View) error {
		for _, path := range paths { // a server may have been quicker
			if last := q.LastRunOn(path); last != 0 && (run == 0 || last < run) {
				run = last
			}
		}
		if run > q.Baseline() {
			e := editSince(q, run-1)
			broken, _ = e.breakage()
			broken = append(e.syntaxErrors(paths), broken...)
		}
		// A user may have been mended behind the back of the index.
		request.Paths = nil
		for _, b := range broken {
			if q.Check(b.File) != sync.Current {
				request.Paths = append(request.Paths, b.File)
			}
		}
		return nil
	}
	if err := engine.Look(ctx, find); err != nil || request.Paths == nil {
		return broken, err
	}
	if _, err := engine.Sync(ctx, request); err != nil {
		return nil, err
	}
	err = engine.Look(ctx, find)
	return broken, err
}

// syntaxErrors explain what is broken, where a file that no longer parses seems to have lost declarations.
func (e *edit) syntaxErrors(paths []string) (all []Broken) {
	for _, path := range paths {
		file, _ := e.File(path)
		hasLost := slices.ContainsFunc(e.entities, func(x *db.Entity) bool { return x.File == path && x.Deleted })
		if file.Status == kb.Partial && hasLost {
			all = append(
				all,
				Broken{Site: Site{File: path}, Name: path, Reason: "it does not parse: " + file.Reason, Possible: true},
			)
		}
	}
	return all
}

func (e *edit) breakage() ([]Broken, []Caller) {
	misfits, callers := e.callers()
	return e.completed(slices.Concat(e.unresolved(false), e.orphaned(), e.nowOutside(), e.unserved(), misfits)), callers
}

// completed keeps one for each line and name, the sure ones first, and quotes it.
func (e *edit) completed(all []Broken) []Broken {
	byPlace := func(a, b Broken) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) }
	slices.SortStableFunc(
		all,
		func(a, b Broken) int { return cmp.Or(byPlace(a, b), call.Before(!a.Possible, !b.Possible)) },
	)
	all = slices.CompactFunc(
		all,
		func(a, b Broken) bool { return byPlace(a, b) == 0 && (b.Possible || a.Possible || a.Name == b.Name) },
	)
	for i := range all {
		all[i].Site = e.siteAt(all[i].File, all[i].Line)
	}
	slices.SortStableFunc(all, func(a, b Broken) int { return call.Before(!a.Possible, !b.Possible) })
	return append([]Broken{}, all...)
}

func (e *edit) siteAt(file string, line int) Site {
	site, _ := e.quotes.SiteAt(references.Place{File: file, Line: line}, 0)
	return Site{File: file, Line: line, Text: site.Text, In: site.In}
}

// gone says what has become of a deleted entity.
func (e *edit) gone(entity *db.Entity) string {
	name := entity.File
	if !call.IsWholeFile(entity) {
		name = render.Name(entity.Key)
	}
	now, renamed := e.RenamedTo(entity.ID)
	switch {
	case renamed && now.File != entity.File:
		return name + " has moved to " + now.File
	case renamed:
		return name + " is now " + render.Name(now.Key)
	case call.IsWholeFile(entity):
		return name + " was deleted"
	}
	return name + " is no longer in " + entity.File
}

// unresolved returns the references that linking has reported, of any age or those that the edit has caused.
func (e *edit) unresolved(ofAnyAge bool) (all []Broken) {
	rows := e.Broken()
	// Where a place lacked names before, as one with generated code does, a new name may be as harmless.
	placeOf := func(u db.Unresolved) string { return strings.ReplaceAll(u.Reason, kb.LastName(u.Name), "") }
	blind := map[string]bool{}
	for _, u := range rows {
		if u.MissingSince != 0 && u.MissingSince <= e.past.Run && u.Ghost == 0 && !ofAnyAge {
			blind[placeOf(u)] = true
		}
	}
	for _, u := range rows {
		b := Broken{Site: Site{File: u.File}, Name: u.Name, Reason: u.Reason}
		switch ghost := e.EntityByID(u.Ghost); {
		case ghost.Deleted && (ofAnyAge || e.actions[ghost.ID] == removed):
			if u.Possible && !e.mayStillMean(u, ghost) {
				continue
			}
			b.Reason = e.gone(ghost)
			b.Possible = !e.isSurelyLost(u, ghost)
		case u.MissingSince > e.past.Run || (ofAnyAge && u.MissingSince != 0):
			b.Possible = blind[placeOf(u)] && e.actions[u.User] != ""
		default:
			continue
		}
		for _, b.Line = range u.Lines {
			all = append(all, b)
		}
	}
	return all
}

// mayStillMean reports whether a possible use is worth a look, now that what it led to is gone.
func (e *edit) mayStillMean(u db.Unresolved, ghost *db.Entity) bool {
	switch {
	case u.Name != ghost.Name || e.isUnchecked(u.File, ghost):
		return false
	case u.Reason == kb.UnknownMember:
		return true
	}
	// Without its owner, the line that names that is the one to mend. In edited code it may be another receiver's.
	return !e.EntityByID(ghost.ParentID).Deleted && e.actions[u.User] == ""
}

// isUnchecked reports whether a file runs as before, whatever a type says.
func (e *edit) isUnchecked(file string, lost *db.Entity) bool {
	return e.IsType(lost) && !e.Workspace.Conventions().ChecksCalls(file)
}

// isSurelyLost reports whether nothing unseen can have taken the place of what a reference led to.
func (e *edit) isSurelyLost(u db.Unresolved, ghost *db.Entity) bool {
	if u.Reason == kb.UnknownMember {
		return !e.hasOutsideBase(e.EntityByID(ghost.ParentID), map[int64]bool{})
	}
	return u.MissingSince != 0 || (!u.Possible && ghost.Type != kb.Symbol && ghost.Type != kb.Module)
}

func (e *edit) hasOutsideBase(class *db.Entity, seen map[int64]bool) bool {
	seen[class.ID] = true
	return class.Type == kb.Package || slices.ContainsFunc(e.Outgoing(class.ID), func(r db.Relation) bool {
		isInHead := r.Via == kb.ViaExtends || (r.Line == class.Line && e.EntityByID(r.Dst).Type == kb.Package)
		return isInHead && !seen[r.Dst] && e.hasOutsideBase(e.EntityByID(r.Dst), seen)
	})
}

// nowOutside returns the imports of a removed module that are now taken for those of a package which nothing lists.
func (e *edit) nowOutside() (all []Broken) {
	var unlisted []db.Unresolved
	for _, module := range e.entities {
		if module.Type != kb.Module || !module.Deleted {
			continue
		}
		if unlisted == nil {
			unlisted = append([]db.Unresolved{}, e.UnlistedImports()...)
		}
		name := e.Workspace.Conventions().ImportedAs(module.File)
		for _, u := range unlisted {
			if slices.Contains(e.past.Users[module.ID], u.User) && slices.Contains(word.Words(u.Name), name) {
				all = append(all, Broken{Site: Site{File: u.File, Line: u.Lines[0]}, Name: u.Name, Reason: e.gone(module)})
			}
		}
	}
	return all
}
