package ir

import "github.com/bunner-kb/bunner-kb/internal/kb"

// Language is the key under which a file's References are stored.
const Language = "typescript"

// References is all that a file refers to.
type References struct {
	// Users begins with the module.
	Users []User
	Loads []Load
	Uses  []Use
}

// User is an entity that refers to something.
type User struct {
	Key string
	// Tests says that its uses are "tests" relations: it is a test that runs, or a hook.
	Tests bool
}

// Load is one place where a module is imported.
type Load struct {
	// Specifier is empty when it is computed.
	Specifier string
	User      int
	Line      int
	Flags     UseFlags
}

// Use is one occurrence of a name.
type Use struct {
	Term *Term
	// Name is the reference as written.
	Name  string
	User  int
	Line  int
	Via   kb.Via
	Flags UseFlags
}

// UseFlags qualify a Load or a Use.
type UseFlags uint16

// The flags of loads and uses.
const (
	TypeOnly UseFlags = 1 << iota
	Dynamic
	SideEffect
	Required
	Reexport
	Named     // a qualified name, found among declarations rather than in a type
	Receiver  // only a member of it is used
	CheckOnly // gives no edge, only a report when it does not resolve
	Tentative // gives no report when it does not resolve
)

var vias = []kb.Via{
	kb.ViaUse, kb.ViaCall, kb.ViaType, kb.ViaNew, kb.ViaImport, kb.ViaReexport,
	kb.ViaExtends, kb.ViaImplements, kb.ViaOverrides, kb.ViaRoute, kb.ViaInject, kb.ViaProvide,
}
