package link

import (
	"go/token"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

func (e *evaluator) selection(t *term.Term, scope *env) operand {
	o := e.eval(t.Kid(0), scope)
	switch {
	case o.pkg != nil:
		return e.exported(o.pkg, t.Name)
	case o.maybeValue:
		return e.outsideMember([]*typ{e.partOf(o.typ)}, t.Name)
	}
	m := e.member(o.typ, t.Name, scope.home)
	m.proven = m.proven && o.doubts == 0
	if o.isType && m.typ.is(ir.Func) && m.typ.kid(0) != nil { // a method expression takes its receiver first
		params := &typ{op: ir.List, kids: slices.Concat([]*typ{o.typ}, m.typ.kid(0).kids)}
		m.typ = &typ{op: ir.Func, n: m.typ.n, kids: []*typ{params, m.typ.kid(1)}}
	}
	return m
}

// key resolves an identifier before a colon in a literal. If the type is unknown, so is the meaning.
func (e *evaluator) key(t *term.Term, scope *env) operand {
	literal := e.typeOf(t.Kid(0), scope)
	core := e.pointee(literal)
	var o operand
	switch {
	case core.is(ir.Struct):
		o = e.member(literal, t.Name, scope.home)
	case core != nil && t.Kid(1) == nil: // a local
		o.proven = true
	case core != nil:
		o = *e.eval(t.Kid(1), scope)
	case e.origin(literal) != nil:
		// The outside type may be a map or an array, whose key is a value of the workspace.
		isValue := func(d target) bool { return d.term.Is(ir.ValueDecl) }
		o.proven = !slices.ContainsFunc(e.eval(t.Kid(1), scope).targets, isValue)
	default:
		o.unknownReceiver = true
	}
	o.proven = o.proven && e.eval(t.Kid(0), scope).doubts == 0
	return o
}

// layer is one source of a value's members: the value's own type, or a type that it embeds.
type layer struct {
	// named is set if the type is a defined one.
	named *typ
	// bodies are its structs or interfaces, one for each build that declares it.
	bodies []*typ
	depth  int
	// varies says that this layer or an earlier one differs between builds.
	// Two members at one depth may then be alternatives, and not an ambiguity.
	varies bool
}

// gaps describes the types whose members a walk of layers could not list.
type gaps struct {
	// outside lists the types from outside the workspace, whose members are not known.
	outside []*typ
	unknown bool
	// restricted says that an interface lists types, so that it is only a constraint.
	restricted bool
}

// layers visits a type and all that it embeds, shallowest first, until visit returns false.
func (e *evaluator) layers(root *typ, visit func(layer) bool) (missing gaps) {
	type queued struct {
		typ   *typ
		depth int
	}
	type definition struct {
		home *home
		name string
	}
	queue := []queued{{typ: root}}
	seen := []definition(nil)
	varies := false
	for i := 0; i < len(queue); i++ {
		t := queue[i].typ
		at := layer{depth: queue[i].depth}
		if t.is(ir.Pointer) {
			t = e.inEachBuild(t, func(t *typ) *typ {
				if t.is(ir.Pointer) {
					return t.kid(0)
				}
				return t
			})
		}
		if t != nil {
			for _, other := range t.others {
				queue = slices.Insert(queue, i+1, queued{typ: other, depth: at.depth})
				varies = true
			}
		}
		if t.is(ir.Param) {
			t = e.constraint(t)
		}
		if !e.budget.Step() || t == nil {
			missing.unknown = true
			continue
		}
		structures := []*typ{t}
		if t.op == ir.Name {
			id := definition{home: t.home, name: t.name}
			if slices.Contains(seen, id) {
				continue
			}
			seen = append(seen, id)
			at.named = t
			structures = nil
			if len(t.declarations) == 0 {
				missing.outside = append(missing.outside, t)
			}
			for _, d := range t.declarations {
				structures = append(structures, e.typeOf(d.term.Kid(0), envOf(t, d.home)))
			}
		}
		for _, structure := range structures {
			body := e.underlying(structure)
			if body.is(ir.Pointer) {
				body = e.underlying(body.kid(0))
			}
			switch {
			case body.is(ir.Struct), body.is(ir.Interface):
				at.bodies = append(at.bodies, body)
			case structure == nil:
				missing.unknown = true
			case body == nil:
				missing.outside = append(missing.outside, structure)
			case t.op == ir.Name && t.home.library:
				missing.outside = append(missing.outside, t)
			default:
				missing.restricted = true
			}
		}
		at.varies = varies
		if !visit(at) {
			break
		}
		varies = varies || len(at.bodies) > 1
		for _, body := range at.bodies {
			for _, field := range body.term.Kids {
				if field.N == 1 {
					queue = append(queue, queued{typ: e.typeOf(field.Kid(0), body.env), depth: at.depth + 1})
				}
			}
		}
	}
	return missing
}

// sees reports whether a member is visible from a file: it is exported, or declared in the same package.
func sees(from, declared *home, name string) bool {
	return token.IsExported(name) || from.scope.Dir == declared.scope.Dir &&
		strings.TrimSuffix(from.scope.Package, ir.Ignored) == strings.TrimSuffix(declared.scope.Package, ir.Ignored)
}

// member looks up a field or a method, as a selector in the file from would.
func (e *evaluator) member(receiver *typ, name string, from *home) (o operand) {
	found, depth := false, 0
	dispatched, declaredHere := false, false
	// builtIn has the types of the standard library on the way. Their fields may have the types of their arguments.
	var builtIn []*typ
	missing := e.layers(receiver, func(at layer) bool {
		if found && at.depth > depth {
			return false
		}
		depth = at.depth
		declaredHere = declaredHere || at.named != nil && !at.named.home.library
		if at.named != nil && at.named.home.library && len(at.named.declarations) > 0 {
			builtIn = append(builtIn, at.named)
		}
		if at.named != nil && sees(from, at.named.home, name) {
			for _, method := range nearest(e.methods(at.named, name), from) {
				if len(o.targets) > 0 {
					e.doubts |= severalBuilds
				}
				o.targets = append(o.targets, method)
				o.typ = e.either(o.typ, e.signature(at.named, method))
				found = true
			}
		}
		for _, body := range at.bodies {
			for _, field := range body.term.Kids {
				if field.Name != name || !sees(from, body.env.home, name) {
					continue
				}
				o.typ = e.either(o.typ, e.typeOf(field.Kid(0), body.env))
				found = true
				if field.N == 1 {
					o.embedded = append(o.embedded, e.embeddedType(field, body.env)...)
				}
				// A call through an interface of the standard library may reach any method of that name.
				dispatched = dispatched || body.op == ir.Interface && body.env.home.library
				if body.term.Name != "" {
					o.targets = append(o.targets, target{home: body.env.home, owner: body.term.Name, name: name})
				} else if body.op == ir.Interface {
					o.unknownReceiver = true // the interface is not an entity, so no edge would lead to its implementations
				}
			}
		}
		return !found || at.varies
	})
	switch {
	case found:
		o.proven = !missing.unknown && !o.unknownReceiver && !dispatched
	case missing.unknown:
		o.unknownReceiver = true
	case len(missing.outside) == 0:
		o.problem = "the type of the receiver has no such field or method"
	default:
		o = e.outsideMember(append(missing.outside, builtIn...), name)
		// If the workspace declares the receiver's type, the member may be one that it had until lately.
		o.proven = o.proven && !declaredHere
	}
	return o
}

// embeddedType returns the declarations of the type that gives an embedded field its name.
func (e *evaluator) embeddedType(field *term.Term, scope *env) []target {
	written := field.Kid(0)
	for written.Is(ir.Pointer) || written.Is(ir.Index) {
		written = written.Kid(0)
	}
	return e.eval(written, scope).targets
}

func (e *evaluator) signature(named *typ, method target) *typ {
	return e.typeOf(method.term.Kid(0), envOf(named, method.home))
}

// methods returns the declarations of one method of a defined type.
func (e *evaluator) methods(named *typ, name string) []target {
	prefix := ir.Methods(named.name)
	id := scopedName{scope: named.home.scope, name: prefix + name}
	found, ok := e.declared[id]
	if ok {
		return found
	}
	for _, owner := range e.spellings(named) {
		for _, h := range e.withMethods(&typ{name: owner, home: named.home}) {
			if t := e.entry(h, ir.Methods(owner)+name); t.Is(ir.FuncDecl) {
				found = append(found, target{home: h, owner: owner, name: name, term: t})
			}
		}
	}
	e.declared[id] = found
	return found
}

// spellings returns the names under which a defined type can be given methods: its own, and those of its aliases.
func (e *evaluator) spellings(named *typ) []string {
	names := []string{named.name}
	for i := 0; i < len(names) && !named.home.library; i++ {
		for _, alias := range e.listed(named.home.scope.Aliases(names[i])) {
			if !slices.Contains(names, alias.name) {
				names = append(names, alias.name)
			}
		}
	}
	return names
}

// withMethods returns the files that declare methods of a defined type, its own first.
func (e *evaluator) withMethods(named *typ) (homes []*home) {
	if named.home.library {
		return []*home{named.home}
	}
	for _, file := range e.declaring(named.home.scope, ir.Methods(named.name)) {
		if h := e.homeOf(file, named.home.scope); h == named.home {
			homes = slices.Insert(homes, 0, h)
		} else {
			homes = append(homes, h)
		}
	}
	return homes
}
