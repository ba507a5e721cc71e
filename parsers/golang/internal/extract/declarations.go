package extract

import (
	"cmp"
	"go/ast"
	"go/token"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// declarations walks the top level. Types go first, because a parent comes before its methods.
func (w *walker) declarations() {
	for _, d := range w.tree.Decls {
		if group, ok := d.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					w.typeDeclaration(group, spec)
				}
			}
		}
	}
	for _, d := range w.tree.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			w.function(d)
		case *ast.GenDecl:
			w.values(d)
		}
	}
}

// publish makes a declaration visible to other files.
func (w *walker) publish(name string, t *term.Term) {
	if name != "_" && w.declared[name] == nil {
		w.declared[name] = t
		w.out.Provides = append(w.out.Provides, w.scope.Declares(name))
	}
}

// extent returns the span and the doc comment of a spec.
// Outside a parenthesised group, those of the whole declaration count.
func (w *walker) extent(
	group *ast.GenDecl,
	spec ast.Spec,
	doc, trailing *ast.CommentGroup,
) (parsers.Span, *ast.CommentGroup) {
	if len(group.Specs) == 1 {
		doc = cmp.Or(doc, group.Doc)
	}
	if group.Lparen.IsValid() {
		return w.span(spec), cmp.Or(doc, trailing)
	}
	return w.span(group), cmp.Or(doc, trailing)
}

func (w *walker) typeDeclaration(group *ast.GenDecl, spec *ast.TypeSpec) {
	s, head := symbol{name: spec.Name, kind: "class"}, w.span(spec)
	s.span, s.doc = w.extent(group, spec, spec.Doc, spec.Comment)
	w.explain(spec.Name)
	op := ir.TypeDecl
	body := ast.Unparen(spec.Type)
	var members *ast.FieldList
	switch t := body.(type) {
	case *ast.StructType:
		s.form = "struct"
		members = t.Fields
		head = w.between(spec.Pos(), t.Fields.Opening)
	case *ast.InterfaceType:
		s.kind = "interface"
		members = t.Methods
		head = w.between(spec.Pos(), t.Methods.Opening)
	}
	isInterface := s.kind == "interface"
	if spec.Assign.IsValid() {
		op = ir.AliasDecl
		s.kind = "type"
		s.form = "alias"
		if other, ok := body.(*ast.Ident); ok {
			w.enlist(w.scope.Aliases(other.Name), spec.Name.Name)
		}
	}
	s.signature = "type " + w.code(head)
	w.user = w.declare(s)
	mark, name := w.open(), spec.Name.Name
	constraints := w.typeParams(spec.TypeParams)
	var t *term.Term
	if members != nil && w.user != 0 {
		t = w.members(members, isInterface, name)
		w.index(t)
	} else {
		t = w.expr(body, kb.ViaType)
	}
	w.publish(name, term.New(op, t, constraints))
	if s.kind == "class" && w.user != 0 {
		w.implementers = append(
			w.implementers,
			term.Use{Name: name, User: w.user, Line: w.line(spec.Name), At: term.NoWord, Via: kb.ViaImplements},
		)
	}
	w.close(mark)
	w.user = 0
}

// index registers a struct or an interface under the types that it embeds, and an interface also under its longest
// method name.
// A type finds the interfaces that it may satisfy by its own method names, and a long name is rarely shared.
func (w *walker) index(t *term.Term) {
	var longest *term.Term
	standard := len(t.Kids) > 0
	for _, field := range t.Kids {
		if field.N == 0 {
			if longest == nil || len(field.Name) > len(longest.Name) {
				longest = field
			}
			continue
		}
		embedded := field.Kid(0)
		for embedded.Is(ir.Pointer) || embedded.Is(ir.Index) {
			embedded = embedded.Kid(0)
		}
		switch {
		case embedded.Is(ir.Select):
			w.enlist(ir.Scope{}.Embeds(embedded.Name), t.Name)
			standard = standard && ir.IsStandard(importOf(embedded.Kid(0)))
		case embedded.Is(ir.Name):
			w.enlist(w.scope.Embeds(embedded.Name), t.Name)
			standard = standard && embedded.Name == "error"
		default:
			standard = false
		}
	}
	switch signature := longest.Kid(0); {
	case t.Op != ir.Interface:
	case signature.Is(ir.Func):
		w.enlist(ir.Requires(longest.Name, len(signature.Kids[0].Kids), len(signature.Kids[1].Kids)), t.Name)
	case standard:
		w.enlist(ir.Composed, t.Name)
	}
}

func (w *walker) function(d *ast.FuncDecl) {
	mark, name := w.open(), d.Name.Name
	s := symbol{
		name:      d.Name,
		kind:      "function",
		span:      w.span(d),
		signature: w.code(w.between(d.Pos(), d.Type.End())),
		doc:       d.Doc,
	}
	w.explain(d.Name)
	declaration := term.New(ir.FuncDecl)
	switch {
	case d.Recv != nil:
		s.kind, s.owner = "method", w.receiver(d.Recv)
		w.user = w.declare(s)
		if w.user != 0 {
			methods := ir.Methods(s.owner)
			w.declared[methods+name] = declaration
			w.lists[methods] = append(w.lists[methods], name)
			w.out.Provides = append(w.out.Provides, w.scope.Declares(methods))
			w.implementers = append(
				w.implementers,
				term.Use{Name: s.owner, User: w.user, Line: w.line(d.Name), At: term.NoWord, Via: kb.ViaOverrides},
			)
		}
	case ir.IsTest(w.file.Path) && isTest(d):
		e := w.beginTest(name, s.span, d.Name, d.Type, d.Body)
		w.document(e, name, d.Doc)
		_, declaration.Name, _ = strings.Cut(e.Key, "#")
		w.publish(name, declaration)
	case name == "init" || name == "TestMain" && ir.IsTest(w.file.Path):
		// Code cannot refer to init. Its entry exists only so that edges can lead to it.
		w.declared[name], w.user = declaration, w.declare(s)
		w.load = ir.Registers
		if ir.IsTest(w.file.Path) && !strings.HasSuffix(w.scope.Package, ir.Ignored) {
			w.enlist(ir.Setup(w.scope.Dir), name)
		}
		run := &term.Term{Op: ir.FuncDecl, Name: name}
		w.refs.Uses = append(
			w.refs.Uses,
			term.Use{Line: w.line(d.Name), At: term.NoWord, Term: run, Via: kb.ViaCall, Name: name},
		)
	default:
		w.user = w.declare(s)
		w.publish(name, declaration)
	}
	constraints := w.typeParams(d.Type.TypeParams)
	declaration.Kids = []*term.Term{w.callable(d.Recv, d.Type, d.Body), constraints}
	if w.test != nil {
		w.endTest()
	}
	w.close(mark)
	w.user = 0
}

// receiver returns the name of a method's type, "_" if it has none, and binds the type's parameters.
func (w *walker) receiver(list *ast.FieldList) string {
	if len(list.List) == 0 {
		return "_"
	}
	name, params := baseName(list.List[0].Type)
	if name == nil {
		return "_"
	}
	for i, param := range params {
		if id, ok := param.(*ast.Ident); ok {
			w.bind(id.Name, &term.Term{Op: ir.Param, N: i, Kids: []*term.Term{w.freeName(name.Name)}})
		}
	}
	return name.Name
}

// baseName returns T, and its arguments, of a type such as *p.T[A].
func baseName(e ast.Expr) (name *ast.Ident, args []ast.Expr) {
	for {
		switch t := ast.Unparen(e).(type) {
		case *ast.Ident:
			return t, args
		case *ast.SelectorExpr:
			return t.Sel, args
		case *ast.StarExpr:
			e = t.X
		case *ast.IndexExpr:
			e, args = t.X, []ast.Expr{t.Index}
		case *ast.IndexListExpr:
			e, args = t.X, t.Indices
		default:
			return nil, nil
		}
	}
}

// values walks a declaration of constants or variables, at the top level or in a function.
func (w *walker) values(group *ast.GenDecl) {
	var terms []*term.Term
	for _, spec := range group.Specs {
		spec, ok := spec.(*ast.ValueSpec)
		if !ok {
			continue
		}
		w.explain(spec.Names...)
		users := make([]int, len(spec.Names))
		for i, name := range spec.Names {
			users[i] = w.user
			if w.depth == 0 {
				users[i] = w.declare(w.valueSymbol(group, spec, name))
			}
		}
		if w.depth == 0 {
			w.embeds(cmp.Or(spec.Doc, group.Doc), users[0])
			w.noteNumbered(group, spec, users)
		}
		if group.Tok == token.VAR || spec.Type != nil || len(spec.Values) > 0 { // else a constant repeats the one before it
			terms = w.valueTerms(spec, users)
		}
		for i, name := range spec.Names {
			var t *term.Term
			if i < len(terms) {
				t = terms[i]
			}
			if w.depth == 0 {
				w.publish(name.Name, term.New(ir.ValueDecl, t))
			} else {
				w.bind(name.Name, t)
			}
		}
	}
}

func (w *walker) valueTerms(spec *ast.ValueSpec, users []int) []*term.Term {
	terms := make([]*term.Term, len(users))
	for i, value := range spec.Values {
		if len(spec.Values) == len(users) {
			w.shared(users[i:i+1], func() { terms[i] = w.expr(value, kb.ViaUse) })
		} else {
			w.shared(users, func() { terms = results(w.expr(value, kb.ViaUse), len(users)) })
		}
	}
	if spec.Type != nil {
		via := kb.ViaType
		switch spec.Type.(type) {
		case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr:
			if len(spec.Values) == 0 {
				via = kb.ViaNew // it makes the zero value
			}
		}
		w.shared(users, func() {
			t := term.New(ir.Of, w.expr(spec.Type, via))
			for i := range terms {
				terms[i] = t
			}
		})
	}
	return terms
}

// valueSymbol shows the value in the signature if it is short.
func (w *walker) valueSymbol(group *ast.GenDecl, spec *ast.ValueSpec, name *ast.Ident) symbol {
	s := symbol{name: name, kind: "variable", signature: group.Tok.String() + " " + name.Name}
	if group.Tok == token.CONST {
		s.kind = "const"
	}
	s.span, s.doc = w.extent(group, spec, spec.Doc, spec.Comment)
	if spec.Type != nil {
		s.signature += " " + w.code(w.span(spec.Type))
	}
	if group.Tok == token.VAR && len(spec.Values) > 0 {
		call, isCall := spec.Values[0].(*ast.CallExpr)
		receiver, _ := methodCall(call)
		s.calls = isCall && receiver != "errors"
	}
	if len(spec.Names) == 1 && len(spec.Values) == 1 {
		if at := w.span(spec.Values[0]); at.End-at.Start <= declare.MaxInitializer {
			s.signature += " = " + w.code(at)
		}
	}
	return s
}
