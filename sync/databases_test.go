package sync_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestANamedSQLiteFileGivesItsSchemaAndNoRow(t *testing.T) {
	tree := kbtest.NewTree(t,
		"bunner.kb.jsonc", `{"sql": {"databases": ["var/app.db", "broken.db"]}}`,
		".gitignore", "var\n",
		"var/other.sql", "CREATE TABLE ignored (id int);",
		"broken.db", strings.Repeat("no database ", 100),
		"q.sql", "SELECT nick FROM users;",
	)
	app := tree.Path("var/app.db")
	kbtest.SQL(t, app, `CREATE TABLE users (id int, nick text); INSERT INTO users VALUES (1, 'zqxjv')`)
	before, err := os.ReadFile(app)
	kbtest.Must(t, err)
	tree.Run("index")
	kbtest.Expect(t, strings.ReplaceAll(tree.StoredDump(), "\t", " "), `
		relation query:q depends_on read column:users.nick
		! entity table:ignored
		! *zqxjv*`)
	kbtest.Expect(t, tree.Run("status", "broken.db"), "*not a database*")
	after, err := os.ReadFile(app)
	kbtest.Must(t, err)
	kbtest.Equal(t, "the file", after, before)
	beside, _ := filepath.Glob(app + "?*")
	kbtest.Equal(t, "files beside it", len(beside), 0)

	kbtest.SQL(t, app, `ALTER TABLE users RENAME nick TO name`)
	tree.Run("index")
	kbtest.Expect(
		t,
		strings.ReplaceAll(tree.StoredDump(), "\t", " "),
		"entity column:users.name\n! entity column:users.nick",
	)
	kbtest.Equal(t, "the graph", tree.StoredDump(), tree.NewDump())
}
