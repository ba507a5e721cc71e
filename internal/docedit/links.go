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

// destination matches where a link leads: after its text, or in HTML.
var destination = text.Pattern(`\]\(\s*(?:<([^<>\n]*)>|((?:[^\s()<>]|\([^\s()]*\))+))|<[a-zA-Z](?:[^<>]*?\s)??(?i:href|src)\s*=\s*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'<>{}]+))`)

// link is where a destination is written. An inline one has the place of the bracket that ends its text, and any other -1.
type link struct{ bracket, start, end int }

// linksOf returns those that are not in code, in their order.
func linksOf(p *page.Page) (links []link) {
	for _, m := range destination().FindAllStringSubmatchIndex(p.Text, -1) {
		if i := slices.IndexFunc(m[2:], func(at int) bool { return at >= 0 }); !p.InCode(m[2+i]) {
			if p.Text[m[0]] != ']' {
				m[0] = -1
			}
			links = append(links, link{m[0], m[2+i], m[3+i]})
		}
	}
	for _, d := range p.Definitions {
		if at := d.Destination.At; !strings.HasPrefix(d.Label, "^") {
			links = append(links, link{-1, at, at + len(d.Destination.Text)})
		}
	}
	slices.SortFunc(links, func(a, b link) int { return a.start - b.start })
	return links
}

// LinesLinking returns those of a document on which a link to a file is written, whether or not its anchor exists.
func LinesLinking(document, from, file string) (lines []int) {
	if p, err := page.Read(from, document); err == nil {
		for _, l := range linksOf(p) {
			if LeadsTo(document[l.start:l.end], from, file) {
				lines = append(lines, Lines(document[:l.end]))
			}
		}
	}
	return slices.Compact(lines)
}

// LeadsTo reports whether a destination in one file names another.
func LeadsTo(written, from, file string) bool { _, ok := leadsTo(written, from, file); return ok }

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
	p, err := page.Read(now, document)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	done := 0
	for _, l := range linksOf(p) {
		written := document[l.start:l.end]
		anchor, ok := leadsTo(written, was, file)
		to, known := moved[anchor]
		if !known && strings.HasPrefix(written, "#") {
			to = Place{file, written[1:]}
		}
		if stays := to.File == file && strings.EqualFold(to.Anchor, anchor); ok && l.start >= done && to.File != "" && (!stays || was != now && strings.HasPrefix(written, "#")) {
			out.WriteString(document[done:l.start] + Link(now, to))
			done = l.end
		}
	}
	return out.String() + document[done:], nil
}

// Unlink leaves the bare text of each inline link to a file. Links of other forms stay.
func Unlink(document, from, file string) (string, error) {
	p, err := page.Read(from, document)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	done := 0
	for _, l := range linksOf(p) {
		if !LeadsTo(document[l.start:l.end], from, file) {
			continue
		}
		opening, rest := openingBracket(p, l.bracket), linkEnd().FindString(document[l.end:])
		if opening < done || rest == "" {
			continue
		}
		before := document[done:opening]
		if !strings.HasSuffix(before, `\!`) {
			before = strings.TrimSuffix(before, "!")
		}
		out.WriteString(before + document[opening+1:l.bracket])
		done = l.end + len(rest)
	}
	return out.String() + document[done:], nil
}

var linkEnd = text.Pattern(`^>?\s*(?:"[^"]*"|'[^']*'|\([^()]*\))?\s*\)`)

// openingBracket returns where the bracket is that another closes, or -1.
func openingBracket(p *page.Page, closing int) int {
	for i, depth := closing-1, 0; i >= 0 && !strings.HasPrefix(p.Text[i:], "\n\n"); i-- {
		if i > 0 && p.Text[i-1] == '\\' || p.InCode(i) {
			continue
		}
		switch p.Text[i] {
		case ']':
			depth++
		case '[':
			if depth == 0 {
				return i
			}
			depth--
		}
	}
	return -1
}
