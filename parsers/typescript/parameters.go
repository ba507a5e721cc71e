package typescript

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

var _ kb.SignatureParser = moduleParser{}

// A signature fact is a declaration without its body and its surroundings. Each of these contexts
// supplies what one form of it lacks in order to parse.
var signatureContexts = []struct {
	before, after string
	// isMember says that the signature is a member of the class or object that the context opens.
	isMember bool
}{
	{},                // function f(a); const f: (a) => T
	{after: " => {}"}, // const f = (a)
	{after: " {}"},    // const f = function (a)
	{before: "class C { ", after: " }", isMember: true},       // f(a); f: (a) => T
	{before: "class C { ", after: " => {} }", isMember: true}, // f = (a)
	{before: "class C { ", after: " {} }", isMember: true},    // f = function (a)
	{before: "o = { ", after: " => {} }", isMember: true},     // f: (a)
	{before: "o = { ", after: " {} }", isMember: true},        // f: function (a)
}

// ParseSignature reads a function, a method, or a variable, property or type alias that is written as a function.
func (moduleParser) ParseSignature(signature string) []kb.Callable {
	// Without parentheses, "const f = g" would pass for the start of an arrow function.
	if !strings.Contains(signature, "(") || strings.HasSuffix(signature, "…") {
		return nil
	}
	for _, written := range []string{signature, withLineBreaks(signature)} {
		for _, context := range signatureContexts {
			callables := parseFunctions(context.before+written+context.after, context.isMember)
			if len(callables) > 0 {
				return callables
			}
		}
	}
	return nil
}

var memberStart = text.Pattern(` ((?:readonly )?[\w$]+\??[:(])`)

// withLineBreaks puts each member of an object type on a line of its own. A signature is stored on
// one line, which runs together the members that only line breaks separated: "{ a: string b: number }".
func withLineBreaks(signature string) string {
	first := strings.IndexByte(signature, '{')
	last := strings.LastIndexByte(signature, '}')
	if first < 0 || last < first {
		return signature
	}
	return signature[:first] + memberStart().ReplaceAllString(signature[first:last], "\n$1") + signature[last:]
}

func (moduleParser) ParseParameters(parameters, result string) (kb.Callable, bool) {
	source := "function f(" + parameters + ")"
	if result != "" {
		source += ": " + result
	}
	tree, err := syntax.Parse(source, syntax.Dialect{Types: true})
	if err != nil {
		return kb.Callable{}, false
	}
	defer tree.Release()
	if tree.Recovered != nil || !tree.Statements.Is(syntax.Function) {
		return kb.Callable{}, false
	}
	return callableOf(tree, tree.Statements), true
}

func parseFunctions(source string, areMembers bool) []kb.Callable {
	tree, err := syntax.Parse(source, syntax.Dialect{Types: true})
	if err != nil {
		return nil
	}
	defer tree.Release()
	if tree.Recovered != nil {
		return nil
	}
	declarations := tree.Statements
	if areMembers {
		declarations = membersOf(declarations)
	}
	var callables []kb.Callable
	for n := declarations; n != nil; n = n.Next {
		function := functionIn(n)
		if function != nil {
			callables = append(callables, callableOf(tree, function))
		}
	}
	return callables
}

// membersOf returns the members of "class C { … }" or of "o = { … }".
func membersOf(n *syntax.Node) *syntax.Node {
	if n.Is(syntax.Assign) {
		n = n.Expr
	}
	if n.Is(syntax.Class) || n.Is(syntax.Object) {
		return n.List
	}
	return nil
}

// functionIn returns the function that a declaration is, or has as its type or value. It returns nil if there is none.
func functionIn(n *syntax.Node) *syntax.Node {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case syntax.Function, syntax.Method, syntax.FunctionExpr, syntax.Arrow, syntax.CallSignature:
		return n
	case syntax.Variables:
		return functionIn(n.List)
	case syntax.Binding, syntax.Property, syntax.Alias, syntax.Assign:
		if n.Type != nil {
			return functionIn(n.Type)
		}
		return functionIn(n.Expr)
	}
	return nil
}

func callableOf(tree *syntax.Tree, function *syntax.Node) kb.Callable {
	source := func(n *syntax.Node) string {
		if n == nil {
			return ""
		}
		return tree.Text(n)
	}
	callable := kb.Callable{Result: source(function.Type)}
	for p := function.List; p != nil; p = p.Next {
		if p.Name.Is(syntax.This) {
			continue
		}
		callable.Parameters = append(callable.Parameters, kb.Parameter{
			Name:     tree.Value(p.Name),
			Type:     source(p.Type),
			Default:  source(p.Expr),
			Optional: p.Expr != nil || p.Has(syntax.Optional|syntax.Rest),
			Rest:     p.Has(syntax.Rest),
			Pattern:  !p.Name.Is(syntax.Ident),
		})
	}
	return callable
}

func (moduleParser) Comment(_, words string) string { return "// " + words }
