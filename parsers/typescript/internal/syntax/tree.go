// Package syntax parses TypeScript, TSX and JavaScript into one kind of tree,
// recovering from errors. It never resolves a name, and it does not report
// mistakes that leave the structure clear, such as a misplaced modifier.
package syntax

import (
	"sort"
	"strings"
	"sync"
)

// Kind says what a node is, and so what its slots hold.
type Kind uint8

// The kinds of node. A "function" has Name, Head, List (parameters), Type (result) and Expr (body).
const (
	Missing Kind = iota // stands where an error left nothing

	Ident // also a #private name
	This
	Super
	String // also a template without substitutions
	Number
	Boolean
	Null
	Regex
	Meta     // import.meta, new.target
	Template // List
	Array    // List
	Hole
	Object        // List
	Property      // Head, Name, Type, Expr; also a JSX attribute and an enum member
	Shorthand     // Name, Expr (default value)
	Computed      // Expr
	Spread        // Expr
	Paren         // Expr
	FunctionExpr  // a function
	Arrow         // a function
	ClassExpr     // as Class
	Call          // Expr, Head (type arguments), List
	New           // as Call
	ImportCall    // List
	Instantiation // Expr, Head
	Member        // Expr, Name; also a qualified name
	Index         // Expr, List
	Unary         // Op, Expr
	Await         // Expr
	Yield         // Expr
	Binary        // Op (the first), List: a whole run of operators of one precedence
	InstanceOf    // Expr, List
	Assign        // Op, Name (target), Expr
	Conditional   // Expr, List (both branches)
	As            // Expr, Type (nil for "as const")
	Satisfies     // Expr, Type
	Element       // Name (tag), Head, List (attributes), Expr (list of children), Type (closing tag)
	Decorator     // Expr

	Block      // List
	Variables  // List of Binding
	Binding    // Head, Name (identifier or pattern), Type, Expr, List (the key, in an object pattern); also a parameter
	ObjectBind // List of Binding
	ArrayBind  // List of Binding and Hole
	Function   // a function
	Class      // Name, Head, Type (list of Extends and Implements), List
	Extends    // Expr, Head
	Implements // Expr, Head
	Method     // a function; also an accessor, a constructor and a static block
	Interface  // as Class
	Alias      // Name, Head, Type
	Enum       // Name, List
	Namespace  // Name (identifier or string), List
	If         // List: condition, branch, condition, branch, and last the else branch if any
	For        // List (what stands in the parentheses), Expr (body); also while and do
	ForEach    // Op (KwOf or KwIn), Name (Variables or target), List (subject), Expr (body)
	Switch     // Expr, List (labels and statements)
	Case       // Expr (nil for the default)
	Try        // List of Block and Catch
	Catch      // Name (Binding), Expr
	Return     // Expr
	Jump       // Expr: throw, break, continue

	Import       // Expr (specifier), List of Specifier
	ImportEquals // Name, Expr (specifier or qualified name)
	Export       // Expr (specifier or nil), List of Specifier
	ExportValue  // Expr; flagged Default unless it is "export ="
	Specifier    // Expr (name at the origin; nil when flagged Default or Star), Name (new name; nil for a bare star)

	KeywordType     // Op
	TypeRef         // Expr (name), Head
	TypeQuery       // Expr (name), Head
	ImportType      // List (specifier), Expr (qualifier), Head; Op is KwTypeof for a value
	ArrayType       // Type
	TupleType       // List of types, each perhaps flagged Optional or Rest
	UnionType       // List
	Intersection    // List
	ObjectType      // List
	CallSignature   // a function, also a function type; flagged Construct after "new"
	IndexSignature  // List, Type
	IndexedType     // Type, List
	KeyOf           // Type
	MappedType      // Head (key), Name (as clause), Type; flagged Optional for "?", Required for "-?"
	ConditionalType // List: checked, pattern, true and false types
	Infer           // Head
	Predicate       // Name, Type
	TemplateType    // List (the types), Expr (list of TemplateText: one before each type, and one after the last)
	TemplateText    // without its delimiters, and so perhaps empty
	TypeParam       // Name, Type (constraint), Expr (default)

	// Only doc comments give these kinds. See FromDoc.

	WholeType // Type: in the Head of a function, after its type parameters, the type that @type gives the function itself
	Mention   // Head, List (types that describe no node, as after @throws), Expr (names after @link and @see); a statement
)

// Flags are a node's modifiers.
type Flags uint32

// The flags.
const (
	Exported Flags = 1 << iota
	Default
	Declare
	Abstract
	Static
	Public
	Protected
	Private
	Readonly
	Override
	Async
	Generator
	Getter
	Setter
	Optional
	Required
	Rest
	Const
	Var
	TypeOnly
	Star
	Construct
	Tagged  // a call written as a tagged template
	Asserts // a predicate that throws unless it holds
	Global  // "declare global"
	Bare    // an import without a clause, or a module declaration without a body

	// FromDoc marks every node that is made from a doc comment, which happens in JavaScript only. Such nodes stand where
	// TypeScript would have them, but their spans lie in the comment:
	//   - @param, @returns, @this, @template and @implements fill the slots of a function or class. @extends gives type
	//     arguments to the clause that the code has. A parameter without a name has a Missing one.
	//   - @type is the Type of a variable, parameter, field or accessor, and a WholeType of a function. It wraps in an As,
	//     which has the span of what it wraps: parentheses, and the value of an object's property, of an assignment or of
	//     "export default". A statement "a.b;" becomes an Assign of a Missing value. @satisfies wraps likewise.
	//   - @typedef and @callback give an Alias in the enclosing block, flagged Exported at the top level.
	//   - @import gives a TypeOnly Import at the top level.
	//   - @overload gives a Twin without a body, and @enum a Twin that is an Alias.
	FromDoc
	// Twin marks a declaration that has the name and span of the one after it, to which it adds only a type.
	Twin
)

// Node is one piece of syntax. Any slot may be nil, and Next chains the nodes of
// a list. Head holds decorators and type parameters, or type arguments.
type Node struct {
	Kind       Kind
	Op         Token
	Flags      Flags
	Start, End int32

	Name, Head, Expr, List, Type, Next *Node
}

// Is reports whether the node exists and is of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Has reports whether the node has any of the flags.
func (n *Node) Has(flags Flags) bool { return n.Flags&flags != 0 }

// Span is a range of bytes.
type Span struct{ Start, End int32 }

// Comment is the place of a comment, with its delimiters.
type Comment = Span

// Error is a syntax error at a byte offset.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Tree is a parsed file.
type Tree struct {
	Source string
	// Code is Source for quoting a FromDoc node: the margins of doc comments, and the prose between tags, are blank.
	Code       string
	Statements *Node
	// Comments are in source order.
	Comments []Comment
	// Keywords holds, in order, the offsets of the words that name nothing: keywords, modifiers, labels and the keys of
	// import attributes. A word such as "type" is among them only where it is not an identifier or a property's name.
	// In JavaScript, the names of JSDoc tags are too, as is the name in a @param that has found its parameter.
	Keywords []int32
	// JSXText holds, in order, the runs of text between JSX tags that are not blank.
	JSXText []Span
	// Recovered is the first syntax error, if there was one.
	Recovered *Error
	// HasVar says that a "var" occurs somewhere; without one, nothing is hoisted out of a block.
	HasVar bool

	slabs []*slab
	// aliasDocs holds the comment of the first Alias that each doc comment declares, by the offset of the Alias.
	aliasDocs map[int32]Comment
}

const slabSize = 512

type slab [slabSize]Node

var slabs = sync.Pool{New: func() any { return new(slab) }}

// Release gives the tree's nodes to later parses. None may be used afterwards.
func (t *Tree) Release() {
	for _, s := range t.slabs {
		slabs.Put(s)
	}
	t.slabs, t.Statements = nil, nil
}

// Text returns a node as written.
func (t *Tree) Text(n *Node) string { return t.Source[n.Start:n.End] }

// Value returns the name that an identifier, string, number or TemplateText stands for, and "" for other nodes.
func (t *Tree) Value(n *Node) string {
	if n == nil {
		return ""
	}
	switch text := t.Text(n); n.Kind {
	case Ident:
		if n.Op == escapedWord {
			return unescape(text)
		}
		return text
	case Number:
		return text
	case TemplateText:
		return unescape(text)
	case String:
		if len(text) >= 2 && text[0] == text[len(text)-1] {
			return unescape(text[1 : len(text)-1])
		}
	}
	return ""
}

// Doc returns the /** */ comment that leads up to an offset. Line comments, such
// as a linter's directives, may stand between them. For a @typedef, it is the comment around it.
func (t *Tree) Doc(offset int32) (Comment, bool) {
	if c, ok := t.aliasDocs[offset]; ok {
		return c, true
	}
	i := sort.Search(len(t.Comments), func(i int) bool { return t.Comments[i].End > offset })
	for i--; i >= 0; i-- {
		c := t.Comments[i]
		if strings.TrimLeft(t.Source[c.End:offset], " \t\n") != "" {
			break
		}
		if text := t.Source[c.Start:c.End]; text[1] == '*' {
			return c, len(text) > 4 && text[2] == '*'
		}
		offset = c.Start
	}
	return Comment{}, false
}

// nodeList builds a chain of nodes.
type nodeList struct{ first, last *Node }

// add appends a node, or a chain of them.
func (l *nodeList) add(n *Node) {
	if n == nil {
		return
	}
	if l.first == nil {
		l.first = n
	} else {
		l.last.Next = n
	}
	for n.Next != nil {
		n = n.Next
	}
	l.last = n
}

func join(a, b *Node) *Node {
	if a == nil {
		return b
	}
	var l nodeList
	l.add(a)
	l.add(b)
	return l.first
}
