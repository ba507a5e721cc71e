package scan

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bunner-kb/bunner-kb/db"
	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// maxSettingsBytes bounds an ignore file, and a file that a resolver reads.
const maxSettingsBytes = 4 << 20

// Locate describes what is at a path below dir. It follows no link.
func Locate(dir, path string) (info fs.FileInfo, err error) {
	err = WithEntry(dir, path, func(_ disk.Root, _ string, found fs.FileInfo) error {
		info = found
		return nil
	})
	return info, err
}

// ReadBelow is readFile for a path below dir. It follows no link.
func ReadBelow(dir, path string, limit int) (c Content, err error) {
	err = WithEntry(dir, path, func(root disk.Root, spelled string, info fs.FileInfo) error {
		if reason := irregular(info.Mode()); reason != "" {
			return &parsers.SkipError{Reason: reason}
		}
		c, err = ReadFile(root.OpenFile, spelled, limit)
		return err
	})
	return c, err
}

func WithEntry(dir, path string, use func(root disk.Root, spelled string, info fs.FileInfo) error) error {
	if text.IsASCII(path) {
		// Most look-ups miss, and this settles a miss in one call.
		if _, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(path))); err != nil {
			return err
		}
	}
	root, err := disk.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	spelled, info, err := root.Find(path)
	if err != nil {
		return err
	}
	if info == nil {
		return fs.ErrNotExist
	}
	return use(root, spelled, info)
}

// Content is a file as it was read.
type Content struct {
	Data []byte
	Hash string
	Stat db.Stat
	// ReadNs is a time before the read began.
	ReadNs int64
}

// ContentOf returns a text as if it had been read. It has no stat, so the next scan reads the file.
func ContentOf(text string) Content {
	sum := sha256.Sum256([]byte(text))
	return Content{Data: []byte(text), Hash: hex.EncodeToString(sum[:])}
}

// ReadFile reads a regular file of at most limit bytes. For any other the error is a *parsers.SkipError.
func ReadFile(open Opener, path string, limit int) (c Content, err error) {
	c.ReadNs = time.Now().UnixNano()
	file, err := open(path, os.O_RDONLY|disk.NoFollow|disk.NoWait, 0)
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
	c.Stat = StatOf(info)
	if c.Stat.Size > int64(limit) {
		return c, &parsers.SkipError{Reason: "too large"}
	}
	// A file that grows meanwhile no longer matches this stat, so it will be read again.
	c.Data = make([]byte, c.Stat.Size)
	n, err := io.ReadFull(file, c.Data)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return c, err
	}
	c.Data = c.Data[:n]
	sum := sha256.Sum256(c.Data)
	c.Hash = hex.EncodeToString(sum[:])
	return c, nil
}

// Settings is a small text file that steers indexing. hash is empty when it could not be read.
type Settings struct {
	Text, Hash string
	Ok         bool
}

// PresenceProbe ends the path of a probe that asks only whether something is there.
const PresenceProbe = "/."

// ReadSettings reads the file at a path below dir. It never leaves dir.
func ReadSettings(dir, path string) Settings {
	if !filepath.IsLocal(filepath.FromSlash(path)) {
		return Settings{}
	}
	path, onlyPresence := strings.CutSuffix(path, PresenceProbe)
	if onlyPresence {
		if _, err := Locate(dir, path); err != nil {
			return Settings{}
		}
		return Settings{Hash: "present", Ok: true}
	}
	c, err := ReadBelow(dir, path, maxSettingsBytes)
	if err != nil {
		return Settings{}
	}
	decoded, err := text.Decode(c.Data)
	return Settings{Text: decoded.Text, Hash: c.Hash, Ok: err == nil}
}

// CoarseTick is the longest tick of a file system's clock.
const CoarseTick = 2 * time.Second

// Unchanged reports whether a file's stat proves that it is as it was when last read. A change within
// one tick of the file system's clock leaves the same times, so times that close to the read prove nothing.
func Unchanged(stored db.File, now db.Stat) bool { return stored.Hash != "" && SameStat(stored, now) }

// SameStat is Unchanged for a file that is only searched, and so has no hash.
func SameStat(stored db.File, now db.Stat) bool {
	tick := 50 * time.Millisecond
	if now.CtimeNs%int64(time.Second/100) == 0 {
		tick = CoarseTick
	}
	return stored.Stat == now && now.CtimeNs != 0 && now.CtimeNs < stored.CheckedNs-int64(tick)
}
