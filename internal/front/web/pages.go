package web

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/admin"
	"github.com/bunner-kb/bunner-kb/tools/entities"
	"github.com/bunner-kb/bunner-kb/tools/graph"
	"github.com/bunner-kb/bunner-kb/tools/references"
	"github.com/bunner-kb/bunner-kb/tools/search"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

const pageSize = 25

type overviewPage struct {
	About *entities.DescribeReply
	// Health is nil for a folder.
	Health *admin.HealthReply
}

func (v *view) describe(key string) (*entities.DescribeReply, bool) {
	return need[*entities.DescribeReply](
		v,
		v.call("describe", tools.Args{"entityKey": key, "offset": v.offset("contents")}),
	)
}

// paged adds to some arguments the page of a list that the address asks for.
func (v *view) paged(list string, args tools.Args) tools.Args {
	args["limit"] = pageSize
	args["offset"] = v.offset(list)
	return args
}

func overview(v *view) {
	about, _ := v.describe(".")
	state := ask[admin.HealthReply](v, "kb_health", nil)
	v.show("overview", "Overview", overviewPage{About: about, Health: &state})
}

func matches(v *view) {
	v.Query = strings.TrimSpace(v.param("q"))
	if v.Query == "" {
		overview(v)
		return
	}
	found, _ := need[search.Reply](v, v.call("search", v.paged("matches", tools.Args{"query": v.Query})))
	v.show("search", v.Query, found)
}

type entityPage struct {
	About       *entities.DescribeReply
	Context     entities.ContextReply
	Users, Uses graph.RelationsReply
	Tests       graph.AffectedReply
	History     admin.HistoryReply
	// Others has the possible lines and the lines of text, where there are some.
	Others []otherLines
}

type otherLines struct {
	Class string
	Total int
	references.Reply
}

func (v *view) otherLines(key string, users graph.RelationsReply) (all []otherLines) {
	if users.SeeAlso == "" {
		return nil
	}
	for _, class := range []references.Class{references.Possible, references.Text} {
		list := class.String()
		reply := ask[references.Reply](v, "references", v.paged(list, tools.Args{"entityKey": key, "certainty": list}))
		total := reply.Possible
		if class == references.Text {
			total = reply.Counts.Text
		}
		if total > 0 {
			all = append(all, otherLines{Class: list, Total: total, Reply: reply})
		}
	}
	return all
}

func entity(v *view) {
	const mostSourceBytes = 48 << 10
	about, ok := v.describe(v.param("key"))
	if !ok {
		return
	}
	key := about.Entity.Key
	if about.Entity.Type == "folder" || about.Entity.Type == "workspace" {
		v.show("overview", key, overviewPage{About: about})
		return
	}
	maxBytes := min(mostSourceBytes, v.engine.Config().Context.MaxBytes)
	users := ask[graph.RelationsReply](
		v,
		"relations",
		v.paged("users", tools.Args{"entityKey": key, "direction": "incoming"}),
	)
	v.show("entity", render.Name(key), entityPage{
		About:   about,
		Context: ask[entities.ContextReply](v, "context", tools.Args{"entityKeys": []string{key}, "maxBytes": maxBytes}),
		Users:   users,
		Others:  v.otherLines(key, users),
		Uses: ask[graph.RelationsReply](
			v,
			"relations",
			v.paged("uses", tools.Args{"entityKey": key, "direction": "outgoing"}),
		),
		Tests: ask[graph.AffectedReply](
			v,
			"affected_tests",
			v.paged("tests", tools.Args{"targets": []string{key}, "list": "files"}),
		),
		History: ask[admin.HistoryReply](v, "changelog", v.paged("history", tools.Args{"entityKey": key})),
	})
}

// all returns the live entities of the workspace's own whose keys have a prefix.
func (v *view) all(prefix string) (own []db.Entity) {
	err := v.engine.Read(v.request.Context(), "", func(r *db.Reader) error {
		own = nil
		for _, e := range r.EntitiesWithPrefix(prefix) {
			if e.File != "" {
				own = append(own, e)
			}
		}
		return nil
	})
	if err != nil {
		v.Failure = tools.Failure(err).Problem
	}
	return own
}

type specPage struct {
	Spec tools.EntityRef
	Rows []*specs.RuleRow
}

type coveragePage struct {
	specs.Matrix
	Statuses []string
}

func (v *view) coverageOf(key string) tools.Reply {
	return callToEnd[specs.CoverageReply](v, "coverage_map", tools.Args{"specKey": key})
}

func coverage(v *view) {
	key := v.param("key")
	if key != "" {
		reply, _ := need[specs.CoverageReply](v, v.coverageOf(key))
		rows, _ := reply.ByRule()
		v.show("spec", render.Name(reply.Spec.Key), specPage{Spec: reply.Spec, Rows: rows})
		return
	}
	matrix, err := specs.MatrixOf(v.request.Context(), v.engine, "")
	if err != nil {
		need[specs.CoverageReply](v, tools.Failure(err))
	}
	page := coveragePage{Matrix: matrix, Statuses: specs.Statuses}
	v.show("coverage", "Coverage", page)
}

type healthPage struct {
	Health admin.HealthReply
	Report specs.InconsistencyReply
	// Kind is the one kind of finding that is listed in full, if any, and Refusal why the report failed.
	Kind, Refusal string
}

func health(v *view) {
	const examplesOfEachKind = 3
	page := healthPage{Kind: v.param("kind")}
	page.Health, _ = need[admin.HealthReply](v, v.call("kb_health", tools.Args{"offset": v.offset("files")}))
	args := v.paged("findings", tools.Args{"kind": page.Kind})
	if page.Kind == "" {
		args["limit"] = examplesOfEachKind
	}
	report := v.call("inconsistency_report", args)
	page.Report, _ = report.Answer.(specs.InconsistencyReply)
	page.Refusal = report.Message()
	v.show("health", "Health", page)
}
