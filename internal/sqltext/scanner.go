package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	end tokenKind = iota
	word
	quoted
	literal
	number
	parameter
	// hole is an interpolation, such as ${table}, in SQL that is a string of a program.
	hole
	// mark is an operator or punctuation.
	mark
	comment
	// unclosed is a quotation or comment that runs to the end of the text.
	unclosed
)

type token struct {
	Span
	kind tokenKind
	// first says that the token begins its line, and keyword that the parser consumed it as a keyword.
	first, keyword bool
	// text is a word in upper case, or a mark.
	text string
}

type scanner struct {
	text    string
	at      int
	dialect Dialect
	// backslashes says that a backslash escapes in strings. holes says that the text is a string of a program, and may
	// have interpolations.
	backslashes, holes bool
	// delimiter is the statement terminator that MySQL's DELIMITER command set, if any.
	delimiter string
	previous  token
	brackets  int
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c >= utf8.RuneSelf
}

func (s *scanner) byteAt(i int) byte {
	if i >= 0 && i < len(s.text) {
		return s.text[i]
	}
	return 0
}

// spaceAt returns the length of the white space character at an offset.
// Text pasted from a page has more kinds than ASCII.
func (s *scanner) spaceAt(i int) int {
	if c := s.text[i]; c <= ' ' {
		return 1
	} else if c < utf8.RuneSelf {
		return 0
	}
	if r, size := utf8.DecodeRuneInString(s.text[i:]); unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' {
		return size
	}
	return 0
}

func (s *scanner) lineEnd(from int) int {
	if i := strings.IndexByte(s.text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(s.text)
}

func (s *scanner) atDelimiter(i int) bool {
	return s.delimiter != "" && strings.HasPrefix(s.text[i:], s.delimiter)
}

func (s *scanner) wordEnd(i int) int {
	for i < len(s.text) && (isWordByte(s.text[i]) || s.text[i] == '$' && s.byteAt(i+1) != '{' && s.byteAt(i+1) != '$') && s.spaceAt(i) == 0 && !s.atDelimiter(i) {
		i++
	}
	return i
}

func (s *scanner) next() token {
	first := s.at == 0 || s.text[s.at-1] == '\n'
	for s.at < len(s.text) && s.spaceAt(s.at) > 0 {
		first = first || s.text[s.at] == '\n'
		s.at += s.spaceAt(s.at)
	}
	t := token{Span: Span{Start: s.at, End: s.at}, first: first}
	if s.at == len(s.text) {
		return t
	}
	t.kind, t.End = s.classify(first)
	// A name that code completes, as in logs_${year}, is not known.
	for s.holes && (t.kind == word && !reserved[strings.ToUpper(s.text[t.Start:t.End])] || t.kind == hole) {
		after := max(s.holeEnd(t.End), s.wordEnd(t.End))
		if after == t.End {
			break
		}
		t.kind, t.End = hole, after
	}
	if t.End < 0 {
		t.kind, t.End = unclosed, len(s.text)
	}
	if t.kind == word || t.kind == mark {
		t.text = strings.ToUpper(s.text[t.Start:t.End])
	}
	s.at = t.End
	if t.kind != comment {
		s.previous = t
	}
	return t
}

// classify returns the kind and the end of the token at the scanner's position. The end is negative if the token is not
// closed.
func (s *scanner) classify(first bool) (tokenKind, int) {
	at := s.at
	c := s.text[at]
	after := s.byteAt(at + 1)
	rest := s.text[at:]
	switch {
	case s.atDelimiter(at):
		return mark, at + len(s.delimiter)
	case c == '-' && after == '-' && (s.dialect != MySQL || first || s.byteAt(at+2) <= ' '),
		c == '#' && (s.dialect == MySQL || s.dialect == "" && (first || s.previous.text == ";") && !isWordByte(after) && after != '>' && (after != '#' || !isWordByte(s.byteAt(at+2)))):
		return comment, s.lineEnd(at)
	case c == '/' && after == '*':
		return comment, s.commentEnd(at)
	case s.holes && s.holeEnd(at) > at:
		return hole, s.holeEnd(at)
	case c == '\'', c == '"' && s.dialect == MySQL:
		return literal, s.quoteEnd(at, c, s.backslashes)
	case c == '"':
		return quoted, s.quoteEnd(at, c, s.backslashes)
	case c == '`':
		return quoted, s.quoteEnd(at, c, false)
	case c == '[' && s.beginsName():
		return quoted, s.quoteEnd(at, ']', false)
	case c == '[':
		s.brackets++
	case c == ']':
		s.brackets = max(0, s.brackets-1)
	case isDigit(c), c == '.' && isDigit(after) && (s.previous.End != at || s.previous.kind == mark):
		return s.number()
	case isWordByte(c):
		return s.word()
	case c == '#' && (isWordByte(after) || after == '#') && (s.dialect == "" || s.dialect == SQLServer):
		return word, s.wordEnd(at + 2)
	case c == '$':
		if tag := s.dollarTag(at); tag != "" {
			return literal, s.through(at+len(tag), tag)
		}
		return parameter, s.wordEnd(at + 1)
	case c == '?' && after != '|' && after != '&',
		c == '@' && isWordByte(after),
		c == ':' && isWordByte(after) && s.brackets == 0:
		return parameter, s.wordEnd(at + 1)
	case c == '@' && after == '@' && isWordByte(s.byteAt(at+2)):
		return parameter, s.wordEnd(at + 2)
	case c == '%' && after == 's' && !isWordByte(s.byteAt(at+2)) && !isWordByte(s.byteAt(at-1)):
		return parameter, at + 2
	case c == '%' && after == '(' && strings.HasPrefix(s.text[s.wordEnd(at+2):], ")s"):
		return parameter, s.wordEnd(at+2) + 2
	}
	for _, operator := range longOperators {
		if operator[0] == c && strings.HasPrefix(rest, operator) {
			return mark, at + len(operator)
		}
	}
	return mark, at + 1
}

var longOperators = strings.Fields(
	`(+) ->> #>> <=> <-> <#> !~~* !~~ !~* ~~* -|- <<= >>= :: := == => -> #> #- <= >= <> != ^= || && @> <@ @@ @? ?| ?& << >> ~* !~ ~~ += -= &< &> ^@`,
)

// beginsName tells SQL Server's [name] from a subscript or an array.
func (s *scanner) beginsName() bool {
	p, after := s.previous, s.byteAt(s.at+1)
	attached := p.End == s.at && (p.kind != mark && p.kind != end && !reserved[p.text] || p.text == ")" || p.text == "]")
	return s.dialect != PostgreSQL && s.brackets == 0 && !attached && p.text != "ARRAY" && after != ']' &&
		(!isDigit(after) || s.byteAt(s.at+2) != ']')
}

func (s *scanner) through(from int, closing string) int {
	if i := strings.Index(s.text[from:], closing); i >= 0 {
		return from + i + len(closing)
	}
	return -1
}

func (s *scanner) commentEnd(at int) int {
	if s.dialect != PostgreSQL && s.dialect != SQLServer {
		return s.through(at+2, "*/")
	}
	for depth := 0; at+1 < len(s.text); at++ {
		switch s.text[at : at+2] {
		case "/*":
			depth, at = depth+1, at+1
		case "*/":
			depth, at = depth-1, at+1
			if depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

func (s *scanner) quoteEnd(at int, closing byte, backslashes bool) int {
	for i := at + 1; i < len(s.text); i++ {
		switch c := s.text[i]; {
		case c == '\\' && backslashes, c == closing && s.byteAt(i+1) == closing:
			i++
		case c == closing:
			return i + 1
		}
	}
	return -1
}

// dollarTag returns the $tag$ that opens a string of PostgreSQL, if one is at an offset.
func (s *scanner) dollarTag(at int) string {
	i := at + 1
	for isWordByte(s.byteAt(i)) && !isDigit(s.byteAt(at+1)) {
		i++
	}
	if s.byteAt(i) != '$' {
		return ""
	}
	return s.text[at : i+1]
}

func (s *scanner) number() (tokenKind, int) {
	i := s.at
	for isDigit(s.byteAt(i)) || s.byteAt(i) == '.' {
		i++
	}
	if c := s.byteAt(i + 1); s.byteAt(i)|0x20 == 'e' && (c == '-' || c == '+') && isDigit(s.byteAt(i+2)) {
		i += 2
	}
	return number, s.wordEnd(i)
}

// word scans a word, or a string with a prefix, such as E'…', N'…' and Oracle's q'[…]'.
func (s *scanner) word() (tokenKind, int) {
	i := max(s.wordEnd(s.at), s.at+1)
	if s.byteAt(i) != '\'' {
		return word, i
	}
	switch prefix := strings.ToUpper(s.text[s.at:i]); {
	case (prefix == "Q" || prefix == "NQ") && i+1 < len(s.text):
		closing := s.text[i+1 : i+2]
		if k := strings.Index("[({<", closing); k >= 0 {
			closing = "])}>"[k : k+1]
		}
		return literal, s.through(i+2, closing+"'")
	case prefix == "E", prefix == "N", prefix == "X", prefix == "B", prefix[0] == '_':
		return literal, s.quoteEnd(i, '\'', s.backslashes || prefix == "E")
	}
	return word, i
}

// holeEnd returns the end of the ${…}, #{…}, {…} or %s at an offset, or that offset.
func (s *scanner) holeEnd(at int) int {
	const longest = 2000
	c, after := s.byteAt(at), s.byteAt(at+1)
	if c == '%' && strings.IndexByte("sdvq", after) >= 0 && !isDigit(s.byteAt(at+2)) {
		return at + 2
	}
	if c == '%' && after == '[' && isDigit(s.byteAt(at+2)) && s.byteAt(at+3) == ']' &&
		isWordByte(s.byteAt(at+4)) { // Go's %[1]s
		return at + 5
	}
	if c != '{' && (after != '{' || c != '$' && c != '#') {
		return at
	}
	for i, depth := at, 0; i < min(len(s.text), at+longest); i++ {
		switch s.text[i] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return at
}

func set(words string) map[string]bool {
	all := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		all[w] = true
	}
	return all
}

// reserved holds the words that cannot be a name in any dialect, unless they are quoted or follow a dot.
var reserved = set(
	`ALL AND AS ASC BETWEEN BY CASE CREATE CROSS DELETE DESC DISTINCT ELSE END EXCEPT EXISTS FOR FROM GROUP HAVING IN INNER
	INSERT INTERSECT INTO IS JOIN LIKE LIMIT NOT NULL ON OR ORDER OUTER RETURNING SELECT SET TABLE THEN UNION UPDATE USING VALUES WHEN WHERE WITH`,
)

// noAlias holds the further words that may be names, but that begin a clause where an alias could stand.
var noAlias = set(
	`LEFT RIGHT FULL NATURAL STRAIGHT_JOIN OFFSET FETCH WINDOW QUALIFY MINUS CONNECT START OPTION LOCK USE FORCE IGNORE INDEXED
	TABLESAMPLE PIVOT UNPIVOT PARTITION OUTPUT DEFAULT OVERRIDING LOOP BULK ALTER DROP`,
)
