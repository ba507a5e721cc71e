package changes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// What has become of a declaration or a route.
const added, removed, modified = "added", "removed", "modified"

// edit is the net effect of the runs after one. What was changed and changed back is no part of it.
type edit struct {
	*call.View
	past   *db.Past
	patch  *patch
	finder *references.Finder
	quotes *references.Quoter
	// actions has each entity whose text differs, and entities has those in the order of their places.
	actions  map[int64]string
	entities []*db.Entity
	// holders has the entities that contain a changed one.
	holders map[int64]bool
	codes   map[string][]string
}

func editSince(q *call.View, run int64) *edit {
	e := &edit{
		View:    q,
		past:    q.PastAt(run),
		finder:  references.NewFinder(q),
		actions: map[int64]string{},
		holders: map[int64]bool{},
	}
	e.codes = map[string][]string{}
	e.quotes = e.finder.Quoter()
	ids := slices.Sorted(maps.Keys(e.past.Hashes))
	q.Preload(ids)
	for _, id := range ids {
		entity := q.EntityByID(id)
		switch was, now := e.past.Hashes[id], q.Hash(id); {
		case was == now || entity.File == "":
			continue
		case was == "":
			e.actions[id] = added
		case now == "":
			e.actions[id] = removed
		default:
			e.actions[id] = modified
		}
		e.entities = append(e.entities, entity)
		e.holders[entity.ParentID] = true
	}
	slices.SortStableFunc(e.entities, func(a, b *db.Entity) int {
		return cmp.Or(call.Before(a.Hints.IsProduct(), b.Hints.IsProduct()), strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	return e
}

// codeOf returns the lines of a file, with its strings and comments blanked.
func (e *edit) codeOf(file string) []string {
	if _, known := e.codes[file]; !known {
		e.codes[file] = strings.SplitAfter(e.finder.Code(file), "\n")
	}
	return e.codes[file]
}

// shapes returns that of an entity then and now.
func (e *edit) shapes(entity *db.Entity) (was, now db.Shape) {
	now = e.ShapeOf(entity.ID)
	if was, ok := e.past.Shapes[entity.ID]; ok {
		return was, now
	}
	return now, now
}

// isOwn reports whether a change is the entity's own: not that of a member, nor part of its owner's coming or going.
func (e *edit) isOwn(entity *db.Entity) bool {
	action := e.actions[entity.ID]
	if action != modified {
		owner := e.EntityByID(entity.ParentID)
		return e.actions[owner.ID] != action || call.IsWholeFile(owner) || owner.Type == kb.Package
	}
	was, now := e.shapes(entity)
	return was != now || (!e.holders[entity.ID] && now.OwnHash == 0)
}

// Change is what has become of a declaration.
type Change struct {
	EntityKey string `json:"entityKey"`
	Action    string `json:"action"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	RenamedTo string `json:"renamedTo,omitempty"`
	// Was and Signature are set if the signature has changed.
	Was       string `json:"was,omitempty"`
	Signature string `json:"signature,omitempty"`
}

func (e *edit) changeOf(entity *db.Entity, action string) Change {
	const longestSignature = 200
	c := Change{EntityKey: entity.Key, Action: action, File: entity.File, Line: entity.Line}
	if now, ok := e.RenamedTo(entity.ID); ok && entity.Deleted {
		c.RenamedTo = now.Key
	}
	if was, now := e.shapes(entity); action == modified && was.Signature != now.Signature {
		c.Was = text.Clip(text.Flatten(was.Signature), longestSignature)
		c.Signature = text.Clip(text.Flatten(now.Signature), longestSignature)
	}
	return c
}

func (e *edit) changes() []Change {
	all := []Change{}
	for _, entity := range e.entities {
		if e.isOwn(entity) {
			all = append(all, e.changeOf(entity, e.actions[entity.ID]))
		}
	}
	return all
}

// origins returns where the walk to the tests begins.
func (e *edit) origins() (changed, loaded []int64) {
	for _, entity := range e.entities {
		switch {
		case !e.isOwn(entity):
		case entity.Type == kb.Module && e.actions[entity.ID] == modified:
			loaded = append(loaded, entity.ID)
		default:
			changed = append(changed, e.Contents(*entity)...)
		}
		if entity.Deleted {
			changed = append(changed, e.liveUsers(entity.ID)...)
		}
		if entity.Type == kb.Package {
			loaded = append(loaded, e.ModulesOf(e.FilesOfPackage(entity.ID))...)
		}
	}
	return changed, loaded
}

// liveUsers returns what is left of the users of a deleted entity.
func (e *edit) liveUsers(deleted int64) []int64 {
	return slices.DeleteFunc(slices.Clone(e.past.Users[deleted]), func(id int64) bool {
		user := e.EntityByID(id)
		return user.ID == 0 || user.Deleted || user.Type == kb.Module
	})
}

// unparsed names the changed files that have a syntax error, whose declarations may only seem to be gone.
func (e *edit) unparsed() (all []graph.Unsure) {
	for _, f := range e.ProblemFiles() {
		isNew := f.Status == kb.Failed && (e.patch == nil || isKnown(e.patch.earlier, f.Path))
		if isNew || (f.Status == kb.Partial && e.LastRunOn(f.Path) > e.past.Run) {
			all = append(all, graph.Unsure{File: f.Path, Reason: "it does not parse: " + f.Reason})
		}
	}
	return all
}
