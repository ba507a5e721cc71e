// Package syntax tokenizes and parses Python 3, up to 3.14, and most of Python 2.
// It recovers from errors one statement at a time. It never binds a name, and it
// accepts some programs that the compiler refuses, such as an assignment to a call.
package syntax

// Kind says what a node is, and so what its fields hold.
type Kind uint8

// The kinds of expression.
const (
	Missing       Kind = iota // stands where an error left nothing
	Name                      // Text
	Number                    //
	Constant                  // Text is None, True, False or ...
	String                    // Text is the content as written; List holds the replacement fields
	Attribute                 // X.Text
	Call                      // X(List)
	Keyword                   // Text=X
	Starred                   // *X or **X
	Subscript                 // X[List]
	Slice                     // List holds the bounds that are given
	Tuple                     // List
	List                      // List
	Set                       // List
	Dict                      // List of Pair or Starred
	Pair                      // X: Y
	Comprehension             // Text is the opening bracket; X for List
	Generator                 // for X in Y if List
	Lambda                    // lambda List: X
	Conditional               // List[0] if List[1] else List[2]
	Binary                    // List, joined by operators of one precedence; Text is the first
	Unary                     // Text X
	Await                     // await X
	Yield                     // yield X; Text is "from" or empty
	Walrus                    // X := Y
	As                        // X as Y, in a pattern or a with statement; Y may be nil in the latter
)

// The kinds of statement, and of their parts. An expression is a statement too.
const (
	Block     Kind = iota + As + 1 // List
	Def                            // List of decorators, def Text, X is the Header, Y the Block
	Class                          // as Def
	Header                         // from the name to the colon: Y holds type parameters, (List) -> X
	Param                          // Text: X = Y
	Assign                         // List = X, or List[0]: Y = X
	AugAssign                      // X Text Y
	TypeAlias                      // type X[List] = Y
	Import                         // import List
	From                           // from Text import List; X, if any, spans the names in Text
	Alias                          // Text as X
	If                             // List of Clause
	Clause                         // Text is its keyword; X as List[0]: Y, or case X if List[0]: Y
	Loop                           // for X in Y, or while Y; List holds the body and any else
	Try                            // List of Clause
	With                           // with List: Y
	Match                          // match X: List of Clause
	Return                         // return X
	Jump                           // raise List, break or continue
	Assert                         // assert List
	Scope                          // Text is global or nonlocal; List of Name
	Simple                         // pass, del, print or exec, with List
)

// Node is any part of the tree. Start and End are byte offsets, End excluded.
type Node struct {
	Kind Kind
	// Stars counts those before a parameter.
	Stars uint8
	// Formatted marks an f-string.
	Formatted  bool
	Start, End int32
	Text       string
	X, Y       *Node
	List       []*Node
}

// Is reports whether there is a node, and it is of the given kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Span is a range of bytes, End excluded.
type Span struct{ Start, End int32 }

// Tree is a parsed file.
type Tree struct {
	Body *Node
	// Comments and Strings are in source order. A string's span has its quotes but not its prefix.
	Comments, Strings []Span
	// Keywords has the offsets of the words that are no names: keywords, soft ones too, and the prefixes of strings.
	Keywords []int32
	// Recovered is the first syntax error, if any.
	Recovered *Error
}

// Error is a syntax error.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Each calls visit for the children of n.
func (n *Node) Each(visit func(*Node)) {
	if n.X != nil {
		visit(n.X)
	}
	for _, child := range n.List {
		visit(child)
	}
	if n.Y != nil {
		visit(n.Y)
	}
}
