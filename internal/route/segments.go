package route

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// segment is what lies between two slashes of a path.
type segment struct {
	kind kind
	// text is that of a literal. In a pattern, a wildcard stands for each part that varies.
	text string
}

type kind uint8

const (
	literal kind = iota
	// pattern has literal parts and others, as in ":name.svg".
	pattern
	parameter
	optional
	// any number of segments, which are computed or are the rest of the path.
	many
)

const wildcard = "\x00"

var parameterName = text.Pattern(`:\w+(\([^/]*\))?|\*\w*`)

// hideComputed replaces each computed part of a path by a wildcard.
func hideComputed(path string) string {
	var out strings.Builder
	depth := 0
	for i := range len(path) {
		switch c := path[i]; {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
			if depth == 0 {
				out.WriteString(wildcard)
			}
		case depth == 0 && !strings.HasPrefix(path[i:], "${"):
			out.WriteByte(c)
		}
	}
	return out.String()
}

func split(path string) []string {
	return strings.FieldsFunc(path, func(c rune) bool { return c == '/' })
}

func splitRoute(path string) (all []segment) {
	// A prefix that is computed may end in a slash of its own.
	path = strings.Replace(hideComputed(path), "/"+wildcard, "/"+wildcard+"/", 1)
	for _, part := range split(path) {
		varying := parameterName().ReplaceAllString(part, wildcard)
		switch {
		case part == wildcard || part[0] == '*':
			all = append(all, segment{kind: many, text: part[:1]})
		case varying == wildcard:
			all = append(all, segment{kind: parameter})
		case varying == wildcard+"?":
			all = append(all, segment{kind: optional})
		case strings.Contains(varying, wildcard):
			all = append(all, segment{kind: pattern, text: varying})
		default:
			all = append(all, segment{kind: literal, text: part})
		}
	}
	return all
}

// ownHost matches the beginning of an address that leads to the machine itself, or to a test client's made-up host.
var ownHost = text.Pattern(
	`^(https?|wss?)://(localhost|127\.0\.0\.1|0\.0\.0\.0|testserver|test|\x00)(:[\d\x00]*)?(/|$)`,
)

// splitAddress returns the segments of a request. ok is false for one that goes to another host.
func splitAddress(address string) (all []segment, ok bool) {
	address = ownHost().ReplaceAllString(hideComputed(address), "/")
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	if strings.Contains(address, "://") || strings.HasPrefix(address, "//") {
		return nil, false
	}
	if !strings.HasPrefix(address, "/") { // it is relative to a base that is set elsewhere
		all = append(all, segment{kind: many})
		address = strings.TrimLeft(address, wildcard)
	}
	for _, part := range split(address) {
		switch {
		case strings.Trim(part, wildcard) == "":
			all = append(all, segment{kind: parameter})
		case strings.Contains(part, wildcard):
			all = append(all, segment{kind: pattern, text: part})
		default:
			all = append(all, segment{kind: literal, text: part})
		}
	}
	return all, true
}

// plain returns the text without its varying parts, which may well be empty, as a query string is.
func (s segment) plain() string { return strings.ReplaceAll(s.text, wildcard, "") }

// admits reports whether a pattern fits a text, in which a wildcard is a character like any other.
func (s segment) admits(text string) bool {
	parts := strings.Split(s.text, wildcard)
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	return regexp.MustCompile("^" + strings.Join(parts, ".+") + "$").MatchString(text)
}

// The scores of a segment of a request that fits one of a route. A literal outweighs any number of parameters.
const (
	noFit          = -1
	fitsParameter  = 1
	fitsPattern    = 2
	fitsTheLiteral = 1000
)

func fit(route, asked segment) int {
	switch {
	case route.kind == parameter || route.kind == optional:
		return fitsParameter
	case route.kind == literal && asked.kind != parameter && asked.plain() == route.text:
		return fitsTheLiteral + 1
	case route.kind == literal && asked.kind != parameter && strings.EqualFold(asked.plain(), route.text):
		return fitsTheLiteral // ASP.NET and Express ignore case
	case route.kind == literal && asked.kind == pattern && asked.admits(route.text):
		return fitsPattern
	case route.kind == pattern && asked.kind == parameter:
		return fitsParameter
	case route.kind == pattern && route.admits(asked.text):
		return fitsPattern
	}
	return noFit
}

// score says how well a request fits a route, or returns noFit.
func score(route, asked []segment) int {
	// row[j] is the best score of the route's segments so far against the first j of the request.
	row := slices.Repeat([]int{noFit}, len(asked)+1)
	row[0] = 0
	startsAnywhere := len(asked) > 0 && asked[0].kind == many
	if startsAnywhere {
		row[1] = 0
	}
	for _, r := range route {
		next := slices.Repeat([]int{noFit}, len(row))
		for j := range row {
			switch {
			case startsAnywhere && j == 1:
				next[j] = 0
			case r.kind == many && j > 0:
				next[j] = max(row[j], next[j-1])
			case r.kind == many || r.kind == optional:
				next[j] = row[j]
			}
			if j > 0 && r.kind != many && asked[j-1].kind != many && row[j-1] != noFit {
				if gain := fit(r, asked[j-1]); gain != noFit {
					next[j] = max(next[j], row[j-1]+gain)
				}
			}
		}
		row = next
	}
	return row[len(asked)]
}
