package extract

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// wiring is the state of reading routes, requests and entry points.
type wiring struct {
	parsers.Wiring
	// assigned is the target of the assignment whose value is being walked.
	assigned *node
	// included is the router of the list of routes that is being walked inside an include(…).
	included string
	// read holds the strings that a route or a request has taken, so that they are not read again.
	read map[*node]bool
	// computed holds the requests of a test client whose address is not written in the call.
	computed []route.Request
}

func (w *walker) take(n *node) {
	if w.wiring.read == nil {
		w.wiring.read = map[*node]bool{}
	}
	w.wiring.read[n] = true
}

// declared returns the term of a dotted name that may lead to an entity, or else nil. It records no use.
func (w *walker) declared(n *node) *term.Term {
	if n == nil || !isDotted(n) {
		return nil
	}
	uses := len(w.refs.Uses)
	t := unguessed(w.expression(n))
	w.refs.Uses = w.refs.Uses[:uses]
	if t.Op != ir.Global && t.Op != ir.Member && t.Op != ir.From {
		return nil
	}
	return t
}

// routerAt returns the router that an expression names. A local one stands for the function that has it.
func (w *walker) routerAt(n *node) term.Place {
	return term.Place{Term: w.declared(n), Key: w.refs.Users[w.user].Key}
}

// routePath returns the path that an expression gives, with what is computed in braces.
func (w *walker) routePath(n *node) string {
	switch {
	case n == nil:
		return ""
	case isLiteral(n):
		return frameworks.NormalPythonRoute(declare.ContinuedLine(n.Text, declare.MaxSignature))
	case n.Is(syntax.String):
		// An f-string keeps its braces, and its parameters are in the other notation or in doubled ones.
		written := strings.NewReplacer("{{", "<", "}}", ">", "{", "{ ").Replace(n.Text)
		return strings.ReplaceAll(
			frameworks.NormalPythonRoute(declare.ContinuedLine(written, declare.MaxSignature)),
			"{ ",
			"{",
		)
	}
	return "{" + w.code(n.Start, n.End, declare.MaxInitializer) + "}"
}

// addRoute records a route, and states it as a fact of the entity that is being walked.
func (w *walker) addRoute(r term.Route, at, handler *node) {
	r.User, r.Line = w.user, w.file.Line(int(at.Start))
	r.Path = route.Join("", r.Path)
	stated := declare.Route{Method: r.Method, Path: r.Path}
	if handler != nil {
		stated.Handler = w.code(handler.Start, handler.End, declare.MaxInitializer)
	}
	if w.user != term.Module {
		w.entities[w.user-1].behavior(stated.Fact(span(at)))
	}
	for _, target := range r.Targets {
		if target.Term != nil {
			use := w.use(target.Term, handler, kb.ViaRoute, term.Tentative)
			use.Name, use.At = stated.Name(), term.NoWord
		}
	}
	w.refs.Routes = append(w.refs.Routes, r)
}

// handlers returns what serves a route, looking into wrappers such as login_required(view) and View.as_view().
func (w *walker) handlers(n *node) (all []term.Place) {
	if !n.Is(syntax.Call) {
		if t := w.declared(n); t != nil {
			all = append(all, term.Place{Term: t})
		}
		return all
	}
	if lastName(n) == "as_view" && n.X.Is(syntax.Attribute) {
		return w.handlers(n.X.X)
	}
	all = w.handlers(n.X)
	if n.List != nil {
		all = append(all, w.handlers(n.List[0])...)
	}
	return all
}

// decoratedRoute reads a decorator in the style of Flask or FastAPI, and reports whether it is one.
func (w *walker) decoratedRoute(d, function *node, e *entity) bool {
	if d.Kind != syntax.Call || d.X.Kind != syntax.Attribute || d.List == nil {
		return false
	}
	r := term.Route{Name: function.Text}
	if e != nil {
		r.Targets = []term.Place{{Key: e.Key}}
	}
	return w.addMethodRoutes(d, r, nil)
}

// addMethodRoutes adds a route for each method of a call such as app.route("/x", methods=[…]).
func (w *walker) addMethodRoutes(call *node, r term.Route, handler *node) bool {
	written := cmp.Or(keyword(call, frameworks.PythonRoutePathKeywords...), call.List[0])
	method, listable := frameworks.PythonRouteMethod(call.X.Text)
	if method == "" || !written.Is(syntax.String) ||
		written.Text != "" && written.Text[0] != '/' && written.Text[0] != '{' {
		return false
	}
	w.take(written)
	methods := []string{method}
	if listed := keyword(call, "methods"); listable && listed != nil {
		methods, _ = literals(listed)
	}
	if methods == nil || handler.Is(syntax.Call) { // they are computed, or a class has them
		methods = []string{route.All}
	}
	r.Router = w.routerAt(call.X.X)
	r.Path = route.Join(w.routePrefix(call.X.X), w.routePath(written))
	for _, method := range methods {
		r.Method = strings.ToUpper(method)
		w.addRoute(r, call, handler)
	}
	return true
}

// routePrefix returns the prefix with which a router of this file was made.
func (w *walker) routePrefix(router *node) string {
	b := w.lookup(router.Text)
	if router.Kind != syntax.Name || b == nil || b.entity == nil {
		return ""
	}
	return w.routePath(keyword(b.entity.initializer, frameworks.PythonRoutePrefixKeywords...))
}

// routeCall reads a call that adds a route or a mount. leave is to be called once its arguments are walked.
func (w *walker) routeCall(n *node, function string) (leave func()) {
	leave = func() {}
	if isRoute, isPattern := frameworks.DjangoRouteKind(function); isRoute && len(n.List) > 1 {
		return w.djangoRoute(n, isPattern)
	}
	if !n.X.Is(syntax.Attribute) || n.List == nil {
		return leave
	}
	router := n.X.X
	first, last := n.List[0], n.List[min(1, len(n.List)-1)]
	switch method := n.X.Text; {
	case frameworks.MountsPythonRouter(method):
		w.mount(n, w.routePath(keyword(n, frameworks.PythonRoutePrefixKeywords...)), first)
	case method == "mount" && first.Is(syntax.String) && strings.HasPrefix(first.Text, "/"):
		w.mount(n, w.routePath(first), last)
	case frameworks.AddsPythonRoute(method):
		if len(n.List) > 2 && n.List[2].Kind != syntax.Keyword { // after Flask's endpoint
			last = n.List[2]
		}
		handler := cmp.Or(keyword(n, frameworks.PythonRouteHandlerKeywords...), last)
		if targets := w.handlers(handler); targets != nil {
			w.addMethodRoutes(n, term.Route{Targets: targets, Name: lastName(handler)}, handler)
		}
	case method == "register" && isLiteral(first) && strings.HasSuffix(lastName(last), "ViewSet"):
		path := route.Join(frameworks.NormalDjangoPattern(first.Text), "*")
		w.addRoute(term.Route{Router: w.routerAt(router), Method: route.All, Path: path, Targets: w.handlers(last)}, n, last)
	}
	return leave
}

func (w *walker) mount(call *node, prefix string, mounted *node) {
	w.addRoute(term.Route{
		Router: w.routerAt(call.X.X), Method: route.Mount, Path: route.Join(w.routePrefix(call.X.X), prefix),
		Targets: w.handlers(mounted),
	}, call, mounted)
}

// djangoList returns the router that a route of Django is added to: the variable that lists it.
func (w *walker) djangoList() term.Place {
	switch {
	case w.wiring.included != "":
		return term.Place{Key: w.wiring.included}
	case w.scope == w.module && w.wiring.assigned.Is(syntax.Name):
		return term.Place{Key: w.symbolPrefix + w.wiring.assigned.Text}
	case w.scope == w.module:
		return term.Place{Key: w.symbolPrefix + frameworks.DjangoRoutes}
	}
	return term.Place{Key: w.refs.Users[w.user].Key}
}

func (w *walker) djangoRoute(n *node, isPattern bool) (leave func()) {
	outer := w.wiring.included
	leave = func() { w.wiring.included = outer }
	written, view := n.List[0], n.List[1]
	r := term.Route{Router: w.djangoList(), Method: route.All, Path: w.routePath(written)}
	if isPattern && isLiteral(written) {
		r.Path = frameworks.NormalDjangoPattern(written.Text)
	}
	if name := keyword(n, "name"); isLiteral(name) {
		r.Name = name.Text
	}
	switch {
	case w.qualified(view) == frameworks.DjangoAdminRoutes || strings.HasSuffix(w.file.Text[view.Start:view.End], "admin.site.urls"):
		r.Path = route.Join(r.Path, "*")
		r.Targets = []term.Place{{Term: w.make(ir.Provider, ir.Admin, "")}}
	case lastName(view) == "include" && view.List != nil:
		view = view.List[0]
		r.Method = route.Mount
		r.Targets = w.included(view)
	default:
		r.Targets = w.handlers(view)
	}
	w.addRoute(r, n, view)
	return leave
}

// included returns the router that the argument of include stands for.
func (w *walker) included(n *node) []term.Place {
	if n.Is(syntax.Tuple) && len(n.List) == 2 && isLiteral(n.List[1]) { // with the name of its application
		n = n.List[0]
	}
	switch {
	case isLiteral(n):
		w.take(n)
		return []term.Place{{Term: w.make(ir.From, frameworks.DjangoRoutes, n.Text)}}
	case n.Is(syntax.List):
		w.wiring.included = fmt.Sprintf("%s/%d", w.refs.Users[w.user].Key, len(w.refs.Routes))
		return []term.Place{{Key: w.wiring.included}}
	case n.Is(syntax.Attribute) && n.Text == "urls":
		n = n.X
	}
	return w.handlers(n)
}

// joinRoutes mounts the lists that are added to urlpatterns, as in "urlpatterns = pages + router.urls".
func (w *walker) joinRoutes(target, value *node) {
	if !target.Is(syntax.Name) || target.Text != frameworks.DjangoRoutes || w.scope != w.module || value == nil {
		return
	}
	switch value.Kind {
	case syntax.Binary, syntax.List, syntax.Starred:
		value.Each(func(part *node) { w.joinRoutes(target, part) })
	case syntax.Name, syntax.Attribute:
		w.refs.Routes = append(w.refs.Routes, term.Route{
			User: w.user, Line: w.file.Line(int(value.Start)), Method: route.Mount, Path: "/",
			Router: term.Place{Key: w.symbolPrefix + target.Text}, Targets: w.included(value),
		})
	}
}
