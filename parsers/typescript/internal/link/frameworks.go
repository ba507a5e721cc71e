package link

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/manifest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// conventions are those of the frameworks that a package depends on.
type conventions struct {
	dir     string
	loaded  []frameworks.Loaded
	routers []frameworks.FileRouter
	// publishesAll says that its exports have a wildcard, through which others may import any file.
	publishesAll bool
}

func conventionsOf(host parsers.Host, dir string) *conventions {
	return parsers.Memo(host, "conventions\x00"+dir, func() *conventions {
		m := manifest.At(host, dir)
		if m == nil && dir != "." {
			return conventionsOf(host, path.Dir(dir))
		}
		lacks := func(needs string) bool { return needs != "" && !manifest.DependsOnAny(host, dir, needs) }
		return &conventions{
			dir: dir,
			loaded: slices.DeleteFunc(
				slices.Clone(frameworks.JSLoaded),
				func(l frameworks.Loaded) bool { return lacks(l.Needs) },
			),
			routers: slices.DeleteFunc(
				slices.Clone(frameworks.JSFileRouters),
				func(r frameworks.FileRouter) bool { return lacks(r.Needs) },
			),
			publishesAll: m != nil && m.IsPublished() && m.ExportsPattern(),
		}
	})
}

// application matches the folder of one of several applications that share a package.json.
var application = regexp.MustCompile(`^apps/[^/]+/`)

// linkToFrameworks finds what a file is because of its place, and what a test runner loads with it.
func (l *linker) linkToFrameworks(out *parsers.Links) {
	if l.entry(l.path, ir.Whole) == nil { // it is markup
		return
	}
	if slices.ContainsFunc(l.refs.Users, func(u term.User) bool { return u.Tests }) {
		l.loadWithTests()
	}
	c := conventionsOf(l.host, path.Dir(l.path))
	within := application.ReplaceAllString(strings.TrimPrefix(l.path, c.dir+"/"), "")
	module := kb.ModuleKey(l.path)
	switch loaded, ok := frameworks.FirstLoaded(c.loaded, within); {
	case loaded.UsesAll():
		l.wiring.EnterWhole(module, loaded.Reason)
	case ok:
		l.wiring.Enter(module, loaded.Reason)
		for name := range strings.FieldsSeq(loaded.Names) {
			for _, key := range l.exported(name) {
				l.wiring.EnterWhole(key, loaded.Reason)
			}
		}
	case c.publishesAll && !frameworks.IsJSTestFile(l.path):
		l.wiring.EnterWhole(module, frameworks.IsPublished)
	}
	for _, router := range c.routers {
		if served, byMethod := router.Route(within); served != "" {
			out.Routes = append(out.Routes, l.fileRoutes(served, byMethod)...)
		}
	}
}

func (l *linker) fileRoutes(served string, byMethod bool) (routes []route.Route) {
	module := kb.ModuleKey(l.path)
	r := route.Route{Owner: module, Router: module, Line: 1, Method: route.All, Path: served}
	if !byMethod {
		r.Targets = append([]string{module}, l.exported("default")...)
		return []route.Route{r}
	}
	for _, r.Method = range frameworks.HTTPMethods {
		r.Targets = l.exported(r.Method)
		if r.Targets != nil {
			routes = append(routes, r)
		}
	}
	return routes
}

// exported returns the entities that the file exports under a name.
func (l *linker) exported(name string) []string {
	l.budget.Steps = stepsPerUse
	return l.keysIn(l.ownExport(sourceModule(l.path), name))
}

// keysAt returns the entities that a name leads to.
func (l *linker) keysAt(t *term.Term) []string {
	p := l.resolve(t)
	if p.module != nil { // a plug-in that is imported in place
		p = l.ownExport(p.module, "default")
	}
	return l.keysIn(p)
}

func (l *linker) keysIn(p *place) (keys []string) {
	for i := 0; p != nil && i < len(p.declarations); i++ {
		keys = append(keys, l.keysOf(p.declarations[i])...)
	}
	return keys
}

// noteHandedOn records the use of an enum or of an object as a value, after which any member may be used.
func (l *linker) noteHandedOn(use *term.Use, symbol *term.Term) {
	if symbol == nil || use.Has(term.Receiver|term.SiteOnly) || use.Via != kb.ViaUse && use.Via != kb.ViaType {
		return
	}
	for _, d := range symbol.Kids {
		value := d.Kid(0)
		if value.Is(ir.Intersection) {
			value = value.Kid(1)
		}
		isObject := d.Op == ir.Variable && value.Is(ir.Object) && value.Has(ir.Fresh)
		if key := ir.Key(symbol); key != "" && (isObject || d.Op == ir.Namespace && use.Via == kb.ViaUse) {
			l.wiring.EnterMembers(key, frameworks.IsHandedOn)
		}
	}
}

// component resolves a tag that its file does not import.
func (l *linker) component(tag string) *place {
	found := &place{typ: unknown, unproven: true}
	for _, file := range locate.Nearest(l.path, l.host.Providers(ir.ComponentName(tag))) {
		if registered := l.entry(file, ir.ComponentName(tag)).Kid(0); registered != nil {
			found.declarations = append(found.declarations, l.resolve(registered).declarations...)
		}
	}
	return found
}

// hosts returns the types of the components whose template the file is.
func (l *linker) hosts() (all []*typ) {
	name := locate.ProvidedComponent(l.path)
	for _, file := range l.host.Providers(name) {
		for i := 0; l.entry(file, name).Kid(i) != nil; i++ {
			all = append(all, lazy(l.entry(file, name).Kids[i], nil))
		}
	}
	return all
}
