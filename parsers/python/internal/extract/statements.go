package extract

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// block walks statements, and reports whether they always end in a jump.
func (w *walker) block(n *node) (jumps bool) {
	for i, statement := range n.List {
		var next *node
		if i+1 < len(n.List) {
			next = n.List[i+1]
		}
		jumps = w.statement(statement, next) || jumps
	}
	return jumps
}

func (w *walker) statement(n, next *node) (jumps bool) {
	switch n.Kind {
	case syntax.Def:
		w.def(n)
	case syntax.Class:
		w.classDef(n)
	case syntax.Assign:
		w.assignment(n, next)
	case syntax.AugAssign:
		w.expression(n.X)
		if n.X.Is(syntax.Name) {
			w.noteAll(n.X.Text, n.Y)
		}
		w.wiring.assigned = n.X
		w.expression(n.Y)
		w.wiring.assigned = nil
		w.joinRoutes(n.X, n.Y)
	case syntax.TypeAlias:
		w.typeAlias(n)
	case syntax.Import, syntax.From:
		w.imports(n)
	case syntax.If:
		return w.conditional(n)
	case syntax.Loop:
		w.loop(n)
	case syntax.Try:
		return w.try(n)
	case syntax.With:
		for _, item := range n.List {
			w.noteAssertion(item.X)
			w.assign(item.Y, w.derive(ir.Entered, "", w.expression(item.X)))
		}
		return w.block(n.Y)
	case syntax.Match:
		w.match(n)
	case syntax.Return:
		if value := w.expression(n.X); w.function != nil {
			w.function.returns = append(w.function.returns, value)
		}
		return true
	case syntax.Jump:
		w.each(n.List)
		return true
	case syntax.Assert:
		w.each(n.List)
		if n.List != nil {
			w.assume(n.List[0], true)
		}
		w.noteAssertion(n)
	case syntax.Scope:
		w.share(n)
		for _, name := range n.List {
			if name.Kind == syntax.Name {
				w.name(name, kb.ViaUse, term.SiteOnly)
			}
		}
	case syntax.String:
		w.expression(n)
		if !n.Formatted {
			w.docstrings = append(w.docstrings, span(n))
		}
	default:
		if n.Is(syntax.Call) && n.X.Is(syntax.Attribute) && n.X.X.Is(syntax.Name) && len(n.List) == 1 {
			w.noteAll(n.X.X.Text, n.List[0])
		}
		w.noteAssertion(n)
		w.expression(n)
	}
	return false
}

func (w *walker) conditional(n *node) bool {
	arms := len(n.List)
	if n.List[arms-1].X != nil {
		arms++
	}
	w.expression(n.List[0].X) // what it assigns holds in every arm
	return w.branches(arms, func(i int) bool {
		if i > 0 {
			w.assume(n.List[0].X, false)
		}
		if i == len(n.List) {
			return false
		}
		clause := n.List[i]
		if i > 0 {
			w.expression(clause.X)
		}
		w.assume(clause.X, true)
		if lastName(clause.X) == "TYPE_CHECKING" {
			w.typeChecking++
			defer func() { w.typeChecking-- }()
		}
		return w.block(clause.Y)
	})
}

func (w *walker) loop(n *node) {
	source := w.expression(n.Y)
	start := len(w.assigned)
	w.scope.loops++
	w.branches(2, func(i int) bool {
		if i > 0 {
			return false
		}
		w.assign(n.X, w.derive(ir.Element, "", source))
		w.assume(n.Y, true)
		return w.block(n.List[0])
	})
	w.scope.loops--
	// What was assigned before a break holds after the loop.
	for _, c := range w.assigned[start:] {
		if c.to.current != nil && c.to.current != c.value {
			w.become(c.to, w.union(c.to.current, c.value), false)
		}
	}
	if len(n.List) > 1 {
		w.branches(2, func(i int) bool { return i == 0 && w.block(n.List[1]) })
	}
}

func (w *walker) try(n *node) bool {
	clauses := func(words ...string) []*node {
		return slices.DeleteFunc(slices.Clone(n.List), func(c *node) bool { return !slices.Contains(words, c.Text) })
	}
	run := func(all []*node) (jumps bool) {
		for _, clause := range all {
			jumps = w.block(clause.Y) || jumps
		}
		return jumps
	}
	handlers := clauses("except", "elif") // an elif appears here only after a syntax error
	jumps := w.branches(1+len(handlers), func(i int) bool {
		if i == 0 {
			return run(clauses("try", "else"))
		}
		handler := handlers[i-1]
		classes, target := w.handled(handler)
		w.assign(target, w.instances(classes))
		return w.block(handler.Y)
	})
	return run(clauses("finally")) || jumps
}

// handled returns what an except clause catches, and the target that it binds, if any. "except A, b:" catches two
// classes since Python 3.14, and binds b in Python 2. It is read in the old way unless b may be a class.
func (w *walker) handled(clause *node) (classes, target *node) {
	if clause.List != nil {
		return clause.X, clause.List[0]
	}
	pair := clause.X
	if !pair.Is(syntax.Tuple) || len(pair.List) != 2 || pair.Start != pair.List[0].Start || !pair.List[1].Is(syntax.Name) {
		return clause.X, nil
	}
	second := pair.List[1]
	b := w.lookup(second.Text)
	if strings.IndexFunc(second.Text, unicode.IsUpper) >= 0 || b != nil && (b.qualified != "" || b.entity != nil) {
		return clause.X, nil
	}
	return pair.List[0], second
}

func (w *walker) match(n *node) {
	subject := w.expression(n.X)
	w.branches(len(n.List)+1, func(i int) bool {
		if i == len(n.List) {
			return false
		}
		clause := n.List[i]
		w.pattern(clause.X, subject)
		if clause.X.Is(syntax.Call) {
			w.narrow(n.X, clause.X.X)
		}
		w.each(clause.List)
		return w.block(clause.Y)
	})
}

// pattern binds the names that a pattern captures, and returns the type of what it matches.
func (w *walker) pattern(n *node, subject *term.Term) *term.Term {
	switch {
	case n == nil:
	case n.Kind == syntax.Name && n.Text == "_":
		w.explain(n)
	case n.Kind == syntax.Name:
		w.assign(n, subject)
	case n.Kind == syntax.Attribute:
		w.expression(n)
	case n.Kind == syntax.As:
		w.assign(n.Y, w.pattern(n.X, subject))
	case n.Kind == syntax.Call:
		subject = w.typeOf(n.X)
		for _, argument := range n.List {
			if argument.Kind == syntax.Keyword {
				member := w.make(ir.Member, argument.Text, "", subject)
				w.use(member, argument, kb.ViaUse, 0)
				w.pattern(argument.X, member)
			} else {
				w.pattern(argument, w.unknown)
			}
		}
	default:
		n.Each(func(part *node) { w.pattern(part, w.unknown) })
	}
	return subject
}

// assign gives a value to the names of a target.
func (w *walker) assign(target *node, value *term.Term) {
	switch {
	case target == nil:
	case target.Kind == syntax.Name:
		b := w.scope.bind(target.Text)
		w.bound(b, target)
		w.store(b, value)
	case target.Kind == syntax.Starred:
		w.assign(target.X, w.builtin(ir.Sequence, w.unknown))
	case target.Kind == syntax.Tuple || target.Kind == syntax.List:
		starred := false
		for i, item := range target.List {
			starred = starred || item.Kind == syntax.Starred
			if starred {
				w.assign(item, w.unknown)
			} else {
				w.assign(item, w.derive(ir.Item, strconv.Itoa(i), value))
			}
		}
	default:
		e := w.selfAttribute(target)
		start := len(w.refs.Uses)
		w.expression(target)
		if e == nil {
			return
		}
		e.values = append(e.values, value)
		if e.Spans[0] == span(target) && len(w.refs.Uses) > start {
			w.refs.Uses[len(w.refs.Uses)-1].Flags |= ir.Declares
		}
	}
}
