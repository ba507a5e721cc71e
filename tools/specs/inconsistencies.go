package specs

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/config"

	"github.com/bunner-kb/bunner-kb/tools/changes"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/design"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

var InconsistencyTool = auditing(call.Tool{
	Name:        "inconsistency_report",
	Description: "Rules without code, code without tests, broken references and links, cycles and more.",
	Params: []call.Param{
		{Name: "scope", Type: "string", Description: "A folder, file, package or spec"},
		{Name: "kind", Type: "string"}, call.LimitParam, call.OffsetParam,
	},
}, inconsistencyReport)

// FindingKind is one kind of inconsistency.
type FindingKind struct {
	Name, Description string
	find              func(*auditor) ([]call.Finding, error)
}

// FindingKinds lists the kinds, mistakes before gaps.
func FindingKinds() []FindingKind {
	return []FindingKind{
		{
			Name:        "unknown_tag",
			Description: "A tag, or an ID in a test's title, names no spec or rule, or several",
			find:        faults(kb.UnknownTag),
		},
		{Name: "duplicate_id", Description: "One ID is declared twice", find: duplicateIDs},
		{
			Name:        "broken_link",
			Description: "A link or a spec's reference leads to no file, heading or ID",
			find:        faults(kb.BrokenLink),
		},
		{
			Name:        "retired_rule_used",
			Description: "Code, a test or a spec rests on something retired or superseded",
			find:        retiredUses,
		},
		{
			Name:        "revalidation_required",
			Description: "A rule's text changed after the code linked to it last did",
			find:        revalidations,
		},
		{
			Name:        "unreadable_spec",
			Description: "A spec file, or a row of its rule table, could not be read",
			find:        unreadableSpecs,
		},
		{
			Name:        design.DriftKind,
			Description: "A region, a name or a signature in a design document does not match the code",
			find:        func(a *auditor) ([]call.Finding, error) { return design.Drift(a.View) },
		},
		{
			Name:        changes.BrokenKind,
			Description: "Code names a file, an export, a member, a table or a column that the workspace lacks",
			find:        func(a *auditor) ([]call.Finding, error) { return changes.Findings(a.View), nil },
		},
		{
			Name:        string(kb.ModelMismatch),
			Description: "A model has other tables or columns than the migrations leave",
			find:        faults(kb.ModelMismatch),
		},
		{Name: "rule_without_code", Description: "No code implements a rule", find: ruleGaps(true)},
		{
			Name:        "rule_without_test",
			Description: "A rule is implemented, but no test names it or gets to its code",
			find:        ruleGaps(false),
		},
		{
			Name:        "operation_without_route",
			Description: "No route serves an operation of an OpenAPI file",
			find:        unservedOperations,
		},
		{
			Name:        "route_without_operation",
			Description: "No operation describes a route of such an API",
			find:        undescribedRoutes,
		},
		{Name: "code_without_test", Description: "No test gets to an exported symbol", find: untestedCode},
		{Name: "cycle", Description: "Modules, packages or specs depend on each other in a circle", find: dependencyCycles},
		{
			Name:        "orphan",
			Description: "A module, a top-level symbol or a document has no relation to anything else",
			find:        orphanFindings,
		},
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
	call.Paging
	Scope, Kind string
}

type InconsistencyReply struct {
	TotalFindings int            `json:"totalFindings"`
	Groups        []findingGroup `json:"groups"`
}

type findingGroup struct {
	Kind       string         `json:"kind"`
	Count      int            `json:"count"`
	Findings   []call.Finding `json:"findings,omitempty"`
	NextOffset int            `json:"nextOffset,omitempty"`
}

func inconsistencyReport(a *auditor, args inconsistencyArgs) (call.Answer, error) {
	kinds := FindingNames()
	if args.Kind == "" && slices.Contains(kinds, args.Scope) {
		args.Kind, args.Scope = args.Scope, ""
	}
	if args.Kind != "" {
		kinds = []string{args.Kind}
	}
	found, err := a.findings(kinds, args.Scope)
	if err != nil {
		return nil, err
	}
	var reply InconsistencyReply
	failing := 0
	for i, kind := range kinds {
		reply.Groups = append(reply.Groups, findingGroup{Kind: kind, Count: len(found[i])})
		reply.TotalFindings = reply.TotalFindings + len(found[i])
		failing = failing + min(1, len(found[i]))
	}
	share := args.Budget(reply)/max(1, failing) - 50
	for i, all := range found {
		reply.Groups[i].Findings, _, reply.Groups[i].NextOffset = call.PageUnchecked(
			args.Paging,
			share,
			len(all),
			func(i int) (call.Finding, bool) {
				f := a.completed(all[i])
				f.Kind = ""
				return f, true
			},
		)
	}
	return reply, nil
}

// Findings returns every inconsistency of some kinds within a scope, which may be empty.
func Findings(
	ctx context.Context,
	engine *call.Workspace,
	kinds []string,
	scope string,
) (all []call.Finding, err error) {
	err = engine.Look(ctx, func(view *call.View) error {
		if err := call.CheckWorkspace(view.Workspaces(), ""); err != nil {
			return err
		}
		a := newAuditor(view)
		found, err := a.findings(kinds, scope)
		all = slices.Concat(found...)
		for i := range all {
			all[i] = a.completed(all[i])
		}
		return err
	})
	return all, err
}

// findings returns a list for each of the kinds.
func (a *auditor) findings(kinds []string, scope string) (found [][]call.Finding, err error) {
	inScope, err := a.scopeOf(scope)
	if err != nil {
		return nil, err
	}
	for _, name := range kinds {
		i := slices.Index(FindingNames(), name)
		if i < 0 {
			return nil, call.Problemf(
				call.ReasonArguments,
				"there is no kind %q.%s The kinds are: %s",
				name,
				text.DidYouMean(name, FindingNames()),
				strings.Join(FindingNames(), ", "),
			)
		}
		all, err := FindingKinds()[i].find(a)
		if err != nil {
			return nil, err
		}
		all = slices.DeleteFunc(all, func(f call.Finding) bool {
			return !inScope(f) || (f.File != config.FileName && a.Check(f.File) == sync.Gone)
		})
		for i := range all {
			all[i].Kind = name
		}
		slices.SortStableFunc(all, func(left, right call.Finding) int {
			return cmp.Or(strings.Compare(left.File, right.File), left.Line-right.Line)
		})
		found = append(found, all)
	}
	return found, a.Ctx.Err()
}

func (a *auditor) scopeOf(scope string) (func(call.Finding) bool, error) {
	path, inside := a.Workspace.Relative(scope)
	if inside && len(a.FilesUnder(path)) == 0 && (scope == "all" || scope == "full") {
		path = ""
	}
	if inside && (path == "" || len(a.FilesUnder(path)) > 0) {
		return func(f call.Finding) bool { return path == "" || strings.HasPrefix(f.File+"/", path+"/") }, nil
	}
	t, err := a.FindLive(scope)
	if err != nil {
		return nil, err
	}
	ids := map[int64]bool{}
	keys := map[string]bool{}
	for _, id := range a.Contents(*t.Entity) {
		ids[id], keys[a.EntityByID(id).Key] = true, true
	}
	return func(f call.Finding) bool {
		return keys[f.EntityKey] || ids[f.About] || t.Type == kb.Spec && f.File == t.File
	}, nil
}

// completed adds to a finding what costs too much to work out for those that are not shown.
func (a *auditor) completed(f call.Finding) call.Finding {
	f.Stale = a.IsStale(f.File)
	f.Message = text.Clip(f.Message, 500)
	f.Subject = text.Clip(f.Subject, 200)
	if f.Kind == string(kb.UnknownTag) {
		f.NearMisses = a.nearIDs(f.Subject)
		if len(f.NearMisses) > 0 {
			f.Message += "; did you mean " + strings.Join(f.NearMisses, ", ") + "?"
		}
	}
	return f
}

// nearIDs returns the IDs that a tag may have meant.
func (a *auditor) nearIDs(tag string) []string {
	if a.citable == nil {
		for _, e := range a.governors() {
			a.citable = append(a.citable, e.Name)
		}
	}
	id, _, _ := strings.Cut(tag, "@")
	id = call.WithoutRevision(id[strings.LastIndexAny(id, "/:")+1:])
	return slices.DeleteFunc(text.Nearest(id, a.citable, 3), func(near string) bool { return near == tag })
}

// governors returns every spec, rule, decision and invariant.
func (a *auditor) governors() []db.Entity {
	return slices.Concat(
		a.EntitiesWithPrefix("spec"),
		a.EntitiesWithPrefix("rule"),
		a.EntitiesWithPrefix("decision"),
		a.EntitiesWithPrefix("invariant"),
	)
}
