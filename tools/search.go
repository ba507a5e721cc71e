package tools

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var searchTool = reading(Tool{
	Name:        "search",
	Description: "Find symbols, files, tests and packages by name or by words in them. Gives the keys that the other tools take.",
	minimal:     true,
	Params: []Param{
		{Name: "query", Type: "string", Required: true},
		limitParam, offsetParam,
		{Name: "filters", Type: "object", Fields: []Param{
			entityTypeParam, factTypeParam, {Name: "packageName", Type: "string"}, {Name: "includeDeleted", Type: "boolean"}, workspaceParam,
		}},
		{Name: "mode", Type: "string", Enum: []string{"lexical", "vector", "hybrid"}},
	},
}, search)

const (
	maxQueryWords   = 32
	factsPerMatch   = 2
	factBytesInList = 160
)

type searchArgs struct {
	paging
	Query, Mode string
	Filters     struct {
		EntityType     kb.EntityType
		FactType       kb.FactType
		PackageName    string
		IncludeDeleted bool
	}
}

type searchReply struct {
	Matches      []match `json:"matches"`
	TotalMatches int     `json:"totalMatches"`
	NextOffset   int     `json:"nextOffset,omitempty"`
	Note         string  `json:"note,omitempty"`
}

type match struct {
	Entity entityRef   `json:"entity"`
	Facts  []briefFact `json:"facts"`
	Score  float64     `json:"score"`
	Stale  bool        `json:"stale"`
}

type briefFact struct {
	FactKey     string      `json:"factKey"`
	FactType    kb.FactType `json:"factType"`
	PayloadText string      `json:"payloadText"`
}

func search(q *query, args searchArgs) (any, error) {
	var reply searchReply
	var notes []string
	defaults := q.engine.Config().Search
	switch cmp.Or(args.Mode, defaults.DefaultMode) {
	case "vector":
		return nil, problemf(reasonArguments, `this index holds no vectors, so mode "vector" cannot answer; pass mode "lexical"`)
	case "hybrid":
		notes = append(notes, "This index holds no vectors, so the search was lexical.")
	}
	s, err := q.newSearch(args, cmp.Or(args.Limit, defaults.DefaultLimit))
	if err != nil {
		return nil, err
	}
	hits, total := q.Search(s)
	if total == 0 && len(s.Words) > 0 {
		s.Prefix = true
		hits, total = q.Search(s)
	}
	if total == 0 && len(s.Words) > 1 {
		s.Prefix, s.Any = false, true
		if hits, total = q.Search(s); total > 0 {
			notes = append(notes, "Nothing has every word; these have some.")
		}
	}
	reply.Note = strings.Join(notes, " ")
	matches, kept, next := page(paging{Limit: args.Limit}, args.budget(reply), len(hits), func(i int) (match, bool) {
		e := q.entity(hits[i].Entity)
		ref := q.ref(e)
		return match{ref, q.matchingFacts(e, args.Filters.FactType, s.Words), math.Round(hits[i].Score*100) / 100, ref.Stale}, !q.gone(e)
	})
	reply.Matches, reply.TotalMatches = matches, total-(len(hits)-kept)
	if end := args.Offset + cmp.Or(next, len(hits)); end < total {
		reply.NextOffset = end
	}
	return reply, nil
}

func (q *query) newSearch(args searchArgs, limit int) (db.Search, error) {
	words := text.Words(args.Query)
	slices.Sort(words)
	if words = slices.Compact(words); len(words) > maxQueryWords {
		return db.Search{}, problemf(reasonArguments, "the query has %d different words; give at most %d", len(words), maxQueryWords)
	}
	s := db.Search{
		Words: words, Name: strings.TrimSpace(args.Query), Offset: args.Offset, Limit: limit,
		EntityType: args.Filters.EntityType, FactType: args.Filters.FactType, IncludeDeleted: args.Filters.IncludeDeleted,
	}
	if name := strings.TrimPrefix(args.Filters.PackageName, "pkg:"); name != "" {
		pkg, ok := q.Entity(kb.PackageKey(name))
		if !ok {
			return s, q.unknown(kb.PackageKey(name), name)
		}
		s.Package = pkg.ID
	}
	return s, nil
}

// matchingFacts picks the few facts of an entity that have the most of the query's words.
func (q *query) matchingFacts(e *db.Entity, kind kb.FactType, words []string) []briefFact {
	facts := q.Facts(e.ID, kind)
	if kind == "" {
		facts = slices.DeleteFunc(facts, func(f db.Fact) bool { return f.Evidence })
	}
	shared := map[string]int{}
	for _, f := range facts {
		for _, word := range words {
			if strings.Contains(strings.ToLower(f.Text), word) {
				shared[f.Key]++
			}
		}
	}
	slices.SortStableFunc(facts, func(a, b db.Fact) int { return shared[b.Key] - shared[a.Key] })
	brief := []briefFact{}
	for _, f := range facts[:min(len(facts), factsPerMatch)] {
		brief = append(brief, briefFact{f.Key, f.Type, text.Clip(f.Text, factBytesInList)})
	}
	return brief
}
