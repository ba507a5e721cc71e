package frameworks

import _ "embed"

// A JSSketch says, in TypeScript, how a package passes a workspace's own types from one place to another.
// It declares the package's exports at its top level. What it leaves out gives a value from outside the workspace.
type JSSketch struct{ Declarations string }

var (
	//go:embed sketches/react.txt
	reactDeclarations string
	//go:embed sketches/vue.txt
	vueDeclarations string
	//go:embed sketches/typeorm.txt
	typeORMDeclarations string

	reactSketch   = &JSSketch{Declarations: reactDeclarations}
	vueSketch     = &JSSketch{Declarations: vueDeclarations}
	typeORMSketch = &JSSketch{Declarations: typeORMDeclarations}
)

// JSSketchOf returns the sketch of an outside package, or nil.
func JSSketchOf(packageName string) *JSSketch {
	switch packageName {
	case "react", "preact":
		return reactSketch
	case "vue", "@vue/reactivity":
		return vueSketch
	case "typeorm":
		return typeORMSketch
	}
	return nil
}

// JSPackageOfGlobal returns the package whose types are known under a global name without an import, or "".
func JSPackageOfGlobal(name string) string {
	if name == "React" {
		return "react"
	}
	return ""
}

// The sketches of the libraries of other languages, each in its own language.
var (
	//go:embed sketches/java.txt
	JavaSketch string
	//go:embed sketches/csharp.txt
	CSharpSketch string
	//go:embed sketches/rust.txt
	RustSketch string
)

var (
	rustLibraries = set("std core alloc")
	rustLikeStd   = set(
		"Result Mutex RwLock HashMap HashSet IndexMap IndexSet FxHashMap FxHashSet Lazy OnceCell Context Future",
	)
)

// IsSketchedInRust reports whether the sketch describes what a crate exports under some name.
// Other crates follow the standard library in a few types.
func IsSketchedInRust(crate, name string) bool { return rustLibraries[crate] || rustLikeStd[name] }

// IsRustLibrary reports whether a crate comes with the compiler.
func IsRustLibrary(crate string) bool { return rustLibraries[crate] || crate == "proc_macro" }
