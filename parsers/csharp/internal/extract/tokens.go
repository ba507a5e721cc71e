package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// builtIn has the types of the library that keywords stand for.
var builtIn = map[string]string{
	"bool": "Boolean", "byte": "Byte", "sbyte": "SByte", "char": "Char", "short": "Int16", "ushort": "UInt16",
	"int": "Int32", "uint": "UInt32", "long": "Int64", "ulong": "UInt64", "float": "Single", "double": "Double",
	"decimal": "Decimal", "string": "String", "object": "Object", "void": "Void",
}

var keywords = token.Set(`abstract as base bool break byte case catch char checked class const continue decimal default
	delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit in int
	interface internal is lock long namespace new null object operator out override params private protected public
	readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof
	uint ulong unchecked unsafe ushort using virtual void volatile while`)

// Tokens is how C# is scanned. A conditional directive is a Mark.
var Tokens = &token.Dialect{
	Keywords:      keywords,
	Operators:     strings.Fields("??= ?? ?. .. -> => :: == != <= && || ++ -- += -= *= /= %= &= |= ^="),
	SpecialStarts: `"@$#`,
	Special: func(s *token.Scanner) bool {
		if s.Source[s.At] == '#' {
			directive(s)
			return true
		}
		return quoted(s) || verbatimName(s)
	},
}

func quoted(s *token.Scanner) bool {
	const longestPrefix = 20
	head := s.Rest()[:min(len(s.Rest()), longestPrefix)]
	prefix := head[:len(head)-len(strings.TrimLeft(head, "$@"))]
	rest := s.Rest()[len(prefix):]
	if !strings.HasPrefix(rest, `"`) {
		return false
	}
	q := token.Quote{Opening: len(prefix) + 1, Closing: `"`, Braces: strings.Count(prefix, "$")}
	switch {
	case strings.Contains(prefix, "@"):
		q.Doubles = true
	case strings.HasPrefix(rest, `"""`):
		q.Closing = rest[:len(rest)-len(strings.TrimLeft(rest, `"`))]
		q.Opening = len(prefix) + len(q.Closing)
	default:
		q.Escapes, q.OneLine = true, true
	}
	s.Quoted(token.String, q)
	if strings.HasPrefix(s.Rest(), "u8") || strings.HasPrefix(s.Rest(), "U8") {
		s.At += len("u8")
	}
	return true
}

// verbatimName keeps the @ only where the name would otherwise be a keyword.
func verbatimName(s *token.Scanner) bool {
	end := s.WordEnd(s.At + 1)
	if s.Source[s.At] != '@' || end == s.At+1 {
		return false
	}
	if !keywords[s.Source[s.At+1:end]] {
		s.At++
	}
	s.Emit(token.Word, end)
	return true
}

// directive takes the line for a comment. What stands under #if false is one too, as it need not be code.
func directive(s *token.Scanner) {
	start, end := s.At, s.LineEnd()
	word, condition := splitDirective(s.Source[start:end])
	if word == "if" || word == "elif" || word == "else" || word == "endif" {
		s.Emit(token.Mark, end)
		s.At = start
	}
	if word == "if" && condition == "false" {
		end = branchEnd(s.Source, end)
	}
	s.Comment(end)
}

func splitDirective(line string) (word, condition string) {
	line, _, _ = strings.Cut(strings.TrimSpace(line[1:]), "//")
	length := len(line) - len(strings.TrimLeft(line, "abcdefghijklmnopqrstuvwxyz"))
	return line[:length], strings.ReplaceAll(strings.TrimSpace(line[length:]), " ", "")
}

// branchEnd returns the start of the directive that ends the branch around an offset.
func branchEnd(source string, at int) int {
	depth := 0
	for line := range strings.Lines(source[at:]) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "#") {
			switch word, _ := splitDirective(trimmed); {
			case word == "if":
				depth++
			case depth == 0 && (word == "endif" || word == "else" || word == "elif"):
				return at
			case word == "endif":
				depth--
			}
		}
		at += len(line)
	}
	return at
}
