package scan

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/bunner-kb/bunner-kb/internal/disk"
	"github.com/bunner-kb/bunner-kb/internal/secret"
	"github.com/bunner-kb/bunner-kb/internal/text"
	"github.com/bunner-kb/bunner-kb/parsers"
)

// maxSearchedBytes bounds a file that is searched for words, unless parsers take larger ones.
const maxSearchedBytes = 32 << 20

// LooksSecret reports whether a file is never read because of its name. One that has a parser is read, and masked.
func (s *Scanner) LooksSecret(path string) bool {
	return secret.IsFileOfSecrets(path) && !s.Parsers.Handles(path)
}

// Opener opens a file, as os.OpenFile does.
type Opener func(string, int, fs.FileMode) (*os.File, error)

// ReadSearched is ReadFile for a file that is only searched. Of a binary one it reads the beginning alone,
// and the error is text.ErrBinary. The stat and the time are also set for a file that is binary or too large.
func (s *Scanner) ReadSearched(open Opener, path string) (c Content, err error) {
	const smallBytes = 64 << 10
	c, err = ReadFile(open, path, smallBytes)
	if c.Stat.Size <= smallBytes || !errors.As(err, new(*parsers.SkipError)) {
		return c, err
	}
	if beginsAsBinary(open, path) {
		return c, text.ErrBinary
	}
	limit := max(maxSearchedBytes, s.Rules.Scan.MaxFileSizeBytes)
	if c.Stat.Size > int64(limit) {
		return c, &parsers.SkipError{Reason: fmt.Sprintf("larger than %d MB", limit>>20)}
	}
	return ReadFile(open, path, limit)
}

func beginsAsBinary(open Opener, path string) bool {
	file, err := open(path, os.O_RDONLY|disk.NoFollow|disk.NoWait, 0)
	if err != nil {
		return false // reading it whole reports the cause
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, 8<<10)
	n, _ := io.ReadFull(file, head)
	_, err = text.Decode(head[:n])
	return errors.Is(err, text.ErrBinary)
}
