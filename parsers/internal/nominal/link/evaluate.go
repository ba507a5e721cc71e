package link

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Limits on evaluation. Beyond one, a type is unknown.
const (
	maxDepth    = 400
	stepsPerUse = 50_000
)

// operand is what a term means.
type operand struct {
	typ    *typ
	isType bool
	// namespaces are those that it may be, if it is nothing that was found.
	namespaces []string
	// keys are those of its entities. An empty one stands for a declaration that is no entity.
	keys []string
	// methods are the overloads that it names, and receiver the type that a member was looked for in.
	methods  []member
	receiver *typ
	// isOpen says that the receiver has members which are not known, and isStatic that it is a type and no value.
	isOpen, isStatic bool
	// proven says that it means nothing but its keys. doubt says why it may mean any member of its name.
	proven bool
	doubt  emit.Doubt
}

// conclude settles on the overloads with some keys, if those are one entity.
func (o *operand) conclude(keys []string) {
	o.proven = len(keys) == 1
	o.keys, o.doubt = keys, ""
	if !o.proven {
		o.keys, o.doubt = nil, emit.UnknownOverload
	}
}

func typeOperand(c *class) operand {
	return operand{typ: &typ{class: c}, isType: true, keys: c.keys(), proven: true}
}

// An evaluator gives terms their types. Each file has its own, so the order of linking never shows.
type evaluator struct {
	*Language
	host    parsers.Host
	library *Library
	// file is the one that is linked, and scopes are its namespaces.
	file   string
	scopes []*term.Term
	budget emit.Budget

	operands    map[*term.Term]*operand
	invocations map[*term.Term]*invocation
	// classes is by the Class of a first part, and by Scope.
	classes    map[*term.Term]*class
	standards  map[string]*class
	outsiders  map[string]*typ
	provided   map[string][]string
	files      map[string]map[string][]*declaration
	projects   map[string]*project.Manifest
	usings     map[*term.Term]*usings
	globals    map[string][]*term.Term
	extended   map[extension][]member
	reach      *reach
	foundTypes map[sought]*operand
	namesakes  map[string]bool
}

func newEvaluator(language *Language, host parsers.Host, file string) *evaluator {
	return &evaluator{
		Language: language, host: host, library: language.Library(), file: file,
		budget:      emit.Budget{MaxDepth: maxDepth, Steps: stepsPerUse},
		foundTypes:  map[sought]*operand{},
		namesakes:   map[string]bool{},
		operands:    map[*term.Term]*operand{},
		invocations: map[*term.Term]*invocation{},
		classes:     map[*term.Term]*class{},
		standards:   map[string]*class{},
		outsiders:   map[string]*typ{},
		provided:    map[string][]string{},
		files:       map[string]map[string][]*declaration{},
		projects:    map[string]*project.Manifest{},
		usings:      map[*term.Term]*usings{},
		globals:     map[string][]*term.Term{},
		extended:    map[extension][]member{},
	}
}

var unknown = &operand{}

func (e *evaluator) typeOf(t *term.Term) *typ { return e.eval(t).typ }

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
		o = operand{}
	}
	e.operands[t] = &o
	return &o
}

func (e *evaluator) compute(t *term.Term) operand {
	switch t.Op {
	case ir.TypeName, ir.ValueName, ir.MethodName:
		return e.name(t, role(t.Op-ir.TypeName))
	case ir.TypeSelect, ir.ValueSelect, ir.MethodSelect:
		return e.selection(t, role(t.Op-ir.TypeSelect))
	case ir.Imported:
		return e.allNamed(e.typeOf(t.Kid(0)), t.Name)
	case ir.Captured:
		return e.captured(t)
	case ir.TypeOrValue:
		if o := e.eval(t.Kid(0)); o.proven {
			return *o
		}
		return *e.eval(t.Kid(1))
	case ir.Label:
		return e.label(t)
	case ir.Root:
		return operand{namespaces: []string{""}, typ: opaque}
	case ir.Call, ir.New:
		return e.result(t)
	case ir.Override:
		return e.overridden(t)
	case ir.Method: // a local function
		return operand{methods: []member{{Term: t, part: &declaration{}, owner: opaque}}, proven: true}
	case ir.Standard, ir.Applied, ir.Variable, ir.Tuple, ir.Nullable, ir.Scope:
		return operand{typ: e.written(t), isType: true}
	}
	return operand{typ: e.value(t)}
}

func (e *evaluator) typesOf(terms []*term.Term) []*typ {
	types := make([]*typ, len(terms))
	for i, t := range terms {
		types[i] = e.typeOf(t)
	}
	return types
}

func (e *evaluator) written(t *term.Term) *typ {
	switch t.Op {
	case ir.Standard:
		if c := e.standard(t.Name); c != nil {
			return &typ{class: c}
		}
		return e.outside(t.Name)
	case ir.Variable:
		return &typ{variable: t}
	case ir.Tuple:
		return &typ{arguments: e.typesOf(t.Kids), names: strings.Split(t.Text, ",")}
	case ir.Scope:
		if c := e.enclosing(t); c != nil {
			return c.self
		}
		return nil
	}
	first := e.typeOf(t.Kid(0))
	switch {
	case first == nil || first.class == nil:
		return first
	case t.Is(ir.Applied):
		return &typ{class: first.class, arguments: e.typesOf(t.Kids[1:])}
	case first.class.flags&ir.ByValue != 0 && !first.is("Nullable`1") && e.standard("Nullable`1") != nil:
		return &typ{class: e.standard("Nullable`1"), arguments: []*typ{first}}
	}
	return first
}

func (e *evaluator) value(t *term.Term) *typ {
	switch t.Op {
	case ir.Null:
		return null
	case ir.Argument:
		return e.expected(t.Kid(0), t.N)
	case ir.Super:
		return e.super(e.typeOf(t.Kid(0)))
	case ir.Lambda:
		return nil
	}
	first := e.typeOf(t.Kid(0))
	switch t.Op {
	case ir.Of:
		return first
	case ir.Present:
		return present(first)
	case ir.Either:
		return e.common(first, e.typeOf(t.Kid(1)))
	case ir.Operation:
		return e.operation(present(first), present(e.typeOf(t.Kid(1))))
	case ir.Parameter, ir.Result:
		return e.ofFunction(first, t)
	case ir.Element:
		return e.element(first)
	case ir.Part:
		return e.part(present(first), t.N)
	case ir.Await:
		if first != nil && first.class != nil && first.class.isOutside() && len(first.arguments) == 1 {
			return first.arguments[0]
		}
		return e.partOf(first)
	}
	return nil
}

func present(t *typ) *typ {
	if t.is("Nullable`1") {
		return t.argument(0)
	}
	return t
}

func (e *evaluator) super(own *typ) *typ {
	if own == nil || own.class == nil {
		return nil
	}
	l := e.lineageOf(own.class)
	switch {
	case len(l.types) > 1 && l.types[1].class.flags&ir.Interface == 0:
		return l.types[1]
	case l.isBlind || e.standard("Object") == nil:
		return nil
	}
	return e.standard("Object").self
}

func (e *evaluator) operation(a, b *typ) *typ {
	switch {
	case a.is("String"):
		return a
	case b.is("String"):
		return b
	case a != nil && b != nil && a.class == b.class && a.class != nil && len(a.class.parts) == 0:
		return opaque // two dates give a span of time
	case a != nil && b != nil && a.class == b.class && a.class != nil && !a.class.isOutside() && a.class.flags&ir.Enum == 0:
		return nil
	}
	return e.common(a, b)
}

func (e *evaluator) ofFunction(function *typ, t *term.Term) *typ {
	m, ok := e.functionOf(function)
	switch {
	case !ok:
		return e.partOf(function)
	case t.Is(ir.Result):
		return e.typeIn(m, m.Kid(0))
	}
	return e.typeIn(m, m.Kid(ir.FirstParameter+t.N))
}

func (e *evaluator) element(sequence *typ) *typ {
	if sequence == nil {
		return nil
	}
	if own := e.find(sequence, "GetEnumerator", asMethod, false).members; own != nil && own[0].part.file != "" {
		return e.memberOf(e.typeIn(own[0], own[0].Kid(0)), "Current", asValue).typ
	}
	for _, name := range e.Sequences {
		if up, _ := e.ancestor(sequence, e.standard(name)); up != nil {
			return up.argument(0)
		}
	}
	return e.partOf(sequence)
}

func (e *evaluator) part(whole *typ, n int) *typ {
	if whole == nil || whole.class == nil || whole.is("KeyValuePair`2") {
		return whole.argument(n)
	}
	for _, part := range whole.class.parts {
		for _, m := range part.Kids[ir.FirstMember:] {
			if m.Is(ir.Field) && m.Has(ir.Component) {
				n--
				if n < 0 {
					return e.within(e.typeOf(m.Kid(0)), whole)
				}
			}
		}
	}
	return e.partOf(whole)
}
