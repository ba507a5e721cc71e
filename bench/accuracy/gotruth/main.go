// Command gotruth prints every line on which go/types sees a declaration of a tree named, in rows of FORM, KEY, FILE
// and LINE. It never uses the product's parser. It sees one build, that of the machine, with tests.
//
//	decl        a package-level declaration other than a test, or a field or method of such a type
//	name        a package-level declaration is used
//	call        a member is called
//	member      a member is read, written or taken as a value
//	key         a field is set in a literal
//	embedded    a type is named as the field that embeds it
//	implements  a type that is declared here satisfies the interface
//	override    a method that is declared here is how some type satisfies the interface's method
//	open        the line is not judged for this name; KEY is the name
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/token"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

type truth struct {
	root  string
	files *token.FileSet
	// declared is keyed by the position of the name, because each test variant of a package has its own types.Object
	// for it.
	declared map[place]declaration
	rows     map[string]bool
}

type place struct {
	file   string
	offset int
}

type declaration struct {
	key, file string
	name      *ast.Ident
	member    bool
}

func main() {
	library := flag.Bool("library", false, "print the declarations of the standard library that the linker embeds")
	flag.Parse()
	if *library {
		text, err := standardLibrary()
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(text)
		return
	}
	if flag.NArg() != 1 {
		log.Fatal("usage: gotruth TREE | gotruth -library")
	}
	rows, err := rowsOf(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(rows, "\n"))
}

func rowsOf(tree string) ([]string, error) {
	root, err := filepath.Abs(tree)
	if err != nil {
		return nil, err
	}
	t := &truth{
		root:     root,
		files:    token.NewFileSet(),
		declared: map[place]declaration{},
		rows:     map[string]bool{},
	}
	// With NeedDeps every package is checked from source, so that places are exact.
	matched, err := packages.Load(
		&packages.Config{Mode: packages.LoadAllSyntax, Dir: root, Fset: t.files, Tests: true},
		"./...",
	)
	if err != nil {
		return nil, err
	}
	// The pattern leaves out a package under testdata, which an import may still name.
	var loaded []*packages.Package
	for p := range packages.Postorder(matched) {
		if dir := t.relative(p.Dir); dir != "" && !strings.Contains("/"+dir, "/vendor/") {
			loaded = append(loaded, p)
		}
	}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			log.Printf("%s has %d errors, so its truth is not whole: %v", p.ID, len(p.Errors), p.Errors[0])
		}
		t.eachFile(p, t.declarations)
	}
	for _, p := range loaded {
		t.eachFile(p, func(_ string, syntax *ast.File) { t.sites(p, syntax) })
	}
	t.satisfaction(loaded)
	return slices.Sorted(maps.Keys(t.rows)), nil
}

// relative returns "" for a file outside the tree.
func (t *truth) relative(file string) string {
	if rel, err := filepath.Rel(t.root, file); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return ""
}

func (t *truth) placeOf(pos token.Pos) place {
	position := t.files.PositionFor(pos, false)
	return place{file: position.Filename, offset: position.Offset}
}

func (t *truth) eachFile(p *packages.Package, visit func(file string, syntax *ast.File)) {
	for _, syntax := range p.Syntax {
		if file := t.relative(t.placeOf(syntax.Package).file); file != "" && !strings.Contains("/"+file, "/vendor/") {
			visit(file, syntax)
		}
	}
}
