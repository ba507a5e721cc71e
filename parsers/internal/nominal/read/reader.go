// Package read is what the parsers of Java and C# do alike: they declare classes and members, and lower names,
// calls and the common statements to terms. The rest of each grammar is in its own package.
package read

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Grammar is the part of a language that the common syntax contains.
type Grammar interface {
	Statement()
	Expression(want *Want) *term.Term
	// Argument is an expression, or whatever else a call may be given.
	Argument(want *Want) *term.Term
}

// Reader reads one file.
type Reader struct {
	*reader.Reader
	Grammar Grammar
	// Scope is the innermost namespace or class, and Body that class or nil.
	Scope *term.Term
	Body  *Body
	// Function is the innermost method or lambda.
	Function Function
	// Classes are the top-level ones.
	Classes []*term.Term
	// TestMarks has, in order, the indexes of the tokens that mark a method as a test.
	TestMarks []int

	dialect ir.Dialect
}

// New returns a Reader in the root namespace.
func New(file *parsers.File, out *parsers.Output, tokens *token.Dialect, dialect ir.Dialect) *Reader {
	r := &Reader{Reader: reader.New(file, out, tokens), dialect: dialect, Scope: term.New(ir.Namespace, nil)}
	r.Plain = reader.WithoutTags
	if frameworks.IsTestPath(file.Path) {
		out.Kind = kb.SourceTest
	}
	return r
}

// Finish stores the interface and the references.
func (r *Reader) Finish(language string) {
	out := r.Out
	for _, class := range r.Classes {
		namespace := class.Kids[0].Kids[0].Name
		out.Provides = append(out.Provides, r.dialect.Simple(class.Name), r.dialect.Space(namespace))
		out.Provides = append(out.Provides, r.dialect.Full(namespace, class.Name))
		for _, member := range class.Kids[ir.FirstMember:] {
			if member.Is(ir.Method) && member.Has(ir.Extension) {
				out.Provides = append(out.Provides, r.dialect.Extension(member.Name))
			}
		}
	}
	slices.Sort(out.Provides)
	out.Provides = slices.Compact(out.Provides)
	if r.Classes != nil {
		out.SetEntry(r.dialect.Classes(), new(term.Encoder).Entry(term.New(ir.List, r.Classes...)))
	}
	meta := declare.ModuleMeta{Language: language, Package: r.Refs.Package}
	meta.Generated = frameworks.Conventions{}.Role("", r.File.Text)&kb.InGenerated != 0
	r.Reader.Finish(meta, string(r.dialect))
}

// Sketch returns the classes of a file that describes the library, in place of Finish.
func (r *Reader) Sketch() (classes []*term.Term, fault token.Fault) {
	r.Release()
	return r.Classes, r.Fault
}

// Standard returns a type of the library.
func (r *Reader) Standard(name string, arguments ...*term.Term) *term.Term {
	return r.Apply(r.Make(ir.Standard, name, ""), arguments)
}

// Value returns a value of a type of the library.
func (r *Reader) Value(name string, arguments ...*term.Term) *term.Term {
	return r.Of(r.Standard(name, arguments...))
}

// Apply gives a type its arguments, if there are any.
func (r *Reader) Apply(t *term.Term, arguments []*term.Term) *term.Term {
	if len(arguments) == 0 || t == nil {
		return t
	}
	return r.Make(ir.Applied, "", "", append([]*term.Term{t}, arguments...)...)
}

// Of returns a value of a type.
func (r *Reader) Of(t *term.Term) *term.Term { return r.Derive(ir.Of, t) }

// Derive applies an operator with one kid. Nothing is known of what comes from the unknown.
func (r *Reader) Derive(op term.Op, kid *term.Term) *term.Term {
	if kid == nil {
		return nil
	}
	return r.Make(op, "", "", kid)
}

// Nth is Derive for an operator with a number.
func Nth(op term.Op, n int, kid *term.Term) *term.Term {
	if kid == nil {
		return nil
	}
	return &term.Term{Op: op, N: n, Kids: []*term.Term{kid}}
}

// Either returns a value that is one of two.
func Either(a, b *term.Term) *term.Term {
	switch {
	case a == b || b.Is(ir.Null):
		return a
	case a.Is(ir.Null):
		return b
	}
	return term.New(ir.Either, a, b)
}

// Null is that value. It also stands for an expression that throws, since both fit any type.
var Null = term.New(ir.Null)
