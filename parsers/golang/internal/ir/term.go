// Package ir is what extraction stores and linking reads: terms that stand for
// types and expressions, the references of a file, and the names under which
// files find each other. It never resolves a name.
package ir

// Op says what a term is.
type Op uint8

// A Term is a type or an expression, reduced to what decides its type. It has no position. A nil term is unknown.
type Term struct {
	Op   Op
	N    int
	Name string
	Kids []*Term
}

// The terms that name something.
const (
	// Unknown is a local of no known type.
	Unknown Op = iota
	// Name is an identifier that no function declares. Kids are the imports that it may name or come from.
	Name
	// Import is an import of the path Name. N says how it may explain an identifier.
	Import
	// Param is type parameter number N. Outside a constraint it has a kid: the List of all the constraints, or the receiver's Name.
	Param
)

// The terms of types.
const (
	Pointer    Op = iota + Param + 1 // to Kids[0]; in an expression, also a dereference
	Slice                            // of Kids[0]; an array has its length as Name
	Map                              // from Kids[0] to Kids[1]
	Chan                             // of Kids[0], in the direction N
	Func                             // Kids are the Lists of parameters and results; N is 1 if variadic
	Struct                           // Kids are Fields; Name is the package-level type that it defines, if any
	Interface                        // as Struct
	Field                            // a field or an interface's method Name of type Kids[0]; N is 1 if embedded
	Union                            // of its kids, in a constraint
	Underlying                       // a local type defined from Kids[0]
	List
)

// The terms of expressions.
const (
	Literal    Op = iota + List + 1 // an untyped constant whose default type is Name
	Of                              // a value of the type Kids[0]
	Address                         // of Kids[0]
	Select                          // Kids[0].Name
	Call                            // of Kids[0] with the other kids; N is 1 if the last is spread
	Index                           // Kids[0][Kids[1:]...], which may be an instantiation
	Sliced                          // Kids[0][:]
	Result                          // value number N of Kids[0]
	Range                           // variable number N of a range over Kids[0]; a receive is the first
	Arithmetic                      // on its two kids
	Element                         // the type left out inside a literal of type Kids[0]: of a key if N is 0, else of a value
	Key                             // Name as a key in a literal of type Kids[0]; Kids[1] is what it means if that is no struct
)

// The terms of declarations, which are the entries of a file's interface.
const (
	TypeDecl  Op = iota + Key + 1 // Kids are the type and the List of constraints
	AliasDecl                     // as TypeDecl
	FuncDecl                      // as TypeDecl; Name is the part after '#' of a test's key
	ValueDecl                     // Kids[0] is the value
)

// Tagged is the N of a declaration that is built only with -tags.
const Tagged = 1

// How an Import may explain an identifier.
const (
	// Named is an import that gives the name itself.
	Named = iota
	// Likely is one whose path suggests the name.
	Likely
	// Unlikely is one whose package could only have the name in spite of its path.
	Unlikely
	// Dot is one whose exported names are in the file's scope.
	Dot
)

// New returns a term with the given kids.
func New(op Op, kids ...*Term) *Term { return &Term{Op: op, Kids: kids} }

// Is reports whether a term is known and has the given op.
func (t *Term) Is(op Op) bool { return t != nil && t.Op == op }

// Kid returns a kid, or nil if there is none.
func (t *Term) Kid(i int) *Term {
	if t == nil || i >= len(t.Kids) {
		return nil
	}
	return t.Kids[i]
}
