package locate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

// mainFields name a package's entry when it has no "exports". tsc reads the first three.
var mainFields = []string{"typings", "types", "main", "source", "module"}

// typesFields are those of mainFields that only the compiler reads.
var typesFields = mainFields[:2]

// Exported finds a subpath of a package through its "exports". The subpath is empty for the package itself.
func (f Finder) Exported(m *manifest.Manifest, subpath string, conditions []string) string {
	targets := func(active manifest.Conditions) []string { return m.Exported(subpath, active) }
	own := targets(f.active(conditions))
	if found := f.narrowed().declared(m, within(m, own), Finder.target); found != "" {
		return found
	}
	if found := f.conditional(m, conditions, targets); found != "" || subpath != "" {
		return found
	}
	return f.bundled(m, own)
}

// Imported finds the file of a package that a specifier such as "#db" stands for.
func (f Finder) Imported(m *manifest.Manifest, specifier string, conditions []string) string {
	return f.conditional(m, conditions, func(active manifest.Conditions) []string {
		targets := m.Imported(specifier, active)
		if i := slices.IndexFunc(targets, func(target string) bool { return !relpath.Relative(target) }); i >= 0 {
			return targets[:i] // from here on the targets name other packages
		}
		return targets
	})
}

// Active returns the export conditions that tsc applies, together with those that the importer adds.
func Active(conditions []string) manifest.Conditions {
	return func(condition string) bool {
		if versions, ok := strings.CutPrefix(condition, "types@"); ok {
			return compilerSatisfies(versions)
		}
		return condition == "types" || slices.Contains(conditions, condition)
	}
}

func (f Finder) active(conditions []string) manifest.Conditions {
	if f.CodeOnly {
		return func(condition string) bool { return slices.Contains(conditions, condition) }
	}
	return Active(conditions)
}

// conditional resolves conditional exports or imports, trying the best evidence first: what tsc would find, what the
// package marks as its source, and what the usual folder names suggest. The conditions of other loaders come last,
// because it is not always known whether the importer uses import or require.
func (f Finder) conditional(
	m *manifest.Manifest,
	conditions []string,
	targets func(manifest.Conditions) []string,
) string {
	strict := f.active(conditions)
	withSource := func(condition string) bool {
		return strict(condition) || strings.HasSuffix(condition, "source") || condition == "development"
	}
	anyLoader := f.active(append([]string{"import", "require", "node", "module"}, conditions...))
	own := within(m, targets(strict))
	others := within(m, targets(anyLoader))
	for _, search := range []func() string{
		func() string { return f.declared(m, own, Finder.target) },
		func() string { return f.declared(m, within(m, targets(withSource)), Finder.named) },
		func() string { return f.conventional(m, own) },
		func() string { return f.built(m, others) },
	} {
		if found := search(); found != "" {
			return found
		}
	}
	return ""
}

// Unexported finds a subpath of a package without regard to its "exports". The subpath is empty for the package itself.
func (f Finder) Unexported(m *manifest.Manifest, subpath string) string {
	if subpath == "" {
		return f.TypedFirst(func(f Finder) string { return f.main(m) })
	}
	redirected := within(m, f.versioned(m, subpath))
	plain := within(m, []string{subpath})
	for _, targets := range [][]string{redirected, plain} {
		// Path also takes a folder with a package.json of its own, which is how subpaths were offered before "exports".
		if found := f.TypedFirst(func(f Finder) string { return f.declared(m, targets, Finder.Path) }); found != "" {
			return found
		}
	}
	return f.conventional(m, append(redirected, plain...))
}

// main finds the entry that a package's fields name. Unlike tsc, it tries the next field when one names nothing.
func (f Finder) main(m *manifest.Manifest) string {
	var written []string
	for _, field := range mainFields {
		if f.CodeOnly && slices.Contains(typesFields, field) {
			continue
		}
		if target := m.JSON.Get(field).Text(); target != "" {
			written = append(written, target)
		}
	}
	if len(written) == 0 {
		written = []string{"index.js"}
	}
	written = append(f.versioned(m, path.Clean(written[0])), written...)
	targets := within(m, written)
	// The pass for TypeScript files alone stops here, so that an existing JavaScript file wins over a guess by folder
	// names.
	if found := cmp.Or(f.declared(m, targets, Finder.named), f.index(m.Dir)); found != "" || f.typedOnly {
		return found
	}
	if found := f.conventional(m, targets); found != "" {
		return found
	}
	return f.bundled(m, written)
}

// Entry finds the source file of one entry point, given as a field of the manifest writes it.
func (f Finder) Entry(m *manifest.Manifest, written string) string {
	if found := f.built(m, within(m, []string{written})); found != "" || !slices.Contains(mainEntries(m), written) {
		return found
	}
	return f.bundled(m, []string{written})
}

func (f Finder) built(m *manifest.Manifest, targets []string) string {
	if found := f.declared(m, targets, Finder.named); found != "" {
		return found
	}
	return f.conventional(m, targets)
}

// declared returns a file for the first target that has one: the source from which a tsconfig of the package builds it,
// or else the target itself. The source is preferred so that the answer is the same before and after a build.
func (f Finder) declared(m *manifest.Manifest, targets []string, existing func(Finder, string) string) string {
	return first(targets, func(target string) string {
		if found := f.emitted(m, target); found != "" {
			return found
		}
		return existing(f, target)
	})
}

func within(m *manifest.Manifest, written []string) []string {
	targets := make([]string, len(written))
	for i, target := range written {
		targets[i] = relpath.Join(m.Dir, target)
	}
	return targets
}

// mainEntries returns every path that stands for the package's bare name, as written.
func mainEntries(m *manifest.Manifest) []string {
	var written []string
	for _, field := range mainFields {
		written = append(written, m.JSON.Get(field).Texts()...)
	}
	for _, leaf := range m.MainExport().Leaves() {
		written = append(written, leaf.Text())
	}
	return written
}

// versioned returns where "typesVersions" sends a path inside the package.
func (f Finder) versioned(m *manifest.Manifest, subpath string) []string {
	if f.CodeOnly {
		return nil
	}
	for _, table := range m.JSON.Get("typesVersions").Members() {
		if compilerSatisfies(table.Key) {
			_, targets := Substitute(table, subpath)
			return targets
		}
	}
	return nil
}

// Substitute applies a table in the form of tsconfig's "paths": an exact key wins, else the longest prefix
// before a "*". pattern is the key that matched, or "".
func Substitute(table *jsontree.Value, name string) (pattern string, targets []string) {
	var best *jsontree.Value
	star, longest := "", -1
	for _, entry := range table.Members() {
		if entry.Key == name {
			return name, entry.Texts()
		}
		if text, ok := manifest.MatchStar(entry.Key, name); ok && strings.IndexByte(entry.Key, '*') > longest {
			best = entry
			star = text
			longest = strings.IndexByte(entry.Key, '*')
		}
	}
	if best == nil {
		return "", nil
	}
	for _, target := range best.Texts() {
		targets = append(targets, strings.Replace(target, "*", star, 1))
	}
	return best.Key, targets
}
