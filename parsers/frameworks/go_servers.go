package frameworks

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// GoRouterCall says what a method of a router does. It covers net/http, gin and chi, and the routers that look like them.
type GoRouterCall uint8

// The calls.
const (
	GoNoRoute GoRouterCall = iota
	// GoPattern takes a pattern, perhaps with a method, and a handler, which may be another router.
	GoPattern
	// GoVerb is named after a method, and takes a path and handlers.
	GoVerb
	// GoMethod takes a method, a path and handlers.
	GoMethod
	// GoGroup returns a router for a prefix, or hands one to a function.
	GoGroup
	// GoMount takes a prefix and a router, which does not see that prefix.
	GoMount
	// GoSame returns a router for the same prefix.
	GoSame
)

var goRouterCalls = map[string]GoRouterCall{
	"Handle": GoPattern, "HandleFunc": GoPattern, "Method": GoMethod, "MethodFunc": GoMethod, "Any": GoVerb,
	"Group": GoGroup, "Route": GoGroup, "PathPrefix": GoGroup, "Mount": GoMount,
	"With": GoSame, "Use": GoSame, "Subrouter": GoSame,
}

// GoRouterCallOf returns what a method does if its receiver is a router.
func GoRouterCallOf(method string) GoRouterCall {
	if GoVerbOf(method) != "" {
		return GoVerb
	}
	return goRouterCalls[method]
}

// GoVerbOf returns the HTTP method that a name such as GET, Get or MethodGet stands for, or "".
func GoVerbOf(name string) string {
	if verb := strings.ToUpper(strings.TrimPrefix(name, "Method")); slices.Contains(HTTPMethods, verb) {
		return verb
	}
	return ""
}

var goRouterPackage = text.Pattern(
	`^github\.com/(gin-gonic/gin|go-chi/chi|labstack/echo|gofiber/fiber|gorilla/mux)(/v\d+)?$`,
)

// IsGoRouterPackage reports whether an import path is that of a router with methods such as GET or Get.
func IsGoRouterPackage(importPath string) bool { return goRouterPackage().MatchString(importPath) }

var (
	goRouterMakers = set(`NewServeMux NewRouter NewMux New Default`)
	goRouterTypes  = set(`ServeMux Router Mux Engine RouterGroup IRouter IRoutes Group Echo App`)
)

// MakesGoRouter reports whether a function of net/http or of a router's package returns a new router.
func MakesGoRouter(function string) bool { return goRouterMakers[function] }

// IsGoRouterType reports whether a type of such a package is a router.
func IsGoRouterType(name string) bool { return goRouterTypes[name] }

var (
	goRouteRest      = text.Pattern(`\{\w+\.\.\.\}|\*\w*`)
	goRouteParameter = text.Pattern(`\{(\w+)(:(?:[^{}]|\{[^{}]*\})*)?\}`)
)

// NormalGoRoute rewrites the wildcards {id}, {id:[0-9]+} and {rest...} of a path as :id and *.
func NormalGoRoute(path string) string {
	return goRouteParameter().ReplaceAllString(goRouteRest().ReplaceAllString(path, "*"), ":$1")
}

// IsGoRequestMaker reports whether a function takes a method and then an address.
func IsGoRequestMaker(function string) bool {
	return function == "NewRequest" || function == "NewRequestWithContext"
}
