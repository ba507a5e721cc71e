package db

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/bunner-kb/bunner-kb/internal/disk"
)

// applicationID is "bnkb" in the file's header.
const applicationID = 0x626e6b62

var errForeign = errors.New("it is not a bunner-kb database, and was left untouched; pass another --db")

// IsCorrupt reports whether an error says that the database file is damaged.
func IsCorrupt(err error) bool {
	return errors.Is(err, sqlite3.CORRUPT) || errors.Is(err, sqlite3.NOTADB)
}

// explain adds the likely cause and remedy to the errors that SQLite words tersely.
func explain(err error) error {
	switch {
	case errors.Is(err, sqlite3.FULL):
		return fmt.Errorf("%w: free some space; what was stored before is intact", err)
	case errors.Is(err, sqlite3.IOERR):
		return fmt.Errorf("%w: the disk may be full or over its quota; what was stored before is intact", err)
	case errors.Is(err, sqlite3.READONLY),
		errors.Is(err, sqlite3.CANTOPEN),
		errors.Is(err, fs.ErrPermission),
		disk.IsReadOnlyDisk(err):
		return fmt.Errorf(
			"%w: the database and its folder must be writable; pass --db with a path that is, or use serve --read-only",
			err,
		)
	}
	return err
}

// withSetupLock runs fn while no other process creates, migrates or moves the file.
func (d *DB) withSetupLock(fn func() error) error { return withLock(d.options.Path+"-setup.lock", fn) }

func withLock(path string, fn func() error) error {
	lock := disk.NewLock(path)
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(fn(), lock.Unlock())
}

// Missing reports whether there is no file, so that Reattach would create it.
func (d *DB) Missing() bool {
	info, err := os.Stat(d.options.Path)
	return err != nil || (info.Mode().IsRegular() && info.Size() == 0)
}

// create makes the database if there is none. It appears whole or not at all.
func (d *DB) create() error {
	if !d.Missing() {
		return nil
	}
	dir := filepath.Dir(d.options.Path)
	if err := d.createFolder(dir); err != nil {
		return err
	}
	return d.withSetupLock(func() error {
		if !d.Missing() {
			return nil
		}
		fresh := d.options.Path + "-new"
		// A log left by an earlier file of this name must not be replayed into the new one.
		removeAll(fresh, fresh+"-wal", fresh+"-shm", d.options.Path+"-wal", d.options.Path+"-shm", d.options.Path+"-journal")
		if err := initialise(fresh, d.options.Schema, journalFor(dir)); err != nil {
			removeAll(fresh)
			return err
		}
		d.seed(fresh)
		return disk.Rename(fresh, d.options.Path)
	})
}

// createFolder never creates the folder above the program's own: that is a root which has been moved or removed.
func (d *DB) createFolder(dir string) error {
	if !d.options.Owned {
		return os.MkdirAll(dir, 0o777)
	}
	if err := os.Mkdir(dir, disk.PrivateFolder); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	disk.MakePrivate(dir)
	return createFile(filepath.Join(dir, ".gitignore"), "*\n")
}

// journalFor returns the journal mode for a database in a folder. The write-ahead log needs memory that
// all its users share, so on a network file system it could damage the file.
func journalFor(dir string) string {
	if networkKind(dir) != "" {
		return "DELETE"
	}
	return "WAL"
}

// networkKind is a variable for the tests, which cannot mount anything.
var networkKind = disk.NetworkKind

// leaveLogOnNetwork turns off the write-ahead log of a file that has come to lie on a network file system.
// It is never turned on again, because another machine may be using a file that is local here.
func (d *DB) leaveLogOnNetwork(c *conn) {
	if journalFor(filepath.Dir(d.options.Path)) == "WAL" || c.text(`PRAGMA journal_mode`) != "wal" {
		return
	}
	c.script(`PRAGMA journal_mode = DELETE`)
	if errors.Is(c.err, sqlite3.BUSY) {
		c.err = fmt.Errorf(
			"%w: it is on a network file system, where it must give up its write-ahead log; end the other programs that have it open",
			c.err,
		)
	}
}

// makePrivate closes the file to other users, with its logs and the damaged files that were moved aside.
func (d *DB) makePrivate() {
	dir, name := filepath.Split(d.options.Path)
	disk.MakePrivate(d.options.Path)
	entries, _ := os.ReadDir(filepath.Clean(dir))
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), name+"-")
		if ok && (suffix == "wal" || suffix == "shm" || suffix == "journal" || strings.HasPrefix(suffix, "corrupt-")) {
			disk.MakePrivate(filepath.Join(dir, entry.Name()))
		}
	}
}

// createFile writes a file unless the name is taken, by a symbolic link too.
func createFile(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, disk.PrivateFile)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func removeAll(paths ...string) {
	for _, path := range paths {
		_ = os.Remove(path) // most do not exist; one that stays fails the step that follows
	}
}

func initialise(path, schema, journal string) error {
	// The driver would create it for everyone to read.
	if err := createFile(path, ""); err != nil {
		return err
	}
	disk.MakePrivate(path)
	c, err := connect(path, "mode=rw")
	if err != nil {
		return err
	}
	c.script("PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; BEGIN")
	c.script(schema)
	c.script(
		fmt.Sprintf(
			"PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT; PRAGMA synchronous = OFF; PRAGMA journal_mode = %s",
			applicationID,
			formatVersion,
			journal,
		),
	)
	return errors.Join(c.rollback(), c.close())
}

// checkHeader reads the file's first bytes itself, because merely opening a foreign database may change it.
func (d *DB) checkHeader() error {
	if !d.file.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(d.options.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	header := make([]byte, 100)
	if _, err := io.ReadFull(file, header); err != nil || !bytes.HasPrefix(header, []byte("SQLite format 3\x00")) {
		if _, err := os.Stat(d.options.Path + "-setup.lock"); err == nil || d.options.Owned {
			return sqlite3.NOTADB // this path has held our database before
		}
		return errForeign
	}
	if binary.BigEndian.Uint32(header[68:]) != applicationID {
		return errForeign
	}
	return checkVersion(int(binary.BigEndian.Uint32(header[60:])))
}

func checkVersion(version int) error {
	if version > formatVersion {
		return fmt.Errorf(
			"it has format %d, newer than this program's %d, and was left untouched; upgrade bunner-kb or pass another --db",
			version,
			formatVersion,
		)
	}
	if version < 1 {
		return errForeign
	}
	return nil
}

// moveAside renames a damaged file and its log, unless another process has just done so.
func (d *DB) moveAside() error {
	return d.withSetupLock(func() error {
		if now, err := os.Stat(d.options.Path); err != nil || !os.SameFile(now, d.file) {
			return nil //nolint:nilerr // it is gone, which is all that was wanted
		}
		d.makePrivate()
		aside := d.options.Path + "-corrupt-" + time.Now().UTC().Format("20060102T150405.000")
		if err := disk.Rename(d.options.Path, aside); err != nil {
			return err
		}
		if err := disk.Rename(d.options.Path+"-wal", aside+"-wal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if d.options.MovedAside != nil {
			d.options.MovedAside(aside)
		}
		return nil
	})
}
