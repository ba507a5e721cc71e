package tools

import (
	"encoding/json"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// traits are the parts of an entity's meta that every parser spells alike.
type traits struct {
	Kind          string
	Exported      bool
	Skipped, Todo bool
	UsesUnknown   bool
	// Of a spec, a rule or a decision.
	Status, Hash, Revision string
	Needs                  []string
	// Of a query.
	Class string
	Named bool
	// Was is the former name of a table.
	Was string
	// Design says that a document has a marker of a design document.
	Design bool
}

func (q *query) traits(e *db.Entity) traits {
	t, ok := q.metas[e.Meta]
	if !ok {
		_ = json.Unmarshal([]byte(e.Meta), &t) // what is missing or spelled otherwise stays unset
		q.metas[e.Meta] = t
	}
	return t
}

// blindSpot warns when an entity is in a language whose uses are not worked out.
func (q *query) blindSpot(e *db.Entity) string {
	if e.Type == kb.Table || e.Type == kb.Query {
		return "Code counts only where it holds SQL in a string. What goes through an ORM, or loads a query from its file, is not listed."
	}
	if q.traits(q.ancestor(e, kb.Module)).UsesUnknown {
		return "Uses are not worked out in this language, so there may be users and tests that are not listed."
	}
	return ""
}

// isType reports whether an entity exists only for the type checker.
func (q *query) isType(e *db.Entity) bool {
	if isMember(e) {
		e = q.entity(e.ParentID)
	}
	kind := q.traits(e).Kind
	return kind == "interface" || kind == "type"
}

// reach follows a change to the code that runs it. Unlike impact it passes over what is erased at run time,
// and it follows the loading of modules. Loosely, it also takes the steps that may or may not happen.
type reach struct {
	*query
	loosely bool
}

func (r reach) expand(at *reached, step stepper) {
	switch e := r.entity(at.id); {
	case e.Deleted:
		for _, ghost := range r.Ghosts(at.id) {
			step(ghost.User, db.Relation{Src: ghost.User, Dst: at.id, Via: viaUnresolved, Line: ghost.Lines[0]}, r.modeOfUser(ghost.User))
		}
	case e.Type == kb.Module:
		r.fromModule(at, step)
	default:
		r.fromEntity(e, at.mode, step)
	}
}

// modeOfUser says what a use means for its user: for a module, the use is in code that runs when it loads.
func (q *query) modeOfUser(id int64) uint8 {
	if q.IsModule(id) {
		return loading
	}
	return changed
}

func (r reach) fromEntity(e *db.Entity, mode uint8, step stepper) {
	// A type that changed concerns those who name it; one that merely leads to a changed value does not.
	asType := mode == changed && r.isType(e)
	for _, use := range r.Incoming(e.ID) {
		switch {
		case !carriesChange(use), use.Via == kb.ViaReexport, use.Via == kb.ViaManifest:
		case use.Via == kb.ViaTag && r.IsModule(use.Src): // the tag is about all that the file declares
			for _, id := range r.Contents(*r.entity(use.Src)) {
				step(id, use, changed)
			}
		case use.Via == kb.ViaOverrides && mode == throughBase:
		case (isTypeUse(use) || use.TypeOnly) && !asType:
		case r.IsModule(use.Src) && asType:
			step(use.Src, use, changed)
		default:
			step(use.Src, use, r.modeOfUser(use.Src))
		}
	}
	owner, kind := r.entity(e.ParentID), r.traits(e).Kind
	if isMember(e) {
		for _, base := range r.Overridden(e.ID) {
			step(base.Dst, base, throughBase)
		}
		// Constructing runs the constructor. Any other member may be called by whoever holds the object,
		// through a type that the class never names, or from outside the workspace.
		if !r.isType(e) && mode == changed && (kind == "constructor" || r.loosely) {
			step(owner.ID, db.Relation{}, changed)
		}
		if r.loosely {
			for _, site := range r.PossibleUses(e.Name) {
				step(site.User, db.Relation{Src: site.User, Line: site.Lines[0]}, r.modeOfUser(site.User))
			}
		}
		return
	}
	if r.loosely && owner.Type == kb.Module && e.Type == kb.Symbol && !r.isType(e) {
		if r.traits(e).Exported {
			step(owner.ID, db.Relation{}, asNamespace)
		}
		if kind != "function" && kind != "class" && kind != "component" {
			step(owner.ID, db.Relation{}, loading) // its initialiser runs when the module loads
		}
	}
}

func (r reach) fromModule(at *reached, step stepper) {
	for _, use := range r.Incoming(at.id) {
		switch imports := use.Via == kb.ViaImport || use.Via == kb.ViaReexport; {
		case !carriesChange(use), use.Via == kb.ViaManifest, use.TypeOnly, isTypeUse(use):
		case !imports:
			// The module is used as a value, so any of its exports may be.
			step(use.Src, use, r.modeOfUser(use.Src))
		case at.mode == asNamespace && use.Via == kb.ViaReexport:
			step(use.Src, use, asNamespace)
		case at.mode == asNamespace && !use.Dynamic:
		case at.mode == loading || use.SideEffect || use.Dynamic:
			step(use.Src, use, loading)
		case use.Via == kb.ViaImport && (at.from == nil || r.loosely):
			step(use.Src, use, changed)
		}
	}
}
