package extract

import (
	"strings"
	"unicode"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// maxSharers bounds how many targets of one assignment each get a copy of its uses.
const maxSharers = 16

// assignment walks an assignment. It declares variables if it stands in a module or a class, outside any loop.
func (w *walker) assignment(n, next *node) {
	var declared []*entity
	var find func(*node)
	find = func(target *node) {
		switch target.Kind {
		case syntax.Name:
			if len(declared) < maxSharers {
				declared = append(declared, w.variable(target, n, next))
			} else {
				w.variable(target, target, nil)
			}
		case syntax.Tuple, syntax.List, syntax.Starred:
			target.Each(find)
		}
	}
	first := n.List[0]
	settle := func() {}
	if first.Kind == syntax.Name {
		settle = w.pend(first.Text)
	}
	if w.scope.static && w.scope.loops == 0 {
		for _, target := range n.List {
			find(target)
		}
	}
	user, start := w.user, len(w.refs.Uses)
	if declared != nil {
		w.user = declared[0].user
	}
	annotated := w.annotation(n.Y)
	requests := len(w.wiring.Requests)
	w.wiring.assigned = first
	value := w.assignedValue(n)
	w.wiring.assigned = nil
	w.joinRoutes(first, n.X)
	w.keepAddresses(first, requests)
	uses := w.refs.Uses[start:]
	for i := 1; i < len(declared); i++ {
		w.refs.CopyUses(uses, declared[i].user)
	}
	w.user = user
	settle()
	if annotated != w.unknown {
		w.annotate(first, annotated)
	}
	if n.X == nil && annotated != w.unknown {
		value = annotated
	}
	for _, target := range n.List {
		w.assign(target, value)
	}
	if first.Kind == syntax.Name {
		w.noteAll(first.Text, n.X)
		w.notePlugins(first.Text, n.X)
	}
}

func (w *walker) assignedValue(n *node) *term.Term {
	switch {
	case n.X == nil:
		return w.unknown
	case n.Y != nil && w.qualified(n.Y) == "typing.TypeAlias":
		return w.derive(ir.Alias, "", w.annotation(n.X))
	}
	value := w.expression(n.X)
	if c := w.scope.class; c != nil && c.enum && (unguessed(value).Op == ir.Builtin || lastName(n.X) == "auto") {
		return w.make(ir.Instance, "", "", c.reference)
	}
	return value
}

func (w *walker) annotate(target *node, annotated *term.Term) {
	e := w.selfAttribute(target)
	if target.Kind == syntax.Name {
		b := w.scope.bind(target.Text)
		b.declared, e = annotated, b.entity
	}
	if e != nil && e.declared == nil {
		e.declared = annotated
	}
}

func (w *walker) variable(name, statement, next *node) *entity {
	kind := "variable"
	if c := w.scope.class; c != nil && c.enum && name.Text[0] != '_' && statement.X != nil {
		kind = "enum-member"
	} else if c != nil {
		kind = "property"
	} else if strings.IndexFunc(name.Text, unicode.IsLower) < 0 && name.Text != "_" {
		kind = "const"
	}
	e := w.entity(w.scope, name.Text, ir.Variable, kind, statement, int(name.Start), false)
	e.decl.Flags &^= ir.OnSelf
	if c := w.scope.class; c != nil && frameworks.IsPythonRecordMark(name.Text) {
		c.decl.Flags |= ir.Record
	}
	if e.signature == "" {
		e.signature, e.signatureSpan = w.variableSignature(statement), span(statement)
	}
	e.initializer = statement.X
	e.meta.Calls = e.meta.Calls || statement.X.Is(syntax.Call)
	w.document(e, next)
	if isLiteral(next) && strings.Contains(next.Text, "@") {
		e.Spans[len(e.Spans)-1].End = int(next.End) // so that a spec tag in its docstring applies to it
	}
	return e
}

func (w *walker) variableSignature(n *node) string {
	if n.Kind == syntax.Assign && n.X != nil && n.X.End-n.X.Start > declare.MaxInitializer {
		head := w.file.Text[n.Start:n.X.Start]
		return declare.ContinuedLine(head, declare.MaxSignature) + " " + w.code(n.X.Start, n.X.End, declare.MaxInitializer)
	}
	return w.code(n.Start, n.End, declare.MaxSignature)
}

// selfAttribute returns the member that an assignment to self.name declares or adds to, or nil.
func (w *walker) selfAttribute(target *node) *entity {
	if target.Kind != syntax.Attribute || target.X.Kind != syntax.Name || target.Text == "" {
		return nil
	}
	receiver := w.lookup(target.X.Text)
	for f := w.function; f != nil && receiver != nil; f = f.outer {
		if f.receiver != receiver {
			continue
		}
		members := f.class.members
		if !members.static {
			f.class.addWord(target.Text)
			return nil
		}
		if b := members.names[target.Text]; b != nil && b.entity != nil {
			return b.entity
		}
		e := w.entity(members, target.Text, ir.Variable, "property", target, int(target.End)-1, false)
		e.decl.Flags = ir.OnSelf
		e.signature = w.code(target.Start, target.End, declare.MaxSignature)
		e.signatureSpan = span(target)
		return e
	}
	return nil
}

func (w *walker) typeAlias(n *node) {
	if n.X.Kind != syntax.Name {
		return
	}
	user, outer := w.user, w.scope
	if outer.static {
		e := w.variable(n.X, n, nil)
		w.user, e.meta.Kind = e.user, "type"
	}
	w.typeParameters(n.List)
	value := w.derive(ir.Alias, "", w.annotation(n.Y))
	w.user, w.scope = user, outer
	w.assign(n.X, value)
}
