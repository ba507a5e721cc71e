package web

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/specs"
)

type coveragePage struct {
	specs.Matrix
	Statuses []string
}

type specPage struct {
	specs.CoverageReply
	Rows     []*specs.RuleRow
	Statuses []string
}

func coverage(v *view) {
	if v.Param("key") != "" {
		coverageOfOne(v)
		return
	}
	matrix, err := specs.MatrixOf(v.request.Context(), v.engine, "")
	if err != nil {
		v.Failure = tools.Failure(err).Problem
	}
	v.show("coverage", "Coverage", coveragePage{Matrix: matrix, Statuses: specs.Statuses})
}

// coverageOfOne shows a spec or a rule.
func coverageOfOne(v *view) {
	args := tools.Args{"specKey": v.Param("key")}
	reply, ok := need[specs.CoverageReply](v, v.callWhole("coverage_map", args))
	if !ok || !v.describe() {
		return
	}
	page := specPage{CoverageReply: reply, Statuses: specs.Statuses}
	page.Rows, _ = reply.ByRule()
	v.show("spec", render.Name(reply.Spec.Key), page)
	if reply.Spec.Type == kb.Rule && len(page.Rows) > 0 {
		v.Page = "rule"
	}
}
