// Package locate finds the source file for a path as an import or a package.json writes it. Such a path may lack its
// extension, name a folder or a package's entry point, or point to build output that does not exist yet. It never
// returns a file that the scan did not find.
package locate

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

// Finder probes for files. Its methods return a path, or "" when they find none.
type Finder struct {
	Host parsers.Host
	// Suffixes is the importing project's "moduleSuffixes".
	Suffixes []string
	// CodeOnly passes over declaration files, and over the fields and conditions that name them, to find what runs.
	CodeOnly bool

	typedOnly bool
}

var (
	plainExtensions = []string{".ts", ".tsx", ".d.ts", ".js", ".jsx"}
	jsxExtensions   = []string{".tsx", ".ts", ".d.ts", ".jsx", ".js"}
	esmExtensions   = []string{".mts", ".d.mts", ".mjs"}
	cjsExtensions   = []string{".cts", ".d.cts", ".cjs"}

	// substitutes gives the extensions to try, in tsc's order, for one that is written.
	substitutes = map[string][]string{
		".ts": plainExtensions, ".d.ts": plainExtensions, ".js": plainExtensions,
		".tsx": jsxExtensions, ".jsx": jsxExtensions,
		".mts": esmExtensions, ".d.mts": esmExtensions, ".mjs": esmExtensions,
		".cts": cjsExtensions, ".d.cts": cjsExtensions, ".cjs": cjsExtensions,
	}
)

// splitExtension counts ".d.ts" and its kin as one extension.
func splitExtension(p string) (stem, extension string) {
	extension = path.Ext(p)
	stem = p[:len(p)-len(extension)]
	if shorter, ok := strings.CutSuffix(stem, ".d"); ok && substitutes[".d"+extension] != nil {
		return shorter, p[len(shorter):]
	}
	return stem, extension
}

func typed(extension string) bool {
	return substitutes[extension] != nil && strings.Contains(extension, "ts")
}

// IsDeclaration reports whether a file holds declarations only, as a.d.ts, a.d.mts and a.d.css.ts do.
func IsDeclaration(file string) bool {
	stem, extension := splitExtension(file)
	if strings.HasPrefix(extension, ".d.") {
		return true
	}
	return extension == ".ts" && strings.HasSuffix(strings.TrimSuffix(stem, path.Ext(stem)), ".d")
}

// Beside finds the code that a declaration file describes by its name, as a.d.mts does a.mjs.
func (f Finder) Beside(declarations string) string {
	f.CodeOnly = true
	stem, extension := splitExtension(declarations)
	return f.probe(stem, substitutes[extension]...)
}

// TypedFirst runs a search for TypeScript files alone and then for any, as tsc does inside packages and in node10 mode.
func (f Finder) TypedFirst(search func(Finder) string) string {
	if found := search(f.narrowed()); found != "" {
		return found
	}
	return search(f)
}

func (f Finder) narrowed() Finder {
	f.typedOnly = true
	return f
}

// Exact finds the file at p without trying other extensions.
func (f Finder) Exact(p string) string {
	stem, extension := splitExtension(p)
	if extension == "" || p == "." {
		return ""
	}
	return f.probe(stem, extension)
}

func (f Finder) probe(stem string, extensions ...string) string {
	if relpath.Outside(stem) {
		return ""
	}
	suffixes := f.Suffixes
	if len(suffixes) == 0 {
		suffixes = []string{""}
	}
	for _, extension := range extensions {
		if f.typedOnly && !typed(extension) || f.CodeOnly && IsDeclaration(stem+extension) {
			continue
		}
		for _, suffix := range suffixes {
			if file := stem + suffix + extension; f.Host.Exists(file) {
				return file
			}
		}
	}
	return ""
}

// File finds the file that an import of p means, which may be an asset such as a style sheet.
func (f Finder) File(p string) string {
	if p == "." {
		return ""
	}
	stem, extension := splitExtension(p)
	known := substitutes[extension]
	if found := f.probe(stem, known...); found != "" {
		return found
	}
	if extension == "" || known != nil {
		return f.probe(p, plainExtensions...)
	}
	if found := f.probe(stem+".d"+extension, ".ts"); found != "" {
		return found
	}
	if extension == ".json" {
		if found := f.Exact(p); found != "" {
			return found
		}
	}
	if found := f.probe(p, plainExtensions...); found != "" || f.typedOnly || relpath.Outside(p) || !f.Host.Exists(p) {
		return found
	}
	return p
}

// Folder finds the entry of a folder: what its own package.json names, else its index.
func (f Finder) Folder(dir string) string {
	// Most paths that are tried as folders are not, so check the scan's list before reading a package.json.
	if !relpath.Outside(dir) && f.Host.Exists(path.Join(dir, manifest.FileName)) {
		if m := manifest.At(f.Host, dir); m != nil {
			return f.main(m)
		}
	}
	return f.index(dir)
}

// Path finds p as a file, else as a folder.
func (f Finder) Path(p string) string {
	if found := f.File(p); found != "" {
		return found
	}
	return f.Folder(p)
}

func (f Finder) index(dir string) string { return f.probe(path.Join(dir, "index"), plainExtensions...) }

// named finds the file that a field of package.json, such as "main", names. If that is a folder, a package.json in it
// is ignored, so the search cannot loop.
func (f Finder) named(p string) string {
	if _, extension := splitExtension(p); typed(extension) {
		if found := f.Exact(p); found != "" {
			return found
		}
	}
	if found := f.File(p); found != "" {
		return found
	}
	return f.index(p)
}

// target finds the file that "exports" or "imports" names. Those fields get no implied extension and no index file.
func (f Finder) target(p string) string {
	if _, extension := splitExtension(p); extension == "" || typed(extension) {
		f.Suffixes = nil
		return f.Exact(p)
	}
	return f.File(p)
}

func first(candidates []string, find func(string) string) string {
	for _, candidate := range candidates {
		if found := find(candidate); found != "" {
			return found
		}
	}
	return ""
}
