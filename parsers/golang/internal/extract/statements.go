package extract

import (
	"go/ast"
	"go/token"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/parsers/golang/internal/ir"
	"github.com/bunner-kb/bunner-kb/parsers/internal/term"
)

func (w *walker) statements(list []ast.Stmt) {
	for _, s := range list {
		w.statement(s)
	}
}

func (w *walker) statement(s ast.Stmt) {
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BranchStmt:
		w.explain(s.Label)
	case *ast.ExprStmt:
		w.each(s.X)
	case *ast.AssignStmt:
		w.assignment(s)
	case *ast.ReturnStmt:
		w.each(s.Results...)
	case *ast.DeclStmt:
		if group, ok := s.Decl.(*ast.GenDecl); ok {
			w.localTypes(group)
			w.values(group)
		}
	case *ast.IncDecStmt:
		w.each(s.X)
	case *ast.SendStmt:
		w.each(s.Chan, s.Value)
	case *ast.GoStmt:
		w.each(s.Call)
	case *ast.DeferStmt:
		w.each(s.Call)
	case *ast.LabeledStmt:
		w.explain(s.Label)
		w.statement(s.Stmt)
	default:
		mark := w.open()
		w.compound(s)
		w.close(mark)
	}
}

// compound walks a statement that is a block of its own.
func (w *walker) compound(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		w.statements(s.List)
	case *ast.IfStmt:
		w.statement(s.Init)
		w.each(s.Cond)
		w.statement(s.Body)
		w.statement(s.Else)
	case *ast.ForStmt:
		w.statement(s.Init)
		w.each(s.Cond)
		w.statement(s.Post)
		w.statement(s.Body)
	case *ast.RangeStmt:
		over := []*term.Term{w.expr(s.X, kb.ViaUse)}
		if s.Tok == token.DEFINE {
			w.define(s.Key, &term.Term{Op: ir.Range, Kids: over})
			w.define(s.Value, &term.Term{Op: ir.Range, N: 1, Kids: over})
		} else {
			w.each(s.Key, s.Value)
		}
		w.statement(s.Body)
	case *ast.SwitchStmt:
		w.statement(s.Init)
		w.each(s.Tag)
		w.statement(s.Body)
	case *ast.TypeSwitchStmt:
		w.typeSwitch(s)
	case *ast.SelectStmt:
		w.statement(s.Body)
	case *ast.CaseClause:
		w.each(s.List...)
		w.statements(s.Body)
	case *ast.CommClause:
		w.statement(s.Comm)
		w.statements(s.Body)
	}
}

func (w *walker) assignment(s *ast.AssignStmt) {
	if s.Tok != token.DEFINE {
		w.each(s.Lhs...)
		w.each(s.Rhs...)
		return
	}
	terms := make([]*term.Term, len(s.Rhs))
	for i, value := range s.Rhs {
		terms[i] = w.expr(value, kb.ViaUse)
	}
	if len(terms) != len(s.Lhs) && len(terms) > 0 {
		terms = results(terms[0], len(s.Lhs))
	}
	w.keepAddress(s)
	for i, t := range terms {
		w.define(s.Lhs[i], t)
	}
}

// typeSwitch gives the variable the type of each clause that lists just one.
func (w *walker) typeSwitch(s *ast.TypeSwitchStmt) {
	w.statement(s.Init)
	var variable ast.Expr
	var operand *term.Term
	if guard, ok := s.Assign.(*ast.AssignStmt); ok && len(guard.Lhs) == 1 && len(guard.Rhs) == 1 {
		variable, operand = guard.Lhs[0], w.expr(guard.Rhs[0], kb.ViaUse)
	} else {
		w.statement(s.Assign)
	}
	for _, clause := range s.Body.List {
		clause, ok := clause.(*ast.CaseClause)
		if !ok {
			continue
		}
		mark, value := w.open(), operand
		for _, e := range clause.List {
			if t := w.expr(e, kb.ViaType); t != null && len(clause.List) == 1 {
				value = term.New(ir.Of, t)
			}
		}
		w.define(variable, value)
		w.statements(clause.Body)
		w.close(mark)
	}
}
