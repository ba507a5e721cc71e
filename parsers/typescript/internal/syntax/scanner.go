package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// cursor is the current token, and all that must be restored to read it again.
type cursor struct {
	tok        Token
	newline    bool // a line ends between the previous token and this one
	start, end int
	prevEnd    int
}

var wordByte = func() (table [256]bool) {
	for c := range utf8.RuneSelf {
		table[c] = c == '_' || c == '$' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	return table
}()

var singleByte = [256]Token{
	'(': openParen, ')': closeParen, '[': openBracket, ']': closeBracket, '{': openBrace, '}': closeBrace,
	';': semicolon, ':': colon, ',': Comma, '@': at, '~': tilde, '`': backtick,
	// Angle brackets come one at a time, for types; an expression joins them with joinAngles.
	'<': less, '>': greater,
}

// next reads a token. After a failure it reads nothing, so that every loop ends and the stack unwinds.
func (p *parser) next() {
	if p.failed {
		return
	}
	if p.tok >= KwBreak {
		p.tree.Keywords = append(p.tree.Keywords, int32(p.start))
	}
	src, i := p.src, p.end
	p.prevEnd, p.newline = i, false
	for i < len(src) {
		c := src[i]
		switch {
		case c == ' ':
			i++
			continue
		case c == '\n':
			p.newline = true
			i++
			continue
		case wordByte[c] && (c > '9' || c == '$'):
			p.start = i
			p.scanWord(i + 1)
			return
		case singleByte[c] != 0:
			p.tok = singleByte[c]
			p.start = i
			p.end = i + 1
			return
		case c == '\t' || c == '\r' || c == '\v' || c == '\f':
			i++
			continue
		case c == '/' && (p.byteAt(i+1) == '/' || p.byteAt(i+1) == '*'):
			i = p.skipComment(i)
			if p.failed {
				return
			}
			continue
		case c >= utf8.RuneSelf:
			if r, size := utf8.DecodeRuneInString(src[i:]); unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' {
				p.newline = p.newline || r == '\u2028' || r == '\u2029'
				i += size
				continue
			}
		}
		p.start = i
		p.scanOther(c)
		return
	}
	p.tok = endOfFile
	p.start = len(src)
	p.end = len(src)
}

func (p *parser) byteAt(i int) byte {
	if i < len(p.src) {
		return p.src[i]
	}
	return 0
}

func (p *parser) lineEnd(i int) int {
	if n := strings.IndexByte(p.src[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(p.src)
}

func (p *parser) skipComment(start int) (end int) {
	if p.src[start+1] == '/' {
		end = p.lineEnd(start)
	} else {
		n := strings.Index(p.src[start+2:], "*/")
		if n < 0 {
			p.start = start
			p.spend(len(p.src) - start)
			p.fail("unterminated comment")
			return len(p.src)
		}
		end = start + n + 4
		p.newline = p.newline || strings.IndexByte(p.src[start:end], '\n') >= 0
	}
	if all := p.tree.Comments; len(all) == 0 || int(all[len(all)-1].End) <= start {
		p.tree.Comments = append(all, Comment{Start: int32(start), End: int32(end)})
	}
	return end
}

// scanWord reads on from i to the end of the word that begins at p.start.
func (p *parser) scanWord(i int) {
	src, escaped := p.src, false
	for {
		for i < len(src) && wordByte[src[i]] {
			i++
		}
		c := p.byteAt(i)
		if c == '\\' && p.byteAt(i+1) == 'u' {
			_, size := unicodeEscape(src[i:])
			if size == 0 {
				break
			}
			i, escaped = i+size, true
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(src[i:])
		if !unicode.In(r, unicode.L, unicode.Nl, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc,
			unicode.Other_ID_Start, unicode.Other_ID_Continue, unicode.Join_Control) {
			break
		}
		i += size
	}
	p.tok, p.end = keyword(src[p.start:i]), i
	if escaped {
		p.tok = escapedWord
	}
}

func (p *parser) scanOther(c byte) {
	i := p.start
	switch {
	case c == '"' || c == '\'':
		p.scanString(c)
	case isDigit(c) || c == '.' && isDigit(p.byteAt(i+1)):
		p.scanNumber()
	case c == '#':
		p.scanWord(i + 1)
		p.tok = privateName
	default:
		tok, size := operator(c, p.byteAt(i+1), p.byteAt(i+2))
		if size > 0 {
			p.tok, p.end = tok, i+size
		} else {
			p.scanWord(i)
			if p.end == i {
				p.fail("unexpected character")
			}
		}
	}
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// operator recognises the operator that begins with three bytes. Its size is zero when there is none.
func operator(a, b, c byte) (Token, int) {
	var single, double, doubleAssign Token
	switch a {
	case '.':
		if b == '.' && c == '.' {
			return ellipsis, 3
		}
		return dot, 1
	case '=', '!':
		comparison := Same
		if a == '!' {
			comparison = Different
		}
		switch {
		case b == '=' && c == '=':
			return comparison, 3
		case b == '=':
			return comparison, 2
		case a == '!':
			return Not, 1
		case b == '>':
			return fatArrow, 2
		}
		return Equals, 1
	case '?':
		if b == '.' && !isDigit(c) {
			return questionDot, 2
		}
		if b != '?' {
			return question, 1
		}
		double, doubleAssign = Coalesce, LogicalAssign
	case '/':
		if b == '=' {
			return slashAssign, 2
		}
		return slash, 1
	case '&':
		single = ampersand
		double = And
		doubleAssign = LogicalAssign
	case '|':
		single = pipe
		double = Or
		doubleAssign = LogicalAssign
	case '*':
		single = asterisk
		double = power
		doubleAssign = compoundAssign
	case '+':
		single, double = plus, increment
	case '-':
		single, double = minus, increment
	case '%':
		single = percent
	case '^':
		single = caret
	default:
		return endOfFile, 0
	}
	switch {
	case b == a && c == '=' && doubleAssign != 0:
		return doubleAssign, 3
	case b == a && double != 0:
		return double, 2
	case b == '=':
		return compoundAssign, 2
	}
	return single, 1
}

// joinAngles widens the current < or > to the whole operator that it begins.
func (p *parser) joinAngles() {
	c, i := p.src[p.start], p.start+1
	for p.byteAt(i) == c && i < p.start+3 {
		p.tok = shift
		i++
	}
	if p.byteAt(i) == '=' {
		i++
		if p.tok == shift {
			p.tok = compoundAssign
		}
	}
	p.end = i
}

func (p *parser) scanString(quote byte) {
	for i := p.start + 1; i < len(p.src) && p.src[i] != '\n'; i++ {
		switch p.src[i] {
		case quote:
			p.tok, p.end = stringToken, i+1
			return
		case '\\':
			i++
			if p.byteAt(i) == '\r' {
				i++
			}
		}
	}
	p.fail("unterminated string")
}

func (p *parser) scanNumber() {
	i := p.start
	decimal := p.src[i] != '0' || !strings.ContainsRune("xXbBoO", rune(p.byteAt(i+1)))
	for fraction := !decimal; ; i++ {
		c := p.byteAt(i)
		if c == '.' && !fraction || decimal && (c == '+' || c == '-') && p.src[i-1]|0x20 == 'e' {
			fraction = true
		} else if !wordByte[c] {
			break
		}
	}
	p.tok, p.end = numberToken, i
}

// scanRegex widens the current slash to a regular expression.
func (p *parser) scanRegex() {
	inClass := false
	for i := p.start + 1; i < len(p.src) && p.src[i] != '\n'; i++ {
		switch c := p.src[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			for i++; wordByte[p.byteAt(i)]; {
				i++
			}
			p.end = i
			return
		}
	}
	p.fail("unterminated regular expression")
}

// scanTemplateText widens the current ` or } over the text after it, and reports whether a substitution follows.
func (p *parser) scanTemplateText() bool {
	for i := p.start + 1; i < len(p.src); i++ {
		switch p.src[i] {
		case '\\':
			i++
		case '`':
			p.end = i + 1
			return false
		case '$':
			if p.byteAt(i+1) == '{' {
				p.end = i + 2
				return true
			}
		}
	}
	p.spend(len(p.src) - p.start)
	p.fail("unterminated template")
	return false
}
