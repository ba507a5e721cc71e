package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// space is one of the three sets of names that a module has.
type space uint8

const (
	types space = iota
	values
	macros
)

func (it *item) isIn(s space) bool {
	switch it.Op {
	case ir.Module, ir.Enum, ir.Trait, ir.Alias:
		return s == types
	case ir.Function, ir.Constant:
		return s == values
	case ir.Struct, ir.Variant:
		hasNamedFields := len(it.Kids) > ir.FirstMember && it.members["0"] == nil
		return s == types || s == values && !hasNamedFields
	}
	return it.Is(ir.Macro) && s == macros
}

// query is a name in a module, as another module sees it. The viewer is nil where a path names it outright.
type query struct {
	in, viewer *item
	name       string
	space      space
}

// search is what one look-up has come across.
type search struct {
	seen map[query]bool
	// isOpen says that a macro may declare the name, and hasOutsideGlob that a glob from outside may bring it in.
	isOpen, hasOutsideGlob bool
}

// named looks at the items and the named uses of a module. Each cfg may have its own.
func (e *evaluator) named(q query, s *search) (o operand, ok bool) {
	var outside *operand
	for _, m := range q.in.members[q.name] {
		switch {
		case q.viewer != nil && !m.Has(ir.Public) && !e.isWithin(q.viewer, q.in):
		case m.Is(ir.Use):
			imported := e.imported(m.Kid(0), q.space)
			o.items = append(o.items, imported.items...)
			s.isOpen = s.isOpen || imported.isUnknown
			if imported.crate != "" && imported.items == nil {
				outside = imported
			}
		case !m.isIn(q.space):
		case !m.Is(ir.Module):
			o.items = append(o.items, m)
		case e.opened(m) != nil:
			o.items = append(o.items, e.opened(m))
		default:
			s.isOpen = true
		}
	}
	if o.items == nil && outside != nil {
		return *outside, true
	}
	o.proven = true
	return o, o.items != nil
}

func (e *evaluator) inModule(q query, s *search) (operand, bool) {
	if o, ok := e.named(q, s); ok {
		return o, true
	}
	return e.inGlobs(q, s)
}

func (e *evaluator) inGlobs(q query, s *search) (o operand, ok bool) {
	s.isOpen = s.isOpen || q.in.Has(ir.Open)
	if q.in.members[""] == nil || s.seen[q] {
		return o, false
	}
	if !e.budget.Enter() {
		s.isOpen = true
		return o, false
	}
	defer e.budget.Leave()
	if s.seen == nil {
		s.seen = map[query]bool{}
	}
	s.seen[q] = true
	var outside *operand
	for _, glob := range e.globsFor(q.in, q.name) {
		if !glob.Is(ir.Use) || e.isUnderWay(glob.Kid(0)) ||
			q.viewer != nil && !glob.Has(ir.Public) && !e.isWithin(q.viewer, q.in) {
			continue
		}
		from := e.eval(glob.Kid(0))
		s.hasOutsideGlob = s.hasOutsideGlob || from.crate != ""
		s.isOpen = s.isOpen || from.crate == "" && from.items == nil
		for _, m := range from.items {
			switch found, ok := e.inModule(query{in: m, viewer: q.in, name: q.name, space: q.space}, s); {
			case ok && found.items == nil:
				outside = &found
			case ok && !slices.Contains(o.items, found.items[0]):
				o.items = append(o.items, found.items...)
			}
		}
	}
	if o.items == nil && outside != nil {
		return *outside, true
	}
	o.proven = true
	return o, o.items != nil
}

// isUnderWay reports whether some start of a path is just being looked up, so that the path cannot help with that.
func (e *evaluator) isUnderWay(path *term.Term) bool {
	for depth := 0; path != nil && depth < deepestType; path, depth = path.Kid(0), depth+1 {
		if e.operands[path] == unknown {
			return true
		}
	}
	return false
}

// imported returns what the path of a use means in one space.
func (e *evaluator) imported(path *term.Term, in space) *operand {
	if !path.Is(ir.Imported) {
		if in != types {
			return unknown
		}
		return e.eval(path)
	}
	key := importKey{path: path, space: in}
	if o := e.imports[key]; o != nil {
		return o
	}
	if !e.budget.Enter() {
		return &operand{isUnknown: true}
	}
	defer e.budget.Leave()
	e.imports[key] = unknown
	var o operand
	if owner := path.Kid(0); owner.Is(ir.Scope) || owner.Is(ir.Block) {
		o = e.first(path, in, true)
	} else {
		o = e.segment(path, in)
	}
	e.imports[key] = &o
	return &o
}

type importKey struct {
	path  *term.Term
	space space
}

// allImported returns what a name in a use means in all spaces together.
func (e *evaluator) allImported(path *term.Term) (all operand) {
	all.isMissing = true
	for _, in := range []space{types, values, macros} {
		o := e.imported(path, in)
		for _, it := range o.items {
			if !slices.Contains(all.items, it) {
				all.items = append(all.items, it)
			}
		}
		if in == types {
			all.crate, all.name = o.crate, o.name
		}
		all.proven = all.proven || o.proven
		all.isMissing = all.isMissing && o.isMissing
	}
	return all
}

// first returns what the first word of a path means. In a use, a crate comes before what a glob brings in.
func (e *evaluator) first(t *term.Term, in space, isInUse bool) operand {
	scope := e.scopeOf(t.Kid(0))
	if scope == nil {
		return operand{isUnknown: true}
	}
	if o, ok := e.keyword(t.Name, e.moduleOf(scope), in); ok {
		return o
	}
	var s search
	for m, depth := scope, 0; m != nil && depth < maxDepth; m, depth = e.around(m), depth+1 {
		q := query{in: m, name: t.Name, space: in}
		if o, ok := e.named(q, &s); ok {
			return o
		}
		if o, ok := e.crate(t, in, isInUse && !m.Is(ir.Block)); ok {
			return o
		}
		if o, ok := e.inGlobs(q, &s); ok {
			return o
		}
		if !m.Is(ir.Block) && in != macros { // a macro is in scope all through the modules below its own
			break
		}
	}
	if o, ok := e.crate(t, in, true); ok {
		return o
	}
	return e.inPrelude(t, scope, in, isInUse, &s)
}

func (e *evaluator) keyword(name string, module *item, in space) (o operand, ok bool) {
	switch {
	case name == "crate":
		module = e.crateOf(module)
	case name == "super" && module != nil:
		module = e.moduleOf(e.around(module))
	case name != "self":
		return o, false
	}
	if module == nil || in != types {
		return operand{isUnknown: true}, true
	}
	return operand{items: []*item{module}, proven: true}, true
}

func (e *evaluator) crate(t *term.Term, in space, isTried bool) (operand, bool) {
	if !isTried || in != types {
		return operand{}, false
	}
	return e.externCrate(t.Name, t.Home)
}

// inPrelude returns what a name means that no scope has. Unless it is found, it is never explained.
func (e *evaluator) inPrelude(t *term.Term, scope *item, in space, isInUse bool, s *search) operand {
	if in == macros {
		return e.macroNamed(t.Name, scope)
	}
	root := e.crateOf(scope)
	// The first edition begins the path of a use at the root, and any edition knows the extern crates of that.
	if first := root.member(
		t.Name,
		ir.Use,
	); root != e.moduleOf(scope) &&
		(isInUse || first != nil && first.Has(ir.Extern)) {
		if o, ok := e.named(query{in: root, name: t.Name, space: in}, s); ok {
			return o
		}
	}
	if prelude := e.library.root.member("prelude", ir.Module); !isInUse && prelude != nil {
		if o, ok := e.named(query{in: prelude, name: t.Name, space: in}, &search{}); ok {
			o.proven = !s.isOpen
			return o
		}
	}
	isCrate := isInUse && in == types && e.manifestOf(t.Home) == nil && t.Name[0] >= 'a'
	if isCrate && !s.isOpen {
		return operand{crate: t.Name}
	}
	return operand{isUnknown: true}
}

// segment returns what a word means after "::".
func (e *evaluator) segment(t *term.Term, in space) operand {
	owner := t.Kid(0)
	if owner.Is(ir.Root) {
		if o, ok := e.externCrate(t.Name, t.Home); ok || e.fileModule(t.Home) == nil {
			return o
		}
		o, _ := e.inModule(query{in: e.crateOf(e.fileModule(t.Home)), name: t.Name, space: in}, &search{})
		return o
	}
	from := e.eval(owner)
	switch {
	case from.items != nil && from.items[0].Is(ir.Module):
		return e.inModules(from.items, t, in)
	case in == macros && from.crate == "":
		return operand{}
	case from.items == nil && from.crate != "" && (from.name == "" || from.name[0] >= 'a' && from.name != "str"):
		return e.outsideNamed(from.crate, t.Name, in)
	}
	return e.associated(owner, t.Name, in)
}

func (e *evaluator) inModules(modules []*item, t *term.Term, in space) (all operand) {
	var s search
	for _, m := range modules {
		o, ok := e.keyword(t.Name, m, in)
		if !ok && m.Is(ir.Module) {
			o, ok = e.inModule(query{in: m, name: t.Name, space: in}, &s)
		}
		if !ok && in == macros && e.around(m) == nil {
			o = e.macroNamed(t.Name, m)
			ok = o.items != nil
		}
		if ok && all.items == nil {
			all = o
		} else if ok {
			all.items = slices.Concat(all.items, o.items)
		}
	}
	if !all.proven && all.crate == "" {
		all.isUnknown = s.isOpen || s.hasOutsideGlob
		all.isMissing = !all.isUnknown
	}
	return all
}

// outsideNamed returns something in a module of a crate from outside, with its sketch if it has one.
func (e *evaluator) outsideNamed(crate, name string, in space) operand {
	o := operand{crate: crate, name: name, proven: true}
	if frameworks.IsSketchedInRust(crate, name) && in != macros {
		sketch, _ := e.named(query{in: e.library.root, name: name, space: in}, &search{})
		if sketch.items != nil && !sketch.items[0].Is(ir.Module) {
			o.items = sketch.items
		}
	}
	return o
}

// associated returns a variant, or a member of an impl or a trait, after a type.
func (e *evaluator) associated(owner *term.Term, name string, in space) operand {
	t := e.typeIn(owner, nil)
	if t == nil {
		return operand{doubt: emit.UnknownReceiver, isUnknown: true}
	}
	if t.item != nil && t.item.Is(ir.Enum) {
		if variant := t.item.member(name, ir.Variant); variant != nil {
			return operand{items: []*item{variant}, owner: t, proven: true}
		}
	}
	var only *item
	if trait := e.typeIn(owner.Kid(1), nil); owner.Is(ir.As) && trait != nil {
		only = trait.item
	}
	if found := e.memberOf(t, wanted{name: name, space: in, trait: only}); found != nil {
		o := operand{items: itemsOf(found), found: found, owner: t, proven: true}
		if impl := found[0].owner; in == types && impl.Is(ir.Impl) { // the name is the trait's, whatever an impl sets it to
			o.items = e.overridden(&term.Term{Name: name, Kids: []*term.Term{traitOfImpl(impl)}}).items
		}
		return o
	}
	if found := e.inBlankets(t, wanted{name: name, space: in}); found != nil {
		return operand{items: itemsOf(found), found: found, owner: t, proven: true}
	}
	if !t.isOutside() || len(e.providers(ir.Requires(name))) > 0 && in == values {
		return operand{doubt: emit.UnknownMember, owner: t, isUnknown: true}
	}
	return operand{crate: "outside", name: name, owner: t, proven: true}
}
