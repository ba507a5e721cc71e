package frameworks

import (
	"path"
	"strings"
)

// jsTools holds the tools whose settings are read, by the first part of the file's name, with the aliases that each has built in.
var jsTools = map[string]map[string]string{
	"vite": nil, "vitest": nil, "webpack": nil, "rspack": nil, "rsbuild": nil, "rollup": nil, "jest": nil, "metro": nil,
	"babel": nil, "craco": nil, "astro": nil, "next": nil, "playwright": nil, ".mocharc": nil,
	"svelte": {"$lib": "src/lib"},
	"vue":    {"@": "src"},
	"nuxt":   {"~": ".", "@": ".", "~~": ".", "@@": "."},
}

// JSSettings reports whether a file holds the settings of a known tool, and returns the aliases that come with that tool.
func JSSettings(file string) (aliases map[string]string, ok bool) {
	name := path.Base(file)
	tool, rest, _ := strings.Cut(name[1:], ".")
	aliases, ok = jsTools[name[:1]+tool]
	isWebpack := strings.HasPrefix(name, "webpack.")
	return aliases, ok &&
		(isWebpack || name[0] == '.' || strings.Contains(rest, "config") || strings.HasPrefix(rest, "workspace"))
}

// JSONSettings are the files of settings that are JSON. A package.json has them under JestKey.
var JSONSettings = []string{"jest.config.json", ".mocharc.json"}

// JestKey is the member of a package.json that holds Jest's settings.
const JestKey = "jest"

// JSSetting says what a key of some tool's settings means.
type JSSetting uint8

// The meanings.
const (
	JSAliases        JSSetting = iota + 1 // names or prefixes, with the paths that they stand for
	JSPatternAliases                      // the same with regular expressions
	JSExtensions                          // what is tried after a path
	JSModuleFolders                       // where bare names are sought
	JSSetupFiles                          // what runs before every test
	JSRootFolder                          // what <rootDir> stands for
)

// JSSettingKeys gives the meanings by key. A key counts wherever it stands in the file.
var JSSettingKeys = map[string]JSSetting{
	"alias":                JSAliases,
	"extraNodeModules":     JSAliases,
	"moduleNameMapper":     JSPatternAliases,
	"extensions":           JSExtensions,
	"sourceExts":           JSExtensions,
	"moduleFileExtensions": JSExtensions,
	"modules":              JSModuleFolders,
	"modulePaths":          JSModuleFolders,
	"moduleDirectories":    JSModuleFolders,
	"setupFiles":           JSSetupFiles,
	"setupFilesAfterEnv":   JSSetupFiles,
	"globalSetup":          JSSetupFiles,
	"globalTeardown":       JSSetupFiles,
	"testEnvironment":      JSSetupFiles,
	"snapshotSerializers":  JSSetupFiles,
	"require":              JSSetupFiles,
	"rootDir":              JSRootFolder,
}

// MetroNeeds lists the dependencies of a package whose files may have a variant for each of MetroPlatforms.
const MetroNeeds = "react-native expo"

// MetroPlatforms stand before the extension of a file.
var MetroPlatforms = []string{".ios", ".android", ".native", ".web"}

// JSVirtualPackage returns the package that makes up a module such as $app/state, or "".
func JSVirtualPackage(specifier string) string {
	if strings.HasPrefix(specifier, "$app/") || strings.HasPrefix(specifier, "$env/") || specifier == "$service-worker" {
		return "@sveltejs/kit"
	}
	return ""
}

// The names by which Jest and Vitest find files.
const (
	JSMockFolder = "__mocks__"
	// JSInSourceTests is what a source file asks for to declare tests of its own.
	JSInSourceTests = "import.meta.vitest"
)

// JSSnapshot returns the file that holds the snapshots of a test file.
func JSSnapshot(file string) string {
	return path.Join(path.Dir(file), "__snapshots__", path.Base(file)+".snap")
}

// MocksJSModule reports whether a call such as jest.mock replaces the module that it names.
func MocksJSModule(object, method string) bool {
	return (object == "jest" || object == "vi") && (method == "mock" || method == "doMock")
}

// RequiresWithMocks reports whether a function loads a module as require does, with some of its imports replaced.
func RequiresWithMocks(function string) bool { return function == "proxyquire" || function == "rewire" }
