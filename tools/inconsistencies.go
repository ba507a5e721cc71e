package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
)

var inconsistencyTool = reading(Tool{
	Name:        "inconsistency_report",
	Description: "Rules without code, code without tests, unknown tags, duplicate IDs, broken links, cycles and more, by kind. Name a kind to page it.",
	Params: []Param{
		{Name: "scope", Type: "string", Description: "A folder, file, package or spec"},
		{Name: "kind", Type: "string"}, limitParam, offsetParam,
	},
}, inconsistencyReport)

// Finding is one inconsistency.
type Finding struct {
	Kind      string `json:"kind,omitempty"`
	EntityKey string `json:"entityKey,omitempty"`
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Message   string `json:"message"`
	// Subject tells apart the findings of one kind and entity. Unlike the line and the message, other edits leave it as it is.
	Subject    string   `json:"subject,omitempty"`
	NearMisses []string `json:"nearMisses,omitempty"`
	Stale      bool     `json:"stale,omitempty"`
	// about is the spec or rule concerned, when that is not the entity.
	about int64
}

// FindingKind is one kind of inconsistency.
type FindingKind struct {
	Name, Description string
	find              func(*query) ([]Finding, error)
}

// FindingKinds lists the kinds, mistakes before gaps.
func FindingKinds() []FindingKind {
	return []FindingKind{
		{"unknown_tag", "A tag, or an ID in a test's title, names no spec or rule, or several", faults(kb.UnknownTag)},
		{"duplicate_id", "One ID is declared twice", duplicateIDs},
		{"broken_link", "A link or a spec's reference leads to no file, heading or ID", faults(kb.BrokenLink)},
		{"retired_rule_used", "Code, a test or a spec rests on something retired or superseded", retiredUses},
		{"revalidation_required", "A rule's text changed after the code linked to it last did", revalidations},
		{"unreadable_spec", "A spec file, or a row of its rule table, could not be read", unreadableSpecs},
		{designDriftKind, "A region, a name or a signature in a design document does not match the code", designDrift},
		{"rule_without_code", "No code implements a rule", ruleGaps(true)},
		{"rule_without_test", "A rule is implemented, but no test names it or gets to its code", ruleGaps(false)},
		{"code_without_test", "No test gets to an exported symbol", untestedCode},
		{"cycle", "Modules, packages or specs depend on each other in a circle", dependencyCycles},
		{"orphan", "A module, a top-level symbol or a document has no relation to anything else", orphanFindings},
	}
}

// FindingNames lists the names of the kinds.
func FindingNames() (all []string) {
	for _, kind := range FindingKinds() {
		all = append(all, kind.Name)
	}
	return all
}

type inconsistencyArgs struct {
	paging
	Scope, Kind string
}

type inconsistencyReply struct {
	TotalFindings int            `json:"totalFindings"`
	Groups        []findingGroup `json:"groups"`
}

type findingGroup struct {
	Kind       string    `json:"kind"`
	Count      int       `json:"count"`
	Findings   []Finding `json:"findings,omitempty"`
	NextOffset int       `json:"nextOffset,omitempty"`
}

func inconsistencyReport(q *query, args inconsistencyArgs) (any, error) {
	kinds := FindingNames()
	if args.Kind == "" && slices.Contains(kinds, args.Scope) {
		args.Kind, args.Scope = args.Scope, ""
	}
	if args.Kind != "" {
		kinds = []string{args.Kind}
	}
	found, err := q.findings(kinds, args.Scope)
	if err != nil {
		return nil, err
	}
	var reply inconsistencyReply
	failing := 0
	for i, kind := range kinds {
		reply.Groups = append(reply.Groups, findingGroup{Kind: kind, Count: len(found[i])})
		reply.TotalFindings, failing = reply.TotalFindings+len(found[i]), failing+min(1, len(found[i]))
	}
	share := args.budget(reply)/max(1, failing) - 50
	for i, all := range found {
		reply.Groups[i].Findings, _, reply.Groups[i].NextOffset = pageUnchecked(args.paging, share, len(all), func(i int) (Finding, bool) {
			f := q.completed(all[i])
			f.Kind = ""
			return f, true
		})
	}
	return reply, nil
}

// Findings returns every inconsistency of some kinds within a scope, which may be empty.
func Findings(ctx context.Context, engine *sync.Engine, kinds []string, scope string) (all []Finding, err error) {
	_, err = engine.View(ctx, "", func(v *sync.View) error {
		if err := checkWorkspace(v.Workspaces(), ""); err != nil {
			return err
		}
		q := newQuery(ctx, engine, v)
		found, err := q.findings(kinds, scope)
		all = slices.Concat(found...)
		for i := range all {
			all[i] = q.completed(all[i])
		}
		return err
	})
	return all, err
}

// findings returns a list for each of the kinds.
func (q *query) findings(kinds []string, scope string) (found [][]Finding, err error) {
	inScope, err := q.scopeOf(scope)
	if err != nil {
		return nil, err
	}
	for _, name := range kinds {
		i := slices.Index(FindingNames(), name)
		if i < 0 {
			return nil, problemf(reasonArguments, "there is no kind %q.%s The kinds are: %s", name, text.DidYouMean(name, FindingNames()), strings.Join(FindingNames(), ", "))
		}
		all, err := FindingKinds()[i].find(q)
		if err != nil {
			return nil, err
		}
		all = slices.DeleteFunc(all, func(f Finding) bool { return !inScope(f) || q.Check(f.File) == sync.Gone })
		for i := range all {
			all[i].Kind = name
		}
		slices.SortStableFunc(all, func(a, b Finding) int { return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line) })
		found = append(found, all)
	}
	return found, q.ctx.Err()
}

func (q *query) scopeOf(scope string) (func(Finding) bool, error) {
	path, inside := q.engine.Relative(scope)
	if inside && len(q.FilesUnder(path)) == 0 && (scope == "all" || scope == "full") {
		path = ""
	}
	if inside && (path == "" || len(q.FilesUnder(path)) > 0) {
		return func(f Finding) bool { return path == "" || strings.HasPrefix(f.File+"/", path+"/") }, nil
	}
	t, err := q.findLive(scope)
	if err != nil {
		return nil, err
	}
	ids, keys := map[int64]bool{}, map[string]bool{}
	for _, id := range q.Contents(*t.Entity) {
		ids[id], keys[q.entity(id).Key] = true, true
	}
	return func(f Finding) bool {
		return keys[f.EntityKey] || ids[f.about] || t.Type == kb.Spec && f.File == t.File
	}, nil
}

// completed adds to a finding what costs too much to work out for those that are not shown.
func (q *query) completed(f Finding) Finding {
	f.Stale, f.Message, f.Subject = q.stale(f.File), text.Clip(f.Message, 500), text.Clip(f.Subject, 200)
	if f.Kind == string(kb.UnknownTag) {
		if f.NearMisses = q.nearIDs(f.Subject); len(f.NearMisses) > 0 {
			f.Message += "; did you mean " + strings.Join(f.NearMisses, ", ") + "?"
		}
	}
	return f
}

// nearIDs returns the IDs that a tag may have meant.
func (q *query) nearIDs(tag string) []string {
	if q.citable == nil {
		for _, e := range q.governors() {
			q.citable = append(q.citable, e.Name)
		}
	}
	id, _, _ := strings.Cut(tag, "@")
	id = withoutRevision(id[strings.LastIndexAny(id, "/:")+1:])
	return slices.DeleteFunc(text.Nearest(id, q.citable, 3), func(near string) bool { return near == tag })
}

// governors returns every spec, rule, decision and invariant.
func (q *query) governors() []db.Entity {
	return slices.Concat(q.EntitiesWithPrefix("spec"), q.EntitiesWithPrefix("rule"), q.EntitiesWithPrefix("decision"), q.EntitiesWithPrefix("invariant"))
}

func findingOf(e *db.Entity, format string, args ...any) Finding {
	return Finding{EntityKey: e.Key, File: e.File, Line: e.Line, Message: fmt.Sprintf(format, args...)}
}
