package db

import "strconv"

// Expect sizes the page cache for a run over some number of files. The indexes are written all over, and grow with them.
func (t *Tx) Expect(files int) {
	const leastKB, mostKB = 16 << 10, 160 << 10
	perFileKB := 30 // what is stored for a file lies among the rows of others
	if t.IsEmpty() {
		perFileKB = 11
	}
	if size := min(max(leastKB, files*perFileKB), mostKB); size != t.c.cacheKB {
		t.c.cacheKB = size
		t.c.script(`PRAGMA cache_size = -` + strconv.Itoa(size))
	}
}

// Forget drops what the transaction remembers only to spare look-ups.
func (t *Tx) Forget() { t.known = map[string]entityRef{} }

// IsEmpty reports whether no file has ever been stored.
func (t *Tx) IsEmpty() bool { return t.c.int(`SELECT EXISTS (SELECT 1 FROM file)`) == 0 }

// DeferIndexes drops the indexes that the first load of entities, or else of relations, does not read, since building one
// afterwards takes half the time of keeping it up. build must be called before any commit.
func (t *Tx) DeferIndexes(ofRelations bool) (build func()) {
	tables := `'entity', 'provide', 'sync_event', 'file'`
	if ofRelations {
		tables = `'relation', 'unresolved'`
	}
	var drops, builds string
	t.c.each(`SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN (`+tables+`)`, func(s row) {
		drops, builds = drops+`DROP INDEX "`+s.ColumnText(0)+`";`, builds+s.ColumnText(1)+";"
	})
	t.c.script(drops)
	return func() { t.c.script(builds) }
}

// CommitAside is Commit, but another core copies the log into the database while the writer goes on.
// The log cannot start over meanwhile, so it suits a run that commits once on its way.
func (t *Tx) CommitAside() error {
	t.c.script(`PRAGMA wal_autocheckpoint = 0`)
	err := t.Commit()
	t.c.script(`PRAGMA wal_autocheckpoint = ` + checkpointPages)
	if other, giveBack, err := t.db.borrow(false); err == nil {
		t.aside.Go(func() {
			other.script(`PRAGMA wal_checkpoint(PASSIVE)`)
			_ = giveBack() // what it leaves undone, the run's last commit does
		})
	}
	return err
}
