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

// typeLiteral lowers an expression that can only be a type. via also applies to the element type of a collection,
// since a literal such as []T{{}} constructs its elements.
func (w *walker) typeLiteral(e ast.Expr, via kb.Via) *term.Term {
	if via != kb.ViaNew {
		via = kb.ViaType
	}
	switch e := e.(type) {
	case *ast.ArrayType:
		t := term.New(ir.Slice, w.expr(e.Elt, via))
		if e.Len != nil {
			w.expr(e.Len, kb.ViaUse)
			if name, _ := baseName(e.Len); name != nil {
				t.Name = name.Name
			} else {
				t.Name = w.code(w.span(e.Len))
			}
		}
		return t
	case *ast.Ellipsis:
		return term.New(ir.Slice, w.expr(e.Elt, kb.ViaType))
	case *ast.MapType:
		return term.New(ir.Map, w.expr(e.Key, kb.ViaType), w.expr(e.Value, via))
	case *ast.ChanType:
		return &term.Term{Op: ir.Chan, N: int(e.Dir), Kids: []*term.Term{w.expr(e.Value, kb.ViaType)}}
	case *ast.FuncType:
		return w.callable(nil, e, nil)
	case *ast.StructType:
		return w.members(e.Fields, false, "")
	case *ast.InterfaceType:
		return w.members(e.Methods, true, "")
	}
	return nil
}

// members lowers a struct or an interface. Its members are entities if it defines the package-level type owner.
func (w *walker) members(list *ast.FieldList, isInterface bool, owner string) *term.Term {
	t := &term.Term{Op: ir.Struct, Name: owner}
	kind := "property"
	if isInterface {
		t.Op, kind = ir.Interface, "method"
	}
	isTagged := slices.ContainsFunc(list.List, func(field *ast.Field) bool { return field.Tag != nil })
	for _, field := range list.List {
		s := symbol{owner: owner, kind: kind}
		if owner != "" {
			s.span = w.span(field)
			s.doc = cmp.Or(field.Doc, field.Comment)
			s.signature = w.code(s.span)
		}
		if len(field.Names) == 0 {
			via := kb.ViaType
			embedded := &term.Term{Op: ir.Field, N: 1}
			if owner != "" {
				via = kb.ViaExtends
			}
			s.name, _ = baseName(field.Type)
			if s.name != nil && !isInterface {
				embedded.Name, s.form = s.name.Name, "embedded"
				if owner != "" {
					w.enter(w.declare(s), "it gives its type's members to the struct")
				}
			}
			embedded.Kids = []*term.Term{w.expr(field.Type, via)}
			t.Kids = append(t.Kids, embedded)
			continue
		}
		w.explain(field.Names...)
		var users []int
		if owner != "" {
			for _, s.name = range field.Names {
				users = append(users, w.declare(s))
				if isTagged || s.name.Name == "XMLName" {
					w.enter(users[len(users)-1], "its struct is meant for code that reads fields by reflection")
				}
			}
		}
		w.shared(users, func() {
			kids := []*term.Term{w.expr(field.Type, kb.ViaType)}
			for _, name := range field.Names {
				t.Kids = append(t.Kids, &term.Term{Op: ir.Field, Name: name.Name, Kids: kids})
			}
		})
	}
	return t
}

// typeParams binds type parameters and returns the list of their constraints, or nil.
// Inside a constraint, a parameter does not refer back to that list, which keeps terms free of cycles.
func (w *walker) typeParams(list *ast.FieldList) *term.Term {
	if list == nil {
		return nil
	}
	bindAll := func(kids ...*term.Term) {
		n := 0
		for _, field := range list.List {
			for _, name := range field.Names {
				w.bind(name.Name, &term.Term{Op: ir.Param, N: n, Kids: kids})
				n++
			}
		}
	}
	bindAll()
	constraints := term.New(ir.List)
	for _, field := range list.List {
		w.explain(field.Names...)
		t := w.expr(field.Type, kb.ViaType)
		for range field.Names {
			constraints.Kids = append(constraints.Kids, t)
		}
	}
	bindAll(constraints)
	return constraints
}

// callable returns the type of a function, and walks its body if it has one.
func (w *walker) callable(receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) *term.Term {
	var params []shadow // bound only after every type is read, since "url url.URL" is common
	lower := func(list *ast.FieldList) *term.Term {
		types := term.New(ir.List)
		if list == nil {
			return types
		}
		for _, field := range list.List {
			w.explain(field.Names...)
			t := w.expr(field.Type, kb.ViaType)
			for i := range max(1, len(field.Names)) {
				types.Kids = append(types.Kids, t)
				if body != nil && i < len(field.Names) {
					params = append(params, shadow{name: field.Names[i].Name, was: local{term: term.New(ir.Of, t)}})
				}
			}
		}
		return types
	}
	lower(receiver)
	t := term.New(ir.Func, lower(signature.Params), lower(signature.Results))
	if list := signature.Params; list != nil && len(list.List) > 0 {
		if _, variadic := list.List[len(list.List)-1].Type.(*ast.Ellipsis); variadic {
			t.N = 1
		}
	}
	if body != nil {
		mark := w.open()
		for _, param := range params {
			w.bind(param.name, param.was.term)
		}
		w.depth++
		w.statements(body.List)
		w.depth--
		w.close(mark)
	}
	return t
}

// localTypes binds the types that a function declares. A reference to the type itself or to its parameters is unknown.
func (w *walker) localTypes(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		spec, ok := spec.(*ast.TypeSpec)
		if !ok || group.Tok != token.TYPE {
			continue
		}
		w.explain(spec.Name)
		w.bind(spec.Name.Name, nil)
		mark := w.open()
		if w.typeParams(spec.TypeParams) != nil {
			for _, param := range w.shadowed[mark:] {
				w.bind(param.name, nil)
			}
		}
		t := w.expr(spec.Type, kb.ViaType)
		w.close(mark)
		if !spec.Assign.IsValid() {
			t = term.New(ir.Underlying, t)
		}
		w.bind(spec.Name.Name, t)
	}
}
