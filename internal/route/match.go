package route

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Request is a place where code asks for an address.
type Request struct {
	// User is the key of the entity that has it.
	User string `json:"user"`
	// Tests says that the user is a test that runs.
	Tests bool `json:"tests,omitempty"`
	Line  int  `json:"line"`
	// Method is empty if it is not known.
	Method  string `json:"method,omitempty"`
	Address string `json:"address,omitempty"`
	// Name is that of a route, in place of an address.
	Name string `json:"name,omitempty"`
	// Loose marks a string that only looks like an address, as opposed to the argument of a client.
	Loose bool `json:"loose,omitempty"`
	// Describes marks an operation of an API's description, whose address may lie under Base.
	Describes bool   `json:"describes,omitempty"`
	Base      string `json:"base,omitempty"`
}

var addressLike = text.Pattern(`^(\x00|https?://[^/ ]+)?/[\w\x00][^\s?]*(\?.*)?$`)

// LooksLikeAddress reports whether a string is a path from the root or from a computed base, or a whole URL.
func LooksLikeAddress(s string) bool {
	const longest = 300
	return len(s) <= longest && strings.Contains(s, "/") && addressLike().MatchString(hideComputed(s))
}

// IsOwn reports whether the request may go to the workspace's own server.
func (r Request) IsOwn() bool {
	_, ok := splitAddress(r.Address)
	return ok
}

// IsComputed reports whether some part of the path is not known.
func (r Request) IsComputed() bool {
	asked, _ := splitAddress(r.Address)
	return r.Name == "" && slices.ContainsFunc(asked, func(s segment) bool { return s.kind != literal })
}

// Serving returns the routes that fit a request best. Of those that fit equally well, it takes the nearest to the file
// that asks, since a workspace may hold several servers. With no file, every route is in scope.
func (t *Table) Serving(request Request, file string) (best []Served) {
	if request.Describes {
		return t.described(request, file)
	}
	asked, isOwn := splitAddress(request.Address)
	if !isOwn {
		return nil
	}
	var bestRank [3]int
	for _, i := range t.candidates(request, asked) {
		s := t.All[i]
		fits := 0
		if request.Name == "" {
			fits = s.fit(request, asked)
		}
		if fits == noFit || !s.isInScope(file) {
			continue
		}
		rank := [3]int{fits, sharedFolders(file, s.File), 0}
		if s.Method == request.Method {
			rank[2] = 1
		}
		switch order := slices.Compare(rank[:], bestRank[:]); {
		case best == nil || order > 0:
			best, bestRank = []Served{s}, rank
		case order == 0:
			best = append(best, s)
		}
	}
	return best
}

// described tries an operation under its base, without it, and under any prefix. A route that catches all serves none.
func (t *Table) described(operation Request, file string) []Served {
	for _, prefix := range []string{strings.TrimSuffix(operation.Base, "/"), "", "{}"} {
		found := t.Serving(Request{Method: operation.Method, Address: prefix + operation.Address}, file)
		found = slices.DeleteFunc(found, func(s Served) bool {
			return strings.HasSuffix(s.Address, "*") && !strings.Contains(path.Base(operation.Address), ":") ||
				s.Address == "/*" || strings.HasPrefix(path.Base(s.Address), ":") && !strings.Contains(path.Base(operation.Address), ":")
		})
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func (t *Table) candidates(request Request, asked []segment) []int {
	if request.Name != "" {
		return t.byName[request.Name]
	}
	index := t.byRarest
	if slices.ContainsFunc(asked, func(s segment) bool { return s.kind == many || s.kind == pattern }) {
		index = t.byLiteral
	}
	all := slices.Clone(index[""])
	for _, s := range asked {
		all = append(all, index[strings.ToLower(s.plain())]...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func (s Served) fit(request Request, asked []segment) int {
	method := cmp.Or(request.Method, s.Method)
	if s.Method != All && s.Method != method && (s.Method != "GET" || method != "HEAD") {
		return noFit
	}
	fits := score(s.segments, asked)
	if fits >= fitsTheLiteral {
		return fits
	}
	// With no literal in common, nothing may be left to chance.
	isComputed := func(s segment) bool { return s.kind == many && s.text != "*" }
	isOpen := slices.ContainsFunc(asked, isComputed) || slices.ContainsFunc(s.segments, isComputed)
	if request.Loose || isOpen && (len(asked) > 0 || len(s.segments) > 1) {
		return noFit
	}
	if fits != noFit && len(asked) == len(s.segments) { // the root itself is better than any rest below it
		fits++
	}
	return fits
}

func (s Served) isInScope(file string) bool {
	return file == "" || s.Scope == "" || strings.HasPrefix(file+"/", s.Scope+"/")
}

func sharedFolders(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			count++
		}
	}
	return count
}
