package extract

import (
	"github.com/bunner-kb/bunner-kb/parsers/internal/nominal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

const sequence = "IEnumerable`1"

func (p *parser) isQuery() bool {
	return p.Is("from") && (p.At(p.I+1).Kind == token.Word && p.Peek(2) == "in" || p.declared(p.I+1) == "in")
}

// query reads one of LINQ, from its first from on.
func (p *parser) query() *term.Term {
	var element *term.Term
	p.Scoped(func() {
		for p.clause(&element) {
		}
	})
	return p.Value(sequence, element)
}

// clause reads one, and reports whether there was one. element is what the query yields so far.
func (p *parser) clause(element **term.Term) bool {
	switch {
	case p.Word("from"):
		*element = p.rangeVariable()
	case p.Word("join"):
		*element = p.Value(sequence, p.rangeVariable())
		p.Word("on")
		p.Expression(nil)
		p.Word("equals")
		p.Expression(nil)
	case p.Word("let"):
		name := p.Name()
		p.Expect("=")
		p.Bind(name, p.Of(p.Expression(nil)))
	case p.Word("where"):
		p.Expression(nil)
	case p.Word("orderby"):
		for more := true; more; more = p.Eat(",") {
			p.Expression(nil)
			_ = p.Word("ascending") || p.Word("descending")
		}
	case p.Word("select"):
		*element = p.Expression(nil)
	case p.Word("group"):
		grouped := p.Expression(nil)
		p.Word("by")
		*element = p.Value("IGrouping`2", p.Expression(nil), grouped)
	case p.Word("into"):
		p.Bind(p.Name(), p.Of(*element))
	default:
		return false
	}
	return true
}

func (p *parser) rangeVariable() *term.Term {
	var t *term.Term
	if p.Peek(1) != "in" {
		t = p.typ()
	}
	name := p.Name()
	p.Expect("in")
	if source := p.Expression(nil); t == nil {
		t = p.Derive(ir.Element, source)
	}
	p.Bind(name, p.Of(t))
	return t
}
