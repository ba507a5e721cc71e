// Package link turns the references of one Rust file into relations. It follows the tree of modules, and works out
// as much of an expression's type as it takes to tell whose member a name is. It infers forward only, never binds
// a member by its name alone, and never checks a program for errors.
package link

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/emit"
	"github.com/bunner-kb/bunner-kb/parsers/internal/project"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/ir"
)

// Language holds what linking needs beside the files.
type Language struct {
	Projects project.Format
	Library  func() *Library
}

// linker links one file.
type linker struct {
	*evaluator
	emit emit.Emitter
	out  *parsers.Links
}

// File links the references of a file.
func (language *Language) File(file string, references []byte, host parsers.Host, out *parsers.Links) error {
	refs, err := ir.Grammar.References(references, file)
	if err != nil {
		return err
	}
	l := &linker{evaluator: newEvaluator(language, host, file), emit: emit.New(refs, out), out: out}
	m := l.manifestOf(file)
	out.Container = m.Key()
	if root := l.crateOf(
		l.fileModule(file),
	); m != nil && m.Published && root != nil &&
		root.Home == setting(m, LibraryFile) {
		out.EnterWhole(refs.Users[term.Module].Key, frameworks.IsPublished)
	}
	for i := range refs.Uses {
		l.budget.Steps = stepsPerUse
		l.use(&refs.Uses[i])
	}
	for i := range refs.Imports {
		l.budget.Steps = stepsPerUse
		l.importOf(&refs.Imports[i])
	}
	return nil
}

func (l *linker) use(use *term.Use) {
	o := l.eval(use.Term)
	if o.proven {
		l.emit.Explain(use)
	}
	var linked []string
	for _, it := range o.items {
		key := it.key()
		if key == "" || slices.Contains(linked, key) {
			continue
		}
		linked = append(linked, key)
		edge := l.emit.Edge(use, key)
		edge.SiteOnly = edge.SiteOnly || use.Has(term.Receiver)
		if use.Via == kb.ViaCall && it.Is(ir.Struct) {
			edge.Via = kb.ViaNew
		}
	}
	switch {
	case use.Via == kb.ViaOverrides && o.items == nil && !use.Has(term.Tentative):
		l.out.Enter(l.emit.Source(use), frameworks.HasOutsideBase)
	case o.isMissing && !use.Has(term.Tentative):
		l.emit.Unresolved(use, "its module has nothing of that name").Missing = true
	case o.doubt != "" && !use.Term.Is(ir.TypeSegment):
		named := *use
		named.Term = &term.Term{Name: strings.TrimPrefix(use.Name, "r#")}
		l.emit.Possible(&named, o.doubt)
	}
}

// importOf links the module to the file that a use or a mod leads to. Nothing runs when a module is loaded.
func (l *linker) importOf(use *term.Use) {
	use.Flags |= term.TypeOnly
	if use.Name == "" {
		use.Name = "*"
	}
	first := use.Term
	for first.Is(ir.Imported) && !first.Kid(0).Is(ir.Scope) || first.Is(ir.TypeSegment) && !first.Kid(0).Is(ir.Root) {
		first = first.Kid(0)
	}
	if crate := l.eval(first).crate; crate != "" && l.eval(first).name == "" {
		l.emit.ExternalImport(use, l.packageOf(crate))
		return
	}
	o := l.eval(use.Term)
	for _, it := range o.items {
		if it.isOurs() && it.Home != l.file {
			l.emit.Import(use, it.Home)
		}
	}
	if o.items == nil && use.Term.Is(ir.TypeName) && use.Term.Text == "" && use.Term.Name == use.Name {
		l.emit.Unresolved(use, "the file of this module is not in the index")
	}
}

// packageOf returns the name that the manifest gives a crate from outside.
func (l *linker) packageOf(crate string) string {
	if m := l.manifestOf(l.file); m != nil {
		for _, d := range m.Dependencies {
			if CrateName(d.As) == crate || CrateName(d.Name) == crate {
				return d.Name
			}
		}
	}
	return crate
}
