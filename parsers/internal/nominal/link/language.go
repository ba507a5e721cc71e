// Package link turns the references of one Java or C# file into relations. It works out as much of an expression's
// type as it takes to tell whose member a name is. It never binds by name alone, and never checks a program for errors.
package link

import (
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Language is what sets Java and C# apart once they are terms.
type Language struct {
	ir.Dialect
	Projects project.Format
	Library  func() *Library
	// Sequences are the types of the library whose argument a loop yields.
	Sequences []string
	// MethodsAreValues says that a method may be named without a call, and a field may be called.
	MethodsAreValues bool
	// HasExtensions says that a method may be declared outside its class, also by a package that is not seen.
	HasExtensions bool
	// ImportsImplicitly says that a build may bring in outside namespaces which no file names.
	ImportsImplicitly bool
	// SourceSet, if set, returns the folder of the files that are compiled together with one.
	SourceSet func(file string) string
	// Globals, if set, returns the Usings that the manifests of a file's project add.
	Globals func(host parsers.Host, file string) []*term.Term
}

// Library holds the sketches of outside classes, which say how those hand on the types of the workspace.
type Library struct {
	bySimple, byFull map[string]*declaration
	extensions       map[string][]*declaration
}

// NewLibrary takes the classes of the sketches.
func NewLibrary(classes []*term.Term) *Library {
	l := &Library{
		bySimple:   map[string]*declaration{},
		byFull:     map[string]*declaration{},
		extensions: map[string][]*declaration{},
	}
	for _, class := range classes {
		d := newDeclaration(class, "", nil)
		l.bySimple[d.Name], l.byFull[ir.Join(d.namespace, d.Name)] = d, d
		for name, members := range d.members {
			if members[0].Is(ir.Method) && members[0].Has(ir.Extension) {
				l.extensions[name] = append(l.extensions[name], d)
			}
		}
	}
	return l
}
