package frameworks

import (
	"github.com/bmatcuk/doublestar/v4"

	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Loaded says that a framework or a tool loads some files because of their names.
type Loaded struct {
	// Needs lists the dependencies of which a package must have one. With none, it holds for every package.
	Needs string
	// Glob matches the path within the package.
	Glob string
	// Names lists the exports that are used. "*" stands for all of them.
	Names  string
	Reason string
}

// UsesAll reports whether every export of the file is used.
func (l Loaded) UsesAll() bool { return l.Names == "*" }

// FirstLoaded returns the first of some conventions that fits a path.
func FirstLoaded(conventions []Loaded, file string) (Loaded, bool) {
	for _, l := range conventions {
		if doublestar.MatchUnvalidated(l.Glob, file) {
			return l, true
		}
	}
	return Loaded{}, false
}

// The reasons that several languages share.
const (
	IsAProgram     = "it is run as a program"
	IsPublished    = "it is the API of a published package"
	IsHandedOn     = "it is handed on whole, so any member may be used"
	loadedByServer = "a web server loads it"
	ServesARoute   = "it serves a route"
	HasOutsideBase = "its class has a base from outside the workspace, which may use it"
)

// RegisteredBy is the reason of a declaration with a decorator that is not known to merely wrap it.
func RegisteredBy(decorator string) string { return "the decorator @" + decorator + " may register it" }

// set makes a set of the words of a text.
var set = token.Set

// StartsProgram reports whether an entry point with a reason is where a program or a server begins.
func (Conventions) StartsProgram(reason string) bool {
	return reason == IsAProgram || reason == loadedByServer
}

// IsPublished reports whether an entry point with a reason is the API of a package.
func (Conventions) IsPublished(reason string) bool { return reason == IsPublished }
