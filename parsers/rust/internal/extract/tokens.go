package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Tokens is how Rust is scanned. A lifetime or a label is a Mark. What later editions reserve is a word.
var Tokens = &token.Dialect{
	Keywords: token.Set(`as break const continue crate else enum extern false fn for if impl in let loop match mod move mut
		pub ref return self Self static struct super trait true type unsafe use where while`),
	Operators:      strings.Fields("..= ... .. :: -> => == != <= && || += -= *= /= %= &= |= ^="),
	NestedComments: true,
	SpecialStarts:  `"'brc#`,
	Special: func(s *token.Scanner) bool {
		switch s.Source[s.At] {
		case '\'':
			return lifetime(s)
		case '#':
			isShebang := s.At == 0 && strings.HasPrefix(s.Source, "#!/")
			if isShebang {
				s.Comment(s.LineEnd())
			}
			return isShebang
		}
		return quoted(s)
	},
}

func lifetime(s *token.Scanner) bool {
	end := s.WordEnd(s.At + 1)
	if end == s.At+1 || strings.HasPrefix(s.Source[end:], "'") {
		return false
	}
	s.Emit(token.Mark, end)
	return true
}

// quoted scans a string of any form, a byte, or a raw name.
func quoted(s *token.Scanner) bool {
	rest := s.Rest()
	if rest[0] == 'b' || rest[0] == 'c' {
		rest = rest[1:]
	}
	rest, isRaw := strings.CutPrefix(rest, "r")
	hashes := rest[:len(rest)-len(strings.TrimLeft(rest, "#"))]
	rest = rest[len(hashes):]
	opening := len(s.Rest()) - len(rest) + 1
	switch {
	case strings.HasPrefix(rest, `"`) && (isRaw || hashes == ""):
		s.Quoted(token.String, token.Quote{Opening: opening, Closing: `"` + hashes, Escapes: !isRaw})
	case strings.HasPrefix(s.Rest(), "b'"):
		s.Quoted(token.Char, token.Quote{Opening: 2, Closing: "'", Escapes: true, OneLine: true})
	case strings.HasPrefix(s.Rest(), "r#") && s.WordEnd(s.At+2) > s.At+2:
		s.Emit(token.Word, s.WordEnd(s.At+2))
	default:
		return false
	}
	return true
}
