package admin

import (
	"fmt"
	"strconv"

	"github.com/bunner-kb/bunner-kb/internal/render"
)

// Text writes the one row.
func (s PathStatus) Text(p *render.Printer) { s.Path.Row(p) }

// Text writes the state of the index, and the files that are not wholly in it.
func (r HealthReply) Text(p *render.Printer) {
	for _, w := range r.Workspaces {
		if len(r.Workspaces) > 1 {
			p.Row("Workspace", w.Root, "workspaceId "+w.ID)
		} else {
			p.Row("Workspace", w.Root)
		}
	}
	if r.DB.Healthy {
		p.Row("Database", r.DB.Path)
	} else {
		p.Row("Database", r.DB.Path, "not healthy")
	}
	if p.IsCompact() {
		p.Row("Sync", r.Sync.WorkerStatus, "watch "+r.Watch.Mode, r.Watch.Reason)
	}
	p.Row("Files", fmt.Sprintf("%d indexed, %d partial, %d failed, %d skipped (%d of a kind that no parser reads)",
		r.Files.Indexed, r.Files.Partial, r.Files.Failed, r.Files.Skipped, r.Files.NoParser))
	p.Row("Graph", fmt.Sprintf("%d entities, %d relations, %d unresolved references, %d possible uses",
		r.Counts.Entities, r.Counts.Relations, r.Counts.Unresolved, r.Counts.Possible))
	if r.Vectors != nil {
		p.Row(
			"Vectors",
			fmt.Sprintf("%d of %d, by %s %s", r.Vectors.Embedded, r.Vectors.Total, r.Vectors.Model, r.Vectors.Error),
		)
	}
	failure := r.Sync.LastFailure
	if failure != nil && !failure.Recovered {
		p.Row("Failure", failure.Error)
	}
	if len(r.Files.Problems) > 0 {
		p.Line("")
	}
	for _, f := range r.Files.Problems {
		f.Row(p)
	}
	if r.Files.ByExtension > 0 {
		p.Note(
			"%s skipped by extension, such as images: pass %s to list them.",
			render.Count(r.Files.ByExtension, "file"),
			p.Parameter("all"),
		)
	}
	p.Remark(r.Note)
	p.Onward(r.NextOffset)
}

// Entry returns its row.
func (c change) Entry() render.Entry {
	cells := []string{c.Action, render.LocalTime(c.At), c.RenamedTo}
	return render.Entry{File: c.File, Line: c.Line, Key: c.EntityKey, Cells: cells, Stale: c.Stale}
}

func writeChanges(p *render.Printer, changes []change, nextOffset, total int) {
	render.List(p, changes)
	if len(changes) == 0 {
		p.Note("No change.")
	}
	p.More(nextOffset, total)
}

// Text writes a row for each change.
func (r HistoryReply) Text(p *render.Printer) {
	writeChanges(p, r.Changes, r.NextOffset, r.TotalChanges)
}

// Text writes a row for each change.
func (r snapshotDiffReply) Text(p *render.Printer) {
	p.Line("From snapshot %d to %d", r.From.ID, r.To.ID)
	writeChanges(p, r.Changes, r.NextOffset, r.TotalChanges)
}

// Text writes the snapshot, the earlier ones, and what changes often.
func (r snapshotReply) Text(p *render.Printer) {
	p.Line("Snapshot %d  %s", r.ID, r.CompositeHash)
	for _, s := range r.Snapshots {
		p.Row(strconv.FormatInt(s.ID, 10), render.LocalTime(s.CreatedAt), s.CompositeHash)
	}
	p.Rest(len(r.Snapshots), r.TotalSnapshots, "list snapshots pages them")
	render.Part(p, "Conflict points", r.ConflictPoints, r.TotalConflictPoints, "list conflictPoints pages them")
	p.Onward(r.NextOffset)
}

// Entry returns its row.
func (c conflictPoint) Entry() render.Entry {
	entry := c.EntityRef.Entry()
	entry.Cells = []string{render.Count(c.Changes, "change") + ", " + render.Count(c.Users, "user")}
	return entry
}

// Entry returns its row.
func (f finding) Entry() render.Entry {
	detail := f.Detail
	if f.Cycle != nil {
		detail = f.Words()
	}
	return render.Entry{File: f.File, Line: f.Line, Key: f.EntityKey, Cells: []string{detail}}
}

// Text writes the checks that found something.
func (r integrityReply) Text(p *render.Printer) {
	p.Line("Level %s: %s.", r.Level, render.Count(r.TotalIssues, "issue"))
	for _, check := range r.Checks {
		if check.Count > 0 {
			p.Heading(render.OfTotal(check.Name, len(check.Findings), check.Count))
			render.List(p, check.Findings)
		}
		p.MoreOf("check", check.Name, check.NextOffset)
	}
}

// Text writes the counts.
func (r purgeReply) Text(p *render.Printer) {
	p.Line("Purged %s from before %s; %d remain.", render.Count(r.Purged, "tombstone"), r.DeletedBefore, r.Remaining)
}

// Text writes the counts, and a row for each file.
func (r syncReply) Text(p *render.Printer) {
	p.Line(
		"%d added, %d changed, %d deleted, %s.",
		r.TotalAdded,
		r.TotalChanged,
		r.TotalDeleted,
		render.Count(r.TotalErrors, "error"),
	)
	write := func(what string, files []string) {
		for _, file := range files {
			p.Row(p.Path(file), what)
		}
	}
	write("added", r.Added)
	write("changed", r.Changed)
	write("deleted", r.Deleted)
	for _, e := range r.Errors {
		p.Row(p.Path(e.Path), e.Error)
	}
	shown := len(r.Added) + len(r.Changed) + len(r.Deleted) + len(r.Errors)
	p.Rest(shown, r.TotalAdded+r.TotalChanged+r.TotalDeleted+r.TotalErrors, "recent_changes and kb_health have them")
	if r.DryRun {
		p.Note("This was a dry run: nothing is stored.")
	}
}
