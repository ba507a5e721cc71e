package specs

import (
	"cmp"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
)

// entered spreads entry points over what they stand for: the exports of a module, the members of a value,
// and the members of the types that those hand out.
type entered struct {
	tree   tree
	inside map[int64][]int64
	// shown holds for a module what it exports again, and for a symbol the types that it names.
	shown   map[int64][]int64
	reasons map[int64]string
	opened  map[int64]bool
}

func newEntered(t tree, inside map[int64][]int64) *entered {
	return &entered{
		tree:    t,
		inside:  inside,
		shown:   map[int64][]int64{},
		reasons: map[int64]string{},
		opened:  map[int64]bool{},
	}
}

func (e *entered) add(r db.Relation) {
	isType := r.Via == kb.ViaType || r.Via == kb.ViaExtends || r.Via == kb.ViaImplements || r.Via == kb.ViaNew
	if r.Via == kb.ViaReexport || isType && e.tree[r.Src].Type == kb.Symbol {
		e.shown[r.Src] = append(e.shown[r.Src], r.Dst)
	}
}

func (e *entered) enterAll(points []db.EntryPoint) {
	for _, p := range points {
		if p.Extent != kb.Members {
			e.reasons[p.Entity] = cmp.Or(e.reasons[p.Entity], p.Reason)
		}
	}
	for _, p := range points {
		if p.Extent != kb.Itself {
			e.open(p.Entity, p.Reason)
		}
	}
}

// open enters all that can be reached from outside through an entity.
func (e *entered) open(id int64, reason string) {
	for queue := []int64{id}; len(queue) > 0; queue = queue[1:] {
		o := e.tree[queue[0]]
		if e.opened[o.ID] {
			continue
		}
		e.opened[o.ID] = true
		next := len(queue)
		for _, child := range e.inside[o.ID] {
			// The members of what is not exported are not either, so they do not tell which are private.
			if e.tree[child].Traits.Has(kb.Exported) || o.Type == kb.Symbol && !o.Traits.Has(kb.Exported) {
				queue = append(queue, child)
			}
		}
		queue = append(queue, e.shown[o.ID]...)
		for _, reached := range queue[next:] {
			e.reasons[reached] = cmp.Or(e.reasons[reached], reason)
		}
	}
}
