// Package search finds entities by words and by vectors, and lines by their text.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/tools/references"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review"
	"github.com/bunner-kb/bunner-kb/tools/search/internal/rank"
)

var Tool = call.Reading(call.Tool{
	Name: "search",
	Description: "Find code, tests and docs by a name, a question, an error message, or a whole bug report or stack trace. " +
		"Modes exact and regex are grep.",
	Minimal: true,
	Params: []call.Param{
		QueryParam(true),
		call.LimitParam, call.OffsetParam,
		{Name: "filters", Type: "object", Fields: []call.Param{
			call.EntityTypeParam,
			call.FactTypeParam,
			{Name: "packageName", Type: "string"},
			{Name: "includeDeleted", Type: "boolean"},
			call.WorkspaceParam,
		}},
		{Name: "mode", Type: "string", Enum: []string{"lexical", "exact", "regex", "vector", "hybrid"}},
		{Name: "scope", Type: "string", Description: "A file or folder"},
	},
}, search)

// QueryParam returns the parameter of a tool that takes a query.
func QueryParam(required bool) call.Param {
	const longestReport = 64 << 10
	return call.Param{Name: "query", Type: "string", Required: required, Max: longestReport}
}

// NeedsVectors reports whether a mode compares vectors.
func NeedsVectors(mode string) bool { return mode == "vector" || mode == "hybrid" }

const (
	factsPerMatch   = 2
	factBytesInList = 160
)

type Args struct {
	call.Paging
	Query, Mode, Scope string
	// IsProse says that only the words of the query count, however long it is.
	IsProse bool `json:"-"`
	Filters struct {
		EntityType     kb.EntityType
		FactType       kb.FactType
		PackageName    string
		IncludeDeleted bool
	}
}

type Reply struct {
	Matches      []match `json:"matches"`
	TotalMatches int     `json:"totalMatches"`
	NextOffset   int     `json:"nextOffset,omitempty"`
	Note         string  `json:"note,omitempty"`
	// DidYouMean holds spellings near to words that nothing has.
	DidYouMean []string     `json:"didYouMean,omitempty"`
	NotIndexed *notIndexed  `json:"notIndexed,omitempty"`
	Vectors    *VectorState `json:"vectors,omitempty"`
	references.Gaps
	// The notes are those that have the query's words.
	review.OpenNotes

	// byLine says that each match is a line, not an entity.
	byLine bool
}

// notIndexed tells what a search without a match has not seen.
type notIndexed struct {
	Skipped int `json:"skipped"`
	Failed  int `json:"failed"`
	Partial int `json:"partial"`
	// Files are some of those, the ones whose paths have a word of the query first.
	Files []call.FileProblem `json:"files,omitempty"`
	Note  string             `json:"note"`
}

type match struct {
	Entity call.EntityRef `json:"entity"`
	// Line is the one that matched, in the entity's file. Text is missing for a data file.
	Line  int              `json:"line,omitempty"`
	Text  string           `json:"text,omitempty"`
	Facts []call.BriefFact `json:"facts"`
	Score float64          `json:"score"`
	Stale bool             `json:"stale"`
	Why   string           `json:"why"`
	// OpenNotes counts those that describe shows.
	OpenNotes int `json:"openNotes,omitempty"`
}

func search(q *call.View, args Args) (call.Answer, error) {
	if args.Mode == "exact" || args.Mode == "regex" {
		return searchLines(q, args)
	}
	found, err := Rank(q, args)
	if err != nil {
		return nil, err
	}
	reply := Reply{Note: found.Note, Vectors: found.vectors, Gaps: found.finder.Gaps()}
	if found.lexical != nil && !rank.IsReport(args.Query) &&
		(len(found.Hits) == 0 || len(found.lexical.Missing) > 0 && args.Offset == 0) {
		reply.DidYouMean = spellingsOf(q, args.Query, found.lexical.Missing)
	}
	notes := review.OpenBoard(q)
	if args.Offset == 0 {
		reply.OpenNotes = notes.Brief(call.ReplyBudget/5, notes.Saying(args.Query))
	}
	budget := args.Budget(reply)
	left := 0
	args.Limit = cmp.Or(args.Limit, q.Workspace.Config().Search.DefaultLimit)
	matchOf := func(i int) (match, bool) {
		e := q.EntityByID(found.Hits[i].Entity)
		if q.IsGone(e) {
			left++
			return match{}, false
		}
		m := match{
			Entity:    q.Ref(e),
			Facts:     matchingFacts(q, e, args.Filters.FactType, found.words),
			Score:     math.Round(found.Hits[i].Score*100) / 100,
			Why:       found.why(e.ID),
			OpenNotes: len(notes.On(e)),
		}
		m.Stale = m.Entity.Stale
		m.Line, m.Text = found.MatchedLine(e)
		return m, true
	}
	reply.Matches, reply.TotalMatches, reply.NextOffset = call.PageUnchecked(args.Paging, budget, len(found.Hits), matchOf)
	reply.TotalMatches -= left
	if reply.TotalMatches == 0 {
		reply.NotIndexed = whatIsNotIndexed(q, found.words)
	}
	return reply, nil
}

// spellingsOf returns the names near to a query, and the words of names near to those of its words that nothing has.
func spellingsOf(q *call.View, query string, missing []string) (near []string) {
	const most = 5
	if !strings.Contains(query, " ") {
		near = slices.DeleteFunc(q.NearNames(query), func(name string) bool { return name == query })
	}
	for _, word := range missing[:min(len(missing), most)] {
		if len(near) < most && len(word) > 3 {
			near = append(near, text.Nearest(word, q.WordsLike(word), 2)...)
		}
	}
	return slices.CompactFunc(near, strings.EqualFold)
}

func whatIsNotIndexed(q *call.View, words []string) *notIndexed {
	counts := q.FileCounts()
	unseen := &notIndexed{
		Skipped: counts.Skipped,
		Failed:  counts.Failed,
		Partial: counts.Partial,
		Note:    "Ignored files and excluded folders are not searched either.",
	}
	var named, others []call.FileProblem
	for _, f := range q.FilesUnder("") {
		lowered := strings.ToLower(f.Path)
		switch {
		case f.Status == kb.Indexed || f.Status == kb.Deleted:
		case slices.ContainsFunc(words, func(word string) bool { return len(word) > 2 && strings.Contains(lowered, word) }):
			named = append(named, call.FileProblem{File: f.Path, Status: f.Status, Reason: f.Reason})
		case f.Cause != kb.NoParser:
			others = append(others, call.FileProblem{File: f.Path, Status: f.Status, Reason: f.Reason})
		}
	}
	unseen.Files = call.First(call.ReplyBudget/8, append(named, others...))
	return unseen
}

// matchingFacts picks the few facts of an entity that have the most of the query's words.
func matchingFacts(q *call.View, e *db.Entity, kind kb.FactType, words []string) []call.BriefFact {
	facts := q.OwnFacts(e.ID)
	if kind != "" {
		facts = q.Facts(e.ID, kind)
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
	brief := []call.BriefFact{}
	for _, f := range facts[:min(len(facts), factsPerMatch)] {
		brief = append(
			brief,
			call.BriefFact{FactKey: f.Key, FactType: f.Type, PayloadText: text.Clip(f.Text, factBytesInList)},
		)
	}
	return brief
}
