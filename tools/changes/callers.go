package changes

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/render"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/internal/word"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// Caller is a line that uses or overrides something whose signature has changed, and was not touched itself.
type Caller struct {
	Site
	Of string `json:"of"`
}

// resigned is a function whose signature has changed.
type resigned struct {
	*db.Entity
	signature string
	// Both are empty where the language has no parser of signatures.
	was, now []kb.Callable
}

func (e *edit) resignedOf(entity *db.Entity) (r resigned, ok bool) {
	was, now := e.shapes(entity)
	if entity.Type != kb.Symbol || e.actions[entity.ID] != modified || was.Signature == now.Signature {
		return r, false
	}
	r = resigned{Entity: entity, signature: text.Clip(text.Flatten(now.Signature), 120)}
	if parser := e.SignatureParser(entity.File); parser != nil {
		r.was, r.now = parser.ParseSignature(was.Signature), parser.ParseSignature(now.Signature)
	}
	if len(r.was)+len(r.now) == 0 { // a value is part of its signature, and a type's members may be
		return r, !entity.Traits.Has(kb.HoldsData) && !e.holders[entity.ID] || entity.IsMember() && e.IsType(entity)
	}
	return r, true
}

// callers returns the calls whose arguments no longer fit, and the other users that nobody has looked at.
func (e *edit) callers() (misfits []Broken, untouched []Caller) {
	untouched = []Caller{}
	for _, entity := range e.entities {
		callee, ok := e.resignedOf(entity)
		if !ok {
			continue
		}
		for _, site := range e.usesOf(entity) {
			arguments, lines, counted := e.argumentsAt(e.codeOf(site.File), site, entity)
			switch {
			case counted && e.misfits(callee, site.File, arguments):
				misfits = append(misfits, Broken{
					Site: Site{File: site.File, Line: site.Line}, Name: render.Name(entity.Key),
					Reason: "the arguments no longer fit " + callee.signature,
				})
			case !e.isTouched(site, lines):
				untouched = append(untouched, Caller{Site: Site{File: site.File, Line: site.Line}, Of: entity.Key})
			}
		}
	}
	untouched = slices.Compact(untouched)
	for i, c := range untouched {
		untouched[i].Site = e.siteAt(c.File, c.Line)
	}
	return misfits, untouched
}

// usesOf leaves out the clauses of imports, which no signature can break. The product's uses come first.
func (e *edit) usesOf(entity *db.Entity) []db.Site {
	sites := slices.DeleteFunc(e.Reader.Sites([]int64{entity.ID}), func(s db.Site) bool {
		return s.Via == kb.ViaImport || s.Via == kb.ViaReexport || s.Via == kb.ViaMention || s.Via == kb.ViaRequest
	})
	slices.SortStableFunc(sites, func(a, b db.Site) int {
		return call.Before(e.EntityByID(a.User).Hints.IsProduct(), e.EntityByID(b.User).Hints.IsProduct())
	})
	return sites
}

// argumentsAt counts those of the only call of an entity on a line, and tells over how many further lines they run.
func (e *edit) argumentsAt(code []string, site db.Site, callee *db.Entity) (_ kb.Arguments, lines int, ok bool) {
	const longestCall = 300
	if site.Line > len(code) || (site.Via != kb.ViaCall && site.Via != kb.ViaNew) {
		return kb.Arguments{}, 0, false
	}
	name := callee.Name
	if callee.Traits.Has(kb.Constructs) && len(word.Name{Text: name}.In(code[site.Line-1])) == 0 {
		name = e.EntityByID(callee.ParentID).Name
	}
	places := word.Name{Text: name}.In(code[site.Line-1])
	if len(places) != 1 {
		return kb.Arguments{}, 0, false
	}
	rest := strings.Join(code[site.Line-1:min(len(code), site.Line+longestCall)], "")[places[0]+len(name):]
	arguments, ok := e.Workspace.Conventions().ArgumentsOf(site.File, rest)
	return arguments, strings.Count(rest[:arguments.Length], "\n"), ok
}

// misfits needs the arguments to have fitted before, which shows that they were counted as the language does.
func (e *edit) misfits(callee resigned, file string, arguments kb.Arguments) bool {
	takes := func(c kb.Callable) bool { return c.Takes(arguments) }
	conventions := e.Workspace.Conventions()
	return conventions.ChecksCalls(file) && conventions.ChecksCalls(callee.File) && len(callee.now) > 0 &&
		slices.ContainsFunc(callee.was, takes) && !slices.ContainsFunc(callee.now, takes)
}

// isTouched goes by the lines of a diff, and without one by the entity around a use.
func (e *edit) isTouched(site db.Site, furtherLines int) bool {
	if e.patch == nil {
		user := e.EntityByID(site.User)
		return e.actions[user.ID] != "" && e.isOwn(user) || e.actions[user.ID] == added
	}
	return slices.ContainsFunc(e.patch.touched[site.File], func(line int) bool {
		return line >= site.Line && line <= site.Line+furtherLines
	})
}
