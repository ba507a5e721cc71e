package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
)

// maxBuilds bounds the types that one expression has across builds.
const maxBuilds = 16

// usual drops the declarations that are built only with -tags, unless there are no others. They still get edges,
// but their types are not followed, since the code that uses them need not even compile with those tags.
func usual(found []target) []target {
	tagged := func(d target) bool { return d.term.N == ir.Tagged }
	if len(found) > 1 && slices.ContainsFunc(found, tagged) {
		if rest := slices.DeleteFunc(slices.Clone(found), tagged); len(rest) > 0 {
			return rest
		}
	}
	return found
}

// either returns a type that is a in some builds and b in others.
// Members are looked up in all its variants. Everything else sees only the first.
func (e *evaluator) either(a, b *typ) *typ {
	if a == nil {
		return b
	}
	if b == nil || a.op == ir.Literal {
		return a
	}
	for _, other := range append([]*typ{b}, b.others...) {
		known := func(t *typ) bool { return e.same(t, other) }
		switch {
		case known(a) || slices.ContainsFunc(a.others, known):
		case len(a.others) >= maxBuilds:
			e.doubts |= cutShort
		default:
			merged, alone := *a, *other
			alone.others = nil
			merged.others = append(slices.Clip(a.others), &alone)
			a = &merged
		}
	}
	return a
}

// inEachBuild applies a step to each of the types that something has.
func (e *evaluator) inEachBuild(t *typ, step func(*typ) *typ) *typ {
	result := step(t)
	if t != nil {
		for _, other := range t.others {
			result = e.either(result, step(other))
		}
	}
	return result
}

// same reports whether two types are structurally the same.
// When the budget runs out it says yes, so that no variant is added.
func (e *evaluator) same(a, b *typ) bool {
	if !e.budget.Step() {
		e.doubts |= cutShort
		return true
	}
	if a == b {
		return true
	}
	if a == nil || b == nil || a.op != b.op || a.name != b.name || a.closure != b.closure || a.home != b.home {
		return false
	}
	return slices.EqualFunc(a.kids, b.kids, e.same)
}
