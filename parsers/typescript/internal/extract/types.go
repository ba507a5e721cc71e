package extract

import (
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// typ lowers a type, which may be absent, and records the names that it uses.
func (w *walker) typ(n *node) *term.Term {
	if n == nil {
		return w.unknown
	}
	w.erased++
	t := w.lowerType(n)
	w.erased--
	return t
}

func (w *walker) lowerType(n *node) *term.Term {
	switch n.Kind {
	case syntax.KeywordType:
		return w.keywordType(n.Op)
	case syntax.String:
		w.noteProse(n)
		return w.literal("string", w.tree.Value(n))
	case syntax.Number:
		return w.literal("number", w.tree.Value(n))
	case syntax.This:
		return w.this
	case syntax.TypeRef:
		name := w.qualified(n.Expr, typeMeaning, kb.ViaType, 0)
		if name.Op == ir.TypeParam {
			return name
		}
		return w.withArguments(ir.TypeRef, name, n.Head)
	case syntax.TypeQuery:
		t := w.operand(n.Expr, kb.ViaType, 0)
		w.types(ir.List, n.Head)
		return t
	case syntax.ImportType:
		return w.importType(n)
	case syntax.ArrayType:
		return w.arrayOf(w.typ(n.Type))
	case syntax.TupleType:
		return w.types(ir.Tuple, n.List)
	case syntax.UnionType:
		return w.types(ir.Union, n.List)
	case syntax.Intersection:
		return w.types(ir.Intersection, n.List)
	case syntax.TemplateType:
		w.types(ir.List, n.List)
		return w.text
	case syntax.ObjectType:
		return w.objectType(n, nil)
	case syntax.CallSignature:
		return w.signature(n, nil, w.this)
	case syntax.IndexedType:
		return w.indexedType(n)
	case syntax.KeyOf:
		return w.term(ir.KeyOf, w.typ(n.Type))
	case syntax.MappedType:
		keys := w.typ(n.Head.Type)
		mark := w.open()
		key := w.declareTypeParameter(n.Head)
		key.Kids[0] = keys
		t := w.term(ir.Mapped, key, w.typ(n.Type))
		if n.Name != nil {
			t.Kids = append(t.Kids, w.typ(n.Name))
		}
		if n.Has(syntax.Optional) {
			t.Flags = ir.Optional
		}
		w.close(mark)
		return t
	case syntax.ConditionalType:
		return w.conditionalType(n)
	case syntax.Infer:
		return w.inferType(n.Head)
	}
	return w.unknown
}

// aliased lowers the type that an alias stands for. The members of its object types belong to the entity e, if there
// is one, also where they are parts of a union, of an intersection or of a wrapper such as Readonly<{…}>.
func (w *walker) aliased(n *node, e *entity) *term.Term {
	if n == nil || e == nil {
		return w.typ(n)
	}
	w.erased++
	defer func() { w.erased-- }()
	var t *term.Term
	parts := n.List
	switch {
	case n.Kind == syntax.ObjectType:
		return w.objectType(n, e)
	case n.Kind == syntax.UnionType:
		t = w.sized(ir.Union, parts)
	case n.Kind == syntax.Intersection:
		t = w.sized(ir.Intersection, parts)
	case n.Kind == syntax.TypeRef && n.Head != nil && n.Head.Next == nil && keepsMembers(w.tree.Value(n.Expr)):
		parts = n.Head
		t = w.sized(ir.TypeRef, parts, w.qualified(n.Expr, typeMeaning, kb.ViaType, 0))
	default:
		return w.typ(n)
	}
	for part := parts; part != nil; part = part.Next {
		t.Kids = append(t.Kids, w.aliased(part, e))
	}
	return t
}

// keepsMembers reports whether a generic type of this name has just the members of its argument.
func keepsMembers(name string) bool {
	switch name {
	case "Readonly", "Partial", "Required", "DeepReadonly", "DeepPartial", "Mutable", "Prettify", "Simplify":
		return true
	}
	return false
}

// objectType lowers "{ … }". Its members are entities when e is not nil.
func (w *walker) objectType(n *node, e *entity) *term.Term {
	t := w.sized(ir.Object, n.List)
	w.members(
		n.List,
		&owner{entity: e, members: t, this: w.this, static: w.unknown, super: w.unknown, staticSuper: w.unknown},
	)
	return t
}

// indexedType lowers T["k"], which is a use of the member k.
func (w *walker) indexedType(n *node) *term.Term {
	receiver := w.typ(n.Type)
	if n.List.Is(syntax.String) && w.tree.Value(n.List) != "" {
		w.use(w.named(ir.Member, w.tree.Value(n.List), receiver), n.List, kb.ViaType, 0)
	}
	return w.term(ir.Index, receiver, w.typ(n.List))
}

func (w *walker) keywordType(keyword syntax.Token) *term.Term {
	switch keyword {
	case syntax.KwAny:
		return w.any
	case syntax.KwString:
		return w.text
	case syntax.KwNumber:
		return w.number
	case syntax.KwBoolean:
		return w.boolean
	case syntax.KwTrue:
		return w.literal("boolean", "true")
	case syntax.KwFalse:
		return w.literal("boolean", "false")
	case syntax.KwVoid, syntax.KwNull, syntax.KwUndefined:
		return w.void
	case syntax.KwBigint:
		return w.named(ir.Primitive, "bigint")
	case syntax.KwSymbol:
		return w.named(ir.Primitive, "symbol")
	case syntax.KwNever:
		return w.term(ir.Union)
	case syntax.KwObject:
		return w.term(ir.Object)
	}
	return w.unknown
}

// types lowers a list of types into the kids of one term, after the given ones.
func (w *walker) types(op term.Op, list *node, first ...*term.Term) *term.Term {
	t := w.sized(op, list, first...)
	for n := list; n != nil; n = n.Next {
		kid := w.typ(n)
		if n.Has(syntax.Rest) {
			kid = w.term(ir.Spread, kid)
		}
		t.Kids = append(t.Kids, kid)
	}
	return t
}

func (w *walker) withArguments(op term.Op, name *term.Term, arguments *node) *term.Term {
	if t := w.types(op, arguments, name); name.Op != ir.Opaque {
		return t
	}
	return name
}

// qualified lowers a name, or names joined by dots, that stands for a declaration.
func (w *walker) qualified(n *node, m meaning, via kb.Via, flags term.UseFlags) *term.Term {
	switch {
	case n.Is(syntax.Ident):
		return w.reference(n, m, via, flags)
	case n.Is(syntax.Member):
		left := namespaceMeaning
		if m == anyMeaning {
			left = m
		}
		receiver := w.qualified(n.Expr, left, kb.ViaUse, term.Receiver|flags&term.SiteOnly)
		return w.qualifiedMember(receiver, n, via, flags)
	}
	return w.expr(n, nil)
}

func (w *walker) qualifiedMember(left *term.Term, n *node, via kb.Via, flags term.UseFlags) *term.Term {
	name := n
	if n.Kind == syntax.Member {
		name = n.Name
	}
	if left.Op == ir.Opaque {
		return left
	}
	t := w.named(ir.Member, w.tree.Value(name), left)
	w.use(t, n, via, flags|ir.Named)
	return t
}

func (w *walker) importType(n *node) *term.Term {
	if !n.List.Is(syntax.String) {
		return w.unknown
	}
	w.load(n.List, term.TypeOnly)
	t := w.importedPath(w.imported(w.tree.Value(n.List), ir.Whole, 0), n.Expr, 0)
	if generic := w.withArguments(ir.TypeRef, t, n.Head); n.Op != syntax.KwTypeof {
		return generic
	}
	return t
}

func (w *walker) importedPath(module *term.Term, n *node, flags term.UseFlags) *term.Term {
	if n == nil {
		return module
	}
	if n.Kind == syntax.Member {
		module = w.importedPath(module, n.Expr, term.Receiver)
	}
	return w.qualifiedMember(module, n, kb.ViaType, flags)
}

// conditionalType scopes the "infer" parameters to the pattern and the true branch.
func (w *walker) conditionalType(n *node) *term.Term {
	checked := w.typ(n.List)
	pattern := n.List.Next
	mark, outer := w.open(), w.inferred
	inferred := w.term(ir.List)
	w.hoistInferred(pattern, inferred)
	w.inferred = inferred
	patternType := w.typ(pattern)
	w.inferred = outer
	yes := w.typ(pattern.Next)
	w.close(mark)
	return w.term(ir.Conditional, inferred, checked, patternType, yes, w.typ(pattern.Next.Next))
}

// hoistInferred declares the "infer" parameters of a pattern, which may lie in scopes of their own.
func (w *walker) hoistInferred(n *node, into *term.Term) {
	if n.Kind == syntax.Infer {
		into.Kids = append(into.Kids, w.declareTypeParameter(n.Head))
		return
	}
	if n.Kind == syntax.ConditionalType {
		return
	}
	for _, list := range [...]*node{n.Head, n.List, n.Type} {
		for kid := list; kid != nil; kid = kid.Next {
			w.hoistInferred(kid, into)
		}
	}
}

func (w *walker) inferType(param *node) *term.Term {
	constraint := w.typ(param.Type)
	b := w.lookup(w.tree.Value(param.Name), typeMeaning)
	if w.inferred == nil || b == nil || b.term == nil || b.term.Op != ir.TypeParam {
		return w.unknown
	}
	if param.Type != nil {
		b.term.Kids[0] = constraint
	}
	return b.term
}
