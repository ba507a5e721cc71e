package ir

import (
	"path"
	"strconv"
	"strings"
	"unicode"
)

// Language is the key of the references of a Go file.
const Language = "go"

// Ignored ends the package name of a file that the go tool never builds, which keeps its declarations from the others.
const Ignored = "!"

// A Scope is a package: the files of one folder that have the same package clause.
type Scope struct{ Dir, Package string }

// Declares is provided by the files that declare a name, which is also their entry for it.
func (s Scope) Declares(name string) string { return "go " + s.Package + " " + name + " " + s.Dir }

// Methods is the name declared by a file that has methods of a type. Its entry lists them, and each has the entry Type.Method.
func Methods(typeName string) string { return typeName + "." }

// Embeds is provided by the files with a type that embeds the name. Their entry of that name lists those types.
// The scope is that of a name without a qualifier, and else zero.
func (s Scope) Embeds(name string) string { return "go-embeds " + s.Package + " " + name + " " + s.Dir }

// Requires is provided by the files with an interface that is filed under this method. Their entry of that name lists them.
func Requires(method string, params, results int) string {
	return "go-requires " + method + " " + strconv.Itoa(params) + " " + strconv.Itoa(results)
}

// Composed is like Requires, for the interfaces that only embed those of the standard library.
const Composed = "go-composed"

// Folder is provided by the files that an import of a folder loads.
func Folder(dir string) string { return "go-folder " + dir }

// Setup is provided by the test files that declare init or TestMain. Their entry of that name lists which.
func Setup(dir string) string { return "go-setup " + dir }

// Root is provided by an external test that shows an import path to mean a folder. Its entry of that name is the folder.
func Root(importPath string) string { return "go-root " + importPath }

// The entries that describe a file as a whole. No identifier has a hyphen.
const (
	PackageEntry = "-package"
	// LoadEntry is Initialises or Registers if loading the file runs code.
	LoadEntry = "-load"
	// ImportsEntry and StandardEntry list the imports. They are apart so that a new import of "fmt" relinks no other file.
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

// IsPath reports whether a string, which escapes may have filled with anything, can be the path of a package or a module.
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

// UsualName returns the name that convention gives the package of an import path: yaml for gopkg.in/yaml.v3 and for x/go-yaml/v2.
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
