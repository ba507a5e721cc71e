package word

import (
	"math/bits"
	"strconv"
	"sync"
)

// With these, a filter admits about one in 1,500 of the words that its text does not have.
const bitsPerWord, probes = 16, 8

// Filter is a Bloom filter of the words of a text, in any letter case. The empty filter admits nothing.
// Its first byte says whether the text has credentials, and the rest are the bits.
type Filter []byte

const hasCredentials = 1

var hashSets = sync.Pool{New: func() any { return map[uint64]struct{}{} }}

// NewFilter returns the filter of a text. masked is the same text with its credentials overwritten.
// Of a word in a credential the filter has only the length, so that it cannot confirm a guess.
func NewFilter(text, masked string) Filter {
	hashes, _ := hashSets.Get().(map[uint64]struct{})
	var flags byte
	for start, end := range spans(text) {
		if text[start:end] == masked[start:end] {
			hashes[hashOf(text[start:end])] = struct{}{}
		} else {
			hashes[hashOfLength(end-start)] = struct{}{}
			flags = hasCredentials
		}
	}
	const leastBytes = 16
	filter := make(Filter, 1+max(leastBytes, len(hashes)*bitsPerWord/8))
	filter[0] = flags
	for hash := range hashes {
		for range probes {
			index, bit := filter.probe(&hash)
			filter[index] |= bit
		}
	}
	const mostPooled = 1000 // a large map would make clearing slow for all the small files after it
	if len(hashes) <= mostPooled {
		clear(hashes)
		hashSets.Put(hashes)
	}
	return filter
}

// hashOf is 64-bit FNV-1a of the word in lower case.
func hashOf(word string) uint64 {
	hash := uint64(0xcbf29ce484222325)
	for i := range len(word) {
		hash = (hash ^ uint64(lower(word[i]))) * 0x100000001b3
	}
	return hash
}

func hashOfLength(bytes int) uint64 { return hashOf("*" + strconv.Itoa(bytes)) }

// probe steps a hash on, and returns the bit that it then selects.
func (f Filter) probe(hash *uint64) (index int, bit byte) {
	*hash = (*hash ^ *hash>>32) * 0x9e3779b97f4a7c15
	position, _ := bits.Mul64(*hash, uint64(len(f)-1)*8)
	return 1 + int(position/8), 1 << (position % 8)
}

func (f Filter) has(hash uint64) bool {
	for range probes {
		if index, bit := f.probe(&hash); f[index]&bit == 0 {
			return false
		}
	}
	return true
}

// Query is a name, prepared for testing many filters.
type Query []struct{ word, length uint64 }

// Query returns the words that a text must have to hold the name.
func (n Name) Query() (query Query) {
	for start, end := range spans(n.Text) {
		query = append(query, Query{{word: hashOf(n.Text[start:end]), length: hashOfLength(end - start)}}...)
	}
	return query
}

// Admits reports whether the filter's text may hold a name. It is never wrong in saying no.
func (f Filter) Admits(query Query) bool {
	if len(f) < 2 {
		return false
	}
	for _, hashes := range query {
		if !f.has(hashes.word) && (f[0] != hasCredentials || !f.has(hashes.length)) {
			return false
		}
	}
	return true
}
