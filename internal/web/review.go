package web

import "github.com/bunner-kb/bunner-kb/internal/answers"

// patchRows is how many lines of a revision one page has.
const patchRows = 400

func review(v *view) {
	switch revision, cycle := v.param("revision"), v.param("cycle"); {
	case revision != "":
		v.Page, v.Title, v.pageSize = "revision", "Revision", patchRows
		v.Data["revision"], _ = v.need("review_show", answers.Object{"revisionId": revision, "sideBySide": true, "limit": patchRows, "offset": v.offset("rows")})
	case cycle != "":
		reply, _ := v.need("review_show", answers.Object{"cycleId": cycle, "limit": pageSize, "offset": v.offset("notes")})
		v.Page, v.Title, v.Data["notes"] = "cycle", reply.Get("cycle").Text("title"), reply
	default:
		v.Page, v.Title = "review", "Review"
		v.Data["notes"], _ = v.need("note_list", answers.Object{"limit": pageSize, "offset": v.offset("notes")})
		v.Data["cycles"] = v.ask("review_show", answers.Object{"limit": pageSize, "offset": v.offset("cycles")})
	}
}
