package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// statements walks a list whose declarations are already hoisted. c is nil where they are locals.
func (w *walker) statements(list *node, c *container) {
	narrowed := len(w.narrowed)
	for n := list; n != nil; n = n.Next {
		w.statement(n, c)
		if c != nil {
			// Narrowings from a module's top-level statements do not apply inside its declarations.
			w.narrowed = w.narrowed[:narrowed]
		}
	}
	w.narrowed = w.narrowed[:narrowed]
}

func (w *walker) block(list *node) {
	mark := w.open()
	w.hoist(list, nil)
	w.statements(list, nil)
	w.close(mark)
}

func (w *walker) statement(n *node, c *container) {
	if n == nil {
		return
	}
	switch n.Kind {
	case syntax.Block, syntax.Try:
		w.block(n.List)
	case syntax.Variables:
		w.variables(n, c)
	case syntax.Function, syntax.Class, syntax.Interface, syntax.Alias, syntax.Enum, syntax.Namespace:
		w.declaration(n, c)
	case syntax.If:
		w.ifStatement(n)
	case syntax.For:
		mark := w.open()
		w.hoist(n.List, nil)
		w.statements(n.List, nil)
		w.statement(n.Expr, nil)
		w.close(mark)
	case syntax.ForEach:
		w.forEach(n)
	case syntax.Switch:
		w.switchStatement(n)
	case syntax.Catch:
		mark := w.open()
		if n.Name != nil {
			w.hoistPattern(n.Name.Name, nil)
			w.explain(n.Name.Name)
			w.bind(n.Name.Name, w.typ(n.Name.Type), nil)
		}
		w.statement(n.Expr, nil)
		w.close(mark)
	case syntax.Return:
		w.returned(n.Expr)
	case syntax.Jump:
		w.expr(n.Expr, nil)
	case syntax.Mention:
		w.mention(n)
	case syntax.Import:
	case syntax.ImportEquals:
		w.importEquals(n, c)
	case syntax.Export:
		w.exportDeclaration(n, c)
	case syntax.ExportValue:
		w.exportValue(n, c)
	default:
		w.expressionStatement(n, c)
	}
}

func (w *walker) expressionStatement(n *node, c *container) {
	switch {
	case !w.typed && c != nil && c.unit != nil && w.commonExport(n, c):
	case c != nil && w.addedMember(n, c):
	case w.isRequire(n):
		w.require(n, true)
	default:
		w.noteAssertion(n)
		w.assume(n, w.expr(n, nil))
	}
}

func (w *walker) forEach(n *node) {
	element := w.derive(ir.Element, w.expr(n.List, nil))
	if n.Op == syntax.KwIn {
		element = w.text
	} else if n.Has(syntax.Async) {
		element = w.derive(ir.Await, element)
	}
	mark := w.open()
	if n.Name.Is(syntax.Variables) {
		w.hoist(n.Name, nil)
		w.explain(n.Name.List.Name)
		w.bind(n.Name.List.Name, element, nil)
	} else {
		w.expr(n.Name, nil)
	}
	w.statement(n.Expr, nil)
	w.close(mark)
}
