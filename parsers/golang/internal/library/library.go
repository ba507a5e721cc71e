// Package library holds the part of the standard library through which a
// workspace's own types pass: interfaces, aliases, map types and generics. It has
// signatures only, and knows nothing of any other outside package.
package library

import (
	_ "embed" // for the declarations
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Builtin is the package that declares the predeclared interfaces.
const Builtin = "builtin"

// source has a Go file for each package, after a line "-- PATH". "go run ./bench/accuracy/gotruth -library" prints it.
//
//go:embed library.txt
var source string

var packages = sync.OnceValue(func() map[string]func() map[string]*term.Term {
	all := map[string]func() map[string]*term.Term{}
	for _, section := range strings.Split(source, "\n-- ")[1:] {
		importPath, text, _ := strings.Cut(section, "\n")
		all[importPath] = sync.OnceValue(func() map[string]*term.Term {
			var out parsers.Output
			extract.File(parsers.NewFile("library.go", text), &out)
			declarations := map[string]*term.Term{}
			for _, e := range out.Entities[1:] {
				_, name, _ := strings.Cut(e.Key, "#")
				declarations[name] = ir.Grammar.Entry(out.Interface[name], "")
			}
			return declarations
		})
	}
	return all
})

var interfaceMethods = sync.OnceValue(func() map[string]bool {
	// The packages errors, net and database/sql look for these through interfaces without a name.
	names := map[string]bool{"Unwrap": true, "Is": true, "As": true, "Timeout": true, "Temporary": true, "IsZero": true}
	for line := range strings.Lines(source) {
		_, elements, _ := strings.Cut(line, " interface{")
		for element := range strings.SplitSeq(elements, "; ") {
			if name, _, ok := strings.Cut(element, "("); ok {
				names[name] = true
			}
		}
	}
	return names
})

// IsInterfaceMethod reports whether an interface of the standard library has a method of this name.
func IsInterfaceMethod(name string) bool { return interfaceMethods()[name] }

// Declaration returns the entry of a package for Name or Type.Method, or nil.
func Declaration(importPath, name string) *term.Term {
	if declarations := packages()[importPath]; declarations != nil {
		return declarations()[name]
	}
	return nil
}
