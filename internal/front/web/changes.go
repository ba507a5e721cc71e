package web

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/changes"
)

type changesPage struct {
	changes.Reply
	// Period is how far back the page looks, and List the one that it pages through, if any.
	Period, List string
}

func recentChanges(v *view) {
	page := changesPage{Period: cmp.Or(v.Param("since"), "24h"), List: v.Param("list")}
	args := tools.Args{"since": page.Period}
	if page.List != "" {
		args["list"] = page.List
		args = v.paged(args)
	}
	page.Reply, _ = need[changes.Reply](v, v.call("check_changes", args))
	v.show("changes", "Changes", page)
}

// rest leads from a list of changes to what it does not show.
type rest struct {
	Total int
	// All is the address of the whole list, if this is only its beginning. Pager is set if it is a page of that.
	All   string
	Pager *pager
}

// Rest takes the name of a list, and how many of its rows are shown.
func (v *view) Rest(list string, shown int) rest {
	page, _ := v.Data.(changesPage)
	r := rest{Total: page.Totals[list]}
	if page.List == list {
		r.Pager = new(v.Pager(r.Total))
	} else if shown < r.Total {
		r.All = v.With("list", list)
	}
	return r
}
