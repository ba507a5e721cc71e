package tools

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/rank"
)

// suggestion is code whose words resemble a rule's. It is a guess, and is never stored.
type suggestion struct {
	EntityKey string `json:"entityKey"`
	File      string `json:"file"`
	Line      int    `json:"line"`
}

// likelyCode searches product code with the words of a rule and of what its spec says about it.
func (q *query) likelyCode(rule *db.Entity) []*db.Entity {
	if found, ok := q.likely[rule.ID]; ok {
		return found
	}
	words := []string{rule.Summary}
	for _, f := range q.OwnFacts(rule.ID) {
		words = append(words, f.Text)
	}
	const notProduct, most = kb.InTest | kb.InExample | kb.InGenerated | kb.IsType, 30
	hits := rank.Search(q.Reader, rank.Query{Text: strings.Join(words, " "), Accept: func(_ int64, e db.Profile, _ int64) bool {
		return e.Type() == kb.Symbol && e.Hints&notProduct == 0 && !e.Deleted
	}}).Hits
	var found []*db.Entity
	for _, hit := range hits[:min(len(hits), most)] {
		if e := q.entity(hit.Entity); !q.isType(e) && !q.gone(e) {
			found = append(found, e)
		}
	}
	q.likely[rule.ID] = found
	return found
}

func (q *query) suggestCode(rule *db.Entity, alone bool) (all []suggestion) {
	most := 2
	if alone {
		most = 8
	}
	for _, e := range q.likelyCode(rule) {
		if len(all) < most {
			all = append(all, suggestion{e.Key, e.File, e.Line})
		}
	}
	return all
}

// suggestFiles returns the files that come up most, and highest, for some rules.
func (q *query) suggestFiles(rules []*db.Entity) (all []suggestion) {
	const mostRules, mostFiles = 30, 4
	scores := map[string]float64{}
	for _, rule := range rules[:min(len(rules), mostRules)] {
		seen := map[string]bool{}
		for _, e := range q.likelyCode(rule) {
			if !seen[e.File] {
				scores[e.File] += 1 / float64(2+len(seen))
				seen[e.File] = true
			}
		}
	}
	files := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), strings.Compare(a, b)) })
	for _, file := range files[:min(len(files), mostFiles)] {
		all = append(all, suggestion{kb.ModuleKey(file), file, 1})
	}
	return all
}
