// Package workfile reads and changes the files of a workspace for the tools that write. It never leaves
// the root or follows a link, and a change of several files is made whole or not at all.
package workfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/unicode/norm"
)

// The folders in the root that are never indexed.
const (
	// OwnFolder holds what can be derived again, and ignores itself in git.
	OwnFolder = ".bunner-kb"
	// NotesFolder holds review notes and the trash, and is meant to be committed.
	NotesFolder = ".planote"
)

const maxFileBytes = 64 << 20

// Root is the folder of a workspace. Paths are relative to it, with slashes.
type Root string

// Refusal is an error in what was asked for, rather than of the disk.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Refusef formats a Refusal.
func Refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Hash returns the SHA-256 of a file's content, as the index has it.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// locate returns where a path is on disk, or would be. info is nil if nothing is there.
func (r Root) locate(path string) (disk string, info fs.FileInfo, err error) {
	if !fs.ValidPath(path) || path == "." || !filepath.IsLocal(filepath.FromSlash(path)) || strings.ContainsFunc(path, func(c rune) bool { return c < ' ' || c == '\\' }) {
		return "", nil, Refusef("%q is not a path inside the workspace", path)
	}
	disk = string(r)
	for name := range strings.SplitSeq(path, "/") {
		if strings.EqualFold(name, ".git") {
			return "", nil, Refusef("%s is git's own", path)
		}
		folder := disk
		for _, spelling := range []string{norm.NFD.String(name), name} {
			disk = filepath.Join(folder, spelling)
			if info, err = os.Lstat(disk); err == nil {
				break
			}
		}
		switch {
		case errors.Is(err, syscall.ENOTDIR):
			return "", nil, Refusef("%s leads through a file", path)
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return "", nil, err
		case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
			return "", nil, Refusef("%s leads through the symbolic link %s, and links are not followed", path, name)
		}
	}
	return disk, info, nil
}

// Read returns a file's content, which is nil only if there is no such file.
func (r Root) Read(path string) ([]byte, error) {
	disk, info, err := r.locate(path)
	if err != nil || info == nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, Refusef("%s is not a regular file of at most %d MB", path, maxFileBytes>>20)
	}
	return os.ReadFile(disk)
}

// List returns the entries of a folder in the order of their names, or none if there is no such folder.
func (r Root) List(folder string) ([]fs.DirEntry, error) {
	disk, info, err := r.locate(folder)
	if err != nil || info == nil {
		return nil, err
	}
	return os.ReadDir(disk)
}
