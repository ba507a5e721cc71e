package frameworks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

var (
	verbs = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}

	bracedRest      = text.Pattern(`\{\*[^}]*\}|\*\*`)
	bracedParameter = text.Pattern(`\{(\w+)(?:[^{}]|\{[^{}]*\})*\}`)
)

// NormalBracedRoute rewrites the parameters {id} and {id:int} of a path as :id.
func NormalBracedRoute(path string) string {
	if strings.Contains(path, "${") { // Spring fills it in from its settings
		return strings.ReplaceAll(path, "${", "{")
	}
	return bracedParameter().ReplaceAllString(bracedRest().ReplaceAllString(path, "*"), ":$1")
}

// VerbBetween returns the HTTP method of a name such as GetMapping or HttpGet, or nothing.
func VerbBetween(name, prefix, suffix string) string {
	name, hasPrefix := strings.CutPrefix(name, prefix)
	name, hasSuffix := strings.CutSuffix(name, suffix)
	if !hasPrefix || !hasSuffix || len(name) > len("OPTIONS") || !slices.Contains(verbs, strings.ToUpper(name)) {
		return ""
	}
	return strings.ToUpper(name)
}

// MethodOfClientCall returns what a call such as get, getForEntity or PostAsJsonAsync sends, or nothing.
func MethodOfClientCall(callee string) string {
	for _, suffix := range []string{"", "ForEntity", "ForObject", "Async", "AsJsonAsync", "FromJsonAsync", "StringAsync"} {
		if verb := VerbBetween(callee, "", suffix); verb != "" {
			return verb
		}
	}
	return ""
}

func orOne(values []string, otherwise string) []string {
	if values == nil {
		return []string{otherwise}
	}
	return values
}

// SpringRoutes returns the routes that a method serves, with the paths of its class before them.
func SpringRoutes(class, method token.Annotations) (routes []declare.Route) {
	if class.Has("FeignClient", "HttpExchange") { // its methods send requests
		return nil
	}
	for _, a := range method {
		methods := []string{VerbBetween(a.Name, "", "Mapping")}
		if a.Name == "RequestMapping" {
			methods = orOne(a.Values(token.AsWritten, "method"), route.All)
		}
		if methods[0] == "" {
			continue
		}
		for _, prefix := range orOne(class.Find("RequestMapping").Values(NormalBracedRoute, "", "value", "path"), "") {
			for _, path := range orOne(a.Values(NormalBracedRoute, "", "value", "path"), "") {
				for _, m := range methods[:min(len(methods), len(verbs))] {
					routes = append(routes, declare.Route{Method: strings.Trim(m, "{}"), Path: route.Join(prefix, path)})
				}
				if len(routes) > mostRoutes {
					return routes
				}
			}
		}
	}
	return routes
}

// mostRoutes bounds those of one method, whose paths multiply.
const mostRoutes = 64

// IsSpringComponent reports whether Spring makes a class with some annotations, and fills its constructor.
func IsSpringComponent(class token.Annotations) bool {
	return class.Has("Component", "Service", "Repository", "Controller", "RestController", "Configuration",
		"ControllerAdvice", "RestControllerAdvice", "SpringBootApplication", "Named", "Singleton", "ApplicationScoped")
}

// IsInjected reports whether a member with some annotations is handed what it names.
func IsInjected(member token.Annotations) bool {
	return member.Has("Autowired", "Inject", "Resource", "Bean")
}

// IsAspNetController reports whether the public methods of a class are actions.
func IsAspNetController(name string, class token.Annotations) bool {
	return (strings.HasSuffix(name, "Controller") || class.Has("ApiController", "Controller")) &&
		!class.Has("NonController")
}

// AspNetPrefix returns the template that a controller puts before those of its actions, or nothing.
func AspNetPrefix(class token.Annotations) string {
	if values := class.Find("Route", "RoutePrefix").Values(NormalBracedRoute, "", "template"); values != nil {
		return route.Join("", values[0])
	}
	return ""
}

// AspNetRoutes returns the routes of an action, whose paths are still to be put under the prefix of the controller.
func AspNetRoutes(action token.Annotations) (routes []declare.Route) {
	if action.Has("NonAction") {
		return nil
	}
	var methods, paths []string
	for _, a := range action[:min(len(action), mostRoutes)] {
		verb, own := VerbBetween(a.Name, "Http", ""), a.Values(NormalBracedRoute, "", "template")
		switch {
		case verb != "" && own != nil:
			routes = append(routes, declare.Route{Method: verb, Path: cmp.Or(own[0], ".")})
		case verb != "":
			methods = append(methods, verb)
		case a.Name == "Route" && own != nil:
			paths = append(paths, cmp.Or(own[0], "."))
		}
	}
	if routes != nil && methods == nil && paths == nil {
		return routes
	}
	for _, method := range orOne(methods, route.All) {
		for _, path := range orOne(paths, "") {
			routes = append(routes, declare.Route{Method: method, Path: path})
		}
	}
	return routes
}

// UnderPrefix returns the whole path of a method. With neither a prefix nor a path, it is that of ASP.NET's default route.
// The path "." is one that is written, and empty.
func UnderPrefix(prefix, path, class, method string) string {
	switch {
	case prefix == "" && path == "":
		path = "[controller]/[action]"
	case strings.HasPrefix(path, "/") || strings.HasPrefix(path, "~/"):
		prefix, path = "", strings.TrimPrefix(path, "~")
	case path == ".":
		path = ""
	}
	// ASP.NET ignores case, and clients write these in lower case.
	names := strings.NewReplacer(
		"[controller]", strings.ToLower(strings.TrimSuffix(class, "Controller")),
		"[action]", strings.ToLower(strings.TrimSuffix(method, "Async")),
	)
	return names.Replace(route.Join(prefix, path))
}

// RegistersService reports whether a method of .NET's container takes, as type arguments, what it is to make.
func RegistersService(method string) bool {
	return serviceMethods[strings.Replace(strings.TrimPrefix(method, "Try"), "Keyed", "", 1)]
}

var serviceMethods = set(`AddScoped AddTransient AddSingleton AddHostedService AddDbContext AddHttpClient
	UseMiddleware UseStartup MapHub MapGrpcService`)
