// Package project reads pyproject.toml, and tells which project a folder belongs to.
// It never reads a lock file or what is installed, and never runs a setup.py.
package project

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// FileName is the name of a project's manifest.
const FileName = "pyproject.toml"

// Manifest is what a pyproject.toml says.
type Manifest struct {
	Name, Version, Description string
	Dependencies               []Dependency
	Scripts                    []Script
	// Roots are the folders, from the root of the workspace, in which its packages are said to lie.
	Roots []string
	// Members are the patterns, from the root too, of the projects in its uv workspace.
	Members []string
	// Published says that it describes itself as a library for an index of packages does.
	Published bool
	// Plugins holds the "module:name" of its entry points other than scripts.
	Plugins []string
}

// Dependency is one listing of a distribution.
type Dependency struct {
	// Name is as written, and Listing has the constraint too.
	Name, Listing, Group string
}

// Script is a command, with its "module:function".
type Script struct{ Name, Target string }

// value is any part of a TOML document. Reading it as a type that it does not have gives an empty result.
type value struct{ any }

func (v value) get(keys ...string) value {
	for _, key := range keys {
		table, _ := v.any.(map[string]any)
		v.any = table[key]
	}
	return v
}

func (v value) text() string {
	s, _ := v.any.(string)
	return text.Flatten(s)
}

func (v value) keys() []string {
	table, _ := v.any.(map[string]any)
	return slices.Sorted(maps.Keys(table))
}

// items returns the elements of a list. Any other value counts as a list of one.
func (v value) items() (all []value) {
	list, ok := v.any.([]any)
	if !ok {
		return []value{v}
	}
	for _, item := range list {
		all = append(all, value{item})
	}
	return all
}

// Parse reads the manifest of the folder dir.
func Parse(dir, text string) (*Manifest, error) {
	var document map[string]any
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		if at := (*toml.DecodeError)(nil); errors.As(err, &at) {
			line, _ := at.Position()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		return nil, err
	}
	root := value{document}
	standard := root.get("project")
	poetry := root.get("tool", "poetry")
	field := func(key string) string { return cmp.Or(standard.get(key).text(), poetry.get(key).text()) }
	m := &Manifest{
		Name:        field("name"),
		Version:     field("version"),
		Description: field("description"),
		Roots:       roots(dir, root.get("tool")),
	}

	for _, member := range root.get("tool", "uv", "workspace", "members").items() {
		if member.text() != "" {
			m.Members = append(m.Members, path.Join(dir, member.text()))
		}
	}
	for _, key := range []string{"classifiers", "urls", "license"} {
		m.Published = m.Published || standard.get(key).any != nil || poetry.get(key).any != nil
	}
	m.Published = m.Published && root.get("build-system").any != nil
	for _, groups := range []value{standard.get("entry-points"), poetry.get("plugins")} {
		for _, group := range groups.keys() {
			for _, name := range groups.get(group).keys() {
				m.Plugins = append(m.Plugins, groups.get(group, name).text())
			}
		}
	}

	m.require(standard.get("dependencies"), "dependencies")
	for _, groups := range []value{standard.get("optional-dependencies"), root.get("dependency-groups")} {
		for _, group := range groups.keys() {
			m.require(groups.get(group), group)
		}
	}
	m.require(root.get("tool", "uv", "dev-dependencies"), "dev")
	m.requirePoetry(poetry.get("dependencies"), "dependencies")
	m.requirePoetry(poetry.get("dev-dependencies"), "dev")
	for _, group := range poetry.get("group").keys() {
		m.requirePoetry(poetry.get("group", group, "dependencies"), group)
	}
	for _, table := range []value{standard.get("scripts"), standard.get("gui-scripts"), poetry.get("scripts")} {
		for _, name := range table.keys() {
			if target := table.get(name).
				text(); target != "" &&
				!slices.ContainsFunc(m.Scripts, func(s Script) bool { return s.Name == name }) {
				m.Scripts = append(m.Scripts, Script{Name: name, Target: target})
			}
		}
	}
	return m, nil
}

// distribution returns the name that a requirement begins with, or "" for an option.
func distribution(requirement string) string {
	if strings.HasPrefix(requirement, "-") {
		return ""
	}
	if end := strings.IndexAny(requirement, " [(<>=!~;@"); end >= 0 {
		return requirement[:end]
	}
	return requirement
}

func (m *Manifest) require(list value, group string) {
	for _, item := range list.items() {
		if name := distribution(item.text()); name != "" {
			m.Dependencies = append(m.Dependencies, Dependency{Name: name, Listing: item.text(), Group: group})
		}
	}
}

func (m *Manifest) requirePoetry(table value, group string) {
	for _, name := range table.keys() {
		if constraint := table.get(name); name != "python" && name != "" {
			listing := name + " " + cmp.Or(constraint.text(), constraint.get("version").text(), constraint.get("path").text())
			m.Dependencies = append(m.Dependencies, Dependency{Name: name, Listing: strings.TrimSpace(listing), Group: group})
		}
	}
}

// roots reads where the build back ends and pytest are told to look for packages.
func roots(dir string, tool value) (all []string) {
	add := func(folder string) {
		joined := path.Join(dir, folder)
		if folder != "" && !path.IsAbs(folder) && joined != ".." && !strings.HasPrefix(joined, "../") &&
			!slices.Contains(all, joined) {
			all = append(all, joined)
		}
	}
	for _, setting := range []string{
		"setuptools.packages.find.where", "setuptools.package-dir.", "pdm.build.package-dir", "maturin.python-source",
		"uv.build-backend.module-root", "hatch.build.sources", "hatch.build.targets.wheel.sources", "pytest.ini_options.pythonpath", "pytest.pythonpath",
	} {
		for _, folder := range tool.get(strings.Split(setting, ".")...).items() {
			add(folder.text())
		}
	}
	for _, entry := range tool.get("poetry", "packages").items() {
		add(entry.get("from").text())
	}
	for _, folder := range append(tool.get("hatch", "build", "packages").items(), tool.get("hatch", "build", "targets", "wheel", "packages").items()...) {
		if folder.text() != "" {
			add(path.Dir(path.Clean(folder.text())))
		}
	}
	folders := tool.get("setuptools", "package-dir")
	for _, name := range folders.keys() {
		if folder := path.Clean(folders.get(name).text()); path.Base(folder) == name {
			add(path.Dir(folder))
		}
	}
	return all
}

// Normal normalises the name of a distribution, so that all its spellings are equal.
func Normal(name string) string {
	rest := strings.TrimLeft(name, "_")
	parts := strings.FieldsFunc(strings.ToLower(rest), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	return name[:len(name)-len(rest)] + strings.Join(parts, "-")
}
