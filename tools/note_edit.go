package tools

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/review"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

var (
	noteIDParam = Param{Name: "id", Type: "string", Required: true, Description: "A note's id, or its last 6 characters or more"}
	quoteParam  = Param{Name: "quote", Type: "string", Description: "Words of the target, as its file has them"}
	scopeParam  = Param{Name: "scope", Type: "string", Description: "A file or a folder"}
)

var noteAddTool = reviewing(Tool{
	Name:        "note_add",
	Description: "Leave a review note on a section, an entity or a quoted passage. It is a file, and follows its text through edits.",
	Params: []Param{
		{Name: "target", Type: "string", Required: true, Description: "A key, path, path#anchor, path:line or name"}, quoteParam,
		{Name: "body", Type: "string", Required: true}, {Name: "author", Type: "string"},
	},
}, func(b *notebook, args struct{ Target, Quote, Body, Author string }) (any, []workfile.Change, error) {
	settings, err := b.store.Settings()
	if err != nil {
		return nil, nil, err
	}
	n := &review.Note{Header: review.NewHeader(), Author: cmp.Or(args.Author, settings.Author.Name), Status: review.Open, Body: args.Body}
	if n.Anchor, err = b.anchor(args.Target, args.Quote); err != nil {
		return nil, nil, err
	}
	return b.saved(n)
})

var noteUpdateTool = reviewing(Tool{
	Name:        "note_update",
	Description: "Resolve, reopen or reword a note, or attach it to a new target.",
	Destroys:    true,
	Params: []Param{
		noteIDParam, {Name: "status", Type: "string", Enum: []string{review.Open, review.Resolved}},
		{Name: "revisionId", Type: "string", Description: "Resolves it by this revision"}, {Name: "body", Type: "string"}, {Name: "target", Type: "string"}, quoteParam,
	},
}, updateNote)

var noteDeleteTool = reviewing(Tool{Name: "note_delete", Description: "Move a note to the trash.", Params: []Param{noteIDParam}},
	func(b *notebook, args struct{ ID string }) (any, []workfile.Change, error) {
		return b.setDeleted(args.ID, review.Deletion{IsDeleted: true, DeletedAt: review.Now()})
	})

var noteRestoreTool = reviewing(Tool{Name: "note_restore", Description: "Bring a note back from the trash.", Params: []Param{noteIDParam}},
	func(b *notebook, args struct{ ID string }) (any, []workfile.Change, error) {
		return b.setDeleted(args.ID, review.Deletion{})
	})

var noteListTool = reading(Tool{
	Name:        "note_list",
	Description: "Review notes with the places that they have now. One whose matchState is not ok has no place, and may have candidates.",
	toolset:     "review",
	Params: []Param{
		scopeParam, {Name: "status", Type: "string", Enum: []string{review.Open, review.Resolved, "all", "deleted"}, Description: "Default open"}, limitParam, offsetParam,
	},
}, listNotes)

// reviewing completes a tool of the review toolset that writes. plan returns its reply and the changes that make that true.
func reviewing[Args any](t Tool, plan func(*notebook, Args) (any, []workfile.Change, error)) *Tool {
	t.toolset = "review"
	return editing(t, func(e *editor, args Args) (reply any, err error) {
		var changes []workfile.Change
		err = e.look(func(q *query) error {
			reply, changes, err = plan(q.notebook(), args)
			return err
		})
		if err != nil || changes == nil {
			return reply, err
		}
		return reply, e.apply(changes...)
	})
}

type noteReply struct {
	Note     noteView `json:"annotation"`
	StoredIn string   `json:"storedIn"`
}

func (b *notebook) replyOf(n *review.Note) noteReply {
	return noteReply{b.place(n).view(maxStringBytes), n.File()}
}

func (b *notebook) saved(n *review.Note) (any, []workfile.Change, error) {
	return b.replyOf(n), n.Save(), nil
}

func updateNote(b *notebook, args struct{ ID, Status, RevisionID, Body, Target, Quote string }) (any, []workfile.Change, error) {
	n, err := b.store.Note(args.ID)
	switch {
	case err != nil:
		return nil, nil, err
	case n.Deleted.IsDeleted:
		return nil, nil, workfile.Refusef("the note %s is in the trash; restore it first", n.ID)
	case args.RevisionID != "" && args.Status == review.Open:
		return nil, nil, problemf(reasonArguments, "note_update: revisionId resolves a note, so status cannot be open")
	case args.RevisionID != "":
		revision, _, err := b.store.Revision(args.RevisionID)
		if err != nil {
			return nil, nil, err
		}
		n.Status, n.ResolvedBy = review.Resolved, revision.ID
	case args.Status == review.Open:
		n.ResolvedBy = ""
	}
	n.Status, n.Body = cmp.Or(args.Status, n.Status), cmp.Or(args.Body, n.Body)
	if now := b.place(n); args.Target == "" && args.Quote == "" {
		n.Anchor = b.refreshed(now)
	} else if n.Anchor, err = b.anchor(cmp.Or(args.Target, "./"+now.file()), args.Quote); err != nil {
		return nil, nil, err
	}
	return b.saved(n)
}

func (b *notebook) setDeleted(id string, deletion review.Deletion) (any, []workfile.Change, error) {
	n, err := b.store.Note(id)
	if err != nil {
		return nil, nil, err
	} else if n.Deleted.IsDeleted == deletion.IsDeleted {
		return b.replyOf(n), nil, nil
	}
	n.Deleted = deletion
	return b.saved(n)
}

type noteListReply struct {
	Notes      []noteView `json:"notes"`
	TotalNotes int        `json:"totalNotes"`
	NextOffset int        `json:"nextOffset,omitempty"`
	unreadable
}

// unreadable tells of the files of notes or cycles that are left out of a list.
type unreadable struct {
	Problems      []string `json:"problems,omitempty"`
	TotalProblems int      `json:"totalProblems,omitempty"`
}

func unreadableOf(problems []error) unreadable {
	var messages []string
	for _, problem := range problems {
		messages = append(messages, problem.Error())
	}
	return unreadable{first(replyBudget/4, messages), len(messages)}
}

// scope returns the stored form of a file or a folder that a caller gave.
func (q *query) scope(given string) (string, error) {
	if q.engine.ReadOnly() {
		return "", workfile.Refusef("notes are files of the workspace, and this database is read without it")
	} else if given == "" {
		return "", nil
	}
	scope, err := pathIn(q.engine, given)
	if _, known := q.File(scope); err == nil && !known && scope != "" && len(q.FilesUnder(scope)) == 0 {
		if why, exists := q.engine.WhyLeftOut(q.ctx, scope); why != "" || !exists {
			err = q.missingInFile(given, scope, "")
		}
	}
	return scope, err
}

func listNotes(q *query, args struct {
	paging
	Scope, Status string
},
) (any, error) {
	scope, err := q.scope(args.Scope)
	if err != nil {
		return nil, err
	}
	b, status := q.notebook(), cmp.Or(args.Status, review.Open)
	notes, problems := b.store.Notes(status == "deleted")
	notes = slices.DeleteFunc(notes, func(n *review.Note) bool {
		return n.Status != status && (status == review.Open || status == review.Resolved)
	})
	all := slices.DeleteFunc(b.placeAll(notes), func(n placed) bool { return !within(scope, n.file()) })
	reply := noteListReply{unreadable: unreadableOf(problems)}
	reply.Notes, reply.TotalNotes, reply.NextOffset = pageOfNotes(args.paging, args.budget(reply), all)
	return reply, nil
}

func pageOfNotes(p paging, budget int, all []placed) (views []noteView, total, next int) {
	return pageUnchecked(p, budget, len(all), func(i int) (noteView, bool) { return all[i].view(maxStringBytes), true })
}
