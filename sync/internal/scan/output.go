package scan

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/internal/config"
)

// A folder such as dist holds output in one tree and source in another, and often no ignore file tells which.
// So an entry "output:dist" of scan.exclude.dirs leaves out only the files that a tool would have put there.
// Where that is in doubt the file is indexed, since a longer list is better than a missed use.

// manifest marks the folders in which tools are run, besides the root.
const manifest = "package.json"

var (
	// compiled are the endings of what a compiler or a bundler writes.
	compiled = []string{".js", ".mjs", ".cjs", ".d.ts", ".d.mts", ".d.cts", ".map", ".css", ".html"}
	// copied are the endings of what the build of a package takes over from its source.
	copied = []string{".json", ".md", ".mdx", ".jsx", ".vue", ".svelte", ".astro", ".scss", ".less", ".sql"}
	// reportFiles are globs of what Istanbul, and so Jest, Vitest and c8, write into a folder named coverage.
	reportFiles = []string{
		"{lcov-report,tmp,.tmp}/**",
		"**/{index,*.*}.html",
		"**/{prettify,sorter,block-navigation}.js",
		"**/{base,prettify}.css",
		"**/{lcov.info,coverage-final.json,coverage-summary.json,clover.xml,cobertura-coverage.xml}",
	}
)

// outputReason says why a file is left out as a tool's output, or nothing.
func (s *Scanner) outputReason(file Folder) string {
	for _, name := range s.Rules.outputs {
		if strings.Contains(file.Path, name) && s.isOutput(file, name) {
			return fmt.Sprintf("excluded by %q in scan.exclude.dirs", config.OutputPrefix+name)
		}
	}
	return ""
}

// isOutput looks at each folder of a name above a file.
func (s *Scanner) isOutput(file Folder, name string) bool {
	onDisk := filepath.Dir(file.OnDisk)
	for dir := Parent(file.Path); dir != ""; dir = Parent(dir) {
		onDisk = filepath.Dir(onDisk)
		if path.Base(dir) != name {
			continue
		}
		_, err := os.Lstat(filepath.Join(onDisk, manifest))
		inPackage := err == nil
		if (inPackage || dir == name) && s.looksMade(name, file.Path, file.Path[len(dir)+1:], inPackage) {
			return true
		}
	}
	return false
}

// looksMade judges a file by its path, of which below is the part inside the folder.
func (s *Scanner) looksMade(folder, file, below string, inPackage bool) bool {
	if folder == "coverage" {
		return slices.ContainsFunc(reportFiles, func(glob string) bool { return doublestar.MatchUnvalidated(glob, below) })
	}
	ends := func(ending string) bool { return strings.HasSuffix(file, ending) }
	if slices.ContainsFunc(compiled, ends) {
		return true
	}
	return inPackage && (slices.ContainsFunc(copied, ends) || !s.Parsers.Handles(file))
}

// OutputFoldersBeside returns the folders whose files may come or go when a file does.
func (r rules) OutputFoldersBeside(file string) (folders []string) {
	if path.Base(file) == manifest {
		for _, name := range r.outputs {
			folders = append(folders, join(Parent(file), name))
		}
	}
	return folders
}
