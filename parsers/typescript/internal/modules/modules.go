// Package modules tells which file or package an import's specifier means, as tsc
// would once the workspace was installed and built, though it needs neither. It
// never leaves the root, and never takes a file because its name is similar.
package modules

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
	"github.com/bunner-kb/bunner-kb/parsers/internal/tsconfig"
)

// Result is where a specifier leads. Exactly one of Path, Package and Reason is set.
type Result struct {
	// Path is a file of the workspace, which may be an asset such as JSON or a style sheet.
	Path string
	// Code is the file that is loaded at run time when Path is a declaration file, and otherwise empty.
	// It is empty too when the declarations describe nothing in the workspace. It may be an asset.
	Code string
	// Variants are the files that stand in for Path on other platforms.
	Variants []string
	// Package is the name of an external package: "lodash", "@scope/x", "node:fs", "bun:test".
	Package string
	// Reason says why the specifier leads nowhere.
	Reason string
	// Missing says that it names a file of the workspace, and there is none.
	Missing bool
}

// Resolve follows a specifier from the file that holds it. require says that it is the argument of require().
func Resolve(host parsers.Host, importer, specifier string, require bool) Result {
	config := parsers.Memo(host, "project\x00"+importer, func() *tsconfig.Config { return tsconfig.For(host, importer) })
	r := resolver{
		host:   host,
		dir:    path.Dir(importer),
		config: config,
		files:  locate.Finder{Host: host, Suffixes: config.ModuleSuffixes},
	}
	// Bundlers take what follows a "?" as an instruction for loading the file.
	specifier, _, _ = strings.Cut(specifier, "?")
	if virtual := frameworks.JSVirtualPackage(specifier); virtual != "" {
		return Result{Package: virtual}
	}
	if relpath.Relative(specifier) {
		last := specifier[strings.LastIndexAny(specifier, `/\`)+1:]
		target := relpath.Join(r.dir, specifier)
		folder := last == "" || last == "." || last == ".."
		// The memo's key is the target path, so that all the folders of a project share the answer.
		key := "import-path\x00" + config.Path + "\x00" + strconv.FormatBool(folder) + "\x00" + target
		return parsers.Memo(host, key, func() Result {
			return r.asBundled(r.withCode(func(r resolver) Result { return r.relative(target, folder) }), target)
		})
	}
	r.loader = r.loaderOf(importer, require)
	key := "import-name\x00" + config.Path + "\x00" + r.dir + "\x00" + r.loader + "\x00" + specifier
	return parsers.Memo(host, key, func() Result {
		return r.withVariants(r.withCode(func(r resolver) Result { return r.bare(specifier) }))
	})
}

// A resolver serves the files of one folder that share a project and a loader.
type resolver struct {
	host   parsers.Host
	dir    string
	config *tsconfig.Config
	files  locate.Finder
	// loader is the condition "import" or "require".
	loader string
}

// withCode resolves a specifier as the compiler does and, if that ends at declarations, once more as a runtime does.
func (r resolver) withCode(resolve func(resolver) Result) Result {
	result := resolve(r)
	if !locate.IsDeclaration(result.Path) {
		return result
	}
	r.files.CodeOnly = true
	result.Code = resolve(r).Path
	if result.Code == "" || locate.IsDeclaration(result.Code) {
		result.Code = r.files.Beside(result.Path)
	}
	return result
}

// loaderOf returns the package condition of an import.
// An import statement counts as require() in a file compiled to CommonJS.
func (r resolver) loaderOf(importer string, require bool) string {
	switch extension := path.Ext(importer); {
	case require || extension == ".cts" || extension == ".cjs":
		return "require"
	case extension == ".mts" || extension == ".mjs":
		return "import"
	case r.config.CommonJS && r.config.Resolution == tsconfig.Bundler:
		return "require"
	case r.config.Resolution != tsconfig.Node16:
		return "import"
	}
	if m := manifest.Nearest(r.host, r.dir); m != nil && m.JSON.Get("type").Text() == "module" {
		return "import"
	}
	return "require"
}

// relative resolves the target of a relative specifier. folder says that the specifier can only
// name a folder, as "./a/" does.
func (r resolver) relative(target string, folder bool) Result {
	if relpath.Outside(target) {
		return unresolved("the path leads outside the workspace")
	}
	found := r.search(func(files locate.Finder) string {
		found := find(files, target, folder)
		for _, other := range r.inOtherRoots(target) {
			if found == "" {
				found = find(files, other, folder)
			}
		}
		return found
	})
	if found != "" {
		return Result{Path: found}
	}
	// Node and bundlers add these extensions, though tsc does not.
	for _, extension := range []string{".json", ".mts", ".mjs"} {
		if !folder && r.host.Exists(target+extension) {
			return Result{Path: target + extension}
		}
	}
	if name := installed(target); name != "" {
		return Result{Package: name}
	}
	return Result{Reason: "no indexed file matches " + target + ": it is missing, ignored or not built", Missing: true}
}

func find(files locate.Finder, target string, folder bool) string {
	if folder {
		return files.Folder(target)
	}
	return files.Path(target)
}

// search makes the passes over the files that the project's mode calls for.
func (r resolver) search(search func(locate.Finder) string) string {
	if r.config.Resolution == tsconfig.Node10 {
		return r.files.TypedFirst(search)
	}
	return search(r.files)
}

// inOtherRoots returns the places that "rootDirs" merges with a path.
func (r resolver) inOtherRoots(target string) []string {
	own, rest := "", ""
	for _, root := range r.config.RootDirs {
		if inner, ok := relpath.Under(root, target); ok && (own == "" || len(inner) < len(rest)) {
			own, rest = root, inner
		}
	}
	var others []string
	for _, root := range r.config.RootDirs {
		if own != "" && root != own {
			others = append(others, path.Join(root, rest))
		}
	}
	return others
}

// installed returns the package that a path through node_modules leads into, or "".
func installed(target string) string {
	const folder = "/node_modules/"
	target = "/" + target
	if i := strings.LastIndex(target, folder); i >= 0 {
		if name, _, ok := manifest.Split(target[i+len(folder):]); ok && !strings.HasPrefix(name, "@types/") {
			return name
		}
	}
	return ""
}

func unresolved(format string, arguments ...any) Result {
	return Result{Reason: fmt.Sprintf(format, arguments...)}
}
