package notefiles

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/page"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

type section struct {
	Place
	// id is set if the heading has a {#id}.
	id, title, parent, body string
	// borrows says that the section has almost no text of its own, so body includes the text of its subsections.
	borrows bool
}

func (d *document) outline() []section {
	if d.parsed || !page.IsMarkdown(d.path) {
		return d.sections
	}
	d.parsed = true
	p, err := page.Read(d.path, d.text)
	if err != nil {
		return nil
	}
	var open []page.Heading
	line, counted := 1, 0
	for i, h := range p.Headings {
		line = line + strings.Count(d.text[counted:h.Start], "\n")
		counted = h.Start
		whole := strings.TrimRight(d.text[h.Start:h.End], " \t\n")
		heading, body, _ := strings.Cut(whole, "\n")
		s := section{
			Place: Place{File: d.path, Line: line, EndLine: line + strings.Count(whole, "\n"), at: i},
			title: h.Title,
		}
		// Leave the subsections out of the body, so that the section does not resemble them, unless too little would
		// remain.
		if i+1 < len(p.Headings) && p.Headings[i+1].Start < h.End {
			if _, own, _ := strings.Cut(d.text[h.Start:p.Headings[i+1].Start], "\n"); len(text.Flatten(own)) >= distinctBytes {
				body = own
			} else {
				s.borrows = true
			}
		}
		s.body = excerpt(text.Flatten(body))
		if strings.Contains(heading, "#"+h.Anchor) && strings.HasSuffix(strings.TrimSpace(heading), "}") {
			s.id = h.Anchor
		}
		for len(open) > 0 && open[len(open)-1].Level >= h.Level {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			s.parent = open[len(open)-1].Title
		}
		open = append(open, h)
		d.sections = append(d.sections, s)
	}
	return d.sections
}

// likenesses holds the sections of a document that resemble an anchor's: by title, by text, by both, and by both and
// the title of the parent.
type likenesses struct{ titled, similar, both, sameParent []Place }

func (d *document) like(a *Anchor) (l likenesses) {
	pairs := text.PairsOf(a.Quote)
	for _, s := range d.outline() {
		titled := s.title == a.SectionTitle
		similar := pairs.Likeness(text.PairsOf(s.body)) >= alike || titled && s.body == a.Quote
		// A section whose body is borrowed resembles each of its subsections, and must not compete with them.
		similar = similar && (titled || !s.borrows || strings.Contains(a.Quote, "## "))
		if titled {
			l.titled = append(l.titled, s.Place)
		}
		if similar {
			l.similar = append(l.similar, s.Place)
		}
		if titled && similar {
			l.both = append(l.both, s.Place)
			if s.parent == a.ParentTitle {
				l.sameParent = append(l.sameParent, s.Place)
			}
		}
	}
	return l
}

var onlyANumber = text.Pattern(`^[\pL-]*[\s#_-]*\pN[\pN.-]*:?$`)

// isOnlyANumber reports whether a title such as "FR-001" or "Step 3" passes to another section when they are renumbered.
func isOnlyANumber(title string) bool { return onlyANumber().MatchString(title) }

// numberedWith returns the sections with such a title that have exactly some text.
func (d *document) numberedWith(body string) (all []Place) {
	for _, s := range d.outline() {
		if s.body == body && isOnlyANumber(s.title) {
			all = append(all, s.Place)
		}
	}
	return all
}

// elsewhere returns the sections of other documents that have an anchor's title and nearly its text.
func (t *Texts) elsewhere(a *Anchor, own string) (all []Place) {
	longest := slices.MaxFunc(append(text.Words(a.SectionTitle), ""), func(x, y string) int { return len(x) - len(y) })
	for _, other := range t.others(own) {
		if strings.Contains(strings.ToLower(other.flat), longest) { // a cheap filter, so that most documents are never parsed
			all = append(all, other.like(a).both...)
		}
	}
	return all
}

// Section makes an anchor on the section whose heading is on a line.
func (t *Texts) Section(file string, line int) (Anchor, error) {
	if d := t.document(file); d != nil {
		if i := slices.IndexFunc(d.outline(), func(s section) bool { return s.Line == line }); i >= 0 {
			return t.sectionAt(d, i), nil
		}
	}
	return Anchor{}, workfile.Refusef("%s has no heading on line %d", file, line)
}

func (t *Texts) sectionAt(d *document, i int) Anchor {
	s := d.outline()[i]
	a := Anchor{
		Kind:         OnSection,
		Path:         d.path,
		SectionID:    s.id,
		SectionTitle: s.title,
		ParentTitle:  s.parent,
		Quote:        s.body,
		Line:         s.Line,
		EndLine:      s.EndLine,
		MatchState:   OK,
	}
	if s.id == "" {
		a.SectionID = "h:" + page.Anchor(s.title) + ":" + workfile.Hash(fmt.Append(nil, s.Line, d.path))[:6]
	}
	l := d.like(&a)
	a.Twins = Twins{
		InFile:    len(l.both) - 1,
		InContext: len(l.sameParent) - 1,
		Similar:   len(l.similar) - 1,
		Elsewhere: len(t.elsewhere(&a, d.path)),
	}
	if isOnlyANumber(s.title) {
		a.Twins.Renamed = len(d.numberedWith(s.body)) - 1
	}
	a.Twins.Before = slices.Index(l.titled, s.Place)
	a.Twins.After = len(l.titled) - 1 - a.Twins.Before
	t.Stamp(&a)
	return a
}

func (t *Texts) findSection(a *Anchor, own *document) Match {
	var named []Place
	for _, s := range own.outline() {
		if own.hash == a.FileHash && s.Line == a.Line {
			return Match{State: OK, Place: s.Place}
		} else if s.id != "" && s.id == a.SectionID {
			named = append(named, s.Place)
		}
	}
	l := own.like(a)
	if isOnlyANumber(a.SectionTitle) {
		same := own.numberedWith(a.Quote)
		if len(same) == 1 && a.Twins.Renamed == 0 && a.Quote != "" {
			return Match{State: OK, Place: same[0]}
		}
		if rivals := slices.Concat(same, l.similar); rivals != nil {
			return doubtAmong(rivals)
		}
		named = nil // its id is most likely its number too
	}
	copied := len(l.similar) > 1+a.Twins.Similar
	inTurn := func(p Place) bool { // is it still the same one, by position, among the sections with this title?
		i := slices.Index(l.titled, p)
		return i == a.Twins.Before && len(l.titled)-1-i == a.Twins.After && !copied && (named == nil || named[0] == p)
	}
	// A section with a new title counts as the same only if its text was merely extended or shortened. One whose words
	// changed too may be a different section, however similar.
	renamed := func(p Place) bool {
		body := own.sections[p.at].body
		return len(a.Quote) >= distinctBytes && (strings.Contains(body, a.Quote) || strings.Contains(a.Quote, body))
	}
	switch {
	case len(l.both) == 1 && a.Twins.InFile == 0 && inTurn(l.both[0]):
		return Match{State: OK, Place: l.both[0]}
	case len(l.sameParent) == 1 && a.Twins.InContext == 0 && len(l.both) == 1+a.Twins.InFile && inTurn(l.sameParent[0]):
		return Match{State: OK, Place: l.sameParent[0]}
	case len(l.similar) == 1 && a.Twins.Similar == 0 && l.titled == nil && named == nil && renamed(l.similar[0]):
		return Match{State: OK, Place: l.similar[0]}
	}
	var moved, split []Place
	if l.similar == nil {
		moved = t.elsewhere(a, own.path)
	}
	// A split leaves the heading behind, with only a link to where its text went.
	for _, p := range l.titled {
		for _, to := range moved {
			if body := own.sections[p.at].body; inTurn(p) && strings.Count(body, "](") == 1 &&
				strings.HasSuffix(body, "]("+strings.ReplaceAll(path.Base(to.File), " ", "%20")+").") {
				split = append(split, to)
			}
		}
	}
	if a.Twins.InFile+a.Twins.Elsewhere > 0 || len(a.Quote) < distinctBytes {
		moved = split
	}
	switch {
	case len(split) == 1:
		return Match{State: OK, Place: split[0]}
	case len(moved) == 1 && l.titled == nil && named == nil:
		return Match{State: OK, Place: moved[0]}
	case len(named) == 1:
		return Match{State: OK, Place: named[0]}
	}
	return doubtAmong(slices.Concat(l.similar, l.titled, moved))
}

func doubtAmong(candidates []Place) Match {
	slices.SortFunc(candidates, func(p, q Place) int { return cmp.Or(strings.Compare(p.File, q.File), p.Line-q.Line) })
	return Doubt(slices.Compact(candidates)...)
}
