package schema

import (
	"slices"

	"github.com/bunner-kb/bunner-kb/internal/sqltext"
)

// Resolver tells whose columns the names of one statement are.
type Resolver struct {
	sqltext.Names
	// Find returns a table by the name that the statement gives it, or nil.
	Find func(name string) *Table
}

// Meaning is what a name has been found to be.
type Meaning struct {
	// Tables have the column. There are several under USING, and for "*".
	Tables []*Table
	// Computed says that it is a name that the statement itself gives.
	Computed bool
	// Unknown says that some range in reach has columns that are not known.
	Unknown bool
	// Lacking has the tables in reach that lack it.
	Lacking []*Table
}

// IsFound reports whether the name is proven to mean something.
func (m Meaning) IsFound() bool { return m.Tables != nil || m.Computed }

// deepest bounds the way through queries, which may be recursive.
const deepest = 12

// Resolve looks for a column from its own scope outward.
func (r Resolver) Resolve(use sqltext.ColumnUse) (m Meaning) {
	for at := use.Scope; at > 0; at = r.Scopes[at].Outer {
		scope, isNamed := r.Scopes[at], false
		for _, from := range scope.Ranges {
			if use.Qualifier != "" && use.Qualifier != from.Name {
				continue
			}
			isNamed = true
			r.lookIn(from, use.Name, &m, 0)
			m.Computed = m.Computed || (use.Qualifier == "" && use.Name == from.Name && m.Tables == nil) // a whole row
			if use.Use == sqltext.Writes && use.Qualifier == "" && (m.IsFound() || !scope.Open) {
				return m // it is a column of the target, which is the first
			}
		}
		isAlias := slices.ContainsFunc(scope.Outputs, func(o sqltext.Output) bool { return o.Name == use.Name && !o.Same })
		m.Computed = m.Computed || (m.Tables == nil && use.Qualifier == "" && use.Output == "" && isAlias)
		m.Unknown = m.Unknown || (scope.Open && (use.Qualifier == "" || !isNamed))
		if m.IsFound() || use.Name == "*" || (use.Qualifier != "" && isNamed) {
			return m
		}
	}
	m.Unknown = m.Unknown || use.Qualifier != "" || m.Lacking == nil
	return m
}

func (r Resolver) lookIn(from sqltext.Range, name string, m *Meaning, depth int) {
	t := r.Find(from.Table)
	switch {
	case slices.Contains(from.Columns, name):
		m.Computed = true
	case t != nil && (name == "*" || t.Column(name) != nil):
		if !slices.Contains(m.Tables, t) {
			m.Tables = append(m.Tables, t)
		}
	case t != nil:
		m.Lacking, m.Unknown = append(m.Lacking, t), m.Unknown || t.Open
	case from.Query == 0 || depth > deepest:
		m.Unknown = true
	case name != "*": // the query has its own uses of what it selects
		r.lookInResult(from.Query, name, m, depth+1)
	}
}

func (r Resolver) lookInResult(query int, name string, m *Meaning, depth int) {
	for _, output := range r.Scopes[query].Outputs {
		switch {
		case output.Of == "?" || output.Name == "":
			m.Unknown = true
		case output.Name == name && !output.Same:
			m.Computed = true
		case output.Name == name || output.Name == "*":
			for _, from := range r.Scopes[query].Ranges {
				if output.Of == "" || output.Of == from.Name {
					r.lookIn(from, name, m, depth)
				}
			}
			m.Unknown = m.Unknown || output.Name == name // whatever is wrong is so where the query selects it
		}
	}
}

// Outputs returns the names of the columns of a query, and whether those are all.
func (r Resolver) Outputs(query int) (names []string, isWhole bool) { return r.outputs(query, 0) }

func (r Resolver) outputs(query, depth int) (names []string, isWhole bool) {
	if query == 0 || depth > deepest {
		return nil, false
	}
	isWhole = true
	for _, output := range r.Scopes[query].Outputs {
		if output.Name != "*" && output.Name != "" {
			names = append(names, output.Name)
			continue
		}
		isWhole = isWhole && output.Name == "*" && output.Of != "?"
		for _, from := range r.Scopes[query].Ranges {
			if output.Name == "*" && (output.Of == "" || output.Of == from.Name) {
				more, isKnown := r.columnsOf(from, depth)
				names, isWhole = append(names, more...), isWhole && isKnown
			}
		}
	}
	return names, isWhole
}

func (r Resolver) columnsOf(from sqltext.Range, depth int) (names []string, isWhole bool) {
	t := r.Find(from.Table)
	switch {
	case from.Columns != nil:
		return from.Columns, true
	case t == nil:
		return r.outputs(from.Query, depth+1)
	}
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	return names, !t.Open
}
