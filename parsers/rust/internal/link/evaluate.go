package link

import (
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// Limits on evaluation. Beyond one, a type is unknown.
const (
	maxDepth    = 400
	stepsPerUse = 100_000
)

// operand is what a term means.
type operand struct {
	// items are the declarations that it names, and typ is the type of its value.
	items []*item
	typ   *typ
	// owner is the type that it is a member of, and found has the items as members of that.
	owner *typ
	found []member
	// crate is the one from outside that it is in, and name its last name there.
	crate, name string
	// closure is the one that a local holds.
	closure *term.Term
	// proven says that it means nothing but its items. doubt says why it may mean any member of its name.
	proven bool
	doubt  emit.Doubt
	// isUnknown says that a path may lead to something that is not seen, and isMissing that it surely leads nowhere.
	isUnknown, isMissing bool
}

// An evaluator gives terms their types. Each file has its own, so the order of linking never shows.
type evaluator struct {
	*Language
	host    parsers.Host
	library *Library
	file    string
	budget  emit.Budget

	operands    map[*term.Term]*operand
	imports     map[importKey]*operand
	invocations map[*term.Term]*invocation
	bounds      map[*term.Term][]*typ
	provided    map[string][]string
	files       map[string]*item
	scopes      map[*term.Term]*item
	parents     map[*item]*item
	manifests   map[string]*project.Manifest
	impls       map[string][]*item
	implsByType map[implKey][]*item
}

func newEvaluator(language *Language, host parsers.Host, file string) *evaluator {
	return &evaluator{
		Language: language, host: host, library: language.Library(), file: file,
		budget:      emit.Budget{MaxDepth: maxDepth, Steps: stepsPerUse},
		operands:    map[*term.Term]*operand{},
		imports:     map[importKey]*operand{},
		invocations: map[*term.Term]*invocation{},
		bounds:      map[*term.Term][]*typ{},
		provided:    map[string][]string{},
		files:       map[string]*item{},
		scopes:      map[*term.Term]*item{},
		parents:     map[*item]*item{},
		manifests:   map[string]*project.Manifest{},
		impls:       map[string][]*item{},
		implsByType: map[implKey][]*item{},
	}
}

var unknown = &operand{}

func (e *evaluator) eval(t *term.Term) *operand {
	if t == nil {
		return unknown
	}
	if o := e.operands[t]; o != nil {
		return o
	}
	if !e.budget.Enter() {
		return unknown
	}
	e.operands[t] = unknown // what depends on itself is unknown
	o := e.compute(t)
	e.budget.Leave()
	if e.budget.Exhausted() {
		o = operand{isUnknown: true}
	}
	e.operands[t] = &o
	return &o
}

func (e *evaluator) compute(t *term.Term) operand {
	switch t.Op {
	case ir.TypeName, ir.ValueName, ir.MacroName:
		return e.valued(e.first(t, space(t.Op-ir.TypeName), t.Text != ""))
	case ir.TypeSegment, ir.ValueSegment, ir.MacroSegment:
		return e.valued(e.segment(t, space(t.Op-ir.TypeSegment)))
	case ir.Imported:
		return e.allImported(t)
	case ir.Applied:
		o := *e.eval(t.Kids[0])
		o.typ = e.typeIn(t, nil)
		return o
	case ir.Standard, ir.Variable, ir.Tuple, ir.Bounded, ir.As:
		return operand{typ: e.typeIn(t, nil)}
	case ir.Call, ir.MethodCall:
		return e.result(t)
	case ir.Select:
		return e.field(e.eval(t.Kid(0)).typ, t.Name)
	case ir.Payload:
		return e.payload(t)
	case ir.Closure:
		return operand{closure: t}
	case ir.Of:
		return operand{typ: e.valueOf(t.Kid(0)), closure: e.eval(t.Kid(0)).closure}
	case ir.Override:
		return e.overridden(t)
	}
	return operand{typ: e.value(t)}
}

// valueOf returns the type of a value, or a type itself.
func (e *evaluator) valueOf(t *term.Term) *typ {
	if t.Is(ir.TypeName) || t.Is(ir.TypeSegment) {
		return e.typeIn(t, nil)
	}
	return e.eval(t).typ
}

// valued adds to what a path means the type that it has as a value.
func (e *evaluator) valued(o operand) operand {
	if o.items == nil {
		return o
	}
	switch it := o.items[0]; it.Op {
	case ir.Constant:
		in := &env{}
		if o.found != nil {
			in = o.found[0].env
		}
		o.typ = e.typeIn(it.Kid(0), in)
	case ir.Struct, ir.Variant:
		o.typ = filled(e.madeBy(it), o.owner, 0)
	}
	return o
}

func (e *evaluator) value(t *term.Term) *typ {
	switch t.Op {
	case ir.Never:
		return &typ{form: diverges}
	case ir.Argument:
		return e.expected(t.Kid(0), t.N)
	case ir.Parameter, ir.Element, ir.Index, ir.Try, ir.Await, ir.Either, ir.Filled, ir.Operation:
	default:
		return nil
	}
	first := e.valueOf(t.Kid(0))
	switch t.Op {
	case ir.Parameter:
		return e.parameterOf(first, t.N)
	case ir.Element:
		return e.inner(first, "Item")
	case ir.Index:
		return e.indexed(first, e.eval(t.Kid(1)).typ)
	case ir.Try:
		return e.unwrapped(first)
	case ir.Await:
		if output := e.inner(first, "Output"); output != nil || !first.is("Locked") {
			return output
		}
		return first
	case ir.Operation:
		return e.operation(first, e.eval(t.Kid(1)).typ)
	}
	if t.Is(ir.Either) && isWhole(first, 0) && first.form != diverges {
		return first
	}
	return filled(first, e.eval(t.Kid(1)).typ, 0)
}

// indexed returns what brackets give. For an index of its own type, the workspace may say that itself.
func (e *evaluator) indexed(whole, index *typ) *typ {
	if index.is("Range") && whole.isOutside() {
		return whole
	}
	if index != nil && index.item.isOurs() && !whole.is("HashMap") {
		if output := e.inner(whole, "Output"); output != nil {
			return output
		}
	}
	return e.inner(whole, "Indexed", "Output")
}

// inner returns the first associated type with one of some names that a type has, or what it derefs to.
func (e *evaluator) inner(t *typ, names ...string) (found *typ) {
	e.through(t, func(t *typ) bool {
		for _, name := range names {
			if found == nil && (t.item == nil || e.memberOf(t, wanted{name: name, space: types}) != nil) {
				found = e.associatedType(t, name)
			}
		}
		return found != nil
	})
	return found
}

func (e *evaluator) unwrapped(t *typ) *typ {
	switch {
	case t.is("Result") || t.is("Option"):
		return t.argument(0)
	case t.is("Locked"):
		return t
	}
	return e.partOf(t)
}

func (e *evaluator) operation(a, b *typ) *typ {
	switch {
	case a == nil || !a.isOutside():
		if a != nil && a.item.isOurs() && e.memberOf(a, wanted{name: "Output", space: types}) != nil {
			return e.associatedType(a, "Output")
		}
		return nil
	case b != nil && !b.isOutside():
		return nil
	case a.item == nil && a.name != "" && a.name[0] < 'a': // two instants give a duration
		return e.partOf(a)
	}
	return a
}

// overridden returns the member of a trait that one of an impl stands for.
func (e *evaluator) overridden(t *term.Term) (o operand) {
	for _, trait := range e.eval(headOf(t.Kid(0))).items {
		if m := trait.member(t.Name, ir.Function, ir.Constant, ir.Alias); m.isOurs() {
			o.items = append(o.items, m)
		}
	}
	return o
}
