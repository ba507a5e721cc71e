// Package ir has the terms of the languages whose types are classes: Java and C#.
// Their extractors make these terms, and one linker evaluates them.
package ir

import "github.com/bunner-kb/bunner-kb/parsers/internal/term"

// The operators. A kid that is nil is not known. The name of a generic type of C# ends in its arity, as in List`1.
const (
	Unknown term.Op = iota
	List

	// TypeName, ValueName and MethodName are a Name in the scope of their kid.
	// A ValueName may turn out to be a type or a namespace. Its Text is the member that follows, where that decides.
	// The Text of a TypeName is a suffix that the name may leave out.
	TypeName
	ValueName
	MethodName
	// TypeSelect, ValueSelect and MethodSelect are a Name after their kid and a dot.
	TypeSelect
	ValueSelect
	MethodSelect
	// Imported is all the members with a Name in its kid.
	Imported
	// Captured is the member with a Name of the Scope that is its first kid. If there is none, it is a local, its second.
	Captured
	// TypeOrValue is its first kid if that is a type which is known, and else its second.
	TypeOrValue
	// Label is the Name in a case of a switch over its first kid. Unless that is an enum, it means its second.
	Label
	// Root is the namespace around all others.
	Root
	// Standard is the type of the library with a Name.
	Standard
	// Applied is its first kid with the others for type arguments.
	Applied
	// Variable is a type parameter. Its Text tells it from its namesakes, and its kids are its bounds.
	Variable
	// Tuple has a kid for each part, and their names in Text with commas between them.
	Tuple
	// Nullable is its kid with a question mark, and Present the value of its kid without one.
	Nullable
	Present

	// Of is a value of the type of its kid.
	Of
	Null
	// Super is the base class of the scope that is its kid.
	Super
	// Call has the kids callee, a List of type arguments, and then the arguments. Name is that of the callee.
	Call
	// New is a Call whose callee is a class. The flag Inferred asks for its type arguments.
	New
	// Lambda has N parameters unless it is Variadic, and its result for a kid.
	Lambda
	// Argument is what the Call that is its kid expects as argument N.
	Argument
	// Parameter is number N of the function type that is its kid, and Result what that returns.
	Parameter
	Result
	// Element is what a loop over its kid yields, and Part is part N of a tuple or a record.
	Element
	Part
	Await
	// Either is one of its two kids, and Operation the result of arithmetic on them.
	Either
	Operation

	// Namespace is a scope with a full Name. Its kids are the scope around it, and its Usings.
	Namespace
	// Using brings in the members of its kid. With a Name it brings in only that, or is an alias unless it is Static.
	Using
	// Scope is the inside of the class with a Name, and also its type. Its kids are the scope around it and,
	// for a local class, the Class.
	Scope
	// Class has the kids Scope, a List of Variables, a List of bases, and then its members.
	Class
	// Field has its type for a kid. The Text of a member is its key, where the Name does not give that.
	Field
	// Method has the kids result, a List of Variables, and then the types of its parameters, of which N are needed.
	Method
	// Override stands for the members that its second kid overrides in the Scope that is its first.
	// A third is the only interface that counts. With the flag Interface, no class counts.
	Override
	operatorCount
)

// The places among the kids.
const (
	Variables      = 1
	Bases          = 2
	FirstMember    = 3
	FirstParameter = 2
	FirstArgument  = 2
)

// The flags.
const (
	Static term.Flags = 1 << iota
	Private
	Abstract
	Variadic
	// Unlisted marks a member that is no entity, and Hidden one that no name finds.
	Unlisted
	Hidden
	// Extension marks a method whose first parameter is its receiver.
	Extension
	// Component marks a field by which its record is taken apart.
	Component
	Interface
	// ByValue marks a struct or an enum of C#, and Enum any enum.
	ByValue
	Enum
	// Partial marks a class of which other files may have parts, and Open one to which a generator may add members.
	Partial
	Open
	// Generated marks one that Lombok may have given more members than are known.
	Generated
	// Initialises marks a class with code that runs on its first use.
	Initialises
	// Suite marks a class that is also a suite of tests.
	Suite

	// Inferred is for New, which has no other flag.
	Inferred = Static
	// Overrider marks a method that says it overrides another. No method is a suite.
	Overrider = Suite
)

// The flags of uses.
const (
	// Overrides marks the use by which a member says that it overrides something.
	Overrides = term.FirstOwnFlag << iota
	// OfInterface marks a base of an interface, which is extended and not implemented.
	OfInterface
)

// The names of members that have none in the source.
const (
	Constructor = "constructor"
	Indexer     = "this"
	// Conversion marks a class that converts to or from others by itself.
	Conversion = "operator implicit"
	// RoutePrefix is a hidden field whose Text is the path under which a controller serves.
	RoutePrefix = "route prefix"
	// Whole is the field by which a class of the library says that it leaves out no member.
	Whole = "$whole"
)

// Grammar holds terms against these operators.
var Grammar = &term.Grammar{
	Ops: operatorCount, NilKids: true,
	MinKids: []int{Applied: 1, Call: 2, New: 2, Namespace: 1, Class: FirstMember, Method: FirstParameter, Override: 2},
}
