package link

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// fit says whether one type is assignable to another, as far as can be told.
type fit uint8

const (
	no fit = iota
	maybe
	yes
)

// How many levels of members are compared.
const (
	maxFitDepth      = 5
	overloadFitDepth = 3
)

// fits checks assignability, as far as it takes to choose an overload or a branch of a conditional type.
func (l *linker) fits(source, target *typ, depth int) fit {
	if !l.budget.Enter() {
		return maybe
	}
	defer l.budget.Leave()
	switch {
	case source == target && !source.vague() || source.isNever():
		return yes
	case target.isNever() && source.kind != variableKind:
		return no
	case source.vague() || target.vague() || depth == 0:
		return maybe
	case source.kind == unionKind:
		result := yes
		for _, item := range source.items {
			result = min(result, l.fits(item, target, depth))
		}
		return result
	case target.kind == unionKind:
		result := no
		for i := 0; i < len(target.items) && result != yes; i++ {
			result = max(result, l.fits(source, target.items[i], depth))
		}
		return result
	case target.kind == intersectionKind:
		result := yes
		for _, item := range target.items {
			result = min(result, l.fits(source, item, depth))
		}
		return result
	case source.kind == keysKind || source.isVoid() && !target.isVoid(): // unions are stored without null and undefined
		return maybe
	case target.kind == keysKind:
		return l.fitsKeys(source, l.force(target.items[0]))
	case target.kind == primitiveKind:
		return fitsPrimitive(source, target.term)
	}
	return l.fitsShape(source, target, depth)
}

func (l *linker) fitsKeys(source, of *typ) fit {
	switch {
	case source.kind != primitiveKind:
		return no
	case !source.isLiteral() || of.vague():
		return maybe
	case l.lookup(of, source.term.Text, of).typ != nil:
		return yes
	case l.indexer(of) != nil || l.foreign(of):
		return maybe
	}
	return no
}

func fitsPrimitive(source *typ, target *term.Term) fit {
	if source.kind != primitiveKind {
		return no
	}
	switch from := source.term; {
	case from.Name == "" || target.Name == "" || (from.Name == "enum") != (target.Name == "enum"):
		return maybe
	case from.Name != target.Name:
		return no
	case !target.Has(ir.Literal):
		return yes
	case !from.Has(ir.Literal): // the literal may have been dropped when it was stored
		return maybe
	case from.Text == target.Text:
		return yes
	}
	return no
}

func (l *linker) fitsShape(source, target *typ, depth int) fit {
	switch target.kind {
	case tupleKind:
		if source.kind == tupleKind && len(source.items) == len(target.items) {
			return l.fitsAll(source.items, target.items, depth)
		}
		if source.kind == tupleKind && (len(source.items) == 0 || len(source.items) > len(target.items)) ||
			l.asBuiltin(source, "Array") == nil {
			return no
		}
		return maybe
	case instanceKind:
		if same := l.ancestor(source, target.term); same != nil {
			return l.fitsAll(same.items, target.items, depth)
		}
		if target.term.Home == "" {
			return l.fitsBuiltin(source, target.term.Name)
		}
	case objectKind, functionKind:
	default:
		if source.kind == primitiveKind || source.kind == functionKind && target.kind != valueKind {
			return no
		}
		return maybe
	}
	result, callable := yes, false
	for _, construct := range [...]bool{false, true} {
		if len(l.signatures(target, construct)) > 0 {
			callable = true
			if len(l.signatures(source, construct)) == 0 {
				return no
			}
		}
	}
	named, shared := 0, 0
	complete := l.properties(target, func(prop *term.Term, e *env) {
		named++
		if result == no {
			return
		}
		m := l.lookup(source, prop.Name, source)
		switch {
		case m.typ != nil:
			shared++
			if !prop.Has(ir.Method) {
				result = min(result, l.fitsPart(m.typ, lazy(prop.Kids[0], e), depth))
			}
		case prop.Has(ir.Optional):
		case l.open(source):
			result = min(result, maybe)
		default:
			result = no
		}
	})
	if named > 0 && shared == 0 && !callable && isNoRecord(source) {
		return no
	}
	if !complete {
		return min(result, maybe)
	}
	return result
}

// fitsBuiltin compares a type with one of the library or of a sketch that it does not extend.
func (l *linker) fitsBuiltin(source *typ, name string) fit {
	switch name {
	case "ThisType":
		return yes
	case "PromiseLike":
		if l.lookup(source, "then", source).typ == nil {
			return no
		}
	case "Array", "Map", "Set", "WeakMap", "Promise", "Generator":
		return no
	}
	return maybe
}

// isNoRecord reports whether a type is one that nobody passes for an object of optional members.
func isNoRecord(t *typ) bool {
	return t.kind == functionKind || t.kind == primitiveKind || t.kind == tupleKind || t.isBuiltin("Array")
}

// open reports whether a type may have members that cannot be seen.
func (l *linker) open(t *typ) bool {
	return l.search(t, t, func(part *typ) bool {
		spread := false
		l.ownMembers(part, t, func(kid *term.Term, _ *env) { spread = spread || kid.Op == ir.Spread })
		return spread || part.vague() || part.kind == mappedKind
	})
}

func (l *linker) fitsAll(sources, targets []*typ, depth int) fit {
	result := yes
	for i := 0; i < min(len(sources), len(targets)) && result != no; i++ {
		result = min(result, l.fitsPart(sources[i], targets[i], depth))
	}
	return result
}

// fitsPart compares members or type arguments, where "any" is the usual way to accept everything.
func (l *linker) fitsPart(source, target *typ, depth int) fit {
	target = l.force(target)
	if target.kind == unknownKind {
		return yes
	}
	return l.fits(l.force(source), target, depth-1)
}
