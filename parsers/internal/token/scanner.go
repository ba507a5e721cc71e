package token

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/parsers"
)

// Dialect is what sets the tokens of a language apart.
type Dialect struct {
	Keywords map[string]bool
	// Operators are those of several characters, the longer first. None begins with ">", which may end type arguments.
	Operators      []string
	NestedComments bool
	// Special is asked at each of the characters in SpecialStarts, and reports whether it has scanned something.
	Special       func(*Scanner) bool
	SpecialStarts string
}

// Scanner holds the tokens of a source, with the places of its comments and strings.
type Scanner struct {
	Source string
	At     int
	Tokens []Token
	// Prose is the strings without the code inside them.
	Comments, Strings, Prose []parsers.Span
	Fault                    Fault

	dialect   *Dialect
	isSpecial [256]bool
	holes     int
}

// Scan cuts a source into tokens, of which the last is an End. Its brackets are not yet paired.
// It reuses the memory of room, which may be nil.
func Scan(source string, dialect *Dialect, room []Token) *Scanner {
	s := &Scanner{Source: source, dialect: dialect, Tokens: room[:0], Prose: []parsers.Span{}}
	for _, c := range []byte(dialect.SpecialStarts) {
		s.isSpecial[c] = true
	}
	for s.At < len(source) {
		s.step()
	}
	s.Tokens = append(s.Tokens, Token{At: len(source)})
	return s
}

// Rest returns what is still to be scanned.
func (s *Scanner) Rest() string { return s.Source[s.At:] }

// Emit adds a token that reaches up to an offset.
func (s *Scanner) Emit(kind Kind, end int) {
	s.Tokens = append(s.Tokens, Token{Text: s.Source[s.At:end], At: s.At, Kind: kind})
	s.At = end
}

// Comment passes over a comment that reaches up to an offset.
func (s *Scanner) Comment(end int) {
	s.Comments = append(s.Comments, parsers.Span{Start: s.At, End: end})
	s.At = end
}

// LineEnd returns the offset of the end of the current line.
func (s *Scanner) LineEnd() int {
	if length := strings.IndexByte(s.Rest(), '\n'); length >= 0 {
		return s.At + length
	}
	return len(s.Source)
}

func (s *Scanner) step() {
	c := s.Source[s.At]
	switch {
	case c <= ' ':
		for s.At < len(s.Source) && s.Source[s.At] <= ' ' {
			s.At++
		}
	case s.isSpecial[c] && s.dialect.Special(s):
	case c >= '0' && c <= '9':
		s.Emit(Number, s.numberEnd())
	case isWordByte[c] || c >= utf8.RuneSelf:
		s.word()
	case c == '(' || c == '[' || c == '{':
		s.Emit(Open, s.At+1)
	case c == ')' || c == ']' || c == '}':
		s.Emit(Close, s.At+1)
	case c == ';' || c == ',':
		s.Emit(Operator, s.At+1)
	case c == '"':
		s.Quoted(String, Quote{Opening: 1, Closing: `"`, Escapes: true, OneLine: true})
	case c == '\'':
		s.Quoted(Char, Quote{Opening: 1, Closing: `'`, Escapes: true, OneLine: true})
	case strings.HasPrefix(s.Rest(), "//"):
		s.Comment(s.LineEnd())
	case strings.HasPrefix(s.Rest(), "/*"):
		s.blockComment()
	default:
		s.operator()
	}
}

var isWordByte = func() (is [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		is[c] = c == '_' || c == '$' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	return is
}()

// WordEnd returns the end of the word that begins at an offset, which is that offset if none does.
func (s *Scanner) WordEnd(at int) int {
	for at < len(s.Source) {
		if isWordByte[s.Source[at]] {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(s.Source[at:])
		if r < utf8.RuneSelf || !unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Sc, unicode.Pc) {
			break
		}
		at += size
	}
	return at
}

func (s *Scanner) word() {
	end := s.WordEnd(s.At)
	switch {
	case end == s.At: // such as a space that does not break
		_, size := utf8.DecodeRuneInString(s.Rest())
		s.At += size
	case s.dialect.Keywords[s.Source[s.At:end]]:
		s.Emit(Keyword, end)
	default:
		s.Emit(Word, end)
	}
}

func (s *Scanner) numberEnd() int {
	isDigit := func(at int) bool { return at < len(s.Source) && s.Source[at] >= '0' && s.Source[at] <= '9' }
	isIndex := s.At > 0 && s.Source[s.At-1] == '.' // as in pair.0.1
	end := s.WordEnd(s.At)
	if !isIndex && isDigit(end+1) && s.Source[end] == '.' {
		end = s.WordEnd(end + 1)
	}
	return end
}

func (s *Scanner) operator() {
	rest := s.Rest()
	if len(rest) > 1 && rest[1] > ' ' && !isWordByte[rest[1]] {
		for _, operator := range s.dialect.Operators {
			if operator[0] == rest[0] && strings.HasPrefix(rest, operator) {
				s.Emit(Operator, s.At+len(operator))
				return
			}
		}
	}
	s.Emit(Operator, s.At+1)
}

func (s *Scanner) blockComment() {
	depth := 1
	for at := s.At + 2; at+1 < len(s.Source); at++ {
		switch pair := s.Source[at : at+2]; {
		case pair == "*/" && depth == 1:
			s.Comment(at + 2)
			return
		case pair == "*/":
			depth--
			at++
		case pair == "/*" && s.dialect.NestedComments:
			depth++
			at++
		}
	}
	s.Fault.Note(s.At, "the comment does not end")
	s.Comment(len(s.Source))
}

// Set makes a set of the words of a text.
func Set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}
