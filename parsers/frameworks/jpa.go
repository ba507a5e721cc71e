package frameworks

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
)

// jpaName matches the arguments of an annotation up to its own name, which may be in quotes twice.
const jpaName = `\s*\((?:[^()]|\([^()]*\))*?\bname\s*=\s*"(?:\\"|\x60)?([\w$]+)`

var (
	jpaEntity     = text.Pattern(`@(?:[\w.]+\.)?Entity\b(?:` + jpaName + `)?`)
	jpaTable      = text.Pattern(`@(?:[\w.]+\.)?Table` + jpaName)
	jpaColumn     = text.Pattern(`@(?:Column|JoinColumn)` + jpaName)
	jpaBase       = text.Pattern(`\bclass\s+\w+(?:<[^{]*?>)?\s+extends\s+(\w+)`)
	jpaToOne      = text.Pattern(`@(?:ManyToOne|OneToOne)\b`)
	jpaIsNoColumn = text.Pattern(
		`@(?:Transient|OneToMany|ManyToMany|ElementCollection|Embedded|EmbeddedId|Formula|JoinTable|JoinColumns|MapsId)\b|` +
			`\bmappedBy\b|\b(?:static|transient)\s`,
	)
)

// jpaModel names tables and columns in snake case, as Spring Boot does.
// A model is always open, since embedded types and other entities add columns to its table.
func jpaModel(d declaration) (m schema.Model, ok bool) {
	m.Open = true
	if base := captured(jpaBase().FindStringSubmatch(d.head)); base != "" {
		m.Bases = []string{base}
	}
	entity := jpaEntity().FindStringSubmatch(d.head)
	if entity == nil {
		return m, strings.Contains(d.head, "@MappedSuperclass")
	}
	table := captured(jpaTable().FindStringSubmatch(d.head))
	m.Table = physicalName(cmp.Or(table, captured(entity), d.Name))
	// By default an entity that extends another is kept in the table of that.
	m.Loose = table == "" && strings.Contains(d.head, "@DiscriminatorValue")
	return m, true
}

func jpaField(d declaration) (column, kind string) {
	declared, _, _ := strings.Cut(d.text, ";")
	if d.Kind != "property" || jpaIsNoColumn().MatchString(declared) {
		return "", ""
	}
	column = d.Name
	if jpaToOne().MatchString(declared) {
		column += "_id"
	}
	return physicalName(cmp.Or(captured(jpaColumn().FindStringSubmatch(declared)), column)), ""
}

var wordBoundary = text.Pattern(`([a-z\d])([A-Z][a-z\d])`)

// physicalName writes firstName as first_name, and leaves line1 and homeURL as they are.
func physicalName(name string) string {
	once := wordBoundary().ReplaceAllString(name, "${1}_$2")
	return wordBoundary().ReplaceAllString(once, "${1}_$2") // matches that overlap
}
