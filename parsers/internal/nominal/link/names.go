package link

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// maxScopes bounds the classes and namespaces around a name.
const maxScopes = 100

// lookup is one name on its way outward through the scopes.
type lookup struct {
	name   string
	as     role
	viewer string
	// isAttribute says that only a class with a base from outside counts, as every attribute has.
	isAttribute bool
	// namespaces are those that it would be if it were one.
	namespaces []string
	// mayBeOutside says that a scope has members which are not known, and mayBeOurs that those may be of our types.
	mayBeOutside, mayBeOurs bool
}

// name returns what a word means by itself.
func (e *evaluator) name(t *term.Term, as role) operand {
	if t.Is(ir.TypeName) && t.Text != "" {
		if o, ok := e.inScopes(&lookup{name: t.Name + t.Text, viewer: t.Home, isAttribute: true}, t.Kid(0)); ok {
			return o
		}
	}
	l := &lookup{name: t.Name, as: as, viewer: t.Home}
	o, ok := e.inScopes(l, t.Kid(0))
	switch {
	case !ok:
		return e.unfound(l)
	case t.Is(ir.ValueName) && t.Text != "" && !o.isType && o.typ != nil:
		return e.valueOrType(o, t)
	}
	return o
}

// valueOrType decides between a property and its type of the same name, by whether the next member is static.
func (e *evaluator) valueOrType(value operand, t *term.Term) operand {
	named := value.typ
	if named.is("Nullable`1") {
		named = named.argument(0)
	}
	if !named.is(t.Name) {
		return value
	}
	s := e.find(named, t.Text, asValue, false)
	if s.nested != nil || s.members != nil && s.members[0].Has(ir.Static) {
		return typeOperand(named.class)
	}
	if !s.isFound() && named.class.isOutside() {
		return operand{typ: named, doubt: emit.UnknownReceiver}
	}
	return value
}

func (e *evaluator) inScopes(l *lookup, scope *term.Term) (o operand, ok bool) {
	isInUsing := scope != nil && scope.Has(ir.Hidden)
	for depth := 0; scope != nil && depth < maxScopes; depth++ {
		if scope.Is(ir.Scope) {
			o, ok = e.inClass(l, scope)
		} else if scope.Home != "" {
			o, ok = e.inNamespace(l, scope)
		}
		if ok && (!l.isAttribute || e.mayBeAttribute(o.typ)) {
			return o, true
		}
		ok = false
		scope = scope.Kid(0)
	}
	if l.as == asMethod || isInUsing {
		return o, false
	}
	if c := e.standard(l.name); c != nil {
		o = typeOperand(c)
		o.proven = !c.isOutside() || !e.hasNamesake(l.name) || !e.ImportsImplicitly
		return o, true
	}
	return o, false
}

func (e *evaluator) mayBeAttribute(t *typ) bool {
	return t == nil || t.class == nil || e.lineageOf(t.class).isOpen || e.lineageOf(t.class).isBlind
}

func (e *evaluator) inClass(l *lookup, scope *term.Term) (operand, bool) {
	c := e.enclosing(scope)
	if c == nil {
		l.mayBeOurs = true
		return operand{}, false
	}
	s := e.find(c.self, l.name, l.as, true)
	if s.isFound() {
		return e.found(s, nil), true
	}
	if l.as != asType && (s.isOpen || s.isBlind) {
		l.mayBeOutside = true
		holdsOurs := func(base *typ) bool { return base.class.isOutside() && !e.isForeign(base, 0) }
		l.mayBeOurs = l.mayBeOurs || s.isBlind || slices.ContainsFunc(e.lineageOf(c).types, holdsOurs)
	}
	return operand{}, false
}

// usings are those of one namespace.
type usings struct {
	byName map[string][]*term.Term
	whole  []*term.Term
}

func (e *evaluator) usingsOf(scope *term.Term) *usings {
	if e.usings[scope] != nil {
		return e.usings[scope]
	}
	u := &usings{byName: map[string][]*term.Term{}}
	all := scope.Kids[1:]
	if scope.Kid(0) == nil && !scope.Has(ir.Hidden) && e.ImportsImplicitly {
		all = slices.Concat(all, e.globalsOf(scope.Home))
	}
	for _, using := range all {
		switch {
		case using == nil:
		case using.Name != "":
			u.byName[using.Name] = append(u.byName[using.Name], using)
		default:
			u.whole = append(u.whole, using)
		}
	}
	e.usings[scope] = u
	return u
}

// sought is a name in one namespace.
type sought struct {
	scope        *term.Term
	name, viewer string
	as           role
}

// inNamespace remembers the types that it finds, since each search may try every using of a file.
// A miss is not remembered, as it may come from a cycle that is still open.
func (e *evaluator) inNamespace(l *lookup, scope *term.Term) (operand, bool) {
	key := sought{scope: scope, name: l.name, viewer: l.viewer, as: l.as}
	if known := e.foundTypes[key]; known != nil {
		return *known, true
	}
	o, ok := e.searchNamespace(l, scope)
	if ok && o.isType && o.typ != nil && o.namespaces == nil {
		e.foundTypes[key] = new(o)
	}
	return o, ok
}

func (e *evaluator) searchNamespace(l *lookup, scope *term.Term) (operand, bool) {
	if !scope.Is(ir.Namespace) {
		return operand{}, false
	}
	u := e.usingsOf(scope)
	if o, ok := e.imported(l, u.byName[l.name]); ok {
		return o, true
	}
	if l.as != asMethod {
		if o, ok := e.classIn([]string{scope.Name}, l.name, l.viewer); ok {
			return o, true
		}
		l.namespaces = append(l.namespaces, ir.Join(scope.Name, l.name))
	}
	return e.imported(l, u.whole)
}

func (e *evaluator) classIn(namespaces []string, name, viewer string) (operand, bool) {
	for _, namespace := range namespaces {
		switch c, isUnsure := e.topLevel(namespace, name, viewer); {
		case isUnsure:
			return operand{isType: true}, true
		case c != nil:
			return typeOperand(c), true
		}
	}
	return operand{}, false
}

// imported looks for a name in some usings. The methods of all of them are overloads of each other.
func (e *evaluator) imported(l *lookup, usings []*term.Term) (o operand, ok bool) {
	var methods search
	var sketched *operand
	for _, using := range usings {
		from := e.eval(using.Kid(0))
		if using.Name != "" && !using.Has(ir.Static) {
			if l.as == asMethod {
				continue
			}
			return *from, true
		}
		if l.as != asMethod && !using.Has(ir.Static) {
			if inside, ok := e.classIn(from.namespaces, l.name, l.viewer); ok && inside.keys != nil {
				return inside, true
			} else if ok {
				sketched = &inside
			}
		}
		if from.namespaces != nil || from.typ == nil {
			l.mayBeOutside = l.mayBeOutside || l.as != asMethod || using.Has(ir.Static)
			methods.isOpen = methods.isOpen || using.Name != ""
			continue
		}
		as := l.as
		if !using.Has(ir.Static) {
			as = asType
		}
		switch s := e.find(from.typ, l.name, as, false); {
		case s.members != nil && s.members[0].Is(ir.Method):
			methods.members = append(methods.members, s.members...)
		case s.isFound() && (l.as != asMethod || s.nested == nil):
			return e.found(s, nil), true
		default:
			l.mayBeOutside = l.mayBeOutside || s.isOpen
			methods.isOpen = methods.isOpen || s.isOpen && using.Name != ""
		}
	}
	switch {
	case methods.members != nil:
		return e.found(methods, nil), true
	case sketched != nil:
		return *sketched, true
	case methods.isOpen && l.as != asType:
		return operand{typ: opaque, receiver: opaque, isOpen: true, proven: true}, true
	}
	return o, false
}

// unfound returns what a name may be that no scope has: a namespace, or something from outside. It is never explained.
func (e *evaluator) unfound(l *lookup) operand {
	o := operand{namespaces: append(l.namespaces, l.name), isType: l.as == asType}
	first, _ := utf8.DecodeRuneInString(l.name)
	mayBeOutside := l.mayBeOutside || e.ImportsImplicitly && l.as != asMethod
	switch {
	case l.as == asMethod && mayBeOutside && !l.mayBeOurs:
		return operand{receiver: opaque, isOpen: true}
	case l.as == asMethod && l.mayBeOutside:
		return operand{}
	case l.as == asMethod:
		return operand{doubt: emit.UnknownMember}
	case l.as == asType && unicode.IsLower(first):
		o.typ = opaque // it begins a qualified name
	case mayBeOutside && !l.mayBeOurs && !unicode.IsLower(first) && !e.hasNamesake(l.name):
		o.typ = e.undeclared(l.name)
	}
	return o
}

// undeclared returns the type of a name that no parsed file declares. It is nil if a file in another language may.
func (e *evaluator) undeclared(name string) *typ {
	if len(e.providers(frameworks.HasUnreadTypes)) > 0 && len(e.providers(frameworks.UnreadType(withoutArity(name)))) > 0 {
		return nil
	}
	return e.outside(name)
}

// selection returns what a word means after a dot.
func (e *evaluator) selection(t *term.Term, as role) operand {
	from := e.eval(t.Kid(0))
	if from.namespaces == nil || as == asMethod {
		o := e.memberOf(from.typ, t.Name, as)
		if t.Text != "" && !o.isType {
			o = e.memberOf(from.typ, t.Name+t.Text, as)
		}
		o.isStatic = from.isType
		return o
	}
	if o, ok := e.classIn(from.namespaces, t.Name+t.Text, t.Home); ok {
		return o
	}
	if o, ok := e.classIn(from.namespaces, t.Name, t.Home); ok {
		return o
	}
	o := operand{isType: as == asType}
	for _, namespace := range from.namespaces {
		o.namespaces = append(o.namespaces, ir.Join(namespace, t.Name))
	}
	switch {
	case e.isOurs(from.namespaces): // it may be generated, or in another language
	case from.typ != nil && as == asType:
		o.typ, o.proven = e.undeclared(t.Name), true
	case from.typ != nil:
		o.typ, o.proven = e.partOf(from.typ), true
	case as == asValue && !e.isOurs(o.namespaces):
		o.doubt = emit.UnknownReceiver
	}
	if from.typ == nil && as == asType && !e.isOurs(from.namespaces) {
		o.typ = e.undeclared(t.Name)
	}
	return o
}

// isOurs reports whether the workspace has a class in any of some namespaces, the root aside.
func (e *evaluator) isOurs(namespaces []string) bool {
	return slices.ContainsFunc(namespaces, func(namespace string) bool {
		return namespace != "" && len(e.providers(e.Space(namespace))) > 0
	})
}

// label returns what the name in a case means.
func (e *evaluator) label(t *term.Term) operand {
	subject := e.typeOf(t.Kid(0))
	if subject != nil && subject.class != nil && subject.class.flags&ir.Enum != 0 {
		return e.memberOf(subject, t.Name, asValue)
	}
	o := *e.eval(t.Kid(1))
	switch {
	case subject == nil && (o.isType || !o.proven || !e.isForeign(o.typ, 0)):
		return operand{doubt: emit.UnknownReceiver}
	case o.isType || !o.proven || !e.isForeign(o.typ, 0):
		return operand{proven: e.isForeign(subject, 0)}
	}
	return o
}

// captured returns what the name of a local means inside a class that lies in its scope.
func (e *evaluator) captured(t *term.Term) operand {
	if o, ok := e.inClass(&lookup{name: t.Name, as: asValue}, t.Kid(0)); ok {
		return o
	}
	local := e.eval(t.Kid(1))
	return operand{typ: local.typ, methods: local.methods, proven: true}
}
