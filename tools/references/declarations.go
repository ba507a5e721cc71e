package references

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// addDeclarations adds the line of the name in each declaration of some entities.
func (x *Found) addDeclarations(entities []int64, class Class, via kb.Via) {
	q := x.finder.q
	q.Preload(entities)
	for _, id := range entities {
		e := q.EntityByID(id)
		if call.IsWholeFile(e) {
			continue
		}
		for _, source := range q.Sources(id) {
			if x.isCurrent(source.Path) {
				x.add(Line{Place: x.placeOfName(e, source), Class: class, Via: via, user: id, target: id})
			}
		}
	}
}

// placeOfName looks for the name in one declaration, since the graph has its line only for the first.
func (x *Found) placeOfName(e *db.Entity, source db.Source) Place {
	place := Place{File: source.Path, Line: source.FirstLine}
	if source.Path == e.File && source.FirstLine <= e.Line && e.Line <= source.LastLine {
		place.Line = e.Line
		if x.scan.find(place) != nil || e.Type != kb.Symbol {
			return place
		}
	}
	file := x.finder.file(source.Path)
	text, err := x.finder.texts.Read(file)
	if err != nil {
		return place
	}
	starts := x.finder.lineStarts(source.Path, text.Content)
	start := starts[min(source.FirstLine, len(starts))-1]
	declaration := text.Content[start:starts[min(source.LastLine, len(starts)-1)]]
	marks := x.finder.marksOf(file, text)
	offsets := slices.DeleteFunc(nameOf(e).In(declaration), func(at int) bool { return !marks.IsCode(start + at) })
	if len(offsets) == 0 {
		return place
	}
	first := slices.IndexFunc(offsets, func(at int) bool { return !endsInDecorator(declaration[:at]) })
	place.Line = source.FirstLine + strings.Count(declaration[:offsets[max(first, 0)]], "\n")
	return place
}

// endsInDecorator reports whether the beginning of a declaration stops at the name of a decorator or in its arguments.
func endsInDecorator(before string) bool {
	isOpen := strings.Count(before, "(") > strings.Count(before, ")")
	return strings.HasPrefix(strings.TrimSpace(before), "@") && (isOpen || strings.HasSuffix(before, "@"))
}

// lineStarts returns the offset of each line of a file's text, and then its length.
func (f *Finder) lineStarts(path, content string) []int {
	if f.lined.path == path && f.lined.starts[len(f.lined.starts)-1] == len(content) {
		return f.lined.starts
	}
	starts := []int{0}
	for line := range strings.Lines(content) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	f.lined.path, f.lined.starts = path, starts
	return starts
}
