package review

import (
	"fmt"
	"maps"
	"slices"

	markdown "github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

var RevisionTool = reviewing(call.Tool{
	Name:        "review_revision",
	Description: "Record the edits since a cycle's base as a patch, and suggest which notes they answer. It resolves none.",
	Params:      []call.Param{cycleIDParam},
}, makeRevision)

type RevisionReply struct {
	RevisionID       string                  `json:"revisionId"`
	CycleID          string                  `json:"cycleId"`
	CreatedAt        string                  `json:"createdAt"`
	PatchFile        string                  `json:"patchFile"`
	Files            []notefiles.ChangedFile `json:"files"`
	TotalFiles       int                     `json:"totalFiles"`
	Suggestions      []suggestedNote         `json:"suggestions"`
	TotalSuggestions int                     `json:"totalSuggestions"`
	// NotInBase names the noted files whose edits are missing, since the base does not have them.
	NotInBase []string `json:"notInBase,omitempty"`
	// Patch or Rows is paged, by lines or by rows.
	Patch      string          `json:"patch,omitempty"`
	Rows       []notefiles.Row `json:"rows,omitempty"`
	TotalRows  int             `json:"totalRows,omitempty"`
	NextOffset int             `json:"nextOffset,omitempty"`
}

type suggestedNote struct {
	notefiles.Suggestion
	Body string `json:"body,omitempty"`
}

func (b *notebook) replyOfRevision(r *notefiles.Revision, patch string, p call.Paging, sideBySide bool) RevisionReply {
	var suggestions []suggestedNote
	for _, s := range r.Suggestions {
		n, _ := b.store.Note(s.AnnotationID) // one that is gone has no body
		suggestions = append(suggestions, suggestedNote{Suggestion: s, Body: text.Clip(n.Body, 80)})
	}
	room := p.Budget(nil)
	reply := RevisionReply{
		RevisionID:       r.ID,
		CycleID:          r.CycleID,
		CreatedAt:        r.CreatedAt,
		NotInBase:        call.First(room/10, r.NotInBase),
		PatchFile:        r.Patch,
		Files:            call.First(room/6, r.Files),
		TotalFiles:       len(r.Files),
		Suggestions:      call.First(room/2, suggestions),
		TotalSuggestions: len(suggestions),
	}
	if sideBySide {
		reply.Rows, reply.TotalRows, reply.NextOffset = call.PageOf(p, p.Budget(reply), notefiles.Rows(patch))
		return reply
	}
	reply.Patch, reply.NextOffset = call.PageOfLines(p, p.Budget(reply), patch)
	return reply
}

func makeRevision(b *notebook, args struct{ CycleID string }) (call.Answer, []workfile.Change, error) {
	c, notes, err := b.openCycle(args.CycleID)
	if err != nil {
		return nil, nil, err
	}
	r := &notefiles.Revision{
		Header:      notefiles.NewHeader(),
		CycleID:     c.ID,
		Base:        c.BaseSnapshot.Hash,
		Suggestions: []notefiles.Suggestion{},
	}
	r.NotInBase = b.editedOutsideBase(c, notes)
	patch, base, err := b.sinceBase(c, r)
	switch {
	case err != nil:
		return nil, nil, err
	case patch == "" && r.NotInBase != nil:
		return nil, nil, workfile.Refusef(
			"only %s has changed, and the cycle's base has no earlier version of it",
			r.NotInBase[0],
		)
	case patch == "":
		return nil, nil, workfile.Refusef(
			"none of the %d files of the cycle's base has changed, and its scope has no new document",
			len(c.BaseSnapshot.Files),
		)
	}
	rows := notefiles.Rows(patch)
	for _, n := range onlyOpen(notes) {
		s, err := b.answers(n, rows, base)
		if err != nil {
			return nil, nil, err
		} else if s.Reason != "" {
			r.Suggestions = append(r.Suggestions, s)
		}
	}
	slices.SortStableFunc(r.Suggestions, func(x, y notefiles.Suggestion) int {
		return call.Before(x.Confidence == "high", y.Confidence == "high")
	})
	if last, lastPatch, err := b.store.Revision(lastOf(c.RevisionIDs)); err == nil && lastPatch == patch &&
		slices.Equal(last.Suggestions, r.Suggestions) {
		return b.replyOfRevision(last, patch, call.Paging{}, false), nil, nil
	}
	c.RevisionIDs = append(c.RevisionIDs, r.ID)
	changes := append(r.Save(patch), c.Save()...)
	return b.replyOfRevision(r, patch, call.Paging{}, false), changes, nil
}

// editedOutsideBase returns the files that have changed since they were noted, and that a cycle never kept.
// That happens to a note from another branch.
func (b *notebook) editedOutsideBase(c *notefiles.Cycle, notes []placed) (files []string) {
	for _, n := range notes {
		file := n.Anchor.Path
		isCovered := file == "" || c.BaseSnapshot.Files[file] != "" || markdown.IsMarkdown(file) && within(c.Scope, file)
		if !isCovered && !b.texts.IsUnchanged(&n.Anchor) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// sinceBase fills in a revision's files, and returns its patch and the texts of the base.
func (b *notebook) sinceBase(
	c *notefiles.Cycle,
	r *notefiles.Revision,
) (patch string, base *notefiles.Texts, err error) {
	kept := slices.Sorted(maps.Keys(c.BaseSnapshot.Files))
	files := slices.Concat(kept, documentsUnder(b.View, c.Scope))
	slices.Sort(files)
	var head notefiles.Snapshot
	for _, file := range slices.Compact(files) {
		change := workfile.Change{Path: file, After: b.IndexedContent(file)}
		hash := c.BaseSnapshot.Files[file]
		if change.After != nil {
			head.Put(file, change.After)
		} else if _, exists := b.Workspace.WhyLeftOut(b.Ctx, file); exists {
			continue // it is left out of the index, which is no deletion
		}
		if head.Files[file] == hash {
			continue
		} else if hash != "" {
			if change.Before, err = b.store.Content(hash); err != nil {
				return "", nil, err
			}
		}
		diff := workfile.Diff(change)
		patch, r.Files = patch+diff, append(r.Files, notefiles.Count(file, diff))
	}
	head.Seal()
	r.Head = head.Hash
	return patch, &notefiles.Texts{
		Read:      func(file string) []byte { data, _ := b.store.Content(c.BaseSnapshot.Files[file]); return data }, // the changed ones have been read above
		Documents: func() []string { return kept },
		Successor: func(string) string { return "" },
	}, nil
}

// answers says why a patch may answer a note, if it may.
func (b *notebook) answers(n placed, rows []notefiles.Row, base *notefiles.Texts) (notefiles.Suggestion, error) {
	const near = 3
	suggest := func(confidence, format string, args ...any) (notefiles.Suggestion, error) {
		return notefiles.Suggestion{AnnotationID: n.ID, Confidence: confidence, Reason: fmt.Sprintf(format, args...)}, nil
	}
	changed := func(file string) bool {
		return slices.ContainsFunc(rows, func(r notefiles.Row) bool { return r.File == file })
	}
	var was notefiles.Match
	if n.Anchor.Kind != notefiles.OnEntity {
		was = base.Find(&n.Anchor)
	} else if n.State != notefiles.OK && base.IsUnchanged(&n.Anchor) {
		was.State = notefiles.OK
		was.Place = notefiles.Place{File: n.Anchor.Path, Line: n.Anchor.Line, EndLine: n.Anchor.EndLine}
	}
	distance := notefiles.Distance(rows, n.Place, true)
	if was.State == notefiles.OK {
		distance = notefiles.Distance(rows, was.Place, false)
	}
	sameText := was.State == notefiles.OK && n.State == notefiles.OK &&
		slices.Equal(base.Lines(was.Place), b.texts.Lines(n.Place))
	if e, ok := b.Entity(n.key); ok {
		_, hash := b.textOf(&e)
		sameText = hash == n.Anchor.TextHash
	}
	switch {
	case distance == 0 && slices.ContainsFunc(n.Candidates, func(p notefiles.Place) bool { return slices.Equal(base.Lines(was.Place), b.texts.Lines(p)) }):
		return suggest("low", "its passage moved, or went while a copy stays")
	case !sameText && (distance == 0 || was.State == notefiles.OK && n.State == notefiles.OK && n.Anchor.Kind == notefiles.OnSection && was.File == n.Place.File):
		return suggest("high", "its passage changed")
	case n.State != notefiles.OK && was.State != notefiles.OK && changed(n.Anchor.Path):
		return suggest("low", "its file changed, and its passage is no longer found")
	case distance == 0:
		return suggest("low", "its passage moved")
	case distance > 0 && distance <= near:
		return suggest("low", "lines next to its passage changed")
	case n.State != notefiles.OK:
		return notefiles.Suggestion{}, nil
	}
	affected, err := b.affectedBy(n)
	if i := slices.IndexFunc(
		affected.Files(),
		func(file string) bool { return file != n.Place.File && changed(file) },
	); i >= 0 {
		return suggest("low", "%s, which it affects, changed", affected.Files()[i])
	}
	return notefiles.Suggestion{}, err
}
