package sql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
)

// Derive makes the entities of the present schema.
func (parser) Derive(host parsers.Host) (all []parsers.Derived) {
	s := schema.Replay(host)
	taken := map[string]bool{} // a.b.c may be a column of a and one of a.b
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		t := s.Tables[name]
		all = append(all, parsers.Derived{Entity: tableEntity(t, s.Partial(t)), Places: t.Places})
		for _, c := range t.Columns {
			if e := columnEntity(t, c, s.Partial(t)); !taken[e.Key] {
				taken[e.Key] = true
				all = append(all, parsers.Derived{Entity: e, Places: []parsers.Place{s.Places[c.At]}})
			}
		}
	}
	return all
}

func tableEntity(t *schema.Table, partial string) *parsers.Entity {
	kind := "table"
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
	e := &parsers.Entity{
		Key: kb.TableKey(t.Name), Type: kb.Table, Name: t.Name[strings.LastIndexByte(t.Name, '.')+1:],
		Parent: kb.ModuleKey(t.Places[0].File), Summary: cmp.Or(t.Doc, signature),
		Kind: kb.Kind(kind), Details: kb.Details{Was: t.Was, Partial: partial},
		Meta: meta{Kind: kind, Was: t.Was, Partial: partial}, Content: kind + t.Text,
		Facts: []parsers.Fact{{Type: kb.Signature, Key: "signature:table", Text: signature}},
	}
	if t.Doc != "" {
		e.Facts = append(e.Facts, parsers.Fact{Type: kb.Summary, Key: "summary:table", Text: text.Clip(t.Doc, maxText)})
	}
	e.Facts = append(e.Facts, tableFacts(&t.Table, false)...)
	return e
}

func columnEntity(t *schema.Table, c sqltext.Column, partial string) *parsers.Entity {
	signature := text.Clip(c.String(), maxText)
	return &parsers.Entity{
		Key: kb.ColumnKey(t.Name, c.Name), Type: kb.Column, Name: c.Name, Parent: kb.TableKey(t.Name),
		Summary: t.Name + "." + signature, Kind: "column", Traits: kb.HoldsData, Details: kb.Details{Partial: partial},
		Meta: meta{Kind: "column", Type: c.Type, Partial: partial}, Content: signature,
		Facts: []parsers.Fact{{Type: kb.Signature, Key: "signature:column", Text: signature}},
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
		fact := parsers.Fact{Type: kb.Behavior, Key: keys.Fact(key), Text: text.Clip(written, maxText), JSON: payload}
		if changes {
			fact.Span = parsers.Span{Start: at, End: at}
		}
		facts = append(facts, fact)
	}
	for i, c := range t.Columns {
		written, at := c.String(), c.At
		if changes && c.Was != "" {
			written = c.Was + " becomes " + cmp.Or(written, "nothing")
		} else if c.Without != "" && c.Rest == "" {
			written += " without " + c.Without
		}
		c.At = 0
		add(kb.ColumnFact+cmp.Or(c.Name, c.Was), written, placedColumn{Column: c, Position: i + 1}, at)
	}
	for _, key := range t.ForeignKeys {
		add(kb.ConstraintFact+key.String(), key.String(), key, key.At)
	}
	for _, constraint := range t.Constraints {
		add(kb.ConstraintFact+text.Clip(constraint, 100), constraint, nil, 0)
	}
	return facts
}
