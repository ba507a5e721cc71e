package link

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// member is one of an impl or a trait, with the types of the generic parameters of that.
type member struct {
	*item
	env *env
}

func itemsOf(members []member) []*item {
	items := make([]*item, len(members))
	for i, m := range members {
		items[i] = m.item
	}
	return items
}

// wanted describes a member that is looked for.
type wanted struct {
	name  string
	space space
	// needsSelf says that it is called as a method, and trait is the only one that counts, if any.
	needsSelf bool
	trait     *item
}

func (w wanted) in(owner *item) *item {
	for _, m := range owner.members[w.name] {
		if m.isIn(w.space) && (!w.needsSelf || m.Has(ir.Method)) {
			return m
		}
	}
	return nil
}

// implsNamed returns those of the workspace and of the library that are written for a type with a name.
func (e *evaluator) implsNamed(name string) []*item {
	all, ok := e.impls[name]
	if !ok {
		for _, file := range e.providers(ir.Implements(name)) {
			if m := e.fileModule(file); m != nil {
				all = append(all, m.impls[name]...)
			}
		}
		all = append(all, e.library.root.impls[name]...)
		e.impls[name] = all
	}
	return all
}

// implsOf returns those for the struct or the enum of a type, whatever its arguments.
func (e *evaluator) implsOf(t *typ) []*item {
	key := implKey{item: t.item, name: t.name, crate: t.crate}
	all, ok := e.implsByType[key]
	if ok {
		return all
	}
	e.implsByType[key] = nil
	var candidates []*item
	for _, name := range e.namesOf(t) {
		candidates = append(candidates, e.implsNamed(name)...)
	}
	if t.item != nil && t.item.top().Is(ir.Block) {
		candidates = t.item.top().impls[t.name]
	}
	for _, impl := range candidates {
		self := e.typeIn(impl.Kid(0), &env{})
		if self != nil && self.form == bounded {
			self = self.argument(0)
		}
		if self != nil && self.isSame(t) && (t.item.isOurs() || e.isInReach(impl)) {
			all = append(all, impl)
		}
	}
	e.implsByType[key] = all
	return all
}

// namesOf returns that of a type and, if it is of the workspace, its aliases.
func (e *evaluator) namesOf(t *typ) []string {
	names := []string{t.name}
	if !t.item.isOurs() {
		return names
	}
	for _, file := range e.providers(ir.Renames(t.name)) {
		if m := e.fileModule(file); m != nil {
			names = append(names, m.aliases[t.name]...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type implKey struct {
	item        *item
	name, crate string
}

// isInReach reports whether an impl is in the package of the linked file, or in one that it depends on.
func (e *evaluator) isInReach(impl *item) bool {
	if !impl.isOurs() {
		return true
	}
	own, other := e.manifestOf(e.file), e.manifestOf(impl.Home)
	return own == nil || other == nil || own.Dir == other.Dir || e.Projects.Reaches(e.host, own, other.Dir)
}

// applied returns the types of the parameters of an impl for a type. ok is false if its arguments rule that out.
func (e *evaluator) applied(impl *item, t *typ) (in *env, ok bool) {
	in = newEnv(impl, nil)
	in.self = t
	if in.variables == nil && len(t.arguments) == 0 {
		return in, true
	}
	self := e.typeIn(impl.Kid(0), in.withGaps())
	e.unify(in, self, t, 0)
	return in, !differ(self, t, 0)
}

// differ reports whether the type of an impl is known not to be a given one.
func differ(written, given *typ, depth int) bool {
	if written == nil || given == nil || given == opaque || written.form > tuple || given.form > variable ||
		depth > deepestType {
		return false
	}
	for i, argument := range written.arguments {
		if differ(argument, given.argument(i), depth+1) {
			return true
		}
	}
	return !written.isSame(given) && !given.is("number")
}

func traitOfImpl(impl *item) *term.Term { return impl.Kid(ir.FirstMember) }

// memberOf looks in the impls of a type or, if it is known by its traits, in those.
// Several are returned where each cfg or each argument of a trait has its own.
func (e *evaluator) memberOf(t *typ, w wanted) (found []member) {
	if t == nil || t == opaque || !e.budget.Enter() {
		return nil
	}
	defer e.budget.Leave()
	switch {
	case t.isTrait():
		found = e.inTrait(t, nil, w, 0)
	case t.form == variable || t.form == bounded:
		for _, trait := range e.boundsOf(t) {
			found = e.inTrait(trait, t, w, 0)
			if found != nil {
				return found
			}
			if trait != nil && t.form == bounded && trait.item.isOurs() { // as with impl dyn Trait
				found = e.inImpls(trait, w, false)
				if found != nil {
					return found
				}
			}
		}
	case t.form == nominal || t.form == tuple:
		if w.trait == nil {
			found = e.inImpls(t, w, false)
		}
		if found == nil {
			found = e.inImpls(t, w, true)
		}
	}
	return found
}

func (e *evaluator) boundsOf(t *typ) []*typ {
	if t.form == bounded {
		return t.arguments
	}
	if e.bounds[t.variable] == nil {
		e.bounds[t.variable] = []*typ{}
		e.bounds[t.variable] = e.typesIn(t.variable.Kids, nil)
	}
	return e.bounds[t.variable]
}

func (e *evaluator) inImpls(t *typ, w wanted, ofTraits bool) (found []member) {
	var provided []member
	for _, impl := range e.implsOf(t) {
		m := w.in(impl)
		if (traitOfImpl(impl) != nil) != ofTraits || m == nil && (!ofTraits || provided != nil) {
			continue
		}
		in, ok := e.applied(impl, t)
		if !ok {
			continue
		}
		trait := e.typeIn(traitOfImpl(impl), in)
		switch {
		case w.trait != nil && (trait == nil || trait.item != w.trait):
		case m != nil && (found == nil || m.isOurs() == found[0].isOurs()):
			found = append(found, member{item: m, env: in})
		case m == nil && trait.isTrait() && w.in(trait.item) != nil:
			provided = e.inTrait(trait, t, w, 0)
		}
	}
	if found == nil {
		return provided
	}
	return found
}

// inTrait looks in a trait and in those that it requires. self is the type that has it.
func (e *evaluator) inTrait(trait, self *typ, w wanted, depth int) []member {
	if !trait.isTrait() || depth > deepestType || !e.budget.Step() {
		return nil
	}
	in := newEnv(trait.item, trait.arguments)
	in.self = self
	if m := w.in(trait.item); m != nil && (w.trait == nil || w.trait == trait.item) {
		return []member{{item: m, env: in}}
	}
	for _, base := range e.basesOf(trait.item, in) {
		if found := e.inTrait(base, self, w, depth+1); found != nil {
			return found
		}
	}
	return nil
}

func (e *evaluator) basesOf(trait *item, in *env) []*typ {
	if bases := trait.Kid(0); bases != nil {
		return e.typesIn(bases.Kids, in)
	}
	return nil
}

// implements reports whether a type is known to have a trait.
func (e *evaluator) implements(t, trait *typ, depth int) bool {
	if t == nil || trait == nil || depth > deepestType || !e.budget.Step() {
		return false
	}
	var own []*typ
	switch {
	case trait.is("Sized") || t.isSame(trait):
		return true
	case t.isTrait():
		own = e.basesOf(t.item, &env{})
	case t.form == variable || t.form == bounded:
		own = e.boundsOf(t)
	default:
		for _, impl := range e.implsOf(t) {
			own = append(own, e.typeIn(traitOfImpl(impl), &env{}))
		}
	}
	return slices.ContainsFunc(own, func(o *typ) bool {
		return o != nil && (o.isSame(trait) || o.isTrait() && e.implements(o, trait, depth+1))
	})
}

// inBlankets looks in the impls that are for any type with some traits, if the type is known to have those.
func (e *evaluator) inBlankets(t *typ, w wanted) []member {
	if len(e.providers(ir.Requires(w.name))) == 0 {
		return e.inBlanketsOf(e.library.root.impls[ir.AnyType], t, w)
	}
	return e.inBlanketsOf(e.implsNamed(ir.AnyType), t, w)
}

func (e *evaluator) inBlanketsOf(impls []*item, t *typ, w wanted) []member {
	for _, impl := range impls {
		trait := e.typeIn(traitOfImpl(impl), &env{})
		m := w.in(impl)
		if m == nil && (!trait.isTrait() || w.in(trait.item) == nil) || !impl.Kid(0).Is(ir.Variable) || !e.isInReach(impl) {
			continue
		}
		lacks := func(bound *term.Term) bool { return !e.implements(t, e.typeIn(bound, &env{}), 0) }
		if slices.ContainsFunc(impl.Kid(0).Kids, lacks) {
			continue
		}
		in, _ := e.applied(impl, t)
		if m != nil {
			return []member{{item: m, env: in}}
		}
		return e.inTrait(e.typeIn(traitOfImpl(impl), in), t, w, 0)
	}
	return nil
}

// associatedType returns the one with a name that a type has through any of its traits.
func (e *evaluator) associatedType(t *typ, name string) *typ {
	if t == nil || t == opaque {
		return t
	}
	if t.form == variable || t.form == bounded {
		if bound, ok := e.bindingIn(e.boundsOf(t), t, name, 0); ok {
			return bound
		}
	}
	found := e.memberOf(t, wanted{name: name, space: types})
	switch {
	case found == nil:
		return e.partOf(t)
	case found[0].owner.Is(ir.Trait) && !found[0].isOurs():
		return nil
	}
	return e.typeIn(found[0].Kid(0), found[0].env)
}

func (e *evaluator) bindingIn(traits []*typ, self *typ, name string, depth int) (*typ, bool) {
	for _, trait := range traits {
		if trait == nil || depth > deepestType || !e.budget.Step() {
			continue
		}
		if bound, ok := trait.bindings[name]; ok {
			return bound, true
		}
		if trait.isTrait() {
			in := newEnv(trait.item, trait.arguments)
			in.self = self
			if bound, ok := e.bindingIn(e.basesOf(trait.item, in), self, name, depth+1); ok {
				return bound, true
			}
		}
	}
	return nil, false
}
