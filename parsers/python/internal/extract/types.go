package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

var (
	sequences = set(
		`list set frozenset collections.deque typing.List typing.Set typing.FrozenSet typing.Deque typing.Sequence
		typing.MutableSequence typing.MutableSet typing.AbstractSet typing.Collection typing.Iterable typing.Iterator typing.Generator
		typing.AsyncIterable typing.AsyncIterator typing.AsyncGenerator typing.Reversible typing.ValuesView typing.KeysView`,
	)
	mappings = set(
		`dict collections.OrderedDict collections.defaultdict collections.ChainMap typing.Dict typing.DefaultDict
		typing.OrderedDict typing.ChainMap typing.Mapping typing.MutableMapping`,
	)
	// holders have one type argument, which is what their get() returns. They are modelled as mappings.
	holders  = set(`contextvars.ContextVar queue.Queue queue.SimpleQueue asyncio.Queue`)
	contexts = set(
		`typing.ContextManager typing.AsyncContextManager contextlib.AbstractContextManager contextlib.AbstractAsyncContextManager`,
	)
)

func isBuiltinType(name string) bool {
	switch name {
	case "list", "set", "frozenset", "dict", "tuple", "type", "str", "bytes", "int", "float", "object":
		return true
	}
	return false
}

// annotation records the uses in an annotation, and returns the type that it stands for.
func (w *walker) annotation(n *node) *term.Term {
	if n == nil {
		return w.unknown
	}
	w.annotating++
	t := w.typeOf(n)
	w.annotating--
	return t
}

func (w *walker) typeOf(n *node) *term.Term {
	switch n.Kind {
	case syntax.Constant:
		return w.nothing
	case syntax.String:
		return w.quotedType(n)
	case syntax.Binary:
		return w.union(w.typesOf(n.List)...)
	case syntax.List, syntax.Tuple:
		w.typesOf(n.List)
	case syntax.Name, syntax.Attribute:
		return w.namedType(n, nil)
	case syntax.Subscript:
		return w.namedType(n.X, n.List)
	default:
		w.value(n)
	}
	return w.unknown
}

func (w *walker) typesOf(list []*node) []*term.Term {
	types := make([]*term.Term, len(list))
	for i, n := range list {
		types[i] = w.typeOf(n)
	}
	return types
}

// value walks a part of an annotation that is no type, such as Depends(f) in Annotated.
func (w *walker) value(n *node) {
	annotating := w.annotating
	w.annotating = 0
	w.expression(n)
	w.annotating = annotating
}

func (w *walker) quotedType(n *node) *term.Term {
	const maxQuoted = 3
	written := w.file.Text[n.Start:n.End]
	at := strings.Index(written[1:], n.Text) + 1
	if at == 0 || n.Formatted || w.quoted >= maxQuoted {
		return w.unknown
	}
	inner := syntax.ParseExpression(w.file.Text, int(n.Start)+at, int(n.Start)+at+len(n.Text))
	if inner == nil {
		return w.unknown
	}
	w.quoted++
	t := w.typeOf(inner)
	w.quoted--
	return t
}

func (w *walker) namedType(head *node, list []*node) *term.Term {
	named := w.operand(head, kb.ViaUse, 0)
	name := w.qualified(head)
	if name == "typing.Literal" || name == "typing.Annotated" && list != nil {
		result := w.guess(w.scalar) // or a member of an enumeration
		if name == "typing.Annotated" {
			result, list = w.typeOf(list[0]), list[1:]
		}
		for _, n := range list {
			w.value(n)
		}
		return result
	}
	arguments := w.typesOf(list)
	if container := w.container(name, arguments); container != nil {
		return container
	}
	first, last := w.unknown, w.unknown
	if len(arguments) > 0 {
		first = arguments[0]
		last = arguments[len(arguments)-1]
	}
	switch name {
	case "typing.Optional",
		"typing.ClassVar",
		"typing.Final",
		"typing.Required",
		"typing.NotRequired",
		"typing.Awaitable",
		"dataclasses.InitVar":
		return first
	case "typing.Coroutine":
		return last
	case "typing.Union":
		return w.union(arguments...)
	case "type", "typing.Type":
		return w.derive(ir.ClassOf, "", first)
	case "typing.Callable":
		return w.make(ir.Function, "", "", last)
	case "typing.Self":
		for s := w.scope; s != nil; s = s.parent {
			if s.class != nil {
				return w.make(ir.Self, "", "", s.class.reference)
			}
		}
	}
	if strings.HasPrefix(name, "typing.") {
		return w.unknown
	}
	if frameworks.IsPythonStandIn(lastName(head)) {
		named = w.guess(named)
	}
	return w.derive(ir.Instance, "", append([]*term.Term{named}, arguments...)...)
}

// container returns the type that a class of the standard library stands for, or nil if it is none that is modelled.
func (w *walker) container(name string, arguments []*term.Term) *term.Term {
	argument := func(i int) *term.Term {
		if i < len(arguments) {
			return arguments[i]
		}
		return w.unknown
	}
	switch tuple := name == "tuple" || name == "typing.Tuple"; {
	case name == "":
	case sequences[name], tuple && (len(arguments) == 0 || len(arguments) == 2 && arguments[1] == w.nothing):
		return w.builtin(ir.Sequence, argument(0))
	case tuple:
		return w.builtin(ir.Tuple, arguments...)
	case mappings[name]:
		return w.builtin(ir.Mapping, argument(0), argument(1))
	case holders[name]:
		return w.builtin(ir.Mapping, w.unknown, argument(0))
	case contexts[name]:
		return w.builtin(ir.Context, argument(0))
	case name == "str" || name == "bytes" || name == "bytearray":
		return w.text
	case name == "int" || name == "float" || name == "bool" || name == "complex":
		return w.scalar
	}
	return nil
}

// typeParameters opens a scope for the type parameters of a definition, and returns them.
func (w *walker) typeParameters(list []*node) (parameters []*term.Term) {
	s := w.push(typeScope)
	for _, p := range list {
		w.explain(p)
		b := s.bind(p.Text)
		parameter := w.make(ir.TypeVar, p.Text, "", w.annotation(p.X))
		w.annotation(p.Y)
		w.store(b, w.make(ir.Alias, "", "", parameter))
		parameters = append(parameters, parameter)
	}
	return parameters
}
