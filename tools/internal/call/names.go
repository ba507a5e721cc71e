package call

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// FilesEndingIn returns the paths of the files whose last parts are those given, as cart/index.ts is of src/cart/index.ts.
func (q *View) FilesEndingIn(end string) []string {
	if q.paths == nil {
		q.paths = map[string][]string{}
		for _, file := range q.Paths() {
			q.paths[path.Base(file)] = append(q.paths[path.Base(file)], file)
		}
	}
	return slices.DeleteFunc(
		slices.Clone(q.paths[path.Base(end)]),
		func(file string) bool { return !strings.HasSuffix("/"+file, "/"+end) },
	)
}

// shortPath returns the fewest last parts of a path that no other file ends in.
func (q *View) shortPath(file string) string {
	for at := len(file); at > 0; {
		at = strings.LastIndexByte(file[:at], '/')
		if slices.Equal(q.FilesEndingIn(file[at+1:]), []string{file}) {
			return file[at+1:]
		}
	}
	return file
}

// namer returns what gives the shortest words for which Lookup finds the entity with a key.
func (q *View) namer() func(key string) string {
	names := map[string]string{}
	return func(key string) string {
		if _, known := names[key]; !known {
			names[key] = q.shortName(key)
		}
		return names[key]
	}
}

func (q *View) shortName(key string) string {
	e, ok := q.Entity(key)
	if !ok {
		return key
	}
	file, fragment, scoped := kb.SplitKey(key)
	var spellings []string
	switch {
	case scoped && fragment == "":
		spellings = []string{q.shortPath(file), file}
	case e.Type == kb.Test || e.Type == kb.Section:
		spellings = []string{q.ifUnique(&e, `"`+e.Name+`"`), q.shortPath(file) + "#" + fragment}
	case scoped:
		spellings = []string{q.ifUnique(&e, fragment), q.shortPath(file) + "#" + fragment}
	default:
		spellings = []string{q.ifUnique(&e, e.Name)}
	}
	for _, spelling := range spellings {
		if spelling == "" {
			continue
		}
		if t, err := q.Lookup(spelling); err == nil && t.ID == e.ID {
			return spelling
		}
	}
	return key
}

// ifUnique returns a spelling unless a namesake could be meant by it too. A look-up would list all of those.
func (q *View) ifUnique(e *db.Entity, spelling string) string {
	isRival := func(other db.Entity) bool {
		return other.ID != e.ID && other.Name == e.Name && !other.Deleted && q.IsIncidental(&other) == q.IsIncidental(e) &&
			(!e.IsMember() || strings.HasSuffix(other.Key, spelling))
	}
	if slices.ContainsFunc(q.EntitiesNamed(e.Name), isRival) {
		return ""
	}
	return spelling
}
