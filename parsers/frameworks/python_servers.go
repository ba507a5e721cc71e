package frameworks

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// The keyword arguments of routes and routers in Flask and FastAPI, in the order in which they are tried.
var (
	PythonRoutePathKeywords   = []string{"path", "rule"}
	PythonRoutePrefixKeywords = []string{"prefix", "url_prefix"}
)

// PythonRouteMethod returns the HTTP method of a decorator such as @app.get, or "" if it declares no route.
// listable says that the method is only the default, which the keyword argument "methods" replaces.
func PythonRouteMethod(decorator string) (method string, listable bool) {
	switch decorator {
	case "get", "post", "put", "patch", "delete", "options", "head":
		return strings.ToUpper(decorator), false
	case "route", "api_route", "add_url_rule", "add_api_route":
		return "GET", true
	case "websocket":
		return "GET", false
	}
	return "", false
}

// PythonRouteHandlerKeywords name the handler where a route is added by a call.
var PythonRouteHandlerKeywords = []string{"view_func", "endpoint"}

// AddsPythonRoute reports whether a method of a router takes a path and then a handler.
func AddsPythonRoute(method string) bool {
	return method == "add_url_rule" || method == "add_api_route"
}

// MountsPythonRouter reports whether a method of a router takes another router, and a prefix by keyword.
func MountsPythonRouter(method string) bool {
	return method == "include_router" || method == "register_blueprint"
}

var (
	pythonRouteRest      = text.Pattern(`<path:\w+>|\{\w+:path\}`)
	pythonRouteParameter = text.Pattern(`<(?:[^<>]*:)?(\w+)>|\{(\w+)(?::[^{}]*)?\}`)
)

// NormalPythonRoute rewrites the parameters <int:id> and {id:int} of a path as :id, the form in
// which routes are looked up.
func NormalPythonRoute(path string) string {
	return pythonRouteParameter().ReplaceAllString(pythonRouteRest().ReplaceAllString(path, "*"), ":$1$2")
}

// PythonRequestMethod returns the HTTP method that a method of a test client sends, or "".
func PythonRequestMethod(client, method string) string {
	if !strings.Contains(strings.ToLower(client), "client") && client != "ac" {
		return ""
	}
	switch method {
	case "get", "post", "put", "patch", "delete", "options", "head":
		return strings.ToUpper(method)
	case "websocket_connect":
		return "GET"
	}
	return ""
}

// PythonRedirectKeywords make a test client go on to wherever a response sends it.
var PythonRedirectKeywords = []string{"follow", "follow_redirects"}

// NamesPythonRoute reports whether a function, by its last name, gives the address of the route that its argument names.
func NamesPythonRoute(function string) bool {
	return function == "reverse" || function == "reverse_lazy" || function == "url_for" || function == "url_path_for"
}
