// Package modules finds the file that a Python import names, as the interpreter would once
// the workspace's projects were installed. It never runs code to learn sys.path.
package modules

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/project"
)

// Module is a file, a namespace package, something outside the workspace, or the reason why it is none of them.
type Module struct {
	Path string
	// Dirs hold its submodules, if it is a package.
	Dirs []string
	// External names the package outside the workspace that it is a part of, or that may hold the
	// rest of a namespace package.
	External string
	// Declared says that the external package is the standard library, or is listed as a dependency.
	Declared bool
	Reason   string
	// Missing says that the workspace should have it, and does not.
	Missing bool
}

// PackageFile makes its folder a package, and is loaded before any module in it.
const PackageFile = "__init__.py"

// standardPrefix begins the External of a module of the standard library.
const standardPrefix = "python:"

// MayBeInside reports whether a module counts as external only because it was not found.
// It may have been deleted, or be found through a change to sys.path.
func (m *Module) MayBeInside() bool { return m.IsExternal() && !m.Declared }

// IsStandard reports whether the module is one of the standard library.
func (m *Module) IsStandard() bool { return strings.HasPrefix(m.External, standardPrefix) }

// IsExternal reports whether the module is wholly outside the workspace.
func (m *Module) IsExternal() bool { return m.External != "" && m.Dirs == nil }

// Resolve finds the module that a specifier such as "a.b" or "..c" names, for a file in the folder dir.
func Resolve(host parsers.Host, dir, specifier string) *Module {
	name := strings.TrimLeft(specifier, ".")
	var parts []string
	if name != "" {
		parts = strings.Split(name, ".")
	}
	var m *Module
	switch dots := len(specifier) - len(name); {
	case specifier == "" || strings.ContainsAny(name, "/\\\x00") || slices.Contains(parts, ""):
		return &Module{Reason: "it is no name of a module"}
	case dots == 0:
		m = topLevel(host, dir, parts[0])
		parts = parts[1:]
	default:
		for range dots - 1 {
			if dir == "." {
				return &Module{Reason: "it leads out of the workspace"}
			}
			dir = path.Dir(dir)
		}
		m = &Module{Path: source(host, path.Join(dir, "__init__")), Dirs: []string{dir}}
	}
	for _, part := range parts {
		m = Child(host, m, part)
	}
	return m
}

// Child finds a submodule.
func Child(host parsers.Host, parent *Module, name string) *Module {
	if parent.Reason != "" || parent.IsExternal() {
		return parent
	}
	if m := regular(host, parent.Dirs, name); m != nil {
		return m
	}
	if dirs := folders(host, parent.Dirs, name); dirs != nil || parent.External != "" {
		return &Module{Dirs: dirs, External: parent.External, Declared: parent.Declared}
	}
	if parent.Dirs == nil {
		return &Module{Reason: parent.Path + " is no package, so it has no module " + name}
	}
	return &Module{Reason: "there is no module " + name + " in the folder " + parent.Dirs[0], Missing: true}
}

// source returns the file of a module, given its path without an extension. A stub counts only when it is alone.
func source(host parsers.Host, stem string) string {
	for _, extension := range [...]string{".py", ".pyi"} {
		if host.Exists(stem + extension) {
			return stem + extension
		}
	}
	return ""
}

// regular finds the first package with an __init__, or plain module, of a name.
func regular(host parsers.Host, dirs []string, name string) *Module {
	for _, dir := range dirs {
		stem := path.Join(dir, name)
		if file := source(host, stem+"/__init__"); file != "" && host.Entry(file, ir.SharedEntry) != nil {
			return &Module{Path: file, Dirs: folders(host, dirs, name)}
		} else if file != "" {
			return &Module{Path: file, Dirs: []string{stem}}
		}
		if file := source(host, stem); file != "" {
			return &Module{Path: file}
		}
	}
	return nil
}

// folders finds the parts of a namespace package.
func folders(host parsers.Host, dirs []string, name string) (found []string) {
	for _, dir := range dirs {
		if folder := path.Join(dir, name); len(host.Providers(ir.Folder(folder))) > 0 {
			found = append(found, folder)
		}
	}
	return found
}

func topLevel(host parsers.Host, dir, name string) *Module {
	return parsers.Memo(host, "python-module\x00"+dir+"\x00"+name, func() *Module {
		s := searchPathOf(host, dir)
		if standard[name] {
			if m := regular(host, s.firm, name); m != nil {
				return m
			}
			return &Module{External: standardPrefix + name, Declared: true}
		}
		if m := regular(host, s.all, name); m != nil {
			return m
		}
		m := &Module{Dirs: folders(host, s.all, name), External: project.Normal(name)}
		m.Declared = slices.Contains(s.external, m.External) || slices.Contains(s.required, m.External)
		if m.Dirs == nil && !m.Declared {
			if found := regular(host, s.above, name); found != nil {
				return found
			}
			m.Dirs = folders(host, s.above, name)
		}
		if m.Dirs != nil &&
			!slices.ContainsFunc(s.external, func(d string) bool { return strings.HasPrefix(d+"-", m.External+"-") }) {
			m.External = ""
		}
		return m
	})
}
