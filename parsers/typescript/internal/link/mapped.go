package link

import (
	"slices"
	"strconv"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// mapped evaluates a mapped type. Mapping over the keys of an array or a tuple gives an array or a tuple.
func (l *linker) mapped(t *term.Term, e *env) *typ {
	m := &typ{kind: mappedKind, term: t, env: e}
	keys := t.Kids[0].Kids[0]
	if keys.Op != ir.KeyOf || keys.Kids[0].Op != ir.TypeParam {
		return m
	}
	switch source := l.eval(keys.Kids[0], e); {
	case source.kind == primitiveKind || source.kind == opaqueKind:
		return source
	case source.kind == unionKind:
		return l.each(source, func(alternative *typ) *typ {
			return l.mapped(t, &env{parent: e, params: keys.Kids, args: []*typ{alternative}})
		})
	case source.isBuiltin("Array"):
		return builtin("Array", mappedValue(m, number))
	case source.kind == tupleKind:
		items := make([]*typ, len(source.items))
		for i := range items {
			items[i] = mappedValue(m, stringLiteral(strconv.Itoa(i)))
		}
		return &typ{kind: tupleKind, items: items}
	}
	return m
}

func mappedValue(m, key *typ) *typ {
	return lazy(m.term.Kids[1], &env{parent: m.env, params: m.term.Kids[:1], args: []*typ{key}})
}

// mappedMember returns a member of a mapped type. One that maps the keys of another type has that type's declarations.
func (l *linker) mappedMember(t *typ, name string) member {
	key := stringLiteral(name)
	if len(t.term.Kids) > 2 && !l.keepsKey(t, key) {
		return member{}
	}
	keys := l.eval(t.term.Kids[0].Kids[0], t.env)
	source := l.keysSource(keys)
	listed := source == nil && !keys.vague() && keys.alternativesAreLiterals() && l.fits(key, keys, 1) == yes
	if listed {
		source = l.constraintSource(t)
	}
	var m member
	if source != nil {
		m = l.lookup(source, name, source)
	}
	if m.typ == nil && listed {
		m.proof = proven
	} else if m.typ == nil {
		return m
	}
	m.typ = mappedValue(t, key)
	m.export = nil
	m.optional = m.optional || t.term.Has(ir.Optional)
	return m
}

// keysSource returns T for "keyof T", also where that is part of a union or an intersection, and otherwise nil.
func (l *linker) keysSource(keys *typ) *typ {
	switch keys.kind {
	case keysKind:
		return l.force(keys.items[0])
	case unionKind, intersectionKind:
		var sources []*typ
		for _, item := range keys.items {
			if source := l.keysSource(item); source != nil {
				sources = append(sources, source)
			}
		}
		if len(sources) > 0 {
			return l.intersection(sources)
		}
	}
	return nil
}

// constraintSource returns T where a mapped type runs over a parameter "K extends keyof T", and otherwise nil.
func (l *linker) constraintSource(t *typ) *typ {
	keys := t.term.Kids[0].Kids[0]
	if keys.Op != ir.TypeParam || keys.Kids[0].Op != ir.KeyOf {
		return nil
	}
	return l.eval(keys.Kids[0].Kids[0], t.env)
}

// keepsKey reports whether the "as" clause of a mapped type may leave a key as it is.
func (l *linker) keepsKey(t, key *typ) bool {
	renamed := l.eval(t.term.Kids[2], &env{parent: t.env, params: t.term.Kids[:1], args: []*typ{key}})
	return slices.ContainsFunc(renamed.alternatives(), func(t *typ) bool {
		return t.vague() || t.isLiteral() && t.term.Text == key.term.Text
	})
}
