package tools

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
)

var describeTool = reading(Tool{
	Name:        "describe",
	Description: "What is this? Signature, doc comment, place and members; an outline of a file, folder or package; an overview of the workspace for `.`.",
	minimal:     true,
	Params:      []Param{entityKeyParam, offsetParam},
}, func(q *query, args struct {
	EntityKey string
	Offset    int
},
) (any, error) {
	return q.describe(args.EntityKey, args.Offset, replyBudget)
})

type describeReply struct {
	Entity       describedEntity `json:"entity"`
	Sources      []source        `json:"sources"`
	TotalSources int             `json:"totalSources,omitempty"`
	// Facts leaves out the evidence of relations. TotalFacts, when set, counts all that the facts tool lists.
	Facts           []fact `json:"facts"`
	TotalFacts      int    `json:"totalFacts,omitempty"`
	RelationSummary struct {
		Incoming int `json:"incoming"`
		Outgoing int `json:"outgoing"`
	} `json:"relationSummary"`
	Unresolved int    `json:"unresolved,omitempty"`
	Note       string `json:"note,omitempty"`
	openNotes
	outline
	Children      []childItem `json:"children,omitempty"`
	TotalChildren int         `json:"totalChildren,omitempty"`
	NextOffset    int         `json:"nextOffset,omitempty"`
}

type describedEntity struct {
	entityRef
	Meta      json.RawMessage `json:"meta"`
	IsDeleted bool            `json:"isDeleted"`
	Parent    string          `json:"parent,omitempty"`
}

type source struct {
	FilePath    string        `json:"filePath"`
	Kind        kb.SourceKind `json:"kind"`
	Line        int           `json:"line"`
	EndLine     int           `json:"endLine"`
	ContentHash string        `json:"contentHash"`
	Stale       bool          `json:"stale"`
	// Problem says why the file is indexed only in part, or from an earlier version.
	Problem string `json:"problem,omitempty"`
}

type childItem struct {
	Key     string `json:"key"`
	Summary string `json:"summary"`
	File    string `json:"file"`
	Line    int    `json:"line"`
}

func (q *query) describe(key string, offset, budget int) (*describeReply, error) {
	if reply := q.describeFolder(key, offset, budget); reply != nil {
		return reply, nil
	}
	t, err := q.find(key)
	if err != nil {
		return nil, err
	}
	reply := &describeReply{Entity: describedEntity{q.targetRef(t), json.RawMessage(cmp.Or(t.Meta, "{}")), t.Deleted, q.entity(t.ParentID).Key}}
	sources := q.sources(t.Entity)
	if reply.Sources = first(budget/5, sources); len(reply.Sources) < len(sources) {
		reply.TotalSources = len(sources)
	}
	all := q.Facts(t.ID, "")
	own := slices.DeleteFunc(slices.Clone(all), func(f db.Fact) bool { return f.Evidence })
	reply.Facts, _, _ = page(paging{}, budget*2/5, len(own), func(i int) (fact, bool) { return factOf(own[i]), true })
	if len(reply.Facts) < len(all) {
		reply.TotalFacts = len(all)
	}
	if reply.Note = q.alsoAFolder(key); offset == 0 {
		reply.openNotes = q.board().brief(budget/5, q.board().on(t.Entity))
	}
	if t.Deleted {
		return reply, nil
	}
	inside := q.Contents(*t.Entity)
	reply.RelationSummary.Incoming, reply.RelationSummary.Outgoing = q.CountCrossing(inside)
	reply.Unresolved = len(q.UnresolvedOf(inside))
	children := q.Children(t.ID)
	if t.Type == kb.Package && t.File != "" && offset == 0 {
		folder := strings.TrimSuffix(path.Dir(t.File), ".")
		reply.outline = q.outlineOf(folder, q.indexedUnder(folder), (budget-len(encode(reply)))*3/4)
	}
	reply.Children, reply.TotalChildren, reply.NextOffset = page(paging{Offset: offset}, budget-len(encode(reply))-50, len(children), func(i int) (childItem, bool) {
		c := &children[i]
		return childOf(c), !q.gone(c)
	})
	return reply, nil
}

func (q *query) sources(e *db.Entity) []source {
	var all []source
	for _, s := range q.Sources(e.ID) {
		shown := source{FilePath: s.Path, Kind: s.Kind, Line: s.FirstLine, EndLine: s.LastLine, ContentHash: s.Hash}
		if !e.Deleted {
			if q.Check(s.Path) == sync.Gone {
				continue
			}
			file, _ := q.File(s.Path)
			shown.Stale, shown.Problem = q.stale(s.Path), file.Reason
		}
		all = append(all, shown)
	}
	return all
}
