package sync

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/bunner-kb/bunner-kb/parsers"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync/internal/extract"
	"github.com/bunner-kb/bunner-kb/sync/internal/link"
	"github.com/bunner-kb/bunner-kb/sync/internal/scan"
)

const (
	// longRun is the number of files from which a run tells the other processes that it is under way.
	longRun = 200
	// batchTime is how soon a first index commits, so that early questions get partial answers. Each commit
	// writes again the pages of the indexes, so later ones come further apart.
	batchTime = time.Second
)

// filesPerWorld bounds the memory of a large run: after so many files, what was worked out for them is dropped.
// They come in the order of their paths, so the next ones need little of it. Tests lower it.
var filesPerWorld = 5000

// run brings the database up to date with a plan, inside one write transaction. Only a first
// index commits on the way; any later run becomes visible whole, or not at all.
type run struct {
	setup    *setup
	tx       *db.Tx
	trigger  Trigger
	started  time.Time
	progress func(Progress)
	// rederive says that another program or other parsers wrote what is stored.
	rederive bool
	// batched says that this is a first index, which commits on the way.
	batched bool
	// adopts says that this is a first index that starts from the graph of another worktree.
	adopts bool
	// serving says that questions may come during the run.
	serving bool
	// supposed stands in for the files on disk, in a replay.
	supposed Versions

	begun      bool
	committed  time.Time
	hasLookups bool
	changed    map[link.Question]bool
	world      *link.World
	created    []db.File
	result     Result
}

// begin records the run. One that turns out to have nothing to do, as most polls do, leaves no row.
func (r *run) begin() {
	if !r.begun {
		r.begun = true
		r.tx.BeginRun(string(r.trigger), r.started)
	}
}

// @implements PROMISE-1, PROMISE-4
func (r *run) execute(ctx context.Context, p plan) error {
	r.tx.Stats.FilesScanned = p.scanned
	r.changed = map[link.Question]bool{}
	r.committed = r.started
	r.world = link.NewWorld(r.settingsAt, r.tx)
	if r.rederive {
		r.tx.ForgetLinking()
	}
	r.hasLookups = r.tx.HasLookups()
	for _, path := range p.probes {
		r.begin()
		r.tx.DropProbe(path)
		r.touch(link.AskRead, path, "")
	}
	return r.tx.Load(db.Load{
		Files:     len(p.candidates) + len(p.gone),
		Unwatched: r.batched && !r.serving,
		Entities:  func() error { return r.extractAll(ctx, p) },
		Relations: func() error { return r.linkAll(ctx) },
	})
}

func (r *run) extractAll(ctx context.Context, p plan) error {
	err := inOrder(ctx, len(p.candidates), r.setup.workers,
		func(i int) candidate { return p.candidates[i] },
		func(c candidate) outcome { return examine(r.setup.scanner, c, r.rederive, true) },
		counted(r, "extracting", len(p.candidates), r.apply))
	if err != nil {
		return err
	}
	if len(p.gone) >= longRun {
		r.begin()
		r.tx.TombstoneAll(p.gone)
	}
	for _, was := range p.gone {
		now := was
		now.Status = kb.Deleted
		now.Reason, now.Cause = "", ""
		now.CheckedNs = time.Now().UnixNano()
		if err := r.apply(outcome{was: was, file: now}); err != nil {
			return err
		}
	}
	r.derive()
	r.settle()
	if !r.adopts {
		r.tx.RecordRenames(r.created)
	}
	return r.tx.Err()
}

// derive makes the entities that no one file decides.
func (r *run) derive() {
	if !r.tx.TakeDerivingOwed() && !r.rederive {
		return
	}
	r.begin()
	drafts, err := extract.Derived(r.setup.scanner.Parsers, link.NewWorld(r.settingsAt, r.tx).Host())
	if err != nil {
		r.result.Errors = append(
			r.result.Errors,
			db.FileError{Path: ".", Error: "deriving the schema failed: " + err.Error()},
		)
	}
	r.tx.PutDerived(drafts, r.rederive)
}

// forgetExcluded has the tombstones of files that are now ignored or excluded forget their text,
// also those of a file that was deleted first.
func (r *run) forgetExcluded(scopes []string) {
	exclusions := r.setup.scanner.Exclusions()
	var excluded []db.File
	for _, scope := range scopes {
		for _, f := range r.tx.FilesWithTombstones(scope) {
			if exclusions.Why(f.Path) != "" {
				excluded = append(excluded, f)
			}
		}
	}
	if excluded != nil {
		r.begin()
		r.tx.ForgetText(excluded)
	}
}

func counted[T any](r *run, stage string, total int, consume func(T) error) func(T) error {
	done := 0
	return func(item T) error {
		done++
		r.progress(Progress{Stage: stage, Done: done, Total: total})
		return consume(item)
	}
}

// touch notes that a question would now be answered differently.
func (r *run) touch(kind byte, subject, detail string) {
	if r.hasLookups {
		r.changed[link.Ask(kind, subject, detail)] = true
	}
}

// touchPresence notes that a file has come or gone.
func (r *run) touchPresence(file string) {
	r.touch(link.AskExists, file, "")
	for r.hasLookups && file != "." {
		file = path.Dir(file)
		r.touch(link.AskFilesUnder, file, "")
	}
}

// apply writes the outcome of one file.
func (r *run) apply(o outcome) error {
	if o.same {
		if (o.file.Hash != "" || o.searched) && (o.file.Stat != o.was.Stat || scan.SameStat(o.file, o.file.Stat)) {
			r.tx.TouchFile(o.file)
		}
		if o.searched {
			r.tx.PutFilter(o.file.ID, o.filter)
		}
		return r.tx.Err()
	}
	if !o.was.IsPresent() && o.file.Status == kb.Deleted {
		return nil
	}
	r.begin()
	r.result.note(o)
	r.tx.PutFile(&o.file)
	r.tx.PutFilter(o.file.ID, o.filter)
	r.tx.PutMarks(o.file.ID, o.marks)
	if o.was.IsPresent() != o.file.IsPresent() {
		r.touchPresence(o.file.Path)
	}
	hadFacts := o.was.IsPresent() && o.was.Status != kb.Skipped
	switch {
	case o.extracted:
		r.tx.Stats.FilesExtracted++
		if !hadFacts {
			r.created = append(r.created, o.file)
		}
		r.tx.PutEntities(o.file, o.drafts, r.rederive)
		r.putLinkData(o)
	case !hadFacts:
	case o.file.Status != kb.Failed || r.adopts:
		r.tx.Stats.FilesDeleted++
		r.tx.PutEntities(o.file, nil, false)
		r.putLinkData(o)
	case r.rederive:
		r.putLinkData(o) // its last good facts stay, but link data in another program's encoding cannot
	}
	if r.batchDue() {
		r.settle()
		return r.commit()
	}
	return r.tx.Err()
}

func (r *run) putLinkData(o outcome) {
	if slices.Contains(o.link.Provides, parsers.DerivedFrom) ||
		(o.was.IsPresent() && slices.Contains(r.tx.Provides(o.file.ID), parsers.DerivedFrom)) {
		r.tx.OweDeriving()
	}
	if r.hasLookups {
		extract.ChangedEntries(
			extract.DecodeEntries(extract.Unpack(r.tx.Interface(o.file.ID))),
			o.entries,
			func(name string, isInBoth bool) {
				r.touch(link.AskEntry, o.file.Path, name)
				if !isInBoth {
					r.touch(link.AskAnyEntry, name, "")
				}
			},
		)
		before := r.tx.Provides(o.file.ID)
		after := slices.Sorted(slices.Values(o.link.Provides))
		for _, name := range slices.Concat(before, after) {
			_, had := slices.BinarySearch(before, name)
			if _, has := slices.BinarySearch(after, name); had != has {
				r.touch(link.AskProviders, name, "")
			}
		}
	}
	r.tx.PutLinkData(o.file.ID, o.link)
	if r.tx.Stats.FilesExtracted <= filesPerWorld {
		r.world.Keep(o.file.Path, o.encoded)
	}
}

// settle finishes the entities written so far, and records which files they leave to be linked again.
func (r *run) settle() {
	for _, key := range r.tx.Settle() {
		r.touch(link.AskEntity, key, "")
	}
	link.Invalidate(r.tx, r.changed)
	clear(r.changed)
}

func (r *run) batchDue() bool {
	return r.batched && r.tx.MayCommit() && time.Since(r.committed) > max(batchTime, r.committed.Sub(r.started)/2)
}

func (r *run) commit() error {
	err := r.tx.Commit()
	r.committed = time.Now()
	return err
}

// linkAll links what is owed. Routes are known only after that, so the files that ask for them may be owed again.
func (r *run) linkAll(ctx context.Context) error {
	if err := r.linkOwed(ctx); err != nil || !r.tx.TakeRoutesChanged() {
		return cmp.Or(err, r.tx.Err())
	}
	link.Invalidate(r.tx, map[link.Question]bool{link.Ask(link.AskRoutes, "", ""): true})
	return r.linkOwed(ctx)
}

func (r *run) linkOwed(ctx context.Context) error {
	files := r.tx.Unlinked()
	if len(files) == 0 {
		return r.tx.Err()
	}
	r.begin()
	if len(files) >= longRun {
		r.world.LoadAll()
	}
	put := counted(
		r,
		"linking",
		len(files),
		func(l link.Linked) error { return link.WithTx(r.world, func(*db.Tx) error { return r.putLinks(l) }) },
	)
	for share := range slices.Chunk(files, filesPerWorld) {
		if err := r.linkShare(ctx, share, put); err != nil {
			return err
		}
		r.world = r.world.Renewed()
	}
	return nil
}

func (r *run) linkShare(ctx context.Context, files []db.File, put func(link.Linked) error) error {
	w := r.world
	err := inOrder(ctx, len(files), r.setup.workers,
		func(i int) link.Job { return w.JobOf(files[i]) },
		func(j link.Job) link.Linked { return link.File(r.setup.scanner.Parsers, w, j) }, put)
	w.Finish()
	return err
}

func (r *run) putLinks(l link.Linked) error {
	if l.Err != nil {
		r.result.Errors = append(r.result.Errors, db.FileError{Path: l.File.Path, Error: "linking failed: " + l.Err.Error()})
	}
	r.world.Store(l)
	if r.batchDue() {
		r.world.Save()
		return r.commit()
	}
	return r.tx.Err()
}
