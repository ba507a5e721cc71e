package extract

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

func literal(name string) *term.Term { return &term.Term{Op: ir.Literal, Name: name} }

var (
	boolean  = literal("bool")
	null     = literal("nil")
	literals = map[token.Token]*term.Term{
		token.INT: literal("int"), token.FLOAT: literal("float64"), token.IMAG: literal("complex128"),
		token.CHAR: literal("int32"), token.STRING: literal("string"),
	}
	// predeclared has the identifiers that no package declares anew in practice.
	predeclared = map[string]*term.Term{
		"_": nil, "nil": null, "true": boolean, "false": boolean, "iota": literals[token.INT],
	}
)

// expr records the uses in an expression or a type, and returns its term. via applies to the outermost name.
// Syntax cannot tell a conversion from a call, nor a type argument from an index, so linking corrects via.
func (w *walker) expr(e ast.Expr, via kb.Via) *term.Term {
	switch e := e.(type) {
	case nil:
		return nil
	case *ast.Ident:
		return w.identifier(e, via)
	case *ast.BasicLit:
		w.noteAddress(e)
		return literals[e.Kind]
	case *ast.SelectorExpr:
		return w.selector(e, via)
	case *ast.CallExpr:
		return w.call(e)
	case *ast.ParenExpr:
		return w.expr(e.X, via)
	case *ast.StarExpr:
		if via == kb.ViaCall {
			via = kb.ViaUse
		}
		return term.New(ir.Pointer, w.expr(e.X, via))
	case *ast.UnaryExpr:
		return w.unary(e, via)
	case *ast.BinaryExpr:
		return w.binary(e, via)
	case *ast.CompositeLit:
		return w.composite(e, nil)
	case *ast.FuncLit:
		return term.New(ir.Of, w.callable(nil, e.Type, e.Body))
	case *ast.IndexExpr:
		return term.New(ir.Index, w.expr(e.X, via), w.expr(e.Index, kb.ViaUse))
	case *ast.IndexListExpr:
		t := term.New(ir.Index, w.expr(e.X, via))
		for _, index := range e.Indices {
			t.Kids = append(t.Kids, w.expr(index, kb.ViaType))
		}
		return t
	case *ast.SliceExpr:
		t := term.New(ir.Sliced, w.expr(e.X, kb.ViaUse))
		w.each(e.Low, e.High, e.Max)
		return t
	case *ast.TypeAssertExpr:
		if operand := w.expr(e.X, kb.ViaUse); e.Type == nil {
			return operand
		}
		return term.New(ir.Of, w.expr(e.Type, kb.ViaType))
	}
	return w.typeLiteral(e, via)
}

func (w *walker) each(list ...ast.Expr) {
	for _, e := range list {
		w.expr(e, kb.ViaUse)
	}
}

func (w *walker) identifier(id *ast.Ident, via kb.Via) *term.Term {
	t := w.locals[id.Name].term
	constant, isConstant := predeclared[id.Name]
	if t != nil || isConstant {
		w.explain(id)
		return cmp.Or(t, constant)
	}
	t = w.freeName(id.Name)
	w.use(t, via, id.Name, id)
	return t
}

func (w *walker) selector(e *ast.SelectorExpr, via kb.Via) *term.Term {
	var operand *term.Term
	written := e.Sel.Name
	if id, ok := e.X.(*ast.Ident); ok {
		written = id.Name + "." + written
		operand = w.locals[id.Name].term
		if operand == nil {
			operand = w.qualifier(id.Name)
			w.use(operand, kb.ViaUse, id.Name, id)
		} else {
			w.explain(id)
		}
	} else {
		operand = w.expr(e.X, kb.ViaUse)
	}
	if e.Sel.Name == "_" { // the parser's stand-in for a missing name
		return nil
	}
	t := &term.Term{Op: ir.Select, Name: e.Sel.Name, Kids: []*term.Term{operand}}
	w.use(t, via, written, e.Sel)
	return t
}

func (w *walker) call(e *ast.CallExpr) *term.Term {
	if w.test != nil && w.subtest(e) {
		return boolean
	}
	t := &term.Term{Op: ir.Call, Kids: make([]*term.Term, 1, 1+len(e.Args))}
	callee := w.expr(e.Fun, kb.ViaCall)
	t.Kids[0] = callee
	if e.Ellipsis.IsValid() {
		t.N = 1
	}
	via := kb.ViaUse
	if callee.Is(ir.Name) && callee.Name == "new" && len(e.Args) == 1 {
		via = kb.ViaNew
	}
	w.noteRequest(e)
	finishRoute := w.routeCall(e, t)
	for _, arg := range e.Args {
		value := w.expr(arg, via)
		t.Kids = append(t.Kids, value)
		if w.test != nil && isTester(value) {
			w.test.ownWork = true
		}
	}
	finishRoute()
	w.noteHandedOn(e, t)
	if w.depth == 0 && w.load == "" && !isInert(callee) {
		w.load = ir.Initialises
	}
	return t
}

// isInert reports whether a call in a package-level initialiser, such as make or errors.New,
// surely has no side effects.
func isInert(callee *term.Term) bool {
	switch {
	case callee.Is(ir.Name):
		return callee.Name == "make" || callee.Name == "new" || callee.Name == "len"
	case callee.Is(ir.Select):
		return callee.Name == "New" && importOf(callee.Kid(0)) == "errors"
	}
	return callee.Is(ir.Pointer) || callee.Is(ir.Slice)
}

func (w *walker) unary(e *ast.UnaryExpr, via kb.Via) *term.Term {
	if e.Op == token.TILDE {
		return term.New(ir.Union, w.expr(e.X, kb.ViaType))
	}
	if via != kb.ViaType {
		via = kb.ViaUse
	}
	t := w.expr(e.X, via)
	switch e.Op {
	case token.AND:
		return term.New(ir.Address, t)
	case token.ARROW:
		return term.New(ir.Range, t)
	}
	return t
}

func (w *walker) binary(e *ast.BinaryExpr, via kb.Via) *term.Term {
	if via == kb.ViaType || via == kb.ViaExtends {
		return term.New(ir.Union, w.expr(e.X, kb.ViaType), w.expr(e.Y, kb.ViaType))
	}
	w.noteAddress(e)
	left := w.expr(e.X, kb.ViaUse)
	right := w.expr(e.Y, kb.ViaUse)
	switch {
	case e.Op.Precedence() <= token.EQL.Precedence():
		return boolean
	case e.Op == token.SHL || e.Op == token.SHR || left == right || right.Is(ir.Literal):
		return left
	}
	return term.New(ir.Arithmetic, left, right)
}

// composite lowers a literal, whose type is implied if it names none.
func (w *walker) composite(e *ast.CompositeLit, implied *term.Term) *term.Term {
	t := implied
	if e.Type != nil {
		t = w.expr(e.Type, kb.ViaNew)
	}
	var elements [2]*term.Term
	part := func(e ast.Expr, n int) {
		inner, ok := e.(*ast.CompositeLit)
		if !ok {
			w.expr(e, kb.ViaUse)
			return
		}
		if elements[n] == nil {
			elements[n] = &term.Term{Op: ir.Element, N: n, Kids: []*term.Term{t}}
			if n == 1 && t.Is(ir.Slice) {
				elements[n] = t.Kid(0)
			}
		}
		w.composite(inner, elements[n])
	}
	w.notePositional(e, t)
	for _, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if id, ok := pair.Key.(*ast.Ident); ok {
				w.key(t, id)
			} else {
				part(pair.Key, 0)
			}
			element = pair.Value
		}
		part(element, 1)
	}
	return term.New(ir.Of, t)
}

// key records an identifier before a colon, which is a field in a struct's literal and a value in any other.
func (w *walker) key(literalType *term.Term, id *ast.Ident) {
	switch {
	case literalType.Is(ir.Map) || literalType.Is(ir.Slice):
		w.identifier(id, kb.ViaUse)
	case isLocalField(literalType, id.Name):
		w.explain(id)
	default:
		t := &term.Term{Op: ir.Key, Name: id.Name, Kids: []*term.Term{literalType, nil}}
		if w.locals[id.Name].term == nil {
			t.Kids[1] = w.freeName(id.Name)
		}
		w.use(t, kb.ViaUse, id.Name, id)
	}
}

// isLocalField reports whether a type is a struct without a package-level name, and so has no entities as fields.
// An embedded field does not count, since its name is also that of a type.
func isLocalField(t *term.Term, name string) bool {
	if t.Is(ir.Underlying) {
		t = t.Kid(0)
	}
	return t.Is(ir.Struct) && slices.ContainsFunc(t.Kids, func(f *term.Term) bool { return f.Name == name && f.N == 0 })
}

// results returns a term for each of the values that one expression gives.
func results(t *term.Term, count int) []*term.Term {
	terms := make([]*term.Term, count)
	for i := range terms {
		terms[i] = &term.Term{Op: ir.Result, N: i, Kids: []*term.Term{t}}
	}
	return terms
}
