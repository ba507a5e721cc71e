package extract

import (
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/ir"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
	"github.com/bunner-kb/bunner-kb/parsers/typescript/internal/syntax"
)

type testState struct {
	enabled bool
	current *test
	keys    declare.Numbering
	body    *node // the function of the case that is being entered
}

type test struct {
	parsers.Entity
	meta       declare.TestMeta
	assertions declare.Assertions
}

// testCall walks a call that declares a suite, a case or a hook, and reports whether n is one.
func (w *walker) testCall(n *node) bool {
	r := w.runnerOf(n.Expr)
	if r.Curried || n.List == nil {
		return false
	}
	outer, user := w.tests.current, w.user
	switch r.Role {
	case frameworks.JSHook:
		if outer != nil && outer.meta.Kind == declare.Case {
			return false
		}
		// A hook outside any suite runs for every test of the file.
		if outer == nil {
			w.newUser(w.refs.Users[term.Module].Key, true)
		}
		w.operand(n.Expr, kb.ViaCall, 0)
		w.each(n.List)
	case frameworks.JSSuite, frameworks.JSCase:
		title, body, ok := w.testArguments(n, &r)
		if !ok {
			return false
		}
		r.Skipped = r.Skipped || w.skipsItself(body, r)
		t := w.newTest(n, title, r)
		w.tests.current = t
		w.testCallee(n.Expr, t)
		if r.Role == frameworks.JSCase && !r.Each {
			w.tests.body = body
		}
		w.each(n.List)
		t.Facts = t.assertions.Facts()
	default:
		return false
	}
	w.tests.current, w.user = outer, user
	return true
}

// stepCall walks the definition of a step as an entity of its own, so that a scenario runs only the steps that it names.
func (w *walker) stepCall(n *node) bool {
	isAtTop := w.refs.Users[w.user].Key == w.refs.Users[term.Module].Key
	if !isAtTop || !n.Expr.Is(syntax.Ident) || n.List == nil || n.List.Next == nil ||
		!frameworks.IsJSStep(w.tree.Value(n.Expr)) {
		return false
	}
	pattern := w.tree.Text(n.List)
	e := w.entityAt(w.tests.keys.Key("step-" + declare.TestSlug(pattern)))
	w.addDeclaration(e, strings.Trim(pattern, "'\"`"), w.refs.Users[term.Module].Key, n, n.List, "step")
	e.signature, e.signatureSpan = w.tree.Value(n.Expr)+"("+pattern+")", span(n.List)
	w.operand(n.Expr, kb.ViaCall, 0)
	user := w.user
	w.newUser(e.Key, false)
	w.each(n.List)
	w.user = user
	return true
}

// skipsItself reports whether a function begins with t.skip(), this.skip() or test.fixme(), under no condition.
func (w *walker) skipsItself(body *node, r runner) bool {
	if !isFunction(body) || !body.Expr.Is(syntax.Block) || body.Expr.List == nil {
		return false
	}
	call := body.Expr.List
	if !call.Is(syntax.Call) {
		call = call.Expr
	}
	if body.Expr.List.Is(syntax.If) || !call.Is(syntax.Call) || !call.Expr.Is(syntax.Member) ||
		call.List != nil && !call.List.Is(syntax.String) ||
		!call.Expr.Name.Is(syntax.Ident) ||
		!frameworks.IsJSSkipMethod(w.tree.Text(call.Expr.Name)) ||
		call.List != nil && call.List.Next != nil {
		return false
	}
	receiver := call.Expr.Expr
	return receiver.Is(syntax.This) || w.isName(receiver, "test") ||
		!r.Each && receiver.Is(syntax.Ident) && body.List != nil && w.isName(body.List.Name, w.tree.Value(receiver))
}

// testCallee walks the callee that declares a test, and makes the test the user from there on.
// A framework's own runner gets no edge. A table of rows and a project's own fixture do.
func (w *walker) testCallee(callee *node, t *test) {
	w.newUser(t.Key, t.meta.Runs())
	root := callee
	for root.Is(syntax.Member) {
		root = root.Expr
	}
	if root.Is(syntax.Ident) {
		if b := w.lookup(w.tree.Value(root), valueMeaning); b != nil && b.alias != nil &&
			frameworks.IsJSTestFramework(b.alias.Text) {
			b.used = true
			w.explainPath(callee)
			return
		}
	}
	w.operand(callee, kb.ViaCall, 0)
}

// testArguments finds the title and the function of a test, and applies its options to r.
// ok is false for other calls, such as test.skip(condition, reason) inside a case.
func (w *walker) testArguments(n *node, r *runner) (title string, body *node, ok bool) {
	first := uncast(n.List)
	for argument := n.List; argument != nil; argument = argument.Next {
		switch value := uncast(argument); {
		case isFunction(value):
			body = value
		case value.Is(syntax.Object):
			if name, function := w.testOptions(value, r); argument == n.List {
				title, body = name, function
			}
		}
	}
	switch second := n.List.Next; {
	case isFunction(first):
		title = w.tree.Value(first.Name)
		return title, body, second == nil && (title != "" || r.Role == frameworks.JSSuite && !r.Skipped)
	case first.Is(syntax.Object):
		return title, body, title != ""
	case second == nil:
		r.Todo = r.Todo || r.Role == frameworks.JSCase && !r.Skipped
		return w.title(first), nil, first.Is(syntax.String) || first.Is(syntax.Template)
	case body == nil && (second.Is(syntax.String) || second.Is(syntax.Template)):
		return "", nil, false
	}
	return w.title(first), body, true
}

func (w *walker) testOptions(options *node, r *runner) (title string, body *node) {
	for p := options.List; p != nil; p = p.Next {
		set := p.Expr.Is(syntax.String) || p.Expr.Is(syntax.Boolean) && p.Expr.Op == syntax.KwTrue
		switch w.tree.Value(p.Name) {
		case "skip", "ignore":
			r.Skipped = r.Skipped || set
		case "todo":
			r.Todo = r.Todo || set
		case "name":
			title = "name"
			if p.Kind == syntax.Property {
				title = w.title(p.Expr)
			}
		case "fn":
			body = p.Expr
			if p.Kind == syntax.Method {
				body = p
			}
		}
	}
	return title, body
}

// title returns a test's title. One that is computed is given as it is written.
func (w *walker) title(n *node) string {
	switch {
	case n.Is(syntax.String):
		return declare.CodeLine(w.tree.Value(n), declare.MaxSignature)
	case n.Is(syntax.Template):
		return w.code(n.Start+1, n.End-1, declare.MaxSignature)
	case n.Is(syntax.Member) && w.isName(n.Name, "name") && n.Expr.Is(syntax.Ident):
		n = n.Expr
	case n == nil:
		return ""
	}
	return w.code(n.Start, n.End, declare.MaxSignature)
}

func (w *walker) newTest(n *node, title string, r runner) *test {
	if title == "" {
		title = "untitled"
	}
	t := &test{meta: declare.TestMeta{Kind: declare.Case, Skipped: r.Skipped, Todo: r.Todo, Each: r.Each}}
	if r.Role == frameworks.JSSuite {
		t.meta.Kind = declare.Suite
	}
	slug := declare.TestSlug(title)
	if outer := w.tests.current; outer != nil {
		t.Parent = outer.Key
		t.Key = outer.Key + "/" + slug
		t.meta.Skipped = r.Skipped || outer.meta.Skipped
		t.meta.Todo = r.Todo || outer.meta.Todo
	} else {
		t.Parent, t.Key = w.refs.Users[term.Module].Key, kb.TestKey(w.file.Path, slug)
	}
	t.Key = w.tests.keys.Key(t.Key)
	t.Type = kb.Test
	t.Name, t.Summary = title, title
	t.meta.Apply(&t.Entity)
	t.Spans = []parsers.Span{span(n)}
	t.Anchor = int(n.List.Start)
	w.result.Tests = append(w.result.Tests, &t.Entity)
	return t
}

// noteTestContext marks the first parameter of a case's function, through which subtests are declared.
func (w *walker) noteTestContext(function *node) {
	if function == w.tests.body && function.List != nil && function.List.Name.Is(syntax.Ident) {
		w.lookup(w.tree.Value(function.List.Name), valueMeaning).runner = runner{Role: frameworks.JSContext}
	}
}

// noteAssertion adds a statement to what the current case asserts, if it is an assertion.
func (w *walker) noteAssertion(n *node) {
	t := w.tests.current
	if t == nil || t.meta.Kind != declare.Case || !w.isAssertion(n) {
		return
	}
	t.assertions.Add(w.code(n.Start, n.End, declare.MaxExcerpt), span(n))
}

// isAssertion recognises chains that hold expect…, assert… or should, and names imported from an assert module.
func (w *walker) isAssertion(n *node) bool {
	for ; n != nil; n = n.Expr {
		name := n
		switch n.Kind {
		case syntax.Call, syntax.Await, syntax.Paren, syntax.Index:
			continue
		case syntax.Member:
			name = n.Name
		case syntax.Ident:
			b := w.lookup(w.tree.Value(n), valueMeaning)
			if b != nil && b.alias != nil && strings.Contains(b.alias.Text, "assert") {
				return true
			}
		default:
			return false
		}
		if frameworks.IsJSAssertion(w.tree.Text(name)) {
			return true
		}
	}
	return false
}

type runner = frameworks.JSRunner

// runnerOf returns the runner that an expression stands for, if any.
func (w *walker) runnerOf(n *node) runner { return w.runnerWithin(n, 10) }

func (w *walker) runnerWithin(n *node, steps int) runner {
	n = uncast(n)
	if n == nil || steps == 0 {
		return runner{}
	}
	switch n.Kind {
	case syntax.Ident:
		name := w.tree.Value(n)
		b := w.lookup(name, valueMeaning)
		switch {
		case b == nil:
			return frameworks.GlobalJSRunner(name)
		case b.alias != nil && b.alias.Op == ir.Import:
			return frameworks.ImportedJSRunner(b.alias.Text, b.alias.Name)
		default:
			return b.runner
		}
	case syntax.Member:
		if r := w.runnerWithin(n.Expr, steps-1); r.Role != frameworks.JSNoRole {
			return r.Member(w.tree.Value(n.Name))
		}
	case syntax.Call:
		if r := w.runnerWithin(n.Expr, steps-1); r.Curried {
			r.Curried = false
			return r
		}
	case syntax.Conditional: // as in (online ? it : it.skip), which may run
		a := w.runnerWithin(n.List, steps/2)
		b := w.runnerWithin(n.List.Next, steps/2)
		if a.Role == b.Role {
			a.Skipped = a.Skipped && b.Skipped
			a.Todo = a.Todo && b.Todo
			return a
		}
	}
	return runner{}
}

// takeRunners marks the names in "const { it } = import.meta.vitest".
func (w *walker) takeRunners(pattern *node) {
	for element := pattern.List; element != nil; element = element.Next {
		if b := w.variableAt(element.Name); b != nil {
			b.runner = frameworks.GlobalJSRunner(w.tree.Value(keyOf(element)))
		}
	}
}
