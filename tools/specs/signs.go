package specs

import (
	"math"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

func (a *auditor) wordsOf(rule *db.Entity) map[string]float64 {
	prose := []string{rule.Summary}
	for _, f := range a.OwnFacts(rule.ID) {
		prose = append(prose, f.Text)
	}
	return search.WordsOf(strings.ReplaceAll(strings.Join(prose, " "), rule.Name, ""))
}

// tellingWords weighs the words of a rule. Those that most rules of its spec have are its template, and say little.
func (a *auditor) tellingWords(rule *db.Entity) map[string]float64 {
	spec := a.specOf(rule)
	if a.usual[spec.ID] == nil {
		const fewRules, mostRules = 4, 200
		rules := first(a.rulesIn(spec), mostRules)
		a.usual[spec.ID] = map[string]float64{}
		for _, other := range rules {
			for word := range a.wordsOf(other) {
				a.usual[spec.ID][word] += 1 / float64(len(rules)+fewRules)
			}
		}
	}
	words := a.wordsOf(rule)
	for word := range words {
		words[word] *= 1 - a.usual[spec.ID][word]
	}
	for word, weight := range search.WordsOf(spec.Summary + " " + a.EntityByID(rule.ParentID).Summary) {
		words[word] = max(words[word], weight/4)
	}
	return words
}

// addAlike passes over a file that has only the words of the spec's title.
func (a *auditor) addAlike(byFile signs, rule *db.Entity, found []*search.Likeness) {
	const mostFiles = 20
	own := a.wordsOf(rule)
	for _, l := range first(found, mostFiles) {
		if slices.ContainsFunc(l.Words, func(word string) bool { return own[word] > 0 }) {
			byFile.add(a.EntityByID(l.Entity), 0.9*l.Share, "it has the words "+strings.Join(l.Words, ", "))
		}
	}
}

// weightOf says what a link that is no coverage is worth.
func weightOf(r db.Relation) (weight float64, reason string) {
	switch {
	case r.Via == kb.ViaTask && r.Strength == kb.Convention:
		return 0.5, "a finished task for it names this file"
	case r.Via == kb.ViaTask:
		return 0.35, "an open task for it names this file"
	case r.Via == kb.ViaCandidate:
		return 0.35, "it mentions this ID, which other specs have too"
	case r.Via == kb.ViaName:
		return 0.3, "it is named like the spec"
	}
	return 0.7, "it mentions the rule"
}

// addLinked adds what mentions a rule, what the rule mentions, and what its tests use.
func (a *auditor) addLinked(byFile signs, rule *db.Entity) {
	c := a.coverages[rule.ID]
	for _, r := range slices.Concat(c.hints, c.tests) {
		e := a.EntityByID(r.Src)
		weight, reason := weightOf(r)
		if e.Hints.IsProduct() && e.Type != kb.Test {
			byFile.add(e, weight, reason)
		} else if e.Type == kb.Test {
			a.addTested(byFile, e, weight, "a test of the rule uses it")
		}
	}
	for _, r := range a.Outgoing(rule.ID) {
		if e := a.EntityByID(r.Dst); (e.Type == kb.Symbol || e.Type == kb.Module) && e.Hints.IsProduct() {
			byFile.add(e, 0.35, "the rule names it")
		}
	}
}

// addTested shares a weight among the files of the product that a test uses. Each file counts only its first test.
func (a *auditor) addTested(byFile signs, test *db.Entity, weight float64, reason string) {
	used := map[string]*db.Entity{}
	for _, r := range a.Outgoing(test.ID) {
		e := a.EntityByID(r.Dst)
		isBetter := used[e.File] == nil || r.Via == kb.ViaCall
		if e.Type == kb.Symbol && e.Hints.IsProduct() && e.File != test.File && !a.IsType(e) && isBetter {
			used[e.File] = e
		}
	}
	for file, e := range used {
		if !slices.ContainsFunc(byFile[file], func(s sign) bool { return s.isOfTest }) {
			byFile[file] = append(
				byFile[file],
				sign{entity: e, weight: weight / math.Sqrt(float64(len(used))), reason: reason, isOfTest: true},
			)
		}
	}
}

// addNeighbours lifts a file that uses one of the best, or that one of those uses.
func (a *auditor) addNeighbours(byFile signs) {
	const mostFiles = 5
	lifts := map[string]sign{}
	for _, s := range first(a.ranked(byFile), mostFiles) {
		near := a.filesNextTo(s.File)
		for _, file := range near {
			weight := 0.3 * s.score / math.Sqrt(1+float64(len(near))/10)
			if own := byFile[file]; own != nil && weight > lifts[file].weight {
				lifts[file] = sign{entity: own[0].entity, weight: weight, reason: "it works with " + s.File}
			}
		}
	}
	for file, s := range lifts {
		byFile[file] = append(byFile[file], s)
	}
}

func (a *auditor) filesNextTo(path string) []string {
	if known, ok := a.nextTo[path]; ok {
		return known
	}
	file, _ := a.File(path)
	inside := a.EntitiesByLine(file.ID)
	slices.Sort(inside)
	inside = slices.Compact(inside)
	profiles := a.Profiles()
	near := map[int32]int64{}
	for _, incoming := range []bool{false, true} {
		a.EachNeighbour(inside, incoming, db.AnyRelation, func(r db.Relation) bool {
			e := profiles.Of(r.Far(incoming))
			if r.Type == kb.DependsOn && e.Hints.IsProduct() && profiles.Files[e.File].ID != file.ID {
				near[e.File] = r.Far(incoming)
			}
			return false
		})
	}
	var paths []string
	for _, id := range near {
		paths = append(paths, a.EntityByID(id).File)
	}
	a.nextTo[path] = paths
	return paths
}

// signsOfSpec returns the files that are linked to a spec, or to any of its rules.
func (a *auditor) signsOfSpec(spec *db.Entity) map[string]sign {
	if a.ofSpec[spec.ID] != nil {
		return a.ofSpec[spec.ID]
	}
	byFile := map[string]sign{}
	for _, rule := range append(a.rulesIn(spec), spec) {
		for _, r := range a.Incoming(rule.ID) {
			e := a.EntityByID(r.Src)
			s := sign{entity: e, weight: 0.15, reason: "the file has to do with this spec"}
			if r.Strength == kb.Contract || r.Strength == kb.Implementation {
				s.weight, s.reason = 0.25, "the file has code of this spec"
			} else if r.Via == kb.ViaName {
				s.reason = "it is named like the spec"
			}
			if module, ok := a.Entity(kb.ModuleKey(e.File)); ok && s.weight > byFile[e.File].weight {
				s.entity = &module
				byFile[e.File] = s
			}
		}
	}
	a.ofSpec[spec.ID] = byFile
	return byFile
}
