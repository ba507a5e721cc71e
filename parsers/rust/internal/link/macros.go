package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// macroNamed returns the macros that #[macro_use] or #[macro_export] bring into a scope.
// Those of its own crate come before those of its dependencies.
func (e *evaluator) macroNamed(name string, scope *item) operand {
	var near, far []*item
	for _, file := range e.providers(ir.Defines(name)) {
		m := e.fileModule(file)
		if m == nil || !e.isInReach(m) {
			continue
		}
		isOwn := e.crateOf(m) == e.crateOf(scope)
		for _, macro := range m.macros {
			switch {
			case macro.Name != name:
			case isOwn && (macro.Has(ir.Everywhere) || e.staysInScope(macro.owner, scope)):
				near = append(near, macro)
			case macro.Has(ir.Everywhere):
				far = append(far, macro)
			}
		}
	}
	if near == nil {
		near = far
	}
	isElsewhere := func(macro *item) bool { return macro.Home != near[0].Home }
	if near == nil || slices.ContainsFunc(near, isElsewhere) {
		return operand{isUnknown: true}
	}
	return operand{items: near, proven: true}
}

// staysInScope reports whether each module from a macro's up to one around a scope has #[macro_use].
func (e *evaluator) staysInScope(m, scope *item) bool {
	for depth := 0; m != nil && !e.isWithin(scope, m) && depth < maxDepth; depth++ {
		parent := e.around(m)
		if parent == nil || !e.budget.Step() {
			return false
		}
		isMarked := false
		for _, kid := range parent.Kids {
			if kid.Is(ir.Module) && kid.Has(ir.Everywhere) {
				isMarked = isMarked || slices.ContainsFunc(parent.members[kid.Name], func(declared *item) bool {
					return declared.Term == kid && e.opened(declared) == m
				})
			}
		}
		if !isMarked {
			return false
		}
		m = parent
	}
	return m != nil
}
