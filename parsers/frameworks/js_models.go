package frameworks

import (
	"cmp"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
)

var (
	drizzleTable  = text.Pattern(`=\s*(?:\w*Table|\w+\.table)\(\s*["'` + "`" + `]([^"'` + "`" + `]+)["'` + "`" + `]`)
	drizzleColumn = text.Pattern(`^["']?[\w$]+["']?\s*:\s*(?:\w+\.)?(\w+)\s*(?:<[^()]*>)?\(\s*(?:["']([^"']+)["'])?`)
)

// IsDrizzleTable reports whether a function of this name takes a table's name and its columns, and returns those.
func IsDrizzleTable(callee string) bool {
	return callee == "pgTable" || callee == "mysqlTable" || callee == "sqliteTable" || callee == "singlestoreTable"
}

func drizzleModel(d declaration) (schema.Model, bool) {
	table := captured(drizzleTable().FindStringSubmatch(d.head))
	return schema.Model{Table: table, Open: strings.Contains(d.text, "...")}, table != "" && len(d.members) > 0
}

func drizzleField(d declaration) (column, kind string) {
	if m := drizzleColumn().FindStringSubmatch(d.text); m != nil {
		return cmp.Or(m[2], d.Name), m[1]
	}
	return d.Name, ""
}

var (
	typeORMEntity = text.Pattern(`@(?:View)?Entity\(\s*(?:["']([^"']+)["']|\{[^}]*?\bname:\s*["']([^"']+)["'])?`)
	typeORMColumn = text.Pattern(
		`@(?:Primary|PrimaryGenerated|CreateDate|UpdateDate|DeleteDate|Version|View)?Column\(\s*(?:["'](\w+)["'])?`,
	)
	typeORMJoin   = text.Pattern(`@(?:ManyToOne|JoinColumn)\(`)
	optionName    = text.Pattern(`\bname:\s*["']([^"']+)["']`)
	optionType    = text.Pattern(`\btype:\s*["']([^"']+)["']|\w[?!]?:\s*([\w\[\]]+)[^{}()]*$`)
	extendsClause = text.Pattern(`\bextends\s+(\w+)`)
	embeddedType  = text.Pattern(`@Column\(\s*\(`)
)

func typeORMModel(d declaration) (m schema.Model, ok bool) {
	if base := captured(extendsClause().FindStringSubmatch(d.head)); base != "" && base != "BaseEntity" {
		m.Bases = []string{base}
	} else if base != "" && !strings.Contains(d.file.Text[:strings.Index(d.file.Text, "typeorm")], base) {
		m.Bases = []string{base}
	}
	m.Open = embeddedType().MatchString(d.text) || strings.Contains(d.head, "@TableInheritance") ||
		strings.Contains(d.head, "@Tree")
	if entity := typeORMEntity().FindStringSubmatch(d.head); entity != nil {
		m.Table = cmp.Or(captured(entity), snakeCase(d.Name))
	}
	return m, m.Table != "" || typeORMColumn().MatchString(d.text)
}

func typeORMField(d declaration) (column, kind string) {
	named := captured(optionName().FindStringSubmatch(d.text))
	switch m := typeORMColumn().FindStringSubmatch(d.text); {
	case m != nil && !embeddedType().MatchString(d.text):
		if strings.Contains(m[0], "Generated") { // its argument is a strategy
			m[1] = ""
		}
		return cmp.Or(named, d.Name), cmp.Or(m[1], captured(optionType().FindStringSubmatch(d.text)))
	case typeORMJoin().MatchString(d.text):
		return cmp.Or(named, d.Name+"Id"), ""
	}
	return "", ""
}
