package specs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

// suggestion is code that may be a rule's. It is a guess, and is never stored.
type suggestion struct {
	EntityKey string `json:"entityKey"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	// Confidence is high, medium or low.
	Confidence string `json:"confidence"`
	Reason     string `json:"reason"`

	score float64
}

// suggester is what an auditor remembers for its suggestions.
type suggester struct {
	comparer  *search.Comparer
	suggested map[int64][]suggestion
	// usual holds, by spec, the share of its rules that have each word.
	usual map[int64]map[string]float64
	// ofSpec holds, by spec, what speaks for a file whichever of its rules is asked about.
	ofSpec map[int64]map[string]sign
	// nextTo holds, by file, those that it uses or that use it.
	nextTo map[string][]string
}

func newSuggester(q *call.View) suggester {
	return suggester{
		comparer:  search.NewComparer(q),
		suggested: map[int64][]suggestion{},
		usual:     map[int64]map[string]float64{},
		nextTo:    map[string][]string{},
		ofSpec:    map[int64]map[string]sign{},
	}
}

// sign is one reason to think that some code is a rule's, with its weight from 0 to 1.
type sign struct {
	entity   *db.Entity
	weight   float64
	reason   string
	isOfTest bool
}

// signs holds them by file.
type signs map[string][]sign

func (s signs) add(e *db.Entity, weight float64, reason string) {
	s[e.File] = append(s[e.File], sign{entity: e, weight: weight, reason: reason})
}

// scoreOf adds weights as if they were the chances of things that are independent.
func scoreOf(all []sign) float64 {
	against := 1.0
	for _, s := range all {
		against *= 1 - s.weight
	}
	return 1 - against
}

// The least scores of the three confidences.
const high, medium, low = 0.65, 0.35, 0.06

func confidenceOf(score float64) string {
	switch {
	case score >= high:
		return "high"
	case score >= medium:
		return "medium"
	}
	return "low"
}

// ranked returns one suggestion for each file, the best first. It names a declaration where a sign does.
func (a *auditor) ranked(byFile signs) (all []suggestion) {
	for _, own := range byFile {
		slices.SortStableFunc(own, func(x, y sign) int { return cmp.Compare(y.weight, x.weight) })
		e := own[max(0, slices.IndexFunc(own, func(s sign) bool { return s.entity.Type != kb.Module }))].entity
		reasons := []string{own[0].reason}
		if len(own) > 1 && own[1].reason != own[0].reason {
			reasons = append(reasons, own[1].reason)
		}
		if score := scoreOf(own); score >= low && !a.IsGone(e) {
			all = append(all, suggestion{
				EntityKey: e.Key, File: e.File, Line: e.Line,
				Confidence: confidenceOf(score), Reason: strings.Join(reasons, "; "), score: score,
			})
		}
	}
	slices.SortFunc(all, byScore)
	return all
}

func byScore(x, y suggestion) int {
	return cmp.Or(cmp.Compare(y.score, x.score), strings.Compare(x.File, y.File))
}

// suggestCode returns the code that may implement a rule.
func (a *auditor) suggestCode(rule *db.Entity) []suggestion {
	if found, ok := a.suggested[rule.ID]; ok {
		return found
	}
	byFile, words := signs{}, a.tellingWords(rule)
	a.addLinked(byFile, rule)
	a.addAlike(byFile, rule, a.comparer.ProductCodeLike(words))
	const mostTests = 3
	for _, l := range first(a.comparer.TestsLike(words), mostTests) {
		test := a.EntityByID(l.Entity)
		a.addTested(byFile, test, 0.6*l.Share, "the test \""+text.Clip(test.Name, 60)+"\" uses it")
	}
	a.addNeighbours(byFile)
	for file, s := range a.signsOfSpec(a.specOf(rule)) {
		if byFile[file] != nil {
			s.weight *= min(1, 3*scoreOf(byFile[file]))
			byFile[file] = append(byFile[file], s)
		}
	}
	a.suggested[rule.ID] = a.ranked(byFile)
	return a.suggested[rule.ID]
}

// suggestTests returns the tests that may check a rule.
func (a *auditor) suggestTests(rule *db.Entity) []suggestion {
	byFile := signs{}
	for _, r := range a.coverages[rule.ID].hints {
		if e := a.EntityByID(r.Src); e.Hints&kb.InTest != 0 || e.Type == kb.Test {
			weight, reason := weightOf(r)
			byFile.add(e, weight, reason)
		}
	}
	a.addAlike(byFile, rule, a.comparer.TestsLike(a.tellingWords(rule)))
	return a.ranked(byFile)
}

func first[T any](all []T, most int) []T { return all[:min(len(all), most)] }

// suggestFiles returns the files that come up most, and highest, for some rules.
func (a *auditor) suggestFiles(rules []*db.Entity) []suggestion {
	const mostRules, mostFiles = 30, 4
	byFile := map[string]suggestion{}
	counts := map[string]int{}
	rules = first(rules, mostRules)
	for _, rule := range rules {
		for _, s := range first(a.suggestCode(rule), mostFiles) {
			counts[s.File]++
			score := byFile[s.File].score + s.score/float64(len(rules))
			byFile[s.File] = suggestion{
				EntityKey: kb.ModuleKey(s.File), File: s.File, Line: 1, score: score, Confidence: confidenceOf(score),
				Reason: "it is among the first for " + render.Count(counts[s.File], "rule"),
			}
		}
	}
	return first(slices.SortedFunc(maps.Values(byFile), byScore), mostFiles)
}
