package extract

import (
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
)

var formatVerb = text.Pattern(`%[-+#\d.]*[a-z]`)

func asWritten(s string) string { return s }

// address returns the text that an expression gives, with what is computed in braces. normal rewrites each string in it.
func (w *walker) address(e ast.Expr, normal func(string) string) string {
	w.routing.read[e] = true
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if s, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return normal(s)
		}
	case *ast.BinaryExpr:
		return w.address(e.X, normal) + w.address(e.Y, normal)
	case *ast.Ident:
		if known := w.routing.addresses[e.Name]; known != "" && w.locals[e.Name].term != nil {
			return normal(known)
		}
	case *ast.CallExpr:
		if _, function := methodCall(e); function == "Sprintf" && len(e.Args) > 0 {
			return formatVerb().ReplaceAllString(w.address(e.Args[0], normal), "{}")
		}
	}
	return "{}"
}

// keepAddress remembers the address in a statement such as url := "/users/" + id.
func (w *walker) keepAddress(s *ast.AssignStmt) {
	id, ok := s.Lhs[0].(*ast.Ident)
	if !ok || len(s.Rhs) != 1 {
		return
	}
	delete(w.routing.addresses, id.Name)
	if at := w.span(s.Rhs[0]); at.End-at.Start < 300 && strings.Contains(w.file.Text[at.Start:at.End], `"/`) {
		w.routing.addresses[id.Name] = w.address(s.Rhs[0], asWritten)
	}
}

func (w *walker) requestAt(e ast.Expr) route.Request {
	user := w.refs.Users[w.user]
	return route.Request{User: user.Key, Tests: user.Tests, Line: w.line(e), Address: w.address(e, asWritten)}
}

// noteAddress records a string of a test that looks like an address, since tests keep those in tables.
func (w *walker) noteAddress(e ast.Expr) {
	if !ir.IsTest(w.file.Path) || w.routing.read[e] {
		return
	}
	request := w.requestAt(e)
	request.Loose = true
	if route.LooksLikeAddress(request.Address) && request.IsOwn() {
		w.out.Requests = append(w.out.Requests, request)
	}
}

// verb returns the method that an expression such as "GET" or http.MethodGet is, or "".
func (w *walker) verb(e ast.Expr) string {
	if selector, ok := e.(*ast.SelectorExpr); ok && strings.HasPrefix(selector.Sel.Name, "Method") {
		return frameworks.GoVerbOf(selector.Sel.Name)
	}
	if literal, ok := e.(*ast.BasicLit); ok {
		return frameworks.GoVerbOf(strings.Trim(literal.Value, `"`))
	}
	return ""
}

// noteRequest records a call that is given a method and an address, or that is named after a method and given an address.
func (w *walker) noteRequest(e *ast.CallExpr) {
	receiver, function := methodCall(e)
	if selector, ok := e.Fun.(*ast.SelectorExpr); ok {
		function = selector.Sel.Name
	}
	if function == "Sprintf" {
		w.noteAddress(e)
	}
	method := frameworks.GoVerbOf(function)
	if method != "" && w.routing.hasVerbs && len(e.Args) > 1 { // it adds a route
		return
	}
	isClient := frameworks.IsGoRequestMaker(function) || receiver == "http" && method != ""
	for i, argument := range e.Args[:min(len(e.Args), 3)] {
		isSecond := frameworks.IsGoRequestMaker(function) && i == len(e.Args)-2
		if method == "" && !isSecond {
			if w.routing.hasVerbs && frameworks.GoRouterCallOf(function) != frameworks.GoNoRoute {
				return
			}
			method = w.verb(argument)
			continue
		}
		request := w.requestAt(argument)
		request.Method, request.Loose = method, !isClient
		if route.LooksLikeAddress(request.Address) || isClient && request.Address == "/" {
			w.out.Requests = append(w.out.Requests, request)
			return
		}
		if isClient && request.Address == "{}" {
			w.routing.computed = append(w.routing.computed, request)
			return
		}
	}
}
