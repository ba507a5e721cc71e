package kb

import "slices"

// Callable is what a function takes and returns, in a form that all languages share.
// Types and defaults are source text, and are empty where none is written.
type Callable struct {
	// Parameters leaves out the receiver: Go's, Python's self and cls, TypeScript's this.
	Parameters []Parameter
	Result     string
	// FullyTyped says that the language infers no type of a signature, as in Go.
	// An empty Result then means that nothing is returned, rather than that the result is not stated.
	FullyTyped bool
}

// Parameter is one parameter of a Callable.
type Parameter struct {
	// Name is empty for a Pattern, and where a language lets a type stand alone.
	Name    string
	Type    string
	Default string
	// Optional says that a caller may leave it out: it has a default, is marked so, or collects the remaining arguments.
	Optional bool
	// Rest says that it collects the remaining arguments.
	Rest bool
	// Pattern says that it destructures its argument, as "{ id, name }" does.
	Pattern bool
}

// A SignatureParser parses the signatures of one language.
type SignatureParser interface {
	// ParseSignature parses the text of a Signature fact, and returns a Callable for each overload.
	// It returns none for what is not a function, and for a signature that was cut short.
	ParseSignature(signature string) []Callable
	// ParseParameters parses a parameter list without its parentheses, and a result type, which may be empty.
	// ok is false if the two are not valid in the language, as the arguments of a call may not be.
	ParseParameters(parameters, result string) (callable Callable, ok bool)
}

// Arguments is what a call passes.
type Arguments struct {
	// Placed counts those that are passed by their position, and Named holds the names of the others.
	Placed int
	Named  []string
	// Length is that of their text, with its parentheses.
	Length int
}

// Takes reports whether a call may pass some arguments, whatever their types.
func (c Callable) Takes(a Arguments) bool {
	hasRest := slices.ContainsFunc(c.Parameters, func(p Parameter) bool { return p.Rest })
	taken := 0
	for i, p := range c.Parameters {
		switch {
		case i < a.Placed || slices.Contains(a.Named, p.Name):
			taken++
		case !p.Optional:
			return false
		}
	}
	return hasRest || taken == a.Placed+len(a.Named)
}
