package modules

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/settings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
	"github.com/bunner-kb/bunner-kb/parsers/internal/tsconfig"
)

// bare resolves a specifier that is not relative: through the project's aliases, else as a package.
func (r resolver) bare(specifier string) Result {
	if specifier == "" {
		return unresolved("the specifier is empty")
	}
	pattern, targets := locate.Substitute(r.config.Paths, specifier)
	found := r.search(func(files locate.Finder) string { return r.aliased(files, specifier, pattern, targets) })
	if found != "" {
		return Result{Path: found}
	}
	result, certain := r.unaliased(specifier)
	if certain {
		return result
	}
	// What the compiler knows nothing of may be the alias of a bundler or a test runner.
	for _, target := range settings.For(r.host, r.dir).Paths(specifier) {
		if found := r.asBundled(Result{Path: r.files.Path(target)}, target); found.Path != "" {
			return found
		}
	}
	if pattern == "" || pattern == "*" {
		return result
	}
	for _, target := range targets {
		if found := r.asBundled(Result{}, r.config.Alias(target)); found.Path != "" {
			return found
		}
	}
	for _, target := range targets {
		if name := installed(r.config.Alias(target)); name != "" {
			return Result{Package: name}
		}
	}
	return unresolved(
		"it matches the alias %q of %s, but no indexed file is at %s",
		pattern,
		r.config.Path,
		r.places(targets),
	)
}

// aliased applies "paths", or "baseUrl" when no pattern matched.
func (r resolver) aliased(files locate.Finder, specifier, pattern string, targets []string) string {
	folder := strings.HasSuffix(specifier, "/")
	if pattern == "" && r.config.BaseURL != "" {
		return find(files, relpath.Join(r.config.BaseURL, specifier), folder)
	}
	written := r.config.Paths.Get(pattern).Texts()
	for i, target := range targets {
		target = r.config.Alias(target)
		// An extension that is written in "paths" must match exactly.
		// One from the specifier may be replaced, as .js is by .ts.
		if extension := path.Ext(written[i]); extension != "" && !strings.Contains(extension, "*") {
			if found := files.Exact(target); found != "" {
				return found
			}
		}
		if found := find(files, target, folder); found != "" {
			return found
		}
	}
	return ""
}

func (r resolver) places(targets []string) string {
	if len(targets) == 0 {
		return "its empty list of targets"
	}
	places := make([]string, len(targets))
	for i, target := range targets {
		places[i] = r.config.Alias(target)
		if relpath.Outside(places[i]) {
			places[i] = target + " (outside the workspace)"
		}
	}
	return strings.Join(places, " or ")
}

// unaliased resolves a specifier that no alias of the project resolved.
// certain is false if the result is a failure, or only a guess from the form of the specifier.
func (r resolver) unaliased(specifier string) (result Result, certain bool) {
	switch {
	case specifier[0] == '#':
		result = r.private(specifier)
		return result, result.Reason == ""
	case specifier[0] == '/':
		return unresolved("an absolute path is not followed"), false
	case strings.Contains(specifier, ":"):
		result = schemed(specifier)
		return result, result.Reason == ""
	}
	return r.inPackage(specifier)
}

// private resolves a specifier through the "imports" of the nearest package.json.
func (r resolver) private(specifier string) Result {
	m := manifest.Nearest(r.host, r.dir)
	if m == nil {
		return unresolved(`no package.json is above this file to define it under "imports"`)
	}
	if found := r.files.Imported(m, specifier, r.conditions()); found != "" {
		return Result{Path: found}
	}
	targets := m.Imported(specifier, locate.Active(r.conditions()))
	if len(targets) == 0 {
		return unresolved(`the "imports" of %s do not define it`, m.Path())
	}
	for _, target := range targets {
		if !relpath.Relative(target) {
			// Imported leaves out targets that start with "#", so this goes one level deep.
			result, _ := r.unaliased(target)
			return result
		}
	}
	return unresolved(`the "imports" of %s send it to %s, which is not an indexed file`, m.Path(), targets[0])
}

func (r resolver) inPackage(specifier string) (result Result, certain bool) {
	name, subpath, valid := manifest.Split(specifier)
	if m := manifest.Nearest(r.host, r.dir); m != nil && m.Name == name && m.Exports() != nil {
		if found := r.files.Exported(m, subpath, r.conditions()); found != "" {
			return Result{Path: found}, true
		}
	}
	b := manifest.Lookup(r.host, r.dir, name)
	// The runtime's own modules shadow installed packages, but not a workspace package that is declared as a dependency.
	if runtime := builtin(name, subpath); runtime != "" && (b.Local == nil || !b.Declared) {
		return Result{Package: runtime}, true
	}
	switch {
	case b.Problem != "":
		return Result{Reason: b.Problem}, false
	case b.Local != nil:
		result = r.inLocal(b, subpath)
		if result.Path != "" || !b.Published {
			return result, result.Path != ""
		}
	case !valid:
		return unresolved(
			"it is no valid package name, and no tsconfig.json or jsconfig.json over this file makes it an alias",
		), false
	}
	return Result{Package: b.Name}, b.Declared
}

func (r resolver) inLocal(b manifest.Binding, subpath string) Result {
	m, shown := b.Local, "."
	if subpath != "" {
		shown = "./" + subpath
	}
	if m.Exports() != nil {
		if found := r.files.Exported(m, subpath, r.conditions()); found != "" {
			return Result{Path: found}
		}
		if r.config.Resolution != tsconfig.Node10 {
			if targets := m.Exported(subpath, locate.Active(r.conditions())); len(targets) > 0 {
				return unresolved(
					"the workspace package %s exports %q as %s, for which no indexed source was found",
					b.Name,
					shown,
					targets[0],
				)
			}
			return unresolved("the workspace package %s does not export %q in %s", b.Name, shown, m.Path())
		}
	}
	if found := r.files.Unexported(m, subpath); found != "" {
		return Result{Path: found}
	}
	return unresolved("the workspace package %s in %s has no indexed source for %q", b.Name, m.Dir, shown)
}

func (r resolver) conditions() []string {
	conditions := append(slices.Clone(r.config.CustomConditions), r.loader)
	if r.config.Resolution != tsconfig.Bundler {
		conditions = append(conditions, "node")
	}
	return conditions
}
