package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// chosen returns the alternatives of an expected type that an object literal's discriminants allow.
func (l *linker) chosen(expected *typ, literal *term.Term, e *env) *typ {
	alternatives := l.distributed(expected)
	if len(alternatives) < 2 {
		return expected
	}
	kept := slices.DeleteFunc(slices.Clone(alternatives), func(t *typ) bool { return l.excludes(literal, t, e) })
	if len(kept) == 0 || len(kept) == len(alternatives) {
		return expected
	}
	l.doubts |= guessed
	return l.union(kept)
}

// excludes reports whether a property of a literal has a value that a type's member of literal type cannot have.
func (l *linker) excludes(literal *term.Term, t *typ, e *env) bool {
	for _, prop := range literal.Kids {
		if prop.Op != ir.Prop {
			continue
		}
		switch prop.Kids[0].Op {
		case ir.Signature, ir.Object, ir.Tuple, ir.Unknown, ir.Opaque:
			continue
		}
		wanted := l.lookup(t, prop.Name, t).forced(l)
		if !wanted.isNever() && wanted.alternativesAreLiterals() && l.fits(l.eval(prop.Kids[0], e), wanted, 1) == no {
			return true
		}
	}
	return false
}

// thisInLiteral returns the type of "this" in the methods of an object literal.
func (l *linker) thisInLiteral(expected, literal *typ) *typ {
	for _, alternative := range expected.alternatives() {
		if marker := l.asBuiltin(alternative, "ThisType"); marker != nil {
			return l.argument(marker, 0)
		}
	}
	return l.intersection([]*typ{expected, literal})
}
