// Package link turns the stored references of one file into relations. It follows
// imports to declarations, and works out as much of an expression's type as it
// takes to tell whose member a name is. It never binds by name alone, never checks
// a program for errors, and sees other files only through the host.
//
// Only decoded entries and the walks of barrels are shared between files. Types
// are evaluated afresh for each, so the limits on that work give the same result
// in whatever order files are linked.
package link

import (
	"fmt"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/packagejson"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// Limits on evaluation. Beyond one, a type is unknown.
const (
	maxDepth     = 250
	maxUndecided = 6
	stepsPerUse  = 20_000
	stepsPerFile = 1_000_000 // and for each use a hundredth of its own limit
)

type linker struct {
	host parsers.Host
	path string
	refs *ir.References
	out  *parsers.Links

	entries   map[entryName]*ir.Term
	modules   map[specifier]*module
	places    map[*ir.Term]*place
	types     map[closure]*typ
	instances map[*ir.Term]*typ
	members   map[memberName]member
	sites     map[closure][]*site
	keys      map[*ir.Term]string
	indexes   map[*ir.Term]map[string][]*ir.Term
	undecided []*ir.Term // the conditional types of which both branches are being evaluated
	depth     int
	steps     int
}

// File links the references of the file at path.
func File(path string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.DecodeReferences(references, ir.NewHome(path))
	if err != nil {
		return fmt.Errorf("read the references of %s: %w", path, err)
	}
	l := &linker{
		host: host, path: path, refs: refs, out: out,
		entries: map[entryName]*ir.Term{}, modules: map[specifier]*module{}, places: map[*ir.Term]*place{},
		types: make(map[closure]*typ, len(refs.Uses)), instances: map[*ir.Term]*typ{},
		members: map[memberName]member{}, sites: map[closure][]*site{}, keys: map[*ir.Term]string{},
		indexes: map[*ir.Term]map[string][]*ir.Term{},
	}
	out.Container = packagejson.Container(host, path)
	for _, load := range refs.Loads {
		l.load(load)
	}
	budget := stepsPerFile
	for i := range refs.Uses {
		budget += stepsPerUse / 100
		l.steps = min(stepsPerUse, budget)
		budget -= l.steps
		l.use(&refs.Uses[i])
		budget += max(l.steps, 0)
	}
	return nil
}

func (l *linker) load(load ir.Load) {
	if load.Specifier == "" {
		l.out.Unresolved = append(l.out.Unresolved, parsers.Unresolved{
			Src: l.refs.Users[load.User].Key, Name: "import()", Line: load.Line,
			Reason: "the specifier is computed, so any module may be loaded",
		})
		return
	}
	edge := parsers.Edge{
		Src: l.refs.Users[0].Key, Type: kb.DependsOn, Strength: kb.Implementation, Via: kb.ViaImport,
		Name: load.Specifier, Line: load.Line, TypeOnly: load.Flags&ir.TypeOnly != 0,
		Dynamic: load.Flags&ir.Dynamic != 0, SideEffect: load.Flags&ir.SideEffect != 0,
	}
	if load.Flags&ir.Reexport != 0 {
		edge.Via = kb.ViaReexport
	}
	tentative := load.Flags&ir.Tentative != 0
	switch m := l.module(l.path, load.Specifier, load.Flags&ir.Required != 0); {
	case m.path != "":
		edge.Dst = kb.ModuleKey(m.path)
	case m.asset && l.host.HasEntity(kb.ModuleKey(m.name)): // a style sheet, say
		edge.Dst, edge.SideEffect = kb.ModuleKey(m.name), true
	case tentative || m.asset:
		return
	case m.pkg != "":
		edge.Dst, edge.External = kb.PackageKey(m.pkg), true
	case len(m.units) > 0:
		edge.Dst, edge.TypeOnly = kb.ModuleKey(m.units[0].path), true
	default:
		l.out.Unresolved = append(l.out.Unresolved, parsers.Unresolved{
			Src: edge.Src, Name: load.Specifier, Line: load.Line, Reason: m.reason,
		})
		return
	}
	l.out.Edges = append(l.out.Edges, edge)
}

func (l *linker) use(use *ir.Use) {
	switch t := use.Term; {
	case use.Via == kb.ViaOverrides:
		l.edges(use, l.overridden(t))
	case use.Via == kb.ViaInject:
		l.inject(use)
	case t.Op == ir.Call:
		l.edges(use, l.constructors(l.eval(t.Kids[0], nil)))
	case t.Op == ir.Member && use.Flags&ir.Named == 0:
		l.memberUse(use)
	default:
		l.nameUse(use, l.resolve(t))
	}
}

func (l *linker) memberUse(use *ir.Use) {
	m := l.member(l.eval(use.Term.Kids[0], nil), use.Term.Name)
	switch {
	case m.export != nil:
		l.nameUse(use, m.export)
	case len(m.declarations) > 0:
		l.edges(use, m.declarations)
	case use.Via == kb.ViaCall && !m.certain:
		reason := "the type of the receiver is not known"
		if m.typ == nil {
			reason = "the type of the receiver is not known to have this member"
		}
		l.out.Unresolved = append(l.out.Unresolved, parsers.Unresolved{
			Src: l.refs.Users[use.User].Key, Name: use.Term.Name, Line: use.Line, Reason: reason, Possible: true,
		})
	}
}

func (l *linker) nameUse(use *ir.Use, p *place) {
	tentative := use.Flags&ir.Tentative != 0
	switch {
	case p.reason != "":
		if !tentative && (!p.secondary || use.Flags&ir.CheckOnly == 0) {
			l.out.Unresolved = append(l.out.Unresolved, parsers.Unresolved{
				Src: l.refs.Users[use.User].Key, Name: use.Name, Line: use.Line, Reason: p.reason,
			})
		}
	case use.Flags&ir.CheckOnly != 0:
	case p.pkg != "":
		if !tentative && (use.Term.Op != ir.Member || l.resolve(use.Term.Kids[0]).pkg == "") {
			l.edge(use, kb.PackageKey(p.pkg)).External = true
		}
	case p.module != nil:
		// Whoever takes a module as a whole may use any of its exports. Between modules, the import says that already.
		if use.Flags&ir.Receiver == 0 && p.module.path != "" && l.refs.Users[use.User].Key != l.refs.Users[0].Key {
			l.edge(use, kb.ModuleKey(p.module.path))
		}
	default:
		l.edges(use, p.declarations)
	}
}

func (l *linker) edges(use *ir.Use, declarations []*ir.Term) {
	for _, d := range declarations {
		key, ok := l.keys[d]
		if !ok {
			key = d.Key()
			l.keys[d] = key
		}
		if key != "" && key != l.refs.Users[use.User].Key {
			l.edge(use, key)
		}
	}
}

func (l *linker) edge(use *ir.Use, dst string) *parsers.Edge {
	user := l.refs.Users[use.User]
	edge := parsers.Edge{
		Src: user.Key, Dst: dst, Type: kb.DependsOn, Strength: kb.Implementation, Via: use.Via,
		Name: use.Name, Line: use.Line, TypeOnly: use.Flags&ir.TypeOnly != 0,
	}
	if user.Tests {
		edge.Type = kb.Tests
	} else if use.Via == kb.ViaRoute || use.Via == kb.ViaInject || use.Via == kb.ViaProvide {
		edge.Type = kb.Triggers
	} else if use.Via == kb.ViaExtends || use.Via == kb.ViaImplements || use.Via == kb.ViaOverrides {
		edge.Strength = kb.Contract
	}
	l.out.Edges = append(l.out.Edges, edge)
	return &l.out.Edges[len(l.out.Edges)-1]
}

// enter accounts for one step into a type, and reports whether the limits allow it. If so, leave must follow.
func (l *linker) enter() bool {
	if l.steps--; l.steps < 0 || l.depth >= maxDepth {
		return false
	}
	l.depth++
	return true
}

func (l *linker) leave() { l.depth-- }
