package web

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/answers"
)

const pageSize = 25

func overview(v *view) {
	v.Page, v.Title = "overview", "Overview"
	v.Data["about"], _ = v.need("describe", answers.Object{"entityKey": ".", "offset": v.offset("contents")})
	v.Data["health"] = v.ask("kb_health", nil)
}

func search(v *view) {
	if v.Query = strings.TrimSpace(v.param("q")); v.Query == "" {
		overview(v)
		return
	}
	v.Page, v.Title = "search", v.Query
	v.Data["found"], _ = v.need("search", answers.Object{"query": v.Query, "limit": pageSize, "offset": v.offset("matches")})
}

func entity(v *view) {
	about, ok := v.need("describe", answers.Object{"entityKey": v.param("key"), "offset": v.offset("contents")})
	if !ok {
		return
	}
	key, kind := about.Get("entity").Text("key"), about.Get("entity").Text("type")
	v.Page, v.Title, v.Data["about"] = "entity", answers.Name(key), about
	if kind == "folder" || kind == "workspace" {
		v.Page, v.Title = "overview", key
		return
	}
	paged := func(name, tool string, args answers.Object) {
		args["limit"], args["offset"] = pageSize, v.offset(name)
		v.Data[name] = v.ask(tool, args)
	}
	v.Data["context"] = v.ask("context", answers.Object{"entityKeys": []string{key}, "maxBytes": min(48<<10, v.engine.Config().Context.MaxBytes)})
	paged("users", "relations", answers.Object{"entityKey": key, "direction": "incoming"})
	paged("uses", "relations", answers.Object{"entityKey": key, "direction": "outgoing"})
	paged("tests", "affected_tests", answers.Object{"targets": []string{key}, "list": "files"})
	paged("history", "changelog", answers.Object{"entityKey": key})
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
		v.Failure = answers.Object{"error": err.Error(), "reason": "failed"}
	}
	return own
}

// ruleRow is a rule with the parts of a coverage reply that are about it.
type ruleRow struct {
	Rule, Gap              answers.Object
	Summary                string
	Implementations, Tests []answers.Object
}

func (v *view) coverageOf(key string) (reply answers.Object, rows []*ruleRow) {
	reply = v.note(answers.AskAll(v.request.Context(), v.engine, "coverage_map", answers.Object{"specKey": key}, "rules", "implementations", "tests", "gaps"))
	byKey := map[string]*ruleRow{}
	for _, rule := range reply.List("rules") {
		byKey[rule.Text("key")] = &ruleRow{Rule: rule, Summary: rule.Text("summary")}
		rows = append(rows, byKey[rule.Text("key")])
	}
	of := func(o answers.Object, field string) *ruleRow {
		return cmp.Or(byKey[o.Text("ruleKey")], byKey[o.Text(field)], &ruleRow{})
	}
	for _, o := range reply.List("implementations") {
		row := of(o, "targetKey")
		row.Implementations = append(row.Implementations, o)
	}
	for _, o := range reply.List("tests") {
		row := of(o, "targetKey")
		row.Tests = append(row.Tests, o)
	}
	for _, o := range reply.List("gaps") {
		row := of(o, "entityKey")
		row.Gap, row.Summary = o, o.Text("summary")
	}
	return reply, rows
}

func coverage(v *view) {
	if key := v.param("key"); key != "" {
		reply, rows := v.coverageOf(key)
		if reply.Text("error") != "" {
			v.Failure = reply
		}
		v.Page, v.Title, v.Data["spec"], v.Data["rows"] = "spec", answers.Name(reply.Get("spec").Text("key")), reply.Get("spec"), rows
		return
	}
	type specRow struct {
		Spec  db.Entity
		Rules []*ruleRow
	}
	var rows []specRow
	counts := map[string]int{}
	for _, spec := range v.all("spec") {
		_, rules := v.coverageOf(spec.Key)
		for _, rule := range rules {
			counts[rule.Rule.Text("status")]++
		}
		rows = append(rows, specRow{spec, rules})
	}
	v.Page, v.Title, v.Data["specs"], v.Data["counts"] = "coverage", "Coverage", rows, counts
	v.Data["statuses"] = []string{"tested", "implemented_and_reached", "implemented_untested", "no_link", "retired"}
}

func health(v *view) {
	v.Page, v.Title = "health", "Health"
	v.Data["health"], _ = v.need("kb_health", answers.Object{"offset": v.offset("files")})
	v.Data["report"] = v.ask("inconsistency_report", answers.Object{"kind": v.param("kind"), "limit": map[bool]int{true: 3, false: pageSize}[v.param("kind") == ""], "offset": v.offset("findings")})
	v.Data["kind"] = v.param("kind")
}
