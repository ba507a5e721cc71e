package link

import (
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// globalsOf returns the usings that the project of a file has for all its files.
func (e *evaluator) globalsOf(file string) []*term.Term {
	holder := e.holder(file)
	all, ok := e.globals[holder]
	if ok {
		return all
	}
	all = parsers.Memo(e.host, e.Dialect.Globals()+"\x00"+holder, func() (all []*term.Term) {
		apart := newEvaluator(e.Language, e.host, "") // what e has cached would not count as asked
		for _, provider := range e.host.Providers(e.Dialect.Globals()) {
			if (holder == "" || holder == "." || len(provider) > len(holder) && provider[:len(holder)] == holder) &&
				apart.holder(provider) == holder {
				all = append(all, kidsOf(ir.Grammar.Entry(e.host.Entry(provider, e.Dialect.Globals()), provider))...)
			}
		}
		return all
	})
	all = slices.Concat(all, e.Globals(e.host, file))
	e.globals[holder] = all
	return all
}

// reach holds where the linked file finds extension methods. It does not tell its namespaces apart.
type reach struct {
	namespaces map[string]bool
	classes    map[*term.Term]bool
}

func (e *evaluator) reachOf(scopes []*term.Term) *reach {
	r := &reach{namespaces: map[string]bool{}, classes: map[*term.Term]bool{}}
	for _, scope := range scopes {
		r.namespaces[scope.Name] = true
		for _, using := range e.usingsOf(scope).whole {
			from := e.eval(using.Kid(0))
			for _, namespace := range from.namespaces {
				r.namespaces[namespace] = true
			}
			if from.typ != nil && from.typ.class != nil {
				for _, part := range from.typ.class.parts {
					r.classes[part.Term] = true
				}
			}
		}
	}
	return r
}

func extensionsOf(d *declaration, name string) (all []member) {
	for _, m := range d.members[name] {
		if m.Is(ir.Method) && m.Has(ir.Extension) {
			all = append(all, member{Term: m, part: d, owner: opaque})
		}
	}
	return all
}

func (e *evaluator) extensionsIn(file, name string) (all []member) {
	declared := e.declaredIn(file)
	for _, full := range slices.Sorted(maps.Keys(declared)) {
		for _, d := range declared[full] {
			all = append(all, extensionsOf(d, name)...)
		}
	}
	return all
}

// extension is the name of a method, with the class of a receiver.
type extension struct {
	name     string
	receiver *class
}

// extensions returns the methods of a name that the file may call on a value. Those of the workspace come first.
// ok is false if there are too many to try.
func (e *evaluator) extensions(name string, receiver *typ) (all []member, ok bool) {
	key := extension{name: name}
	if receiver != nil && !receiver.is("Nullable`1") {
		key.receiver = receiver.class
	}
	files, ok := e.extendersOf(name, receiver)
	if known, isKnown := e.extended[key]; !ok || isKnown && key.receiver != nil {
		return known, ok
	}
	for _, file := range files {
		for _, m := range e.extensionsIn(file, name) {
			if e.isInReach(m) {
				all = append(all, m)
			}
		}
	}
	for _, sketch := range e.library.extensions[name] {
		all = append(all, extensionsOf(sketch, name)...)
	}
	e.extended[key] = all
	return all, true
}

func (e *evaluator) isInReach(m member) bool {
	if e.reach == nil {
		e.reach = e.reachOf(e.scopes)
	}
	d := m.part
	return (e.reach.namespaces[d.namespace] || e.reach.classes[d.Term]) && (!m.Has(ir.Private) || d.file == e.file) &&
		slices.Contains(e.visible(e.providers(e.Full(d.namespace, d.Name)), e.file), d.file)
}
