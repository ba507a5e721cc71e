package sql

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/tools/internal/call"
)

// ShapeOf returns the columns of a table in their order, and its constraints.
func ShapeOf(q *call.View, table *db.Entity) (columns []sqltext.Column, constraints []string) {
	type placed struct {
		sqltext.Column
		Position int
	}
	var all []placed
	for _, f := range q.OwnFacts(table.ID) {
		var c placed
		if strings.HasPrefix(f.Key, kb.ConstraintFact) {
			constraints = append(constraints, f.Text)
		} else if strings.HasPrefix(f.Key, kb.ColumnFact) && json.Unmarshal([]byte(f.JSON), &c) == nil {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b placed) int { return a.Position - b.Position })
	for _, c := range all {
		columns = append(columns, c.Column)
	}
	slices.Sort(constraints)
	return columns, slices.Compact(constraints)
}

// LacksColumn says that none of some tables has a column. It says nothing unless the columns of all are known.
func LacksColumn(q *call.View, tables []string, name string) string {
	var known []string
	for _, table := range tables {
		e, ok := q.Entity(kb.TableKey(table))
		if !ok || e.Deleted || e.Kind != kb.KindTable || e.Details().Partial != "" {
			return ""
		}
		columns, _ := ShapeOf(q, &e)
		if len(columns) == 0 {
			return ""
		}
		for _, c := range columns {
			known = append(known, c.Name)
		}
	}
	if known == nil || slices.Contains(known, name) {
		return ""
	}
	return fmt.Sprintf(
		"No column %s is declared in %s.%s",
		name,
		strings.Join(tables, " or "),
		text.DidYouMean(name, known),
	)
}
