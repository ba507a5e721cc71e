package link

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/extract"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// globalName is a global as one file names it. The meaning is the N of the Global.
type globalName struct {
	file, name string
	meaning    int
}

// someGlobal is the place of a name that the workspace declares globally, but perhaps not for this file.
var someGlobal = &place{typ: unknown, unproven: true}

// undeclared is taken for a global of the platform, but that is no proof.
var undeclared = &place{typ: platform.typ, unproven: true}

// global resolves a name that its file neither declares nor imports.
func (l *linker) global(t *term.Term) *place {
	if t.N&ir.AsTag != 0 {
		return l.component(t.Name)
	}
	if symbol := extract.Library()[t.Name]; symbol != nil {
		return symbolPlace(symbol)
	}
	if t.Home == "" {
		return platform
	}
	if len(t.Kids) > 0 {
		if p := l.resolve(t.Kids[0]); p.reason == "" && p.pkg == "" {
			return p
		}
	}
	return l.workspaceGlobal(globalName{file: t.Home, name: t.Name, meaning: t.N})
}

func (l *linker) workspaceGlobal(g globalName) *place {
	if l.globals[g] == nil {
		l.globals[g] = l.findGlobal(g)
	}
	return l.globals[g]
}

// findGlobal returns the declarations of a global that a file sees. Declaration files merge. Of
// two scripts with code, nothing tells which one a page loads, so neither is certain.
func (l *linker) findGlobal(g globalName) *place {
	name := ir.GlobalName(g.name, g.meaning&ir.AsType != 0)
	var ambient, coded []*term.Term
	hidden := false
	for _, provider := range l.host.Providers(name) {
		entry := l.entry(provider, name)
		if entry == nil || len(entry.Kids) == 0 || entry.N&^g.meaning&ir.InScript != 0 {
			continue
		}
		switch symbol := l.resolve(entry.Kids[0]).symbol; {
		case symbol == nil:
		case !l.sees(g.file, provider):
			hidden = true
		case entry.N&ir.InScript != 0:
			coded = append(coded, symbol)
		default:
			ambient = append(ambient, symbol)
		}
	}
	all := append(ambient, coded...)
	switch {
	case len(coded) > 1 || len(all) == 0 && hidden:
		return someGlobal
	case len(all) == 0 && frameworks.JSPackageOfGlobal(g.name) != "":
		return &place{typ: &typ{kind: packageKind, module: &module{pkg: frameworks.JSPackageOfGlobal(g.name), listed: true}}}
	case len(all) == 0 && g.meaning&ir.InDoc != 0:
		return unsure
	case len(all) == 0 && !frameworks.IsJSGlobal(g.name):
		return undeclared
	case len(all) == 0:
		return platform
	}
	return &place{symbol: all[0], declarations: all, unproven: hidden}
}

// sees reports whether a file can see the globals of another: those of its own package, and of the packages around it.
// The library, which has no path, sees all.
func (l *linker) sees(file, provider string) bool {
	m := manifest.Nearest(l.host, path.Dir(provider))
	return file == "" || m == nil || m.Dir == "." || strings.HasPrefix(file, m.Dir+"/")
}

// globalAdditions returns the global declarations that merge with an interface, its own or the library's.
func (l *linker) globalAdditions(symbol *term.Term) []*term.Term {
	if symbol.Name == "" || symbol.Home != "" && symbol.N&ir.IsGlobal == 0 {
		return nil
	}
	// There is only one Window, so what any package adds to a type of the library is on it.
	all := l.workspaceGlobal(globalName{file: symbol.Home, name: symbol.Name, meaning: ir.AsType}).declarations
	// Each declaration looks only in those after it, which keeps the search finite.
	return all[slices.Index(all, symbol)+1:]
}

// mayBeAdded reports whether the workspace adds a member of this name to some type from outside it.
func (l *linker) mayBeAdded(name string) bool {
	if l.added == nil {
		l.added = map[string]bool{}
		for _, provider := range l.host.Providers(ir.AddsMembers) {
			if names := l.entry(provider, ir.AddsMembers); names != nil {
				for _, member := range names.Kids {
					l.added[member.Name] = true
				}
			}
		}
	}
	return l.added[name]
}

// intrinsicElements returns the global JSX.IntrinsicElements. Without one, the elements are those
// of an outside library, unless the workspace declares some that a JSX runtime of its own may use.
func (l *linker) intrinsicElements() *typ {
	if len(l.host.Providers(ir.DeclaresElements)) == 0 {
		return plain
	}
	namespace := l.workspaceGlobal(globalName{file: l.path, name: "JSX", meaning: ir.AsType})
	if p := l.within(namespace, "IntrinsicElements"); p.symbol != nil {
		return l.named(p, nil, nil)
	}
	return opaque
}
