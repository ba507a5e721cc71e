package entities

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/render"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

func childOf(e *db.Entity) childItem {
	return childItem{Key: e.Key, Summary: text.Clip(e.Summary, 100), File: e.File, Line: e.Line}
}

// describeFolder returns nil unless the words name the workspace, or a folder with indexed
// files and no entity has that name.
func describeFolder(q *call.View, given string, offset, budget int) *DescribeReply {
	folder, inside := q.Workspace.Relative(strings.TrimSpace(given))
	if !inside || !strings.ContainsAny(given, "./") && slices.ContainsFunc(q.EntitiesNamed(given), func(e db.Entity) bool {
		return e.Name == given && !e.Deleted && e.Type != kb.Section && e.Type != kb.Test
	}) {
		return nil
	}
	files := q.IndexedUnder(folder)
	if len(files) == 0 && folder != "" {
		return nil
	}
	reply := &DescribeReply{Sources: []source{}, Facts: []call.Fact{}}
	reply.Entity = describedEntity{
		EntityRef: call.EntityRef{Key: folder, Type: "folder", Summary: folder, File: folder},
		Meta:      []byte("{}"),
	}
	if folder == "" {
		reply.Entity.Key = "."
		reply.Entity.Type = "workspace"
		reply.Entity.Summary = path.Base(q.Workspace.Root())
	}
	if readme, ok := q.Entity(kb.DocumentKey(path.Join(folder, "README.md"), "")); ok && !readme.Deleted {
		reply.Entity.Summary = readme.Summary
		for _, f := range q.Facts(readme.ID, kb.Summary) {
			reply.Facts = append(reply.Facts, call.FactOf(f))
		}
	}
	if offset == 0 {
		reply.outline = outlineOf(q, folder, files).within(budget * 3 / 4)
	}
	files = slices.DeleteFunc(files, func(f db.File) bool { return path.Dir(f.Path) != cmp.Or(folder, ".") })
	reply.Children, reply.TotalChildren, reply.NextOffset = call.Page(
		call.Paging{Offset: offset},
		budget-len(call.Encode(reply))-50,
		len(files),
		func(i int) (childItem, bool) {
			e, ok := q.Outermost(files[i])
			return childOf(&e), ok && !e.Deleted && !q.IsGone(&e)
		},
	)
	return reply
}

// listOfOutline pages one of the lists of which an outline has only the start.
func listOfOutline(q *call.View, args describeArgs) (call.Answer, error) {
	folder, inside := q.Workspace.Relative(strings.TrimSpace(args.EntityKey))
	if pkg, err := q.Lookup(args.EntityKey); err == nil && pkg.Type == kb.Package && folder != "" {
		folder = strings.TrimSuffix(path.Dir(pkg.File), ".")
	}
	files := q.IndexedUnder(folder)
	if !inside || len(files) == 0 {
		return nil, call.Problemf(
			call.ReasonArguments,
			"list is for a folder or a package, and %s is neither",
			args.EntityKey,
		)
	}
	all := outlineOf(q, folder, files)
	var r listReply
	switch args.List {
	case "folders":
		r.Folders, r.Total, r.NextOffset = call.PageOf(args.Paging, call.ReplyBudget, all.Folders)
	case "parts":
		r.Parts, r.Total, r.NextOffset = call.PageOf(args.Paging, call.ReplyBudget, all.Parts)
	case "packages":
		r.Packages, r.Total, r.NextOffset = call.PageOf(args.Paging, call.ReplyBudget, all.Packages)
	case "entryPoints":
		r.EntryPoints, r.Total, r.NextOffset = call.PageOf(args.Paging, call.ReplyBudget, all.EntryPoints)
	case "routes":
		r.Routes, r.Total, r.NextOffset = call.PageOf(args.Paging, call.ReplyBudget, all.Routes)
	case "specs":
		r.Specs, r.Total, r.NextOffset = call.PageOf(args.Paging, call.ReplyBudget, all.Specs)
	}
	return r, nil
}

type listReply struct {
	outline
	Total      int `json:"total"`
	NextOffset int `json:"nextOffset,omitempty"`
}

// Text writes the one list that it has.
func (r listReply) Text(p *render.Printer) {
	render.List(p, slices.Concat(r.Folders, r.Parts))
	render.List(p, slices.Concat(r.Packages, r.Specs))
	render.List(p, r.Routes)
	for _, file := range r.EntryPoints {
		p.Entries(render.Entry{File: file})
	}
	p.Note("%d in all.", r.Total)
	p.Onward(r.NextOffset)
}
