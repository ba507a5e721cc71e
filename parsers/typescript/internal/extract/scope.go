package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// meaning says what a name is declared as, and so where it is visible: as a value, as a type or as a namespace.
type meaning uint8

const (
	valueMeaning meaning = 1 << iota
	typeMeaning
	namespaceMeaning
	anyMeaning = valueMeaning | typeMeaning | namespaceMeaning
)

// binding is what a name stands for in one scope. All its declarations there share it.
type binding struct {
	name    string
	meaning meaning
	depth   int
	outer   *binding // the binding that it shadows

	term   *term.Term // what a reference becomes; nil for a local until it is first needed
	symbol *term.Term // collects the declarations
	home   *container // nil for a local
	alias  *term.Term // the Import that it stands for, if any
	flags  term.UseFlags
	field  *term.Term // the Member that a #name stands for, or that a parameter of a constructor also declares
	blocks []*node    // the bodies of a namespace

	used      bool
	annotated bool   // declared with a type
	evolving  bool   // declared with neither type nor value, so its type comes from later assignments
	loader    bool   // it is "require", made by createRequire or declared
	basePath  string // of a router
	router    bool   // its value is an HTTP application or router
	text      *node  // its value, if that is a string
	template  *node  // likewise, if that is a template
	runner    runner
}

// container is a place whose declarations are entities: a module, or a namespace in one.
type container struct {
	key      string // the parent entity
	fragment string // what the keys of its declarations begin with
	unit     *unit  // set for a module
	name     *term.Term
	body     *term.Term // the Namespace that lists the declarations
	merges   bool       // its interfaces may merge with ones from outside the workspace
	ambient  bool       // its declarations are exported without saying so
	global   bool       // other files see its declarations without importing them
}

// scopes keeps, for each name, the innermost binding, so that a look-up is one map access.
type scopes struct {
	names    map[string]*binding
	declared []*binding
	depth    int
	spare    []binding
}

func (s *scopes) open() (mark int) {
	s.depth++
	return len(s.declared)
}

func (s *scopes) close(mark int) {
	for i := len(s.declared) - 1; i >= mark; i-- {
		s.names[s.declared[i].name] = s.declared[i].outer
	}
	s.declared = s.declared[:mark]
	s.depth--
}

func (s *scopes) lookup(name string, m meaning) *binding {
	b := s.names[name]
	for b != nil && b.meaning&m == 0 {
		b = b.outer
	}
	return b
}

// declare adds a meaning to a name in the current scope. A declaration does not merge with an import
// of the same name: it shadows the import for its own meaning only.
func (s *scopes) declare(name string, m meaning) *binding {
	outer := s.names[name]
	if outer != nil && outer.depth == s.depth && (outer.alias == nil || outer.meaning != anyMeaning) {
		outer.meaning |= m
		return outer
	}
	if len(s.spare) == 0 {
		s.spare = make([]binding, 8)
	}
	b := &s.spare[0]
	s.spare = s.spare[1:]
	b.name = name
	b.meaning = m
	b.depth = s.depth
	b.outer = outer
	s.names[name] = b
	s.declared = append(s.declared, b)
	return b
}

// declareIn declares a name that is an entity when c is not nil.
func (w *walker) declareIn(c *container, name string, m meaning) *binding {
	b := w.declare(name, m)
	if c == nil || b.home != nil {
		return b
	}
	b.home, b.symbol = c, w.named(ir.Symbol, name)
	b.symbol.Text = c.fragment + escapeName(name)
	if c.unit != nil {
		b.term = w.named(ir.Ref, c.unit.prefix+name)
		w.entry(c.unit, name).Kids[ir.Declared] = b.symbol
	} else {
		b.term = w.named(ir.Member, name, c.name)
		c.body.Kids = append(c.body.Kids, b.symbol)
	}
	return b
}

func escapeName(name string) string {
	for i := range len(name) {
		if name[i] == '.' || name[i] == '%' {
			return kb.MemberKey("", name)[1:]
		}
	}
	return name
}

// termOf returns what a reference to a binding becomes. A local that is used
// before the walk reaches its declaration gets a Symbol to be filled in then.
func (w *walker) termOf(b *binding) *term.Term {
	if b.alias != nil {
		return b.alias
	}
	if b.term == nil {
		b.symbol = w.term(ir.Symbol)
		b.term = b.symbol
	}
	return b.term
}

// define adds a declaration to a binding.
func (w *walker) define(b *binding, declaration *term.Term) {
	if b.symbol == nil {
		b.symbol = w.term(ir.Symbol)
		b.term = b.symbol
	}
	b.symbol.Kids = append(b.symbol.Kids, declaration)
}

// defineVariable gives a variable its type. References to a plain local become that type directly,
// so that adding or renaming a local does not change the file's interface.
func (w *walker) defineVariable(b *binding, t *term.Term) {
	if b.term == nil && b.meaning == valueMeaning {
		b.term = t
	} else if b.symbol != nil || b.term == nil {
		w.define(b, w.term(ir.Variable, t))
	}
}

var meanings = [...]meaning{
	syntax.Function:  valueMeaning,
	syntax.Class:     valueMeaning | typeMeaning,
	syntax.Interface: typeMeaning,
	syntax.Alias:     typeMeaning,
	syntax.Enum:      anyMeaning,
	syntax.Namespace: valueMeaning | namespaceMeaning,
}

// declaredName returns the name of a declaration, which only a default export may lack.
func (w *walker) declaredName(n *node) string {
	if n.Name.Is(syntax.Ident) {
		return w.tree.Value(n.Name)
	}
	if n.Has(syntax.Default) {
		return "default"
	}
	return ""
}

// hoist declares what a list of statements declares, ahead of walking it.
func (w *walker) hoist(list *node, c *container) {
	for n := list; n != nil; n = n.Next {
		switch n.Kind {
		case syntax.Variables:
			if !n.Has(syntax.Var) || c != nil {
				w.hoistVariables(n, c)
			}
		case syntax.Function, syntax.Class, syntax.Interface, syntax.Alias, syntax.Enum, syntax.Namespace:
			name := w.declaredName(n)
			if name == "" || n.Has(syntax.Global) {
				continue
			}
			m := meanings[n.Kind]
			if n.Kind == syntax.Namespace && !holdsValues(n) && w.lookup(name, valueMeaning) != nil {
				m = namespaceMeaning
			}
			b := w.declareIn(c, name, m)
			b.loader = name == "require" && n.Has(syntax.Declare)
			if n.Kind == syntax.Namespace {
				b.blocks = append(b.blocks, n)
			}
		}
	}
}

// holdsValues reports whether a namespace exists at run time, and so hides a value of its name.
func holdsValues(namespace *node) bool {
	for n := namespace.List; n != nil; n = n.Next {
		if n.Kind != syntax.Interface && n.Kind != syntax.Alias {
			return true
		}
	}
	return false
}

func (w *walker) hoistVariables(n *node, c *container) {
	for v := n.List; v != nil; v = v.Next {
		source := w.moduleValue(v.Expr)
		if source == nil || !w.hoistLoaded(v.Name, source, w.aliasHome(n, c)) {
			w.hoistPattern(v.Name, c)
		}
		if w.isName(v.Name, "require") && (n.Has(syntax.Declare) || v.Expr.Is(syntax.Call)) {
			w.names["require"].loader = true
		}
	}
}

// aliasHome returns the container in which `const x = require(…)` declares an entity.
// That is nil in JavaScript, where the statement is only an import unless it is exported.
func (w *walker) aliasHome(n *node, c *container) *container {
	if w.typed || n.Has(syntax.Exported) {
		return c
	}
	return nil
}

func (w *walker) hoistPattern(n *node, c *container) {
	if n.Is(syntax.Ident) {
		w.declareIn(c, w.tree.Value(n), valueMeaning)
	} else if n != nil {
		for element := n.List; element != nil; element = element.Next {
			w.hoistPattern(element.Name, c)
		}
	}
}

// hoistVars declares the "var" variables of a function's statements, however deep in blocks they are.
func (w *walker) hoistVars(list *node, c *container) {
	for n := list; n != nil && w.tree.HasVar; n = n.Next {
		switch n.Kind {
		case syntax.Variables:
			if n.Has(syntax.Var) {
				w.hoistVariables(n, c)
			}
		case syntax.Block, syntax.If, syntax.For, syntax.ForEach, syntax.Switch, syntax.Try, syntax.Catch:
			w.hoistVars(n.Name, nil)
			w.hoistVars(n.List, nil)
			w.hoistVars(n.Expr, nil)
		}
	}
}

// reference resolves an identifier and records its use, if it can lead to an entity.
func (w *walker) reference(n *node, m meaning, via kb.Via, flags term.UseFlags) *term.Term {
	name := w.tree.Value(n)
	b := w.lookup(name, m)
	if b == nil && w.component != nil && strings.HasPrefix(name, "$") { // the value of a Svelte store
		b = w.lookup(name[1:], m)
	}
	if b == nil {
		return w.global(n, m, via, flags)
	}
	b.used = b.used || flags&term.SiteOnly == 0
	if b.alias != nil {
		w.use(b.alias, n, via, flags|b.flags)
	}
	if b.home != nil {
		w.use(b.term, n, via, flags|ir.Named)
	}
	if b.field != nil {
		w.use(b.field, n, via, flags|term.SiteOnly)
	} else if b.alias == nil && b.home == nil {
		w.explain(n)
	}
	t := w.termOf(b)
	if m == valueMeaning {
		t = w.narrowedType(b, n, t)
	}
	return t
}
