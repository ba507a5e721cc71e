package db

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
)

// Links is everything that linking one file gave.
type Links struct {
	Container   string
	Relations   []RelationDraft
	Sites       []SiteDraft
	Unresolved  []UnresolvedDraft
	Routes      []route.Route
	EntryPoints []EntryPoint
}

// RelationDraft is a relation with its evidence.
type RelationDraft struct {
	Src, Dst string
	Type     kb.RelationType
	Strength kb.Strength
	Via      kb.Via
	Flags    RelationFlags
	// Name is the reference as written.
	Name string
	// Nth tells apart the relations of Src whose evidence would have the same key. It counts from 1.
	Nth   int
	Lines []int
	// External, when set, holds the search words of Dst, a package from outside the workspace.
	External string
}

// UnresolvedDraft is a reference that leads nowhere, with every line where its user has it.
type UnresolvedDraft struct {
	Src, Name, Reason string
	Lines             []int
	Possible, Missing bool
	Fault             kb.Fault
}

type relationKey struct {
	src, dst       int64
	kind, strength int
	via            string
}

// evidence is what may change of a relation that stays.
type evidence struct {
	flags RelationFlags
	line  int
	// severalLines is empty for one line, and nth is 0 for the first, as nearly all are. Both are then stored as NULL.
	severalLines string
	nth          int
	name         string
}

func (d *RelationDraft) evidence() evidence {
	e := evidence{flags: d.flags(), line: d.Lines[0], name: d.Name}
	if len(d.Lines) > 1 {
		e.severalLines = linesJSON(d.Lines)
	}
	if d.Nth > 1 {
		e.nth = d.Nth
	}
	return e
}

// written returns the name to store, which is none when the target has it. See keepWritten.
func (e evidence) written(targetName string) any {
	if e.name == targetName {
		return orNull("")
	}
	return e.name
}

type storedRelation struct {
	relationKey
	evidence
	id                   int64
	dstGone, dstExternal bool
}

func (t *Tx) storedRelations(where string, arg int64) []storedRelation {
	return collect(t.c, `SELECT r.src_entity_id, r.dst_entity_id, r.relation_type_id, r.strength_type_id, r.via,
			r.flags, r.line, r.several_lines, r.nth, coalesce(r.written, d.name), r.id, d.is_deleted, d.file_id IS NULL
		FROM entity s JOIN relation r ON r.src_entity_id = s.id LEFT JOIN entity d ON d.id = r.dst_entity_id WHERE `+where,
		func(s row) storedRelation {
			return storedRelation{
				relationKey: relationKey{
					src:      s.ColumnInt64(0),
					dst:      s.ColumnInt64(1),
					kind:     s.ColumnInt(2),
					strength: s.ColumnInt(3),
					via:      s.ColumnText(4),
				},
				evidence: evidence{
					flags:        RelationFlags(s.ColumnInt(5)),
					line:         s.ColumnInt(6),
					severalLines: s.ColumnText(7),
					nth:          s.ColumnInt(8),
					name:         s.ColumnText(9),
				},
				id:          s.ColumnInt64(10),
				dstGone:     s.ColumnBool(11),
				dstExternal: s.ColumnBool(12),
			}
		}, arg)
}

// PutLinks makes links the relations, sites and unresolved references of a file. A relation that stays keeps
// its id. One whose target is not live becomes unresolved. It returns the keys of the targets that were missing.
//
// @implements PROMISE-2
func (t *Tx) PutLinks(file int64, links Links) (missing []string) {
	t.Stats.FilesLinked++
	t.countFile()
	t.c.exec(`DELETE FROM unlinked WHERE file_id = ?`, file)
	var container int64
	if t.Declared(links.Container) {
		container = t.ref(links.Container).id
	}
	t.c.exec(
		`UPDATE entity SET parent_id = ?1 WHERE file_id = ?2 AND entity_type_id IN (?3, ?4) AND parent_id IS NOT ?1 AND NOT is_deleted`,
		idOrNull(container),
		file,
		idOf(kb.EntityTypes, kb.Module),
		idOf(kb.EntityTypes, kb.Document),
	)

	var stored []storedRelation
	if !t.blank[file] {
		stored = t.storedRelations(`s.file_id = ? AND NOT s.is_deleted`, file)
	}
	old := make(map[relationKey]*storedRelation, len(stored))
	for i := range stored {
		old[stored[i].relationKey] = &stored[i]
	}
	unresolved := links.Unresolved
	sites := links.Sites
	for i := range links.Relations {
		d := &links.Relations[i]
		src, dst := t.ref(d.Src), t.ref(d.Dst)
		switch {
		case !src.live || src.file != file: // a lower path declares the same entity, and owns its relations
			if d.Via != kb.ViaName && d.Via != kb.ViaLoad {
				sites = append(sites, SiteDraft{Src: d.Src, Dst: d.Dst, Via: d.Via, Lines: d.Lines})
			}
			continue
		case !dst.live && d.External != "":
			t.putExternal(d.Dst, strings.TrimPrefix(d.Dst, "pkg:"), d.External)
			dst = t.ref(d.Dst)
		case !dst.live || (dst.file == 0 && d.External == ""):
			missing = append(missing, d.Dst)
			unresolved = append(
				unresolved,
				UnresolvedDraft{Src: d.Src, Name: d.Name, Lines: d.Lines, Reason: d.Dst + " is not indexed"},
			)
			continue
		}
		key := relationKey{
			src:      src.id,
			dst:      dst.id,
			kind:     idOf(kb.RelationTypes, d.Type),
			strength: idOf(kb.Strengths, d.Strength),
			via:      string(d.Via),
		}
		was := old[key]
		delete(old, key)
		if now := d.evidence(); was == nil {
			t.insertRelation(key, now, dst.name)
			t.Stats.RelationsCreated++
		} else {
			t.updateRelation(was, now, dst.name)
		}
	}
	t.keepLost(file, stored, old, links.Relations)
	var ghosts []ghost
	for _, r := range stored {
		if old[r.relationKey] != nil {
			t.deleteRelation(r)
			if r.dstGone {
				ghosts = append(ghosts, r.asGhost())
			}
		}
	}
	for _, g := range t.former[file] {
		if len(unresolved) > 0 && !t.stored(g.dst).live {
			ghosts = append(ghosts, g)
		}
	}
	delete(t.former, file)
	t.putUnresolved(file, unresolved, ghosts)
	missing = append(missing, t.putSites(file, sites)...)
	t.putRoutes(file, links.Routes)
	t.putEntryPoints(file, links.EntryPoints)
	delete(t.blank, file)
	return missing
}

func (t *Tx) insertRelation(key relationKey, e evidence, targetName string) {
	t.next.relation++
	t.c.add(relationRows, t.next.relation, key.src, key.dst, key.kind, key.strength, key.via,
		e.line, int(e.flags), orNull(e.severalLines), e.written(targetName), idOrNull(e.nth))
}

func (t *Tx) updateRelation(was *storedRelation, now evidence, targetName string) {
	if now.line != was.line || now.severalLines != was.severalLines {
		t.c.exec(
			`UPDATE OR FAIL relation SET line = ?, several_lines = ? WHERE id = ?`,
			now.line,
			orNull(now.severalLines),
			was.id,
		)
	}
	if now.flags != was.flags || now.name != was.name || now.nth != was.nth { // naming flags rewrites an index
		t.c.exec(`UPDATE OR FAIL relation SET flags = ?, written = ?, nth = ? WHERE id = ?`,
			int(now.flags), now.written(targetName), idOrNull(now.nth), was.id)
	}
}

// keepWritten is called when an entity keeps its key and changes its name, as a heading with an anchor may.
// Its users are not linked again, so the relations that left the name to it must now hold the old one.
func (t *Tx) keepWritten(entity int64, oldName string) {
	t.c.exec(`UPDATE relation SET written = ? WHERE dst_entity_id = ? AND written IS NULL`, oldName, entity)
}

func (t *Tx) deleteRelation(r storedRelation) {
	t.c.exec(`DELETE FROM relation WHERE id = ?`, r.id)
	if r.kind != renamedTo {
		t.Stats.RelationsDeleted++
	}
	if r.dstExternal {
		t.unused[r.dst] = true
	}
}

// ghost is a reference, as written by its user, that led to an entity which is now deleted.
type ghost struct {
	src, dst int64
	name     string
}

func (r storedRelation) asGhost() ghost { return ghost{src: r.src, dst: r.dst, name: r.name} }

func (t *Tx) putUnresolved(file int64, all []UnresolvedDraft, ghosts []ghost) {
	missingSince := map[string]int64{}
	if !t.blank[file] {
		t.c.each(
			`SELECT entity_id, ghost_id, name, missing_run FROM unresolved WHERE file_id = ? AND coalesce(ghost_id, missing_run)`,
			func(s row) {
				if s.ColumnInt64(1) != 0 {
					ghosts = append(ghosts, ghost{src: s.ColumnInt64(0), dst: s.ColumnInt64(1), name: s.ColumnText(2)})
				}
				missingSince[s.ColumnText(2)] = max(missingSince[s.ColumnText(2)], s.ColumnInt64(3))
			},
			file,
		)
		t.c.exec(`DELETE FROM unresolved WHERE file_id = ?`, file)
	}
	index := newGhostIndex(ghosts)
	for i, u := range all {
		if src := t.ref(u.Src); src.live && src.file == file {
			was := index.target(src.id, u)
			doubt := idOf(kb.Doubts, u.Reason)
			if doubt != 0 {
				u.Reason = ""
			}
			var since int64
			if u.Missing {
				since = cmp.Or(missingSince[u.Name], t.run)
			}
			t.c.add(unresolvedRows, file, i, src.id, u.Name, linesJSON(u.Lines),
				idOrNull(doubt), orNull(u.Reason), u.Possible, orNull(u.Fault), idOrNull(was), idOrNull(since))
		}
	}
}

// ghostIndex finds what a reference used to lead to. A chain such as api.load may now be reported
// by its first or its last name, where the edges were named by the whole.
type ghostIndex struct {
	// whole has the targets by the name that was written, and parts by each beginning and end of that name.
	whole, parts map[userAndName]int64
	anyUser      map[string]int64
}

type userAndName struct {
	user int64
	name string
}

func newGhostIndex(ghosts []ghost) ghostIndex {
	x := ghostIndex{whole: map[userAndName]int64{}, parts: map[userAndName]int64{}, anyUser: map[string]int64{}}
	for _, g := range ghosts {
		key := userAndName{user: g.src, name: g.name}
		x.whole[key] = cmp.Or(x.whole[key], g.dst)
		x.anyUser[g.name] = g.dst
		for i, c := range g.name {
			if c == '.' {
				x.parts[userAndName{user: g.src, name: g.name[:i]}] = g.dst
				x.parts[userAndName{user: g.src, name: g.name[i+1:]}] = g.dst
			}
		}
	}
	return x
}

// target returns 0 for a reference that led nowhere before either.
func (x ghostIndex) target(user int64, u UnresolvedDraft) int64 {
	key := userAndName{user: user, name: u.Name}
	dst := cmp.Or(x.whole[key], x.parts[key])
	for dst == 0 && strings.Contains(key.name, ".") { // the chain is now longer than the name that was written
		key.name = key.name[:strings.LastIndexByte(key.name, '.')]
		dst = x.whole[key]
	}
	if dst == 0 && !u.Possible { // a new user of a name that the file still imports
		return x.anyUser[u.Name]
	}
	return dst
}
