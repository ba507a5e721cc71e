package schema

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/sqltext"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// Binding ties a model or a field to its table or column, or says how they disagree.
type Binding struct {
	Key           string
	Table, Column string
	Mismatch      string
}

type placedModel struct {
	*Model
	from *source
}

type placedField struct {
	Field
	from *source
}

func (s *Schema) bind(sources []*source) {
	var models []placedModel
	byName := map[string][]placedModel{}
	for _, from := range sources {
		for i := range from.Models {
			m := placedModel{Model: &from.Models[i], from: from}
			models, byName[m.Name] = append(models, m), append(byName[m.Name], m)
		}
	}
	for _, m := range models {
		if m.Table != "" && !m.Loose {
			fields, isOpen := fieldsOf(m, byName, 0)
			s.bindModel(m, fields, isOpen)
		}
	}
	bySpelling := map[string]*Table{}
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		bySpelling[stem(name)] = cmp.Or(bySpelling[stem(name)], s.Tables[name])
	}
	for _, m := range models {
		if t := bySpelling[stem(m.Table)]; m.Loose && t != nil {
			s.bindLoosely(m, t)
		}
	}
}

// fieldsOf returns a model's own after those of its bases. Of several bases with one name it takes the nearest.
func fieldsOf(m placedModel, byName map[string][]placedModel, depth int) (fields []placedField, isOpen bool) {
	const deepest = 8
	isOpen = m.Open || depth > deepest
	for _, name := range m.Bases {
		bases := slices.DeleteFunc(slices.Clone(byName[name]), func(base placedModel) bool { return base.Model == m.Model })
		if len(bases) == 0 || depth > deepest {
			isOpen = true
			continue
		}
		near := slices.IndexFunc(
			bases,
			func(base placedModel) bool { return path.Dir(base.from.file) == path.Dir(m.from.file) },
		)
		if base := bases[max(0, near)]; base.Table == "" {
			inherited, isBaseOpen := fieldsOf(base, byName, depth+1)
			fields, isOpen = append(fields, inherited...), isOpen || isBaseOpen
		} else {
			isOpen = true // it may share the table of its base, or be joined to it
		}
	}
	for _, f := range m.Fields {
		fields = append(fields, placedField{Field: f, from: m.from})
	}
	return fields, isOpen
}

func (s *Schema) note(from *source, b Binding) {
	if b.Key != "" {
		s.Bindings[from.file] = append(s.Bindings[from.file], b)
	}
}

func (s *Schema) bindModel(m placedModel, fields []placedField, isOpen bool) {
	t := s.tableOf(m)
	isKnown := s.Unfollowed == "" && t.Migrated && !t.Open
	t.Places = append(t.Places, parsers.Place{File: m.from.file, Index: m.Place})
	t.Open = t.Open || (t.FromModel && isOpen)
	whole := Binding{Key: m.Key, Table: t.Name}
	if t.FromModel && s.HasMigrations && s.Unfollowed == "" {
		whole.Mismatch = "no migration leaves a table " + t.Name
	}
	s.note(m.from, whole)
	mapped := map[string]bool{}
	for _, f := range fields {
		column := cmp.Or(likeColumn(t, f.Column), f.Column)
		mapped[column] = true
		switch {
		case t.Column(column) != nil:
		case isKnown:
			s.note(f.from, Binding{Key: f.Key, Mismatch: "the migrations leave no column " + t.Name + "." + column})
			continue
		default:
			t.Columns = append(t.Columns, sqltext.Column{Name: column, Type: f.Type, At: s.place(f.from, f.Place)})
		}
		s.note(f.from, Binding{Key: f.Key, Table: t.Name, Column: column})
	}
	for _, c := range t.Columns {
		if isKnown && !isOpen && !mapped[c.Name] {
			s.note(m.from, Binding{Key: m.Key, Mismatch: "the model has no field for " + t.Name + "." + c.Name})
		}
	}
}

// tableOf makes the table of a model that has none yet.
func (s *Schema) tableOf(m placedModel) *Table {
	if t := s.Tables[m.Table]; t != nil {
		return t
	}
	for _, name := range slices.Sorted(maps.Keys(s.Tables)) {
		if strings.HasSuffix(name, "."+m.Table) {
			return s.Tables[name]
		}
	}
	t := &Table{Table: sqltext.Table{Name: m.Table}, FromModel: true, Gone: map[string]string{}}
	s.Tables[m.Table] = t
	return t
}

// likeColumn allows for a setting that writes the names of fields with underscores.
func likeColumn(t *Table, name string) string {
	if t.Column(name) != nil || t.FromModel {
		return name
	}
	for _, c := range t.Columns {
		if squash(c.Name) == squash(name) {
			return c.Name
		}
	}
	return ""
}

func (s *Schema) bindLoosely(m placedModel, t *Table) {
	s.note(m.from, Binding{Key: m.Key, Table: t.Name})
	for _, f := range m.Fields {
		if column := likeColumn(t, f.Column); t.Column(column) != nil {
			s.note(m.from, Binding{Key: f.Key, Table: t.Name, Column: column})
		}
	}
}

func squash(name string) string { return strings.NewReplacer("_", "", ".", "").Replace(name) }

// stem is the same for the singular and the plural of most English words.
func stem(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(squash(name), "s"), "e")
	return strings.TrimRight(name, "iys")
}
