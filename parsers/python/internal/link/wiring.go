package link

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/modules"
)

// keysOf returns the entities of the workspace that a term names.
func (l *linker) keysOf(t *term.Term) (keys []string) {
	var targets []target
	var files []string
	switch t.Op {
	case ir.Template:
		files = locate.Templates(l.host, l.path, t.Name)
	case ir.Provider:
		files = l.host.Providers(t.Name)
	case ir.Dotted:
		targets = l.dotted(t.Name)
	case ir.Member:
		for _, receiver := range l.eval(t.Kids[0], nil).alternatives() {
			targets = append(targets, l.member(receiver, t.Name).targets...)
		}
	default:
		targets = l.resolve(t)
	}
	for _, file := range files {
		if t.Text != "" {
			targets = append(targets, l.global(file, t.Text)...)
		} else if l.host.HasEntity(kb.ModuleKey(file)) {
			keys = append(keys, kb.ModuleKey(file))
		}
	}
	for _, found := range targets {
		if found.declaration != nil && ir.Key(found.declaration) != "" {
			keys = append(keys, ir.Key(found.declaration))
			l.handOn(found.declaration)
		} else if m := found.module; t.Op == ir.Dotted && m != nil && m.Path != "" && l.isIndexed(m.Path) {
			keys = append(keys, kb.ModuleKey(m.Path))
		}
	}
	return keys
}

// dotted follows a name such as "shop.auth.Backend.check" or "shop.main:app" from a top-level module of the workspace.
func (l *linker) dotted(name string) []target {
	parts := strings.FieldsFunc(name, func(c rune) bool { return c == '.' || c == ':' })
	if len(parts) == 0 {
		return nil
	}
	found := []target{{module: l.module(l.path, parts[0])}}
	for _, part := range parts[1:] {
		switch {
		case len(found) == 0:
		case found[0].declaration.Is(ir.Class):
			found = l.member(l.class(found[0].declaration).value, part).targets
			continue
		case found[0].module != nil && found[0].module.Reason == "" && !found[0].module.IsExternal():
			found = l.export(found[0].module, part)
			continue
		}
		return nil
	}
	return found
}

// loadApplication links an entry of INSTALLED_APPS to what Django runs of that application before any test.
func (l *linker) loadApplication(use *term.Use) {
	for _, key := range l.keysOf(use.Term) {
		file, _, _ := kb.SplitKey(key)
		files := []string{file, path.Join(path.Dir(file), frameworks.DjangoAppFile)}
		for _, file := range append(files, l.host.FilesUnder(path.Join(path.Dir(file), frameworks.DjangoMigrations))...) {
			l.loadIfIndexed(file)
		}
	}
}

func (l *linker) loadIfIndexed(file string) {
	if file != l.path && l.isIndexed(file) {
		l.emit.Load(file)
	}
}

// loadImplicitly links a module to the package around it and, if it has tests, to what their runner loads first.
func (l *linker) loadImplicitly(refs *term.References) {
	dir := path.Dir(l.path)
	if path.Base(l.path) == modules.PackageFile {
		dir = path.Dir(dir)
	}
	l.loadIfIndexed(path.Join(dir, modules.PackageFile))
	if !slices.ContainsFunc(refs.Users, func(u term.User) bool { return u.Tests }) {
		return
	}
	for _, file := range l.providersOf(l.path) {
		l.loadIfIndexed(file)
	}
	for _, file := range locate.Nearest(l.path, l.host.Providers(ir.Settings)) {
		l.loadIfIndexed(file)
	}
}

// mayBeUsedByBase reports whether an ancestor from outside the workspace may read or call a member.
func (l *linker) mayBeUsedByBase(c *class, name string) bool {
	order := l.ancestors(c)
	if !c.open {
		return false
	}
	if member := l.entry(c.term.Home, c.term.Name+"."+name); !member.Is(ir.Function) {
		return true
	}
	for _, ancestor := range order {
		for _, written := range ancestor.term.Kids[ir.Bases].Kids {
			for _, base := range l.eval(written, nil).alternatives() {
				outside := base.name
				if written.Op == ir.Word {
					outside = written.Name
				}
				if base.kind != instanceKind && frameworks.MayCallPythonMethod(outside, name) {
					return true
				}
			}
		}
	}
	return false
}

// handOn records that a class is used as a value. Whoever gets it may call any method, with no base to show which.
func (l *linker) handOn(declaration *term.Term) {
	if !declaration.Is(ir.Class) || frameworks.IsPythonTestFile(l.path) {
		return
	}
	outer := l.begin()
	for _, c := range l.ancestors(l.class(declaration)) {
		// A base from outside has already said which members it uses.
		if key := ir.Key(c.term); key != "" && !c.open {
			l.wiring.EnterMembers(key, frameworks.IsHandedOn)
		}
	}
	l.doubt = outer
}
