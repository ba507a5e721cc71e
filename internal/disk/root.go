// Package disk holds the ways of touching files that must be safe on every system: paths that stay
// inside a root, private files, locks, atomic writes, and what Windows and network mounts do differently.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Root is an open folder. os.Root keeps every operation inside it, whatever is renamed meanwhile.
// But os.Root follows a link that stays inside, which may lead to an ignored file, so paths go through Find first.
type Root struct{ *os.Root }

// OpenRoot opens a folder. Close it soon: it stays with the folder when that is moved or replaced.
func OpenRoot(folder string) (Root, error) {
	root, err := os.OpenRoot(folder)
	return Root{root}, err
}

// LinkError says that a path leads through a symbolic link, or through a junction of Windows.
type LinkError struct{ Name string }

func (e *LinkError) Error() string {
	return fmt.Sprintf("leads through the symbolic link %s, and links are not followed", e.Name)
}

// CaseError says that a name is on disk only in another letter case, on a file system that takes both for one.
type CaseError struct{ OnDisk string }

func (e *CaseError) Error() string {
	return fmt.Sprintf("differs only in letter case from %s, and this file system takes both for one name", e.OnDisk)
}

// ErrThroughFile says that a path goes on below something that is no folder.
var ErrThroughFile = errors.New("leads through a file")

// IsAbsent reports whether an error says that there is no such file, as a scan would see it.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, ErrThroughFile) ||
		errors.As(err, new(*LinkError)) || errors.As(err, new(*CaseError))
}

// Find returns a slash-separated path in NFC as it is spelled on disk, or would be. info is nil if nothing is there.
// Only the last name may be a link, and info then describes the link itself.
func (r Root) Find(given string) (spelled string, info fs.FileInfo, err error) {
	names := strings.Split(given, "/")
	for i, name := range names {
		if info != nil && IsLink(info.Mode()) {
			return "", nil, &LinkError{Name: names[i-1]}
		}
		if info != nil && !info.IsDir() {
			return "", nil, ErrThroughFile
		}
		name, info, err = r.Entry(spelled, name)
		if errors.Is(err, fs.ErrNotExist) {
			return path.Join(spelled, path.Join(names[i:]...)), nil, nil
		}
		if err != nil {
			return "", nil, err
		}
		spelled = path.Join(spelled, name)
	}
	return spelled, info, nil
}

// Entry finds a name in a folder whose path Find has spelled. The empty folder is the root.
func (r Root) Entry(folder, name string) (spelled string, info fs.FileInfo, err error) {
	if name == "" || name == "." || name == ".." {
		return "", nil, fs.ErrNotExist
	}
	info, err = r.Lstat(path.Join(folder, name))
	if isASCII(name) && (err != nil || r.tellsCaseApart(folder, name)) {
		return name, info, err
	}
	if errors.Is(err, fs.ErrNotExist) && !r.mayRespell(folder, name) {
		return "", nil, err
	}
	names, listErr := r.names(folder)
	if listErr != nil {
		return "", nil, listErr
	}
	spelled, err = Spelling(names, name, err == nil)
	if err != nil {
		return "", nil, err
	}
	info, err = r.Lstat(path.Join(folder, spelled))
	return spelled, info, err
}

// tellsCaseApart reports whether a name that exists is surely spelled so on disk, which spares listing its folder.
// Windows also takes short names and trailing dots, so it is never sure.
func (r Root) tellsCaseApart(folder, name string) bool {
	if runtime.GOOS == "windows" {
		return false
	}
	other := strings.ToUpper(name)
	if other == name {
		other = strings.ToLower(name)
	}
	if other == name {
		return true
	}
	_, err := r.Lstat(path.Join(folder, other))
	return err != nil
}

func (r Root) names(folder string) ([]string, error) {
	file, err := r.Open(path.Join(".", folder))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return file.Readdirnames(0)
}

// Spelling picks from the names of a folder the one that is stored as wanted.
// opens says that the system finds something under wanted, although the folder may not list it.
func Spelling(names []string, wanted string, opens bool) (string, error) {
	var respelled string
	otherCase := "another name in its folder"
	for _, name := range names {
		normal := NormalName(name)
		switch {
		case name == wanted:
			return name, nil
		case normal == wanted && (respelled == "" || name < respelled):
			respelled = name
		case strings.EqualFold(normal, wanted):
			otherCase = normal
		}
	}
	switch {
	case respelled != "":
		return respelled, nil
	case opens:
		return "", &CaseError{OnDisk: otherCase}
	}
	return "", fs.ErrNotExist
}

// NormalName returns the form of a name on disk that the index stores.
func NormalName(name string) string { return norm.NFC.String(strings.ToValidUTF8(name, "\uFFFD")) }

// IsLink reports whether a mode is that of a symbolic link, or of a junction of Windows.
func IsLink(mode fs.FileMode) bool { return mode&(fs.ModeSymlink|fs.ModeIrregular) != 0 }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// RefuseLinks returns an error if a folder in the root is a link, or holds one directly.
// It guards the libraries that take a path and cannot work through a Root: SQLite and the file locks.
func (r Root) RefuseLinks(folder string) error {
	info, err := r.Lstat(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if IsLink(info.Mode()) {
		return fmt.Errorf("%s is a symbolic link, which is not followed", folder)
	}
	entries, err := fs.ReadDir(r.FS(), folder)
	for _, entry := range entries {
		if IsLink(entry.Type()) {
			return fmt.Errorf("%s/%s is a symbolic link, which is not followed", folder, entry.Name())
		}
	}
	return err
}
