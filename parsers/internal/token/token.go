// Package token cuts the source of a language with braces into tokens, and pairs its brackets.
// A language supplies its keywords, operators and literals. The package knows no grammar.
package token

// Kind is the sort of a token.
type Kind uint8

// The kinds.
const (
	End Kind = iota
	Word
	Keyword
	Number
	String
	Char
	Operator
	Open
	Close
	// Mark is a token that only its language knows, such as a lifetime or a directive.
	Mark
)

// Hole opens the code inside a string. Its tokens follow that of the whole string, and end with "}".
const Hole = "${"

// Token is a word, a literal or a sign.
type Token struct {
	// Text is as written, so a string has its quotes.
	Text string
	At   int
	// Pair is, for an opening bracket, how many tokens further on its closing one is.
	Pair int32
	Kind Kind
}

// End returns the offset after the token.
func (t *Token) End() int { return t.At + len(t.Text) }

// Fault is a syntax error.
type Fault struct {
	At      int
	Message string
}

// Note keeps the first of all errors.
func (f *Fault) Note(at int, message string) {
	if f.Message == "" {
		*f = Fault{At: at, Message: message}
	}
}
