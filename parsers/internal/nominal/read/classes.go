package read

import (
	"slices"
	"sort"
	"strconv"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Head is what comes before the name of a declaration.
type Head struct {
	reader.Head
	Flags term.Flags
	// Overrides says that it is marked as overriding, and IsConstant that it never changes.
	Overrides, IsConstant bool
}

// Begin returns the head of a declaration that starts at the current token.
func (r *Reader) Begin() *Head { return &Head{Head: r.Reader.Begin()} }

// Modifier takes in one that both languages have.
func (h *Head) Modifier(word string) {
	switch word {
	case "public", "protected":
		h.Meta.Visibility, h.Meta.Exported = word, true
		h.Flags &^= ir.Private
	case "private":
		h.Meta.Visibility = word
		h.Flags |= ir.Private
	case "static":
		h.Meta.Static = true
		h.Flags |= ir.Static
	case "abstract":
		h.Meta.Abstract = true
		h.Flags |= ir.Abstract
	}
}

// Body is a class that is being read.
type Body struct {
	Class *term.Term
	Head  *Head
	// Name is as it is written.
	Name  string
	Outer *Body
	// Declared has no entity for a local class, nor Suite for a class without tests.
	Declared, Suite reader.Declared

	scope         *term.Term
	function      Function
	values, types int
	// captured is the mark of the locals from outside, which a member of the same name hides.
	captured int
}

// Is reports whether the class has any of some flags.
func (b *Body) Is(flags term.Flags) bool { return b != nil && b.Class.Has(flags) }

// Scope returns its inside.
func (b *Body) Scope() *term.Term { return b.Class.Kids[0] }

// HasBases reports whether it names any.
func (b *Body) HasBases() bool { return len(b.Class.Kids[ir.Bases].Kids) > 0 }

// AddBase adds a class or an interface that it inherits from.
func (b *Body) AddBase(base *term.Term) {
	b.Class.Kids[ir.Bases].Kids = append(b.Class.Kids[ir.Bases].Kids, base)
}

// Add adds a member.
func (b *Body) Add(member *term.Term) { b.Class.Kids = append(b.Class.Kids, member) }

// NewClass returns a class without members, which lies in a scope.
func NewClass(name string, flags term.Flags, around *term.Term) *term.Term {
	scope := &term.Term{Op: ir.Scope, Name: name, Kids: []*term.Term{around}}
	kids := []*term.Term{scope, term.New(ir.List), term.New(ir.List)}
	return &term.Term{Op: ir.Class, Name: name, Flags: flags, Kids: kids}
}

// NewField returns one of a type.
func NewField(name string, flags term.Flags, t *term.Term) *term.Term {
	return &term.Term{Op: ir.Field, Name: name, Flags: flags, Kids: []*term.Term{t}}
}

// NewMethod returns one that needs all of some parameters.
func NewMethod(name string, flags term.Flags, result *term.Term, parameters ...*term.Term) *term.Term {
	kids := append([]*term.Term{result, nil}, parameters...)
	return &term.Term{Op: ir.Method, Name: name, Flags: flags, N: len(parameters), Kids: kids}
}

// WithArity returns the name of a type of C# that has some type arguments.
func WithArity(name string, arity int) string {
	if arity == 0 {
		return name
	}
	return name + "`" + strconv.Itoa(arity)
}

// OpenClass declares a class whose name has been read. Its scope begins with EnterBody, and CloseClass ends it.
// A local class is no entity, nor are its members.
func (r *Reader) OpenClass(h *Head, name *token.Token, arity int, isLocal bool) *Body {
	r.Explain(name)
	class := NewClass(WithArity(name.Text, arity), h.Flags, r.Scope)
	b := &Body{Class: class, Head: h, Name: name.Text, Outer: r.Body, scope: r.Scope, function: r.Function}
	switch {
	case isLocal || name.Text == "" || r.Body != nil && r.Body.Declared.Entity == nil:
		b.Scope().Kids = append(b.Scope().Kids, class)
		r.Types.Bind(class.Name, b.Scope())
		if !isLocal && r.Body != nil {
			r.Body.Add(class)
		}
	case r.Body == nil:
		r.Classes = append(r.Classes, class)
		r.declareClass(b, name, kb.SymbolKey(r.File.Path, name.Text), r.Module().Key)
	default:
		r.Body.Add(class)
		r.declareClass(b, name, kb.MemberKey(r.Body.Declared.Key, name.Text), r.Body.Declared.Key)
	}
	b.values, b.types = r.Values.Mark(), r.Types.Mark()
	r.Body, r.Function = b, Function{}
	return b
}

func (r *Reader) declareClass(b *Body, name *token.Token, key, parent string) {
	h := b.Head
	r.openSuite(b, name)
	b.Declared = r.Declare(&h.Head, key, parent, name)
	if reason := frameworks.ReasonOfAnnotations(h.Annotations); reason != "" {
		r.Out.Enter(key, reason)
	}
	if b.Suite.Entity != nil {
		r.Out.Enter(key, frameworks.RunWithTests)
	}
}

// openSuite also takes a class without tests of its own, if it is named like a suite and may inherit some.
// That is a case, so that it is listed by itself.
func (r *Reader) openSuite(b *Body, name *token.Token) {
	if b.Is(ir.Abstract|ir.Interface) || r.TestMarks == nil && r.Out.Kind != kb.SourceTest {
		return
	}
	open, inherits := r.I, false
	for ; r.At(open).Text != "{" && r.At(open).Text != ";" && r.At(open).Kind != token.End; open = r.After(open) {
		inherits = inherits || slices.Contains([]string{"extends", "implements", ":"}, r.At(open).Text)
	}
	next := sort.SearchInts(r.TestMarks, b.Head.First)
	meta := declare.TestMeta{Kind: declare.Suite, Skipped: frameworks.SkipsTest(b.Head.Annotations)}
	if next == len(r.TestMarks) || r.TestMarks[next] > r.After(open)-1 {
		if !inherits || r.Body != nil || !frameworks.IsNamedLikeSuite(name.Text) {
			return
		}
		meta.Kind = declare.Case
	}
	key, parent := kb.TestKey(r.File.Path, name.Text), r.Module().Key
	if r.Body != nil {
		if r.Body.Suite.Entity == nil {
			return
		}
		parent = r.Body.Suite.Key
		key = parent + "/" + name.Text
		meta.Skipped = meta.Skipped || r.Body.Suite.Traits.Has(kb.NeverRuns)
	}
	b.Class.Flags |= ir.Suite
	b.Suite = r.DeclareTest(&b.Head.Head, key, parent, name, meta)
	r.Out.Kind = kb.SourceTest
}

// EnterBody ends the header of a class. A suite depends on all that the header names.
func (r *Reader) EnterBody(b *Body) {
	r.Sign(b.Declared)
	if b.Suite.Entity != nil {
		r.Refs.CopyUses(r.Refs.Uses[b.Head.Uses:], b.Suite.Index)
	}
	r.Scope = b.Scope()
	b.captured = r.Values.Mark()
}

// CloseClass ends a class at the previous token.
func (r *Reader) CloseClass(b *Body) {
	r.End(b.Declared)
	r.End(b.Suite)
	r.Values.Unwind(b.values)
	r.Types.Unwind(b.types)
	r.Scope, r.Body = b.scope, b.Outer
	r.Function = b.function
}

// BindVariables declares the type parameters in the angle brackets that begin at a token, without reading them.
func (r *Reader) BindVariables(open int, owner string) *term.Term {
	if r.At(open).Text != "<" {
		return term.New(ir.List)
	}
	if r.Body != nil && r.Body.Class.Name != owner {
		owner = r.Body.Class.Name + "." + owner
	}
	list := term.New(ir.List)
	depth, isNext := 0, false
	for i := open; r.At(i).Kind != token.End && r.At(i).Kind != token.Close; i = r.After(i) {
		switch t := r.At(i); {
		case t.Text == "<":
			depth++
			isNext = depth == 1
		case t.Text == ">" && depth == 1, t.Text == ";", t.Text == "{":
			return list
		case t.Text == ">":
			depth--
		case t.Text == ",":
			isNext = depth == 1
		case t.Kind == token.Word && isNext && r.At(i-1).Text != "@":
			variable := &term.Term{Op: ir.Variable, Name: t.Text, Text: owner}
			list.Kids = append(list.Kids, variable)
			r.Types.Bind(t.Text, variable)
			isNext = false
		}
	}
	return list
}

// Bound adds a bound to the type parameter with a name.
func (r *Reader) Bound(name string, bound *term.Term) {
	if variable, _ := r.Types.Find(name); variable.Is(ir.Variable) {
		variable.Kids = append(variable.Kids, bound)
	}
}
