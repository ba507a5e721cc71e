package sql

import (
	"slices"
	"sort"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/declare"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// Annotate finds the models of a source file, and its strings that are SQL. Nearly all are turned down by their first word.
func (p parser) Annotate(file *parsers.File, out *parsers.Output) {
	if len(out.Entities) == 0 || out.Entities[0].Type != kb.Module || sqltext.IsFile(file.Path) ||
		slices.Contains(p.databases, file.Path) {
		return
	}
	x := &extractor{file: file, out: out}
	x.script = schema.Script{IsCode: true}
	var others []int
	for i := 0; i < len(out.Strings); i++ {
		at := out.Strings[i]
		written := file.Text[at.Start:at.End]
		if isSQL, shouted := beginsSQL(written); isSQL {
			i = x.embedded(i, shouted)
		} else if strings.HasSuffix(written[:max(0, len(written)-1)], ".sql") {
			x.noteFile(at)
		} else if x.mayHaveFragments() {
			others = append(others, i)
		}
	}
	x.fragments(others)
	x.refs.Embeds = strings.Contains(file.Text, "go:embed")
	x.models()
	x.finish()
}

// mayHaveFragments spares nearly all files the keeping of their strings.
func (x *extractor) mayHaveFragments() bool {
	if x.hasFrom == nil {
		x.hasFrom = new(strings.Contains(x.file.Text, "FROM") || strings.Contains(x.file.Text, "UPDATE "))
	}
	return *x.hasFrom
}

func (x *extractor) useAt(at int) use {
	holder := x.innermost(at)
	return use{Src: holder.Key, IsTest: holder.Type == kb.Test && !holder.Traits.Has(kb.NeverRuns)}
}

func (x *extractor) noteFile(at parsers.Span) {
	u, name := x.useAt(at.Start), x.file.Text[at.Start+1:at.End-1]
	name = name[strings.LastIndexAny(name, "}\"'")+1:]
	x.refs.Files = append(
		x.refs.Files,
		mention{Src: u.Src, Name: strings.ReplaceAll(name, `\\`, "/"), Line: x.file.Line(at.Start), IsTest: u.IsTest},
	)
}

// settleRole says whether the code is a migration or a test. Most files never need to know.
func (x *extractor) settleRole() {
	if x.temporary == nil {
		x.temporary = map[string]bool{}
		x.script.IsFixture = isFixture(x.file.Path, x.out)
		x.script.IsMigration = !x.script.IsFixture && schema.IsAmongMigrations(x.file.Path)
	}
}

var undoing = text.Pattern(`(?i)[#.](down|downgrade|rollback|undo|revert)[^a-z.]*$|[#.]down[A-Z_\d]`)

// embedded reads the statements that begin with a string, and returns the index of their last string.
func (x *extractor) embedded(first int, shouted bool) (last int) {
	x.settleRole()
	var v value
	last = v.gather(x.file.Text, x.out.Strings, first)
	u := x.useAt(x.out.Strings[first].Start)
	u.IsQuiet = !shouted
	u.isInert = x.script.IsFixture || (x.script.IsMigration && undoing().MatchString(u.Src))
	u.IsPast = x.script.IsMigration || (x.script.IsFixture && strings.Contains(x.file.Path, "igrat"))
	for _, s := range sqltext.ReadEmbedded(string(v.text)).Statements {
		if s.Name != "" { // as in the code that sqlc writes
			x.refs.Queries = append(
				x.refs.Queries,
				mention{Src: u.Src, Name: s.Name, Line: x.file.Line(v.place(s.Start)), IsTest: u.IsTest},
			)
		}
		switch {
		case s.Problem == "":
			x.statement(s, u, v.place)
		case changesTable().MatchString(s.SQL()):
			if !u.isInert {
				x.cannotFollow()
			}
		case shouted || hasHole().MatchString(s.SQL()):
			skimmed := u
			skimmed.IsSkimmed, skimmed.IsQuiet = true, true
			x.statement(sqltext.Skim(s.SQL()), skimmed, func(at int) int { return v.place(s.Code.Start + at) })
		}
	}
	return last
}

var (
	hasHole = text.Pattern(`\{.*\}|%(\[\d\])?[sv]`)
	// fragment matches a condition, a clause or a list of qualified columns.
	fragment = text.Pattern(
		`^\W{0,3}\s*(?:(?:AND|OR|NOT|not|WHERE|SET|ORDER BY|GROUP BY|HAVING|FROM|(?:[A-Z]+ )*JOIN)\s+[\w("]|` +
			`(?:\w+\()*[a-z_][\w.:]*\)*(?:\s*(?:=|<>|!=|<=?|>=?|@@|@>)\s*(?:[$?:@%'(\d]|\w+[(.]|true|false|$)|\s+(?:IS|is|IN|LIKE|ILIKE|ASC|DESC|BETWEEN)\b)|` +
			`[a-z]{1,3}\.[a-z_]+(?:,\s*[a-z]{1,3}\.[a-z_]+)*\W*$|\w+\([a-z_.]+,.*\b(?:ASC|DESC)\b)`,
	)
)

// fragments reads the strings that are parts of statements, in a file that has whole ones.
func (x *extractor) fragments(indexes []int) {
	if x.refs.Uses == nil || x.script.IsMigration {
		return
	}
	for _, i := range indexes {
		at := x.out.Strings[i]
		var v value
		v.add(x.file.Text, at)
		if fragment().Match(v.text) {
			u := x.useAt(at.Start)
			u.IsSkimmed, u.IsFragment = true, true
			u.IsQuiet = true
			x.statement(sqltext.Skim(string(v.text)), u, v.place)
		}
	}
}

// models records those of the file, and whether it is a migration whose changes are not SQL.
func (x *extractor) models() {
	if frameworks.IsCodeMigration(x.file) && !isFixture(x.file.Path, x.out) {
		x.script.Unfollowed = true
		return
	}
	found := frameworks.ModelsOf(x.file, x.out)
	if found == nil || isFixture(x.file.Path, x.out) {
		return
	}
	x.script.Models, x.refs.Lines = found, map[string]int{}
	for _, m := range found {
		x.refs.Lines[m.Key] = x.file.Line(x.out.Places[m.Place].Anchor)
		for _, f := range m.Fields {
			x.refs.Lines[f.Key] = x.file.Line(x.out.Places[f.Place].Anchor)
		}
	}
}

// beginsSQL reports whether a string, with its quotes, begins with a verb of SQL, and whether
// that verb is in upper case.
// The case matters because a string such as "Select a file" is prose.
func beginsSQL(s string) (isSQL, shouted bool) {
	const shortest, longestVerb = len(`WITH "`), len("TRUNCATE")
	for len(s) >= shortest {
		switch c := s[0]; {
		case c <= ' ' || c == '"' || c == '\'' || c == '`' || c == '(':
			s = s[1:]
		case c == '\\' && (s[1] == 'n' || s[1] == 't' || s[1] == '\n'):
			s = s[2:]
		case c == '-' && s[1] == '-':
			_, s, _ = strings.Cut(s, "\n")
		case c == '/' && s[1] == '*':
			_, s, _ = strings.Cut(s, "*/")
		default:
			n := 0
			for n < min(longestVerb, len(s)-1) && s[n]|0x20 >= 'a' && s[n]|0x20 <= 'z' {
				n++
			}
			if s[n] > ' ' && s[n] != '\\' {
				return false, false
			}
			switch s[:n] {
			case "SELECT",
				"INSERT",
				"UPDATE",
				"DELETE",
				"WITH",
				"MERGE",
				"REPLACE",
				"CREATE",
				"ALTER",
				"DROP",
				"TRUNCATE",
				"PRAGMA",
				"BEGIN":
				return true, true
			case "select", "insert", "update", "delete", "with", "create", "alter", "drop":
				return true, false
			}
			return false, false
		}
	}
	return false, false
}

// value is the text of one or more concatenated strings. marks map offsets in that text back to offsets in the file.
type value struct {
	text  []byte
	marks []struct{ text, file int }
}

func (v *value) mark(file int) {
	v.marks = append(v.marks, struct{ text, file int }{text: len(v.text), file: file})
}

func (v *value) place(at int) int {
	m := v.marks[sort.Search(len(v.marks), func(i int) bool { return v.marks[i].text > at })-1]
	return m.file + at - m.text
}

// gather takes a string and those that are joined to it by + or by standing next to it, and
// returns the index of the last.
func (v *value) gather(source string, all []parsers.Span, i int) int {
	for {
		at := all[i]
		v.add(source, at)
		for i+1 < len(all) && all[i+1].Start < at.End { // those inside a template
			i++
		}
		after := strings.TrimLeft(source[at.End:], " \t\n\\")
		joined := strings.HasPrefix(after, "+")
		if i+1 < len(all) && all[i+1].Start-at.End < 200 {
			between := strings.Trim(source[at.End:all[i+1].Start], " \t\n\\")
			if between == "" || between == "+" || between == "f" || between == "r" {
				i++
				continue
			}
			if joined && strings.HasSuffix(between, "+") && !strings.ContainsAny(between, ";\n") {
				v.hole(at.End)
				i++
				continue
			}
		}
		if joined {
			v.hole(at.End)
		}
		return i
	}
}

// hole adds a placeholder for a part that code computes. All its bytes map to one offset in the file.
func (v *value) hole(at int) {
	for _, c := range []byte("{}") {
		v.mark(at)
		v.text = append(v.text, c)
	}
	v.mark(at)
}

func (v *value) add(source string, at parsers.Span) {
	quote, width := source[at.Start], 1
	if at.End-at.Start >= 6 && source[at.Start+1] == quote && source[at.Start+2] == quote {
		width = 3
	}
	v.mark(min(at.Start+width, at.End))
	for i := at.Start + width; i < at.End-width; i++ {
		c := source[i]
		if c != '\\' || i+1 == at.End-width || strings.IndexByte("ntr\n\"'`\\", source[i+1]) < 0 ||
			quote == '`' && source[i+1] != '`' {
			v.text = append(v.text, c)
			continue
		}
		i++
		c = source[i]
		switch c {
		case 'n':
			c = '\n'
		case 't', 'r':
			c = ' '
		}
		v.text = append(v.text, c)
		v.mark(i + 1)
	}
}

// innermost returns the smallest entity around an offset. The first is the module.
func (x *extractor) innermost(at int) *parsers.Entity {
	if x.outline == nil {
		x.outline = declare.NewOutline(x.out.Entities)
	}
	return x.outline.At(at)
}
