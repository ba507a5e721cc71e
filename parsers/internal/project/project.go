// Package project makes packages of the manifests of Maven, Gradle, MSBuild and Cargo, and tells a linker
// which project holds a file and what that may use. It reads no format, and runs no build.
package project

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
)

// Manifest is what one file says of a project. It is an entry of the file's interface, so it has no positions.
type Manifest struct {
	// Name is empty for one that only holds settings, or other projects.
	Name         string       `json:"name,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	// Shared are the dependencies that projects in and below its folder may inherit.
	Shared []Dependency `json:"shared,omitempty"`
	// Published says that its public names are there for others.
	Published bool `json:"published,omitempty"`
	// Settings holds what only its own language reads.
	Settings map[string][]string `json:"settings,omitempty"`
	// Dir is its folder.
	Dir string `json:"-"`
}

// Dependency is another project, or a package from outside.
type Dependency struct {
	Name string `json:"name"`
	// Dir is the folder of a project, from the root, where the manifest tells it.
	Dir string `json:"dir,omitempty"`
	// Local says that the name is that of a project of this build, wherever that lies.
	Local bool `json:"local,omitempty"`
	// Inherited says that the rest is in the nearest manifest that shares a dependency under this name.
	Inherited bool `json:"inherited,omitempty"`
	// As is the name by which code knows it, if that is another.
	As string `json:"as,omitempty"`
	// Version and At are for its fact.
	Version string `json:"-"`
	At      int    `json:"-"`
}

// Format is the parser and resolver of one kind of manifest.
type Format struct {
	// ParserName is its key in the configuration, and Of the language whose files it holds.
	ParserName, Of string
	Handles        func(file string) bool
	// Parse returns what could be read, and the first error as "line 3: …".
	Parse func(file *parsers.File) (m Manifest, fault string)
}

func (f Format) Name() string               { return f.ParserName }
func (f Format) Language() string           { return f.ParserName }
func (f Format) CanHandle(file string) bool { return f.Handles(file) }

// Priority lets a build script become a module first.
func (Format) Priority() int { return 10 }

type packageMeta struct {
	Kind     string `json:"kind"`
	Language string `json:"language"`
	Dir      string `json:"dir"`
}

func (f Format) inFolder(dir string) string { return f.ParserName + " in " + dir }
func (f Format) named(name string) string   { return f.ParserName + " named " + name }

// Extract declares the package. Only its name and dependencies are searched, as the rest may hold credentials.
func (f Format) Extract(file *parsers.File, out *parsers.Output) error {
	m, fault := f.Parse(file)
	out.Partial = fault
	if len(out.Entities) == 0 {
		out.Kind = kb.SourceConfig
	}
	dir := path.Dir(file.Path)
	entry, err := json.Marshal(m)
	out.SetEntry(f.ParserName, entry)
	out.Provides = append(out.Provides, f.inFolder(dir))
	if m.Name == "" {
		return err
	}
	out.Provides = append(out.Provides, f.named(m.Name))
	e := &parsers.Entity{
		Key: kb.PackageKey(m.Name), Type: kb.Package, Name: m.Name, Summary: f.Of + " project " + m.Name, Kind: "package",
		Meta: packageMeta{Kind: "package", Language: strings.ToLower(f.Of), Dir: dir}, Spans: []parsers.Span{{}},
	}
	var lines []int
	var numbering declare.Numbering
	for _, d := range m.Dependencies {
		lines = append(lines, file.Line(d.At))
		e.Facts = append(e.Facts, parsers.Fact{
			Type: kb.Dependency, Key: numbering.Fact("version:" + d.Name), Text: strings.TrimSpace(d.Name + " " + d.Version),
			Span: parsers.Span{Start: d.At, End: d.At},
		})
	}
	out.Entities = append(out.Entities, e)
	references, _ := json.Marshal(lines) // numbers cannot fail
	out.SetReferences(f.ParserName, references)
	return err
}

// Link leads from a package to its dependencies.
func (f Format) Link(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	var lines []int
	err := json.Unmarshal(references, &lines)
	m := f.read(host, file)
	for i, d := range m.Dependencies[:min(len(lines), len(m.Dependencies))] {
		edge := parsers.Edge{
			Src: m.Key(), Dst: kb.PackageKey(d.Name), Type: kb.DependsOn, Strength: kb.Contract, Via: kb.ViaManifest,
			Name: d.Name, Line: lines[i], External: true,
		}
		if target := f.Target(host, m, d); target != nil {
			edge.Dst, edge.External = target.Key(), false
		}
		if edge.Dst != edge.Src {
			out.Edges = append(out.Edges, edge)
		}
	}
	return err
}

// Key returns that of its package, or nothing if there is no manifest.
func (m *Manifest) Key() string {
	if m == nil {
		return ""
	}
	return kb.PackageKey(m.Name)
}

func (f Format) read(host parsers.Host, file string) *Manifest {
	return parsers.Memo(host, f.ParserName+"\x00"+file, func() *Manifest {
		m := &Manifest{Dir: path.Dir(file)}
		_ = json.Unmarshal(host.Entry(file, f.ParserName), m) // a file that failed says nothing
		f.inherit(host, m)
		return m
	})
}

func (f Format) inherit(host parsers.Host, m *Manifest) {
	if !slices.ContainsFunc(m.Dependencies, func(d Dependency) bool { return d.Inherited }) {
		return
	}
	around := []*Manifest{m}
	if m.Dir != "." {
		around = append(around, f.Over(host, path.Dir(m.Dir))...)
	}
	shared := map[string]Dependency{}
	for _, outer := range slices.Backward(around) {
		for _, d := range outer.Shared {
			shared[cmp.Or(d.As, d.Name)] = d
		}
	}
	for i, d := range m.Dependencies {
		if whole, ok := shared[d.Name]; ok && d.Inherited {
			m.Dependencies[i] = whole
		}
	}
}

// Over returns the manifests of a folder and of those around it, the nearest first.
func (f Format) Over(host parsers.Host, dir string) []*Manifest {
	return parsers.Memo(host, f.inFolder(dir), func() (all []*Manifest) {
		for _, file := range host.Providers(f.inFolder(dir)) {
			all = append(all, f.read(host, file))
		}
		if dir == "." {
			return all
		}
		return append(all, f.Over(host, path.Dir(dir))...)
	})
}

// Holder returns the project that a folder belongs to, or nil.
func (f Format) Holder(host parsers.Host, dir string) *Manifest {
	for _, m := range f.Over(host, dir) {
		if m.Name != "" {
			return m
		}
	}
	return nil
}

// Target returns the project that a dependency means, or nil if it is from outside.
func (f Format) Target(host parsers.Host, from *Manifest, d Dependency) *Manifest {
	if d.Dir != "" {
		if m := f.Holder(host, d.Dir); m != nil && m.Dir == d.Dir {
			return m
		}
		return nil
	}
	if files := Nearest(host.Providers(f.named(d.Name)), from.Dir+"/"); d.Local && len(files) == 1 {
		return f.read(host, files[0])
	}
	return nil
}

// Reaches reports whether a project depends on the one in a folder, directly or not.
func (f Format) Reaches(host parsers.Host, from *Manifest, dir string) bool {
	return parsers.Memo(host, f.ParserName+" reached\x00"+from.Dir, func() map[string]bool {
		reached := map[string]bool{}
		for queue := []*Manifest{from}; len(queue) > 0; queue = queue[1:] {
			for _, d := range queue[0].Dependencies {
				if m := f.Target(host, queue[0], d); m != nil && !reached[m.Dir] {
					reached[m.Dir] = true
					queue = append(queue, m)
				}
			}
		}
		return reached
	})[dir]
}

// Nearest returns those of some files that share the most folders with another.
func Nearest(files []string, to string) (nearest []string) {
	most := 0
	for _, file := range files {
		shared := 0
		for i := 0; i < min(len(file), len(to)) && file[i] == to[i]; i++ {
			if file[i] == '/' {
				shared++
			}
		}
		if shared > most {
			most, nearest = shared, nil
		}
		if shared == most {
			nearest = append(nearest, file)
		}
	}
	return nearest
}

// Resolve returns a path of a manifest as one from the root, or nothing if it leads out of that.
func Resolve(manifest, relative string) string {
	joined := path.Join(path.Dir(manifest), strings.ReplaceAll(relative, `\`, "/"))
	if path.IsAbs(relative) || slices.Contains(strings.Split(joined, "/"), "..") {
		return ""
	}
	return joined
}
