package extract

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// state makes a route a fact of the entity with the given key, and returns the route's name.
func (w *walker) state(key string, stated declare.Route, at *node) string {
	w.behavior(key, stated.Fact(span(at)))
	return stated.Name()
}

// addRoute records a route that the current user registers.
func (w *walker) addRoute(stated declare.Route, at *node, router term.Place, targets []term.Place) {
	w.refs.Routes = append(w.refs.Routes, term.Route{
		User: w.user, Line: w.line(at), Method: stated.Method, Path: stated.Path, Router: router, Targets: targets,
	})
}

func joinPaths(prefix, path string) string {
	if prefix == "" && strings.HasPrefix(path, "*") {
		return path
	}
	return route.Join(prefix, path)
}

// constant replaces the name of a string constant of this file with the string.
// It returns any other expression as it is.
func (w *walker) constant(n *node) *node {
	if n.Is(syntax.Ident) {
		if b := w.lookup(w.tree.Value(n), valueMeaning); b != nil && b.text != nil {
			return b.text
		}
	}
	return n
}

// alternatives returns the elements of an array, or else the expression itself.
func (w *walker) alternatives(n *node) (all []*node) {
	n = uncast(n)
	if !n.Is(syntax.Array) {
		return []*node{w.constant(n)}
	}
	for element := n.List; element != nil; element = element.Next {
		all = append(all, w.constant(element))
	}
	return all
}

// writtenPath returns the text of a route's path. A computed path is given as its source code in braces.
func (w *walker) writtenPath(n *node) string {
	if n == nil {
		return ""
	}
	n = w.constant(n)
	if n.Is(syntax.String) {
		return declare.Cut(strings.TrimRight(w.tree.Value(n), " \n"), declare.MaxExcerpt)
	}
	if n.Is(syntax.Template) {
		return w.code(n.Start+1, n.End-1, declare.MaxExcerpt)
	}
	return "{" + w.code(n.Start, n.End, declare.MaxInitializer) + "}"
}

// decoratorPaths returns the paths of @Get('x'), @Get(['x', 'y']) or @Controller({ path: 'x' }). There is at least one.
func (w *walker) decoratorPaths(d *node) (paths []string) {
	var path *node
	if d.Expr.Is(syntax.Call) {
		path = d.Expr.List
	}
	if path.Is(syntax.Object) {
		path = w.option(path, "path")
	}
	for _, one := range w.alternatives(path) {
		paths = append(paths, w.writtenPath(one))
	}
	return append(paths, "")[:max(1, len(paths))]
}

func (w *walker) decoratedRoutes(m *node, prop *term.Term, e *entity, o *owner) {
	for d := m.Head; d.Is(syntax.Decorator); d = d.Next {
		method := frameworks.JSRouteMethod(w.calleeName(d))
		if method == "" || !d.Expr.Is(syntax.Call) || m.Kind != syntax.Method {
			continue
		}
		for _, path := range w.decoratorPaths(d) {
			stated := declare.Route{Method: method, Path: joinPaths(w.wiring.prefix, path)}
			name := w.state(e.Key, stated, d)
			w.result.Wiring.Enter(e.Key, frameworks.ServesARoute)
			user := w.newUser(o.entity.Key, false)
			w.addRoute(stated, d, term.Place{Key: frameworks.NestRouter}, []term.Place{{Key: e.Key}})
			w.use(w.named(ir.Member, prop.Name, w.this), d, kb.ViaRoute, 0)
			w.refs.Uses[len(w.refs.Uses)-1].Name, w.user = name, user
		}
	}
}

// isRouter reports whether an expression is an HTTP application or router: a new one, a
// variable, or a chain of calls on either.
func (w *walker) isRouter(n *node) bool {
	for n = uncast(n); n.Is(syntax.Call) || n.Is(syntax.New); n = uncast(n.Expr.Expr) {
		if frameworks.MakesJSRouter(w.calleeName(n)) {
			return true
		}
		if !n.Expr.Is(syntax.Member) || !frameworks.ChainsJSRouter(w.tree.Value(n.Expr.Name)) {
			return false
		}
	}
	if n.Is(syntax.Ident) {
		b := w.lookup(w.tree.Value(n), valueMeaning)
		return b != nil && b.router
	}
	return false
}

// routeCall records app.get('/path', …handlers), router.route('/path').get(…), and the mounting
// of a router or of middleware. It reports whether n is such a call.
// The calls of an HTTP client look the same, so the receiver or the handler must show that this is a server.
func (w *walker) routeCall(n *node) bool {
	name := w.tree.Value(n.Expr.Name)
	r := writtenRoute{methods: []string{frameworks.JSRouteMethod(name)}, path: n.List, handlers: n.List.Next}
	switch {
	case name == frameworks.NestPrefix || name == frameworks.NestVersions:
		w.noteGlobalPrefix(n, name)
	case name == "route" && n.List.Is(syntax.Object):
		r = writtenRoute{
			methods:  w.methodsOf(w.option(n.List, "method")),
			path:     w.option(n.List, "url", "path"),
			handlers: n.List,
		}
	case name == "register":
		r = writtenRoute{methods: []string{route.Mount}, path: w.option(n.List.Next, "prefix"), handlers: alone(n.List)}
	case name == "use" && !w.isPath(n.List) && !n.List.Is(syntax.String):
		r = writtenRoute{methods: []string{route.Mount}, handlers: n.List}
	case name == "use" || name == "route":
		r.methods[0] = route.Mount
	case name == "on" && r.handlers != nil && r.handlers.Next != nil:
		r = writtenRoute{methods: w.methodsOf(n.List), path: r.handlers, handlers: r.handlers.Next}
	}
	if len(r.methods) == 0 || r.methods[0] == "" {
		return false
	}
	prefix, earlier, root := w.routeChain(n.Expr.Expr)
	if !w.isPath(r.path) && earlier != nil && name != "use" {
		r.path, r.handlers = earlier, n.List
	}
	last := r.handlers
	for last != nil && last.Next != nil {
		last = last.Next
	}
	if handler := w.option(last, "handler"); handler != nil {
		last = alone(handler)
		r.handlers = last
	}
	isBareMount := r.methods[0] == route.Mount && (r.path == nil || name == "register")
	if last == nil || !isBareMount && !w.isPath(r.path) || last.Is(syntax.Object) || last.Is(syntax.String) {
		return false
	}
	takesRequest := isFunction(last) && last.List != nil && frameworks.IsJSRequestName(w.tree.Value(last.List.Name))
	if !takesRequest && !w.isRouter(n.Expr.Expr) &&
		(root.Is(syntax.Call) || !frameworks.IsJSRouterName(w.calleeName(root))) {
		return false
	}
	if w.tests.current != nil {
		w.wiring.hasOwnServer = w.wiring.hasOwnServer || r.methods[0] != route.Mount
		return true
	}
	w.addRoutes(n, r, prefix, root, last)
	return true
}

// writtenRoute is the parts of a call that adds a route. A mount may have no path.
type writtenRoute struct {
	methods        []string
	path, handlers *node
}

// alone returns an expression without those that follow it in its list.
func alone(n *node) *node {
	single := *n
	single.Next = nil
	return &single
}

func (w *walker) methodsOf(n *node) (methods []string) {
	for _, method := range w.alternatives(n) {
		methods = append(methods, strings.ToUpper(w.tree.Value(method)))
	}
	return methods
}

// option returns the value of the first of some keys that an object literal has, or nil.
func (w *walker) option(object *node, keys ...string) *node {
	object = uncast(object)
	if !object.Is(syntax.Object) {
		return nil
	}
	for p := object.List; p != nil; p = p.Next {
		switch {
		case !slices.Contains(keys, w.tree.Value(p.Name)):
		case p.Kind == syntax.Shorthand:
			return p.Name
		case p.Kind == syntax.Method:
			return p
		default:
			return p.Expr
		}
	}
	return nil
}

func (w *walker) addRoutes(call *node, r writtenRoute, prefix string, root, last *node) {
	owner := w.refs.Users[w.user].Key
	router := term.Place{Key: owner}
	if root.Is(syntax.Ident) {
		router.Term = w.declared(root)
	}
	stated := declare.Route{Router: w.tree.Value(root)}
	isInline := isFunction(last) || last.Is(syntax.Method)
	if !isInline {
		stated.Handler = w.code(last.Start, last.End, declare.MaxInitializer)
	}
	at := &node{Start: call.Expr.Name.Start, End: call.End}
	for _, stated.Method = range r.methods {
		for _, one := range w.alternatives(r.path) {
			stated.Path = joinPaths(prefix, w.writtenPath(one))
			name := ""
			if r.path != nil { // middleware without a path is no route to speak of
				name = w.state(owner, stated, at)
			}
			targets := w.routeTo(r.handlers, name)
			if isInline && stated.Method != route.Mount {
				targets = append(targets, term.Place{Key: owner})
			}
			w.addRoute(stated, at, router, targets)
		}
	}
}

// noteGlobalPrefix reads a call by which Nest moves all its routes.
func (w *walker) noteGlobalPrefix(call *node, method string) {
	if w.tests.enabled {
		return
	}
	w.wiring.globalLine = w.line(call)
	if method == frameworks.NestPrefix {
		w.wiring.globalPrefix = w.writtenPath(call.List)
	} else {
		w.wiring.versioned = true
	}
}

// mountControllers puts Nest's routes under the global prefix. They stay at the root too, where tests and exceptions have them.
func (w *walker) mountControllers() {
	if w.wiring.globalLine == 0 {
		return
	}
	paths := []string{"/", route.Join(w.wiring.globalPrefix, "")}
	if w.wiring.versioned {
		paths = append(paths, route.Join(w.wiring.globalPrefix, "v:version"))
	}
	for _, path := range slices.Compact(paths) {
		w.refs.Routes = append(w.refs.Routes, term.Route{
			Line: w.wiring.globalLine, Method: route.Mount, Path: path, Targets: []term.Place{{Key: frameworks.NestRouter}},
		})
	}
}

func (w *walker) isPath(n *node) bool {
	all := w.alternatives(n)
	if len(all) == 0 || !all[0].Is(syntax.String) && !all[0].Is(syntax.Template) {
		return false
	}
	written := w.writtenPath(all[0])
	return strings.HasPrefix(written, "/") || strings.HasPrefix(written, "*") || strings.HasPrefix(written, "${")
}

// routeChain reads the calls before the last one in a chain such as app.basePath('/a').route('/b').get(…).
// It returns their base path, the last path that they name, and the expression that the chain begins with.
func (w *walker) routeChain(receiver *node) (prefix string, path, root *node) {
	for root = uncast(receiver); root.Is(syntax.Call) && root.Expr.Is(syntax.Member); root = uncast(root.Expr.Expr) {
		switch step := w.tree.Value(root.Expr.Name); {
		case !w.isPath(root.List):
		case step == "basePath":
			prefix = joinPaths(w.writtenPath(root.List), prefix)
		case path == nil && (step == "route" && root.List.Next == nil || frameworks.JSRouteMethod(step) != ""):
			path = root.List
		}
	}
	if root.Is(syntax.Ident) {
		if b := w.lookup(w.tree.Value(root), valueMeaning); b != nil && b.basePath != "" {
			prefix = joinPaths(b.basePath, prefix)
		}
	}
	return prefix, path, root
}

// routeTo returns the handlers of a route that have names, looking into wrappers such as
// wrap(handler) and handler.bind(this). If the route has a name, it links them too.
func (w *walker) routeTo(handlers *node, name string) (targets []term.Place) {
	for h := handlers; h != nil; h = h.Next {
		switch handler := uncast(h); {
		case handler.Is(syntax.Array):
			targets = append(targets, w.routeTo(handler.List, name)...)
		case w.moduleValue(handler) != nil:
			targets = append(targets, term.Place{Term: w.moduleValue(handler)})
		case handler.Is(syntax.ImportCall) && handler.List.Is(syntax.String):
			targets = append(targets, term.Place{Term: w.imported(w.tree.Value(handler.List), "default", 0)})
		case handler.Is(syntax.Call) && w.calleeName(handler) == "bind" && handler.Expr.Is(syntax.Member):
			targets = append(targets, w.routeTo(alone(handler.Expr.Expr), name)...)
		case handler.Is(syntax.Call):
			targets = slices.Concat(targets, w.routeTo(handler.Expr, name), w.routeTo(handler.List, name))
		case handler.Is(syntax.Ident) || handler.Is(syntax.Member) && dotted(w.tree.Text(handler)):
			// Of the uses in a.b.handler, keep only the last as the route's. The rest are recorded when the argument is walked.
			before := len(w.refs.Uses)
			w.operand(handler, kb.ViaRoute, term.Tentative)
			if last := len(w.refs.Uses) - 1; last >= before && w.refs.Uses[last].Via == kb.ViaRoute {
				targets = append(targets, term.Place{Term: w.refs.Uses[last].Term})
				w.refs.Uses[before] = w.refs.Uses[last]
				w.refs.Uses[before].Name = name
				if name != "" {
					before++
				}
			}
			w.refs.Uses = w.refs.Uses[:before]
		}
	}
	return targets
}
