package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

var BundleTool = reviewing(call.Tool{
	Name:        "review_bundle",
	Description: "Write and return a cycle's open notes as one prompt, each with its passage and the code and tests that it affects.",
	Params: []call.Param{
		cycleIDParam,
		{Name: "offset", Type: "integer", Description: "Lines of the prompt to pass over"},
	},
}, makeBundle)

type BundleReply struct {
	BundleID   string              `json:"bundleId"`
	CycleID    string              `json:"cycleId"`
	Files      []string            `json:"files"`
	Checksums  notefiles.Checksums `json:"checksums"`
	TotalNotes int                 `json:"totalNotes"`
	Prompt     string              `json:"prompt"`
	NextOffset int                 `json:"nextOffset,omitempty"`
}

type bundleArgs struct {
	call.Paging
	CycleID string
}

func makeBundle(b *notebook, args bundleArgs) (call.Answer, []workfile.Change, error) {
	c, notes, err := b.openCycle(args.CycleID)
	if err != nil {
		return nil, nil, err
	}
	notes = onlyOpen(notes)
	if len(notes) == 0 {
		return nil, nil, workfile.Refusef("the review cycle %s has no open note; add one", c.ID)
	}
	bundle := notefiles.Bundle{SchemaVersion: notefiles.SchemaVersion, CycleID: c.ID, Title: c.Title}
	meta := &notefiles.BundleMeta{Header: notefiles.NewHeader(), CycleID: c.ID, Order: "file, line, id"}
	var files []string
	for _, n := range notes {
		item := notefiles.NewItem(n.Note, n.Match, b.texts)
		item.EntityKey = cmp.Or(n.key, item.EntityKey)
		if n.State == notefiles.OK {
			if item.Affected, err = b.affectedBy(n); err != nil {
				return nil, nil, err
			}
		}
		bundle.Notes = append(bundle.Notes, item)
		meta.AnnotationIDs = append(meta.AnnotationIDs, n.ID)
		files = slices.Concat(files, []string{n.file()}, item.Files())
	}
	prompt := bundle.Prompt()
	data := notefiles.Encode(bundle)
	meta.Checksums = notefiles.Checksums{Prompt: workfile.Hash(prompt), JSON: workfile.Hash(data)}
	var changes []workfile.Change
	if last, err := b.store.Bundle(lastOf(c.BundleIDs)); err == nil && last.Checksums == meta.Checksums &&
		b.store.IsIntact(last) {
		meta = last
	} else if changes, err = b.keep(c, files); err != nil {
		return nil, nil, err
	} else {
		c.BundleIDs = append(c.BundleIDs, meta.ID)
		changes = slices.Concat(changes, meta.Save(prompt, data), c.Save())
	}
	reply := BundleReply{
		BundleID:   meta.ID,
		CycleID:    c.ID,
		Files:      meta.Paths(),
		Checksums:  meta.Checksums,
		TotalNotes: len(notes),
	}
	reply.Prompt, reply.NextOffset = call.PageOfLines(args.Paging, args.Budget(reply), string(prompt))
	return reply, changes, nil
}

// subjects returns what a passage declares or lies in, and the code and the rules that it names.
func (b *notebook) subjects(n placed) (own, named []int64) {
	stored, _ := b.File(n.Place.File)
	inPassage := func(line int) bool { return n.Line <= line && line <= n.EndLine }
	if e, ok := b.Entity(n.key); ok {
		own = b.Contents(e)
	} else if e, ok := b.EntityAt(stored.ID, n.Line); ok {
		own = []int64{e.ID}
	}
	var spec int64
	for _, e := range b.EntitiesOfFile(stored.ID) {
		if e.Deleted {
			continue
		} else if e.Type == kb.Spec {
			spec = e.ID
		} else if inPassage(e.Line) && e.Type != kb.Module && (n.key == "" || e.Type != kb.Symbol) {
			own = append(own, e.ID)
		}
		for _, r := range b.Outgoing(e.ID) {
			other := b.EntityByID(r.Dst).Type
			if r.Strength == kb.Reference && (other == kb.Symbol || other == kb.Module || other == kb.Rule) &&
				slices.ContainsFunc(b.Evidence(r.ID), func(f db.Fact) bool { return slices.ContainsFunc(f.Lines, inPassage) }) {
				named = append(named, r.Dst)
			}
		}
	}
	// Prose of a spec that is about no one rule concerns the code that answers to the whole.
	if spec != 0 && !slices.ContainsFunc(own, func(id int64) bool { return b.EntityByID(id).Type == kb.Rule }) {
		own = append(own, spec)
	}
	return own, named
}

// affectedBy follows the graph from a note's passage, as impact_analysis does for two steps and
// affected_tests to the end.
func (b *notebook) affectedBy(n placed) (a notefiles.Affected, err error) {
	const most = 10
	own, named := b.subjects(n)
	subjects := slices.Concat(own, named)
	users := b.Walk(db.Affected, db.Origins(subjects), 2)
	for _, id := range named {
		subjects = append(subjects, b.Contents(*b.EntityByID(id))...)
	}
	runs, err := graph.WalkFrom(b.View, subjects, db.SurelyRun, 0)
	if err != nil {
		return a, err
	}
	add := func(list *[]notefiles.Use, e *db.Entity, distance int) {
		if !slices.ContainsFunc(*list, func(u notefiles.Use) bool { return u.Key == e.Key }) {
			*list = append(*list, notefiles.Use{Key: e.Key, File: e.File, Line: e.Line, Distance: distance})
		}
	}
	isCode := func(e *db.Entity) bool { return e.Type == kb.Symbol || e.Type == kb.Module }
	for _, id := range named {
		if isCode(b.EntityByID(id)) {
			add(&a.Code, b.EntityByID(id), 1)
		}
	}
	for _, r := range users.Found() {
		if e := b.EntityByID(r.ID); isCode(e) && e.Hints&kb.InTest == 0 {
			add(&a.Code, e, r.Distance)
		}
	}
	for _, s := range graph.TestsOf(b.View, runs, map[int64]bool{}, false) {
		a.Tests = append(
			a.Tests,
			notefiles.Use{Key: s.Test.Key, File: s.Test.File, Line: s.Test.Line, Distance: s.By.Distance},
		)
	}
	nearest := func(list []notefiles.Use) ([]notefiles.Use, int) {
		slices.SortFunc(
			list,
			func(x, y notefiles.Use) int { return cmp.Or(x.Distance-y.Distance, strings.Compare(x.Key, y.Key)) },
		)
		return list[:min(len(list), most)], len(list)
	}
	a.Code, a.TotalCode = nearest(a.Code)
	a.Tests, a.TotalTests = nearest(a.Tests)
	return a, nil
}
