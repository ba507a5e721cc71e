package web

import (
	"cmp"
	"net/http"

	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools"
)

// view is one request, and what its template shows.
type view struct {
	request *http.Request
	engine  *tools.Workspace

	Page, Title, Workspace, Query string
	// Failure says why there is nothing to show.
	Failure *tools.Problem
	// Behind and Warning are what any of the page's replies admitted.
	Behind  bool
	Warning string
	// Subject is the entity that the page is about, if any.
	Subject *subject
	// Data is what the page's template shows.
	Data any
}

func (v *view) show(page, title string, data any) {
	v.Page = page
	v.Title = title
	v.Data = data
}

// settle turns a failure into a page, and returns the status.
func (v *view) settle() int {
	if v.Failure == nil {
		return http.StatusOK
	}
	status := http.StatusNotFound
	v.Page, v.Title = "failure", "Not found"
	switch v.Failure.Reason {
	case tools.ReasonFailed:
		v.Title, status = "Failed", http.StatusInternalServerError
	case tools.ReasonAmbiguous:
		v.Title, status = "Which one?", http.StatusOK
	case tools.ReasonExcluded:
		v.Title, status = "Not shown", http.StatusOK
	}
	return status
}

// Param returns a parameter of the address.
func (v *view) Param(name string) string { return v.request.URL.Query().Get(name) }

// With returns the address of this page with another value of a parameter, from the start of its list.
func (v *view) With(name, value string) string {
	query := v.request.URL.Query()
	query.Del("page")
	query.Set(name, value)
	return v.request.URL.Path + "?" + query.Encode()
}

func (v *view) admit(lag sync.Lag) {
	v.Behind = v.Behind || lag.Behind()
	v.Warning = cmp.Or(lag.Warning, v.Warning)
}

func (v *view) call(tool string, args tools.Args) tools.Reply {
	reply := tools.Call(v.request.Context(), v.engine, tool, args)
	v.admit(reply.Lag)
	return reply
}

// callWhole is call for all of a list.
func (v *view) callWhole(tool string, args tools.Args) tools.Reply {
	reply := tools.CallWhole(v.request.Context(), v.engine, tool, args)
	v.admit(reply.Lag)
	return reply
}

// look reads one state of the graph. An error fails the page.
func (v *view) look(read func(q *tools.View) error) {
	ctx := v.request.Context()
	lag, err := v.engine.View(ctx, "", func(state *sync.View) error {
		return read(&tools.View{View: state, Ctx: ctx, Workspace: v.engine})
	})
	v.admit(lag)
	if err != nil {
		v.Failure = tools.Failure(err).Problem
	}
}

// ask returns a tool's answer, or an empty one if it fails.
func ask[A tools.Answer](v *view, tool string, args tools.Args) A {
	answer, _ := v.call(tool, args).Answer.(A)
	return answer
}

// need returns the answer of a reply without which the page fails.
func need[A tools.Answer](v *view, reply tools.Reply) (answer A, ok bool) {
	answer, ok = reply.Answer.(A)
	if !ok {
		v.Failure = reply.Problem
	}
	return answer, ok
}
