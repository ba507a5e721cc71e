package frameworks

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// JSRouteMethod returns the HTTP method that a router's method or a decorator is named after, or "".
func JSRouteMethod(name string) string {
	switch name {
	case "get", "post", "put", "patch", "delete", "options", "head", "all",
		"Get", "Post", "Put", "Patch", "Delete", "Options", "Head", "All":
		return strings.ToUpper(name)
	case "httpGet", "httpPost", "httpPut", "httpPatch", "httpDelete":
		return strings.ToUpper(name[len("http"):])
	}
	return ""
}

// MakesJSRouter reports whether calling or constructing a name gives an HTTP application or router.
func MakesJSRouter(name string) bool {
	switch name {
	case "express", "Router", "Hono", "OpenAPIHono", "Elysia", "fastify", "Fastify", "polka":
		return true
	}
	return false
}

// ChainsJSRouter reports whether a router's method returns a router again.
func ChainsJSRouter(method string) bool {
	switch method {
	case "use", "route", "basePath", "on":
		return true
	}
	return JSRouteMethod(method) != ""
}

var (
	jsRouterName  = text.Pattern(`^(app|application|server|fastify|routes?|router)$|[a-z](App|Router|Routes)$`)
	jsRequestName = text.Pattern(`^_?(req|request|c|ctx|context)$`)
)

// IsJSRouterName reports whether a variable is named as routers usually are.
func IsJSRouterName(name string) bool { return jsRouterName().MatchString(name) }

// IsJSRequestName reports whether a parameter is named as the first one of a handler usually is.
func IsJSRequestName(name string) bool { return jsRequestName().MatchString(name) }

// IsJSController reports whether a class decorator gives a prefix to the routes of the class's methods.
func IsJSController(decorator string) bool {
	return strings.HasSuffix(strings.ToLower(decorator), "controller") || decorator == "Route"
}

// IsJSInjection reports whether a decorator asks a dependency injection container for a value.
func IsJSInjection(decorator string) bool {
	return strings.EqualFold(decorator, "inject") || strings.EqualFold(decorator, "autowired")
}

// IsJSProviderKey reports whether a key says what provides a token, as useClass does in {
// provide: TOKEN, useClass: Service }.
func IsJSProviderKey(key string) bool {
	return key == "useClass" || key == "useExisting" || key == "useFactory" || key == "useValue"
}

// NestRouter stands for the router that Nest makes of all controllers.
const NestRouter = "controllers"

// The methods of a Nest application that put a prefix before every route.
const (
	NestPrefix   = "setGlobalPrefix"
	NestVersions = "enableVersioning"
)

var jsClientName = text.Pattern(`(?i)(http|client|api|axios|request|agent|supertest|server|ky|got|app|fastify)$`)

// IsJSClientName reports whether a receiver is named as the client of a server usually is.
func IsJSClientName(name string) bool { return jsClientName().MatchString(name) }

// SendsJSRequest reports whether a function or a method takes an address or options, in which the method is GET by default.
func SendsJSRequest(name string) bool {
	switch name {
	case "fetch",
		"$fetch",
		"ofetch",
		"useFetch",
		"useSWR",
		"axios",
		"ky",
		"request",
		"inject",
		"goto",
		"visit",
		"ajax",
		"EventSource":
		return true
	}
	return false
}
