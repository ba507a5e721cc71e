// Package route joins the HTTP routes of a workspace under their mounts, and finds those that serve a request.
// It knows no language or framework: parsers give it paths in one form.
//
// In a path, ":name" is a parameter, a last "*" is any rest, and braces hold a part that is computed, as in "{base}/users".
package route

import (
	"slices"
	"strings"
)

// The methods that are not HTTP's.
const (
	// All serves every method.
	All = "ALL"
	// Mount puts the routes of other routers under a prefix.
	Mount = "USE"
)

// Route is a route or a mount, as one line of code adds it to a router.
type Route struct {
	// Owner is the key of the entity that registers it.
	Owner string
	File  string
	Line  int
	// Router names what it is added to. That is the key of an entity, with a suffix if the router is a local of it.
	Router       string
	Method, Path string
	// Name is the one by which code asks for its address, as with Django's reverse.
	Name string
	// Targets are the keys of the code that serves it, the handler last. For a mount they are the routers.
	Targets []string
	// Scope is the file or folder from which it can be asked for, if it belongs to a test or an example.
	Scope string
}

// Handler returns the key of what serves a route. Where a handler has no name, that is what registers it.
func (r *Route) Handler() string {
	if len(r.Targets) == 0 {
		return r.Owner
	}
	return r.Targets[len(r.Targets)-1]
}

// Served is a route at one of its addresses.
type Served struct {
	*Route
	// Address is the whole path, with the prefixes of the mounts.
	Address  string
	segments []segment
}

// Table holds the routes of a workspace.
type Table struct {
	// All is in the order of the routes that the table was made from.
	All []Served

	routes   []Route
	mounts   map[string][]*Route // by the router that is mounted
	prefixes map[string][]string
	// byLiteral has the indexes in All by the last literal segment in lower case, which a request must have too.
	byLiteral map[string][]int
	// byRarest has them by the literal that the fewest routes have, for a request that can skip none.
	byRarest map[string][]int
	byName   map[string][]int
}

// maxPrefixes bounds the addresses of a router, which multiply with each level of mounts.
const maxPrefixes = 64

// NewTable joins some routes and mounts.
func NewTable(routes []Route) *Table {
	t := &Table{
		routes: routes, mounts: map[string][]*Route{}, prefixes: map[string][]string{},
		byLiteral: map[string][]int{}, byName: map[string][]int{},
	}
	for i := range routes {
		if routes[i].Method == Mount {
			for _, router := range routes[i].Targets {
				t.mounts[router] = append(t.mounts[router], &routes[i])
			}
		}
	}
	for i := range routes {
		if routes[i].Method != Mount {
			for _, prefix := range t.prefixesOf(routes[i].Router) {
				t.add(&routes[i], Join(prefix, routes[i].Path))
			}
		}
	}
	t.indexRarest()
	return t
}

func (t *Table) indexRarest() {
	counts := map[string]int{}
	for _, served := range t.All {
		for _, word := range served.literals() {
			counts[word]++
		}
	}
	t.byRarest = map[string][]int{}
	for i, served := range t.All {
		rarest := ""
		if words := served.literals(); words != nil {
			rarest = slices.MinFunc(words, func(a, b string) int { return counts[a] - counts[b] })
		}
		t.byRarest[rarest] = append(t.byRarest[rarest], i)
	}
}

// literals returns those segments in lower case.
func (s Served) literals() (words []string) {
	for _, segment := range s.segments {
		if segment.kind == literal {
			words = append(words, strings.ToLower(segment.text))
		}
	}
	return words
}

func (t *Table) add(r *Route, address string) {
	served := Served{Route: r, Address: address, segments: splitRoute(address)}
	last := ""
	if words := served.literals(); words != nil {
		last = words[len(words)-1]
	}
	t.byLiteral[last] = append(t.byLiteral[last], len(t.All))
	if r.Name != "" {
		t.byName[r.Name] = append(t.byName[r.Name], len(t.All))
	}
	t.All = append(t.All, served)
}

// prefixesOf returns the addresses of a router. One that only tests mount also stands at the root.
func (t *Table) prefixesOf(router string) []string {
	if known, ok := t.prefixes[router]; ok {
		return known
	}
	t.prefixes[router] = nil // a circle of mounts adds nothing
	var all []string
	isMounted := false
	for _, mount := range t.mounts[router] {
		for _, outer := range t.prefixesOf(mount.Router) {
			isMounted = isMounted || mount.Scope == "" || strings.Contains(router, mount.Scope)
			all = append(all, Join(outer, strings.TrimSuffix(mount.Path, "*")))
		}
	}
	if !isMounted {
		all = append(all, "/")
	}
	slices.Sort(all)
	all = slices.Compact(all)
	t.prefixes[router] = all[:min(len(all), maxPrefixes)]
	return t.prefixes[router]
}

// Below returns the routes that some entities register, and those of the routers that they mount.
func (t *Table) Below(isOwner func(key string) bool) (all []*Route) {
	byRouter := map[string][]*Route{}
	var queue []*Route
	for i := range t.routes {
		r := &t.routes[i]
		byRouter[r.Router] = append(byRouter[r.Router], r)
		if isOwner(r.Owner) {
			queue = append(queue, r)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if r.Method != Mount {
			all = append(all, r)
			continue
		}
		for _, router := range r.Targets {
			queue = append(queue, byRouter[router]...)
			delete(byRouter, router)
		}
	}
	return all
}

// Join returns a path under a prefix, with one slash before it and none after.
func Join(prefix, path string) string {
	return "/" + strings.Trim(strings.Trim(prefix, "/")+"/"+strings.Trim(path, "/"), "/")
}
