package rust

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/link"
)

var projects = project.Format{
	ParserName: "rust-project", Of: "Rust", Parse: parseCargo,
	Handles: func(file string) bool { return path.Base(file) == "Cargo.toml" },
}

// NewProjects returns the parser of Cargo.toml.
func NewProjects() parsers.Parser { return projects }

type dependencies struct {
	Normal map[string]any `toml:"dependencies"`
	Dev    map[string]any `toml:"dev-dependencies"`
	Build  map[string]any `toml:"build-dependencies"`
}

type cargo struct {
	dependencies
	Package struct {
		Name    string
		Publish any
		// Description is needed by a registry, so a package without one is not published.
		Description any
	}
	Lib       struct{ Name, Path string }
	Target    map[string]dependencies
	Workspace dependencies
}

// parseCargo takes the dependencies of every target.
func parseCargo(file *parsers.File) (m project.Manifest, fault string) {
	var c cargo
	if err := toml.Unmarshal([]byte(file.Text), &c); err != nil {
		line := 1
		if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ = placed.Position()
		}
		fault = fmt.Sprintf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	m.Name = c.Package.Name
	m.Published = c.Package.Publish != false && c.Package.Description != nil
	m.Settings = map[string][]string{
		link.LibraryFile: {project.Resolve(file.Path, cmp.Or(c.Lib.Path, "src/lib.rs"))},
		link.LibraryName: {cmp.Or(c.Lib.Name, link.CrateName(m.Name))},
	}
	for _, name := range slices.Sorted(maps.Keys(c.Workspace.Normal)) {
		m.Shared = append(m.Shared, dependency(file.Path, name, c.Workspace.Normal[name]))
	}
	groups := []dependencies{c.dependencies}
	for _, target := range slices.Sorted(maps.Keys(c.Target)) {
		groups = append(groups, c.Target[target])
	}
	lines := linesOfKeys(file.Text)
	for _, group := range groups {
		for _, table := range []map[string]any{group.Normal, group.Dev, group.Build} {
			for _, name := range slices.Sorted(maps.Keys(table)) {
				d := dependency(file.Path, name, table[name])
				d.At = lines[name]
				d.Local = d.Local && d.Name != m.Name
				m.Dependencies = append(m.Dependencies, d)
			}
		}
	}
	return m, fault
}

// dependency takes one without a path for a package of the workspace if there is one of its name,
// since that is what [patch] makes of it.
func dependency(manifest, name string, value any) project.Dependency {
	d := project.Dependency{Name: name, Local: true}
	d.Version, _ = value.(string)
	table, _ := value.(map[string]any)
	d.Inherited = table["workspace"] == true
	if version, ok := table["version"].(string); ok {
		d.Version = version
	}
	if real, ok := table["package"].(string); ok {
		d.Name, d.As = real, name
	}
	if relative, ok := table["path"].(string); ok {
		d.Dir = project.Resolve(manifest, relative)
	}
	return d
}

// linesOfKeys returns the offset of the first line on which each key, or the table of a dependency, begins.
func linesOfKeys(text string) map[string]int {
	offsets, at := map[string]int{}, 0
	for line := range strings.Lines(text) {
		key := strings.TrimSpace(line)
		if _, name, isTable := strings.Cut(key, "dependencies."); isTable && strings.HasPrefix(key, "[") {
			key = name
		}
		if end := strings.IndexAny(key, " =.]"); end > 0 && offsets[key[:end]] == 0 {
			offsets[key[:end]] = at
		}
		at += len(line)
	}
	return offsets
}
