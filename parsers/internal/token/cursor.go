package token

import "slices"

// maxDepth bounds the nesting of syntax. What lies deeper is passed over, and the file is partial.
const maxDepth = 1000

// A Cursor moves through paired tokens. It takes a pair of brackets for one token unless it is told to go inside,
// and never leaves them by itself. So a syntax error costs no more than the brackets around it.
type Cursor struct {
	Tokens []Token
	// Tok is the current token, and I its index.
	Tok   *Token
	I     int
	Fault Fault
	// Lenient says that the tokens need not be in the language, so that nothing is an error.
	Lenient bool
	// Failures counts the errors, also while lenient.
	Failures int
	// Level counts the brackets that it is inside.
	Level int
	depth int
}

// NewCursor begins at the first of some paired tokens.
func NewCursor(tokens []Token) Cursor { return Cursor{Tokens: tokens, Tok: &tokens[0]} }

// Seek goes to a token.
func (c *Cursor) Seek(i int) { c.I, c.Tok = i, &c.Tokens[i] }

// At returns a token by its index. Past the last it is the End.
func (c *Cursor) At(i int) *Token { return &c.Tokens[min(i, len(c.Tokens)-1)] }

// Peek returns the text of the token that is n further on, brackets or not.
func (c *Cursor) Peek(n int) string { return c.At(c.I + n).Text }

// After returns the index that follows a token, or the brackets that it opens.
func (c *Cursor) After(i int) int { return min(i+int(c.At(i).Pair)+1, len(c.Tokens)-1) }

// LastEnd returns the offset after the previous token.
func (c *Cursor) LastEnd() int { return c.Tokens[max(0, c.I-1)].End() }

// More reports whether anything is left inside the present brackets.
func (c *Cursor) More() bool { return c.Tok.Kind != Close && c.Tok.Kind != End }

// Next returns the current token and moves on, if there is more.
func (c *Cursor) Next() *Token {
	t := c.Tok
	if c.More() {
		c.Seek(c.I + int(t.Pair) + 1)
	}
	return t
}

// Is reports whether the current token has a text.
func (c *Cursor) Is(text string) bool { return c.Tok.Text == text }

// Eat moves on if the current token has a text.
func (c *Cursor) Eat(text string) bool {
	if c.Tok.Text != text {
		return false
	}
	c.Next()
	return true
}

// Expect is Eat for what must be there.
func (c *Cursor) Expect(text string) {
	if !c.Eat(text) {
		c.Fail(text)
	}
}

// Name takes a word. Where there is none, it fails and returns a token without text.
func (c *Cursor) Name() *Token {
	if c.Tok.Kind == Word {
		return c.Next()
	}
	c.Fail("a name")
	return &Token{At: c.Tok.At}
}

// Fail notes that something else was expected at the current token.
func (c *Cursor) Fail(expected string) {
	c.Failures++
	if !c.Lenient && c.Fault.Message == "" {
		c.Fault.Note(c.Tok.At, "expected "+expected)
	}
}

// Enter goes one level deeper, and reports whether that is allowed. If so, Leave must follow.
func (c *Cursor) Enter() bool {
	if c.depth == maxDepth {
		c.Fault.Note(c.Tok.At, "the code is nested too deeply")
		c.Next()
		return false
	}
	c.depth++
	return true
}

// Leave ends what Enter began.
func (c *Cursor) Leave() { c.depth-- }

// Inside reads what is between the current bracket and its pair, and then moves on past them.
func (c *Cursor) Inside(opener string, read func()) {
	if c.Tok.Text != opener || c.Tok.Kind != Open {
		c.Fail(opener)
		return
	}
	after := c.After(c.I)
	if !c.Enter() {
		return
	}
	c.Seek(c.I + 1)
	c.Level++
	read()
	c.Level--
	if c.More() {
		c.Fail(closerOf(opener))
	}
	c.Leave()
	c.Seek(after)
}

// Each calls read until nothing is left. It passes over a token that read does not take.
func (c *Cursor) Each(read func()) {
	for c.More() {
		before := c.I
		read()
		if c.I == before {
			c.Fail("something other than " + c.Tok.Text)
			c.Next()
		}
	}
}

// List reads the items between brackets, with a comma after each but perhaps the last.
func (c *Cursor) List(opener string, item func()) {
	c.Inside(opener, func() {
		c.Each(func() {
			item()
			if c.More() {
				c.Expect(",")
			}
		})
	})
}

// Touches reports whether a token follows the one before it with nothing in between.
func (c *Cursor) Touches(i int) bool { return i > 0 && c.At(i-1).End() == c.At(i).At }

// AnglesEnd returns the index after the angle brackets that begin at a token, or -1 if they hold no types.
// pass returns the index after a part of a type, or its argument where there is none.
func (c *Cursor) AnglesEnd(open int, pass func(i int) int) int {
	const longest = 500 // so that a row of comparisons is not looked through again and again
	depth := 0
	for i := open; i < open+longest; {
		next := i + 1
		switch c.At(i).Text {
		case "<":
			depth++
		case ">":
			depth--
		default:
			next = pass(i)
		}
		if next <= i {
			break
		}
		i = next
		if depth == 0 {
			return i
		}
	}
	return -1
}

// Find returns the index of the next token with one of some texts, or that of the end of the present brackets.
func (c *Cursor) Find(texts ...string) int {
	i := c.I
	for t := c.At(i); t.Kind != Close && t.Kind != End && !slices.Contains(texts, t.Text); t = c.At(i) {
		i = c.After(i)
	}
	return i
}
