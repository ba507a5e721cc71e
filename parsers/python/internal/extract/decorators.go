package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// decorators walks the decorators of a definition. If the definition is the entity e, each becomes a fact of it.
func (w *walker) decorators(n *node, e *entity) {
	for _, d := range n.List {
		isRoute := w.decoratedRoute(d, n, e)
		w.operand(d, kb.ViaCall, 0)
		if e == nil {
			continue
		}
		name := w.code(callee(d).Start, callee(d).End, declare.MaxExcerpt)
		e.behavior(
			parsers.Fact{Key: "decorator:" + name, Text: "@" + w.code(d.Start, d.End, declare.MaxExcerpt), Span: span(d)},
		)
		e.meta.Deprecated = e.meta.Deprecated || lastName(d) == "deprecated"
		switch {
		case isRoute:
			w.wiring.Enter(e.Key, frameworks.ServesARoute)
		case e.test == nil && frameworks.MayRegisterPython(lastName(d)):
			w.wiring.Enter(e.Key, frameworks.RegisteredBy(name))
			w.register(d)
		}
	}
}

// register records the objects through which a decorated function may be run: cli in @cli.command(),
// and the sender of a signal.
func (w *walker) register(decorator *node) {
	var owners []*node
	if function := callee(decorator); function.Is(syntax.Attribute) {
		owners = append(owners, function.X)
	}
	for _, owner := range append(owners, keyword(decorator, frameworks.PythonSignalSender)) {
		if t := w.declared(owner); t != nil {
			w.use(t, owner, kb.ViaRegister, term.Tentative).At = term.NoWord
		}
	}
}
