// Package rank orders the entities that have the words of a query. An entity is judged by its own words and
// by those of its whole file, since a question is more often answered by a file than by one declaration.
// It never reads a workspace file, and knows no repository: every weight is a general one.
package rank

import (
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Query is a name, a question or a report.
type Query struct {
	Text     string
	IsReport bool
	// Accept says which entities may match.
	Accept Filter
	// Messages holds, by entity, how nearly one of its strings gives a message of the text, up to 1.
	Messages map[int64]float64
	// Only, if set, holds all that may match beside those with a message. They match even without a word.
	Only map[int64]bool
	// Has, if set, reports whether an entity's source has some lowered text.
	Has func(id int64, text string) bool
}

// Filter says whether an entity in a file may match.
type Filter func(id int64, e db.Profile, file int64) bool

// Hit is an entity that matches.
type Hit struct {
	Entity int64
	Score  float64
	index  int32
}

// Result holds every match, the best first.
type Result struct {
	Hits []Hit
	// Missing holds the words that nothing has.
	Missing []string
	// Partial says that the best match lacks some of the words.
	Partial bool

	parsed
	profiles   *db.Profiles
	candidates []candidate
	byEntity   positions
	// files is indexed as profiles.Files is, and has nil for a file without any of the words.
	files []*file
	// narrowed is set if the query is a declared name.
	narrowed *narrowed
}

type candidate struct {
	id    int64
	index int32
	db.Profile
	score float64
	// found has, for each column, a bit for each term that it has there.
	found [4]uint64
	// exact is how nearly its name is the query, and named says that a question names it.
	exact float64
	named bool
	// quoted says that its source has the query word for word.
	quoted bool
	// clue says why it matches, where that is not by its words.
	clue string
}

type file struct {
	score float64
	// inPath has a bit for each term in its path.
	inPath uint64
	shown  int
	// Of the term being counted: how much its entities have of it, and how much its path has.
	term             int
	frequency, title float64
}

// The weights of a word by where it stands, and by how it is spelled.
var columnWeights = [4]float64{db.InName: 3, db.InPath: 0.8, db.InFacts: 1.4, db.InBody: 0.9}

const (
	kinWeight  = 0.75
	stubWeight = 0.5
	// How many of the best matches of a question and of a name are looked at more closely.
	// It is fixed, so that pages agree.
	refinedOfQuestion, refinedOfName = 48, 10
)

// Search ranks the entities of a workspace.
func Search(r *db.Reader, q Query) *Result {
	q.Text = kb.NormalPath(strings.TrimSpace(q.Text))
	if q.IsReport {
		return searchReport(r, q)
	}
	s := newResult(r, parse(q.Text), q)
	s.findNames(r, q.Text)
	var words index = r
	if declared := s.declared(q); declared != nil {
		s.narrowed = narrow(r, q.Text, declared)
		words = s.narrowed
	}
	for i := range s.terms {
		s.count(words, i)
	}
	s.combine(q)
	s.findText(q)
	s.liftMessages(q)
	s.refine(r)
	return s
}

func newResult(r *db.Reader, p parsed, q Query) *Result {
	s := &Result{parsed: p, profiles: r.Profiles()}
	s.files = make([]*file, len(s.profiles.Files))
	for _, id := range slices.Concat(slices.Sorted(maps.Keys(q.Messages)), slices.Sorted(maps.Keys(q.Only))) {
		if c := s.candidate(id); c != nil {
			c.clue = "exact text"
		}
	}
	return s
}

// liftMessages puts first what may have printed the query.
func (s *Result) liftMessages(q Query) {
	priors := priorsOf(s.parsed)
	for i, h := range s.Hits {
		if likeness := q.Messages[h.Entity]; likeness > 0 {
			c := &s.candidates[h.index]
			c.clue = "format string"
			s.Hits[i].Score += 1.5 * likeness * priors.of(c.Profile, s.profiles.Files[c.File])
		}
	}
}

// declared returns the accepted symbols whose name is the query letter for letter, if that is
// one identifier of several words.
func (s *Result) declared(q Query) (ids []int64) {
	if s.question || bits.OnesCount64(s.own()) < 2 ||
		strings.ContainsFunc(q.Text, func(r rune) bool { return r > '~' || strings.ContainsRune("./#", r) }) {
		return nil
	}
	for _, c := range s.candidates {
		if c.exact == 1 && c.Type() == kb.Symbol && !c.Deleted && q.Accept(c.id, c.Profile, s.profiles.Files[c.File].ID) {
			ids = append(ids, c.id)
		}
	}
	return ids
}

// candidate returns nil for an entity of another workspace.
func (s *Result) candidate(id int64) *candidate {
	at := s.byEntity.of(id)
	if *at == 0 {
		e := s.profiles.Of(id)
		if e.Type() == "" {
			return nil
		}
		s.candidates = append(s.candidates, candidate{id: id, index: int32(len(s.candidates)), Profile: e})
		*at = int32(len(s.candidates))
	}
	return &s.candidates[*at-1]
}

func rarity(having, all int) float64 {
	return math.Log(1 + (float64(all-having)+0.5)/(float64(having)+0.5))
}

func isFile(e db.Profile) bool { return e.Type() == kb.Module || e.Type() == kb.Document }

// count adds one term to the scores of the entities and the files that have it.
func (s *Result) count(r index, n int) {
	type posting struct {
		candidate int32
		weight    float64
	}
	var postings []posting
	var files []*file
	t := s.terms[n]
	bit := uint64(1) << n
	typical := float64(s.profiles.Words+1) / float64(s.profiles.Entities+1)
	take := func(column db.Column, words []string, prefix string, spelling float64) {
		r.EachWith(column, words, prefix, func(id int64) {
			c := s.candidate(id)
			if c == nil ||
				(c.found[0]|c.found[1]|c.found[2]|c.found[3])&bit != 0 && (column != db.InName || c.found[0]&bit != 0) {
				return
			}
			c.found[column] |= bit
			weight := columnWeights[column] * spelling
			if column == db.InName && !t.compound {
				weight *= 0.55 + 0.45/float64(max(1, c.Hints.NameWords()))
			} else if column >= db.InFacts {
				weight /= 0.75 + 0.25*math.Sqrt(float64(c.Hints.AllWords())/typical)
			}
			postings = append(postings, posting{candidate: c.index, weight: weight})
			f := s.files[c.File]
			if f == nil {
				f = &file{term: -1}
				s.files[c.File] = f
			}
			if f.term != n {
				f.term = n
				f.frequency = 0
				f.title = 0
				files = append(files, f)
			}
			if isFile(c.Profile) && column <= db.InPath {
				f.inPath = f.inPath | bit
				f.title = max(f.title, weight/columnWeights[db.InName])
			} else if !c.Deleted {
				f.frequency += shareInFile(c.Profile) * weight / s.length(c.File)
			}
		})
	}
	take(db.InName, []string{t.word}, "", 1)
	take(db.InName, t.kin, "", kinWeight)
	take(db.InName, nil, t.prefix, stubWeight)
	inNames := len(postings)
	take(db.InName, t.stubs, "", stubWeight)
	byStubs := len(postings) - inNames
	for column := db.InPath; column <= db.InBody && !t.compound; column++ {
		take(column, []string{t.word}, "", 1)
		take(column, t.kin, "", kinWeight*kinWeight)
	}
	for column := db.InPath; column <= db.InBody && !t.compound && len(postings) == 0; column++ {
		take(column, nil, t.prefix, stubWeight)
	}
	if len(postings) == byStubs && !t.compound {
		s.Missing = append(s.Missing, t.word)
	}
	amongEntities := rarity(len(postings), s.profiles.Entities+len(postings))
	amongFiles := rarity(len(files), len(s.profiles.Files))
	s.terms[n].rarity = amongEntities
	for _, p := range postings {
		s.candidates[p.candidate].score += t.weight * amongEntities * p.weight
	}
	for _, f := range files {
		const saturation = 3
		f.score += t.weight * ((amongEntities+amongFiles)/2*f.frequency/(f.frequency+saturation) + amongEntities*f.title)
	}
}

// shareInFile is less for data, because a list of fields repeats words that its file does nothing with.
func shareInFile(e db.Profile) float64 {
	if e.Hints&kb.IsData != 0 {
		return 0.5
	}
	return 1
}

// length says how much longer than usual a file is, softened so that a long file is not punished in full.
func (s *Result) length(file int32) float64 {
	return 0.6 + 0.4*float64(s.profiles.Files[file].Words)*float64(len(s.profiles.Files))/float64(s.profiles.Words+1)
}

// findNames marks the entities whose name is the query, or is written in the question.
func (s *Result) findNames(r *db.Reader, query string) {
	mark := func(name string, visit func(c *candidate, sameCase bool)) {
		r.EachNamed(name, func(id int64, sameCase bool) {
			if c := s.candidate(id); c != nil {
				visit(c, sameCase)
			}
		})
	}
	query = strings.TrimSuffix(strings.Trim(query, "`"), "()")
	for _, name := range []string{query, "$" + query, "_" + query} {
		mark(name, func(c *candidate, sameCase bool) {
			c.exact = 0.8
			if sameCase && name == query {
				c.exact = 1
			}
		})
	}
	if last := query[strings.LastIndexAny(query, "./#")+1:]; last != query && !s.question {
		for _, name := range []string{last, query[strings.LastIndexByte(query, '/')+1:]} {
			mark(name, func(c *candidate, _ bool) {
				if rest, ok := strings.CutSuffix(r.EntityByID(c.id).Key, query); ok &&
					strings.LastIndexAny(rest, ":/#.") == len(rest)-1 {
					c.exact = 1
				}
			})
		}
	}
	for _, name := range s.names {
		for _, spelling := range []string{name, "$" + name, "_" + name} {
			mark(spelling, func(c *candidate, sameCase bool) { c.named = c.named || sameCase })
		}
	}
}

// own has a bit for each term that is one of the query's own words.
func (s *Result) own() (mask uint64) {
	for i, t := range s.terms {
		if !t.compound {
			mask |= 1 << i
		}
	}
	return mask
}

func (s *Result) covered(c *candidate) uint64 {
	mask := c.found[0] | c.found[1] | c.found[2] | c.found[3]
	if f := s.files[c.File]; f != nil {
		mask |= f.inPath
	}
	return mask
}

// fromPath is the score of the words that an entity has only through the path of its file.
func (s *Result) fromPath(c *candidate) (score float64) {
	for rest := s.covered(c) &^ (c.found[0] | c.found[1] | c.found[2] | c.found[3]); rest != 0; rest &= rest - 1 {
		t := &s.terms[bits.TrailingZeros64(rest)]
		score += t.weight * t.rarity * columnWeights[db.InPath]
	}
	return score
}

// combine gives each accepted candidate its score, from its own, its file's and its priors.
func (s *Result) combine(q Query) {
	priors := priorsOf(s.parsed)
	own := s.own()
	words := len(text.Words(q.Text))
	bestEntity := 1e-9
	bestFile := 1e-9
	complete := false
	for i := range s.candidates {
		c := &s.candidates[i]
		if (q.Only == nil || c.clue != "") && q.Accept(c.id, c.Profile, s.profiles.Files[c.File].ID) {
			s.Hits = append(s.Hits, Hit{Entity: c.id, Score: priors.of(c.Profile, s.profiles.Files[c.File]), index: int32(i)})
			complete = complete || s.covered(c)&own == own
			c.score = (c.score + s.fromPath(c)) * standing(c.Profile)
			bestEntity = max(bestEntity, c.score*s.Hits[len(s.Hits)-1].Score)
			if f := s.files[c.File]; f != nil {
				bestFile = max(bestFile, f.score*s.Hits[len(s.Hits)-1].Score)
			}
		}
	}
	s.Partial = !complete
	if complete && !s.question { // the parts of one name are no use apart
		s.Hits = slices.DeleteFunc(s.Hits, func(h Hit) bool {
			c := &s.candidates[h.index]
			return s.covered(c)&own != own && c.exact == 0 && c.found[db.InName]&^own == 0 && c.clue == ""
		})
	}
	fileShare := 0.25
	if s.question {
		fileShare = 0.5
	}
	for i := range s.Hits {
		h := &s.Hits[i]
		c := &s.candidates[s.Hits[i].index]
		score := (1 - fileShare) * c.score / bestEntity
		if f := s.files[c.File]; f != nil {
			score += fileShare * f.score / bestFile
		}
		if c.named && c.Hints&kb.IsMember == 0 {
			score *= 1.25
		}
		// A file named so is nearly as good as a declaration, and so is the same name in another style.
		if c.exact == 0 && c.found[db.InName]&own == own && c.Hints.NameWords() == words && own != 0 &&
			c.Hints&kb.IsMember == 0 {
			score += 0.4
		}
		h.Score *= score
		if kind := c.Type(); c.exact > 0 && !c.Deleted && kind != kb.Test && kind != kb.Section {
			h.Score += 2 * c.exact
		}
	}
}

func byScore(a, b Hit) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(a.Entity, b.Entity)
}

// findText lifts what has the query word for word, as it has an error's message. The index holds no order
// of words, so the best few that have all of them are read.
func (s *Result) findText(q Query) {
	const mostRead = 12
	phrase := strings.ToLower(strings.Trim(q.Text, "\"'`"))
	own := s.own()
	if q.Has == nil || len(text.Words(q.Text)) < 3 && phrase == strings.ToLower(q.Text) && s.question ||
		bits.OnesCount64(own) < 2 ||
		slices.ContainsFunc(s.Hits, func(h Hit) bool { return s.candidates[h.index].exact > 0 }) {
		return
	}
	var complete []*Hit
	for i, h := range s.Hits {
		if c := &s.candidates[h.index]; (c.found[0]|c.found[1]|c.found[2]|c.found[3])&own == own && !c.Deleted {
			complete = append(complete, &s.Hits[i])
		}
	}
	slices.SortFunc(complete, func(a, b *Hit) int { return byScore(*a, *b) })
	priors := priorsOf(s.parsed)
	for _, h := range complete[:min(len(complete), mostRead)] {
		if c := &s.candidates[h.index]; q.Has(c.id, phrase) {
			c.quoted, h.Score = true, h.Score+0.8*priors.of(c.Profile, s.profiles.Files[c.File])
		}
	}
}

// refine spreads the matches over files, and reorders the best by what the graph knows of them.
func (s *Result) refine(r *db.Reader) {
	slices.SortFunc(s.Hits, byScore)
	for i := range s.Hits {
		c := &s.candidates[s.Hits[i].index]
		if f := s.files[c.File]; f != nil && c.exact == 0 {
			s.Hits[i].Score *= 0.55 + 0.45/float64(1+f.shown)
			f.shown++
		}
	}
	slices.SortFunc(s.Hits, byScore)
	first := r.FirstRunEnd()
	refined := refinedOfQuestion
	if !s.question { // all that have the very name are told apart by their users
		refined = min(
			refined,
			max(refinedOfName, slices.IndexFunc(s.Hits, func(h Hit) bool { return s.candidates[h.index].exact == 0 })),
		)
	}
	best := s.Hits[:min(len(s.Hits), refined)]
	for i := range best {
		bonus := 2 * s.candidates[best[i].index].exact
		if best[i].Score < bonus {
			bonus = 0
		}
		best[i].Score = bonus + (best[i].Score-bonus)*support(r, r.EntityByID(best[i].Entity), first)
	}
	slices.SortStableFunc(best, func(a, b Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), strings.Compare(r.EntityByID(a.Entity).Key, r.EntityByID(b.Entity).Key))
	})
}

// IsExact reports whether an entity's name is the query.
func (s *Result) IsExact(entity int64) bool {
	at := *s.byEntity.of(entity)
	return at > 0 && s.candidates[at-1].exact > 0
}

// Why says briefly where an entity has which of the words.
func (s *Result) Why(entity int64) string {
	at := *s.byEntity.of(entity)
	if at == 0 {
		return ""
	}
	c := &s.candidates[at-1]
	switch {
	case c.exact > 0:
		return "exact name"
	case c.quoted:
		return "exact text"
	case c.clue != "":
		return c.clue
	case s.narrowed != nil && c.found[db.InName] == 0:
		return s.narrowed.why
	}
	labels := []string{"name", "path", "signature or doc", "body", "path"}
	seen := uint64(0)
	if !isFile(c.Profile) {
		labels[db.InPath] = "container"
	}
	var parts []string
	for column, mask := range append(c.found[:], s.covered(c)) {
		var words []string
		for i, t := range s.terms {
			if mask&^seen&(1<<i) != 0 && (!t.compound || mask&s.own() == 0) {
				words = append(words, t.word)
			}
		}
		seen |= mask
		if words != nil {
			parts = append(parts, labels[column]+": "+strings.Join(words, " "))
		}
	}
	return text.Clip(strings.Join(parts, "; "), 120)
}
