package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// unit is something that can be imported: the file itself, or all its `declare module "x"` blocks for one x.
type unit struct {
	prefix   string
	augments string // the specifier, for a block
	entries  map[string]*term.Term
	stars    *term.Term
	exports  []string // in source order
}

// importedName is one name of an import clause.
type importedName struct {
	binding *binding
	use     int
}

func (w *walker) unitFor(prefix string) *unit {
	u := w.units[prefix]
	if u == nil {
		u = &unit{prefix: prefix, entries: map[string]*term.Term{}, stars: w.term(ir.List)}
		w.units[prefix] = u
	}
	return u
}

func (w *walker) entry(u *unit, name string) *term.Term {
	entry := u.entries[name]
	if entry == nil {
		entry = w.term(ir.List, w.unknown, w.unknown)
		u.entries[name] = entry
	}
	return entry
}

func (w *walker) entries() map[string][]byte {
	entries := make(map[string][]byte, len(w.units[""].entries)+1)
	for _, u := range w.units {
		for name, entry := range u.entries {
			entries[strings.Clone(u.prefix+name)] = w.scratch.encoder.Entry(entry)
		}
		entries[u.prefix+ir.Whole] = w.scratch.encoder.Entry(u.stars)
	}
	for name, entry := range w.wiring.providers {
		entries[name] = w.scratch.encoder.Entry(entry)
	}
	return entries
}

func (w *walker) module() {
	w.unit = w.unitFor("")
	base := w.file.Path[strings.LastIndexByte(w.file.Path, '/')+1:]
	ambient := w.typed && strings.Contains(base, ".d.") && exportsAll(w.tree.Statements)
	w.script = w.isScript()
	w.body(
		w.tree.Statements,
		&container{key: w.refs.Users[term.Module].Key, unit: w.unit, ambient: ambient, global: w.script && !w.tests.enabled},
	)
	// An import that is used gets its edges at each use, so its clause is only a site.
	// An unused import keeps its edge, since removing the export would still break the file.
	for _, name := range w.imports {
		if name.binding.used {
			w.refs.Uses[name.use].Flags |= term.SiteOnly
		}
	}
}

// exportsAll reports whether an ambient body has no export statement, in which case it exports all its declarations.
func exportsAll(list *node) bool {
	for n := list; n != nil; n = n.Next {
		if n.Kind == syntax.Export || n.Kind == syntax.ExportValue {
			return false
		}
	}
	return true
}

// body walks the statements of a module or namespace.
func (w *walker) body(list *node, c *container) {
	mark := w.open()
	for n := list; n != nil; n = n.Next {
		switch n.Kind {
		case syntax.Import:
			w.importDeclaration(n)
		case syntax.ImportEquals:
			w.hoistImportEquals(n)
		}
	}
	w.hoist(list, c)
	w.hoistVars(list, c)
	if w.component != nil && c.unit == w.units[""] {
		w.componentBody(list, c)
	} else {
		w.statements(list, c)
	}
	w.close(mark)
}

// moduleBlock walks `declare module "x" { … }`. Its declarations are keyed as members of "x".
func (w *walker) moduleBlock(n *node) {
	specifier := w.tree.Value(n.Name)
	if specifier == "" {
		return
	}
	outer := w.unit
	w.unit = w.unitFor(ir.AmbientPrefix(specifier))
	w.provide(ir.AmbientName(specifier))
	if !strings.Contains(specifier, "*") {
		w.unit.augments = specifier
		w.load(n.Name, term.TypeOnly|term.Tentative)
	}
	if n.Has(syntax.Bare) {
		w.export(ir.Assigned, w.opaque)
	}
	w.body(n.List, &container{
		key: w.refs.Users[term.Module].Key, fragment: escapeName(`"`+specifier+`"`) + ".",
		unit: w.unit, ambient: exportsAll(n.List), merges: true,
	})
	w.unit = outer
}

func (w *walker) provide(name string) { w.result.Provides = append(w.result.Provides, name) }

// augment records a module augmentation: an interface in a module block that may merge with the module's own.
func (w *walker) augment(b *binding, name *node) {
	original := w.imported(w.unit.augments, b.name, 0)
	w.use(original, name, kb.ViaType, term.TypeOnly|term.Tentative)
	provided := ir.AugmentName(b.name)
	w.provide(provided)
	list := w.units[""].entries[provided]
	if list == nil {
		list = w.term(ir.List)
		w.units[""].entries[provided] = list
	}
	list.Kids = append(list.Kids, original, b.term)
}
