package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var integrityTool = reading(Tool{
	Name: "verify_integrity",
	Description: "Check the index (structural, the default) or the code (semantic: gaps, cycles, references to " +
		"deleted things). Name one check to page its findings.",
	Params: []Param{
		{Name: "level", Type: "string", Enum: []string{"structural", "semantic", "full"}},
		{Name: "check", Type: "string"}, limitParam, offsetParam,
	},
}, func(q *query, args integrityArgs) (any, error) { return q.verify(args) })

type integrityArgs struct {
	paging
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
	*cycle
}

type check struct {
	name, level string
	find        func(*query) []finding
}

var allChecks = []check{
	{"database_file", "structural", findDamage},
	stored(db.DanglingRelations, "structural"),
	stored(db.OrphanFacts, "structural"),
	stored(db.MissingSources, "structural"),
	stored(db.MissingEvidence, "structural"),
	{"stale_sources", "structural", findStale},
	stored(db.UnimplementedSpec, "semantic"),
	stored(db.UntestedCode, "semantic"),
	{"dependency_cycles", "semantic", findCycles},
	stored(db.GhostReferences, "semantic"),
	stored(db.DuplicateEntities, "semantic"),
}

func stored(c db.Check, level string) check {
	return check{string(c), level, func(q *query) (all []finding) {
		for _, f := range q.Find(c) {
			all = append(all, q.findingAt(f.Entity, f.Detail))
		}
		return all
	}}
}

func (q *query) findingAt(entity int64, detail string) finding {
	e := q.entity(entity)
	return finding{EntityKey: e.Key, File: e.File, Line: e.Line, Detail: text.Clip(detail, 400)}
}

func findDamage(q *query) (all []finding) {
	for _, line := range q.Damage() {
		all = append(all, q.findingAt(0, line))
	}
	return all
}

func findStale(q *query) (all []finding) {
	changed := q.StaleFiles(q.ctx)
	for _, path := range changed {
		all = append(all, finding{File: path, Detail: "it differs from what was indexed, and is queued"})
	}
	for _, path := range q.OutdatedSources() {
		if file, _ := q.File(path); !slices.Contains(changed, path) {
			all = append(all, finding{File: path, Detail: strings.TrimSpace("its entities are from an earlier version. " + file.Reason)})
		}
	}
	return all
}

func isTypeUse(r db.Relation) bool { return r.Via == kb.ViaType || r.Via == kb.ViaImplements }

func findCycles(q *query) (all []finding) {
	var links []link
	for _, r := range append(q.Imports(), q.DeclaredDependencies()...) {
		links = append(links, linkOf(r))
	}
	for _, c := range q.cycles(links) {
		f := q.findingAt(c.first, "")
		f.cycle = &c
		all = append(all, f)
	}
	return all
}

func (q *query) verify(args integrityArgs) (reply integrityReply, err error) {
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
		found, reply.Checks = append(found, findings), append(reply.Checks, checkResult{Name: c.name, Count: len(findings)})
		reply.TotalIssues += len(findings)
		failing += min(1, len(findings))
	}
	if len(reply.Checks) == 0 {
		return reply, problemf(reasonArguments, "there is no check %q; the checks are: %s", args.Check, strings.Join(known, ", "))
	}
	reply.OK = reply.TotalIssues == 0
	share := args.budget(reply)/max(1, failing) - 50
	for i := range reply.Checks {
		reply.Checks[i].Findings, _, reply.Checks[i].NextOffset = pageOf(args.paging, share, found[i])
	}
	return reply, q.ctx.Err()
}
