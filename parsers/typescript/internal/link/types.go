package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

type kind uint8

const (
	unknownKind      kind = iota
	opaqueKind            // from outside the workspace
	lazyKind              // term in env, not evaluated yet
	primitiveKind         // term
	variableKind          // term: a type parameter that is being inferred
	instanceKind          // term: the Symbol of a class or interface; items: its type arguments
	valueKind             // term: the Symbol of a class, function, namespace or enum
	objectKind            // term in env
	functionKind          // term in env
	mappedKind            // term in env
	moduleKind            // module
	packageKind           // module: an outside package that has a sketch
	tupleKind             // items
	unionKind             // items; "never" has none
	intersectionKind      // items
	overlayKind           // items, of which the first that has a member decides
	keysKind              // items: the type whose keys these are
	omitKind              // items: a type and keys
	pickKind              // as omitKind
)

// typ is a type. Its parts are evaluated only when asked for, which is what keeps deeply generic code cheap.
type typ struct {
	kind   kind
	term   *term.Term
	env    *env
	items  []*typ
	module *module
	forced outcome // what a lazy type came to
}

// These are shared by all goroutines, and never written to.
var (
	unknown  = &typ{}
	anything = &typ{} // "any", which absorbs the rest of a union; an unknown type does not
	// Three degrees of what comes from outside the workspace. An opaque value may be one of the workspace's own, handed
	// back by a library. An outside value is not, but its members are opaque. A plain value gives only plain values.
	opaque  = &typ{kind: opaqueKind}
	outside = &typ{kind: opaqueKind}
	plain   = &typ{kind: opaqueKind}

	never     = &typ{kind: unionKind}
	boolean   = primitive("boolean")
	text      = primitive("string")
	number    = primitive("number")
	enumValue = primitive("")
)

func unknownOf(t *term.Term) *typ {
	if t.Has(ir.Any) {
		return anything
	}
	return unknown
}

func primitive(name string) *typ {
	return &typ{kind: primitiveKind, term: &term.Term{Op: ir.Primitive, Name: name}}
}

func stringLiteral(value string) *typ {
	t := primitive("string")
	t.term.Flags, t.term.Text = ir.Literal, value
	return t
}

func (t *typ) isLiteral() bool { return t.kind == primitiveKind && t.term.Has(ir.Literal) }
func (t *typ) isVoid() bool    { return t.kind == primitiveKind && t.term.Name == "void" }
func (t *typ) isNever() bool   { return t.kind == unionKind && len(t.items) == 0 }

// vague reports whether nothing can be told about what the type is assignable to.
func (t *typ) vague() bool {
	return t.kind == unknownKind || t.kind == opaqueKind || t.kind == variableKind
}

// alternatives returns the members of a union, or the type alone.
func (t *typ) alternatives() []*typ {
	if t.kind == unionKind {
		return t.items
	}
	return []*typ{t}
}

// env binds type parameters, and "this", for the terms of a generic declaration.
type env struct {
	parent *env
	params []*term.Term
	args   []*typ // nil or missing for a parameter that takes its default
	this   *typ
	// infer fills args when one is first needed.
	infer func() []*typ
	// inferred says that args were not written, so the compiler may have found others.
	inferred bool
	// partial says that inference left out the argument whose expected type is being sought.
	partial bool
}

type closure struct {
	term *term.Term
	env  *env
}

func lazy(t *term.Term, e *env) *typ {
	if t.Op == ir.Unknown {
		return unknownOf(t)
	}
	if t.Op == ir.TypeParam && e != nil && !e.inferred { // reuse the argument, so that it is evaluated once
		if i := slices.Index(e.params, t); i >= 0 && i < len(e.args) && e.args[i] != nil {
			return e.args[i]
		}
	}
	return &typ{kind: lazyKind, term: t, env: e}
}

func lazyAll(terms []*term.Term, e *env) []*typ {
	all := make([]*typ, len(terms))
	for i, t := range terms {
		all[i] = lazy(t, e)
	}
	return all
}

func (l *linker) force(t *typ) *typ {
	if t.kind != lazyKind {
		return t
	}
	if t.forced.typ != nil {
		return l.recall(t.forced)
	}
	outer := l.watch()
	forced := l.eval(t.term, t.env)
	own := l.since(outer)
	if forced != unknown { // it may be unknown only because its evaluation is under way
		t.forced = outcome{typ: forced, doubts: own}
	}
	return forced
}

// typeParameter returns the argument of a type parameter. Within its own declaration it stands for its constraint.
func (l *linker) typeParameter(param *term.Term, e *env) *typ {
	for at := e; at != nil; at = at.parent {
		i := slices.Index(at.params, param)
		if i < 0 {
			continue
		}
		if at.inferred {
			l.doubts |= guessed
		}
		if infer := at.infer; infer != nil {
			at.infer = nil
			at.args = infer()
		}
		if i < len(at.args) && at.args[i] != nil {
			return l.force(at.args[i])
		}
		if at.partial {
			l.doubts |= constrained
		}
		if fallback := param.Kids[1]; fallback.Op != ir.Unknown {
			return l.eval(fallback, at)
		}
		break
	}
	return l.eval(param.Kids[0], e)
}

func builtin(name string, args ...*typ) *typ {
	return &typ{kind: instanceKind, term: extract.Library()[name], items: args}
}

func (t *typ) isBuiltin(name string) bool {
	return t.kind == instanceKind && t.term.Home == "" && t.term.Name == name
}

// argument returns a type argument of an instance.
func (l *linker) argument(t *typ, i int) *typ {
	if i < len(t.items) {
		return l.force(t.items[i])
	}
	for _, declaration := range t.term.Kids {
		if isShape(declaration) && i < len(declaration.Kids[ir.TypeParams].Kids) {
			return l.eval(declaration.Kids[ir.TypeParams].Kids[i], shapeEnv(t, declaration, t))
		}
	}
	return unknown
}

func isShape(declaration *term.Term) bool {
	return declaration.Op == ir.Class || declaration.Op == ir.Interface
}

// shapeEnv is the environment of the members of one declaration of an instance.
func shapeEnv(t *typ, declaration *term.Term, this *typ) *env {
	return &env{parent: t.env, params: declaration.Kids[ir.TypeParams].Kids, args: t.items, this: this}
}

// maxUnion bounds the alternatives that are kept. A wider union is nearly always one of literals.
const maxUnion = 256

// union joins types. Null and undefined are dropped: they have no members to find.
func (l *linker) union(types []*typ) *typ {
	if len(types) == 1 {
		return l.force(types[0])
	}
	var items []*typ
	empty := never
	for _, t := range types {
		for _, item := range l.force(t).alternatives() {
			switch {
			case item == anything:
				return item
			case item.isVoid():
				empty = item
			case len(items) == maxUnion:
				return unknown
			case !slices.Contains(items, item):
				items = append(items, item)
			}
		}
	}
	switch len(items) {
	case 0:
		return empty
	case 1:
		return items[0]
	}
	return &typ{kind: unionKind, items: items}
}

// each applies a function to the alternatives of a type, and joins the results.
func (l *linker) each(t *typ, apply func(*typ) *typ) *typ {
	if t.kind != unionKind {
		return apply(t)
	}
	results := make([]*typ, len(t.items))
	for i, item := range t.items {
		results[i] = apply(item)
	}
	return l.union(results)
}

func (l *linker) intersection(types []*typ) *typ {
	var items []*typ
	for _, t := range types {
		t = l.force(t)
		parts := []*typ{t}
		if t.kind == intersectionKind {
			parts = t.items
		}
		for _, item := range parts {
			switch {
			case item.isVoid():
			case item.isNever() || item.kind == primitiveKind && !slices.ContainsFunc(types, l.hasEntities):
				return item
			case item.kind == objectKind && len(item.term.Kids) == 0 && len(types) > 1:
			case len(items) == maxUnion:
				return unknown
			case !slices.Contains(items, item):
				items = append(items, item)
			}
		}
	}
	switch len(items) {
	case 0:
		return l.force(types[0])
	case 1:
		return items[0]
	}
	return &typ{kind: intersectionKind, items: items}
}

// hasEntities reports whether a type is more than a brand on a primitive: it has members that code may name.
func (l *linker) hasEntities(t *typ) (found bool) {
	t = l.force(t)
	l.ownMembers(t, t, func(kid *term.Term, _ *env) {
		found = found || kid.Text != "" && kid.Name[0] != '_' && kid.Name[0] != '['
	})
	return found
}
