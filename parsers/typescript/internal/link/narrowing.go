package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// narrow applies instanceof or a type guard.
func (l *linker) narrow(t *term.Term, e *env) *typ {
	base := l.eval(t.Kids[0], e)
	target := l.guarded(t, e)
	if target == nil || target.kind == unknownKind {
		return base
	}
	l.doubts |= guessed
	var kept []*typ
	for _, alternative := range base.alternatives() {
		if l.belongs(alternative, target, t.Has(ir.Construct)) != t.Has(ir.Negated) {
			kept = append(kept, alternative)
		}
	}
	switch {
	case len(kept) > 0:
		return l.union(kept)
	case t.Has(ir.Negated):
		return base
	case base.vague() || base.kind == unionKind || target.kind == primitiveKind:
		return target
	}
	return &typ{kind: overlayKind, items: []*typ{target, base}}
}

// belongs reports whether every value of a type passes a guard for target.
func (l *linker) belongs(t, target *typ, nominal bool) bool {
	for _, option := range target.alternatives() {
		switch {
		case option.kind == opaqueKind && t.kind == opaqueKind:
			return true
		case option.kind == instanceKind && l.ancestor(t, option.term) != nil:
			return true
		case option.kind != instanceKind && !nominal && !t.vague() && l.fits(t, option, maxFitDepth) == yes:
			return true
		}
	}
	return false
}

// guarded returns the type that the guard of a Narrow tests for, or nil when it is no guard.
func (l *linker) guarded(t *term.Term, e *env) *typ {
	guard := t.Kids[1]
	if t.Has(ir.Construct) {
		return l.instanceOf(l.eval(guard, e), nil)
	}
	for _, s := range l.sitesOf(guard, e) {
		if s.term == nil {
			continue
		}
		if p := s.term.Kids[ir.Result]; p.Op == ir.Predicate && p.N == t.N && p.Has(ir.Asserts) == t.Has(ir.Asserts) {
			return l.eval(p.Kids[0], l.bindSite(s, allArguments))
		}
	}
	return nil
}

// filter keeps the alternatives of a union that a test of one member allows.
func (l *linker) filter(t *term.Term, e *env) *typ {
	base := l.eval(t.Kids[0], e)
	alternatives := l.distributed(base)
	if len(alternatives) < 2 {
		return base
	}
	var kept []*typ
	for _, alternative := range alternatives {
		if passes := l.passes(alternative, t, e); passes == maybe || (passes == yes) != t.Has(ir.Negated) {
			kept = append(kept, alternative)
		}
	}
	if len(kept) == 0 || len(kept) == len(alternatives) {
		return base
	}
	l.doubts |= guessed
	return l.union(kept)
}

// distributed returns the alternatives of a type, seeing (A | B) & C as (A & C) | (B & C).
func (l *linker) distributed(t *typ) []*typ {
	nested := func(item *typ) bool { return item.kind == intersectionKind && hasUnion(item) }
	if !slices.ContainsFunc(t.alternatives(), nested) {
		return t.alternatives()
	}
	var all []*typ
	for pending := slices.Clone(t.alternatives()); len(pending) > 0; pending = pending[1:] {
		next := pending[0]
		if !nested(next) {
			all = append(all, next)
			continue
		}
		if len(all)+len(pending) > maxUnion {
			return t.alternatives()
		}
		i := slices.IndexFunc(next.items, isUnion)
		for _, alternative := range next.items[i].items {
			parts := slices.Clone(next.items)
			parts[i] = alternative
			pending = append(pending, l.intersection(parts).alternatives()...)
		}
	}
	return all
}

func isUnion(t *typ) bool  { return t.kind == unionKind }
func hasUnion(t *typ) bool { return slices.ContainsFunc(t.items, isUnion) }

func (l *linker) passes(alternative *typ, filter *term.Term, e *env) fit {
	m := l.lookup(alternative, filter.Name, alternative)
	switch {
	case m.typ == nil && (l.open(alternative) || l.foreign(alternative) || l.indexer(alternative) != nil):
		return maybe
	case m.typ == nil:
		return no
	case len(filter.Kids) == 1 && m.optional:
		return maybe
	case len(filter.Kids) == 1:
		return yes
	}
	values := l.union(lazyAll(filter.Kids[1:], e))
	all, some := yes, no
	for _, value := range l.force(m.typ).alternatives() {
		switch {
		case value.isLiteral():
			match := l.fits(value, values, 1)
			all = min(all, match)
			some = max(some, match)
		case value.isVoid():
			all = no
		default:
			return maybe
		}
	}
	if all == yes || some == no {
		return some
	}
	return maybe
}
