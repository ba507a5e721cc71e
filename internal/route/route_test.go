package route

import (
	"strings"
	"testing"
)

func TestARequestLeadsToTheRoutesThatFitBest(t *testing.T) {
	var routes []Route
	for _, line := range []string{
		"app USE /api api", "api USE {version} users", "users USE /loop app",
		"users GET /users/:id show", "users GET /users/me me", "users DELETE /users/:id remove",
		"app GET / home", "app ALL /files/* files", "app GET /badge/:tag.svg badge", "app GET /page/:n? page",
		"app ALL /{root}admin/* admin", "app ALL /checks/:code/pause pause", "app ALL /checks/:code/resume resume",
	} {
		f := strings.Fields(line)
		routes = append(routes, Route{Router: f[0], Method: f[1], Path: f[2], Targets: f[3:], Name: f[3]})
	}
	routes[2].Scope = "tests"
	table := NewTable(routes)
	for request, want := range map[Request]string{
		{Method: "GET", Address: "/api/v1/users/3"}:                    "show",
		{Method: "HEAD", Address: "/api/users/3/?full=1"}:              "show",
		{Method: "GET", Address: "/api/v1/users/me"}:                   "me",
		{Address: "${base}/users/${user({id})}"}:                       "show remove",
		{Method: "DELETE", Address: "users/{id}"}:                      "remove",
		{Method: "GET", Address: "http://localhost:80/api/users/me{}"}: "me",
		{Method: "GET", Address: "https://example.com/api/users/me"}:   "",
		{Method: "PUT", Address: "/api/users/3"}:                       "",
		{Method: "GET", Address: "/"}:                                  "home",
		{Address: "/", Loose: true}:                                    "",
		{Method: "POST", Address: "/files/a/b.txt"}:                    "files",
		{Address: "/badge/{tag}.svg"}:                                  "badge",
		{Address: "/badge/a.png"}:                                      "",
		{Address: "/admin/users/"}:                                     "admin",
		{Address: "/api/v{}/users/me"}:                                 "me",
		{Address: "/page"}:                                             "page",
		{Address: "/checks/{code}/pause/", Loose: true}:                "pause",
		{Address: "/checks/{code}/{action}"}:                           "",
		{Address: "{url}"}:                                             "",
		{Name: "resume"}:                                               "resume",
	} {
		var got []string
		for _, s := range table.Serving(request, "test.py") {
			got = append(got, s.Handler())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v leads to %q, want %q", request, got, want)
		}
	}
}

func TestOfSeveralServersTheNearestInScopeIsTaken(t *testing.T) {
	table := NewTable([]Route{
		{File: "shop/app.py", Method: "GET", Path: "/health", Owner: "shop"},
		{File: "blog/app.py", Method: "GET", Path: "/health", Owner: "blog"},
		{File: "examples/a/app.py", Method: "GET", Path: "/only", Owner: "example", Scope: "examples/a"},
	})
	if got := table.Serving(Request{Address: "/health"}, "blog/tests/test_a.py"); len(got) != 1 || got[0].Owner != "blog" {
		t.Errorf("got %+v, want the blog's route", got)
	}
	if got := table.Serving(Request{Address: "/only"}, "blog/tests/test_a.py"); got != nil {
		t.Errorf("got %+v, which is an example's", got)
	}
}
