// Package sqltext parses SQL of several dialects into statements and their parts, and rewrites the WHERE clause of a
// statement. It never does I/O, never runs a query, and never guesses: what it cannot parse, it reports.
package sqltext

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// Dialect names a kind of database. The empty Dialect accepts the syntax of all of them.
type Dialect string

// The dialects.
const (
	PostgreSQL Dialect = "postgresql"
	MySQL      Dialect = "mysql"
	SQLite     Dialect = "sqlite"
	Oracle     Dialect = "oracle"
	SQLServer  Dialect = "sqlserver"
)

// Dialects lists every dialect.
var Dialects = []Dialect{PostgreSQL, MySQL, SQLite, Oracle, SQLServer}

// Span is a range of bytes, End excluded.
type Span struct{ Start, End int }

// Script is a file, or a string in code.
type Script struct {
	Statements        []*Statement
	Comments, Strings []Span
	// DialectLine is the comment that declares the dialect, if there is one.
	DialectLine Span
	// UnknownDialect is the word in that comment, if it names none.
	UnknownDialect string
}

// Statement is one SQL statement. If it has a Problem, only its spans and its Header are set.
type Statement struct {
	// Span includes the leading comment and the terminator. Code includes neither.
	Span
	Code Span
	Header
	// Kind is its verb in lower case, with the object of a definition: "select", "create index".
	Kind string
	// Problem is a syntax error, at the offset ProblemAt. Gap is one inside a routine whose other parts could still be
	// parsed.
	Problem, Gap string
	ProblemAt    int

	// Normalized is the same for any layout, letter case and quoting of names. It is for reading, not for running.
	Normalized string
	Tables     []TableUse
	Names
	// Blocks has each SELECT, UPDATE and DELETE in it, in the order in which they begin.
	Blocks     []*Block
	InnerJoins int
	// Parameters are its placeholders, in order.
	Parameters []string
	// Defines is the table or view that it creates, and Alters what it changes of one.
	Defines, Alters *Table
	// Drops are the tables and views that it drops, and Renames pairs of an old and a new name.
	// With Cascades, what rests on them goes too. For a statement about a type they are types.
	Drops    []string
	Renames  [][2]string
	Cascades bool
	// Inner has the definitions within a block. Executes says that the block also runs SQL that it builds.
	Inner    []*Statement
	Executes bool
	// Session says that it affects only the connection, as COMMIT does. Schema is the schema that a USE or SET
	// search_path selects.
	Session bool
	Schema  string

	text string
	// hasHash says that # was read as PostgreSQL's operator. To MySQL it begins a comment.
	hasHash bool
	// mayGoOn says that it has no semicolon and the text after it could not be parsed, so that text may be part of it.
	mayGoOn bool
}

// Header is what the leading comment of a statement says.
type Header struct {
	Name, Question string
	// Returns is what follows the name for sqlc, such as ":many".
	Returns string
	// Parent is the ID of the query that it was derived from, written at ParentAt.
	Parent   string
	ParentAt int
	// Dialect is the one that the file or the caller declared.
	Dialect Dialect
}

// Use says what a statement does with a table.
type Use string

// The uses.
const (
	Reads      Use = "read"
	Writes     Use = "write"
	Alters     Use = "alter"
	References Use = "references"
)

// TableUse is one mention of a table. Its name is in lower case, without quotes or a default schema.
type TableUse struct {
	Name string
	Use  Use
	At   int
}

// Block is one SELECT, UPDATE or DELETE with its own FROM and WHERE.
type Block struct {
	// Role is "main", "subquery", or "with NAME".
	Role    string
	Columns []string
	Sources []Source
	// Conditions are the parts of WHERE between its outermost ANDs.
	Conditions []Condition
	// Clauses are those after WHERE, such as GROUP BY.
	Clauses []string

	// where is the span of the WHERE clause with its keyword, or an empty span at the place where one would go.
	where  Span
	writes bool
	// cursor says that the clause is WHERE CURRENT OF.
	cursor bool
}

// Source is one element of FROM.
type Source struct {
	// Table is empty for a subquery or a function. With says that it names a common table expression.
	Table string `json:"table,omitempty"`
	With  bool   `json:"cte,omitempty"`
	Alias string `json:"alias,omitempty"`
	// Join is empty for the first, else inner, left, right, full, cross, semi or anti.
	Join string `json:"join,omitempty"`
	On   string `json:"on,omitempty"`
}

func (s Source) String() string {
	written := strings.TrimSpace(cmp.Or(s.Table, "(…)") + " " + s.Alias)
	if s.Join != "" {
		written = strings.ToUpper(s.Join) + " JOIN " + written
	}
	if s.On != "" && !strings.HasPrefix(s.On, "USING ") {
		written += " ON"
	}
	return strings.TrimSpace(written + " " + s.On)
}

// Condition is one part of a WHERE clause.
type Condition struct {
	Text string
	// Column and Operator are set for a single comparison; Column is all that stands before the operator.
	Column, Operator string
	// Joins says that it is a join condition, and so is not changeable.
	Joins bool

	at Span
	// loose says that it needs parentheses to stand beside AND.
	loose bool
}

// Classes holds the names of the classes for statements with no inner join, with one, and with more.
var Classes = []string{"UnitA", "UnitB", "UnitC"}

// Class returns the statement's class by its number of inner joins, or "" if it neither selects nor changes rows.
func (s *Statement) Class() string {
	if len(s.Blocks) == 0 && s.Kind != "insert" && s.Kind != "merge" {
		return ""
	}
	return Classes[min(s.InnerJoins, 2)]
}

// SQL returns the statement as it is written, without its leading comment and its terminator.
func (s *Statement) SQL() string { return s.text[s.Code.Start:s.Code.End] }

// TableNames returns the sorted, distinct names of the tables that are used in one of the given ways, or in any way if
// none is given.
func (s *Statement) TableNames(uses ...Use) (names []string) {
	for _, t := range s.Tables {
		if len(uses) == 0 || slices.Contains(uses, t.Use) {
			names = append(names, t.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsFile reports whether a path is that of a SQL file.
func IsFile(file string) bool { return strings.EqualFold(path.Ext(file), ".sql") }

// FailedFolder is the folder for files that the inbox refused. A "name:" in such a file is ignored, since it would hide
// the accepted query with that ID.
const FailedFolder = "failed"

// IsRefused reports whether a file lies in a FailedFolder.
func IsRefused(file string) bool { return path.Base(path.Dir(file)) == FailedFolder }

var (
	undoFile = text.Pattern(`(?i)(^|[/._-])(down|undo|rollback)\.sql$|(^|/)U\d[\d._]*__[^/]*$`)
	undoMark = text.Pattern(`(?i)^-+\s*(\+goose down|\+migrate down|migrate:down|create above / drop below)\b`)
)

// UndoStart returns the offset at which the "down" part of a migration begins, or the length of the text if it has
// none.
func (s *Script) UndoStart(file, source string) int {
	if undoFile().MatchString(file) {
		return 0
	}
	for _, c := range s.Comments {
		if undoMark().MatchString(source[c.Start:c.End]) {
			return c.Start
		}
	}
	return len(source)
}

// IDs returns the ID of each statement of a file: its name, or else the file's path without the extension. A repeated
// ID gets "~2", "~3" and so on. An unnamed table definition or session statement is not a query, and gets "".
func (s *Script) IDs(file string) []string {
	ids := make([]string, len(s.Statements))
	taken := map[string]int{}
	for i, statement := range s.Statements {
		id := statement.Name
		if id == "" && (statement.Session || statement.Defines != nil && !statement.Defines.Temporary) {
			continue
		}
		if id == "" || IsRefused(file) {
			id = strings.TrimSuffix(file, path.Ext(file))
		}
		for base := id; taken[id] > 0; taken[base]++ {
			id = base + "~" + strconv.Itoa(taken[base]+1)
		}
		taken[id]++
		ids[i] = id
	}
	return ids
}
