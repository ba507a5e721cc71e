package modules

import (
	"io/fs"
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
)

// Standard is the path of the standard library's module, whose packages are imported without it.
const Standard = "std"

// Target is what an import path means: a package of the workspace, an outside one, or a problem.
type Target struct {
	// Scope has a folder if the package is in the workspace.
	ir.Scope
	// External is the required module, or else the import path itself.
	External string
	// Doubtful says that the sources of an outside package may yet be in the workspace: it has a copy of
	// the module, or no go.mod says where the package comes from.
	Doubtful bool
	Problem  string
}

// Resolve finds what an import means to the files of a folder.
func Resolve(host parsers.Host, dir, importPath string) Target {
	m := Over(host, dir)
	if importPath == "." || importPath == ".." || strings.HasPrefix(importPath, "./") ||
		strings.HasPrefix(importPath, "../") {
		if scope, ok := packageIn(host, folder(dir, importPath), "."); ok {
			return Target{Scope: scope}
		}
		return Target{Problem: "no indexed Go package is in that folder"}
	}
	if m == nil {
		return parsers.Memo(host, "go import\x00\x00"+importPath, func() Target { return withoutModule(host, importPath) })
	}
	return parsers.Memo(
		host,
		"go import\x00"+m.Dir+"\x00"+importPath,
		func() Target { return withModule(host, m, importPath) },
	)
}

// prefixes yields each way to split an import path into a module and the rest, longest module first.
func prefixes(importPath string) func(yield func(prefix, rest string) bool) {
	return func(yield func(prefix, rest string) bool) {
		for end := len(importPath); end > 0; end = strings.LastIndexByte(importPath[:end], '/') {
			rest := "."
			if end < len(importPath) {
				rest = importPath[end+1:]
			}
			if !yield(importPath[:end], rest) {
				return
			}
		}
	}
}

func withModule(host parsers.Host, m *Module, importPath string) Target {
	if m.Path == Standard {
		if scope, ok := packageIn(host, m.Dir, importPath); ok && Over(host, scope.Dir).Dir == m.Dir {
			return Target{Scope: scope}
		}
	}
	list, problem := buildList(host, m), ""
	for prefix, rest := range prefixes(importPath) {
		dir, listed := list[prefix]
		if !listed {
			continue
		}
		if dir == "" {
			return Target{External: prefix, Doubtful: host.HasEntity(kb.PackageKey(prefix))}
		}
		// A folder with a go.mod of its own is no part of the module around it.
		if scope, ok := packageIn(host, dir, rest); ok {
			if owner := Over(host, scope.Dir); owner != nil && owner.Dir == dir {
				return Target{Scope: scope}
			}
		}
		if problem == "" && !ir.IsStandard(importPath) {
			problem = "the module " + prefix + " has no indexed package in " + path.Join(dir, rest)
		}
	}
	if problem != "" {
		return Target{Problem: problem}
	}
	return unlisted(importPath)
}

// unlisted returns the target of an import that no go.mod accounts for.
func unlisted(importPath string) Target {
	return Target{External: importPath, Doubtful: !ir.IsStandard(importPath)}
}

// withoutModule resolves an import in a tree without a go.mod, from the paths by which external
// tests import their own folders.
func withoutModule(host parsers.Host, importPath string) Target {
	for prefix, rest := range prefixes(importPath) {
		for _, witness := range host.Providers(ir.Root(prefix)) {
			scope, ok := packageIn(host, string(host.Entry(witness, ir.Root(prefix))), rest)
			if ok && !isUnder(witness, "vendor") && !isUnder(witness, "testdata") && Over(host, path.Dir(witness)) == nil &&
				Over(host, scope.Dir) == nil {
				return Target{Scope: scope}
			}
		}
	}
	return unlisted(importPath)
}

func isUnder(dir, name string) bool { return strings.Contains("/"+dir, "/"+name+"/") }

// packageIn finds a package under the root of a module. As for the go tool, no path leads into a vendor folder, and one
// leads into testdata only by spelling it out.
func packageIn(host parsers.Host, root, rest string) (ir.Scope, bool) {
	if root == "" || !fs.ValidPath(rest) || isUnder(rest, "vendor") {
		return ir.Scope{}, false
	}
	scope := PackageOf(host, path.Join(root, rest))
	return scope, scope.Package != ""
}

// PackageOf returns the package that an import of a folder loads. Its name is empty if there is none.
// If the files have different package clauses, the majority wins. Package main counts only if there is no other.
func PackageOf(host parsers.Host, dir string) ir.Scope {
	return parsers.Memo(host, "go package\x00"+dir, func() ir.Scope {
		best, counts := "", map[string]int{}
		for _, file := range host.Providers(ir.Folder(dir)) {
			name := string(host.Entry(file, ir.PackageEntry))
			counts[name]++
			if best == "" || name != "main" && (best == "main" || counts[name] > counts[best]) {
				best = name
			}
		}
		return ir.Scope{Dir: dir, Package: best}
	})
}
