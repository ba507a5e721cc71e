// Package ir is what extraction leaves for linking: terms, which say how to work
// out a value once other files can be seen, and their encoding. It never evaluates one.
package ir

import "github.com/bunner-kb/bunner-kb/internal/kb"

// Language is the key of the references of Python modules.
const Language = "python"

// Op says what a term is, and so what its fields hold.
type Op uint8

// The terms that name something.
const (
	Unknown Op = iota
	Nothing    // None, or no value at all
	Union      // any of Kids
	Global     // what the home file binds to Name, which is dotted for a member
	Module     // the module that the specifier Text names
	From       // Name, imported from the module Text
	Member     // Name of Kids[0]
	Fixture    // the pytest fixture Name, seen from the class Kids[0] or Nothing; Text is the fixture that asks
	Word       // Name, in a list of words
	List       // Kids
)

// The declarations. Name is the entry of one that is an entity; Text is its slugs if it is a test.
// What a function returns or a variable holds is in the entry ValueOf(Name), or in Kids[0] for a local.
const (
	Class    Op = iota + List + 1 // Kids are the lists Bases, TypeParams and Words
	Function                      // a fixture has the words of those that it asks for as Kids
	Variable
)

// The terms that compute a value.
const (
	Builtin  Op = iota + Variable + 1 // an instance of the built-in type Name, with the type arguments Kids
	Instance                          // of the class or alias Kids[0], with the type arguments that follow
	ClassOf                           // the class of Kids[0]
	Self                              // the receiver of a method of the class Kids[0]
	Super                             // super() in a method of the class Kids[0]
	Alias                             // a type as a value, whose instances are Kids[0]
	TypeVar                           // the type parameter Name, with the bound Kids[0]
	Call                              // the result of calling Kids[0]; Kids[1], if any, is a class that is passed first
	Item                              // Kids[0][…]; Name is the index if it is a small number
	Element                           // what iterating over Kids[0] gives
	Entered                           // what "with Kids[0] as" gives
	Provided                          // what the fixture Kids[0] gives to a test
	lastOp
)

// The kids of a Class. Words are the members of a local class, and the cases and autouse fixtures of any other.
const (
	Bases = iota
	TypeParams
	Words
)

// The names of Builtin terms that have type arguments. Sequence stands for every collection of one type of element.
const (
	Sequence = "sequence"
	Mapping  = "mapping"
	Tuple    = "tuple"
	Context  = "context"
	Text     = "text"
	Scalar   = "scalar"
)

// Flags qualify a declaration.
type Flags uint8

// The flags of declarations.
const (
	Property  Flags = 1 << iota
	IsFixture       // a pytest fixture
	Yields          // a fixture that gives what it yields
	OnSelf          // an attribute that only methods assign
)

// LaterStars names the entry with a List of the modules that are imported with * after a name is bound.
func LaterStars(name string) string { return "<later>" + name }

// The entries of a module's interface, besides one for each name. No name is spelled like them.
const (
	ModuleEntry  = "<module>"  // present for every module
	StarsEntry   = "<stars>"   // a List of the modules imported with *
	AllEntry     = "<all>"     // the words of __all__, when all of them are known
	AutouseEntry = "<autouse>" // the words of the autouse fixtures
	PluginsEntry = "<plugins>" // a List of the modules in pytest_plugins
)

// ValueOf names the entry that holds the value of a declaration. It is apart, so that only who needs the value depends on it.
func ValueOf(name string) string { return name + "=" }

// ClassParameter names the entry that holds T, for a function whose first parameter is a type[T].
func ClassParameter(name string) string { return name + "(" }

// FixtureEntry names the entry of a fixture that is not called after its function.
func FixtureEntry(name string) string { return "<fixture>" + name }

// Folder is the name that every module under a folder provides, by which a namespace package is found.
func Folder(dir string) string { return "python-folder:" + dir }

// Term is a node of a graph without cycles. It is never modified once it is decoded.
type Term struct {
	Op         Op
	Flags      Flags
	Name, Text string
	Kids       []*Term
	// Home is the path of the file that it came from. It is set by decoding.
	Home string
	// Size counts the terms below it, as if none were shared. Only extraction sets it.
	Size int

	// mark and index are the encoder's.
	mark, index int32
}

// Key returns the key of a declaration's entity, or "" for a local.
func (t *Term) Key() string {
	switch {
	case t.Text != "":
		return kb.TestKey(t.Home, t.Text)
	case t.Name != "":
		return kb.SymbolKey(t.Home, "") + t.Name
	}
	return ""
}

// Role says what a use is.
type Role uint8

// The roles.
const (
	Used      Role = iota
	Called         //
	Receiver       // it stands before a dot
	Typed          // it stands in an annotation
	Extended       //
	Overrides      // the term is the Member of a class that may override another
	Imported       // the term is a From or a Module
	Requested      // the term is a Fixture
	Collected      // the user is a test, and the term its class or Nothing: it depends on what the runner calls unasked
	Computed       // a module whose name is computed is loaded
)

// UseFlags qualify a use.
type UseFlags uint8

// The flags of uses.
const (
	TypeOnly UseFlags = 1 << iota
	Dynamic
	SideEffect
	Reexport
	Tentative // the name is a built-in, unless a star import hides that
	Declares  // it is the assignment that declares an attribute, so it uses at most that of an ancestor
)

// Use is one occurrence of a reference.
type Use struct {
	Term *Term
	// Name is the reference as written.
	Name       string
	User, Line int
	Role       Role
	Flags      UseFlags
}

// User is an entity for which uses count.
type User struct {
	Key string
	// Tests says that it is a test that runs.
	Tests bool
}

// References is all that one file refers to. The first user is its module.
type References struct {
	Users []User
	Uses  []Use
}
