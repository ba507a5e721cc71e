// Package atomicfile writes a file so that a crash leaves the old content or the new, and never a part.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write creates or replaces a file, and the folders on the way to it. A file that exists keeps its mode.
func Write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), ".bunner-kb-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary) }() // gone already, unless something failed
	_, err = file.Write(data)
	if old, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, file.Chmod(old.Mode().Perm()))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
