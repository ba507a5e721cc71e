package link

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// bases returns the types that an instance extends.
func (l *linker) bases(t, this *typ) (all []*typ) {
	for _, declaration := range t.term.Kids {
		if !isShape(declaration) || len(declaration.Kids[ir.Bases].Kids) == 0 {
			continue
		}
		var e *env
		for _, base := range declaration.Kids[ir.Bases].Kids {
			if len(base.Kids) == 1 { // without type arguments it is the same for every instance
				all = append(all, l.eval(base, t.env))
				continue
			}
			if e == nil {
				e = shapeEnv(t, declaration, this)
			}
			all = append(all, l.eval(base, e))
		}
	}
	return all
}

// search visits a type and then all that it is made of or extends, until visit reports true.
func (l *linker) search(t, this *typ, visit func(*typ) bool) bool {
	if !l.budget.Enter() {
		return false
	}
	defer l.budget.Leave()
	t = l.force(t)
	if visit(t) {
		return true
	}
	var parts []*typ
	switch t.kind {
	case instanceKind:
		parts = l.bases(t, this)
	case intersectionKind, overlayKind:
		parts = t.items
	case omitKind, pickKind:
		parts = t.items[:1]
	case tupleKind:
		parts = []*typ{builtin("Array", deferred(unionKind, t.items))}
	}
	for _, part := range parts {
		if l.search(part, this, visit) {
			return true
		}
	}
	return false
}

// ancestor returns the instance of a class or interface that a type is or extends, or nil.
func (l *linker) ancestor(t *typ, symbol *term.Term) (found *typ) {
	l.search(t, t, func(part *typ) bool {
		if part.kind == instanceKind && part.term == symbol {
			found = part
		}
		return found != nil
	})
	return found
}

func (l *linker) asBuiltin(t *typ, name string) *typ { return l.ancestor(t, extract.Library()[name]) }

// ownMembers visits what an instance or an object type declares itself.
func (l *linker) ownMembers(t, this *typ, visit func(*term.Term, *env)) {
	switch t.kind {
	case objectKind:
		for _, kid := range t.term.Kids {
			visit(kid, t.env)
		}
	case instanceKind:
		for _, declaration := range t.term.Kids {
			if isShape(declaration) {
				e := shapeEnv(t, declaration, this)
				for _, kid := range declaration.Kids[ir.Members].Kids {
					visit(kid, e)
				}
			}
		}
	}
}

// instanceOf returns what a constructor makes.
func (l *linker) instanceOf(constructor *typ, args []*typ) *typ {
	switch {
	case constructor.kind == opaqueKind:
		return constructor
	case constructor.kind == valueKind && classOf(constructor.term) != nil:
		return &typ{kind: instanceKind, term: constructor.term, env: constructor.env, items: args}
	case !l.budget.Enter():
		return unknown
	}
	defer l.budget.Leave()
	if constructor.kind == intersectionKind { // a mixin
		var parts []*typ
		for _, item := range constructor.items {
			if part := l.instanceOf(item, args); part != unknown {
				parts = append(parts, part)
			}
		}
		if len(parts) > 0 {
			return l.intersection(parts)
		}
	}
	all := l.signatures(constructor, true)
	if len(all) == 0 {
		return unknown
	}
	s := all[0]
	if s.class != nil {
		return l.instanceOf(s.class, args)
	}
	return l.eval(s.term.Kids[ir.Result], &env{parent: s.env, params: s.typeParams(), args: args})
}

// constructors returns the declaration that "new" runs first.
func (l *linker) constructors(class *typ) []*term.Term {
	if class.kind == intersectionKind {
		class = class.items[0]
	}
	if class.kind != valueKind {
		return nil
	}
	instance := l.instanceOf(class, nil)
	return l.lookup(instance, constructorName, instance).declarations
}

// overrides links a member to the nearest of the same name in what its class or interface extends and implements.
func (l *linker) overrides(use *term.Use) {
	t := use.Term
	symbol := l.resolve(t.Kids[0]).symbol
	if symbol == nil {
		return
	}
	for _, declaration := range symbol.Kids {
		if !isShape(declaration) {
			continue
		}
		for _, list := range declaration.Kids[ir.Bases : ir.Implemented+1] {
			for _, base := range list.Kids {
				if t.Has(ir.Static) {
					if base.Op != ir.Extends {
						continue
					}
					base = base.Kids[0]
				}
				parent := l.eval(base, nil)
				found := l.lookup(parent, t.Name, parent).declarations
				l.edges(use, found)
				if declaration.Op == ir.Class && !use.Has(term.SiteOnly) && l.mayOverrideOutside(base, t.Name, found) {
					l.wiring.Enter(l.emit.Source(use), frameworks.HasOutsideBase)
				}
			}
		}
	}
}

// mayOverrideOutside reports whether a base has or may have a member that no entity declares. found is what it is known to have.
func (l *linker) mayOverrideOutside(base *term.Term, name string, found []*term.Term) bool {
	if len(found) > 0 {
		return ir.Key(found[0]) == ""
	}
	isOpen := func(part *typ) bool {
		return part.kind == unknownKind || part.kind == opaqueKind || part.kind == instanceKind && part.term.Home == ""
	}
	parent := l.eval(base, nil)
	return frameworks.MayHaveJSMember(cmp.Or(base.Kid(0), base).Name, name) && l.search(parent, parent, isOpen)
}
