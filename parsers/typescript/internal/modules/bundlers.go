package modules

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/relpath"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/settings"
)

// asBundled completes what the compiler found for a path with the extensions and the platforms of a bundler.
// It asks for the settings around that path, so that all importers may share the answer.
func (r resolver) asBundled(found Result, target string) Result {
	if found.Path != "" || found.Package != "" || relpath.Outside(target) {
		return r.withVariants(found)
	}
	for _, stem := range []string{target, path.Join(target, "index")} {
		for _, extension := range settings.For(r.host, path.Dir(target)).Extensions {
			if file := stem + extension; !strings.Contains(extension, "/") && r.host.Exists(file) {
				return r.withVariants(Result{Path: file})
			}
		}
		if variants := r.variants(stem); len(variants) > 0 {
			return Result{Path: variants[0], Variants: variants[1:]}
		}
	}
	return found
}

func (r resolver) withVariants(found Result) Result {
	if found.Path != "" && found.Variants == nil {
		found.Variants = r.variants(strings.TrimSuffix(found.Path, path.Ext(found.Path)))
	}
	return found
}

// variants returns the files for the platforms of React Native, given a path without an extension.
func (r resolver) variants(stem string) (files []string) {
	dir := path.Dir(stem)
	isNative := parsers.Memo(r.host, "native\x00"+dir, func() bool {
		return manifest.DependsOnAny(r.host, dir, frameworks.MetroNeeds)
	})
	if !isNative {
		return nil
	}
	r.files.Suffixes = nil
	for _, platform := range frameworks.MetroPlatforms {
		files = append(files, r.files.File(stem+platform))
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}
