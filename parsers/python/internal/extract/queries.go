package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/python/internal/syntax"
)

// fieldNames records the strings and the expressions in which a call of Django's names the fields of a model.
func (w *walker) fieldNames(call *node, function *term.Term) {
	if !call.X.Is(syntax.Attribute) || unguessed(function).Op != ir.Member {
		return
	}
	for _, argument := range call.List {
		switch {
		case isLiteral(argument) && frameworks.DjangoNamesFields(call.X.Text):
			w.fieldName(argument, function)
		case argument.Kind == syntax.Keyword && argument.Text == frameworks.DjangoSavedFields:
			for _, name := range argument.X.List {
				if isLiteral(name) {
					w.use(w.make(ir.Member, name.Text, "", unguessed(function).Kids[0]), name, kb.ViaUse, 0)
				}
			}
		default:
			w.inExpression(argument, function, 0)
		}
	}
}

func (w *walker) fieldName(n *node, function *term.Term) {
	w.use(w.make(ir.Keyword, strings.TrimPrefix(n.Text, "-"), "", function), n, kb.ViaUse, term.Tentative|ir.NamesField).At = term.NoWord
}

func (w *walker) inExpression(n *node, function *term.Term, depth int) {
	const deepest = 6
	switch {
	case n == nil || depth > deepest:
	case n.Kind == syntax.Keyword || n.Kind == syntax.Unary:
		w.inExpression(n.X, function, depth+1)
	case n.Kind == syntax.Binary:
		for _, operand := range n.List {
			w.inExpression(operand, function, depth+1)
		}
	case n.Kind == syntax.Call && frameworks.IsDjangoExpression(lastName(n.X)):
		for i, argument := range n.List {
			isCondition := argument.Kind == syntax.Keyword && (lastName(n.X) == "Q" || lastName(n.X) == "When")
			if isCondition || (i == 0 && isLiteral(argument)) {
				w.fieldName(argument, function)
			}
			w.inExpression(argument, function, depth+1)
		}
	}
}

// referredModel returns the class that a foreign key names, which may be in a string.
func (w *walker) referredModel(call *node, first *term.Term) *term.Term {
	if len(call.List) == 0 || !isLiteral(call.List[0]) {
		return first
	}
	name := call.List[0].Text
	if name == "self" && w.scope.class != nil {
		return w.scope.class.reference
	}
	return w.make(ir.Model, strings.ToLower(name[strings.LastIndexByte(name, '.')+1:]), "")
}

// alchemyCall returns the query or the row that a call of SQLAlchemy's gives, or nil.
func (w *walker) alchemyCall(call *node, name string, first *term.Term) *term.Term {
	result := frameworks.DjangoOther
	if frameworks.IsAlchemySelect(name) {
		result = frameworks.DjangoQuery
	} else if call.X.Is(syntax.Attribute) {
		result = frameworks.AlchemySessionMethod(lastName(call.X.X), call.X.Text)
	}
	switch {
	case first == w.unknown || first == w.text:
	case result == frameworks.DjangoQuery:
		return w.derive(ir.Rows, "", first)
	case result == frameworks.DjangoRow:
		return w.derive(ir.Element, "", w.derive(ir.Rows, "", first))
	}
	return nil
}
