package link

import (
	"path"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Limits on evaluation. Beyond one, a type is unknown.
const (
	maxDepth    = 200
	stepsPerUse = 20_000
)

// An evaluator gives terms their types. Each file and each memoised step has its own evaluator and budget,
// so the result does not depend on the order in which files are linked.
type evaluator struct {
	host parsers.Host
	// testDir is the folder whose test files can be seen, if any.
	testDir string

	homes    map[scopedName]*home
	declared map[scopedName][]target
	operands map[closure]*operand
	budget   emit.Budget
	// doubts gathers those of the term that is being evaluated.
	doubts doubts
}

// newEvaluator returns an evaluator that sees the workspace as a file does.
func newEvaluator(host parsers.Host, viewer string) *evaluator {
	e := &evaluator{
		host: host, homes: map[scopedName]*home{}, declared: map[scopedName][]target{}, operands: map[closure]*operand{},
		budget: emit.Budget{MaxDepth: maxDepth, Steps: stepsPerUse},
	}
	if ir.IsTest(viewer) {
		e.testDir = path.Dir(viewer)
	}
	return e
}

func (e *evaluator) typeOf(t *term.Term, scope *env) *typ {
	if o := e.eval(t, scope); o.isType {
		return o.typ
	}
	return nil
}

func (e *evaluator) valueOf(t *term.Term, scope *env) *typ {
	if o := e.eval(t, scope); !o.isType {
		return o.typ
	}
	return nil
}

func (e *evaluator) eval(t *term.Term, scope *env) *operand {
	if t == nil {
		return nothing
	}
	if t.Op == ir.Name {
		scope = &scope.home.env
	}
	id := closure{term: t, env: scope}
	if o := e.operands[id]; o != nil {
		e.doubts |= o.doubts
		return o
	}
	if !e.budget.Enter() {
		e.doubts |= cutShort
		return &operand{unknownReceiver: t.Op == ir.Select}
	}
	outer := e.doubts
	e.doubts = 0
	e.operands[id] = nothing // what depends on itself is unknown
	o := e.compute(t, scope)
	o.doubts = e.doubts
	e.doubts |= outer
	e.budget.Leave()
	e.operands[id] = &o
	return &o
}

func (e *evaluator) compute(t *term.Term, scope *env) operand {
	switch t.Op {
	case ir.Name:
		return e.name(t, scope.home)
	case ir.Select:
		return e.selection(t, scope)
	case ir.Key:
		return e.key(t, scope)
	case ir.Call:
		return operand{typ: e.call(t, scope)}
	case ir.Index:
		return e.index(t, scope)
	case ir.Pointer:
		o := e.eval(t.Kid(0), scope)
		if o.isType {
			return operand{typ: &typ{op: ir.Pointer, kids: []*typ{o.typ}}, isType: true, maybeValue: o.maybeValue}
		}
		if o.typ == nil { // an unknown type or an unknown value
			return operand{}
		}
		if pointer := e.core(o.typ); pointer != nil {
			return operand{typ: pointer.kid(0)}
		}
		return operand{typ: e.partOf(o.typ)}
	case ir.Param,
		ir.Slice,
		ir.Map,
		ir.Chan,
		ir.Func,
		ir.List,
		ir.Union,
		ir.Struct,
		ir.Interface,
		ir.Underlying,
		ir.Element:
		return operand{typ: e.construct(t, scope), isType: true}
	}
	return operand{typ: e.value(t, scope)}
}

func (e *evaluator) construct(t *term.Term, scope *env) *typ {
	switch t.Op {
	case ir.Param:
		if scope.args != nil {
			return (&typ{kids: scope.args}).kid(t.N)
		}
		return &typ{op: ir.Param, n: t.N, closure: closure{term: t, env: scope}}
	case ir.Struct, ir.Interface:
		return &typ{op: t.Op, closure: closure{term: t, env: scope}}
	case ir.Underlying:
		return e.underlying(e.typeOf(t.Kid(0), scope))
	case ir.Element:
		outer := e.pointee(e.typeOf(t.Kid(0), scope))
		if outer.is(ir.Map) {
			return outer.kid(t.N)
		}
		if outer == nil {
			return e.partOf(e.typeOf(t.Kid(0), scope))
		}
		return outer.kid(0)
	}
	made := &typ{op: t.Op, n: t.N, name: t.Name, kids: make([]*typ, len(t.Kids))}
	for i, kid := range t.Kids {
		made.kids[i] = e.typeOf(kid, scope)
	}
	return made
}

var integer = &typ{op: ir.Literal, name: "int"}

func (e *evaluator) value(t *term.Term, scope *env) *typ {
	switch t.Op {
	case ir.Literal:
		return &typ{op: ir.Literal, name: t.Name, untyped: true}
	case ir.Of:
		return e.typeOf(t.Kid(0), scope)
	}
	first := e.valueOf(t.Kid(0), scope)
	switch t.Op {
	case ir.Address:
		return &typ{op: ir.Pointer, kids: []*typ{first}}
	case ir.Sliced:
		if array := e.pointee(first); array.is(ir.Slice) && array.name != "" {
			return &typ{op: ir.Slice, kids: array.kids}
		}
		return first
	case ir.Result:
		if first.is(ir.List) {
			return e.inEachBuild(first, func(results *typ) *typ { return results.kid(t.N) })
		} else if t.N == 0 || isOpaque(first) {
			return first
		}
	case ir.Range:
		return e.ranged(first, t.N)
	case ir.Arithmetic:
		if first != nil && !first.untyped {
			return first
		}
		if second := e.valueOf(t.Kid(1), scope); first != nil || second != nil && !second.untyped {
			return second
		}
	}
	return nil
}

// ranged returns the type of a variable of a range clause.
func (e *evaluator) ranged(over *typ, n int) *typ {
	switch t := e.pointee(over); {
	case t.is(ir.Map), t.is(ir.Chan):
		return t.kid(n)
	case t.is(ir.Func):
		return e.core(t.kid(0).kid(0)).kid(0).kid(n)
	case t.is(ir.Slice) && n == 1:
		return t.kid(0)
	case t.is(ir.Slice), t.is(ir.Literal) && t.name == "string":
		return integer
	case t.is(ir.Literal):
		return over
	case t == nil:
		return e.partOf(over)
	}
	return nil
}

func (e *evaluator) index(t *term.Term, scope *env) operand {
	o := e.eval(t.Kid(0), scope)
	if !o.isType && o.generic == nil {
		switch collection := e.pointee(o.typ); {
		case collection.is(ir.Map):
			return operand{typ: collection.kid(1)}
		case collection.is(ir.Slice):
			return operand{typ: collection.kid(0)}
		case collection == nil:
			return operand{typ: e.partOf(o.typ)}
		}
		return operand{}
	}
	args := make([]*typ, len(t.Kids)-1)
	for i, kid := range t.Kids[1:] {
		args[i] = e.typeOf(kid, scope)
	}
	if g := o.generic; g != nil {
		instance := operand{typ: e.typeOf(g.term.Kid(0), &env{home: g.home, args: args}), isType: o.isType}
		if !o.isType {
			instance.generic, instance.given = g, args
		}
		return instance
	}
	if !o.typ.is(ir.Name) {
		return operand{}
	}
	instance := *o.typ
	instance.kids = args
	return operand{typ: &instance, isType: true, maybeValue: o.maybeValue}
}
