package extract

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

// This file finds what is used without being named.

func (w *walker) enter(user int, reason string) {
	if user != term.Module {
		w.out.Enter(w.refs.Users[user].Key, reason)
	}
}

func (w *walker) findEntryPoints() {
	module := w.refs.Users[term.Module].Key
	isInternal := strings.Contains("/"+w.file.Path, "/internal/")
	switch {
	case len(w.out.Entities) == 1:
		w.out.Enter(module, "it documents or loads a package")
	case w.tree.Name.Name != "main" && !isInternal && !ir.IsTest(w.file.Path):
		w.out.EnterWhole(module, frameworks.IsPublished)
	}
	for _, d := range w.tree.Decls {
		function, ok := d.(*ast.FuncDecl)
		if !ok {
			continue
		}
		key := kb.SymbolKey(w.file.Path, function.Name.Name)
		switch name := function.Name.Name; {
		case function.Recv != nil:
			owner, _ := baseName(firstType(function.Recv))
			if owner != nil && ir.IsTest(w.file.Path) && frameworks.IsGoSuiteMethod(name) {
				w.out.Enter(kb.MemberKey(kb.SymbolKey(w.file.Path, owner.Name), name), "a suite's runner calls it")
			}
		case name == "init" || name == "main" && w.tree.Name.Name == "main" || name == "TestMain" && ir.IsTest(w.file.Path):
			w.out.Enter(key, "the runtime calls it")
		case function.Body == nil || directive(function.Doc, "export") != nil || directive(function.Doc, "go:linkname") != nil:
			w.out.Enter(key, "the linker joins it with code elsewhere")
		}
	}
}

func firstType(list *ast.FieldList) ast.Expr {
	if len(list.List) == 0 {
		return nil
	}
	return list.List[0].Type
}

// directive returns the lines of a comment that are a directive of some name.
func directive(doc *ast.CommentGroup, name string) []*ast.Comment {
	if doc == nil {
		return nil
	}
	isOther := func(c *ast.Comment) bool { return !strings.HasPrefix(c.Text, "//"+name+" ") }
	if lines := slices.DeleteFunc(slices.Clone(doc.List), isOther); len(lines) > 0 {
		return lines
	}
	return nil
}

var embedPattern = text.Pattern("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`|\\S+")

// embeds records the patterns of the files that a variable holds.
func (w *walker) embeds(doc *ast.CommentGroup, user int) {
	for _, line := range directive(doc, "go:embed") {
		for _, pattern := range embedPattern().FindAllString(line.Text, -1)[1:] {
			if unquoted, err := strconv.Unquote(pattern); err == nil {
				pattern = unquoted
			}
			w.refs.Uses = append(w.refs.Uses, term.Use{
				Name: pattern, User: user, Line: w.line(line), At: term.NoWord, Via: kb.ViaUse, Flags: ir.Embeds,
			})
		}
	}
}

// noteNumbered records a constant whose place in its group gives those after it their values.
func (w *walker) noteNumbered(group *ast.GenDecl, spec *ast.ValueSpec, users []int) {
	last, _ := group.Specs[len(group.Specs)-1].(*ast.ValueSpec)
	if group.Tok == token.CONST && last != nil && last != spec && len(last.Values) == 0 {
		for _, user := range users {
			w.enter(user, "its place numbers the constants after it")
		}
	}
}

// notePositional records a literal that sets fields without naming them.
func (w *walker) notePositional(e *ast.CompositeLit, literalType *term.Term) {
	if len(e.Elts) == 0 || literalType == nil || literalType.Is(ir.Slice) || literalType.Is(ir.Map) {
		return
	}
	if _, isKeyed := e.Elts[0].(*ast.KeyValueExpr); !isKeyed {
		w.handOn(e, term.New(ir.Of, literalType))
	}
}

// noteHandedOn records a call that may go to another module, whose interfaces are not known.
func (w *walker) noteHandedOn(e *ast.CallExpr, call *term.Term) {
	callee := call.Kid(0)
	mayBeOwn := func(argument *term.Term) bool { return argument != nil && !argument.Is(ir.Literal) }
	isStandard := ir.IsStandard(importOf(callee.Kid(0)))
	if callee.Is(ir.Select) && w.lists[ir.ImportsEntry] != nil && !isStandard &&
		slices.ContainsFunc(call.Kids[1:], mayBeOwn) {
		w.handOn(e, call)
	}
}

func (w *walker) handOn(at ast.Node, t *term.Term) {
	w.refs.Uses = append(
		w.refs.Uses,
		term.Use{Term: t, User: w.user, Line: w.line(at), At: term.NoWord, Via: kb.ViaUse, Flags: ir.HandsOn},
	)
}
