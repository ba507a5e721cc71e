package extract

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// requestCall records a call such as fetch('/users'), http.get(`/users/${id}`) or app.inject({ method, url }).
func (w *walker) requestCall(n *node) {
	name := w.calleeName(n)
	method := ""
	if n.Expr.Is(syntax.Member) && name != "all" {
		method = frameworks.JSRouteMethod(name)
	}
	address, options := n.List, n.List.Next
	if url := w.option(n.List, "url", "path"); url != nil {
		address, options = url, n.List
	}
	isClient := frameworks.SendsJSRequest(name) || method != "" && w.isClient(n.Expr.Expr)
	if !isClient && method == "" && options != n.List {
		return
	}
	if written := w.option(options, "method", "type"); method == "" && written != nil {
		method = strings.ToUpper(w.tree.Value(w.constant(written)))
	} else if method == "" && isClient && (options == nil || options.Is(syntax.Object)) {
		method = "GET"
	}
	user := w.refs.Users[w.user]
	request := route.Request{
		User:    user.Key,
		Tests:   user.Tests,
		Line:    w.line(address),
		Method:  method,
		Address: w.address(address),
		Loose:   !isClient,
	}
	isComputed := isClient && w.tests.enabled && request.Address == "{}" && !takesContext(address) && name != "request"
	if route.LooksLikeAddress(request.Address) || isClient && request.Address == "/" || isComputed {
		w.result.Wiring.Requests = append(w.result.Wiring.Requests, request)
	}
}

// isClient recognises a receiver such as this.http, request(app) or (options.client ?? client).
func (w *walker) isClient(n *node) bool {
	n = uncast(n)
	if n.Is(syntax.Binary) {
		n = n.List
	}
	return frameworks.IsJSClientName(w.calleeName(n))
}

// address returns the text that an expression gives, with what is computed in braces.
func (w *walker) address(n *node) string {
	n = w.constant(uncast(n))
	if b := w.variableAt(n); b != nil {
		n = cmp.Or(b.template, n)
	}
	switch {
	case n.Is(syntax.String):
		return w.tree.Value(n)
	case n.Is(syntax.Template):
		return w.tree.Source[n.Start+1 : max(n.Start+1, n.End-1)]
	case n.Is(syntax.Binary) && strings.Contains(w.tree.Source[n.List.End:n.List.Next.Start], "+"):
		var whole strings.Builder
		for part := n.List; part != nil; part = part.Next {
			whole.WriteString(w.address(part))
		}
		return whole.String()
	}
	return "{}"
}
