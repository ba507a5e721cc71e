//go:build unix

package db

import (
	"errors"

	"golang.org/x/sys/unix"
)

func writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }

func isReadOnlyDisk(err error) bool { return errors.Is(err, unix.EROFS) }
