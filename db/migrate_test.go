package db_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kb"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// plant writes a database of format 1 into a tree. testdata/README.md says how those were made.
func plant(tree kbtest.Tree, name, path string) string {
	packed, err := os.Open(kbtest.RepoPath("testdata/format1/" + name + ".sqlite.gz"))
	kbtest.Must(tree.T, err)
	unpacked, err := gzip.NewReader(packed)
	kbtest.Must(tree.T, err)
	data, err := io.ReadAll(unpacked)
	kbtest.Must(tree.T, err)
	kbtest.Must(tree.T, packed.Close())
	tree.Write(path, string(data))
	kbtest.Equal(tree.T, "format", kbtest.SQL(tree.T, tree.Path(path), "PRAGMA user_version"), "1")
	return tree.Path(path)
}

func shop(t *testing.T) kbtest.Tree {
	archive, err := txtar.ParseFile(kbtest.RepoPath("testdata/format1/shop.txtar"))
	kbtest.Must(t, err)
	tree := kbtest.NewTree(t)
	for _, file := range archive.Files {
		tree.Apply(file)
	}
	return tree
}

func migrated(t *testing.T, path string) {
	opened, err := db.Open(db.Options{Path: path, Schema: kbtest.Schema(t)})
	kbtest.Must(t, err)
	kbtest.Must(t, opened.Close())
	kbtest.Equal(
		t,
		"format",
		kbtest.SQL(t, path, "PRAGMA user_version; PRAGMA integrity_check; PRAGMA foreign_key_check"),
		"2\nok",
	)
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAMigrationKeepsEveryRowAndColumn(t *testing.T) {
	path := plant(kbtest.NewTree(t), "shop", "kb.sqlite")
	kbtest.SQL(t, path, `CREATE TABLE mine (a); INSERT INTO mine VALUES (7); CREATE INDEX mine_a ON mine (a);
		CREATE INDEX by_summary ON entity (summary); CREATE VIEW my_keys AS SELECT entity_key FROM v_entity;
		CREATE INDEX by_text ON fact (payload_text);
		CREATE VIEW my_evidence AS SELECT relation_id, fact_key, lines FROM relation_evidence JOIN fact ON id = fact_id;
		CREATE VIEW my_facts AS SELECT id, fact_key FROM fact WHERE content_hash NOT NULL`)
	// Evidence takes the id of its relation, so the two views above stand in for the ids of facts.
	queries := strings.Split(kbtest.SQL(t, path, `
		SELECT format('SELECT %s FROM %s ORDER BY %s', group_concat(c.name), t.name, group_concat(c.name))
		FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.schema = 'main' AND t.type IN ('table', 'view') AND t.name NOT GLOB 'sqlite_*'
			AND (t.name, c.name) NOT IN (VALUES ('fact', 'id'), ('relation_evidence', 'fact_id')) GROUP BY t.name`), "\n")
	kbtest.Equal(t, "many tables", len(queries) > 30, true)
	before := map[string]string{}
	for _, query := range queries {
		before[query] = strings.ReplaceAll(kbtest.SQL(t, path, query), "zqxjvold", "********")
	}
	migrated(t, path)
	for _, query := range queries {
		after := strings.TrimSuffix(kbtest.SQL(t, path, query), "\n8|constraint\n9|convention") // the new types of fact
		after = strings.TrimSuffix(after, "\n15|column")                                        // and that of entity
		kbtest.Equal(t, query, after, before[query])
	}
	kbtest.Equal(
		t,
		"a user's indexes",
		kbtest.SQL(t, path, `SELECT count(*) FROM sqlite_schema WHERE name IN ('mine_a', 'by_summary')`),
		"2",
	)
	kbtest.Equal(t, "a credential is left", strings.Contains(read(t, path), "zqxjv"), false)
}

// A merged file is never derived again, so what the migration works out must be what parsers would say.
func TestAMigrationGivesTheKindsTraitsAndFlagsOfAFreshIndex(t *testing.T) {
	tree := shop(t)
	w := tree.Open(tree.Options())
	w.Sync()
	path := plant(kbtest.NewTree(t), "shop", "kb.sqlite")
	migrated(t, path)
	for _, query := range []string{
		// Format 1 did not tell which variables are the result of a call.
		fmt.Sprintf(`SELECT entity_key, kind, traits & ~%d, details FROM entity WHERE NOT is_deleted`, kb.Calls),
		`SELECT src, dst, r.via, flags FROM v_relation JOIN relation r ON r.id = relation_id`,
		`SELECT path, cause FROM file WHERE status <> 'deleted'`,
	} {
		fresh := "\n" + w.SQL(query) + "\n"
		for row := range strings.SplitSeq(kbtest.SQL(t, path, query), "\n") {
			has(t, fresh, "\n"+row+"\n")
		}
	}
}

func TestAWorkspaceOfFormat1GoesOnWithItsHistory(t *testing.T) {
	tree := shop(t)
	plant(tree, "shop", ".bunner-kb/kb.sqlite")
	has(t, tree.Run("changes", "symbol:src/old.ts#legacy"), "created", "deleted")
	has(
		t,
		tree.Run("call", "describe", `{"entityKey":"symbol:src/types.ts#Priced"}`),
		`"key":"symbol:src/priced.ts#Priced"`,
	)
	has(t, tree.Run("coverage", "REQ-1"), "revalidationRequired")
	has(t, tree.Run("call", "doc_read", `{"path":"docs/cart.md"}`), `"reads":2`)
	has(t, tree.Run("call", "verify_integrity"), `"ok":true`)
	kbtest.Equal(t, "dump", tree.StoredDump(), tree.NewDump())
}

func TestAMergedFileOfFormat1IsServedUntouched(t *testing.T) {
	tree := kbtest.NewTree(t)
	path := plant(tree, "merged", "team.sqlite")
	ids := strings.Fields(kbtest.SQL(t, path, `SELECT id FROM workspace ORDER BY repo_root`))
	before := read(t, path)
	server := tree.Spawn("--read-only", "--db", path)
	ask := func(workspace int, tool, args string) string {
		return server.Call(t, tool, fmt.Sprintf(`{"workspaceId":%q,%s}`, ids[workspace], args)).Text
	}
	has(t, ask(0, "relations", `"entityKey":"slug"`), `"src":"symbol:post.ts#post"`)
	has(t, ask(1, "impact_analysis", `"entityKey":"symbol:src/tax.ts#tax"`), "symbol:src/cart.ts#Cart.total")
	has(t, ask(1, "affected_tests", `"targets":["symbol:src/tax.ts#tax"]`), "adds-tax", `"totalTests":1`)
	has(t, ask(1, "search", `"query":"carrier"`), "ship/ship.go#Carrier")
	kbtest.Equal(t, "the file is as it was", read(t, path) == before, true)
}

func TestAMergeTakesFilesOfBothFormats(t *testing.T) {
	tree := kbtest.NewTree(t, "a.ts", "export function added() {}")
	tree.Run("index")
	path := plant(kbtest.NewTree(t), "merged", "team.sqlite")
	old := plant(kbtest.NewTree(t), "shop", "kb.sqlite")
	tree.Run("merge", path, tree.DatabasePath(), old)
	has(
		t,
		kbtest.SQL(t, path, `SELECT entity_key FROM v_entity`),
		"symbol:a.ts#added",
		"symbol:post.ts#slug",
		"symbol:src/tax.ts#tax",
	)
	kbtest.Equal(t, "workspaces", kbtest.SQL(t, path, `SELECT count(*) FROM workspace`), "3")
	kbtest.Equal(t, "format of what was read", kbtest.SQL(t, old, "PRAGMA user_version"), "1")
}
