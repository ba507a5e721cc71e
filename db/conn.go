package db

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/bunner-kb/bunner-kb/internal/kb"
)

const busyTimeout = 30 * time.Second

// conn is one SQLite connection with its prepared statements. Its first error sticks: later
// statements do nothing, and the transaction that they belong to reports that error when it ends.
type conn struct {
	cacheKB    int
	sqlite     *sqlite3.Conn
	statements map[string]*statement
	batches    [batchedTables]batch
	err        error
}

type row = *sqlite3.Stmt

// connect opens a database file. options is the query of its URI, such as "mode=ro".
func connect(path, options string) (*conn, error) {
	const maxMemory = 1 << 30 // the driver's own ceiling is 256 MB, and it panics there
	sqlite, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory), fileURI(path, options))
	if err != nil {
		return nil, err
	}
	c := &conn{sqlite: sqlite, statements: map[string]*statement{}}
	// This driver turns foreign keys on; schema.sql says why they are off.
	_, err = sqlite.Config(sqlite3.DBCONFIG_ENABLE_FKEY, false)
	// Registering reads the file, so it must be ready to wait for a process that is closing it.
	if err := errors.Join(err, sqlite.BusyTimeout(busyTimeout), fts5.Register(sqlite)); err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *conn) close() error {
	for _, s := range c.statements {
		_ = s.Close() // repeats the error of the statement's last step, which was reported then
	}
	c.statements = nil
	return c.sqlite.Close()
}

func (c *conn) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// script runs statements that have no parameters and are not worth keeping prepared.
func (c *conn) script(sql string) {
	for table := range batchedTables {
		c.flush(table)
	}
	if c.err == nil {
		c.fail(c.sqlite.Exec(sql))
	}
}

// rollback ends any open transaction, and returns and clears the sticky error.
func (c *conn) rollback() error {
	err := c.err
	c.err = nil
	for i := range c.batches {
		c.batches[i].clear()
	}
	c.sqlite.SetInterrupt(context.Background())
	if !c.sqlite.GetAutocommit() {
		err = errors.Join(err, c.sqlite.Exec("ROLLBACK"))
	}
	return err
}

// orNull is text that is stored as NULL when empty, and idOrNull a number that is stored as NULL when zero.
type (
	orNull   string
	idOrNull int64
)

// statement is a prepared statement, with the batched tables that must be complete before it runs.
type statement struct {
	*sqlite3.Stmt
	tables []batchedTable
}

// prepare returns nil after an error.
func (c *conn) prepare(sql string) *statement {
	s := c.statements[sql]
	if s == nil && c.err == nil {
		s = &statement{tables: tablesOf(sql)}
		s.Stmt, _, c.err = c.sqlite.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT)
		if c.err == nil {
			c.statements[sql] = s
		}
	}
	if c.err != nil {
		return nil
	}
	return s
}

// bound returns a statement that is ready to run, or nil after an error.
func (c *conn) bound(sql string, args []any) *sqlite3.Stmt {
	s := c.prepare(sql)
	if s == nil {
		return nil
	}
	for _, table := range s.tables {
		c.flush(table)
	}
	for i, arg := range args {
		c.fail(valueOf(arg).bind(s.Stmt, i+1))
	}
	if c.err != nil {
		return nil
	}
	return s.Stmt
}

// value is a parameter without its interface, so that keeping it allocates nothing.
type value struct {
	kind   sqlite3.Datatype
	number int64
	text   string
	blob   []byte
}

func valueOf(arg any) value {
	switch v := arg.(type) {
	case int64:
		return value{kind: sqlite3.INTEGER, number: v}
	case int:
		return value{kind: sqlite3.INTEGER, number: int64(v)}
	case bool:
		if v {
			return value{kind: sqlite3.INTEGER, number: 1}
		}
		return value{kind: sqlite3.INTEGER}
	case string:
		return value{kind: sqlite3.TEXT, text: v}
	case []byte:
		return value{kind: sqlite3.BLOB, blob: v}
	case orNull:
		if v != "" {
			return value{kind: sqlite3.TEXT, text: string(v)}
		}
	case idOrNull:
		if v != 0 {
			return value{kind: sqlite3.INTEGER, number: int64(v)}
		}
	default:
		return value{}
	}
	return value{kind: sqlite3.NULL}
}

func (v value) bind(s *sqlite3.Stmt, i int) error {
	switch v.kind {
	case sqlite3.INTEGER:
		return s.BindInt64(i, v.number)
	case sqlite3.TEXT:
		return s.BindText(i, v.text)
	case sqlite3.BLOB:
		return s.BindBlob(i, v.blob)
	case sqlite3.NULL:
		return s.BindNull(i)
	}
	return fmt.Errorf("parameter %d has a type that cannot be bound", i)
}

// exec runs a statement and returns how many rows it changed.
func (c *conn) exec(sql string, args ...any) int {
	s := c.bound(sql, args)
	if s == nil {
		return 0
	}
	c.err = s.Exec()
	if c.err != nil {
		return 0
	}
	return int(c.sqlite.Changes())
}

// each calls visit for every row. visit may run other statements, but not this one.
func (c *conn) each(sql string, visit func(row), args ...any) {
	c.until(sql, func(s row) bool {
		visit(s)
		return false
	}, args...)
}

// until is each that stops once visit returns true.
func (c *conn) until(sql string, visit func(row) (done bool), args ...any) {
	s := c.bound(sql, args)
	if s == nil {
		return
	}
	for done := false; !done && c.err == nil && s.Step(); {
		done = visit(s)
	}
	c.fail(s.Reset())
}

func (c *conn) int(sql string, args ...any) (n int64) {
	c.each(sql, func(r row) { n = r.ColumnInt64(0) }, args...)
	return n
}

func (c *conn) text(sql string, args ...any) (s string) {
	c.each(sql, func(r row) { s = r.ColumnText(0) }, args...)
	return s
}

func collect[T any](c *conn, sql string, scan func(row) T, args ...any) []T {
	var all []T
	c.each(sql, func(r row) { all = append(all, scan(r)) }, args...)
	return all
}

func firstInt(r row) int64   { return r.ColumnInt64(0) }
func firstText(r row) string { return r.ColumnText(0) }

func (c *conn) setting(key string) string { return c.text(`SELECT value FROM meta WHERE key = ?`, key) }

func (c *conn) setSetting(key string, value any) {
	c.exec(`INSERT OR REPLACE INTO meta VALUES (?, ?)`, key, value)
}

// idOf returns the id of a name in one of the type tables, whose rows are in the order of kb's lists, or 0.
func idOf[T comparable](all []T, name T) int { return slices.Index(all, name) + 1 }

func nameOf[T ~string](all []T, id int) T {
	if id < 1 || id > len(all) {
		return ""
	}
	return all[id-1]
}

var renamedTo = idOf(kb.RelationTypes, kb.RenamedTo)

// Timestamp formats a time as the database stores it. The width is fixed, so text order is time order.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
