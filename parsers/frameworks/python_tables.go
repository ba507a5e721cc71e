package frameworks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/internal/wordlist"

	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers/internal/schema"
)

var (
	classBases = text.Pattern(`(?s)\bclass\s+\w+\s*\((.*?)\)\s*:`)
	// libraryBases bring no columns.
	libraryBases = []string{"Model", "SQLModel", "DeclarativeBase", "MappedAsDataclass", "AsyncAttrs", "object"}
)

func basesOf(d declaration) (bases []string) {
	for base := range strings.SplitSeq(captured(classBases().FindStringSubmatch(d.head)), ",") {
		base = strings.TrimSpace(base[strings.LastIndexByte(base, '.')+1:])
		if base != "" && !strings.Contains(base, "=") && !slices.Contains(libraryBases, base) {
			bases = append(bases, base)
		}
	}
	return bases
}

var (
	djangoFieldCall = text.Pattern(`^\w+\s*(?::[^=]+)?=\s*(?:\w+\.)*(\w*Field|\w*ForeignKey)\(`)
	djangoTable     = text.Pattern(`\bdb_table\s*=\s*["']([^"']+)["']`)
	djangoLabel     = text.Pattern(`\bapp_label\s*=\s*["'](\w+)["']`)
	djangoColumn    = text.Pattern(`\bdb_column\s*=\s*["']([^"']+)["']`)
	djangoLends     = text.Pattern(`\b(abstract|proxy)\s*=\s*True`)
	djangoSign      = text.Pattern(`\bmodels\.(Model\b|\w*Field\(|ForeignKey\()`)
)

func djangoModel(d declaration) (schema.Model, bool) {
	isInModels := strings.Contains("/"+d.file.Path, "/models")
	if d.Kind != kb.KindClass || !djangoSign().MatchString(d.text) || (!isInModels && !strings.Contains(d.head, "Model")) {
		return schema.Model{}, false
	}
	m := schema.Model{Bases: basesOf(d)}
	if djangoLends().MatchString(d.text) {
		return m, true
	}
	app := path.Base(strings.TrimSuffix(path.Dir(d.file.Path), "/models"))
	app = cmp.Or(captured(djangoLabel().FindStringSubmatch(d.text)), app)
	m.Table = cmp.Or(captured(djangoTable().FindStringSubmatch(d.text)), strings.TrimPrefix(app+"_"+d.Name, "._"))
	if !strings.Contains(d.text, "primary_key=True") {
		m.Fields = []schema.Field{{Column: "id", Type: "AutoField"}}
	}
	return m, true
}

func djangoField(d declaration) (column, kind string) {
	kind = captured(djangoFieldCall().FindStringSubmatch(d.text))
	column = d.Name
	switch kind {
	case "", "ManyToManyField", "GenericForeignKey":
		return "", ""
	case "ForeignKey", "OneToOneField":
		column += DjangoKeySuffix
	}
	return cmp.Or(captured(djangoColumn().FindStringSubmatch(d.text)), column), kind
}

var (
	tableName     = text.Pattern(`\b__tablename__\s*(?::[^=\n]+)?=\s*["']([^"']+)["']`)
	alchemyColumn = text.Pattern(`^\w+\s*(?::\s*(?:\w+\.)?Mapped\[(.+)\]\s*(?:=\s*(?:\w+\.)?mapped_column\(|$)|` +
		`(?::[^=]+)?=\s*(?:\w+\.)?(?:Column|mapped_column)\()\s*(?:["']([^"']+)["']\s*,?\s*)?((?:\w+\.)?[A-Z]\w*)?`)
	annotation = text.Pattern(`^\w+\s*:\s*([^=\n]+)`)
	ownColumn  = text.Pattern(`\bColumn\(\s*["']([^"']+)["']`)
)

func alchemyModel(d declaration) (schema.Model, bool) {
	m := schema.Model{Table: captured(tableName().FindStringSubmatch(d.text)), Bases: basesOf(d)}
	isAbstract := strings.Contains(d.text, "__abstract__")
	if m.Table == "" && strings.Contains(d.head, "db.Model") && !isAbstract {
		m.Table = snakeCase(d.Name)
	}
	hasColumns := slices.ContainsFunc(
		d.members,
		func(member declaration) bool { return alchemyColumn().MatchString(member.text) },
	)
	m.Open = strings.Contains(d.text, "declared_attr")
	return m, d.Kind == kb.KindClass && (m.Table != "" || hasColumns || strings.Contains(d.head, "DeclarativeBase"))
}

func alchemyField(d declaration) (column, kind string) {
	m := alchemyColumn().FindStringSubmatch(d.text)
	if m == nil {
		return "", ""
	}
	return cmp.Or(m[2], d.Name), cmp.Or(m[1], m[3])
}

func sqlModel(d declaration) (schema.Model, bool) {
	m := schema.Model{Bases: basesOf(d)}
	if strings.Contains(d.head, "table=True") {
		m.Table = cmp.Or(captured(tableName().FindStringSubmatch(d.text)), d.Name)
	}
	return m, d.Kind == kb.KindClass && (m.Bases != nil || strings.Contains(d.head, "SQLModel"))
}

func sqlModelField(d declaration) (column, kind string) {
	kind = strings.TrimSpace(captured(annotation().FindStringSubmatch(d.text)))
	if kind == "" || strings.HasPrefix(d.Name, "_") || strings.Contains(kind, "ClassVar") ||
		strings.Contains(d.text, "Relationship(") {
		return "", ""
	}
	return cmp.Or(captured(ownColumn().FindStringSubmatch(d.text)), d.Name), kind
}

// DjangoModelIndex is the prefix under which a file provides its models in lower case. The entry has the class and its table.
const DjangoModelIndex = "django model "

// DjangoReverse ends the name by which a row has those of another model that refer to it.
const DjangoReverse = "_set"

func provideDjangoModel(m schema.Model, out *parsers.Output) {
	wordlist.Provide(out, DjangoModelIndex+strings.ToLower(m.Name), m.Name, m.Table)
}
