package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
)

var (
	// catalogue matches the tables of a database's own, and those in which the tools for migrations keep their state.
	catalogue = text.Pattern(`^(information_schema\.|pg_|sqlite_|sys\.|mysql\.|performance_schema\.)`)
	ofTool    = text.Pattern(`migration|^_|flyway|goose|alembic|changelog|^spatial_ref_sys$|^(all|user|dba)_tab`)
	// hiddenColumn matches what a database has beside the declared columns.
	hiddenColumn = text.Pattern(`^(_?rowid_?|oid|ctid|[xc]m(in|ax)|tableoid|level|user|session_user|current_\w+)$`)
)

// holder returns the table that a statement is about if this file owns that, and else the statement's own entity.
func (l *linker) holder(u use, table string) string {
	if t := l.schema.Tables[table]; t != nil && t.Places[0].File == l.file {
		return kb.TableKey(table)
	}
	return u.Src
}

func (l *linker) linkTables(u use) {
	for _, named := range u.Tables {
		at := mention{Src: u.Src, Name: named.Name, Line: named.Line, IsTest: u.IsTest}
		if named.Name != u.Defines || named.Use != sqltext.Alters {
			at.Src = l.holder(u, u.Defines)
		}
		found := l.schema.Find(named.Name, u.Schema)
		if len(found) != 1 {
			l.missTable(u, at, found)
			continue
		}
		l.edge(at, kb.TableKey(found[0].Name), kb.Via(named.Use))
		if altered := l.holder(u, u.Alters); altered != u.Src && named.Use == sqltext.References {
			at.Src = altered
			l.edge(at, kb.TableKey(found[0].Name), kb.ViaReferences)
		}
	}
}

func (l *linker) missTable(u use, at mention, found []*schema.Table) {
	isOwn := slices.Contains(l.refs.Creates, at.Name)
	switch gone := l.schema.Gone[at.Name]; {
	case len(found) > 1:
		var keys []string
		for _, t := range found[:min(len(found), 5)] {
			keys = append(keys, kb.TableKey(t.Name))
		}
		l.miss(at, "several schemas have a table of this name: "+strings.Join(keys, ", "))
	case catalogue().MatchString(at.Name), u.IsPast && (gone != "" || isOwn):
	case gone != "":
		l.miss(at, "the table is gone since "+gone).Missing = l.schema.Unfollowed == "" && !isOwn
	case !u.IsQuiet:
		isKnown := l.schema.HasMigrations && l.schema.Unfollowed == "" && !strings.Contains(at.Name, ".") &&
			!ofTool().MatchString(at.Name)
		l.miss(at, "no indexed file creates this table").Missing = isKnown && !u.IsPast && !u.IsSkimmed && !u.IsTest && !isOwn
	}
}

func (l *linker) linkColumns(u use) {
	r := schema.Resolver{Names: sqltext.Names{Scopes: u.Scopes}, Find: func(name string) *schema.Table {
		if found := l.schema.Find(name, u.Schema); len(found) == 1 {
			return found[0]
		}
		return nil
	}}
	if u.IsFragment {
		r.Scopes = l.withRangesOfFile(u.Scopes)
	}
	for _, c := range u.Columns {
		m := r.Resolve(c.ColumnUse)
		at := mention{Src: l.userOf(u, c), Name: c.Name, Line: c.Line, IsTest: u.IsTest}
		isAmbiguous := u.IsSkimmed && len(m.Tables) > 1 && c.Name != "*"
		switch {
		case isAmbiguous || (!m.IsFound() && m.Unknown && c.Name != "*"):
			if !l.missColumn(u, c, at, m) && !u.IsPast && c.Use != sqltext.Alters && (!u.IsQuiet || isAmbiguous) &&
				l.schema.HasColumn(c.Name) {
				l.miss(at, kb.UnknownTable).Possible = true
			}
		case !m.IsFound():
			l.missColumn(u, c, at, m)
		case c.Name == "*":
			l.linkAll(at, m.Tables, c.Use)
		default:
			l.out.Explained = append(l.out.Explained, c.At)
			for _, t := range m.Tables {
				e := l.edge(at, kb.ColumnKey(t.Name, c.Name), kb.Via(cmp.Or(useOfDefinition(u, c), c.Use)))
				e.SiteOnly = c.Use == sqltext.Alters ||
					(u.Defines != "" && c.Use == sqltext.References) // a table outlives one column
			}
		}
	}
}

// useOfDefinition tells the columns of an index from those that are read.
func useOfDefinition(u use, c columnUse) sqltext.Use {
	if c.Use == sqltext.Reads && len(u.Tables) == 1 && u.Tables[0].Use == sqltext.Alters && len(u.Scopes) == 2 {
		return sqltext.Alters
	}
	return ""
}

func (l *linker) linkAll(at mention, tables []*schema.Table, use sqltext.Use) {
	for _, t := range tables {
		for _, c := range t.Columns {
			from := at
			if view, ok := strings.CutPrefix(at.Src, kb.TableKey("")); ok && l.ownsColumn(view, c.Name) {
				from.Src = kb.ColumnKey(view, c.Name)
			}
			l.edge(from, kb.ColumnKey(t.Name, c.Name), kb.Via(use))
		}
	}
}

// userOf returns the column of a view that a use is part of, or else what holds the statement.
func (l *linker) userOf(u use, c columnUse) string {
	if u.IsView && l.ownsColumn(u.Defines, c.Output) {
		return kb.ColumnKey(u.Defines, c.Output)
	}
	return l.holder(u, u.Defines)
}

func (l *linker) ownsColumn(table, name string) bool {
	t := l.schema.Tables[table]
	return t != nil && t.View && t.Column(name) != nil && l.schema.Places[t.Column(name).At].File == l.file
}

// missColumn reports a column that the tables in reach lack, where that is sure.
func (l *linker) missColumn(u use, c columnUse, at mention, m schema.Meaning) (isReported bool) {
	if m.Tables != nil || u.IsPast || c.Use == sqltext.Alters || hiddenColumn().MatchString(c.Name) {
		return false
	}
	var names []string
	isKnown := l.schema.Unfollowed == ""
	for _, t := range m.Lacking {
		if gone := t.Gone[c.Name]; gone != "" && (!m.Unknown || u.IsSkimmed) {
			l.miss(at, "the column "+t.Name+"."+c.Name+" is gone since "+gone).Missing = isKnown
			return true
		}
		names = append(names, t.Name)
		isKnown = isKnown && !t.FromModel &&
			!slices.ContainsFunc(l.refs.Creates, func(own string) bool { return own == t.Name && u.IsTest })
	}
	if m.Unknown || c.Unsure || names == nil || u.IsFragment {
		return false
	}
	l.miss(at, "there is no such column in "+strings.Join(slices.Compact(names), " or ")).Missing = isKnown
	return true
}

// withRangesOfFile gives a part of a statement the tables of the file's whole ones, under their aliases.
func (l *linker) withRangesOfFile(scopes []sqltext.Scope) []sqltext.Scope {
	if l.ranges == nil {
		seen := map[[2]string]bool{}
		for _, other := range l.refs.Uses {
			for _, scope := range other.Scopes {
				for _, r := range scope.Ranges {
					if r.Table != "" && !seen[[2]string{r.Name, r.Table}] {
						seen[[2]string{r.Name, r.Table}] = true
						l.ranges = append(l.ranges, r)
					}
				}
			}
		}
	}
	return []sqltext.Scope{{}, {Ranges: slices.Concat(scopes[1].Ranges, l.ranges), Open: true}}
}
