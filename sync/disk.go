package sync

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/kb"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// maxSettingsBytes bounds an ignore file, and a file that a resolver reads.
const maxSettingsBytes = 4 << 20

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// normalName returns the form of a name on disk that the index stores.
func normalName(name string) string { return kb.NormalPath(strings.ToValidUTF8(name, "\uFFFD")) }

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// findEntry returns the entry of a folder that the scan would store under a name. It lists the folder
// where the name on disk may be spelled otherwise, or where the system would also accept another letter case.
func findEntry(dir, name string) (fs.DirEntry, error) {
	if name == "" || name == "." || name == ".." {
		return nil, fs.ErrNotExist
	}
	if runtime.GOOS == "linux" && isASCII(name) {
		info, err := os.Lstat(filepath.Join(dir, name))
		return fs.FileInfoToDirEntry(info), err
	}
	entries, err := os.ReadDir(dir)
	var match fs.DirEntry
	for _, entry := range entries {
		if entry.Name() == name || (match == nil && normalName(entry.Name()) == name) {
			match = entry
		}
	}
	if err == nil && match == nil {
		err = fs.ErrNotExist
	}
	return match, err
}

// locate returns the place on disk of a path below dir, refusing to pass through a symbolic link.
func locate(dir, path string) (string, error) {
	if isASCII(path) {
		// Most look-ups miss, and this settles a miss in one call.
		if _, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(path))); err != nil {
			return "", err
		}
	}
	isDir := true
	for name := range strings.SplitSeq(path, "/") {
		if !isDir {
			return "", fs.ErrNotExist
		}
		entry, err := findEntry(dir, name)
		if err != nil {
			return "", err
		}
		dir, isDir = filepath.Join(dir, entry.Name()), entry.IsDir()
	}
	return dir, nil
}

// content is a file as it was read.
type content struct {
	data []byte
	hash string
	stat db.Stat
	// readNs is a time before the read began.
	readNs int64
}

// readFile reads a regular file of at most limit bytes. For any other the error is a *parsers.SkipError.
func readFile(disk string, limit int) (c content, err error) {
	c.readNs = time.Now().UnixNano()
	file, err := os.OpenFile(disk, os.O_RDONLY|noFollowNoWait, 0)
	if err != nil {
		return c, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return c, err
	}
	if reason := irregular(info.Mode()); reason != "" {
		return c, &parsers.SkipError{Reason: reason}
	}
	if c.stat = statOf(info); c.stat.Size > int64(limit) {
		return c, &parsers.SkipError{Reason: "too large"}
	}
	// A file that grows meanwhile no longer matches this stat, so it will be read again.
	c.data = make([]byte, c.stat.Size)
	n, err := io.ReadFull(file, c.data)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return c, err
	}
	c.data = c.data[:n]
	sum := sha256.Sum256(c.data)
	c.hash = hex.EncodeToString(sum[:])
	return c, nil
}

// settings is a small text file that steers indexing. hash is empty when it could not be read.
type settings struct {
	text, hash string
	ok         bool
}

// presence ends the path of a probe that asks only whether something is there.
const presence = "/."

// readSettings reads the file at a path below dir. It never leaves dir.
func readSettings(dir, path string) settings {
	if !filepath.IsLocal(filepath.FromSlash(path)) {
		return settings{}
	}
	path, onlyPresence := strings.CutSuffix(path, presence)
	disk, err := locate(dir, path)
	if err != nil {
		return settings{}
	}
	if onlyPresence {
		return settings{hash: "present", ok: true}
	}
	if info, err := os.Lstat(disk); err != nil || !info.Mode().IsRegular() {
		return settings{}
	}
	c, err := readFile(disk, maxSettingsBytes)
	if err != nil {
		return settings{}
	}
	decoded, err := text.Decode(c.data)
	return settings{decoded.Text, c.hash, err == nil}
}

// unchanged reports whether a file's stat proves that it is as it was when last read. A change within
// one tick of the file system's clock leaves the same times, so times that close to the read prove nothing.
func unchanged(stored db.File, now db.Stat) bool {
	tick := 50 * time.Millisecond
	if now.CtimeNs%int64(time.Second/100) == 0 {
		tick = 2 * time.Second
	}
	return stored.Hash != "" && stored.Stat == now && now.CtimeNs != 0 && now.CtimeNs < stored.CheckedNs-int64(tick)
}
