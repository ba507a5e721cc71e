package call

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
)

const (
	maxNearMisses    = 5
	candidatesBudget = 5000
)

// Target is the entity that a caller's words name.
type Target struct {
	*db.Entity
	renamedFrom string
	// Was is the tombstone that the caller named, when that was renamed.
	Was *db.Entity
}

func (q *View) TargetRef(t Target) EntityRef {
	ref := q.Ref(t.Entity)
	ref.RenamedFrom = t.renamedFrom
	return ref
}

// FindLive is find for the tools that have nothing to say about a tombstone.
func (q *View) FindLive(given string) (Target, error) {
	t, err := q.Lookup(given)
	if err == nil && t.Deleted {
		err = Problemf(
			ReasonDeleted,
			"%s was deleted at %s; describe shows what it was, and impact_analysis what still refers to it",
			t.Key,
			t.UpdatedAt,
		)
	}
	return t, err
}

// Lookup returns the one entity that a key, a path, a path:line or a name stands for. It may be a tombstone.
func (q *View) Lookup(given string) (Target, error) {
	given = kb.NormalPath(strings.TrimSpace(given))
	e, ok := q.Entity(given)
	if !ok {
		var err error
		if e, err = q.interpret(given); err != nil {
			return Target{}, err
		}
	}
	t := Target{Entity: &e}
	if now, renamed := q.RenamedTo(e.ID); renamed {
		t = Target{Entity: &now, renamedFrom: e.Key, Was: &e}
	} else if _, _, scoped := kb.SplitKey(given); scoped && e.Key != given {
		t.renamedFrom = given
	}
	if q.IsGone(t.Entity) {
		return t, Problemf(ReasonDeleted, "%s was in %s, which has just been deleted", t.Key, t.File)
	}
	return t, nil
}

func (q *View) interpret(given string) (db.Entity, error) {
	prefix, rest, hasPrefix := strings.Cut(given, ":")
	file, fragment, scoped := kb.SplitKey(given)
	if hasPrefix && slices.Contains(kb.KeyPrefixes, prefix) {
		if e, ok := q.byID(prefix, rest); ok {
			return e, nil
		}
		if e, ok := q.EntityByAlias(given); ok {
			return e, nil
		}
		if scoped {
			return db.Entity{}, q.MissingInFile(given, file, fragment)
		}
		return db.Entity{}, q.Unknown(given, rest)
	}
	if len(given) > 2 && strings.HasPrefix(given, `"`) && strings.HasSuffix(given, `"`) {
		if titled := q.byTitle(given[1 : len(given)-1]); len(titled) > 0 {
			return q.TheOne(given, titled)
		}
	}
	if routeName().MatchString(given) {
		if handlers := q.byRoute(given); len(handlers) > 0 {
			return q.TheOne(given, handlers)
		}
	}
	if _, change, ok := strings.Cut(given, "openspec/changes/"); ok { // the folder of a change stands for it
		if e, ok := q.Entity(kb.ChangeKey(strings.TrimSuffix(change, "/"))); ok && !e.Deleted {
			return e, nil
		}
	}
	if strings.ContainsAny(given, "/~") {
		if e, ok := q.byID("rule", given); ok {
			return e, nil
		}
	}
	if e, ok, err := q.byPath(given); ok || err != nil {
		return e, err
	}
	e, err := q.byName(given)
	// A field that stands for the column gives way to it, since the column's users include the field's.
	isSymbol := e.Type == kb.Symbol && !slices.ContainsFunc(q.Outgoing(e.ID), isMapping)
	column, isColumn := q.byID("column", given)
	if isColumn && (err != nil || column.Key == "column:"+given && !isSymbol) {
		return column, nil //nolint:nilerr // the name is no symbol's, but a column's
	}
	return e, err
}

var revision = text.Pattern(`^(.+~.+)~[0-9]+$`)

// WithoutRevision returns the ID of an OpenFastTrace item as its key has it, and any other as it is.
func WithoutRevision(id string) string { return revision().ReplaceAllString(id, "$1") }

// byID finds a rule by SPEC/ID or, if no other has it, by its ID alone.
func (q *View) byID(prefix, id string) (db.Entity, bool) {
	if prefix == "table" || prefix == "column" {
		return q.Entity(prefix + ":" + strings.ToLower(id))
	}
	if prefix != "rule" {
		return db.Entity{}, false
	}
	id = WithoutRevision(id)
	if e, ok := q.Entity("rule:" + id); ok {
		return e, true
	}
	rules := slices.DeleteFunc(
		q.EntitiesNamed(id),
		func(e db.Entity) bool { return e.Type != kb.Rule || e.Deleted || e.Name != id },
	)
	if len(rules) != 1 {
		return db.Entity{}, false
	}
	return rules[0], true
}

// SplitPlace takes apart "path", "path:line", "path:line:column" and "path#name".
func SplitPlace(given string) (file string, line int, name string) {
	file = given
	for range 2 {
		if i := strings.LastIndexByte(file, ':'); i > 0 {
			if n, err := strconv.Atoi(file[i+1:]); err == nil && n > 0 {
				file, line = file[:i], n
			}
		}
	}
	if line == 0 {
		file, name, _ = strings.Cut(file, "#")
	}
	return file, line, name
}

// byPath reports false, with no error, when the words name no file and may still be a name.
func (q *View) byPath(given string) (db.Entity, bool, error) {
	file := given
	line := 0
	name := ""
	if _, ok := q.File(given); !ok {
		file, line, name = SplitPlace(given)
	}
	file, inside := q.Workspace.Relative(file)
	if !inside {
		return db.Entity{}, false, Problemf(ReasonExcluded, "%s is outside the workspace %s", given, q.Workspace.Root())
	}
	if name != "" || line > 0 {
		file = q.wholePath(file)
	}
	if name != "" {
		e, ok := q.inFile(file, name)
		if _, known := q.File(file); ok || !known {
			return e, ok, nil
		}
		return e, false, q.MissingInFile(given, file, name)
	}
	stored, _ := q.File(file)
	if line > 0 {
		if e, ok := q.EntityAt(stored.ID, line); ok {
			return e, true, nil
		}
	}
	if e, ok := q.Outermost(stored); ok && line > 0 && !e.Deleted {
		return e, false, Problemf(
			ReasonUnknown,
			"%s had no line %d when it was last indexed; leave the line out to ask about the whole file",
			file,
			line,
		)
	} else if ok {
		return e, true, nil
	}
	if len(q.EntitiesNamed(given)) > 0 {
		return db.Entity{}, false, nil
	}
	if e, ok := q.PackageIn(file); ok {
		return e, true, nil
	}
	if q.Absence(file).Standing != sync.Missing {
		return db.Entity{}, false, q.MissingInFile(given, file, "")
	}
	return db.Entity{}, false, nil
}

// wholePath returns the path of the only file that ends as given, and else what was given.
func (q *View) wholePath(end string) string {
	if _, known := q.File(end); known {
		return end
	}
	if files := q.FilesEndingIn(end); len(files) == 1 {
		return files[0]
	}
	return end
}

func (q *View) inFile(file, fragment string) (db.Entity, bool) {
	for _, prefix := range []string{"symbol", "doc", "test"} {
		if e, ok := q.Entity(kb.PathKey(prefix, file) + "#" + fragment); ok {
			return e, true
		}
	}
	return db.Entity{}, false
}

// byTitle returns the tests and the sections with a title.
func (q *View) byTitle(title string) []db.Entity {
	return slices.DeleteFunc(q.EntitiesNamed(title), func(e db.Entity) bool {
		return e.Name != title || e.Deleted || (e.Type != kb.Test && e.Type != kb.Section)
	})
}

// lastName returns the last part of "Container.get", "suite/case" or "src/a.ts".
func lastName(s string) string { return s[strings.LastIndexAny(s, "./")+1:] }

func (q *View) byName(given string) (db.Entity, error) {
	matches := slices.DeleteFunc(q.EntitiesNamed(given), func(e db.Entity) bool { return e.Name != given })
	for _, name := range []string{lastName(given), path.Base(given)} {
		if len(matches) == 0 && name != given {
			matches = slices.DeleteFunc(q.EntitiesNamed(name), func(e db.Entity) bool {
				return !strings.HasSuffix(e.Key, "#"+given) && !strings.HasSuffix(e.Key, "."+given) &&
					!strings.HasSuffix(e.Key, "/"+given)
			})
		}
	}
	if len(matches) == 0 {
		matches = slices.DeleteFunc(
			q.EntitiesNamed(lastName(given)),
			func(e db.Entity) bool { return !hasQualifiedName(&e, given) },
		)
	}
	// Each of these counts only when nothing else has the name.
	for _, lesser := range []func(db.Entity) bool{
		func(e db.Entity) bool { return q.IsIncidental(&e) },
		func(e db.Entity) bool { return e.Deleted || q.IsGone(&e) },
		func(e db.Entity) bool { return e.Type == kb.Test || e.Type == kb.Section },
		func(e db.Entity) bool { return e.Type == kb.Column },
	} {
		if rest := slices.DeleteFunc(slices.Clone(matches), lesser); len(rest) > 0 {
			matches = rest
		}
	}
	if len(matches) == 1 {
		if file := q.OtherMeaning(given, matches); file != "" {
			return db.Entity{}, q.notOnlyInTests(given, file, matches[0])
		}
	}
	return q.TheOne(given, matches)
}

// hasQualifiedName reports whether a name is a symbol's after its folder or its file, as Go and
// Python write it: "cart.Cart.total".
func hasQualifiedName(e *db.Entity, given string) bool {
	file, name, _ := kb.SplitKey(e.Key)
	qualifier, ok := strings.CutSuffix(given, "."+name)
	end := "/" + strings.ReplaceAll(qualifier, ".", "/")
	return ok && e.Type == kb.Symbol &&
		(strings.HasSuffix("/"+path.Dir(file), end) || strings.HasSuffix("/"+strings.TrimSuffix(file, path.Ext(file)), end))
}

// TheOne returns the only one of some matches, or else an error that lists them.
func (q *View) TheOne(given string, matches []db.Entity) (db.Entity, error) {
	switch len(matches) {
	case 0:
		return db.Entity{}, q.Unknown(given, given)
	case 1:
		return matches[0], nil
	}
	slices.SortStableFunc(matches, func(a, b db.Entity) int { return Before(!a.IsMember(), !b.IsMember()) })
	p := Problemf(ReasonAmbiguous, "%d entities are called %q; ask again with the key of one", len(matches), given)
	p.Matches = matches
	p.Candidates, p.TotalCandidates, _ = Page(
		Paging{},
		candidatesBudget,
		len(matches),
		func(i int) (EntityRef, bool) { return q.Ref(&matches[i]), true },
	)
	if len(p.Candidates) < len(matches) {
		p.Message += "; search lists them all"
	}
	if hint := q.AlsoAFolder(given); hint != "" {
		p.Message += ". " + hint
	}
	return db.Entity{}, p
}

// AlsoAFolder returns a hint if a word that was taken for a name is a folder too.
func (q *View) AlsoAFolder(given string) string {
	if given == "" || strings.ContainsAny(given, "./:") || len(q.IndexedUnder(given)) == 0 {
		return ""
	}
	return "For the folder of that name, describe " + given + "/"
}

func isMapping(r db.Relation) bool { return r.Via == kb.ViaMaps }
