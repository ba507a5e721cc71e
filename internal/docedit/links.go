package docedit

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Place is a file and, if not empty, an anchor in it.
type Place struct{ File, Anchor string }

// destination matches where a link leads: after its text, in the definition of a label, or in HTML.
var destination = text.Pattern(`(?m)\]\(\s*(?:<([^<>\n]*)>|((?:[^\s()<>]|\([^\s()]*\))+))|^ {0,3}\[[^\]^\n][^\]\n]*\]:[ \t]*(?:<([^<>\n]*)>|(\S+))|\s(?:href|src)=["']([^"'\n]+)["']`)

// eachLink visits the start and end of each destination that is not in code, with the start of its match.
func eachLink(document string, p *page.Page, visit func(match, start, end int)) {
	for _, m := range destination().FindAllStringSubmatchIndex(document, -1) {
		if i := slices.IndexFunc(m[2:], func(at int) bool { return at >= 0 }); i >= 0 && !p.InCode(m[2+i]) {
			visit(m[0], m[2+i], m[3+i])
		}
	}
}

// leadsTo returns the anchor that a destination in one file names in another, and whether it leads to that file at all.
func leadsTo(written, from, file string) (anchor string, ok bool) {
	written, anchor, _ = strings.Cut(written, "#")
	written, _, _ = strings.Cut(written, "?")
	unescape := func(s string) string {
		plain, err := url.PathUnescape(s)
		if err != nil {
			plain = s
		}
		return kb.NormalPath(plain)
	}
	target := from
	if rest, fromRoot := strings.CutPrefix(unescape(written), "/"); fromRoot {
		target = path.Clean(rest)
	} else if rest != "" {
		target = path.Join(path.Dir(from), rest)
	}
	isIndex := path.Base(file) == "README.md" || path.Base(file) == "index.md"
	ok = target == file || strings.TrimSuffix(target, ".html") == strings.TrimSuffix(file, path.Ext(file)) || isIndex && target == path.Dir(file)
	return strings.TrimPrefix(strings.ToLower(unescape(anchor)), "user-content-"), ok && !strings.Contains(written, ":")
}

var unsafeInLink = strings.NewReplacer("%", "%25", " ", "%20", "(", "%28", ")", "%29", "<", "%3C", ">", "%3E", "#", "%23", "?", "%3F", `"`, "%22", "'", "%27", ":", "%3A")

// Link returns the destination by which a file refers to a place.
func Link(from string, to Place) (written string) {
	if to.File != from || to.Anchor == "" {
		up, down := strings.Split(from, "/"), strings.Split(to.File, "/")
		for len(up) > 1 && len(down) > 1 && up[0] == down[0] {
			up, down = up[1:], down[1:]
		}
		written = strings.Repeat("../", len(up)-1) + unsafeInLink.Replace(strings.Join(down, "/"))
	}
	if to.Anchor != "" {
		written += "#" + unsafeInLink.Replace(to.Anchor)
	}
	return written
}

var labelText = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "<", `\<`, "`", "\\`", "*", `\*`)

// Linked returns a link whose text is shown as it is.
func Linked(title, from string, to Place) string {
	return "[" + labelText.Replace(title) + "](" + Link(from, to) + ")"
}

// Repair makes the links of a document follow the anchors of a file, given in lower case, to their new places.
// The document was written as the file was, and is to be the file now.
func Repair(document, was, now, file string, moved map[string]Place) (string, error) {
	p, err := page.Read(document)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	done := 0
	eachLink(document, p, func(_, start, end int) {
		written := document[start:end]
		anchor, ok := leadsTo(written, was, file)
		to, known := moved[anchor]
		if !known && strings.HasPrefix(written, "#") {
			to = Place{file, written[1:]}
		}
		if stays := to.File == file && strings.EqualFold(to.Anchor, anchor); ok && to.File != "" && (!stays || was != now && strings.HasPrefix(written, "#")) {
			out.WriteString(document[done:start] + Link(now, to))
			done = end
		}
	})
	return out.String() + document[done:], nil
}

// Unlink leaves the bare text of each inline link to a file. Links of other forms stay.
func Unlink(document, from, file string) (string, error) {
	p, err := page.Read(document)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	done := 0
	eachLink(document, p, func(match, start, end int) {
		if _, ok := leadsTo(document[start:end], from, file); !ok {
			return
		}
		opening, rest := openingBracket(document[done:max(done, match)]), linkEnd().FindString(document[end:])
		if document[match] != ']' || opening < 0 || rest == "" {
			return
		}
		out.WriteString(strings.TrimSuffix(document[done:done+opening], "!") + document[done+opening+1:match])
		done = end + len(rest)
	})
	return out.String() + document[done:], nil
}

var linkEnd = text.Pattern(`^>?\s*(?:"[^"]*"|'[^']*')?\s*\)`)

// openingBracket returns where the bracket is that the end of a text is inside of, or -1.
func openingBracket(s string) int {
	for i, depth := len(s)-1, 0; i >= 0 && !strings.HasPrefix(s[i:], "\n\n"); i-- {
		if i > 0 && s[i-1] == '\\' {
			continue
		}
		if depth += map[byte]int{']': 1, '[': -1}[s[i]]; depth < 0 {
			return i
		}
	}
	return -1
}
