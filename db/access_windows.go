package db

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// writable tries, because access lists make a folder's attributes meaningless.
func writable(dir string) bool {
	file, err := os.CreateTemp(dir, "probe")
	return err == nil && errors.Join(file.Close(), os.Remove(file.Name())) == nil
}

func isReadOnlyDisk(err error) bool { return errors.Is(err, windows.ERROR_WRITE_PROTECT) }
