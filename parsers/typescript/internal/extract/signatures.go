package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// sign gives an entity the head of a declaration as its signature. Overloads are listed while they fit.
func (w *walker) sign(e *entity, n *node) {
	if n.Has(syntax.Twin) {
		return
	}
	start, end := w.afterDecorators(n), n.End
	switch n.Kind {
	case syntax.Function, syntax.Method:
		if n.Expr == nil {
			e.overloaded = true
		} else {
			end = n.Expr.Start
			if e.overloaded {
				return
			}
		}
	case syntax.Class, syntax.Interface, syntax.Enum, syntax.Namespace:
		end = w.bodyStart(n, start)
	}
	w.addSignature(e, w.code(start, end, declare.MaxSignature), start, end)
}

// signVariable gives a variable or a property its signature.
// A short value is shown in full, and a function up to its body.
func (w *walker) signVariable(e *entity, statement, v, value *node) {
	e.meta.Calls = e.meta.Calls || uncast(value).Is(syntax.Call) || uncast(value).Is(syntax.Await)
	if len(e.signature) > declare.MaxSignature/2 {
		return
	}
	start, end := w.afterDecorators(v), v.End
	switch inner := uncast(value); {
	case inner == nil:
	case (isFunction(inner) || inner.Kind == syntax.Method) && inner.Expr != nil && !annotated(v) || inner == v && inner.Expr != nil:
		end = inner.Expr.Start
	case inner.Kind == syntax.ClassExpr:
		end = w.bodyStart(inner, inner.Start)
	case value.End-value.Start <= declare.MaxInitializer && !isFunction(inner):
	case !annotated(v) && (inner.Kind == syntax.Call || inner.Kind == syntax.New) && inner.Expr.End-inner.Start <= declare.MaxInitializer:
		end = inner.Expr.End
	default:
		end = value.Start
	}
	text := strings.TrimRight(w.code(start, end, declare.MaxSignature), " =:(")
	if inner := uncast(value); inner != nil && inner.Expr != nil && end == inner.Expr.End && end < v.End &&
		!isFunction(inner) {
		text += "(…)"
	}
	if statement != v {
		text = declare.CodeLine(
			w.code(statement.Start, statement.List.Start, declare.MaxSignature)+" "+text,
			declare.MaxSignature,
		)
	}
	w.addSignature(e, text, start, end)
}

func (w *walker) addSignature(e *entity, text string, start, end int32) {
	text = strings.TrimSuffix(strings.TrimRight(text, " ;,"), " =>")
	if e.signature == "" {
		e.signature = text
		e.signatureSpan = parsers.Span{Start: int(start), End: int(max(start, end))}
	} else if len(e.signature)+len(text) < declare.MaxSignature && !strings.Contains(e.signature, text) {
		e.signature += "; " + text
	}
}

func (w *walker) afterDecorators(n *node) int32 {
	start := n.Start
	for d := n.Head; d.Is(syntax.Decorator); d = d.Next {
		start = d.End
	}
	return start
}

// bodyStart finds the brace that opens the body of a class, an interface, an enum or a namespace.
func (w *walker) bodyStart(n *node, from int32) int32 {
	for _, list := range [...]*node{n.Name, n.Head, n.Type} {
		for ; list != nil; list = list.Next {
			from = max(from, list.End)
		}
	}
	if from < n.End {
		if i := strings.IndexByte(w.tree.Source[from:n.End], '{'); i >= 0 {
			return from + int32(i)
		}
	}
	return n.End
}

// code returns a range of the source on one line, without its comments.
func (w *walker) code(start, end int32, limit int) string {
	return declare.Code(w.tree.Code, w.result.Comments, parsers.Span{Start: int(start), End: int(end)}, limit)
}
