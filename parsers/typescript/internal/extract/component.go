package extract

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/locate"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/markup"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"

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
	if b == nil && via == kb.ViaCall {
		tag := w.named(ir.Global, name.Text)
		tag.N = ir.AsTag
		b = &binding{alias: tag, flags: term.Tentative}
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

// registerComponent lets every template of Vue use a component under a tag.
func (w *walker) registerComponent(tag string, registered *term.Term) {
	if registered != nil && registered.Op != ir.Primitive {
		w.provideEntry(ir.ComponentName(component.Pascal(tag)), w.term(ir.List, registered))
	}
}

// registerComponents reads the members of GlobalComponents, such as "Tag: typeof import('./Tag.vue')['default']".
func (w *walker) registerComponents(members *node) {
	for m := members; m != nil; m = m.Next {
		source, name := m.Type, ""
		if source.Is(syntax.IndexedType) && source.List != nil {
			source, name = source.Type, strings.Trim(w.tree.Text(source.List), `'"`)
		}
		switch {
		case source.Is(syntax.ImportType):
			imported := w.imported(w.tree.Value(source.List), cmp.Or(name, w.tree.Value(source.Expr), "default"), 0)
			w.registerComponent(w.tree.Value(m.Name), imported)
		case source.Is(syntax.TypeQuery):
			w.registerComponent(w.tree.Value(m.Name), w.declared(source.Expr))
		}
	}
}

// angularComponent reads the template, the styles and the host bindings in the decorators of a class.
func (w *walker) angularComponent(decorators *node, instance *term.Term) {
	for d := decorators; d.Is(syntax.Decorator); d = d.Next {
		options := d.Expr.List
		if !d.Expr.Is(syntax.Call) || !options.Is(syntax.Object) {
			continue
		}
		template := markup.NewTemplate(w.tree.Source, instance)
		inside := func(n *node) parsers.Span {
			return parsers.Span{Start: int(n.Start) + 1, End: int(max(n.Start+1, n.End-1))}
		}
		if host := w.option(options, frameworks.AngularHost); host.Is(syntax.Object) {
			for p := host.List; p != nil; p = p.Next {
				if p.Expr.Is(syntax.String) && strings.ContainsAny(w.tree.Value(p.Name), "[(") {
					template.Expression(inside(p.Expr))
				}
			}
		}
		if w.calleeName(d) == frameworks.AngularComponent {
			if inline := w.option(options, frameworks.AngularTemplate); inline.Is(syntax.String) {
				template.Read(inside(inline))
			}
			w.angularFiles(options, instance)
		}
		for _, use := range template.Uses {
			use.User, use.Line = w.user, w.file.Line(use.At)
			w.refs.Uses = append(w.refs.Uses, use)
		}
	}
}

func (w *walker) angularFiles(options *node, instance *term.Term) {
	template := w.option(options, frameworks.AngularTemplateFile)
	for _, file := range append(w.alternatives(w.option(options, frameworks.AngularStyleKeys...)), template) {
		if file.Is(syntax.String) {
			w.name(file, "./"+path.Clean(w.tree.Value(file)), ir.Handed)
		}
	}
	if template.Is(syntax.String) {
		name := locate.ProvidedComponent(path.Join(path.Dir(w.file.Path), w.tree.Value(template)))
		hosts := cmp.Or(w.units[""].entries[name], w.term(ir.List))
		hosts.Kids = append(hosts.Kids, instance)
		w.provideEntry(name, hosts)
	}
}
