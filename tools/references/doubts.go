package references

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Doubts is the part of another tool's reply that counts the lines for which no relation stands.
type Doubts struct {
	// Possible counts the possible lines of the entity, and the uses of its members' names on receivers of unknown type.
	Possible  int `json:"possible,omitempty"`
	TextLines int `json:"text,omitempty"`
	Gaps
	SeeAlso string `json:"seeAlso,omitempty"`

	found     *Found
	ofMembers []db.Unresolved
}

// Pointer is what a reply says where it has counted possible or text lines.
const Pointer = "references lists the possible and text lines"

// IsSought reports whether lines can name an entity. The title of a test and a heading are only words.
func IsSought(e *db.Entity) bool { return e.Type != kb.Test && e.Type != kb.Section }

// DoubtsOf returns them for some entities together. inside has the ids of those, and of all that they contain.
func DoubtsOf(q *call.View, targets []*db.Entity, inside []int64) Doubts {
	var sought []db.Entity
	for _, e := range targets {
		if IsSought(e) {
			sought = append(sought, *e)
		}
	}
	subject := subjectOfAll(q, sought)
	d := Doubts{found: NewFinder(q).Find(subject)}
	counts := d.found.Counts()
	d.Possible, d.TextLines = counts.Possible, counts.Text
	d.Gaps = d.found.finder.Gaps()
	if d.Possible+d.TextLines > 0 {
		d.SeeAlso = Pointer
	}
	d.addMembers(q, slices.DeleteFunc(q.MemberNames(inside), subject.hasName))
	if d.ofMembers != nil {
		d.SeeAlso = Pointer + ", of it and of each member"
	}
	return d
}

// addMembers takes the stored possible uses alone, because reading the files for every member would be slow.
func (d *Doubts) addMembers(q *call.View, names []string) {
	counted := map[Place]bool{}
	for _, name := range names {
		for _, u := range q.PossibleUses(name) {
			u.Lines = slices.DeleteFunc(u.Lines, func(number int) bool {
				place := Place{File: u.File, Line: number}
				class, _ := d.found.ClassOf(place)
				isRepeat := counted[place] || class == Possible
				counted[place] = true
				return isRepeat
			})
			if len(u.Lines) > 0 {
				d.Possible += len(u.Lines)
				d.ofMembers = append(d.ofMembers, u)
			}
		}
	}
}

// PossibleUses returns the lines that Possible counts, joined by the entity around them, in the order of their places.
func (d Doubts) PossibleUses() []db.Unresolved {
	if d.found == nil {
		return nil
	}
	var uses []db.Unresolved
	for _, l := range d.found.Lines(Possible) {
		user := d.found.finder.around(l)
		if last := len(uses) - 1; last >= 0 && uses[last].File == l.File && uses[last].User == user {
			uses[last].Lines = append(uses[last].Lines, l.Line)
		} else {
			uses = append(
				uses,
				db.Unresolved{User: user, File: l.File, Name: d.found.name, Lines: []int{l.Line}, Possible: true},
			)
		}
	}
	uses = append(uses, d.ofMembers...)
	slices.SortStableFunc(
		uses,
		func(a, b db.Unresolved) int { return cmp.Or(strings.Compare(a.File, b.File), a.Lines[0]-b.Lines[0]) },
	)
	return uses
}

// IsNamed reports whether any line but a declaration names the entity or may do so, or some file could not tell.
func (d Doubts) IsNamed() bool {
	if d.found == nil {
		return false
	}
	isUse := func(l Line) bool { return l.Via != ViaDeclaration }
	return d.Possible+d.TextLines > 0 || d.TotalUnsearched > 0 || slices.ContainsFunc(d.found.Lines(Certain), isUse)
}

// NoteDoubts says how many lines are left out, if any.
func (d Doubts) NoteDoubts(p *render.Printer) {
	switch lines := CountLines(d.Possible, d.TextLines); {
	case d.ofMembers != nil:
		p.Note("Also %s, of it or its members; references lists those of each.", lines)
	case lines != "":
		p.Note("Also %s; references lists them.", lines)
	}
	d.NoteGaps(p)
}

// CountLines puts into words those of the two numbers that are not 0.
func CountLines(possible, text int) string {
	var parts []string
	if possible > 0 {
		parts = append(parts, render.Count(possible, "possible use"))
	}
	if text > 0 {
		parts = append(parts, render.Count(text, "line")+" of text")
	}
	return strings.Join(parts, " and ")
}
