package ir

import (
	"path"
	"strconv"
	"strings"
	"unicode"
)

// Language is the key of the references of a Go file.
const Language = "go"

// Ignored is appended to the package name of a file that the go tool never builds, so that
// other files do not see its names.
const Ignored = "!"

// A Scope is a package: the files of one folder that have the same package clause.
type Scope struct{ Dir, Package string }

// Declares returns the name that a file provides if it declares this identifier in the package.
func (s Scope) Declares(name string) string { return "go " + s.Package + " " + name + " " + s.Dir }

// Methods returns the pseudo-identifier that a file declares if it has methods of a type.
// The file's entry of that name lists the methods, and each method has the entry Type.Method.
func Methods(typeName string) string { return typeName + "." }

// Embeds returns the name that a file provides if it has types that embed a type of this name. Its entry lists them.
// For a qualified name such as io.Reader the package is not known yet, so the scope is the zero Scope.
func (s Scope) Embeds(name string) string { return "go-embeds " + s.Package + " " + name + " " + s.Dir }

// Aliases returns the name that a file provides if it declares aliases of this type of the package.
// Its entry lists them.
func (s Scope) Aliases(name string) string {
	return "go-aliases " + s.Package + " " + name + " " + s.Dir
}

// Requires returns the name that a file provides if it has interfaces whose longest method is this one.
// Its entry lists them.
func Requires(method string, params, results int) string {
	return "go-requires " + method + " " + strconv.Itoa(params) + " " + strconv.Itoa(results)
}

// Composed is like Requires, for the interfaces that only embed those of the standard library.
const Composed = "go-composed"

// Folder returns the name that a file provides if an import of the folder loads it.
func Folder(dir string) string { return "go-folder " + dir }

// Setup returns the name that a test file provides if it declares init or TestMain. Its entry lists which of them.
func Setup(dir string) string { return "go-setup " + dir }

// Root returns the name that an external test provides if it shows which folder an import path means.
// Its entry is the folder.
func Root(importPath string) string { return "go-root " + importPath }

// The entries that describe a file as a whole. No identifier has a hyphen.
const (
	PackageEntry = "-package"
	// LoadEntry is Initialises or Registers if loading the file runs code.
	LoadEntry = "-load"
	// ImportsEntry lists the imports, and StandardEntry those of the standard library.
	// They are separate so that a new import of "fmt" relinks no other file.
	ImportsEntry  = "-imports"
	StandardEntry = "-standard"
)

// What loading a file does.
const (
	Initialises = "calls" // a variable's initialiser calls something
	Registers   = "init"  // it has an init function or a blank import
)

// JoinList encodes an entry that lists names.
func JoinList(names []string) []byte { return []byte(strings.Join(names, " ")) }

// SplitList decodes such an entry.
func SplitList(entry []byte) []string { return strings.Fields(string(entry)) }

// IsTest reports whether only "go test" builds a file.
func IsTest(file string) bool { return strings.HasSuffix(file, "_test.go") }

// IsPath reports whether an unquoted string can be the path of a package or a module.
func IsPath(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsGraphic(r) || unicode.IsSpace(r) || r == unicode.ReplacementChar
	})
}

const standardFolders = " archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go hash" +
	" html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort strconv strings structs sync" +
	" syscall testing text time unicode unique unsafe weak "

// IsStandard reports whether an import path begins as those of the standard library do.
func IsStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return strings.Contains(standardFolders, " "+first+" ")
}

// UsualName returns the name that convention gives the package of an import path: yaml for
// gopkg.in/yaml.v3 and for x/go-yaml/v2.
func UsualName(importPath string) string {
	name := path.Base(importPath)
	if version, ok := strings.CutPrefix(name, "v"); ok && version != "" && strings.Trim(version, "0123456789") == "" {
		name = path.Base(path.Dir(importPath))
	}
	name = strings.TrimPrefix(strings.TrimPrefix(name, "go-"), "go.")
	if end := strings.IndexAny(name, ".-"); end > 0 {
		return name[:end]
	}
	return name
}
