package extract

import (
	"bytes"
	"maps"
	"slices"

	"github.com/golang/snappy"

	"github.com/bunner-kb/bunner-kb/internal/wire"
)

// EncodeEntries packs the entries of an interface or of references, by name.
func EncodeEntries(entries map[string][]byte) []byte {
	var w wire.Writer
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		w.String(name)
		w.Bytes(entries[name])
	}
	return w.Data
}

// DecodeEntries returns values that share data's memory and are never nil.
func DecodeEntries(data []byte) map[string][]byte {
	entries := map[string][]byte{}
	for r := (wire.Reader{Data: data}); len(r.Data) > 0; {
		name, value := r.Text(), r.Bytes()
		if r.Err == nil {
			entries[name] = value
		}
	}
	return entries
}

// ChangedEntries calls visit with the name of each entry that two interfaces do not have alike.
func ChangedEntries(before, after map[string][]byte, visit func(name string, isInBoth bool)) {
	for name, was := range before {
		if now, ok := after[name]; !ok || !bytes.Equal(was, now) {
			visit(name, ok)
		}
	}
	for name := range after {
		if _, ok := before[name]; !ok {
			visit(name, false)
		}
	}
}

// Pack returns encoded entries as they are stored. Deflating would save a tenth more, in fifteen times the time.
func Pack(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	return snappy.Encode(nil, data)
}

// Unpack undoes Pack. Of damaged data it returns nothing.
func Unpack(stored []byte) []byte {
	data, _ := snappy.Decode(nil, stored)
	return data
}
