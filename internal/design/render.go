package design

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Head begins a new document.
const Head = "# Design\n\nWrite the reasons for the design around the marked regions. `bunner-kb design generate` keeps the regions current.\n"

// Item is one declaration.
type Item struct {
	Signature, Doc string
	Members        []Item
}

// Content renders the content of a region. The texts are escaped, so that none can become a marker, a link or HTML.
func Content(doc string, items []Item) string {
	var out strings.Builder
	doc = prose(doc)
	if doc != "" {
		out.WriteString(doc + "\n")
	}
	if doc != "" && items != nil {
		out.WriteString("\n")
	}
	writeItems(&out, "", items)
	return out.String()
}

func writeItems(out *strings.Builder, indent string, items []Item) {
	for _, item := range items {
		out.WriteString(indent + "- " + page.CodeSpan(item.Signature))
		if doc := prose(item.Doc); doc != "" {
			out.WriteString(": " + doc)
		}
		out.WriteString("\n")
		writeItems(out, indent+"  ", item.Members)
	}
}

// Section returns a heading for a file, and its region.
func Section(file, content string) string {
	return fmt.Sprintf(
		"\n## %s\n\n<!-- design:begin %s -->\n\n%s\n<!-- design:end -->\n",
		page.CodeSpan(file),
		inMarker(file),
		content,
	)
}

// AnsweredSection is a Section in the form of file, question and answer. Only the answer is a region.
func AnsweredSection(file, content string) string {
	const form = "\n## File: %s\n\n### Question\n\n<!-- Say here what this file must do. -->\n\n### Answer\n\n" +
		"<!-- design:begin %s -->\n\n%s\n<!-- design:end -->\n"
	return fmt.Sprintf(form, page.CodeSpan(file), inMarker(file), content)
}

// AnsweredForm is the marker that has a document's new sections take that form.
const AnsweredForm = "\n<!-- design:form " + answers + " -->\n"

const answers = "answers"

// Cover returns the marker that asks for a region for every source file at a path.
func Cover(path string) string { return "\n<!-- design:covers " + inMarker(path) + " -->\n" }

func inMarker(s string) string {
	var out strings.Builder
	for i, r := range s {
		if strings.ContainsRune("&<>", r) || unicode.IsControl(r) || r == ' ' && (i == 0 || i == len(s)-1) {
			fmt.Fprintf(&out, "&#%d;", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func oneLine(s string) string { return text.Printable(text.Flatten(s)) }

var (
	// active matches a simple code span, which is kept as it is, or a character that has a meaning in Markdown and must
	// be escaped.
	active    = text.Pattern("`[^`]+`+|[\\\\`*\\[\\]<>&~|$]|\\b_|_\\b")
	blockMark = text.Pattern(`^(\d*)([-+#=.)])`)
)

func prose(s string) string {
	s, at := oneLine(s), 0
	var out strings.Builder
	for at < len(s) {
		m := active().FindStringIndex(s[at:])
		if m == nil {
			break
		}
		start, end := at+m[0], at+m[1]
		out.WriteString(s[at:start])
		if found := s[start:end]; len(found) == 1 || strings.HasSuffix(found, "``") || strings.HasSuffix(s[:start], "`") {
			out.WriteByte('\\')
			end = start + 1
		}
		out.WriteString(s[start:end])
		at = end
	}
	return blockMark().ReplaceAllString(out.String()+s[at:], `$1\$2`)
}
