package references

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/secret"
	"github.com/bunner-kb/bunner-kb/internal/text"
)

const (
	// longestQuote is how many bytes of a line are shown, of which up to quoteLead come before the name.
	longestQuote, quoteLead = 160, 60
	// These bound the name of the entity around a line, so that a row costs little more than one of grep.
	longestName, longestTitle = 30, 16
)

// quoter turns lines into sites. They come file by file, so it keeps the last file.
type quoter struct {
	*Finder
	path string
	// masked is empty if the file may not be quoted.
	masked           string
	changed, leftOut bool
}

// siteOf reports false for a file that has been ignored since the last run.
func (r *quoter) siteOf(l Line) (Site, bool) {
	if l.File != r.path {
		r.open(l.File)
	}
	return Site{
		File: l.File, Line: l.Line, Text: r.quote(l), In: r.q.EntityByID(r.around(l)).Key,
		Via: l.Via, Certainty: l.Class.String(), Stale: r.changed,
	}, !r.leftOut
}

// around returns the id of the innermost entity that holds a line, or 0.
func (f *Finder) around(l Line) int64 {
	if l.user != 0 {
		return l.user
	}
	if f.outlined.path != l.File {
		f.outlined.path, f.outlined.entities = l.File, nil
		file := f.file(l.File)
		if read, err := f.texts.Read(file); err == nil && read.Indexed {
			f.outlined.entities = f.q.EntitiesByLine(file.ID)
		}
	}
	if l.Line >= len(f.outlined.entities) {
		return 0
	}
	return f.outlined.entities[l.Line]
}

func (r *quoter) open(path string) {
	*r = quoter{Finder: r.Finder, path: path}
	file := r.file(path)
	read, err := r.texts.Read(file)
	if err != nil {
		return
	}
	r.changed = read.Changed
	r.leftOut = r.texts.IsLeftOut(path)
	if !read.Quotable {
		return
	}
	values := secret.Find(read.Content)
	if len(values) > 0 && read.Indexed {
		marks := r.marksOf(file, read)
		values = slices.DeleteFunc(values, func(v secret.Value) bool { return v.MayBeCode && marks.IsCode(v.Start) })
	}
	r.masked = secret.Mask(read.Content, values)
}

func (r *quoter) quote(l Line) string {
	if r.masked == "" {
		return ""
	}
	starts := r.lineStarts(l.File, r.masked)
	if l.Line < 1 || l.Line >= len(starts) {
		return ""
	}
	line := r.masked[starts[l.Line-1]:starts[l.Line]]
	trimmed := strings.TrimLeft(line, " \t")
	return clipAround(strings.TrimRight(trimmed, " \t\n"), l.at-(starts[l.Line]-len(trimmed)))
}

// clipAround shortens a long line to the part around an offset, and marks the cuts.
func clipAround(line string, at int) string {
	start := min(at-quoteLead, len(line)-longestQuote)
	if start <= 0 {
		return text.Clip(line, longestQuote)
	}
	for start < len(line) && !utf8.RuneStart(line[start]) {
		start++
	}
	return "…" + text.Clip(line[start:], longestQuote)
}

func shortName(key string) string {
	name := render.Name(key)
	if strings.HasPrefix(key, "test:") {
		return text.Clip(strings.TrimPrefix(path.Base(name), "test-"), longestTitle)
	}
	return text.Clip(name, longestName)
}
