package changes

import (
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/tools/references"
)

// orphaned returns the lines that linking passes over, such as the key of an object or a name that could be a global:
// those that have the name of a declaration, unexplained, in code that used it and no longer does.
func (e *edit) orphaned() (all []Broken) {
	for _, id := range slices.Sorted(maps.Keys(e.past.Users)) {
		lost := e.EntityByID(id)
		if lost.Type != kb.Symbol || (lost.IsMember() && (!lost.Deleted || e.EntityByID(lost.ParentID).Deleted)) {
			continue
		}
		// Code that was edited may simply have stopped using what is still there.
		users := slices.DeleteFunc(slices.Clone(e.past.Users[id]), func(user int64) bool {
			return e.EntityByID(user).Deleted || (!lost.Deleted && e.actions[user] != "")
		})
		if len(users) > 0 {
			all = append(all, e.orphansOf(lost, users)...)
		}
	}
	return all
}

func (e *edit) orphansOf(lost *db.Entity, users []int64) (all []Broken) {
	reason := lost.Name + " is no longer imported"
	if lost.Deleted {
		reason = e.gone(lost)
	}
	reported := e.reportedLines(users, lost.Name)
	mayInherit := lost.IsMember() && e.hasOutsideBase(e.EntityByID(lost.ParentID), map[int64]bool{})
	for _, line := range e.finder.Find(references.SubjectOf(e.View, lost)).Lines(references.Possible) {
		user := e.finder.Around(line.Place)
		if reported[line.Place] || !slices.Contains(users, user) || e.isUnchecked(line.File, lost) {
			continue
		}
		b := Broken{Site: Site{File: line.File, Line: line.Line}, Name: lost.Name, Reason: reason}
		switch isEdited := e.actions[user] != ""; {
		case !lost.IsMember() && !e.standsAlone(line.Place, lost.Name):
			continue
		case lost.IsMember() && isEdited && !e.isAmongSiblings(line.Place, user, lost):
			continue
		case lost.IsMember():
			b.Possible = isEdited || mayInherit || !e.Workspace.Conventions().ChecksCalls(line.File)
		}
		all = append(all, b)
	}
	return all
}

// standsAlone reports whether a line has a name that is neither a member after a dot nor a key before a colon.
func (e *edit) standsAlone(place references.Place, name string) bool {
	code := e.codeOf(place.File)
	if place.Line > len(code) {
		return false
	}
	line := code[place.Line-1]
	return slices.ContainsFunc(word.Name{Text: name}.In(line), func(at int) bool {
		before, after := strings.TrimSpace(line[:at]), line[at+len(name):]
		isMember := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "...")
		isKey := strings.HasPrefix(after, ":") && (before == "" || strings.ContainsAny(before[len(before)-1:], "{,"))
		return !isMember && !isKey
	})
}

// isAmongSiblings reports whether another member of the same owner is used near a line, as in one object.
func (e *edit) isAmongSiblings(place references.Place, user int64, lost *db.Entity) bool {
	const near = 3
	return slices.ContainsFunc(e.Outgoing(user), func(r db.Relation) bool {
		return e.EntityByID(r.Dst).ParentID == lost.ParentID &&
			slices.ContainsFunc(e.Lines(r.ID), func(line int) bool { return max(line-place.Line, place.Line-line) <= near })
	})
}

func (e *edit) reportedLines(users []int64, name string) map[references.Place]bool {
	reported := map[references.Place]bool{}
	for _, u := range e.UnresolvedOf(users) {
		if slices.Contains(word.Words(u.Name), name) || u.Name == name {
			for _, line := range u.Lines {
				reported[references.Place{File: u.File, Line: line}] = true
			}
		}
	}
	return reported
}
