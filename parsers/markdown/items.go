package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// The labels of fields and columns, as page.Means compares them.
var (
	statusLabels     = []string{"lifecycle", "status", "state", "생명주기", "상태", "状态", "ステータス"}
	dependsLabels    = []string{"dependson", "depends", "dependencies", "requires", "의존", "依赖"}
	supersedesLabels = []string{"supersedes", "replaces", "대체"}
	successorLabels  = []string{"supersededby", "replacedby"}
	// itemLabels name the fields that hold an item's metadata, and so are not part of its text.
	itemLabels = slices.Concat(
		statusLabels,
		dependsLabels,
		supersedesLabels,
		successorLabels,
		[]string{"covers", "needs", "tags"},
	)
)

// item is a requirement, a decision or an invariant, in whatever form it was written.
type item struct {
	// scope is the prefix of the ID in the item's key, such as the package that a decision belongs to.
	id, scope string
	// within is the ID of the requirement of a criterion.
	within string
	// form is how the item is written: heading, list, traced, file or a kind of table. An ID that comes twice in the same
	// form is a duplicate. In another form, the second occurrence adds detail to the first.
	form        string
	title, text string
	span        parsers.Span
	fields      []page.Field
	// struck says that its ID is struck through.
	struck bool
	// named says that its heading calls it a requirement.
	// plain says that its ID is not in bold, so it may be just a note about a requirement.
	named, plain bool
}

func (it item) status() string {
	switch {
	case len(page.Find(it.fields, successorLabels...).Values) > 0 && !isNone(page.Find(it.fields, successorLabels...).Text()):
		return "superseded"
	case it.struck:
		return "retired"
	}
	if m := statusInTitle().FindStringSubmatch(cmp.Or(it.title, it.text)); m != nil {
		return strings.ToLower(m[1])
	}
	for _, value := range page.Find(it.fields, statusLabels...).Values {
		written := page.Plain(struckOut().ReplaceAllString(value.Text, ""))
		if m := retiresNothing().FindStringSubmatch(written); m == nil || afterStatus().MatchString(m[1]) {
			return statusOf(written)
		}
	}
	return ""
}

var (
	statusInTitle = text.Pattern(
		`(?i)[(\[](deprecated|retired|obsolete|superseded|withdrawn|removed|rejected)\b[^()]*[)\]]`,
	)
	// retiresNothing matches a sentence that begins with a word of status without being one, as in
	// "removed items return 410".
	retiresNothing = text.Pattern(`^(?i:deprecated|retired|obsolete|superseded|withdrawn|removed|rejected) ([a-z]+) \S`)
	afterStatus    = text.Pattern(
		`^(by|in|on|at|as|since|for|from|with|after|because|due|and|per|via|see|use|during|following|until)$`,
	)
	struckOut = text.Pattern(`~~.*?~~`)
	// standard matches the ID of an outside standard, which a spec cites and does not declare.
	standard = text.Pattern(`^(ISO|IEC|RFC|IEEE|ECMA|ES|UTF|SHA|AES|CVE|CWE|PEP|HTTP|TLS|WCAG)-`)
	// namedRequirement is a heading that gives a requirement a name or a number in place of an ID.
	namedRequirement = text.Pattern(`^(?i:requirement)(?: +([0-9][0-9.]*):?|:) *(.*)`)
)

var statusWord = text.Pattern(`(?i)(?:(?:in|under|on|not) )?\pL[\pL-]*`)

// statusOf returns the leading word of a status, in lower case: "Superseded by ADR-7" gives superseded.
func statusOf(text string) string { return strings.ToLower(statusWord().FindString(text)) }

func (it item) summary() string { return cmp.Or(it.title, it.text, it.id) }

// read sets an item's text and fields from its lines.
func (it *item) read(lines []page.Line) {
	var text []string
	remarks := false
	for i := 0; i < len(lines); i++ {
		f, n := page.FieldAt(lines[i:])
		if n > 0 && page.Means(f.Name, itemLabels...) {
			it.fields = append(it.fields, f)
			i += n - 1
		} else {
			remarks = remarks || n > 0 && page.Means(f.Name, "rationale", "comment")
			if !remarks {
				text = append(text, lines[i].Text)
			}
		}
	}
	it.text = page.Plain(strings.Join(text, " "))
}

var (
	// beforeID is what may stand before an ID: a checkbox, a section's number or a word such as
	// "Requirement", and emphasis.
	beforeID = text.Pattern(
		"^(?:\\[[ xX]\\] +)?(?:[\\p{So}\\p{Mn}]+ *)?(?:[0-9][0-9.]* +)?([*_`~\\[]*)(?:(?i:requirement|rule|invariant|decision):? +)?",
	)
	afterID = text.Pattern(`^[*_` + "`" + `~\]]*\s*([:：.)–—-]?)[*_]*\s*`)
)

// ledItems returns the headings, list items and paragraphs that begin with an ID.
func (r *reader) ledItems() (items []item) {
	lines := r.page.Lines
	var starts []int
	for i := 0; i < len(lines); i++ {
		if f, n := page.FieldAt(lines[i:]); n > 0 && page.Means(f.Name, itemLabels...) {
			i += n - 1 // the IDs in such a field are references, not items
		} else if it, ok := r.ledItem(lines[i]); ok {
			items = append(items, it)
			starts = append(starts, i)
		}
	}
	for n := range items {
		it, end := &items[n], items[n].span.End
		if first := starts[n]; lines[first].Kind == page.Paragraph &&
			strings.HasSuffix(r.file.Text[:end], ":") { // a paragraph that ends in a colon includes the list after it
			for _, line := range lines[first+len(r.page.Within(it.span.Start, end)):] {
				if line.Kind != page.Item && line.At >= end || n+1 < len(items) && line.At >= items[n+1].span.Start {
					break
				}
				end = max(end, line.End)
			}
			it.span = r.span(it.span.Start, end)
		}
		if n+1 < len(items) {
			end = min(end, items[n+1].span.Start)
		}
		rest := r.page.Within(lines[starts[n]].At+1, end)
		if it.form == "heading" {
			it.read(rest)
		} else {
			it.read(append([]page.Line{{Word: page.Word{Text: it.title}, Kind: page.Title}}, rest...))
			it.title = ""
		}
	}
	return items
}

func (r *reader) ledItem(line page.Line) (item, bool) {
	if line.Kind == page.Title && len(line.Text) > len("requirement") && line.Text[0]|0x20 == 'r' {
		if m := namedRequirement().FindStringSubmatch(page.Plain(line.Text)); m != nil && m[1]+m[2] != "" &&
			r.ids.leading(m[2]) == "" {
			id := kb.Slug(cmp.Or(m[2], m[0]))
			if m[1] != "" {
				id = "REQ-" + strings.TrimSuffix(m[1], ".")
			}
			return item{id: id, form: "heading", title: m[2], span: r.span(line.At, line.End), named: true}, true
		}
	}
	if line.Kind == page.Continued && !strings.HasPrefix(line.Text, "**") || line.Kind == page.TableRow ||
		!strings.ContainsAny(line.Text, "0123456789") && r.ids.custom == nil {
		return item{}, false
	}
	before := beforeID().FindStringSubmatch(line.Text)
	rest := line.Text[len(before[0]):]
	id := r.ids.leading(rest)
	after := afterID().FindStringSubmatch(rest[len(id):])
	rest = rest[len(id)+len(after[0]):]
	isLink := strings.Contains(before[1], "[") && strings.Contains(line.Text, "](")
	if id == "" || strings.Contains(id, "~") || isLink || standard().MatchString(id) && r.ids.custom == nil {
		return item{}, false
	}
	it := item{
		id:     id,
		form:   "list",
		title:  page.Plain(rest),
		span:   r.span(line.At, line.End),
		struck: strings.Contains(before[1], "~~"),
	}
	bold := strings.Contains(before[1], "**") || strings.Contains(before[1], "__")
	if line.Kind == page.Title {
		it.form = "heading"
		return it, true
	}
	it.plain = !bold
	sentence := rest != "" && rest[0] >= 'A' && rest[0] <= 'Z'
	return it, rest != "" &&
		(bold || after[1] == ":" || after[1] == "：" || line.Kind == page.Item && (after[1] != "" || before[1] != "" || sentence))
}

var tracedLine = text.Pattern("^`?" + tracedID + "`?$")

// tracedItems returns the OpenFastTrace items: an ID on a line of its own, under an optional
// title, up to the next heading.
func (r *reader) tracedItems() (items []item) {
	lines := r.page.Lines
	isID := func(line page.Line) bool {
		return line.Kind <= page.Paragraph && strings.Contains(line.Text, "~") && tracedLine().MatchString(line.Text)
	}
	off, comments := false, r.page.Comments
	for i, line := range lines {
		for ; len(comments) > 0 && comments[0].At < line.At; comments = comments[1:] {
			off = strings.Contains(comments[0].Text, "oft:off") || off && !strings.Contains(comments[0].Text, "oft:on")
		}
		if off || !isID(line) {
			continue
		}
		next, start := i+1, line.At
		for next < len(lines) && lines[next].Kind != page.Title && !isID(lines[next]) {
			next++
		}
		it := item{id: strings.Trim(line.Text, "`"), form: "traced"}
		if i > 0 && lines[i-1].Kind == page.Title {
			it.title = page.Plain(lines[i-1].Text)
			start = lines[i-1].At
		}
		it.span = r.span(start, lines[next-1].At+len(lines[next-1].Text))
		it.read(lines[i+1 : next])
		items = append(items, it)
	}
	return items
}
