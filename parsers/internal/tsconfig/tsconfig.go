// Package tsconfig finds the tsconfig.json or jsconfig.json that applies to a file, and returns the options that affect
// module resolution, with "extends" applied. It never returns an error: a file that cannot be read or parsed sets no
// option.
package tsconfig

import (
	"cmp"
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
)

// Resolution is a family of values of "moduleResolution".
type Resolution int

// The families. Bundler also stands for a configuration that does not say.
const (
	Bundler Resolution = iota
	Node10
	Node16
)

// Config is one project. Its paths are relative to the root, may lie outside it, and are empty when not set.
type Config struct {
	// Path is empty for the defaults that hold where there is no configuration.
	Path       string
	Resolution Resolution
	// CommonJS says that import statements are compiled to calls of require, whatever package.json says.
	CommonJS bool
	BaseURL  string
	// Paths is the "paths" option as written. Pass its targets to Alias to resolve them.
	Paths            *jsontree.Value
	RootDirs         []string
	ModuleSuffixes   []string
	CustomConditions []string
	// OutDirs holds outDir and declarationDir.
	OutDirs []string

	pathsBase        string
	rootDir          string
	files            []string
	include, exclude []string
	references       []string
}

// A layer is one file of an "extends" chain.
type layer struct {
	dir  string
	json *jsontree.Value
}

// A setting is the value of an option, with the folder of the file that sets it and the folder of the project. Its
// paths are relative to the former, and ${configDir} is the latter.
type setting struct {
	*jsontree.Value
	dir, projectDir string
}

// Load returns the project that a file defines, or nil when there is no such file.
func Load(host parsers.Host, file string) *Config {
	return parsers.Memo(host, "tsconfig\x00"+file, func() *Config {
		layers := chain(host, file, map[string]bool{})
		if layers == nil {
			return nil
		}
		return merge(file, layers)
	})
}

func merge(file string, layers []*layer) *Config {
	dir := path.Dir(file)
	// A null counts as set, which is how a configuration clears what it inherits.
	find := func(keys ...string) setting {
		for _, l := range layers {
			value := l.json
			for _, key := range keys {
				value = value.Get(key)
			}
			if value != nil {
				return setting{Value: value, dir: l.dir, projectDir: dir}
			}
		}
		return setting{}
	}
	option := func(name string) setting { return find("compilerOptions", name) }

	c := &Config{
		Path:             file,
		Resolution:       resolution(option("moduleResolution").Text(), option("module").Text()),
		CommonJS:         strings.EqualFold(option("module").Text(), "commonjs"),
		BaseURL:          option("baseUrl").path(),
		Paths:            option("paths").Value,
		RootDirs:         option("rootDirs").paths(),
		ModuleSuffixes:   option("moduleSuffixes").Texts(),
		CustomConditions: option("customConditions").Texts(),
		OutDirs:          append(option("declarationDir").paths(), option("outDir").paths()...),
		rootDir:          option("rootDir").path(),
		files:            find("files").paths(),
		include:          find("include").paths(),
		exclude:          find("exclude").paths(),
	}
	c.pathsBase = cmp.Or(c.BaseURL, option("paths").dir)
	if c.rootDir == "" && option("composite").True() {
		c.rootDir = dir
	}
	if find("files").Kind() != jsontree.Array && find("include").Kind() != jsontree.Array {
		c.include = []string{path.Join(dir, "**/*")}
	}
	if find("exclude").Kind() != jsontree.Array {
		c.exclude = c.OutDirs
	}
	// References are the one thing that is not inherited.
	for _, reference := range layers[0].json.Get("references").Items() {
		target := relpath.Join(dir, reference.Get("path").Text())
		if path.Ext(target) != ".json" {
			target = path.Join(target, "tsconfig.json")
		}
		c.references = append(c.references, target)
	}
	return c
}

func resolution(moduleResolution, module string) Resolution {
	switch strings.ToLower(cmp.Or(moduleResolution, module)) {
	case "node", "node10", "classic":
		return Node10
	case "node16", "node18", "node20", "nodenext":
		return Node16
	}
	return Bundler
}

// Alias returns the path that a target of Paths names.
func (c *Config) Alias(target string) string { return follow(c.pathsBase, path.Dir(c.Path), target) }

func (s setting) path() string {
	if s.Kind() != jsontree.String {
		return ""
	}
	return follow(s.dir, s.projectDir, s.Text())
}

func (s setting) paths() []string {
	paths := s.Texts()
	for i, written := range paths {
		paths[i] = follow(s.dir, s.projectDir, written)
	}
	return paths
}

func follow(dir, projectDir, written string) string {
	if rest, ok := strings.CutPrefix(written, "${configDir}"); ok {
		return relpath.Join(projectDir, "./"+rest)
	}
	return relpath.Join(dir, written)
}
