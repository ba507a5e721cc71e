// Package sql makes queries and tables of the statements in .sql files, and links them, and code that holds SQL in a
// string, to the tables that they use. Of SQL with holes it takes only what is plain to see.
package sql

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/plain"
)

const parserName = "sql"

// The most that is kept in facts. The tools read the whole statement from its file.
const (
	maxText  = 2000
	maxItems = 100
)

// language sorts after those of code, so that the edges of a file's own language are there when this one links it.
const language = "~sql"

type parser struct{ databases []string }

// New returns the parser, which is also its own resolver, and an annotator of code.
func New() parsers.Parser { return parser{} }

func (parser) Name() string     { return parserName }
func (parser) Language() string { return language }

func (parser) With(settings parsers.Settings) parsers.Parser {
	return parser{databases: settings.Databases}
}

// Priority is below that of plain sources, because this parser builds on their module.
// It is also below that of specs, so that a spec tag never applies to a table that is declared in a string.
func (parser) Priority() int { return 10 }

// CanHandle accepts SQL files, except those that the plain parser refuses because they are named like lists of secrets.
func (p parser) CanHandle(file string) bool {
	return (sqltext.IsFile(file) && plain.New().CanHandle(file)) || slices.Contains(p.databases, file)
}

// meta describes a query or a table.
type meta struct {
	Kind    string          `json:"kind"`
	Class   string          `json:"class,omitempty"`
	Named   bool            `json:"named,omitempty"`
	Dialect sqltext.Dialect `json:"dialect,omitempty"`
	Was     string          `json:"was,omitempty"`
	Type    string          `json:"type,omitempty"`
	Partial string          `json:"partial,omitempty"`
}

// extractor holds what has been found in one file so far.
type extractor struct {
	file   *parsers.File
	out    *parsers.Output
	refs   references
	script schema.Script
	// temporary holds the tables that it creates for its own use.
	temporary map[string]bool
	outline   *declare.Outline
	hasFrom   *bool
	// schema is the one that USE or the search path made current.
	schema string
}

func newExtractor(file *parsers.File, out *parsers.Output) *extractor {
	return &extractor{file: file, out: out, temporary: map[string]bool{}}
}

// isFixture reports whether a file's tables are only those of a test, which must not take the place of the real ones.
func isFixture(file string, out *parsers.Output) bool {
	return out.Kind == kb.SourceTest || frameworks.Conventions{}.Role(file, "")&kb.InTest != 0
}

var toolMark = text.Pattern(`(?im)^--\s*(\+goose up|\+migrate up|migrate:up)`)

func (parser) Extract(file *parsers.File, out *parsers.Output) error {
	script := sqltext.Read(file.Text, "")
	out.Program = true
	out.Comments, out.Strings = spans(script.Comments), spans(script.Strings)
	if len(out.Entities) == 0 {
		plain.Module(file, out, parserName)
	}
	module := out.Entities[0]
	declare.ModuleMeta{Language: parserName}.Apply(module)
	x := newExtractor(file, out)
	x.script.IsMigration = schema.HasVersion(file.Path) || schema.IsAmongMigrations(file.Path) ||
		toolMark().MatchString(file.Text)
	x.script.IsFixture = isFixture(file.Path, out)
	complaints := 0
	if script.UnknownDialect != "" {
		complaints++
		out.Partial = fmt.Sprintf(
			"line %d: the dialect %q is none of %s",
			file.Line(script.DialectLine.Start),
			script.UnknownDialect,
			strings.Trim(fmt.Sprint(sqltext.Dialects), "[]"),
		)
	}
	undo := script.UndoStart(file.Path, file.Text)
	for i, id := range script.IDs(file.Path) {
		s := script.Statements[i]
		// A statement that undoes a migration, or was refused, still uses its tables. It does not define or alter them.
		u := use{Src: module.Key, isInert: s.Code.Start >= undo || sqltext.IsRefused(file.Path)}
		u.IsPast = u.isInert || x.script.IsMigration
		if u.isInert {
			s.Alters = nil
		}
		if id != "" && s.Problem == "" {
			u.Src = x.query(id, s)
		}
		if problem := cmp.Or(s.Problem, s.Gap); problem != "" {
			complaints++
			if complaints == 1 {
				out.Partial = s.Complaint()
			}
			x.refs.Problems = append(x.refs.Problems, mention{Src: u.Src, Name: problem, Line: file.Line(s.ProblemAt)})
			if !u.isInert && changesTable().MatchString(s.SQL()) {
				x.cannotFollow()
			}
		}
		x.statement(s, u, func(at int) int { return at })
	}
	if complaints > 1 {
		out.Partial += fmt.Sprintf(" (and %d more not understood)", complaints-1)
	}
	x.finish()
	return nil
}

func spans(all []sqltext.Span) []parsers.Span {
	converted := make([]parsers.Span, len(all))
	for i, span := range all {
		converted[i] = parsers.Span(span)
	}
	return converted
}

var changesTable = text.Pattern(`(?i)^\s*(create|alter|drop|rename)\b[\w\s]{0,30}?\b(table|view)\b`)

// statement records what a statement defines and uses. place turns its offsets into the file's.
func (x *extractor) statement(s *sqltext.Statement, u use, place func(int) int) {
	x.schema = cmp.Or(s.Schema, x.schema)
	if t := s.Defines; t != nil && t.Name != "" {
		x.temporary[t.Name] = t.Temporary || (u.isInert && x.script.IsFixture)
		x.refs.Creates = append(x.refs.Creates, t.Name)
		if !t.Temporary && !u.isInert {
			u.Defines, u.IsView = t.Name, t.View
		}
	} else if s.Alters != nil {
		u.Alters = s.Alters.Name
	}
	if !u.isInert {
		x.addSteps(s, place)
	}
	u.Schema = x.schema
	u.IsPast = u.IsPast || s.Drops != nil || s.Renames != nil
	u.Scopes = s.Scopes
	for _, scope := range u.Scopes {
		for i, r := range scope.Ranges {
			if x.temporary[r.Table] {
				scope.Ranges[i].Table = ""
			}
		}
	}
	if u.Defines != "" && x.script.IsCode {
		s.Tables = append(s.Tables, sqltext.TableUse{Name: u.Defines, Use: sqltext.Alters, At: s.Code.Start})
	}
	for _, t := range s.Tables {
		if !x.temporary[t.Name] && !strings.HasPrefix(t.Name, "#") {
			u.Tables = append(u.Tables, tableUse{Name: t.Name, Use: t.Use, Line: x.file.Line(place(t.At))})
		}
	}
	for _, c := range s.Uses {
		c.At = place(c.At)
		u.Columns = append(u.Columns, columnUse{ColumnUse: c, Line: x.file.Line(c.At)})
	}
	if t := cmp.Or(s.Defines, s.Alters); t != nil && !x.temporary[t.Name] && !t.View {
		x.addDeclared(&u, t, place)
	}
	if u.Tables != nil || u.Columns != nil {
		x.refs.Uses = append(x.refs.Uses, u)
	}
}

func (x *extractor) finish() {
	x.script.Store(x.out)
	if !reflect.ValueOf(x.refs).IsZero() {
		data, _ := json.Marshal(x.refs) // it has only plain values
		x.out.SetReferences(language, data)
	}
}

// query adds the entity of a statement and returns its key.
func (x *extractor) query(id string, s *sqltext.Statement) string {
	e := &parsers.Entity{
		Key:     kb.QueryKey(id),
		Type:    kb.Query,
		Name:    path.Base(id),
		Parent:  x.out.Entities[0].Key,
		Summary: cmp.Or(s.Question, s.Normalized),
		Kind:    kb.Kind(s.Kind),
		Traits:  parsers.TraitIf(s.Name != "", kb.Named),
		Details: kb.Details{Class: s.Class()},
		Meta:    meta{Kind: s.Kind, Class: s.Class(), Named: s.Name != "", Dialect: s.Dialect},
		Content: s.Normalized,
		Spans:   []parsers.Span{parsers.Span(s.Span)},
		Anchor:  s.Code.Start,
	}
	add := func(kind kb.FactType, key string, parts ...string) {
		if joined := strings.Join(parts[:min(len(parts), maxItems)], "; "); joined != "" {
			e.Facts = append(
				e.Facts,
				parsers.Fact{Type: kind, Key: key, Text: text.Clip(joined, maxText), Span: parsers.Span(s.Code)},
			)
		}
	}
	add(kb.Summary, "summary:question", s.Question)
	add(kb.Signature, "signature:sql", s.Normalized)
	var fixed, changeable, flexible []string
	for _, b := range s.Blocks {
		for _, source := range b.Sources {
			fixed = append(fixed, source.String())
		}
		for _, c := range b.Conditions {
			if c.Joins {
				fixed = append(fixed, c.Text)
			} else {
				changeable = append(changeable, c.Text)
			}
		}
		if b.Role == "main" {
			flexible = append(flexible, b.Columns...)
		}
	}
	add(kb.Behavior, "area:fixed", fixed...)
	add(kb.Behavior, "area:changeable", changeable...)
	add(kb.Behavior, "area:flexible", flexible...)
	if s.Alters != nil {
		e.Facts = append(e.Facts, tableFacts(s.Alters, true)...)
	}
	if s.Parent != "" {
		x.refs.Parents = append(x.refs.Parents, mention{Src: e.Key, Name: s.Parent, Line: x.file.Line(s.ParentAt)})
	}
	x.out.Entities = append(x.out.Entities, e)
	x.out.Provides = append(x.out.Provides, e.Key)
	wordlist.Provide(x.out, fileIndex+path.Base(x.file.Path), e.Key)
	return e.Key
}
