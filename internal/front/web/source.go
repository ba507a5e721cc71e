package web

import (
	"cmp"
	"html/template"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// linesPerPage keeps a generated file from stalling the browser.
const linesPerPage = 5000

// excerpt is some lines of a file.
type excerpt struct {
	File string
	// HTML has the lines up to Last, of the Total that were asked for or that the file has.
	HTML        template.HTML
	Last, Total int
	IsProse     bool
	Stale       bool
}

type sourcePage struct {
	excerpt
	// Key is that of the file's own entity, if it has one.
	Key          string
	LinesPerPage int
}

func source(v *view) {
	page := sourcePage{LinesPerPage: linesPerPage}
	file, first := v.Param("path"), v.offset("page", linesPerPage)+1
	v.look(func(q *tools.View) (err error) {
		stored, _ := q.File(file)
		if whole, ok := q.Outermost(stored); ok {
			page.Key = whole.Key
		}
		page.excerpt, err = excerptOf(q, file, first, first+linesPerPage-1, true)
		return err
	})
	v.show("source", path.Base(file), page)
}

// excerptOf gives each line an anchor if it is on the file's own page.
func excerptOf(q *tools.View, file string, first, last int, hasAnchors bool) (excerpt, error) {
	listing, err := references.ListingOf(q, file, first, last)
	if err != nil {
		return excerpt{}, err
	}
	total := max(0, len(listing.Starts)-1)
	h := highlighter{Listing: listing, prose: listing.Marks.Prose()}
	for line := first; line <= min(last, total); line++ {
		number := strconv.Itoa(line)
		if hasAnchors {
			h.out.WriteString(`<span class="line" id="L` + number + `"><a class="number" tabindex="-1" href="#L` + number + `"`)
		} else {
			h.out.WriteString(`<span class="line"><a class="number" tabindex="-1" href="` + escape(sourceLink(file, line)) + `"`)
		}
		h.out.WriteString(` data-n="` + number + `" aria-label="Line ` + number + `"></a><span class="code">`)
		h.line(listing.Starts[line-1], listing.Starts[line])
		h.out.WriteString("</span></span>")
	}
	return excerpt{
		File: file, Last: min(last, total), Total: total, Stale: listing.Stale,
		HTML:    template.HTML(h.out.String()), //nolint:gosec // the highlighter escapes all that it takes from the file
		IsProse: strings.Contains(" .md .mdx .markdown .txt .rst .adoc .feature ", " "+cmp.Or(path.Ext(file), ".txt")+" "),
	}, nil
}

var escape = template.HTMLEscapeString

// highlighter colours comments and strings where the parser found them. A library would slow the start of every command.
type highlighter struct {
	references.Listing
	// prose has the edges of the comments and strings that are not yet passed.
	prose []int
	out   strings.Builder
}

func (h *highlighter) line(at, end int) {
	end = at + len(strings.TrimSuffix(h.Text[at:end], "\n"))
	if !h.Marks.IsProgram() && heading().MatchString(h.Text[at:end]) {
		h.span("heading", at, end)
		return
	}
	for at < end {
		for len(h.prose) > 1 && h.prose[1] <= at {
			h.prose = h.prose[2:]
		}
		next := end
		switch {
		case len(h.prose) < 2:
			h.linked(at, end, h.Marks.IsProgram())
		case h.prose[0] > at:
			next = min(end, h.prose[0])
			h.linked(at, next, h.Marks.IsProgram())
		default:
			next = min(end, h.prose[1])
			h.span(h.classOfProse(h.prose[0]), at, next)
		}
		at = next
	}
}

var heading = text.Pattern(`^#{1,6} `)

func (h *highlighter) classOfProse(start int) string {
	start = min(start, len(h.Text))
	if start > 0 && strings.IndexByte("\"'`", h.Text[start-1]) >= 0 {
		return "string"
	}
	for _, opening := range []string{"//", "/*", "#", "--", "<!--", "(*", ";", "%"} {
		if strings.HasPrefix(h.Text[start:], opening) {
			return "comment"
		}
	}
	return "string"
}

func (h *highlighter) span(class string, at, end int) {
	h.out.WriteString(`<span class="` + class + `">`)
	h.linked(at, end, false)
	h.out.WriteString("</span>")
}

// linked writes a stretch of one colour, with its links.
func (h *highlighter) linked(at, end int, isCode bool) {
	for ; len(h.Links) > 0 && h.Links[0].Start < end; h.Links = h.Links[1:] {
		if l := h.Links[0]; l.Start >= at && l.End <= end {
			h.words(h.Text[at:l.Start], isCode)
			h.anchor(l)
			at = l.End
		}
	}
	h.words(h.Text[at:end], isCode)
}

// anchor leads from a use to the declaration, and from that to its own page.
func (h *highlighter) anchor(l references.Link) {
	name := h.Text[l.Start:l.End]
	switch {
	case l.To == nil:
		h.out.WriteString(`<a href="/entity?key=` + url.QueryEscape(name) + `">`)
	case l.Declares:
		h.out.WriteString(`<a class="declared" href="` + escape(link("entity", l.To.Key)) + `">`)
	case l.To.File == "":
		h.out.WriteString(`<a href="` + escape(link("entity", l.To.Key)) + `">`)
	default:
		h.out.WriteString(`<a href="` + escape(sourceLink(l.To.File, l.To.Line)) + `">`)
	}
	h.out.WriteString(escape(name) + "</a>")
}

// keywords are those of the common languages together. A word that is linked, or follows a dot, is none.
var keywords = sync.OnceValue(func() map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(`abstract and as async await break case catch chan class const continue declare def default
		defer do elif else enum except export extends false False finally fn for from func function go if impl implements import in
		instanceof interface is keyof lambda let loop match mod mut namespace new nil None not null or override package pass private
		protected pub public raise readonly return sealed self static struct super switch this throw throws trait true True try
		type typeof undefined use using var virtual void where while with yield
		ALTER AND AS BY CREATE DELETE DROP FROM GROUP INSERT INTO JOIN NOT NULL ON OR ORDER SELECT SET TABLE UPDATE VALUES WHERE`) {
		all[word] = true
	}
	return all
})

func isInWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func (h *highlighter) words(code string, isCode bool) {
	written := 0
	for start := 0; isCode && start < len(code); start++ {
		end := start
		for end < len(code) && isInWord(code[end]) {
			end++
		}
		class := ""
		switch word := code[start:end]; {
		case word == "":
		case word[0] >= '0' && word[0] <= '9':
			class = "figure"
		case keywords()[word] && (start == 0 || code[start-1] != '.'):
			class = "keyword"
		}
		if class != "" {
			h.out.WriteString(escape(code[written:start]) + `<span class="` + class + `">` + escape(code[start:end]) + "</span>")
			written = end
		}
		start = end
	}
	h.out.WriteString(escape(code[written:]))
}
