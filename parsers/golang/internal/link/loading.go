package link

import (
	"maps"
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/modules"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// loaded is one file of a package, with what loading it does.
type loaded struct {
	path, effect string
	// imports are the folders of the workspace's packages that it imports.
	imports []string
}

func filesOf(host parsers.Host, scope ir.Scope) []loaded {
	return parsers.Memo(host, "go files\x00"+scope.Dir+"\x00"+scope.Package, func() (files []loaded) {
		entries := []string{ir.ImportsEntry}
		if m := modules.Over(host, scope.Dir); m == nil || m.Path == modules.Standard || ir.IsStandard(m.Path) {
			entries = append(entries, ir.StandardEntry)
		}
		for _, file := range host.Providers(ir.Folder(scope.Dir)) {
			if string(host.Entry(file, ir.PackageEntry)) != scope.Package {
				continue
			}
			f := loaded{path: file, effect: string(host.Entry(file, ir.LoadEntry))}
			for _, entry := range entries {
				for _, importPath := range ir.SplitList(host.Entry(file, entry)) {
					if target := modules.Resolve(host, scope.Dir, importPath); target.Package != "" {
						f.imports = append(f.imports, target.Dir)
					}
				}
			}
			files = append(files, f)
		}
		return files
	})
}

// crowd is the number of files that run at load, above which importers get to them through one of them.
// Else the edges would be as many as those files times the importers.
const crowd = 16

// loading is what an importer of a package must be linked with.
type loading struct {
	// files leaves out those behind the hub, and those whose imports the hub leads to.
	files []loaded
	hub   string
	// behind are the files that the hub imports in the importers' stead.
	behind []loaded
}

func loadingOf(host parsers.Host, scope ir.Scope) loading {
	return parsers.Memo(host, "go loading\x00"+scope.Dir+"\x00"+scope.Package, func() loading {
		all := filesOf(host, scope)
		running := slices.DeleteFunc(slices.Clone(all), func(f loaded) bool { return f.effect == "" })
		if len(running) <= crowd {
			return loading{files: all}
		}
		first := max(0, slices.IndexFunc(running, func(f loaded) bool { return f.effect == ir.Registers }))
		hub := running[first]
		found := loading{hub: hub.path, behind: slices.Delete(running, first, first+1)}
		reached := map[string]bool{}
		for _, f := range append([]loaded{hub}, found.behind...) {
			for _, dir := range f.imports {
				reached[dir] = true
			}
		}
		hub.imports = slices.Sorted(maps.Keys(reached))
		found.files = []loaded{hub}
		for _, f := range all {
			if slices.ContainsFunc(f.imports, func(dir string) bool { return !reached[dir] }) {
				found.files = append(found.files, f)
			}
		}
		return found
	})
}

// loadCrowd links the hub of a package to the other files that run at load.
func (l *linker) loadCrowd() {
	if string(l.host.Entry(l.home.path, ir.LoadEntry)) == "" || ir.IsTest(l.home.path) {
		return
	}
	if own := loadingOf(l.host, l.home.scope); own.hub == l.home.path {
		for _, f := range own.behind {
			l.emit.Import(&term.Use{Line: 1, Name: ".", Via: kb.ViaImport}, f.path).SideEffect = f.effect == ir.Registers
		}
	}
}

// loadTests links a test file to the init functions and the TestMain of the others in its folder, which its binary runs.
func (l *linker) loadTests() {
	dir := l.home.scope.Dir
	files := l.host.Providers(ir.Setup(dir))
	if len(files) > crowd && files[0] != l.home.path {
		l.emit.Import(&term.Use{Line: 1, Name: ".", Via: kb.ViaImport}, files[0])
		files = files[:1]
	}
	for _, file := range files {
		for _, name := range ir.SplitList(l.host.Entry(file, ir.Setup(dir))) {
			if file != l.home.path {
				l.emit.Edge(&term.Use{Line: 1, Name: name, Via: kb.ViaCall}, kb.SymbolKey(file, name))
			}
		}
	}
}

// load links an import of a package to some of its files: those that are used, and those that run code when loaded.
// It adds just enough other files for every package that the imported one depends on to stay reachable.
func (l *linker) load(use *term.Use, scope ir.Scope, used map[string]bool) {
	blank := use.Has(term.SideEffect)
	files := loadingOf(l.host, scope).files
	if blank {
		files = filesOf(l.host, scope)
	}
	sideEffects := map[string]bool{}
	reached := map[string]bool{}
	for file := range used {
		sideEffects[file] = false
	}
	choose := func(f loaded) {
		sideEffects[f.path] = blank || f.effect == ir.Registers && !used[f.path]
		for _, dir := range f.imports {
			reached[dir] = true
		}
	}
	for _, f := range files {
		if blank || used[f.path] || f.effect != "" {
			choose(f)
		}
	}
	for _, f := range files {
		if slices.ContainsFunc(f.imports, func(dir string) bool { return !reached[dir] }) {
			choose(f)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(sideEffects)) {
		l.emit.Import(use, file).SideEffect = sideEffects[file]
	}
}
