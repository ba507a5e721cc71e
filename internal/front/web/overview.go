package web

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/entities"
	"github.com/bunner-kb/bunner-kb/tools/search"
)

type overviewPage struct {
	About *entities.DescribeReply
	// Folder is empty for the root.
	Folder string
	// Folders has the number of files below each, and Files those in the folder itself.
	Folders    map[string]int
	Files      []db.Entity
	TotalFiles int
}

func overview(v *view) {
	if about, ok := need[*entities.DescribeReply](v, v.call("describe", tools.Args{"entityKey": "."})); ok {
		v.showFolder(about)
	}
}

func (v *view) showFolder(about *entities.DescribeReply) {
	page := overviewPage{About: about, Folders: map[string]int{}}
	title := "Overview"
	if about.Entity.Type == "folder" {
		page.Folder = strings.Trim(about.Entity.Key, "/")
		title = path.Base(page.Folder)
	}
	v.look(func(q *tools.View) error {
		var own []db.File
		for _, f := range q.IndexedUnder(page.Folder) {
			below := strings.TrimPrefix(f.Path[len(page.Folder):], "/")
			if name, _, isDeeper := strings.Cut(below, "/"); isDeeper {
				page.Folders[path.Join(page.Folder, name)]++
			} else {
				own = append(own, f)
			}
		}
		page.TotalFiles = len(own)
		for _, f := range pageOf(v, own) {
			e, _ := q.Outermost(f)
			e.File = f.Path
			page.Files = append(page.Files, e)
		}
		return nil
	})
	v.show("overview", title, page)
}

type searchPage struct {
	search.Reply
	Deleted []*db.Entity
}

func matches(v *view) {
	v.Query = strings.TrimSpace(v.Param("q"))
	if v.Query == "" {
		overview(v)
		return
	}
	var page searchPage
	page.Reply, _ = need[search.Reply](v, v.call("search", v.paged(tools.Args{"query": v.Query})))
	v.look(func(q *tools.View) error {
		page.Deleted = deletedLike(q, v.Query)
		return nil
	})
	v.show("search", v.Query, page)
}

// deletedLike returns the first tombstones whose names have all the words of a query.
func deletedLike(q *tools.View, query string) (found []*db.Entity) {
	const most = 10
	words := text.Words(query)
	if len(words) == 0 || len(words) > most {
		return nil
	}
	profiles := q.Profiles()
	for _, id := range q.WithAll(words) {
		if len(found) == most || !profiles.Of(id).Deleted {
			continue
		}
		e := q.EntityByID(id)
		own := text.Words(e.Name)
		_, isRenamed := q.RenamedTo(id)
		if !isRenamed && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(own, word) }) {
			found = append(found, e)
		}
	}
	return found
}

// ownEntities returns the live entities of the workspace's own whose keys have a prefix.
func ownEntities(q *tools.View, prefix string) []db.Entity {
	return slices.DeleteFunc(q.EntitiesWithPrefix(prefix), func(e db.Entity) bool { return e.File == "" })
}

type listPage[T any] struct {
	Rows  []T
	Total int
}

// routes leaves out those of tests and examples.
func routes(v *view) {
	v.look(func(q *tools.View) error {
		filter := strings.ToLower(v.Param("filter"))
		all := slices.DeleteFunc(slices.Clone(q.Routes().All), func(r route.Served) bool {
			return r.Scope != "" || !strings.Contains(strings.ToLower(r.Method+" "+r.Address), filter)
		})
		slices.SortStableFunc(all, func(a, b route.Served) int { return strings.Compare(a.Address, b.Address) })
		v.show("routes", "Routes", listPage[route.Served]{Rows: pageOf(v, all), Total: len(all)})
		return nil
	})
}

type table struct {
	db.Entity
	Columns []db.Entity
}

func tables(v *view) {
	v.look(func(q *tools.View) error {
		filter := strings.ToLower(v.Param("filter"))
		all := slices.DeleteFunc(ownEntities(q, string(kb.Table)), func(e db.Entity) bool {
			return !strings.Contains(strings.ToLower(e.Name), filter)
		})
		page := listPage[table]{Total: len(all)}
		for _, e := range pageOf(v, all) {
			page.Rows = append(page.Rows, table{Entity: e, Columns: q.Children(e.ID)})
		}
		v.show("tables", "Tables", page)
		return nil
	})
}
