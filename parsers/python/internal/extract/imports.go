package extract

import (
	"path"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// exports is what a module declares as its public names.
type exports struct {
	// all holds the names in __all__. listed says that there is an __all__, and incomplete that a part of it is computed.
	all                []string
	inAll              map[string]bool
	listed, incomplete bool
	stars              []*term.Term
	imported           []importedName
}

type importedName struct {
	use int
	to  *binding
}

// importedAs returns the name that an import binds, and the full name of what that means.
func importedAs(statement, alias *node) (name, qualified string) {
	name, qualified = alias.Text, alias.Text
	if statement.Kind == syntax.From {
		qualified = statement.Text + "." + alias.Text
	} else if alias.X == nil {
		name, _, _ = strings.Cut(name, ".")
		qualified = name
	}
	if alias.X != nil {
		name = alias.X.Text
	}
	return name, qualified
}

func (w *walker) imports(n *node) {
	isPackage := strings.HasPrefix(path.Base(w.file.Path), "__init__.")
	if n.X != nil {
		w.pathWords(n.Text, n.X.Start, n.X.End)
	}
	for _, alias := range n.List {
		name, qualified := importedAs(n, alias)
		loaded := w.make(ir.Module, "", alias.Text)
		bound := w.make(ir.Module, "", qualified)
		if name == "*" {
			loaded = w.make(ir.Module, "", n.Text)
		} else if n.Kind == syntax.From {
			loaded = w.make(ir.From, alias.Text, n.Text)
			bound = loaded
		}
		if n.Kind == syntax.Import {
			w.pathWords(alias.Text, alias.Start, alias.End)
		}
		if alias.X != nil {
			w.use(bound, alias.X, kb.ViaImport, term.SiteOnly|term.Tentative)
		}
		use := w.use(loaded, alias, kb.ViaImport, 0)
		if loaded.Op == ir.From {
			use.At = w.wordOf(nameAt(alias.Text, alias.Start))
		}
		if w.function != nil {
			use.Flags |= term.Dynamic
		} else if n.Kind == syntax.From && w.scope == w.module && (isPackage || alias.X != nil && name == alias.Text) {
			use.Flags |= term.Reexport
		}
		if name == "*" {
			w.stars = append(w.stars, loaded)
			w.extra[ir.StarsEntry] = &term.Term{Op: ir.List, Kids: w.stars}
			w.noteShadowed(n, loaded)
			continue
		}
		b := w.scope.bind(name)
		w.imported = append(w.imported, importedName{use: len(w.refs.Uses) - 1, to: b})
		b.imported, b.qualified = true, qualified
		if b.home.static {
			b.add(bound)
		} else {
			w.store(b, bound)
		}
	}
}

// noteShadowed records that a star import may shadow the names that the module imported or declared before it.
func (w *walker) noteShadowed(statement *node, star *term.Term) {
	for name, b := range w.module.names {
		if b.imported || b.entity != nil && len(b.entity.Spans) > 0 && b.entity.Spans[0].Start < int(statement.Start) {
			if w.extra[ir.LaterStars(name)] == nil {
				w.extra[ir.LaterStars(name)] = &term.Term{Op: ir.List}
			}
			list := w.extra[ir.LaterStars(name)]
			list.Kids = append(list.Kids, star)
		}
	}
}

// starred returns the full name of what "from typing import *" may have brought, or "".
func (w *walker) starred(name string) string {
	if len(w.stars) == 1 && w.stars[0].Text == "typing" {
		return "typing." + name
	}
	return ""
}

func (w *walker) finishImports() {
	for _, i := range w.imported {
		switch use := &w.refs.Uses[i.use]; {
		case i.to.home == w.module && w.inAll[i.to.name]:
			use.Flags |= term.Reexport
		case !i.to.used:
			use.Flags |= term.SideEffect
		}
	}
}

// load records a call that imports the module which its argument names.
func (w *walker) load(call *node, function string) *term.Term {
	if call.List == nil {
		return w.unknown
	}
	name := call.List[0]
	anchor := keyword(call, "package")
	if anchor == nil && len(call.List) > 1 {
		anchor = call.List[1]
	}
	if !isLiteral(name) || name.Text == "" || name.Text[0] == '.' && lastName(anchor) != "__package__" {
		w.use(w.unknown, call, kb.ViaImport, ir.Computed).Name = kb.ComputedImport
		return w.unknown
	}
	module := w.make(ir.Module, "", name.Text)
	w.use(module, name, kb.ViaImport, term.Dynamic)
	if function == "__import__" {
		return w.unknown
	}
	return module
}

// noteAll records the names in an assignment to __all__. It ignores any other name.
func (w *walker) noteAll(name string, value *node) {
	if name != "__all__" || w.scope != w.module || value == nil {
		return
	}
	w.listedNames(value)
	names, complete := literals(value)
	if w.inAll == nil {
		w.inAll = map[string]bool{}
	}
	w.listed = true
	w.incomplete = w.incomplete || !complete
	for _, name := range names {
		if !w.inAll[name] {
			w.inAll[name] = true
			w.all = append(w.all, name)
		}
	}
}

func (w *walker) isExported(name string) bool {
	return w.inAll[name] || (!w.listed || w.incomplete) && name[0] != '_'
}
