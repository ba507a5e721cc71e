package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// global lowers a name that the file neither declares nor imports.
func (w *walker) global(n *node, m meaning, via kb.Via, flags term.UseFlags) *term.Term {
	name := w.tree.Value(n)
	switch {
	case name == "undefined":
		w.explain(n)
		return w.void
	case w.library || Library()[name] != nil:
		w.explain(n)
		return w.named(ir.Global, name)
	}
	t := w.named(ir.Global, name)
	if m&valueMeaning == 0 {
		t.N |= ir.AsType
	}
	if w.script {
		t.N |= ir.InScript
	}
	if n.Has(syntax.FromDoc) {
		t.N |= ir.InDoc
	}
	if w.unit.augments != "" {
		// A module augmentation sees the exports of the module that it augments.
		t.Kids = append(t.Kids, w.imported(w.unit.augments, name, 0))
	}
	w.use(t, n, via, flags|ir.Named)
	return t
}

// isScript reports whether a file has no import and no export, in the manner of either module system.
func (w *walker) isScript() bool {
	for n := w.tree.Statements; n != nil; n = n.Next {
		switch {
		case n.Has(syntax.Exported), n.Kind == syntax.Import, n.Kind == syntax.Export, n.Kind == syntax.ExportValue:
			return false
		case n.Kind == syntax.ImportEquals && n.Expr.Is(syntax.String):
			return false
		case n.Kind == syntax.Variables && n.List != nil && w.moduleValue(n.List.Expr) != nil:
			return false
		case n.Kind == syntax.Assign && w.exportTarget(n.Name) != "":
			return false
		}
	}
	return w.component == nil
}

// globalBlock walks `declare global { … }`. Its declarations are keyed like the file's own,
// and as members of "global" if the file has one of the same name.
func (w *walker) globalBlock(n *node) {
	const prefix = "global "
	c := &container{key: w.refs.Users[term.Module].Key, unit: w.unitFor(prefix), ambient: true, global: true}
	for s := n.List; s != nil; s = s.Next {
		name := s.Name
		if s.Kind == syntax.Variables && s.List != nil {
			name = s.List.Name
		}
		if b := w.lookup(w.tree.Value(name), anyMeaning); b != nil && b.home != nil {
			c.fragment = "global."
		}
	}
	outer := w.unit
	w.unit = c.unit
	w.body(n.List, c)
	w.unit = outer
}

// provideGlobal lets other files find a declaration by its name alone.
// What a script declares with code is seen only by other scripts, since a module runs in a scope of its own.
func (w *walker) provideGlobal(b *binding) {
	b.symbol.N = ir.IsGlobal
	list := w.term(ir.List, b.term)
	if !b.home.ambient {
		list.N = ir.InScript
	}
	if b.meaning&valueMeaning != 0 {
		w.provideEntry(ir.GlobalName(b.name, false), list)
	}
	if b.meaning&^valueMeaning != 0 {
		w.provideEntry(ir.GlobalName(b.name, true), list)
	}
}

func (w *walker) provideEntry(name string, t *term.Term) {
	w.provide(name)
	w.units[""].entries[name] = t
}

// noteAddedMembers records the members of an interface that may merge with one from outside the workspace.
func (w *walker) noteAddedMembers(declaration *term.Term) {
	names := w.units[""].entries[ir.AddsMembers]
	if names == nil {
		names = w.term(ir.Object)
		w.provideEntry(ir.AddsMembers, names)
	}
	for _, member := range declaration.Kids[ir.Members].Kids {
		if member.Op == ir.Prop {
			names.Kids = append(names.Kids, w.named(ir.Prop, member.Name, w.unknown))
		}
	}
}
