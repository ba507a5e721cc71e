package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	keywordToken
	numberToken
	stringToken
	formatToken // an f-string; the tokens of its fields follow it
	fieldToken
	fieldEndToken
	operatorToken
	newlineToken
	indentToken
	dedentToken
	badToken
)

// token has a text only if it is a name, a keyword or an operator.
type token struct {
	kind tokenKind
	// soft marks a name that the parser took for a keyword, such as match.
	soft       bool
	start, end int32
	text       string
}

const (
	// maxBrackets and maxIndents are CPython's own limits.
	maxBrackets = 200
	maxIndents  = 100
	// maxRewinds bounds how often text is scanned again after an unclosed bracket.
	maxRewinds = 20
)

type scanner struct {
	source  string
	at      int
	tokens  []token
	tree    *Tree
	indents []int
	// brackets holds the offsets of those that are open.
	brackets []int
	// resume is the first line inside the brackets that is indented like a new statement.
	resume  checkpoint
	rewinds int
}

type checkpoint struct{ at, tokens, comments, strings int }

// report keeps the error that comes first in the text.
func (t *Tree) report(offset int, message string) {
	if t.Recovered == nil || offset < t.Recovered.Offset {
		t.Recovered = &Error{Offset: offset, Message: message}
	}
}

func tooDeep(offset int) { panic(&Error{Offset: offset, Message: "the code is nested too deeply"}) }

func (s *scanner) emit(kind tokenKind, start int, text string) {
	s.tokens = append(s.tokens, token{kind: kind, start: int32(start), end: int32(s.at), text: text})
}

func (s *scanner) byteAt(i int) byte {
	if i < len(s.source) {
		return s.source[i]
	}
	return 0
}

func (s *scanner) scan() {
	s.indents = []int{0}
	for s.at < len(s.source) {
		column := s.indentation()
		if c := s.byteAt(s.at); c == '#' {
			s.comment()
		} else if c == '\n' {
			s.at++
		} else if s.at < len(s.source) {
			s.indent(column)
			s.logicalLine(column)
		}
	}
	s.indent(0)
	s.emit(endToken, s.at, "")
}

func (s *scanner) indentation() (column int) {
	for ; ; s.at++ {
		switch s.byteAt(s.at) {
		case ' ':
			column++
		case '\t':
			column += 8 - column%8
		case '\f':
			column = 0
		default:
			return column
		}
	}
}

func (s *scanner) indent(column int) {
	if column > s.indents[len(s.indents)-1] {
		s.indents = append(s.indents, column)
		if len(s.indents) > maxIndents {
			tooDeep(s.at)
		}
		s.emit(indentToken, s.at, "")
	}
	for top := len(s.indents) - 1; column < s.indents[top]; top-- {
		if column > s.indents[top-1] {
			s.tree.report(s.at, "the indentation matches no outer level")
			s.indents[top] = column
			return
		}
		s.indents = s.indents[:top]
		s.emit(dedentToken, s.at, "")
	}
}

func (s *scanner) logicalLine(column int) {
	for s.at < len(s.source) {
		if s.source[s.at] != '\n' {
			s.token()
			continue
		}
		if len(s.brackets) == 0 {
			break
		}
		here := checkpoint{at: s.at, tokens: len(s.tokens), comments: len(s.tree.Comments), strings: len(s.tree.Strings)}
		s.at++
		next := s.indentation()
		if s.resume.at == 0 && next <= column && !strings.ContainsRune(")]}#\n", rune(s.byteAt(s.at))) {
			s.resume = here
		}
		if s.atStatement() {
			s.at = here.at
			break
		}
	}
	if len(s.brackets) > 0 {
		s.tree.report(s.brackets[0], "'"+s.source[s.brackets[0]:s.brackets[0]+1]+"' was never closed")
		if r := s.resume; r.at > 0 && s.rewinds < maxRewinds {
			s.rewinds++
			s.at = r.at
			s.tokens = s.tokens[:r.tokens]
			s.tree.Comments = s.tree.Comments[:r.comments]
			s.tree.Strings = s.tree.Strings[:r.strings]
		}
	}
	s.brackets = s.brackets[:0]
	s.resume = checkpoint{}
	s.emit(newlineToken, s.at, "")
}

// atStatement reports whether the next word can only begin a statement, which shows that an
// open bracket was never closed.
func (s *scanner) atStatement() bool {
	switch s.source[s.at:s.nameEnd(s.at)] {
	case "def",
		"class",
		"return",
		"import",
		"while",
		"try",
		"except",
		"finally",
		"with",
		"raise",
		"elif",
		"pass",
		"assert":
		return true
	case "async":
		return strings.HasPrefix(s.source[s.at:], "async def ")
	}
	return false
}

func (s *scanner) comment() {
	start := s.at
	if n := strings.IndexByte(s.source[start:], '\n'); n >= 0 {
		s.at += n
	} else {
		s.at = len(s.source)
	}
	s.tree.Comments = append(s.tree.Comments, Span{Start: int32(start), End: int32(s.at)})
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func (s *scanner) nameEnd(i int) int {
	for i < len(s.source) {
		c := s.source[i]
		if c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || isDigit(c) {
			i++
			continue
		}
		if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(s.source[i:])
		if !unicode.In(
			r,
			unicode.L,
			unicode.Nl,
			unicode.Nd,
			unicode.Mn,
			unicode.Mc,
			unicode.Pc,
			unicode.Other_ID_Start,
			unicode.Other_ID_Continue,
		) {
			break
		}
		i += size
	}
	return i
}

// token scans one token, or one piece of what stands between tokens.
func (s *scanner) token() {
	start := s.at
	switch c := s.source[start]; {
	case c == ' ' || c == '\t' || c == '\f' || c == '\n':
		s.at++
	case c == '#':
		s.comment()
	case c == '\\' && s.byteAt(start+1) == '\n':
		s.at += 2
	case c == '"' || c == '\'':
		s.stringLiteral("")
	case isDigit(c) || c == '.' && isDigit(s.byteAt(start+1)):
		s.number()
	default:
		s.at = s.nameEnd(start)
		if s.at == start {
			s.operator()
			return
		}
		word, next := s.source[start:s.at], s.byteAt(s.at)
		switch {
		case (next == '"' || next == '\'') && len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "":
			s.stringLiteral(strings.ToLower(word))
		case isKeyword(word):
			s.emit(keywordToken, start, word)
		default:
			s.emit(nameToken, start, word)
		}
	}
}

// isKeyword leaves out async and await, which older code uses as names.
func isKeyword(word string) bool {
	switch word {
	case "and",
		"as",
		"assert",
		"break",
		"class",
		"continue",
		"def",
		"del",
		"elif",
		"else",
		"except",
		"finally",
		"for",
		"from",
		"global",
		"if",
		"import",
		"in",
		"is",
		"lambda",
		"nonlocal",
		"not",
		"or",
		"pass",
		"raise",
		"return",
		"try",
		"while",
		"with",
		"yield":
		return true
	}
	return false
}

func (s *scanner) number() {
	start := s.at
	skip := func(set string) {
		for s.at < len(s.source) && strings.IndexByte(set, s.source[s.at]) >= 0 {
			s.at++
		}
	}
	const digits = "0123456789_"
	if base := s.byteAt(start+1) | 0x20; s.source[start] == '0' &&
		(base == 'x' || base == 'b' || base == 'o' && isDigit(s.byteAt(start+2)) || base == 'o' && s.byteAt(start+2) == '_') {
		s.at += 2
		skip(digits + "abcdefABCDEF")
	} else {
		skip(digits)
		if s.byteAt(s.at) == '.' {
			s.at++
			skip(digits)
		}
		if next := s.byteAt(s.at + 1); s.byteAt(s.at)|0x20 == 'e' && (isDigit(next) || next == '+' || next == '-') {
			s.at += 2
			skip(digits)
		}
	}
	skip("jJlL")
	s.emit(numberToken, start, "")
}

func (s *scanner) open() {
	s.brackets = append(s.brackets, s.at)
	if len(s.brackets) > maxBrackets {
		tooDeep(s.at)
	}
}

func (s *scanner) operator() {
	start, size := s.at, 1
	c, next := s.source[start], s.byteAt(start+1)
	switch c {
	case '(', '[', '{':
		s.open()
	case ')', ']', '}':
		s.brackets = s.brackets[:max(0, len(s.brackets)-1)]
		if len(s.brackets) == 0 {
			s.resume = checkpoint{}
		}
	case ',', ';', '~', '`':
	case '.':
		if strings.HasPrefix(s.source[start:], "...") {
			size = 3
		}
	case '*', '/', '<', '>', '+', '-', '%', '&', '|', '^', '@', '=', '!', ':':
		if next == c && strings.IndexByte("*/<>", c) >= 0 || next == '>' && (c == '-' || c == '<') {
			size++
		}
		if s.byteAt(start+size) == '=' {
			size++
		}
	default:
		_, size = utf8.DecodeRuneInString(s.source[start:])
		s.at += size
		s.emit(badToken, start, "")
		return
	}
	s.at += size
	s.emit(operatorToken, start, s.source[start:s.at])
}
