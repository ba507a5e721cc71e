package db

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	// A first index of between so many files can be loaded in bulk. Above that, an interruption would lose too much.
	smallestBulk, largestBulk = 200, 50_000
	// filesRemembered is the number of files after which the writer drops the entities that it has
	// looked up, to bound its memory.
	filesRemembered = 5000
)

// Load describes the work of a run.
type Load struct {
	// Files is how many files may have changed.
	Files int
	// Unwatched says that nobody asks questions before the run has ended.
	Unwatched bool
	// Entities writes files and their entities, and Relations then links them.
	Entities, Relations func() error
}

// Load runs the two stages of a run, tuning the database for their size. An unwatched first index is loaded
// in bulk: its secondary indexes are built after their rows, which takes half the time of keeping them up.
func (t *Tx) Load(load Load) error {
	empty := t.c.int(`SELECT EXISTS (SELECT 1 FROM file)`) == 0
	t.sizeCache(load.Files, empty)
	if !empty || !load.Unwatched || load.Files < smallestBulk || load.Files > largestBulk {
		if err := load.Entities(); err != nil {
			return err
		}
		return load.Relations()
	}
	if err := t.withoutIndexes(`'entity', 'provide', 'event', 'file'`, load.Entities); err != nil {
		return err
	}
	if err := t.commitAside(); err != nil {
		return err
	}
	return t.withoutIndexes(`'relation', 'site', 'unresolved', 'entry_point'`, load.Relations)
}

// MayCommit reports whether what has been written so far could be committed. In a bulk load it cannot.
func (t *Tx) MayCommit() bool { return !t.lacksIndexes }

// sizeCache sizes the page cache. The indexes are written all over, and grow with the files.
func (t *Tx) sizeCache(files int, empty bool) {
	const leastKB, mostKB = 16 << 10, 160 << 10
	perFileKB := 30 // what is stored for a file lies among the rows of others
	if empty {
		perFileKB = 5
	}
	size := min(max(leastKB, files*perFileKB), mostKB)
	if size != t.c.cacheKB {
		t.c.cacheKB = size
		t.c.script(`PRAGMA cache_size = -` + strconv.Itoa(size))
	}
}

func (t *Tx) withoutIndexes(tables string, write func() error) error {
	var drops, builds string
	t.c.each(
		`SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN (`+tables+`)`,
		func(s row) {
			drops += `DROP INDEX "` + s.ColumnText(0) + `";`
			builds += s.ColumnText(1) + ";"
		},
	)
	t.c.script(drops)
	t.lacksIndexes = true
	if err := write(); err != nil {
		return err
	}
	t.lacksIndexes = false
	t.c.script(builds)
	return t.c.err
}

// commitAside is Commit, but another core copies the log into the database while the writer goes on.
// The log cannot start over meanwhile, so it suits a run that commits once on its way.
func (t *Tx) commitAside() error {
	t.c.script(`PRAGMA wal_autocheckpoint = 0`)
	err := t.Commit()
	t.c.script(`PRAGMA wal_autocheckpoint = ` + checkpointPages)
	other, giveBack, borrowErr := t.db.borrow(false)
	if borrowErr == nil {
		t.aside.Go(func() {
			other.script(`PRAGMA wal_checkpoint(PASSIVE)`)
			_ = giveBack() // what it leaves undone, the run's last commit does
		})
	}
	return err
}

// countFile is called for each file that is written or linked.
func (t *Tx) countFile() {
	t.filesSeen++
	if t.filesSeen%filesRemembered == 0 {
		clear(t.known)
	}
}

// batchRows is how many rows one statement inserts. A row costs about 40% less that way than alone.
const batchRows = 256

// batchedTable is a table that a first index fills with many rows.
type batchedTable int

const (
	entityRows batchedTable = iota
	sourceRows
	factRows
	relationRows
	siteRows
	unresolvedRows
	eventRows
	provideRows
	entryRows
	batchedTables
)

// inserts holds for each batched table its name, the values of one row, and the view that stands for it.
var inserts = [batchedTables]struct{ table, row, view string }{
	entityRows:     {table: "entity", row: "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?, ?)"},
	sourceRows:     {table: "span", row: "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", view: "source"},
	factRows:       {table: "own_fact", row: "(?, ?, ?, ?, ?, ?, ?, ?, ?)"},
	relationRows:   {table: "relation", row: "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"},
	unresolvedRows: {table: "unresolved", row: "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"},
	siteRows:       {table: "site", row: "(?, ?, ?, ?, ?, ?)"},
	provideRows:    {table: "provide", row: "(?, ?)"},
	eventRows:      {table: "event", row: "(NULL, ?, ?, NULL, ?, ?, ?, ?)"},
	entryRows:      {table: "entry_point", row: "(?, ?, ?, ?, ?)"},
}

// batch holds rows that are not inserted yet. They are, before any statement that could tell.
type batch struct {
	values    []value
	rows      int
	one, many *statement
	// bound holds the values that many has from its last use.
	// Half of them are the same again, and binding is a tenth of an insert.
	bound []value
}

var sqlWord = regexp.MustCompile(`\w+`)

// tablesOf returns the batched tables that a statement may see: all of them for a view or a COMMIT.
func tablesOf(sql string) (tables []batchedTable) {
	words := map[string]bool{}
	for _, word := range sqlWord.FindAllString(sql, -1) {
		words[word] = true
	}
	seesAll := words["COMMIT"] || words["evidence_fact"] || words["sync_event"] || strings.Contains(sql, " v_")
	for table := range batchedTables {
		if seesAll || words[inserts[table].table] || words[inserts[table].view] {
			tables = append(tables, table)
		}
	}
	return tables
}

// add inserts a row, now or with the next few.
func (c *conn) add(table batchedTable, args ...any) {
	b := &c.batches[table]
	for _, arg := range args {
		b.values = append(b.values, valueOf(arg))
	}
	b.rows++
	if b.rows == batchRows {
		c.flush(table)
	}
}

func (c *conn) flush(table batchedTable) {
	b := &c.batches[table]
	if b.rows == 0 {
		return
	}
	s, rows := &b.one, 1
	if b.rows == batchRows {
		s, rows = &b.many, batchRows
	}
	if *s == nil {
		// OR FAIL spares SQLite a statement journal; any error rolls the whole transaction back anyway.
		*s = c.prepare(
			"INSERT OR FAIL INTO " + inserts[table].table + " VALUES " + strings.Repeat(", "+inserts[table].row, rows)[2:],
		)
	}
	for width, values := rows*len(b.values)/b.rows, b.values; len(values) > 0 && c.err == nil; values = values[width:] {
		reuse := rows == batchRows && len(b.bound) == width
		for i, v := range values[:width] {
			if !reuse || v.kind != b.bound[i].kind || v.number != b.bound[i].number || v.text != b.bound[i].text ||
				v.blob != nil {
				c.fail(v.bind((*s).Stmt, i+1))
			}
		}
		c.fail((*s).Exec())
	}
	if c.err != nil {
		b.bound = nil
	} else if rows == batchRows {
		b.bound, b.values = b.values, b.bound
	}
	b.clear()
}

func (b *batch) clear() {
	clear(b.values)
	b.values, b.rows = b.values[:0], 0
}
