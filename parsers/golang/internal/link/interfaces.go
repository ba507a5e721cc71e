package link

import (
	"maps"
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/library"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// typeRef names one declaration of a type, in a form that files can share.
type typeRef struct {
	file string
	scopedName
}

// contract is an interface with its method set.
type contract struct {
	typeRef
	methodSet
	generic bool
}

// satisfaction links the file's types to the interfaces that they satisfy, and its methods to theirs.
func (l *linker) satisfaction() {
	overridden := map[string]map[string][]string{} // by type, then by the key of a method
	// Go types satisfy interfaces implicitly, so the edge is not a contract, as a written "implements" would be.
	link := func(use term.Use, name, dst string) {
		use.Name = name
		l.emit.Edge(&use, dst).Strength = kb.Implementation
	}
	for _, use := range l.refs.Uses {
		typeName := use.Name
		switch use.Via {
		case kb.ViaImplements:
			declared := typeRef{file: l.home.path, scopedName: scopedName{scope: l.home.scope, name: typeName}}
			for _, c := range satisfied(l.host, declared, l.home.path).contracts {
				link(use, c.name, kb.SymbolKey(c.file, c.name))
			}
		case kb.ViaOverrides:
			if key := l.emit.Source(&use); library.IsInterfaceMethod(kb.LastName(key)) {
				l.wiring.Enter(key, "it may satisfy an interface of the standard library")
			}
			if overridden[typeName] == nil {
				overridden[typeName] = l.overridden(typeName)
			}
			for _, key := range overridden[typeName][l.emit.Source(&use)] {
				_, name, _ := kb.SplitKey(key)
				link(use, name, key)
			}
		}
	}
}

// overridden maps the key of each method of a type to the keys of the interface methods that it implements.
// That includes interfaces that are satisfied only by another type which embeds this one.
func (l *linker) overridden(typeName string) map[string][]string {
	all := map[string][]string{}
	var queue []typeRef
	for _, d := range l.inPackage(l.home, typeName) {
		queue = append(queue, typeRef{file: d.home.path, scopedName: scopedName{scope: d.home.scope, name: typeName}})
	}
	seen := map[typeRef]bool{}
	prefix := kb.SymbolKey(l.home.path, typeName) + "."
	for i := 0; i < len(queue); i++ {
		viewer := queue[i].file
		if ir.IsTest(l.home.path) && path.Dir(viewer) == l.home.scope.Dir {
			viewer = l.home.path
		}
		for _, pair := range satisfied(l.host, queue[i], viewer).overrides {
			if len(pair.method) > len(prefix) && pair.method[:len(prefix)] == prefix {
				all[pair.method] = append(all[pair.method], pair.required)
			}
		}
		for _, outer := range embedders(l.host, queue[i].scopedName) {
			if !seen[outer] {
				seen[outer] = true
				queue = append(queue, outer)
			}
		}
	}
	return all
}

// declaredType evaluates one declaration of a type alone.
func (e *evaluator) declaredType(ref typeRef) (t *typ, generic bool) {
	h := e.homeOf(ref.file, ref.scope)
	entry := e.entry(h, ref.name)
	if !entry.Is(ir.TypeDecl) && !entry.Is(ir.AliasDecl) {
		return nil, false
	}
	return e.declaration([]target{{home: h, name: ref.name, term: entry}}).typ, entry.Kid(1) != nil
}

// listed returns the types that files list under a name which they provide.
func (e *evaluator) listed(name string) (refs []typeRef) {
	for _, file := range e.host.Providers(name) {
		scope := e.homeAt(file).scope
		for _, typeName := range ir.SplitList(e.host.Entry(file, name)) {
			refs = append(refs, typeRef{file: file, scopedName: scopedName{scope: scope, name: typeName}})
		}
	}
	return refs
}

// embedders returns the structs and interfaces that embed a type by its own name.
func embedders(host parsers.Host, embedded scopedName) []typeRef {
	var all []typeRef
	for _, name := range []string{embedded.scope.Embeds(embedded.name), ir.Scope{}.Embeds(embedded.name)} {
		if len(host.Providers(name)) == 0 {
			continue
		}
		all = append(all, parsers.Memo(host, name, func() map[scopedName][]typeRef {
			index := map[scopedName][]typeRef{}
			for _, ref := range newEvaluator(host, "").listed(name) {
				e := newEvaluator(host, ref.file)
				h := e.homeOf(ref.file, ref.scope)
				for _, field := range e.entry(h, ref.name).Kid(0).Kids {
					if field.N != 1 || field.Name != "" && field.Name != embedded.name {
						continue
					}
					t := e.typeOf(field.Kid(0), &h.env)
					if t.is(ir.Pointer) {
						t = t.kid(0)
					}
					if t.is(ir.Name) {
						id := scopedName{scope: t.home.scope, name: t.name}
						index[id] = append(index[id], ref)
					}
				}
			}
			return index
		})[embedded]...)
	}
	return all
}

// contractOf returns nil for a type that is no interface, or one that nothing can be shown to satisfy.
func contractOf(host parsers.Host, ref typeRef) *contract {
	return parsers.Memo(host, "go contract\x00"+ref.file+"\x00"+ref.name, func() *contract {
		e := newEvaluator(host, ref.file)
		t, generic := e.declaredType(ref)
		if !e.underlying(t).is(ir.Interface) {
			return nil
		}
		if set := e.methodSetOf(t); !set.partial && len(set.methods) > 0 {
			return &contract{typeRef: ref, methodSet: set, generic: generic}
		}
		return nil
	})
}

// contractsUnder returns the interfaces that are listed under a provided name, indexed by the name and signature
// of their longest method. Generic interfaces are under "", since their signatures cannot be compared as text.
func contractsUnder(host parsers.Host, name string) map[string][]*contract {
	if len(host.Providers(name)) == 0 {
		return nil
	}
	return parsers.Memo(host, name, func() map[string][]*contract {
		index := map[string][]*contract{}
		for _, ref := range newEvaluator(host, "").listed(name) {
			c := contractOf(host, ref)
			if c == nil {
				continue
			}
			longest := slices.MaxFunc(slices.Sorted(maps.Keys(c.methods)), func(a, b string) int { return len(a) - len(b) })
			if c.generic {
				index[""] = append(index[""], c)
			} else if s := c.methods[longest].shape; s != nil {
				index[longest+s.text] = append(index[longest+s.text], c)
			}
		}
		return index
	})
}

// fulfilment is what one type satisfies.
type fulfilment struct {
	contracts []*contract
	overrides []override
}

// override holds the keys of a method and of the interface method that it implements.
type override struct{ method, required string }

// satisfied finds the interfaces that a type, or a pointer to it, satisfies with the methods that the file viewer sees.
func satisfied(host parsers.Host, ref typeRef, viewer string) fulfilment {
	key := "go satisfied\x00" + ref.file + "\x00" + ref.name
	if ir.IsTest(viewer) {
		key += "\x00test"
	}
	return parsers.Memo(host, key, func() (f fulfilment) {
		e := newEvaluator(host, viewer)
		t, _ := e.declaredType(ref)
		if t == nil || e.underlying(t).is(ir.Interface) {
			return f
		}
		set := e.methodSetOf(t)
		seen := map[*contract]bool{}
		for queue := candidates(host, set); len(queue) > 0; queue = queue[1:] {
			c := queue[0]
			if c == nil || seen[c] {
				continue
			}
			seen[c] = true
			if !set.satisfies(c) {
				continue
			}
			for _, outer := range embedders(host, c.scopedName) {
				queue = append(queue, contractOf(host, outer))
			}
			// The test files of two folders are never compiled into one program.
			if ir.IsTest(c.file) && ir.IsTest(ref.file) && c.scope.Dir != ref.scope.Dir {
				continue
			}
			f.contracts = append(f.contracts, c)
			for id, required := range c.methods {
				for _, own := range set.methods[id].keys {
					for _, key := range required.keys {
						f.overrides = append(f.overrides, override{method: own, required: key})
					}
				}
			}
		}
		return f
	})
}

// candidates returns the interfaces that a method set may satisfy: those whose longest method it has.
func candidates(host parsers.Host, set methodSet) (found []*contract) {
	if len(set.methods) == 0 {
		return nil
	}
	indexes := []map[string][]*contract{contractsUnder(host, ir.Composed)}
	for _, m := range set.methods {
		if s := m.shape; s != nil && len(s.kids) == 2 {
			if index := contractsUnder(host, ir.Requires(m.name, len(s.kids[0].kids), len(s.kids[1].kids))); index != nil {
				indexes = append(indexes, index)
			}
		}
	}
	for _, index := range indexes {
		found = append(found, index[""]...)
	}
	for id, m := range set.methods {
		if m.shape != nil {
			key := id + m.shape.text
			for _, index := range indexes {
				found = append(found, index[key]...)
			}
		}
	}
	return found
}

// satisfies reports whether the set has all the methods of an interface. The methods of an embedded outside
// interface are not known, so the type must embed that same interface.
func (set methodSet) satisfies(c *contract) bool {
	var bound map[int]string
	if c.generic {
		bound = map[int]string{}
	}
	for id, required := range c.methods {
		if own := set.methods[id]; own == nil || !own.shape.fits(required.shape, bound) {
			return false
		}
	}
	return !slices.ContainsFunc(c.outside, func(text string) bool { return !slices.Contains(set.outside, text) })
}
