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
)

// Class says how a line stands to a declaration. A line is in the first class that any of its words is in.
type Class uint8

// The classes.
const (
	// Certain lines resolved to the declaration.
	Certain Class = iota
	// Possible lines have the name in code that may mean it.
	Possible
	// Text lines have the name in a string, a comment, or a file that is not parsed as a program.
	Text
	// Elsewhere lines have the name only where it is proven to mean something else.
	Elsewhere
)

var classNames = []string{"certain", "possible", "text", "elsewhere"}

func (c Class) String() string { return classNames[c] }

// Place is a line of a file.
type Place struct {
	File string
	Line int
}

func (p Place) compare(other Place) int {
	return cmp.Or(strings.Compare(p.File, other.File), p.Line-other.Line)
}

// Line is a line that has a name, or that uses a declaration under another.
type Line struct {
	Place
	Class Class
	Via   kb.Via
	// at is the offset in the file of the word that gave the class, or 0 if that is unknown.
	at int
	// user and target are the entity around the line and the one that it names, where a stored site says so.
	user, target int64
}

// scan holds every line that has some names, classed without regard to any declaration. So none is certain.
type scan struct {
	// lines are in the order of their places.
	lines  []Line
	counts [Elsewhere + 1]int
}

func (s *scan) find(p Place) *Line {
	i, ok := slices.BinarySearchFunc(s.lines, p, func(l Line, p Place) int { return l.compare(p) })
	if !ok {
		return nil
	}
	return &s.lines[i]
}

func (f *Finder) scanFor(names []name) *scan {
	s := &scan{}
	for _, n := range names {
		if f.texts.HasTree() {
			f.addLines(s, n)
		} else {
			f.unsearched["."] = sync.ErrNoTree
			f.addStored(s, f.q.PossibleUses(n.Text))
		}
	}
	slices.SortFunc(
		s.lines,
		func(a, b Line) int { return cmp.Or(a.compare(b.Place), cmp.Compare(a.Class, b.Class), a.at-b.at) },
	)
	s.lines = slices.CompactFunc(s.lines, func(a, b Line) bool { return a.Place == b.Place })
	for _, l := range s.lines {
		s.counts[l.Class]++
	}
	return s
}

func (f *Finder) addLines(s *scan, n name) {
	part := scan{}
	var parsed []int64
	unread := f.EachText(n.Name, func(file db.File, text *sync.Text) {
		before := len(part.lines)
		part.lines = f.appendLinesOf(part.lines, file, text, n)
		if text.Indexed && len(part.lines) > before {
			parsed = append(parsed, file.ID)
		}
	})
	// A word may be explained in one role and open in another, as the shorthand in {total} is.
	for _, u := range f.q.UnresolvedNamed(n.Text, parsed) {
		for _, number := range u.Lines {
			if l := part.find(Place{File: u.File, Line: number}); l != nil {
				l.Class, l.user = Possible, u.User
			}
		}
	}
	s.lines = append(s.lines, part.lines...)
	f.addStored(s, f.q.UnresolvedNamed(n.Text, unread))
}

// EachText visits the files in scope that may have a name. It returns those that cannot be read, which join the gaps.
func (f *Finder) EachText(name word.Name, visit func(db.File, *sync.Text)) (unread []int64) {
	for _, file := range f.texts.MayHold(name) {
		if f.q.Ctx.Err() != nil || !f.InScope(file.Path) {
			continue
		}
		f.files[file.Path] = file
		text, err := f.texts.Read(file)
		switch {
		case errors.Is(err, sync.ErrNotSearched):
		case err != nil:
			f.unsearched[file.Path] = err
			unread = append(unread, file.ID)
		default:
			visit(file, text)
		}
	}
	return unread
}

// addStored adds what the graph has of files that cannot be read.
func (f *Finder) addStored(s *scan, uses []db.Unresolved) {
	for _, u := range uses {
		for _, number := range u.Lines {
			if f.InScope(u.File) {
				s.lines = append(s.lines, Line{Place: Place{File: u.File, Line: number}, Class: Possible, user: u.User})
			}
		}
	}
}

func (f *Finder) appendLinesOf(lines []Line, file db.File, text *sync.Text, n name) []Line {
	offsets := n.In(text.Content)
	if len(offsets) == 0 {
		return lines
	}
	marks := f.marksOf(file, text)
	place := Place{File: file.Path, Line: 1}
	counted := 0
	for _, at := range offsets {
		place.Line += strings.Count(text.Content[counted:at], "\n")
		counted = at
		found := Line{Place: place, Class: n.classAt(marks, text.Content, at), at: at}
		last := len(lines) - 1
		if last < 0 || lines[last].Place != place {
			lines = append(lines, found)
		} else if found.Class < lines[last].Class {
			lines[last] = found
		}
	}
	return lines
}

// marksOf returns what is known of the words of a text. Of another version than the indexed one, nothing is proven.
func (f *Finder) marksOf(file db.File, text *sync.Text) word.Reading {
	switch {
	case text.Indexed:
		return f.q.Marks(file.ID).Read()
	case text.Changed:
		return word.Marks{Program: !file.Status.InGraph() || f.q.Marks(file.ID).Program}.Read()
	}
	return word.Reading{}
}

func (n name) classAt(marks word.Reading, text string, at int) Class {
	switch {
	case !n.unproven && marks.Explains(text, at):
		return Elsewhere
	case marks.IsCode(at):
		return Possible
	case n.keyword:
		return Elsewhere
	}
	return Text
}
