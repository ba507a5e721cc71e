package settings

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// An Evaluator works out the paths that the expressions of one file stand for.
type Evaluator struct {
	file string
	tree *syntax.Tree
	// constants holds the values of the top-level variables.
	constants map[string]*syntax.Node
	// steps bounds the work, since constants may refer to each other.
	steps int
}

// NewEvaluator returns one for a parsed file.
func NewEvaluator(file string, tree *syntax.Tree) *Evaluator {
	e := &Evaluator{file: file, tree: tree, constants: map[string]*syntax.Node{}}
	for n := tree.Statements; n != nil; n = n.Next {
		for v := n.List; n.Is(syntax.Variables) && v != nil; v = v.Next {
			e.constants[tree.Value(v.Name)] = v.Expr
		}
	}
	return e
}

// value looks through parentheses, casts and the names of constants.
func (e *Evaluator) value(n *syntax.Node) *syntax.Node {
	const longestChain = 20
	for range longestChain {
		switch {
		case n.Is(syntax.Paren) || n.Is(syntax.As) || n.Is(syntax.Satisfies):
			n = n.Expr
		case n.Is(syntax.Ident) && e.constants[e.tree.Value(n)] != nil && !strings.HasPrefix(e.tree.Value(n), "__"):
			n = e.constants[e.tree.Value(n)]
		}
	}
	return n
}

// items returns the elements of an array, or else the value itself.
func (e *Evaluator) items(n *syntax.Node) (all []*syntax.Node) {
	n = e.value(n)
	if !n.Is(syntax.Array) {
		return []*syntax.Node{n}
	}
	for item := n.List; item != nil; item = item.Next {
		all = append(all, e.value(item))
	}
	return all
}

func (e *Evaluator) member(object *syntax.Node, name string) *syntax.Node {
	for p := object.List; p != nil; p = p.Next {
		if p.Is(syntax.Property) && e.tree.Value(p.Name) == name {
			return e.value(p.Expr)
		}
	}
	return nil
}

// Path returns the path, from the root, that an expression gives. A relative one starts at the file's folder.
func (e *Evaluator) Path(n *syntax.Node) (found string, ok bool) {
	e.steps = 200
	written, ok := e.text(n)
	return path.Join(path.Dir(e.file), written), ok
}

// text returns a path as seen from the file's folder.
func (e *Evaluator) text(n *syntax.Node) (written string, ok bool) {
	n = e.value(n)
	e.steps--
	if n == nil || e.steps < 0 {
		return "", false
	}
	switch n.Kind {
	case syntax.String:
		return e.tree.Value(n), true
	case syntax.Ident, syntax.Member:
		return e.named(n)
	case syntax.Binary:
		return e.joined(n.List, "")
	case syntax.Template:
		first, ok := e.text(n.List)
		_, rest, _ := strings.Cut(e.tree.Source[n.List.End:n.End-1], "}")
		return first + rest, ok && n.List.Next == nil && strings.HasPrefix(e.tree.Text(n), "`${")
	case syntax.Call, syntax.New:
		return e.called(n)
	}
	return "", false
}

func (e *Evaluator) named(n *syntax.Node) (written string, ok bool) {
	switch e.tree.Text(n) {
	case "__dirname", "import.meta.dirname", "import.meta.dir":
		return ".", true
	case "__filename", "import.meta.url", "import.meta.filename":
		return path.Base(e.file), true
	}
	if name := e.tree.Value(n.Name); n.Is(syntax.Member) && (name == "pathname" || name == "href") {
		return e.text(n.Expr)
	}
	return "", false
}

// called takes any function of paths to join them, as path.resolve and the helpers around it do.
func (e *Evaluator) called(n *syntax.Node) (written string, ok bool) {
	switch callee := e.tree.Text(n.Expr); {
	case callee == "process.cwd":
		return ".", true
	case callee == "URL":
		return e.text(n.List)
	case strings.HasSuffix(callee, "dirname"):
		inner, ok := e.text(n.List)
		return path.Join(inner, ".."), ok
	}
	return e.joined(n.List, "/")
}

func (e *Evaluator) joined(list *syntax.Node, separator string) (written string, ok bool) {
	var parts []string
	for n := list; n != nil; n = n.Next {
		part, ok := e.text(n)
		if !ok {
			return "", false
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, separator), parts != nil
}
