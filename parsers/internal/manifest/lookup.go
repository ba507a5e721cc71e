package manifest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

// Binding is what a package's name resolves to from some folder. The package is external if Local and Problem are both
// empty.
type Binding struct {
	// Name is the package's own name, which differs from the one asked for behind an alias.
	Name string
	// Local is the package in this tree. For a linked folder without a package.json it has a Dir only.
	Local *Manifest
	// Problem says why the name, which should be that of a package in this tree, could not be resolved.
	Problem string
	// Declared says that a manifest lists the name among its dependencies.
	Declared bool
	// Published says that a copy from outside the tree is what gets installed, even if Local is its source.
	Published bool
}

// Lookup resolves a package's name for the files of a folder.
func Lookup(host parsers.Host, dir, name string) Binding {
	return parsers.Memo(host, "package\x00"+dir+"\x00"+name, func() Binding {
		for _, m := range Enclosing(host, dir) {
			if spec, ok := m.dependency(name); ok {
				return Dependency(host, m.Dir, name, spec)
			}
			if m.Name == name {
				return Binding{Name: name, Local: m}
			}
		}
		return request{host: host, dir: dir, name: name}.bind()
	})
}

// Dependency resolves one dependency of the manifest in dir, given its name and a specifier such as "^1.2.0" or
// "workspace:*".
func Dependency(host parsers.Host, dir, name, spec string) Binding {
	b := dependency(host, dir, name, strings.TrimSpace(spec))
	b.Declared = true
	return b
}

func dependency(host parsers.Host, dir, name, spec string) Binding {
	base := dir
	if catalog, ok := strings.CutPrefix(spec, "catalog:"); ok {
		base, spec = fromCatalog(host, dir, cmp.Or(catalog, defaultCatalog), name)
	}
	protocol, rest, hasProtocol := strings.Cut(spec, ":")
	switch {
	case relpath.Relative(spec):
		return linked(host, name, relpath.Join(base, spec))
	case !hasProtocol && !strings.Contains(spec, "/"):
		return request{host: host, dir: dir, name: name, registry: true, version: spec}.bind()
	case protocol == "file" || protocol == "link" || protocol == "portal":
		return linked(host, name, relpath.Join(base, rest))
	case protocol == "workspace":
		if alias := Unversioned(rest); alias != rest {
			name = alias
		} else if strings.Contains(rest, "/") {
			return workspacePath(host, base, name, rest)
		}
		return request{host: host, dir: dir, name: name, local: true}.bind()
	case protocol == "npm":
		// Yarn also writes "npm:1.2.3", which renames nothing.
		alias := Unversioned(rest)
		if _, _, ok := Split(alias); ok && (alias != rest || alias[0] > '9') {
			name = alias
		}
	}
	return Binding{Name: name, Published: true}
}

// fromCatalog looks a dependency up in a pnpm or Bun catalog, and returns the workspace's folder and the specifier. A
// missing entry gives "*", since a catalog nearly always holds plain versions.
func fromCatalog(host parsers.Host, dir, catalog, name string) (base, spec string) {
	for _, w := range workspacesOver(host, dir) {
		if spec, ok := w.catalogs[catalog][name]; ok {
			return w.dir, spec
		}
	}
	return dir, "*"
}

// workspacePath resolves "workspace:PATH". For pnpm the path is relative to the manifest, and for Yarn to the
// workspace's root.
func workspacePath(host parsers.Host, dir, name, written string) Binding {
	if !relpath.Relative(written) {
		if over := workspacesOver(host, dir); len(over) > 0 {
			dir = over[0].dir
		}
	}
	return linked(host, name, relpath.Join(dir, written))
}

func linked(host parsers.Host, name, dir string) Binding {
	archive := slices.Contains([]string{".tgz", ".gz", ".tar"}, path.Ext(dir))
	if archive || relpath.Outside(dir) || slices.Contains(strings.Split(dir, "/"), "node_modules") {
		return Binding{Name: name, Published: true}
	}
	m := At(host, dir)
	if m == nil {
		m = &Manifest{Dir: dir}
	}
	return Binding{Name: cmp.Or(m.Name, name), Local: m}
}

// A request is a search, on behalf of the folder dir, for a package of this tree that is known only by its name.
type request struct {
	host      parsers.Host
	dir, name string
	registry  bool // the folder's manifest gives a version
	version   string
	local     bool // the folder's manifest insists on a workspace package
}

func (r request) bind() Binding {
	var dirs []string
	for _, file := range r.host.Providers(Provided(r.name)) {
		dirs = append(dirs, path.Dir(file))
	}
	if r.registry {
		// An example project may have the name of the library that it depends on. That is no dependency on itself.
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == r.dir || r.standsIn(dir) })
	}
	if len(dirs) == 0 {
		return r.choose(nil)
	}
	members, covered := r.members(dirs)
	if len(members) > 0 && (covered || !r.registry) {
		return r.choose(members)
	}
	for _, m := range Enclosing(r.host, r.dir) {
		if slices.Contains(dirs, m.Dir) {
			return Binding{Name: r.name, Local: m, Published: r.registry}
		}
	}
	if covered || r.registry {
		return r.choose(nil)
	}
	if !r.local {
		dirs = slices.DeleteFunc(dirs, r.outOfSight)
	}
	return r.choose(dirs)
}

// members narrows the candidate folders to the members of the nearest enclosing workspace that has any of them. covered
// says that the requesting package is in that workspace too or, if no workspace has a candidate, in any workspace.
func (r request) members(dirs []string) (members []string, covered bool) {
	asker := ""
	for _, m := range Enclosing(r.host, r.dir) {
		// Skip a manifest that has no name and did not declare this dependency, such as {"type": "module"}. It is not a
		// package.
		if m.Name != "" || m.Dir == r.dir && (r.registry || r.local) {
			asker = m.Dir
			break
		}
	}
	for _, w := range workspacesOver(r.host, r.dir) {
		_, inside := relpath.Under(w.dir, asker)
		belongs := asker == "" || !inside || w.has(asker)
		members = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !w.has(dir) })
		covered = covered || belongs
		if len(members) > 0 {
			return members, belongs
		}
		if belongs {
			asker = w.dir // a nested workspace belongs to an outer one as a whole
		}
	}
	return nil, covered
}

func (r request) choose(dirs []string) Binding {
	b := Binding{Name: r.name}
	switch {
	case len(dirs) == 1:
		b.Local = cmp.Or(At(r.host, dirs[0]), &Manifest{Dir: dirs[0], Name: r.name})
	case len(dirs) > 1:
		b.Problem = fmt.Sprintf("several packages are named %s, among them those in %s and %s", r.name, dirs[0], dirs[1])
	case r.local:
		b.Problem = fmt.Sprintf("%s is declared as a workspace package, but no indexed member has that name", r.name)
	default:
		b.Published = r.registry
	}
	return b
}
