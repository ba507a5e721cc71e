package web

import (
	"math"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/entities"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// subject is what heads each page of an entity.
type subject struct {
	*entities.DescribeReply
	Key string
}

// describe reports false if the page has failed, or shows a folder in its stead.
func (v *view) describe() bool {
	about, ok := need[*entities.DescribeReply](v, v.call("describe", tools.Args{"entityKey": v.Param("key")}))
	switch {
	case !ok:
	case about.Entity.Type == "folder" || about.Entity.Type == "workspace":
		v.showFolder(about)
	default:
		v.Subject = &subject{DescribeReply: about, Key: about.Entity.Key}
	}
	return v.Subject != nil
}

// lookAtSubject shows a page with what read returns.
func (v *view) lookAtSubject(page string, read func(q *tools.View, e *db.Entity) any) {
	if v.describe() {
		v.look(func(q *tools.View) error {
			e, _ := q.Entity(v.Subject.Key)
			v.show(page, titleOf(q.Reader, e.Key), read(q, &e))
			return nil
		})
	}
}

var listedClasses = []references.Class{references.Certain, references.Possible, references.Text}

type entityPage struct {
	Excerpts []excerpt
	// NoSource says why there is none.
	NoSource      string
	Lines         lines
	Rules         []*db.Entity
	Children      []db.Entity
	TotalChildren int
}

func entity(v *view) {
	const firstLines = 10
	v.lookAtSubject("entity", func(q *tools.View, e *db.Entity) any {
		children := q.Children(e.ID)
		page := entityPage{
			Lines:    linesOf(q, e, references.Browsing{Classes: listedClasses, Limit: firstLines}),
			Children: pageOf(v, children), TotalChildren: len(children),
		}
		for _, r := range q.Outgoing(e.ID) {
			to := q.EntityByID(r.Dst)
			if (to.Type == kb.Rule || to.Type == kb.Spec) && r.CarriesChange() && !slices.Contains(page.Rules, to) {
				page.Rules = append(page.Rules, to)
			}
		}
		if !e.Deleted && e.File != "" {
			page.addSource(q, e)
		}
		return page
	})
}

// addSource shows the beginning of a long declaration. The file's own page has the rest.
func (page *entityPage) addSource(q *tools.View, e *db.Entity) {
	const mostLines, mostParts = 200, 5
	now, err := q.ReadSource(e.File)
	if err != nil {
		page.NoSource = err.Error()
		return
	}
	spans := now.Spans(e.Key, q.Sources(e.ID))
	for _, span := range spans[:min(len(spans), mostParts)] {
		shown, err := excerptOf(q, e.File, span.FirstLine, min(span.LastLine, span.FirstLine+mostLines-1), false)
		if err != nil {
			page.NoSource = err.Error()
			return
		}
		shown.Total = span.LastLine
		page.Excerpts = append(page.Excerpts, shown)
	}
}

// lines are some references, by file.
type lines struct {
	references.Browsed
	Files []fileLines
}

type fileLines struct {
	File, Certainty string
	Sites           []references.Site
}

func linesOf(q *tools.View, e *db.Entity, asked references.Browsing) lines {
	l := lines{Browsed: references.Browse(q, e, asked)}
	for _, site := range l.Sites {
		last := len(l.Files) - 1
		if last < 0 || l.Files[last].File != site.File || l.Files[last].Certainty != site.Certainty {
			l.Files = append(l.Files, fileLines{File: site.File, Certainty: site.Certainty})
			last++
		}
		l.Files[last].Sites = append(l.Files[last].Sites, site)
	}
	return l
}

type referencesPage struct {
	lines
	Class string
}

func referencesOf(v *view) {
	v.lookAtSubject("references", func(q *tools.View, e *db.Entity) any {
		class := references.Certain
		if e.Deleted {
			class = references.Possible
		}
		for _, other := range listedClasses {
			if v.Param("class") == other.String() {
				class = other
			}
		}
		asked := references.Browsing{
			Classes: []references.Class{class}, Filter: v.Param("filter"), Offset: v.offset("page", pageSize), Limit: pageSize,
		}
		return referencesPage{lines: linesOf(q, e, asked), Class: class.String()}
	})
}

type relationsPage struct {
	graph.RelationsReply
	// Direct counts the relations that lead to the entity itself, as the overview does.
	Direct int
}

func users(v *view) { v.relations("users", "incoming") }
func uses(v *view)  { v.relations("uses", "outgoing") }

func (v *view) relations(page, direction string) {
	var shown relationsPage
	v.lookAtSubject(page, func(q *tools.View, e *db.Entity) any {
		shown.Direct = q.CountUsers(e.ID, math.MaxInt32)
		return &shown
	})
	if v.Subject != nil && !v.Subject.Entity.IsDeleted {
		args := v.paged(tools.Args{"entityKey": v.Subject.Key, "direction": direction})
		shown.RelationsReply, _ = need[graph.RelationsReply](v, v.call("relations", args))
	}
}

func testsOf(v *view) {
	var shown graph.AffectedReply
	v.lookAtSubject("tests", func(*tools.View, *db.Entity) any { return &shown })
	if v.Subject != nil {
		args := v.paged(tools.Args{"targets": []string{v.Subject.Key}, "list": "files"})
		shown, _ = need[graph.AffectedReply](v, v.call("affected_tests", args))
	}
}

type historyPage struct {
	Events []db.Event
	Total  int
	// Purged has the entities of which only events are left.
	Purged map[int64]bool
}

// history has that of all that an entity contains or once did, so that a file's leads to what was deleted from it.
func history(v *view) {
	v.lookAtSubject("history", func(q *tools.View, e *db.Entity) any {
		keys := append(e.Aliases(), e.Key)
		inside := map[int64]bool{e.ID: true}
		file, _ := q.File(e.File)
		members := q.EntitiesOfFile(file.ID)
		slices.SortFunc(members, func(a, b db.Entity) int { return int(a.ID - b.ID) }) // a parent is made before its children
		for _, member := range members {
			if inside[member.ParentID] || e.Type == kb.Module || e.Type == kb.Document {
				inside[member.ID] = true
				keys = append(keys, member.Key)
			}
		}
		events := q.EventsOf(keys)
		page := historyPage{Events: pageOf(v, events), Total: len(events), Purged: map[int64]bool{}}
		for _, event := range page.Events {
			page.Purged[event.Entity] = q.EntityByID(event.Entity).ID == 0
		}
		return page
	})
}
