package extract

import (
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

type class struct {
	// reference is the term that leads to decl.
	decl, reference *term.Term
	members         *scope
	entity          *entity
	enum, testCase  bool
	words           map[string]bool
	// baseNames has the last name of each base, as written and as imported.
	baseNames []string
}

func (c *class) addWord(name string) {
	if !c.words[name] {
		c.words[name] = true
		c.decl.Kids[ir.Words].Kids = append(c.decl.Kids[ir.Words].Kids, word(name))
	}
}

func (w *walker) classDef(n *node) {
	home, user := w.scope, w.user
	settle := w.pend(n.Text)
	c := w.newClass(n)
	if c.entity != nil {
		w.user = c.entity.user
	}
	w.bound(home.bind(n.Text), nameAt(n.Text, n.X.Start))
	w.decorators(n, c.entity)
	for _, decorator := range n.List {
		if frameworks.IsPythonRecordDecorator(w.qualified(callee(decorator))) {
			c.decl.Flags |= ir.Record
		}
	}
	if n.X.Y != nil {
		c.decl.Kids[ir.TypeParams].Kids = w.typeParameters(n.X.Y.List)
	}
	for _, base := range n.X.List {
		w.base(c, base)
	}
	settle()
	c.members.parent, w.scope = w.scope, c.members
	w.wireSuite(n, c)
	w.block(n.Y)
	if c.entity == nil {
		for _, name := range slices.Sorted(maps.Keys(c.members.names)) {
			c.addWord(name)
		}
		if n.Text != "" {
			w.store(home.bind(n.Text), c.decl)
		}
	}
	w.scope, w.user = home, user
}

// newClass returns the class that a statement declares. Two class statements with one name share one class.
func (w *walker) newClass(n *node) *class {
	c := &class{decl: &term.Term{Op: ir.Class}, members: &scope{kind: classScope}, words: map[string]bool{}}
	c.reference, c.members.class = c.decl, c
	if w.scope.static && n.Text != "" {
		e := w.entity(w.scope, n.Text, ir.Class, "class", n, int(n.X.Start), w.isSuite(n))
		w.describe(e, n, "class")
		if e.members != nil {
			return e.members.class
		}
		c.entity = e
		c.decl = e.decl
		c.reference = w.make(ir.Global, e.decl.Name, "")
		e.members = c.members
		c.members.static = true
		c.members.prefix = e.decl.Name + "."
	}
	c.decl.Kids = []*term.Term{{Op: ir.List}, {Op: ir.List}, {Op: ir.List}}
	return c
}

func (w *walker) base(c *class, n *node) {
	if n.Kind == syntax.Keyword {
		w.expression(n)
		return
	}
	head, arguments := n, []*term.Term(nil)
	if n.Kind == syntax.Subscript {
		head = n.X
		for _, argument := range n.List {
			arguments = append(arguments, w.annotation(argument))
		}
	}
	c.testCase = c.testCase || w.isTestCase(head)
	via := kb.ViaExtends
	if c.entity == nil {
		via = kb.ViaUse
	}
	base := w.operand(head, via, 0)
	imported := w.qualified(head)
	for _, name := range []string{lastName(head), imported[strings.LastIndexByte(imported, '.')+1:]} {
		if name == "" || slices.Contains(c.baseNames, name) {
			continue
		}
		c.baseNames = append(c.baseNames, name)
		if frameworks.IsPythonRecordBase(name) {
			c.decl.Flags |= ir.Record
		}
		if frameworks.IsPythonStandIn(name) {
			base = w.guess(base)
		}
	}
	parameters := c.decl.Kids[ir.TypeParams]
	switch name := w.qualified(head); {
	case name == "typing.Generic" || name == "typing.Protocol":
		if arguments != nil {
			parameters.Kids = arguments
		}
		if name == "typing.Protocol" {
			c.decl.Flags |= ir.Protocol
		}
		return
	case name == "object" || name == "abc.ABC":
		return
	case strings.HasPrefix(name, "enum.") && !strings.HasSuffix(name, "Meta") && !strings.HasSuffix(name, "Type"):
		c.enum = true
	}
	bases := c.decl.Kids[ir.Bases]
	if container := w.container(w.qualified(head), arguments); container != nil {
		bases.Kids = append(bases.Kids, container)
	} else if builtins[imported] {
		bases.Kids = append(bases.Kids, word(imported))
	} else {
		bases.Kids = append(bases.Kids, w.derive(ir.Instance, "", append([]*term.Term{base}, arguments...)...))
	}
}

// lineage returns the names that tell, for each base of a class, that the class extends it and which members it adds.
func (w *walker) lineage(class *entity) (names []string) {
	for _, base := range class.members.class.baseNames {
		extends := ir.Extends(base)
		if w.extra[extends] == nil {
			w.extra[extends] = words(nil)
		}
		w.extra[extends].Kids = append(w.extra[extends].Kids, word(class.Name))
		names = append(names, extends)
		for name, b := range class.members.names {
			if b.entity == nil || b.entity.test == nil {
				names = append(names, ir.Adds(base, name))
			}
		}
	}
	return names
}
