package tools

import (
	"fmt"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/docedit"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

var docDeleteTool = editing(Tool{
	Name:        "doc_delete",
	Description: "Move a document to the trash. Lists what links to it, and proposes the clean-up. Always needs approval or confirmation.",
	toolset:     "docs",
	Destroys:    true,
	Params: []Param{
		documentParam, {Name: "cleanUp", Type: "boolean", Description: "Also turn the links to it into plain text"},
		{Name: "confirm", Type: "string", Description: "The proposalId, where a reply asks for it"},
		{Name: "dryRun", Type: "boolean", Description: "Only propose"}, limitParam, offsetParam,
	},
}, deleteDocument)

type docDeleteArgs struct {
	paging
	Path, Confirm   string
	CleanUp, DryRun bool
}

type docDeleteReply struct {
	outcome
	Trash string `json:"trash"`
	// CleanUp is the diff that cleanUp would add.
	CleanUp       string         `json:"cleanUp,omitempty"`
	Incoming      []incomingLink `json:"incoming"`
	TotalIncoming int            `json:"totalIncoming"`
	NextOffset    int            `json:"nextOffset,omitempty"`
	Note          string         `json:"note,omitempty"`
}

type incomingLink struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Via  kb.Via `json:"via"`
	Dst  string `json:"dst"`
}

func deleteDocument(e *editor, args docDeleteArgs) (any, error) {
	var reply docDeleteReply
	var incoming []incomingLink
	p := Proposal{Operation: "delete"}
	err := e.look(func(q *query) error {
		d, err := q.existingDocument(args.Path)
		if err != nil {
			return err
		}
		for _, r := range q.crossing(d.path, true) {
			for _, f := range q.Evidence(r.ID) {
				for _, line := range f.Lines {
					incoming = append(incoming, incomingLink{q.entity(r.Src).File, line, r.Via, q.entity(r.Dst).Key})
				}
			}
		}
		var cleanUp []workfile.Change
		linking, lines := q.linking(d.path)
		for _, file := range linking {
			for _, line := range lines[file] {
				if !slices.ContainsFunc(incoming, func(l incomingLink) bool { return l.File == file && l.Line == line }) {
					incoming = append(incoming, incomingLink{file, line, kb.ViaLink, kb.DocumentKey(d.path, "")})
				}
			}
			change, changed, err := q.rewritten(file, func(text string) (string, error) { return docedit.Unlink(text, file, d.path) })
			if err != nil && args.CleanUp {
				return fmt.Errorf("the links in %s cannot be cleaned up: %w", file, err)
			} else if changed && err == nil {
				cleanUp = append(cleanUp, change)
			}
		}
		reply.Trash = workfile.NotesFolder + "/trash/documents/" + workfile.Hash(d.data)[:12] + "/" + d.path
		trashed, err := q.files().Read(reply.Trash)
		if trashed != nil && string(trashed) != string(d.data) {
			return workfile.Refusef("%s has been edited, and would be overwritten; move it away first", reply.Trash)
		}
		p.Path, p.Changes = d.path, []workfile.Change{{Path: reply.Trash, Before: trashed, After: d.data}, {Path: d.path, Before: d.data}}
		p.Summary = fmt.Sprintf("Move %s to %s", d.path, reply.Trash)
		if args.CleanUp {
			p.Changes = append(p.Changes, cleanUp...)
		} else {
			reply.CleanUp = text.Clip(workfile.Diff(cleanUp...), replyBudget/5)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(incoming) > 0 {
		reply.Note = "Other files refer to it. cleanUp turns inline links into plain text; the rest must be edited by hand."
		p.Summary += ". These refer to it:"
	}
	for _, link := range incoming {
		p.Summary += fmt.Sprintf("\n  %s:%d", link.File, link.Line)
	}
	reply.outcome, err = e.propose(&p, args.DryRun, args.Confirm)
	reply.Incoming, reply.TotalIncoming, reply.NextOffset = pageOf(args.paging, args.budget(reply), incoming)
	return reply, err
}
