package changes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// Mention is a place that has to do with a changed declaration.
type Mention struct {
	EntityKey string `json:"entityKey"`
	File      string `json:"file"`
	Line      int    `json:"line"`
}

// untested returns the product's new and changed code to which no test can get.
func (e *edit) untested() []Mention {
	all := []Mention{}
	for _, entity := range e.entities {
		runs := entity.Type == kb.Symbol && !e.IsType(entity) && !entity.Traits.Has(kb.HoldsData)
		if runs && !entity.Deleted && entity.Hints.IsProduct() && e.isOwn(entity) && !graph.IsTested(e.View, entity) {
			all = append(all, Mention{EntityKey: entity.Key, File: entity.File, Line: entity.Line})
		}
	}
	return all
}

// rules returns those to which the changed code, its owners or its direct users answer.
func (e *edit) rules() []graph.RuleLink {
	changed, _ := e.origins()
	var roots []*db.Entity
	for _, entity := range e.entities {
		if e.isOwn(entity) {
			roots = append(roots, entity)
		}
	}
	all := graph.RulesOf(e.View, e.Walk(db.Affected, db.Origins(changed), 1), roots...)
	for _, entity := range roots { // what the deleted code answered to is no longer in the graph
		for _, rule := range e.past.Answered[entity.ID] {
			link := e.EntityByID(rule)
			if entity.Deleted && !link.Deleted &&
				!slices.ContainsFunc(all, func(r graph.RuleLink) bool { return r.Key == link.Key }) {
				all = append(
					all,
					graph.RuleLink{
						Key:      link.Key,
						Summary:  link.Summary,
						File:     link.File,
						Line:     link.Line,
						Code:     entity.Key,
						Strength: kb.Contract,
					},
				)
			}
		}
	}
	return append([]graph.RuleLink{}, all...)
}

// documents returns the lines of Markdown that speak of a changed declaration, or still have the name of a removed one.
func (e *edit) documents() []Mention {
	all := []Mention{}
	for _, entity := range e.entities {
		if !e.isOwn(entity) || e.actions[entity.ID] == added || page.IsMarkdown(entity.File) {
			continue
		}
		for _, place := range e.placesNaming(entity) {
			isTouched := e.patch != nil && slices.Contains(e.patch.touched[place.File], place.Line)
			if page.IsMarkdown(place.File) && !isTouched {
				all = append(all, Mention{EntityKey: entity.Key, File: place.File, Line: place.Line})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Mention) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.Compact(all)
}

func (e *edit) placesNaming(entity *db.Entity) (places []references.Place) {
	for _, site := range e.Reader.Sites([]int64{entity.ID}) {
		places = append(places, references.Place{File: site.File, Line: site.Line})
	}
	if !entity.Deleted {
		return places
	}
	for _, u := range e.GhostsOf([]int64{entity.ID}) {
		places = append(places, references.Place{File: u.File, Line: u.Lines[0]})
	}
	if entity.Type != kb.Symbol || !entity.Hints.IsProduct() {
		return places
	}
	// A plain word is everywhere in prose, and a name that lives on may mean its new place.
	livesOn := slices.ContainsFunc(
		e.EntitiesNamed(entity.Name),
		func(x db.Entity) bool { return !x.Deleted && x.Type == kb.Symbol },
	)
	isPlain := entity.Hints.NameWords() < 2 || livesOn
	for _, line := range e.finder.Find(references.SubjectOf(e.View, entity)).Lines(references.Text) {
		if !isPlain || slices.Contains(e.past.Users[entity.ID], e.finder.Around(line.Place)) {
			places = append(places, line.Place)
		}
	}
	return places
}
