package read

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// Member adds a member of a kind to the class that is being read, and declares its entity. End must follow.
// The name of the entity is that of the term, and written is the word where it stands.
func (r *Reader) Member(h *Head, member *term.Term, written *token.Token, kind string) reader.Declared {
	b := r.Body
	b.Add(member)
	if kind != "constructor" { // that word is the name of the class, and changes with it
		r.Explain(written)
	}
	if b.Declared.Entity == nil || member.Name == "" {
		member.Flags |= ir.Unlisted
		return reader.Declared{}
	}
	name := &token.Token{Text: strings.TrimPrefix(member.Name, "@"), At: written.At}
	isTest := member.Is(ir.Method) && frameworks.IsTestMethod(h.Annotations)
	if isTest && b.Suite.Entity != nil {
		return r.testCase(h, member, name)
	}
	h.Meta.Kind = kind
	key, parent := kb.MemberKey(b.Declared.Key, name.Text), b.Declared.Key
	// What the runner calls around each test belongs to the suite, as a constructor does to its class.
	isHook := isTest || frameworks.IsTestHook(h.Annotations) ||
		b.Suite.Entity != nil && (kind == "constructor" || frameworks.IsTestHookName(name.Text))
	if isHook && b.Suite.Entity != nil {
		parent = b.Suite.Key
	}
	d := r.Declare(&h.Head, key, parent, name)
	if isHook {
		d.Traits |= kb.Constructs
		r.Out.Enter(key, frameworks.RunWithTests)
	} else if reason := frameworks.ReasonOfAnnotations(h.Annotations); reason != "" {
		r.Out.Enter(key, reason)
		if member.Is(ir.Method) {
			r.Entry(b.Declared, reason)
		}
	}
	return d
}

func (r *Reader) testCase(h *Head, member *term.Term, name *token.Token) reader.Declared {
	suite := r.Body.Suite
	meta := declare.TestMeta{Kind: declare.Case, Each: frameworks.RepeatsTest(h.Annotations)}
	meta.Skipped = frameworks.SkipsTest(h.Annotations) || suite.Traits.Has(kb.NeverRuns)
	member.Text = suite.Key + "/" + name.Text
	d := r.DeclareTest(&h.Head, member.Text, suite.Key, name, meta)
	d.Summary = cmp.Or(declare.Line(frameworks.TitleOfTest(h.Annotations), declare.MaxSummary), d.Summary)
	for _, source := range frameworks.SourcesOfTest(h.Annotations, name.Text) {
		r.Imply(r.Make(ir.MethodName, source, "", r.Scope), source, r.placeOf(source, h), kb.ViaUse).Flags |= term.Tentative
	}
	return d
}

// placeOf returns the offset of a string among the annotations of a declaration, or else that of the first.
func (r *Reader) placeOf(text string, h *Head) int {
	for _, t := range r.Tokens[h.First:h.Signed] {
		if t.Kind == token.String && t.Unquoted() == text {
			return t.At
		}
	}
	return r.At(h.First).At
}

// Initialiser says that the class has code which runs on its first use, or with each instance.
func (r *Reader) Initialiser(h *Head) {
	if h.Flags&ir.Static != 0 {
		r.Body.Class.Flags |= ir.Initialises
	}
}

// Overriding records that a member may override others. of is the only interface that counts, or nil.
// With the flag Interface, it can implement a member but override none.
func (r *Reader) Overriding(h *Head, member *term.Term, written *token.Token, of *term.Term, flags term.Flags) {
	if !h.Overrides && (member.Has(ir.Static|ir.Private) || !r.Body.HasBases()) {
		return
	}
	t := &term.Term{Op: ir.Override, Flags: flags, Name: member.Name, Kids: []*term.Term{r.Body.Scope(), member, of}}
	use := r.Imply(t, member.Name, written.At, kb.ViaOverrides)
	if h.Overrides {
		use.Flags |= ir.Overrides
	}
}

// Entry makes an entry point of a declaration, if that is an entity.
func (r *Reader) Entry(d reader.Declared, reason string) {
	if d.Entity == nil || d.Type != kb.Symbol {
		return
	}
	r.Out.Enter(d.Key, reason)
	if reason == frameworks.IsAProgram || reason == frameworks.ServesARoute {
		r.Out.Enter(r.Body.Declared.Key, frameworks.HoldsAnEntry)
	}
}

// Serves records the routes that a method serves.
func (r *Reader) Serves(d reader.Declared, router *term.Term, routes []declare.Route, prefix string) {
	if d.Entity == nil {
		return
	}
	for _, served := range routes {
		r.Refs.Routes = append(r.Refs.Routes, term.Route{
			User: d.Index, Line: r.File.Line(d.Anchor), Method: served.Method, Path: served.Path,
			Router: term.Place{Term: router, Key: r.Body.Declared.Key}, Targets: []term.Place{{Key: d.Key}},
		})
		served.Path = frameworks.UnderPrefix(prefix, served.Path, r.Body.Name, d.Name)
		reader.AddFact(d.Entity, served.Fact(d.Spans[0]))
		r.Entry(d, frameworks.ServesARoute)
	}
}

// Retag changes the via of the types that have been named since some number of uses.
func (r *Reader) Retag(since int, via kb.Via) {
	for i := since; i < len(r.Refs.Uses); i++ {
		if use := &r.Refs.Uses[i]; use.Via == kb.ViaType && !use.Has(term.Receiver) {
			use.Via = via
		}
	}
}

// RetagNamed changes the via of the use that names a type, apart from its arguments, and returns that use.
func (r *Reader) RetagNamed(since int, t *term.Term, via kb.Via) *term.Use {
	for t.Is(ir.Applied) || t.Is(ir.Nullable) {
		t = t.Kids[0]
	}
	for i := since; i < len(r.Refs.Uses); i++ {
		if use := &r.Refs.Uses[i]; use.Term == t {
			use.Via = via
			return use
		}
	}
	return &term.Use{}
}

// UseWhole says that a type is used as a value, as in typeof(Cart) and Cart.class.
func (r *Reader) UseWhole(since int, t *term.Term) { r.RetagNamed(since, t, kb.ViaUse).Flags = 0 }

// Inherit adds a base that has been read since some number of uses. Linking tells a class from an interface.
func (r *Reader) Inherit(b *Body, since int, base *term.Term) {
	b.AddBase(base)
	if use := r.RetagNamed(since, base, kb.ViaExtends); b.Is(ir.Interface) {
		use.Flags |= ir.OfInterface
	}
}

// Constant remembers the string at the current token, if that is all of an initialiser.
func (r *Reader) Constant(name string) {
	if r.Tok.Kind == token.String && r.Peek(1) == ";" {
		r.Constants[name] = r.Tok.Unquoted()
	}
}

// Field is one that is being read.
type Field struct {
	Head *Head
	Term *term.Term
	reader.Declared
}

// Fields reads a declaration of one or more, whose type and first name have been read. rest reads what follows each name.
func (r *Reader) Fields(h *Head, t *term.Term, name *token.Token, rest func(Field)) {
	shared := slices.Clone(r.Refs.Uses[h.Uses:])
	lead := strings.TrimSuffix(r.Code(h.Signed, declare.MaxSignature), name.Text)
	for {
		first := r.I - 1
		f := Field{Head: h, Term: NewField(name.Text, h.Flags, t)}
		f.Declared = r.Member(h, f.Term, name, "property")
		rest(f)
		r.SignAs(f.Declared, lead+r.Code(first, declare.MaxInitializer+len(name.Text)))
		more := r.Eat(",")
		if !more {
			r.EndStatement()
		}
		r.End(f.Declared)
		if !more {
			return
		}
		next := *h
		next.First, next.Signed = r.I, r.I
		next.Uses = len(r.Refs.Uses)
		h, name = &next, r.Name()
		r.Refs.CopyUses(shared, r.User)
	}
}
