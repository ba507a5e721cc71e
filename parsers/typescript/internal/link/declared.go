package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// collector gathers the declarations of one name: the overloads of a method, or an accessor pair.
type collector struct {
	member
	overloads []*typ
	// declared says that more than an assignment declares it.
	declared bool
}

func (c *collector) add(prop *term.Term, e *env) {
	if c.typ == nil || c.typ == unknown || c.typ == anything {
		c.typ = lazy(prop.Kids[0], e)
		c.proof = proven
		c.optional = prop.Has(ir.Optional)
	}
	c.declared = c.declared || !prop.Has(ir.Added)
	if prop.Text != "" && (len(c.declarations) == 0 || c.declarations[0].Text != prop.Text) {
		c.declarations = append(c.declarations, prop)
	}
	if prop.Has(ir.Method) {
		c.overloads = append(c.overloads, &typ{kind: functionKind, term: prop.Kids[0], env: e})
		c.typ = c.overloads[0]
		if len(c.overloads) > 1 {
			c.typ = &typ{kind: intersectionKind, items: c.overloads}
		}
	}
}

// candidates returns, in order, the kids of an Object or a Namespace that may declare a member of this name.
// Long lists are indexed, since generated code has lists that are too long to search for each use.
func (l *linker) candidates(list *term.Term, name string) []*term.Term {
	const worthIndexing = 512
	if len(list.Kids) < worthIndexing || name == constructorName {
		return list.Kids
	}
	index, ok := l.indexes[list]
	if !ok {
		if !slices.ContainsFunc(list.Kids, func(kid *term.Term) bool { return kid.Op == ir.Spread }) {
			index = make(map[string][]*term.Term, len(list.Kids))
			for _, kid := range list.Kids {
				index[kid.Name] = append(index[kid.Name], kid)
			}
		}
		l.indexes[list] = index
	}
	if index == nil {
		return list.Kids
	}
	return index[name]
}

func matches(prop *term.Term, name string, static bool) bool {
	if prop.Has(ir.Construct) {
		return prop.Op == ir.Prop && name == constructorName
	}
	return prop.Name == name && prop.Op == ir.Prop && prop.Has(ir.Static) == static
}

func (l *linker) instanceMember(t *typ, name string, this *typ) member {
	var c collector
	for _, declaration := range t.term.Kids {
		if !isShape(declaration) {
			continue
		}
		var e *env
		for _, prop := range l.candidates(declaration.Kids[ir.Members], name) {
			if matches(prop, name, false) {
				if e == nil {
					e = shapeEnv(t, declaration, this)
				}
				c.add(prop, e)
			}
		}
	}
	if c.declared {
		return c.member
	}
	for _, base := range l.bases(t, this) {
		if m := l.lookup(base, name, this); m.typ != nil {
			m.addDeclarations(c.member)
			return m
		}
	}
	if name != constructorName && c.typ == nil {
		for _, addition := range l.additions(t.term) {
			if m := l.lookup(&typ{kind: instanceKind, term: addition, items: t.items}, name, this); m.typ != nil {
				return m
			}
		}
	}
	return c.member
}

func classOf(symbol *term.Term) *term.Term {
	for _, declaration := range symbol.Kids {
		if declaration.Op == ir.Class {
			return declaration
		}
	}
	return nil
}

func (l *linker) staticMember(t *typ, name string) member {
	class := classOf(t.term)
	if class != nil {
		var c collector
		for _, prop := range class.Kids[ir.Members].Kids {
			if matches(prop, name, true) {
				c.add(prop, t.env)
			}
		}
		if c.typ != nil {
			return c.member
		}
	}
	for _, declaration := range t.term.Kids {
		if declaration.Op != ir.Object {
			continue
		}
		if m := l.objectMember(&typ{kind: objectKind, term: declaration, env: t.env}, name); m.typ != nil {
			return m
		}
	}
	if p := l.inNamespace(t.term, name); p != nil {
		if p.symbol != nil {
			return member{typ: lazy(p.symbol, nil), declarations: p.declarations, proof: proven}
		}
		return member{typ: l.valueAt(p), export: p, proof: proven}
	}
	if class == nil {
		return member{}
	}
	if name == "prototype" {
		return member{typ: l.instanceOf(t, nil), proof: proven}
	}
	for _, base := range class.Kids[ir.Bases].Kids {
		if base.Op == ir.Extends {
			return l.lookup(l.eval(base.Kids[0], t.env), name, t)
		}
	}
	return member{}
}

// objectMember lets a later spread override what comes before it, unless the spread may lack the member.
func (l *linker) objectMember(t *typ, name string) member {
	var c collector
	kids := l.candidates(t.term, name)
	for _, kid := range kids {
		if matches(kid, name, false) {
			c.add(kid, t.env)
		}
	}
	c.fresh = c.typ != nil && t.term.Has(ir.Fresh)
	var found []member
	sure := proven
	for _, kid := range slices.Backward(kids) {
		m := c.member
		if kid.Op == ir.Spread {
			spread := l.eval(kid.Kids[0], t.env)
			m = l.lookup(spread, name, spread)
			if spread.vague() || m.typ != nil && m.proof == doubted && len(m.declarations) == 0 {
				sure = unproven
				continue
			}
		} else if !matches(kid, name, false) {
			continue
		}
		if m.typ != nil {
			found = append(found, m)
		}
		if m.typ != nil && (!m.optional || kid.Op != ir.Spread) {
			break
		}
	}
	m := either(found)
	m.proof = min(m.proof, sure)
	return m
}

// either returns the member that is any one of several.
func either(all []member) member {
	if len(all) == 0 {
		return member{}
	}
	joined := all[0]
	if len(all) == 1 {
		return joined
	}
	types := []*typ{joined.typ}
	for _, m := range all[1:] {
		types = append(types, m.typ)
		joined.addDeclarations(m)
		joined.proof = min(joined.proof, m.proof)
		joined.optional = m.optional
	}
	joined.typ = deferred(unionKind, types)
	return joined
}
