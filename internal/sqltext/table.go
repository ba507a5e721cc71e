package sqltext

import (
	"cmp"
	"slices"
	"strings"
)

// Table is the definition of a table or view, or a change to one.
type Table struct {
	Name            string
	View, Temporary bool
	// IfNew says that an existing table stays. Selects says that its query gives its columns, and Open that it has unseen ones.
	IfNew, Selects, Open bool
	// Like has the tables whose columns it takes.
	Like        []string
	Columns     []Column
	ForeignKeys []ForeignKey
	// Constraints holds the table-level constraints other than foreign keys. In an ALTER TABLE, one may be a removal;
	// see IsRemoval.
	Constraints []string
}

// Column is the definition of a column. In an ALTER TABLE, Was names the column that it replaces, and an empty Name
// means that this column is dropped.
type Column struct {
	Name string `json:"name,omitempty"`
	Type string `json:"type,omitempty"`
	// Rest has the constraints and the default.
	Rest string `json:"rest,omitempty"`
	Was  string `json:"was,omitempty"`
	// Amends says that an ALTER COLUMN keeps the constraints that it does not mention. Without names one that it drops:
	// NOT NULL or DEFAULT.
	Amends  bool   `json:"amends,omitempty"`
	Without string `json:"without,omitempty"`
	// At is an offset. Whoever stores a column may put its own kind of place there.
	At int `json:"at,omitempty"`
}

func (c Column) String() string {
	return strings.Join(slices.DeleteFunc([]string{c.Name, c.Type, c.Rest}, func(s string) bool { return s == "" }), " ")
}

// Change applies one column change of an ALTER TABLE to a list of columns. What the change does not mention stays.
func Change(columns []Column, c Column) []Column {
	i := slices.IndexFunc(columns, func(old Column) bool { return old.Name == c.Was || c.Was == "" && old.Name == c.Name })
	c.Was = ""
	switch {
	case c.Name == "" && i >= 0:
		return slices.Delete(columns, i, i+1)
	case c.Name == "", c.Amends && i < 0:
	case c.Amends:
		columns[i].At = c.At
		columns[i].Type, columns[i].Rest = cmp.Or(c.Type, columns[i].Type), strings.TrimSpace(
			withoutClause(columns[i].Rest, c.Without)+" "+c.Rest,
		)
	case i < 0:
		return append(columns, c)
	case c.Type == "":
		columns[i].Name, columns[i].At = c.Name, c.At
	default:
		columns[i] = c
	}
	return columns
}

// ForeignKey is a foreign key of a table.
type ForeignKey struct {
	Columns []string `json:"columns"`
	Table   string   `json:"table"`
	To      []string `json:"to,omitempty"`
	Name    string   `json:"name,omitempty"`
	// Actions are its ON DELETE and the like.
	Actions string `json:"actions,omitempty"`
	At      int    `json:"-"`
}

func (k ForeignKey) String() string {
	written := strings.TrimSuffix(
		"FOREIGN KEY ("+strings.Join(k.Columns, ", ")+") REFERENCES "+k.Table+" ("+strings.Join(k.To, ", ")+")",
		" ()",
	)
	if k.Name != "" {
		written = "CONSTRAINT " + k.Name + " " + written
	}
	return strings.TrimSpace(written + " " + k.Actions)
}

// withoutClause returns the constraints of a column without its NOT NULL or its DEFAULT.
func withoutClause(rest, clause string) string {
	s, start := scanner{text: rest}, -1
	depth, seen := 0, 0
	for t := s.next(); clause != ""; t = s.next() {
		seen++
		if start >= 0 && (t.kind == end || depth == 0 && seen > 1 && afterType[t.text]) {
			return strings.TrimSpace(rest[:start] + rest[t.Start:])
		} else if t.kind == end {
			break
		}
		depth += depthChange(t)
		if depth == 0 && start < 0 && strings.HasPrefix(rest[t.Start:]+" ", clause+" ") &&
			!strings.HasSuffix(strings.ToUpper(rest[:t.Start]), "SET ") {
			start, seen = t.Start, 0
		}
	}
	return rest
}

const dropsConstraint = "DROP CONSTRAINT "

// Constrain adds a constraint to a list, or applies its removal. A removal that matches no constraint by name is kept
// in the list, since it may refer to a name that the database generated.
func Constrain(constraints []string, next string) []string {
	if name, drops := strings.CutPrefix(next, dropsConstraint); drops {
		if i := slices.IndexFunc(
			constraints,
			func(c string) bool { return strings.HasPrefix(c, "CONSTRAINT "+name+" ") },
		); i >= 0 {
			return slices.Delete(constraints, i, i+1)
		}
	}
	return append(constraints, next)
}

// IsRemoval reports whether an element of Table.Constraints is a DROP CONSTRAINT.
func IsRemoval(constraint string) bool { return strings.HasPrefix(constraint, dropsConstraint) }

// DroppedBy reports whether an element of Table.Constraints drops this key.
func (k ForeignKey) DroppedBy(constraint string) bool {
	return k.Name != "" && constraint == dropsConstraint+k.Name
}
