// Package link turns the stored references of one Python file into relations. It follows
// imports to declarations, and works out as much of a value as it takes to tell whose
// member a name is. It never binds by name alone, and sees other files only through the host.
//
// Only the modules that were found are shared between files. Values are worked out
// afresh for each, so cycles and limits give the same result in whatever order files are linked.
package link

import (
	"path"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/modules"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/project"
)

// Limits on evaluation. Beyond one, a value is unknown.
const (
	maxDepth    = 200
	stepsPerUse = 5000
)

type module = modules.Module

// named is a name in a file.
type named struct{ path, name string }

type linker struct {
	host   parsers.Host
	path   string
	emit   emit.Emitter
	wiring *parsers.Wiring
	budget emit.Budget

	entries   map[named]*term.Term
	modules   map[named]*module
	globals   map[named]resolved
	externals map[named]*value
	extended  map[string][]string
	classes   map[named]*class
	locals    map[*term.Term]*class
	values    map[closure]evaluated
	members   map[memberName]*member
	fixtures  map[fixtureName]*term.Term
	envs      map[viewed]*env
	// providers holds, for a file, the modules whose fixtures it sees.
	providers map[string][]string

	// open holds the names that are being resolved, and cyclic says that one of them was reached again.
	open        map[named]bool
	provisional []named
	cyclic      bool

	// doubt is that of the result which is being worked out.
	doubt bool
}

// File links the references of the file at a path.
func File(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.Grammar.References(references, file)
	if err != nil {
		return err
	}
	l := &linker{
		host:      host,
		path:      file,
		emit:      emit.New(refs, out),
		wiring:    &out.Wiring,
		budget:    emit.Budget{MaxDepth: maxDepth},
		entries:   map[named]*term.Term{},
		modules:   map[named]*module{},
		globals:   map[named]resolved{},
		externals: map[named]*value{},
		extended:  map[string][]string{},
		classes:   map[named]*class{},
		locals:    map[*term.Term]*class{},
		values:    make(map[closure]evaluated, len(refs.Uses)/2),
		members:   map[memberName]*member{},
		fixtures:  map[fixtureName]*term.Term{},
		envs:      map[viewed]*env{},
		providers: map[string][]string{},
		open:      map[named]bool{},
	}
	out.Container = project.Container(host, path.Dir(file))
	for i := range refs.Uses {
		l.budget.Steps = stepsPerUse
		l.doubt = false
		if l.use(&refs.Uses[i]) && !l.doubt {
			l.emit.Explain(&refs.Uses[i])
		}
	}
	for i := range refs.Routes {
		l.budget.Steps = stepsPerUse
		l.emit.Route(&refs.Routes[i], l.keysOf)
	}
	l.loadImplicitly(refs)
	if project.Publishes(host, file) {
		out.EnterWhole(kb.ModuleKey(file), frameworks.IsPublished)
	}
	return nil
}

// use links one use. It reports whether all that the use may mean was found, doubts aside.
func (l *linker) use(use *term.Use) (known bool) {
	switch t := use.Term; {
	case use.Has(ir.Computed):
		l.emit.Unresolved(use, "the name of the module is computed, so any may be loaded")
	case use.Via == kb.ViaLoad:
		l.loadApplication(use)
	case use.Via == kb.ViaRoute || use.Via == kb.ViaRegister || t.Op == ir.Dotted || t.Op == ir.Template || t.Op == ir.Provider:
		for _, key := range l.keysOf(t) {
			l.emit.Edge(use, key)
		}
	case use.Has(ir.PathWord):
		return areKnown(l.resolve(t))
	case t.Op == ir.Keyword:
		return l.keyword(use)
	case use.Has(term.SiteOnly) && t.Op != ir.Member:
		return l.site(use)
	case use.Via == kb.ViaImport:
		l.load(*use)
		return t.Op == ir.From && areKnown(l.resolve(t))
	case use.Via == kb.ViaOverrides:
		return l.overrides(use)
	case use.Has(ir.Requested):
		return l.request(use)
	case use.Has(ir.Collected):
		l.collected(use)
	case t.Op == ir.Member:
		return l.memberUse(use)
	case use.Has(term.Tentative):
		targets := l.global(t.Home, t.Name)
		l.reachAll(use, targets)
		return t.Op == ir.Global && (targets == nil || areKnown(targets))
	default:
		targets := l.resolve(t)
		l.reachAll(use, targets)
		return areKnown(targets)
	}
	return false
}

// site links a name that makes its user depend on nothing.
func (l *linker) site(use *term.Use) (known bool) {
	targets := l.resolve(use.Term)
	for _, t := range targets {
		if t.declaration != nil {
			l.edgeTo(use, t.declaration)
		}
	}
	return areKnown(targets)
}

func (l *linker) memberUse(use *term.Use) (known bool) {
	var doubt emit.Doubt
	known = true
	for _, receiver := range l.eval(use.Term.Kids[0], nil).alternatives() {
		m := l.member(receiver, l.orForeignKey(receiver, use.Term.Name))
		for i, target := range m.targets {
			if i > 0 || !use.Has(ir.Declares) {
				l.reach(use, target)
			}
		}
		if m.targets == nil && receiver.kind == instanceKind {
			l.primaryKey(use, receiver.class, use.Term.Name)
		}
		known = known && (m.targets == nil && m.complete || areKnown(m.targets))
		switch {
		case m.targets != nil || m.certain || m.complete && !l.doubt:
		case receiver.kind == unknownKind || receiver.kind == nothingKind || receiver.kind == outsideKind:
			doubt = emit.UnknownReceiver
		case doubt == "":
			doubt = emit.UnknownMember
		}
	}
	if doubt != "" {
		l.emit.Possible(use, doubt)
	}
	return known
}

func (l *linker) reachAll(use *term.Use, targets []target) {
	for _, t := range targets {
		l.reach(use, t)
	}
}

// reach emits the edge or the unresolved reference for a use that leads to a target.
func (l *linker) reach(use *term.Use, t target) {
	switch m := t.module; {
	case t.declaration != nil:
		l.edgeTo(use, t.declaration)
		if use.Via == kb.ViaUse && !use.Has(term.Receiver) {
			l.handOn(t.declaration)
		}
	case m == nil:
	case m.Reason != "":
		l.emit.Unresolved(use, m.Reason).Missing = m.Missing
	case m.IsExternal():
		l.emit.External(use, m.External)
	case m.Path != "" && !use.Has(term.Receiver) && l.isIndexed(m.Path):
		// Code that uses a module as a value may use any of its names.
		l.wiring.EnterWhole(kb.ModuleKey(m.Path), frameworks.IsHandedOn)
		l.emit.Edge(use, kb.ModuleKey(m.Path))
	}
}

func (l *linker) edgeTo(use *term.Use, declaration *term.Term) {
	if key := ir.Key(declaration); key != "" {
		if e := l.emit.Edge(use, key); e.Via == kb.ViaCall && declaration.Op == ir.Class {
			e.Via = kb.ViaNew
		}
	}
}

// load links an import statement. "from package import module" is an import of the module, and not of the package.
func (l *linker) load(use term.Use) {
	t := use.Term
	use.User, use.Name = term.Module, t.Text
	m := l.module(t.Home, t.Text)
	whole := t.Op == ir.Module
	if !whole && m.Reason == "" && !m.IsExternal() {
		use.Name = t.Name
		child := modules.Child(l.host, m, t.Name)
		for _, target := range l.resolve(t) {
			switch found := target.module; {
			case target.declaration == nil && found == nil:
			case found == nil && ir.Key(target.declaration) == "":
			case found == nil && use.Has(term.Reexport):
				l.emit.Edge(&use, ir.Key(target.declaration)).Via = kb.ViaReexport
			case found == nil:
				l.emit.Edge(&use, ir.Key(target.declaration)).SiteOnly = true
			case found.Reason != "":
				l.emit.Unresolved(&use, found.Reason).Missing = found.Missing
			case found.Path == child.Path && child.Reason == "":
				m, whole = child, true
			}
		}
		use.Name = t.Text
		if whole && t.Text[len(t.Text)-1] == '.' {
			use.Name += t.Name
		} else if whole {
			use.Name += "." + t.Name
		}
	}
	if !whole || use.Has(term.TypeOnly) {
		use.Flags &^= term.SideEffect
	}
	switch {
	case m.Reason != "":
		l.emit.Unresolved(&use, m.Reason).Missing = m.Missing
	case m.IsExternal():
		l.emit.ExternalImport(&use, m.External)
	case m.Path == "": // a namespace package has no file
	case !l.isIndexed(m.Path):
		l.emit.Unresolved(&use, unread(m.Path))
	default:
		l.emit.Import(&use, m.Path)
	}
}
