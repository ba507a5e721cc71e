package graph

import (
	"fmt"
	"slices"

	"github.com/bunner-kb/bunner-kb/db"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var AffectedTestsTool = call.Reading(call.Tool{
	Name:        "affected_tests",
	Description: "Which tests must run after a change? Files and cases, best first. Those marked possible may not get there.",
	Minimal:     true,
	Params: []call.Param{
		{Name: "targets", Type: "array", Required: true, Description: "Keys, paths or names of what changed"},
		{Name: "list", Type: "string", Enum: []string{"files", "tests"}},
		{Name: "runner", Type: "string", Enum: call.Names(kb.Runners), Description: "List its arguments instead"},
		call.LimitParam, call.OffsetParam,
	},
}, affectedTests)

type affectedArgs struct {
	call.Paging
	Targets []string
	List    string
	Runner  kb.Runner
}

type AffectedReply struct {
	Files      []TestFile `json:"files,omitzero"`
	TotalFiles int        `json:"totalFiles"`
	// PossibleFiles counts those of the files that are marked possible, and SuiteFiles all test files of the workspace.
	PossibleFiles int        `json:"possibleFiles"`
	SuiteFiles    int        `json:"suiteFiles"`
	Tests         []testCase `json:"tests,omitzero"`
	TotalTests    int        `json:"totalTests"`
	// Arguments are those of a runner that is started at the root.
	Arguments []string `json:"arguments,omitzero"`
	// NextOffset belongs to the files, unless only the tests were asked for.
	NextOffset  int      `json:"nextOffset,omitempty"`
	Unsure      []Unsure `json:"unsure,omitempty"`
	TotalUnsure int      `json:"totalUnsure,omitempty"`
	// StaleTargets lists targets that changed after they were indexed.
	StaleTargets []string `json:"staleTargets,omitempty"`
	// UnknownTargets lists those that are neither an entity nor a path. The answer is for the others.
	UnknownTargets []string `json:"unknownTargets,omitempty"`
}

// TestFile is a file with tests that must run.
type TestFile struct {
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

// Unsure is a place where the graph cannot tell what a change reaches.
type Unsure struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
	// TestFiles are some of the test files that get there and are not named otherwise.
	TestFiles      []string `json:"testFiles,omitempty"`
	TotalTestFiles int      `json:"totalTestFiles,omitempty"`
}

func affectedTests(q *call.View, args affectedArgs) (call.Answer, error) {
	c, err := changeOf(q, args.Targets)
	if err != nil {
		return nil, err
	}
	return testsAfter(q, c, args)
}

// TestsAfter returns all the test files for some changed entities, modules that load differently, and other files.
func TestsAfter(q *call.View, changed, loaded []int64, others []string) (AffectedReply, error) {
	c := changeSet{changed: changed, loaded: loaded}
	for _, file := range others {
		addPath(q, &c, file)
	}
	for _, id := range loaded {
		addSettings(q, &c, q.EntityByID(id).File)
	}
	return testsAfter(q, c, affectedArgs{Paging: call.Whole, List: "files"})
}

// IsTested reports whether any test may get to an entity.
func IsTested(q *call.View, e *db.Entity) bool {
	isTest := func(v *db.Visit) bool {
		at := q.EntityByID(v.ID)
		runsModule := at.Type == kb.Module && (v.Mode == db.Plain || v.Mode == db.Loading)
		return (at.Type == kb.Test || runsModule) && RunsTests(q, at)
	}
	return q.Nearest(db.PossiblyRun, db.Origins(q.Contents(*e)), nil, isTest) != nil
}

func testsAfter(q *call.View, c changeSet, args affectedArgs) (AffectedReply, error) {
	s, err := selectTests(q, c)
	if err != nil {
		return AffectedReply{}, err
	}
	files, tests := s.ranked()
	reply := AffectedReply{
		TotalFiles:     len(files),
		SuiteFiles:     q.CountTestFiles(),
		TotalTests:     len(tests),
		Unsure:         call.First(call.ReplyBudget/5, s.unsure),
		TotalUnsure:    len(s.unsure),
		StaleTargets:   call.First(call.ReplyBudget/10, c.stale),
		UnknownTargets: call.First(call.ReplyBudget/10, c.unknown),
	}
	for _, f := range files {
		if f.Possible {
			reply.PossibleFiles++
		}
	}
	fillAffected(q, &reply, args, files, tests)
	return reply, nil
}

func fillAffected(q *call.View, reply *AffectedReply, args affectedArgs, files []TestFile, tests []selected) {
	if args.Runner != "" {
		all := q.Workspace.Conventions().RunnerArguments(args.Runner, testPaths(q, files, tests, args.Runner))
		reply.Arguments, _, reply.NextOffset = call.PageOf(args.Paging, args.Budget(reply), all)
		return
	}
	if args.List != "tests" {
		budget := args.Brief(args.Budget(reply))
		if args.List == "" {
			// Naming every file matters more than explaining each.
			budget = budget * 3 / 4
			if len(call.Encode(files)) > budget {
				for i := range files {
					files[i].Chain = nil
				}
			}
		}
		reply.Files, _, reply.NextOffset = call.PageOf(args.Paging, budget, files)
	}
	if args.List != "files" {
		p := args.Paging
		budget := p.Brief(p.Budget(reply))
		if args.List == "" {
			p.Offset = 0
			budget = min(budget, call.LargeBudget/4)
		}
		var next int
		reply.Tests, _, next = call.Page(p, budget, len(tests), func(i int) (testCase, bool) {
			s := tests[i]
			return testCase{
				EntityKey: s.Test.Key,
				File:      s.Test.File,
				Line:      s.Test.Line,
				Distance:  s.By.Distance,
				Chain:     chainTo(q, s),
				Possible:  s.possible,
				Stale:     q.IsStale(s.Test.File),
			}, true
		})
		if args.List == "tests" {
			reply.NextOffset = next
		}
	}
}

func chainTo(q *call.View, s selected) []string {
	chain := PathTo(q, s.By)
	if s.By.ID != s.Test.ID {
		chain = append(chain, s.Test.Key)
	}
	return chain
}

// testPaths names the selected tests, each by the widest thing that is selected whole: its file, its suite or itself.
// A suite may inherit cases, which are no entities of its own. Go's runner takes only the names of functions.
func testPaths(q *call.View, files []TestFile, tests []selected, runner kb.Runner) (paths []kb.TestPath) {
	for _, s := range tests {
		named := q.EntityByID(s.By.ID)
		if runner == kb.GoTest {
			named = s.Test
		}
		path := kb.TestPath{File: s.Test.File}
		for ; named.Type == kb.Test; named = q.EntityByID(named.ParentID) {
			path.Names = slices.Insert(path.Names, 0, named.Name)
		}
		paths = append(paths, path)
	}
	for _, f := range files {
		if f.Tests == 0 && runner != kb.GoTest { // it could not be parsed
			paths = append(paths, kb.TestPath{File: f.File})
		}
	}
	return withoutInner(paths)
}

// withoutInner drops the tests that lie inside others, which a runner would run twice.
func withoutInner(paths []kb.TestPath) []kb.TestPath {
	key := func(p kb.TestPath, names int) string { return fmt.Sprintf("%q%q", p.File, p.Names[:names]) }
	listed := map[string]bool{}
	for _, p := range paths {
		listed[key(p, len(p.Names))] = true
	}
	return slices.DeleteFunc(paths, func(p kb.TestPath) bool {
		for names := range p.Names {
			if listed[key(p, names)] {
				return true
			}
		}
		return false
	})
}
