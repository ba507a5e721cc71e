package main

import (
	"go/ast"
	"regexp"
	"strings"
)

var testName = regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example)($|\P{Ll})`)

func (t *truth) declarations(file string, syntax *ast.File) {
	declare := func(owner string, names ...*ast.Ident) {
		for _, id := range names {
			if id != nil && id.Name != "_" && owner != "_." {
				key := "symbol:" + file + "#" + owner + id.Name
				t.declared[t.placeOf(id.Pos())] = declaration{key: key, file: file, name: id, member: owner != ""}
				t.site("decl", key, id.Pos())
			}
		}
	}
	for _, d := range syntax.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if d.Recv != nil {
				declare(baseName(d.Recv.List[0].Type).Name+".", d.Name)
			} else if !strings.HasSuffix(file, "_test.go") || !testName.MatchString(d.Name.Name) || d.Name.Name == "TestMain" {
				declare("", d.Name)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					declare("", spec.Names...)
				case *ast.TypeSpec:
					declare("", spec.Name)
					declare(spec.Name.Name+".", memberNames(spec.Type)...)
				}
			}
		}
	}
}

func memberNames(e ast.Expr) (names []*ast.Ident) {
	switch e := ast.Unparen(e).(type) {
	case *ast.StructType:
		for _, field := range e.Fields.List {
			names = append(names, field.Names...)
			if len(field.Names) == 0 {
				names = append(names, baseName(field.Type))
			}
		}
	case *ast.InterfaceType:
		for _, field := range e.Methods.List {
			names = append(names, field.Names...)
		}
	}
	return names
}

// baseName returns T of a type such as *p.T[A].
func baseName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.StarExpr:
		return baseName(e.X)
	case *ast.IndexExpr:
		return baseName(e.X)
	case *ast.IndexListExpr:
		return baseName(e.X)
	}
	return nil
}
