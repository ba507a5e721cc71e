package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// Tests often keep an address in a variable or an attribute. So in tests, any string that looks like one is a request.

var formatField = text.Pattern(`%(\(\w+\))?[sd]`)

func (w *walker) asksForRoutes() bool {
	return w.testFile || strings.HasPrefix(path.Base(w.file.Path), "test")
}

// address returns the text that an expression gives, with what is computed in braces.
func (w *walker) address(n *node) string {
	switch {
	case n.Is(syntax.String):
		w.take(n)
		return formatField().ReplaceAllString(n.Text, "{}")
	case n.Is(syntax.Binary) && n.Text == "%":
		w.take(n)
		return w.address(n.List[0])
	case n.Is(syntax.Call) && lastName(n) == "format" && n.X.Is(syntax.Attribute):
		return w.address(n.X.X)
	case n.Is(syntax.Binary) && n.Text == "+":
		w.take(n)
		var parts []string
		for _, part := range n.List {
			parts = append(parts, w.address(part))
		}
		return strings.Join(parts, "")
	}
	return "{}"
}

func (w *walker) requestAt(n *node) route.Request {
	user := w.refs.Users[w.user]
	return route.Request{User: user.Key, Tests: user.Tests, Line: w.file.Line(int(n.Start))}
}

// noteAddress records a string, or a sum of strings, that looks like an address.
func (w *walker) noteAddress(n *node) {
	if !w.asksForRoutes() || w.wiring.read[n] {
		return
	}
	request := w.requestAt(n)
	request.Address, request.Loose = w.address(n), true
	if route.LooksLikeAddress(request.Address) {
		w.wiring.Requests = append(w.wiring.Requests, request)
	}
}

// noteRequest records the call of a test client, and one that asks for the address of a route by its name.
func (w *walker) noteRequest(call *node) {
	if !w.asksForRoutes() || call.List == nil {
		return
	}
	request := w.requestAt(call)
	first := call.List[0]
	if frameworks.NamesPythonRoute(lastName(call)) && isLiteral(first) {
		w.take(first)
		request.Name, request.Loose = first.Text[strings.LastIndexAny(first.Text, ":.")+1:], true
		w.wiring.Requests = append(w.wiring.Requests, request)
		return
	}
	if !call.X.Is(syntax.Attribute) {
		return
	}
	request.Method = frameworks.PythonRequestMethod(lastName(call.X.X), call.X.Text)
	if call.X.Text == frameworks.DjangoFollowsRedirect && len(call.List) > 1 && isLiteral(call.List[1]) {
		request.Method, first = "GET", call.List[1]
	}
	if request.Method == "" {
		return
	}
	anywhere := request
	anywhere.Address = "{}"
	if follows := keyword(call, frameworks.PythonRedirectKeywords...); follows != nil && follows.Text != "False" {
		w.wiring.Requests = append(w.wiring.Requests, anywhere)
	}
	if first.Kind == syntax.Keyword {
		first = first.X
	}
	request.Address = w.address(first)
	if request.Address == "/" || route.LooksLikeAddress(request.Address) {
		w.wiring.Requests = append(w.wiring.Requests, request)
	} else {
		w.wiring.computed = append(w.wiring.computed, anywhere)
	}
}

// keepAddresses gives the addresses in "self.url = …" to that attribute, if its class is a base of suites.
// Otherwise every test would ask for them, through setUp.
func (w *walker) keepAddresses(target *node, from int) {
	if from == len(w.wiring.Requests) {
		return
	}
	attribute := w.selfAttribute(target)
	if attribute == nil || attribute.owner.test != nil {
		return
	}
	for i := from; i < len(w.wiring.Requests); i++ {
		if w.wiring.Requests[i].Loose {
			w.wiring.Requests[i].User = attribute.Key
		}
	}
}

// finishRequests takes the addresses that a client gets from variables to be those that the file has, if it has any.
func (w *walker) finishRequests() {
	if !slices.ContainsFunc(w.wiring.Requests, func(r route.Request) bool { return r.Loose }) {
		w.wiring.Requests = append(w.wiring.Requests, w.wiring.computed...)
	}
}
