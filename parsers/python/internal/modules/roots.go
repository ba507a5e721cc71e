package modules

import (
	"path"
	"slices"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/project"
)

// searchPath is what sys.path is taken to be for the files of one folder.
type searchPath struct {
	// all is in the order of search. firm leaves out the folders that are only guessed from the layout,
	// so that a utils/logging.py does not shadow the standard library's logging for the files beside it.
	all, firm []string
	// above holds the other folders around the files that are no packages. An application may be run from any of them.
	above []string
	// external holds the declared dependencies that are no projects of the workspace.
	external []string
	// required holds the names in the requirements.txt of the folders around.
	required []string
}

func searchPathOf(host parsers.Host, dir string) *searchPath {
	return parsers.Memo(host, "python-path\x00"+dir, func() *searchPath {
		s := &searchPath{}
		isPackage := func(dir string) bool { return source(host, path.Join(dir, "__init__")) != "" }
		add := func(root string, firm bool) {
			if !slices.Contains(s.all, root) {
				s.all = append(s.all, root)
			}
			if firm && !slices.Contains(s.firm, root) && !isPackage(root) {
				s.firm = append(s.firm, root)
			}
		}
		// A script, or a test outside any package, has its own folder on the path. A package has its parent folder there.
		nearest, outermost := dir, ""
		for nearest != "." && isPackage(nearest) {
			nearest = path.Dir(nearest)
		}
		var projects []string
		for at := dir; ; at = path.Dir(at) {
			if projects == nil && isPackage(at) && at != "." {
				outermost = path.Dir(at)
			}
			if at == "." || project.Is(host, at) && (!isPackage(at) || host.Exists(path.Join(at, project.FileName))) {
				projects = append(projects, at)
			}
			s.required = append(s.required, project.Requirements(host, at)...)
			if !isPackage(at) {
				s.above = append(s.above, at)
			}
			if at == "." {
				break
			}
		}
		for _, root := range addedPaths(host, dir) {
			add(root, false)
		}
		if outermost != "" {
			add(outermost, false)
		} else {
			add(nearest, false)
		}
		for _, at := range slices.Clone(projects) {
			projects = append(projects, project.Members(host, at)...)
		}
		for _, at := range s.withDependencies(host, projects) {
			for _, root := range project.Roots(host, at) {
				add(root, true)
			}
		}
		add(nearest, false)
		// pytest puts the folder of each conftest.py on the path.
		for at := path.Dir(nearest); at != "."; at = path.Dir(at) {
			if host.Exists(path.Join(at, "conftest.py")) && !isPackage(at) {
				add(at, false)
			}
		}
		return s
	})
}

// withDependencies adds the workspace's projects on which the given ones depend, directly or not.
func (s *searchPath) withDependencies(host parsers.Host, projects []string) []string {
	seen := map[string]bool{}
	for i := 0; i < len(projects); i++ {
		for _, name := range project.Dependencies(host, projects[i]) {
			if seen[name] {
				continue
			}
			seen[name] = true
			if dirs := project.Named(host, name); dirs == nil {
				s.external = append(s.external, name)
			} else if len(dirs) == 1 && !slices.Contains(projects, dirs[0]) {
				projects = append(projects, dirs[0])
			}
		}
	}
	return projects
}

// addedPaths returns the folders that the modules of a folder, and each conftest.py above it, add to sys.path.
func addedPaths(host parsers.Host, dir string) (added []string) {
	files := slices.Clone(host.Providers(ir.AddsPaths(dir)))
	for at := dir; at != "."; {
		at = path.Dir(at)
		files = append(files, path.Join(at, frameworks.PytestConfig))
	}
	for _, file := range files {
		list := ir.Grammar.Entry(host.Entry(file, ir.PathsEntry), file)
		for i := 0; list.Kid(i) != nil; i++ {
			added = append(added, list.Kids[i].Name)
		}
	}
	return added
}
