package reader

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Signatures is the kb.SignatureParser of a language with braces.
type Signatures struct {
	Dialect *token.Dialect
	// Parameter reads one. It reports false for what is none, and returns no type for a receiver.
	Parameter func(source string, tokens []token.Token) (kb.Parameter, bool)
	// Result returns the type from what stands before the parameters and after them.
	Result func(source string, before, after []token.Token) string
}

// Text returns the source of some tokens.
func Text(source string, tokens []token.Token) string {
	if len(tokens) == 0 {
		return ""
	}
	return source[tokens[0].At:max(tokens[0].At, tokens[len(tokens)-1].End())]
}

func (s Signatures) scan(source string) ([]token.Token, bool) {
	scanner := token.Scan(source, s.Dialect, nil)
	tokens, fault := token.Pair(scanner.Tokens, source)
	return tokens[:len(tokens)-1], fault.Message == "" && scanner.Fault.Message == ""
}

// ParseSignature reads a line for each overload.
func (s Signatures) ParseSignature(signature string) (all []kb.Callable) {
	for line := range strings.SplitSeq(signature, "\n") {
		tokens, ok := s.scan(line)
		open := parametersIn(tokens)
		if !ok || open < 0 || strings.HasSuffix(line, "…") {
			return nil
		}
		end := open + int(tokens[open].Pair)
		callable, ok := s.callable(line, tokens[open+1:end])
		if !ok {
			return nil
		}
		callable.Result = s.Result(line, tokens[:open], tokens[end+1:])
		all = append(all, callable)
	}
	return all
}

// parametersIn returns the index of the parenthesis after the name of a function, or -1.
func parametersIn(tokens []token.Token) int {
	angles := 0
	for i := 1; i < len(tokens); i += int(tokens[i].Pair) + 1 {
		switch before := &tokens[i-1]; {
		case tokens[i].Text == "<":
			angles++
		case tokens[i].Text == ">":
			angles--
		case angles > 0:
		case tokens[i].Text == "=" || tokens[i].Text == ":":
			return -1
		case tokens[i].Text == "(" && (before.Kind == token.Word && before.Text != "async" || before.Text == ">"):
			return i
		}
	}
	return -1
}

// ParseParameters reads a list without its parentheses.
func (s Signatures) ParseParameters(parameters, result string) (kb.Callable, bool) {
	tokens, isWhole := s.scan(parameters)
	if !isWhole {
		return kb.Callable{}, false
	}
	callable, ok := s.callable(parameters, tokens)
	callable.Result = result
	return callable, ok
}

func (s Signatures) callable(source string, tokens []token.Token) (kb.Callable, bool) {
	callable := kb.Callable{FullyTyped: true}
	start, angles := 0, 0
	for i := 0; i <= len(tokens) && start < len(tokens); i++ {
		switch {
		case i == len(tokens) || tokens[i].Text == "," && angles == 0:
			if i == start {
				return callable, false
			}
			parameter, ok := s.Parameter(source, tokens[start:i])
			if !ok {
				return callable, false
			}
			if parameter.Type != "" {
				callable.Parameters = append(callable.Parameters, parameter)
			}
			start = i + 1
		case tokens[i].Text == "<":
			angles++
		case tokens[i].Text == ">":
			angles--
		default:
			i += int(tokens[i].Pair)
		}
	}
	return callable, true
}

// TypeBefore is the Result of a language that writes the type before the name. It gives none for void.
func TypeBefore(source string, before, _ []token.Token) string {
	end := startOfName(before, len(before))
	if end == 0 || before[end-1].Text == "void" {
		return ""
	}
	start := startOfName(before, end)
	if start == end-1 && strings.Contains("public protected private internal static", before[start].Text) &&
		before[start].Text != "int" {
		return "" // a constructor
	}
	return Text(source, before[start:end])
}

// startOfName goes back from an index over one name, with its qualifiers, type arguments and brackets.
func startOfName(tokens []token.Token, end int) int {
	depth := 0
	for i := end - 1; i > 0; i-- {
		switch t := &tokens[i]; {
		case t.Text == ">" || t.Kind == token.Close:
			depth++
		case t.Text == "<" || t.Kind == token.Open:
			depth--
		}
		begins := tokens[i].Kind == token.Word || tokens[i].Kind == token.Keyword || tokens[i].Text == "("
		if depth == 0 && begins && tokens[i-1].Text != "." {
			return i
		}
	}
	return 0
}
