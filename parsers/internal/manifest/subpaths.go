package manifest

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/jsontree"
)

// Conditions reports whether a condition of "exports" or "imports", such as "node", applies. "default" always does.
type Conditions func(condition string) bool

// Exported returns the targets, best first, that "exports" gives for a subpath, which is empty for the package itself.
// All are returned, because tsc goes on to the next when a file is missing.
func (m *Manifest) Exported(subpath string, active Conditions) []string {
	exports := m.Exports()
	w := targetWalk{active: active}
	switch {
	case hasSubpaths(exports) && subpath != "":
		w.table(exports, "./"+subpath)
	case subpath == "":
		w.walk(m.MainExport())
	}
	return slices.DeleteFunc(w.targets, func(target string) bool { return !insidePackage(target) })
}

// MainExport returns the part of "exports" that stands for the package's bare name.
func (m *Manifest) MainExport() *jsontree.Value {
	exports := m.Exports()
	if hasSubpaths(exports) {
		return exports.Get(".")
	}
	return exports
}

// Imported returns the targets, best first, that "imports" gives for a specifier such as "#db".
// A target that does not start with "./" is itself a specifier, which the caller must resolve.
func (m *Manifest) Imported(specifier string, active Conditions) []string {
	w := targetWalk{active: active}
	w.table(m.JSON.Get("imports"), specifier)
	return slices.DeleteFunc(w.targets, func(target string) bool {
		return target == "" || strings.ContainsAny(target[:1], "./#") && !insidePackage(target)
	})
}

func hasSubpaths(exports *jsontree.Value) bool {
	members := exports.Members()
	return len(members) > 0 && strings.HasPrefix(members[0].Key, ".")
}

func insidePackage(target string) bool {
	rest, ok := strings.CutPrefix(target, "./")
	return ok && !slices.ContainsFunc(strings.Split(strings.ReplaceAll(rest, `\`, "/"), "/"), func(segment string) bool {
		return segment == ".." || segment == "node_modules"
	})
}

type targetWalk struct {
	active  Conditions
	star    string // what the key's "*" stood for
	tail    string // what followed a key that ends in "/"
	targets []string
	ended   bool // a null has been met
}

// table walks the entry whose key fits best: an exact one, else the longest prefix, else the longest key.
func (w *targetWalk) table(table *jsontree.Value, wanted string) {
	if exact := table.Get(wanted); exact != nil {
		w.walk(exact)
		return
	}
	var best *jsontree.Value
	longest := -1
	for _, entry := range table.Members() {
		prefix, _, patterned := strings.Cut(entry.Key, "*")
		star, ok := MatchStar(entry.Key, wanted)
		tail := ""
		if !patterned && strings.HasSuffix(prefix, "/") {
			tail, ok = strings.CutPrefix(wanted, prefix)
		}
		if ok && (len(prefix) > longest || len(prefix) == longest && len(entry.Key) > len(best.Key)) {
			best = entry
			longest = len(prefix)
			w.star = star
			w.tail = tail
		}
	}
	w.walk(best)
}

// walk collects the targets under a value. A null ends the search, as it does for TypeScript 7.
func (w *targetWalk) walk(target *jsontree.Value) {
	switch {
	case w.ended || target == nil:
	case target.Kind() == jsontree.Null:
		w.ended = true
	case target.Kind() == jsontree.String:
		w.targets = append(w.targets, strings.ReplaceAll(target.Text(), "*", w.star)+w.tail)
	default:
		for _, item := range target.Items() {
			w.walk(item)
		}
		for _, branch := range target.Members() {
			if branch.Key == "default" || w.active(branch.Key) {
				w.walk(branch)
			}
		}
	}
}

// MatchStar returns what the one "*" of a pattern stands for in text.
func MatchStar(pattern, text string) (star string, ok bool) {
	prefix, suffix, ok := strings.Cut(pattern, "*")
	if !ok || strings.Contains(suffix, "*") {
		return "", false
	}
	if text, ok = strings.CutPrefix(text, prefix); !ok {
		return "", false
	}
	return strings.CutSuffix(text, suffix)
}
