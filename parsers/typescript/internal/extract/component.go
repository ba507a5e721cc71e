package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/component"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
)

// componentBody walks the scripts of a single-file component, and then its template.
// The component is the default export.
// It is also the user of whatever the scripts' top-level statements and the template use.
func (w *walker) componentBody(list *node, c *container) {
	key := kb.SymbolKey(w.file.Path, "default")
	w.newUser(key, false)
	w.statements(list, c)
	for _, tag := range w.component.Tags {
		w.templateUse(tag, kb.ViaCall)
	}
	for _, name := range w.component.Names {
		w.templateUse(name, kb.ViaUse)
	}
	for _, source := range w.component.Sources {
		w.refs.Imports = append(w.refs.Imports, term.Use{
			Name: source.Text, Line: w.file.Line(source.At), At: term.NoWord, Via: kb.ViaImport, Flags: term.SideEffect,
		})
	}
	e := w.entityAt("default")
	if e.Spans == nil {
		b := w.declareIn(c, "default", 0)
		w.declareEntity(b, &node{}, nil, "component")
		w.define(b, w.term(ir.Variable, w.opaque))
		if !slices.Contains(c.unit.exports, "default") {
			w.exportBinding("default", b)
		}
	}
	e.Name, _, _ = strings.Cut(path.Base(w.file.Path), ".")
	e.meta.Kind = "component"
	e.signature = "component " + e.Name
	e.Spans = []parsers.Span{{End: len(w.file.Text)}}
}

// templateUse records the use of a name that the scripts declare or import.
func (w *walker) templateUse(name component.Word, via kb.Via) {
	parts := strings.Split(name.Text, ".")
	b := w.lookup(parts[0], valueMeaning)
	if b == nil { // Svelte writes the value of a store with a dollar sign
		b = w.lookup(strings.TrimPrefix(parts[0], "$"), valueMeaning)
	}
	if b == nil || b.alias == nil && b.home == nil {
		return
	}
	t, flags := b.alias, b.flags
	b.used = true
	if t == nil {
		t, flags = b.term, ir.Named
	}
	for i := range parts {
		use := term.Use{
			Term:  t,
			Name:  strings.Join(parts[:i+1], "."),
			User:  w.user,
			Line:  w.file.Line(name.At),
			At:    term.NoWord,
			Via:   via,
			Flags: flags,
		}
		if i+1 < len(parts) {
			use.Via = kb.ViaUse
			use.Flags = flags | term.Receiver
			t = w.named(ir.Member, parts[i+1], t)
			flags = term.Tentative
		}
		w.refs.Uses = append(w.refs.Uses, use)
	}
}

// noteMarkup records the parts of a component that are no code.
func (w *walker) noteMarkup() {
	for _, c := range w.component.Comments {
		w.result.Comments = append(w.result.Comments, parsers.Span{Start: c.At, End: c.At + len(c.Text)})
	}
	for _, r := range w.component.Markup {
		w.result.Prose = append(w.result.Prose, parsers.Span(r))
	}
}
