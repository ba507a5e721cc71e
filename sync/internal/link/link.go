// Package link resolves the references of a file into relations, and records the questions that they rest on.
package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/sync/internal/extract"
)

const maxNameBytes = 200

// Linked is the result of linking one file.
type Linked struct {
	File  db.File
	links db.Links
	// explained has the offsets of the words whose meaning is known.
	explained word.Offsets
	asked     []Question
	Err       error
}

// Job is a file to link.
type Job struct {
	file       db.File
	references []byte
	isPacked   bool
}

// JobOf is called on the goroutine that writes. It lets go of the references that were kept.
func (w *World) JobOf(file db.File) Job {
	if references, ok := w.freshReferences[file.Path]; ok {
		delete(w.freshReferences, file.Path)
		return Job{file: file, references: references}
	}
	return Job{file: file, references: WithTx(w, func(tx *db.Tx) []byte { return tx.References(file.ID) }), isPacked: true}
}

// File runs the resolvers of a file's languages. It writes nothing, so files are linked in parallel.
func File(registry *parsers.Registry, w *World, job Job) Linked {
	file, references := job.file, job.references
	if job.isPacked {
		references = extract.Unpack(references)
	}
	h := &host{world: w}
	var out parsers.Links
	var err error
	byLanguage := extract.DecodeEntries(references)
	for _, language := range slices.Sorted(maps.Keys(byLanguage)) {
		if err = registry.Link(language, file.Path, byLanguage[language], h, &out); err != nil {
			out = parsers.Links{
				Unresolved: []parsers.Unresolved{
					{Src: kb.ModuleKey(file.Path), Name: file.Path, Line: 1, Reason: "linking failed: " + err.Error()},
				},
			}
			break
		}
	}
	if out.Container != "" {
		h.asked = append(h.asked, Ask(AskEntity, out.Container, ""))
	}
	scope := registry.ScopeOfRoutes(file.Path)
	linkRequests(h, file.Path, registry.Role(file.Path, "")&kb.InTest != 0 || scope == file.Path, &out)
	links := db.Links{
		Container:   out.Container,
		Routes:      placeRoutes(out.Routes, file.Path, scope),
		EntryPoints: mergeEntryPoints(out.EntryPoints),
		Relations:   mergeEdges(out.Edges),
		Unresolved:  mergeUnresolved(out.Unresolved),
	}
	links.Sites = mergeSites(out.Edges, links.Relations)
	return Linked{File: file, links: links, explained: word.NewOffsets(out.Explained), asked: distinct(h.asked), Err: err}
}

func compareRelations(a, b *parsers.Edge) int {
	if c := strings.Compare(a.Src, b.Src); c != 0 {
		return c
	}
	if c := strings.Compare(a.Dst, b.Dst); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Strength, b.Strength), cmp.Compare(a.Via, b.Via))
}

// mergeEdges makes one relation of all its occurrences, in an order that depends on nothing else.
func mergeEdges(all []parsers.Edge) []db.RelationDraft {
	edges := make([]*parsers.Edge, 0, len(all))
	for i := range all {
		if !isSiteOnly(&all[i]) {
			edges = append(edges, &all[i])
		}
	}
	slices.SortFunc(edges, func(a, b *parsers.Edge) int {
		if c := compareRelations(a, b); c != 0 {
			return c
		}
		return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name))
	})
	count := min(len(edges), 1)
	for i := 1; i < len(edges); i++ {
		if compareRelations(edges[i-1], edges[i]) != 0 {
			count++
		}
	}
	relations := make([]db.RelationDraft, 0, count)
	factKeys := map[factKey]int{}
	for len(edges) > 0 {
		n := 1
		for n < len(edges) && compareRelations(edges[0], edges[n]) == 0 {
			n++
		}
		if len(relations) == 0 || relations[len(relations)-1].Src != edges[0].Src {
			factKeys = map[factKey]int{} // clear would cost each source the size of the largest
		}
		r := mergeOccurrences(edges[:n])
		key := factKeyOf(&r)
		factKeys[key]++
		r.Nth = factKeys[key]
		relations = append(relations, r)
		edges = edges[n:]
	}
	return relations
}

// factKey is what the key of a relation's evidence is made of, in the view evidence_fact.
type factKey struct {
	via  kb.Via
	name string
}

func factKeyOf(r *db.RelationDraft) factKey {
	if r.Via == kb.ViaImport || r.Via == kb.ViaManifest {
		return factKey{name: r.Name}
	}
	return factKey{via: r.Via, name: r.Name}
}

func mergeOccurrences(edges []*parsers.Edge) db.RelationDraft {
	first := edges[0]
	r := db.RelationDraft{
		Src: first.Src, Dst: first.Dst, Type: first.Type, Strength: first.Strength, Via: first.Via,
		Name: text.Clip(first.Name, maxNameBytes),
	}
	typeOnly := true
	dynamic := true
	sideEffect := false
	external := false
	for _, e := range edges {
		if len(r.Lines) == 0 || r.Lines[len(r.Lines)-1] != e.Line {
			r.Lines = append(r.Lines, e.Line)
		}
		typeOnly = typeOnly && e.TypeOnly
		dynamic = dynamic && (e.Dynamic || e.TypeOnly)
		sideEffect = sideEffect || e.SideEffect
		external = external || e.External
	}
	switch {
	case slices.ContainsFunc(edges, func(e *parsers.Edge) bool { return e.Outdated }):
		r.Flags = db.Outdated
	case slices.ContainsFunc(edges, func(e *parsers.Edge) bool { return e.Pinned }):
		r.Flags = db.Pinned
	case typeOnly && r.Via != kb.ViaType && r.Via != kb.ViaImplements: // those two say it already
		r.Flags = db.TypeOnly
	case typeOnly:
	case dynamic && sideEffect:
		r.Flags = db.Dynamic | db.SideEffect
	case dynamic:
		r.Flags = db.Dynamic
	case sideEffect:
		r.Flags = db.SideEffect
	}
	if external {
		r.External = strings.Join(text.Words(strings.TrimPrefix(r.Dst, "pkg:")), " ") + " "
	}
	return r
}

func mergeUnresolved(all []parsers.Unresolved) []db.UnresolvedDraft {
	slices.SortFunc(all, func(a, b parsers.Unresolved) int {
		return cmp.Or(
			strings.Compare(a.Src, b.Src),
			strings.Compare(a.Name, b.Name),
			strings.Compare(a.Reason, b.Reason),
			a.Line-b.Line,
		)
	})
	var merged []db.UnresolvedDraft
	for i, u := range all {
		if i == 0 || u.Src != all[i-1].Src || u.Name != all[i-1].Name || u.Reason != all[i-1].Reason {
			merged = append(
				merged,
				db.UnresolvedDraft{
					Src:      u.Src,
					Name:     text.Clip(u.Name, maxNameBytes),
					Reason:   u.Reason,
					Possible: u.Possible,
					Missing:  u.Missing,
					Fault:    u.Fault,
					Lines:    []int{u.Line},
				},
			)
		} else if last := &merged[len(merged)-1]; u.Line != all[i-1].Line {
			last.Lines = append(last.Lines, u.Line)
		}
	}
	return merged
}
