package workfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/bunner-kb/bunner-kb/internal/atomicfile"
)

// Change is what becomes of one file. nil stands for no file.
type Change struct {
	Path   string `json:"path"`
	Before []byte `json:"before"`
	After  []byte `json:"after"`
}

// ErrChanged says that a file is no longer as its Change found it.
var ErrChanged = errors.New("has changed meanwhile")

// The journal lists the changes of an edit that is under way. Once it is there the edit counts as made.
const journalPath, lockPath = OwnFolder + "/edit.json", OwnFolder + "/edit.lock"

// Apply makes changes in their order, if every file is as its change found it. On an error it undoes them. No system
// replaces two files at once, so a kill can fall between two renames; the next Apply or Recover then makes the rest.
func (r Root) Apply(ctx context.Context, changes ...Change) error {
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.recover(); err != nil {
		return err
	}
	for i, c := range changes {
		if now, err := r.Read(c.Path); err != nil {
			return err
		} else if !same(now, c.Before) || slices.ContainsFunc(changes[:i], func(other Change) bool { return other.Path == c.Path }) {
			return fmt.Errorf("%s %w, so nothing was written", c.Path, ErrChanged)
		}
	}
	return r.commit(slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return same(c.Before, c.After) }))
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// commit writes every new content aside first, so that only renames are left to go wrong, and they follow closely.
func (r Root) commit(changes []Change) (err error) {
	staging, _, err := r.locate(stagingPath)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }() // the next edit tries again
	places, staged := make([]string, len(changes)), make([]string, len(changes))
	for i, c := range changes {
		if places[i], _, err = r.locate(c.Path); err == nil && c.After != nil {
			staged[i], err = atomicfile.Stage(staging, places[i], c.After)
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", c.Path, err)
		}
	}
	if len(changes) > 1 {
		journal, _ := json.Marshal(changes)
		if err := r.put(journalPath, journal); err != nil {
			return fmt.Errorf("write %s: %w", journalPath, err)
		}
	}
	for i, c := range changes {
		if c.After == nil {
			err = os.Remove(places[i])
		} else if err = os.MkdirAll(filepath.Dir(places[i]), 0o777); err == nil && os.Rename(staged[i], places[i]) != nil {
			err = atomicfile.Write(places[i], c.After) // as when its folder is on another file system
		}
		if err != nil {
			return r.undo(changes[:i], fmt.Errorf("write %s: %w", c.Path, err))
		}
	}
	return r.put(journalPath, nil)
}

const stagingPath = OwnFolder + "/staging"

func (r Root) undo(made []Change, cause error) error {
	for _, c := range slices.Backward(made) {
		if err := r.put(c.Path, c.Before); err != nil {
			return fmt.Errorf("%w; undoing the edit failed too (%w), so the next one completes it from %s", cause, err, journalPath)
		}
	}
	return errors.Join(fmt.Errorf("%w; nothing was changed", cause), r.put(journalPath, nil))
}

// put replaces one file, or removes it.
func (r Root) put(path string, data []byte) error {
	disk, info, err := r.locate(path)
	switch {
	case err != nil || data == nil && info == nil:
		return err
	case data == nil:
		return os.Remove(disk)
	}
	return atomicfile.Write(disk, data)
}

// Interrupted reports whether an edit of several files is under way, or was cut short.
func (r Root) Interrupted() bool {
	_, info, _ := r.locate(journalPath)
	return info != nil
}

// Recover completes an edit that a kill cut short.
func (r Root) Recover(ctx context.Context) error {
	if !r.Interrupted() {
		return nil
	}
	return r.Apply(ctx)
}

// editable lists the kinds of file that a journal may name, since a repository could bring one of its own.
var editable = []string{".md", ".markdown", ".mdx", ".sql"}

// recover leaves alone a file that someone has changed since.
func (r Root) recover() error {
	journal, err := r.Read(journalPath)
	if err != nil || journal == nil {
		return err
	}
	var changes []Change
	if err := json.Unmarshal(journal, &changes); err != nil {
		return fmt.Errorf("%s is damaged; look at it, and remove it: %w", journalPath, err)
	}
	for _, c := range changes {
		if !IsOwn(c.Path) && !slices.ContainsFunc(editable, func(ending string) bool { return strings.EqualFold(path.Ext(c.Path), ending) }) {
			continue
		}
		now, err := r.Read(c.Path)
		if err == nil && same(now, c.Before) {
			err = r.put(c.Path, c.After)
		}
		if err != nil {
			return fmt.Errorf("complete the edit in %s: %w", journalPath, err)
		}
	}
	return r.put(journalPath, nil)
}

// IsOwn reports whether a path is in one of the two folders that are never indexed.
func IsOwn(file string) bool {
	folder, _, _ := strings.Cut(file, "/")
	return folder == OwnFolder || folder == NotesFolder
}

func (r Root) lock(ctx context.Context) (unlock func(), err error) {
	if ignore, err := r.Read(OwnFolder + "/.gitignore"); err != nil {
		return nil, err
	} else if ignore == nil {
		if err := r.put(OwnFolder+"/.gitignore", []byte("*\n")); err != nil {
			return nil, fmt.Errorf("the workspace cannot be written: %w", err)
		}
	}
	disk, _, err := r.locate(lockPath)
	if err != nil {
		return nil, err
	}
	lock := flock.New(disk)
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", lockPath, err)
	}
	return func() { _ = lock.Unlock() }, nil // closing the file releases it in any case
}
