package references

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// addFamily adds the members that a call may reach in place of the subject, and that a rename must take along.
func (x *Found) addFamily(entities []db.Entity) {
	q := x.finder.q
	members := call.Ids(slices.DeleteFunc(slices.Clone(entities), func(e db.Entity) bool { return !e.IsMember() }), false)
	if members == nil {
		return
	}
	bases := q.Overridden(members)
	overrides := q.Overriding(members)
	x.addDeclarations(bases, Certain, ViaOverridden)
	x.addDeclarations(overrides, Certain, kb.ViaOverrides)
	x.addUses(bases, viaBase)
	x.addUses(overrides, viaOverride)
	x.addDeclarations(q.Overriding(bases), Possible, viaSibling)
}

func (x *Found) addUses(members []int64, via kb.Via) {
	for _, site := range x.finder.q.Reader.Sites(members) {
		if site.Via != kb.ViaOverrides && site.Via != kb.ViaMention {
			x.addSite(site, Possible, via)
		}
	}
}

func isConstructor(e *db.Entity) bool { return e.Traits.Has(kb.Constructs) && e.IsMember() }

// addConstructions adds the lines that run a constructor by naming its class, or a class that inherits it.
// A class that is passed on as a value may be constructed elsewhere, so such a line is possible.
func (x *Found) addConstructions(entities []db.Entity) {
	q := x.finder.q
	var classes []int64
	for _, e := range entities {
		if isConstructor(&e) && !e.Deleted {
			classes = append(classes, e.ParentID)
		}
	}
	met := map[int64]bool{}
	for inherited := false; classes != nil; inherited = true {
		sites := q.Reader.Sites(classes)
		classes = nil
		for _, site := range sites {
			switch {
			case site.Via == kb.ViaNew && !inherited:
				x.addSite(site, Certain, site.Via)
			case site.Via == kb.ViaNew:
				x.addSite(site, Possible, viaSubclass)
			case site.Via == kb.ViaUse || site.Via == kb.ViaCall || site.Via == kb.ViaExtends:
				x.addSite(site, Possible, site.Via)
			}
			if site.Via == kb.ViaExtends && !met[site.User] {
				met[site.User] = true
				if !slices.ContainsFunc(q.Children(site.User), func(e db.Entity) bool { return isConstructor(&e) }) {
					classes = append(classes, site.User)
				}
			}
		}
	}
}
