package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// function is the state of a function whose body is being walked.
type function struct {
	expected   *term.Term // the type that its results are expected to have, if any
	returns    []*term.Term
	parameters []parameter // those of a constructor that declare properties
	yields     *term.Term  // in a generator, the type that what it yields is expected to have, if any
	yielded    []*term.Term
}

// parameter is a lowered parameter, with the range of the uses in its declaration.
type parameter struct {
	node             *node
	typ              *term.Term
	firstUse, endUse int
}

// signature lowers a function of any form. context is the type that it is expected to have, if any.
func (w *walker) signature(n *node, context, this *term.Term) *term.Term {
	return w.lowerFunction(n, context, this, &function{})
}

func (w *walker) lowerFunction(n *node, context, this *term.Term, f *function) *term.Term {
	outer := w.function
	outerThis := w.this
	narrowed := len(w.narrowed)
	frozen := w.frozen
	w.function, w.this = f, this
	w.frozen = false
	typeScope := w.open()
	t := w.term(ir.Signature, w.typeParameters(n.Head), w.sized(ir.List, n.List), w.unknown)
	if n.Has(syntax.Construct) {
		t.Flags = ir.Construct
	}
	context = w.wholeType(n, context)
	w.open()
	for p := n.List; p != nil; p = p.Next {
		w.hoistPattern(p.Name, nil)
	}
	w.noteTestContext(n)
	for p := n.List; p != nil; p = p.Next {
		w.parameter(t, p, context, n.Kind == syntax.Method && w.isName(n.Name, "constructor"))
	}
	if n.Type != nil {
		t.Kids[ir.Result] = w.resultType(n)
		f.expected = t.Kids[ir.Result]
	} else if context != nil {
		f.expected = w.derive(ir.ResultOf, context)
	}
	if f.expected != nil && n.Has(syntax.Generator) {
		f.yields = w.derive(ir.Element, f.expected)
		f.expected = w.derive(ir.Delegate, f.expected)
	} else if f.expected != nil && n.Has(syntax.Async) {
		f.expected = w.derive(ir.Await, f.expected)
	}
	if n.Expr != nil {
		w.functionBody(n.Expr)
		if n.Type == nil {
			t.Kids[ir.Result] = w.inferredResult(n, f)
		}
	}
	w.depth-- // the scope of the parameters closes with that of the type parameters
	w.close(typeScope)
	w.function = outer
	w.this = outerThis
	w.frozen = frozen
	w.narrowed = w.narrowed[:narrowed]
	return t
}

func (w *walker) functionBody(body *node) {
	if body.Kind != syntax.Block {
		w.noteAssertion(body)
		w.returned(body)
		return
	}
	mark := w.open()
	w.hoistVars(body.List, nil)
	w.hoist(body.List, nil)
	w.statements(body.List, nil)
	w.close(mark)
}

func (w *walker) returned(value *node) {
	if f := w.function; f == nil {
		w.expr(value, nil)
	} else if value != nil {
		w.lazyImport(value)
		f.returns = w.alternative(f.returns, w.expr(value, f.expected))
	}
}

func (w *walker) yield(n *node) *term.Term {
	f := w.function
	if f == nil {
		f = &function{}
	}
	if n.Has(syntax.Star) {
		t := w.expr(n.Expr, nil)
		f.yielded = w.alternative(f.yielded, w.derive(ir.Element, t))
		return w.derive(ir.Delegate, t)
	}
	f.yielded = w.alternative(f.yielded, w.expr(n.Expr, f.yields))
	return w.unknown
}

func (w *walker) inferredResult(n *node, f *function) *term.Term {
	result := w.void
	if len(f.returns) > 0 {
		result = w.oneOf(f.returns)
	}
	switch {
	case n.Has(syntax.Generator):
		return w.term(ir.TypeRef, w.named(ir.Global, "Generator"), w.oneOf(f.yielded), result)
	case n.Has(syntax.Async):
		return w.term(ir.TypeRef, w.promise, w.derive(ir.Await, result))
	}
	return result
}

func (w *walker) parameter(signature *term.Term, p *node, context *term.Term, keep bool) {
	if p.Name.Is(syntax.This) {
		w.this = w.typ(p.Type)
		signature.Kids = append(signature.Kids[:ir.ThisType], w.this)
		return
	}
	firstUse := len(w.refs.Uses)
	params := signature.Kids[ir.Params]
	w.decorators(p.Head)
	param := w.term(ir.Param, w.unknown)
	switch {
	case p.Type != nil:
		param.Kids[0] = w.typ(p.Type)
		w.expr(p.Expr, param.Kids[0])
	case context != nil:
		if context.Op != ir.Unknown && context.Op != ir.Opaque && !p.Has(syntax.Rest) {
			param.Kids[0] = w.nth(ir.ParamOf, len(params.Kids), context)
		}
		param.Flags, signature.Flags = ir.Contextual, signature.Flags|ir.Contextual
		w.expr(p.Expr, param.Kids[0])
	case p.Expr == nil:
		param.Kids[0] = w.any
	default:
		param.Kids[0] = w.expr(p.Expr, nil)
	}
	if p.Has(syntax.Optional) || p.Expr != nil {
		param.Flags |= ir.Optional
	}
	if p.Has(syntax.Rest) {
		param.Flags |= ir.Rest
		if p.Type == nil {
			param.Kids[0] = w.arrayOf(w.unknown)
		}
	}
	params.Kids = append(params.Kids, param)
	w.explain(p.Name)
	w.bind(p.Name, param.Kids[0], nil)
	if keep && declaresProperty(p) {
		name := w.tree.Value(p.Name)
		w.lookup(name, valueMeaning).field = w.named(ir.Member, name, w.this)
		w.function.parameters = append(
			w.function.parameters,
			parameter{node: p, typ: param.Kids[0], firstUse: firstUse, endUse: len(w.refs.Uses)},
		)
	}
}

// declaresProperty reports whether a parameter of a constructor is a property of the class as well.
func declaresProperty(p *node) bool {
	const modifiers = syntax.Public | syntax.Protected | syntax.Private | syntax.Readonly | syntax.Override
	return p.Has(modifiers) && p.Name.Is(syntax.Ident)
}

func (w *walker) resultType(function *node) *term.Term {
	n := function.Type
	if n.Kind != syntax.Predicate {
		return w.typ(n)
	}
	t := w.term(ir.Predicate, w.typ(n.Type))
	w.explain(n.Name)
	if n.Has(syntax.Asserts) {
		t.Flags = ir.Asserts
	}
	position := 0
	for p := function.List; p != nil; p = p.Next {
		if p.Name.Is(syntax.This) {
			continue
		}
		position++
		if w.isName(p.Name, w.tree.Text(n.Name)) {
			t.N = position
		}
	}
	return t
}

func (w *walker) functionExpression(n *node, context *term.Term) *term.Term {
	if n.Kind == syntax.Arrow {
		return w.signature(n, context, w.this)
	}
	this := w.unknown
	if context != nil {
		this = w.derive(ir.ThisOf, context)
	}
	return w.functionWithThis(n, context, this)
}

// functionWithThis lowers a method, or a function expression, whose name is in scope only inside it.
func (w *walker) functionWithThis(n *node, context, this *term.Term) *term.Term {
	if n.Kind == syntax.Method || n.Name == nil {
		return w.signature(n, context, this)
	}
	mark := w.open()
	w.explain(n.Name)
	b := w.declare(w.tree.Value(n.Name), valueMeaning)
	t := w.signature(n, context, this)
	w.defineVariable(b, t)
	w.close(mark)
	return t
}

// typeParameters declares the type parameters of a list in the current scope.
func (w *walker) typeParameters(list *node) *term.Term {
	params := w.sized(ir.List, list)
	for n := list; n != nil; n = n.Next {
		if n.Kind == syntax.TypeParam {
			params.Kids = append(params.Kids, w.declareTypeParameter(n))
		}
	}
	i := 0
	for n := list; n != nil; n = n.Next {
		if n.Kind == syntax.TypeParam {
			params.Kids[i].Kids[0], params.Kids[i].Kids[1] = w.typ(n.Type), w.typ(n.Expr)
			i++
		}
	}
	return params
}

func (w *walker) declareTypeParameter(n *node) *term.Term {
	w.explain(n.Name)
	b := w.declare(w.tree.Value(n.Name), typeMeaning)
	if b.term == nil || b.term.Op != ir.TypeParam {
		b.term = w.term(ir.TypeParam, w.unknown, w.unknown)
	}
	return b.term
}
