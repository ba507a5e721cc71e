package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/read"
	"github.com/bunner-kb/bunner-kb/parsers/internal/reader"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

func (p *parser) member() {
	if p.Eat(";") {
		return
	}
	h := p.head()
	switch {
	case p.Is("{"):
		p.Initialiser(h)
		p.Block()
	case p.class(h, false):
	default:
		p.Scoped(func() { p.fieldOrMethod(h) })
	}
}

func (p *parser) fieldOrMethod(h *read.Head) {
	var variables *term.Term
	if p.Is("<") {
		variables = p.typeParameters("()")
	}
	if p.Is(p.Body.Name) && (p.Peek(1) == "(" || p.Peek(1) == "{") {
		p.method(h, variables, nil, p.Next())
		return
	}
	typed := len(p.Refs.Uses)
	t := p.typ()
	name := p.Name()
	switch {
	case name.Text == "":
	case p.Is("("):
		if h.Annotations.Has("Bean") {
			p.RetagNamed(typed, t, kb.ViaProvide)
		}
		p.method(h, variables, t, name)
	default:
		isFilled := h.IsConstant && h.Flags&ir.Static == 0 && p.Body.Head.Annotations.Has("RequiredArgsConstructor")
		if frameworks.IsInjected(h.Annotations) || isFilled && frameworks.IsSpringComponent(p.Body.Head.Annotations) {
			p.injects(typed)
		}
		if p.Body.Is(ir.Interface) {
			h.Modifier("static")
		}
		p.Fields(h, t, name, p.fieldValue)
	}
}

func (p *parser) fieldValue(f read.Field) {
	f.Term.Kids[0] = p.dimensions(f.Term.Kids[0])
	p.fields = append(p.fields, f)
	if f.Term.Name == "serialVersionUID" {
		p.Entry(f.Declared, frameworks.CalledImplicitly)
	} else if !f.Term.Has(ir.Static) {
		p.Entry(f.Declared, frameworks.ReadByReflection)
	}
	if p.Eat("=") {
		p.Constant(f.Term.Name)
		p.initialiser(f.Term.Kids[0])
	}
}

// initialiser reads an expression, the elements of an array in braces, or an annotation as the value of another.
func (p *parser) initialiser(t *term.Term) *term.Term {
	switch {
	case p.Is("{"):
		p.List("{", func() {
			if !p.Is(",") {
				p.initialiser(p.Derive(ir.Element, t))
			}
		})
	case p.Is("@"):
		p.annotation()
	default:
		return p.Expression(read.Wanting(t))
	}
	return nil
}

// method reads one from its parameters on. A constructor has no result.
func (p *parser) method(h *read.Head, variables, result *term.Term, name *token.Token) {
	b, kind := p.Body, "method"
	method := read.NewMethod(name.Text, h.Flags, result)
	method.Kids[ir.Variables] = variables
	if result == nil && name.Text == b.Name {
		kind, method.Name = "constructor", ir.Constructor
	}
	if p.isTestByConvention(h, name) {
		h.Annotations = append(h.Annotations, token.Annotation{Name: "Test"})
	}
	d := p.Member(h, method, name, kind)
	uses := len(p.Refs.Uses)
	if p.Is("{") {
		p.bindComponents(method)
	} else {
		p.List("(", func() { p.parameter(method) })
	}
	if frameworks.IsInjected(h.Annotations) || kind == "constructor" && frameworks.IsSpringComponent(b.Head.Annotations) {
		p.injects(uses)
	}
	method.Kids[0] = p.dimensions(result)
	if p.Eat("throws") {
		p.types()
	}
	p.Sign(d)
	if kind == "method" {
		p.Overriding(h, method, name, nil, 0)
		p.enter(h, d, method)
	}
	p.methodBody(method)
	p.End(d)
}

func (p *parser) methodBody(method *term.Term) {
	if p.Is("{") {
		p.Function = read.Function{Wants: read.Wanting(method.Kids[0])}
		p.Block()
		return
	}
	if p.Eat("default") {
		p.initialiser(nil)
	}
	if p.Body.Is(ir.Interface) {
		method.Flags |= ir.Abstract
	}
	p.EndStatement()
}

// isTestByConvention takes a public method for a test as JUnit 3 does, and TestNG in a class that is marked as a whole.
func (p *parser) isTestByConvention(h *read.Head, name *token.Token) bool {
	if h.Meta.Visibility != "public" || h.Meta.Static || name.Text == p.Body.Name || frameworks.IsTestHook(h.Annotations) {
		return false
	}
	return p.hasJUnit3 && strings.HasPrefix(name.Text, "test") && p.Peek(1) == ")" || p.Body.Head.Annotations.Has("Test")
}

// bindComponents gives the compact constructor of a record its parameters.
func (p *parser) bindComponents(constructor *term.Term) {
	for _, m := range p.Body.Class.Kids[ir.FirstMember:] {
		if m.Is(ir.Field) && m.Has(ir.Component) {
			p.Values.Bind(m.Name, p.Of(m.Kids[0]))
			constructor.Kids = append(constructor.Kids, m.Kids[0])
			constructor.N++
		}
	}
}

func (p *parser) parameter(method *term.Term) {
	p.head()
	t := p.typ()
	p.annotations()
	isRest := p.Eat("...")
	if isRest {
		t = p.Standard(array, t)
	}
	if p.Peek(1) == "." { // Outer.this
		p.Next()
		p.Next()
	}
	if p.Eat("this") {
		return
	}
	name := p.Name()
	t = p.dimensions(t)
	p.Bind(name, p.Of(t))
	method.Kids = append(method.Kids, t)
	if isRest {
		method.Flags |= ir.Variadic
	} else {
		method.N++
	}
}

// enter records what calls a method from outside the graph.
func (p *parser) enter(h *read.Head, d reader.Declared, method *term.Term) {
	p.Serves(d, nil, frameworks.SpringRoutes(p.Body.Head.Annotations, h.Annotations), "")
	if p.Body.Head.Meta.Form == "annotation" {
		p.Entry(d, frameworks.ReadByReflection)
	}
	if reason := frameworks.ReasonOfJavaMethod(method.Name, method.N, h.Meta.Exported && !h.Meta.Static); reason != "" {
		p.Entry(d, reason)
	}
}
