// Package ir is the vocabulary that the Go extractor and linker share: the operators of their terms,
// and the names under which files find each other. A nil term is unknown. The package never resolves a name.
package ir

import "github.com/bunner-kb/bunner-kb/parsers/internal/term"

// The terms that name something.
const (
	// Unknown is a local of no known type.
	Unknown term.Op = iota
	// Name is an identifier that no function declares. Kids are the imports that it may name or come from.
	Name
	// Import is an import of the path Name. N is Named, Likely, Unlikely or Dot.
	Import
	// Param is type parameter number N. Outside a constraint it has a kid: the List of all the
	// constraints, or the receiver's Name.
	Param
)

// The terms of types.
const (
	Pointer    term.Op = iota + Param + 1 // to Kids[0]; in an expression, also a dereference
	Slice                                 // of Kids[0]; an array has its length as Name
	Map                                   // from Kids[0] to Kids[1]
	Chan                                  // of Kids[0], in the direction N
	Func                                  // Kids are the Lists of parameters and results; N is 1 if variadic
	Struct                                // Kids are Fields; Name is the package-level type that it defines, if any
	Interface                             // as Struct
	Field                                 // a field or an interface's method Name of type Kids[0]; N is 1 if embedded
	Union                                 // of its kids, in a constraint
	Underlying                            // a local type defined from Kids[0]
	List
)

// The terms of expressions.
const (
	Literal    term.Op = iota + List + 1 // an untyped constant whose default type is Name
	Of                                   // a value of the type Kids[0]
	Address                              // of Kids[0]
	Select                               // Kids[0].Name
	Call                                 // of Kids[0] with the other kids; N is 1 if the last is spread
	Index                                // Kids[0][Kids[1:]...], which may be an instantiation
	Sliced                               // Kids[0][:]
	Result                               // value number N of Kids[0]
	Range                                // variable number N of a range over Kids[0]; a receive is the first
	Arithmetic                           // on its two kids
	Element                              // the type left out inside a literal of type Kids[0]: of a key if N is 0, else of a value
	Key                                  // Name as a key in a literal of type Kids[0]; Kids[1] is what it means if that is no struct
)

// The terms of declarations, which are the entries of a file's interface.
const (
	TypeDecl  term.Op = iota + Key + 1 // Kids are the type and the List of constraints
	AliasDecl                          // as TypeDecl
	FuncDecl                           // as TypeDecl; Name is the part after '#' of a test's key
	ValueDecl                          // Kids[0] is the value
	opCount
)

// Tagged is the N of a declaration that is built only with -tags.
const Tagged = 1

// How an Import may be what an identifier refers to.
const (
	// Named is an import that gives the name itself.
	Named = iota
	// Likely is one whose path suggests the name.
	Likely
	// Unlikely is one whose path does not suggest the name, though its package clause may still declare it.
	Unlikely
	// Dot is one whose exported names are in the file's scope.
	Dot
)

// The flags of uses and imports, besides those that every language has.
const (
	// Unclaimed marks an import that has no name, in a file that uses no qualifier which the import's path suggests.
	Unclaimed = term.FirstOwnFlag << iota
	// Embeds marks a pattern of go:embed, which is the Name.
	Embeds
	// HandsOn marks a Call that may give its arguments to outside code, or a type whose literal has no keys.
	HandsOn
)

// Grammar decodes the terms of Go.
var Grammar = term.Grammar{Ops: opCount, NilKids: true}
