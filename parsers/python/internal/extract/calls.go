package extract

import (
	"strings"
	"unicode"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

func (w *walker) call(n *node) *term.Term {
	function := w.operand(n.X, kb.ViaCall, 0)
	name := w.qualified(n.X)
	if len(n.List) == 2 && (name == "typing.cast" || name == "typing.NewType") {
		if name == "typing.NewType" {
			return w.derive(ir.Alias, "", w.annotation(n.List[1]))
		}
		cast := w.annotation(n.List[0])
		w.expression(n.List[1])
		return cast
	}
	if name == "typing.TypeVar" && n.List != nil {
		return w.typeVariable(n)
	}
	w.noteRequest(n)
	w.noteLoading(n, name)
	leave := w.routeCall(n, name)
	arguments := w.each(n.List)
	leave()
	switch {
	case arguments == nil:
	case frameworks.IsPythonRecordCopy(name):
		function = w.derive(ir.ClassOf, "", arguments[0])
	case frameworks.IsDjangoGetter(name):
		function = w.derive(ir.Member, "get", w.derive(ir.Rows, "", arguments[0]))
	case unguessed(function).Op == ir.Member && n.X.Text == frameworks.PythonTupleCopy:
		function = w.derive(ir.ClassOf, "", unguessed(function).Kids[0])
	}
	w.keywords(n, name, function)
	w.fieldNames(n, function)
	if result := w.libraryCall(name, n, arguments); result != nil {
		return result
	}
	// Of the arguments, only a class is kept, for "def get(cls: type[T]) -> T".
	// Keeping the others would make the interface change with every edit of a body.
	if n.List != nil && n.List[0].Kind != syntax.Call && arguments[0] != w.unknown &&
		strings.IndexFunc(lastName(n.List[0]), unicode.IsUpper) == 0 {
		return w.derive(ir.Call, "", function, arguments[0])
	}
	return w.derive(ir.Call, "", function)
}

// keywords records the keyword arguments of a call, which may name fields. name is the callee's qualified name.
func (w *walker) keywords(call *node, name string, function *term.Term) {
	for _, argument := range call.List {
		switch {
		case argument.Kind != syntax.Keyword:
		case builtins[name] && name != "dict" && name != "type":
			w.explain(argument)
		case function != w.unknown:
			w.use(w.make(ir.Keyword, argument.Text, "", function), argument, kb.ViaUse, term.Tentative)
		}
	}
}

// typeVariable walks a call of TypeVar.
func (w *walker) typeVariable(call *node) *term.Term {
	bound := w.unknown
	for _, argument := range call.List[1:] {
		switch {
		case argument.Kind != syntax.Keyword:
			w.annotation(argument)
		case argument.Text == "bound":
			bound = w.annotation(argument.X)
		default:
			w.annotation(argument.X)
		}
	}
	return w.make(ir.Alias, "", "", w.make(ir.TypeVar, call.List[0].Text, "", bound))
}

// libraryCall returns the result of a well-known function, or nil.
func (w *walker) libraryCall(name string, n *node, arguments []*term.Term) *term.Term {
	first := w.unknown
	if len(arguments) > 0 && n.List[0].Kind != syntax.Keyword && n.List[0].Kind != syntax.Starred {
		first = arguments[0]
	}
	element := func(of *term.Term) *term.Term { return w.derive(ir.Element, "", of) }
	switch name {
	case "super":
		if len(arguments) == 2 {
			return w.derive(ir.Super, "", first)
		}
		for f := w.function; f != nil; f = f.outer {
			if f.class != nil {
				return w.make(ir.Super, "", "", f.class.reference)
			}
		}
	case "type":
		if len(arguments) == 1 {
			return w.derive(ir.ClassOf, "", first)
		}
	case "list", "set", "frozenset", "tuple", "sorted", "reversed", "iter", "collections.deque":
		return w.builtin(ir.Sequence, element(first))
	case "next", "anext":
		return w.guess(element(first)) // or the default
	case "enumerate":
		return w.builtin(ir.Sequence, w.builtin(ir.Tuple, w.scalar, element(first)))
	case "zip":
		for i, argument := range arguments {
			arguments[i] = element(argument)
		}
		return w.builtin(ir.Sequence, w.builtin(ir.Tuple, arguments...))
	case "dict", "collections.OrderedDict", "collections.defaultdict":
		return w.builtin(ir.Mapping, w.unknown, w.unknown)
	case "str", "repr", "bytes", "bytearray", "format", "chr":
		return w.text
	case "int", "float", "bool", "len", "isinstance", "hasattr":
		return w.scalar
	case "copy.copy", "copy.deepcopy":
		return first
	case "contextlib.closing":
		return w.builtin(ir.Context, first)
	case "importlib.import_module", "__import__", "pytest.importorskip":
		return w.load(n, name)
	}
	switch {
	case frameworks.IsPythonRecordCopy(name):
		return first
	case frameworks.IsDjangoReference(name):
		return w.guess(w.derive(ir.Instance, "", w.referredModel(n, first)))
	}
	return w.alchemyCall(n, name, first)
}
