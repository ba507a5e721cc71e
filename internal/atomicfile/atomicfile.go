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
	temporary, err := Stage(filepath.Dir(path), path, data)
	if err == nil {
		if err = os.Rename(temporary, path); err != nil {
			_ = os.Remove(temporary) // the rename's error is the one to tell
		}
	}
	return err
}

// Stage writes a temporary file in a folder, ready to be renamed to path.
func Stage(folder, path string, data []byte) (temporary string, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	temporary = filepath.Join(folder, ".bunner-kb-"+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if old, statErr := os.Stat(path); statErr == nil {
		err = errors.Join(err, file.Chmod(old.Mode().Perm()))
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(temporary) // as above
	}
	return temporary, err
}
