package web

import (
	"slices"
	"strconv"

	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/admin"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

type healthPage struct {
	Health admin.HealthReply
	Report specs.InconsistencyReply
	// Kind is the one kind of finding that is listed in full, if any, and Refusal why the report failed.
	Kind, Refusal string
	// Others are the kinds that are sought only when asked for, as check does.
	Others []string
}

func health(v *view) {
	const examplesOfEachKind = 3
	page := healthPage{Kind: v.Param("kind")}
	offset, _ := strconv.Atoi(v.Param("files"))
	page.Health, _ = need[admin.HealthReply](v, v.call("kb_health", tools.Args{"offset": max(0, offset)}))
	kinds := v.engine.Config().Check.Kinds
	page.Others = slices.DeleteFunc(specs.FindingNames(), func(kind string) bool { return slices.Contains(kinds, kind) })
	args := tools.Args{"limit": examplesOfEachKind}
	if page.Kind != "" {
		kinds, args = []string{page.Kind}, v.paged(args)
	}
	for _, kind := range kinds {
		args["kind"] = kind
		reply := v.call("inconsistency_report", args)
		report, _ := reply.Answer.(specs.InconsistencyReply)
		page.Report.Groups = append(page.Report.Groups, report.Groups...)
		page.Report.TotalFindings += report.TotalFindings
		page.Refusal = reply.Message()
	}
	v.show("health", "Health", page)
}
