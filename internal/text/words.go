package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWord is the length in bytes past which a word is a hash or a blob that nobody searches for.
const maxWord = 48

type class uint8

const (
	separator class = iota
	lower
	upper
	digit
	unspaced // a script written without spaces between words, or with endings attached
)

var asciiClasses = func() (table [utf8.RuneSelf]class) {
	for r := range table {
		table[r] = classify(rune(r))
	}
	return table
}()

func classify(r rune) class {
	switch {
	case unicode.IsUpper(r):
		return upper
	case unicode.IsDigit(r):
		return digit
	case r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Thai)):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return lower
	}
	return separator
}

func classAt(s string, i int) (class, int) {
	if i >= len(s) {
		return separator, 1
	}
	if s[i] < utf8.RuneSelf {
		return asciiClasses[s[i]], 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return classify(r), size
}

// eachWord calls emit with the words of s in their own letter case: "renewHTTPLease" gives renew,
// HTTP and Lease, and a run of an unspaced script gives each pair of neighbouring characters.
func eachWord(s string, emit func(word string)) {
	for i := 0; i < len(s); {
		if s[i] < utf8.RuneSelf && asciiClasses[s[i]] == separator {
			i++
			continue
		}
		first, size := classAt(s, i)
		start := i
		i += size
		switch first {
		case separator:
		case unspaced:
			i = eachPair(s, start, i, emit)
		default:
			i = wordEnd(s, i, first)
			if i-start <= maxWord {
				emit(s[start:i])
			}
		}
	}
}

func wordEnd(s string, i int, previous class) int {
	for {
		for previous != digit && i < len(s) && 'a' <= s[i] && s[i] <= 'z' {
			previous = lower
			i++
		}
		current, size := classAt(s, i)
		if current == separator || current == unspaced || (current == digit) != (previous == digit) {
			return i
		}
		if current == upper {
			if previous == lower {
				return i
			}
			if next, nextSize := classAt(s, i+size); next == lower {
				// The "s" of "URLs" is a plural, not the start of "Ls".
				if after, _ := classAt(s, i+size+nextSize); s[i+size] != 's' || after == lower {
					return i
				}
			}
		}
		previous = current
		i += size
	}
}

func eachPair(s string, start, i int, emit func(string)) int {
	for alone := true; ; alone = false {
		current, size := classAt(s, i)
		if current != unspaced {
			if alone {
				emit(s[start:i])
			}
			return i
		}
		emit(s[start : i+size])
		start, i = i, i+size
	}
}

// Words returns the search words of s, lowered, in order and with repeats.
func Words(s string) []string {
	var words []string
	eachWord(norm.NFC.String(s), func(word string) { words = append(words, strings.ToLower(word)) })
	return words
}

// Bag collects distinct search words. The zero value is empty and ready.
type Bag struct {
	seen  HashSet
	words []byte
}

// Add adds the words of s, while the bag holds fewer than limit bytes.
func (b *Bag) Add(s string, limit int) {
	if len(b.words) >= limit {
		return
	}
	isASCII := IsASCII(s)
	if !isASCII {
		s = norm.NFC.String(s)
	}
	eachWord(s, func(word string) {
		start := len(b.words)
		if start >= limit {
			return
		}
		if !isASCII {
			word = strings.ToLower(word)
		}
		b.words = AppendLowerASCII(b.words, word)
		if b.seen.Add(Hash(b.words[start:])) {
			b.words = append(b.words, ' ')
		} else {
			b.words = b.words[:start]
		}
	})
}

// Take returns the words added since the last Take, separated by spaces. The bag still remembers them, so Add will not
// repeat them.
func (b *Bag) Take() string {
	words := string(b.words[:max(0, len(b.words)-1)])
	b.words = b.words[:0]
	return words
}

// Reset empties the bag.
func (b *Bag) Reset() {
	b.seen.Reset()
	b.words = b.words[:0]
}
