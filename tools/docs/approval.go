package docs

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	markdown "github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// The statuses of an edit of documents.
const (
	statusDone         = "done"
	statusUnchanged    = "unchanged"
	statusProposed     = "proposed" // a dry run
	statusNeedsPerson  = "needs_approval"
	statusNeedsConfirm = "needs_confirmation"
	statusDeclined     = "declined"
)

// gates holds what each operation comes to at the autonomy levels 0 to 3.
var gates = map[string][4]string{
	"create": {statusNeedsPerson, statusDone, statusDone, statusDone},
	"update": {statusNeedsPerson, statusDone, statusDone, statusDone},
	"link":   {statusNeedsPerson, statusDone, statusDone, statusDone},
	"split":  {statusNeedsPerson, statusNeedsPerson, statusDone, statusDone},
	"delete": {statusNeedsPerson, statusNeedsPerson, statusNeedsConfirm, statusNeedsConfirm},
}

const proposalsFolder = workfile.OwnFolder + "/proposals"

// Proposal is an edit of documents that waits for a person.
type Proposal struct {
	// ID is a hash of the rest, so what is approved is what was shown.
	ID        string            `json:"-"`
	Operation string            `json:"operation"`
	Path      string            `json:"path"`
	Summary   string            `json:"summary"`
	Changes   []workfile.Change `json:"changes"`
	// Unseen says that the caller may not have seen all of the document that the edit leaves.
	Unseen bool `json:"unseen,omitempty"`
}

func (p *Proposal) id() string   { return workfile.Hash(call.Encode(p))[:12] }
func (p *Proposal) file() string { return proposalsFolder + "/" + p.ID + ".json" }

// Diff shows the edit, apart from what goes into the trash.
func (p *Proposal) Diff() string {
	return workfile.Diff(
		slices.DeleteFunc(slices.Clone(p.Changes), func(c workfile.Change) bool { return workfile.IsOwn(c.Path) })...)
}

// outcome is the part of a reply that all edits of documents have.
type outcome struct {
	Status    string `json:"status"`
	Operation string `json:"operation"`
	Path      string `json:"path"`
	// Hash is that of the document as it is now, for the next update.
	Hash       string `json:"hash,omitempty"`
	ProposalID string `json:"proposalId,omitempty"`
	Next       string `json:"next,omitempty"`
	Diff       string `json:"diff,omitempty"`
	DiffIsCut  bool   `json:"diffIsCut,omitempty"`
	// Written lists the files that were changed, and BrokenLinks those in them or to the document.
	Written          []string    `json:"written,omitempty"`
	TotalWritten     int         `json:"totalWritten,omitempty"`
	BrokenLinks      []call.Site `json:"brokenLinks,omitzero"`
	TotalBrokenLinks int         `json:"totalBrokenLinks,omitempty"`

	waiting *Proposal
}

func (o outcome) proposal() *Proposal { return o.waiting }

// Waiting returns the edit that a reply has left for a person to approve, or nil.
func Waiting(reply call.Reply) *Proposal {
	edit, ok := reply.Answer.(interface{ proposal() *Proposal })
	if !ok {
		return nil
	}
	return edit.proposal()
}

// propose makes an edit if the autonomy level allows it, or if confirm is its id and the level asks for no more.
func propose(e *call.Editor, p *Proposal, dryRun bool, confirm string) (outcome, error) {
	p.ID = p.id()
	o := outcome{Status: gates[p.Operation][e.Workspace.Autonomy()], Operation: p.Operation, Path: p.Path}
	switch {
	case dryRun:
		o.Status = statusProposed
	case o.Status == statusDone, o.Status == statusNeedsConfirm && confirm == p.ID:
		return carryOut(e, p)
	case o.Status == statusNeedsConfirm:
		o.ProposalID = p.ID
		o.Next = "Nothing has changed yet. If this is right, call again with confirm: " + p.ID
		if confirm != "" {
			o.Next = "The edit is no longer the one that was confirmed. " + o.Next
		}
	default:
		o.ProposalID, o.waiting = p.ID, p
		o.Next = "Nothing has changed yet. Ask the person to run: bunner-kb approve " + p.ID
		stored, err := e.Files.Read(p.file())
		if err == nil {
			err = e.Apply(workfile.Change{Path: p.file(), Before: stored, After: call.Encode(p)})
		}
		if err != nil {
			return o, err
		}
	}
	diff := p.Diff()
	o.Diff = text.Clip(diff, call.ReplyBudget/3)
	o.DiffIsCut = o.Diff != diff
	return o, nil
}

func carryOut(e *call.Editor, p *Proposal, more ...workfile.Change) (outcome, error) {
	o := outcome{Status: statusDone, Operation: p.Operation, Path: p.Path}
	if err := e.Apply(slices.Concat(p.Changes, more)...); err != nil {
		return o, err
	}
	var written []string
	for _, c := range p.Changes {
		written = append(written, c.Path)
		if c.Path == p.Path && c.After != nil && markdown.IsMarkdown(c.Path) {
			o.Hash = wholeHash(c.After)
			if p.Unseen {
				o.Hash = cutHash(c.After)
			}
		}
	}
	o.Written = call.First(call.ReplyBudget/8, written)
	o.TotalWritten = len(written)
	return o, e.Look(func(q *call.View) error {
		o.BrokenLinks, o.TotalBrokenLinks, _ = q.Sites(call.Paging{}, call.ReplyBudget/4, brokenLinks(q, written, p.Path))
		return nil
	})
}

// Proposals returns the edits that wait for a person, or only the one with an id.
func Proposals(engine *call.Workspace, id string) (all []*Proposal, err error) {
	files := workfile.Root(engine.Root())
	entries, err := files.List(proposalsFolder)
	for _, entry := range entries {
		p := &Proposal{ID: strings.TrimSuffix(entry.Name(), ".json")}
		if id != "" && p.ID != id {
			continue
		}
		data, err := files.Read(p.file())
		if err == nil && json.Unmarshal(data, p) == nil && p.ID == p.id() && !slices.ContainsFunc(p.Changes, goesTooFar) {
			all = append(all, p)
		} else if id != "" {
			return nil, fmt.Errorf("%s has been altered or is damaged; remove it, and have the edit proposed again", p.file())
		}
	}
	if err == nil && id != "" && len(all) == 0 {
		err = fmt.Errorf(
			"no edit with the id %q is waiting; it may have been approved or rejected already",
			text.Clip(id, 40),
		)
	}
	return all, err
}

// Decide carries out a person's answer to a Proposal. Only a front end that has asked the person may call it.
func Decide(ctx context.Context, engine *call.Workspace, id string, approved bool) call.Reply {
	return call.Editing(call.Tool{Name: "approve"}, func(e *call.Editor, _ struct{}) (call.Answer, error) {
		found, err := Proposals(engine, id)
		if err != nil {
			return nil, err
		}
		p := found[0]
		done := workfile.Change{Path: p.file(), Before: call.Encode(p)}
		if !approved {
			return outcome{Status: statusDeclined, Operation: p.Operation, Path: p.Path}, e.Apply(done)
		}
		return carryOut(e, p, done)
	}).Call(ctx, engine, nil)
}
