// Package references lists every line that names a declaration. It finds the name as a plain search would, and
// leaves a line out only where a parser has proven that it means something else. It never trusts the graph to be whole.
package references

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// The ways in which a line names a declaration, beside those of relations.
const (
	ViaDeclaration kb.Via = "declaration"
	// ViaOverridden is the declaration of a member that it overrides, and viaSibling that of another override of that.
	ViaOverridden kb.Via = "overridden"
	viaSibling    kb.Via = "sibling"
	// viaBase is a use of a member that it overrides, and viaOverride a use of one that overrides it.
	viaBase     kb.Via = "base"
	viaOverride kb.Via = "override"
	// viaSubclass constructs a class that inherits the constructor.
	viaSubclass kb.Via = "subclass"
	// viaUnresolved is a reference that led to it until it was deleted or moved.
	viaUnresolved kb.Via = "unresolved"
)

// Finder answers for one state of the workspace. Declarations of one name share the search for it.
type Finder struct {
	q     *call.View
	texts *sync.Texts
	// scope is the file or folder to look in. It is empty for the whole workspace.
	scope string
	files map[string]db.File
	scans map[string]*scan
	// unsearched holds the causes by file, for the files that may have lines which are not found.
	unsearched map[string]error
	// lined holds the starts of the lines of the file that was last asked for.
	lined struct {
		path   string
		starts []int
	}
	// outlined holds likewise the entity around each line.
	outlined struct {
		path     string
		entities []int64
	}
}

// NewFinder returns a finder for the whole workspace.
func NewFinder(q *call.View) *Finder {
	return &Finder{
		q:          q,
		texts:      q.Texts(),
		files:      map[string]db.File{},
		scans:      map[string]*scan{},
		unsearched: map[string]error{},
	}
}

// InScope reports whether the finder looks at a path.
func (f *Finder) InScope(path string) bool {
	return f.scope == "" || path == f.scope || strings.HasPrefix(path, f.scope+"/")
}

func (f *Finder) file(path string) db.File {
	file, ok := f.files[path]
	if !ok {
		file, _ = f.q.File(path)
		f.files[path] = file
	}
	return file
}

// Found is the lines of a subject: those that have its name, and over them those that the graph knows.
type Found struct {
	finder *Finder
	// name is the first of the subject's.
	name  string
	scan  *scan
	known map[Place]Line
}

// Find returns the lines of a subject.
func (f *Finder) Find(s Subject) *Found {
	key := fmt.Sprint(s.names)
	if f.scans[key] == nil {
		f.scans[key] = f.scanFor(s.names)
	}
	found := &Found{finder: f, scan: f.scans[key], known: map[Place]Line{}}
	if len(s.names) > 0 {
		found.name = s.names[0].Text
	}
	live := call.Ids(s.entities, false)
	found.addDeclarations(live, Certain, ViaDeclaration)
	for _, site := range f.q.Reader.Sites(live) {
		if site.Via == kb.ViaMention {
			found.addSite(site, Text, site.Via)
		} else {
			found.addSite(site, Certain, site.Via)
		}
	}
	found.addFamily(s.entities)
	found.addConstructions(s.entities)
	if deleted := call.Ids(s.entities, true); deleted != nil {
		found.addGhosts(deleted)
	}
	return found
}

// add keeps a line unless it is known in a better class, or in the same and earlier.
func (x *Found) add(l Line) {
	if old, ok := x.known[l.Place]; (ok && old.Class <= l.Class) || !x.isCurrent(l.File) {
		return
	}
	if scanned := x.scan.find(l.Place); scanned != nil {
		if scanned.Class < l.Class {
			return
		}
		l.at = scanned.at
	}
	x.known[l.Place] = l
}

// isCurrent reports whether the stored lines of a file may be listed. Those of one that cannot be read are all there is.
func (x *Found) isCurrent(path string) bool {
	if path == "" || !x.finder.InScope(path) {
		return false
	}
	if cause := x.finder.unsearched[path]; cause != nil {
		return !errors.Is(cause, errOutdated)
	}
	text, err := x.finder.texts.Read(x.finder.file(path))
	switch {
	case errors.Is(err, sync.ErrNotSearched):
		return false
	case err != nil:
		x.finder.unsearched[path] = err
	case !text.Indexed:
		x.finder.unsearched[path] = errOutdated
		return false
	}
	return true
}

func (x *Found) addSite(site db.Site, class Class, via kb.Via) {
	x.add(
		Line{Place: Place{File: site.File, Line: site.Line}, Class: class, Via: via, user: site.User, target: site.Entity},
	)
}

func (x *Found) addGhosts(deleted []int64) {
	for _, u := range x.finder.q.GhostsOf(deleted) {
		for _, number := range u.Lines {
			x.add(
				Line{Place: Place{File: u.File, Line: number}, Class: Possible, Via: viaUnresolved, user: u.User, target: u.Ghost},
			)
		}
	}
}

// Counts are the numbers of lines by class.
type Counts struct {
	Certain   int `json:"certain"`
	Possible  int `json:"possible"`
	Text      int `json:"text"`
	Elsewhere int `json:"elsewhere"`
	// WithoutName counts those among the others that do not have the name, such as the uses of an alias.
	WithoutName int `json:"withoutName,omitempty"`
}

// Counts takes time for the known lines alone.
func (x *Found) Counts() Counts {
	counts := x.scan.counts
	withoutName := 0
	for place, l := range x.known {
		counts[l.Class]++
		if scanned := x.scan.find(place); scanned != nil {
			counts[scanned.Class]--
		} else if x.finder.unsearched[place.File] == nil {
			withoutName++
		}
	}
	return Counts{
		Certain: counts[Certain], Possible: counts[Possible], Text: counts[Text], Elsewhere: counts[Elsewhere],
		WithoutName: withoutName,
	}
}

// ClassOf returns the class of a line. ok is false for one that has nothing to do with the subject.
func (x *Found) ClassOf(p Place) (class Class, ok bool) {
	if l, ok := x.known[p]; ok {
		return l.Class, true
	}
	if l := x.scan.find(p); l != nil {
		return l.Class, true
	}
	return Elsewhere, false
}

// Lines returns those of some classes, class by class, the declarations first and then in the order of their places.
func (x *Found) Lines(classes ...Class) []Line {
	lines := slices.DeleteFunc(
		slices.Collect(maps.Values(x.known)),
		func(l Line) bool { return !slices.Contains(classes, l.Class) },
	)
	for _, l := range x.scan.lines {
		if _, known := x.known[l.Place]; !known && slices.Contains(classes, l.Class) {
			lines = append(lines, l)
		}
	}
	slices.SortFunc(lines, func(a, b Line) int {
		order := cmp.Or(cmp.Compare(a.Class, b.Class), call.Before(a.Via == ViaDeclaration, b.Via == ViaDeclaration))
		if order != 0 {
			return order
		}
		return a.compare(b.Place)
	})
	return lines
}
