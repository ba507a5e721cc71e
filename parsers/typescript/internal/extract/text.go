package extract

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

// The most bytes kept of each kind of text.
const (
	maxSignature   = 300
	maxDoc         = 1500
	maxSummary     = 200
	maxInitializer = 60
)

// sign gives an entity the head of a declaration as its signature. Overloads are listed while they fit.
func (w *walker) sign(e *entity, n *node) {
	start, end := w.afterDecorators(n), n.End
	switch n.Kind {
	case syntax.Function, syntax.Method:
		if n.Expr == nil {
			e.overloaded = true
		} else if end = n.Expr.Start; e.overloaded {
			return
		}
	case syntax.Class, syntax.Interface, syntax.Enum, syntax.Namespace:
		end = w.bodyStart(n, start)
	}
	w.addSignature(e, w.code(start, end, maxSignature), start, end)
}

// signVariable signs a variable or a property. Its value is shown if short, or else up to its body if a function.
func (w *walker) signVariable(e *entity, statement, v, value *node) {
	if len(e.signature) > maxSignature/2 {
		return
	}
	start, end := w.afterDecorators(v), v.End
	switch inner := uncast(value); {
	case inner == nil:
	case (isFunction(inner) || inner.Kind == syntax.Method) && inner.Expr != nil && v.Type == nil || inner == v && inner.Expr != nil:
		end = inner.Expr.Start
	case inner.Kind == syntax.ClassExpr:
		end = w.bodyStart(inner, inner.Start)
	case value.End-value.Start <= maxInitializer && !isFunction(inner):
	case v.Type == nil && (inner.Kind == syntax.Call || inner.Kind == syntax.New) && inner.Expr.End-inner.Start <= maxInitializer:
		end = inner.Expr.End
	default:
		end = value.Start
	}
	text := strings.TrimRight(w.code(start, end, maxSignature), " =:(")
	if inner := uncast(value); inner != nil && inner.Expr != nil && end == inner.Expr.End && end < v.End && !isFunction(inner) {
		text += "(…)"
	}
	if statement != v {
		text = collapse(w.code(statement.Start, statement.List.Start, maxSignature)+" "+text, maxSignature)
	}
	w.addSignature(e, text, start, end)
}

func (w *walker) addSignature(e *entity, text string, start, end int32) {
	text = strings.TrimSuffix(strings.TrimRight(text, " ;,"), " =>")
	if e.signature == "" {
		e.signature, e.signatureSpan = text, parsers.Span{Start: int(start), End: int(max(start, end))}
	} else if len(e.signature)+len(text) < maxSignature && !strings.Contains(e.signature, text) {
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
	var buffer [maxSignature + 8]byte
	out, comments := buffer[:0], w.tree.Comments
	next := sort.Search(len(comments), func(i int) bool { return comments[i].Start >= start })
	for ; start < end && len(out) <= limit; next++ {
		stop, resume := end, end
		if next < len(comments) && comments[next].Start < end {
			stop, resume = max(start, comments[next].Start), comments[next].End
		}
		out, start = appendCollapsed(out, w.tree.Source[start:stop], limit), resume
	}
	return cut(string(out), limit)
}

// collapse puts a text on one line of at most limit bytes.
func collapse(text string, limit int) string {
	return cut(string(appendCollapsed(nil, text, limit)), limit)
}

// appendCollapsed turns runs of white space into one blank, and tidies lists that were written one item to a line.
func appendCollapsed(out []byte, text string, limit int) []byte {
	for i := 0; i < len(text) && len(out) <= limit; i++ {
		c, last := text[i], byte(' ')
		if len(out) > 0 {
			last = out[len(out)-1]
		}
		switch {
		case c > ' ':
			if c == ')' && last == ' ' && len(out) > 1 {
				if out = out[:len(out)-1]; out[len(out)-1] == ',' {
					out = out[:len(out)-1]
				}
			}
			out = append(out, c)
		case last != ' ' && last != '(':
			out = append(out, ' ')
		}
	}
	return out
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return strings.TrimRight(text, " \n")
	}
	end := limit - len("…")
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// docText strips a doc comment of its frame.
func docText(comment string) string {
	var b strings.Builder
	b.Grow(min(len(comment), maxDoc+100))
	for line := range strings.Lines(strings.TrimRight(strings.TrimSuffix(comment[2:], "/"), "*")) {
		line = strings.TrimPrefix(strings.TrimLeft(strings.TrimSpace(line), "*"), " ")
		if line != "" || b.Len() > 0 {
			b.WriteString(line[:min(len(line), maxDoc+1)])
			b.WriteByte('\n')
		}
		if b.Len() > maxDoc+1 {
			break
		}
	}
	return cut(strings.TrimRight(b.String(), "\n"), maxDoc)
}

var fileTags = []string{"@fileoverview", "@file", "@packageDocumentation", "@overview", "@module"}

func describesFile(comment string) bool {
	for _, tag := range fileTags {
		if _, rest, ok := strings.Cut(comment, tag); ok && rest != "" && rest[0] <= ' ' {
			return true
		}
	}
	return false
}

func isLicence(comment string) bool {
	comment = strings.ToLower(comment)
	for _, mark := range []string{"copyright", "@license", "licensed under", "spdx-license", "mit license", "all rights reserved"} {
		if strings.Contains(comment, mark) {
			return true
		}
	}
	return false
}

// firstSentence returns the opening of a doc comment's prose, or "" when it has only tags.
func firstSentence(doc string) string {
	for _, tag := range []string{"@module", "@packageDocumentation"} {
		if strings.HasPrefix(doc, tag) {
			_, doc, _ = strings.Cut(doc, "\n")
		}
	}
	for _, tag := range []string{"@fileoverview", "@file", "@overview", "@description", "@desc", "@summary"} {
		doc = strings.TrimPrefix(doc, tag)
	}
	if doc = strings.TrimSpace(doc); strings.HasPrefix(doc, "@") {
		return ""
	}
	for _, end := range []string{"\n\n", "\n@", "\n```"} {
		doc, _, _ = strings.Cut(doc, end)
	}
	for i := 0; i+1 < len(doc); i++ {
		abbreviation := i >= 2 && doc[i-2] == '.' // as in "e.g."
		if doc[i] == '.' && doc[i+1] <= ' ' && !abbreviation {
			doc = doc[:i+1]
		} else if strings.HasPrefix(doc[i:], "。") {
			doc = doc[:i+len("。")]
			break
		}
	}
	return collapse(doc, maxSummary)
}
