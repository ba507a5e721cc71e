package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/parsers"
)

func isSiteOnly(e *parsers.Edge) bool { return e.SiteOnly || e.Src == e.Dst }

// mergeSites gathers the lines of the edges that give no relation. It leaves out those that a relation has too.
func mergeSites(all []parsers.Edge, relations []db.RelationDraft) (sites []db.SiteDraft) {
	var edges []*parsers.Edge
	for i := range all {
		if isSiteOnly(&all[i]) && !isEvidence(&all[i], relations) {
			edges = append(edges, &all[i])
		}
	}
	slices.SortFunc(edges, func(a, b *parsers.Edge) int { return cmp.Or(compareSites(a, b), a.Line-b.Line) })
	for i, e := range edges {
		if i == 0 || compareSites(edges[i-1], e) != 0 {
			sites = append(sites, db.SiteDraft{Src: e.Src, Dst: e.Dst, Via: e.Via, Lines: []int{e.Line}})
		} else if last := &sites[len(sites)-1]; e.Line != edges[i-1].Line {
			last.Lines = append(last.Lines, e.Line)
		}
	}
	return sites
}

func compareSites(a, b *parsers.Edge) int {
	return cmp.Or(strings.Compare(a.Src, b.Src), strings.Compare(a.Dst, b.Dst), cmp.Compare(a.Via, b.Via))
}

// isEvidence reports whether a relation has the ends, via and line of an edge. The relations are sorted by their ends.
func isEvidence(e *parsers.Edge, relations []db.RelationDraft) bool {
	first, _ := slices.BinarySearchFunc(relations, e, func(r db.RelationDraft, e *parsers.Edge) int {
		return cmp.Or(strings.Compare(r.Src, e.Src), strings.Compare(r.Dst, e.Dst))
	})
	for _, r := range relations[first:] {
		if r.Src != e.Src || r.Dst != e.Dst {
			break
		}
		if _, has := slices.BinarySearch(r.Lines, e.Line); has && r.Via == e.Via {
			return true
		}
	}
	return false
}
