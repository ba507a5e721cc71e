package frameworks

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// ChecksCalls reports whether a wrong number of arguments is an error in a file. In JavaScript it is none.
func (Conventions) ChecksCalls(file string) bool {
	return slices.Contains([]string{".ts", ".tsx", ".mts", ".cts", ".go", ".py", ".java", ".cs", ".rs"}, path.Ext(file))
}

var (
	// callStart allows for type arguments and an optional call before the parenthesis.
	callStart     = text.Pattern(`^(?:<[^()]*>|\[[^()]*\]|\?\.|!)?\(`)
	namedArgument = text.Pattern(`^(\w+)\s*=(?:[^=]|$)`)
	// uncountable is an argument that spreads, or whose commas may be its own.
	uncountable = text.Pattern(`^(?:\*|\.\.\.|lambda\b|(?:move\s*)?\|)|\.\.\.$|[\w:]<|^<|\sfor\s`)
)

// ArgumentsOf counts those of a call, from the code after the callee's name.
func (Conventions) ArgumentsOf(file, code string) (arguments kb.Arguments, ok bool) {
	opening := callStart().FindString(code)
	if opening == "" {
		return arguments, false
	}
	depth := 1
	var outer strings.Builder // an argument without what it has in brackets
	for at := len(opening); at < len(code); at++ {
		c := code[at]
		if strings.IndexByte(")]}", c) >= 0 {
			depth--
		}
		switch {
		case depth == 0 || (depth == 1 && c == ','):
			if !addArgument(&arguments, strings.TrimSpace(outer.String()), languageOf(file) == pythonLanguage) {
				return arguments, false
			}
			outer.Reset()
		case depth == 1:
			outer.WriteByte(c)
		}
		if depth == 0 {
			arguments.Length = at + 1
			return arguments, true
		}
		if strings.IndexByte("([{", c) >= 0 {
			depth++
		}
	}
	return arguments, false
}

func addArgument(to *kb.Arguments, argument string, mayBeNamed bool) (counted bool) {
	switch named := namedArgument().FindStringSubmatch(argument); {
	case uncountable().MatchString(argument) || strings.Contains(argument, "lambda "):
		return false
	case named != nil && mayBeNamed:
		to.Named = append(to.Named, named[1])
	case argument != "":
		to.Placed++
	}
	return true
}
