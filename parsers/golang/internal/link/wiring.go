package link

import (
	"cmp"
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/route"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// embed links a variable to the files that a pattern of go:embed matches, and to those in the folders that it matches.
func (l *linker) embed(use *term.Use) {
	pattern := path.Join(locate.Escape(l.home.scope.Dir), strings.TrimPrefix(use.Name, "all:"))
	for _, file := range slices.Concat(locate.Glob(l.host, pattern), locate.Glob(l.host, pattern+"/**/*")) {
		if file != l.home.path && l.host.HasEntity(kb.ModuleKey(file)) {
			l.emit.Edge(use, kb.ModuleKey(file))
		}
	}
}

// handOn records the types whose fields a literal sets by position, and those that a call gives to another module.
func (l *linker) handOn(t *term.Term) {
	scope := &l.home.env
	if t.Is(ir.Of) {
		for _, d := range declarationsOf(l.valueOf(t, scope)) {
			for _, field := range cmp.Or(d.term.Kid(0), d.term).Kids {
				if field.Is(ir.Field) {
					l.wiring.Enter(kb.MemberKey(d.key(), field.Name), "a literal sets it by its position")
				}
			}
		}
		return
	}
	callee := l.eval(t.Kid(0), scope)
	isOutside := callee.from != nil && !ir.IsStandard(callee.from.path) || callee.unknownReceiver
	if !isOutside && (len(callee.targets) > 0 || !l.isOfAnotherModule(l.valueOf(t.Kid(0).Kid(0), scope))) {
		return
	}
	for _, argument := range t.Kids[1:] {
		l.enterMethods(l.valueOf(argument, scope))
	}
}

func (l *linker) isOfAnotherModule(receiver *typ) bool {
	outside := l.origin(receiver)
	return outside != nil && !ir.IsStandard(outside.home.path)
}

func (l *linker) enterMethods(t *typ) {
	if declarationsOf(t) == nil {
		return
	}
	for _, method := range l.methodSetOf(pointee(t)).methods {
		for _, key := range method.keys {
			if ast.IsExported(kb.LastName(key)) {
				l.wiring.Enter(key, "its type is handed to another module, whose interfaces it may satisfy")
			}
		}
	}
}

func pointee(t *typ) *typ {
	if t.is(ir.Pointer) {
		return t.kid(0)
	}
	return t
}

// declarationsOf returns those of a type of the workspace, or of the one that it points to.
func declarationsOf(t *typ) []target {
	t = pointee(t)
	if !t.is(ir.Name) || t.home.library {
		return nil
	}
	return t.declarations
}

// routes resolves the routes of the file, and links each to its handlers.
func (l *linker) routes() {
	for i := range l.refs.Routes {
		r := &l.refs.Routes[i]
		l.budget.Steps = stepsPerUse
		l.emit.Route(r, func(t *term.Term) []string {
			keys := l.functionsAt(t)
			for _, key := range keys {
				if r.Method != route.Mount {
					l.emit.Edge(&term.Use{User: r.User, Line: r.Line, Via: kb.ViaRoute, Name: r.Method + " " + r.Path}, key)
				}
			}
			return keys
		})
	}
}

// functionsAt returns the keys of the functions and methods of the workspace that a name means.
func (l *linker) functionsAt(t *term.Term) (keys []string) {
	o := l.eval(t, &l.home.env)
	for _, found := range o.targets {
		if !found.home.library && l.underlying(o.typ).is(ir.Func) && !o.isType {
			keys = append(keys, found.key())
		}
	}
	return keys
}
