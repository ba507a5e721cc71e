package token

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
)

// Quote is a form of string.
type Quote struct {
	// Opening is the length of what opens it.
	Opening int
	Closing string
	// Escapes says that a backslash hides the next character, and Doubles that a doubled quote is text.
	Escapes, Doubles bool
	OneLine          bool
	// Braces is how many of them open code inside it, or 0.
	Braces int
}

// Quoted scans a string or a character.
func (s *Scanner) Quoted(kind Kind, q Quote) {
	start := s.At
	whole, place := len(s.Tokens), len(s.Strings)
	s.Tokens = append(s.Tokens, Token{At: start, Kind: kind})
	s.Strings = append(s.Strings, parsers.Span{Start: start})
	piece := start
	s.At += q.Opening
	for isClosed := false; !isClosed; {
		if s.At >= len(s.Source) || q.OneLine && s.Source[s.At] == '\n' {
			s.At = min(s.At, len(s.Source))
			s.Fault.Note(start, "the string does not end")
			break
		}
		switch c := s.Source[s.At]; {
		case c == '\\' && q.Escapes, c == '"' && q.Doubles && strings.HasPrefix(s.Rest(), `""`):
			s.At += 2
		case c == q.Closing[0] && strings.HasPrefix(s.Rest(), q.Closing):
			s.At += len(q.Closing)
			isClosed = true
		case c == '{' && q.Braces > 0:
			if s.passBraces(q) {
				s.Prose = append(s.Prose, parsers.Span{Start: piece, End: s.At})
				s.hole()
				piece = s.At
			}
		default:
			s.At++
		}
	}
	s.Tokens[whole].Text = s.Source[start:s.At]
	s.Strings[place].End = s.At
	s.Prose = append(s.Prose, parsers.Span{Start: piece, End: s.At})
}

// passBraces passes over a run of opening braces, and reports whether code follows.
func (s *Scanner) passBraces(q Quote) bool {
	count := len(s.Rest()) - len(strings.TrimLeft(s.Rest(), "{"))
	s.At += count
	if len(q.Closing) > 1 {
		return count >= q.Braces
	}
	return count%2 == 1
}

// hole scans the code inside a string, up to its closing brace or to the colon before a format.
func (s *Scanner) hole() {
	const deepest = 50
	if s.holes == deepest {
		s.Fault.Note(s.At, "the strings are nested too deeply")
		return
	}
	s.holes++
	s.Tokens = append(s.Tokens, Token{Text: Hole, At: s.At - 1, Kind: Open})
	for depth := 0; s.At < len(s.Source); {
		c := s.Source[s.At]
		if depth <= 0 && (c == '}' || c == ':' && !strings.HasPrefix(s.Rest(), "::")) {
			break
		}
		if strings.IndexByte("([{", c) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", c) >= 0 {
			depth--
		}
		s.step()
	}
	s.Tokens = append(s.Tokens, Token{Text: "}", At: s.At - 1, Kind: Close})
	s.holes--
}

// Unquoted returns what is between the quotes of a string. Its escapes stay as they are.
func (t *Token) Unquoted() string {
	return strings.Trim(strings.TrimRight(t.Text[max(0, strings.IndexByte(t.Text, '"')):], "#"), `"`)
}
