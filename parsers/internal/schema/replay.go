package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// Table is one as it is now. The At of a column is an index of Schema.Places.
type Table struct {
	sqltext.Table
	// Places has first where it got its name.
	Places                 []parsers.Place
	Schema, Doc, Was, Text string
	// Migrated says that migrations make it, and FromModel that only a model does.
	Migrated, FromModel bool
	// Gone holds, by name, the file that dropped or renamed a column.
	Gone map[string]string
	// reads has the tables of a view.
	reads []string
}

// Column returns one by its name, or nil.
func (t *Table) Column(name string) *sqltext.Column {
	if i := slices.IndexFunc(t.Columns, func(c sqltext.Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// Schema is all the tables of a workspace.
type Schema struct {
	Tables map[string]*Table
	// Gone holds, by name, the file that dropped or renamed a table.
	Gone   map[string]string
	Places []parsers.Place
	// Unfollowed is the first migration that cannot be followed, if there is one.
	Unfollowed    string
	HasMigrations bool
	// Bindings holds those of the models, by their files.
	Bindings map[string][]Binding
	// spelled holds the tables by their other names, with or without a schema.
	spelled map[string][]string
	// columns holds the names of all.
	columns map[string]bool
}

// HasColumn reports whether any table has one of a name.
func (s *Schema) HasColumn(name string) bool { return s.columns[name] }

// Of returns the schema of a workspace, which all the files of a run share.
func Of(host parsers.Host) *Schema {
	return parsers.Memo(host, scriptEntry, func() *Schema { return Replay(host) })
}

type source struct {
	Script
	position
	file string
}

// placedStep is a step whose table its own series lacks.
type placedStep struct {
	Step
	from *source
}

// Replay runs each series of migrations by itself, since a workspace may have one for each dialect or service.
// A table is that of the first series that has it. Dumps, declarations and models add only the tables that are missing.
func Replay(host parsers.Host) *Schema {
	s := &Schema{
		Tables:   map[string]*Table{},
		Gone:     map[string]string{},
		Bindings: map[string][]Binding{},
		spelled:  map[string][]string{},
	}
	var sources []*source
	for _, file := range host.Providers(parsers.DerivedFrom) {
		sources = append(sources, &source{Script: ScriptOf(host, file), position: positionOf(file), file: file})
	}
	slices.SortStableFunc(sources, compareSources)
	var open, later []placedStep
	own := map[string]*Table{}
	for i, from := range sources {
		if from.IsFixture {
			from.IsMigration, from.Unfollowed = false, false
		}
		if from.Unfollowed {
			s.Unfollowed = cmp.Or(s.Unfollowed, from.file)
		}
		s.HasMigrations = s.HasMigrations || (from.IsMigration && from.Steps != nil)
		for _, step := range from.Steps {
			if !s.apply(own, step, from) && !from.IsFixture {
				open = append(open, placedStep{Step: step, from: from})
			}
		}
		goesOn := i+1 < len(sources) && sources[i+1].IsMigration && sources[i+1].series == from.series &&
			sources[i+1].IsFixture == from.IsFixture
		if !goesOn {
			// A history may begin in the middle. Its steps on a table that it makes anew are of the past.
			later = append(later, slices.DeleteFunc(open, func(step placedStep) bool { return own[step.Name] != nil })...)
			open = nil
			s.merge(own, from.IsFixture)
			own = map[string]*Table{}
		}
	}
	for _, step := range later {
		if step.from.IsMigration || (step.Op == Alter && !step.from.IsCode) || onlyAdds(step.Step) {
			s.apply(s.Tables, step.Step, step.from)
		}
	}
	s.bind(sources)
	s.spell()
	return s
}

// compareSources puts migrations first, and those of tests last.
func compareSources(a, b *source) int {
	rank := func(s *source) int {
		switch {
		case s.IsFixture:
			return 3
		case s.IsMigration:
			return 0
		case s.IsCode:
			return 2
		}
		return 1
	}
	if rank(a) == rank(b) && (rank(a) == 0 || a.IsFixture) {
		return a.compare(b.position)
	}
	return rank(a) - rank(b)
}

func onlyAdds(step Step) bool {
	return step.Op == Alter && !slices.ContainsFunc(step.Columns, func(c sqltext.Column) bool { return c.Was != "" })
}

func (s *Schema) merge(series map[string]*Table, isFixture bool) {
	for _, name := range slices.Sorted(maps.Keys(series)) {
		t, known := series[name], s.Tables[name]
		switch {
		case known == nil && (t.Migrated || s.Gone[name] == ""):
			s.Tables[name] = t
			delete(s.Gone, name)
		case known != nil && !isFixture:
			known.Places, known.Doc = append(known.Places, t.Places...), cmp.Or(known.Doc, t.Doc)
			for _, c := range t.Columns {
				if known.Migrated == t.Migrated && known.Column(c.Name) == nil && known.Gone[c.Name] == "" {
					known.Columns = append(known.Columns, c)
				}
			}
		}
	}
}

func (s *Schema) place(from *source, index int) int {
	s.Places = append(s.Places, parsers.Place{File: from.file, Index: index})
	return len(s.Places) - 1
}

// apply reports false for a step whose table is not there.
func (s *Schema) apply(tables map[string]*Table, step Step, from *source) bool {
	t := tables[step.Name]
	switch {
	case step.Op == Create:
		s.create(tables, step, from)
	case step.Op == DropType || step.Op == RenameType:
		changeType(tables, step, from.file)
	case t == nil:
		return false
	case step.Op == Alter:
		s.alter(t, step, from)
	case step.Op == Rename:
		s.drop(tables, step.Name, from)
		t.Name, t.Was = step.To, step.Name
		t.Places = []parsers.Place{{File: from.file, Index: step.Place}}
		tables[step.To] = t
		delete(s.Gone, step.To)
		renameInKeys(tables, step.Name, step.To)
	default:
		s.drop(tables, step.Name, from)
		for _, name := range slices.Sorted(maps.Keys(tables)) {
			if view := tables[name]; step.Cascades && view != nil && slices.Contains(view.reads, step.Name) {
				s.apply(tables, Step{Op: Drop, Table: view.Table, Cascades: true}, from)
			}
		}
	}
	return true
}

func (s *Schema) drop(tables map[string]*Table, name string, from *source) {
	delete(tables, name)
	if from.IsMigration {
		s.Gone[name] = from.file
	}
}

func renameInKeys(tables map[string]*Table, old, now string) {
	for _, t := range tables {
		for i := range t.ForeignKeys {
			if t.ForeignKeys[i].Table == old {
				t.ForeignKeys[i].Table = now
			}
		}
	}
}

func changeType(tables map[string]*Table, step Step, file string) {
	for _, t := range tables {
		for _, c := range slices.Clone(t.Columns) {
			switch element, array := strings.CutSuffix(c.Type, "[]"); {
			case element != step.Name:
			case step.Op == RenameType && array:
				t.Column(c.Name).Type = step.To + "[]"
			case step.Op == RenameType:
				t.Column(c.Name).Type = step.To
			default:
				t.Columns, t.Gone[c.Name] = sqltext.Change(t.Columns, sqltext.Column{Was: c.Name}), file
			}
		}
	}
}

func (s *Schema) create(tables map[string]*Table, step Step, from *source) {
	place := parsers.Place{File: from.file, Index: step.Place}
	if old := tables[step.Name]; old != nil && step.IfNew {
		old.Places = append(old.Places, place)
		return
	}
	t := &Table{
		Table:  sqltext.Table{Name: step.Name, View: step.View, Open: step.Open},
		Places: []parsers.Place{place}, Schema: step.Schema, Doc: step.Doc, Text: step.Text,
		Migrated: from.IsMigration, Gone: map[string]string{},
	}
	find := func(name string) *Table { return cmp.Or(tables[name], s.Tables[name]) }
	for _, name := range step.Like {
		if like := find(name); like != nil {
			t.Columns, t.Open = append(t.Columns, like.Columns...), t.Open || like.Open
		} else {
			t.Open = true
		}
	}
	if step.Selects && step.Columns == nil {
		names, isWhole := Resolver{Names: step.Query, Find: find}.Outputs(step.Query.Result)
		for _, name := range names {
			t.Columns = sqltext.Change(t.Columns, sqltext.Column{Name: name, At: s.place(from, step.Place)})
		}
		t.Open = !isWhole
	}
	for _, scope := range step.Query.Scopes {
		for _, r := range scope.Ranges {
			if step.View {
				t.reads = append(t.reads, r.Table)
			}
		}
	}
	s.alter(t, step, from)
	t.Open = t.Open || len(t.Columns) == 0
	tables[t.Name] = t
	if from.IsMigration {
		delete(s.Gone, t.Name)
	}
}

func (s *Schema) alter(t *Table, step Step, from *source) {
	for _, c := range step.Columns {
		if c.Was != "" && t.Column(c.Was) == nil && t.Column(c.Name) != nil { // it has been renamed already
			continue
		}
		c.At = s.place(from, c.At)
		t.Columns = sqltext.Change(t.Columns, c)
		delete(t.Gone, c.Name)
		if c.Was == "" || c.Was == c.Name {
			continue
		}
		t.Gone[c.Was] = from.file
		t.ForeignKeys = slices.DeleteFunc(
			t.ForeignKeys,
			func(key sqltext.ForeignKey) bool { return c.Name == "" && slices.Contains(key.Columns, c.Was) },
		)
		for k, key := range t.ForeignKeys {
			if i := slices.Index(key.Columns, c.Was); i >= 0 {
				t.ForeignKeys[k].Columns = slices.Replace(slices.Clone(key.Columns), i, i+1, c.Name)
			}
		}
	}
	for _, constraint := range step.Constraints {
		isDropped := func(key sqltext.ForeignKey) bool { return key.DroppedBy(constraint) }
		if i := slices.IndexFunc(t.ForeignKeys, isDropped); i >= 0 {
			t.ForeignKeys = slices.Delete(t.ForeignKeys, i, i+1)
		} else {
			t.Constraints = sqltext.Constrain(t.Constraints, constraint)
		}
	}
	t.ForeignKeys = append(t.ForeignKeys, step.ForeignKeys...)
}

func (s *Schema) spell() {
	s.columns = map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		for _, c := range s.Tables[name].Columns {
			s.columns[c.Name] = true
		}
		base := name[strings.LastIndexByte(name, '.')+1:]
		if base != name {
			s.spelled[base] = append(s.spelled[base], name)
		} else if own := s.Tables[name].Schema; own != "" {
			s.spelled[own+"."+base] = append(s.spelled[own+"."+base], name)
		}
	}
}

// Find returns the tables that a name may mean where a schema, which may be empty, is the current one.
func (s *Schema) Find(name, current string) (all []*Table) {
	if t := cmp.Or(s.Tables[current+"."+name], s.Tables[name]); t != nil {
		return []*Table{t}
	}
	for _, other := range s.spelled[name] {
		all = append(all, s.Tables[other])
	}
	return all
}

// Partial says why a table may have other columns than those that are known, or nothing.
func (s *Schema) Partial(t *Table) string {
	switch {
	case s.Unfollowed != "" && t.FromModel:
		return "the schema is partial: this is as its model has it, and migrations in code, such as " + s.Unfollowed + ", are not followed"
	case s.Unfollowed != "":
		return "the schema is partial: migrations in code, such as " + s.Unfollowed + ", are not followed"
	case t.Open:
		return "the schema is partial: not all the columns of " + t.Name + " can be seen"
	}
	return ""
}
