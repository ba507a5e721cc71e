package project

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
)

// The entries of a manifest's interface. Lists have one item a line.
const (
	keyEntry          = "package"
	rootsEntry        = "roots"
	dependenciesEntry = "dependencies"
	membersEntry      = "members"
	publishedEntry    = "published"
)

// anyProject is provided by every manifest.
const anyProject = "python-project"

func provided(name string) string { return "python-project:" + Normal(name) }

// Publish stores a manifest in its file's interface, for resolvers to read. key is the key of its package, or "".
func (m *Manifest) Publish(key string, out *parsers.Output) {
	var names []string
	for _, d := range m.Dependencies {
		names = append(names, Normal(d.Name))
	}
	if m.Published {
		out.SetEntry(publishedEntry, []byte{1})
	}
	out.Provides = append(out.Provides, anyProject)
	for entry, lines := range map[string][]string{
		keyEntry: {key}, rootsEntry: m.Roots, dependenciesEntry: names, membersEntry: m.Members,
	} {
		text := strings.Join(lines, "\n")
		if text != "" {
			out.SetEntry(entry, []byte(text))
		}
	}
	if key != "" {
		out.Provides = append(out.Provides, provided(m.Name))
	}
}

func list(host parsers.Host, dir, entry string) []string {
	return strings.FieldsFunc(string(host.Entry(path.Join(dir, FileName), entry)), func(r rune) bool { return r == '\n' })
}

// Is reports whether a folder is that of a project.
func Is(host parsers.Host, dir string) bool {
	return host.Exists(path.Join(dir, FileName)) || host.Exists(path.Join(dir, "setup.py")) ||
		host.Exists(path.Join(dir, "setup.cfg"))
}

// Roots returns the folders in which the packages of the project at dir may lie.
func Roots(host parsers.Host, dir string) []string {
	return append(list(host, dir, rootsEntry), dir, path.Join(dir, "src"))
}

// Dependencies returns the normalised names of the dependencies of the project at dir.
func Dependencies(host parsers.Host, dir string) []string { return list(host, dir, dependenciesEntry) }

// Requirements returns the normalised names in the requirements.txt of a folder.
func Requirements(host parsers.Host, dir string) []string {
	return parsers.Memo(host, "python-requirements\x00"+dir, func() (names []string) {
		text, _ := host.Read(path.Join(dir, "requirements.txt"))
		for line := range strings.Lines(text) {
			line, _, _ = strings.Cut(line, "#")
			if name := distribution(strings.TrimSpace(line)); name != "" {
				names = append(names, Normal(name))
			}
		}
		return names
	})
}

// Named returns the folders of the workspace's projects that have this name.
func Named(host parsers.Host, name string) (dirs []string) {
	for _, file := range host.Providers(provided(name)) {
		dirs = append(dirs, path.Dir(file))
	}
	return dirs
}

// Key returns the key of the package of the project at dir, or "" if it has no name.
func Key(host parsers.Host, dir string) string {
	return string(host.Entry(path.Join(dir, FileName), keyEntry))
}

// Container returns the key of the nearest named project at or over a folder, or "".
func Container(host parsers.Host, dir string) string {
	return parsers.Memo(host, "python-container\x00"+dir, func() string {
		if key := Key(host, dir); key != "" || dir == "." {
			return key
		}
		return Container(host, path.Dir(dir))
	})
}

// Members returns the folders of the projects in the uv workspace of the project at dir.
func Members(host parsers.Host, dir string) (dirs []string) {
	for _, pattern := range list(host, dir, membersEntry) {
		for _, file := range host.Providers(anyProject) {
			if matches, _ := doublestar.Match(pattern, path.Dir(file)); matches {
				dirs = append(dirs, path.Dir(file))
			}
		}
	}
	return dirs
}

// Publishes reports whether a module is a public one of a library: it lies in a package,
// no name on its path is private, and it is no test or example.
func Publishes(host parsers.Host, file string) bool {
	dir := path.Dir(file)
	if !host.Exists(path.Join(dir, "__init__.py")) ||
		(frameworks.Conventions{}).Role(file, "")&(kb.InTest|kb.InExample) != 0 {
		return false
	}
	for dir != "." && !Is(host, dir) {
		dir = path.Dir(dir)
	}
	within := "/" + strings.TrimSuffix(strings.TrimPrefix(file, dir+"/"), "__init__.py")
	isLibrary := host.Entry(path.Join(dir, FileName), publishedEntry) != nil || host.Exists(path.Join(dir, "setup.py"))
	return isLibrary && !strings.Contains(within, "/_")
}
