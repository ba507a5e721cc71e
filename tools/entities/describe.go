// Package entities says what something is: its description, facts, outline and source.
package entities

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/tools/graph"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review"
)

var DescribeTool = call.Reading(call.Tool{
	Name:        "describe",
	Description: "What is this? Signature, doc, place and members; the outline of a file or folder; for `.` an overview.",
	Minimal:     true,
	Params: []call.Param{
		call.EntityKeyParam,
		{Name: "list", Type: "string", Enum: []string{"folders", "parts", "packages", "entryPoints", "routes", "specs"}},
		call.OffsetParam,
	},
}, func(q *call.View, args describeArgs) (call.Answer, error) {
	if args.List != "" {
		return listOfOutline(q, args)
	}
	return describe(q, review.OpenBoard(q), args.EntityKey, args.Offset, call.ReplyBudget)
})

type describeArgs struct {
	call.Paging
	EntityKey, List string
}

type DescribeReply struct {
	Entity       describedEntity `json:"entity"`
	Sources      []source        `json:"sources"`
	TotalSources int             `json:"totalSources,omitempty"`
	// Facts leaves out the evidence of relations. TotalFacts, when set, counts all that the facts tool lists.
	Facts           []call.Fact `json:"facts"`
	TotalFacts      int         `json:"totalFacts,omitempty"`
	RelationSummary struct {
		Incoming int `json:"incoming"`
		Outgoing int `json:"outgoing"`
	} `json:"relationSummary"`
	Unresolved int `json:"unresolved,omitempty"`
	// EntryPoint says what uses it from outside the graph.
	EntryPoint string `json:"entryPoint,omitempty"`
	Note       string `json:"note,omitempty"`
	review.OpenNotes
	outline
	Children      []childItem `json:"children,omitempty"`
	TotalChildren int         `json:"totalChildren,omitempty"`
	NextOffset    int         `json:"nextOffset,omitempty"`
}

type describedEntity struct {
	call.EntityRef
	// Kind is in Meta too.
	Kind      kb.Kind         `json:"-"`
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

func describe(q *call.View, notes *review.Board, key string, offset, budget int) (*DescribeReply, error) {
	if reply := describeFolder(q, key, offset, budget); reply != nil {
		return reply, nil
	}
	t, err := q.Lookup(key)
	if err != nil {
		return nil, err
	}
	reply := &DescribeReply{Entity: describedEntity{
		EntityRef: q.TargetRef(t),
		Kind:      t.Kind,
		Meta:      json.RawMessage(cmp.Or(t.Meta, "{}")),
		IsDeleted: t.Deleted,
		Parent:    q.EntityByID(t.ParentID).Key,
	}}
	sources := sourcesOf(q, t.Entity)
	reply.Sources = call.First(budget/5, sources)
	if len(reply.Sources) < len(sources) {
		reply.TotalSources = len(sources)
	}
	all := q.Facts(t.ID, "")
	own := slices.DeleteFunc(slices.Clone(all), func(f db.Fact) bool { return f.Evidence })
	reply.Facts, _, _ = call.Page(
		call.Paging{},
		budget*2/5,
		len(own),
		func(i int) (call.Fact, bool) { return call.FactOf(own[i]), true },
	)
	if len(reply.Facts) < len(all) {
		reply.TotalFacts = len(all)
	}
	reply.Note = cmp.Or(graph.Sentence(t.Details().Partial), q.AlsoAFolder(key))
	if offset == 0 {
		reply.OpenNotes = notes.Brief(budget/5, notes.On(t.Entity))
	}
	if t.Deleted {
		return reply, nil
	}
	inside := q.Contents(*t.Entity)
	reply.RelationSummary.Incoming, reply.RelationSummary.Outgoing = q.CountCrossing(inside)
	reply.Unresolved = len(q.UnresolvedOf(inside))
	reply.EntryPoint = q.EntryReason(t.Entity)
	children := q.Children(t.ID)
	if t.Type == kb.Package && t.File != "" && offset == 0 {
		folder := strings.TrimSuffix(path.Dir(t.File), ".")
		reply.outline = outlineOf(q, folder, q.IndexedUnder(folder)).within((budget - len(call.Encode(reply))) * 3 / 4)
	}
	reply.Children, reply.TotalChildren, reply.NextOffset = call.Page(
		call.Paging{Offset: offset},
		budget-len(call.Encode(reply))-50,
		len(children),
		func(i int) (childItem, bool) {
			c := &children[i]
			return childOf(c), !q.IsGone(c)
		},
	)
	return reply, nil
}

func sourcesOf(q *call.View, e *db.Entity) []source {
	var all []source
	for _, s := range q.Sources(e.ID) {
		shown := source{FilePath: s.Path, Kind: s.Kind, Line: s.FirstLine, EndLine: s.LastLine, ContentHash: s.Hash}
		if !e.Deleted {
			if q.Check(s.Path) == sync.Gone {
				continue
			}
			file, _ := q.File(s.Path)
			shown.Stale = q.IsStale(s.Path)
			shown.Problem = file.Reason
		}
		all = append(all, shown)
	}
	return all
}
