package python

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

var _ kb.SignatureParser = moduleParser{}

// ParseSignature reads the header of a def, which the signature fact holds without its colon.
func (moduleParser) ParseSignature(signature string) []kb.Callable {
	callable, ok := parseDef(signature)
	if !ok {
		return nil
	}
	return []kb.Callable{callable}
}

func (moduleParser) ParseParameters(parameters, result string) (kb.Callable, bool) {
	header := "def f(" + parameters + ")"
	if result != "" {
		header += " -> " + result
	}
	return parseDef(header)
}

func parseDef(header string) (kb.Callable, bool) {
	source := header + ": pass\n"
	tree, err := syntax.Parse(source)
	if err != nil || tree.Recovered != nil || len(tree.Body.List) != 1 || !tree.Body.List[0].Is(syntax.Def) {
		return kb.Callable{}, false
	}
	text := func(n *syntax.Node) string {
		if n == nil {
			return ""
		}
		return source[n.Start:n.End]
	}
	parsed := tree.Body.List[0].X
	callable := kb.Callable{Result: text(parsed.X)}
	for _, p := range parsed.List {
		isMarker := text(p) == "*" || text(p) == "/"
		if isMarker || p.Text == "self" || p.Text == "cls" {
			continue
		}
		callable.Parameters = append(callable.Parameters, kb.Parameter{
			Name:     p.Text,
			Type:     text(p.X),
			Default:  text(p.Y),
			Optional: p.Y != nil || p.Stars > 0,
			Rest:     p.Stars > 0,
			Pattern:  p.Text == "", // a tuple, in Python 2
		})
	}
	return callable, true
}

func (moduleParser) Comment(_, words string) string { return "# " + words }
