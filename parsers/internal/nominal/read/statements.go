package read

import (
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// Block reads statements in braces.
func (r *Reader) Block() {
	r.Scoped(func() {
		r.Inside("{", func() { r.Each(r.Grammar.Statement) })
	})
}

// Substatement reads the body of a loop or a branch.
func (r *Reader) Substatement() {
	if r.Enter() {
		r.Scoped(r.Grammar.Statement)
		r.Leave()
	}
}

// Condition reads an expression in parentheses.
func (r *Reader) Condition() (value *term.Term) {
	r.Inside("(", func() { value = r.Grammar.Expression(nil) })
	return value
}

// CommonStatement reads one that both languages have, and reports whether there was one.
func (r *Reader) CommonStatement() bool {
	switch r.Tok.Text {
	case "{":
		r.Block()
	case ";":
		r.Next()
	case "do":
		r.Next()
		r.Substatement()
		r.Expect("while")
		r.Condition()
		r.EndStatement()
	case "return":
		r.Next()
		if !r.Is(";") {
			r.Return()
		}
		r.EndStatement()
	case "throw":
		r.Next()
		if !r.Is(";") {
			r.Grammar.Expression(nil)
		}
		r.EndStatement()
	case "break", "continue":
		r.Next()
		if !r.Is(";") {
			r.Explain(r.Name())
		}
		r.EndStatement()
	default:
		return false
	}
	return true
}

// For reads a loop whose first clause is read by start, which reports whether the other two follow.
func (r *Reader) For(start func() bool) {
	r.Next()
	r.Scoped(func() {
		r.Inside("(", func() {
			if !start() {
				return
			}
			for range 2 {
				r.Expect(";")
				r.Expressions()
			}
		})
		r.Substatement()
	})
}

// Expressions reads any number of them, with commas between.
func (r *Reader) Expressions() {
	for more := r.More() && !r.Is(";"); more; more = r.Eat(",") {
		r.Grammar.Expression(nil)
	}
}

// ExpressionStatement reads one, which in a test may be an assertion.
func (r *Reader) ExpressionStatement() {
	first := r.I
	r.Grammar.Expression(nil)
	if frameworks.BeginsAssertion(r.At(first).Text) {
		r.Assert(first)
	}
	r.EndStatement()
}

// EndStatement takes the semicolon. Without one, the next statement begins here.
func (r *Reader) EndStatement() { r.Expect(";") }
