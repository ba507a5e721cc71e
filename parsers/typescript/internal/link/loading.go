package link

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/settings"
)

// This file links what is loaded other than by a plain import: by a pattern, a path, or a test runner.

// hand links a file that code names to something else, such as a worker or a loader.
func (l *linker) hand(load term.Use, file string, isFound bool) {
	key := kb.ModuleKey(file)
	if !isFound || file == l.path || !l.host.HasEntity(key) {
		return
	}
	l.emit.Import(&load, file)
	load.Via = kb.ViaUse
	l.emit.Edge(&load, key)
	l.wiring.EnterWhole(key, "code loads it by its path")
}

func (l *linker) loadMatches(load term.Use) {
	for _, file := range locate.Glob(l.host, l.pattern(load.Name)) {
		isLeftOut := func(t *term.Term) bool { return doublestar.MatchUnvalidated(l.pattern(t.Name), file) }
		l.hand(load, file, !slices.ContainsFunc(load.Term.Kids, isLeftOut))
	}
}

// pattern returns a glob from the root. A slash at its start stands for the package, as it does for Vite.
func (l *linker) pattern(written string) string {
	dir := path.Dir(l.path)
	switch m := manifest.Nearest(l.host, dir); {
	case strings.HasPrefix(written, "**"):
		return written
	case strings.HasPrefix(written, "/") && m != nil:
		dir = m.Dir
	case strings.HasPrefix(written, "/"):
		dir = "."
	case !relpath.Relative(written):
		return append(settings.For(l.host, dir).Paths(written), "..")[0]
	}
	return path.Join(locate.Escape(dir), written)
}

// useMock links a module to its manual mock. That of a package needs no call to take effect.
func (l *linker) useMock(load term.Use, m *module) {
	mocks := l.host.Providers(ir.MockName(load.Name))
	if m.path != "" {
		beside := path.Join(path.Dir(m.path), frameworks.JSMockFolder, path.Base(m.path))
		mocks = []string{locate.Finder{Host: l.host}.File(beside)}
	}
	load = term.Use{Name: load.Name, Line: load.Line, Via: kb.ViaUse}
	for _, mock := range locate.Nearest(l.path, mocks) {
		if mock != "" && mock != l.path && l.host.HasEntity(kb.ModuleKey(mock)) {
			l.emit.Edge(&load, kb.ModuleKey(mock))
		}
	}
}

// loadWithTests links a file of tests to what its runner loads for it.
func (l *linker) loadWithTests() {
	l.host.Exists(frameworks.JSSnapshot(l.path)) // it is no entity, but whoever asks for a file is affected by it
	for _, written := range settings.For(l.host, path.Dir(l.path)).SetupFiles {
		file := locate.Finder{Host: l.host}.Path(written)
		if file != "" && file != l.path && l.host.HasEntity(kb.ModuleKey(file)) {
			l.emit.Load(file)
			l.wiring.EnterWhole(kb.ModuleKey(file), "a test runner loads it")
		}
	}
}
