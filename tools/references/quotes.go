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

// Quoter turns lines into sites. They come file by file, so it keeps the last file.
type Quoter struct {
	finder *Finder
	path   string
	// masked is empty if the file cannot be read.
	masked                     string
	quotable, changed, leftOut bool
}

// Quoter returns one for the files of the finder.
func (f *Finder) Quoter() *Quoter { return &Quoter{finder: f} }

// Masked returns the text of a file with stars for its credentials. It may be searched, but only a site may show it.
func (r *Quoter) Masked(path string) string {
	r.open(path)
	return r.masked
}

// SiteAt returns the site of a line, which is quoted around an offset in its file.
func (r *Quoter) SiteAt(place Place, at int) (Site, bool) {
	return r.SiteOf(Line{Place: place, at: at})
}

// QuoteAt returns only the text of that site, which spares finding the entity around it.
func (r *Quoter) QuoteAt(place Place, at int) string {
	r.open(place.File)
	quote, _ := r.quote(Line{Place: place, at: at})
	return quote
}

// SiteOf reports false for a file that has been ignored since the last run.
func (r *Quoter) SiteOf(l Line) (Site, bool) {
	r.open(l.File)
	quote, wholeBytes := r.quote(l)
	return Site{
		File: l.File, Line: l.Line, Text: quote, wholeBytes: wholeBytes, In: r.finder.q.EntityByID(r.finder.around(l)).Key,
		Via: l.Via, Certainty: l.Class.String(), Stale: r.changed,
	}, !r.leftOut
}

// Code returns the text of a file with spaces for its comments and underscores for its strings, or nothing if that is not known.
func (f *Finder) Code(path string) string {
	file := f.file(path)
	read, err := f.texts.Read(file)
	if err != nil || !read.Indexed {
		return ""
	}
	marks := f.marksOf(file, read)
	code := []byte(read.Content)
	var blank byte
	for at, c := range code {
		switch {
		case marks.IsCode(at):
			blank = 0
		case blank == 0 && (c == '#' || strings.HasPrefix(read.Content[at:], "//") || strings.HasPrefix(read.Content[at:], "/*")):
			blank = ' '
		case blank == 0:
			blank = '_'
		}
		if blank != 0 && c != '\n' {
			code[at] = blank
		}
	}
	return string(code)
}

// Around returns the id of the innermost entity that holds a line, or 0.
func (f *Finder) Around(place Place) int64 { return f.around(Line{Place: place}) }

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

func (r *Quoter) open(path string) {
	if path == r.path {
		return
	}
	f := r.finder
	*r = Quoter{finder: f, path: path}
	file := f.file(path)
	read, err := f.texts.Read(file)
	if err != nil {
		return
	}
	r.changed = read.Changed
	r.leftOut = f.texts.IsLeftOut(path)
	r.quotable = read.Quotable
	values := secret.Find(read.Content)
	if len(values) > 0 && read.Indexed {
		marks := f.marksOf(file, read)
		values = slices.DeleteFunc(values, func(v secret.Value) bool { return v.MayBeCode && marks.IsCode(v.Start) })
	}
	r.masked = secret.Mask(read.Content, values)
}

func (r *Quoter) quote(l Line) (quote string, wholeBytes int) {
	if !r.quotable {
		return "", 0
	}
	starts := r.finder.lineStarts(l.File, r.masked)
	if l.Line < 1 || l.Line >= len(starts) {
		return "", 0
	}
	line := r.masked[starts[l.Line-1]:starts[l.Line]]
	trimmed := strings.TrimLeft(line, " \t")
	return clipAround(strings.TrimRight(trimmed, " \t\n"), l.at-(starts[l.Line]-len(trimmed))), len(line)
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
