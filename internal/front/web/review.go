package web

import (
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/review"
)

// patchRows is how many lines of a revision one page has.
const patchRows = 200

type reviewPage struct {
	Notes  review.NoteListReply
	Cycles review.CyclesReply
}

type cyclePage struct {
	review.CycleReply
	Revisions []review.RevisionReply
}

type revisionPage struct {
	review.RevisionReply
	RowsPerPage int
}

func reviews(v *view) {
	switch {
	case v.Param("revision") != "":
		args := tools.Args{
			"revisionId": v.Param("revision"),
			"sideBySide": true,
			"limit":      patchRows,
			"offset":     v.offset("rows", patchRows),
		}
		revision, _ := need[review.RevisionReply](v, v.call("review_show", args))
		v.show("revision", "Revision", revisionPage{RevisionReply: revision, RowsPerPage: patchRows})
	case v.Param("cycle") != "":
		args := v.paged(tools.Args{"cycleId": v.Param("cycle")})
		cycle, _ := need[review.CycleReply](v, v.call("review_show", args))
		page := cyclePage{CycleReply: cycle}
		for _, id := range cycle.Cycle.RevisionIDs {
			revision := ask[review.RevisionReply](v, "review_show", tools.Args{"revisionId": id, "limit": 1})
			revision.RevisionID = id
			page.Revisions = append(page.Revisions, revision)
		}
		v.show("cycle", cycle.Cycle.Title, page)
	default:
		notes, _ := need[review.NoteListReply](v, v.call("note_list", v.paged(tools.Args{})))
		cycles := ask[review.CyclesReply](v, "review_show", tools.Args{"limit": 1000})
		v.show("review", "Review", reviewPage{Notes: notes, Cycles: cycles})
	}
}
