package extract

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

type scopeKind uint8

const (
	moduleScope scopeKind = iota
	classScope
	functionScope
	comprehensionScope
	typeScope // holds type parameters
)

type scope struct {
	kind   scopeKind
	parent *scope
	names  map[string]*binding
	// static marks the scope of a module or of a class in it. Its names are entries of the interface, each after prefix.
	static bool
	prefix string
	// closed says that the scope's code has been walked. A closure may then see any value that a name ever had.
	closed bool
	// loops is the depth of loops around the statement being walked.
	loops int
	class *class
}

type binding struct {
	name string
	home *scope
	// current is the value at this point of the code, all holds every value so far, and declared is the annotated type.
	// In a static scope, all holds the declarations and imports of the name.
	current, declared *term.Term
	all               []*term.Term
	// qualified is the full name under which it was imported, such as "typing.Optional".
	qualified               string
	imported, used, pending bool
	// binders counts the parameters and statements of its function that bind it.
	binders int
	entity  *entity
}

func (w *walker) push(kind scopeKind) *scope {
	w.scope = &scope{kind: kind, parent: w.scope, static: kind == moduleScope}
	return w.scope
}

func (s *scope) bind(name string) *binding {
	b := s.names[name]
	if b == nil {
		b = (&binding{name: name, home: s})
		if s.names == nil {
			s.names = map[string]*binding{}
		}
		s.names[name] = b
	}
	return b
}

// lookup finds a name. The names of a class are seen from its own body only.
func (w *walker) lookup(name string) *binding {
	direct := true
	for s := w.scope; s != nil; s = s.parent {
		if b := s.names[name]; b != nil && (s.kind != classScope || direct && w.sees(b)) {
			return b
		}
		direct = direct && s.kind == typeScope
	}
	return nil
}

// sees reports whether a name in a class body refers to the class's own member. In "def list(self) -> list[T]"
// it does not: the member is not bound yet, and a method or a field is never a type.
func (w *walker) sees(b *binding) bool {
	if e := b.entity; e != nil && w.annotating > 0 &&
		(e.decl.Op == ir.Function || e.decl.Op == ir.Variable && e.initializer == nil) {
		return false
	}
	return !b.pending
}

// pend marks a name in a class as not yet bound, if the current statement is the first to bind
// it. settle removes the mark.
func (w *walker) pend(name string) (settle func()) {
	if w.scope.kind != classScope || w.scope.names[name] != nil || !w.scope.static {
		return func() {}
	}
	b := w.scope.bind(name)
	b.pending = true
	return func() { b.pending = false }
}

// declare binds the names that the statements of a function or module assign, wherever they do.
func (w *walker) declare(n *node) {
	switch n.Kind {
	case syntax.Def, syntax.Class:
		w.scope.bind(n.Text).binders++
	case syntax.Assign:
		for _, target := range n.List {
			w.declareTarget(target)
		}
	case syntax.AugAssign, syntax.TypeAlias:
		w.declareTarget(n.X)
	case syntax.Import, syntax.From:
		for _, alias := range n.List {
			if name, qualified := importedAs(n, alias); name != "*" {
				b := w.scope.bind(name)
				b.qualified = qualified
				b.binders++
			}
		}
	case syntax.Scope:
		w.share(n)
	case syntax.As:
		w.declareTarget(n.Y)
	case syntax.Loop:
		w.declareTarget(n.X)
		n.Each(w.declare)
	case syntax.Clause:
		if n.Text == "except" && n.List != nil {
			w.declareTarget(n.List[0])
		}
		w.declare(n.Y)
	case syntax.Block, syntax.If, syntax.Try, syntax.With, syntax.Match:
		n.Each(w.declare)
	}
}

func (w *walker) declareTarget(n *node) {
	switch {
	case n.Is(syntax.Name):
		w.scope.bind(n.Text).binders++
	case n.Is(syntax.Tuple), n.Is(syntax.List), n.Is(syntax.Starred):
		n.Each(w.declareTarget)
	}
}

// share binds the names of a global or nonlocal statement to those of the outer scope.
func (w *walker) share(n *node) {
	s := w.scope
	if s == w.module {
		return
	}
	for _, name := range n.List {
		w.scope = s.parent
		outer := w.lookup(name.Text)
		w.scope = s
		if n.Text == "global" {
			outer = w.module.bind(name.Text)
		}
		s.bind(name.Text)
		if outer != nil {
			s.names[name.Text] = outer
		}
	}
}

// qualified returns the full name of something imported or built in, or "".
// Modules that offer the same names as typing are all reported as "typing".
func (w *walker) qualified(n *node) string {
	name := w.written(n, 4)
	for _, module := range [...]string{"typing_extensions.", "collections.abc."} {
		if rest, ok := strings.CutPrefix(name, module); ok {
			return "typing." + rest
		}
	}
	return strings.TrimPrefix(name, "builtins.")
}

func (w *walker) written(n *node, parts int) string {
	switch {
	case n.Is(syntax.Name):
		if b := w.lookup(n.Text); b != nil {
			return b.qualified
		}
		if builtins[n.Text] {
			return n.Text
		}
		if len(w.stars) > 0 {
			return w.starred(n.Text)
		}
	case n.Is(syntax.Attribute) && parts > 1:
		if owner := w.written(n.X, parts-1); owner != "" {
			return owner + "." + n.Text
		}
	}
	return ""
}

// name returns the value of a name, and records its use if it is no local.
func (w *walker) name(n *node, via kb.Via, flags term.UseFlags) *term.Term {
	b := w.lookup(n.Text)
	if b == nil && builtins[n.Text] {
		if w.stars != nil {
			w.use(w.make(ir.Global, n.Text, ""), n, via, flags|term.Tentative)
		} else {
			w.explain(n)
		}
		return w.unknown
	}
	if b == nil || b.home.static {
		t := w.make(ir.Global, n.Text, "")
		if b != nil {
			b.used, t = true, w.make(ir.Global, b.home.prefix+n.Text, "")
		}
		w.use(t, n, via, flags)
		return w.steadied(n, t)
	}
	t := b.current
	if t == nil || b.home.closed {
		t = w.unknown
		if len(b.all) > 0 {
			t = w.union(b.all...)
		}
	}
	b.used = true
	switch {
	case b.imported:
		// Its other values are no entities, but they may be what the name means.
		origins := slices.Clone(b.all)
		for i, origin := range origins {
			if origin.Op != ir.From && origin.Op != ir.Module {
				origins[i] = w.unknown
			}
		}
		w.use(w.union(origins...), n, via, flags)
	case b.qualified == "":
		w.explain(n)
	}
	if b.binders > 1 { // a loop or an exception may bring a value that flow did not see
		return w.guess(t)
	}
	return w.steadied(n, t)
}

func set(names string) map[string]bool {
	all := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		all[name] = true
	}
	return all
}

// builtins has those of Python 2 too, and the names that every module or class body is given.
var builtins = set(`
	ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError BrokenPipeError BufferError
	BytesWarning ChildProcessError ConnectionAbortedError ConnectionError ConnectionRefusedError ConnectionResetError
	DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError Exception ExceptionGroup FileExistsError
	FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError ImportError ImportWarning IndentationError
	IndexError InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError ModuleNotFoundError
	NameError NotADirectoryError NotImplemented NotImplementedError OSError OverflowError PendingDeprecationWarning
	PermissionError ProcessLookupError PythonFinalizationError RecursionError ReferenceError ResourceWarning RuntimeError
	RuntimeWarning StandardError StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError
	TimeoutError TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError
	UnicodeWarning UserWarning ValueError Warning WindowsError ZeroDivisionError __annotations__ __build_class__ __builtins__
	__cached__ __class__ __debug__ __doc__ __file__ __import__ __loader__ __module__ __name__ __package__ __path__ __qualname__
	__spec__ abs aiter all anext any ascii basestring bin bool breakpoint bytearray bytes callable chr classmethod compile
	complex copyright credits delattr dict dir divmod enumerate eval exec execfile exit filter float format frozenset getattr
	globals hasattr hash help hex id input int isinstance issubclass iter len license list locals long map max memoryview min
	next object oct open ord pow print property quit range raw_input repr reveal_type reversed round set setattr slice sorted
	staticmethod str sum super tuple type unichr unicode vars xrange zip`)
