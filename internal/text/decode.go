// Package text decodes the bytes of a file, splits text into search words, and compares and cleans strings. It never
// does I/O.
package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// ErrBinary is returned for bytes that are text in no supported encoding.
var ErrBinary = errors.New("binary content, or UTF-16 without a byte order mark")

// Decoded is a file as parsers see it: valid UTF-8, no byte order mark, "\n" for every line end.
type Decoded struct {
	Text string
	// marks map offsets in Text back to the file. Between two marks both advance together.
	marks []mark
}

type mark struct{ text, file int32 }

// Decode reads UTF-8, or UTF-16 with a byte order mark. A byte that is not valid UTF-8,
// as in a comment in a legacy code page, becomes U+FFFD.
func Decode(data []byte) (Decoded, error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return transcode(data, 2, utf16Decoder(binary.LittleEndian)), nil
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return transcode(data, 2, utf16Decoder(binary.BigEndian)), nil
	case looksBinary(data):
		return Decoded{}, ErrBinary
	case bytes.HasPrefix(data, []byte{0xEF, 0xBB, 0xBF}):
		return transcode(data, 3, utf8.DecodeRune), nil
	case bytes.IndexByte(data, '\r') >= 0 || !utf8.Valid(data):
		return transcode(data, 0, utf8.DecodeRune), nil
	}
	return Decoded{Text: string(data)}, nil
}

// looksBinary goes by the share of NUL bytes at the start. It tolerates a few, which real source files have in string
// literals.
func looksBinary(data []byte) bool {
	head := data[:min(len(data), 8192)]
	nuls := bytes.Count(head, []byte{0})
	return nuls > 2 && (nuls*10 > len(head) || (nuls*500 > len(head) && !utf8.Valid(data)))
}

func utf16Decoder(order binary.ByteOrder) func([]byte) (rune, int) {
	return func(b []byte) (rune, int) {
		if len(b) < 2 {
			return utf8.RuneError, len(b)
		}
		r := rune(order.Uint16(b))
		if utf16.IsSurrogate(r) && len(b) >= 4 {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(b[2:]))); pair != utf8.RuneError {
				return pair, 4
			}
		}
		return r, 2
	}
}

func transcode(data []byte, at int, next func([]byte) (rune, int)) Decoded {
	var out strings.Builder
	out.Grow(len(data))
	var marks []mark
	for shift := 0; ; {
		if at-out.Len() != shift {
			shift = at - out.Len()
			marks = append(marks, mark{text: int32(out.Len()), file: int32(at)})
		}
		if at >= len(data) {
			return Decoded{Text: out.String(), marks: marks}
		}
		r, size := next(data[at:])
		at += size
		if r == '\r' {
			if following, size := next(data[at:]); following == '\n' {
				at += size
			}
			r = '\n'
		}
		out.WriteRune(r)
	}
}

// FileOffset returns the offset in the file's bytes of an offset in Text.
func (d Decoded) FileOffset(offset int) int {
	i := sort.Search(len(d.marks), func(i int) bool { return int(d.marks[i].text) > offset })
	if i == 0 {
		return offset
	}
	return int(d.marks[i-1].file) + offset - int(d.marks[i-1].text)
}

// Clip shortens s to about limit bytes, at a character's edge, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// IsASCII reports whether a text has only such characters.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
