package manifest

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

// The folders are matched by the last word of their names, so "__fixtures__" and "test-fixtures" are both "fixtures".
var (
	fixtureFolders = []string{"fixture", "fixtures", "mocks", "testdata"}
	testFolders    = []string{"test", "tests", "spec", "specs", "e2e", "integration"}
	exampleFolders = []string{"example", "examples", "demo", "demos", "samples", "templates", "playground", "benchmarks"}
)

// IsFixture reports whether a package is test data or an example that may have borrowed the name of a real one.
// It looks at nothing but the manifest and its path.
func (m *Manifest) IsFixture() bool {
	parent := path.Dir(m.Dir)
	// A package right inside a test folder, such as tests/browser, is usually a suite of tests rather than their data.
	if within(parent, fixtureFolders) != "" || within(path.Dir(parent), testFolders[:2]) != "" {
		return true
	}
	spec, ok := m.dependency(m.Name)
	if !ok || m.Dir == "." || relpath.Relative(spec) ||
		strings.Contains(spec, ":") && !strings.HasPrefix(spec, "catalog:") {
		return false
	}
	// It needs a published package of its own name. A real tool may do so too, but only to build itself.
	return m.JSON.Get("dependencies").Get(m.Name) != nil || sideFolder(m.Dir) != ""
}

// sideFolder returns the outermost folder of tests, fixtures or examples above a package's folder, or "".
func sideFolder(dir string) string {
	return within(path.Dir(dir), slices.Concat(fixtureFolders, testFolders, exampleFolders))
}

// within returns the shortest beginning of a folder's path that ends in one of the names, or "".
// A folder right under "packages" is a package, whatever its name.
func within(dir string, names []string) string {
	folders := strings.Split(dir, "/")
	for i, folder := range folders {
		folder = strings.ToLower(strings.Trim(folder, "_"))
		lastWord := folder[strings.LastIndexAny(folder, "-_.")+1:]
		if slices.Contains(names, lastWord) && (i == 0 || folders[i-1] != "packages") {
			return strings.Join(folders[:i+1], "/")
		}
	}
	return ""
}

// standsIn reports whether the package in a folder is a fixture that a request by version does not mean,
// although a workspace's pattern may cover it.
func (r request) standsIn(dir string) bool {
	m := At(r.host, dir)
	if m == nil || !m.IsFixture() {
		return false
	}
	version := strings.TrimLeft(r.version, "^~=")
	return version != "*" && version != "" && version != m.JSON.Get("version").Text()
}

// outOfSight reports whether the package in a folder lies among tests, fixtures or examples, and the request does not.
func (r request) outOfSight(dir string) bool {
	side := sideFolder(dir)
	_, inside := relpath.Under(side, r.dir)
	return side != "" && !inside
}
