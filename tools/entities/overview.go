package entities

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// outline is what describe adds for the workspace, a folder or a package.
// Each list is the start of a longer one, with its total.
type outline struct {
	Files        int              `json:"files,omitempty"`
	Languages    []languageItem   `json:"languages,omitempty"`
	TestFiles    int              `json:"testFiles,omitempty"`
	TestCommands []kb.TestCommand `json:"testCommands,omitempty"`
	Folders      []folderItem     `json:"folders,omitempty"`
	TotalFolders int              `json:"totalFolders,omitempty"`
	// Parts are the folders within one that holds most of the product's code.
	Parts         []folderItem `json:"parts,omitempty"`
	TotalParts    int          `json:"totalParts,omitempty"`
	Packages      []childItem  `json:"packages,omitempty"`
	TotalPackages int          `json:"totalPackages,omitempty"`
	EntryPoints   []string     `json:"entryPoints,omitempty"`
	TotalEntries  int          `json:"totalEntryPoints,omitempty"`
	Routes        []routeItem  `json:"routes,omitempty"`
	TotalRoutes   int          `json:"totalRoutes,omitempty"`
	MostUsed      []usedItem   `json:"mostUsed,omitempty"`
	Specs         []childItem  `json:"specs,omitempty"`
	TotalSpecs    int          `json:"totalSpecs,omitempty"`
}

type languageItem struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
}

type folderItem struct {
	Path  string `json:"path"`
	Files int    `json:"files"`
}

type routeItem struct {
	Route   string `json:"route"`
	Handler string `json:"handler"`
	// File and Line are where it is registered.
	File string `json:"file"`
	Line int    `json:"line"`
}

type usedItem struct {
	Key   string `json:"key"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	Users int    `json:"users"`
}

// survey looks at the indexed files below a folder.
type survey struct {
	*call.View
	folder string
	paths  []string
	has    map[string]bool
}

// outlineOf returns the lists whole.
func outlineOf(q *call.View, folder string, files []db.File) outline {
	s := survey{View: q, folder: folder, has: map[string]bool{}}
	for _, f := range files {
		s.paths = append(s.paths, f.Path)
		s.has[f.Path] = true
	}
	o := outline{Files: len(files), Folders: foldersIn(folder, s.paths), Routes: s.routes(), MostUsed: s.mostUsed()}
	var code []string
	o.Languages, o.TestFiles, code = s.languages()
	o.Parts = partsOf(folder, code)
	packages := s.entities("pkg")
	for _, pkg := range packages {
		o.Packages = append(o.Packages, childOf(&pkg))
	}
	for _, spec := range s.entities("spec") {
		o.Specs = append(o.Specs, childOf(&spec))
	}
	o.EntryPoints = s.entryPoints(packages)
	o.TestCommands = s.testCommands()
	return o
}

// within returns the start of each list, and its total.
func (o outline) within(budget int) outline {
	o.TotalFolders = len(o.Folders)
	o.TotalParts = len(o.Parts)
	o.TotalPackages = len(o.Packages)
	o.TotalEntries = len(o.EntryPoints)
	o.TotalRoutes = len(o.Routes)
	o.TotalSpecs = len(o.Specs)
	o.TestCommands = call.First(budget/16, o.TestCommands)
	o.Folders = call.First(budget/9, o.Folders)
	o.Parts = call.First(budget/7, o.Parts)
	o.Packages = call.First(budget/6, o.Packages)
	o.EntryPoints = call.First(budget/16, o.EntryPoints)
	o.Routes = call.First(budget/6, o.Routes)
	o.MostUsed = call.First(budget/5, o.MostUsed)
	o.Specs = call.First(budget/8, o.Specs)
	return o
}

// foldersIn counts some paths by the folder that each lies in directly below another, the largest first.
func foldersIn(parent string, paths []string) (folders []folderItem) {
	counts := map[string]int{}
	for _, file := range paths {
		rest, isBelow := strings.CutPrefix(file, strings.TrimPrefix(parent+"/", "/"))
		if name, _, nested := strings.Cut(rest, "/"); isBelow && nested {
			counts[path.Join(parent, name)]++
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(counts)) {
		folders = append(folders, folderItem{Path: folder, Files: counts[folder]})
	}
	slices.SortStableFunc(folders, func(a, b folderItem) int { return b.Files - a.Files })
	return folders
}

// partsOf goes down while one folder has most of the code, and returns the folders that it finds within.
func partsOf(folder string, code []string) (parts []folderItem) {
	for level := foldersIn(folder, code); len(level) > 0 && 2*level[0].Files > len(code); {
		within := foldersIn(level[0].Path, code)
		if len(within) > 0 {
			parts = append(slices.DeleteFunc(parts, func(f folderItem) bool { return f == level[0] }), within...)
		}
		level = within
	}
	slices.SortStableFunc(parts, func(a, b folderItem) int { return b.Files - a.Files })
	return parts
}

// languages also counts the files with tests, and returns those of the product's code.
func (s survey) languages() (languages []languageItem, testFiles int, code []string) {
	counts := map[string]int{}
	for _, f := range s.Sorts() {
		if !s.has[f.Path] {
			continue
		}
		counts[cmp.Or(f.Language, "markdown")]++
		if f.HasTests {
			testFiles++
		} else if f.Language != "" && f.Hints.IsProduct() {
			code = append(code, f.Path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		languages = append(languages, languageItem{Name: name, Files: counts[name]})
	}
	slices.SortStableFunc(languages, func(a, b languageItem) int { return b.Files - a.Files })
	return languages, testFiles, code
}

// entities returns those with a prefix of their keys, the product's first.
func (s survey) entities(prefix string) []db.Entity {
	all := slices.DeleteFunc(
		s.EntitiesWithPrefix(prefix),
		func(e db.Entity) bool { return !s.has[e.File] || s.IsGone(&e) },
	)
	slices.SortStableFunc(all, func(a, b db.Entity) int { return call.Before(a.Hints.IsProduct(), b.Hints.IsProduct()) })
	return all
}

func byDepth(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }

// entryPoints returns the files that a manifest names, and those that start a program.
func (s survey) entryPoints(packages []db.Entity) (files []string) {
	for _, pkg := range packages {
		for _, r := range s.Outgoing(pkg.ID) {
			if entry := s.EntityByID(r.Dst); r.Via == kb.ViaManifest && entry.Type == kb.Module {
				files = append(files, entry.File)
			}
		}
	}
	for _, point := range s.EntryPoints() {
		if !s.Workspace.Conventions().StartsProgram(point.Reason) {
			continue
		}
		if e := s.EntityByID(point.Entity); s.has[e.File] && e.Hints.IsProduct() {
			files = append(files, e.File)
		}
	}
	slices.SortFunc(files, func(a, b string) int { return cmp.Or(byDepth(a, b), strings.Compare(a, b)) })
	return slices.Compact(files)
}

// routes returns those of the product, the shortest first, since they show its parts best. Computed ones come last.
func (s survey) routes() (routes []routeItem) {
	for _, served := range s.Routes().All {
		if served.Scope == "" && s.has[served.File] {
			routes = append(routes, routeItem{
				Route: served.Method + " " + served.Address, Handler: served.Handler(), File: served.File, Line: served.Line,
			})
		}
	}
	isWhole := func(r routeItem) bool { return !strings.Contains(r.Route, "{") }
	slices.SortStableFunc(routes, func(a, b routeItem) int {
		return cmp.Or(call.Before(isWhole(a), isWhole(b)), byDepth(a.Route, b.Route))
	})
	return routes
}

func (s survey) mostUsed() (most []usedItem) {
	const wanted = 10
	profiles := s.Profiles()
	for _, used := range s.MostUsed(1) {
		p := profiles.Of(used.Entity)
		if len(most) == wanted || p.Type() != kb.Symbol || p.Hints&kb.IsMember != 0 || !p.Hints.IsProduct() {
			continue
		}
		if e := s.EntityByID(used.Entity); s.has[e.File] && !s.IsGone(e) {
			most = append(most, usedItem{Key: e.Key, File: e.File, Line: e.Line, Users: used.Users})
		}
	}
	return most
}

// testCommands returns those of the folders nearest to the top.
func (s survey) testCommands() (commands []kb.TestCommand) {
	conventions := s.Workspace.Conventions()
	files := slices.DeleteFunc(s.FilesUnder(s.folder), func(f db.File) bool {
		return !f.IsPresent() || !conventions.MayRunTests(f.Path) || !conventions.Role(f.Path, "").IsProduct()
	})
	slices.SortStableFunc(files, func(a, b db.File) int { return byDepth(a.Path, b.Path) })
	for _, f := range files {
		read, err := s.Texts().Read(f)
		if err != nil {
			continue
		}
		command := kb.TestCommand{Folder: path.Dir(f.Path), Command: conventions.TestCommand(f.Path, read.Content)}
		if command.Command != "" && !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}
