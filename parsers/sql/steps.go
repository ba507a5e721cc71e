package sql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
)

// mostColumns bounds the columns that one statement gives a table.
const mostColumns = 2000

// addSteps records what a statement does to the schema. place turns its offsets into the file's.
func (x *extractor) addSteps(s *sqltext.Statement, place func(int) int) {
	for _, inner := range s.Inner {
		x.addSteps(inner, place)
	}
	add := func(op schema.Op, t sqltext.Table, to string) *schema.Step {
		if t.Name == "" || (op == schema.Rename && to == "") { // code fills it in
			x.cannotFollow()
		}
		if t.Name == "" || x.temporary[t.Name] || (op == schema.Rename && to == "") {
			return &schema.Step{}
		}
		whole := x.out.AddPlace(parsers.Span{Start: place(s.Start), End: place(s.End)}, place(s.Code.Start))
		t.Columns = x.placedColumns(s, t.Columns, place)
		x.script.Steps = append(
			x.script.Steps,
			schema.Step{Table: t, Op: op, To: to, Place: whole, Schema: x.schema, Cascades: s.Cascades},
		)
		return &x.script.Steps[len(x.script.Steps)-1]
	}
	if t := s.Defines; t != nil && (!t.Temporary || t.Name == "") {
		step := add(schema.Create, *t, "")
		step.Doc = s.Question
		if t.Selects {
			step.Query, step.Text = sqltext.Names{Scopes: s.Scopes, Result: s.Result}, s.Normalized
		}
	}
	if t := s.Alters; t != nil && len(t.Columns)+len(t.Constraints)+len(t.ForeignKeys) > 0 {
		add(schema.Alter, *t, "")
	}
	isOfType := strings.HasSuffix(s.Kind, " type") || strings.HasSuffix(s.Kind, " domain")
	for _, pair := range s.Renames {
		add(
			map[bool]schema.Op{true: schema.RenameType, false: schema.Rename}[isOfType],
			sqltext.Table{Name: pair[0]},
			pair[1],
		)
	}
	for _, name := range s.Drops {
		if !isOfType {
			add(schema.Drop, sqltext.Table{Name: name}, "")
		} else if s.Cascades {
			add(schema.DropType, sqltext.Table{Name: name}, "")
		}
	}
	if s.Executes {
		x.cannotFollow()
	}
}

// cannotFollow notes a change to the schema that no step shows. Only that of a migration is known to be one.
func (x *extractor) cannotFollow() { x.script.Unfollowed = x.script.Unfollowed || x.script.IsMigration }

func (x *extractor) placedColumns(
	s *sqltext.Statement,
	columns []sqltext.Column,
	place func(int) int,
) (placed []sqltext.Column) {
	if len(columns) > mostColumns && x.out.Partial == "" {
		problem := fmt.Sprintf("only the first %d columns of the table are indexed", mostColumns)
		x.out.Partial = declare.Partial(x.file, place(s.Code.Start), problem)
	}
	columns = slices.Clone(columns[:min(len(columns), mostColumns)])
	for i, c := range columns {
		if strings.ContainsAny(c.Name+c.Was, "{%") {
			x.cannotFollow()
			continue
		}
		start, end := place(c.At), place(s.Code.End)
		if i+1 < len(columns) {
			end = max(start, place(columns[i+1].At))
		}
		line, _, _ := strings.Cut(x.file.Text[start:max(start, end)], "\n")
		c.At = x.out.AddPlace(parsers.Span{Start: start, End: start + len(strings.TrimRight(line, ", \t"))}, start)
		placed = append(placed, c)
	}
	return placed
}

// addDeclared has the lines that declare or change columns be sites of them, also where a later one has the last word.
func (x *extractor) addDeclared(u *use, t *sqltext.Table, place func(int) int) {
	if u.Scopes == nil {
		u.Scopes = []sqltext.Scope{{}}
	}
	u.Scopes = append(u.Scopes, sqltext.Scope{Ranges: []sqltext.Range{{Table: t.Name}}})
	for _, c := range t.Columns[:min(len(t.Columns), mostColumns)] {
		named := sqltext.ColumnUse{
			Scope: len(u.Scopes) - 1,
			Name:  cmp.Or(c.Name, c.Was),
			Use:   sqltext.Alters,
			At:    place(c.At),
		}
		if strings.IndexByte("\"`[", x.file.Text[named.At]) >= 0 {
			named.At++
		}
		u.Columns = append(u.Columns, columnUse{ColumnUse: named, Line: x.file.Line(named.At)})
	}
}
