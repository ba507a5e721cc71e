package references

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Listing is the text of a file, with what the graph knows of its words.
type Listing struct {
	// Text has stars for credentials.
	Text string
	// Starts has the offset of each line, and then the end of the text.
	Starts []int
	Marks  word.Reading
	// Links are in order, and do not overlap. A file that has changed since it was indexed has none.
	Links []Link
	Stale bool
}

// Link is a name in a listing.
type Link struct {
	Start, End int
	// To is nil if the line uses several entities of this name.
	To *db.Entity
	// Declares says that this is the entity's own name.
	Declares bool
}

// ListingOf reads a file, and links the names on some of its lines.
func ListingOf(q *call.View, path string, first, last int) (l Listing, err error) {
	f := NewFinder(q)
	file := f.file(path)
	if !file.IsPresent() {
		return l, call.Problemf(call.ReasonUnknown, "the index has no file %s", path)
	}
	read, err := f.texts.Read(file)
	switch {
	case errors.Is(err, sync.ErrNotSearched) || err == nil && f.texts.IsLeftOut(path):
		return l, call.Problemf(call.ReasonExcluded, "%s is gone, binary, ignored, or named like a secret", path)
	case err != nil:
		return l, call.Problemf(call.ReasonRefused, "%s cannot be shown: %v", path, err)
	case !read.Quotable:
		return l, call.Problemf(
			call.ReasonExcluded,
			"%s is data or settings, which may hold secrets, so its text is not shown",
			path,
		)
	}
	l = Listing{Text: f.Quoter().Masked(path), Stale: read.Changed}
	l.Starts = f.lineStarts(path, l.Text)
	if read.Indexed {
		l.Marks = f.marksOf(file, read)
		l.link(q, file, max(first, 1), min(last, len(l.Starts)-1))
	}
	return l, nil
}

func (l *Listing) link(q *call.View, file db.File, first, last int) {
	isOutside := func(line int) bool { return line < first || line > last }
	for _, e := range q.EntitiesOfFile(file.ID) {
		if !e.Deleted && !isOutside(e.Line) && !call.IsWholeFile(&e) {
			l.addDeclaration(&e)
		}
	}
	namings := q.NamingsIn(file.ID)
	var ids []int64
	for i, n := range namings {
		namings[i].Lines = slices.DeleteFunc(n.Lines, isOutside)
		if len(namings[i].Lines) > 0 {
			ids = append(ids, n.Entity)
		}
	}
	q.Preload(ids)
	for _, n := range namings {
		for _, line := range n.Lines {
			l.addUses(q.EntityByID(n.Entity), n.Written, line)
		}
	}
	l.settle()
}

// placesOf returns where a line has a name: in code if it is there, and else in prose.
func (l *Listing) placesOf(name string, line int) (all []int) {
	start := l.Starts[line-1]
	for _, at := range (word.Name{Text: name}).In(l.Text[start:l.Starts[line]]) {
		all = append(all, start+at)
	}
	if slices.ContainsFunc(all, l.Marks.IsCode) {
		all = slices.DeleteFunc(all, func(at int) bool { return !l.Marks.IsCode(at) })
	}
	return all
}

func (l *Listing) addDeclaration(e *db.Entity) {
	places := l.placesOf(e.Name, e.Line)
	if places != nil {
		at := places[max(0, slices.IndexFunc(places, l.Marks.IsLocal))]
		l.Links = append(l.Links, Link{Start: at, End: at + len(e.Name), To: e, Declares: true})
	}
}

// addUses passes over the namesakes on the line that the file alone explains, such as a local.
func (l *Listing) addUses(e *db.Entity, written string, line int) {
	spellings := []string{e.Name, written[strings.LastIndexByte(written, '.')+1:]}
	if e.Type != kb.Symbol {
		spellings = []string{written, e.Name}
	}
	for _, name := range spellings {
		places := l.placesOf(name, line)
		if len(places) > 1 {
			places = slices.DeleteFunc(places, l.Marks.IsLocal)
		}
		for _, at := range places {
			l.Links = append(l.Links, Link{Start: at, End: at + len(name), To: e})
		}
		if len(places) > 0 {
			return
		}
	}
}

// settle leaves one link at each place. A declaration comes before a use, and a symbol before its package or module.
func (l *Listing) settle() {
	slices.SortStableFunc(l.Links, func(a, b Link) int {
		return cmp.Or(
			a.Start-b.Start,
			call.Before(a.Declares, b.Declares),
			call.Before(a.To.Type == kb.Symbol, b.To.Type == kb.Symbol),
		)
	})
	kept := l.Links[:0]
	for _, link := range l.Links {
		if len(kept) == 0 || kept[len(kept)-1].End <= link.Start {
			kept = append(kept, link)
			continue
		}
		last := &kept[len(kept)-1]
		if !last.Declares && last.To != nil && last.End == link.End && areRivals(last.To, link.To) {
			last.To = nil
		}
	}
	l.Links = kept
}

// areRivals leaves aside a class and its constructor, which one word names together.
func areRivals(a, b *db.Entity) bool {
	return a.ID != b.ID && a.Type == b.Type && a.ParentID != b.ID && b.ParentID != a.ID
}
