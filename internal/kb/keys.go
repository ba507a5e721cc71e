package kb

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	pathEscaper   = strings.NewReplacer("%", "%25", "#", "%23")
	pathUnescaper = strings.NewReplacer("%25", "%", "%23", "#")
	nameEscaper   = strings.NewReplacer("%", "%25", ".", "%2E")
	nameUnescaper = strings.NewReplacer("%25", "%", "%2E", ".")
)

// NormalPath returns the form of a slash-separated relative path that the index stores.
func NormalPath(path string) string { return norm.NFC.String(path) }

// PathKey returns prefix:path, with the path escaped so that a '#' after it is unambiguous.
func PathKey(prefix, path string) string { return prefix + ":" + pathEscaper.Replace(path) }

// PackageKey returns the key of a package.
func PackageKey(name string) string { return "pkg:" + name }

// ModuleKey returns the key of a source file.
func ModuleKey(path string) string { return PathKey("module", path) }

// IsModuleKey reports whether a key is that of a source file.
func IsModuleKey(key string) bool { return strings.HasPrefix(key, "module:") }

// SymbolKey returns the key of a top-level declaration.
func SymbolKey(path, name string) string {
	return PathKey("symbol", path) + "#" + nameEscaper.Replace(name)
}

// MemberKey returns the key of a member of the symbol with the given key.
func MemberKey(owner, name string) string { return owner + "." + nameEscaper.Replace(name) }

// LastName returns the symbol's own name from the part of its key after the path: total for Cart.total.
func LastName(fragment string) string {
	return nameUnescaper.Replace(fragment[strings.LastIndexByte(fragment, '.')+1:])
}

// TestKey returns the key of a suite or case, given the slugs from the outermost suite inward.
func TestKey(path string, slugs ...string) string {
	return PathKey("test", path) + "#" + strings.Join(slugs, "/")
}

// DocumentKey returns the key of a document or, given an anchor, of a section.
func DocumentKey(path, anchor string) string {
	if anchor == "" {
		return PathKey("doc", path)
	}
	return PathKey("doc", path) + "#" + anchor
}

// QueryKey returns the key of a SQL statement.
func QueryKey(id string) string { return "query:" + id }

// TableKey returns the key of a table or view, whose name is in lower case.
func TableKey(name string) string { return "table:" + name }

// SplitKey takes a key that holds a path apart. ok is false for other keys, such as a package's.
func SplitKey(key string) (path, fragment string, ok bool) {
	switch prefix, rest, found := strings.Cut(key, ":"); {
	case found && (prefix == "module" || prefix == "symbol" || prefix == "test" || prefix == "doc"):
		path, fragment, _ = strings.Cut(rest, "#")
		return pathUnescaper.Replace(path), fragment, true
	}
	return "", "", false
}

// Slug lowers a title and joins its runs of letters and digits, of any script, with hyphens.
// A title with neither gives "untitled".
func Slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(title)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
	if len(words) == 0 {
		return "untitled"
	}
	return strings.Join(words, "-")
}

// KeyPrefixes lists what may stand before the first colon of a key.
var KeyPrefixes = []string{
	"pkg",
	"module",
	"symbol",
	"test",
	"spec",
	"rule",
	"diag",
	"decision",
	"invariant",
	"doc",
	"query",
	"table",
	"column",
}

// ChangeKey returns the key of an open change to some specs.
func ChangeKey(name string) string { return "decision:change/" + name }

// ColumnKey returns the key of a column. Both names are in lower case.
func ColumnKey(table, name string) string { return "column:" + table + "." + name }
