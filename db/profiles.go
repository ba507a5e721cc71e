package db

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Profile is what ranking knows of an entity.
type Profile struct {
	// File is an index of Profiles.Files.
	File    int32
	Hints   kb.Hints
	kind    uint8
	Deleted bool
}

// Type returns the entity's type, which is empty for the zero Profile.
func (p Profile) Type() kb.EntityType { return nameOf(kb.EntityTypes, int(p.kind)) }

// FileProfile sums up the live entities of a file. The file with the id 0 has the external packages.
type FileProfile struct {
	ID              int64
	Entities, Words int
	// Version is the number of the folder such as v3 that it is in, if a folder beside that has a higher one.
	Version int
}

// Profiles holds the Profile of every entity of a workspace. It is never modified.
type Profiles struct {
	Files []FileProfile
	// Entities and Words are the sums over Files.
	Entities, Words int

	workspace string
	pages     map[int64]*[1024]Profile
	// lastID is the highest id. It is set only while the first index is under way.
	lastID int64
}

// Of returns the zero Profile for an entity of another workspace.
func (p *Profiles) Of(entity int64) Profile {
	if page := p.pages[entity>>10]; page != nil {
		return page[entity&1023]
	}
	return Profile{}
}

// Profiles reads them from one index, or shares those that were read from the same state. A first
// index only adds entities, so while it is under way those of its earlier states are added to.
func (r *Reader) Profiles() *Profiles {
	if p := r.profiles.get(r.Generation()); p != nil && p.workspace == r.workspace {
		return p
	}
	p := &Profiles{workspace: r.workspace, pages: map[int64]*[1024]Profile{}}
	sql := `SELECT id, file_id, hints, entity_type_id, is_deleted FROM entity INDEXED BY entity_file `
	args := []any{}
	if len(r.Workspaces()) > 1 {
		sql = sql + `WHERE +workspace_id = ? `
		args = append(args, r.workspace)
	}
	sql += `ORDER BY file_id`
	_, complete := r.LatestSnapshot()
	if earlier := r.profiles.latest(); !complete && earlier != nil && earlier.lastID > 0 &&
		earlier.lastID <= r.c.int(`SELECT max(id) FROM entity`) {
		*p = *earlier
		p.Files, p.pages = slices.Clone(p.Files), maps.Clone(p.pages)
		p.pages[p.lastID>>10] = new(*p.pages[p.lastID>>10])
		sql = `SELECT id, file_id, hints, entity_type_id, is_deleted FROM entity WHERE id > ? ORDER BY id`
		args = []any{p.lastID}
	}
	old := r.olderVersions()
	r.c.each(sql, func(s row) {
		id := s.ColumnInt64(0)
		file := s.ColumnInt64(1)
		if !complete {
			p.lastID = max(p.lastID, id)
		}
		if len(p.Files) == 0 || p.Files[len(p.Files)-1].ID != file {
			p.Files = append(p.Files, FileProfile{ID: file, Version: old[file]})
		}
		page := p.pages[id>>10]
		if page == nil {
			page = new([1024]Profile)
			p.pages[id>>10] = page
		}
		e := Profile{
			File:    int32(len(p.Files) - 1),
			Hints:   kb.Hints(s.ColumnInt64(2)),
			kind:    uint8(s.ColumnInt(3)),
			Deleted: s.ColumnBool(4),
		}
		page[id&1023] = e
		if !e.Deleted {
			f := &p.Files[e.File]
			f.Entities = f.Entities + 1
			f.Words = f.Words + e.Hints.AllWords()
			p.Entities = p.Entities + 1
			p.Words = p.Words + e.Hints.AllWords()
		}
	}, args...)
	if r.c.err == nil {
		r.profiles.put(r.Generation(), p)
	}
	return p
}

// olderVersions returns the files under a folder such as v3 that has a v4 beside it, with their number.
func (r *Reader) olderVersions() map[int64]int {
	versions := map[int64]int{}
	folders := map[int64]string{}
	newest := map[string]int{}
	r.c.each(
		`SELECT id, path FROM file WHERE workspace_id = ? AND '/' || path GLOB '*/v[1-9]/*' AND status <> 'deleted'`,
		func(s row) {
			path := "/" + s.ColumnText(1)
			for i := 0; i+3 < len(path); i++ {
				if path[i] == '/' && path[i+1] == 'v' && path[i+2] >= '1' && path[i+2] <= '9' && path[i+3] == '/' {
					id := s.ColumnInt64(0)
					version := int(path[i+2] - '0')
					versions[id] = version
					folders[id] = path[:i]
					newest[path[:i]] = max(newest[path[:i]], version)
					return
				}
			}
		},
		r.workspace,
	)
	for id, version := range versions {
		if version == newest[folders[id]] {
			delete(versions, id)
		}
	}
	return versions
}

// cacheLife is how long something loaded is kept without a use.
const cacheLife = time.Minute

// cache keeps the value that was last loaded, with the state that it is of.
type cache[T any] struct {
	mu     sync.Mutex
	state  int64
	value  *T
	expiry *time.Timer
}

func (c *cache[T]) get(state int64) *T {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.value == nil || c.state != state {
		return nil
	}
	c.expiry.Reset(cacheLife)
	return c.value
}

// latest returns the value, whatever state it is of.
func (c *cache[T]) latest() *T {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.value
}

func (c *cache[T]) put(state int64, value *T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.expiry != nil {
		c.expiry.Stop()
	}
	c.state, c.value = state, value
	if value != nil {
		c.expiry = time.AfterFunc(cacheLife, func() { c.put(0, nil) })
	}
}

// Generation returns a number that each commit which changes the graph draws anew.
func (r *Reader) Generation() int64 {
	if r.generation == 0 {
		r.generation = r.c.int(`SELECT value FROM meta WHERE key = 'generation'`) | 1
	}
	return r.generation
}
