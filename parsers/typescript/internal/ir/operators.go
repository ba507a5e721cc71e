// Package ir is the vocabulary that the TypeScript extractor and linker share: the operators and flags
// of their terms, and the names of the entries by which files find each other. It never evaluates a term.
package ir

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Language is the key under which a file's references are stored.
const Language = "typescript"

// The operators. The comment of each lists its kids, and after a semicolon the other fields that it uses.
// Types and values share them: a value's term gives its type, so "typeof x" is just x.
const (
	Unknown   term.Op = iota
	Opaque            // a value that comes from outside the workspace, and may still hold one of its types
	Primitive         // Name; Text when flagged Literal
	List              // any terms

	// Names. Each gives the value of that name, or its type under a TypeRef.

	Ref    // Name: an entry of the same file
	Import // Text is the specifier, Name the export or Whole
	Global // Name: a name that the file neither declares nor imports; N holds the bits below
	Member // receiver; Name
	Host   // the instances of the components whose template the file is
	Symbol // one kid for each declaration; Name, and Text when it is an entity

	// Declarations.

	Variable  // type
	Alias     // type parameters, type
	Class     // type parameters, bases, implemented types, Object
	Interface // as Class
	Namespace // Symbols
	Signature // type parameters, Params, result, and the type of "this" if it is declared
	Param     // type
	TypeParam // constraint, default
	Prop      // type; Name, and Text when it is an entity
	Indexer   // type
	Spread    // operand

	// Types.

	TypeRef      // name, type arguments...
	Extends      // the base class as a value, type arguments...
	This         // the type to assume when no receiver is known
	Object       // Props, Signatures, Indexers and Spreads
	Tuple        // elements
	Union        // alternatives; with none it is "never"
	Intersection // parts
	KeyOf        // operand
	Mapped       // TypeParam of the key, type, and what the key is renamed to if it is
	Conditional  // inferred TypeParams, checked, pattern, true and false types
	Predicate    // type; N is the parameter's position, plus one; zero stands for "this"

	// Operations on types.

	Call     // callee, type arguments, arguments...
	Index    // receiver, key
	Element  // what is iterated over
	Delegate // what "yield*" iterates over
	Await    // operand
	Narrow   // type, guard: a Call, or a constructor when flagged Construct
	Filter   // a union, and the values that its member Name has; with none, the member only has to exist
	Elements // the type that lists the elements of the platform, such as div, with their attributes
	Expected // the type that an object literal is expected to have, and the literal, which may choose among alternatives
	ArgOf    // a Call; the type that its Nth argument is expected to have
	ParamOf  // a function type; the type of its Nth parameter
	ResultOf // a function type
	ThisOf   // a function type; or else an Expected and its literal, for "this" in the methods of the literal

	opCount
)

// The flags of terms.
const (
	Literal term.Flags = 1 << iota
	Static
	Method
	Optional
	Rest
	Construct
	Require    // an import by require(), which sees "export =" and other package conditions
	Contextual // a parameter, or a function with a parameter, whose type comes from where it is passed
	Negated
	Asserts
	Enum
	CommonJS
	Fresh // an object literal
	Any   // an Unknown that the compiler also types as "any"
	Tag   // a Call that a JSX element makes, of a function or of a class
	Added // a Prop that an assignment declares, as "this.x = 1" does in JavaScript
)

// The bits of N in a Global. InScript is also the N of a global's entry that only scripts see.
const (
	AsType   = 1 << iota // the name stands for a type or a namespace, and not for a value
	InScript             // the file neither imports nor exports
	AsTag                // the name is that of a component in a template
	InDoc                // the name is in a doc comment, where people name what they have not imported
)

// IsGlobal is the N of a Symbol that other files see without importing it.
const IsGlobal = 1

// The flags of uses and imports, besides those that every language has.
const (
	Named      = term.FirstOwnFlag << iota // a qualified name, looked up among declarations and not among a type's members
	Sets                                   // a key of an object literal or a JSX attribute: a Member of an Expected
	Required                               // an import by require()
	Pattern                                // an import of the files that the glob Name matches, less those that the kids of Term name
	Handed                                 // an import of a file that is named to something else, which may use all of it
	InTemplate                             // a use that counts only if the file is the template of a component
	Mocked                                 // an import that names the module which a test replaces
)

// Key returns the key of the entity that a Symbol or a Prop declares, or "".
// A term of the built-in library has no home, and so no entity.
func Key(t *term.Term) string {
	if t.Text == "" || t.Home == "" {
		return ""
	}
	return kb.SymbolKey(t.Home, "") + t.Text
}

// The positions of the kids of a Class, Interface, Alias or Signature.
const (
	TypeParams  = 0
	Bases       = 1
	Implemented = 2
	Members     = 3
	Aliased     = 1
	Params      = 1
	Result      = 2
	ThisType    = 3
)

// Names of exports and entries that no identifier can collide with.
const (
	// Whole is the module itself. The entry of this name lists the module's "export *" Imports, and every module has one.
	Whole = "*"
	// Assigned is what "export =" or "module.exports =" gives.
	Assigned = "="
)

// The positions of the kids of a name's entry, a List. An absent one is Unknown.
const (
	Exported = 0 // what importing the name gives
	Declared = 1 // the Symbol that the file declares under the name
)

// AmbientPrefix begins the entries of the block `declare module "specifier"`.
func AmbientPrefix(specifier string) string { return `"` + specifier + `" ` }

// AmbientName returns the name that a file provides if it has a `declare module` block for the specifier.
func AmbientName(specifier string) string { return "typescript module " + specifier }

// AugmentName returns the name that a file provides if it augments another module's declaration of this name.
// The file's entry of that name lists pairs: an Import of the original, and a Ref to the addition.
func AugmentName(name string) string { return "typescript addition " + name }

// GlobalName returns the name that a file provides if it declares a global value, or else a global type.
// The file's entry of that name lists a Ref to the declaration.
func GlobalName(name string, asType bool) string {
	if asType {
		return "typescript global type " + name
	}
	return "typescript global value " + name
}

// ComponentName returns the name that a file provides if it registers a component for every template.
// The file's entry of that name lists the component.
func ComponentName(tag string) string { return "typescript component " + tag }

// MockName returns the name that the manual mock of a package provides.
func MockName(specifier string) string { return "typescript mock " + specifier }

// DeclaresElements is provided by a file that has an interface IntrinsicElements.
const DeclaresElements = "typescript intrinsic elements"

// AddsMembers is provided by a file that may add members to types from outside the workspace,
// as "interface Window" does in a global declaration. The file's entry of that name is an Object with their names.
const AddsMembers = "typescript added members"

// ProviderName returns the name that a file provides if it registers a provider for a token.
// A string token is in quotes.
// The file's entry of that name lists pairs: the token, and what provides it.
func ProviderName(token string) string { return "typescript provider " + token }

// Grammar decodes the terms of TypeScript. No kid is nil.
var Grammar = term.Grammar{Ops: opCount, MinKids: []int{
	Member: 1, Variable: 1, Alias: 2, Class: 4, Interface: 4, Signature: 3, Param: 1, TypeParam: 2, Prop: 1,
	Indexer: 1, Spread: 1, TypeRef: 1, Extends: 1, This: 1, KeyOf: 1, Mapped: 2, Conditional: 5, Predicate: 1,
	Call: 2, Index: 2, Element: 1, Await: 1, Narrow: 2, ArgOf: 1, ParamOf: 1, ResultOf: 1,
	Filter: 1, Delegate: 1, ThisOf: 1, Expected: 2,
}}
