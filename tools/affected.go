package tools

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var affectedTestsTool = reading(Tool{
	Name: "affected_tests",
	Description: "Which tests must run after a change? Test files and cases, nearest first, each with its chain. " +
		"possible marks those that may not get there; unsure, what cannot be followed.",
	minimal: true,
	Params: []Param{
		{Name: "targets", Type: "array", Required: true, Description: "Keys, paths or names of what changed"},
		{Name: "list", Type: "string", Enum: []string{"files", "tests"}, Description: "The list to page"},
		limitParam, offsetParam,
	},
}, affectedTests)

type affectedArgs struct {
	paging
	Targets []string
	List    string
}

type affectedReply struct {
	Files      []testFile `json:"files,omitzero"`
	TotalFiles int        `json:"totalFiles"`
	// PossibleFiles counts those of the files that are marked possible, and SuiteFiles all test files of the workspace.
	PossibleFiles int        `json:"possibleFiles"`
	SuiteFiles    int        `json:"suiteFiles"`
	Tests         []testCase `json:"tests,omitzero"`
	TotalTests    int        `json:"totalTests"`
	// NextOffset belongs to the files, unless only the tests were asked for.
	NextOffset  int      `json:"nextOffset,omitempty"`
	Unsure      []unsure `json:"unsure,omitempty"`
	TotalUnsure int      `json:"totalUnsure,omitempty"`
	// StaleTargets lists targets that changed after they were indexed.
	StaleTargets []string `json:"staleTargets,omitempty"`
}

type testFile struct {
	File     string `json:"file"`
	Distance int    `json:"distance"`
	Tests    int    `json:"tests"`
	Possible bool   `json:"possible,omitempty"`
	Stale    bool   `json:"stale,omitempty"`
	// Chain explains its nearest test. It is left out when the tests are listed beside the files and room is short.
	Chain []string `json:"chain,omitempty"`
}

type testCase struct {
	EntityKey string   `json:"entityKey"`
	File      string   `json:"file"`
	Line      int      `json:"line"`
	Distance  int      `json:"distance"`
	Chain     []string `json:"chain"`
	Possible  bool     `json:"possible,omitempty"`
	Stale     bool     `json:"stale,omitempty"`
}

// unsure is a place where the graph cannot tell what a change reaches.
type unsure struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
	// TestFiles are some of the test files that get there and are not named otherwise.
	TestFiles      []string `json:"testFiles,omitempty"`
	TotalTestFiles int      `json:"totalTestFiles,omitempty"`
}

// selected is a test that must run, with the end of the walk that explains it: the test itself, its suite or its file.
type selected struct {
	test     *db.Entity
	by       *reached
	possible bool
}

func affectedTests(q *query, args affectedArgs) (any, error) {
	c, err := q.changeOf(args.Targets)
	if err != nil {
		return nil, err
	}
	var tests []selected
	taken := map[int64]bool{}
	for _, loosely := range []bool{false, true} {
		w := q.newWalk(c.changed)
		for _, module := range c.loaded {
			w.visit(&reached{id: module, mode: loading})
		}
		if err := w.run(0, reach{q, loosely}.expand); err != nil {
			return nil, err
		}
		tests = append(tests, q.testsOf(w, taken, loosely)...)
	}
	files := q.testFiles(tests)
	doubts, err := q.computedImports(files)
	if err != nil {
		return nil, err
	}
	doubts = append(c.unsure, doubts...)
	reply := affectedReply{
		TotalFiles: len(files), SuiteFiles: q.CountTestFiles(), TotalTests: len(tests),
		Unsure: first(replyBudget/5, doubts), TotalUnsure: len(doubts), StaleTargets: first(replyBudget/10, c.stale),
	}
	for _, f := range files {
		if f.Possible {
			reply.PossibleFiles++
		}
	}
	q.fillAffected(&reply, args, files, tests)
	return reply, nil
}

func (q *query) fillAffected(reply *affectedReply, args affectedArgs, files []testFile, tests []selected) {
	if args.List != "tests" {
		budget := args.budget(reply)
		if args.List == "" {
			// Naming every file matters more than explaining each.
			if budget = budget * 3 / 4; len(encode(files)) > budget {
				for i := range files {
					files[i].Chain = nil
				}
			}
		}
		reply.Files, _, reply.NextOffset = pageOf(args.paging, budget, files)
	}
	if args.List != "files" {
		p := args.paging
		budget := p.budget(reply)
		if args.List == "" {
			p.Offset, budget = 0, min(budget, largeBudget/4)
		}
		var next int
		reply.Tests, _, next = page(p, budget, len(tests), func(i int) (testCase, bool) {
			s := tests[i]
			return testCase{s.test.Key, s.test.File, s.test.Line, s.by.distance, q.chain(s), s.possible, q.stale(s.test.File)}, true
		})
		if args.List == "tests" {
			reply.NextOffset = next
		}
	}
}

func (q *query) chain(s selected) []string {
	chain := q.path(s.by)
	if s.by.id != s.test.ID {
		chain = append(chain, s.test.Key)
	}
	return chain
}

// testsOf returns the cases that a walk reached, themselves or through their suite or file, leaving out those already taken.
func (q *query) testsOf(w *walk, taken map[int64]bool, possible bool) (tests []selected) {
	var take func(e *db.Entity, by *reached)
	take = func(e *db.Entity, by *reached) {
		if taken[e.ID] || q.traits(e).Skipped || q.traits(e).Todo || e.Deleted {
			return
		}
		taken[e.ID] = true
		children := slices.DeleteFunc(q.Children(e.ID), func(child db.Entity) bool { return child.Type != kb.Test })
		if e.Type == kb.Test && (len(children) == 0 || q.traits(e).Kind != "suite") && !q.gone(e) {
			tests = append(tests, selected{e, by, possible})
		}
		for i := range children {
			take(&children[i], by)
		}
	}
	for _, r := range w.order {
		if e := q.entity(r.id); e.Type == kb.Test || (e.Type == kb.Module && *w.modes.of(r.id)&(1<<changed|1<<loading) != 0) {
			take(e, r)
		}
	}
	slices.SortFunc(tests, func(a, b selected) int {
		return cmp.Or(a.by.distance-b.by.distance, cmp.Compare(a.test.File, b.test.File), a.test.Line-b.test.Line, cmp.Compare(a.test.Key, b.test.Key))
	})
	return tests
}

func (q *query) testFiles(tests []selected) (files []testFile) {
	index := map[string]int{}
	for _, s := range tests {
		i, ok := index[s.test.File]
		if !ok {
			i, index[s.test.File] = len(files), len(files)
			files = append(files, testFile{File: s.test.File, Distance: s.by.distance, Possible: s.possible, Stale: q.stale(s.test.File), Chain: q.chain(s)})
		}
		files[i].Tests++
	}
	return files
}

// computedImports reports each place that loads a module chosen at run time, if a test that is not selected gets there.
func (q *query) computedImports(files []testFile) ([]unsure, error) {
	const filesShown = 3
	sites := q.ComputedImports()
	w := q.newWalk(nil)
	for _, site := range sites {
		w.visit(&reached{id: site.User, mode: q.modeOfUser(site.User)})
	}
	if err := w.run(0, reach{q, false}.expand); err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, f := range files {
		named[f.File] = true
	}
	others := map[int64]map[string]bool{} // by the user of the import
	for _, s := range q.testsOf(w, map[int64]bool{}, false) {
		origin := s.by
		for origin.from != nil {
			origin = origin.from
		}
		if !named[s.test.File] {
			if others[origin.id] == nil {
				others[origin.id] = map[string]bool{}
			}
			others[origin.id][s.test.File] = true
		}
	}
	var doubts []unsure
	for _, site := range sites {
		if paths := slices.Sorted(maps.Keys(others[site.User])); len(paths) > 0 {
			doubts = append(doubts, unsure{
				site.File, site.Lines[0], "a dynamic import with a computed specifier: the tests that get here may load the changed code",
				paths[:min(len(paths), filesShown)], len(paths),
			})
		}
	}
	return doubts, nil
}
