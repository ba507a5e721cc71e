package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// indexer returns the value type of a type's index signature, or nil.
func (l *linker) indexer(t *typ) (values *typ) {
	l.search(t, t, func(part *typ) bool {
		if part.kind == mappedKind {
			keys := l.eval(part.term.Kids[0].Kids[0], part.env)
			source := l.keysSource(keys)
			if source == nil && !keys.alternativesAreLiterals() || source != nil && l.takesAnyKey(source) {
				values = mappedValue(part, keys)
			}
		}
		l.ownMembers(part, t, func(kid *term.Term, e *env) {
			if kid.Op == ir.Indexer && values == nil && kid.Home != "" {
				values = lazy(kid.Kids[0], e)
			}
		})
		return values != nil
	})
	return values
}

func (l *linker) takesAnyKey(t *typ) bool { return t.vague() || l.indexer(t) != nil }

func (t *typ) alternativesAreLiterals() bool {
	return !slices.ContainsFunc(t.alternatives(), func(t *typ) bool { return !t.isLiteral() })
}

// index returns the type of receiver[key].
func (l *linker) index(receiver, key *typ) *typ {
	if receiver.vague() {
		if receiver.kind == variableKind {
			return unknown
		} else if receiver == outside {
			return opaque
		}
		return receiver
	}
	return l.each(receiver, func(t *typ) *typ {
		return l.each(key, func(key *typ) *typ {
			if key.isLiteral() {
				if m := l.lookup(t, key.term.Text, t); m.typ != nil {
					return l.force(m.typ)
				}
			}
			if list := l.ancestor(t, extract.Library()["ArrayLike"]); list != nil {
				return l.argument(list, 0)
			}
			if key.isLiteral() {
				return l.member(t, key.term.Text).forced(l)
			}
			if values := l.indexer(t); values != nil {
				return l.force(values)
			}
			return l.anyMember(t, key)
		})
	})
}

// anyMember returns the union of the types of all the members, which is what an unknown key may give.
func (l *linker) anyMember(t, key *typ) *typ {
	const most = 40
	l.doubts |= guessed
	switch t.kind {
	case opaqueKind:
		return opaque
	case primitiveKind:
		return t
	case mappedKind:
		return l.force(mappedValue(t, key))
	}
	var types []*typ
	l.search(t, t, func(part *typ) bool {
		l.ownMembers(part, t, func(kid *term.Term, e *env) {
			if kid.Op == ir.Prop && !kid.Has(ir.Static|ir.Construct) {
				types = append(types, lazy(kid.Kids[0], e))
			}
		})
		return len(types) > most
	})
	if len(types) == 0 || len(types) > most {
		return unknown
	}
	return l.union(types)
}
