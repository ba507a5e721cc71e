package review

import (
	"cmp"
	"slices"
	"strings"

	markdown "github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

var cycleIDParam = call.Param{Name: "cycleId", Type: "string", Description: "Default: the one that is open"}

var StartTool = reviewing(call.Tool{
	Name:        "review_start",
	Description: "Start a review cycle, keeping a copy of the documents as its base. The open notes in its scope belong to it, later ones too.",
	Params: []call.Param{
		{
			Name:     "title",
			Type:     "string",
			Required: true,
		},
		scopeParam,
		{Name: "notes", Type: "array", Description: "Ids: only these notes belong to it"},
	},
}, startCycle)

var CloseTool = reviewing(call.Tool{
	Name:        "review_close",
	Description: "Close a review cycle. Refused while it has open notes, unless keepOpen is set.",
	Params: []call.Param{
		cycleIDParam, {Name: "resolve", Type: "array", Description: "Ids of notes that its last revision answers"},
		{Name: "keepOpen", Type: "boolean", Description: "Leave the other notes open for a later cycle"},
	},
}, closeCycle)

var ShowTool = call.Reading(call.Tool{
	Name:        "review_show",
	Description: "List the review cycles, or show one with its notes, or a revision with its patch.",
	Set:         "review",
	Params: []call.Param{
		{Name: "cycleId", Type: "string"}, {Name: "revisionId", Type: "string"},
		{Name: "sideBySide", Type: "boolean", Description: "Give the patch as rows"}, call.LimitParam, call.OffsetParam,
	},
}, showReview)

type cycleView struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Status      string   `json:"status"`
	Scope       string   `json:"scope"`
	CreatedAt   string   `json:"createdAt"`
	BaseFiles   int      `json:"baseFiles"`
	BundleIDs   []string `json:"bundleIds"`
	RevisionIDs []string `json:"revisionIds"`
}

func viewOfCycle(c *notefiles.Cycle) cycleView {
	latest := func(ids []string) []string { return append([]string{}, ids[max(0, len(ids)-20):]...) }
	return cycleView{
		ID:          c.ID,
		Title:       c.Title,
		Status:      c.Status,
		Scope:       cmp.Or(c.Scope, "."),
		CreatedAt:   c.CreatedAt,
		BaseFiles:   len(c.BaseSnapshot.Files),
		BundleIDs:   latest(c.BundleIDs),
		RevisionIDs: latest(c.RevisionIDs),
	}
}

type CycleReply struct {
	Cycle cycleView `json:"cycle"`
	NoteListReply
}

func replyOfCycle(c *notefiles.Cycle, p call.Paging, notes []placed, problems []error) CycleReply {
	reply := CycleReply{Cycle: viewOfCycle(c), NoteListReply: NoteListReply{unreadable: unreadableOf(problems)}}
	reply.Notes, reply.TotalNotes, reply.NextOffset = pageOfNotes(p, p.Budget(reply), notes)
	return reply
}

// notesOf returns the notes of a cycle, and adds to its list the open ones that have come into its scope.
func (b *notebook) notesOf(c *notefiles.Cycle) ([]placed, []error) {
	notes, problems := b.store.Notes(false)
	takesMore := c.Status == notefiles.Open && !c.Fixed
	notes = slices.DeleteFunc(notes, func(n *notefiles.Note) bool {
		return !slices.Contains(c.AnnotationIDs, n.ID) &&
			(!takesMore || n.Status != notefiles.Open && n.UpdatedAt < c.CreatedAt)
	})
	own := slices.DeleteFunc(
		b.placeAll(notes),
		func(n placed) bool { return !slices.Contains(c.AnnotationIDs, n.ID) && !within(c.Scope, n.file()) },
	)
	for _, n := range own {
		c.AnnotationIDs = append(c.AnnotationIDs, n.ID)
	}
	slices.Sort(c.AnnotationIDs)
	c.AnnotationIDs = slices.Compact(c.AnnotationIDs)
	return own, problems
}

func onlyOpen(notes []placed) []placed {
	return slices.DeleteFunc(slices.Clone(notes), func(n placed) bool { return n.Status != notefiles.Open })
}

// openCycle returns a cycle that can be worked on.
// A note that cannot be read may be one of its own, so that is an error.
func (b *notebook) openCycle(id string) (*notefiles.Cycle, []placed, error) {
	c, err := b.store.Cycle(id)
	if err != nil {
		return nil, nil, err
	} else if c.Status != notefiles.Open {
		return nil, nil, workfile.Refusef("the review cycle %s is closed; start another", c.ID)
	}
	notes, problems := b.notesOf(c)
	return c, notes, cmp.Or(problems...)
}

// keep adds files to a cycle's base. The documents of its scope are there from its start, or else are new.
func (b *notebook) keep(c *notefiles.Cycle, files []string) ([]workfile.Change, error) {
	return b.store.Keep(c, slices.DeleteFunc(files, func(file string) bool {
		return b.IndexedContent(file) == nil ||
			c.BaseSnapshot.Hash != "" && markdown.IsMarkdown(file) && within(c.Scope, file)
	}))
}

// keepFor adds the file of a note to the base of each open cycle that takes the note in, before anyone edits it.
func (b *notebook) keepFor(n *notefiles.Note) (changes []workfile.Change, err error) {
	file := n.Anchor.Path
	cycles, _ := b.store.Cycles() // one that cannot be read is reported when it is worked on
	for _, c := range cycles {
		isOwn := slices.Contains(c.AnnotationIDs, n.ID) || !c.Fixed && within(c.Scope, file)
		if c.Status != notefiles.Open || n.Status != notefiles.Open || !isOwn || c.BaseSnapshot.Files[file] != "" ||
			!b.texts.IsUnchanged(&n.Anchor) {
			continue
		}
		stored, err := b.keep(c, []string{file})
		if err != nil {
			return nil, err
		}
		if c.BaseSnapshot.Files[file] == "" {
			continue
		}
		if changes == nil { // the content is stored once for all cycles
			changes = stored
		}
		changes = append(changes, c.Save()...)
	}
	return changes, nil
}

func startCycle(b *notebook, args struct {
	Title, Scope string
	Notes        []string
},
) (call.Answer, []workfile.Change, error) {
	settings, err := b.store.Settings()
	if err != nil {
		return nil, nil, err
	}
	c := &notefiles.Cycle{
		Header:        notefiles.NewHeader(),
		Title:         args.Title,
		Status:        notefiles.Open,
		Fixed:         args.Notes != nil,
		AnnotationIDs: []string{},
		BundleIDs:     []string{},
		RevisionIDs:   []string{},
	}
	if c.Scope, err = scopeOf(b.View, cmp.Or(args.Scope, settings.PlanRoot)); err != nil {
		return nil, nil, err
	}
	for _, id := range args.Notes {
		n, err := b.store.Note(id)
		if err != nil {
			return nil, nil, err
		}
		c.AnnotationIDs = append(c.AnnotationIDs, n.ID)
	}
	notes, problems := b.notesOf(c)
	files := documentsUnder(b.View, c.Scope)
	for _, n := range notes {
		files = append(files, n.file())
	}
	changes, err := b.keep(c, files)
	return replyOfCycle(c, call.Paging{}, notes, nil), append(changes, c.Save()...), cmp.Or(append(problems, err)...)
}

func closeCycle(b *notebook, args struct {
	CycleID  string
	Resolve  []string
	KeepOpen bool
},
) (call.Answer, []workfile.Change, error) {
	c, notes, err := b.openCycle(args.CycleID)
	if err != nil {
		return nil, nil, err
	}
	var changes []workfile.Change
	for _, id := range args.Resolve {
		named, err := b.store.Note(id)
		if err != nil {
			return nil, nil, err
		}
		i := slices.IndexFunc(notes, func(n placed) bool { return n.ID == named.ID })
		if i < 0 {
			return nil, nil, workfile.Refusef("the note %s does not belong to this cycle", named.ID)
		} else if n := notes[i]; n.Status == notefiles.Open {
			n.Status = notefiles.Resolved
			n.ResolvedBy = lastOf(c.RevisionIDs)
			n.Anchor = b.refreshed(n)
			changes = append(changes, n.Save()...)
		}
	}
	if open := onlyOpen(notes); len(open) > 0 && !args.KeepOpen {
		return nil, nil, workfile.Refusef(
			"%d of its notes are still open, such as %s; resolve them, or pass keepOpen. Nothing was written",
			len(open),
			open[0].ID,
		)
	}
	c.Status, c.ClosedAt = notefiles.Closed, notefiles.Now()
	return replyOfCycle(c, call.Paging{}, notes, nil), append(changes, c.Save()...), nil
}

func lastOf(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return ids[len(ids)-1]
}

type CyclesReply struct {
	Cycles      []cycleView `json:"cycles"`
	TotalCycles int         `json:"totalCycles"`
	NextOffset  int         `json:"nextOffset,omitempty"`
	unreadable
}

func showReview(q *call.View, args struct {
	call.Paging
	CycleID, RevisionID string
	SideBySide          bool
},
) (call.Answer, error) {
	if _, err := scopeOf(q, ""); err != nil {
		return nil, err
	}
	b := newNotebook(q)
	if args.RevisionID != "" {
		revision, patch, err := b.store.Revision(args.RevisionID)
		if err != nil {
			return nil, err
		}
		return b.replyOfRevision(revision, patch, args.Paging, args.SideBySide), nil
	} else if args.CycleID != "" {
		c, err := b.store.Cycle(args.CycleID)
		if err != nil {
			return nil, err
		}
		notes, problems := b.notesOf(c)
		return replyOfCycle(c, args.Paging, notes, problems), nil
	}
	cycles, problems := b.store.Cycles()
	slices.SortFunc(cycles, func(x, y *notefiles.Cycle) int { return strings.Compare(y.ID, x.ID) })
	reply := CyclesReply{unreadable: unreadableOf(problems)}
	reply.Cycles, reply.TotalCycles, reply.NextOffset = call.PageUnchecked(
		args.Paging,
		args.Budget(reply),
		len(cycles),
		func(i int) (cycleView, bool) { return viewOfCycle(cycles[i]), true },
	)
	return reply, nil
}
