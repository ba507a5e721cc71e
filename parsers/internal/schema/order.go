package schema

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

var (
	// version matches that of a numbered file or folder, or of Flyway.
	version         = text.Pattern(`^(?:[Vv](\d+(?:[._]\d+)*)(?:__|\.sql$|$)|(\d+(?:[.-]\d+)*)(?:[^a-zA-Z\d]|$))`)
	migrationFolder = text.Pattern(
		`(?i)(^|[/_.-])(migrations?|migrate|changelogs?|evolutions)([/_.-]|$)|alembic/versions/`,
	)
	digits = text.Pattern(`\d+`)
)

// HasVersion reports whether the name of a file, or of its folder, begins with a version.
func HasVersion(file string) bool {
	return version().MatchString(path.Base(file)) || version().MatchString(path.Base(path.Dir(file)))
}

// IsAmongMigrations reports whether a path has a word such as migrations.
func IsAmongMigrations(file string) bool { return migrationFolder().MatchString(file) }

// position says in which series a migration runs, and when.
type position struct {
	series string
	// versions has each number with its length before it, so that they compare as text.
	versions []string
}

func positionOf(file string) (p position) {
	parts := strings.Split(file, "/")
	first := len(parts) - 1
	for i := len(parts) - 1; i >= max(0, len(parts)-2); i-- {
		m := version().FindStringSubmatch(parts[i])
		if m == nil {
			continue
		}
		var own []string
		for _, number := range digits().FindAllString(m[1]+m[2], -1) {
			number = strings.TrimLeft(number, "0")
			own = append(own, string(rune('a'+len(number)))+number)
		}
		first, p.versions = i, slices.Concat(own, []string{""}, p.versions)
	}
	if p.versions == nil { // such as a repeatable one, which runs after the others
		p.versions = []string{"~"}
	}
	p.series = strings.Join(parts[:first], "/")
	return p
}

func (p position) compare(other position) int {
	return cmp.Or(strings.Compare(p.series, other.series), slices.Compare(p.versions, other.versions))
}
