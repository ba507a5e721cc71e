package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

func (w *walker) isRequire(n *node) bool {
	if !n.Is(syntax.Call) || n.List == nil || n.List.Next != nil || !w.isName(n.Expr, "require") {
		return w.isCallOf(n, "jest", "requireActual") ||
			n.Is(syntax.Call) && n.List.Is(syntax.String) && frameworks.RequiresWithMocks(w.tree.Value(n.Expr))
	}
	b := w.lookup("require", valueMeaning)
	return b == nil || b.loader
}

func (w *walker) isImportCall(n *node) bool {
	return n.Is(syntax.ImportCall) || w.isCallOf(n, "vi", "importActual")
}

// isCallOf reports whether n is object.method(…) with an argument.
func (w *walker) isCallOf(n *node, object, method string) bool {
	return n.Is(syntax.Call) && n.List != nil && n.Expr.Is(syntax.Member) && w.isName(n.Expr.Name, method) &&
		w.isName(n.Expr.Expr, object)
}

// moduleValue returns the Import that require("x"), await import("x") or one member of either stands for.
func (w *walker) moduleValue(n *node) *term.Term {
	name := ir.Whole
	n = uncast(n)
	if n.Is(syntax.Member) {
		name = w.tree.Value(n.Name)
		n = uncast(n.Expr)
	}
	if w.isRequire(n) && n.List.Kind == syntax.String {
		return w.imported(w.tree.Value(n.List), name, ir.Require)
	}
	if n.Is(syntax.Await) && w.isImportCall(n.Expr) && n.Expr.List.Is(syntax.String) {
		return w.imported(w.tree.Value(n.Expr.List), name, 0)
	}
	return nil
}

// hoistLoaded treats the names in `const x = require("m")` or `const { a } = require("m")` as imports.
// It reports false for a pattern that an import statement could not express.
func (w *walker) hoistLoaded(pattern *node, source *term.Term, c *container) bool {
	if pattern.Is(syntax.Ident) {
		w.declareIn(c, w.tree.Value(pattern), valueMeaning).alias = source
		return true
	}
	if !pattern.Is(syntax.ObjectBind) || source.Name != ir.Whole {
		return false
	}
	for element := pattern.List; element != nil; element = element.Next {
		name := w.tree.Value(keyOf(element))
		if name == "" || !element.Name.Is(syntax.Ident) || element.Has(syntax.Rest) {
			w.hoistPattern(element.Name, c)
			continue
		}
		w.declareIn(c, w.tree.Value(element.Name), valueMeaning).alias = w.imported(source.Text, name, source.Flags)
	}
	return true
}

// keyOf returns the property that an element of an object pattern reads.
func keyOf(element *node) *node {
	if element.List != nil {
		return element.List
	}
	return element.Name
}

// require lowers a call of require. dropped says that its value is dropped.
func (w *walker) require(n *node, dropped bool) *term.Term {
	flags := ir.Required
	if w.function != nil {
		flags |= term.Dynamic
	}
	if dropped {
		flags |= term.SideEffect
	}
	if n.Expr.Is(syntax.Ident) {
		w.reference(n.Expr, valueMeaning, kb.ViaCall, term.SiteOnly)
	} else {
		w.explainPath(n.Expr)
	}
	if !w.loadTemplated(n.List) {
		w.load(n.List, flags)
	}
	w.each(n.List.Next)
	if n.List.Kind != syntax.String {
		w.expr(n.List, nil)
		return w.unknown
	}
	return w.imported(w.tree.Value(n.List), ir.Whole, ir.Require)
}

// required lowers a call of require whose value is used. That is a use of what the module exports,
// unless the value only gets a name or is looked into.
func (w *walker) required(n *node, via kb.Via, flags term.UseFlags) *term.Term {
	t := w.require(n, false)
	if t.Op == ir.Import && n != w.renamed && flags&term.Receiver == 0 {
		w.use(t, n.List, via, flags|term.Tentative)
		use := &w.refs.Uses[len(w.refs.Uses)-1]
		use.Name, use.At = t.Text, term.NoWord
	}
	return t
}

func (w *walker) importCall(n *node) *term.Term {
	if n.List == nil {
		return w.unknown
	}
	if !w.loadTemplated(n.List) {
		w.load(n.List, term.Dynamic)
	}
	w.each(n.List)
	if n.List.Kind != syntax.String {
		return w.term(ir.TypeRef, w.promise, w.unknown)
	}
	return w.term(ir.TypeRef, w.promise, w.imported(w.tree.Value(n.List), ir.Whole, 0))
}

// lazyImport records that "() => import(…)" uses the default export. Loaders of components and pages take that one.
func (w *walker) lazyImport(n *node) {
	n = uncast(n)
	if n.Is(syntax.Await) {
		n = n.Expr
	}
	if n.Is(syntax.ImportCall) && n.List.Is(syntax.String) {
		w.use(w.imported(w.tree.Value(n.List), "default", 0), n.List, kb.ViaUse, term.Tentative)
		use := &w.refs.Uses[len(w.refs.Uses)-1]
		use.Name, use.At = "default", term.NoWord
	}
}

func (w *walker) isModuleExports(n *node) bool {
	return n.Is(syntax.Member) && w.isName(n.Name, "exports") && w.isGlobal(n.Expr, "module")
}

// exportTarget returns the export that an assignment to n sets, or "".
func (w *walker) exportTarget(n *node) string {
	switch {
	case w.isModuleExports(n) || w.isGlobal(n, "exports"):
		return ir.Assigned
	case n.Is(syntax.Member) && (w.isModuleExports(n.Expr) || w.isGlobal(n.Expr, "exports")):
		return w.tree.Value(n.Name)
	}
	return ""
}

// commonExport handles a top-level assignment to the exports of a CommonJS module, and reports whether n is one.
// Exports made by a call, such as Object.defineProperty, or inside a function are not seen.
func (w *walker) commonExport(n *node, c *container) bool {
	var names []string
	value := n
	for value.Is(syntax.Assign) && value.Op == syntax.Equals {
		name := w.exportTarget(value.Name)
		if name == "" {
			break
		}
		names = append(names, name)
		w.explainPath(value.Name)
		value = value.Expr
	}
	if len(names) == 0 {
		return false
	}
	w.unit.stars.Flags |= ir.CommonJS
	name := names[len(names)-1]
	switch inner := undocumented(value); {
	case value.Op == syntax.KwVoid: // compilers announce every export with "void 0"
		return true
	case name != ir.Assigned:
		w.exportExpression(name, name, n, value, c)
	case inner.Is(syntax.Object):
		w.exportProperties(inner, w.castTypes(value), c)
		return true
	case (isFunction(inner) || inner.Is(syntax.ClassExpr)) && inner.Name != nil:
		w.exportExpression(name, w.tree.Value(inner.Name), n, value, c)
	default:
		w.exportExpression(name, "default", n, value, c)
	}
	for _, other := range names[:len(names)-1] {
		w.export(other, w.entry(w.unit, name).Kids[ir.Exported])
	}
	return true
}

// exportProperties treats the properties of "module.exports = { … }" as named exports.
// expected is the type that a doc comment gives the object, if any.
func (w *walker) exportProperties(object *node, expected *term.Term, c *container) {
	for p := object.List; p != nil; p = p.Next {
		name := w.tree.Value(p.Name)
		if informative(expected) && name != "" {
			w.sets(p.Name, name, expected)
		} else if p.Kind != syntax.Shorthand {
			w.explain(p.Name)
		}
		switch {
		case p.Kind == syntax.Spread:
			if t := w.expr(p.Expr, nil); t.Op == ir.Import && t.Name == ir.Whole {
				w.unit.stars.Kids = append(w.unit.stars.Kids, t)
			}
		case name == "" || name == ir.Whole:
			w.objectMember(p, nil, &owner{this: w.unknown})
		case p.Kind == syntax.Shorthand:
			w.exportExpression(name, name, p, p.Name, c)
		case p.Kind == syntax.Method:
			w.exportExpression(name, name, p, p, c)
		default:
			w.exportExpression(name, name, p, p.Expr, c)
		}
	}
}

// ownExport lowers "exports.name" in the module that sets it.
func (w *walker) ownExport(n *node, name string, via kb.Via, flags term.UseFlags) *term.Term {
	t := w.imported("", name, 0)
	w.use(t, n, via, flags|term.Tentative)
	return t
}
