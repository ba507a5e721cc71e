package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/references"
	"github.com/bunner-kb/bunner-kb/tools/search/internal/rank"
)

// Ranking is the answer to a query in any mode that finds entities.
type Ranking struct {
	Hits []rank.Hit
	Note string

	q      *call.View
	finder *references.Finder
	quotes *references.Quoter
	// lexical is nil in mode vector.
	lexical *rank.Result
	near    map[int64]bool
	vectors *VectorState
	// words are those of the query that tell most.
	words []string
	// spots holds, by entity, a line that has the query's message or its phrase.
	spots map[int64]spot
}

// Rank orders the entities for a query.
func Rank(q *call.View, args Args) (*Ranking, error) {
	finder, err := references.NewFinderIn(q, args.Scope)
	if err != nil {
		return nil, err
	}
	found := &Ranking{
		q:      q,
		finder: finder,
		quotes: finder.Quoter(),
		words:  text.Words(args.Query),
		spots:  map[int64]spot{},
	}
	query := rank.Query{Text: args.Query, Has: textFinder(q)}
	if query.Accept, err = filterOf(q, args, finder); err != nil {
		return nil, err
	}
	mode := cmp.Or(args.Mode, q.Workspace.Config().Search.DefaultMode)
	if mode != "vector" {
		if !args.IsProse {
			found.readLiterally(&query)
		}
		found.rankByWords(query)
	}
	if mode == "lexical" {
		return found, nil
	}
	return found, found.addVectors(query, mode)
}

// readLiterally finds what a person may have pasted or quoted.
func (r *Ranking) readLiterally(query *rank.Query) {
	query.IsReport = rank.IsReport(query.Text)
	query.Messages = map[int64]float64{}
	for _, message := range rank.MessagesIn(query.Text) {
		for _, found := range formatStringsOf(r.q, r.finder, message) {
			if id := r.finder.Around(found.Place); id != 0 && found.likeness > query.Messages[id] {
				query.Messages[id] = found.likeness
				r.spots[id] = found.spot
			}
		}
	}
	r.requirePhrases(query)
}

func (r *Ranking) rankByWords(query rank.Query) {
	r.lexical = rank.Search(r.q.Reader, query)
	r.Hits = r.lexical.Hits
	if query.IsReport {
		r.words = r.lexical.Words()
	} else if r.lexical.Partial && len(r.Hits) > 0 && len(r.spots) == 0 {
		r.Note = cmp.Or(r.Note, "Nothing has every word; these have some.")
	}
}

var quotedPhrase = text.Pattern(`(?:^|\s)"([^"]+)"`)

// requirePhrases narrows a query to the entities that have each of its quoted phrases, in any letter case.
// The quotes in a message that has been found are part of its text.
func (r *Ranking) requirePhrases(query *rank.Query) {
	phrases := quotedPhrase().FindAllStringSubmatch(query.Text, -1)
	if len(phrases) == 0 || query.IsReport || !r.q.Texts().HasTree() {
		return
	}
	var having map[int64]spot
	for _, phrase := range phrases {
		next := map[int64]spot{}
		for _, found := range slices.Backward(linesWith(r.finder, phrasePattern(phrase[1]))) {
			id := r.finder.Around(found.Place)
			if _, ok := having[id]; id != 0 && (ok || having == nil) {
				next[id] = found
			}
		}
		having = next
	}
	if len(having) == 0 {
		if len(r.spots) == 0 {
			r.Note = "No entity has the quoted text, so its words were sought; mode exact also reads files that have no entities."
		}
		return
	}
	query.Only = map[int64]bool{}
	for id, found := range having {
		query.Only[id] = true
		r.spots[id] = cmp.Or(r.spots[id], found)
	}
}

func (r *Ranking) addVectors(query rank.Query, mode string) error {
	if err := r.q.Workspace.Embeddings().Check(); err != nil {
		return call.Problemf(call.ReasonArguments, "%v", err)
	}
	query.Text = text.Clip(query.Text, call.MaxStringBytes) // no model takes a whole report
	near, err := nearestTo(r.q, query)
	r.vectors = StateOfVectors(r.q)
	switch {
	case err != nil && mode == "vector":
		return fmt.Errorf(`%w; mode "lexical" works without it`, err)
	case err != nil:
		r.Note = "The search was lexical, because " + err.Error()
		return nil //nolint:nilerr // the note reports it
	case r.vectors.Embedded+r.vectors.Refused < r.vectors.Total:
		r.Note = "Not every entity has its vector yet."
	default:
		r.Note = ""
	}
	r.Hits = near
	if mode == "hybrid" {
		r.Hits = fuse(r.lexical, near)
	}
	r.near = map[int64]bool{}
	for _, hit := range near {
		r.near[hit.Entity] = true
	}
	return nil
}

// IsExact reports whether an entity's name is the query.
func (r *Ranking) IsExact(entity int64) bool { return r.lexical != nil && r.lexical.IsExact(entity) }

func (r *Ranking) why(entity int64) (why string) {
	if r.lexical != nil {
		why = r.lexical.Why(entity)
	}
	if r.near[entity] {
		why = strings.TrimPrefix(why+"; similar meaning", "; ")
	}
	return why
}

func filterOf(q *call.View, args Args, scope *references.Finder) (rank.Filter, error) {
	filters := args.Filters
	var pkg db.Entity
	var ofPackage, inScope map[int64]bool
	if name := strings.TrimPrefix(filters.PackageName, "pkg:"); name != "" {
		var ok bool
		if pkg, ok = q.Entity(kb.PackageKey(name)); !ok {
			return nil, q.Unknown(kb.PackageKey(name), name)
		}
		ofPackage = map[int64]bool{}
		for _, file := range q.FilesOfPackage(pkg.ID) {
			ofPackage[file] = true
		}
	}
	if args.Scope != "" {
		inScope = map[int64]bool{}
		for _, file := range q.FilesUnder("") {
			inScope[file.ID] = scope.InScope(file.Path)
		}
	}
	return func(id int64, e db.Profile, file int64) bool {
		return (filters.IncludeDeleted || !e.Deleted) && (filters.EntityType == "" || filters.EntityType == e.Type()) &&
			(ofPackage == nil || ofPackage[file] || id == pkg.ID) && (inScope == nil || inScope[file]) &&
			(filters.FactType == "" || q.HasFact(id, filters.FactType))
	}, nil
}

// textFinder returns what tells whether an entity's source has some words exactly as given, in any letter case.
func textFinder(q *call.View) func(id int64, words string) bool {
	sources := map[string]*sync.Source{}
	return func(id int64, words string) bool {
		e := q.EntityByID(id)
		if _, read := sources[e.File]; !read {
			sources[e.File], _ = q.ReadSource(e.File) // one that cannot be read has nothing
		}
		source := sources[e.File]
		return source != nil && slices.ContainsFunc(source.Spans(e.Key, q.Sources(id)), func(s db.Span) bool {
			lines := source.Lines[min(s.FirstLine-1, len(source.Lines)):min(s.LastLine, len(source.Lines))]
			return strings.Contains(strings.ToLower(strings.Join(lines, "\n")), words)
		})
	}
}

// MatchedLine returns the line of an entity that answers the query best, and its text if that may be shown.
func (r *Ranking) MatchedLine(e *db.Entity) (line int, quote string) {
	if e.File == "" || e.Deleted {
		return 0, ""
	}
	best, ok := r.spots[e.ID]
	if !ok {
		best = r.wordiestLine(e)
	}
	return best.Line, r.quotes.QuoteAt(best.Place, best.at)
}

// wordiestLine returns the first line with most of the query's words. That of the name wins a tie.
func (r *Ranking) wordiestLine(e *db.Entity) spot {
	best := spot{Place: references.Place{File: e.File, Line: e.Line}}
	first, last := e.Line, e.Line
	for _, s := range r.q.Sources(e.ID) {
		if s.Path == e.File {
			first = min(first, s.FirstLine)
			last = max(last, s.LastLine)
		}
	}
	words := r.words
	if r.IsExact(e.ID) {
		words = []string{strings.ToLower(e.Name)}
		if call.IsWholeFile(e) {
			return best
		}
	}
	var most, number, at int
	for line := range strings.Lines(r.quotes.Masked(e.File)) {
		number++
		if number > last {
			break
		}
		if number >= first {
			letters, column := lettersOf(words, line)
			if letters > most || (letters == most && letters > 0 && number == e.Line) {
				most = letters
				best.Line = number
				best.at = at + column
			}
		}
		at += len(line)
	}
	return best
}

// lettersOf sums the lengths of the words that a line has, since a long word says more, and tells where the first is.
func lettersOf(words []string, line string) (letters, column int) {
	lowered := strings.ToLower(line)
	for _, word := range words {
		at := strings.Index(lowered, rank.Stem(word))
		if at >= 0 && letters == 0 {
			column = at
		}
		if at >= 0 && (len(words) == 1 || !rank.IsStopWord(word)) {
			letters += len(word)
		}
	}
	return letters, min(column, len(line))
}
