package tools

import "github.com/bunner-kb/bunner-kb/internal/kb"

var evidenceTool = reading(Tool{
	Name:        "evidence",
	Description: "Show why a relation exists: the reference as written, with its file and every line.",
	Params:      []Param{{Name: "relationId", Type: "integer", Required: true, Description: "From relations"}},
}, evidence)

type evidenceReply struct {
	Relation relationItem `json:"relation"`
	Evidence []fact       `json:"evidence"`
	Stale    bool         `json:"stale"`
}

func evidence(q *query, args struct{ RelationID int64 }) (any, error) {
	r, ok := q.Relation(args.RelationID)
	if !ok {
		return nil, problemf(reasonUnknown, "there is no relation %d: it went with an edit, or never existed; get current ids from relations", args.RelationID)
	}
	item, present := q.relationItem(r)
	if !present && r.Type != kb.RenamedTo {
		return nil, problemf(reasonDeleted, "an end of relation %d (%s to %s) has just been deleted", r.ID, item.Src, item.Dst)
	}
	reply := evidenceReply{Relation: item, Evidence: []fact{}, Stale: item.Stale}
	for _, f := range q.Evidence(r.ID) {
		shown := factOf(f)
		shown.Lines, shown.TotalLines = first(replyBudget/2, f.Lines), 0
		if len(shown.Lines) < len(f.Lines) {
			shown.TotalLines = len(f.Lines)
		}
		reply.Evidence = append(reply.Evidence, shown)
	}
	return reply, nil
}
