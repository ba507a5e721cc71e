// Package review keeps notes on text, and the cycles in which they are answered.
package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

// notebook finds notes in one state of the index and the files.
type notebook struct {
	*call.View
	store   notefiles.Store
	texts   *notefiles.Texts
	sources map[string]*sync.Source
	byHash  map[string][]string
}

func within(scope, file string) bool {
	return scope == "" || file == scope || strings.HasPrefix(file, scope+"/")
}

func documentsUnder(q *call.View, scope string) (files []string) {
	for _, f := range q.MarkdownFiles() {
		if within(scope, f.Path) {
			files = append(files, f.Path)
		}
	}
	return files
}

func successorOf(q *call.View, file string) string {
	stored, _ := q.File(file)
	if e, ok := q.Outermost(stored); ok {
		now, _ := q.RenamedTo(e.ID)
		return now.File
	}
	return ""
}

func (b *notebook) withContent(hash string) []string {
	if b.byHash == nil {
		b.byHash = map[string][]string{}
		for _, f := range b.IndexedUnder("") {
			b.byHash[f.Hash] = append(b.byHash[f.Hash], f.Path)
		}
	}
	return b.byHash[hash]
}

// placed is a note, and where it is now.
type placed struct {
	*notefiles.Note
	notefiles.Match
	// key is the present one of the entity that it is on.
	key string
}

// file returns the one that the note is in, or else was in.
func (n placed) file() string { return cmp.Or(n.Place.File, n.Anchor.Path) }

func (b *notebook) place(n *notefiles.Note) placed {
	if n.Anchor.Kind != notefiles.OnEntity {
		return placed{Note: n, Match: b.texts.Find(&n.Anchor)}
	}
	match, key := b.findEntity(&n.Anchor)
	return placed{Note: n, Match: match, key: key}
}

// placeAll returns notes in the order of their places.
func (b *notebook) placeAll(notes []*notefiles.Note) (all []placed) {
	for _, n := range notes {
		all = append(all, b.place(n))
	}
	slices.SortFunc(all, byPlace)
	return all
}

func byPlace(x, y placed) int {
	return cmp.Or(
		strings.Compare(x.file(), y.file()),
		cmp.Or(x.Line, x.Anchor.Line)-cmp.Or(y.Line, y.Anchor.Line),
		strings.Compare(x.ID, y.ID),
	)
}

// placesOf returns the lines that an entity has in the present version of its file.
func (b *notebook) placesOf(e *db.Entity) (places []notefiles.Place) {
	if _, read := b.sources[e.File]; !read {
		b.sources[e.File], _ = b.ReadSource(e.File) // one that cannot be read has nothing
	}
	if source := b.sources[e.File]; source != nil && !e.Deleted {
		for _, s := range source.Spans(e.Key, b.Sources(e.ID)) {
			places = append(places, notefiles.Place{File: e.File, Line: s.FirstLine, EndLine: s.LastLine})
		}
	}
	return places
}

type noteView struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Body   string `json:"body"`
	Kind   string `json:"kind"`
	// On is the key, the heading or the words that the note is on.
	On string `json:"on"`
	notefiles.Match
	// WasIn is the file of a note that has no place.
	WasIn      string `json:"wasIn,omitempty"`
	Author     string `json:"author,omitempty"`
	ResolvedBy string `json:"resolvedBy,omitempty"`
	IsDeleted  bool   `json:"isDeleted,omitempty"`
}

// view clips the body to so many bytes.
func (n placed) view(bodyBytes int) noteView {
	v := noteView{
		ID:         n.ID,
		Status:     n.Status,
		Body:       n.Body,
		Kind:       n.Anchor.Kind,
		Match:      n.Match,
		Author:     n.Author,
		ResolvedBy: n.ResolvedBy,
		IsDeleted:  n.Deleted.IsDeleted,
		On:         cmp.Or(n.key, n.Anchor.EntityKey, n.Anchor.SectionTitle, text.Clip(n.Anchor.Quote, 120)),
	}
	if len(v.Body) > bodyBytes {
		v.Body = text.Clip(v.Body, bodyBytes)
	}
	if n.State != notefiles.OK {
		v.WasIn = n.Anchor.Path
	}
	return v
}

func newNotebook(q *call.View) *notebook {
	b := &notebook{View: q, store: notefiles.Store{Root: q.Files()}, sources: map[string]*sync.Source{}}
	b.texts = &notefiles.Texts{
		Read:        b.IndexedContent,
		Documents:   func() []string { return documentsUnder(q, "") },
		Successor:   func(file string) string { return successorOf(q, file) },
		WithContent: b.withContent,
	}
	return b
}
