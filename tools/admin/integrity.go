package admin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var IntegrityTool = call.Reading(call.Tool{
	Name:        "verify_integrity",
	Description: "Check the index (structural, the default) or the code (semantic). Name a check to page it.",
	Params: []call.Param{
		{Name: "level", Type: "string", Enum: []string{"structural", "semantic", "full"}},
		{Name: "check", Type: "string"}, call.LimitParam, call.OffsetParam,
	},
}, func(q *call.View, args integrityArgs) (call.Answer, error) { return verify(q, args) })

type integrityArgs struct {
	call.Paging
	Level, Check string
}

type integrityReply struct {
	Level       string        `json:"level"`
	OK          bool          `json:"ok"`
	TotalIssues int           `json:"totalIssues"`
	Checks      []checkResult `json:"checks"`
}

type checkResult struct {
	Name       string    `json:"name"`
	Count      int       `json:"count"`
	Findings   []finding `json:"findings,omitempty"`
	NextOffset int       `json:"nextOffset,omitempty"`
}

type finding struct {
	EntityKey string `json:"entityKey,omitempty"`
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Detail    string `json:"detail,omitempty"`
	*graph.Cycle
}

type check struct {
	name, level string
	find        func(*call.View) []finding
}

var allChecks = []check{
	{name: "database_file", level: "structural", find: findDamage},
	stored(db.DanglingRelations, "structural"),
	stored(db.DanglingSites, "structural"),
	stored(db.OrphanFacts, "structural"),
	stored(db.MissingSources, "structural"),
	stored(db.MissingEvidence, "structural"),
	{name: "stale_sources", level: "structural", find: findStale},
	stored(db.UnimplementedSpec, "semantic"),
	stored(db.UntestedCode, "semantic"),
	{name: "dependency_cycles", level: "semantic", find: findCycles},
	stored(db.GhostReferences, "semantic"),
	stored(db.DuplicateEntities, "semantic"),
}

func stored(c db.Check, level string) check {
	return check{name: string(c), level: level, find: func(q *call.View) (all []finding) {
		for _, f := range q.Find(c) {
			all = append(all, findingAt(q, f.Entity, f.Detail))
		}
		return all
	}}
}

func findingAt(q *call.View, entity int64, detail string) finding {
	e := q.EntityByID(entity)
	return finding{EntityKey: e.Key, File: e.File, Line: e.Line, Detail: text.Clip(detail, 400)}
}

func findDamage(q *call.View) (all []finding) {
	for _, line := range q.Damage() {
		all = append(all, findingAt(q, 0, line))
	}
	return all
}

func findStale(q *call.View) (all []finding) {
	changed := q.StaleFiles(q.Ctx)
	for _, path := range changed {
		all = append(all, finding{File: path, Detail: "it differs from what was indexed, and is queued"})
	}
	for _, path := range q.OutdatedSources() {
		if file, _ := q.File(path); !slices.Contains(changed, path) {
			all = append(
				all,
				finding{File: path, Detail: strings.TrimSpace("its entities are from an earlier version. " + file.Reason)},
			)
		}
	}
	return all
}

func findCycles(q *call.View) (all []finding) {
	for _, c := range graph.DependencyCyclesOf(q) {
		f := findingAt(q, c.First, "")
		f.Cycle = &c
		all = append(all, f)
	}
	return all
}

func verify(q *call.View, args integrityArgs) (reply integrityReply, err error) {
	reply.Level = cmp.Or(args.Level, "structural")
	var known []string
	var found [][]finding
	failing := 0
	for _, c := range allChecks {
		known = append(known, c.name)
		if c.name == args.Check {
			reply.Level = c.level
		} else if args.Check != "" || (reply.Level != "full" && reply.Level != c.level) {
			continue
		}
		findings := c.find(q)
		found = append(found, findings)
		reply.Checks = append(reply.Checks, checkResult{Name: c.name, Count: len(findings)})
		reply.TotalIssues += len(findings)
		failing += min(1, len(findings))
	}
	if len(reply.Checks) == 0 {
		return reply, call.Problemf(
			call.ReasonArguments,
			"there is no check %q; the checks are: %s",
			args.Check,
			strings.Join(known, ", "),
		)
	}
	reply.OK = reply.TotalIssues == 0
	share := args.Budget(reply)/max(1, failing) - 50
	for i := range reply.Checks {
		reply.Checks[i].Findings, _, reply.Checks[i].NextOffset = call.PageOf(args.Paging, share, found[i])
	}
	return reply, q.Ctx.Err()
}
