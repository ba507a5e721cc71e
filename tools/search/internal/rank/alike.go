package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/text"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// Likeness says how much a file resembles some prose.
type Likeness struct {
	// Entity is the one in the file that resembles it most.
	Entity int64
	File   int32
	// Share is how much of the prose the file has, by the weight and the rarity of the words, from 0 to 1.
	Share float64
	// Words are those that it shares, the most telling first.
	Words []string

	best   float64
	scores map[string]float64
}

// occurrence is what one file has of one word.
type occurrence struct{ frequency, title float64 }

// Comparer compares prose with one state of the graph. It looks each word up once, since the rules of a spec share many.
type Comparer struct {
	reader  *db.Reader
	holders map[wordIn][]int64
}

type wordIn struct {
	word   string
	column db.Column
}

// NewComparer returns one that can be used for as long as the reader.
func NewComparer(r *db.Reader) *Comparer { return &Comparer{reader: r, holders: map[wordIn][]int64{}} }

// holdersOf returns the entities that have a word, or its abbreviation, in a column.
func (c *Comparer) holdersOf(word string, column db.Column) []int64 {
	key := wordIn{word: word, column: column}
	ids, known := c.holders[key]
	if !known {
		c.reader.EachWith(
			column,
			append([]string{word}, abbreviations[word]...),
			"",
			func(id int64) { ids = append(ids, id) },
		)
		c.holders[key] = ids
	}
	return ids
}

// ProductCodeLike returns the files of the product whose code best matches some weighted words.
func (c *Comparer) ProductCodeLike(words map[string]float64) []*Likeness {
	return c.alike(words, func(e db.Profile) bool {
		return (e.Type() == kb.Symbol || e.Type() == kb.Module) && e.Hints.IsProduct() && e.Hints&kb.IsType == 0
	})
}

// TestsLike does the same for tests.
func (c *Comparer) TestsLike(words map[string]float64) []*Likeness {
	return c.alike(words, func(e db.Profile) bool { return e.Type() == kb.Test })
}

// alike returns the files that have some weighted words in the entities that are accepted, the most alike first.
func (c *Comparer) alike(weights map[string]float64, accept func(db.Profile) bool) []*Likeness {
	profiles := c.reader.Profiles()
	byFile := map[int32]*Likeness{}
	ofEntity := map[int64]float64{}
	all := 0.0
	for _, word := range heaviest(weights, mostTerms) {
		inFiles, inEntities := c.occurrences(word, accept)
		weight := weights[word] * rarity(len(inFiles), len(profiles.Files))
		if len(inFiles) == 0 { // prose has many words that no code has
			weight *= 0.1
		}
		all += weight
		for file, o := range inFiles {
			if byFile[file] == nil {
				byFile[file] = &Likeness{File: file, scores: map[string]float64{}}
			}
			length := float64(profiles.Files[file].Words) * float64(len(profiles.Files)) / float64(profiles.Words+1)
			inText := o.frequency / (o.frequency + 0.3 + 0.9*length)
			byFile[file].scores[word] = weight * (0.75*inText + 0.25*o.title)
			byFile[file].Share += byFile[file].scores[word]
		}
		for id, share := range inEntities {
			ofEntity[id] += weight * share
		}
	}
	for id, score := range ofEntity {
		e := profiles.Of(id)
		if e.Type() == kb.Module || e.Hints&kb.IsData != 0 {
			score *= 0.4
		}
		if l := byFile[e.File]; score > l.best || (score == l.best && id < l.Entity) {
			l.Entity, l.best = id, score
		}
	}
	var found []*Likeness
	for _, l := range byFile {
		l.Share /= all
		l.Words = heaviest(l.scores, 4)
		found = append(found, l)
	}
	slices.SortFunc(
		found,
		func(a, b *Likeness) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.File, b.File)) },
	)
	return found
}

func (c *Comparer) occurrences(word string, accept func(db.Profile) bool) (map[int32]*occurrence, map[int64]float64) {
	profiles := c.reader.Profiles()
	inFiles, inEntities := map[int32]*occurrence{}, map[int64]float64{}
	typical := float64(profiles.Words+1) / float64(profiles.Entities+1)
	for _, column := range []db.Column{db.InName, db.InFacts, db.InBody} {
		for _, id := range c.holdersOf(word, column) {
			e := profiles.Of(id)
			if e.Type() == "" || e.Deleted || inEntities[id] > 0 || !accept(e) {
				continue
			}
			if inFiles[e.File] == nil {
				inFiles[e.File] = &occurrence{}
			}
			inFiles[e.File].frequency += columnWeights[column] * shareInFile(e)
			inEntities[id] = columnWeights[column]
			if column != db.InName {
				inEntities[id] /= 0.75 + 0.25*math.Sqrt(float64(e.Hints.AllWords())/typical)
			} else if e.Type() == kb.Module {
				inFiles[e.File].title = 1
			}
		}
	}
	return inFiles, inEntities
}

// WordsOf weighs the words of some prose. The first ones count most, since a rule begins with its subject.
func WordsOf(prose string) map[string]float64 {
	weights := map[string]float64{}
	for i, word := range text.Words(address().ReplaceAllString(prose, "")) {
		if !stopWords[word] && len(word) > 1 && (word[0] < '0' || word[0] > '9') {
			weights[word] += 1 + 30/float64(10+i)
		}
	}
	for word := range weights {
		if commonWords[word] {
			weights[word] *= 0.4
		}
	}
	return weights
}
