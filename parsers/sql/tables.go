package sql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"
)

// mostColumns bounds the columns that one statement gives a table.
const mostColumns = 2000

// table is the state of a table after the file's statements so far. Its offsets are those of the file.
type table struct {
	sqltext.Table
	question, schema, content string
	// was is the former name of a renamed table that another file created.
	was    string
	spans  []parsers.Span
	anchor int
}

func (x *extractor) define(s *sqltext.Statement, place func(int) int) *table {
	t := x.byName[s.Defines.Name]
	if t == nil || t.Temporary != s.Defines.Temporary {
		t = &table{schema: x.schema, anchor: place(s.Code.Start)}
		x.byName[s.Defines.Name] = t
		if !s.Defines.Temporary {
			x.tables = append(x.tables, t)
		}
	}
	t.Table = sqltext.Table{Name: s.Defines.Name, View: s.Defines.View, Temporary: s.Defines.Temporary}
	t.question = cmp.Or(s.Question, t.question)
	t.content = t.content + s.Normalized
	t.spans = append(t.spans, parsers.Span{Start: place(s.Start), End: place(s.End)})
	t.change(s.Defines, place)
	if len(s.Defines.Columns) > mostColumns && x.out.Partial == "" {
		problem := fmt.Sprintf("only the first %d columns of the table are indexed", mostColumns)
		x.out.Partial = declare.Partial(x.file, place(s.Code.Start), problem)
	}
	if s.Alters != nil && x.byName[s.Alters.Name] != nil { // a rename of a table of this file
		t.change(&x.byName[s.Alters.Name].Table, func(at int) int { return at })
		t.was = x.byName[s.Alters.Name].was
	} else if s.Alters != nil {
		t.was = s.Alters.Name
	}
	return t
}

// alter applies a change to a table of the same file, which is how dumps add their keys, and returns that table.
func (x *extractor) alter(s *sqltext.Statement, place func(int) int) *table {
	if s.Alters == nil || x.byName[s.Alters.Name] == nil || x.byName[s.Alters.Name].Temporary {
		return nil
	}
	t := x.byName[s.Alters.Name]
	t.change(s.Alters, place)
	return t
}

func (t *table) change(by *sqltext.Table, place func(int) int) {
	for _, c := range slices.Clone(by.Columns[:min(len(by.Columns), mostColumns)]) {
		c.At = place(c.At)
		t.Columns = sqltext.Change(t.Columns, c)
	}
	for _, constraint := range by.Constraints {
		if i := slices.IndexFunc(
			t.ForeignKeys,
			func(key sqltext.ForeignKey) bool { return key.DroppedBy(constraint) },
		); i >= 0 {
			t.ForeignKeys = slices.Delete(t.ForeignKeys, i, i+1)
		} else {
			t.Constraints = sqltext.Constrain(t.Constraints, constraint)
		}
	}
	for _, key := range by.ForeignKeys {
		key.At = place(key.At)
		t.ForeignKeys = append(t.ForeignKeys, key)
	}
}

func (x *extractor) declare(t *table) {
	key, kind := kb.TableKey(t.Name), "table"
	if slices.Contains(x.out.Interface[key], 1) {
		return // already declared: a temporary table of the same name came between two definitions
	}
	if t.View {
		kind = "view"
	}
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, c.Name)
	}
	signature := text.Clip(
		strings.TrimSuffix(strings.ToUpper(kind)+" "+t.Name+" ("+strings.Join(columns, ", ")+")", " ()"),
		maxText,
	)
	base := t.Name[strings.LastIndexByte(t.Name, '.')+1:]
	e := &parsers.Entity{
		Key: key, Type: kb.Table, Name: base, Parent: x.out.Entities[0].Key, Summary: cmp.Or(t.question, signature),
		Kind: kb.Kind(kind), Details: kb.Details{Was: t.was},
		Meta: meta{Kind: kind, Was: t.was}, Content: t.content, Spans: t.spans, Anchor: t.anchor,
		Facts: []parsers.Fact{{Type: kb.Signature, Key: "signature:table", Text: signature}},
	}
	if t.question != "" {
		e.Facts = append(e.Facts, parsers.Fact{Type: kb.Summary, Key: "summary:table", Text: text.Clip(t.question, maxText)})
	}
	e.Facts = append(e.Facts, tableFacts(&t.Table, false)...)
	x.out.Entities = append(x.out.Entities, e)
	x.out.Provides = append(x.out.Provides, key)
	x.out.SetEntry(key, []byte{1})
	// The table is also found by its name with or without the schema.
	if base == t.Name && t.schema != "" {
		wordlist.Provide(x.out, spellingIndex+t.schema+"."+base, key)
	} else if base != t.Name {
		wordlist.Provide(x.out, spellingIndex+base, key)
	}
}

// placedColumn is the payload of a column's fact. It holds the position because facts are unordered.
type placedColumn struct {
	sqltext.Column
	Position int `json:"position"`
}

// tableFacts lists the columns and keys of a table or, for the statement that alters one, its changes.
func tableFacts(t *sqltext.Table, changes bool) (facts []parsers.Fact) {
	var keys declare.Numbering
	add := func(key, written string, payload any, at int) {
		facts = append(facts, parsers.Fact{
			Type: kb.Behavior, Key: keys.Fact(key), Text: text.Clip(written, maxText),
			JSON: payload, Span: parsers.Span{Start: at, End: at},
		})
	}
	for i, c := range t.Columns {
		written := c.String()
		if changes && c.Was != "" {
			written = c.Was + " becomes " + cmp.Or(written, "nothing")
		} else if c.Without != "" && c.Rest == "" {
			written += " without " + c.Without
		}
		add(kb.ColumnFact+cmp.Or(c.Name, c.Was), written, placedColumn{Column: c, Position: i + 1}, c.At)
	}
	for _, key := range t.ForeignKeys {
		add(kb.ConstraintFact+key.String(), key.String(), key, key.At)
	}
	for _, constraint := range t.Constraints {
		add(kb.ConstraintFact+text.Clip(constraint, 100), constraint, nil, 0)
	}
	return facts
}
