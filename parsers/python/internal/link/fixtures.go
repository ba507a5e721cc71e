package link

import (
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
)

// fixtureName is a request for a fixture. asker is the fixture that asks, which may override the one of its own name.
type fixtureName struct {
	file        string
	class       *class
	name, asker string
}

// providersOf returns the modules in which a file's fixtures are looked for: itself, each
// conftest.py upward, and their plugins.
func (l *linker) providersOf(file string) []string {
	all := l.providers[file]
	if all != nil {
		return all
	}
	all = []string{file}
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if conftest := path.Join(dir, frameworks.PytestConfig); conftest != file && l.isIndexed(conftest) {
			all = append(all, conftest)
		}
		if dir == "." {
			break
		}
	}
	for i := 0; i < len(all); i++ {
		for _, plugin := range l.list(all[i], ir.PluginsEntry) {
			if m := l.module(all[i], plugin.Text); m.Path != "" && !slices.Contains(all, m.Path) {
				all = append(all, m.Path)
			}
		}
	}
	l.providers[file] = all
	return all
}

// fixture resolves a request. It returns nil for a fixture outside the workspace, such as one of pytest's own.
func (l *linker) fixture(request fixtureName) *term.Term {
	found, ok := l.fixtures[request]
	if ok {
		return found
	}
	take := func(targets []target) {
		for _, t := range targets {
			if d := t.declaration; found == nil && d != nil && d.Flags&ir.IsFixture != 0 &&
				(d.Home != request.file || d.Name != request.asker) {
				found = d
			}
		}
	}
	names := []string{request.name, ir.FixtureEntry(request.name)}
	if request.class != nil {
		for _, c := range l.ancestors(request.class) {
			for _, name := range names {
				var m member
				l.search([]*class{c}, name, &m)
				take(m.targets)
			}
		}
	}
	for _, file := range l.providersOf(request.file) {
		for _, name := range names {
			if found == nil {
				take(l.global(file, name))
			}
		}
	}
	l.fixtures[request] = found
	return found
}

func (l *linker) requestOf(t *term.Term) fixtureName {
	return fixtureName{file: t.Home, class: l.classAt(t.Kids[0]), name: t.Name, asker: t.Text}
}

// provided returns what a fixture gives to the parameter that asks for it.
func (l *linker) provided(request *term.Term) *value {
	asked := l.requestOf(request)
	l.doubtIf(l.mayBeOverridden(asked))
	fixture := l.fixture(asked)
	if fixture == nil {
		return unknown
	}
	v := l.eval(l.held(fixture), nil)
	if fixture.Flags&ir.Yields != 0 && v.kind == builtinKind {
		l.doubtIf(v.doubtfulItems)
		return v.item(0)
	}
	return v
}

// request links the request for a fixture. It reports whether no other fixture can be meant.
// When a fixture asks, that depends on the test.
func (l *linker) request(use *term.Use) (known bool) {
	request := l.requestOf(use.Term)
	fixture := l.fixture(request)
	if fixture == nil {
		return false
	}
	l.edgeTo(use, fixture)
	if request.asker == "" {
		l.overriddenFixtures(use, request, fixture)
	}
	return !l.mayBeOverridden(request)
}

// mayBeOverridden reports whether a request may be met by another fixture than the one seen from where it is written.
func (l *linker) mayBeOverridden(request fixtureName) bool {
	return request.asker != "" || request.class != nil && l.extendedBelow(request.class.term.Name) != nil
}

// overriddenFixtures handles a fixture that requests another one which the test's class or module overrides.
// The fixture's own edge leads to the default, so the test gets an edge to the override.
func (l *linker) overriddenFixtures(use *term.Use, from fixtureName, fixture *term.Term) {
	for all, i := []*term.Term{fixture}, 0; i < len(all) && i < maxDepth; i++ {
		asker := all[i]
		for _, asked := range asker.Kids {
			from.name = asked.Name
			found := l.fixture(from)
			own := l.fixture(fixtureName{file: asker.Home, name: asked.Name, asker: asker.Name})
			if found == asker {
				found = own
			}
			if found == nil || slices.Contains(all, found) {
				continue
			}
			all = append(all, found)
			if found != own {
				l.unasked(*use, asked.Name, found)
			}
		}
	}
}

func (l *linker) unasked(use term.Use, name string, declaration *term.Term) {
	use.Name = name
	if declaration != nil {
		l.edgeTo(&use, declaration)
	}
}

// collected links a suite, or a test outside any, to its hooks, its autouse fixtures and the cases that it inherits.
func (l *linker) collected(use *term.Use) {
	c := l.classAt(use.Term)
	run := func(name string, targets []target) {
		for _, t := range targets {
			l.unasked(*use, name, t.declaration)
		}
	}
	for _, name := range frameworks.PythonModuleHooks {
		run(name, l.global(l.path, name))
	}
	for _, file := range l.providersOf(l.path) {
		for _, word := range l.list(file, ir.AutouseEntry) {
			request := fixtureName{file: l.path, class: c, name: word.Name}
			if fixture := l.fixture(request); fixture != nil {
				l.unasked(*use, word.Name, fixture)
				l.overriddenFixtures(use, request, fixture)
			}
		}
	}
	if c == nil {
		return
	}
	for _, name := range frameworks.PythonClassHooks {
		run(name, l.member(c.instance, name).targets)
	}
	for _, ancestor := range l.ancestors(c) {
		for _, word := range ancestor.term.Kids[ir.Words].Kids {
			m := l.member(c.instance, word.Name)
			for i, t := range m.targets {
				if d := t.declaration; d != nil && (m.owners[i] != c || d.Flags&ir.IsFixture != 0) {
					l.unasked(*use, word.Name, d)
				}
			}
		}
	}
}
