package link

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/modules"
)

// target is what a name resolves to: a declaration or a module.
// The module may be external, or just the reason for a failure.
// A target with neither is unknown, and is not reported.
type target struct {
	declaration *term.Term
	module      *module
	// name is what is imported from an external module, if anything.
	name string
}

// resolved is the cached result for a name.
type resolved struct {
	targets []target
	doubt   bool
}

func missing(reason string) []target { return []target{{module: &module{Reason: reason}}} }

func unread(file string) string { return "the graph holds nothing of " + file }

func (l *linker) entry(file, name string) *term.Term {
	t, ok := l.entries[named{path: file, name: name}]
	if !ok {
		t = ir.Grammar.Entry(l.host.Entry(file, name), file)
		l.entries[named{path: file, name: name}] = t
	}
	return t
}

// list returns the kids of an entry, if there is one.
func (l *linker) list(file, name string) []*term.Term {
	if t := l.entry(file, name); t != nil {
		return t.Kids
	}
	return nil
}

func (l *linker) isIndexed(file string) bool { return l.entry(file, ir.ModuleEntry) != nil }

func (l *linker) module(from, specifier string) *module {
	m := l.modules[named{path: from, name: specifier}]
	if m == nil {
		m = findModule(l.host, from, specifier)
		l.modules[named{path: from, name: specifier}] = m
	}
	return m
}

// resolve follows a name through any imports.
func (l *linker) resolve(t *term.Term) []target {
	switch t.Op {
	case ir.Class, ir.Function, ir.Variable:
		return []target{{declaration: t}}
	case ir.Module:
		return []target{{module: l.module(t.Home, t.Text)}}
	case ir.From:
		return l.export(l.module(t.Home, t.Text), t.Name)
	case ir.Union:
		var all []target
		for _, kid := range t.Kids {
			all = join(all, l.resolve(kid))
		}
		return all
	case ir.Global:
		if found := l.global(t.Home, t.Name); found != nil {
			return found
		}
		// Importing a submodule binds its name in the package.
		if strings.HasPrefix(path.Base(t.Home), "__init__.") {
			if child := l.module(t.Home, "."+t.Name); child.Path != "" {
				return []target{{module: child}}
			}
		}
		return l.absent(t.Home, "nothing in "+t.Home+" declares or imports it")
	}
	l.doubt = true
	return nil
}

func join(all, more []target) []target {
	for _, t := range more {
		if !slices.Contains(all, t) {
			all = append(all, t)
		}
	}
	return all
}

// global returns what a file binds to a name, itself or through a star import.
// A name that leads back to itself gives nil.
func (l *linker) global(file, name string) []target {
	id := named{path: file, name: name}
	if cached, ok := l.globals[id]; ok {
		l.cyclic = l.cyclic || l.open[id]
		l.doubtIf(cached.doubt)
		return cached.targets
	}
	if !l.enter() {
		return missing("the chain of imports is too long to follow")
	}
	defer l.budget.Leave()
	l.globals[id] = resolved{}
	l.open[id] = true
	outer := l.begin()
	var found []target
	if t := l.entry(file, name); t != nil {
		found = l.resolve(t)
		// As with two imports of one name, either may be the one in force.
		if l.host.Entry(file, ir.StarsEntry) != nil {
			for _, star := range l.list(file, ir.LaterStars(name)) {
				if m := l.module(file, star.Text); m.Path != "" {
					found = slices.Concat(
						found,
						slices.DeleteFunc(slices.Clone(l.starred(m, name)), func(t target) bool { return slices.Contains(found, t) }),
					)
				}
			}
		}
	} else {
		for _, m := range slices.Backward(starsOf(l.host, file).mayBind(l.host, name)) {
			given := l.starred(m, name)
			if found == nil {
				found = given
			}
			// The last import wins, unless it is under a condition.
			l.doubtIf(given != nil && !slices.Equal(given, found))
		}
	}
	l.settle(id, resolved{targets: found, doubt: l.end(outer)})
	return found
}

// settle caches what a name resolves to. A result from inside an import cycle may be incomplete,
// so it is kept only until the outermost look-up ends.
func (l *linker) settle(name named, found resolved) {
	l.globals[name] = found
	delete(l.open, name)
	if len(l.open) > 0 {
		if l.cyclic {
			l.provisional = append(l.provisional, name)
		}
		return
	}
	for _, inner := range l.provisional {
		delete(l.globals, inner)
	}
	l.provisional = l.provisional[:0]
	l.cyclic = false
}

// starred returns what "from m import *" binds to a name.
func (l *linker) starred(m *module, name string) []target {
	all := l.entry(m.Path, ir.AllEntry)
	switch {
	case all == nil && name[0] != '_':
		return l.global(m.Path, name)
	case all != nil && slices.ContainsFunc(all.Kids, func(word *term.Term) bool { return word.Name == name }):
		return l.export(m, name)
	}
	return nil
}

// export returns what "from m import name" gives.
func (l *linker) export(m *module, name string) []target {
	if m.Reason != "" || m.IsExternal() {
		return []target{{module: m, name: name}}
	}
	if m.Path != "" {
		l.doubtIf(l.host.Exists(m.Path + "i")) // a stub declares the name too
		if found := l.global(m.Path, name); found != nil {
			return found
		}
	}
	if child := modules.Child(l.host, m, name); child.Reason == "" || m.Path == "" {
		return []target{{module: child}}
	}
	switch {
	case !l.isIndexed(m.Path):
		return missing(unread(m.Path))
	case len(name) > 4 && name[:2] == "__" && name[len(name)-2:] == "__": // every module has __file__ and the like
		return []target{{}}
	case l.entry(m.Path, "__getattr__") != nil:
		return missing(m.Path + " does not declare it, but its __getattr__ may give it")
	}
	return l.absent(m.Path, m.Path+" has no such name")
}

// absent returns the result for a name that a file does not bind, with the reason.
func (l *linker) absent(file, reason string) []target {
	if unread := starsOf(l.host, file).unread; unread != "" {
		return missing("it may come from " + unread + ", which " + file + " imports with *")
	}
	lacking := missing(reason)
	lacking[0].module.Missing = true
	return lacking
}
