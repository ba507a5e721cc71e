package notefiles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/workfile"
)

const (
	contextBytes = 60
	// distinctBytes is the length from which two equal texts are unlikely to be a coincidence.
	distinctBytes = 40
	// alike is the text.Pairs likeness from which one text may be an edited version of another.
	alike = 0.5
	// longestExcerpt bounds what is kept of a paragraph or a section.
	longestExcerpt = 1000
)

func excerpt(flat string) string {
	return strings.ToValidUTF8(flat[:min(len(flat), longestExcerpt)], "")
}

// occurrence is where a document has a quote, and what stands around it.
type occurrence struct {
	Place
	prefix, suffix string
}

func (d *document) occurrences(quote string, reach int) (all []occurrence) {
	reach = contextBytes + min(max(reach, 0), longestExcerpt)
	for from := 0; ; {
		i := strings.Index(d.flat[from:], quote)
		if i < 0 {
			return all
		}
		start, end := from+i, from+i+len(quote)
		all = append(all, occurrence{
			Place:  d.place(start, end),
			prefix: strings.ToValidUTF8(d.flat[max(0, start-reach):start], ""),
			suffix: strings.ToValidUTF8(d.flat[end:min(len(d.flat), end+reach)], ""),
		})
		from = start + 1
	}
}

func placesOf(all []occurrence) (places []Place) {
	for _, o := range all {
		places = append(places, o.Place)
	}
	return places
}

func (a *Anchor) inContext(all []occurrence) []occurrence {
	return slices.DeleteFunc(
		slices.Clone(all),
		func(o occurrence) bool { return o.prefix != a.Prefix || o.suffix != a.Suffix },
	)
}

func (a *Anchor) countOneSide(all []occurrence) int {
	return len(
		slices.DeleteFunc(
			slices.Clone(all),
			func(o occurrence) bool { return (o.prefix == a.Prefix) == (o.suffix == a.Suffix) },
		),
	)
}

var (
	wordBefore = text.Pattern(`([\pL\pN_]|\pN[.,])$`)
	wordAfter  = text.Pattern(`^([\pL\pN_]|[.,]\pN)`)
)

// endsLike reports whether an occurrence has word boundaries where the quote had them. It is false where the quote has
// become part of a longer word or number.
func (a *Anchor) endsLike(o occurrence) bool {
	return wordBefore().MatchString(a.Prefix) == wordBefore().MatchString(o.prefix) &&
		wordAfter().MatchString(a.Suffix) == wordAfter().MatchString(o.suffix)
}

// inOwnParagraph reports whether an occurrence is still surrounded by the anchor's whole paragraph, and that paragraph
// was unique when the anchor was made.
func (t *Texts) inOwnParagraph(a *Anchor, o occurrence) bool {
	quote := text.Flatten(a.Quote)
	start := o.at - strings.Index(a.Paragraph, quote)
	return a.Reach == 0 && len(a.Paragraph) >= max(len(quote)+1, distinctBytes*2/3) &&
		strings.Count(a.Paragraph, quote) == 1 &&
		start >= 0 &&
		strings.HasPrefix(t.document(o.File).flat[start:], a.Paragraph+" ")
}

var startsParagraph = text.Pattern(`^\s*($|[-*+|#]|\d+[.)]\s)`)

// eachParagraph calls visit with the range in d.flat of each paragraph. A heading, a list item and a table row each
// count as one.
func (d *document) eachParagraph(visit func(start, end int)) {
	start := 0
	n := 0
	afterHeading := false
	for line := range strings.Lines(d.text) {
		if at := d.starts[n]; at > start && (afterHeading || startsParagraph().MatchString(line)) {
			visit(start, at-1)
			start = at
		}
		n, afterHeading = n+1, line[0] == '#'
	}
	if start < len(d.flat) {
		visit(start, len(d.flat)-1)
	}
}

// similar returns the paragraphs that resemble the anchor's but do not contain its quote. That is how the anchor's own
// paragraph looks after the quote has been edited.
func (d *document) similar(a *Anchor) (all []Place) {
	pairs := text.PairsOf(a.Paragraph)
	quote := text.Flatten(a.Quote)
	occurrences := d.occurrences(quote, 0)
	d.eachParagraph(func(start, end int) {
		hasQuote := slices.ContainsFunc(occurrences, func(o occurrence) bool { return o.at < end && start < o.at+len(quote) })
		if !hasQuote && pairs.Likeness(text.PairsOf(excerpt(d.flat[start:end]))) >= alike {
			all = append(all, d.place(start, end))
		}
	})
	return all
}

// replaced returns the places where the anchor's prefix and suffix now enclose other text, which is not much longer
// than the quote.
func (d *document) replaced(a *Anchor) (all []Place) {
	if min(len(a.Prefix), len(a.Suffix)) < contextBytes/4 {
		return nil
	}
	for _, before := range d.occurrences(a.Prefix, 0) {
		start := before.at + len(a.Prefix)
		between, _, found := strings.Cut(d.flat[start:min(len(d.flat), start+4*len(a.Quote)+400)], a.Suffix)
		if found && between != "" && !strings.Contains(between, text.Flatten(a.Quote)) {
			all = append(all, d.place(start, start+len(between)))
		}
	}
	return all
}

// Quote makes an anchor on a quotation. It must occur exactly once in the file or, if within has lines, in those lines.
func (t *Texts) Quote(within Place, quote string) (Anchor, error) {
	d := t.document(within.File)
	quote = text.Flatten(quote)
	if d == nil || quote == "" {
		return Anchor{}, workfile.Refusef("there is no text to attach a note to in %s:%d", within.File, within.Line)
	}
	all := d.occurrences(quote, 0)
	if within.Line > 0 {
		all = slices.DeleteFunc(all, func(o occurrence) bool { return o.EndLine < within.Line || o.Line > within.EndLine })
	}
	switch len(all) {
	case 0:
		return Anchor{}, workfile.Refusef(
			"%s does not have the words %q there; quote them as the file has them, with their marks",
			d.path,
			text.Clip(quote, 80),
		)
	case 1:
		return t.quoteAt(d, quote, all[0].at), nil
	}
	var lines []string
	for _, o := range all[:min(len(all), 10)] {
		lines = append(lines, fmt.Sprint(o.Line))
	}
	return Anchor{}, workfile.Refusef(
		"%s has those words %d times, on the lines %s; quote more, or name the line as path:line",
		d.path,
		len(all),
		strings.Join(lines, ", "),
	)
}

func (t *Texts) quoteAt(d *document, quote string, at int) Anchor {
	a := Anchor{Kind: OnQuote, Path: d.path, Quote: quote, MatchState: OK}
	d.eachParagraph(func(start, end int) {
		if start <= at && at < end {
			a.Paragraph = excerpt(d.flat[start:end])
		}
	})
	if len(a.Paragraph) > len(quote) && (strings.Count(d.flat, a.Paragraph) > 1 ||
		slices.ContainsFunc(t.others(d.path), func(other *document) bool { return strings.Contains(other.flat, a.Paragraph) })) {
		a.Reach = len(a.Paragraph) - len(quote)
	}
	all := d.occurrences(quote, a.Reach)
	own := all[slices.IndexFunc(all, func(o occurrence) bool { return o.at == at })]
	a.Prefix = own.prefix
	a.Suffix = own.suffix
	a.Line = own.Line
	a.EndLine = own.EndLine
	a.Twins = Twins{
		InFile:    len(all) - 1,
		InContext: len(a.inContext(all)) - 1,
		OneSide:   a.countOneSide(all),
		Similar:   len(d.similar(&a)),
	}
	for _, other := range t.others(d.path) {
		all := other.occurrences(quote, a.Reach)
		a.Twins.Elsewhere, a.Twins.ElsewhereInContext = a.Twins.Elsewhere+len(all), a.Twins.ElsewhereInContext+len(
			a.inContext(all),
		)
	}
	t.Stamp(&a)
	return a
}

// rowLabel matches the first cell of a table's row, or the label with which an item of a list begins.
var rowLabel = text.Pattern(`^\|[^|]*\||^(?:[-*+]|\d+[.)]) ([^:：]{1,40})[:：]`)

func labelOf(paragraph string) string {
	match := rowLabel().FindStringSubmatch(paragraph)
	if match == nil {
		return ""
	}
	return strings.Trim(cmp.Or(match[1], match[0]), "| *_")
}

// findQuote doubts a quote that is now in a row with another label, where the same words say something else.
func (t *Texts) findQuote(a *Anchor, own *document) Match {
	m := t.findWords(a, own)
	label := labelOf(a.Paragraph)
	if m.State != OK || label == "" {
		return m
	}
	d := t.document(m.File)
	d.eachParagraph(func(start, end int) {
		if m.State == OK && start <= m.at && m.at < end && labelOf(excerpt(d.flat[start:end])) != label {
			m = Doubt(m.Place)
		}
	})
	return m
}

func (t *Texts) findWords(a *Anchor, own *document) Match {
	quote := text.Flatten(a.Quote)
	all := own.occurrences(quote, a.Reach)
	if own.hash == a.FileHash {
		if same := slices.DeleteFunc(a.inContext(all), func(o occurrence) bool { return o.Line != a.Line }); len(same) == 1 {
			return Match{State: OK, Place: same[0].Place}
		}
	}
	// Similar text that is new may be the anchor's own text after an edit. An exact match elsewhere would then be only
	// a copy.
	edited := own.similar(a)
	if len(edited) <= a.Twins.Similar {
		edited = own.replaced(a)
	}
	twins, twinsInContext := a.Twins.InFile, a.Twins.InContext
	moved := len(all) == 0
	if moved {
		for _, other := range t.others(own.path) {
			all = append(all, other.occurrences(quote, a.Reach)...)
		}
		twins = twins + a.Twins.Elsewhere
		twinsInContext = twinsInContext + a.Twins.ElsewhereInContext
	}
	same := a.inContext(all)
	// If the text was copied, the copy may have the old context while the original has lost it, so context proves
	// nothing.
	copied := len(all) > 1+twins && len(quote) >= distinctBytes || a.countOneSide(all) > a.Twins.OneSide
	unrivalled := edited == nil ||
		!moved && twins+a.Twins.Elsewhere == 0 && strings.Count(own.flat, a.Prefix) <= 1 &&
			strings.Count(own.flat, a.Suffix) <= 1
	distinct := len(quote) >= distinctBytes && a.Twins.Elsewhere == 0
	whole := slices.DeleteFunc(slices.Clone(all), func(o occurrence) bool { return !t.inOwnParagraph(a, o) })
	switch {
	case len(same) == 1 && twinsInContext == 0 && !copied && unrivalled:
		return Match{State: OK, Place: same[0].Place}
	case len(all) == 1 && twins == 0 && edited == nil && a.endsLike(all[0]) && (distinct || all[0].prefix == a.Prefix || all[0].suffix == a.Suffix):
		return Match{State: OK, Place: all[0].Place}
	case len(whole) == 1 && len(all) <= 1+twins && edited == nil:
		return Match{State: OK, Place: whole[0].Place}
	case moved && (edited != nil || len(all) <= a.Twins.Elsewhere): // the matches in other files are only the look-alikes that were always there
		return Doubt(edited...)
	}
	return Doubt(append(placesOf(all), edited...)...)
}
