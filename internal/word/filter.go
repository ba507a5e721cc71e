package word

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bunner-kb/bunner-kb/internal/text"
)

// With these, a filter admits about one in 1,500 of the words that its text does not have.
const bitsPerWord, probes = 16, 8

// Filter is a Bloom filter of the words of a text, as they are written and in lower case. The empty filter admits nothing.
// Its first byte says whether the text has credentials, and the rest are the bits.
type Filter []byte

const hasCredentials = 1

var hashSets = sync.Pool{New: func() any { return &text.HashSet{} }}

// NewFilter returns the filter of a text. masked is the same text with its credentials overwritten.
// Of a word in a credential the filter has only the length, so that it cannot confirm a guess.
func NewFilter(source, masked string) Filter {
	hashes, _ := hashSets.Get().(*text.HashSet)
	defer hashSets.Put(hashes)
	defer hashes.Reset()
	var flags byte
	isMasked := source != masked
	for start, end := range spans(source) {
		word := source[start:end]
		if isMasked && word != masked[start:end] {
			hashes.Add(hashOfLength(len(word)))
			flags = hasCredentials
		} else if hashes.Add(text.Hash(word)) && strings.ContainsFunc(word, isUpperASCII) {
			hashes.Add(hashOfLowered(word))
		}
	}
	const leastBytes = 16
	filter := make(Filter, 1+max(leastBytes, len(hashes.All)*bitsPerWord/8))
	filter[0] = flags
	for _, hash := range hashes.All {
		for range probes {
			index, bit := filter.probe(&hash)
			filter[index] |= bit
		}
	}
	return filter
}

func isUpperASCII(r rune) bool { return 'A' <= r && r <= 'Z' }

// hashOfLowered stands for a word with capitals. It differs from the hash of the same word without any.
func hashOfLowered(word string) uint64 {
	var buffer [64]byte
	return ^text.Hash(text.AppendLowerASCII(buffer[:0], word))
}

func hashOfLength(bytes int) uint64 { return text.Hash("*" + strconv.Itoa(bytes)) }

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
type Query []sought

// sought is one word of a name. A text that has the word has one of these hashes.
type sought struct {
	spellings []uint64
	length    uint64
}

// Query returns the words that a text must have to hold the name.
func (n Name) Query() (query Query) {
	for start, end := range spans(n.Text) {
		word := n.Text[start:end]
		spellings := []uint64{text.Hash(word)}
		if n.AnyCase {
			spellings = []uint64{text.Hash(lowerASCII(word)), hashOfLowered(word)}
		}
		query = append(query, sought{spellings: spellings, length: hashOfLength(len(word))})
	}
	return query
}

// Admits reports whether the filter's text may hold a name. It is never wrong in saying no.
func (f Filter) Admits(query Query) bool {
	if len(f) < 2 {
		return false
	}
	for _, word := range query {
		if !slices.ContainsFunc(word.spellings, f.has) && (f[0] != hasCredentials || !f.has(word.length)) {
			return false
		}
	}
	return true
}

// Words returns the words of a text, as a filter has them.
func Words(text string) (words []string) {
	for start, end := range spans(text) {
		words = append(words, text[start:end])
	}
	return words
}

// Inner returns a text without a word at either end, which may be part of a longer one where the text is found.
func Inner(text string) string {
	from, to := 0, len(text)
	for start, end := range spans(text) {
		if start == 0 {
			from = end
		}
		if end == len(text) {
			to = start
		}
	}
	return text[from:max(from, to)]
}
