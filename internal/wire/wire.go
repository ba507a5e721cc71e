// Package wire is the compact encoding of link data: unsigned varints and
// length-prefixed strings, read back in the order in which they were written.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrTruncated is reported by a Reader that was asked for more than its data holds.
var ErrTruncated = errors.New("stored link data is damaged")

// Writer appends values to Data.
type Writer struct{ Data []byte }

// Int writes a number that is not negative.
func (w *Writer) Int(n int) { w.Data = binary.AppendUvarint(w.Data, uint64(n)) }

// Bool writes a truth value.
func (w *Writer) Bool(b bool) {
	if b {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// String writes a string.
func (w *Writer) String(s string) {
	w.Int(len(s))
	w.Data = append(w.Data, s...)
}

// Bytes writes a byte slice.
func (w *Writer) Bytes(b []byte) {
	w.Int(len(b))
	w.Data = append(w.Data, b...)
}

// Reader consumes Data. After a failure every read gives a zero value and Err is set.
type Reader struct {
	Data []byte
	Err  error
}

// Int reads a number.
func (r *Reader) Int() int {
	n, size := binary.Uvarint(r.Data)
	if size <= 0 || int(n) < 0 {
		r.fail()
		return 0
	}
	r.Data = r.Data[size:]
	return int(n)
}

// Len reads the length of a list whose elements take at least a byte each.
func (r *Reader) Len() int {
	n := r.Int()
	if n > len(r.Data) {
		r.fail()
		return 0
	}
	return n
}

// Bool reads a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Bytes reads a byte slice without copying it.
func (r *Reader) Bytes() []byte {
	n := r.Len()
	b := r.Data[:n:n]
	r.Data = r.Data[n:]
	return b
}

// Text reads a string.
func (r *Reader) Text() string { return string(r.Bytes()) }

func (r *Reader) fail() { r.Data, r.Err = nil, ErrTruncated }
