package term

import "github.com/bunner-kb/bunner-kb/internal/kb"

// References is all that one file refers to, and all that its linker knows of the file itself.
type References struct {
	// Package is the package or namespace that the file declares, in a language that has such a clause.
	Package string
	// Users begins with the file's module.
	Users []User
	// Imports are the modules that the file loads. The Name of each is the specifier as written.
	Imports []Use
	Uses    []Use
	Routes  []Route
}

// Route is an HTTP route or a mount, whose router and targets are still to be resolved.
type Route struct {
	// User is the index in References.Users of the entity that registers it.
	User               int
	Line               int
	Method, Path, Name string
	// Router is what it is added to, and Targets are its handlers or the routers that it mounts.
	Router  Place
	Targets []Place
}

// Place is a term that leads to an entity, or else the key itself. The key of a local router has a suffix.
type Place struct {
	Term *Term
	Key  string
}

// Module is the index of the file's module in References.Users.
const Module = 0

// User is an entity that refers to something, and so is the source of edges.
type User struct {
	Key string
	// Tests says that its uses are "tests" relations: it is a test that runs, or a hook.
	Tests bool
}

// AddUser adds an entity to the users, and returns its index.
func (r *References) AddUser(key string, tests bool) int {
	r.Users = append(r.Users, User{Key: key, Tests: tests})
	return len(r.Users) - 1
}

// CopyUses adds a copy of each of the uses for another user.
// It serves a declaration of several names, such as "a, b T".
func (r *References) CopyUses(uses []Use, user int) {
	for _, use := range uses {
		use.User = user
		r.Uses = append(r.Uses, use)
	}
}

// Use is one occurrence of a reference.
type Use struct {
	// Term says what is referred to. It is nil where Name says all, as in an import.
	Term *Term
	// Name is the reference as written.
	Name string
	// User is an index into References.Users.
	User int
	Line int
	// At is the offset in the file of the word that names what is used: of "load" in api.load. It is NoWord
	// where no word does, as when a call of a class uses its constructor.
	At    int
	Via   kb.Via
	Flags UseFlags
}

// NoWord is the At of a use that no word of the file spells.
const NoWord = -1

// Has reports whether the use has any of the flags.
func (u *Use) Has(flags UseFlags) bool { return u.Flags&flags != 0 }

// UseFlags qualify a use. The most frequent come first, which makes them cheapest to store.
type UseFlags uint16

// The flags that mean the same in every language.
const (
	// Receiver marks a name before a dot, of which only a member is used.
	Receiver UseFlags = 1 << iota
	// TypeOnly marks a reference that is erased before the code runs.
	TypeOnly
	// Tentative marks a reference that is not reported when it does not resolve.
	Tentative
	// Dynamic marks an import that happens on demand, and not when the file loads.
	Dynamic
	// SideEffect marks an import that is there only for what loading the module does.
	SideEffect
	// Reexport marks an import whose names the file exports in turn.
	Reexport
	// SiteOnly marks a name that makes its user depend on nothing, such as one in an import clause.
	SiteOnly
	// FirstOwnFlag is where a language's own flags begin: FirstOwnFlag << iota.
	FirstOwnFlag
)

// vias lists the ways in which code can refer to something. A use stores its place in this list.
var vias = [...]kb.Via{
	kb.ViaUse, kb.ViaCall, kb.ViaType, kb.ViaNew, kb.ViaImport, kb.ViaReexport,
	kb.ViaExtends, kb.ViaImplements, kb.ViaOverrides, kb.ViaRoute, kb.ViaInject, kb.ViaProvide, kb.ViaLoad, kb.ViaRegister,
}
