// Package db holds all the SQL: it opens and migrates the knowledge base, writes what
// sync derived, and answers the questions of the tools. It knows no language and reads no workspace file.
package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/ncruces/go-sqlite3"

	"github.com/bunner-kb/bunner-kb/internal/disk"
)

// maxReaders bounds the address space, of which each connection reserves a gigabyte. Further reads wait their turn.
const maxReaders = 4

// maxIdleReaders bounds the memory that a burst of parallel calls leaves behind.
const maxIdleReaders = 2

// readerSettings keeps the queue of a walk off the disk.
const readerSettings = `PRAGMA temp_store = MEMORY`

// Options say which database to open, and how.
type Options struct {
	Path string
	// Schema is the text of schema.sql.
	Schema string
	// ReadOnly opens an existing file and never writes to it.
	ReadOnly bool
	// Owned says that Path is in the program's own folder, so anything unreadable there is a damaged database.
	Owned bool
	// MayUpgrade, if set, is asked before a file of an older format is migrated. If it says no, a copy is read.
	MayUpgrade func() bool
	// Seeds, if set, names the databases from a copy of which a new one may start.
	Seeds func() []Seed
	// onlyCurrent refuses a file of an older format.
	onlyCurrent bool
	// MovedAside, if set, is told the new name of a damaged file.
	MovedAside func(to string)
}

// DB is an open knowledge base. Any number of goroutines may read; one at a time may write.
type DB struct {
	options  Options
	profiles cache[Profiles]
	filters  cache[filters]
	// readers has an element for each read that is under way.
	readers chan struct{}

	mu     sync.Mutex
	file   fs.FileInfo // of the file that the connections have open
	uri    string      // the options that readers connect with
	idle   []*conn
	writer *conn // nil while it is in use, or not yet opened
	epoch  int   // counts the times that the file was replaced
	merged bool
	copied *upgradedCopy
}

// Open opens a knowledge base, creating or migrating it as needed. A foreign or newer file
// is refused untouched; a damaged one is moved aside and a new one begun.
func Open(options Options) (*DB, error) {
	d := &DB{options: options, readers: make(chan struct{}, maxReaders)}
	if err := d.open(); err != nil {
		d.removeCopy()
		return nil, fmt.Errorf("open database %s: %w", options.Path, explain(err))
	}
	d.options.Seeds = nil // one that is damaged or deleted later is derived from the files alone
	return d, nil
}

func (d *DB) open() error {
	err := d.attach()
	if IsCorrupt(err) && !d.options.ReadOnly {
		if err = d.moveAside(); err == nil {
			err = d.attach()
		}
	}
	return err
}

func (d *DB) attach() (err error) {
	if err := d.refuseLinks(); err != nil {
		return err
	}
	if !d.options.ReadOnly {
		if err := d.create(); err != nil {
			return err
		}
	}
	if d.file, err = os.Stat(d.options.Path); err != nil {
		return err
	}
	if err := d.checkHeader(); err != nil {
		return err
	}
	c, err := d.firstConnection()
	if err != nil {
		return err
	}
	if !d.options.ReadOnly {
		d.leaveLogOnNetwork(c)
	}
	d.merged = c.setting("merged") != ""
	if c, err = d.upgrade(c); err != nil {
		return err
	}
	c.script(readerSettings)
	if !d.options.ReadOnly {
		d.makePrivate()
	} else if disk.IsPrivate(d.file.Mode()) {
		disk.MakePrivate(d.options.Path + "-shm") // even a reader creates it, and the driver does so for everyone
	}
	if err := c.rollback(); err != nil {
		return errors.Join(err, c.close())
	}
	d.idle = append(d.idle, c)
	return nil
}

// refuseLinks guards the program's own folder.
// A repository can ship it, and a link in it would lead writes out of the root.
func (d *DB) refuseLinks() error {
	if !d.options.Owned {
		return nil
	}
	own := filepath.Dir(d.options.Path)
	root, err := disk.OpenRoot(filepath.Dir(own))
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.RefuseLinks(filepath.Base(own)); err != nil {
		return fmt.Errorf("%w: remove it, or pass --db", err)
	}
	return nil
}

func (d *DB) firstConnection() (*conn, error) {
	d.uri = "mode=rw"
	if d.options.ReadOnly {
		d.uri = "mode=ro"
		// With no log beside it and no way to make one, nobody can be writing to the file.
		if _, err := os.Stat(d.options.Path + "-wal"); err != nil && !disk.Writable(filepath.Dir(d.options.Path)) {
			d.uri += "&immutable=1"
		}
	}
	return connect(d.options.Path, d.uri)
}

// fileURI has the driver give a journal the mode of its database, which it does not do unasked.
func fileURI(path, options string) string {
	abs, err := filepath.Abs(path)
	if err == nil {
		path = abs
	}
	return disk.Native.SQLiteURI(path, options, "modeof="+disk.EscapeForURI(path))
}

// Merged reports whether the file was made by Merge. Such a file is only read.
func (d *DB) Merged() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.merged
}

// IsCopy reports whether an upgraded copy of the file is read in its place.
func (d *DB) IsCopy() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.copied != nil
}

// Reattach opens the database afresh if its file was deleted or replaced, or, when damaged
// is set, after moving the file aside. It reports whether it did.
func (d *DB) Reattach(damaged bool) (bool, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	now, err := os.Stat(d.options.Path)
	same := err == nil && os.SameFile(now, d.file) && now.Size() > 0
	if same && !damaged && !d.copyIsOutdated() {
		return false, nil
	}
	_ = d.closeAll() // the file is gone or damaged, so nothing that closing could save is wanted
	d.epoch++
	if same && damaged && !d.options.ReadOnly {
		err = d.moveAside()
	} else {
		err = nil
	}
	if err == nil {
		err = d.open()
	}
	if err != nil {
		d.file = nil
		return true, fmt.Errorf("reopen database %s: %w", d.options.Path, explain(err))
	}
	return true, nil
}

// Shrink gives back the memory that a large run left with the writer's connection.
func (d *DB) Shrink() {
	d.mu.Lock()
	defer d.mu.Unlock()
	// The last connection to close would checkpoint and remove the log. One that is lent to a question is open too.
	if d.writer != nil && len(d.idle)+len(d.readers) > 0 {
		_ = d.writer.close() // it has no transaction, so nothing can be lost
		d.writer = nil
	}
}

// Close closes the database. No read or write may be under way.
func (d *DB) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.epoch++
	return d.closeAll()
}

func (d *DB) closeAll() (err error) {
	d.profiles.put(0, nil)
	d.filters.put(0, nil)
	if d.writer != nil {
		d.idle = append(d.idle, d.writer)
	}
	for _, c := range d.idle {
		err = errors.Join(err, c.close())
	}
	d.idle, d.writer = nil, nil
	d.removeCopy()
	return err
}

// borrow returns a connection, and the function that ends its transaction and gives it back.
func (d *DB) borrow(write bool) (c *conn, giveBack func() error, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch last := len(d.idle) - 1; {
	case write && d.writer != nil:
		c, d.writer = d.writer, nil
	case !write && last >= 0:
		c, d.idle = d.idle[last], d.idle[:last]
	default:
		if c, err = connect(d.openPath(), d.uri); err != nil {
			return nil, nil, err
		}
		c.script(readerSettings)
		if write {
			// NORMAL may lose the last commits to a power cut, never the file; the next scan derives them again.
			c.script(`PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = ` + checkpointPages)
			if c.text(`PRAGMA journal_mode`) != "wal" {
				// Without the log, NORMAL could lose the file.
				// And readers wait from the first page that is written, so it is put off.
				c.script(`PRAGMA synchronous = FULL; PRAGMA cache_spill = 32767`)
			}
		}
	}
	epoch := d.epoch
	return c, func() error {
		err := c.rollback()
		d.mu.Lock()
		defer d.mu.Unlock()
		switch {
		case epoch == d.epoch && write && d.writer == nil && err == nil:
			d.writer = c
		case epoch == d.epoch && !write && len(d.idle) < maxIdleReaders:
			d.idle = append(d.idle, c)
		default:
			err = errors.Join(err, c.close())
		}
		return err
	}, nil
}

// Read runs fn on one consistent state of a workspace; the empty id means the file's first.
// An error of the database outranks fn's own, since fn then saw missing rows.
func (d *DB) Read(ctx context.Context, workspace string, fn func(*Reader) error) (err error) {
	select {
	case d.readers <- struct{}{}:
		defer func() { <-d.readers }()
	case <-ctx.Done():
		return ctx.Err()
	}
	c, giveBack, err := d.borrow(false)
	if err != nil {
		return fmt.Errorf("read database: %w", explain(err))
	}
	defer func() {
		if dbErr := giveBack(); dbErr != nil {
			err = failure(ctx, "read database", dbErr)
		}
	}()
	c.sqlite.SetInterrupt(ctx)
	c.exec("BEGIN")
	if workspace == "" {
		workspace = c.text(`SELECT min(id) FROM workspace`)
	}
	return fn(&Reader{c: c, workspace: workspace, profiles: &d.profiles, filters: &d.filters, met: map[int64]*Entity{}})
}

func failure(ctx context.Context, step string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err() // the driver's own error for this matches neither of context's
	}
	return fmt.Errorf("%s: %w", step, explain(err))
}

// Reader answers questions about one workspace. After an error its methods return nothing, and Read reports it.
type Reader struct {
	c         *conn
	workspace string
	// These are nil in a write transaction, whose state is not final.
	profiles   *cache[Profiles]
	filters    *cache[filters]
	met        map[int64]*Entity
	generation int64
}

// Err returns the first error that a question met, including cancellation.
func (r *Reader) Err() error { return r.c.err }

// SchemaOfFile returns the definitions in any SQLite file, as a script. It reads no row of a table, takes no lock,
// and writes nothing beside the file, so it does not see what is still in a write-ahead log.
func SchemaOfFile(path string) (script string, err error) {
	foreign, err := sqlite3.Open(fileURI(path, "mode=ro&immutable=1"))
	if err != nil {
		return "", err
	}
	defer func() { _ = foreign.Close() }()
	s, _, err := foreign.Prepare(
		`SELECT coalesce(group_concat(sql || char(10) || ';' || char(10), ''), '') FROM sqlite_schema
		WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'`,
	)
	if err != nil {
		return "", err
	}
	defer func() { _ = s.Close() }()
	if s.Step() {
		script = "-- dialect: sqlite\n\n" + s.ColumnText(0)
	}
	return script, s.Err()
}
