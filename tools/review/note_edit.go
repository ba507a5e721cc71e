package review

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

var (
	noteIDParam = call.Param{
		Name:        "id",
		Type:        "string",
		Required:    true,
		Description: "A note's id, or its last 6 characters or more",
	}
	quoteParam = call.Param{Name: "quote", Type: "string", Description: "Words of the target, as its file has them"}
	scopeParam = call.Param{Name: "scope", Type: "string", Description: "A file or a folder"}
)

var NoteAddTool = reviewing(call.Tool{
	Name:        "note_add",
	Description: "Leave a review note on a section, an entity or a quoted passage. It is a file, and follows its text through edits.",
	Params: []call.Param{
		{
			Name:        "target",
			Type:        "string",
			Required:    true,
			Description: "A key, path, path#anchor, path:line or name",
		},
		quoteParam,
		{Name: "body", Type: "string", Required: true},
		{Name: "author", Type: "string"},
	},
}, func(b *notebook, args struct{ Target, Quote, Body, Author string }) (call.Answer, []workfile.Change, error) {
	settings, err := b.store.Settings()
	if err != nil {
		return nil, nil, err
	}
	n := &notefiles.Note{
		Header: notefiles.NewHeader(),
		Author: cmp.Or(args.Author, settings.Author.Name),
		Status: notefiles.Open,
		Body:   args.Body,
	}
	if n.Anchor, err = b.anchor(args.Target, args.Quote); err != nil {
		return nil, nil, err
	}
	return b.saved(n)
})

var NoteUpdateTool = reviewing(call.Tool{
	Name:        "note_update",
	Description: "Resolve, reopen or reword a note, or attach it to a new target.",
	Destroys:    true,
	Params: []call.Param{
		noteIDParam,
		{Name: "status", Type: "string", Enum: []string{notefiles.Open, notefiles.Resolved}},
		{
			Name:        "revisionId",
			Type:        "string",
			Description: "Resolves it by this revision",
		},
		{Name: "body", Type: "string"},
		{Name: "target", Type: "string"},
		quoteParam,
	},
}, updateNote)

var NoteDeleteTool = reviewing(
	call.Tool{Name: "note_delete", Description: "Move a note to the trash.", Params: []call.Param{noteIDParam}},
	func(b *notebook, args struct{ ID string }) (call.Answer, []workfile.Change, error) {
		return b.setDeleted(args.ID, notefiles.Deletion{IsDeleted: true, DeletedAt: notefiles.Now()})
	},
)

var NoteRestoreTool = reviewing(
	call.Tool{Name: "note_restore", Description: "Bring a note back from the trash.", Params: []call.Param{noteIDParam}},
	func(b *notebook, args struct{ ID string }) (call.Answer, []workfile.Change, error) {
		return b.setDeleted(args.ID, notefiles.Deletion{})
	},
)

var NoteListTool = call.Reading(call.Tool{
	Name:        "note_list",
	Description: "Review notes with the places that they have now. One whose matchState is not ok has no place, and may have candidates.",
	Set:         "review",
	Params: []call.Param{
		scopeParam,
		{
			Name:        "status",
			Type:        "string",
			Enum:        []string{notefiles.Open, notefiles.Resolved, "all", "deleted"},
			Description: "Default open",
		},
		call.LimitParam,
		call.OffsetParam,
	},
}, listNotes)

// reviewing completes a tool of the review toolset that writes. plan returns its reply and the
// changes that make that true.
func reviewing[Args any](t call.Tool, plan func(*notebook, Args) (call.Answer, []workfile.Change, error)) *call.Tool {
	t.Set = "review"
	return call.Editing(t, func(e *call.Editor, args Args) (reply call.Answer, err error) {
		var changes []workfile.Change
		err = e.Look(func(q *call.View) error {
			reply, changes, err = plan(newNotebook(q), args)
			return err
		})
		if err != nil || changes == nil {
			return reply, err
		}
		return reply, e.Apply(changes...)
	})
}

type noteReply struct {
	Note     noteView `json:"annotation"`
	StoredIn string   `json:"storedIn"`
}

func (b *notebook) replyOf(n *notefiles.Note) noteReply {
	return noteReply{Note: b.place(n).view(call.MaxStringBytes), StoredIn: n.File()}
}

func (b *notebook) saved(n *notefiles.Note) (call.Answer, []workfile.Change, error) {
	kept, err := b.keepFor(n)
	return b.replyOf(n), append(kept, n.Save()...), err
}

func updateNote(
	b *notebook,
	args struct{ ID, Status, RevisionID, Body, Target, Quote string },
) (call.Answer, []workfile.Change, error) {
	n, err := b.store.Note(args.ID)
	switch {
	case err != nil:
		return nil, nil, err
	case n.Deleted.IsDeleted:
		return nil, nil, workfile.Refusef("the note %s is in the trash; restore it first", n.ID)
	case args.RevisionID != "" && args.Status == notefiles.Open:
		return nil, nil, call.Problemf(
			call.ReasonArguments,
			"note_update: revisionId resolves a note, so status cannot be open",
		)
	case args.RevisionID != "":
		revision, _, err := b.store.Revision(args.RevisionID)
		if err != nil {
			return nil, nil, err
		}
		n.Status, n.ResolvedBy = notefiles.Resolved, revision.ID
	case args.Status == notefiles.Open:
		n.ResolvedBy = ""
	}
	n.Status = cmp.Or(args.Status, n.Status)
	n.Body = cmp.Or(args.Body, n.Body)
	if now := b.place(n); args.Target == "" && args.Quote == "" {
		n.Anchor = b.refreshed(now)
	} else if n.Anchor, err = b.anchor(cmp.Or(args.Target, "./"+now.file()), args.Quote); err != nil {
		return nil, nil, err
	}
	return b.saved(n)
}

func (b *notebook) setDeleted(id string, deletion notefiles.Deletion) (call.Answer, []workfile.Change, error) {
	n, err := b.store.Note(id)
	if err != nil {
		return nil, nil, err
	} else if n.Deleted.IsDeleted == deletion.IsDeleted {
		return b.replyOf(n), nil, nil
	}
	n.Deleted = deletion
	return b.saved(n)
}

type NoteListReply struct {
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
	return unreadable{Problems: call.First(call.ReplyBudget/4, messages), TotalProblems: len(messages)}
}

// scopeOf returns the stored form of a file or a folder that a caller gave.
func scopeOf(q *call.View, given string) (string, error) {
	if q.Workspace.ReadOnly() {
		return "", workfile.Refusef("notes are files of the workspace, and this database is read without it")
	} else if given == "" {
		return "", nil
	}
	scope, err := call.PathIn(q.Workspace, given)
	if _, known := q.File(scope); err == nil && !known && scope != "" && len(q.FilesUnder(scope)) == 0 {
		if why, exists := q.Workspace.WhyLeftOut(q.Ctx, scope); why != "" || !exists {
			err = q.MissingInFile(given, scope, "")
		}
	}
	return scope, err
}

func listNotes(q *call.View, args struct {
	call.Paging
	Scope, Status string
},
) (call.Answer, error) {
	scope, err := scopeOf(q, args.Scope)
	if err != nil {
		return nil, err
	}
	b := newNotebook(q)
	status := cmp.Or(args.Status, notefiles.Open)
	notes, problems := b.store.Notes(status == "deleted")
	notes = slices.DeleteFunc(notes, func(n *notefiles.Note) bool {
		return n.Status != status && (status == notefiles.Open || status == notefiles.Resolved)
	})
	all := slices.DeleteFunc(b.placeAll(notes), func(n placed) bool { return !within(scope, n.file()) })
	reply := NoteListReply{unreadable: unreadableOf(problems)}
	reply.Notes, reply.TotalNotes, reply.NextOffset = pageOfNotes(args.Paging, args.Budget(reply), all)
	return reply, nil
}

func pageOfNotes(p call.Paging, budget int, all []placed) (views []noteView, total, next int) {
	return call.PageUnchecked(
		p,
		budget,
		len(all),
		func(i int) (noteView, bool) { return all[i].view(call.MaxStringBytes), true },
	)
}
