// Package emit turns what a linker found out about a use into an edge, a possible use or an unresolved reference,
// so that these mean the same in every language. It also bounds the work of an evaluator. It never resolves a name.
package emit

import (
	"cmp"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// An Emitter adds to the links of one file. An edge that it returns may be adjusted until the next one is added.
type Emitter struct {
	users []term.User
	out   *parsers.Links
}

// New returns an Emitter for the uses in refs.
func New(refs *term.References, out *parsers.Links) Emitter {
	out.Edges = slices.Grow(out.Edges, len(refs.Imports)+len(refs.Uses))
	return Emitter{users: refs.Users, out: out}
}

// Source returns the key of the entity that has the use.
func (e Emitter) Source(use *term.Use) string { return e.users[use.User].Key }

// Edge records that a use leads to the entity dst.
// The type and strength of the relation follow from the user and the via.
func (e Emitter) Edge(use *term.Use, dst string) *parsers.Edge {
	user := e.users[use.User]
	edge := parsers.Edge{
		Src: user.Key, Dst: dst, Type: kb.DependsOn, Strength: kb.Implementation, Via: use.Via,
		Name: use.Name, Line: use.Line, TypeOnly: use.Has(term.TypeOnly), SiteOnly: use.Has(term.SiteOnly),
	}
	switch {
	case user.Tests:
		edge.Type = kb.Tests
	case use.Via == kb.ViaRoute || use.Via == kb.ViaInject || use.Via == kb.ViaProvide:
		edge.Type = kb.Triggers
	case use.Via == kb.ViaExtends || use.Via == kb.ViaImplements || use.Via == kb.ViaOverrides:
		edge.Strength = kb.Contract
	}
	e.out.Edges = append(e.out.Edges, edge)
	return &e.out.Edges[len(e.out.Edges)-1]
}

// Explain records that the word of a use means no entity but those that its edges lead to.
// A linker calls it only with proof, because the line is then left out of the lists of every namesake.
func (e Emitter) Explain(use *term.Use) {
	if use.At != term.NoWord {
		e.out.Explained = append(e.out.Explained, use.At)
	}
}

// External records that a use leads into a package from outside the workspace.
func (e Emitter) External(use *term.Use, packageName string) *parsers.Edge {
	edge := e.Edge(use, kb.PackageKey(packageName))
	edge.External = true
	return edge
}

// Import records that an import loads the file at path.
// The edge leaves from the module, wherever the import is written.
func (e Emitter) Import(use *term.Use, path string) *parsers.Edge {
	return e.load(*use, kb.ModuleKey(path))
}

// ExternalImport is Import for a package from outside the workspace.
func (e Emitter) ExternalImport(use *term.Use, packageName string) *parsers.Edge {
	edge := e.load(*use, kb.PackageKey(packageName))
	edge.External = true
	return edge
}

func (e Emitter) load(use term.Use, dst string) *parsers.Edge {
	use.User = term.Module
	if use.Has(term.Reexport) {
		use.Via = kb.ViaReexport
	}
	edge := e.Edge(&use, dst)
	edge.Dynamic = use.Has(term.Dynamic)
	edge.SideEffect = use.Has(term.SideEffect)
	return edge
}

// Unresolved records that a use leads to nothing that the index knows, and why.
// The result may be adjusted until the next one is added.
func (e Emitter) Unresolved(use *term.Use, reason string) *parsers.Unresolved {
	e.out.Unresolved = append(
		e.out.Unresolved,
		parsers.Unresolved{Src: e.Source(use), Name: use.Name, Line: use.Line, Reason: reason},
	)
	return &e.out.Unresolved[len(e.out.Unresolved)-1]
}

// Doubt is the reason why the use of a member is only possible.
type Doubt string

// The doubts.
const (
	UnknownReceiver Doubt = kb.UnknownReceiver
	UnknownMember   Doubt = kb.UnknownMember
	UnknownOverload Doubt = "the types of the arguments do not tell which of several methods is meant"
	UnknownScope    Doubt = "a global of this name is declared where it may not be in scope"
	OnlyConstrained Doubt = "the key belongs to an inferred type, whose constraint has this member"
)

// Possible records that a use may mean any member that has the Name of its term.
func (e Emitter) Possible(use *term.Use, doubt Doubt) {
	e.out.Unresolved = append(e.out.Unresolved, parsers.Unresolved{
		Src: e.Source(use), Name: use.Term.Name, Line: use.Line, Reason: string(doubt), Possible: true,
	})
}

// Load records that the module at path is loaded with the file, which does not name it.
func (e Emitter) Load(path string) {
	e.load(term.Use{Name: path, Line: 1, Via: kb.ViaLoad, Flags: term.SideEffect}, kb.ModuleKey(path))
}

// Route records a route or a mount. keysOf returns the entities that a term leads to.
// A router that leads to none is taken to be the entity that registers the route.
func (e Emitter) Route(r *term.Route, keysOf func(*term.Term) []string) {
	resolve := func(p term.Place) []string {
		if p.Term != nil {
			return keysOf(p.Term)
		}
		return []string{p.Key}
	}
	resolved := route.Route{Owner: e.users[r.User].Key, Line: r.Line, Method: r.Method, Path: r.Path, Name: r.Name}
	resolved.Router = cmp.Or(append(resolve(r.Router), resolved.Owner)...)
	for _, target := range r.Targets {
		resolved.Targets = append(resolved.Targets, resolve(target)...)
	}
	if r.Method != route.Mount || resolved.Targets != nil {
		e.out.Routes = append(e.out.Routes, resolved)
	}
}
