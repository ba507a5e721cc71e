package call

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
)

// Entry returns its row, with its summary.
func (r EntityRef) Entry() render.Entry {
	entry := render.Entry{File: r.File, Line: r.Line, Key: r.Key, Cells: []string{r.Summary}, Stale: r.Stale}
	if r.IsDeleted {
		entry.Cells = append(entry.Cells, "(deleted)")
	}
	return entry
}

// NoteState says what there is to know of the entity that a reply is about.
func (r EntityRef) NoteState(p *render.Printer) {
	if r.RenamedFrom != "" {
		p.Note("%s is now %s.", r.RenamedFrom, r.Key)
	}
	if r.IsDeleted {
		p.Note("%s has been deleted.", r.Key)
	}
	if r.Stale {
		p.Note("%s is stale: it changed after it was indexed.", p.Path(r.File))
	}
}

// IsType reports whether an entity exists only for the type checker.
func (q *View) IsType(e *db.Entity) bool {
	if e.IsMember() {
		e = q.EntityByID(e.ParentID)
	}
	return e.Traits.Has(kb.Erased)
}

// EntityRef is how an entity appears in a reply.
type EntityRef struct {
	Key       string        `json:"key"`
	Type      kb.EntityType `json:"type"`
	Summary   string        `json:"summary"`
	File      string        `json:"file,omitempty"`
	Line      int           `json:"line,omitempty"`
	Stale     bool          `json:"stale,omitempty"`
	IsDeleted bool          `json:"isDeleted,omitempty"`
	// RenamedFrom is the old key by which the caller asked for it.
	RenamedFrom string `json:"renamedFrom,omitempty"`
}

func (q *View) Ref(e *db.Entity) EntityRef {
	return EntityRef{
		Key:       e.Key,
		Type:      e.Type,
		Summary:   e.Summary,
		File:      e.File,
		Line:      e.Line,
		Stale:     !e.Deleted && q.IsStale(e.File),
		IsDeleted: e.Deleted,
	}
}

// Ancestor returns the entity of a type that is or contains e, or an empty one.
func (q *View) Ancestor(e *db.Entity, kind kb.EntityType) *db.Entity {
	for e.ID != 0 && e.Type != kind {
		e = q.EntityByID(e.ParentID)
	}
	return e
}

// SignatureAndDoc returns how an entity is declared, and what its comment says. Either may be empty.
func (q *View) SignatureAndDoc(e *db.Entity) (signature, doc string) {
	for _, f := range q.OwnFacts(e.ID) {
		switch f.Type {
		case kb.Signature:
			signature = cmp.Or(signature, f.Text)
		case kb.Summary:
			doc = cmp.Or(doc, f.Text)
		}
	}
	return signature, doc
}

// Ids returns the ids of the live entities, or of the tombstones.
func Ids(entities []db.Entity, deleted bool) (all []int64) {
	for _, e := range entities {
		if e.Deleted == deleted {
			all = append(all, e.ID)
		}
	}
	return all
}

func IsWholeFile(e *db.Entity) bool { return e.Type == kb.Module || e.Type == kb.Document }
