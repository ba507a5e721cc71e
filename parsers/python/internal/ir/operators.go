// Package ir is the vocabulary that the Python extractor and linker share: the operators and flags
// of their terms, and the names of the entries by which files find each other. It never evaluates a term.
package ir

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Language is the key of the references of Python modules.
const Language = "python"

// The terms that name something.
const (
	Unknown  term.Op = iota
	Nothing          // None, or no value at all
	Union            // any of Kids
	Global           // what the home file binds to Name, which is dotted for a member
	Module           // the module that the specifier Text names
	From             // Name, imported from the module Text
	Member           // Name of Kids[0]
	Fixture          // the pytest fixture Name, seen from the class Kids[0] or Nothing; Text is the fixture that asks
	Word             // Name, in a list of words
	List             // Kids
	Dotted           // what the string Name spells, such as "shop.auth.Backend", if the workspace has it
	Template         // the template Name
	Provider         // the modules that provide Name; with Text, their declarations of that name
)

// The declarations. Name is the entry of one that is an entity; Text is its slugs if it is a test.
// What a function returns or a variable holds is in the entry ValueOf(Name), or in Kids[0] for a local.
const (
	Class    term.Op = iota + Provider + 1 // Kids are the lists Bases, TypeParams and Words
	Function                               // a fixture has the words of those that it asks for as Kids
	Variable
)

// The terms that compute a value.
const (
	Builtin  term.Op = iota + Variable + 1 // an instance of the built-in type Name, with the type arguments Kids
	Instance                               // of the class or alias Kids[0], with the type arguments that follow
	ClassOf                                // the class of Kids[0]
	Self                                   // the receiver of a method of the class Kids[0]
	Super                                  // super() in a method of the class Kids[0]
	Alias                                  // a type as a value, whose instances are Kids[0]
	TypeVar                                // the type parameter Name, with the bound Kids[0]
	Call                                   // the result of calling Kids[0]; Kids[1], if any, is a class that is passed first
	Item                                   // Kids[0][…]; Name is the index if it is a small number
	Element                                // what iterating over Kids[0] gives
	Entered                                // what "with Kids[0] as" gives
	Provided                               // what the fixture Kids[0] gives to a test
	Guess                                  // Kids[0], though the value may also be something else
	Keyword                                // the keyword argument Name in a call of Kids[0]
	Rows                                   // a query of Django for the model Kids[0], which may be a query already
	Model                                  // the model of Django whose name in lower case is Name
	opCount
)

// The kids of a Class. A built-in base that has no Builtin term is a Word.
// Words are the members of a local class, and the cases and autouse fixtures of any other.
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

// The flags of declarations.
const (
	Property    term.Flags = 1 << iota
	IsFixture              // a pytest fixture
	Yields                 // a fixture that gives what it yields
	OnSelf                 // an attribute that only methods assign
	Record                 // a class whose constructor takes its fields as keyword arguments
	Protocol               // a class that others match by having its members, without extending it
	AnyKeywords            // a function that may take other keyword arguments than its parameters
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
	PathsEntry   = "<paths>"   // the words of the folders that it adds to sys.path
	SharedEntry  = "<shared>"  // present for a package that other folders may hold parts of
)

// ValueOf names the entry that holds the value of a declaration.
// It is apart, so that only who needs the value depends on it.
func ValueOf(name string) string { return name + "=" }

// ClassParameter names the entry that holds T, for a function whose first parameter is a type[T].
func ClassParameter(name string) string { return name + "(" }

// FixtureEntry names the entry of a fixture that is not called after its function.
func FixtureEntry(name string) string { return "<fixture>" + name }

// Folder is the name that every module under a folder provides, by which a namespace package is found.
func Folder(dir string) string { return "python-folder:" + dir }

// The names that Django's modules of settings and of admin pages provide.
const (
	Settings = "python-settings"
	Admin    = "python-admin"
)

// Command returns the name that a management command provides.
func Command(name string) string { return "python-command:" + name }

// AddsPaths returns the name that a module of a folder provides if it adds to sys.path.
func AddsPaths(dir string) string { return "python-paths:" + dir }

// Extends returns the name that a module provides if it has classes with a base of this name. Its entry lists them.
func Extends(base string) string { return "python-extends:" + base }

// Adds returns the name that a module provides if it has a class with a base of this name, and with this member.
func Adds(base, member string) string { return "python-adds:" + base + "." + member }

// Key returns the key of a declaration's entity, or "" for a local.
func Key(t *term.Term) string {
	switch {
	case t.Text != "":
		return kb.TestKey(t.Home, t.Text)
	case t.Name != "":
		return kb.SymbolKey(t.Home, "") + t.Name
	}
	return ""
}

// The flags of uses, besides those that every language has.
// An import is a use of a From or a Module with kb.ViaImport, since the names that it brings must be evaluated too.
// A Tentative name is a built-in, unless a star import hides that.
const (
	// Declares marks the assignment that declares an attribute. It can only use the attribute of an ancestor.
	Declares = term.FirstOwnFlag << iota
	// Requested marks the request for a Fixture.
	Requested
	// Collected says that the user is a test, which depends on the hooks and fixtures that the runner calls for it.
	// The term is the test's class, or Nothing.
	Collected
	// Computed marks the import of a module whose name is computed.
	Computed
	// PathWord marks a word in the name of an imported Module. It gives no edge.
	PathWord
	// NamesField marks a Keyword that names a field of a query's model, whichever method takes it.
	NamesField
)

// Grammar decodes the terms of Python. No kid is nil.
var Grammar = term.Grammar{Ops: opCount}
