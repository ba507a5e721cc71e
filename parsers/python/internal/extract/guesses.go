package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// guess marks a value as likely but not proven. Its members get edges, and their words are not explained.
func (ts *terms) guess(t *term.Term) *term.Term {
	if t == ts.nothing || t.Op == ir.Guess {
		return t
	}
	return ts.derive(ir.Guess, "", t)
}

// unguessed returns a term without that mark.
func unguessed(t *term.Term) *term.Term {
	if t.Op == ir.Guess {
		return t.Kids[0]
	}
	return t
}

// unsteady holds the names and attributes whose values change in ways that flow does not follow in full.
// It is by spelling alone, for one outermost function or for the code outside functions.
type unsteady map[spelling]bool

type spelling struct {
	kind syntax.Kind
	text string
}

func (u unsteady) add(n *node) { u[spelling{kind: n.Kind, text: n.Text}] = true }

// gather adds those of a node.
func (u unsteady) gather(n *node) {
	switch n.Kind {
	case syntax.Walrus:
		u.add(n.X)
	case syntax.Scope:
		for _, name := range n.List {
			u.add(name)
		}
	case syntax.Match:
		u.add(n.X)
		for _, clause := range n.List {
			u.captures(clause.X)
		}
	case syntax.Assign:
		for _, target := range n.List {
			// The values that are assigned on self are part of the attribute's type.
			if target.Kind == syntax.Attribute && target.X.Text != "self" {
				u.add(target)
			}
		}
	case syntax.Call:
		if name := n.X.Text; n.List != nil && (name == "isinstance" || name == "issubclass" || name == "type") {
			u.add(n.List[0])
		}
	}
	n.Each(u.gather)
}

func (u unsteady) captures(pattern *node) {
	if pattern == nil {
		return
	}
	if pattern.Kind == syntax.Name {
		u.add(pattern)
	}
	pattern.Each(u.captures)
}

// gatherOutside is gather for the code of a module or a class that is outside its functions.
func (u unsteady) gatherOutside(n *node) {
	switch n.Kind {
	case syntax.Def:
	case syntax.Block, syntax.Class, syntax.If, syntax.Try, syntax.Clause:
		n.Each(u.gatherOutside)
	default:
		u.gather(n)
	}
}

// steadied returns the value that was worked out for a name or an attribute, as a guess if it is unsteady.
func (w *walker) steadied(n *node, value *term.Term) *term.Term {
	if w.unsteady[spelling{kind: n.Kind, text: n.Text}] {
		return w.guess(value)
	}
	return value
}
