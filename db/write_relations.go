package db

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Links is everything that linking one file gave.
type Links struct {
	Container  string
	Relations  []RelationDraft
	Sites      []SiteDraft
	Unresolved []UnresolvedDraft
}

// RelationDraft is a relation with its one fact of evidence.
type RelationDraft struct {
	Src, Dst string
	Type     kb.RelationType
	Strength kb.Strength
	Via      kb.Via
	Flags    RelationFlags
	FactKey  string
	// Verb is one word; the evidence reads Verb, a space, then Name.
	Verb, Name string
	Lines      []int
	// External, when set, holds the search words of Dst, a package from outside the workspace.
	External string
}

// UnresolvedDraft is a reference that leads nowhere, with every line where its user has it.
type UnresolvedDraft struct {
	Src, Name, Reason string
	Lines             []int
	Possible          bool
	Fault             kb.Fault
}

type relationKey struct {
	src, dst       int64
	kind, strength int
	via            string
}

type evidence struct {
	flags                RelationFlags
	factKey, text, lines string
}

type storedRelation struct {
	relationKey
	evidence
	id, fact, factFile   int64
	dstGone, dstExternal bool
}

func (t *Tx) storedRelations(where string, arg int64) []storedRelation {
	return collect(t.c, `SELECT r.src_entity_id, r.dst_entity_id, r.relation_type_id, r.strength_type_id, r.via,
			r.flags, f.fact_key, f.payload_text, f.lines, r.id, f.id, f.file_id, d.is_deleted, d.file_id IS NULL
		FROM entity s JOIN relation r ON r.src_entity_id = s.id LEFT JOIN entity d ON d.id = r.dst_entity_id
		LEFT JOIN relation_evidence v ON v.relation_id = r.id LEFT JOIN fact f ON f.id = v.fact_id WHERE `+where,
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
					flags:   RelationFlags(s.ColumnInt(5)),
					factKey: s.ColumnText(6),
					text:    s.ColumnText(7),
					lines:   s.ColumnText(8),
				},
				id:          s.ColumnInt64(9),
				fact:        s.ColumnInt64(10),
				factFile:    s.ColumnInt64(11),
				dstGone:     s.ColumnBool(12),
				dstExternal: s.ColumnBool(13),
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
	// Evidence is inserted last, because a new fact may take the key of one that goes.
	type freshEvidence struct {
		relation, src int64
		evidence
	}
	fresh := make([]freshEvidence, 0, max(0, len(links.Relations)-len(stored)))
	unresolved := links.Unresolved
	sites := links.Sites
	for i := range links.Relations {
		d := &links.Relations[i]
		src, dst := t.ref(d.Src), t.ref(d.Dst)
		switch {
		case !src.live || src.file != file: // a lower path declares the same entity, and owns its relations
			if d.Via != kb.ViaName {
				sites = append(sites, SiteDraft{Src: d.Src, Dst: d.Dst, Via: d.Via, Lines: d.Lines})
			}
			continue
		case !dst.live && d.External != "":
			dst.id = t.external(d.Dst, strings.TrimPrefix(d.Dst, "pkg:"), d.External)
		case !dst.live || (dst.file == 0 && d.External == ""):
			missing = append(missing, d.Dst)
			unresolved = append(
				unresolved,
				UnresolvedDraft{Src: d.Src, Name: d.Name, Lines: d.Lines, Reason: d.Dst + " is not indexed"},
			)
			continue
		}
		r := storedRelation{
			relationKey: relationKey{
				src:      src.id,
				dst:      dst.id,
				kind:     idOf(kb.RelationTypes, d.Type),
				strength: idOf(kb.Strengths, d.Strength),
				via:      string(d.Via),
			},
			evidence: evidence{flags: d.flags(), factKey: d.FactKey, text: d.Verb + " " + d.Name, lines: linesJSON(d.Lines)},
		}
		was := old[r.relationKey]
		delete(old, r.relationKey)
		if was == nil {
			r.id = t.insertRelation(r.relationKey, d.Lines[0], r.flags)
			t.Stats.RelationsCreated++
		} else {
			r.id = was.id
			if t.moveEvidence(was, r.evidence, file, d.Lines[0]) {
				continue
			}
		}
		fresh = append(fresh, freshEvidence{relation: r.id, src: r.src, evidence: r.evidence})
	}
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
	for _, r := range fresh {
		t.insertEvidence(r.relation, r.src, file, r.evidence)
	}
	t.putUnresolved(file, unresolved, ghosts)
	missing = append(missing, t.putSites(file, sites)...)
	delete(t.blank, file)
	return missing
}

func (t *Tx) insertRelation(key relationKey, line int, flags RelationFlags) int64 {
	t.next.relation++
	t.c.add(relationRows, t.next.relation, key.src, key.dst, key.kind, key.strength, key.via, line, int(flags))
	return t.next.relation
}

var dependencyFact = idOf(kb.FactTypes, kb.Dependency)

func (t *Tx) insertEvidence(relation, entity, file int64, e evidence) {
	t.next.fact++
	t.c.add(
		factRows,
		t.next.fact,
		entity,
		dependencyFact,
		e.factKey,
		e.text,
		orNull(""),
		orNull(""),
		idOrNull(file),
		e.lines,
	)
	t.c.add(evidenceRows, relation, t.next.fact)
}

// moveEvidence updates a relation that stays. It reports false when the fact had to go and a new one is needed.
func (t *Tx) moveEvidence(was *storedRelation, now evidence, file int64, line int) bool {
	if was.flags != now.flags || was.lines != now.lines {
		t.c.exec(`UPDATE OR FAIL relation SET line = ?, flags = ? WHERE id = ?`, line, int(now.flags), was.id)
	}
	if was.factKey != now.factKey {
		t.deleteEvidence(*was)
		return false
	}
	if was.text != now.text || was.lines != now.lines || was.factFile != file {
		t.c.exec(
			`UPDATE OR FAIL fact SET payload_text = ?, lines = ?, file_id = ? WHERE id = ?`,
			now.text,
			now.lines,
			file,
			was.fact,
		)
	}
	return true
}

func (t *Tx) deleteEvidence(r storedRelation) {
	t.c.exec(`DELETE FROM relation_evidence WHERE relation_id = ?`, r.id)
	t.c.exec(`DELETE FROM fact WHERE id = ?`, r.fact)
	if r.fact == 0 { // damage that verify_integrity reports: the fact may be left, and in the way of a new one
		t.c.exec(`DELETE FROM fact WHERE entity_id = ?1 AND content_hash IS NULL AND id NOT IN (
			SELECT v.fact_id FROM relation r JOIN relation_evidence v ON v.relation_id = r.id WHERE r.src_entity_id = ?1)`, r.src)
	}
}

func (t *Tx) deleteRelation(r storedRelation) {
	t.deleteEvidence(r)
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

func (r storedRelation) asGhost() ghost {
	_, name, _ := strings.Cut(r.text, " ")
	return ghost{src: r.src, dst: r.dst, name: name}
}

func (t *Tx) putUnresolved(file int64, all []UnresolvedDraft, ghosts []ghost) {
	t.c.each(`SELECT entity_id, ghost_id, name FROM unresolved WHERE file_id = ? AND ghost_id IS NOT NULL`, func(s row) {
		ghosts = append(ghosts, ghost{src: s.ColumnInt64(0), dst: s.ColumnInt64(1), name: s.ColumnText(2)})
	}, file)
	bySrc := map[int64][]ghost{}
	byName := map[string]int64{}
	for _, g := range ghosts {
		bySrc[g.src] = append(bySrc[g.src], g)
		byName[g.name] = g.dst
	}
	t.c.exec(`DELETE FROM unresolved WHERE file_id = ?`, file)
	for i, u := range all {
		if src := t.ref(u.Src); src.live && src.file == file {
			was := ghostOf(u, bySrc[src.id])
			if was == 0 && !u.Possible { // a new user of a name that the file still imports
				was = byName[u.Name]
			}
			t.c.exec(`INSERT INTO unresolved VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
				file, i, src.id, u.Name, linesJSON(u.Lines), u.Reason, u.Possible, orNull(u.Fault), idOrNull(was))
		}
	}
}

// ghostOf finds what a reference used to lead to. A chain such as api.load may now be reported
// by its first or its last name, where the edges were named by the whole.
func ghostOf(u UnresolvedDraft, ghosts []ghost) (dst int64) {
	for _, g := range ghosts {
		if g.name == u.Name {
			return g.dst
		}
		if strings.HasPrefix(g.name, u.Name+".") || strings.HasSuffix(g.name, "."+u.Name) ||
			strings.HasPrefix(u.Name, g.name+".") {
			dst = g.dst
		}
	}
	return dst
}
