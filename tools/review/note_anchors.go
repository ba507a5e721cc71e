package review

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

// anchor makes one on what a caller names, or on some words of that.
func (b *notebook) anchor(given, quote string) (notefiles.Anchor, error) {
	file, line, _ := call.SplitPlace(given)
	if _, _, isKey := kb.SplitKey(given); !isKey && strings.ContainsAny(file, "./") {
		if path, err := call.PathIn(b.Workspace, file); err != nil {
			return notefiles.Anchor{}, err
		} else if _, err := b.Files().Read(path); call.IsRefusal(err) && len(b.FilesUnder(path)) == 0 {
			return notefiles.Anchor{}, err
		}
	}
	t, err := b.FindLive(given)
	switch {
	case err != nil:
		return notefiles.Anchor{}, err
	case quote != "":
	case t.Type == kb.Section && (line == 0 || line == t.Line):
		return b.texts.Section(t.File, t.Line)
	case line > 0:
		quote = strings.TrimSpace(strings.Join(b.texts.Lines(notefiles.Place{File: t.File, Line: line, EndLine: line}), ""))
	}
	switch { // an empty line stands for what is around it
	case quote == "" && t.Type == kb.Section:
		return b.texts.Section(t.File, t.Line)
	case quote == "":
		return b.entityAnchor(t.Entity), nil
	}
	place := notefiles.Place{File: t.File, Line: line, EndLine: line}
	if places := b.placesOf(t.Entity); line == 0 && places != nil && !call.IsWholeFile(t.Entity) {
		place.Line, place.EndLine = places[0].Line, places[len(places)-1].EndLine
	}
	if t.File == "" {
		return notefiles.Anchor{}, workfile.Refusef("%s has no text in the workspace to quote", t.Key)
	}
	return b.texts.Quote(place, quote)
}

// textOf returns the first place of an entity, and a hash of the words in all of them but its own name.
func (b *notebook) textOf(e *db.Entity) (first notefiles.Place, hash string) {
	var words []string
	for i, p := range b.placesOf(e) {
		words = append(words, strings.Fields(strings.Join(b.texts.Lines(p), "\n"))...)
		if i == 0 {
			first = p
		}
	}
	if isNumbered(e.Key) && len(words) > 0 && listNumber().MatchString(words[0]) {
		words = words[1:]
	}
	return first, workfile.Hash([]byte(strings.Replace(strings.Join(words, " "), e.Name, "", 1)))
}

var listNumber = text.Pattern(`^\d+[.)]$`)

// isNumbered reports whether an entity's name passes to another when those of its file are renumbered.
func isNumbered(key string) bool {
	return strings.HasPrefix(key, "rule:") || strings.HasPrefix(key, "invariant:")
}

// byTextAlone returns the entity that has the text of an anchor on a numbered one, or else those that may be it.
// holder is the one that has its number now, if any.
func (b *notebook) byTextAlone(a *notefiles.Anchor, holder *db.Entity) (sure *db.Entity, rivals []*db.Entity) {
	_, elsewhere := b.namesakes(holder.Key, holder.Name, holder.File)
	same := b.renamings(a, holder)
	isLive := holder.ID != 0
	if _, hash := b.textOf(holder); isLive && (hash == a.TextHash || b.texts.IsUnchanged(a)) {
		if len(same) == a.Twins.Renamed || b.texts.IsUnchanged(a) {
			return holder, nil
		}
		return nil, append(same, holder)
	}
	twins := a.Twins.Renamed + a.Twins.InFile
	if len(same) == 0 {
		same, twins = b.withText(a.TextHash, elsewhere), twins+a.Twins.Elsewhere
	}
	if len(same) == 1 && twins == 0 {
		return same[0], nil
	}
	if isLive && len(same) == 0 {
		same = append(same, holder)
	}
	return nil, same
}

var repeatSuffix = text.Pattern(`~[0-9]+(/|$)`)

// unnumbered returns a key without the numbers that tell repeats apart, which change when another repeat comes or goes.
func unnumbered(key string) string { return repeatSuffix().ReplaceAllString(key, "$1") }

// namesakes returns the live entities that have the kind and the name of a key: those of one file, and the others.
func (b *notebook) namesakes(key, name, file string) (inFile, elsewhere []*db.Entity) {
	kind, _, _ := strings.Cut(key, ":")
	_, fragment, _ := kb.SplitKey(unnumbered(key))
	for _, e := range b.EntitiesNamed(name) {
		_, own, _ := kb.SplitKey(unnumbered(e.Key))
		switch {
		case e.Deleted || b.IsGone(&e) || own != fragment || !strings.HasPrefix(e.Key, kind+":"):
		case e.File == file:
			inFile = append(inFile, &e)
		default:
			elsewhere = append(elsewhere, &e)
		}
	}
	return inFile, elsewhere
}

func (b *notebook) withText(hash string, all []*db.Entity) []*db.Entity {
	return slices.DeleteFunc(slices.Clone(all), func(e *db.Entity) bool { _, own := b.textOf(e); return own != hash })
}

func (b *notebook) entityAnchor(e *db.Entity) notefiles.Anchor {
	place, hash := b.textOf(e)
	inFile, elsewhere := b.namesakes(e.Key, e.Name, e.File)
	a := notefiles.Anchor{
		Kind:       notefiles.OnEntity,
		Path:       e.File,
		EntityKey:  e.Key,
		EntityName: e.Name,
		TextHash:   hash,
		Line:       place.Line,
		EndLine:    place.EndLine,
		MatchState: notefiles.OK,
		Twins: notefiles.Twins{
			Similar:   max(0, len(inFile)-1),
			InFile:    max(0, len(b.withText(hash, inFile))-1),
			Elsewhere: len(b.withText(hash, elsewhere)),
		},
	}
	a.Twins.Renamed = len(b.renamings(&a, e))
	b.texts.Stamp(&a)
	return a
}

// renamings returns the entities that have an anchor's text under another name: beside an
// entity, or of a whole file, elsewhere.
func (b *notebook) renamings(a *notefiles.Anchor, e *db.Entity) (all []*db.Entity) {
	if call.IsWholeFile(e) {
		for _, file := range b.texts.Copies(a) {
			stored, _ := b.File(file)
			if other, ok := b.Outermost(stored); ok && !b.texts.Alike(file, e.File) {
				all = append(all, &other)
			}
		}
		return all
	}
	stored, _ := b.File(e.File)
	kind, _, _ := strings.Cut(e.Key, ":")
	for _, other := range b.EntitiesOfFile(stored.ID) {
		if !other.Deleted && other.Name != e.Name && strings.HasPrefix(other.Key, kind+":") {
			all = append(all, &other)
		}
	}
	return b.withText(a.TextHash, all)
}

// inHome returns the entity of an anchor on a whole file that has been renamed.
func (b *notebook) inHome(a *notefiles.Anchor) (db.Entity, bool) {
	home := b.texts.Home(a)
	switch a.EntityKey {
	case kb.ModuleKey(a.Path):
		return b.Entity(kb.ModuleKey(home))
	case kb.DocumentKey(a.Path, ""):
		return b.Entity(kb.DocumentKey(home, ""))
	}
	return db.Entity{}, false
}

// findEntity takes a key for the same entity unless its name is repeated in its file.
// A repeat, or one that has moved, is known by its text.
func (b *notebook) findEntity(a *notefiles.Anchor) (match notefiles.Match, key string) {
	sure := func(e *db.Entity) (notefiles.Match, string) {
		place, _ := b.textOf(e)
		if place.File == "" && b.IsStale(e.File) {
			return notefiles.Doubt(), ""
		}
		return notefiles.Match{State: notefiles.OK, Place: place}, e.Key
	}
	e, known := b.Entity(a.EntityKey)
	if now, renamed := b.RenamedTo(e.ID); known && renamed {
		e = now
	}
	if now, ok := b.inHome(a); ok {
		e, known = now, true
	}
	live := known && !e.Deleted && !b.IsGone(&e)
	if !live {
		e = db.Entity{Key: a.EntityKey, Name: a.EntityName, File: a.Path}
	}
	if isNumbered(a.EntityKey) {
		found, rivals := b.byTextAlone(a, &e)
		if found != nil {
			return sure(found)
		}
		return doubtAmong(rivals), ""
	}
	rivals, elsewhere := b.namesakes(e.Key, e.Name, e.File)
	twins := a.Twins.InFile
	// Its text under another name may be itself, and what has its name a newcomer.
	var renamed []*db.Entity
	if _, hash := b.textOf(&e); hash != a.TextHash {
		renamed = b.renamings(a, &e)
		if len(renamed) <= a.Twins.Renamed {
			renamed = nil
		}
	}
	if live && len(rivals) <= 1 && a.Twins.Similar == 0 && renamed == nil {
		return sure(&e)
	} else if rivals == nil {
		rivals = elsewhere
		twins = twins + a.Twins.Elsewhere
	}
	if same := b.withText(a.TextHash, rivals); len(same) == 1 && twins == 0 && renamed == nil {
		return sure(same[0])
	}
	return doubtAmong(slices.Concat(rivals, renamed)), ""
}

func doubtAmong(rivals []*db.Entity) notefiles.Match {
	var candidates []notefiles.Place
	for _, rival := range rivals {
		candidates = append(candidates, notefiles.Place{File: rival.File, Line: rival.Line})
	}
	return notefiles.Doubt(candidates...)
}

// refreshed returns a note's anchor as it would be made now, or as it is with the state that it has now.
func (b *notebook) refreshed(n placed) notefiles.Anchor {
	if e, ok := b.Entity(n.key); ok {
		return b.entityAnchor(&e)
	}
	return b.texts.Refresh(n.Anchor, n.Match)
}
