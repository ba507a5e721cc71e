package design

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// signature is the parameters and the result of a function, in the forms that Go, Python and TypeScript share.
type signature struct {
	parameters []parameter
	result     []string
	// open says that an ellipsis stands for more parameters, and example that they are the arguments of a call.
	open, example bool
}

// parameter has its parts without white space. Those that are not written are empty.
type parameter struct {
	name, kind, value string
	optional          bool
}

var (
	token     = text.Pattern(`"[^"]*"|'[^']*'|[\pL\pN_$]+|\.\.\.|->|=>|\*\*|//|\S`)
	plainName = text.Pattern(`^[\pL_$][\pL\pN_$]*$`)
)

func tokens(s string) []string { return token().FindAllString(strings.ReplaceAll(s, "'", `"`), -1) }

// outermost returns the index of the first of some tokens that is in no brackets, or else the number of tokens.
func outermost(all []string, wanted ...string) int {
	depth := 0
	for i, t := range all {
		switch {
		case depth == 0 && slices.Contains(wanted, t):
			return i
		case len(t) == 1 && strings.Contains("([{<", t) && (t != "<" || i+1 == len(all) || all[i+1] != "-"):
			depth++
		case len(t) == 1 && strings.Contains(")]}>", t):
			depth = max(0, depth-1)
		}
	}
	return len(all)
}

// readSignature reads from after a function's name. It returns nil unless a whole list of parameters follows.
func readSignature(all []string) *signature {
	if len(all) > 0 && (all[0] == "<" || all[0] == "[") {
		all = all[min(len(all), 2+outermost(all[1:], ">", "]")):]
	}
	if len(all) == 0 || all[0] != "(" {
		return nil
	}
	closing := 1 + outermost(all[1:], ")")
	if closing == len(all) {
		return nil
	}
	s := &signature{result: resultOf(all[closing+1:])}
	for list := all[1:closing]; len(list) > 0; {
		n := outermost(list, ",")
		s.add(list[:n])
		list = list[min(len(list), n+1):]
	}
	return s
}

// resultOf returns the type that follows a list of parameters, without the body or the comment after it.
func resultOf(all []string) []string {
	if len(all) > 1 && (all[0] == ":" || all[0] == "->" || all[0] == "→") {
		return all[1 : 1+outermost(all[1:], ";", ":", "=>", "#", "//", "...", "…", "{")]
	}
	return all[:outermost(all, ";", ":", "=>", "#", "//", "...", "…", "{", ".", "=", ",")]
}

func (s *signature) add(written []string) {
	if len(written) == 1 && (written[0] == "..." || written[0] == "…") {
		s.open = true
		return
	}
	var p parameter
	for len(written) > 0 {
		switch lead := written[0]; {
		case lead == "*" || lead == "**" || lead == "..." || lead == "/":
			p.optional = true
		case len(written) > 1 && plainName().MatchString(written[1]) && slices.Contains([]string{"public", "private", "protected", "readonly"}, lead):
		default:
			if lead == "self" || lead == "cls" || lead == "this" {
				return
			}
			equals := outermost(written, "=")
			kind := strings.Join(written[min(1, equals):equals], "")
			p.name, p.value = lead, strings.Join(written[equals:], "")
			p.optional = p.optional || p.value != "" || strings.HasPrefix(kind, "?") || strings.HasPrefix(kind, "...")
			p.kind = strings.TrimLeft(kind, "?:")
			isValue := len(written) > 1 && (written[1] == "." || written[1] == "(") || slices.Contains([]string{"true", "false", "True", "False", "null", "nil", "None"}, lead)
			s.example = s.example || isValue || !plainName().MatchString(lead)
			s.parameters = append(s.parameters, p)
			return
		}
		written = written[1:]
	}
}

// Parameters returns the names that a quoted signature has.
func (q Quote) Parameters() (names []string) {
	if q.signature != nil && !q.signature.example {
		for _, p := range q.signature.parameters {
			names = append(names, p.name)
		}
	}
	return names
}

// Contradicts reports whether a quote says otherwise than every overload in the declaration of a name. It may leave out
// types, defaults and optional parameters, and "name()" only names a function.
func (q Quote) Contradicts(name, declared string) bool {
	quoted := q.signature
	if quoted == nil || quoted.example || len(quoted.parameters) == 0 && len(quoted.result) == 0 {
		return false
	}
	all, judged := tokens(declared), false
	for i, t := range all {
		if t != strings.TrimPrefix(name, "#") {
			continue
		}
		rest := all[i+1:]
		for len(rest) > 0 && slices.Contains([]string{"?", "=", ":", "async", "function"}, rest[0]) {
			rest = rest[1:]
		}
		s := readSignature(rest)
		if s == nil {
			continue
		}
		if s.example || s.agrees(quoted, all[0] == "func") {
			return false
		}
		judged = true
	}
	return judged
}

// agrees reports whether a quote fits a declaration. Unless that is explicit, as in Go, a result that it leaves out may be any.
func (s *signature) agrees(quoted *signature, explicit bool) bool {
	if len(quoted.result) > 0 && (len(s.result) > 0 || explicit) && !slices.Equal(quoted.result, s.result) {
		return false
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	left := quoted.parameters
	for _, p := range s.parameters {
		if len(left) > 0 && (left[0].name == p.name && !differ(left[0].kind, p.kind) && !differ(left[0].value, p.value) || explicit && left[0].name+left[0].kind == p.kind) {
			left = left[1:]
		} else if !p.optional && !quoted.open {
			return false
		}
	}
	return len(left) == 0
}
