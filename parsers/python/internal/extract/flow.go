package extract

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// flow follows the values of locals through branches. A loop is walked once, so a
// value assigned late in its body is not seen by the lines before.
type flow struct {
	// trail holds the value that each change replaced, so that a branch can be undone.
	trail []change
	// assigned holds the value that each assignment gave.
	assigned []change
}

type change struct {
	to       *binding
	value    *term.Term
	narrowed bool
}

func (w *walker) become(b *binding, value *term.Term, narrowed bool) {
	w.trail = append(w.trail, change{to: b, value: b.current, narrowed: narrowed})
	b.current = value
}

// store gives a name a value without declaring an entity.
func (w *walker) store(b *binding, value *term.Term) {
	switch {
	case b.entity != nil:
		b.entity.values = append(b.entity.values, value)
	case b.home.static:
		b.add(w.make(ir.Variable, "", "", value))
	default:
		switch {
		case b.declared == nil:
		case value == b.declared || value.Op == ir.Builtin:
			value = b.declared
		default: // the value may be of a narrower type
			value = w.guess(b.declared)
		}
		b.add(value)
		w.become(b, value, false)
		w.assigned = append(w.assigned, change{to: b, value: value})
	}
}

func (b *binding) add(t *term.Term) {
	if len(b.all) <= maxAlternatives && !slices.Contains(b.all, t) {
		b.all = append(b.all, t)
	}
}

// branches walks n alternatives, each from the current state, and merges the states of those that do not end in a jump.
// It reports whether all of them end in a jump.
func (w *walker) branches(n int, arm func(i int) (jumps bool)) bool {
	type outcome struct {
		to                 *binding
		assigned, narrowed []*term.Term
		lastArm            int
	}
	var outcomes []*outcome
	var index map[*binding]*outcome
	start, open := len(w.trail), 0
	for i := range n {
		jumps := arm(i)
		if !jumps {
			open++
		}
		for _, c := range slices.Backward(w.trail[start:]) {
			o := index[c.to]
			if o == nil && !jumps {
				o = (&outcome{to: c.to, lastArm: -1})
				if index == nil {
					index = map[*binding]*outcome{}
				}
				index[c.to] = o
				outcomes = append(outcomes, o)
			}
			if !jumps && o.lastArm != i {
				o.lastArm = i
				if c.narrowed {
					o.narrowed = append(o.narrowed, c.to.current)
				} else {
					o.assigned = append(o.assigned, c.to.current)
				}
			}
			c.to.current = c.value
		}
		w.trail = w.trail[:start]
	}
	for _, o := range outcomes {
		switch before := o.to.current; {
		case len(o.assigned)+len(o.narrowed) == open || before == nil:
			w.become(o.to, w.union(append(o.assigned, o.narrowed...)...), o.assigned == nil)
		case o.assigned != nil:
			w.become(o.to, w.union(append(o.assigned, before)...), false)
		}
	}
	return open == 0
}

// assume narrows the locals that a condition tests with isinstance, given whether the condition holds.
func (w *walker) assume(condition *node, holds bool) {
	switch {
	case condition.Is(syntax.Unary) && condition.Text == "not":
		w.assume(condition.X, !holds)
	case condition.Is(syntax.Binary) && (condition.Text == "and" && holds || condition.Text == "or" && !holds):
		for _, operand := range condition.List {
			w.assume(operand, holds)
		}
	case holds && condition.Is(syntax.Call) && len(condition.List) == 2 && condition.X.Text == "isinstance":
		w.narrow(condition.List[0], condition.List[1])
	}
}

func (w *walker) narrow(subject, class *node) {
	if !subject.Is(syntax.Name) || class.End-class.Start > declare.MaxSignature {
		return
	}
	if b := w.lookup(subject.Text); b != nil && !b.home.static {
		uses := len(w.refs.Uses) // the condition's uses are already recorded, so drop the repeats
		w.become(b, w.instances(class), true)
		w.refs.Uses = w.refs.Uses[:uses]
	}
}

// instances returns the type that a class, or a tuple of them, stands for in isinstance or except.
func (w *walker) instances(class *node) *term.Term {
	if class.Is(syntax.Name) || class.Is(syntax.Attribute) || class.Is(syntax.Binary) {
		return w.typeOf(class)
	}
	if !class.Is(syntax.Tuple) {
		w.expression(class)
		return w.unknown
	}
	var all []*term.Term
	for _, item := range class.List {
		all = append(all, w.instances(item))
	}
	return w.union(all...)
}
