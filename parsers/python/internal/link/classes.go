package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

const maxAncestors = 64

type class struct {
	term                  *term.Term
	value, instance, rows *value
	// bases and order are set by ancestors.
	bases, order []*class
	// open says that an ancestor is outside the workspace, so the class may have any member.
	open bool
	// doubt says that some ancestors in the workspace may be missing from order.
	doubt bool
}

type memberName struct {
	receiver *value
	name     string
}

type member struct {
	targets []target
	// owners has the class of each target, for a member of a class.
	owners []*class
	// certain says that a member without targets is so unlikely to be an entity that it is not stored as a possible use.
	// complete says that it is known to be none.
	certain, complete bool
	doubt             bool
	value             evaluated
}

func (l *linker) class(t *term.Term) *class {
	c := l.locals[t]
	if t.Name != "" {
		c = l.classes[named{path: t.Home, name: t.Name}]
	}
	if c == nil {
		c = &class{term: t}
		c.value, c.instance = &value{kind: classKind, class: c}, &value{kind: instanceKind, class: c}
		c.rows = &value{kind: rowsKind, class: c}
		l.locals[t], l.classes[named{path: t.Home, name: t.Name}] = c, c
	}
	return c
}

// classAt returns the class that a reference from inside it names, even if the name is also bound to something else.
func (l *linker) classAt(reference *term.Term) *class {
	for _, v := range l.eval(reference, nil).alternatives() {
		if v.kind == classKind {
			return v.class
		}
	}
	return nil
}

// receiver returns self or super().
func (l *linker) receiver(t *term.Term, e *env) *value {
	c := l.classAt(t.Kids[0])
	switch {
	case c == nil:
		return unknown
	case t.Op == ir.Super:
		return &value{kind: superKind, class: c, env: e}
	case e != nil && e.self != nil && slices.Contains(l.ancestors(e.self.class), c):
		return e.self
	}
	return c.instance
}

// ancestors returns a class and its ancestors in the workspace, in the order in which members are looked for.
func (l *linker) ancestors(c *class) []*class {
	if c.order != nil {
		l.doubtIf(c.doubt)
		return c.order
	}
	if !l.enter() {
		return []*class{c}
	}
	defer l.budget.Leave()
	c.order = []*class{c}
	c.doubt = true // for as long as the order is incomplete
	outer := l.begin()
	var lists [][]*class
	for _, written := range c.term.Kids[ir.Bases].Kids {
		for _, base := range l.eval(written, nil).alternatives() {
			if base.kind != instanceKind {
				c.open = true
				l.doubtIf(base.kind != outsideKind && base.kind != builtinKind && !l.isOutsideBase(written))
			} else if order := l.ancestors(base.class); !slices.Contains(order, c) && len(c.bases) < maxAncestors {
				c.bases = append(c.bases, base.class)
				lists = append(lists, order)
				c.open = c.open || base.class.open
			} else {
				l.doubt = true
			}
		}
	}
	c.order = linearize(c, append(lists, c.bases))
	l.doubtIf(len(c.order) >= maxAncestors)
	c.doubt = l.end(outer)
	return c.order
}

// isOutsideBase reports whether a base is a built-in class, or a generic class from outside the workspace.
func (l *linker) isOutsideBase(written *term.Term) bool {
	return written.Op == ir.Word || written.Op == ir.Instance && l.eval(written.Kids[0], nil).kind == externalKind
}

// linearize merges by the C3 rule. Where that finds no order, the leftmost class goes first.
func linearize(c *class, lists [][]*class) []*class {
	order := []*class{c}
	for len(order) < maxAncestors {
		for i := range lists {
			for len(lists[i]) > 0 && slices.Contains(order, lists[i][0]) {
				lists[i] = lists[i][1:]
			}
		}
		lists = slices.DeleteFunc(lists, func(list []*class) bool { return len(list) == 0 })
		if len(lists) == 0 {
			break
		}
		next := slices.IndexFunc(lists, func(head []*class) bool {
			return !slices.ContainsFunc(lists, func(list []*class) bool { return slices.Contains(list[1:], head[0]) })
		})
		order = append(order, lists[max(next, 0)][0])
	}
	return order
}

func (l *linker) member(receiver *value, name string) *member {
	m := l.members[memberName{receiver: receiver, name: name}]
	if m != nil {
		l.doubtIf(m.doubt)
		return m
	}
	m = &member{}
	outer := l.begin()
	switch receiver.kind {
	case moduleKind:
		m.targets = l.export(receiver.module, name)
	case builtinKind:
		m.certain = true
		m.complete = true
	case externalKind:
		// A name in another package may stand in for something of the workspace, as Django's settings do.
		m.certain = true
		m.complete = receiver.name == "" || receiver.module.IsStandard()
	case outsideKind:
		m.complete = true
		l.doubtIf(l.isAddedBelow(receiver.name, name))
	case classKind, instanceKind, superKind:
		order := l.ancestors(receiver.class)
		if receiver.kind == superKind {
			order = order[1:]
		}
		l.search(order, name, m)
		l.doubtIf(l.isSetAnew(order, name, m))
		m.certain = m.certain || strings.HasSuffix(name, "__") ||
			receiver.class.open && (receiver.kind == superKind || isTestCaseMethod(name))
		if receiver.kind != superKind {
			l.doubtIf(receiver.class.term.Has(ir.Protocol) || l.isAddedBelow(receiver.class.term.Name, name))
		}
	}
	m.doubt = l.end(outer)
	l.members[memberName{receiver: receiver, name: name}] = m
	return m
}

// isSetAnew reports whether a class attribute, or a member of a local class, is one that an ancestor declares too.
// Either may then be called the member that is meant.
func (l *linker) isSetAnew(order []*class, name string, m *member) bool {
	last := len(m.targets) - 1
	switch {
	case last < 0 && m.complete: // a member of a local class
		order = slices.DeleteFunc(slices.Clone(order), func(c *class) bool { return c.term.Name == "" })
	case last >= 0 && m.targets[last].declaration.Is(ir.Variable):
		order = order[slices.Index(order, m.owners[last])+1:]
	default:
		return false
	}
	var inherited member
	l.search(order, name, &inherited)
	return inherited.targets != nil
}

// isTestCaseMethod keeps the assertions of every unittest suite from being reported as possible uses.
func isTestCaseMethod(name string) bool {
	return strings.HasPrefix(name, "assert") || name == "fail" || name == "subTest" || name == "skipTest" ||
		name == "addCleanup"
}

// search looks a member up in classes. It goes on past an attribute that is only assigned on self,
// since that assignment may set an attribute that an ancestor declares.
func (l *linker) search(order []*class, name string, m *member) {
	for _, c := range order {
		if c.term.Name == "" {
			m.certain = slices.ContainsFunc(c.term.Kids[ir.Words].Kids, func(w *term.Term) bool { return w.Name == name })
			if m.certain {
				m.complete = true
				return
			}
			continue
		}
		t := l.entry(c.term.Home, c.term.Name+"."+name)
		if t == nil {
			continue
		}
		for _, found := range l.resolve(t) {
			m.targets = append(m.targets, found)
			m.owners = append(m.owners, c)
		}
		if t.Flags&ir.OnSelf == 0 || strings.HasPrefix(name, "__") { // a private name is mangled for each class
			return
		}
	}
}

func (l *linker) memberValue(receiver *value, name string) *value {
	receiver = l.asBuiltin(receiver, name)
	switch receiver.kind {
	case externalKind:
		return l.external(receiver.module, name)
	case builtinKind, rowsKind:
		return &value{kind: methodKind, name: name, items: []*value{receiver}}
	}
	m := l.member(receiver, name)
	if m.value.value == nil {
		m.value = evaluated{value: nothing, doubt: true}
		outer := l.begin()
		v := l.valueOfMember(receiver, name, m)
		m.value = evaluated{value: v, doubt: l.end(outer)}
	}
	l.doubtIf(m.value.doubt)
	return m.value.value
}

func (l *linker) valueOfMember(receiver *value, name string, m *member) *value {
	switch {
	case m.targets == nil && receiver.kind == classKind && frameworks.IsPythonManager(name):
		return l.rows(receiver)
	case m.targets == nil:
		return cmp.Or(l.reverseRows(name), unknown)
	case m.owners == nil:
		return l.valueOfAll(m.targets, nil)
	}
	known := nothing
	for i, t := range m.targets {
		// An ancestor's declaration gives a better type than an assignment of an unknown value.
		v := l.bound(t, m.owners[i], receiver)
		l.doubtIf(v == unknown)
		if known == unknown {
			known = v
		} else if v != unknown || known == nothing {
			known = union(known, v)
		}
	}
	return known
}

// bound returns the value of a member of owner, read from a receiver.
func (l *linker) bound(t target, owner *class, receiver *value) *value {
	self := receiver.class.instance
	if receiver.kind == instanceKind {
		self = receiver
	} else if receiver.kind == superKind && receiver.env != nil && receiver.env.self != nil {
		self = receiver.env.self
	}
	v := l.valueOfAll([]target{t}, l.envOf(self, owner))
	switch d := t.declaration; {
	case d == nil:
	case d.Flags&ir.Property != 0 && receiver.kind == classKind:
		return unknown
	case d.Flags&ir.Property != 0:
		return l.call(v, closure{})
	case d.Flags&ir.OnSelf == 0 && v.kind == instanceKind && l.member(v, "__get__").targets != nil:
		return l.protocol(v, "__get__")
	}
	return v
}

// asBuiltin returns the built-in collection that an instance extends, unless the workspace declares the member.
func (l *linker) asBuiltin(v *value, member string) *value {
	if v.kind != instanceKind || l.member(v, member).targets != nil || !v.class.open {
		return v
	}
	for _, c := range l.ancestors(v.class) {
		for _, base := range c.term.Kids[ir.Bases].Kids {
			if base.Op == ir.Builtin && len(base.Kids) > 0 {
				return l.eval(base, l.envOf(v, c))
			}
		}
	}
	return v
}

// overrides links a member to the one that each base would give in its place.
// It reports whether the class is known.
func (l *linker) overrides(use *term.Use) (known bool) {
	c := l.classAt(use.Term.Kids[0])
	if c == nil {
		return false
	}
	if l.mayBeUsedByBase(c, use.Term.Name) {
		l.wiring.EnterWhole(l.emit.Source(use), frameworks.HasOutsideBase)
	}
	for _, base := range c.bases {
		for _, t := range l.member(base.instance, use.Term.Name).targets {
			if t.declaration != nil {
				l.edgeTo(use, t.declaration)
			}
		}
	}
	return true
}
