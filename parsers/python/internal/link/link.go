// Package link turns the stored references of one Python file into relations. It follows
// imports to declarations, and works out as much of a value as it takes to tell whose
// member a name is. It never binds by name alone, and sees other files only through the host.
//
// Only the modules that were found are shared between files. Values are worked out
// afresh for each, so cycles and limits give the same result in whatever order files are linked.
package link

import (
	"fmt"
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/modules"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/project"
)

// Limits on evaluation. Beyond one, a value is unknown.
const (
	maxDepth    = 200
	stepsPerUse = 5000
)

type (
	term   = ir.Term
	module = modules.Module
)

// named is a name in a file.
type named struct{ path, name string }

type linker struct {
	host parsers.Host
	path string
	refs *ir.References
	out  *parsers.Links

	entries  map[named]*term
	modules  map[named]*module
	globals  map[named][]target
	classes  map[named]*class
	locals   map[*term]*class
	values   map[closure]*value
	members  map[memberName]*member
	fixtures map[fixtureName]*term
	envs     map[viewed]*env
	// providers holds, for a file, the modules whose fixtures it sees.
	providers map[string][]string

	// open holds the names being followed, and cyclic says that one of them was met again.
	open        map[named]bool
	provisional []named
	cyclic      bool

	depth int
	steps int
}

// File links the references of the file at a path.
func File(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.DecodeReferences(references, file)
	if err != nil {
		return fmt.Errorf("read the references of %s: %w", file, err)
	}
	l := &linker{
		host: host, path: file, refs: refs, out: out,
		entries: map[named]*term{}, modules: map[named]*module{}, globals: map[named][]target{}, classes: map[named]*class{},
		locals: map[*term]*class{}, values: make(map[closure]*value, len(refs.Uses)/2), members: map[memberName]*member{},
		fixtures: map[fixtureName]*term{}, envs: map[viewed]*env{}, providers: map[string][]string{}, open: map[named]bool{},
	}
	out.Container, out.Edges = project.Container(host, path.Dir(file)), slices.Grow(out.Edges, len(refs.Uses))
	for i := range refs.Uses {
		l.steps = stepsPerUse
		l.use(&refs.Uses[i])
	}
	return nil
}

func (l *linker) use(use *ir.Use) {
	switch t := use.Term; {
	case use.Role == ir.Imported:
		l.load(use)
	case use.Role == ir.Computed:
		l.unresolved(use, "the name of the module is computed, so any may be loaded")
	case use.Role == ir.Overrides:
		l.overrides(use)
	case use.Role == ir.Requested:
		l.request(use)
	case use.Role == ir.Collected:
		l.collected(use)
	case use.Flags&ir.Tentative != 0:
		for _, target := range l.global(t.Home, t.Name) {
			l.reach(use, target)
		}
	case t.Op == ir.Member:
		l.memberUse(use)
	default:
		for _, target := range l.resolve(t) {
			l.reach(use, target)
		}
	}
}

func (l *linker) memberUse(use *ir.Use) {
	reason := ""
	for _, receiver := range l.eval(use.Term.Kids[0], nil).alternatives() {
		m := l.member(receiver, use.Term.Name)
		for i, target := range m.targets {
			if i > 0 || use.Flags&ir.Declares == 0 {
				l.reach(use, target)
			}
		}
		switch {
		case m.targets != nil || m.certain:
		case receiver.kind == unknownKind || receiver.kind == nothingKind:
			reason = "the type of the receiver is not known"
		case reason == "":
			reason = "the type of the receiver is not known to have this member"
		}
	}
	if reason != "" && use.Role == ir.Called {
		l.out.Unresolved = append(l.out.Unresolved, parsers.Unresolved{
			Src: l.refs.Users[use.User].Key, Name: use.Term.Name, Line: use.Line, Reason: reason, Possible: true,
		})
	}
}

// reach reports that a use leads to a target.
func (l *linker) reach(use *ir.Use, t target) {
	switch m := t.module; {
	case t.declaration != nil:
		l.edgeTo(use, t.declaration)
	case m == nil:
	case m.Reason != "":
		l.unresolved(use, m.Reason)
	case m.IsExternal():
		l.edge(use, kb.PackageKey(m.External)).External = true
	case m.Path != "" && use.Role != ir.Receiver && use.User != 0 && l.isIndexed(m.Path):
		// Whoever takes a module as a whole may use any of its names. Between modules, the import says that already.
		l.edge(use, kb.ModuleKey(m.Path))
	}
}

func (l *linker) edgeTo(use *ir.Use, declaration *term) {
	if key := declaration.Key(); key != "" {
		if e := l.edge(use, key); e.Via == kb.ViaCall && declaration.Op == ir.Class {
			e.Via = kb.ViaNew
		}
	}
}

var vias = [...]kb.Via{
	ir.Used: kb.ViaUse, ir.Called: kb.ViaCall, ir.Receiver: kb.ViaUse, ir.Typed: kb.ViaType, ir.Extended: kb.ViaExtends,
	ir.Overrides: kb.ViaOverrides, ir.Imported: kb.ViaImport, ir.Requested: kb.ViaUse, ir.Collected: kb.ViaCall,
}

func (l *linker) edge(use *ir.Use, dst string) *parsers.Edge {
	user := l.refs.Users[use.User]
	edge := parsers.Edge{
		Src: user.Key, Dst: dst, Type: kb.DependsOn, Strength: kb.Implementation, Via: vias[use.Role],
		Name: use.Name, Line: use.Line, TypeOnly: use.Flags&ir.TypeOnly != 0,
	}
	switch {
	case user.Tests:
		edge.Type = kb.Tests
	case use.Role == ir.Extended || use.Role == ir.Overrides:
		edge.Strength = kb.Contract
	}
	if edge.TypeOnly && edge.Via == kb.ViaUse {
		edge.Via = kb.ViaType
	}
	l.out.Edges = append(l.out.Edges, edge)
	return &l.out.Edges[len(l.out.Edges)-1]
}

func (l *linker) unresolved(use *ir.Use, reason string) {
	l.out.Unresolved = append(l.out.Unresolved, parsers.Unresolved{Src: l.refs.Users[use.User].Key, Name: use.Name, Line: use.Line, Reason: reason})
}

// load links an import statement. "from package import module" loads that module, and is no import of the package.
func (l *linker) load(written *ir.Use) {
	t, use := written.Term, *written
	use.User, use.Name = 0, t.Text
	m, whole := l.module(t.Home, t.Text), t.Op == ir.Module
	if !whole && m.Reason == "" && !m.IsExternal() {
		use.Name = t.Name
		child := modules.Child(l.host, m, t.Name)
		for _, target := range l.resolve(t) {
			switch found := target.module; {
			case target.declaration != nil && use.Flags&ir.Reexport != 0 && target.declaration.Key() != "":
				l.edge(&use, target.declaration.Key()).Via = kb.ViaReexport
			case found == nil:
			case found.Reason != "":
				l.unresolved(&use, found.Reason)
			case found.Path == child.Path && child.Reason == "":
				m, whole = child, true
			}
		}
		if use.Name = t.Text; whole && t.Text[len(t.Text)-1] == '.' {
			use.Name += t.Name
		} else if whole {
			use.Name += "." + t.Name
		}
	}
	var e *parsers.Edge
	switch {
	case m.Reason != "":
		l.unresolved(&use, m.Reason)
		return
	case m.IsExternal():
		e = l.edge(&use, kb.PackageKey(m.External))
	case m.Path == "":
		return // a namespace package has no file
	case !l.isIndexed(m.Path):
		l.unresolved(&use, unread(m.Path))
		return
	default:
		e = l.edge(&use, kb.ModuleKey(m.Path))
	}
	e.External, e.Dynamic, e.SideEffect = m.IsExternal(), use.Flags&ir.Dynamic != 0, whole && use.Flags&ir.SideEffect != 0 && !e.TypeOnly
	if use.Flags&ir.Reexport != 0 {
		e.Via = kb.ViaReexport
	}
}

// enter accounts for one step, and reports whether the limits allow it. If so, leave must follow.
func (l *linker) enter() bool {
	if l.steps--; l.steps < 0 || l.depth >= maxDepth {
		return false
	}
	l.depth++
	return true
}

func (l *linker) leave() { l.depth-- }
