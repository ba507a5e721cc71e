package extract

import (
	"cmp"
	"strconv"

	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/settings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// wiring collects what a framework connects at run time: decorators, routes and dependency injection.
type wiring struct {
	// facts holds behavior facts by the key of their entity.
	facts     map[string][]parsers.Fact
	providers map[string]*term.Term
	// decorated says that the class being walked has a decorator, and prefix is its controller's path.
	decorated bool
	prefix    string
	// globalPrefix and versioned say what a Nest application puts before its routes, on the line globalLine.
	globalPrefix string
	versioned    bool
	globalLine   int
	// hasOwnServer says that tests add routes, to which the requests of the file then go.
	hasOwnServer bool
	paths        *settings.Evaluator
}

func (w *walker) behavior(key string, fact parsers.Fact) {
	if w.wiring.facts == nil {
		w.wiring.facts = map[string][]parsers.Fact{}
	}
	fact.Type = kb.Behavior
	w.wiring.facts[key] = append(w.wiring.facts[key], fact)
}

// finishWiring gives each entity its facts, numbering those that repeat a key.
func (w *walker) finishWiring() {
	w.mountControllers()
	if w.wiring.hasOwnServer {
		w.result.Wiring.Requests = nil
	}
	for _, e := range w.result.Symbols {
		var keys declare.Numbering
		for _, fact := range w.wiring.facts[e.Key] {
			fact.Key = keys.Fact(fact.Key)
			e.Facts = append(e.Facts, fact)
		}
	}
}

// calleeName returns the last name of a callee or a decorator. For a renamed import, that is the exported name.
func (w *walker) calleeName(n *node) string {
	for n.Is(syntax.Call) || n.Is(syntax.New) || n.Is(syntax.Decorator) || n.Is(syntax.Instantiation) {
		n = n.Expr
	}
	if n.Is(syntax.Member) {
		return w.tree.Value(n.Name)
	}
	name := w.tree.Value(n)
	if b := w.lookup(name, valueMeaning); b != nil && b.alias != nil && b.alias.Name != "default" &&
		b.alias.Name != ir.Whole {
		return b.alias.Name
	}
	return name
}

// decorate makes each decorator of a list a fact of an entity, and reports whether there is any.
func (w *walker) decorate(list *node, e *entity) (found bool) {
	for d := list; d.Is(syntax.Decorator) && e != nil; d = d.Next {
		found = true
		if name := w.calleeName(d); frameworks.MayRegisterJS(name) {
			w.result.Wiring.Enter(e.Key, frameworks.RegisteredBy(name))
		}
		w.behavior(
			e.Key,
			parsers.Fact{Key: "decorator:" + w.calleeName(d), Text: w.code(d.Start, d.End, declare.MaxExcerpt), Span: span(d)},
		)
	}
	return found
}

// wireClass enters a class, and returns the function that leaves it.
func (w *walker) wireClass(n *node, e *entity) (leave func()) {
	decorated, prefix := w.wiring.decorated, w.wiring.prefix
	w.wiring.decorated = w.decorate(n.Head, e)
	w.wiring.prefix = ""
	for d := n.Head; d.Is(syntax.Decorator); d = d.Next {
		if frameworks.IsJSController(w.calleeName(d)) {
			w.wiring.prefix = w.decoratorPaths(d)[0]
		}
	}
	return func() { w.wiring.decorated, w.wiring.prefix = decorated, prefix }
}

func (w *walker) wireMember(m *node, prop *term.Term, e *entity, o *owner) {
	if e == nil {
		return
	}
	w.decoratedRoutes(m, prop, e, o)
	w.decorate(m.Head, e)
	if reason := frameworks.JSHookReason(e.Name); reason != "" {
		w.result.Wiring.Enter(e.Key, reason)
	}
	if m.Kind != syntax.Method {
		w.injected(m, false)
		return
	}
	for p := m.List; p != nil; p = p.Next {
		w.decorate(p.Head, e)
		w.injected(p, w.wiring.decorated && e.Name == "constructor")
	}
}

// injected records what a parameter or a property asks to have injected: the token in its decorator, or else its type.
func (w *walker) injected(n *node, byType bool) {
	for d := n.Head; d.Is(syntax.Decorator); d = d.Next {
		if !frameworks.IsJSInjection(w.calleeName(d)) {
			continue
		}
		byType = true
		if d.Expr.Is(syntax.Call) && d.Expr.List != nil {
			w.wire(d.Expr.List, kb.ViaInject, "")
			return
		}
	}
	if byType && n.Type.Is(syntax.TypeRef) {
		w.wire(n.Type.Expr, kb.ViaInject, "")
	}
}

// declared returns the term of a string, or of a name that leads to a declaration, and otherwise nil.
// It looks through forwardRef(() => X).
func (w *walker) declared(n *node) *term.Term {
	n = uncast(n)
	if n.Is(syntax.Call) && w.calleeName(n) == "forwardRef" {
		n = n.List
	}
	if n.Is(syntax.Arrow) && n.List == nil {
		n = uncast(n.Expr)
	}
	switch {
	case n.Is(syntax.String):
		return w.literal("string", w.tree.Value(n))
	case n.Is(syntax.Member):
		if owner := w.declared(n.Expr); owner != nil && owner.Op != ir.Primitive {
			return w.named(ir.Member, w.tree.Value(n.Name), owner)
		}
	case n.Is(syntax.Ident):
		if b := w.lookup(w.tree.Value(n), valueMeaning|typeMeaning); b != nil && b.alias != nil {
			return b.alias
		} else if b != nil && b.home != nil {
			return b.term
		}
	}
	return nil
}

// wire records that a framework calls or injects what n names on behalf of the current user.
func (w *walker) wire(n *node, via kb.Via, name string) {
	if t := w.declared(n); t != nil && w.tests.current == nil && (t.Op != ir.Primitive || via == kb.ViaInject) {
		w.use(t, n, via, ir.Named|term.Tentative)
		use := &w.refs.Uses[len(w.refs.Uses)-1]
		use.Name = cmp.Or(name, use.Name)
		use.At = term.NoWord // the word has a use of its own
	}
}

func (w *walker) wireCall(n *node) {
	if n.List == nil {
		return
	}
	w.loadingCall(n)
	switch {
	case n.Kind == syntax.Call && n.Expr.Is(syntax.Member) && w.routeCall(n):
	case n.Expr.Is(syntax.Ident) && w.calleeName(n) == "inject":
		w.wire(n.List, kb.ViaInject, "")
	default:
		w.requestCall(n)
	}
}

// wireProvider records an object literal such as { provide: TOKEN, useClass: Service }.
func (w *walker) wireProvider(n *node) {
	var token, provider *node
	for p := n.List; p != nil; p = p.Next {
		if p.Kind != syntax.Property || !p.Name.Is(syntax.Ident) {
			continue
		}
		if name := w.tree.Text(p.Name); name == "provide" {
			token = uncast(p.Expr)
		} else if frameworks.IsJSProviderKey(name) {
			provider = p
		}
	}
	// A provider in a test is a mock, so it is left out.
	if token == nil || provider == nil || w.tests.enabled {
		return
	}
	written := w.code(token.Start, token.End, declare.MaxInitializer)
	w.behavior(w.refs.Users[w.user].Key, parsers.Fact{
		Key:  "provider:" + written,
		Text: "provides " + written + " " + w.code(provider.Start, provider.End, declare.MaxInitializer),
		Span: span(n),
	})
	w.wire(provider.Expr, kb.ViaProvide, written)
	tokenTerm := w.declared(token)
	providerTerm := w.declared(provider.Expr)
	if tokenTerm == nil || providerTerm == nil || providerTerm.Op == ir.Primitive {
		return
	}
	name := strconv.Quote(tokenTerm.Text)
	if tokenTerm.Op != ir.Primitive {
		name = w.calleeName(token)
	}
	name = ir.ProviderName(name)
	if w.wiring.providers[name] == nil {
		if w.wiring.providers == nil {
			w.wiring.providers = map[string]*term.Term{}
		}
		w.wiring.providers[name] = w.term(ir.List)
		w.result.Provides = append(w.result.Provides, name)
	}
	w.wiring.providers[name].Kids = append(w.wiring.providers[name].Kids, tokenTerm, providerTerm)
}
