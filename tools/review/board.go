package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
	"github.com/bunner-kb/bunner-kb/tools/review/internal/notefiles"
)

// OpenNotes is the part that notes have in the replies of other toolsets.
type OpenNotes struct {
	Notes      []noteView `json:"notes,omitempty"`
	TotalNotes int        `json:"totalNotes,omitempty"`
	// UnreadableNotes counts the files of notes that note_list reports.
	UnreadableNotes int `json:"unreadableNotes,omitempty"`
}

// Board holds the open notes of a workspace. It places only those that a reply may show.
type Board struct {
	*notebook
	pinned
	placed map[*notefiles.Note]placed
}

// pinned is what a workspace remembers of its open notes between calls. It never changes.
type pinned struct {
	stamp      string
	generation int64
	open       []pin
	unreadable int
}

// pin is a note, with the file and the entity where it was last found.
type pin struct {
	*notefiles.Note
	file, key string
	// hash is that of the file if the note was surely at home there. While that stays, so does the note.
	hash string
}

// where places the notes that may be meant, and returns those that are, in the order of their places.
func (b *Board) where(may func(pin) bool, holds func(placed) bool) (found []placed) {
	for _, p := range b.open {
		if may(p) && holds(b.placeOnce(p.Note)) {
			found = append(found, b.placeOnce(p.Note))
		}
	}
	slices.SortFunc(found, byPlace)
	return found
}

func (b *Board) placeOnce(n *notefiles.Note) placed {
	if _, ok := b.placed[n]; !ok {
		b.placed[n] = b.place(n)
	}
	return b.placed[n]
}

// On returns the notes on some entities or on their parts. One that has lost its place counts for its whole file.
func (b *Board) On(entities ...*db.Entity) []placed {
	isNear := func(p pin) bool {
		return slices.ContainsFunc(entities, func(e *db.Entity) bool {
			return e.File == p.file || e.File == p.Anchor.Path || e.Key == p.key || e.Key == p.Anchor.EntityKey
		})
	}
	return b.where(isNear, func(n placed) bool {
		return slices.ContainsFunc(entities, func(e *db.Entity) bool {
			switch {
			case cmp.Or(n.key, n.Anchor.EntityKey) == e.Key:
				return true
			case n.file() != e.File || e.File == "":
				return false
			case call.IsWholeFile(e):
				return true
			}
			return n.State == notefiles.OK && slices.ContainsFunc(b.placesOf(e), func(p notefiles.Place) bool {
				return p.Line <= n.Line && n.EndLine <= p.EndLine ||
					n.Anchor.Kind == notefiles.OnQuote && p.Line <= n.EndLine && n.Line <= p.EndLine ||
					n.Anchor.Kind == notefiles.OnSection && n.Line == p.Line
			})
		})
	})
}

// Saying returns the notes that have every word of a query.
func (b *Board) Saying(query string) []placed {
	words := text.Words(query)
	says := func(p pin) bool {
		body := strings.ToLower(p.Body)
		return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(body, word) })
	}
	return b.where(says, func(placed) bool { return true })
}

func (b *Board) Brief(budget int, notes []placed) OpenNotes {
	var views []noteView
	for _, n := range notes {
		v := n.view(300)
		v.Candidates = nil
		views = append(views, v)
	}
	return OpenNotes{Notes: call.Fitting(budget, views), TotalNotes: len(notes), UnreadableNotes: b.unreadable}
}

type pinnedKey struct{}

// OpenBoard finds the open notes. There are none where the database is read without its files.
func OpenBoard(q *call.View) *Board {
	b := &Board{notebook: newNotebook(q), placed: map[*notefiles.Note]placed{}}
	if q.Workspace.ReadOnly() {
		return b
	}
	kept, _ := q.Workspace.Kept.Load(pinnedKey{})
	b.pinned, _ = kept.(pinned)
	stamp, isSure := b.store.Stamp()
	if !isSure || kept == nil || stamp != b.stamp {
		b.load(stamp)
	}
	if b.generation != q.Generation() {
		b.repin()
	}
	if isSure && q.Err() == nil {
		q.Workspace.Kept.Store(pinnedKey{}, b.pinned)
	}
	return b
}

func (b *Board) load(stamp string) {
	all, problems := b.store.Notes(false)
	b.pinned = pinned{stamp: stamp, unreadable: len(problems)}
	for _, n := range all {
		if n.Status == notefiles.Open {
			b.open = append(b.open, pin{Note: n})
		}
	}
}

// repin looks for the notes that may have moved since the graph was last seen.
func (b *Board) repin() {
	b.generation, b.open = b.Generation(), slices.Clone(b.open)
	for i, p := range b.open {
		home, _ := b.File(p.Anchor.Path)
		if p.hash != "" && p.hash == home.Hash && home.IsPresent() {
			continue
		}
		now := b.placeOnce(p.Note)
		b.open[i] = pin{Note: p.Note, file: now.file(), key: now.key}
		if now.State == notefiles.OK && now.file() == home.Path {
			b.open[i].hash = home.Hash
		}
	}
}
