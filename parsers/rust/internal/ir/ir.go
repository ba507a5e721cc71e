// Package ir has the terms of Rust, and the names under which its files store them.
// A reference has no term of its own: &T is T, since a member is found through any number of them.
package ir

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Language is the name of the references, and of the entry that holds the Module of a file.
const Language = "rust"

// The operators. A kid that is nil is not known.
const (
	Unknown term.Op = iota
	List

	// TypeName, ValueName and MacroName begin a path with a Name, in the scope that is their kid.
	TypeName
	ValueName
	MacroName
	// TypeSegment, ValueSegment and MacroSegment go on from their kid.
	TypeSegment
	ValueSegment
	MacroSegment
	// Imported is a segment of a use declaration, which names a type, a value and a macro at once.
	Imported
	// Root is what comes before a leading "::".
	Root
	// As is its first kid, seen as the trait that is its second.
	As

	// Standard is the type of the library with a Name.
	Standard
	// Applied is its first kid with the others for generic arguments. A Binding among them sets the associated type with a Name.
	Applied
	Binding
	// Variable is a generic parameter. Its Text tells it from its namesakes, and its kids are its bounds.
	Variable
	// Bounded is any type that has the traits which are its kids.
	Bounded
	Tuple

	// Of is a value of the type of its kid, and Never one that is not reached.
	Of
	Never
	// Call has the kids callee, nothing, nothing, and then the arguments.
	Call
	// MethodCall has a Name, and the kids receiver, scope, a List of generic arguments, and then the arguments.
	MethodCall
	// Select is the field with a Name or a number of its kid.
	Select
	// Payload is the field with a Name of the struct or the variant that its first kid names, in a value that is its second.
	Payload
	// Closure has its result for a kid. Parameter is number N of the function type that is its kid.
	Closure
	Parameter
	// Argument is what the call that is its kid expects as argument N.
	Argument
	// Element is what a loop over its kid yields, and Index what its brackets give.
	Element
	Index
	Try
	Await
	// Either is one of its two kids. Filled is its first, with the gaps of that type filled from its second.
	Either
	Filled
	Operation

	// Scope is the inside of a module: that of a file, or the inline one with a Name in its kid.
	// N counts the modules of that name before it.
	Scope
	// Block is a scope in code. Its kids are the scope around it, and its items.
	Block
	// Module has its items for kids, unless it is InFile. Its Text is then the path that an attribute gives.
	Module
	// Use has its path for a kid. It is a glob unless it has a Name.
	Use
	// The other items have a Name, and for Text the part of their key after the path, if they are entities.
	// Their kids are a type, a List of Variables, and then their members.
	// The type is that of a constant or a field, the result of a function, what an alias stands for, or a Bounded.
	// The members of a Function are the types of its parameters. Those of an Impl follow its trait, which may be nil.
	Struct
	Enum
	Variant
	Field
	Trait
	Alias
	Function
	Constant
	Macro
	Impl
	// Override stands for the member with a Name of the trait that is its kid.
	Override
	operatorCount
)

// The places among the kids.
const (
	Variables     = 1
	FirstMember   = 2
	FirstArgument = 3
)

// The flags.
const (
	Public term.Flags = 1 << iota
	// Method marks a function whose first parameter is self.
	Method
	InFile
	// Open marks a module to which a macro may add items.
	Open
	// Everywhere marks a macro that is exported, and a module whose macros stay in scope after it.
	Everywhere
	// Extern marks the Use of an extern crate.
	Extern
)

// Grammar holds terms against these operators.
var Grammar = &term.Grammar{
	Ops: operatorCount, NilKids: true,
	MinKids: []int{
		Applied: 1, Call: FirstArgument, MethodCall: FirstArgument, Block: 1, Struct: FirstMember, Enum: FirstMember,
		Variant: FirstMember, Field: FirstMember, Trait: FirstMember, Alias: FirstMember, Function: FirstMember,
		Constant: FirstMember, Macro: FirstMember, Impl: FirstMember + 1,
	},
}

// AnyType stands for the name of a type in Implements, for an impl of a trait for a generic parameter.
const AnyType = "*"

// Implements is provided for the name, as it is written, of a type that has an impl.
func Implements(name string) string { return "rust impl " + name }

// Renames is provided for the name of a type that has an alias, under which it may have impls too.
func Renames(name string) string { return "rust alias " + name }

// Renamed returns the name for which an alias or a use gives another, or nothing.
func Renamed(item *term.Term) string {
	isType := item.Name != "" && item.Name[0] >= 'A' && item.Name[0] <= 'Z'
	if name := HeadName(item.Kid(0)); isType && name != item.Name && (item.Is(Alias) || item.Is(Use)) {
		return name
	}
	return ""
}

// Requires is provided for the name of a method of a trait.
func Requires(method string) string { return "rust method " + method }

// Defines is provided for the name of a macro.
func Defines(macro string) string { return "rust macro " + macro }

// Declares is provided for each place where the file of a module that is declared may be.
func Declares(file string) string {
	return "rust mod " + strings.TrimSuffix(strings.TrimSuffix(file, "/mod.rs"), ".rs")
}

// Places returns the files in which a module may be, the likeliest first. inline has the modules around it in its file.
// Whether a file is the root of a crate, whose modules lie beside it, only shows by which of them exists.
func Places(file string, inline []string, module *term.Term) (places []string) {
	dir, stem := path.Dir(file), strings.TrimSuffix(path.Base(file), ".rs")
	dirs := []string{path.Join(dir, stem), dir}
	if stem == "mod" || stem == "lib" || stem == "main" || module.Text != "" && inline == nil {
		dirs = dirs[1:]
	}
	for _, d := range dirs {
		d = path.Join(d, path.Join(inline...))
		name := strings.TrimPrefix(module.Name, "r#")
		candidates := []string{path.Join(d, name+".rs"), path.Join(d, name, "mod.rs")}
		if module.Text != "" {
			candidates = []string{path.Join(d, module.Text)}
		}
		if !strings.HasPrefix(candidates[0]+"/", "../") && !path.IsAbs(module.Text) {
			places = append(places, candidates...)
		}
	}
	return places
}

// HeadName returns the name by which an impl for a type is found.
func HeadName(t *term.Term) string {
	for t.Is(Applied) {
		t = t.Kids[0]
	}
	switch {
	case t == nil || t.Is(Tuple):
		return "()"
	case t.Is(Variable):
		return AnyType
	case t.Is(Bounded) && t.Kid(0) != nil && !t.Kid(0).Is(Bounded):
		return HeadName(t.Kid(0))
	}
	return t.Name
}
