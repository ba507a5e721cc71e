package db_test

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	_ "modernc.org/sqlite"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// closedDatabase returns the path of an index with a history, which nothing has open.
func closedDatabase(t *testing.T) string {
	w := kbtest.New(
		t,
		append(
			kbtest.Chain(5),
			"package.json",
			`{"name":"shop"}`,
			"a.ts",
			"import 'x'\nimport './missing'\nexport class PaymentGateway {}",
		)...)
	w.Sync()
	w.Remove("src/d1")
	w.Sync()
	kbtest.Must(t, w.Engine.Close())
	return w.DatabasePath()
}

// everything returns a query for each table and view, and a search.
func everything(t *testing.T, path string) (queries []string) {
	for name := range strings.SplitSeq(kbtest.SQL(t, path, `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')`), "\n") {
		columns := kbtest.SQL(
			t,
			path,
			`SELECT group_concat('quote("' || name || '")', ' || ') FROM pragma_table_info('`+name+`')`,
		)
		queries = append(queries, fmt.Sprintf(`SELECT hex(%s) FROM %s ORDER BY 1`, columns, name))
	}
	const search = `SELECT entity_key FROM entity_fts JOIN entity ON entity.id = entity_fts.rowid WHERE entity_fts MATCH 'name:payments'`
	kbtest.Equal(t, "search", kbtest.SQL(t, path, search), "symbol:a.ts#PaymentGateway")
	return append(queries, search, "PRAGMA integrity_check")
}

func TestAnIndependentSQLiteReadsTheClosedFile(t *testing.T) {
	path := closedDatabase(t)
	for _, query := range everything(t, path) {
		want := kbtest.SQL(t, path, query)
		other, err := sql.Open("sqlite", path)
		kbtest.Must(t, err)
		rows, err := other.Query(query)
		kbtest.Must(t, err)
		var got []string
		for rows.Next() {
			got = append(got, "")
			kbtest.Must(t, rows.Scan(&got[len(got)-1]))
		}
		kbtest.Must(t, rows.Err())
		kbtest.Must(t, other.Close())
		kbtest.Equal(t, query, strings.Join(got, "\n"), want)
	}
}

func TestTheStockShellReadsEverything(t *testing.T) {
	shell, path := stockShell(t), closedDatabase(t)
	for _, query := range everything(t, path) {
		out, err := exec.Command(shell, "-init", os.DevNull, "-batch", path, query).CombinedOutput()
		kbtest.Equal(t, query, strings.TrimSpace(string(out)), kbtest.SQL(t, path, query))
		kbtest.Must(t, err)
	}
}

func TestTheViewsHaveTheirReleasedColumnsAndOnlyLiveRows(t *testing.T) {
	path := closedDatabase(t)
	for view, columns := range map[string]string{
		"v_entity":     "entity_key,entity_type,summary,file_path,line",
		"v_relation":   "relation_id,src,dst,relation_type,strength,via",
		"v_fact":       "entity_key,fact_type,fact_key,payload_text",
		"v_unresolved": "file_path,line,name,reason",
		"v_file":       "file_path,content_hash,status,reason",
	} {
		kbtest.Equal(
			t,
			view,
			kbtest.SQL(t, path, `SELECT group_concat(name) FROM pragma_table_info('`+view+`')`),
			columns+",workspace_id",
		)
		if rows := kbtest.SQL(t, path, `SELECT * FROM `+view); rows == "" || strings.Contains(rows, "src/d1/f1.ts") {
			t.Errorf("%s is empty or has rows of a deleted file:\n%s", view, rows)
		}
	}
}

func TestTheTypeTablesAreInTheOrderOfTheVocabulary(t *testing.T) {
	path := closedDatabase(t)
	for table, names := range map[string]any{"entity_type": kb.EntityTypes, "fact_type": kb.FactTypes, "relation_type": kb.RelationTypes, "strength_type": kb.Strengths} {
		kbtest.Equal(
			t,
			table,
			kbtest.SQL(t, path, `SELECT '[' || group_concat(name, ' ' ORDER BY id) || ']', max(id) - count(*) FROM `+table),
			fmt.Sprint(names)+"|0",
		)
	}
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	kbtest.Must(t, err)
	return string(data)
}

func TestAForeignOrNewerFileIsRefusedUntouched(t *testing.T) {
	tree := kbtest.NewTree(t, "notes.txt", "my notes")
	kbtest.SQL(t, tree.Path("other.sqlite"), "CREATE TABLE mine (x)")
	newer := closedDatabase(t)
	kbtest.SQL(t, newer, "PRAGMA user_version = 99")
	for path, want := range map[string]string{
		tree.Path("notes.txt"): "not a bunner-kb database", tree.Path("other.sqlite"): "not a bunner-kb database", newer: "format 99, newer",
	} {
		before := read(t, path)
		_, err := db.Open(db.Options{Path: path, Schema: kbtest.Schema(t)})
		kbtest.Fails(t, err, want)
		kbtest.Equal(t, "untouched", read(t, path) == before, true)
	}
	beside, err := filepath.Glob(tree.Path("*"))
	kbtest.Must(t, err)
	kbtest.Equal(t, "files in the folder", len(beside), 2)
}

func TestADamagedFileIsMovedAsideAndRebuilt(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"header":    func(s string) string { return strings.Repeat("x", 50) + s[50:] },
		"schema":    func(s string) string { return s[:100] + strings.Repeat("x", 4000) + s[4100:] },
		"pages":     func(s string) string { return s[:8192] + strings.Repeat("x", len(s)-8192) },
		"truncated": func(s string) string { return s[:len(s)/2] },
	} {
		t.Run(name, func(t *testing.T) {
			path := closedDatabase(t)
			damaged := damage(read(t, path))
			kbtest.Must(t, os.WriteFile(path, []byte(damaged), 0o666))
			tree := kbtest.Tree{T: t, Root: filepath.Dir(filepath.Dir(path))}
			w := tree.Open(tree.Options())
			w.Sync()
			w.RequireFresh()
			aside, err := filepath.Glob(path + "-corrupt-*[0-9]")
			if err != nil || len(aside) != 1 || read(t, aside[0]) != damaged {
				t.Errorf("the damaged file was not kept as it was: %v, %v", aside, err)
			}
		})
	}
}

func TestMain(m *testing.M) { kbtest.Main(m) }

func TestOpeningWaitsForAConnectionThatHoldsTheFile(t *testing.T) {
	tree := kbtest.NewTree(t, "a.ts", "export const a = 1")
	tree.Run("index")
	holder, err := sqlite3.Open(tree.DatabasePath())
	kbtest.Must(t, err)
	// The last connection to close takes this lock, to write back the log.
	kbtest.Must(t, holder.Exec(`PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT`))
	time.AfterFunc(300*time.Millisecond, func() { _ = holder.Close() })
	has(t, tree.Run("describe", "a"), "symbol:a.ts#a")
}
