package rank

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// A clue is one way in which a report points to code.
type clue int

const (
	byWords clue = iota
	byTitle
	byFrame
	byPath
	byName
	byMessage
	byCall
	byFarCall
	numberOfClues
)

// reasons words the clues that a match gives as its why, in place of its words.
var reasons = map[clue]string{
	byFrame:   "in the stack trace",
	byPath:    "its path is named",
	byName:    "named",
	byMessage: "format string",
	byCall:    "used by what is named",
}

// weightInFile says what a clue is worth to every entity of its file. To its own entity it is worth 1 more.
// Weights that were fitted to some repositories did no better on others.
func (c clue) weightInFile() float64 {
	if c == byWords || c == byTitle {
		return 1.5
	}
	return 0.75
}

type clues = [numberOfClues]float64

// inquiry gathers the clues of one report. Each is worth up to about 1.
type inquiry struct {
	*Result
	r      *db.Reader
	report report
	own    map[int64]*clues
	// ofFile is indexed as the files of the profiles are.
	ofFile []clues
	// byStem holds the paths of the workspace, without their extensions, by their last parts.
	byStem map[string][]string
}

func searchReport(r *db.Reader, q Query) *Result {
	in := &inquiry{r: r, report: readReport(q.Text), own: map[int64]*clues{}, byStem: map[string][]string{}}
	in.Result = newResult(r, in.report.parsed(), q)
	in.ofFile = make([]clues, len(in.profiles.Files))
	for _, file := range r.Paths() {
		name := path.Base(stemOf(file))
		in.byStem[name] = append(in.byStem[name], file)
	}
	in.addWords(byWords, in.Result)
	in.addWords(byTitle, newResult(r, parse(in.report.title), Query{}))
	in.addPlaces()
	in.addNames()
	for _, id := range slices.Sorted(maps.Keys(q.Messages)) {
		in.add(byMessage, id, q.Messages[id])
	}
	in.addCalls(byCall, byFrame, byName)
	in.addCalls(byFarCall, byCall)
	in.sum(q)
	in.refine(r)
	return in.Result
}

// add gives a clue to an entity, and to its file. Several of one kind come ever nearer to 1.
func (in *inquiry) add(kind clue, id int64, worth float64) {
	c := in.candidate(id)
	if c == nil || c.Deleted {
		return
	}
	if in.own[id] == nil {
		in.own[id] = &clues{}
	}
	for _, has := range []*clues{in.own[id], &in.ofFile[c.File]} {
		has[kind] += (1 - has[kind]) * min(worth, 1)
	}
}

// addWords takes the scores of a search by words, as parts of the best among the product's code.
func (in *inquiry) addWords(kind clue, s *Result) {
	for i := range s.terms {
		s.count(in.r, i)
	}
	priors := priorsOf(s.parsed)
	bestEntity, bestFile := 1e-9, 1e-9
	for i := range s.candidates {
		c := &s.candidates[i]
		c.score = (c.score + s.fromPath(c)) * standing(c.Profile)
		if f := s.files[c.File]; f != nil {
			prior := priors.of(c.Profile, s.profiles.Files[c.File])
			bestEntity = max(bestEntity, c.score*prior)
			bestFile = max(bestFile, f.score*prior)
		}
	}
	for _, c := range s.candidates {
		if worth := c.score / bestEntity; worth > 0.1 {
			in.add(kind, c.id, worth)
		}
	}
	for i, f := range s.files {
		if f != nil {
			in.ofFile[i][kind] = f.score / bestFile
		}
	}
}

// stemOf drops the extension, which a build may change, and the name of a file that stands for its folder.
func stemOf(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__init__")
}

// filesAt returns those whose paths end most nearly as one does that was written on another machine.
func (in *inquiry) filesAt(stem string) (files []string, shared int) {
	written := strings.Split(strings.Trim(stem, "./"), "/")
	for _, file := range in.byStem[path.Base(stem)] {
		own := strings.Split(stemOf(file), "/")
		n := 0
		for n < min(len(own), len(written)) && own[len(own)-1-n] == written[len(written)-1-n] {
			n++
		}
		// A library has files of the same names, so a longer path must agree in a folder too.
		isBuilt := n == 1 && len(written) > 1 &&
			slices.Contains([]string{"dist", "build", "lib", "out"}, written[len(written)-2])
		if n < shared || (n == 1 && len(own) > 1 && len(written) > 1 && !isBuilt) {
			continue
		}
		if n > shared {
			files = nil
		}
		shared = n
		files = append(files, file)
	}
	return files, shared
}

func (in *inquiry) addPlaces() {
	depth := 0
	seen := map[place]bool{}
	for _, p := range in.report.places {
		files, _ := in.filesAt(stemOf(p.path))
		if seen[p] || len(seen) == mostPlaces || len(files) == 0 || len(files) > 5 {
			continue
		}
		seen[p] = true
		kind, worth := byPath, 1.0
		if p.depth > 0 {
			depth++
			kind, worth = byFrame, 0.9/float64(depth)
		}
		for _, file := range files {
			in.add(kind, in.entityAt(file, p), worth/float64(len(files)))
		}
	}
}

// entityAt trusts the name of a function before the number of a line, which may be that of another version.
func (in *inquiry) entityAt(file string, p place) int64 {
	stored, _ := in.r.File(file)
	best, ok := in.r.EntityAt(stored.ID, p.line)
	if !ok {
		best, _ = in.r.Entity(kb.ModuleKey(file))
	}
	name := p.function[strings.LastIndexByte(p.function, '.')+1:]
	if name == "" || best.Name == name {
		return best.ID
	}
	distance := math.MaxInt
	for _, e := range in.r.EntitiesOfFile(stored.ID) {
		if away := max(e.Line-p.line, p.line-e.Line); e.Name == name && !e.Deleted && away < distance {
			best, distance = e, away
		}
	}
	return best.ID
}

func (in *inquiry) addNames() {
	parts := map[string]float64{}
	for _, name := range heaviest(in.report.names, mostNames) {
		worth := min(1, 0.35*math.Log2(1+in.report.names[name]))
		in.addModule(strings.Split(name, "."), worth)
		for part := range strings.SplitSeq(name, ".") {
			parts[part] += in.report.names[name]
		}
	}
	for _, name := range heaviest(parts, mostNames) {
		in.addDeclarations(name, parts)
	}
}

// addModule finds the file of a dotted name such as shop.cart.total.
func (in *inquiry) addModule(parts []string, worth float64) {
	for n := min(len(parts), 8); n > 1; n-- {
		if files, shared := in.filesAt(strings.Join(parts[:n], "/")); len(files) == 1 && shared > 1 {
			in.add(byPath, in.entityAt(files[0], place{}), worth)
			return
		}
	}
}

// addDeclarations shares the worth of a name among all that have it. A member whose owner is named too gets more.
func (in *inquiry) addDeclarations(name string, named map[string]float64) {
	const mostNamesakes = 60
	var ids []int64
	in.r.EachNamed(name, func(id int64, sameCase bool) {
		e := in.profiles.Of(id)
		if sameCase && len(name) > 2 && e.Type() == kb.Symbol && !e.Deleted && e.Hints.IsProduct() {
			ids = append(ids, id)
		}
	})
	if len(ids) > mostNamesakes {
		return
	}
	in.r.Preload(ids)
	for _, id := range ids {
		e := in.r.EntityByID(id)
		share := 1 / float64(len(ids))
		switch {
		case !e.IsMember():
			share = math.Sqrt(share)
		case named[in.r.EntityByID(e.ParentID).Name] > 0:
			share = 1
		}
		in.add(byName, id, share*min(0.9, 0.25*math.Log2(1+named[name])))
	}
}

// addCalls passes some kinds of clue on to what their entities use. What everything uses gets little.
func (in *inquiry) addCalls(kind clue, from ...clue) {
	const mostSources, mostUsers = 40, 200
	worths := map[string]float64{}
	for id, has := range in.own {
		for _, source := range from {
			if has[source] > 0 {
				worths[in.r.EntityByID(id).Key] += has[source]
			}
		}
	}
	for _, key := range heaviest(worths, mostSources) {
		source, _ := in.r.Entity(key)
		if source.Type != kb.Symbol {
			continue
		}
		for _, relation := range in.r.Outgoing(source.ID) {
			if in.profiles.Of(relation.Dst).Type() == kb.Symbol {
				in.add(kind, relation.Dst, 0.5*min(1, worths[key])/math.Sqrt(float64(in.r.CountUsers(relation.Dst, mostUsers))))
			}
		}
	}
}

// sum gives each accepted entity its score, and the reason that adds most to it.
func (in *inquiry) sum(q Query) {
	priors := priorsOf(in.parsed)
	for _, id := range slices.Sorted(maps.Keys(in.own)) {
		c := in.candidate(id)
		file := in.profiles.Files[c.File]
		if !q.Accept(id, c.Profile, file.ID) {
			continue
		}
		score, most := 0.0, 0.2
		for kind := range numberOfClues {
			score += in.own[id][kind] + kind.weightInFile()*in.ofFile[c.File][kind]
			if reasons[kind] != "" && in.own[id][kind] > most {
				most = in.own[id][kind]
				c.clue = reasons[kind]
			}
		}
		if isFile(c.Profile) { // a declaration is the better answer
			score *= 0.7
		}
		in.Hits = append(in.Hits, Hit{Entity: id, Score: score * priors.of(c.Profile, file), index: c.index})
	}
}

// Words returns those that were sought, the most telling first.
func (s *Result) Words() (words []string) {
	const most = 12
	weights := map[string]float64{}
	for _, t := range s.terms {
		weights[t.word] = t.weight * t.rarity
	}
	return heaviest(weights, most)
}
