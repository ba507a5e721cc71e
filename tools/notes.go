package tools

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/review"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/sync"
)

// notebook finds notes in one state of the index and the files.
type notebook struct {
	*query
	store   review.Store
	texts   *review.Texts
	sources map[string]*sync.Source
	byHash  map[string][]string
}

func (q *query) notebook() *notebook {
	b := &notebook{query: q, store: review.Store{Root: q.files()}, sources: map[string]*sync.Source{}}
	b.texts = &review.Texts{Read: b.indexedContent, Documents: func() []string { return b.documentsUnder("") }, Successor: b.successor, WithContent: b.withContent}
	return b
}

// indexedContent is nil for a file that the index leaves out, so that a note cannot be made to show one.
func (q *query) indexedContent(file string) []byte {
	if stored, _ := q.File(file); !stored.Status.InGraph() {
		return nil
	}
	data, _ := q.files().Read(file) // nothing is found in what cannot be read
	return data
}

func within(scope, file string) bool {
	return scope == "" || file == scope || strings.HasPrefix(file, scope+"/")
}

func (q *query) documentsUnder(scope string) (files []string) {
	for _, f := range q.markdownFiles() {
		if within(scope, f.Path) {
			files = append(files, f.Path)
		}
	}
	return files
}

func (q *query) successor(file string) string {
	stored, _ := q.File(file)
	if e, ok := q.outermost(stored); ok {
		now, _ := q.RenamedTo(e.ID)
		return now.File
	}
	return ""
}

func (b *notebook) withContent(hash string) []string {
	if b.byHash == nil {
		b.byHash = map[string][]string{}
		for _, f := range b.indexedUnder("") {
			b.byHash[f.Hash] = append(b.byHash[f.Hash], f.Path)
		}
	}
	return b.byHash[hash]
}

// placed is a note, and where it is now.
type placed struct {
	*review.Note
	review.Match
	// key is the present one of the entity that it is on.
	key string
}

// file returns the one that the note is in, or else was in.
func (n placed) file() string { return cmp.Or(n.Place.File, n.Anchor.Path) }

func (b *notebook) place(n *review.Note) placed {
	if n.Anchor.Kind != review.OnEntity {
		return placed{Note: n, Match: b.texts.Find(&n.Anchor)}
	}
	match, key := b.findEntity(&n.Anchor)
	return placed{n, match, key}
}

// placeAll returns notes in the order of their places.
func (b *notebook) placeAll(notes []*review.Note) (all []placed) {
	for _, n := range notes {
		all = append(all, b.place(n))
	}
	slices.SortFunc(all, func(x, y placed) int {
		return cmp.Or(strings.Compare(x.file(), y.file()), cmp.Or(x.Line, x.Anchor.Line)-cmp.Or(y.Line, y.Anchor.Line), strings.Compare(x.ID, y.ID))
	})
	return all
}

// placesOf returns the lines that an entity has in the present version of its file.
func (b *notebook) placesOf(e *db.Entity) (places []review.Place) {
	if _, read := b.sources[e.File]; !read {
		b.sources[e.File], _ = b.ReadSource(e.File) // one that cannot be read has nothing
	}
	if source := b.sources[e.File]; source != nil && !e.Deleted {
		for _, s := range source.Spans(e.Key, b.Sources(e.ID)) {
			places = append(places, review.Place{File: e.File, Line: s.FirstLine, EndLine: s.LastLine})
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
	review.Match
	// WasIn is the file of a note that has no place.
	WasIn      string `json:"wasIn,omitempty"`
	Author     string `json:"author,omitempty"`
	ResolvedBy string `json:"resolvedBy,omitempty"`
	IsDeleted  bool   `json:"isDeleted,omitempty"`
}

// view clips the body to so many bytes.
func (n placed) view(bodyBytes int) noteView {
	v := noteView{
		ID: n.ID, Status: n.Status, Body: n.Body, Kind: n.Anchor.Kind, Match: n.Match, Author: n.Author, ResolvedBy: n.ResolvedBy, IsDeleted: n.Deleted.IsDeleted,
		On: cmp.Or(n.key, n.Anchor.EntityKey, n.Anchor.SectionTitle, text.Clip(n.Anchor.Quote, 120)),
	}
	if len(v.Body) > bodyBytes {
		v.Body = text.Clip(v.Body, bodyBytes)
	}
	if n.State != review.OK {
		v.WasIn = n.Anchor.Path
	}
	return v
}

// openNotes is the part that notes have in the replies of other toolsets.
type openNotes struct {
	Notes      []noteView `json:"notes,omitempty"`
	TotalNotes int        `json:"totalNotes,omitempty"`
	// UnreadableNotes counts the files of notes that note_list reports.
	UnreadableNotes int `json:"unreadableNotes,omitempty"`
}

// board holds the open notes of a workspace.
type board struct {
	*notebook
	open       []placed
	unreadable int
}

// board is empty where the database is read without its files.
func (q *query) board() *board {
	if q.notes == nil {
		if q.notes = (&board{notebook: q.notebook()}); !q.engine.ReadOnly() {
			notes, problems := q.notes.store.Notes(false)
			q.notes.open, q.notes.unreadable = q.notes.placeAll(slices.DeleteFunc(notes, func(n *review.Note) bool { return n.Status != review.Open })), len(problems)
		}
	}
	return q.notes
}

func (b *board) where(holds func(placed) bool) (found []placed) {
	for _, n := range b.open {
		if holds(n) {
			found = append(found, n)
		}
	}
	return found
}

// on returns the notes on some entities or on their parts. One that has lost its place counts for its whole file.
func (b *board) on(entities ...*db.Entity) []placed {
	return b.where(func(n placed) bool {
		return slices.ContainsFunc(entities, func(e *db.Entity) bool {
			switch {
			case cmp.Or(n.key, n.Anchor.EntityKey) == e.Key:
				return true
			case n.file() != e.File || e.File == "":
				return false
			case isWholeFile(e):
				return true
			}
			return n.State == review.OK && slices.ContainsFunc(b.placesOf(e), func(p review.Place) bool {
				return p.Line <= n.Line && n.EndLine <= p.EndLine || n.Anchor.Kind == review.OnQuote && p.Line <= n.EndLine && n.Line <= p.EndLine ||
					n.Anchor.Kind == review.OnSection && n.Line == p.Line
			})
		})
	})
}

// saying returns the notes that have every word of a query.
func (b *board) saying(query string) []placed {
	words := text.Words(query)
	return b.where(func(n placed) bool {
		body := strings.ToLower(n.Body)
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(body, word) })
	})
}

func (b *board) brief(budget int, notes []placed) openNotes {
	var views []noteView
	for _, n := range notes {
		v := n.view(300)
		v.Candidates = nil
		views = append(views, v)
	}
	return openNotes{fitting(budget, views), len(notes), b.unreadable}
}
