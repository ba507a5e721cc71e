// Package manifest parses package.json, and resolves a package's name from a folder as a package manager would after
// installing. It never looks into node_modules or a lock file, and never evaluates a range of versions.
package manifest

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

// FileName is the name of every manifest.
const FileName = "package.json"

// Sections lists the fields that hold dependencies.
// Where several name one package, the first decides what is installed.
var Sections = []string{"optionalDependencies", "dependencies", "devDependencies", "peerDependencies"}

// Manifest is one package.json.
type Manifest struct {
	// Dir is its folder, "." for the root.
	Dir string
	// Name is empty for a manifest that only configures its folder.
	Name string
	JSON *jsontree.Value
}

// Parse reads the manifest of a folder.
func Parse(dir, text string) (*Manifest, error) {
	tree, err := jsontree.Parse(text)
	if err != nil {
		return nil, err
	}
	if tree.Kind() != jsontree.Object {
		return nil, errors.New("line 1: package.json must hold an object")
	}
	return &Manifest{Dir: dir, Name: strings.TrimSpace(tree.Get("name").Text()), JSON: tree}, nil
}

// At returns the manifest in a folder, or nil. One that does not parse is empty, as it is for tsc.
func At(host parsers.Host, dir string) *Manifest {
	if relpath.Outside(dir) {
		return nil
	}
	return parsers.Memo(host, "manifest\x00"+dir, func() *Manifest {
		text, ok := host.Read(path.Join(dir, FileName))
		if !ok {
			return nil
		}
		m, err := Parse(dir, text)
		if err != nil {
			return &Manifest{Dir: dir}
		}
		return m
	})
}

// Enclosing returns the manifests in a folder and above it, the nearest first.
func Enclosing(host parsers.Host, dir string) []*Manifest {
	if relpath.Outside(dir) {
		return nil
	}
	return parsers.Memo(host, "manifests\x00"+dir, func() []*Manifest {
		var above []*Manifest
		if dir != "." {
			above = Enclosing(host, path.Dir(dir))
		}
		if m := At(host, dir); m != nil {
			return append([]*Manifest{m}, above...)
		}
		return above
	})
}

// Nearest returns the manifest that governs a folder, or nil.
func Nearest(host parsers.Host, dir string) *Manifest {
	if all := Enclosing(host, dir); len(all) > 0 {
		return all[0]
	}
	return nil
}

// Provided returns the name under which Host.Providers lists the manifests of a package.
func Provided(name string) string { return "npm:" + name }

// Path returns the manifest's own path.
func (m *Manifest) Path() string { return path.Join(m.Dir, FileName) }

// Exports returns the "exports" field, or nil when it is absent or null.
func (m *Manifest) Exports() *jsontree.Value {
	if exports := m.JSON.Get("exports"); exports.Kind() != jsontree.Null {
		return exports
	}
	return nil
}

// IsPublished reports whether others may install the package.
func (m *Manifest) IsPublished() bool { return m.Name != "" && !m.JSON.Get("private").True() }

// ExportsPattern reports whether its "exports" have a wildcard.
func (m *Manifest) ExportsPattern() bool {
	return slices.ContainsFunc(m.Exports().Members(), func(v *jsontree.Value) bool { return strings.Contains(v.Key, "*") })
}

func (m *Manifest) dependency(name string) (spec string, ok bool) {
	for _, section := range Sections {
		if entry := m.JSON.Get(section).Get(name); entry != nil {
			return entry.Text(), true
		}
	}
	return "", false
}

// DependsOnAny reports whether a manifest in or above a folder lists one of some packages, which spaces separate.
func DependsOnAny(host parsers.Host, dir, names string) bool {
	for _, m := range Enclosing(host, dir) {
		for name := range strings.FieldsSeq(names) {
			if _, ok := m.dependency(name); ok {
				return true
			}
		}
	}
	return false
}

// Split cuts a bare specifier into a package's name and the path after it, which may be empty.
// ok is false when no package could have that name.
func Split(specifier string) (name, subpath string, ok bool) {
	name, subpath, _ = strings.Cut(specifier, "/")
	if scope, scoped := strings.CutPrefix(name, "@"); scoped {
		var inner string
		inner, subpath, _ = strings.Cut(subpath, "/")
		return name + "/" + inner, subpath, plainName(scope) && plainName(inner)
	}
	return name, subpath, plainName(name) && name[0] != '_'
}

// plainName allows capitals, which the registry once did.
func plainName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return name != "" && name[0] != '.' && strings.Trim(name, allowed) == ""
}

// Unversioned drops the "@range" from "name@range". A scope's "@" stays.
func Unversioned(text string) string {
	if at := strings.LastIndexByte(text, '@'); at > 0 {
		return text[:at]
	}
	return text
}
