package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

type routeFact struct {
	Method  string `json:"method"`
	Path    string `json:"path"`
	Handler string `json:"handler,omitempty"`
}

func (w *walker) route(key string, route routeFact, at *node) (name string) {
	name = route.Method + " " + route.Path
	w.behavior(key, parsers.Fact{Key: kb.RouteFact + name, Text: strings.TrimSpace("route " + name + " " + route.Handler), JSON: route, Span: span(at)})
	return name
}

// httpMethod returns the method that a function or a decorator is named after, or nothing.
func httpMethod(name string) string {
	switch name {
	case "get", "post", "put", "patch", "delete", "options", "head", "all", "Get", "Post", "Put", "Patch", "Delete", "Options", "Head", "All":
		return strings.ToUpper(name)
	case "httpGet", "httpPost", "httpPut", "httpPatch", "httpDelete":
		return strings.ToUpper(name[len("http"):])
	}
	return ""
}

func joinPaths(prefix, path string) string {
	if prefix == "" && strings.HasPrefix(path, "*") {
		return path
	}
	return "/" + strings.Trim(strings.Trim(prefix, "/")+"/"+strings.Trim(path, "/"), "/")
}

// writtenPath returns a path that is a string, and any other as it is written, in braces.
func (w *walker) writtenPath(n *node) string {
	if n.Is(syntax.String) {
		return cut(w.tree.Value(n), maxAssertion)
	}
	if n.Is(syntax.Template) {
		return w.code(n.Start+1, n.End-1, maxAssertion)
	}
	return "{" + w.code(n.Start, n.End, maxInitializer) + "}"
}

// decoratorPath returns the path of @Get('x') or @Controller({ path: 'x' }).
func (w *walker) decoratorPath(d *node) string {
	if !d.Expr.Is(syntax.Call) || d.Expr.List == nil {
		return ""
	}
	path := d.Expr.List
	if path.Is(syntax.Object) {
		for path = path.List; path != nil && (w.tree.Value(path.Name) != "path" || path.Kind != syntax.Property); {
			path = path.Next
		}
		if path == nil {
			return ""
		}
		path = path.Expr
	}
	if path.Is(syntax.Array) && path.List != nil {
		path = path.List
	}
	if path == nil {
		return ""
	}
	return w.writtenPath(path)
}

func (w *walker) decoratedRoutes(m *node, prop *ir.Term, e *entity, o *owner) {
	for d := m.Head; d.Is(syntax.Decorator); d = d.Next {
		if method := httpMethod(w.calleeName(d)); method != "" && d.Expr.Is(syntax.Call) && m.Kind == syntax.Method {
			name := w.route(e.Key, routeFact{Method: method, Path: joinPaths(w.wiring.prefix, w.decoratorPath(d))}, d)
			user := w.newUser(o.entity.Key, false)
			w.use(w.named(ir.Member, prop.Name, w.this), d, kb.ViaRoute, 0)
			w.refs.Uses[len(w.refs.Uses)-1].Name, w.user = name, user
		}
	}
}

var (
	routerName  = text.Pattern(`^(app|application|server|fastify|routes?|router)$|[a-z](App|Router|Routes)$`)
	requestName = text.Pattern(`^_?(req|request|c|ctx|context)$`)
)

// isRouter reports whether an expression makes an HTTP application or router, or goes on from one.
func (w *walker) isRouter(n *node) bool {
	for n = uncast(n); n.Is(syntax.Call) || n.Is(syntax.New); n = uncast(n.Expr.Expr) {
		switch w.calleeName(n) {
		case "express", "Router", "Hono", "OpenAPIHono", "Elysia", "fastify", "Fastify", "polka":
			return true
		}
		if !n.Expr.Is(syntax.Member) {
			return false
		}
		if name := w.tree.Value(n.Expr.Name); httpMethod(name) == "" && name != "use" && name != "route" && name != "basePath" && name != "on" {
			return false
		}
	}
	if n.Is(syntax.Ident) {
		b := w.lookup(w.tree.Value(n), valueMeaning)
		return b != nil && b.router
	}
	return false
}

// routeCall records app.get('/path', …handlers), router.route('/path').get(…), and the mounting of another router or of middleware.
// An HTTP client is called alike, so the receiver or the handler must show that this is a server.
func (w *walker) routeCall(n *node) {
	name := w.tree.Value(n.Expr.Name)
	method, path, handlers := httpMethod(name), n.List, n.List.Next
	switch {
	case name == "use" || name == "route":
		method = "USE"
	case name == "on" && path.Is(syntax.String) && handlers != nil:
		method, path, handlers = httpMethod(strings.ToLower(w.tree.Value(path))), handlers, handlers.Next
	}
	if method == "" || w.tests.current != nil {
		return
	}
	prefix, routed, root := "", (*node)(nil), uncast(n.Expr.Expr)
	for ; root.Is(syntax.Call) && root.Expr.Is(syntax.Member); root = uncast(root.Expr.Expr) {
		if step := w.tree.Value(root.Expr.Name); step == "basePath" && root.List != nil {
			prefix = joinPaths(w.writtenPath(root.List), prefix)
		} else if step == "route" && root.List != nil && root.List.Next == nil && routed == nil {
			routed = root.List
		}
	}
	if routed != nil && !path.Is(syntax.String) {
		path, handlers = routed, n.List
	}
	last := handlers
	for last != nil && last.Next != nil {
		last = last.Next
	}
	if last == nil || !path.Is(syntax.String) && !path.Is(syntax.Template) || last.Is(syntax.Object) || last.Is(syntax.String) {
		return
	}
	if written := w.writtenPath(path); !strings.HasPrefix(written, "/") && !strings.HasPrefix(written, "*") && !strings.HasPrefix(written, "${") {
		return
	}
	takesRequest := isFunction(last) && last.List != nil && requestName().MatchString(w.tree.Value(last.List.Name))
	if !takesRequest && !w.isRouter(n.Expr.Expr) && (root.Is(syntax.Call) || !routerName().MatchString(w.calleeName(root))) {
		return
	}
	route := routeFact{Method: method, Path: joinPaths(prefix, w.writtenPath(path))}
	if !isFunction(last) {
		route.Handler = w.code(last.Start, last.End, maxInitializer)
	}
	name = w.route(w.refs.Users[w.user].Key, route, &node{Start: n.Expr.Name.Start, End: n.End})
	w.routeTo(handlers, name)
}

// routeTo links the handlers of a route that have names, looking into wrappers such as wrap(handler) and handler.bind(this).
func (w *walker) routeTo(handlers *node, name string) {
	for h := handlers; h != nil; h = h.Next {
		switch handler := uncast(h); {
		case handler.Is(syntax.Array):
			w.routeTo(handler.List, name)
		case handler.Is(syntax.Call) && w.calleeName(handler) == "bind" && handler.Expr.Is(syntax.Member):
			w.routeTo(&node{Kind: syntax.Paren, Expr: handler.Expr.Expr}, name)
		case handler.Is(syntax.Call):
			w.routeTo(handler.Expr, name)
			w.routeTo(handler.List, name)
		case handler.Is(syntax.Ident) || handler.Is(syntax.Member) && dotted(w.tree.Text(handler)):
			// Its last use is that of the handler; the others are recorded when the argument is walked.
			before := len(w.refs.Uses)
			w.operand(handler, kb.ViaRoute, ir.Tentative)
			if last := len(w.refs.Uses) - 1; last >= before && w.refs.Uses[last].Via == kb.ViaRoute {
				w.refs.Uses[before] = w.refs.Uses[last]
				w.refs.Uses[before].Name = name
				before++
			}
			w.refs.Uses = w.refs.Uses[:before]
		}
	}
}
