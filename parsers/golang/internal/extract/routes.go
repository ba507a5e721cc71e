package extract

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// routing is the state of reading routes and requests.
//
// A function stands for the routers that it takes or makes. So a call that hands a router to it, or mounts its result,
// gives the routes in it a prefix.
type routing struct {
	// hasVerbs says that the file imports a router with methods such as Get, which clients have too.
	hasVerbs bool
	// routers holds those that calls have made, by the term of the call. A local has that same term.
	routers map[*term.Term]router
	made    []*term.Route // for each new router, its mount under its function, unless it gets another
	// group is what a router is inside the function that a call such as r.Route("/x", …) is given.
	group    *router
	factKeys map[int]*declare.Numbering

	// addresses holds those of locals, by name. read holds the expressions that a route or a request has taken.
	addresses map[string]string
	read      map[ast.Expr]bool
	computed  []route.Request
}

type router struct{ key, prefix string }

func newRouting(imports []term.Use) routing {
	return routing{
		hasVerbs: slices.ContainsFunc(imports, func(u term.Use) bool { return frameworks.IsGoRouterPackage(u.Name) }),
		routers:  map[*term.Term]router{}, factKeys: map[int]*declare.Numbering{},
		addresses: map[string]string{}, read: map[ast.Expr]bool{},
	}
}

// isOfRouters reports whether a qualified name is one of net/http or of a router's package.
func isOfRouters(t *term.Term) bool {
	from := importOf(t.Kid(0))
	return t.Is(ir.Select) && (from == "net/http" || frameworks.IsGoRouterPackage(from))
}

// routerOf returns the router that a value is. ok is false if it is only assumed to be the function's own.
func (w *walker) routerOf(value *term.Term) (r router, ok bool) {
	if made, ok := w.routing.routers[value]; ok {
		return made, true
	}
	named := value.Kid(0)
	if named.Is(ir.Pointer) {
		named = named.Kid(0)
	}
	ok = value.Is(ir.Of) && isOfRouters(named) && frameworks.IsGoRouterType(named.Name)
	if ok && w.routing.group != nil {
		return *w.routing.group, true
	}
	return router{key: w.refs.Users[w.user].Key}, ok
}

// routeCall begins a call whose callee has been lowered. Its result is to be called once the arguments are too.
func (w *walker) routeCall(e *ast.CallExpr, call *term.Term) (finish func()) {
	callee := call.Kid(0)
	kind := frameworks.GoNoRoute
	if callee.Is(ir.Select) {
		kind = frameworks.GoRouterCallOf(callee.Name)
	}
	if kind == frameworks.GoNoRoute || kind != frameworks.GoPattern && !w.routing.hasVerbs {
		return func() { w.otherCall(e, call) }
	}
	on, _ := w.routerOf(callee.Kid(0))
	args := e.Args
	methods := cmp.Or(frameworks.GoVerbOf(callee.Name), route.All)
	if len(args) > 2 && (kind == frameworks.GoMethod || kind == frameworks.GoPattern) {
		kind = frameworks.GoVerb
		methods = cmp.Or(w.verb(args[0]), route.All)
		args = args[1:]
	}
	path, isPath := "", false
	if len(args) > 0 {
		path, isPath = w.routePath(args[0])
	}
	switch {
	case kind == frameworks.GoSame:
		w.routing.routers[call] = on
	case kind == frameworks.GoGroup:
		return w.group(e, call, router{key: on.key, prefix: route.Join(on.prefix, path)})
	case isPath && len(args) > 1:
		return func() { w.addRoute(e, call, kind, on, declare.Route{Method: methods, Path: path}) }
	}
	return func() {}
}

func (w *walker) group(e *ast.CallExpr, call *term.Term, group router) (finish func()) {
	outer := w.routing.group
	w.routing.routers[call] = group
	w.routing.group = &group
	return func() {
		w.routing.group = outer
		if last := call.Kids[len(call.Kids)-1]; call.Kid(0).Name == "Route" && len(e.Args) > 1 {
			w.mount(e, group, w.handlers(last, true))
		}
	}
}

// otherCall reads a call that makes a router, or that hands one to a function.
func (w *walker) otherCall(e *ast.CallExpr, call *term.Term) {
	callee := call.Kid(0)
	if isOfRouters(callee) && frameworks.MakesGoRouter(callee.Name) {
		owner := w.refs.Users[w.user].Key
		key := fmt.Sprintf("%s/%d", owner, len(w.routing.made))
		w.routing.routers[call] = router{key: key}
		w.routing.made = append(w.routing.made, &term.Route{
			User: w.user, Line: w.line(e), Method: route.Mount, Path: "/",
			Router: term.Place{Key: owner}, Targets: []term.Place{{Key: key}},
		})
		return
	}
	for _, argument := range call.Kids[1:] {
		if given, ok := w.routerOf(argument); ok && (callee.Is(ir.Name) || callee.Is(ir.Select)) {
			w.mount(e, given, []term.Place{{Term: callee}})
		}
	}
}

// routePath returns the path or the pattern that an expression gives, and whether it may be one.
func (w *walker) routePath(e ast.Expr) (path string, ok bool) {
	if _, isFunction := e.(*ast.FuncLit); isFunction {
		return "", false
	}
	path = w.address(e, frameworks.NormalGoRoute)
	return declare.Line(path, declare.MaxSignature), path == "" || path == "{}" || strings.Contains(path, "/")
}

func (w *walker) addRoute(
	e *ast.CallExpr,
	call *term.Term,
	kind frameworks.GoRouterCall,
	on router,
	stated declare.Route,
) {
	handler := call.Kids[len(call.Kids)-1]
	if kind == frameworks.GoMount {
		w.mount(e, router{key: on.key, prefix: route.Join(on.prefix, stated.Path)}, w.handlers(handler, true))
		return
	}
	if kind == frameworks.GoPattern {
		if method, path, ok := strings.Cut(stated.Path, " "); ok {
			stated.Method, stated.Path = method, strings.TrimSpace(path)
		}
		if slash := strings.IndexByte(stated.Path, '/'); slash > 0 && stated.Path[0] != '{' { // after a host
			stated.Path = stated.Path[slash:]
		}
		if strings.HasSuffix(stated.Path, "/") && !w.routing.hasVerbs {
			w.mount(e, router{key: on.key, prefix: route.Join(on.prefix, w.stripped(e))}, w.handlers(handler, true))
			stated.Path += "*"
		}
	}
	stated.Path = route.Join(on.prefix, strings.TrimSuffix(stated.Path, "{$}"))
	r := term.Route{
		User:   w.user,
		Line:   w.line(e),
		Method: stated.Method,
		Path:   stated.Path,
		Router: term.Place{Key: on.key},
	}
	first := len(call.Kids) - 1
	if kind == frameworks.GoVerb {
		first = 2 // middleware stands before the handler
	}
	for _, argument := range call.Kids[first:] {
		r.Targets = append(r.Targets, w.handlers(argument, false)...)
	}
	last := e.Args[len(e.Args)-1]
	if _, isInline := last.(*ast.FuncLit); isInline {
		r.Targets = append(r.Targets, term.Place{Key: w.refs.Users[w.user].Key})
	} else {
		stated.Handler = declare.Cut(w.code(w.span(last)), declare.MaxInitializer)
	}
	w.refs.Routes = append(w.refs.Routes, r)
	w.state(stated, e)
}

// state makes a route a fact of the entity that registers it.
func (w *walker) state(stated declare.Route, at ast.Node) {
	if w.routing.factKeys[w.user] == nil {
		w.routing.factKeys[w.user] = &declare.Numbering{}
	}
	fact := stated.Fact(w.span(at))
	fact.Key = w.routing.factKeys[w.user].Fact(fact.Key)
	owner := w.out.Entities[w.user]
	owner.Facts = append(owner.Facts, fact)
}

// stripped returns the prefix of an http.StripPrefix in a call, or "".
func (w *walker) stripped(e *ast.CallExpr) (prefix string) {
	ast.Inspect(e, func(n ast.Node) bool {
		call, _ := n.(*ast.CallExpr)
		if _, function := methodCall(call); function == "StripPrefix" && len(call.Args) == 2 {
			prefix, _ = w.routePath(call.Args[0])
		}
		_, isFunction := n.(*ast.FuncLit)
		return !isFunction
	})
	return prefix
}

func (w *walker) mount(at ast.Node, on router, routers []term.Place) {
	for _, made := range w.routing.made {
		if slices.Contains(routers, made.Targets[0]) {
			made.Method = ""
		}
	}
	w.refs.Routes = append(w.refs.Routes, term.Route{
		User: w.user, Line: w.line(at), Method: route.Mount, Path: route.Join(on.prefix, ""),
		Router: term.Place{Key: on.key}, Targets: routers,
	})
}

// handlers returns the functions in a handler, looking into the wrappers around it. withRouters adds the routers there.
func (w *walker) handlers(handler *term.Term, withRouters bool) (all []term.Place) {
	const most = 32
	for queue := []*term.Term{handler}; len(queue) > 0 && len(all)+len(queue) < most; queue = queue[1:] {
		t := queue[0]
		made, isRouter := w.routing.routers[t]
		switch {
		case isRouter && withRouters:
			all = append(all, term.Place{Key: made.key})
		case isRouter:
		case t.Is(ir.Call):
			queue = append(queue, t.Kids...)
		case t.Is(ir.Select) && t.Name == "ServeHTTP":
			all = append(all, term.Place{Term: t})
			queue = append(queue, t.Kid(0))
		case t.Is(ir.Name) || t.Is(ir.Select):
			all = append(all, term.Place{Term: t})
		case t.Is(ir.Address) || t.Is(ir.Of) && !t.Kid(0).Is(ir.Func):
			all = append(all, term.Place{Term: &term.Term{Op: ir.Select, Name: "ServeHTTP", Kids: []*term.Term{t}}})
		}
	}
	return all
}

func (w *walker) finishRoutes() {
	for _, made := range w.routing.made {
		if made.Method != "" {
			w.refs.Routes = append(w.refs.Routes, *made)
		}
	}
	// The addresses that a test gets from a table are taken to be those that its file has, if it has any.
	if !slices.ContainsFunc(w.out.Requests, func(r route.Request) bool { return r.Loose }) {
		w.out.Requests = append(w.out.Requests, w.routing.computed...)
	}
}
