package graph

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Where nearly every test can reach a change, the order is the answer. Each sign that a file of tests is about the
// change has a value from 0 to 1, and a weight. The weights were chosen on the histories of five repositories.
const (
	// sameName: its name has the words of a changed file's or of a named symbol's.
	sameName = 1.0
	// knownWords: its name has the words of what the changed files declare.
	knownWords = 1.0
	// ownFolder: few other tests lie as near to a changed file.
	ownFolder = 1.0
	// direct: its chain is short.
	direct = 0.25
	// specific: it uses changed code that few other tests use.
	specific = 2.0
	// many: many of its tests get there.
	many = 1.0
	// sure: it does not depend on a possible use.
	sure = 2.0
)

// ranked returns the files and the tests, the most telling first.
func (s *selection) ranked() (files []TestFile, tests []selected) {
	index := map[string]int{}
	var nearest []selected
	for _, t := range s.tests {
		if _, ok := index[t.Test.File]; !ok {
			index[t.Test.File] = len(files)
			nearest = append(nearest, t)
			files = append(files, TestFile{
				File:     t.Test.File,
				Distance: t.By.Distance,
				Possible: t.possible,
				Stale:    s.q.IsStale(t.Test.File),
				Chain:    chainTo(s.q, t),
			})
		}
		files[index[t.Test.File]].Tests++
	}
	scores := s.scores(files, nearest)
	slices.SortFunc(files, func(a, b TestFile) int {
		return cmp.Or(cmp.Compare(scores[b.File], scores[a.File]), strings.Compare(a.File, b.File))
	})
	for i, f := range files {
		index[f.File] = i
	}
	tests = slices.Clone(s.tests)
	slices.SortStableFunc(tests, func(a, b selected) int { return index[a.Test.File] - index[b.Test.File] })
	for _, file := range s.unparsed {
		files = append(files, TestFile{File: file, Possible: true})
	}
	return files, tests
}

func (s *selection) scores(files []TestFile, nearest []selected) map[string]float64 {
	if len(files) < 2 {
		return nil
	}
	s.q.Preload(s.change.changed)
	names := newNames(s, files)
	uses := s.specificUses()
	mostTests := 0
	for _, f := range files {
		mostTests = max(mostTests, f.Tests)
	}
	scores := map[string]float64{}
	for i, f := range files {
		score := sameName*names.likeness(f.File) + knownWords*names.known(f.File) + ownFolder*names.closeness(f.File) +
			specific*uses[f.File] + many*math.Log1p(float64(f.Tests))/math.Log1p(float64(mostTests))
		if !nearest[i].overGap {
			score += direct / float64(max(f.Distance, 1))
		}
		if !f.Possible {
			score += sure
		}
		if nearest[i].By.Mode == db.Start { // the test itself has changed
			score += math.MaxInt16
		}
		scores[f.File] = score
	}
	return scores
}

// rarity is 1 for what one of some files has, and nearly 0 for what all have.
func rarity(count, files int) float64 {
	return 1 - math.Log(float64(max(count, 1)))/math.Log(float64(files+1))
}

// specificUses shares the words of each changed entity among the test files that use it, and returns their shares, the greatest as 1.
func (s *selection) specificUses() map[string]float64 {
	var uses []db.Relation
	var users []int64
	s.q.EachNeighbour(s.change.changed, true, db.AnyRelation, func(r db.Relation) bool {
		if r.CarriesChange() && r.Via != kb.ViaLoad {
			uses = append(uses, r)
			users = append(users, r.Src)
		}
		return false
	})
	s.q.Preload(users)
	usersOf := map[int64]map[string]bool{}
	for _, r := range uses {
		if user := s.q.EntityByID(r.Src); user.Hints&kb.InTest != 0 {
			if usersOf[r.Dst] == nil {
				usersOf[r.Dst] = map[string]bool{}
			}
			usersOf[r.Dst][user.File] = true
		}
	}
	shares := map[string]float64{}
	for _, id := range s.change.changed { // in a fixed order, so that sums are rounded alike
		for file := range usersOf[id] {
			shares[file] += float64(s.q.EntityByID(id).Hints.AllWords()) / float64(len(usersOf[id]))
		}
	}
	return scaled(shares)
}

// scaled makes the greatest of some shares 1, and narrows the gaps between them.
func scaled(shares map[string]float64) map[string]float64 {
	greatest := math.SmallestNonzeroFloat64
	for _, share := range shares {
		greatest = max(greatest, share)
	}
	for file, share := range shares {
		shares[file] = math.Sqrt(share / greatest)
	}
	return shares
}

// outermost returns the changed entities that no other holds.
func (s *selection) outermost() (all []*db.Entity) {
	isChanged := map[int64]bool{}
	for _, id := range s.change.changed {
		isChanged[id] = true
	}
	for _, id := range s.change.changed {
		if e := s.q.EntityByID(id); !isChanged[e.ParentID] {
			all = append(all, e)
		}
	}
	return all
}

// names compares the paths of test files with the change.
type names struct {
	files int
	// inNames counts the test files that have a word in their name, and inFolders those below a folder.
	inNames, inFolders map[string]int
	// titles holds the words of each changed file's name, or of each changed symbol's. declared holds those of all in them.
	titles   [][]string
	declared map[string]bool
	folders  map[string]bool
}

func newNames(s *selection, files []TestFile) *names {
	n := &names{
		files: len(files), inNames: map[string]int{}, inFolders: map[string]int{},
		declared: map[string]bool{}, folders: map[string]bool{},
	}
	for _, f := range files {
		for _, word := range wordsOfTest(f.File) {
			n.inNames[word]++
		}
		for dir := path.Dir(f.File); dir != "."; dir = path.Dir(dir) {
			n.inFolders[dir]++
		}
	}
	for _, id := range s.change.changed {
		for _, word := range stems(s.q.EntityByID(id).Name) {
			n.declared[word] = true
		}
	}
	for _, e := range s.outermost() {
		n.titles = append(n.titles, stems(s.q.Workspace.Conventions().ImportedAs(e.File)))
		if e.Type == kb.Symbol {
			n.titles = append(n.titles, stems(e.Name))
		}
		for dir := path.Dir(e.File); dir != "."; dir = path.Dir(dir) {
			n.folders[dir] = true
		}
	}
	return n
}

var ending = text.Pattern(`(ion|ing|er|or|ed|e)?s?$`)

// stems returns the distinct words of a name, cut so that route, routes and router are one.
func stems(name string) []string {
	const shortest = 3
	words := text.Words(name)
	for i, word := range words {
		if stem := ending().ReplaceAllString(word, ""); len(stem) >= shortest {
			words[i] = stem
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func wordsOfTest(file string) []string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return slices.DeleteFunc(stems(name), func(word string) bool { return word == "test" || word == "spec" })
}

// share returns how much of some words is among others. Rare words count more.
func (n *names) share(words []string, has func(string) bool) float64 {
	found, all := 0.0, 0.0
	for _, word := range words {
		weight := rarity(n.inNames[word], n.files)
		all += weight
		if has(word) {
			found += weight
		}
	}
	return found / max(all, math.SmallestNonzeroFloat64)
}

func (n *names) likeness(file string) (best float64) {
	own := wordsOfTest(file)
	for _, title := range n.titles {
		ofTitle := n.share(title, func(word string) bool { return slices.Contains(own, word) })
		ofOwn := n.share(own, func(word string) bool { return slices.Contains(title, word) })
		best = max(best, (ofTitle+ofOwn)/2)
	}
	return best
}

func (n *names) known(file string) float64 {
	return n.share(wordsOfTest(file), func(word string) bool { return n.declared[word] })
}

func (n *names) closeness(file string) float64 {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if n.folders[dir] {
			return rarity(n.inFolders[dir], n.files)
		}
	}
	return 0
}
