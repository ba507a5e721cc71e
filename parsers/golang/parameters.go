package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

var _ kb.SignatureParser = sourceParser{}

// ParseSignature reads a function, a method, or a method of an interface.
func (sourceParser) ParseSignature(signature string) []kb.Callable {
	declaration := signature
	if !strings.HasPrefix(signature, "func ") {
		declaration = "func " + signature // an interface lists its methods without the keyword
	}
	f, ok := parseFunction(declaration)
	if !ok {
		return nil
	}
	callable := kb.Callable{Result: f.result(), FullyTyped: true}
	for _, field := range f.Params.List {
		callable.Parameters = append(callable.Parameters, f.parameters(field)...)
	}
	return []kb.Callable{callable}
}

// ParseParameters gives the type in "a, b int" to b alone, since whoever wrote that may have left out the type of a.
func (sourceParser) ParseParameters(parameters, result string) (kb.Callable, bool) {
	declaration := "func f(" + parameters + ") " + result
	// For the same reason "a, b ...int" must parse, which Go refuses. Three stars take as many bytes as the dots.
	f, ok := parseFunction(strings.ReplaceAll(declaration, "...", "***"))
	if !ok {
		return kb.Callable{}, false
	}
	f.source = packageClause + declaration
	callable := kb.Callable{Result: f.result(), FullyTyped: true}
	for _, field := range f.Params.List {
		if _, ok := field.Type.(*ast.ParenExpr); ok {
			return kb.Callable{}, false // "g(x)" is a call, though it also parses as a parameter g of the type (x)
		}
		group := f.parameters(field)
		for i := range len(group) - 1 {
			group[i].Type = ""
		}
		callable.Parameters = append(callable.Parameters, group...)
	}
	return callable, true
}

const packageClause = "package p\n"

// function is a parsed signature, with the source that its positions refer to.
type function struct {
	*ast.FuncType
	source string
	files  *token.FileSet
}

func parseFunction(declaration string) (function, bool) {
	f := function{source: packageClause + declaration, files: token.NewFileSet()}
	file, err := parser.ParseFile(f.files, "", f.source, parser.SkipObjectResolution)
	if err != nil || len(file.Decls) != 1 {
		return f, false
	}
	parsed, ok := file.Decls[0].(*ast.FuncDecl)
	if ok {
		f.FuncType = parsed.Type
	}
	return f, ok
}

func (f function) text(n ast.Node) string {
	return f.source[f.files.Position(n.Pos()).Offset:f.files.Position(n.End()).Offset]
}

func (f function) result() string {
	if f.Results == nil {
		return ""
	}
	return f.text(f.Results)
}

// parameters returns one parameter for each of the names that share a type, or one without a name.
func (f function) parameters(field *ast.Field) []kb.Parameter {
	written := f.text(field.Type)
	parameter := kb.Parameter{
		Type:     written,
		Optional: strings.HasPrefix(written, "..."),
		Rest:     strings.HasPrefix(written, "..."),
	}
	if len(field.Names) == 0 {
		return []kb.Parameter{parameter}
	}
	var group []kb.Parameter
	for _, name := range field.Names {
		parameter.Name = name.Name
		group = append(group, parameter)
	}
	return group
}

func (sourceParser) Comment(_, words string) string { return "// " + words }
