// Package docedit works out edits of Markdown documents: front matter, splits, and the repair of links.
// It takes and gives plain lines of text, keeps every line that it need not change, and does no I/O.
package docedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// front is a document's front matter as written, in YAML or TOML.
type front struct {
	open, close string
	// fields holds each top-level key with its lines. What comes before the first has the name "".
	fields []field
}

type field struct{ name, lines string }

var topLevelKey = text.Pattern(`^(?:["']([^"']+)["']|([^\s#\-\[\]{}"':=][^:=]*?))\s*(?::(?:\s|$)|=)|^(\[)[\w\[]`)

func cutFront(document string) (f front, body string) {
	length := page.FrontLength(document)
	if length == 0 {
		return front{open: "---\n", close: "---\n"}, document
	}
	lines := slices.Collect(strings.Lines(strings.TrimLeft(document[:length], " \n")))
	f.open, f.close = lines[0], strings.TrimSuffix(lines[len(lines)-1], "\n")+"\n"
	inTable := false
	for _, line := range lines[1 : len(lines)-1] {
		m := topLevelKey().FindStringSubmatch(line)
		switch {
		case m != nil && !inTable && (m[3] == "" || f.isTOML()):
			inTable = m[3] != ""
			f.fields = append(f.fields, field{m[1] + m[2] + m[3], line})
		case len(f.fields) == 0 || line[0] == '#' && !inTable:
			f.fields = append(f.fields, field{"", line})
		default:
			f.fields[len(f.fields)-1].lines += line
		}
	}
	return f, document[length:]
}

func (f *front) isTOML() bool { return strings.HasPrefix(f.open, "+++") }

func (f *front) index(name string) int {
	return slices.IndexFunc(f.fields, func(other field) bool { return other.name == name })
}

func (f *front) put(new field) {
	if i := f.index(new.name); i >= 0 {
		f.fields[i] = new
	} else if i = f.index("["); i >= 0 { // after a table of TOML it would belong to that
		f.fields = slices.Insert(f.fields, i, new)
	} else {
		f.fields = append(f.fields, new)
	}
}

func (f *front) set(name, value string) {
	if f.isTOML() {
		f.put(field{name, name + " = " + value + "\n"})
	} else {
		f.put(field{name, name + ": " + value + "\n"})
	}
}

var plainWord = text.Pattern(`^\pL[\pL\pN_/-]*$`)

// scalar writes text so that it is read back as that text.
func (f *front) scalar(s string) string {
	if !f.isTOML() && plainWord().MatchString(s) && !slices.Contains([]string{"true", "false", "null", "yes", "no", "on", "off", "y", "n"}, strings.ToLower(s)) {
		return s
	}
	quoted, _ := json.Marshal(s)
	return string(quoted)
}

func (f *front) setTags(tags []string) {
	written := make([]string, len(tags))
	for i, tag := range tags {
		written[i] = f.scalar(tag)
	}
	f.set("tags", "["+strings.Join(written, ", ")+"]")
}

func (f *front) before(body string) string {
	var out strings.Builder
	out.WriteString(f.open)
	for _, field := range f.fields {
		out.WriteString(field.lines)
	}
	if body != "" && !strings.HasSuffix(body, "\n") {
		body += "\n"
	}
	return out.String() + f.close + body
}

// apart leaves a blank line between new front matter and a body.
func apart(body string) string { return "\n" + strings.TrimLeft(body, "\n") }

// Create gives a new document its front matter. Keys that the content has already stay, but for the dates.
func Create(file, content string, tags []string, today string) string {
	f, body := cutFront(content)
	if f.index("created") < 0 {
		f.set("created", today)
	}
	if f.set("updated", today); tags != nil || f.index("tags") < 0 {
		f.setTags(tags)
	}
	layer := path.Base(path.Dir(file))
	if layer == "." {
		layer = "root"
	}
	f.set("layer", f.scalar(layer))
	return f.before(apart(body))
}

// Update returns a document with a new content. It keeps the keys of its front matter that the content does not
// give anew, and always its date of creation. If nothing else changes, neither does its date of update.
func Update(old, content string, tags []string, today string) (string, error) {
	f, oldBody := cutFront(old)
	given, body := cutFront(content)
	if len(f.fields) == 0 {
		f.open, f.close = given.open, given.close
	} else if len(given.fields) > 0 && given.isTOML() != f.isTOML() {
		return "", fmt.Errorf("the front matter is fenced by %s, and the content's by %s", strings.TrimSpace(f.open), strings.TrimSpace(given.open))
	}
	if len(given.fields) == 0 && strings.HasPrefix(oldBody, "\n") {
		body = apart(body)
	}
	unchanged := f.before(oldBody)
	for _, field := range given.fields {
		switch {
		case field.name == "" && !slices.Contains(f.fields, field):
			f.fields = append(f.fields, field)
		case field.name != "" && field.name != "updated" && (field.name != "created" || f.index("created") < 0):
			f.put(field)
		}
	}
	if tags != nil {
		f.setTags(tags)
	}
	if f.before(body) == unchanged {
		return old, nil
	}
	if len(f.fields) == 0 {
		body = apart(body)
	}
	f.set("updated", today)
	return f.before(body), nil
}

// Touch sets the date of update of a document that has one.
func Touch(document, today string) string {
	f, body := cutFront(document)
	if f.index("updated") < 0 {
		return document
	}
	f.set("updated", today)
	return f.before(body)
}

// Body returns a document without its front matter.
func Body(document string) string { return document[page.FrontLength(document):] }

// IsMarkdown reports whether a file is, by its name.
func IsMarkdown(file string) bool { return page.IsMarkdown(file) }

// Check returns what would keep a document from being indexed whole.
func Check(document string) error {
	p, err := page.Read(document)
	if err == nil && p.Problem != "" {
		err = errors.New(p.Problem)
	}
	return err
}
