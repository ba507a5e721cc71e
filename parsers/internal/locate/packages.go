package locate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

// mainFields name a package's entry when it has no "exports". tsc reads the first three.
var mainFields = []string{"typings", "types", "main", "source", "module"}

// Exported finds a subpath of a package through its "exports". The subpath is empty for the package itself.
func (f Finder) Exported(m *manifest.Manifest, subpath string, conditions []string) string {
	found := f.conditional(m, conditions, func(active manifest.Conditions) []string { return m.Exported(subpath, active) })
	if found == "" && subpath == "" {
		return f.bundled(m, m.Exported("", Active(conditions)))
	}
	return found
}

// Imported finds the file of a package that a specifier such as "#db" stands for.
func (f Finder) Imported(m *manifest.Manifest, specifier string, conditions []string) string {
	return f.conditional(m, conditions, func(active manifest.Conditions) []string {
		targets := m.Imported(specifier, active)
		if i := slices.IndexFunc(targets, func(target string) bool { return !relpath.Relative(target) }); i >= 0 {
			return targets[:i] // another package answers from there on
		}
		return targets
	})
}

// Active returns the conditions that hold for tsc, given those that the importer adds.
func Active(conditions []string) manifest.Conditions {
	return func(condition string) bool {
		if versions, ok := strings.CutPrefix(condition, "types@"); ok {
			return compilerSatisfies(versions)
		}
		return condition == "types" || slices.Contains(conditions, condition)
	}
}

// conditional takes the best evidence first: what tsc would find, what the package calls its source, and what
// convention suggests. Only then does it try the conditions of other loaders, since the importer's is not always known.
func (f Finder) conditional(m *manifest.Manifest, conditions []string, targets func(manifest.Conditions) []string) string {
	strict := Active(conditions)
	withSource := func(condition string) bool {
		return strict(condition) || strings.HasSuffix(condition, "source") || condition == "development"
	}
	anyLoader := Active(append([]string{"import", "require", "node", "module"}, conditions...))
	own, others := within(m, targets(strict)), within(m, targets(anyLoader))
	for _, search := range []func() string{
		func() string { return f.declared(m, own) },
		func() string { return f.declared(m, within(m, targets(withSource))) },
		func() string { return f.conventional(m, own) },
		func() string { return f.declared(m, others) },
		func() string { return f.conventional(m, others) },
	} {
		if found := search(); found != "" {
			return found
		}
	}
	return ""
}

// Unexported finds a subpath of a package without regard to its "exports". The subpath is empty for the package itself.
func (f Finder) Unexported(m *manifest.Manifest, subpath string) string {
	if subpath != "" {
		written := append(versioned(m, subpath), subpath)
		targets := within(m, written)
		if found := f.declared(m, targets[:len(targets)-1]); found != "" {
			return found
		}
		// A folder with a package.json of its own is how subpaths were offered before "exports".
		if dir := targets[len(targets)-1]; dir != m.Dir && f.File(dir) == "" {
			if found := f.Folder(dir); found != "" {
				return found
			}
		}
		return f.built(m, targets)
	}

	var written []string
	for _, field := range mainFields {
		if target := m.JSON.Get(field).Text(); target != "" {
			written = append(written, target)
		}
	}
	entry := path.Clean(cmp.Or(append(slices.Clone(written), "index")...))
	written = append(versioned(m, entry), written...)
	targets := within(m, written)
	if found := f.declared(m, append(slices.Clone(targets), path.Join(m.Dir, "index"))); found != "" {
		return found
	}
	if found := f.conventional(m, targets); found != "" {
		return found
	}
	if len(written) == 0 {
		written = []string{"index.js"}
	}
	return f.bundled(m, written)
}

// Entry finds the source of one entry point, as a field of the manifest writes it.
func (f Finder) Entry(m *manifest.Manifest, written string) string {
	if found := f.built(m, within(m, []string{written})); found != "" || !slices.Contains(mainEntries(m), written) {
		return found
	}
	return f.bundled(m, []string{written})
}

func (f Finder) built(m *manifest.Manifest, targets []string) string {
	if found := f.declared(m, targets); found != "" {
		return found
	}
	return f.conventional(m, targets)
}

// declared finds the first target that a project of the package emits, or that exists. The source comes first,
// so that the answer is the same before and after a build.
func (f Finder) declared(m *manifest.Manifest, targets []string) string {
	return f.TypedFirst(func(f Finder) string {
		return first(targets, func(target string) string {
			if found := f.emitted(m, target); found != "" {
				return found
			}
			return f.named(target)
		})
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
func versioned(m *manifest.Manifest, subpath string) []string {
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
			best, star, longest = entry, text, strings.IndexByte(entry.Key, '*')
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
