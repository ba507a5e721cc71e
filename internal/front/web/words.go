package web

import (
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

var functions = template.FuncMap{
	"link":   link,
	"source": sourceLink,
	"crumbs": crumbs,
	"count":  render.Count,
	"words":  render.Words[string],
	"plain":  plain,
	"at":     func(file string, line int) render.Entry { return render.Entry{File: file, Line: line} },
	"list":   func(all ...string) []string { return all },
	"time": func(at string) string {
		return strings.Replace(at[:min(len(at), len("2006-01-02T15:04"))], "T", " ", 1) + " UTC"
	},
}

func link(page, key string) string { return "/" + page + "?key=" + url.QueryEscape(key) }

// sourceLink returns the address at which a line is in view, and marked. The line 0 is the top of the file.
func sourceLink(file string, line int) string {
	address := "/source?path=" + url.QueryEscape(file)
	if line > linesPerPage {
		address += fmt.Sprint("&page=", (line-1)/linesPerPage+1)
	}
	if line > 0 {
		address += fmt.Sprint("#L", line)
	}
	return address
}

// titleOf returns the title of a section or a test, whose key has only a slug, and the name in any other key.
func titleOf(r *db.Reader, key string) string {
	if r != nil && (strings.HasPrefix(key, "test:") || strings.HasPrefix(key, "doc:") && strings.Contains(key, "#")) {
		if e, ok := r.Entity(key); ok && e.Name != "" {
			return e.Name
		}
	}
	return render.Name(key)
}

type crumb struct{ Name, Link string }

// crumbs returns the folders above a path, from the root down.
func crumbs(path string) (all []crumb) {
	names := strings.Split(strings.Trim(path, "/"), "/")
	for i, name := range names[:len(names)-1] {
		all = append(all, crumb{Name: name, Link: link("entity", "./"+strings.Join(names[:i+1], "/"))})
	}
	return all
}

// forAgents matches the advice in a message that names a tool or a parameter.
var forAgents = text.Pattern(`^(pass|ask again with|try search|search lists|describe|references|relations|context)\b|` +
	`\b(kb_health|check_changes|affected_tests|impact_analysis|coverage_map|recent_changes|(note|review|doc)_[a-z]+)\b`)

// plain makes a sentence for a person of a tool's message. The first clause says what is wrong, and always stays.
func plain(message string) string {
	clauses := strings.Split(strings.TrimSuffix(message, "."), "; ")
	clauses = append(clauses[:1], slices.DeleteFunc(clauses[1:], forAgents().MatchString)...)
	message = strings.Join(clauses, "; ")
	opening, _, _ := strings.Cut(message, " ")
	if message == "" || strings.ContainsFunc(opening, func(r rune) bool { return !unicode.IsLetter(r) }) {
		return message // it begins with a path or a name
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + message[size:] + "."
}
