// Package changes says what an edit has broken, and what must be looked at or run after it.
// It rests on the audit trail. A diff is first replayed on a copy of the database, so that it leaves one.
package changes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var lists = []string{"broken", "callers", "changed", "api", "routes", "tests", "untested", "rules", "documents"}

var definition = call.Tool{
	Name: "check_changes",
	Description: "What did my edit break? Call it after editing: broken references, callers of changed signatures, " +
		"API and routes, tests to run, rules and docs.",
	Minimal: true,
	Params: []call.Param{
		{Name: "diff", Type: "string", Long: true, Description: "A unified diff, already applied"},
		{Name: "since", Type: "string", Description: "A time or duration; default this server's start"},
		{Name: "list", Type: "string", Enum: lists},
		call.OffsetParam,
	},
}

// Tool answers with the start of each list, or with a page of one.
var Tool = call.Staged(definition, stage, func(q *call.View, args arguments, s scene) (call.Answer, error) {
	reply, err := check(q, s)
	if err != nil {
		return nil, err
	}
	return reply.paged(args), nil
})

// Unpaged is Tool with every list whole, for the shell.
var Unpaged = call.Staged(definition, stage, func(q *call.View, _ arguments, s scene) (call.Answer, error) {
	return check(q, s)
})

type arguments struct {
	call.Paging
	Diff, Since, List string
}

// scene says which edit is meant.
type scene struct {
	// before is the last run before it.
	before int64
	// patch is nil unless a diff tells it, and since is set otherwise.
	patch *patch
	since time.Time
}

// Reply is that of the tool.
type Reply struct {
	// Since is missing for a diff.
	Since     string           `json:"since,omitempty"`
	Broken    []Broken         `json:"broken"`
	Callers   []Caller         `json:"callers"`
	Changed   []Change         `json:"changed"`
	API       []Change         `json:"api"`
	Routes    []RouteChange    `json:"routes"`
	Tests     []graph.TestFile `json:"tests"`
	Untested  []Mention        `json:"untested"`
	Rules     []graph.RuleLink `json:"rules"`
	Documents []Mention        `json:"documents"`
	// Totals has the whole length of each list that is not empty.
	Totals     map[string]int `json:"totals"`
	NextOffset int            `json:"nextOffset,omitempty"`
	// Unsure names the changed files of which the graph knows too little to tell.
	Unsure      []graph.Unsure `json:"unsure,omitempty"`
	TotalUnsure int            `json:"totalUnsure,omitempty"`
	Note        string         `json:"note,omitempty"`

	// list is the one that was asked for, if any.
	list string
}

func stage(ctx context.Context, engine *call.Workspace, args arguments, show func(*call.Workspace, scene) error) error {
	if engine.ReadOnly() {
		return call.Problemf(call.ReasonRefused, "a database that is served read-only has no edits to check")
	}
	if args.Diff != "" && args.Since != "" {
		return call.Problemf(call.ReasonArguments, "check_changes: give diff or since, not both")
	}
	if err := catchUp(ctx, engine); err != nil {
		return err
	}
	var s scene
	err := engine.Look(ctx, func(q *call.View) (err error) {
		if args.Diff == "" {
			s, err = sceneSince(q, args.Since)
		} else {
			s.patch, err = readPatch(q, args.Diff)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case s.patch == nil:
		return show(engine, s)
	}
	return engine.Replay(ctx, s.patch.earlier, func(copied *sync.Engine, before int64) error {
		s.before = before
		return show(engine.On(copied), s)
	})
}

// catchUp also lets a server work off its events, which tell of files that have just been taken in.
func catchUp(ctx context.Context, engine *call.Workspace) error {
	const patience = 2 * time.Second
	err := engine.CatchUp(ctx, sync.ReadThrough)
	for timeout := time.After(patience); err == nil && !engine.ServesSince().IsZero(); {
		var lag sync.Lag
		if lag, err = engine.Lag(ctx); !lag.Behind() || lag.Warning != "" {
			break
		}
		select {
		case <-time.After(patience / 100):
		case <-timeout:
			return nil
		}
	}
	return err
}

func sceneSince(q *call.View, since string) (s scene, err error) {
	s.since = q.Workspace.ServesSince()
	if since != "" || s.since.IsZero() {
		s.since, err = call.ParseMoment("since", cmp.Or(since, "24h"), time.Now())
		s.before = q.RunBefore(s.since)
		return s, err
	}
	// The server's first run takes in what happened while none ran. It counts only if it met a later edit too.
	s.before = q.RunBefore(s.since)
	isInFirstRun := func(f db.File) bool { return isNewer(f, s.since) && q.LastRunOn(f.Path) == s.before+1 }
	if !slices.ContainsFunc(q.FilesUnder(""), isInFirstRun) {
		s.before++
	}
	return s, nil
}

// isNewer allows for the clock of a file system, which is a little behind.
func isNewer(f db.File, since time.Time) bool {
	const tick = 5 * time.Millisecond
	return f.CtimeNs >= since.Add(-tick).UnixNano()
}

func check(q *call.View, s scene) (Reply, error) {
	var r Reply
	if s.patch == nil {
		r.Since = db.Timestamp(s.since)
		if baseline := q.Baseline(); s.before < baseline {
			s.before = baseline
			r.Since = q.EndOfRun(baseline)
			r.Note = "The index was built at that time, so only a diff can tell of earlier edits."
		}
	} else if s.patch.outside > 0 {
		r.Note = fmt.Sprintf("%d of the diff's files are outside the workspace, and were left out.", s.patch.outside)
	}
	e := editSince(q, s.before)
	e.patch = s.patch
	r.Changed = e.changes()
	r.Broken, r.Callers = e.breakage()
	r.API, r.Routes = e.api(), e.routes()
	r.Untested = e.untested()
	r.Rules, r.Documents = e.rules(), e.documents()
	changed, loaded := e.origins()
	tests, err := graph.TestsAfter(q, changed, loaded, otherFiles(q, s, r.Since))
	r.Tests = tests.Files
	r.Unsure = append(e.unparsed(), tests.Unsure...)
	r.TotalUnsure = len(r.Unsure) + tests.TotalUnsure - len(tests.Unsure)
	r.count()
	return r, cmp.Or(err, q.Ctx.Err())
}

// otherFiles returns the changed files that have no entities, such as data and settings.
func otherFiles(q *call.View, s scene, since string) (paths []string) {
	if s.patch != nil {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(s.patch.earlier)), func(path string) bool {
			file, _ := q.File(path)
			return len(q.EntitiesOfFile(file.ID)) > 0
		})
	}
	at, _ := time.Parse(time.RFC3339, since) // it has just been written
	for _, f := range q.FilesUnder("") {
		if f.Cause == kb.NoParser && f.CtimeNs > at.UnixNano() {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

func (r *Reply) count() {
	lengths := []int{
		len(r.Broken), len(r.Callers), len(r.Changed), len(r.API), len(r.Routes),
		len(r.Tests), len(r.Untested), len(r.Rules), len(r.Documents),
	}
	r.Totals = map[string]int{}
	for i, list := range lists {
		if lengths[i] > 0 {
			r.Totals[list] = lengths[i]
		}
	}
}

// pager cuts the lists of one reply. What a short list leaves of its share goes to the later ones.
type pager struct {
	arguments
	room, waiting, next int
}

func cut[T any](p *pager, name string, all []T) (part []T) {
	switch {
	case p.List == name:
		part, _, p.next = call.PageOf(p.Paging, p.room, all)
		return part
	case p.List != "" || len(all) == 0:
		return []T{}
	}
	share := p.room / p.waiting
	if name == "broken" {
		share = max(share, p.room/2)
	}
	p.Offset = 0
	part, _, _ = call.PageOf(p.Paging, p.Brief(share), all)
	p.room -= min(share, len(call.Encode(part)))
	p.waiting--
	return part
}

func (r Reply) paged(args arguments) Reply {
	r.Unsure = call.First(call.ReplyBudget/8, r.Unsure)
	const forTheRest = 700
	p := &pager{arguments: args, room: call.ReplyBudget - forTheRest - len(call.Encode(r.Unsure)), waiting: len(r.Totals)}
	r.Broken = cut(p, "broken", r.Broken)
	r.Routes = cut(p, "routes", r.Routes)
	r.API = cut(p, "api", r.API)
	r.Rules = cut(p, "rules", r.Rules)
	r.Untested = cut(p, "untested", r.Untested)
	r.Documents = cut(p, "documents", r.Documents)
	r.Changed = cut(p, "changed", r.Changed)
	r.Callers = cut(p, "callers", r.Callers)
	r.Tests = cut(p, "tests", r.Tests)
	r.NextOffset = p.next
	r.list = args.List
	return r
}
