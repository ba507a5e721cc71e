package extract

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// marks are the pytest marks of a test, including those of its class and its module.
type marks struct {
	// skipped is not set by skipif, since that test may run.
	skipped, each bool
	// fixtures are the names in usefixtures. parameters are those that parametrize fills, which
	// are therefore not fixtures.
	fixtures, parameters []string
}

// marksOf returns the outer marks, plus those of the decorators and of a pytestmark variable in the body.
func (w *walker) marksOf(decorators []*node, body *node, outer marks) marks {
	m := marks{
		skipped:    outer.skipped,
		each:       outer.each,
		fixtures:   slices.Clip(outer.fixtures),
		parameters: slices.Clip(outer.parameters),
	}
	all := slices.Clip(decorators)
	for i := 0; body != nil && i < len(body.List); i++ {
		if n := body.List[i]; n.Kind == syntax.Assign && n.List[0].Text == frameworks.PytestMarks && n.X != nil {
			all = append(all, n.X)
			if n.X.Kind == syntax.List || n.X.Kind == syntax.Tuple {
				all = append(all, n.X.List...)
			}
		}
	}
	for _, mark := range all {
		switch name := lastName(mark); {
		case name == "skip":
			m.skipped = true
		case mark.Kind != syntax.Call || mark.List == nil:
		case name == "usefixtures":
			for _, argument := range mark.List {
				names, _ := literals(argument)
				m.fixtures = append(m.fixtures, names...)
			}
		case name == "parametrize":
			m.each = true
			names, _ := literals(mark.List[0])
			indirect := keyword(mark, "indirect")
			through, _ := literals(indirect)
			for _, name := range strings.Fields(strings.ReplaceAll(strings.Join(names, ","), ",", " ")) {
				if !isTrue(indirect) && !slices.Contains(through, name) {
					m.parameters = append(m.parameters, name)
				}
			}
		}
	}
	return m
}

func isTrue(n *node) bool { return n.Is(syntax.Constant) && n.Text == "True" }

// wireTest records the fixtures that a test or a fixture asks for, and gives their types to its parameters.
// It returns the parameters that ask.
func (w *walker) wireTest(n *node, f *function, t traits, parameters []*term.Term) (requests []*node) {
	e, from := f.entity, w.nothing
	if f.class != nil {
		from = f.class.reference
		if isCaseDef(n) && w.testFile {
			f.class.addWord(n.Text)
		}
	}
	var m marks
	asker := ""
	switch {
	case e.decl.Op != ir.Function:
		return nil
	case t.fixture != nil:
		asker = e.decl.Name
		w.declareFixture(e, f.class, t.fixture)
	case e.test != nil:
		m = e.test.marks
		if f.class == nil {
			w.use(w.nothing, n.X, kb.ViaCall, ir.Collected).Name = n.Text
		}
	default:
		return nil
	}
	for _, name := range m.fixtures {
		w.use(w.make(ir.Fixture, name, asker, from), n.X, kb.ViaUse, ir.Requested).Name = name
	}
	for i, p := range n.X.List {
		if p.Text == "" || p.Stars > 0 || p.Y != nil || i == 0 && f.receiver != nil || slices.Contains(m.parameters, p.Text) {
			continue
		}
		fixture := w.make(ir.Fixture, p.Text, asker, from)
		w.use(fixture, p, kb.ViaUse, ir.Requested)
		requests = append(requests, p)
		if p.X == nil {
			parameters[i] = w.make(ir.Provided, "", "", fixture)
		}
		if t.fixture != nil {
			e.decl.Kids = append(e.decl.Kids, word(p.Text))
		}
	}
	return requests
}

func (w *walker) declareFixture(e *entity, c *class, decorator *node) {
	e.decl.Flags = e.decl.Flags | ir.IsFixture
	e.meta.Fixture = true
	name := e.Name
	if alias := keyword(decorator, "name"); isLiteral(alias) {
		name = alias.Text
		w.extra[w.scope.prefix+ir.FixtureEntry(name)] = e.decl
	}
	switch {
	case !isTrue(keyword(decorator, "autouse")):
	case c != nil:
		c.addWord(e.Name)
	case w.extra[ir.AutouseEntry] == nil:
		w.extra[ir.AutouseEntry] = words([]string{name})
	default:
		list := w.extra[ir.AutouseEntry]
		list.Kids = append(list.Kids, word(name))
	}
}

// notePlugins records the modules in an assignment to pytest_plugins. It ignores any other name.
func (w *walker) notePlugins(name string, value *node) {
	if name != frameworks.PytestPlugins || w.scope != w.module {
		return
	}
	names, _ := literals(value)
	list := &term.Term{Op: ir.List}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		module := w.make(ir.Module, "", name)
		w.use(module, value, kb.ViaImport, term.SideEffect).At = term.NoWord
		list.Kids = append(list.Kids, module)
	}
	w.extra[ir.PluginsEntry] = list
}
