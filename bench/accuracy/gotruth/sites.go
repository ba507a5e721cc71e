package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/packages"
)

// site adds a row for the line of a position.
func (t *truth) site(form, key string, at token.Pos) {
	position := t.files.PositionFor(at, false)
	t.rows[form+"\t"+key+"\t"+t.relative(position.Filename)+"\t"+strconv.Itoa(position.Line)] = true
}

// sites adds a row for each identifier of a file that means a declaration of the tree.
func (t *truth) sites(p *packages.Package, syntax *ast.File) {
	forms := map[*ast.Ident]string{}
	for n := range ast.Preorder(syntax) {
		switch n := n.(type) {
		case *ast.File:
			// No word spells the calls that a test binary makes as it starts. The graph has them on line 1.
			t.site("open", "init", n.FileStart)
			t.site("open", "TestMain", n.FileStart)
		case *ast.FuncDecl:
			if n.Name.Name == "init" || n.Name.Name == "TestMain" {
				t.site("open", n.Name.Name, n.Name.Pos())
			}
		case *ast.CallExpr:
			if selector, ok := ast.Unparen(n.Fun).(*ast.SelectorExpr); ok {
				forms[selector.Sel] = "call"
			}
		case *ast.KeyValueExpr:
			if key, ok := n.Key.(*ast.Ident); ok {
				forms[key] = "key"
			}
		case *ast.Ident:
			t.identifier(p.TypesInfo, n, forms[n])
		}
	}
}

// identifier adds the rows of one identifier. form is the one that it has if it means a member.
func (t *truth) identifier(info *types.Info, id *ast.Ident, form string) {
	object := info.Uses[id]
	if object == nil {
		if _, defines := info.Defs[id]; !defines {
			t.site("open", id.Name, id.Pos())
		}
		return
	}
	d := t.declared[t.placeOf(object.Pos())]
	switch {
	case d.key == "":
	case !d.member:
		t.site("name", d.key, id.Pos())
	case form == "":
		t.site("member", d.key, id.Pos())
	default:
		t.site(form, d.key, id.Pos())
	}
	if field, ok := object.(*types.Var); ok && field.Embedded() {
		embedded := field.Type()
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = pointer.Elem()
		}
		if named, ok := embedded.(interface{ Obj() *types.TypeName }); ok {
			if key := t.declared[t.placeOf(named.Obj().Pos())].key; key != "" {
				t.site("embedded", key, id.Pos())
			}
		}
	}
}
