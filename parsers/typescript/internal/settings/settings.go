// Package settings reads what the settings of bundlers and test runners say about loading files.
// It never runs them: a value counts only if it is made of strings, constants and the usual functions for paths.
package settings

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// Settings are those that hold in a folder. All paths are from the root.
type Settings struct {
	// Aliases and Extensions have those of the nearest folder first.
	Aliases    []Alias
	Extensions []string
	// ModuleFolders are where a bare name is sought.
	ModuleFolders []string
	// SetupFiles are those of the nearest folder that has any.
	SetupFiles []string
}

// Alias rewrites the specifiers that a pattern matches. Target may refer to its groups, as in "src/${1}".
type Alias struct {
	Pattern *regexp.Regexp
	Target  string
}

// Paths returns where a bare specifier may lead.
func (s *Settings) Paths(specifier string) (paths []string) {
	for _, alias := range s.Aliases {
		if match := alias.Pattern.FindStringSubmatchIndex(specifier); match != nil {
			paths = append(paths, path.Clean(string(alias.Pattern.ExpandString(nil, alias.Target, specifier, match))))
		}
	}
	for _, folder := range s.ModuleFolders {
		paths = append(paths, relpath.Join(folder, specifier))
	}
	return paths
}

// Provided is the name that the files of settings in a folder provide.
func Provided(dir string) string { return "typescript settings " + dir }

// For returns the settings of a folder and of those above it.
func For(host parsers.Host, dir string) *Settings {
	return parsers.Memo(host, "settings\x00"+dir, func() *Settings {
		s := &Settings{}
		for _, file := range host.Providers(Provided(dir)) {
			source, _ := host.Read(file)
			s.read(file, source)
		}
		if host.Exists(path.Join(dir, manifest.FileName)) {
			s.readJSON(host, dir)
		}
		if dir == "." {
			return s
		}
		above := For(host, path.Dir(dir))
		s.Aliases = append(s.Aliases, above.Aliases...)
		s.Extensions = append(s.Extensions, above.Extensions...)
		s.ModuleFolders = append(s.ModuleFolders, above.ModuleFolders...)
		if s.SetupFiles == nil {
			s.SetupFiles = above.SetupFiles
		}
		return s
	})
}

// readJSON reads JSON as the JavaScript that it is in parentheses.
func (s *Settings) readJSON(host parsers.Host, dir string) {
	if m := manifest.At(host, dir); m != nil && m.JSON.Get(frameworks.JestKey) != nil {
		source, _ := host.Read(m.Path())
		jest := m.JSON.Get(frameworks.JestKey)
		s.read(m.Path(), "({"+source[min(jest.Start, len(source)):min(jest.End, len(source))]+"})")
	}
	for _, name := range frameworks.JSONSettings {
		if file := path.Join(dir, name); host.Exists(file) {
			source, _ := host.Read(file)
			s.read(file, "("+source+"\n)")
		}
	}
}

func (s *Settings) read(file, source string) {
	dialect, _ := syntax.DialectOf(file)
	tree, err := syntax.Parse(source, dialect)
	if err != nil {
		return // the file's own status says why
	}
	defer tree.Release()
	r := &reader{Settings: s, Evaluator: NewEvaluator(file, tree), root: path.Dir(file)}
	r.eachSetting(tree.Statements, func(meaning frameworks.JSSetting, value *syntax.Node) {
		if folder, ok := r.Path(value); ok && meaning == frameworks.JSRootFolder {
			r.root = folder
		}
	})
	r.eachSetting(tree.Statements, r.add)
	builtIn, _ := frameworks.JSSettings(file)
	for _, name := range slices.Sorted(maps.Keys(builtIn)) {
		r.addPrefix(name, path.Join(r.root, builtIn[name]))
	}
}

type reader struct {
	*Settings
	*Evaluator
	root string
}

// eachSetting visits the values of the known keys, in objects and in assignments such as config.resolve.alias = ….
func (r *reader) eachSetting(list *syntax.Node, visit func(frameworks.JSSetting, *syntax.Node)) {
	for n := list; n != nil; n = n.Next {
		key, value := n.Name, n.Expr
		switch {
		case n.Is(syntax.Shorthand):
			value = key
		case n.Is(syntax.Assign) && key.Is(syntax.Member):
			key = key.Name
		case !n.Is(syntax.Property):
			key = nil
		}
		if meaning := frameworks.JSSettingKeys[r.tree.Value(key)]; meaning != 0 {
			visit(meaning, r.value(value))
		}
		r.eachSetting(n.Expr, visit)
		r.eachSetting(n.List, visit)
	}
}

func (r *reader) add(meaning frameworks.JSSetting, value *syntax.Node) {
	switch meaning {
	case frameworks.JSAliases, frameworks.JSPatternAliases:
		for _, item := range r.items(value) {
			r.addAliases(item, meaning == frameworks.JSPatternAliases)
		}
	case frameworks.JSExtensions:
		for _, item := range r.items(value) {
			if item.Is(syntax.String) {
				r.Extensions = append(r.Extensions, "."+strings.TrimPrefix(r.tree.Value(item), "."))
			}
		}
	case frameworks.JSModuleFolders:
		r.ModuleFolders = append(r.ModuleFolders, r.paths(value)...)
	case frameworks.JSSetupFiles:
		r.SetupFiles = append(r.SetupFiles, r.paths(value)...)
	}
}

// paths evaluates a path or a list of them. A string is taken to start at the tool's root, even with a slash before it.
func (r *reader) paths(value *syntax.Node) (all []string) {
	for _, item := range r.items(value) {
		found, ok := r.Path(item)
		if item.Is(syntax.String) {
			found = path.Join(r.root, strings.TrimPrefix(r.tree.Value(item), "<rootDir>"))
		}
		if ok && !relpath.Outside(found) && !strings.Contains(found, "node_modules") {
			all = append(all, found)
		}
	}
	return all
}

// addAliases reads an object of names and paths, or one alias in the form { find, replacement }.
func (r *reader) addAliases(object *syntax.Node, isPattern bool) {
	if !object.Is(syntax.Object) {
		return
	}
	if find := r.member(object, "find"); find != nil {
		for _, target := range r.paths(r.member(object, "replacement")) {
			if written := r.tree.Text(find); find.Is(syntax.Regex) {
				r.addPattern(
					"^(?:"+written[1:max(1, strings.LastIndexByte(written, '/'))]+")(?P<rest>.*)",
					target+r.slash(object)+"${rest}",
				)
			} else {
				r.addPrefix(r.tree.Value(find), target)
			}
		}
		return
	}
	for p := object.List; p != nil; p = p.Next {
		if p.Is(syntax.Spread) {
			if spread := r.value(p.Expr); spread != nil && spread.End <= object.Start {
				r.addAliases(spread, isPattern)
			}
			continue
		}
		for _, target := range r.paths(p.Expr) {
			if isPattern {
				r.addPattern(r.tree.Value(p.Name), target)
			} else {
				r.addPrefix(r.tree.Value(p.Name), target)
			}
		}
	}
}

// slash returns the one that a replacement ends in, which evaluating a path drops.
func (r *reader) slash(alias *syntax.Node) string {
	if strings.HasSuffix(strings.TrimRight(r.tree.Text(r.member(alias, "replacement")), "'\"`) "), "/") {
		return "/"
	}
	return ""
}

func (r *reader) addPrefix(name, target string) {
	name = strings.TrimRight(name, "/*$") // webpack ends an exact name in $, and SvelteKit a prefix in /*
	target = strings.ReplaceAll(strings.TrimSuffix(target, "/*"), "$", "$$")
	r.Aliases = append(
		r.Aliases,
		Alias{
			Pattern: regexp.MustCompile("^" + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + "(/.*)?$"),
			Target:  target + "${1}",
		},
	)
}

var group = regexp.MustCompile(`\$(\d)`)

func (r *reader) addPattern(pattern, target string) {
	if compiled, err := regexp.Compile(pattern); err == nil { // JavaScript has forms that Go lacks
		r.Aliases = append(r.Aliases, Alias{Pattern: compiled, Target: group.ReplaceAllString(target, "$${$1}")})
	}
}
